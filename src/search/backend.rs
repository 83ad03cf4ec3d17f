//! What the driver may ask of a backend.

use std::ops::ControlFlow;

use super::exploration::{Explored, Scope};
use super::{Answer, Count, Counts, Effort, Estimate, Explanation, Halt, Problem, Verdict, belief, cover, path};
use crate::ir::{Class, Start, Turn};
use crate::odds::Question;
use crate::solution::Strategy;

/// The one place that names the backends. Each does no work until it is asked something. Keep one across the starts of
/// a sweep or batch, so that they share its tables.
pub fn backend<'a>(class: Class, problem: Problem<'a>) -> Box<dyn Backend + 'a> {
    match class {
        Class::Belief => Box::new(belief::Solver::new(problem)),
        Class::Cover => Box::new(cover::Solver::new(problem)),
        Class::Path => Box::new(path::Solver::new(problem)),
        Class::Logic => unreachable!("with no moves to search, `logic::Solver` is asked other things"),
    }
}

pub trait Backend {
    /// Runs the plan for the cheapest solution.
    fn solve(&mut self, starts: &[Start], effort: Effort) -> Result<Answer<Witness>, Halt>;

    /// The same, for the solutions that cost no more than this.
    fn solve_within(&mut self, starts: &[Start], effort: Effort, most: u64) -> Result<Answer<Witness>, Halt> {
        let answer = self.solve(starts, effort)?.within(most);
        let is_open = matches!(answer.verdict, Verdict::Unknown) && answer.stopped.is_none();
        Ok(if is_open { self.solve(starts, Effort::Optimal)?.within(most) } else { answer })
    }

    /// Describes the plan that [`Self::solve`] runs by default.
    fn explain(&mut self, starts: &[Start]) -> Result<Explanation, Halt>;

    fn weigher(&mut self) -> Option<&mut dyn Weigher> {
        None
    }

    fn counter(&mut self) -> Option<&mut dyn Counter> {
        None
    }

    fn explorer(&mut self) -> Option<&mut dyn Explorer> {
        None
    }
}

/// A backend that plays against fair chance.
pub trait Weigher {
    /// The strategy with the least loss. The costs in the answer claim nothing.
    fn weigh(
        &mut self,
        starts: &[Start],
        question: Question,
        effort: Effort,
    ) -> Result<(Answer<Witness>, Estimate), Halt>;
}

/// A backend that counts and lists solutions; with `distinct`, also up to the symmetries that fix the start.
pub trait Counter {
    /// Some solution, or the reason why there is none; and the counts, unless a limit struck.
    fn count(&mut self, start: &[u16], distinct: bool) -> Result<(Answer<Witness>, Option<Counts>), Halt>;

    /// Gives `sink` each solution in a fixed order, until it breaks. If there is none, the result says why.
    fn list(&mut self, start: &[u16], distinct: bool, sink: Sink<'_>) -> Result<Option<Answer<Witness>>, Halt>;

    /// The same, for the solutions that cost no more than this. A backend that lists only the cheapest must replace it.
    fn list_within(
        &mut self,
        start: &[u16],
        distinct: bool,
        most: u64,
        sink: Sink<'_>,
    ) -> Result<Option<Answer<Witness>>, Halt> {
        let mut cheapest = u64::MAX;
        let ended = self.list(start, distinct, &mut |answer| {
            let Verdict::Solved { cost, .. } = answer.verdict else { return ControlFlow::Continue(()) };
            cheapest = cheapest.min(cost);
            if cost <= most { sink(answer) } else { ControlFlow::Continue(()) }
        })?;
        Ok(ended
            .or_else(|| (cheapest > most).then(|| Answer { lower_bound: cheapest, ..Answer::default() }.within(most))))
    }

    /// Counts what [`Self::list_within`] lists.
    fn count_within(
        &mut self,
        start: &[u16],
        distinct: bool,
        most: u64,
    ) -> Result<(Answer<Witness>, Option<Counts>), Halt> {
        let mut first = None;
        let mut tally = |distinct| {
            let mut count = 0u64;
            let ended = self.list_within(start, distinct, most, &mut |answer| {
                count += 1;
                first.get_or_insert(answer);
                ControlFlow::Continue(())
            })?;
            first = ended.or(first.take());
            Ok::<_, Halt>(Count::Finite(count.into()))
        };
        let counts = Counts { solutions: tally(false)?, distinct: distinct.then(|| tally(true)).transpose()? };
        let answer = first.unwrap_or_default();
        let is_whole = answer.stopped.is_none() && !matches!(answer.verdict, Verdict::Unknown);
        Ok((answer, is_whole.then_some(counts)))
    }
}

/// A backend that lists the reachable space.
pub trait Explorer {
    /// A limit gives the finished layers with `stopped` set.
    fn explore(&mut self, starts: &[Start], scope: Scope) -> Result<Explored, Halt>;
}

pub type Sink<'s> = &'s mut dyn FnMut(Answer<Witness>) -> ControlFlow<()>;

/// A solution as a backend gives it, before the interpreter has replayed it.
#[derive(Clone, Debug)]
pub enum Witness {
    Turns(Vec<Turn>),
    Strategy(Strategy),
}
