//! A random start that is not solved, and can be.

use std::time::Duration;

use fastrand::Rng;

use super::refusal;
use crate::diagnostic::Failure;
use crate::driver::{Puzzle, Searcher};
use crate::ir::{Arrival, Class, Evaluator, Landing, Rules, State};
use crate::limits::{Limits, Stop};
use crate::search::Effort;

const RANDOM_TRIES: u64 = 8;
const WALK_LENGTH: usize = 120;
/// For the search from one random state, and for all those of a walk.
const ONE_SEARCH: Duration = Duration::from_millis(500);
const WHOLE_WALK: Duration = Duration::from_secs(4);

pub fn scrambled(puzzle: &Puzzle, seed: u64, limits: &Limits) -> Result<State, Failure> {
    if puzzle.rules.class != Class::Path {
        return Err(refusal("only a puzzle of moves in sequence, without secrets, can be scrambled"));
    }
    let mut dice = Rng::with_seed(seed);
    let is_fresh = |state: &State| *state != puzzle.start() && arrival(&puzzle.rules, state) == Arrival::Open;
    let brief = || limits.with_time(Some(ONE_SEARCH));
    let is_solvable = |state: &State| can_be_solved(puzzle, &mut Searcher::new(puzzle, &brief()), state);
    if is_solvable(&puzzle.start().to_vec())? == Some(false) {
        return Err(refusal("this start cannot be solved, and so neither can any scramble of it"));
    }
    for _ in 0..RANDOM_TRIES {
        let mut random = puzzle.clone();
        random.randomise(dice.u64(..), limits)?;
        let state = random.start().to_vec();
        // If the search is too slow to tell, it is enough that no step of a long walk is one-way.
        if is_fresh(&state)
            && is_solvable(&state)?.unwrap_or_else(|| is_reversible(&puzzle.rules, puzzle.start(), &mut dice))
        {
            return Ok(state);
        }
    }
    let mut walked = walk(puzzle, &mut dice, &limits.with_time(Some(WHOLE_WALK)))?;
    walked.retain(is_fresh);
    // The end of a walk that only goes one way is all but solved.
    let chosen = (!walked.is_empty()).then(|| walked.swap_remove(dice.usize(walked.len() / 4..=walked.len() / 2)));
    chosen.ok_or_else(|| refusal("no other start was found that can be solved"))
}

/// Each step either can be taken back, or is shown to leave a solution.
fn walk(puzzle: &Puzzle, dice: &mut Rng, limits: &Limits) -> Result<Vec<State>, Failure> {
    let mut searcher = Searcher::new(puzzle, limits);
    let mut states = vec![puzzle.start().to_vec()];
    'walk: while states.len() < WALK_LENGTH && limits.check().is_ok() {
        let last = states[states.len() - 1].clone();
        let mut options = successors(&puzzle.rules, &last);
        dice.shuffle(&mut options);
        options.sort_by_key(|option| states.contains(option));
        for next in options.into_iter().filter(|next| arrival(&puzzle.rules, next) == Arrival::Open) {
            if successors(&puzzle.rules, &next).contains(&last)
                || can_be_solved(puzzle, &mut searcher, &next)? == Some(true)
            {
                states.push(next);
                continue 'walk;
            }
        }
        break;
    }
    Ok(states)
}

fn can_be_solved(puzzle: &Puzzle, searcher: &mut Searcher, state: &State) -> Result<Option<bool>, Failure> {
    let outcome = searcher
        .solve(&Puzzle { starts: [state.clone().into()].into(), opening: None, ..puzzle.clone() }, Effort::Quick)?;
    match outcome.answer.stopped {
        Some(Stop::Interrupted) => Err(Stop::Interrupted.into()),
        _ => Ok(if outcome.is_unsolvable() { Some(false) } else { outcome.cost().map(|_| true) }),
    }
}

/// Whether, all along a random walk, a move or that same one over and over leads back.
fn is_reversible(rules: &Rules, start: &[u16], dice: &mut Rng) -> bool {
    let mut state = start.to_vec();
    (0..WALK_LENGTH).all(|_| {
        let options = successors(rules, &state);
        let Some(at) = dice.choice(0..options.len()) else { return false };
        let before = std::mem::replace(&mut state, options[at].clone());
        let again = |last: &State| successors(rules, last).into_iter().nth(at);
        std::iter::successors(Some(state.clone()), again)
            .take(WALK_LENGTH)
            .any(|later| successors(rules, &later).contains(&before))
    })
}

pub fn successors(rules: &Rules, state: &[u16]) -> Vec<State> {
    let mut evaluator = Evaluator::new(&rules.exprs);
    evaluator.load(state);
    let mut states = Vec::new();
    for action in &rules.moves {
        evaluator.landings(rules, action.body, &mut |_, landing| {
            states.extend(if let Landing::State(next) = landing { Some(next) } else { None })
        });
    }
    states.retain(|next| {
        evaluator.load(next);
        matches!(evaluator.arrival(rules), Arrival::Open | Arrival::Goal)
    });
    states
}

fn arrival(rules: &Rules, state: &[u16]) -> Arrival {
    let mut evaluator = Evaluator::new(&rules.exprs);
    evaluator.load(state);
    evaluator.arrival(rules)
}
