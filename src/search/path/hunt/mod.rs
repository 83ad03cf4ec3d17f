//! A good solution of any puzzle. Searches that make for the states that leave least of the goal unmet take turns,
//! and end their solutions through the backward table of a breadth-first search.

mod beam;
mod best_first;
mod shorten;
mod unmet;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::breadth::{Breadth, route, table_allowance};
use super::kernel::{Direction, Key, Program, Scratch};
use crate::analysis::goals;
use crate::ir::{ExprId, State, Turn};
use crate::limits::{Limits, Progress, Stop};
use crate::search::Halt;
use beam::{Beam, Taste};
use best_first::BestFirst;
use shorten::shorten;

/// Each state, with the number of the one that it was first made from. The start is number 0.
type Seen = IndexMap<Key, u32, FxBuildHasher>;

pub enum Outcome {
    Solved(Vec<Turn>),
    /// Every reachable state was seen.
    NoGoal,
    OutOfBudget,
    OutOfRoom,
}

pub struct Hunt {
    best_first: Option<BestFirst>,
    beams: Vec<Beam>,
    unmet: Program,
    pub nodes: u64,
}

/// The steps that all the searches take.
struct Terrain<'t, 'a> {
    search: &'t Breadth<'a>,
    unmet: &'t Program,
    limits: &'t Limits,
    nodes: u64,
    expansions: u64,
    scratch: Scratch<'a>,
    made: Vec<u32>,
    state: State,
    registers: Vec<i64>,
}

impl Hunt {
    /// The start of `search` must not be a goal.
    pub fn new(search: &Breadth) -> Self {
        let rules = search.kernel.rules;
        let mut exprs = rules.exprs.clone();
        let unmet = unmet::unmet(&mut exprs, goals::condition(rules).unwrap_or(ExprId::TRUE));
        let start = Seen::from_iter([(search.kernel.key(Some(&search.start), &mut Scratch::default()), 0)]);
        Self {
            beams: [Taste::Tight, Taste::Roomy].map(|taste| Beam::new(start.clone(), taste)).into(),
            best_first: Some(BestFirst::new(start)),
            unmet: Program::new(&exprs, &[unmet]),
            nodes: 0,
        }
    }

    /// Gives each search a turn. They share about `budget` nodes.
    pub fn run(&mut self, search: &Breadth, budget: u64, limits: &Limits) -> Result<Outcome, Halt> {
        let turn = (budget / (search.kernel.weight + self.unmet.len() as u64 / 64) / 4).max(1);
        // While a table grows, the old and the new are both held.
        let room = (table_allowance(limits) / 2 / (160 + 4 * search.kernel.layout.words)).min(u32::MAX as usize / 2);
        let (scratch, made, state, registers) = Default::default();
        let (unmet, nodes) = (&self.unmet, self.nodes);
        let mut terrain = Terrain { search, unmet, limits, nodes, expansions: 0, scratch, made, state, registers };
        let out_of_room = |outcome| match outcome {
            Err(Halt::Stopped(Stop::Memory)) => Ok(Outcome::OutOfRoom),
            outcome => outcome,
        };
        let mut outcome = Outcome::OutOfBudget;
        if let Some(best_first) = &mut self.best_first {
            outcome = out_of_room(best_first.run(&mut terrain, nodes + 2 * turn, room * 3 / 4))?;
        }
        self.best_first.take_if(|_| matches!(outcome, Outcome::OutOfRoom));
        for mut beam in std::mem::take(&mut self.beams) {
            if matches!(outcome, Outcome::OutOfBudget | Outcome::OutOfRoom) {
                let (until, room) = (terrain.nodes + turn, room / if self.best_first.is_some() { 8 } else { 2 });
                outcome = out_of_room(beam.run(&mut terrain, until, room))?;
                self.beams.extend(matches!(outcome, Outcome::OutOfBudget).then_some(beam));
            }
        }
        self.nodes = terrain.nodes;
        let goes_on = self.best_first.is_some() || !self.beams.is_empty();
        Ok(if goes_on && matches!(outcome, Outcome::OutOfRoom) { Outcome::OutOfBudget } else { outcome })
    }
}

impl Terrain<'_, '_> {
    /// Adds the new neighbours of a state to `seen`, and to `fresh` with what they leave unmet, unless one of them
    /// gives a solution.
    fn open(&mut self, seen: &mut Seen, parent: u32, fresh: &mut Vec<(i64, u32)>) -> Result<Option<Vec<Turn>>, Halt> {
        let (search, limits, kernel) = (self.search, self.limits, &self.search.kernel);
        if self.expand(&seen.keys()[parent as usize])? {
            return Err(route::fault(kernel, &search.start, &shorten(kernel, chain(seen, parent), limits)?, limits));
        }
        for key in self.made.chunks_exact(kernel.layout.words) {
            let number = seen.len() as u32;
            let indexmap::map::Entry::Vacant(slot) = seen.entry(key.into()) else { continue };
            slot.insert(parent);
            if search.target().cost_from(kernel, key, &mut self.scratch).is_some() {
                let chain = shorten(kernel, search.lead_out(chain(seen, number))?, limits)?;
                return Ok(Some(route::solution(kernel, &search.start, &chain, limits)?));
            }
            kernel.layout.unpack(key, &mut self.state);
            fresh.extend(self.unmet.run(&self.state, &mut self.registers).map(|unmet| (unmet, number)));
        }
        Ok(None)
    }

    fn moves_from(&mut self, key: &[u32]) -> Result<usize, Stop> {
        self.expand(key)?;
        Ok(self.made.len() / key.len())
    }

    /// Leaves the neighbours in `made`, and says whether a move faults.
    fn expand(&mut self, key: &[u32]) -> Result<bool, Stop> {
        if self.expansions.is_multiple_of(64) {
            self.limits.check()?;
        }
        if self.expansions.is_multiple_of(65_536) {
            self.limits.report(Progress { doing: "looking for any solution", nodes: self.nodes, fraction: None });
        }
        self.expansions += 1;
        self.made.clear();
        let (kernel, mut faults) = (&self.search.kernel, false);
        for class in 0..kernel.costs.len() {
            faults |= kernel.expand(Direction::Forward, class, key, &mut self.scratch, &mut self.made).is_some();
        }
        self.nodes += (self.made.len() / key.len()).max(1) as u64;
        Ok(faults)
    }
}

fn chain(seen: &Seen, last: u32) -> Vec<Key> {
    let numbers = std::iter::successors(Some(last), |&number| (number > 0).then(|| seen[number as usize]));
    numbers.map(|number| seen.keys()[number as usize].clone()).collect_vec().into_iter().rev().collect()
}
