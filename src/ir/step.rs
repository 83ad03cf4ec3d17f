//! The body of a move, as a hash-consed decision graph.
//!
//! Every expression reads the state as it was when the move began, or just after the latest `Orbit`.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::expr::NODE_BYTES;
use super::{ExprId, LabelId, PlaceId, Sight};

/// Steps always have greater ids than those that follow them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepId(pub u32);

impl StepId {
    pub const WIN: Self = Self(0);
    pub const ILLEGAL: Self = Self(1);
    pub const TRAP: Self = Self(2);
}

/// A parallel assignment, sorted by place, without the places that keep their value. Each expression gives a position,
/// which is inside the domain wherever the tests before it pass.
pub type Writes = Box<[(PlaceId, ExprId)]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// The move ends. `never` and the goal are then still to be tested.
    End(Writes),
    Win,
    /// A failed `require`, `take` or `agree`.
    Illegal,
    /// A fault in the puzzle, such as an index out of range. It is an error only if play from the start meets it.
    Trap,
    /// The player is not told which way this goes.
    Test {
        condition: ExprId,
        then: StepId,
        otherwise: StepId,
    },
    Observe {
        sight: Sight,
        then: StepId,
    },
    /// The player sees which `site` asks, but not what is on offer. With nothing on offer the move is illegal.
    Choose {
        site: u32,
        alternatives: Box<[Alternative]>,
    },
    /// With nothing on offer this is a fault, like `Trap`.
    Secret {
        alternatives: Box<[Alternative]>,
    },
    /// Applies `writes`, and then any element of the group that the claims of this `symmetry` declaration generate.
    Orbit {
        writes: Writes,
        symmetry: u32,
        then: StepId,
    },
}

/// No two alternatives of one step have the same label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alternative {
    pub label: LabelId,
    pub offered: ExprId,
    /// How many times a `secret` lists it, where it is offered. For a `choose` it is 1, which is `ExprId::TRUE`.
    pub times: ExprId,
    pub then: StepId,
}

impl Step {
    /// The expressions that this step itself reads.
    pub fn exprs(&self) -> Vec<ExprId> {
        match self {
            Self::Win | Self::Illegal | Self::Trap => Vec::new(),
            Self::End(writes) | Self::Orbit { writes, .. } => writes.iter().map(|&(_, value)| value).collect(),
            Self::Test { condition, .. } => vec![*condition],
            Self::Observe { sight, .. } => sight.parts.to_vec(),
            Self::Choose { alternatives, .. } | Self::Secret { alternatives } => {
                let repeats = alternatives.iter().map(|one| one.times).filter(|&times| times != ExprId::TRUE);
                alternatives.iter().map(|alternative| alternative.offered).chain(repeats).collect()
            }
        }
    }

    pub fn successors(&self) -> impl Iterator<Item = StepId> + '_ {
        let (head, tail): ([Option<StepId>; 2], &[Alternative]) = match self {
            Self::End(_) | Self::Win | Self::Illegal | Self::Trap => ([None, None], &[]),
            Self::Test { then, otherwise, .. } => ([Some(*then), Some(*otherwise)], &[]),
            Self::Observe { then, .. } | Self::Orbit { then, .. } => ([Some(*then), None], &[]),
            Self::Choose { alternatives, .. } | Self::Secret { alternatives } => ([None, None], alternatives),
        };
        head.into_iter().flatten().chain(tail.iter().map(|alternative| alternative.then))
    }
}

#[derive(Clone, Debug)]
pub struct Steps {
    nodes: Vec<Step>,
    index: HashTable<(u64, StepId)>,
    bytes: usize,
}

impl PartialEq for Steps {
    fn eq(&self, other: &Self) -> bool {
        self.nodes == other.nodes
    }
}

impl Default for Steps {
    fn default() -> Self {
        let mut steps = Self { nodes: Vec::new(), index: HashTable::new(), bytes: 0 };
        for step in [Step::Win, Step::Illegal, Step::Trap] {
            steps.add(step);
        }
        steps
    }
}

impl std::ops::Index<StepId> for Steps {
    type Output = Step;

    fn index(&self, id: StepId) -> &Step {
        &self.nodes[id.0 as usize]
    }
}

impl Steps {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Roughly, the bytes in the steps.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn add(&mut self, step: Step) -> StepId {
        match step {
            Step::Test { condition: ExprId::TRUE, then, .. } => return then,
            Step::Test { condition: ExprId::FALSE, otherwise, .. } => return otherwise,
            Step::Test { then, otherwise, .. } if then == otherwise => return then,
            _ => {}
        }
        let hash = FxBuildHasher.hash_one(&step);
        if let Some(&(_, id)) = self.index.find(hash, |&(other, id)| other == hash && self[id] == step) {
            return id;
        }
        let id = StepId(self.nodes.len() as u32);
        self.bytes += NODE_BYTES
            + match &step {
                Step::End(writes) | Step::Orbit { writes, .. } => size_of_val(&**writes),
                Step::Choose { alternatives, .. } | Step::Secret { alternatives } => size_of_val(&**alternatives),
                _ => 0,
            };
        self.nodes.push(step);
        self.index.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        id
    }

    /// The roots and all that can follow them, last steps first.
    pub fn reachable(&self, roots: impl IntoIterator<Item = StepId>) -> Vec<StepId> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<StepId> = roots.into_iter().filter(|&root| seen.insert(root)).collect();
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(self[id].successors().filter(|&successor| seen.insert(successor)));
            next += 1;
        }
        found.sort_unstable();
        found
    }
}
