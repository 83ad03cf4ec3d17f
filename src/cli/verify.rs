//! `puzc verify`

use std::path::Path;

use super::arguments::Verify;
use super::{Console, Status, usage};
use crate::diagnostic::Failure;
use crate::driver::{self, Cases};
use crate::limits::Limits;
use crate::output;
use crate::reference::verify::Judgement;

pub fn run(arguments: &Verify, console: &Console, limits: &Limits) -> Result<Status, Failure> {
    if arguments.file == Path::new("-") && arguments.solution == Path::new("-") {
        return Err(usage("the puzzle and the solution cannot both come from standard input").into());
    }
    let setup = arguments.question.setup(arguments.within, &arguments.puzzle)?;
    let project = driver::load(&console.sources, &arguments.file)?;
    let solution = driver::read_source(&console.sources, &arguments.solution)?;
    console.meter.switch_on();
    let puzzle = Cases::new(project, &setup, limits)?.only()?;
    if puzzle.is_logic() && arguments.within.is_some() {
        return Err(driver::logic::needs_moves(&puzzle.program.project, "`--within`").into());
    }
    let judgement = match (puzzle.verify(&solution, limits)?, arguments.within) {
        (Judgement::Valid { cost }, Some(most)) if cost > most => Judgement::TooDear { cost, most },
        (judgement, _) => judgement,
    };
    console.result(|| output::verify::text(&puzzle, &judgement), || output::verify::json(&puzzle, &judgement));
    console.exit(if judgement.is_valid() { Status::Success } else { Status::Negative })
}
