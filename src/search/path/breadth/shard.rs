//! One share of a search's states: their keys in the order found, and a hash table of their numbers.

use std::ops::Range;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::search::path::kernel::hash;

pub const SHARDS: usize = 256;

/// Runs the body with `$words` known at compile time where it is small, so that keys are hashed and compared inline.
macro_rules! specialised {
    ($words:ident => $body:expr) => {
        specialised!($words => $body; 2, 3, 4)
    };
    ($words:ident => $body:expr; $($width:literal),*) => {
        match $words {
            $($width => {
                let $words = $width;
                $body
            })*
            _ => $body,
        }
    };
}

#[derive(Default)]
pub struct Shard {
    pub keys: Vec<u32>,
    index: HashTable<u32>,
    /// For each layer that has states here: the number of its first, and its own number.
    layers: Vec<(u32, u32)>,
}

impl Shard {
    /// The most that the index takes for each state, which is just after it has grown.
    pub const INDEX_BYTES: usize = 12;

    #[inline(always)]
    pub fn find(&self, key: &[u32], hash: u64) -> Option<u32> {
        self.index.find(hash, |&number| nth(&self.keys, key.len(), number) == key).copied()
    }

    pub fn layer_of(&self, number: u32) -> usize {
        self.layers[self.layers.partition_point(|&(first, _)| first <= number) - 1].1 as usize
    }

    /// Adds the keys that are new to this layer, and gives their numbers if there are any.
    pub fn absorb<'k>(
        &mut self,
        words: usize,
        incoming: impl Iterator<Item = &'k [u32]>,
        layer: usize,
    ) -> Option<Range<usize>> {
        let before = self.index.len();
        for keys in incoming.filter(|keys| !keys.is_empty()) {
            self.insert_all(words, keys);
        }
        if self.index.len() > before && self.layers.last().is_none_or(|&(_, last)| last != layer as u32) {
            self.layers.push((before as u32, layer as u32));
        }
        Some(before..self.index.len()).filter(|added| !added.is_empty())
    }

    /// Of these keys, the one that was stored first, and its layer.
    pub fn earliest<'k>(&self, words: usize, keys: &'k [u32]) -> Option<(usize, &'k [u32])> {
        let mut earliest = None;
        specialised!(words => for key in keys.chunks_exact(words) {
            if let Some(number) = self.find(key, hash(key)) && earliest.is_none_or(|(first, _)| number < first) {
                earliest = Some((number, key));
            }
        });
        earliest.map(|(number, key)| (self.layer_of(number), key))
    }

    fn insert_all(&mut self, words: usize, keys: &[u32]) {
        specialised!(words => for key in keys.chunks_exact(words) {
            if self.index.len() == self.index.capacity() {
                self.grow(words);
            }
            let (stored, next) = (&self.keys, self.index.len() as u32);
            let is_same = |&number: &u32| nth(stored, words, number) == key;
            let rehash = |&number: &u32| hash(nth(stored, words, number));
            if let Entry::Vacant(slot) = self.index.entry(hash(key), is_same, rehash) {
                slot.insert(next);
                self.keys.extend_from_slice(key);
            }
        })
    }

    /// Builds a larger index from the keys in order, where the table's own growth would visit them at random.
    #[inline(never)]
    fn grow(&mut self, words: usize) {
        let capacity = (2 * self.index.len()).max(14);
        self.index = HashTable::new();
        self.keys.reserve_exact(capacity * words - self.keys.len());
        let mut index = HashTable::with_capacity(capacity);
        specialised!(words => for (key, number) in self.keys.chunks_exact(words).zip(0..) {
            index.insert_unique(hash(key), number, |&number| hash(nth(&self.keys, words, number)));
        });
        self.index = index;
    }
}

/// The table itself uses the lowest bits of a hash and the highest seven.
#[inline(always)]
pub fn shard_of(hash: u64) -> usize {
    (hash >> 40) as usize % SHARDS
}

/// Appends each key to the buffer of its shard.
pub fn deal(words: usize, keys: &[u32], buffers: &mut [Vec<u32>]) {
    let buffers = &mut buffers[..SHARDS];
    specialised!(words => for key in keys.chunks_exact(words) {
        buffers[shard_of(hash(key))].extend_from_slice(key);
    })
}

#[inline(always)]
fn nth(keys: &[u32], words: usize, number: u32) -> &[u32] {
    &keys[number as usize * words..][..words]
}
