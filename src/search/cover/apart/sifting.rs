//! Finds and lists the packings that come apart.

use std::ops::ControlFlow::{self, Break, Continue};

use super::Workshop;
use crate::ir::MoveId;
use crate::search::cover::{self, LOCKED, cost_of};
use crate::search::engine::{End, Meter};
use crate::search::{Answer, Effort, Halt, Problem, Verdict};

type Found = Answer<Vec<MoveId>>;

/// The work that the first packing is given before all are tried in order.
const FIRST_TRY: u64 = 10_000_000;

/// Some packing that comes apart, or for [`Effort::Optimal`] the one of fewest pieces.
pub fn find(problem: Problem<'_>, start: &[u16], effort: Effort, workshop: &Workshop<'_>) -> Result<Found, Halt> {
    let any = cover::solve(problem, start, effort)?;
    let Verdict::Solved { solution, .. } = &any.verdict else { return Ok(any) };
    match workshop.level(solution, &mut Meter::new(problem.limits).within(FIRST_TRY)) {
        Ok(Some(_)) => return Ok(any),
        Err(End::Halted(halt)) => return Err(halt),
        _ => {}
    }
    let mut best: Option<(u64, Vec<MoveId>)> = None;
    let mut is_cut_short = false;
    let listed = cover::list_sifted(problem, start, true, Some(workshop), &mut |moves| {
        let cost = cost_of(problem.rules, moves);
        if best.as_ref().is_none_or(|(least, _)| cost < *least) {
            best = Some((cost, moves.to_vec()));
        }
        is_cut_short = effort != Effort::Optimal || cost <= any.lower_bound;
        if is_cut_short { Break(()) } else { Continue(()) }
    });
    let (cost, solution, stopped) = match (best, listed) {
        (Some((cost, solution)), Ok(())) => (cost, solution, None),
        (Some((cost, solution)), Err(Halt::Stopped(stop))) => (cost, solution, Some(stop)),
        (None, Ok(())) => return Ok(cover::unsolvable(LOCKED.into(), any.nodes)),
        (_, Err(halt)) => return Err(halt),
    };
    let lower_bound = if is_cut_short || stopped.is_some() { any.lower_bound } else { cost };
    Ok(Answer { verdict: Verdict::Solved { solution, cost }, lower_bound, stopped, ..any })
}

/// Gives `sink` each packing that comes apart, until it breaks. If there is none, the result says why.
pub fn list(
    problem: Problem<'_>,
    start: &[u16],
    distinct: bool,
    workshop: &Workshop<'_>,
    sink: &mut dyn FnMut(Found) -> ControlFlow<()>,
) -> Result<Option<Found>, Halt> {
    let any = cover::solve(problem, start, Effort::Quick)?;
    if !matches!(any.verdict, Verdict::Solved { .. }) {
        return Ok(Some(any));
    }
    let mut is_empty = true;
    cover::list_sifted(problem, start, distinct, Some(workshop), &mut |moves| {
        is_empty = false;
        let verdict = Verdict::Solved { solution: moves.to_vec(), cost: cost_of(problem.rules, moves) };
        sink(Answer { verdict, lower_bound: any.lower_bound, ..Answer::default() })
    })?;
    Ok(is_empty.then(|| cover::unsolvable(LOCKED.into(), any.nodes)))
}
