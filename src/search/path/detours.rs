//! Lists the solutions up to a given cost, of which all but the cheapest go some way round.
//!
//! Two kinds are left out, since each is only a slower spelling of another: those that come to a state twice, and those in
//! which two powers of one move follow each other where a third does the same for less, as `R R` does for `R2`.

use std::ops::{ControlFlow, RangeInclusive};

use hashbrown::HashMap;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::breadth::Breadth;
use super::kernel::{Key, Scratch};
use super::routes::useful_states;
use crate::analysis::group::orbit_leaders;
use crate::analysis::symmetry::TurnGroup;
use crate::ir::{State, Turn};
use crate::limits::{Limits, Stop};

/// The states that such solutions pass through, worked out as they are needed.
struct Graph<'g, 'a> {
    search: &'g Breadth<'a>,
    useful: HashMap<Key, u64, FxBuildHasher>,
    /// The start is first. The end of a game that was won is `None`.
    states: IndexSet<Option<State>, FxBuildHasher>,
    nodes: Vec<Node>,
    scratch: [Scratch<'a>; 2],
}

struct Node {
    /// The least cost from here to a goal.
    left: u64,
    is_goal: bool,
    is_on_path: bool,
    /// Sorted by turn.
    edges: Option<Vec<(Turn, usize)>>,
}

/// A state of the path, and the edges of it that have been tried.
struct Step {
    node: usize,
    spent: u64,
    tried: usize,
}

/// The search must be widened for the end of the range, which begins at the least cost. With a group, only the first of
/// each class is listed.
pub fn list(
    search: &Breadth,
    costs: RangeInclusive<u64>,
    group: Option<&TurnGroup>,
    limits: &Limits,
    visit: &mut dyn FnMut(&[Turn], u64) -> ControlFlow<()>,
) -> Result<(), Stop> {
    let mut graph = Graph::new(search, costs.clone(), limits)?;
    let mut next = Some(*costs.start());
    while let Some(cost) = next.filter(|cost| costs.contains(cost)) {
        next = graph.list(cost, limits, &mut |turns| match group {
            Some(group) if !is_first_of_class(turns, group, limits)? => Ok(ControlFlow::Continue(())),
            _ => Ok(visit(turns, cost)),
        })?;
    }
    Ok(())
}

type Visit<'v> = &'v mut dyn FnMut(&[Turn]) -> Result<ControlFlow<()>, Stop>;

impl<'g, 'a> Graph<'g, 'a> {
    fn new(search: &'g Breadth<'a>, costs: RangeInclusive<u64>, limits: &Limits) -> Result<Self, Stop> {
        let mut scratch = Scratch::default();
        let key = search.kernel.key(Some(&search.start), &mut scratch);
        let is_goal = search.kernel.is_goal(&key, &mut scratch);
        Ok(Self {
            search,
            nodes: vec![Node { left: *costs.start(), is_goal, is_on_path: true, edges: None }],
            useful: useful_states(search, costs, limits)?,
            states: IndexSet::from_iter([Some(search.start.clone())]),
            scratch: [scratch, Scratch::default()],
        })
    }

    /// Visits the solutions of just this cost. Gives the next cost that one may have, unless the visitor has had enough.
    fn list(&mut self, cost: u64, limits: &Limits, visit: Visit<'_>) -> Result<Option<u64>, Stop> {
        let mut next_cost: Option<u64> = None;
        let mut path = vec![Step { node: 0, spent: 0, tried: 0 }];
        let mut turns: Vec<Turn> = Vec::new();
        self.nodes[0].is_on_path = true;
        while let Some(step) = path.last_mut() {
            limits.check()?;
            let Step { node, spent, tried } = *step;
            step.tried += 1;
            if self.nodes[node].is_goal && spent == cost && visit(&turns)?.is_break() {
                return Ok(None);
            }
            let Some((turn, next)) = self.edges(node).get(tried).cloned() else {
                self.nodes[node].is_on_path = false;
                path.pop();
                turns.pop();
                continue;
            };
            let before = path.iter().rev().nth(1).zip(turns.last());
            if self.nodes[next].is_on_path
                || before.is_some_and(|(step, last)| self.merges(step.node, [last, &turn], next))
            {
                continue;
            }
            let spent = spent.saturating_add(self.search.kernel.cost(turn.action));
            let least = spent.saturating_add(self.nodes[next].left);
            if least > cost {
                next_cost = Some(next_cost.map_or(least, |known| known.min(least)));
                continue;
            }
            self.nodes[next].is_on_path = true;
            path.push(Step { node: next, spent, tried: 0 });
            turns.push(turn);
        }
        Ok(next_cost)
    }

    /// Whether these are powers of one move, and a third goes from the one node to the other for less.
    fn merges(&self, from: usize, [first, second]: [&Turn; 2], to: usize) -> bool {
        let kernel = &self.search.kernel;
        let is_kin = |turn: &Turn| kernel.rules.ground_move(turn.action) == kernel.rules.ground_move(first.action);
        let both = kernel.cost(first.action).saturating_add(kernel.cost(second.action));
        let mut edges = self.nodes[from].edges.iter().flatten();
        is_kin(second) && edges.any(|(turn, next)| *next == to && is_kin(turn) && kernel.cost(turn.action) < both)
    }

    fn edges(&mut self, node: usize) -> &[(Turn, usize)] {
        if self.nodes[node].edges.is_none() {
            self.nodes[node].edges = Some(self.expand(node));
        }
        self.nodes[node].edges.as_deref().unwrap_or_default()
    }

    fn expand(&mut self, node: usize) -> Vec<(Turn, usize)> {
        let Self { search, useful, states, nodes, scratch: [scratch, keying] } = self;
        let kernel = &search.kernel;
        let mut edges = Vec::new();
        let Some(state) = states[node].clone().filter(|_| !nodes[node].is_goal) else { return edges };
        kernel.turns(&state, scratch, &mut |turn, next| {
            let Some(next) = next.landing() else { return };
            let key = kernel.key(next, keying);
            let Some(left) = search.target().cost_from(kernel, &key, keying).or_else(|| useful.get(&key).copied())
            else {
                return;
            };
            let (number, is_new) = states.insert_full(next.map(<[u16]>::to_vec));
            if is_new {
                nodes.push(Node { left, is_goal: kernel.is_goal(&key, keying), is_on_path: false, edges: None });
            }
            edges.push((turn.clone(), number));
        });
        edges.sort_unstable();
        edges
    }
}

/// Whether each turn is the least of its images under the symmetries that keep all the turns before it.
fn is_first_of_class(turns: &[Turn], symmetries: &TurnGroup, limits: &Limits) -> Result<bool, Stop> {
    let mut group = symmetries.group.clone();
    for point in turns.iter().filter_map(|turn| symmetries.turns.binary_search(turn).ok()) {
        if group.is_trivial() {
            break;
        }
        if orbit_leaders(group.degree(), group.generators())[point] != point as u32 {
            return Ok(false);
        }
        group = group.fixing_points(&[point as u32], limits)?;
    }
    Ok(true)
}
