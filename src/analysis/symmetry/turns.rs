//! How symmetries act on the steps of a path, where each way to choose is a step of its own.
//!
//! A symmetry sends a turn to the turn that does the same in the image. That settles it, and the pairing from the claim's
//! proof will do, unless there are *twins*: turns that cost and do the same in every reachable state, however they are
//! written. Of those the k-th must go to the k-th, so that `distinct` does not depend on how a claim was proved.

use std::cell::LazyCell;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::trial::{Trial, Verdict, most_decided};
use super::{Generator, Symmetries, structure::Structure};
use crate::analysis::group::Group;
use crate::ir::{Arrival, Evaluator, LabelId, Landing, Move, MoveId, Rules, Start, Step, StepId, Steps, Turn};
use crate::limits::{Limits, Stop};

/// How the symmetries that fix the start act on turns. They map a sequence turn by turn.
#[derive(Clone, Debug)]
pub struct TurnGroup {
    /// Every way to play every move, sorted. Without `choose`, turn `i` is move `i`.
    pub turns: Vec<Turn>,
    /// Acts on indices into `turns`.
    pub group: Group,
}

impl Symmetries {
    /// What `distinct` divides by in the path class. Nothing if the action on choices could not be proved.
    pub fn turn_group(&self, rules: &Rules, start: &[u16], limits: &Limits) -> Result<Option<TurnGroup>, Stop> {
        let (turns, unfolded) = self.unfold(rules, limits)?;
        let turns_are_moves = turns.len() == rules.moves.len() && turns.iter().all(|turn| turn.choices.is_empty());
        let mut structure = LazyCell::new(|| Structure::new(&unfolded, limits));
        let mut images: Vec<Option<Vec<MoveId>>> = Vec::new();
        for (claim, generator) in self.generators.iter().enumerate() {
            images.push(match turns_are_moves {
                true => Some(generator.moves.clone()),
                false => structure.prove(claim, None)?.map(|proof| proof.moves),
            });
        }
        if images.contains(&None) || !images.is_empty() && has_twins(&unfolded, start, limits)? {
            let starts = [Start::from(start.to_vec())];
            let claims = Vec::from_iter(0..images.len());
            let verdicts = Trial::new(&unfolded, &starts, None, limits).exhaust(&claims)?;
            for (image, verdict) in images.iter_mut().zip(verdicts) {
                if let Verdict::Holds(moves) = verdict {
                    *image = Some(moves);
                }
            }
        }
        let mut generators = Vec::new();
        for (claim, (moves, generator)) in images.into_iter().zip(&self.generators).enumerate() {
            let Some(moves) = moves else { return Ok(None) };
            generators.push(Generator { claim, moves, ..generator.clone() });
        }
        let group = Self { generators, ..Self::default() }.fixing(&unfolded, start, &[], limits)?;
        Ok(Some(TurnGroup { turns, group }))
    }

    /// The rules with a move for each turn, and a claim for each generator.
    fn unfold(&self, rules: &Rules, limits: &Limits) -> Result<(Vec<Turn>, Rules), Stop> {
        let claims = self.generators.iter().map(|generator| rules.claims[generator.claim].clone()).collect();
        let mut unfolded = Rules { moves: Vec::new(), claims, ..rules.clone() };
        let mut turns = Vec::new();
        for (action, original) in (0..).zip(&rules.moves) {
            for (choices, body) in ways(&mut unfolded.steps, original.body, limits)? {
                turns.push(Turn { action, choices });
                unfolded.moves.push(Move { body, ..original.clone() });
            }
        }
        Ok((turns, unfolded))
    }
}

/// Whether two moves without choices can be played from the start, and do the same wherever play leads. False too if
/// the states are more than a trial would take.
///
/// Moves are split apart by where they land. The walk is depth first, since that soonest meets the states in which
/// rare moves are legal, and it ends when each move stands alone.
fn has_twins(rules: &Rules, start: &[u16], limits: &Limits) -> Result<bool, Stop> {
    let mut evaluator = Evaluator::new(&rules.exprs);
    let by_cost = (0..rules.moves.len()).into_group_map_by(|&action| rules.moves[action].cost);
    let mut alike: Vec<Vec<usize>> = by_cost.into_values().filter(|moves| moves.len() > 1).collect();
    let mut was_legal = vec![false; rules.moves.len()];
    let mut seen = FxHashSet::from_iter([start.to_vec()]);
    let mut waiting = vec![start.to_vec()];
    while let Some(state) = waiting.pop() {
        if alike.is_empty() || seen.len() > most_decided(rules.moves.len()) {
            return Ok(false);
        }
        limits.check()?;
        let landings = legal_landings(rules, &mut evaluator, &state);
        let agree = |moves: &Vec<usize>| moves.iter().map(|&action| &landings[action]).all_equal();
        for moves in alike.extract_if(.., |moves| !agree(moves)).collect_vec() {
            let parts = moves.into_iter().into_group_map_by(|&action| &landings[action]);
            alike.extend(parts.into_values().filter(|part| part.len() > 1));
        }
        for (action, landing) in landings.into_iter().enumerate() {
            was_legal[action] |= landing.is_some();
            if let Some(Landing::State(next)) = landing
                && !seen.contains(&next)
            {
                seen.insert(next.clone());
                waiting.push(next);
            }
        }
    }
    Ok(alike.iter().any(|moves| was_legal[moves[0]]))
}

/// Where each move without choices lands from this state, if it is legal.
fn legal_landings(rules: &Rules, evaluator: &mut Evaluator, state: &[u16]) -> Vec<Option<Landing>> {
    let mut landings = vec![None; rules.moves.len()];
    evaluator.load(state);
    for (action, slot) in rules.moves.iter().zip(&mut landings) {
        evaluator.landings(rules, action.body, &mut |_, landing| *slot = Some(landing));
    }
    for slot in &mut landings {
        let Some(Landing::State(end)) = slot else { continue };
        evaluator.load(end);
        match evaluator.arrival(rules) {
            Arrival::Broken => *slot = Some(Landing::Trap),
            Arrival::Forbidden => *slot = None,
            Arrival::Goal | Arrival::Open => {}
        }
    }
    landings
}

/// Each sequence of choices that a body can take, sorted, with a body that does only that.
fn ways(steps: &mut Steps, id: StepId, limits: &Limits) -> Result<Vec<(Vec<LabelId>, StepId)>, Stop> {
    limits.check()?;
    if !steps.reachable([id]).into_iter().any(|id| matches!(steps[id], Step::Choose { .. })) {
        return Ok(vec![(Vec::new(), id)]);
    }
    let mut found = Vec::new();
    match steps[id].clone() {
        Step::Choose { alternatives, .. } => {
            for one in alternatives {
                for (rest, then) in ways(steps, one.then, limits)? {
                    let body = steps.add(Step::Test { condition: one.offered, then, otherwise: StepId::ILLEGAL });
                    found.push(([&[one.label], &rest[..]].concat(), body));
                }
            }
        }
        Step::Test { condition, then, otherwise } => {
            let mut sides = std::collections::BTreeMap::new();
            for (side, branch) in [then, otherwise].into_iter().enumerate() {
                for (choices, body) in ways(steps, branch, limits)? {
                    sides.entry(choices).or_insert([StepId::ILLEGAL; 2])[side] = body;
                }
            }
            let test = |(choices, [then, otherwise]): (_, [_; 2])| {
                (choices, steps.add(Step::Test { condition, then, otherwise }))
            };
            found.extend(sides.into_iter().map(test));
        }
        Step::Observe { then, .. } => return ways(steps, then, limits),
        _ => unreachable!("only the belief class has secrets, and no other step leads to a choice"),
    }
    found.sort_unstable();
    Ok(found)
}
