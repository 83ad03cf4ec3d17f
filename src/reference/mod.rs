//! The plain interpreter. It works on the syntax tree and never sees the IR, so it can catch the compiler's mistakes.

mod actions;
mod interpreter;
mod machine;
mod starts;

pub use interpreter::{Call, Choice, Chooser, End, Event, Interpreter, Play};
pub use starts::Beginning;
