//! What a move leaves of the set that it was last played from.
//!
//! A player who learns nothing may need thousands of moves, and then repeats a few on sets that are nearly the same. So
//! the image is mended for the items that came and went, not built again.

use super::arena::Legality;
use super::transitions::{ILLEGAL, Parts, Transitions};
use crate::search::belief::set::{self, Word};
use crate::search::bits::bits;

/// The words that are compared in one unit of work.
const WORDS_PER_WORK: usize = 2;

pub struct Image {
    /// A mask for each block of items, and for each block of slots.
    source: Vec<u32>,
    masks: Vec<u32>,
    /// How many items of the source lead to each slot, to an illegal play and to a fault.
    counts: Vec<u32>,
    refusals: [u32; 2],
    words: Vec<Word>,
}

impl Image {
    pub fn new(table: &Transitions) -> Self {
        let slots = table.signals.len() << table.shift;
        Self {
            source: Vec::new(),
            masks: vec![0; slots / 32],
            counts: vec![0; slots],
            refusals: [0; 2],
            words: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.counts[..]) + size_of_val(&self.masks[..]) + size_of_val(&self.source[..])
    }

    /// As [`Transitions::split`], but it gives the work.
    pub fn split(&mut self, table: &Transitions, set: &[Word], parts: &mut Parts) -> (Legality, u64) {
        let blocks = set.last().map_or(0, |&word| set::block(word) as usize + 1).max(self.source.len());
        self.source.resize(blocks, 0);
        let mut work = ((blocks + self.masks.len()) / WORDS_PER_WORK) as u64;
        let mut words = set.iter().peekable();
        for block in 0..blocks {
            let mask = words.next_if(|&&word| set::block(word) as usize == block).map_or(0, |&word| word as u32);
            for bit in bits((std::mem::replace(&mut self.source[block], mask) ^ mask).into()) {
                table.all_slots((32 * block + bit) as u32, |slot| {
                    self.count(slot, if mask >> bit & 1 == 1 { 1 } else { -1 });
                    work += 1;
                    true
                });
            }
        }
        parts.clear();
        for (&signal, masks) in table.signals.iter().zip(self.masks.chunks(1 << table.shift >> 5)) {
            self.words.clear();
            self.words
                .extend((0..).zip(masks).filter(|(_, mask)| **mask != 0).map(|(block, &mask)| set::word(block, mask)));
            if !self.words.is_empty() {
                parts.push(signal, &self.words);
            }
        }
        let legality = match self.refusals {
            [0, 0] => Legality::Legal,
            [_, 0] => Legality::Illegal,
            _ => Legality::Fault,
        };
        (legality, work)
    }

    #[inline]
    fn count(&mut self, slot: u32, change: i32) {
        if let Some(refusal) = slot.checked_sub(ILLEGAL) {
            self.refusals[refusal as usize] = self.refusals[refusal as usize].wrapping_add_signed(change);
            return;
        }
        let count = &mut self.counts[slot as usize];
        *count = count.wrapping_add_signed(change);
        let mask = &mut self.masks[slot as usize / 32];
        *mask = *mask & !(1 << (slot % 32)) | u32::from(*count > 0) << (slot % 32);
    }
}
