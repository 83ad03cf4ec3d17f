//! Exact cover with colours and multiplicities: the backend for puzzles whose moves only take and agree.
//!
//! A solution is a multiset of moves, given sorted, with a move repeated as often as it is played.

use std::ops::ControlFlow;

use super::{Answer, Counts, Effort, Explanation, Halt, Problem};
use crate::ir::MoveId;

/// The result of a finished count.
#[derive(Clone, Debug)]
pub struct Counted {
    pub counts: Counts,
    /// Some solution, not always the cheapest, or the reason why there is none.
    pub answer: Answer<Vec<MoveId>>,
}

/// The cheapest solution.
pub fn solve(_problem: Problem<'_>, _start: &[u16], _effort: Effort) -> Result<Answer<Vec<MoveId>>, Halt> {
    todo!()
}

/// Counts all solutions, and if `distinct` is set their classes under the symmetries that fix the start.
pub fn count(_problem: Problem<'_>, _start: &[u16], _distinct: bool) -> Result<Counted, Halt> {
    todo!()
}

/// Gives `sink` every solution, or one of each class, on the calling thread and in a fixed order, until it breaks.
pub fn list(
    _problem: Problem<'_>,
    _start: &[u16],
    _distinct: bool,
    _sink: &mut dyn FnMut(&[MoveId]) -> ControlFlow<()>,
) -> Result<(), Halt> {
    todo!()
}

pub fn explain(_problem: Problem<'_>, _start: &[u16]) -> Explanation {
    todo!()
}
