//! A hash of a position that symmetric positions share, without finding a canonical form.
//!
//! Each spot has a row of four-bit lanes, one for each symmetry: a random number for the spot's image under it. The exclusive
//! or of a position's rows hashes all its images at once, and a symmetry only reorders the lanes. The lanes are then mixed
//! and added, which forgets their order and leaves some 40 bits. With few symmetries each has several lanes.
//!
//! To invert a position is a map of spots too, so a position and its inverse share a fingerprint in the same way.

use std::hash::{Hash, Hasher};

use super::tokens::{MOST_SYMMETRIES, Spot, SpotMap, Tokens, applied};
use crate::limits::{Instructions, Limits};
use crate::search::cpu;

const LANES: usize = 2 * MOST_SYMMETRIES;
const LANE_BITS: usize = 4;
/// A lane is mixed by looking it up in so many tables. Their entries are small, so that four can be added in a byte, and
/// each table's sum has so many bits of the result.
const TABLES: usize = 5;
const ENTRY_LIMIT: u8 = 64;
const SUM_BITS: usize = 13;

/// One line of the processor's cache.
#[derive(Clone, Copy, Hash)]
#[repr(align(64))]
struct Row([u8; LANES / 2]);

pub struct Fingerprints {
    rows: Vec<Row>,
    tables: [[u8; 1 << LANE_BITS]; TABLES],
    /// What the two lanes of a byte add to the sums.
    by_byte: Vec<u64>,
    kernel: Instructions,
}

impl Fingerprints {
    pub fn new(tokens: &Tokens, limits: &Limits) -> Self {
        let mut images = tokens.symmetries.clone();
        if let Some(inversion) = &tokens.inversion {
            images.extend(tokens.symmetries.iter().map(|symmetry| applied(symmetry, inversion).collect()));
        }
        let mut rows = vec![Row([0; LANES / 2]); tokens.spots];
        let mut rng = fastrand::Rng::with_seed(1);
        for copy in 0..LANES / images.len() {
            let numbers: Vec<u8> = (0..tokens.spots).map(|_| rng.u8(..1 << LANE_BITS)).collect();
            for (map, lane) in images.iter().zip(copy * images.len()..) {
                for (row, &image) in rows.iter_mut().zip(map) {
                    row.0[lane / 2] |= numbers[image as usize] << (lane % 2 * LANE_BITS);
                }
            }
        }
        let tables = [(); TABLES].map(|()| std::array::from_fn(|_| rng.u8(..ENTRY_LIMIT)));
        let of_lane = |lane: usize| {
            let parts = tables.iter().zip(0..).map(|(table, number)| u64::from(table[lane]) << (number * SUM_BITS));
            parts.fold(0, u64::wrapping_add)
        };
        let by_byte =
            (0..=u8::MAX as usize).map(|byte| of_lane(byte & 0xf).wrapping_add(of_lane(byte >> LANE_BITS))).collect();
        Self { rows, tables, by_byte, kernel: cpu::instructions(limits) }
    }

    /// The fingerprint of a position after a move, which need not be made.
    #[inline]
    pub fn after(&self, position: &[Spot], action: &SpotMap) -> u64 {
        let sums = match self.kernel {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `cpu::instructions` only names kernels that this CPU has.
            Instructions::Avx2 | Instructions::Avx512 => unsafe { avx2::sums(self, position, action) },
            _ => self.sums(position, action),
        };
        let mixed = (sums ^ sums >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
    }

    fn sums(&self, position: &[Spot], action: &[Spot]) -> u64 {
        let mut total = [0; LANES / 2];
        for spot in applied(position, action) {
            total.iter_mut().zip(&self.rows[spot as usize].0).for_each(|(total, part)| *total ^= part);
        }
        total.iter().fold(0, |sums, &byte| sums.wrapping_add(self.by_byte[byte as usize]))
    }
}

impl Hash for Fingerprints {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.rows, &self.by_byte).hash(hasher);
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{Fingerprints, LANE_BITS, SUM_BITS, Spot};

    #[target_feature(enable = "avx2")]
    pub fn sums(Fingerprints { rows, tables, .. }: &Fingerprints, position: &[Spot], action: &[Spot]) -> u64 {
        let zero = _mm256_setzero_si256();
        let mut totals = [zero; 2];
        let mut add = |&spot: &Spot| {
            let row: [__m256i; 2] = bytemuck::cast(rows[action[spot as usize] as usize].0);
            totals = [_mm256_xor_si256(totals[0], row[0]), _mm256_xor_si256(totals[1], row[1])];
        };
        let (fours, rest) = position.as_chunks::<4>();
        for four in fours {
            four.iter().for_each(&mut add);
        }
        rest.iter().for_each(add);
        let [low, high] = totals;
        let halves = [
            low,
            high,
            _mm256_srli_epi16::<{ LANE_BITS as i32 }>(low),
            _mm256_srli_epi16::<{ LANE_BITS as i32 }>(high),
        ];
        let lanes = halves.map(|bytes| _mm256_and_si256(bytes, _mm256_set1_epi8(0xf)));
        let mut sums = zero;
        for &table in tables.iter().rev() {
            let table = _mm256_broadcastsi128_si256(bytemuck::cast(table));
            let entries =
                lanes.iter().fold(zero, |sum, &lanes| _mm256_add_epi8(sum, _mm256_shuffle_epi8(table, lanes)));
            sums = _mm256_add_epi64(_mm256_slli_epi64::<{ SUM_BITS as i32 }>(sums), _mm256_sad_epu8(entries, zero));
        }
        let halved = _mm_add_epi64(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
        _mm_cvtsi128_si64(_mm_add_epi64(halved, _mm_unpackhi_epi64(halved, halved))) as u64
    }
}
