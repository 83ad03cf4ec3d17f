//! The graph of all cheapest solutions, for counting and listing them.

use std::ops::{ControlFlow, RangeInclusive};

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxBuildHasher;

use super::Visit;
use super::breadth::Breadth;
use super::kernel::{Direction, Key, Scratch};
use crate::analysis::group::{Group, orbit_leaders};
use crate::analysis::symmetry::TurnGroup;
use crate::ir::{State, Turn};
use crate::limits::{Limits, Stop};
use crate::search::Count;

/// Node 0 is the start. A node without edges is a goal, and every node leads to one.
pub struct Routes {
    /// Sorted by turn.
    edges: Vec<Vec<(Turn, usize)>>,
}

impl Routes {
    /// The search must be widened for this cost, which is the least. Merging symmetric states keeps the
    /// number of solutions, but not their moves.
    pub fn new(search: &Breadth, cost: u64, merges_symmetric: bool, limits: &Limits) -> Result<Self, Stop> {
        let kernel = &search.kernel;
        let useful = useful_states(search, cost..=cost, limits)?;
        let mut scratch = Scratch::default();
        let mut keying = Scratch::default();
        // The end of a game that was won is `None`. Each node has the cost that is left from it.
        let mut nodes: IndexMap<Option<State>, u64, FxBuildHasher> = IndexMap::default();
        nodes.insert(Some(search.start.clone()), cost);
        let mut edges = Vec::new();
        while let Some((state, &left)) = nodes.get_index(edges.len()) {
            limits.check()?;
            let mut leaving = Vec::new();
            if let Some(state) = state.clone()
                && !kernel.is_goal(&kernel.key(Some(&state), &mut keying), &mut scratch)
            {
                kernel.turns(&state, &mut scratch, &mut |turn, next| {
                    let (Some(next), Some(left)) = (next.landing(), left.checked_sub(kernel.cost(turn.action))) else {
                        return;
                    };
                    let key = kernel.key(next, &mut keying);
                    let known = search.target().cost_from(kernel, &key, &mut keying);
                    if known.or_else(|| useful.get(&key).copied()) == Some(left) {
                        let next = next.map(|next| if merges_symmetric { kernel.state(&key) } else { next.to_vec() });
                        leaving.push((turn.clone(), nodes.insert_full(next, left).0));
                    }
                });
            }
            leaving.sort_unstable();
            edges.push(leaving);
        }
        Ok(Self { edges })
    }

    pub fn count(&self) -> Count {
        count_paths(&self.edges)
    }

    /// The graph of the first solution of each class: a turn is taken only if it is the least of its images under the
    /// symmetries that keep all the turns before it.
    pub fn distinct(&self, symmetries: &TurnGroup, limits: &Limits) -> Result<Self, Stop> {
        let degree = symmetries.turns.len();
        let leaders = |group: &Group| orbit_leaders(degree, group.generators());
        // A subgroup that fixes points is told from any other by its orbits.
        let mut groups: IndexMap<Vec<u32>, Group, FxBuildHasher> = IndexMap::default();
        groups.insert(leaders(&symmetries.group), symmetries.group.clone());
        let mut narrowed: HashMap<(usize, usize), usize, FxBuildHasher> = HashMap::default();
        let mut nodes: IndexSet<(usize, usize), FxBuildHasher> = IndexSet::from_iter([(0, 0)]);
        let mut edges = Vec::new();
        while let Some(&(node, group)) = nodes.get_index(edges.len()) {
            limits.check()?;
            let mut leaving = Vec::new();
            for (turn, next) in &self.edges[node] {
                let point = symmetries.turns.binary_search(turn).ok().filter(|_| !groups[group].is_trivial());
                let mut subgroup = group;
                if let Some(point) = point {
                    if groups.keys()[group][point] != point as u32 {
                        continue;
                    }
                    if !narrowed.contains_key(&(group, point)) {
                        let fixing = groups[group].fixing_points(&[point as u32], limits)?;
                        narrowed.insert((group, point), groups.insert_full(leaders(&fixing), fixing).0);
                    }
                    subgroup = narrowed[&(group, point)];
                }
                leaving.push((turn.clone(), nodes.insert_full((*next, subgroup)).0));
            }
            edges.push(leaving);
        }
        Ok(Self { edges })
    }

    /// Gives the solutions that visit no node twice, in the order of their turns.
    pub fn list(&self, visit: Visit<'_>, limits: &Limits) -> Result<(), Stop> {
        // A node from which the path shuts off every goal stays closed until a part of the path that mattered is left.
        let (mut is_closed, mut dead_ends) = (vec![false; self.edges.len()], Vec::new());
        is_closed[0] = true;
        let mut path = vec![(0, self.edges[0].iter(), 0u64)];
        let mut turns = Vec::new();
        let mut found = 0;
        while let Some((node, untried, found_before)) = path.last_mut() {
            if self.edges[*node].is_empty() {
                limits.check()?;
                found += 1;
                if visit(&turns) == ControlFlow::Break(()) {
                    break;
                }
            }
            if let Some((turn, next)) = untried.find(|(_, next)| !is_closed[*next]) {
                is_closed[*next] = true;
                turns.push(turn.clone());
                path.push((*next, self.edges[*next].iter(), found));
                continue;
            }
            dead_ends.push(*node);
            if found > *found_before {
                dead_ends.drain(..).for_each(|node| is_closed[node] = false);
            }
            turns.pop();
            path.pop();
        }
        Ok(())
    }
}

/// The states of the forward table that are on a solution in this range of costs, with the least that is left from each.
/// The range begins at the least cost.
pub fn useful_states(
    search: &Breadth,
    costs: RangeInclusive<u64>,
    limits: &Limits,
) -> Result<HashMap<Key, u64, FxBuildHasher>, Stop> {
    let Breadth { kernel, front, .. } = search;
    let mut useful: HashMap<Key, u64, FxBuildHasher> = HashMap::default();
    let mut scratch = Scratch::default();
    let mut made = Vec::new();
    // Says whether it learnt anything.
    let mut judge = |spent: u64, layers: &[usize]| {
        let Some(most) = costs.end().checked_sub(spent) else { return Ok(false) };
        let least = costs.start().saturating_sub(spent);
        let mut has_learnt = false;
        for (number, key) in layers.iter().flat_map(|&layer| front.layer_keys(layer)).enumerate() {
            if number % 256 == 0 {
                limits.check()?;
            }
            let known = useful.get(key).copied();
            if known == Some(least) {
                continue;
            }
            let through = |(class, &step): (usize, &u64)| {
                made.clear();
                kernel.expand(Direction::Forward, class, key, &mut scratch, &mut made);
                let left =
                    |next| search.target().cost_from(kernel, next, &mut scratch).or_else(|| useful.get(next).copied());
                made.chunks_exact(key.len()).filter_map(left).min()?.checked_add(step)
            };
            let left = kernel.costs.iter().take_while(|&&step| step <= most).enumerate().filter_map(through).min();
            if let Some(left) = left.filter(|&left| left <= most && known.is_none_or(|known| left < known)) {
                useful.insert(Key::from_slice(key), left);
                has_learnt = true;
            }
        }
        Ok::<_, Stop>(has_learnt)
    };
    let has_free_moves = kernel.costs.first() == Some(&0);
    loop {
        let mut has_learnt = false;
        for (spent, layers) in &(0..front.layers.len()).rev().chunk_by(|&layer| front.layers[layer].cost) {
            let layers = layers.collect_vec();
            // A free move may lead to a state of the same cost that was judged later.
            while judge(spent, &layers)? {
                has_learnt = true;
                if !has_free_moves {
                    break;
                }
            }
        }
        // Only a solution that is not the cheapest can turn back towards the start.
        if !has_learnt || costs.start() == costs.end() {
            return Ok(useful);
        }
    }
}

/// Hands the number of ways on from node to node, each once all its ways are in. A cycle holds some back for ever.
fn count_paths(edges: &[Vec<(Turn, usize)>]) -> Count {
    let mut awaited = vec![0usize; edges.len()];
    edges.iter().flatten().for_each(|&(_, next)| awaited[next] += 1);
    let mut ways = vec![BigUint::ZERO; edges.len()];
    ways[0] = 1u32.into();
    let mut ready = if awaited[0] == 0 { vec![0] } else { Vec::new() };
    let mut total = BigUint::ZERO;
    while let Some(node) = ready.pop() {
        let arriving = std::mem::take(&mut ways[node]);
        if edges[node].is_empty() {
            total += &arriving;
        }
        for &(_, next) in &edges[node] {
            ways[next] += &arriving;
            awaited[next] -= 1;
            ready.extend((awaited[next] == 0).then_some(next));
        }
    }
    if awaited.iter().any(|&count| count > 0) { Count::Infinite } else { Count::Finite(total) }
}
