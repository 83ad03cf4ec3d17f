//! Each method is compared with a plain search on random small puzzles.

pub mod samples;

use std::collections::BTreeMap;

use fastrand::Rng;

use self::samples::{Sample, arrival, distances, judge, least_cost, play};
use super::beam::Beam;
use super::patterns::Patterns;

use super::*;
use crate::analysis::symmetry::Symmetries;
use crate::ir::Arrival;
use crate::limits::Limits;

struct Case<'a> {
    problem: Problem<'a>,
    puzzle: Puzzle<'a>,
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
        let (rules, limits, none) =
            (&sample.rules, Limits::new(1 + seed as usize % 2, usize::MAX, None), Symmetries::default());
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
            let puzzle = Puzzle::recognise(problem).expect("a permutation puzzle");
            let mut case =
                Case { problem, puzzle, start: start.clone(), reachable: reachable.clone(), best, rng: rng.fork() };
            tested += u64::from(check(&sample, &mut case).unwrap());
        }
    }
    assert!(tested > seeds / 4, "only {tested} cases were tested");
}

impl Case<'_> {
    /// Judges a word that may run on past a goal.
    fn judge_word(&mut self, word: &[Action]) -> Result<(), Stop> {
        let (mechanism, setting, colouring) = self.puzzle.enter(&self.start)?;
        let target = setting.target(mechanism, &colouring)?.unwrap();
        let word = sequences::without_detours(&mechanism.pieces.moves, &target.merge(&colouring), &target.goals, word);
        let answer = self.puzzle.answer(Outcome::Solved(word), Proof::default(), None);
        judge(self.problem.rules, &self.start, &answer, self.best);
        Ok(())
    }
}

#[test]
fn the_group_knows_what_can_be_reached() {
    for_each_case(300, |sample, Case { problem, puzzle, start, reachable, best, rng }| {
        let (is_free, impossible) = (problem.rules.never == ExprId::FALSE, puzzle.impossible(start)?);
        assert!(impossible.is_none() || best.is_none(), "{impossible:?}");
        let goals_known = puzzle.setting.as_ref().is_some_and(|setting| matches!(setting.target, Some(Some(_))));
        assert!(!is_free || !goals_known || impossible.is_some() == best.is_none());
        assert_eq!(puzzle.states(start)?, is_free.then(|| reachable.len().into()));
        assert_eq!(puzzle.random_state(start, 1)?.map(|state| reachable.contains_key(&state)), is_free.then_some(true));
        let other = sample.reassembled(rng);
        let (mechanism, setting, colouring) = puzzle.enter(start)?;
        if is_free && let Some(coloured) = setting.palette.colouring(&mechanism.pieces, &other) {
            let carrier =
                Membership::new(&mechanism.pieces, &setting.group, &colouring).carrier(&coloured, problem.limits)?;
            assert_eq!(carrier.is_ok(), reachable.contains_key(&other));
        } else {
            assert!(!is_free || !reachable.contains_key(&other));
        }
        if let Some(goals) = puzzle.reachable_goals(start)? {
            let expected =
                reachable.keys().filter(|state| arrival(problem.rules, state) == Arrival::Goal).cloned().collect_vec();
            assert_eq!(goals, expected);
        }
        Ok(is_free && goals_known)
    });
}

#[test]
fn deepening_finds_the_least_cost() {
    let mut symmetric = 0;
    for_each_case(160, |_, Case { problem, puzzle, start, best, rng, .. }| {
        let Some(first) = puzzle.optimal(start, 0, Some(0)) else { return Ok(false) };
        judge(problem.rules, start, &first, *best);
        let setting = puzzle.setting.as_mut().unwrap();
        let (tokens, table) =
            (setting.tokens.iter().flatten().next().unwrap(), &mut setting.deepening.as_mut().unwrap().table);
        symmetric += usize::from(tokens.symmetries.len() > 1);
        let cramped = rng.bool();
        for depth in 0..rng.usize(..6) {
            let growth = table.growth(tokens, usize::MAX).unwrap();
            table.grow(tokens, if cramped && depth > 0 { growth.cramped() } else { growth }, problem.limits)?;
        }
        let answer = puzzle.optimal(start, 0, Some(200_000)).unwrap();
        let cost = judge(problem.rules, start, &answer, *best);
        assert!(cost == *best && cost.is_none_or(|cost| cost == answer.lower_bound) || cramped && cost.is_none());
        Ok(cost.is_some())
    });
    assert!(symmetric > 8);
}

#[test]
fn each_quick_method_solves() {
    for_each_case(24, |_, case| {
        let limits = case.problem.limits;
        let answer = case.puzzle.quick(&case.start, 0, Polish::Rough);
        let cost = judge(case.problem.rules, &case.start, &answer, case.best);
        case.puzzle.setting = None;
        case.puzzle.optimal(&case.start, 0, Some(0));
        let (mechanism, setting, colouring) = case.puzzle.enter(&case.start)?;
        let Some(Ok(effect)) = setting.route(mechanism, &colouring)? else { return Ok(false) };
        assert_eq!(cost.is_some(), case.best.is_some());
        let (mut words, moves) = (Vec::new(), &mechanism.pieces.moves);
        if let Setting { target: Some(Some(target)), tokens: Some(Some(tokens)), deepening: Some(deepening), .. } =
            &*setting
            && case.best.is_some_and(|best| best > 0)
        {
            let patterns = &Patterns::new(tokens, limits)?.unwrap();
            let beam = Beam { tokens, sequences: mechanism.sequences(), patterns, table: &deepening.table };
            words.extend(beam.search(&tokens.position(&target.merge(&colouring)), 50, &mut 0, u64::MAX, limits)?);
        }
        if mechanism.is_free() {
            let phrasebook = Phrasebook::compile(&mechanism.pieces, mechanism.sequences(), limits)?.unwrap();
            let word = phrasebook.spell(&effect, &Permutation::identity(effect.len()), limits)?.remove(0);
            words.extend([mechanism.sequences().shorten(moves, &mechanism.costs, &word), word]);
            words.extend(phrasebook.spell(&colouring, &moved(&colouring, &effect), limits)?);
        }
        words.iter().try_for_each(|word| case.judge_word(word))?;
        Ok(words.len() == 4)
    });
}

#[test]
fn a_census_counts_each_layer() {
    for_each_case(200, |_, Case { problem, puzzle, start, .. }| {
        let (mechanism, setting, colouring) = puzzle.enter(start)?;
        let (pieces, steps) = (&mechanism.pieces, distances(problem.rules, start, |_| 1));
        if !mechanism.is_free() {
            return Ok(false);
        }
        let Some(census) = Census::new(pieces, &pieces.moves, &colouring, steps.len() as f64, problem.limits)? else {
            return Ok(false);
        };
        let layers = census.layers(&[colouring], None, problem.limits)?;
        let expected = steps.values().sorted().dedup_with_count().map(|layer| layer.0 as u64).collect_vec();
        assert_eq!((&layers.sizes, layers.complete), (&expected, true));
        for farthest in &layers.farthest {
            assert_eq!(steps[&setting.palette.state(pieces, farthest, start.len())] as usize, expected.len() - 1);
        }
        Ok(true)
    });
}
