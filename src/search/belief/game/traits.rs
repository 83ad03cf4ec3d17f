//! What can be read off the moves without playing them.

use crate::ir::{Step, StepId, Steps};
use crate::search::Problem;

#[derive(Clone, Copy, Debug, Default)]
pub struct MoveTraits {
    /// A move can change the state by more than the `secret` symmetry that begins every move.
    pub changes: bool,
    pub chooses: bool,
    pub observes: bool,
    /// A move has a `secret`, other than that symmetry.
    pub picks: bool,
    /// Of any move.
    pub least_cost: u64,
}

impl MoveTraits {
    /// Of the moves of the declarations that are `wanted`.
    pub fn of(Problem { rules, symmetries, .. }: Problem<'_>, wanted: impl Fn(u32) -> bool) -> Self {
        let listed = rules.moves.iter().map(|action| (action.declaration, action.body, action.cost));
        let unlisted = rules.families.iter().map(|family| (family.declaration, family.body, family.cost));
        let moves = listed.chain(unlisted).filter(|&(declaration, ..)| wanted(declaration));
        let least_cost = moves.clone().map(|(.., cost)| cost).min().unwrap_or(1);
        let mut traits = Self { least_cost, ..Self::default() };
        let bodies = moves.map(|(_, body, _)| after_spin(&rules.steps, symmetries.blind, body));
        for step in rules.steps.reachable(bodies) {
            match &rules.steps[step] {
                Step::End(writes) => traits.changes |= !writes.is_empty(),
                Step::Orbit { .. } => (traits.changes, traits.picks) = (true, true),
                Step::Secret { .. } => traits.picks = true,
                Step::Choose { .. } => traits.chooses = true,
                Step::Observe { .. } => traits.observes = true,
                _ => {}
            }
        }
        traits
    }

    /// The player learns nothing but that play goes on.
    pub fn is_blindfold(self) -> bool {
        !self.observes && !self.chooses
    }
}

/// The first step of a move, after the `secret` symmetry if classes of states stand for that already.
pub fn after_spin(steps: &Steps, blind: Option<u32>, body: StepId) -> StepId {
    match &steps[body] {
        Step::Orbit { writes, symmetry, then } if writes.is_empty() && Some(*symmetry) == blind => *then,
        _ => body,
    }
}
