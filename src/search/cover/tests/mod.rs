//! Compares every method and kernel with brute force. A small problem would never choose most of them by itself.

mod random;

use std::collections::BTreeSet;
use std::ops::ControlFlow::Continue;

use itertools::Itertools;
use num_bigint::BigUint;

use super::cheapest::Cheapest;
use super::orbits::Roots;
use super::tree::{Searcher, Sweep, turns_dense};
use super::*;
use crate::limits::Instructions;
use crate::limits::Limits;
use random::Case;

const CASES: u64 = 1000;

struct Expected {
    solutions: BTreeSet<Vec<MoveId>>,
    group: Vec<Vec<MoveId>>,
    classes: usize,
}

impl Expected {
    fn least_image(group: &[Vec<MoveId>], solution: &[MoveId]) -> Option<Vec<MoveId>> {
        group.iter().map(|images| solution.iter().map(|&action| images[action as usize]).sorted().collect()).min()
    }

    fn counts(&self) -> (BigUint, BigUint) {
        (self.solutions.len().into(), self.classes.into())
    }
}

#[test]
fn every_method_agrees_with_brute_force() {
    let mut tried = Vec::new();
    for seed in 0..CASES {
        let case = Case::new(&mut fastrand::Rng::with_seed(seed));
        let Some(solutions) = case.solutions() else { continue };
        let group = case.group();
        let classes = solutions.iter().map(|solution| Expected::least_image(&group, solution)).unique().count();
        let expected = Expected { solutions, group, classes };
        let limits = Limits::new(if seed % 16 == 0 { 5 } else { 1 }, usize::MAX, None);
        let problem = Problem { rules: &case.rules, symmetries: &case.symmetries, limits: &limits };
        println!("seed {seed}");
        check_entry_points(problem, &case.start, &expected);
        if let Ok(prepared) = prepare(problem, &case.start).unwrap() {
            let methods = check_methods(problem, &case.start, &prepared, &expected);
            tried.extend(methods.into_iter().filter(|_| expected.classes > 1));
        }
    }
    let tried = tried.into_iter().counts();
    for method in ["residual", "sparse", "dense", "wide", "sweep", "frontier", "no room", "symmetric"] {
        assert!(tried.get(method).is_some_and(|&times| times >= 3), "{method} is hardly tested: {tried:?}");
    }
}

fn cost(problem: Problem<'_>, moves: &[MoveId]) -> u64 {
    moves.iter().map(|&action| problem.rules.moves[action as usize].cost).sum()
}

fn check_entry_points(problem: Problem<'_>, start: &[u16], expected: &Expected) {
    let least = expected.solutions.iter().map(|moves| cost(problem, moves)).min();
    let check = |answer: &Answer<Vec<MoveId>>, is_optimal: bool| match &answer.verdict {
        Verdict::Solved { solution, cost: claimed } => {
            assert!(expected.solutions.contains(solution) && *claimed == cost(problem, solution));
            assert!(Some(answer.lower_bound) <= least);
            assert!(!is_optimal || answer.lower_bound == *claimed);
        }
        Verdict::Unsolvable { reason } => assert_eq!(least, None, "{reason}"),
        Verdict::Unknown => panic!("nothing stopped the search"),
    };
    check(&solve(problem, start, Effort::Optimal).unwrap(), true);
    check(&solve(problem, start, Effort::Quick).unwrap(), false);
    let counted = count(problem, start, true).unwrap();
    check(&counted.answer, false);
    assert_eq!((counted.tally.solutions, counted.tally.classes), expected.counts());

    let listed = |distinct| {
        let mut listed = Vec::new();
        let mut sink = |solution: &[MoveId]| {
            listed.push(solution.to_vec());
            Continue(())
        };
        list(problem, start, distinct, &mut sink).unwrap();
        listed
    };
    assert!(listed(false).iter().sorted().eq(&expected.solutions));
    let classes = listed(true);
    assert!(classes.len() == expected.classes && classes.iter().all(|solution| expected.solutions.contains(solution)));
    assert!(classes.iter().map(|solution| Expected::least_image(&expected.group, solution)).all_unique());
}

/// Gives the names of the methods that apply.
fn check_methods(
    problem: Problem<'_>,
    start: &[u16],
    prepared: &Prepared<'_>,
    expected: &Expected,
) -> Vec<&'static str> {
    let model = &prepared.model;
    let limits = problem.limits;
    let check = |mut searcher: Searcher<'_>| {
        let mut found = Vec::new();
        let mut visitor = |options: &[OptionId]| {
            found.push(model.moves(options));
            Ok(())
        };
        searcher.search(&mut Meter::new(limits), &mut visitor).unwrap();
        assert!(found.iter().sorted().eq(&expected.solutions));
    };
    check(Searcher::sparse(prepared));
    let mut methods = vec![if prepared.residual.is_empty() { "sparse" } else { "residual" }];
    if turns_dense(prepared) {
        for kernel in [Instructions::Portable, Instructions::Avx2, Instructions::Avx512] {
            check(Searcher::dense(prepared, kernel));
        }
        methods.push(if model.options.len() > 256 { "wide" } else { "dense" });
    }
    let group = group(problem, start, &[], prepared).unwrap();
    if expected.solutions.len() != expected.classes * expected.group.len() {
        methods.push("symmetric");
    }
    if prepared.residual.is_empty() {
        let meter = &mut Meter::new(limits);
        let total = frontier::count(model, meter).unwrap();
        assert_eq!((total.clone(), frontier::count_classes(model, &group, &total, meter).unwrap()), expected.counts());
        methods.push("frontier");
    }

    if let Ok(Some(solution)) = first::quickly(prepared, &mut Meter::new(limits)) {
        let mut cheapest = Cheapest::new(prepared, solution);
        let meter = &mut Meter::new(limits);
        cheapest.bound(meter).unwrap();
        cheapest.search(&Roots::new(model, &group, None, limits).unwrap(), meter).unwrap();
        assert_eq!(Some(cheapest.cost), expected.solutions.iter().map(|moves| cost(problem, moves)).min());
    }

    // Shards split the tree finely, with symmetry broken and not.
    let mut tree = SearchTree::rough(prepared, group.clone(), limits).unwrap();
    check_shards(&tree, limits, expected);
    if frontier::licence(prepared).is_ok() && expected.classes > 1 {
        let _all = limits.ledger.reserve(limits.ledger.spare()).unwrap();
        let meter = &mut Meter::new(limits);
        assert!(matches!(frontier::count(model, meter), Err(End::OutOfRoom)));
        assert!(matches!(tally::memoised(&tree, u64::MAX, false, Shard::WHOLE, meter), Ok(None)));
        methods.push("no room");
    }
    if prepared.residual.is_empty() && Sweep::suits(model) {
        check(Searcher::new(prepared, Some(tree.sweep.insert(Sweep::new(model)))));
        methods.push("sweep");
        check_shards(&tree, limits, expected);
    }
    tree.roots = Roots::with_groups(model, &group, None, 0, limits).unwrap();
    check_shards(&tree, limits, expected);
    methods
}

fn check_shards(tree: &SearchTree<'_>, limits: &Limits, expected: &Expected) {
    for count in [1, 3] {
        let shard = |index| tally::searched(tree, Shard { index, count }, None, None, limits, &mut |_| Continue(()));
        let tallies = (1..=count).map(|index| shard(index).unwrap().unwrap()).collect_vec();
        let sums = (tallies.iter().map(|t| &t.solutions).sum(), tallies.iter().map(|t| &t.classes).sum());
        assert_eq!(sums, expected.counts());
    }
}
