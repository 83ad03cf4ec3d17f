//! States as keys: each place is a bit field, the first place lowest, in as few 32-bit words as hold them.

use std::ops::Range;

use smallvec::SmallVec;

use crate::ir::PlaceId;

pub type Key = SmallVec<[u32; 4]>;

#[derive(Clone, Debug)]
pub struct Layout {
    pub widths: Vec<u32>,
    offsets: Vec<u32>,
    pub words: usize,
    /// The bit that is set in the key of a game ended by `win`, and in no state's.
    won_bit: Option<u32>,
}

/// The bits of a field that lie in one word.
pub struct Part {
    pub word: u32,
    pub shift: u32,
    pub mask: u32,
    /// How many of the field's bits lie in the word before.
    pub below: u32,
}

impl Layout {
    /// A place given size 1 takes no room, and reads as 0.
    pub fn new(domain_sizes: impl Iterator<Item = usize>, can_win: bool) -> Self {
        let widths: Vec<u32> = domain_sizes.map(|size| size.next_power_of_two().ilog2()).collect();
        let offsets = widths.iter().scan(0, |next, width| Some(std::mem::replace(next, *next + width))).collect();
        let bits: u32 = widths.iter().sum();
        let words = (bits + u32::from(can_win)).div_ceil(32).max(2) as usize;
        Self { widths, offsets, words, won_bit: can_win.then_some(bits) }
    }

    pub fn pack(&self, state: &[u16], out: &mut Vec<u32>) {
        let end = out.len() + self.words;
        let mut waiting = 0u64;
        let mut bits = 0;
        for (&position, &width) in state.iter().zip(&self.widths) {
            waiting |= u64::from(position) << bits;
            bits += width;
            if bits >= 32 {
                out.push(waiting as u32);
                waiting >>= 32;
                bits -= 32;
            }
        }
        out.push(waiting as u32);
        out.resize(end, 0);
    }

    pub fn unpack(&self, key: &[u32], state: &mut Vec<u16>) {
        state.clear();

        let mut words = key.iter();
        let mut waiting = 0u64;
        let mut bits = 0;
        state.extend(self.widths.iter().map(|&width| {
            if bits < width {
                waiting |= u64::from(words.next().copied().unwrap_or(0)) << bits;
                bits += 32;
            }
            let position = waiting & ((1 << width) - 1);
            waiting >>= width;
            bits -= width;
            position as u16
        }));
    }

    #[inline(always)]
    pub fn get(&self, key: &[u32], place: PlaceId) -> u16 {
        let offset = self.offsets[place as usize];
        let word = |number: u32| u64::from(key.get(number as usize).copied().unwrap_or(0));
        (((word(offset / 32) | word(offset / 32 + 1) << 32) >> (offset % 32))
            & ((1 << self.widths[place as usize]) - 1)) as u16
    }

    /// Fills a field that is 0.
    #[inline]
    pub fn put(&self, key: &mut [u32], place: PlaceId, position: u16) {
        let offset = self.offsets[place as usize];
        let bits = u64::from(position) << (offset % 32);
        for (word, part) in key[offset as usize / 32..].iter_mut().zip([bits as u32, (bits >> 32) as u32]) {
            *word |= part;
        }
    }

    /// The numbers of the bits of a place's field.
    pub fn bits(&self, place: PlaceId) -> Range<u32> {
        self.offsets[place as usize]..self.offsets[place as usize] + self.widths[place as usize]
    }

    /// A field may lie across two words.
    pub fn parts(&self, place: PlaceId) -> impl Iterator<Item = Part> + use<> {
        let Range { start, end } = self.bits(place);
        let boundary = (start / 32 + 1) * 32;
        let parts = [start..end.min(boundary), boundary..end].into_iter().filter(|bits| !bits.is_empty());
        parts.map(move |bits| Part {
            word: bits.start / 32,
            shift: bits.start % 32,
            mask: (1 << bits.len()) - 1,
            below: bits.start - start,
        })
    }

    /// The numbers of the keys that are not won games.
    pub fn number_states(&self, keys: &[u32], numbers: &mut Vec<u32>) {
        numbers.clear();
        numbers.extend(
            keys.chunks_exact(self.words).zip(0..).filter(|(key, _)| !self.is_won(key)).map(|(_, number)| number),
        );
    }

    pub fn can_win(&self) -> bool {
        self.won_bit.is_some()
    }

    pub fn pack_won(&self, out: &mut Vec<u32>) {
        let bit = self.won_bit.expect("a move wins only if the layout allows for it");
        out.extend((0..self.words as u32).map(|word| u32::from(word == bit / 32) << (bit % 32)));
    }

    #[inline]
    pub fn is_won(&self, key: &[u32]) -> bool {
        self.won_bit.is_some_and(|bit| key[bit as usize / 32] >> (bit % 32) & 1 == 1)
    }
}

/// Every bit of the result depends on every bit of the key.
#[inline(always)]
pub fn hash(key: &[u32]) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let join = |pair: &[u32]| u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32;
    let mixed = key.chunks(2).fold(0x243f_6a88_85a3_08d3, |sum, pair| fold(sum ^ join(pair), 0x9e37_79b9_7f4a_7c15));
    if key.len() <= 2 { fold(mixed, 0xd6e8_feb8_6659_fd93) } else { mixed }
}
