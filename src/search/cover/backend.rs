//! The face that the driver sees.

use super::Counted;
use crate::ir::{MoveId, Start, Turn};
use crate::search::backend::{Backend, Counter, Sink};
use crate::search::{Answer, Counts, Effort, Explanation, Halt, Problem, Verdict, Witness};

pub struct Solver<'a> {
    problem: Problem<'a>,
}

impl<'a> Solver<'a> {
    pub fn new(problem: Problem<'a>) -> Self {
        Self { problem }
    }
}

impl Backend for Solver<'_> {
    fn solve(&mut self, starts: &[Start], effort: Effort) -> Result<Answer<Witness>, Halt> {
        Ok(super::solve(self.problem, &starts[0].state, effort)?.map(witness))
    }

    fn explain(&mut self, starts: &[Start]) -> Result<Explanation, Halt> {
        super::explain(self.problem, &starts[0].state)
    }

    fn counter(&mut self) -> Option<&mut dyn Counter> {
        Some(self)
    }
}

impl Counter for Solver<'_> {
    fn count(&mut self, start: &[u16], distinct: bool) -> Result<(Answer<Witness>, Option<Counts>), Halt> {
        super::count(self.problem, start, distinct).map(Counted::into_witnessed)
    }

    fn list(&mut self, start: &[u16], distinct: bool, sink: Sink<'_>) -> Result<Option<Answer<Witness>>, Halt> {
        let first = super::solve(self.problem, start, Effort::Quick)?;
        if !matches!(first.verdict, Verdict::Solved { .. }) {
            return Ok(Some(first.map(witness)));
        }
        super::list(self.problem, start, distinct, &mut |moves| {
            let cost = super::cost_of(self.problem.rules, moves);
            let verdict = Verdict::Solved { solution: witness(moves.to_vec()), cost };
            sink(Answer { verdict, lower_bound: first.lower_bound, ..Answer::default() })
        })?;
        Ok(None)
    }
}

impl Counted {
    pub fn into_witnessed(self) -> (Answer<Witness>, Option<Counts>) {
        (self.answer.map(witness), Some(self.counts))
    }
}

pub fn witness(moves: Vec<MoveId>) -> Witness {
    Witness::Turns(moves.into_iter().map(Turn::from).collect())
}
