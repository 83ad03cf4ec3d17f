//! Ways from a start into the goal's shape that leave a position which the short loops can solve.

use rustc_hash::FxHashSet;

use super::super::sequences::{self, Action, Edge, Sequences, Word};
use super::graph::Graph;
use crate::analysis::group::{Group, Permutation};
use crate::search::engine::{End, Meter};

const MOST_ENTRIES: usize = 1 << 12;
/// It looks no further after this much work, nor at ways that are this much longer than the shortest.
const MOST_WORK: u64 = 10_000_000;
const LONGEST_DETOUR: usize = 64;

pub struct Entries<'e, 'm> {
    pub graph: &'e Graph,
    pub moves: &'e [Permutation],
    pub sequences: &'e Sequences,
    pub group: &'e Group,
    pub meter: &'e mut Meter<'m>,
}

struct Found {
    entries: Vec<(Word, Permutation)>,
    seen: FxHashSet<Permutation>,
    word: Word,
    deadline: u64,
}

impl Entries<'_, '_> {
    /// Each with the position that it leaves, the shortest first. `way` is one of the shortest from the shape.
    pub fn list(mut self, shape: u32, way: &[Action], position: &Permutation) -> Result<Vec<(Word, Permutation)>, End> {
        let deadline = self.meter.work + MOST_WORK;
        let mut found = Found { entries: Vec::new(), seen: FxHashSet::default(), word: way.to_vec(), deadline };
        // The order in which the automaton wants the moves may be illegal.
        self.arrive(position.then(&sequences::effect(self.moves, way)), &mut found);
        found.word.clear();
        for length in way.len()..way.len() + LONGEST_DETOUR {
            self.descend(shape, 0, position.clone(), length, &mut found)?;
        }
        Ok(found.entries)
    }

    fn descend(
        &mut self,
        shape: u32,
        context: u32,
        position: Permutation,
        left: usize,
        found: &mut Found,
    ) -> Result<(), End> {
        if found.entries.len() >= MOST_ENTRIES || self.meter.work > found.deadline {
            return Ok(());
        }
        self.meter.spend(1, position.len() as u64)?;
        if left == 0 {
            self.arrive(position, found);
            return Ok(());
        }
        let Self { graph, sequences, .. } = *self;
        let legal = &graph.shapes[shape as usize].edges;
        for &Edge { action, context } in &sequences.edges[context as usize] {
            let Ok(at) = legal.binary_search_by_key(&action, |&(action, _)| action) else { continue };
            let next = legal[at].1;
            // A loop of one move is for the later phases.
            if (graph.shapes[next as usize].distance as usize) < left && (left > 1 || shape != 0) {
                found.word.push(action);
                self.descend(next, context, position.then(&self.moves[action as usize]), left - 1, found)?;
                found.word.pop();
            }
        }
        Ok(())
    }

    fn arrive(&self, position: Permutation, found: &mut Found) {
        if self.group.contains(&position) && found.seen.insert(position.clone()) {
            found.entries.push((found.word.clone(), position));
        }
    }
}
