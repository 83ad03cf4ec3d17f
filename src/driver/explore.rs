//! Has a backend list the reachable space.

use super::logic::needs_moves;
use super::{Puzzle, Searcher, usage};
use crate::diagnostic::{Diagnostic, Failure};
use crate::ir::Class;
use crate::search::{Explored, Scope};

/// A backend that has no explorer leaves it to `path`.
pub fn explore(puzzle: &Puzzle, searcher: &mut Searcher<'_>, scope: Scope) -> Result<Explored, Failure> {
    puzzle.check_explorable()?;
    let explores = searcher.backend(puzzle.backend).explorer().is_some();
    explore_as(if explores { puzzle.backend } else { Class::Path }, puzzle, searcher, scope)
}

pub(super) fn explore_as(
    backend: Class,
    puzzle: &Puzzle,
    searcher: &mut Searcher<'_>,
    scope: Scope,
) -> Result<Explored, Failure> {
    if backend == Class::Belief && scope.to_goal {
        return Err(usage("`--to-goal` measures states, not beliefs")
            .maybe_label(puzzle.rules.origins.secret, "with a secret, `explore` lists beliefs")
            .into());
    }
    let explorer = searcher.backend(backend).explorer().expect("the callers name a backend that explores");
    explorer.explore(&puzzle.starts, scope).map_err(|halt| puzzle.failure(halt))
}

impl Puzzle {
    pub(super) fn check_explorable(&self) -> Result<(), Diagnostic> {
        match self.is_logic() {
            true => Err(needs_moves(&self.program.project, "`explore`").help("`solve --count` counts the solutions")),
            false => Ok(()),
        }
    }
}
