//! The plain interpreter. It works on the syntax tree and never sees the IR, so it can catch the compiler's mistakes.

mod actions;
mod interpreter;
mod machine;
mod narration;
mod notation;
mod starts;
pub mod verify;

pub use interpreter::{Call, Choice, Chooser, End, Event, Interpreter, Play, Telling};
pub use machine::nothing_to_pick;
pub use narration::{Narration, Part};
pub use notation::Notation;
pub use starts::Beginning;
