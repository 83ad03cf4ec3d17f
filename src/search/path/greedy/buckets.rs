//! The queue of best-first search.
//!
//! States wait in buckets, by how far they seem from the goal. Every other turn goes to the best bucket, and the rest go round
//! them all, so that progress which was made too soon is not a trap. A bucket first gives its most *novel* states: those in which
//! some place holds a value that it has seldom held in that bucket. That is the way off a plateau.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashMap;

use super::Prospect;
use crate::analysis::group::Pairs;

/// With more pairs of a rank and a fact than this, no further state counts as novel.
const MOST_NOTED: usize = 1 << 22;

pub struct Buckets {
    heaps: BTreeMap<u32, BinaryHeap<Reverse<Waiting>>>,
    pairs: Pairs,
    /// For each rank, how many of its states have had each fact.
    noted: FxHashMap<u32, Vec<u16>>,
    turns: u64,
    last_in_round: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Waiting {
    /// The logarithm of how often its rarest fact had been seen.
    familiarity: u32,
    tie_break: u32,
    pub depth: u32,
    pub number: u32,
}

impl Buckets {
    pub fn new(pairs: Pairs) -> Self {
        Self { heaps: BTreeMap::new(), pairs, noted: FxHashMap::default(), turns: 0, last_in_round: 0 }
    }

    pub fn push(&mut self, Prospect { rank, tie_break }: Prospect, state: &[u16], depth: u32, number: u32) {
        let mut rarest = u16::MAX;
        if self.noted.len() * self.pairs.degree() <= MOST_NOTED {
            let noted = self.noted.entry(rank).or_insert_with(|| vec![0; self.pairs.degree()]);
            for (&value, place) in state.iter().zip(0..) {
                let count = &mut noted[self.pairs.point(place, value) as usize];
                *count = count.saturating_add(1);
                rarest = rarest.min(*count);
            }
        }
        self.heaps.entry(rank).or_default().push(Reverse(Waiting {
            familiarity: rarest.ilog2(),
            tie_break,
            depth,
            number,
        }));
    }

    /// A state that is as good as solved.
    pub fn solved(&self) -> Option<u32> {
        Some(self.heaps.get(&Prospect::SOLVED.rank)?.peek()?.0.number)
    }

    pub fn pop(&mut self) -> Option<Waiting> {
        let mut rank = *self.heaps.keys().next()?;
        self.turns += 1;
        if self.turns.is_multiple_of(2) {
            let later = self.heaps.range(self.last_in_round.saturating_add(1)..).next();
            rank = later.map_or(rank, |(&rank, _)| rank);
            self.last_in_round = rank;
        }
        let heap = self.heaps.get_mut(&rank)?;
        let Reverse(waiting) = heap.pop()?;
        if heap.is_empty() {
            self.heaps.remove(&rank);
        }
        Some(waiting)
    }
}
