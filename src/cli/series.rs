//! Runs a command on each puzzle that the options ask for: one, or all those of a sweep or batch.

use std::ops::ControlFlow;
use std::path::Path;

use serde_json::Value;

use super::{Console, Format, Status};
use crate::diagnostic::Failure;
use crate::driver::{self, Cases, Puzzle, Searcher, Setup};
use crate::limits::{Limits, Stop};
use crate::output::sweep::{Entry, Sweep};
use crate::output::{self, heading};
use crate::picture::Styled;

pub struct Series<'a> {
    pub console: &'a Console,
    /// Only if there are several cases.
    table: Option<Sweep>,
    has_begun: bool,
}

/// A finished sweep succeeds, whatever it found. A single case ends the process with its own status.
pub fn run(
    file: &Path,
    setup: &Setup,
    console: &Console,
    limits: &Limits,
    mut command: impl FnMut(&Puzzle, &mut Searcher<'_>, &mut Series<'_>) -> Result<Status, Failure>,
) -> Result<Status, Failure> {
    let cases = Cases::new(driver::load(&console.sources, file)?, setup, limits)?;
    console.meter.switch_on();
    let axes = cases.axes();
    let mut series = Series { console, table: (!axes.is_empty()).then(|| Sweep::new(axes)), has_begun: false };
    let mut worst = Status::Success;
    let ended = cases.search(|puzzle, searcher| {
        console.report(puzzle.warnings.iter().cloned());
        let status = command(puzzle, searcher, &mut series)?;
        if series.is_single() {
            console.exit(status);
        }
        worst = worst.max(if status == Status::Negative { Status::Success } else { status });
        match limits.check() {
            Err(Stop::Time | Stop::Interrupted) if status >= Status::Stopped => Ok(ControlFlow::Break(())),
            _ => Ok(ControlFlow::Continue(())),
        }
    });
    console.text_only(&series.table.as_mut().map(Sweep::finish).unwrap_or_default());
    if let (Ok(ControlFlow::Break(())), Err(stop)) = (&ended, limits.check()) {
        console.text_only(&format!("\n{}, so the results end here.\n", output::stopped(stop)));
    }
    ended.map(|_| worst)
}

impl Series<'_> {
    pub fn is_single(&self) -> bool {
        self.table.is_none()
    }

    /// Prints one case: as an entry of the table if there is one of each, and otherwise in full under its heading.
    pub fn print<T: Into<Styled>>(
        &mut self,
        puzzle: &Puzzle,
        entry: Option<Entry>,
        text: impl FnOnce() -> T,
        object: impl FnOnce() -> Value,
    ) {
        if self.console.format == Format::Json {
            return self.console.print_object(object());
        }
        let has_begun = std::mem::replace(&mut self.has_begun, true);
        self.console.print_styled(&match (&mut self.table, entry) {
            (Some(table), Some(entry)) if has_begun => table.add(&puzzle.position, entry).into(),
            (Some(table), Some(entry)) => format!("{}\n{}", puzzle.title(), table.add(&puzzle.position, entry)).into(),
            _ => Styled::from(format!("{}{}", if has_begun { "\n" } else { "" }, heading(puzzle))) + text(),
        });
    }
}
