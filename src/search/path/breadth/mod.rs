//! Bidirectional breadth-first search, with costs.
//!
//! The side with less to do grows next. The backward side begins once the goals prove few enough to list, and is kept
//! from one start to the next. While the two have not met, a solution must cross the gap between their horizons,
//! which bounds its cost from below.

mod beyond;
pub mod route;
mod shard;
mod side;

use itertools::Itertools;

pub use side::{Round, Side, Target};

use super::facts::Facts;
use super::kernel::{Canonical, Direction, Kernel, Key, Metric, Scratch};
use crate::ir::{State, Turn};
use crate::limits::{Limits, Progress, Stop};
use crate::search::{Halt, Problem};
use beyond::Beyond;

/// Goals are first listed if they are no more than this.
const FIRST_GOAL_ALLOWANCE: usize = 1024;
const LAST_GOAL_ALLOWANCE: usize = 1 << 20;
/// How far play is followed in search of a fault, once it is known that there is no solution.
const FAULT_NODES: u64 = 4_000_000;

pub struct Breadth<'a> {
    pub kernel: Kernel<'a>,
    pub front: Side,
    pub back: Option<Side>,
    pub start: State,
    /// The cheapest solution seen: its cost, and keys that lead from the forward table to the target.
    best: Option<(u64, Vec<Key>)>,
    /// No solution costs less. `None` if there is none at all.
    bound: Option<u64>,
    pub nodes: u64,
    /// What the start has in its conserved places. The backward side serves every start that has the same.
    contents: Vec<State>,
    /// The allowance for the next attempt to list the goals, if there is to be one.
    goal_allowance: Option<usize>,
    /// Forward work for earlier starts, which the backward side may match.
    credit: usize,
    limits: &'a Limits,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// [`Breadth::solution`] is the cheapest, or there is none.
    Settled,
    OutOfBudget,
    OutOfRoom,
}

impl<'a> Breadth<'a> {
    pub fn new(problem: Problem<'a>, facts: &Facts) -> Result<Self, Stop> {
        let canonical = Canonical::new(problem.rules, problem.symmetries, problem.limits)?;
        let kernel = Kernel::new(problem.rules, &facts.cases, canonical, Metric::Cost);
        Ok(Self {
            front: Side::new(&kernel, Direction::Forward, &[], problem.limits),
            kernel,
            back: None,
            start: State::new(),
            best: None,
            bound: Some(0),
            nodes: 0,
            contents: Vec::new(),
            goal_allowance: Some(FIRST_GOAL_ALLOWANCE),
            credit: 0,
            limits: problem.limits,
        })
    }

    /// Aims the search at a start. If that is the one it has, it will go on from where it was.
    pub fn begin(&mut self, facts: &Facts, start: &[u16]) {
        if self.front.stored > 0 && self.start == start {
            return;
        }
        let contents = facts.contents(start);
        if self.contents != contents {
            (self.contents, self.back, self.goal_allowance) = (contents, None, Some(FIRST_GOAL_ALLOWANCE));
        }
        self.credit += self.front.stored / 2;
        let mut scratch = Scratch::default();
        let key = self.kernel.key(Some(start), &mut scratch);
        self.front = Side::new(&self.kernel, Direction::Forward, &key, self.limits);
        self.best = self.target().cost_from(&self.kernel, &key, &mut scratch).map(|cost| (cost, vec![key]));
        self.bound = Some(self.best.as_ref().map_or(0, |best| best.0));
        (self.start, self.nodes) = (start.to_vec(), 0);
    }

    /// Frees the forward table, to make room for another method.
    pub fn drop_front(&mut self) {
        self.front = Side::new(&self.kernel, Direction::Forward, &[], self.limits);
    }

    /// Searches until the cheapest solution is known, or this start has had `budget` nodes of the plainest kind.
    pub fn run(&mut self, facts: &Facts, budget: u64) -> Result<Ending, Halt> {
        loop {
            self.raise_bound();
            if self.is_settled() {
                if self.best.is_none() && facts.may_fault() {
                    self.look_for_fault()?;
                }
                return Ok(Ending::Settled);
            }
            if self.best.is_some() {
                // With moves of different costs, the first meeting may have a cheaper rival one move past the table.
                return self.deepen().map(|()| Ending::Settled);
            }
            if self.nodes.saturating_mul(self.kernel.weight) >= budget {
                return Ok(Ending::OutOfBudget);
            }
            if !self.grow(facts)? {
                return Ok(Ending::OutOfRoom);
            }
        }
    }

    /// Settles the search without storing more states, by iterative deepening between the two tables.
    pub fn deepen(&mut self) -> Result<(), Halt> {
        while let Some(bound) = self.bound.filter(|_| !self.is_settled()) {
            self.report();
            let (kernel, front, limits) = (&self.kernel, &self.front, self.limits);
            let least_step = kernel.costs.first().copied().unwrap_or(0);
            let floor = self.back.as_ref().map_or(least_step, |back| back.horizon().unwrap_or(u64::MAX));
            let findings = Beyond { kernel, front, target: self.target(), floor, bound, limits }.search()?;
            self.nodes += findings.nodes;
            if let Some(chain) = findings.fault {
                return Err(route::fault(kernel, &self.start, &self.lead_in(&chain)?, limits));
            }
            self.best = self.best.take().into_iter().chain(findings.best).min_by_key(|best| best.0);
            self.bound = findings.cut.into_iter().chain(self.best_cost()).min();
        }
        Ok(())
    }

    /// Grows the tables of a settled search until every state of every cheapest solution is in one of them.
    pub fn widen(&mut self, facts: &Facts) -> Result<(), Halt> {
        while let (Some(cost), Some(ahead)) = (self.best_cost(), self.front.horizon())
            && self
                .back
                .as_ref()
                .map_or(Some(0), Side::horizon)
                .is_some_and(|behind| ahead.saturating_add(behind) <= cost)
        {
            if !self.grow(facts)? {
                return Err(Stop::Memory.into());
            }
        }
        Ok(())
    }

    pub fn lower_bound(&self) -> u64 {
        self.bound.unwrap_or(0)
    }

    pub fn best_cost(&self) -> Option<u64> {
        self.best.as_ref().map(|best| best.0)
    }

    /// The cheapest solution seen so far.
    pub fn solution(&self) -> Result<Option<Vec<Turn>>, Stop> {
        let Some((_, bridge)) = &self.best else { return Ok(None) };
        let chain = self.lead_out(self.lead_in(bridge)?)?;
        route::solution(&self.kernel, &self.start, &chain, self.limits).map(Some)
    }

    /// Says why a settled search has no solution.
    pub fn impossibility(&self) -> String {
        let alike = if self.kernel.canonical.is_trivial() { "" } else { " (counting symmetric ones as one)" };
        let states = |side: &Side| format!("{} state{}{alike}", side.stored, if side.stored == 1 { "" } else { "s" });
        match &self.back {
            Some(back) if back.stored == 0 => {
                "No state that has the same pieces as the start, and that the rules allow, is a goal.".to_owned()
            }
            Some(back) if back.horizon().is_none() => {
                format!("The goal can be reached from just {}, and not from the start.", states(back))
            }
            _ if self.front.horizon().is_none() => {
                format!("The moves reach just {}, and never the goal.", states(&self.front))
            }
            _ => "Every sequence of moves was tried, and none reaches the goal.".to_owned(),
        }
    }

    /// What the forward search looks for.
    pub fn target(&self) -> Target<'_> {
        self.back.as_ref().map_or(Target::Goal, Target::Side)
    }

    /// Extends a chain whose last key the target knows.
    pub fn lead_out(&self, mut chain: Vec<Key>) -> Result<Vec<Key>, Stop> {
        if let (Some(back), Some(last)) = (&self.back, chain.last()) {
            chain.extend(route::trace(&self.kernel, back, last, self.limits)?.drain(1..));
        }
        Ok(chain)
    }

    /// Extends a chain, whose first key is in the forward table, back to the start.
    fn lead_in(&self, chain: &[Key]) -> Result<Vec<Key>, Stop> {
        let earlier = route::trace(&self.kernel, &self.front, &chain[0], self.limits)?;
        Ok(earlier.into_iter().rev().chain(chain[1..].iter().cloned()).collect())
    }

    fn is_settled(&self) -> bool {
        self.bound.is_none() || self.bound == self.best_cost()
    }

    fn raise_bound(&mut self) {
        let dearest = self.kernel.costs.last().copied().unwrap_or(0);
        let unseen = self.front.horizon().and_then(|ahead| match &self.back {
            None => Some(ahead),
            Some(back) => {
                let behind = back.horizon()?;
                Some(ahead.saturating_add(behind).saturating_sub(dearest).max(ahead).max(behind))
            }
        });
        let bound = unseen.into_iter().chain(self.best_cost()).min();
        self.bound = bound.zip(self.bound).map(|(new, old)| new.max(old));
    }

    /// A fault in the puzzle may be why it has no solution, and the backward side cannot see one.
    fn look_for_fault(&mut self) -> Result<(), Halt> {
        let (kernel, front, limits) = (&self.kernel, &mut self.front, self.limits);
        while front.horizon().is_some()
            && front.nodes.saturating_mul(kernel.weight) < FAULT_NODES
            && front.bytes_after_round(limits) <= table_allowance(limits) / 2
        {
            if let Round::Fault(key) = front.advance(kernel, Target::Nothing, limits)? {
                return Err(route::fault_at(kernel, front, &self.start, &key, limits));
            }
        }
        Ok(())
    }

    /// Does one round on one side, unless that might not fit.
    fn grow(&mut self, facts: &Facts) -> Result<bool, Halt> {
        if self.best.is_none() && self.try_backward(facts)? {
            return Ok(true);
        }
        let bytes = [&self.front].into_iter().chain(&self.back).map(|side| side.bytes_after_round(self.limits));
        if bytes.sum::<usize>() > table_allowance(self.limits) {
            return Ok(false);
        }
        let (side, target) = match &mut self.back {
            None => (&mut self.front, Target::Goal),
            Some(back) => {
                let front = &mut self.front;
                let goes_back = match (front.is_mid_layer(), back.is_mid_layer()) {
                    (true, _) => false,
                    (false, true) => front.backlog() + self.credit > back.backlog() + back.stored / 16,
                    (false, false) => front.backlog() + self.credit >= back.backlog(),
                };
                if goes_back && !back.is_mid_layer() {
                    self.credit = self.credit.saturating_sub(back.backlog());
                }
                let (side, other) = if goes_back { (back, front) } else { (front, back) };
                side.take_buffers(other);
                (side, Target::Side(other))
            }
        };
        let before = side.nodes;
        let round = match side.advance(&self.kernel, target, self.limits) {
            Err(Stop::Memory) => return Ok(false),
            round => round?,
        };
        let made = side.nodes - before;
        self.nodes += made;
        match round {
            Round::Fault(key) => {
                return Err(route::fault_at(&self.kernel, &self.front, &self.start, &key, self.limits));
            }
            Round::Met(cost, key) if self.best_cost().is_none_or(|best| cost < best) => {
                self.best = Some((cost, vec![key]))
            }
            Round::Met(..) | Round::Nothing => {}
        }
        if made > 1000 {
            self.report();
        }
        Ok(true)
    }

    /// Starts the backward side if the goals are few beside the forward side's states. None of those is a goal.
    fn try_backward(&mut self, facts: &Facts) -> Result<bool, Stop> {
        let is_due = |&allowance: &usize| allowance == FIRST_GOAL_ALLOWANCE || allowance <= self.front.backlog() / 8;
        let Some(allowance) = self.goal_allowance.filter(is_due) else { return Ok(false) };
        let Some(goals) = facts.goals(&self.start, allowance)? else {
            let fits =
                |&next: &usize| next <= LAST_GOAL_ALLOWANCE && next * self.start.len() <= self.limits.memory / 64;
            self.goal_allowance = Some(allowance * 32).filter(fits);
            return Ok(false);
        };
        if !self.kernel.runs(Direction::Backward) {
            let Some(inverse) = facts.inverse()? else {
                self.goal_allowance = None;
                return Ok(false);
            };
            self.kernel.add_backward(inverse);
        }
        let mut scratch = Scratch::default();
        let roots = goals.iter().flat_map(|goal| self.kernel.key(Some(goal), &mut scratch)).collect_vec();
        self.back = Some(Side::new(&self.kernel, Direction::Backward, &roots, self.limits));
        self.goal_allowance = None;
        Ok(true)
    }

    fn report(&self) {
        let doing = format!("no solution costs less than {}", self.lower_bound());
        self.limits.report(Progress { doing: &doing, nodes: self.nodes, fraction: None });
    }
}

/// The bytes that tables may take, which leaves room for the program and for what the allocator wastes.
pub fn table_allowance(limits: &Limits) -> usize {
    limits.memory.saturating_sub(16 << 20) / 5 * 4
}
