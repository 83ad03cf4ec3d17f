//! Search over sets of possible states, called beliefs: the strategy with the least worst case, or a proof of none.

use std::collections::BTreeMap;

use super::{Answer, Effort, Explanation, Halt, Problem};
use crate::ir::{Start, State};
use crate::limits::Stop;
use crate::solution::Strategy;

#[derive(Clone, Copy, Debug, Default)]
pub struct ExploreOptions {
    /// Lists only the beliefs within this many moves of the start.
    pub depth: Option<usize>,
    /// Fills in `Exploration::states` and `Exploration::members`.
    pub list: bool,
    /// Fills in those and `Exploration::edges`.
    pub graph: bool,
}

/// The beliefs that can be held between moves, over states taken up to the `secret` symmetry.
#[derive(Clone, Debug, Default)]
pub struct Exploration {
    /// How many there are, with the empty one, which stands for all that are won.
    pub beliefs: u64,
    /// How many there are of each size.
    pub sizes: BTreeMap<usize, u64>,
    /// How many of those that are not empty are first met after each number of moves. Only finished layers count.
    pub layers: Vec<u64>,
    /// False if the depth or a limit cut the listing short, so that the counts are only of what was found.
    pub complete: bool,
    pub stopped: Option<Stop>,
    /// One state for each class under the `secret` symmetry.
    pub states: Vec<State>,
    /// Each belief, as indices into `states`: the empty one, and then the rest by distance from the start.
    pub members: Vec<Vec<u32>>,
    /// A belief, a move, and a belief that it can lead to. Beliefs index `members`.
    pub edges: Vec<(usize, String, usize)>,
}

/// The strategy with the least worst case. Takes rules of any class.
pub fn solve(_problem: Problem<'_>, _starts: &[Start], _effort: Effort) -> Result<Answer<Strategy>, Halt> {
    unimplemented!()
}

/// As [`solve`], by listing every belief: slow, and the check on the other methods.
pub fn solve_by_listing(_problem: Problem<'_>, _starts: &[Start]) -> Result<Answer<Strategy>, Halt> {
    unimplemented!()
}

pub fn explore(_problem: Problem<'_>, _starts: &[Start], _options: ExploreOptions) -> Result<Exploration, Halt> {
    unimplemented!()
}

pub fn explain(_problem: Problem<'_>, _starts: &[Start]) -> Explanation {
    unimplemented!()
}
