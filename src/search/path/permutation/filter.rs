//! A set of fingerprints that may claim too much but never too little: a Bloom filter with one word for each query.
//!
//! A fingerprint picks a word, and four bits in it. To insert it is to set those bits, and it may be in the set if all
//! four are set.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::slots;
use crate::limits::{Contents, Full, Limits, Reservation};
use crate::search::cpu;

const BITS_SET: u32 = 4;
/// The fingerprint's bits that pick one bit of a word.
const FIELD_BITS: u32 = u64::BITS.ilog2();
/// The fingerprint's lowest bits are its least random.
const FIRST_FIELD: u32 = 4;
const LEAST_BYTES: usize = 4096;

pub struct Filter {
    words: Box<[AtomicU64]>,
    _room: Reservation,
}

impl Filter {
    pub fn new(bytes: usize, limits: &Limits) -> Result<Self, Full> {
        let (words, room) = slots::zeroed(bytes.max(LEAST_BYTES) / size_of::<u64>(), limits)?;
        Ok(Self { words, _room: room })
    }

    #[inline]
    pub fn prefetch(&self, fingerprint: u64) {
        cpu::prefetch_far(self.words.as_ptr().wrapping_add(self.index(fingerprint)));
    }

    pub fn clear(&mut self) {
        self.words.iter_mut().for_each(|word| *word.get_mut() = 0);
    }

    /// `shared` says whether other threads may be inserting too.
    #[inline]
    pub fn insert(&self, fingerprint: u64, shared: bool) {
        let word = &self.words[self.index(fingerprint)];
        if shared {
            word.fetch_or(bits(fingerprint), Relaxed);
        } else {
            word.store(word.load(Relaxed) | bits(fingerprint), Relaxed);
        }
    }

    #[inline]
    pub fn may_hold(&self, fingerprint: u64) -> bool {
        !self.words[self.index(fingerprint)].load(Relaxed) & bits(fingerprint) == 0
    }

    #[inline]
    fn index(&self, fingerprint: u64) -> usize {
        slots::index(fingerprint, self.words.len())
    }
}

impl Contents for Filter {
    fn size(&self) -> usize {
        size_of_val(&*self.words)
    }

    fn copy_to(&self, first: usize, part: &mut [u8]) {
        let words = &self.words[first / size_of::<u64>()..];
        part.as_chunks_mut()
            .0
            .iter_mut()
            .zip(words)
            .for_each(|(bytes, word)| *bytes = word.load(Relaxed).to_le_bytes());
    }

    fn copy_from(&mut self, first: usize, part: &[u8]) {
        let words = &mut self.words[first / size_of::<u64>()..];
        words.iter_mut().zip(part.as_chunks().0).for_each(|(word, bytes)| *word.get_mut() = u64::from_le_bytes(*bytes));
    }
}

#[inline]
fn bits(fingerprint: u64) -> u64 {
    let bit = |field| 1u64.rotate_left((fingerprint >> (FIRST_FIELD + FIELD_BITS * field)) as u32);
    (0..BITS_SET).map(bit).fold(0, |bits, bit| bits | bit)
}
