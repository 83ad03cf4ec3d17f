//! Bidirectional breadth-first search, with costs.
//!
//! The side with less to do grows next. The backward side begins once the goals prove few enough to list, and is kept
//! from one start to the next. While the two have not met, a solution must cross the gap between their horizons, which
//! bounds its cost from below. Say that moves cost 1, and every state within 3 of the start and within 2 of the goal is
//! stored: if no state is in both tables, no solution costs less than 6.

mod frontier;
mod methods;
pub mod route;
mod shard;
mod side;

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

pub use methods::{BreadthFirst, FrontierDeepening, Room};
pub use side::{Round, Side, Target};

use super::Best;
use super::deepening::Deepening;
use super::kernel::{Direction, Kernel, Key, Metric, Scratch};
use crate::analysis::cases::Effect;
use crate::analysis::facts::Facts;
use crate::analysis::symmetry::{Canonical, Workspace};
use crate::analysis::{Licence, Obstacle};
use crate::ir::{State, Turn};
use crate::limits::{Limits, Stop};
use crate::search::Halt;
use crate::search::engine::{End, Meter};
use frontier::Frontier;

/// Goals are first listed if they are no more than this; and then, as the forward side grows, if they are ever more.
const FIRST_GOAL_ALLOWANCE: usize = 1024;
const LAST_GOAL_ALLOWANCE: usize = 1 << 20;
const GOAL_ALLOWANCE_GROWTH: usize = 32;
/// Listing goals is tried once the forward side has this many states to expand for each.
const STATES_FOR_EACH_GOAL: usize = 8;
/// What a place of a listed goal is reckoned to take, with a wide margin.
const GOAL_PLACE_BYTES: usize = 64;
/// The backward side may leave a layer half made only for a forward one that is less work by this share of its states.
const LAYER_LOYALTY: usize = 16;
/// How far play is followed in search of a fault, once it is known that there is no solution.
const FAULT_WORK: u64 = 16_000_000;
/// More symmetry is worth its price if it merges one in so many of this many states, and more if its images are large.
const MERGING_SHARE: usize = 64;
const MERGING_SAMPLE: usize = 1 << 13;
const TRIFLING_WORK: u64 = 1 << 20;
const NODES_WORTH_REPORTING: u64 = 1000;

pub struct Breadth<'a> {
    pub kernel: Kernel<'a>,
    pub front: Side,
    pub back: Option<Side>,
    pub start: State,
    /// The state of the forward table that is nearest the target, and the cost of a solution through it.
    meeting: Option<(u64, Key)>,
    /// The allowance for the next attempt to list the goals, if there is to be one.
    goal_allowance: Option<usize>,
    /// The backward side waits until the forward one has done as much work as it takes to prepare.
    backward_work: u64,
    /// Forward work for earlier starts, which the backward side may match.
    credit: usize,
    limits: &'a Limits,
}

impl<'a> Breadth<'a> {
    /// For the starts that have the same contents.
    pub fn new(facts: &Facts<'a>, canonical: Canonical) -> Self {
        let kernel = Kernel::new(facts, canonical, Metric::Cost);
        Self {
            front: Side::new(&kernel, Direction::Forward, &[], facts.limits),
            kernel,
            back: None,
            start: State::new(),
            meeting: None,
            goal_allowance: Some(FIRST_GOAL_ALLOWANCE),
            backward_work: facts.cases.inverse_work(facts.rules),
            credit: 0,
            limits: facts.limits,
        }
    }

    /// Aims the search at a start. If that is the one it has, it will go on from where it was.
    pub fn begin(&mut self, start: &[u16]) {
        if self.front.stored > 0 && self.start == start {
            return;
        }
        self.credit += self.front.stored / 2;
        let mut scratch = Scratch::default();
        let key = self.kernel.key(Some(start), &mut scratch);
        self.front = Side::new(&self.kernel, Direction::Forward, &key, self.limits);
        self.meeting = self.target().cost_from(&self.kernel, &key, &mut scratch).map(|cost| (cost, key));
        self.start = start.to_vec();
    }

    /// Grows the tables until every state of every solution of this cost, which is the least, is in one of them.
    pub fn widen(&mut self, facts: &Facts, cost: u64) -> Result<(), Halt> {
        let mut meter = Meter::new(self.limits);
        while let Some((ahead, behind)) = self.horizons()
            && ahead.saturating_add(behind) <= cost
        {
            self.grow(facts, usize::MAX, &mut meter)?;
        }
        Ok(())
    }

    /// Whether more symmetry would make a fair share of the first states of either side one.
    pub fn would_merge_states(&self, canonical: &Canonical) -> bool {
        let mut workspace = Workspace::default();
        let price = (canonical.frames.len() * self.start.len() / MERGING_SHARE).max(1);
        let sample = MERGING_SAMPLE / price.div_ceil(MERGING_SHARE / 4);
        [&self.front].into_iter().chain(&self.back).any(|side| {
            let keys = (0..side.layers.len()).flat_map(|layer| side.layer_keys(layer)).take(sample).collect_vec();
            let classes =
                keys.iter().map(|key| FxBuildHasher.hash_one(canonical.apply(&self.kernel.state(key), &mut workspace)));
            let merged = keys.len() - classes.sorted_unstable().dedup().count();
            merged > keys.len() * price.min(MERGING_SHARE / 3) / MERGING_SHARE
        })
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

    /// The solution through a chain that leads from the forward table to the target.
    fn solution(&self, bridge: &[Key]) -> Result<Vec<Turn>, Stop> {
        let chain = self.lead_out(self.lead_in(bridge)?)?;
        route::solution(&self.kernel, &self.start, &chain, self.limits)
    }

    fn has_met(&self) -> bool {
        self.meeting.is_some()
    }

    /// Below these costs every state is stored, from the start and from the goal. `None` once a side has all its states.
    fn horizons(&self) -> Option<(u64, u64)> {
        self.front.horizon().zip(self.back.as_ref().map_or(Some(0), Side::horizon))
    }

    /// No solution costs less. `None` if there is none at all.
    fn lower_bound(&self) -> Option<u64> {
        if let Some((cost, _)) = self.meeting.as_ref().filter(|(_, key)| self.front.layer_of(key) == Some(0)) {
            // The target knew the start itself, and knows its exact cost.
            return Some(*cost);
        }
        let dearest = self.kernel.costs.last().copied().unwrap_or(0);
        let across =
            |(ahead, behind): (u64, u64)| ahead.saturating_add(behind).saturating_sub(dearest).max(ahead).max(behind);
        self.horizons().map(across).into_iter().chain(self.meeting.as_ref().map(|(cost, _)| *cost)).min()
    }

    /// Settles the search without storing more states.
    fn deepen(&self, deepening: &mut Deepening, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        if let Some((cost, key)) = self.meeting.as_ref().filter(|(cost, _)| best.is_beaten_by(*cost)) {
            best.offer(self.solution(std::slice::from_ref(key))?, *cost);
        }
        while !best.is_settled() {
            deepening.pass(&Frontier::new(self), meter, best)?;
        }
        Ok(())
    }

    /// Says why an exhausted search has no solution.
    fn impossibility(&self) -> String {
        let alike = if self.kernel.canonical.is_trivial() { "" } else { " (counting symmetric ones as one)" };
        let states = |side: &Side| format!("{} state{}{alike}", side.stored, if side.stored == 1 { "" } else { "s" });
        match &self.back {
            Some(back) if back.stored == 0 => {
                "No state that has the same pieces as the start, and that the rules allow, is a goal.".to_owned()
            }
            Some(back) if back.horizon().is_none() => {
                format!("The goal can be reached from just {}, and not from the start.", states(back))
            }
            _ => format!("The moves reach just {}, and never the goal.", states(&self.front)),
        }
    }

    /// A fault in the puzzle may be why it has no solution, and the backward side cannot see one.
    fn look_for_fault(&mut self) -> Result<(), Halt> {
        let Self { kernel, front, start, limits, .. } = self;
        while front.horizon().is_some() && kernel.work(front.expanded, front.nodes) < FAULT_WORK {
            match front.advance(kernel, Target::Nothing, limits) {
                Ok(Round::Fault(key)) => return Err(route::fault_at(kernel, front, start, &key, limits)),
                Err(End::OutOfRoom) => break,
                round => drop(round?),
            }
        }
        Ok(())
    }

    /// Does one round on one side, unless the tables might then take more than `most_bytes`.
    fn grow(&mut self, facts: &Facts, most_bytes: usize, meter: &mut Meter<'_>) -> Result<(), End> {
        if !self.has_met() && self.try_backward(facts)? {
            return Ok(());
        }
        let bytes = [&self.front].into_iter().chain(&self.back).map(|side| side.bytes_after_round(self.limits));
        if bytes.sum::<usize>() > most_bytes {
            return Err(End::OutOfRoom);
        }
        let goes_back = self.chooses_backward();
        let (side, target) = match &mut self.back {
            None => (&mut self.front, Target::Goal),
            Some(back) => {
                let (side, other) = if goes_back { (back, &mut self.front) } else { (&mut self.front, back) };
                side.take_buffers(other);
                (side, Target::Side(other))
            }
        };
        let nodes_before = side.nodes;
        let expanded_before = side.expanded;
        let round = side.advance(&self.kernel, target, self.limits)?;
        let made = side.nodes - nodes_before;
        meter.record(made, self.kernel.work(side.expanded - expanded_before, made));
        match round {
            Round::Fault(key) => {
                return Err(route::fault_at(&self.kernel, &self.front, &self.start, &key, self.limits).into());
            }
            Round::Met(cost, key) if self.meeting.as_ref().is_none_or(|(known, _)| cost < *known) => {
                self.meeting = Some((cost, key));
            }
            Round::Met(..) | Round::Nothing => {}
        }
        if let Some(bound) = self.lower_bound().filter(|_| made > NODES_WORTH_REPORTING) {
            meter.report(&format!("no solution costs less than {bound}"), None);
        }
        Ok(())
    }

    /// Whether the backward side has less to do. A new layer of it is paid for out of the credit.
    fn chooses_backward(&mut self) -> bool {
        let Some(back) = self.back.as_ref().filter(|_| !self.front.is_mid_layer()) else { return false };
        let forward_work = self.front.backlog() + self.credit;
        if back.is_mid_layer() {
            return forward_work > back.backlog() + back.stored / LAYER_LOYALTY;
        }
        let goes_back = forward_work >= back.backlog();
        if goes_back {
            self.credit = self.credit.saturating_sub(back.backlog());
        }
        goes_back
    }

    /// Starts the backward side if the goals are few beside the forward side's states. None of those is a goal.
    fn try_backward(&mut self, facts: &Facts) -> Result<bool, Stop> {
        let earned = FIRST_GOAL_ALLOWANCE.max(self.front.backlog() / STATES_FOR_EACH_GOAL);
        let Some(allowance) = self.goal_allowance.filter(|&allowance| allowance <= earned) else { return Ok(false) };
        if self.backward_work > self.kernel.work(self.front.expanded, self.front.nodes) + TRIFLING_WORK {
            return Ok(false);
        }
        let Some(goals) = facts.goals(&self.start, allowance)? else {
            self.goal_allowance = self.next_goal_allowance(allowance);
            return Ok(false);
        };
        let licence = self.backward_licence(facts, Some(goals))?;
        self.goal_allowance = None;
        let Ok(goals) = licence else { return Ok(false) };
        let mut scratch = Scratch::default();
        let roots = goals.iter().flat_map(|goal| self.kernel.key(Some(goal), &mut scratch)).collect_vec();
        self.back = Some(Side::new(&self.kernel, Direction::Backward, &roots, self.limits));
        Ok(true)
    }

    fn next_goal_allowance(&self, last: usize) -> Option<usize> {
        let next = last * GOAL_ALLOWANCE_GROWTH;
        let fits = next * self.start.len() <= self.limits.memory / GOAL_PLACE_BYTES;
        (next <= LAST_GOAL_ALLOWANCE && fits).then_some(next)
    }

    /// The goals to search back from, once the kernel has been taught to.
    fn backward_licence(&mut self, facts: &Facts, goals: Option<Vec<State>>) -> Result<Licence<Vec<State>>, Stop> {
        let rules = facts.rules;
        if let Some(winner) = facts.cases.list.iter().find(|case| matches!(case.effect, Effect::Win)) {
            let complaint = "can `win`, so no search can start from the goal.";
            return Ok(Err(Obstacle::in_move(rules, winner.turn.action, complaint)));
        }
        let Some(inverse) = facts.inverse()? else {
            let message = "Not every move can be run backwards, so no search can start from the goal.";
            return Ok(Err(Obstacle::new(message, None)));
        };
        if !self.kernel.runs(Direction::Backward) {
            self.kernel.add_backward(inverse);
        }
        let too_many =
            || Obstacle::new("The goal states are too many to list and search back from.", rules.origins.goal);
        Ok(goals.ok_or_else(too_many))
    }
}
