//! Puzzles with no moves. Whatever the solver finds, the interpreter holds to the rules as they are written.

pub(super) mod claims;
mod generate;
mod layouts;
mod sheet;
mod solve;
mod verify;

pub use generate::{Generated, Generator, GivenUp, Wishes};
pub use layouts::Layout;
pub(super) use solve::too_many_symmetries;

use super::{Setup, usage};
use crate::diagnostic::Diagnostic;
use crate::meaning::Project;
use crate::odds::Question;

/// Refuses what only makes sense where there are moves.
pub(super) fn check_setup(project: &Project, setup: &Setup) -> Result<(), Diagnostic> {
    const CLUES: &str = "give clues with `--state`, or have `puzc generate` make some";
    const RULES: &str = "say what a solution must meet with `rule`";
    const LEAVE: &str = "leave it out";
    let options = [
        ("--scramble", setup.scramble.is_some(), CLUES),
        ("--scrambles", setup.scrambles.is_some(), CLUES),
        ("--random", setup.random.is_some(), CLUES),
        ("--goal", setup.goal.is_some(), RULES),
        ("--target", setup.target.is_some(), RULES),
        ("--moves", setup.moves.is_some(), LEAVE),
        ("--opening", setup.opening.is_some(), LEAVE),
        ("--average", setup.question == Question::Average, LEAVE),
        ("--chance", setup.question.is_chance(), LEAVE),
    ];
    match options.into_iter().find(|(_, is_given, _)| *is_given && project.first_unknown.is_some()) {
        Some((option, _, help)) => Err(needs_moves(project, &format!("`{option}`")).help(help)),
        None => Ok(()),
    }
}

pub fn needs_moves(project: &Project, what: &str) -> Diagnostic {
    usage(format!("{what} is for a puzzle with moves"))
        .maybe_label(project.first_unknown, "this makes it a logic puzzle")
}

pub fn needs_unknowns(what: &str) -> Diagnostic {
    usage(format!("{what} is for a logic puzzle")).note("a logic puzzle has `unknown`s and `rule`s, and no moves")
}
