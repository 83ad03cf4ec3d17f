//! Splits a pass into tasks by its first moves. The split depends on no table, so that a checkpoint can rest on it.

use itertools::Itertools;

use super::sequences::{Edge, Word};
use super::tokens::{Spot, applied};

use super::walk::Branching;
use crate::search::digest;

/// The first moves of the sequences that one task walks.
pub struct Opening {
    pub prefix: Word,
    /// After the prefix, and before the move of the edge.
    pub position: Vec<Spot>,
    pub edge: Edge,
    /// In the table's steps.
    pub left: u64,
}

impl Opening {
    pub fn digest(&self) -> u64 {
        digest::hash(self.prefix.iter().copied().chain([self.edge.action]))
    }

    /// Those that are one move longer, if there is more to walk.
    fn longer(&self, branching: Branching<'_>) -> Option<Vec<Self>> {
        let Branching { tokens, moves, costs, .. } = branching;
        let Edge { action, context } = self.edge;
        let map = &moves[action as usize];
        let left = self.left.checked_sub(costs[action as usize])?;
        (left > 0 && tokens.permits(&self.position, map)).then(|| {
            let prefix = [&self.prefix[..], &[action]].concat();
            after(branching, &prefix, &applied(&self.position, map).collect_vec(), context, left)
        })
    }
}

/// At least so many if there can be, in the order of the moves.
pub fn openings(branching: Branching<'_>, start: &[Spot], steps: u64, wanted: usize) -> Vec<Opening> {
    let mut tasks = after(branching, &Word::new(), start, 0, steps);
    let mut can_split = true;
    while tasks.len() < wanted && std::mem::take(&mut can_split) {
        for task in std::mem::take(&mut tasks) {
            let longer = task.longer(branching);
            can_split |= longer.is_some();
            tasks.extend(longer.unwrap_or_else(|| vec![task]));
        }
    }
    tasks
}

fn after(branching: Branching<'_>, prefix: &Word, position: &[Spot], context: u32, left: u64) -> Vec<Opening> {
    let edges = branching.sequences.edges[context as usize].iter();
    edges.map(|&edge| Opening { prefix: prefix.clone(), position: position.to_vec(), edge, left }).collect()
}
