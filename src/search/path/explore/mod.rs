//! The reachable states, layer by layer. Every state counts, so symmetry is not used.
//!
//! A hash table holds them until it is clear that they fill a good part of a space that can be numbered. Then the
//! search starts again, at two bits a state.

mod dense;
mod ranking;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::Tables;
use super::breadth::{Round, Side, Target, route};
use super::kernel::{Direction, Kernel, Metric, Scratch};
use crate::analysis::cases::Cases;
use crate::analysis::facts::Facts;
use crate::analysis::sliding::Board;
use crate::analysis::symmetry::Canonical;
use crate::ir::State;
use crate::limits::{Limits, Progress, Stop};
use crate::search::engine::End;
use crate::search::{Halt, Scope, StateLayers};
use ranking::Ranking;

/// How many of the farthest states are given.
const EXAMPLES: usize = 3;
/// A smaller space is as quickly explored with the hash table.
const LEAST_DENSE: u64 = 1 << 24;
/// A layer that is this share of the space pays for a scan of all of it.
const DENSE_SHARE: u64 = 512;
/// What a state takes in the graph of all moves, besides its edges.
const GRAPH_BYTES_EACH: usize = 80;
/// The examples are the least of this many states of the layer.
const SAMPLE: usize = 1024;
const STATES_BETWEEN_POLLS: usize = 1 << 16;

/// One search by layers.
struct Spread<'s, 'a> {
    kernel: &'s Kernel<'a>,
    direction: Direction,
    roots: &'s [State],
    scope: Scope,
    limits: &'s Limits,
}

/// Explores in the quickest way that the puzzle's structure allows.
pub fn layers(tables: &mut Tables<'_>, scope: Scope) -> Result<StateLayers, Halt> {
    tables.free_breadth();
    let Tables { facts, start, board, .. } = &*tables;
    let group = tables.group_licence()?.as_ref().ok();
    if let Some(group) = group
        && let Some(layers) = group.explore(scope)?
    {
        return Ok(layers);
    }
    if !scope.to_goal {
        return from_start(facts, start, scope);
    }
    let reaches_goal = |board: &Board| board.wilson_applies() && !board.has_wrong_parity(&board.tiles(start));
    let goals = match (group, board) {
        (Some(group), _) => group.reachable_goals()?,
        (None, Ok(board)) if reaches_goal(board) => Some(vec![board.goal.clone()]),
        _ => None,
    };
    match (goals.filter(|goals| !goals.is_empty()), facts.inverse()?) {
        (Some(goals), Some(inverse)) => from_goals(facts, inverse, &goals, scope),
        _ => to_goal(facts, start, scope),
    }
}

pub fn from_start(facts: &Facts, start: &[u16], scope: Scope) -> Result<StateLayers, Halt> {
    let kernel = &plain_kernel(facts);
    let limits = facts.limits;
    Spread { kernel, direction: Direction::Forward, roots: &[start.to_vec()], scope, limits }.run(facts)
}

/// Distances to the goal, given just the goals that can be reached, in a puzzle where every move can be undone.
fn from_goals(facts: &Facts, inverse: &Cases, goals: &[State], scope: Scope) -> Result<StateLayers, Halt> {
    let mut kernel = plain_kernel(facts);
    kernel.add_backward(inverse);
    Spread { kernel: &kernel, direction: Direction::Backward, roots: goals, scope, limits: facts.limits }.run(facts)
}

/// Distances to the goal in any puzzle: it lists the reachable states, and then follows their moves backwards.
fn to_goal(facts: &Facts, start: &[u16], scope: Scope) -> Result<StateLayers, Halt> {
    let kernel = &plain_kernel(facts);
    let limits = facts.limits;
    let roots = &[start.to_vec()];
    let spread = Spread { kernel, direction: Direction::Forward, roots, scope: Scope::default(), limits };
    let (side, ended) = spread.sparse(None);
    ended?;
    let bytes = side.stored * GRAPH_BYTES_EACH + side.nodes as usize * size_of::<u32>();
    let _room = limits.ledger.reserve(bytes).map_err(Stop::from)?;
    let keys: IndexSet<&[u32], FxBuildHasher> =
        (0..side.layers.len()).flat_map(|layer| side.layer_keys(layer)).collect();
    let mut scratch = Scratch::default();
    let mut made = Vec::new();
    let mut parents = vec![Vec::new(); keys.len()];
    for (number, key) in keys.iter().enumerate() {
        limits.check()?;
        made.clear();
        (0..kernel.costs.len())
            .for_each(|class| _ = kernel.expand(Direction::Forward, class, key, &mut scratch, &mut made));
        let children = made.chunks_exact(key.len()).filter_map(|child| keys.get_index_of(child));
        children.for_each(|child| parents[child].push(number as u32));
    }
    let mut seen = keys.iter().map(|key| kernel.is_goal(key, &mut scratch)).collect_vec();
    let mut layer = seen.iter().positions(|&is_goal| is_goal).collect_vec();
    let mut exploration = StateLayers { nodes: side.nodes, ..StateLayers::default() };
    while !layer.is_empty() && !is_deep_enough(&exploration, scope) {
        limits.check()?;
        record(&mut exploration, kernel, layer.iter().map(|&number| keys[number]), scope, limits)?;
        let next = layer.iter().flat_map(|&number| &parents[number]).map(|&parent| parent as usize);
        layer = next.filter(|&parent| !std::mem::replace(&mut seen[parent], true)).collect();
    }
    exploration.complete = layer.is_empty();
    if exploration.complete {
        exploration.stranded = seen.iter().filter(|&&seen| !seen).count() as u64;
    }
    Ok(exploration)
}

/// The dense search, however small the space.
#[cfg(test)]
pub fn densely(facts: &Facts, start: &[u16]) -> StateLayers {
    let kernel = &plain_kernel(facts);
    let limits = facts.limits;
    let scope = Scope::default();
    let spread = Spread { kernel, direction: Direction::Forward, roots: &[start.to_vec()], scope, limits };
    dense::explore(&spread, &Ranking::new(facts, start).unwrap()).unwrap()
}

impl Spread<'_, '_> {
    fn run(&self, facts: &Facts) -> Result<StateLayers, Halt> {
        let fits = |ranking: &Ranking| {
            !self.scope.all && ranking.size / dense::STATES_IN_A_BYTE <= self.limits.ledger.spare() as u64
        };
        let mut ranking = Ranking::new(facts, &self.roots[0]).filter(fits);
        loop {
            let crowded = ranking.as_ref().filter(|ranking| ranking.size >= LEAST_DENSE);
            let (side, ended) = self.sparse(crowded.map(|ranking| (ranking.size / DENSE_SHARE) as usize));
            let is_out_of_room = matches!(ended, Err(End::OutOfRoom));
            let stopped = match ended.map_err(Halt::from) {
                Ok(()) => None,
                Err(Halt::Stopped(stop)) => Some(stop),
                Err(fault) => return Err(fault),
            };
            let exploration = self.summary(&side, stopped)?;
            let Some(ranking) = ranking.take().filter(|_| is_out_of_room) else { return Ok(exploration) };
            drop(side);
            // The dense search cannot say how it came to a fault, so then the table has another turn.
            if let Some(dense) = dense::explore(self, &ranking) {
                return Ok(if dense.layers.len() < exploration.layers.len() { exploration } else { dense });
            }
        }
    }

    /// Fills a hash table as far as it can. A layer of more than `crowded` states counts as running out of room.
    fn sparse(&self, crowded: Option<usize>) -> (Side, Result<(), End>) {
        let mut scratch = Scratch::default();
        let keys = self.roots.iter().flat_map(|root| self.kernel.key(Some(root), &mut scratch)).collect_vec();
        let mut side = Side::new(self.kernel, self.direction, &keys, self.limits);
        let ended = self.fill(&mut side, crowded);
        (side, ended)
    }

    fn fill(&self, side: &mut Side, crowded: Option<usize>) -> Result<(), End> {
        let Self { kernel, limits, scope, .. } = *self;
        while let Some(next) = side.horizon().filter(|&next| scope.depth.is_none_or(|depth| next <= depth)) {
            if crowded.is_some_and(|most| side.backlog() > most) && scope.depth != Some(next) {
                return Err(End::OutOfRoom);
            }
            if let Round::Fault(key) = side.advance(kernel, Target::Nothing, limits)? {
                return Err(route::fault_at(kernel, side, &self.roots[0], &key, limits).into());
            }
            self.report(next, side.nodes);
        }
        Ok(())
    }

    fn summary(&self, side: &Side, stopped: Option<Stop>) -> Result<StateLayers, Stop> {
        let complete = side.horizon().is_none();
        let mut exploration = StateLayers { complete, stopped, nodes: side.nodes, ..StateLayers::default() };
        let finished = side.layers.len() - usize::from(side.is_mid_layer());
        for layer in 0..finished {
            if self.scope.all || self.kernel.layout.can_win() || layer + 1 == finished {
                record(&mut exploration, self.kernel, side.layer_keys(layer), self.scope, self.limits)?;
            } else {
                exploration.layers.push(side.layers[layer].size as u64);
            }
        }
        // A last layer may hold nothing but the end of a game that was won.
        if exploration.layers.pop_if(|size| *size == 0).is_some() {
            exploration.all.truncate(exploration.layers.len());
            exploration.complete = true;
        }
        Ok(exploration)
    }

    fn report(&self, layer: u64, nodes: u64) {
        if self.limits.listener.is_some() {
            let doing = format!("finding the states at distance {layer}");
            self.limits.report(Progress { doing: &doing, nodes, fraction: None });
        }
    }
}

fn plain_kernel<'a>(facts: &Facts<'a>) -> Kernel<'a> {
    Kernel::new(facts, Canonical::default(), Metric::Moves)
}

fn is_deep_enough(exploration: &StateLayers, scope: Scope) -> bool {
    scope.depth.is_some_and(|depth| exploration.layers.len() as u64 > depth)
}

/// Adds one layer.
fn record<'k>(
    exploration: &mut StateLayers,
    kernel: &Kernel,
    keys: impl Iterator<Item = &'k [u32]>,
    scope: Scope,
    limits: &Limits,
) -> Result<(), Stop> {
    let mut keys = keys.filter(|key| !kernel.layout.is_won(key));
    let mut states = Vec::new();
    for key in keys.by_ref().take(if scope.all { usize::MAX } else { SAMPLE }) {
        if (states.len() + 1).is_multiple_of(STATES_BETWEEN_POLLS) {
            limits.check()?;
        }
        states.push(kernel.state(key));
    }
    states.sort_unstable();
    exploration.layers.push((states.len() + keys.count()) as u64);
    if !states.is_empty() {
        exploration.farthest = states.iter().take(EXAMPLES).cloned().collect();
    }
    exploration.all.extend(scope.all.then_some(states));
    Ok(())
}
