//! Values, and everything that can be done to known ones. Nothing here reads the state.

mod builtin;
pub mod combinatorics;
pub mod functions;
pub mod graphs;
pub mod index;
pub mod operators;
pub mod picture;
pub mod targets;
mod value;
mod words;

pub use builtin::{Action, Builtin, WORDS};
pub use value::{Member, Opaque, Sequence, Value};
