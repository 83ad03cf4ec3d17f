//! The whole graph of a small puzzle, from the evaluator, and the obvious algorithms on it.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::ir::{Arrival, Evaluator, Landing, MoveId, Rules, State, Turn};

/// Node 0 is the start, and `None` is the end of a game that was won.
pub struct Graph {
    pub nodes: IndexSet<Option<State>, FxBuildHasher>,
    edges: Vec<Vec<(Turn, u64, usize)>>,
    is_goal: Vec<bool>,
}

impl Graph {
    pub fn new(rules: &Rules, start: &[u16]) -> Self {
        let mut graph =
            Self { nodes: IndexSet::from_iter([Some(start.to_vec())]), edges: Vec::new(), is_goal: Vec::new() };
        let mut mover = Evaluator::new(&rules.exprs);
        let mut judge = Evaluator::new(&rules.exprs);
        let mut arrival = |state: &State| {
            judge.load(state);
            judge.arrival(rules)
        };
        while let Some(node) = graph.nodes.get_index(graph.edges.len()).cloned() {
            graph.is_goal.push(node.as_ref().is_none_or(|state| arrival(state) == Arrival::Goal));
            let mut edges = Vec::new();
            node.iter().for_each(|state| mover.load(state));
            for (action, played) in (0..).zip(&rules.moves).filter(|_: &(MoveId, _)| node.is_some()) {
                mover.landings(rules, played.body, &mut |choices, landing| {
                    let next = match landing {
                        Landing::State(state) if arrival(&state) == Arrival::Forbidden => return,
                        Landing::State(state) => Some(state),
                        Landing::Win => None,
                        Landing::Trap => panic!("`{}` faults", played.name),
                    };
                    edges.push((
                        Turn { action, choices: choices.to_vec() },
                        played.cost,
                        graph.nodes.insert_full(next).0,
                    ));
                });
            }
            graph.edges.push(edges);
        }
        graph
    }

    /// From each node to the nearest goal, by relaxing every edge until nothing changes.
    pub fn costs_to_goal(&self, counts_moves: bool) -> Vec<Option<u64>> {
        let mut costs = self.is_goal.iter().map(|&is_goal| is_goal.then_some(0)).collect_vec();
        loop {
            let before = costs.clone();
            for (node, edges) in self.edges.iter().enumerate().rev() {
                let through =
                    |&(_, cost, next): &(_, u64, usize)| Some(costs[next]? + if counts_moves { 1 } else { cost });
                costs[node] = edges.iter().filter_map(through).chain(costs[node]).min();
            }
            if costs == before {
                return costs;
            }
        }
    }

    pub fn layers_from_start(&self) -> Vec<u64> {
        let mut depths = vec![None; self.nodes.len()];
        depths[0] = Some(0);
        for (node, edges) in self.edges.iter().enumerate() {
            edges.iter().for_each(|&(_, _, next)| depths[next] = depths[next].or(depths[node].map(|depth| depth + 1)));
        }
        self.histogram(depths.into_iter().zip(&self.nodes).map(|(depth, node)| depth.filter(|_| node.is_some())))
    }

    pub fn layers_to_goal(&self) -> Vec<u64> {
        let depths = self.costs_to_goal(true).into_iter().zip(&self.nodes);
        self.histogram(depths.map(|(depth, node)| depth.filter(|_| node.is_some())))
    }

    /// The cost of these turns, which must end at their first goal.
    pub fn replay(&self, turns: &[Turn]) -> u64 {
        let (node, cost) = turns.iter().fold((0, 0), |(node, spent), turn| {
            assert!(!self.is_goal[node], "play goes on after a goal");
            let (_, cost, next) = self.edges[node].iter().find(|edge| edge.0 == *turn).expect("each turn is legal");
            (*next, spent + cost)
        });
        assert!(self.is_goal[node], "play ends short of a goal");
        cost
    }

    /// Every cheapest solution, sorted; `Err(true)` if one has a cycle, and `Err(false)` if they are too many to tell.
    pub fn solutions(&self) -> Result<Vec<Vec<Turn>>, bool> {
        let costs = self.costs_to_goal(false);
        let mut waiting = costs[0].map(|_| (vec![0], Vec::new())).into_iter().collect_vec();
        let mut solutions = Vec::new();
        while let Some((nodes, turns)) = waiting.pop() {
            let node = nodes[nodes.len() - 1];
            if !nodes.iter().all_unique() || solutions.len() > 3000 {
                return Err(!nodes.iter().all_unique());
            }
            if self.is_goal[node] {
                solutions.push(turns);
                continue;
            }
            for (turn, _, next) in
                self.edges[node].iter().filter(|(_, cost, next)| costs[*next].map(|rest| rest + cost) == costs[node])
            {
                waiting.push(([&nodes[..], &[*next]].concat(), [&turns[..], std::slice::from_ref(turn)].concat()));
            }
        }
        Ok(solutions.into_iter().sorted().collect())
    }

    fn histogram(&self, depths: impl Iterator<Item = Option<u64>>) -> Vec<u64> {
        let counts = depths.flatten().counts();
        let layers = counts.keys().max().map_or(0, |deepest| deepest + 1);
        (0..layers).map(|depth| counts.get(&depth).map_or(0, |&count| count as u64)).collect()
    }
}
