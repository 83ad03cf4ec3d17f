//! What analysis says about the rules, worked out once and only when it is needed.

use std::cell::OnceCell;

use itertools::Itertools;

use crate::analysis::cases::{Case, Cases, Outcome};
use crate::analysis::goals;
use crate::ir::{ExprId, PlaceId, State};
use crate::limits::Stop;
use crate::search::Problem;

pub struct Facts<'a> {
    pub problem: Problem<'a>,
    pub cases: Cases,
    /// Sets of places whose contents moves only rearrange.
    pub pools: Vec<Vec<PlaceId>>,
    inverse: OnceCell<Option<Cases>>,
}

impl<'a> Facts<'a> {
    pub fn new(problem: Problem<'a>) -> Result<Self, Stop> {
        let cases = Cases::of(problem.rules, problem.limits)?;
        Ok(Self { problem, pools: cases.pools(problem.rules), cases, inverse: OnceCell::new() })
    }

    /// The moves backwards, if they can be derived.
    pub fn inverse(&self) -> Result<Option<&Cases>, Stop> {
        if let Some(known) = self.inverse.get() {
            return Ok(known.as_ref());
        }
        let inverse = self.cases.inverse(self.problem.rules, self.problem.limits)?;
        Ok(self.inverse.get_or_init(|| inverse).as_ref())
    }

    /// Whether a move faults in some state, though perhaps in none that play reaches.
    pub fn may_fault(&self) -> bool {
        let may_trap = |case: &Case| matches!(case.outcome, Outcome::Trap | Outcome::Unlisted);
        self.problem.rules.broken != ExprId::FALSE || self.cases.list.iter().any(may_trap)
    }

    /// What a state has in each pool, sorted.
    pub fn contents(&self, state: &[u16]) -> Vec<State> {
        self.pools.iter().map(|pool| pool.iter().map(|&place| state[place as usize]).sorted().collect()).collect()
    }

    /// The goals that have the same contents as `start`, unless they are more than `most`.
    pub fn goals(&self, start: &[u16], most: usize) -> Result<Option<Vec<State>>, Stop> {
        goals::list(self.problem.rules, &self.pools, start, most, self.problem.limits)
    }
}
