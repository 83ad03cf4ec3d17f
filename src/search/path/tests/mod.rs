//! Each general method against the plain graph of random small puzzles, with symmetry on and off.

mod bounds;
mod plain;
mod puzzles;

use std::ops::ControlFlow;
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;

use super::arguments::Parity;
use super::breadth::{BreadthFirst, FrontierDeepening, Room};
use super::greedy::{Beams, BestFirst};
use super::informed::{BoundedBeam, BoundedDeepening, By};
use super::{Best, Solver, Tables, explore};
use crate::analysis::facts::Facts;
use crate::analysis::symmetry::{self, Symmetries};
use crate::diagnostic::Sources;
use crate::ir::{Rules, State, Turn};
use crate::limits::{Limits, Stop};
use crate::lower::{self, Compiled};
use crate::meaning::{Project, Settings};
use crate::search::backend::Counter;
use crate::search::engine::{Account, End, Meter, Method, Pace, Plan, Role};
use crate::search::{Answer, Count, Effort, Problem, Scope, Verdict, Witness};
use plain::Graph;

const PUZZLES: u64 = 60;
const STARTS_ON_A_BOARD: u64 = 20;

pub struct Sample<'s> {
    pub problem: Problem<'s>,
    pub start: &'s State,
    pub graph: &'s Graph,
    pub cost: Option<u64>,
    pub rng: Rng,
}

/// Runs a method in many short turns, so that it must resume, and retires it after so much work.
struct Interrupted<M> {
    method: M,
    most_work: u64,
}

impl<'a, M: Method<Tables<'a>, Vec<Turn>>> Method<Tables<'a>, Vec<Turn>> for Interrupted<M> {
    fn turn(&mut self, tables: &mut Tables<'a>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let mut slice = 1;
        while slice <= self.most_work && !best.is_settled() {
            meter.allow(slice);
            match self.method.turn(tables, meter, best) {
                Err(End::OutOfWork) => slice += 1 + slice / 2,
                ended => return ended,
            }
        }
        Ok(())
    }

    fn account(&self, tables: &mut Tables<'a>) -> Result<Account, Stop> {
        self.method.account(tables)
    }
}

/// What one method makes of the start by itself, with no turn longer than `most_work`.
pub fn run_alone<'a>(
    tables: &mut Tables<'a>,
    method: impl Method<Tables<'a>, Vec<Turn>> + 'a,
    most_work: u64,
) -> Answer<Vec<Turn>> {
    let mut plan = Plan::new(tables.problem.limits);
    plan.admit("alone", Role::Proves, Pace::ALONE, Interrupted { method, most_work });
    plan.run(tables).unwrap()
}

/// Names the puzzle if a check fails.
struct Context(String);

impl Drop for Context {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

#[test]
fn general_methods_agree_with_the_plain_graph() {
    let mut solved = 0;
    for_samples(PUZZLES, puzzles::general, |sample| {
        solved += u64::from(sample.cost > Some(1));
        check_solver(sample);
        check_deepening(sample);
        check_greedy(sample);
        check_counts(sample);
        check_layers(sample);
    });
    assert!(solved > PUZZLES / 4, "only {solved} samples need more than one move");
}

#[test]
fn sliding_methods_agree_with_the_plain_graph() {
    let mut proved = 0;
    for_samples(6, puzzles::sliding, |sample| {
        let tables = &mut Tables::new(sample.problem, sample.start).unwrap();
        let board = tables.board.as_ref().expect("it slides");
        assert_eq!(board.reachable_states(), Some(sample.graph.nodes.len().into()));
        assert!(sample.graph.nodes.contains(&board.random_state(sample.start, &mut sample.rng)));
        let parity = run_alone(tables, Parity, u64::MAX);
        assert_eq!(matches!(parity.verdict, Verdict::Unsolvable { .. }), sample.cost.is_none());
        assert_eq!(tables.bounds().unwrap().licence(By::Patterns, &tables.facts, sample.start), Ok(()));
        // One graph judges many starts.
        let costs = sample.graph.costs_to_goal(false);
        for node in (0..STARTS_ON_A_BOARD).map(|_| sample.rng.usize(..costs.len())) {
            let (Some(state), Some(least)) = (&sample.graph.nodes[node], costs[node]) else { continue };
            tables.begin(state).unwrap();
            let answer = run_alone(tables, BoundedDeepening::new(By::Patterns, u64::MAX), u64::MAX);
            assert!(matches!(answer.verdict, Verdict::Solved { cost, .. } if cost == least), "{answer:?}");
            assert_eq!(answer.lower_bound, least);
            proved += 1;
        }
        if sample.cost.is_some() {
            tables.begin(sample.start).unwrap();
            sample.check_best(run_alone(tables, BoundedDeepening::new(By::Patterns, u64::MAX), u64::MAX));
            sample.check_any(run_alone(tables, BoundedBeam::new(By::Patterns, 1), u64::MAX));
        }
        check_layers(sample);
    });
    assert!(proved >= STARTS_ON_A_BOARD, "only {proved} starts can be solved");
}

#[test]
fn algebra_counts_and_lists_as_the_plain_graph_does() {
    let mut with_classes = 0;
    for_samples(PUZZLES, puzzles::dials, |sample| {
        let mut solver = Solver::new(sample.problem);
        let (answer, counts) = solver.count(sample.start, true).unwrap();
        assert_eq!(answer.methods.iter().map(|run| run.name).collect_vec(), ["algebra"]);
        let counts = counts.unwrap();
        with_classes += u64::from(counts.distinct != Some(counts.solutions));
        if let Some(cost) = sample.cost {
            let cheapest = solver.cheapest(sample.start, cost, None, false).unwrap();
            assert!(matches!(cheapest, super::Cheapest::Algebraic(_)));
        }
        check_counts(sample);
    });
    assert!(with_classes >= 3, "only {with_classes} samples have symmetric solutions");
}

pub fn for_samples(count: u64, generate: fn(&mut Rng) -> String, mut check: impl FnMut(&mut Sample)) {
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let source = Context(generate(&mut rng));
        let (rules, start, symmetries) = compile(&source.0);
        let graph = &Graph::new(&rules, &start);
        let limits = &Limits::default();
        let none = Symmetries::default();
        for symmetries in [&symmetries].into_iter().chain((!symmetries.generators.is_empty()).then_some(&none)) {
            let problem = Problem { rules: &rules, symmetries, limits };
            let cost = graph.costs_to_goal(false)[0];
            check(&mut Sample { problem, start: &start, graph, cost, rng: rng.fork() });
        }
    }
}

fn compile(source: &str) -> (Rules, State, Symmetries) {
    let sources = Arc::<Sources>::default();
    let limits = &Limits::default();
    let project = Project::load(&sources, sources.add("random.puz", None, source));
    let Compiled { rules, starts, .. } = lower::compile(&project, &Settings::new(&project), None, limits).unwrap();
    let (symmetries, _) = symmetry::check(&rules, &starts, limits).unwrap();
    (rules, starts[0].state.clone(), symmetries)
}

impl Sample<'_> {
    pub fn check_best(&self, answer: Answer<Vec<Turn>>) {
        let lower_bound = answer.lower_bound;
        assert_eq!(self.check_any(answer), self.cost);
        assert_eq!(lower_bound, self.cost.unwrap_or(0));
    }

    /// Gives the cost of its solution.
    pub fn check_any(&self, answer: Answer<Vec<Turn>>) -> Option<u64> {
        let cost = match answer.verdict {
            Verdict::Solved { solution, cost } => {
                assert_eq!(self.graph.replay(&solution), cost);
                Some(cost)
            }
            Verdict::Unsolvable { .. } => None,
            Verdict::Unknown => panic!("no answer"),
        };
        assert_eq!(cost.is_some(), self.cost.is_some());
        cost
    }
}

/// One solver takes several starts, as in a batch.
fn check_solver(sample: &mut Sample) {
    let mut solver = Solver::new(sample.problem);
    let costs = sample.graph.costs_to_goal(false);
    for node in (0..4).map(|_| sample.rng.usize(..costs.len())) {
        if let Some(state) = &sample.graph.nodes[node] {
            let answer = solver.answer(state, Effort::Optimal, u64::MAX).unwrap();
            assert_eq!(matches!(answer.verdict, Verdict::Solved { .. }).then_some(answer.lower_bound), costs[node]);
        }
    }
    sample.check_best(solver.answer(sample.start, Effort::Optimal, u64::MAX).unwrap());
    if sample.rng.u8(..50) == 0 {
        assert!(sample.graph.nodes.contains(&Some(solver.random_state(sample.start, 1).unwrap())));
    }
}

/// Breadth-first search, cut short at any point and finished by deepening.
fn check_deepening(sample: &mut Sample) {
    for work in [sample.rng.u64(..100), u64::MAX] {
        let tables = &mut Tables::new(sample.problem, sample.start).unwrap();
        let answer = run_alone(tables, BreadthFirst::new(Room::All, false), work);
        assert!(sample.cost.is_none_or(|cost| answer.lower_bound <= cost));
        if work == u64::MAX {
            sample.check_best(answer);
        } else if sample.cost.is_some() || sample.graph.nodes.len() < 100 {
            sample.check_best(run_alone(tables, FrontierDeepening::default(), u64::MAX));
        }
    }
}

fn check_greedy(sample: &mut Sample) {
    let tables = &mut Tables::new(sample.problem, sample.start).unwrap();
    run_alone(tables, BreadthFirst::new(Room::All, false), sample.rng.u64(..10));
    sample.check_any(run_alone(tables, BestFirst::new(super::heuristic::Basis::Distances), u64::MAX));
    if sample.cost.is_some() {
        sample.check_any(run_alone(tables, Beams::default(), u64::MAX));
    }
}

fn check_counts(sample: &mut Sample) {
    let Problem { rules, symmetries, limits } = sample.problem;
    let mut solver = Solver::new(sample.problem);
    let count = solver.count(sample.start, false).unwrap().1.unwrap().solutions;
    let solutions = match sample.graph.solutions() {
        Ok(solutions) => solutions,
        Err(is_endless) => return assert!(!is_endless || count == Count::Infinite),
    };
    assert_eq!(count, Count::Finite(solutions.len().into()));
    let mut list = |distinct| {
        let mut listed = Vec::new();
        let mut sink = |answer: Answer<Witness>| {
            let Verdict::Solved { solution: Witness::Turns(turns), .. } = answer.verdict else { panic!("{answer:?}") };
            listed.push(turns);
            ControlFlow::Continue(())
        };
        solver.list(sample.start, distinct, &mut sink).unwrap();
        listed
    };
    assert_eq!(list(false), solutions);
    let Some(group) = symmetries.turn_group(rules, sample.start, limits).unwrap() else { return };
    let Some(elements) = group.group.elements(1000) else { return };
    let is_least = |turns: &&Vec<Turn>| {
        let points = turns.iter().map(|turn| group.turns.binary_search(turn).unwrap() as u32).collect_vec();
        elements.iter().all(|element| points.iter().map(|&point| element.image(point)).ge(points.iter().copied()))
    };
    let classes = solutions.iter().filter(is_least).cloned().collect_vec();
    assert_eq!(list(true), classes);
    assert_eq!(
        solver.count(sample.start, true).unwrap().1.unwrap().distinct,
        Some(Count::Finite(classes.len().into()))
    );
}

fn check_layers(sample: &mut Sample) {
    let facts = Facts::new(sample.problem.rules, sample.problem.limits).unwrap();
    let whole = Scope::default();
    let layers = sample.graph.layers_from_start();
    assert_eq!(explore::from_start(&facts, sample.start, whole).unwrap().layers, layers);
    assert_eq!(explore::densely(&facts, sample.start).layers, layers);
    let first = explore::from_start(&facts, sample.start, Scope { depth: Some(2), all: true, ..whole }).unwrap();
    assert_eq!(first.all.iter().map(|states| states.len() as u64).collect_vec(), layers[..layers.len().min(3)]);
    let tables = &mut Tables::new(sample.problem, sample.start).unwrap();
    let to_goal = explore::layers(tables, Scope { to_goal: true, ..whole }).unwrap();
    assert_eq!(to_goal.layers, sample.graph.layers_to_goal());
}
