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
    let project = driver::load(&console.sources, &arguments.file)?;
    let solution = driver::read_source(&console.sources, &arguments.solution)?;
    console.meter.switch_on();
    let puzzle = Cases::new(project, &arguments.puzzle.setup(), limits)?.only()?;
    let judgement = puzzle.verify(&solution, limits)?;
    console.result(|| output::verify::text(&puzzle, &judgement), || output::verify::json(&puzzle, &judgement));
    console.exit(if matches!(judgement, Judgement::Valid { .. }) { Status::Success } else { Status::Negative })
}
