//! The positions that one search has seen, numbered, each with the one that it came from.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::expander::MEMO_BYTES;
use crate::analysis::pushing::Cell;

/// What a position takes besides its key, in the store and in a queue, with room for those to grow.
const POSITION_BYTES: usize = 48;

pub struct Store {
    width: usize,
    keys: Vec<Cell>,
    /// A root is its own.
    pub parents: Vec<u32>,
    /// Each number with half of its key's hash, so that neither growing nor a miss reads a key.
    index: HashTable<(u32, u32)>,
}

impl Store {
    pub fn new(tokens: usize) -> Self {
        Self { width: tokens + 1, keys: Vec::new(), parents: Vec::new(), index: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// With the memos of its expander, which grow with it. Once the numbers run short it is more than any limit.
    pub fn bytes(&self) -> usize {
        let own = self.len() * POSITION_BYTES + size_of_val(&self.keys[..]) * 3 / 2;
        if self.len() > i32::MAX as usize { usize::MAX / 4 } else { own + own.min(MEMO_BYTES) }
    }

    pub fn key(&self, position: u32) -> &[Cell] {
        &self.keys[position as usize * self.width..][..self.width]
    }

    pub fn find(&self, key: &[Cell]) -> Option<u32> {
        let tag = tag(key);
        self.index
            .find(spread(tag), |&(position, other)| other == tag && self.key(position) == key)
            .map(|entry| entry.0)
    }

    /// Gives its number, and whether it is new. Only then is the parent noted.
    pub fn add(&mut self, key: &[Cell], parent: Option<u32>) -> (u32, bool) {
        let Self { width, keys, parents, index } = self;
        let tag = tag(key);
        let is_same =
            |&(position, other): &(u32, u32)| other == tag && keys[position as usize * *width..][..*width] == *key;
        match index.entry(spread(tag), is_same, |&(_, tag)| spread(tag)) {
            Entry::Occupied(known) => (known.get().0, false),
            Entry::Vacant(slot) => {
                let position = parents.len() as u32;
                slot.insert((position, tag));
                keys.extend_from_slice(key);
                parents.push(parent.unwrap_or(position));
                (position, true)
            }
        }
    }

    /// The keys from a position back to its root.
    pub fn chain(&self, last: u32) -> Vec<&[Cell]> {
        let parent = |&position: &u32| Some(self.parents[position as usize]).filter(|&parent| parent != position);
        std::iter::successors(Some(last), parent).map(|position| self.key(position)).collect()
    }
}

fn tag(key: &[Cell]) -> u32 {
    FxBuildHasher.hash_one(key) as u32
}

fn spread(tag: u32) -> u64 {
    u64::from(tag).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
