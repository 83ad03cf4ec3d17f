//! The whole graph of a small space: its states or its beliefs, and the moves between them.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Puzzle, Scope, Searcher, explore, usage};
use crate::diagnostic::Failure;
use crate::ir::{Arrival, Class, Evaluator, Landing, State, Turn};
use crate::search::Explored;

/// No layout of more can be read.
const MOST_NODES: usize = 1000;

#[derive(Default)]
pub struct Diagram {
    pub has_beliefs: bool,
    /// The states of each node. One with none stands for a win.
    pub nodes: Vec<Vec<State>>,
    pub edges: Vec<(usize, String, usize)>,
    pub starts: Vec<usize>,
    pub won: Vec<usize>,
}

pub fn diagram(puzzle: &Puzzle, searcher: &mut Searcher<'_>, depth: Option<u64>) -> Result<Diagram, Failure> {
    puzzle.check_explorable()?;
    let depth = depth.map_or(usize::MAX, |depth| depth.try_into().unwrap_or(usize::MAX));
    if puzzle.backend == Class::Belief { beliefs(puzzle, searcher, depth) } else { states(puzzle, searcher, depth) }
}

fn too_large(noun: &str) -> Failure {
    usage(format!("there are too many {noun} for a diagram: the limit is {MOST_NODES}"))
        .help("draw the first moves with `--depth`, or a histogram with `--format svg`")
        .into()
}

/// Goes one move deeper at a time, so that a vast space is refused before it is listed.
fn beliefs(puzzle: &Puzzle, searcher: &mut Searcher<'_>, depth: usize) -> Result<Diagram, Failure> {
    let mut reach = depth.min(1);
    loop {
        let scope = Scope { depth: Some(reach as u64), graph: true, ..Scope::default() };
        let Explored::Beliefs(found) = explore(puzzle, searcher, scope)? else { unreachable!("the backend is belief") };
        if let Some(stop) = found.stopped {
            return Err(stop.into());
        }
        if found.members.len() > MOST_NODES {
            return Err(too_large("beliefs"));
        }
        if found.complete || reach == depth {
            let states = |members: &Vec<u32>| members.iter().map(|&at| found.states[at as usize].clone()).collect();
            let nodes = found.members.iter().map(states).collect();
            let starts = found.layers.first().unwrap_or(&0);
            let starts = (1..=*starts as usize).collect();
            return Ok(Diagram { has_beliefs: true, nodes, edges: found.edges, starts, won: vec![0] });
        }
        reach += 1;
    }
}

fn states(puzzle: &Puzzle, searcher: &mut Searcher<'_>, depth: usize) -> Result<Diagram, Failure> {
    let rules = &puzzle.rules;
    let mut evaluator = Evaluator::new(&puzzle.rules.exprs);
    let mut nodes = IndexSet::<Option<State>, FxBuildHasher>::from_iter([Some(puzzle.start().to_vec())]);
    let mut diagram = Diagram { starts: vec![0], ..Diagram::default() };
    let mut distances = vec![0];
    let mut from = 0;
    while let Some(node) = nodes.get_index(from).cloned() {
        searcher.problem.limits.check()?;
        let mut ways = Vec::new();
        node.iter().for_each(|state| evaluator.load(state));
        if node.is_none() || evaluator.arrival(rules) == Arrival::Goal {
            diagram.won.push(from);
        }
        for (action, rule) in (0..).zip(&rules.moves).filter(|_| node.is_some() && distances[from] < depth) {
            let mut note = |choices: &[u32], landing| ways.push((Turn { action, choices: choices.into() }, landing));
            evaluator.landings(rules, rule.body, &mut note);
        }
        for (turn, landing) in ways {
            let (arrival, end) = match landing {
                Landing::State(state) => {
                    evaluator.load(&state);
                    (evaluator.arrival(rules), Some(state))
                }
                Landing::Win => (Arrival::Goal, None),
                Landing::Trap => (Arrival::Broken, None),
            };
            if arrival == Arrival::Broken {
                // Exploring meets the same fault, and puts it into words.
                explore(puzzle, searcher, Scope { depth: Some(distances[from] as u64 + 1), ..Scope::default() })?;
            } else if arrival != Arrival::Forbidden {
                diagram.edges.push((from, rules.turn_text(&turn), nodes.insert_full(end).0));
                distances.resize(nodes.len(), distances[from] + 1);
            }
        }
        if nodes.len() > MOST_NODES {
            return Err(too_large("states"));
        }
        from += 1;
    }
    Ok(Diagram { nodes: nodes.into_iter().map(Vec::from_iter).collect(), ..diagram })
}
