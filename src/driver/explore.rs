//! Has a backend list the reachable space.

use super::{Puzzle, Searcher, usage};
use crate::diagnostic::Failure;
use crate::ir::Class;
use crate::limits::Stop;
use crate::search::{belief, path};

#[derive(Clone, Copy, Debug, Default)]
pub struct Scope {
    pub depth: Option<u64>,
    pub to_goal: bool,
    /// Keep the states or beliefs, not only their numbers.
    pub all: bool,
}

#[derive(Clone, Debug)]
pub enum Explored {
    States(path::Exploration),
    Beliefs(belief::Exploration),
}

impl Explored {
    pub fn stopped(&self) -> Option<Stop> {
        match self {
            Self::States(found) => found.stopped,
            Self::Beliefs(found) => found.stopped,
        }
    }
}

pub fn explore(puzzle: &Puzzle, searcher: &mut Searcher<'_>, scope: Scope) -> Result<Explored, Failure> {
    let Scope { depth, to_goal, all } = scope;
    if puzzle.backend != Class::Belief {
        let found = searcher.path.explore(puzzle.start(), path::ExploreOptions { depth, to_goal, all });
        return found.map(Explored::States).map_err(|halt| puzzle.failure(halt));
    }
    if to_goal {
        return Err(usage("`--to-goal` measures states, not beliefs")
            .maybe_label(puzzle.rules.origins.secret, "with a secret, `explore` lists beliefs")
            .into());
    }
    let depth = depth.map(|depth| depth.try_into().unwrap_or(usize::MAX));
    let options = belief::ExploreOptions { depth, list: all, ..Default::default() };
    belief::explore(searcher.problem, &puzzle.starts, options)
        .map(Explored::Beliefs)
        .map_err(|halt| puzzle.failure(halt))
}
