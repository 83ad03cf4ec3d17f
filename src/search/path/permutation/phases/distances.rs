//! A map from fingerprints to small distances, in one word each, whose slots can be fetched ahead of time.

use super::super::slots;
use crate::limits::{Full, Limits, Reservation};
use crate::search::cpu;

/// A slot's low bits hold one more than the distance, so that an empty slot is 0.
const DISTANCE: u64 = 0xff;
pub const FARTHEST: u8 = u8::MAX - 1;
const LEAST_SLOTS: usize = 64;

pub struct Distances {
    slots: Box<[u64]>,
    len: usize,
    _room: Reservation,
}

impl Distances {
    pub fn with_capacity(capacity: usize, limits: &Limits) -> Result<Self, Full> {
        let (slots, room) = slots::zeroed(LEAST_SLOTS + capacity * 3 / 2, limits)?;
        Ok(Self { slots, len: 0, _room: room })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Makes room for so many more.
    pub fn reserve(&mut self, more: usize, limits: &Limits) -> Result<(), Full> {
        if (self.len + more) * 5 > self.slots.len() * 4 {
            let mut larger = Self::with_capacity((self.len + more).max(self.len * 3 / 2), limits)?;
            for &slot in self.slots.iter().filter(|&&slot| slot != 0) {
                larger.insert(slot, (slot & DISTANCE) as u8 - 1);
            }
            *self = larger;
        }
        Ok(())
    }

    #[inline]
    pub fn prefetch(&self, fingerprint: u64) {
        cpu::prefetch_far(self.slots.as_ptr().wrapping_add(self.home(fingerprint)));
    }

    #[inline]
    pub fn get(&self, fingerprint: u64) -> Option<u8> {
        ((self.slots[self.find(fingerprint)] & DISTANCE) as u8).checked_sub(1)
    }

    /// Says whether it was new. There must be room.
    #[inline]
    pub fn insert(&mut self, fingerprint: u64, distance: u8) -> bool {
        let slot = &mut self.slots[self.find(fingerprint)];
        let is_new = *slot == 0;
        if is_new {
            *slot = significant(fingerprint) | (u64::from(distance) + 1);
            self.len += 1;
        }
        is_new
    }

    /// Only the bits that are [`significant`].
    pub fn fingerprints(&self) -> impl Iterator<Item = u64> {
        self.slots.iter().filter(|&&slot| slot != 0).map(|&slot| significant(slot))
    }

    #[inline]
    fn find(&self, fingerprint: u64) -> usize {
        let mut at = self.home(fingerprint);
        while self.slots[at] != 0 && significant(self.slots[at] ^ fingerprint) != 0 {
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        at
    }

    #[inline]
    fn home(&self, fingerprint: u64) -> usize {
        slots::index(significant(fingerprint), self.slots.len())
    }
}

/// The bits of a fingerprint that are kept.
#[inline]
pub fn significant(fingerprint: u64) -> u64 {
    fingerprint & !DISTANCE
}
