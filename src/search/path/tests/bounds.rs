//! Every bound, dead end and found symmetry against the true distance of every state.

use itertools::Itertools;

use super::{Sample, for_samples, puzzles, run_alone};
use crate::analysis::bounds::Workspace;
use crate::analysis::invariants::Conclusion;
use crate::analysis::relaxation::{self, Relaxation};
use crate::analysis::symmetry::{self, Canonical};
use crate::ir::State;
use crate::search::path::Tables;
use crate::search::path::breadth::Room;
use crate::search::path::greedy::BestFirst;
use crate::search::path::heuristic::Basis;
use crate::search::path::informed::{AStar, BoundedBeam, BoundedDeepening, By};

/// How often each kind of check had something to say.
type Tally = std::collections::BTreeMap<&'static str, usize>;

const STARTS: usize = 4;
const MOST_RELAXED_WORK: usize = 1 << 20;
const MOST_STATES_FOR_LANDMARKS: usize = 2000;

#[test]
fn no_bound_passes_the_true_distance() {
    let mut tally = Tally::new();
    for (count, generate) in [(56, puzzles::travelling as fn(&mut _) -> _), (60, puzzles::general)] {
        for_samples(count, generate, |sample| {
            let costs = sample.graph.costs_to_goal(false);
            let states = sample
                .graph
                .nodes
                .iter()
                .zip(costs)
                .filter_map(|(state, cost)| Some((state.as_ref()?, cost)))
                .collect_vec();
            let tables = &mut Tables::new(sample.problem, sample.start).unwrap();
            *tally.entry("large").or_default() += usize::from(states.len() >= 100_000);
            check_bounds(tables, &states, &mut tally);
            check_symmetries(sample, &states, &mut tally);
            for _ in 0..STARTS {
                let (state, cost) = states[sample.rng.usize(..states.len())];
                tables.begin(state).unwrap();
                check_methods(tables, cost, states.len(), &mut tally);
            }
        });
    }
    println!("{tally:?}");
    for kind in [
        "large",
        "distances",
        "dead end",
        "patterns",
        "adjacency",
        "landmarks",
        "refuted",
        "fixed cost",
        "symmetry",
        "sorted",
    ] {
        assert!(tally.get(kind) > Some(&0), "no case of: {kind}");
    }
}

fn check_bounds(tables: &mut Tables<'_>, states: &[(&State, Option<u64>)], tally: &mut Tally) {
    let mut check = |kind, bound: Option<u64>, (state, cost): (&State, Option<u64>)| {
        assert!(
            cost.is_none_or(|cost| bound.is_some_and(|bound| bound <= cost)),
            "{kind}: {bound:?} for {state:?}, at {cost:?}"
        );
        *tally.entry(if bound.is_some() { kind } else { "dead end" }).or_default() += usize::from(bound != Some(0));
    };
    let (informed, facts, start) = tables.informed().unwrap();
    if let Ok(relaxation) = Relaxation::of(facts, start, &[]) {
        let mut workspace = relaxation::Workspace::default();
        // It takes too long for every state of the largest.
        for &known in states.iter().step_by(1 + states.len() * relaxation.size / MOST_RELAXED_WORK) {
            let bound = relaxation.bound(known.0, &mut workspace);
            check("landmarks", bound, known);
            assert_eq!(relaxation.estimate(known.0, &mut workspace).is_some(), bound.is_some());
        }
    }
    if let Ok(distances) = &informed.bounds.distances {
        let mut workspace = Workspace::default();
        states.iter().for_each(|&known| check("distances", distances.at(known.0, &mut workspace), known));
    }
    if let Ok(adjacency) = &informed.bounds.adjacency {
        states.iter().for_each(|&known| check("adjacency", Some(adjacency.bound(adjacency.count(known.0))), known));
    }
    if informed.licence(By::Patterns, facts, start).is_ok() {
        for work in [0, 1 << 14, 1 << 20] {
            let bounds = informed.pattern_bounds(work, facts, states.iter().map(|known| &known.0[..]));
            states.iter().zip(bounds).for_each(|(&known, bound)| check("patterns", Some(bound), known));
        }
    }
}

/// States that are stored as one must be equally far from the goal, and must all give the same one.
fn check_symmetries(sample: &Sample, states: &[(&State, Option<u64>)], tally: &mut Tally) {
    let rules = sample.problem.rules;
    let limits = sample.problem.limits;
    let found = sample.problem.symmetries.discover(rules, limits).unwrap();
    let found = found.iter().map(|found| &found.relabelling).collect_vec();
    if found.is_empty() {
        return;
    }
    let canonical = Canonical::new(rules, &found, limits).unwrap();
    *tally.entry(if canonical.families.is_empty() { "symmetry" } else { "sorted" }).or_default() += 1;
    let costs: rustc_hash::FxHashMap<&State, Option<u64>> = states.iter().copied().collect();
    let mut workspace = symmetry::Workspace::default();
    let mut classes = rustc_hash::FxHashMap::default();
    for &(state, cost) in states {
        assert!(found.iter().all(|symmetry| costs.get(&symmetry.apply(state)).is_none_or(|&other| other == cost)));
        let class = canonical.apply(state, &mut workspace).to_vec();
        assert_eq!(canonical.apply(&class, &mut workspace), class);
        assert_eq!(*classes.entry(class).or_insert(cost), cost);
    }
}

fn check_methods(tables: &mut Tables<'_>, cost: Option<u64>, states: usize, tally: &mut Tally) {
    if let Ok(changes) = tables.changes() {
        let kind = match changes.conclusion(&tables.facts, &tables.start).unwrap() {
            Conclusion::Unsolvable(reason) => cost.map_or("refuted", |cost| panic!("it costs {cost}, but: {reason}")),
            Conclusion::LowerBound(bound) => {
                assert!(cost.is_none_or(|cost| bound <= cost));
                if bound > 0 { "fixed cost" } else { "no invariant" }
            }
        };
        *tally.entry(kind).or_default() += 1;
    }
    let proved = |answer: crate::search::Answer<_>| match answer.verdict {
        crate::search::Verdict::Solved { cost, .. } => Some((cost, answer.lower_bound)),
        crate::search::Verdict::Unsolvable { .. } => None,
        crate::search::Verdict::Unknown => panic!("no answer"),
    };
    tables.find_symmetries().unwrap();
    if tables.bounds().unwrap().bounds.distances.is_ok() {
        assert_eq!(proved(run_alone(tables, AStar::new(Basis::Distances, Room::All), u64::MAX)), cost.zip(cost));
    }
    if states <= MOST_STATES_FOR_LANDMARKS && tables.relaxation().is_ok() {
        assert_eq!(proved(run_alone(tables, AStar::new(Basis::Relaxation, Room::All), u64::MAX)), cost.zip(cost));
        let found = proved(run_alone(tables, BestFirst::new(Basis::Relaxation), u64::MAX)).map(|(found, _)| found);
        assert!(found >= cost && found.is_some() == cost.is_some());
    }
    for by in [By::Patterns, By::Adjacency].into_iter().filter(|_| cost.is_some()) {
        if tables.bounds().unwrap().licence(by, &tables.facts, &tables.start).is_ok() {
            let answer = run_alone(tables, BoundedDeepening::new(by, u64::MAX), 1 << 22);
            assert!(Some(answer.lower_bound) <= cost);
            if !matches!(answer.verdict, crate::search::Verdict::Unknown) {
                assert_eq!(proved(answer), cost.zip(cost));
            }
            assert!(proved(run_alone(tables, BoundedBeam::new(by, 1), u64::MAX)).map(|(found, _)| found) >= cost);
        }
    }
}
