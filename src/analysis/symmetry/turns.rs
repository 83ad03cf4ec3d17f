//! How symmetries act on the steps of a path, where each way to choose is a step of its own.

use super::trial::{Trial, Verdict};
use super::{Generator, Symmetries, structure::Structure};
use crate::analysis::group::Group;
use crate::ir::{LabelId, Move, Rules, Start, Step, StepId, Steps, Turn};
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
        // Only a trial finds all the turns that have equal effect, of which the k-th must go to the k-th.
        let claims = Vec::from_iter(0..unfolded.claims.len());
        let start = [Start { seen: Vec::new(), state: start.to_vec() }];
        let verdicts = if claims.is_empty() {
            Vec::new()
        } else {
            Trial::new(&unfolded, &start, None, limits).exhaust(&claims)?
        };
        let mut structure = Structure::new(&unfolded, limits);
        let mut generators = Vec::new();
        for ((claim, verdict), generator) in verdicts.into_iter().enumerate().zip(&self.generators) {
            let moves = match verdict {
                Verdict::Holds(moves) => Some(moves),
                _ if turns.iter().all(|turn| turn.choices.is_empty()) && turns.len() == rules.moves.len() => {
                    Some(generator.moves.clone())
                }
                _ => structure.prove(claim, None)?.map(|proof| proof.moves),
            };
            let Some(moves) = moves else { return Ok(None) };
            generators.push(Generator { claim, moves, ..generator.clone() });
        }
        let group = Self { generators, ..Self::default() }.fixing(&unfolded, &start[0].state, limits)?;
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
