//! What a file means: its names, its values, and for one choice of parameters its places and ground moves.
//! Knows nothing of the IR or of searching.

mod blame;
pub mod board;
mod eval;
mod fault;
mod globals;
mod grounding;
mod layout;
pub mod logic;
pub mod names;
mod program;
pub mod values;
mod words;

pub use crate::diagnostic::grouped;
pub use eval::{Evaluator, Locals, Measure};
pub use fault::{Budget, Fallible, Fault, ITEMS_PER_STEP, MOST_ITEMS, MOST_PLACES, VISITS_PER_STEP};
pub use globals::{Setting, Settings, World};
pub use grounding::{GroundMove, GroundSymmetry, Origin, move_cost, subsets_arguments, too_many_moves};
pub use layout::{Layout, Place, PlaceId, State, Variable};
pub use names::{Project, tree};
pub use program::Program;
pub use values::Value;
