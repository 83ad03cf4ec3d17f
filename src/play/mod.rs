//! `puzc play`: one model of a game in progress, and its two fronts. The plain interpreter judges every move.

mod advice;
mod contradiction;
mod forms;
mod game;
mod gestures;
mod hand;
mod motion;
mod obstacles;
mod offers;
pub mod page;
mod pencil;
mod record;
mod reports;
mod scramble;
mod status;
mod story;
#[cfg(feature = "cli")]
pub mod terminal;
mod turns;
#[cfg(feature = "cli")]
pub mod web;
mod writing;

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use crate::diagnostic::{Code, Diagnostic, Failure, Sources, render};
use crate::limits::{Limits, Stop};
pub use game::Game;

/// What each piece of thinking may spend. A game itself has no end in time.
pub struct Allowance {
    run: Limits,
    time: Option<Duration>,
}

impl Allowance {
    pub fn new(run: &Limits, time: Option<Duration>) -> Self {
        Self { run: run.clone(), time }
    }

    /// Each piece of thinking can be cancelled alone, and reports no progress.
    fn limits(&self) -> Limits {
        let mut limits = self.run.with_time(self.time);
        limits.interrupted = Arc::default();
        limits.listener = None;
        limits
    }
}

fn refusal(message: impl Into<String>) -> Failure {
    Diagnostic::new(Code::Usage, message).into()
}

/// A slip of the player's in a line, and a fault of the puzzle's in full.
fn in_words(failure: &Failure, sources: &Sources) -> String {
    let words = |diagnostic: &Diagnostic| {
        if diagnostic.span().is_some_and(|span| sources.get(span.file).path.is_some()) {
            return render(diagnostic, sources, false);
        }
        let sentences = [&diagnostic.message].into_iter().chain(&diagnostic.help);
        sentences.map(|words| crate::output::solve::sentence(words)).join(" ")
    };
    match failure {
        Failure::Invalid(diagnostics) => diagnostics.iter().map(words).join("\n"),
        Failure::Stopped(Stop::Interrupted) => "Cancelled.".into(),
        Failure::Stopped(stop) | Failure::StoppedCompiling(stop, _) => format!("{}.", crate::output::stopped(*stop)),
    }
}
