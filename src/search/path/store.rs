//! The keys that one best-first search has seen, numbered, each with the one that it came from.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use crate::search::cpu;

/// What a key takes besides itself, in the store and in a queue, with room for those to grow.
const ENTRY_BYTES: usize = 48;

pub struct Store<T> {
    width: usize,
    keys: Vec<T>,
    /// A root is its own.
    pub parents: Vec<u32>,
    /// Each number with half of its key's hash, so that neither growing nor a miss reads a key.
    index: HashTable<(u32, u32)>,
}

impl<T: Copy + Eq + Hash> Store<T> {
    pub fn new(width: usize) -> Self {
        Self { width, keys: Vec::new(), parents: Vec::new(), index: HashTable::new() }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    ///  Once the numbers run short it is more than any limit.
    pub fn bytes(&self) -> usize {
        let own = self.len() * ENTRY_BYTES + size_of_val(&self.keys[..]) * 3 / 2;
        if self.len() > i32::MAX as usize { usize::MAX / 4 } else { own }
    }

    pub fn key(&self, number: u32) -> &[T] {
        &self.keys[number as usize * self.width..][..self.width]
    }

    /// Starts to fetch what looking for this key will need.
    pub fn prefetch(&self, key: &[T]) {
        let slot = self.index.get_bucket(spread(tag(key)) as usize & (self.index.num_buckets() - 1));
        cpu::prefetch(slot.map_or(std::ptr::null(), std::ptr::from_ref));
    }

    pub fn find(&self, key: &[T]) -> Option<u32> {
        let tag = tag(key);
        self.index.find(spread(tag), |&(number, other)| other == tag && self.key(number) == key).map(|entry| entry.0)
    }

    /// Gives its number, and whether it is new. Only then is the parent noted.
    pub fn add(&mut self, key: &[T], parent: Option<u32>) -> (u32, bool) {
        let Self { width, keys, parents, index } = self;
        let tag = tag(key);
        let is_same =
            |&(number, other): &(u32, u32)| other == tag && keys[number as usize * *width..][..*width] == *key;
        match index.entry(spread(tag), is_same, |&(_, tag)| spread(tag)) {
            Entry::Occupied(known) => (known.get().0, false),
            Entry::Vacant(slot) => {
                let number = parents.len() as u32;
                slot.insert((number, tag));
                keys.extend_from_slice(key);
                parents.push(parent.unwrap_or(number));
                (number, true)
            }
        }
    }

    /// The keys from one back to its root.
    pub fn chain(&self, last: u32) -> Vec<&[T]> {
        let parent = |&number: &u32| Some(self.parents[number as usize]).filter(|&parent| parent != number);
        std::iter::successors(Some(last), parent).map(|number| self.key(number)).collect()
    }
}

fn tag<T: Hash>(key: &[T]) -> u32 {
    FxBuildHasher.hash_one(key) as u32
}

fn spread(tag: u32) -> u64 {
    u64::from(tag).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
