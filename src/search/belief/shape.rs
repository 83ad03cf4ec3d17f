//! What can be read off the moves without playing them.

use crate::ir::{Step, StepId};
use crate::search::Problem;

#[derive(Clone, Copy, Debug, Default)]
pub struct Shape {
    /// A move can change the state by more than the `secret` symmetry that begins every move.
    pub changes: bool,
    pub chooses: bool,
    pub observes: bool,
    /// Of any move.
    pub least_cost: u64,
}

impl Shape {
    pub fn of(Problem { rules, symmetries, .. }: Problem<'_>) -> Self {
        let listed = rules.moves.iter().map(|action| (action.body, action.cost));
        let moves = listed.chain(rules.families.iter().map(|family| (family.body, family.cost)));
        let mut shape = Self { least_cost: moves.clone().map(|(_, cost)| cost).min().unwrap_or(1), ..Self::default() };
        let bodies = moves.map(|(body, _)| after_spin(&rules.steps, symmetries.blind, body));
        for step in rules.steps.reachable(bodies) {
            match &rules.steps[step] {
                Step::End(writes) => shape.changes |= !writes.is_empty(),
                Step::Orbit { .. } => shape.changes = true,
                Step::Choose { .. } => shape.chooses = true,
                Step::Observe { .. } => shape.observes = true,
                _ => {}
            }
        }
        shape
    }

    /// The player learns nothing but that play goes on.
    pub fn is_blindfold(self) -> bool {
        !self.observes && !self.chooses
    }
}

/// The first step of a move, after the `secret` symmetry if classes of states stand for that already.
pub fn after_spin(steps: &crate::ir::Steps, blind: Option<u32>, body: StepId) -> StepId {
    match &steps[body] {
        Step::Orbit { writes, symmetry, then } if writes.is_empty() && Some(*symmetry) == blind => *then,
        _ => body,
    }
}
