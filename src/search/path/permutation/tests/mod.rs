//! Each method is compared with a plain search on random small puzzles.

pub mod samples;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;

use self::samples::{Sample, arrival, distances, judge, least_cost, play};
use super::*;
use crate::analysis::pieces::Membership;
use crate::analysis::symmetry::Symmetries;
use crate::ir::Arrival;
use crate::limits::{Instructions, Limits};
use crate::search::engine::{Journal, Pace, Plan, Role, Standing};
use crate::search::path::tests::run_alone;
use crate::search::{Effort, Verdict};

struct Case<'a> {
    problem: Problem<'a>,
    tables: Tables<'a>,
    start: State,
    reachable: BTreeMap<State, u64>,
    best: Option<u64>,
    rng: Rng,
}

/// Runs `check`, which says whether it had anything to test, and makes sure that it often had.
fn for_each_case(seeds: u64, mut check: impl FnMut(&Sample, &mut Case<'_>) -> Result<bool, Stop>) {
    let mut tested = 0;
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let sample = Sample::random(&mut rng);
        let rules = &sample.rules;
        let limits = Limits::new(1 + seed as usize % 2, usize::MAX, None);
        let none = Symmetries::default();
        let mut start = if rng.usize(..3) == 0 { sample.reassembled(&mut rng) } else { sample.solved.clone() };
        for _ in 0..30 {
            start = play(rules, &start, rng.usize(..rules.moves.len())).unwrap_or(start);
        }
        if arrival(rules, &start) == Arrival::Forbidden {
            continue;
        }
        let reachable = distances(rules, &start, |action| action.cost);
        let best = least_cost(rules, &reachable);
        for symmetries in [&sample.symmetries, &none] {
            println!("seed {seed}");
            let problem = Problem { rules, symmetries, limits: &limits };
            let tables = Tables::new(problem, &start).unwrap();
            assert!(tables.group_licence().unwrap().is_ok());
            let mut case =
                Case { problem, tables, start: start.clone(), reachable: reachable.clone(), best, rng: rng.fork() };
            tested += u64::from(check(&sample, &mut case).unwrap());
        }
    }
    assert!(tested > seeds / 4, "only {tested} cases were tested");
}

#[test]
fn the_group_knows_what_can_be_reached() {
    for_each_case(300, |sample, Case { problem, tables, start, reachable, best, rng }| {
        let puzzle = &tables.group().puzzle;
        let has_no_never = puzzle.has_no_never();
        assert_eq!(puzzle.states()?, has_no_never.then(|| reachable.len().into()));
        assert_eq!(puzzle.random_state(rng)?.map(|state| reachable.contains_key(&state)), has_no_never.then_some(true));
        let other = sample.reassembled(rng);
        if has_no_never && let Some(coloured) = puzzle.palette.colouring(&puzzle.pieces, &other) {
            let membership = Membership::new(&puzzle.pieces, puzzle.group()?, &puzzle.start);
            assert_eq!(membership.carrier(&coloured, problem.limits)?.is_ok(), reachable.contains_key(&other));
        } else {
            assert!(!has_no_never || !reachable.contains_key(&other));
        }
        if let Some(goals) = puzzle.reachable_goals()? {
            let is_goal = |state: &&State| arrival(problem.rules, state) == Arrival::Goal;
            assert_eq!(goals, reachable.keys().filter(is_goal).cloned().collect_vec());
        }
        if puzzle.target()?.is_err() {
            return Ok(false);
        }
        let answer = run_alone(tables, MembershipTest, u64::MAX);
        judge(problem.rules, start, &answer, *best);
        assert!(!has_no_never || matches!(answer.verdict, Verdict::Unsolvable { .. }) == best.is_none());
        Ok(has_no_never)
    });
}

#[test]
fn deepening_finds_the_least_cost() {
    let (mut symmetric, mut inverted) = (0, 0);
    for_each_case(160, |_, Case { problem, tables, start, best, rng, .. }| {
        if tables.group().deepening_licence()?.is_err() {
            return Ok(false);
        }
        let Parts { tokens, pruning, .. } = tables.group().parts().unwrap();
        symmetric += usize::from(tokens.symmetries.len() > 1);
        inverted += usize::from(tokens.inversion.is_some());
        let cramped = rng.bool();
        for depth in 0..rng.usize(..6) {
            let growth = pruning.growth(tokens, problem.limits).unwrap();
            pruning.grow(tokens, if cramped && depth > 0 { growth.cramped() } else { growth }, problem.limits)?;
        }
        let answer = run_alone(tables, GroupDeepening::default(), 200_000);
        let cost = judge(problem.rules, start, &answer, *best);
        assert!(cost == *best && cost.is_none_or(|cost| cost == answer.lower_bound) || cramped && cost.is_none());
        Ok(cost.is_some())
    });
    assert!(symmetric > 8 && inverted > 8, "{symmetric} and {inverted}");
}

#[test]
fn a_position_shares_its_distance_and_fingerprint_with_its_inverse() {
    let mut inverted = 0;
    for_each_case(400, |sample, Case { problem, tables, .. }| {
        let group = tables.group();
        let Ok(tokens @ Tokens { inversion: Some(inversion), .. }) = group.tokens()? else { return Ok(true) };
        let (target, _) = group.target()?;
        let mut least = BTreeMap::new();
        for (state, distance) in distances(problem.rules, &sample.solved, |action| action.cost) {
            let Some(colouring) = group.puzzle.palette.colouring(&group.puzzle.pieces, &state) else { return Ok(true) };
            let known = least.entry(tokens.position(&target.merge(&colouring))).or_insert(distance);
            *known = distance.min(*known);
        }
        if least.get(&tokens.goals[0]) != Some(&0) {
            return Ok(true);
        }
        let mut portable = Limits::default();
        portable.switches.instructions = Instructions::Portable;
        let [fast, plain] = [problem.limits, &portable].map(|limits| fingerprint::Fingerprints::new(tokens, limits));
        for (position, distance) in &least {
            let inverse = tokens::applied(position, inversion).sorted().collect_vec();
            assert_eq!(least.get(&inverse), Some(distance));
            assert_eq!(fast.after(position, &tokens.symmetries[0]), plain.after(&inverse, &tokens.symmetries[0]));
        }
        inverted += 1;
        Ok(true)
    });
    assert!(inverted > 20, "{inverted}");
}

#[test]
fn deepening_by_groups_of_pieces_finds_the_least_cost() {
    let mut solved = 0;
    for_each_case(400, |_, Case { problem, start, best, .. }| {
        let mut limits = problem.limits.clone();
        limits.switches.forced.push("group-patterns");
        let tables = &mut Tables::new(Problem { limits: &limits, ..*problem }, start)?;
        tables.group_licence()?;
        if best.is_some() && tables.group().patterns_licence()?.is_ok() {
            let answer = run_alone(tables, PatternDeepening::default(), u64::MAX);
            assert_eq!((judge(problem.rules, start, &answer, *best), Some(answer.lower_bound)), (*best, *best));
            solved += usize::from(*best > Some(2));
        }
        Ok(true)
    });
    assert!(solved > 20, "{solved}");
}

#[test]
fn deepening_goes_on_from_any_standing() {
    let mut bookmarks = 0;
    for_each_case(100, |_, Case { problem, tables, start, best, .. }| {
        if best.is_none() || tables.group().deepening_licence()?.is_err() {
            return Ok(false);
        }
        let resume = |standing| {
            let seen = Rc::new(RefCell::new(Vec::new()));
            let noted = seen.clone();
            let watcher = Rc::new(move |standing: &Standing<_>| noted.borrow_mut().push(standing.clone()));
            let mut plan = Plan::new(problem.limits).keeping(Some(Journal { standing, watcher }));
            plan.admit("group", Role::Proves, Pace::ALONE, GroupDeepening::default());
            let mut fresh = Tables::new(*problem, start).unwrap();
            fresh.group_licence().unwrap();
            fresh.group().deepening_licence().unwrap().unwrap();
            let answer = plan.run(&mut fresh).unwrap();
            assert_eq!((judge(problem.rules, start, &answer, *best), Some(answer.lower_bound)), (*best, *best));
            seen.take()
        };
        for standing in resume(Standing::default()).into_iter().rev().step_by(2).take(4) {
            bookmarks += usize::from(standing.bookmark.is_some());
            resume(standing);
        }
        Ok(true)
    });
    assert!(bookmarks > 20, "{bookmarks}");
}

#[test]
fn each_quick_method_solves() {
    for_each_case(24, |_, Case { problem, tables, start, best, .. }| {
        let mut costs = Vec::new();
        if tables.group().beam_licence()?.is_ok() {
            let answer = run_alone(tables, GroupBeam::new(Effort::Optimal), u64::MAX);
            costs.extend(judge(problem.rules, start, &answer, *best));
        }
        let puzzle = &tables.group().puzzle;
        if puzzle.has_no_never() && puzzle.target()?.is_ok() {
            let cost = judge(problem.rules, start, &run_alone(tables, PieceByPiece, u64::MAX), *best);
            assert_eq!(cost.is_some(), best.is_some());
            costs.extend(cost);
        }
        Ok(costs.len() == 2 && *best > Some(0))
    });
}

#[test]
fn phases_solve_whatever_can_be_solved() {
    for_each_case(120, |_, Case { problem, tables, start, best, .. }| {
        let puzzle = &tables.group().puzzle;
        if !puzzle.has_no_never() || puzzle.target()?.is_err() {
            return Ok(false);
        }
        let answer = run_alone(tables, InPhases::new(Effort::Quick), u64::MAX);
        assert_eq!(judge(problem.rules, start, &answer, *best).is_some(), best.is_some());
        Ok(*best > Some(0))
    });
}

#[test]
fn cosets_count_each_layer() {
    for_each_case(200, |_, Case { problem, tables, start, .. }| {
        let puzzle = &tables.group().puzzle;
        let pieces = &puzzle.pieces;
        let steps = distances(problem.rules, start, |_| 1);
        if !puzzle.has_no_never() {
            return Ok(false);
        }
        let Some(cosets) = Cosets::new(pieces, &pieces.moves, &puzzle.start, steps.len() as f64, problem.limits)?
        else {
            return Ok(false);
        };
        let layers = cosets.layers(std::slice::from_ref(&puzzle.start), None, problem.limits)?;
        let expected = steps.values().sorted().dedup_with_count().map(|layer| layer.0 as u64).collect_vec();
        assert_eq!((&layers.sizes, layers.complete), (&expected, true));
        for farthest in &layers.farthest {
            assert_eq!(steps[&puzzle.state(farthest)] as usize, expected.len() - 1);
        }
        Ok(true)
    });
}
