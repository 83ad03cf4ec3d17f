//! A good solution of any puzzle. These searches make for the states that leave least of the goal unmet, and end their
//! solutions through the backward table of breadth-first search.

mod beam;
mod best_first;
mod buckets;
mod shorten;
mod unmet;

pub use beam::Beams;
pub use best_first::BestFirst;

use super::Best;
use super::breadth::{Breadth, route};
use super::heuristic::{self, Heuristic};
use super::kernel::{Key, Origin, Program, Scratch};
use crate::analysis::goals;
use crate::ir::{ExprId, Rules, State};
use crate::limits::Stop;
use crate::search::engine::Meter;
use shorten::shorten;

/// What storing and queueing a state takes.
const NODE_WORK: u64 = 24;
const INSTRUCTIONS_FOR_WORK: u64 = 3;

/// The steps that both searches take.
struct Expander<'e, 'a> {
    search: &'e Breadth<'a>,
    unmet: &'e Program,
    heuristic: Heuristic<'e>,
}

/// How far a state seems to be from the goal.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Prospect {
    /// One more than how much of the goal it leaves unmet, and then the distances of things; or one more than the moves of a
    /// relaxed solution.
    rank: u32,
    tie_break: u32,
}

impl Prospect {
    /// The target knows the way on from here.
    const SOLVED: Self = Self { rank: 0, tie_break: 0 };
}

#[derive(Default)]
struct Workspace<'a> {
    scratch: Scratch<'a>,
    neighbours: Vec<u32>,
    origins: Vec<Origin>,
    state: State,
    registers: Vec<i64>,
    heuristic: heuristic::Workspace,
}

impl<'a> Expander<'_, 'a> {
    fn start(&self) -> Key {
        self.search.kernel.key(Some(&self.search.start), &mut Scratch::default())
    }

    /// For each neighbour, if this many states are expanded together.
    fn node_work(&self, batch: usize) -> u64 {
        let measures = self.unmet.len() + self.search.start.len() / 2;
        NODE_WORK + self.search.kernel.child_work_in(batch) + measures as u64 / INSTRUCTIONS_FOR_WORK
    }

    /// Leaves the neighbours in the workspace, and gives the number of a key from which a move faults.
    fn expand(&self, keys: &[u32], workspace: &mut Workspace<'a>) -> Option<usize> {
        let Workspace { scratch, neighbours, origins, .. } = workspace;
        neighbours.clear();
        origins.clear();
        self.search.kernel.expand_all(keys, scratch, neighbours, origins)
    }

    /// `None` for a dead end.
    fn prospect(&self, key: &[u32], workspace: &mut Workspace<'a>) -> Option<Prospect> {
        let kernel = &self.search.kernel;
        if self.search.target().cost_from(kernel, key, &mut workspace.scratch).is_some() {
            return Some(Prospect::SOLVED);
        }
        kernel.layout.unpack(key, &mut workspace.state);
        let distance = self.heuristic.estimate(&workspace.state, &mut workspace.heuristic)?;
        let narrowed = |figure: u64| figure.min(u64::from(u32::MAX - 1)) as u32;
        if let Heuristic::Relaxation(_) = self.heuristic {
            return Some(Prospect { rank: narrowed(distance) + 1, tie_break: 0 });
        }
        let unmet: i64 = self.unmet.run(&workspace.state, &mut workspace.registers).sum();
        Some(Prospect { rank: narrowed(unmet as u64) + 1, tie_break: narrowed(distance) })
    }

    /// Offers the solution along a chain from the start to a state that is as good as solved.
    fn offer(&self, chain: Vec<Key>, best: &mut Best, meter: &Meter<'_>) -> Result<(), Stop> {
        let limits = meter.limits;
        let kernel = &self.search.kernel;
        let chain = shorten(kernel, self.search.lead_out(chain)?, meter)?;
        let turns = route::solution(kernel, &self.search.start, &chain, limits)?;
        let cost = turns.iter().map(|turn| kernel.cost(turn.action)).fold(0, u64::saturating_add);
        best.offer(turns, cost);
        Ok(())
    }
}

fn measure_of_unmet(rules: &Rules) -> Program {
    let mut exprs = rules.exprs.clone();
    let unmet = unmet::unmet(&mut exprs, goals::condition(rules).unwrap_or(ExprId::TRUE));
    Program::new(&exprs, &[unmet])
}
