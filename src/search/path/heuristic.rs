//! What the searches on keys go by: one of the bounds that any state can be given from scratch, or nothing.

use crate::analysis::bounds::{self, Distances};
use crate::analysis::relaxation::{self, Relaxation};

/// In small operations.
const OPERATIONS_FOR_WORK: usize = 12;
/// In propositions that operators name.
const NAMES_FOR_WORK: u64 = 2;

#[derive(Clone, Copy)]
pub enum Heuristic<'h> {
    Blind,
    Distances(&'h Distances),
    Relaxation(&'h Relaxation),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// Or none, if those say nothing.
    Distances,
    Relaxation,
}

#[derive(Default)]
pub struct Workspace {
    distances: bounds::Workspace,
    relaxation: relaxation::Workspace,
    work: u64,
}

impl Heuristic<'_> {
    /// A lower bound, or `None` for a dead end.
    pub fn bound(self, state: &[u16], workspace: &mut Workspace) -> Option<u64> {
        match self {
            Self::Blind => Some(0),
            Self::Distances(distances) => {
                workspace.work += ((distances.work() + state.len()) / OPERATIONS_FOR_WORK) as u64;
                distances.at(state, &mut workspace.distances)
            }
            Self::Relaxation(relaxation) => relaxation.bound(state, &mut workspace.relaxation),
        }
    }

    /// The same, but it need be no bound.
    pub fn estimate(self, state: &[u16], workspace: &mut Workspace) -> Option<u64> {
        match self {
            Self::Relaxation(relaxation) => relaxation.estimate(state, &mut workspace.relaxation).map(u64::from),
            _ => self.bound(state, workspace),
        }
    }

    /// The work that was done in the workspace since it was last asked.
    pub fn take_work(self, workspace: &mut Workspace) -> u64 {
        let size = if let Self::Relaxation(relaxation) = self { relaxation.size as u64 } else { 0 };
        std::mem::take(&mut workspace.work) + std::mem::take(&mut workspace.relaxation.passes) * size / NAMES_FOR_WORK
    }
}
