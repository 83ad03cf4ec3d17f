//! The kernel for states of up to 32 small places, held as the bytes of one AVX2 register. A move or a symmetry is a
//! byte shuffle and a few table lookups. It gives the same keys, in the same order, as the portable kernel.

use std::arch::x86_64::*;

use itertools::Itertools;

use super::Kernel;
use super::guards::GuardIndex;
use crate::analysis::cases::{Case, Effect, Guard, Source};
use crate::analysis::symmetry::Renaming;
use crate::ir::{ExprId, PlaceId, Rules};
use crate::limits::Instructions;

const LANES: usize = 32;
/// As a shuffle index, this gives 0.
const ZERO: u8 = 0x80;

type Bytes = [u8; LANES];

/// Exists only if the CPU has the features that its methods need.
#[derive(Clone, Debug)]
pub struct Vector {
    /// Each case's effect; `None` for a trap.
    moves: Vec<Option<Shuffle>>,
    /// For each eight places, the bits of their bytes that the key holds, and where in the key they begin.
    fields: [(u64, u32); 4],
    words: usize,
    frames: Vec<Shuffle>,
    /// The places that are renamed.
    renamed: __m256i,
    /// What the signature marks in a renamed place.
    marks: Option<Lookup>,
    anchor: usize,
    anchored: Vec<Lookup>,
    /// Each value of each class, in every byte.
    classes: Vec<Vec<__m256i>>,
}

#[derive(Clone, Debug)]
struct Shuffle {
    /// Indices into the byte's own half of the register, and into the other half.
    near: __m256i,
    far: __m256i,
    add: __m256i,
    modulus: __m256i,
    /// Tables that are not additions, and the places that they apply to.
    lookups: Vec<(__m256i, Lookup)>,
}

/// A table of 32 bytes, each half of it in both halves of a register.
#[derive(Clone, Copy, Debug)]
struct Lookup([__m256i; 2]);

impl Vector {
    pub fn new(kernel: &Kernel, cases: &[&Case]) -> Option<Self> {
        let Kernel { rules, layout, canonical, .. } = kernel;
        let fits = rules.places.len() <= LANES && rules.places.iter().all(|place| place.domain.len() <= LANES);
        let fits = fits && canonical.families.is_empty();
        let is_filtered = rules.never != ExprId::FALSE || rules.broken != ExprId::FALSE;
        if kernel.instructions < Instructions::Avx2 || !fits || is_filtered || layout.words > 4 || layout.can_win() {
            return None;
        }
        let effect = |case: &&Case| match &case.effect {
            _ if case.guard.rest != ExprId::TRUE => None,
            Effect::Writes(writes) => Shuffle::new(rules, Some(&case.guard), writes).map(Some),
            Effect::Trap => Some(None),
            Effect::Win | Effect::Unlisted => None,
        };
        let frames = canonical.frames.iter().map(|frame| {
            let sources =
                frame.source.iter().zip(&frame.table).map(|(&from, table)| Source::Mapped(from, table.clone()));
            Shuffle::new(rules, None, &(0..).zip(sources).collect_vec())
        });
        let mut fields = [(0, 0); 4];
        for (eighth, widths) in layout.widths.chunks(8).enumerate() {
            let bits = widths.iter().rev().fold(0, |bits, width| bits << 8 | ((1 << width) - 1));
            fields[eighth] = (bits, layout.widths[..8 * eighth].iter().sum::<u32>() % u128::BITS);
        }
        let marks = canonical.renamed.first().and_then(|&place| canonical.marked.get(place));
        let mut anchored = Vec::new();
        let mut classes = Vec::new();
        match &canonical.renaming {
            Renaming::None => {}
            Renaming::Anchored(tables) => anchored.extend(tables.iter().map(|table| Lookup::new(table))),
            Renaming::Free(free) => classes.extend(
                free.iter().map(|class| class.iter().map(|&value| register([value as u8; LANES])).collect_vec()),
            ),
        }
        Some(Self {
            moves: cases.iter().map(effect).collect::<Option<_>>()?,
            fields,
            words: layout.words,
            frames: frames.collect::<Option<_>>()?,
            renamed: mask(&canonical.renamed),
            marks: marks.map(|marks| Lookup::new(&marks.iter().map(|&mark| mark.into()).collect_vec())),
            anchor: canonical.anchor().unwrap_or(0),
            anchored,
            classes,
        })
    }

    /// As [`super::Kernel::expand`]. `note` is given the numbers of each child's parent and case.
    pub fn expand(
        &self,
        guards: &GuardIndex,
        keys: &[u32],
        out: &mut Vec<u32>,
        note: impl FnMut(usize, usize),
    ) -> Option<usize> {
        // SAFETY: `new` made sure that the CPU has these features.
        unsafe {
            match self.words {
                2 => self.expand_keys::<2>(guards, keys, out, note),
                3 => self.expand_keys::<3>(guards, keys, out, note),
                _ => self.expand_keys::<4>(guards, keys, out, note),
            }
        }
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn expand_keys<const WORDS: usize>(
        &self,
        guards: &GuardIndex,
        keys: &[u32],
        out: &mut Vec<u32>,
        mut note: impl FnMut(usize, usize),
    ) -> Option<usize> {
        let mut fault = None;
        for (number, key) in keys.as_chunks::<WORDS>().0.iter().enumerate() {
            let key = key.iter().rev().fold(0, |wide, &word| wide << 32 | u128::from(word));
            let [a, b, c, d] = self.fields;
            let spread = |(bits, offset): (u64, u32)| {
                let part = if WORDS == 2 { (key as u64).wrapping_shr(offset) } else { (key >> offset) as u64 };
                _pdep_u64(part, bits) as i64
            };
            let state = _mm256_set_epi64x(spread(d), spread(c), spread(b), spread(a));
            let (bytes, swapped): (Bytes, _) = (bytemuck::cast(state), swap_halves(state));
            for block in guards.passing(|place| bytes[place as usize % LANES].into()) {
                for case in block {
                    let Some(shuffle) = &self.moves[case] else {
                        fault.get_or_insert(number);
                        continue;
                    };
                    note(number, case);
                    let child = self.canonical_key::<WORDS>(shuffle.apply(state, swapped));
                    out.extend_from_slice(&std::array::from_fn::<_, WORDS, _>(|word| (child >> (32 * word)) as u32));
                }
            }
        }
        fault
    }

    #[inline]
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    fn canonical_key<const WORDS: usize>(&self, state: __m256i) -> u128 {
        if self.frames.is_empty() {
            return self.pack::<WORDS>(self.rename(state));
        }
        let swapped = swap_halves(state);
        let mut least = self.signature(state);
        let mut tied = 1u64;
        for (number, frame) in self.frames.iter().enumerate().skip(1) {
            let signature = self.signature(frame.apply(state, swapped));
            tied =
                std::hint::select_unpredictable(signature < least, 0, tied) | u64::from(signature <= least) << number;
            least = least.min(signature);
        }
        let mut best = u128::MAX;
        while tied != 0 {
            let image = self.frames[tied.trailing_zeros() as usize].apply(state, swapped);
            best = best.min(self.pack::<WORDS>(self.rename(image)));
            tied &= tied - 1;
        }
        best
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn signature(&self, mut state: __m256i) -> u32 {
        if let Some(marks) = &self.marks {
            state = _mm256_blendv_epi8(state, marks.apply(state), self.renamed);
        }
        !_mm256_movemask_epi8(_mm256_cmpeq_epi8(state, _mm256_setzero_si256())) as u32
    }

    #[inline]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn rename(&self, mut state: __m256i) -> __m256i {
        if !self.anchored.is_empty() {
            let value = bytemuck::cast::<_, Bytes>(state)[self.anchor % LANES];
            return _mm256_blendv_epi8(state, self.anchored[value as usize].apply(state), self.renamed);
        }
        let visible = _mm256_blendv_epi8(_mm256_set1_epi8(-1), state, self.renamed);
        for class in &self.classes {
            let mut firsts = 0;
            for &value in class {
                firsts |= _blsi_u32(_mm256_movemask_epi8(_mm256_cmpeq_epi8(visible, value)) as u32);
            }
            for &value in class {
                let holders = _mm256_cmpeq_epi8(visible, value);
                let earlier = firsts & _blsi_u32(_mm256_movemask_epi8(holders) as u32).wrapping_sub(1);
                state = _mm256_blendv_epi8(state, class[earlier.count_ones() as usize], holders);
            }
        }
        state
    }

    #[inline]
    #[target_feature(enable = "avx2,bmi2")]
    fn pack<const WORDS: usize>(&self, state: __m256i) -> u128 {
        let eighths: [u64; 4] = bytemuck::cast(state);
        let part = |number: usize| _pext_u64(eighths[number], self.fields[number].0);
        // Eight places take at most 40 bits, so only the last two parts can begin beyond the first 64.
        let shifted = |number: usize| match WORDS {
            2 => part(number).wrapping_shl(self.fields[number].1).into(),
            _ => u128::from(part(number)) << (self.fields[number].1 % if number == 1 { 64 } else { 128 }),
        };
        u128::from(part(0)) | shifted(1) | shifted(2) | shifted(3)
    }
}

impl Shuffle {
    fn new(rules: &Rules, guard: Option<&Guard>, writes: &[(PlaceId, Source)]) -> Option<Self> {
        let mut from: [Option<usize>; LANES] = std::array::from_fn(Some);
        let (mut add, mut modulus) = ([0; LANES], [LANES as u8; LANES]);
        let mut tables = Vec::new();
        for (place, source) in writes {
            let lane = *place as usize;
            let size = rules.domain_size(*place);
            from[lane] = source.place().map(|from| from as usize);
            match source {
                Source::Constant(position) => add[lane] = *position as u8,
                Source::Copy(_) => {}
                Source::Mapped(read, table) => {
                    let allowed = (0..table.len()).filter(|&x| guard.is_none_or(|guard| guard.allows(*read, x)));
                    match allowed.map(|x| (table[x] as usize + size - x % size) % size).all_equal_value() {
                        Ok(step) if table.len() <= size => (add[lane], modulus[lane]) = (step as u8, size as u8),
                        _ => tables.push((table, lane)),
                    }
                }
                Source::Computed(_) => return None,
            }
        }
        let indices = |near: bool| {
            let index = |lane: usize| from[lane].filter(|from| (from / 16 == lane / 16) == near);
            register(std::array::from_fn(|lane| index(lane).map_or(ZERO, |from| from as u8 % 16)))
        };
        let lookups = tables.into_iter().into_group_map().into_iter().sorted();
        Some(Self {
            near: indices(true),
            far: indices(false),
            add: register(add),
            modulus: register(modulus),
            lookups: lookups.map(|(table, lanes)| (mask(&lanes), Lookup::new(table))).collect(),
        })
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn apply(&self, state: __m256i, swapped: __m256i) -> __m256i {
        let moved = _mm256_or_si256(_mm256_shuffle_epi8(state, self.near), _mm256_shuffle_epi8(swapped, self.far));
        let sum = _mm256_add_epi8(moved, self.add);
        let mut state = _mm256_min_epu8(sum, _mm256_sub_epi8(sum, self.modulus));
        for (places, lookup) in &self.lookups {
            state = _mm256_blendv_epi8(state, lookup.apply(state), *places);
        }
        state
    }
}

impl Lookup {
    fn new(table: &[u16]) -> Self {
        let half = |first| register(std::array::from_fn(|lane| table.get(first + lane % 16).map_or(0, |&x| x as u8)));
        Self([half(0), half(16)])
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn apply(&self, indices: __m256i) -> __m256i {
        let [low, high] = self.0;
        let is_high = _mm256_slli_epi16::<3>(indices);
        _mm256_blendv_epi8(_mm256_shuffle_epi8(low, indices), _mm256_shuffle_epi8(high, indices), is_high)
    }
}

fn register(bytes: Bytes) -> __m256i {
    bytemuck::cast(bytes)
}

fn mask(places: &[usize]) -> __m256i {
    register(std::array::from_fn(|lane| if places.contains(&lane) { u8::MAX } else { 0 }))
}

#[inline]
#[target_feature(enable = "avx2")]
fn swap_halves(state: __m256i) -> __m256i {
    _mm256_permute2x128_si256::<1>(state, state)
}
