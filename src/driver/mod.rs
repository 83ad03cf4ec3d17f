//! Takes a file through the compiler to a backend, and has the interpreter check what comes back. Knows nothing of
//! the terminal, or of how results are worded.

mod apart;
mod cases;
mod clues;
mod diagram;
mod expect;
mod explain;
mod explore;
mod foreign;
mod input;
pub mod logic;
pub mod long_run;
mod lookahead;
mod opening;
mod parameters;
mod pasting;
mod puzzle;
pub mod referee;
mod replay;
mod restrict;
pub mod shipped;
mod solve;
mod target;

use std::path::PathBuf;
use std::time::Duration;

pub use cases::{Cases, check};
pub use diagram::{Diagram, diagram};
pub use expect::{Checked, Finding, TestOptions, check_expectations};
pub use explain::{Description, describe};
pub use explore::explore;
pub use foreign::import;
pub use input::{load, load_source, read_source, unreadable};
pub use lookahead::{Lookahead, Loss};
pub use puzzle::Puzzle;
pub use solve::{Odds, Outcome, Searcher, Solution};

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::Class;
use crate::odds::Question;
pub use crate::search::{Explored, Scope};

/// How long a stopped run has to check and print what it found.
pub const GRACE: Duration = Duration::from_millis(750);

/// Which puzzle of a file is meant, and where it starts, in the words of the command line.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// Each is `NAME=VALUE`.
    pub sets: Vec<String>,
    /// Each is `NAME=PATH`.
    pub set_files: Vec<String>,
    pub start: Option<String>,
    pub state: Option<String>,
    pub scramble: Option<String>,
    pub scrambles: Option<PathBuf>,
    pub random: Option<u64>,
    pub goal: Option<String>,
    /// A scramble, a pattern, or the path of a file with one.
    pub target: Option<String>,
    pub moves: Option<String>,
    pub question: Question,
    /// The moves that a solution must begin with.
    pub opening: Option<String>,
    pub backend: Option<Class>,
    pub no_symmetry: bool,
    /// Whether every ground move must be listed, as exploring needs.
    pub lists_all: bool,
}

fn usage(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Usage, message)
}
