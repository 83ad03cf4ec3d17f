//! States as keys: each place is a bit field, the first place lowest, in as few 32-bit words as hold them.

use smallvec::SmallVec;

pub type Key = SmallVec<[u32; 4]>;

#[derive(Clone, Debug)]
pub struct Layout {
    pub widths: Vec<u32>,
    offsets: Vec<u32>,
    pub words: usize,
    /// The bit that is set in the key of a game ended by `win`, and in no state's.
    won_bit: Option<u32>,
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
        self.unpack_onto(key, state);
    }

    pub fn unpack_onto(&self, key: &[u32], state: &mut Vec<u16>) {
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

    /// Flips these bits of one place's field.
    #[inline]
    pub fn toggle(&self, key: &mut [u32], place: usize, change: u16) {
        let offset = self.offsets[place];
        let bits = u64::from(change) << (offset % 32);
        for (word, part) in key[offset as usize / 32..].iter_mut().zip([bits as u32, (bits >> 32) as u32]) {
            *word ^= part;
        }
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
