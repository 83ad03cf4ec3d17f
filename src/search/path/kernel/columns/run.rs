//! Runs code on columns. The loops are plain, and are compiled twice: for any CPU, and for one with AVX2.

use super::{Code, Instruction, Operation, Source, Width};
use crate::ir::{Binary, ExprId};
use crate::limits::Instructions;
use crate::search::bits::bits;

/// Lanes come in blocks, so that a few states cost no more than one block.
const BLOCK: usize = 32;
const BLOCKS: usize = 8;

type Column<L> = [[L; BLOCK]; BLOCKS];

#[derive(Default)]
pub struct Registers {
    files: Files,
    read: Vec<Column<u32>>,
    written: Vec<Column<u32>>,
    /// For each condition and block, the lanes in which it holds.
    reports: Vec<[u32; BLOCKS]>,
}

#[derive(Default)]
struct Files(Vec<Column<i8>>, Vec<Column<i16>>, Vec<Column<i32>>, Vec<Column<i64>>);

/// What came of some of the states.
pub struct Results<'r> {
    code: &'r Code,
    registers: &'r Registers,
    numbers: &'r [u32],
}

/// The states in the lanes.
struct Lanes<'l> {
    keys: &'l [u32],
    words: usize,
    numbers: &'l [u32],
    blocks: usize,
}

trait Lane: Copy + Ord + Default + From<bool> + Into<i64> {
    fn wrapped(value: i64) -> Self;
    fn file(files: &mut Files) -> &mut [Column<Self>];
}

macro_rules! lanes {
    ($($lane:ty: $file:tt),*) => {$(
        impl Lane for $lane {
            #[inline(always)]
            fn wrapped(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn file(files: &mut Files) -> &mut [Column<Self>] {
                &mut files.$file
            }
        }
    )*};
}

lanes!(i8: 0, i16: 1, i32: 2, i64: 3);

impl Registers {
    /// Runs the code on the keys that have these numbers, and visits the results for a few hundred at a time.
    pub fn run(
        &mut self,
        code: &Code,
        (keys, words): (&[u32], usize),
        numbers: &[u32],
        instructions: Instructions,
        mut visit: impl FnMut(Results<'_>),
    ) {
        for numbers in numbers.chunks(BLOCKS * BLOCK) {
            self.run_lanes(code, &Lanes { keys, words, numbers, blocks: numbers.len().div_ceil(BLOCK) }, instructions);
            visit(Results { code, registers: self, numbers });
        }
    }

    fn run_lanes(&mut self, code: &Code, lanes: &Lanes<'_>, instructions: Instructions) {
        let Self { files, read, written, reports } = self;
        grow(&mut files.0, code.registers[0]);
        grow(&mut files.1, code.registers[1]);
        grow(&mut files.2, code.registers[2]);
        grow(&mut files.3, code.registers[3]);
        grow(read, code.read.len());
        grow(written, code.written.len());
        grow(reports, code.conditions);
        written[..code.written.len()].iter_mut().for_each(|column| column[..lanes.blocks].fill([0; BLOCK]));
        for (column, &word) in read.iter_mut().zip(&code.read) {
            let column = column.as_flattened_mut();
            let words = lanes.numbers.iter().map(|&number| lanes.keys[number as usize * lanes.words + word as usize]);
            column.iter_mut().zip(words).for_each(|(lane, word)| *lane = word);
        }
        match instructions {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the CPU has the instructions that it was given.
            Instructions::Avx2 | Instructions::Avx512 => unsafe { self.execute_with_avx2(code, lanes) },
            _ => code.instructions.iter().for_each(|instruction| self.execute(code, instruction, lanes)),
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn execute_with_avx2(&mut self, code: &Code, lanes: &Lanes<'_>) {
        use std::arch::x86_64::*;
        for instruction in &code.instructions {
            let (low, shuffles) = match &instruction.operation {
                Operation::Lookup(low, table) if !table.shuffles.is_empty() => (*low as i8, &table.shuffles),
                _ => {
                    self.execute(code, instruction, lanes);
                    continue;
                }
            };
            for block in 0..lanes.blocks.min(BLOCKS) {
                let values = bytemuck::cast(self.files.0[instruction.operands[0] as usize][block]);
                let mut indices = _mm256_sub_epi8(values, _mm256_set1_epi8(low));
                let mut results = _mm256_setzero_si256();
                for &shuffle in shuffles {
                    // An index past these sixteen gets its top bit set, and so gives 0.
                    let own = _mm256_adds_epu8(indices, _mm256_set1_epi8(0x70));
                    let table = _mm256_broadcastsi128_si256(bytemuck::cast(shuffle));
                    results = _mm256_or_si256(results, _mm256_shuffle_epi8(table, own));
                    indices = _mm256_sub_epi8(indices, _mm256_set1_epi8(16));
                }
                self.files.0[instruction.result as usize][block] = bytemuck::cast(results);
            }
        }
    }

    #[inline(always)]
    fn execute(&mut self, code: &Code, instruction: &Instruction, lanes: &Lanes<'_>) {
        match instruction.width {
            Width::I8 => self.execute_as::<i8>(code, instruction, lanes),
            Width::I16 => self.execute_as::<i16>(code, instruction, lanes),
            Width::I32 => self.execute_as::<i32>(code, instruction, lanes),
            Width::I64 => self.execute_as::<i64>(code, instruction, lanes),
        }
    }

    #[inline(always)]
    fn execute_as<L: Lane>(&mut self, code: &Code, instruction: &Instruction, lanes: &Lanes<'_>) {
        let Self { files, read, written, reports } = self;
        let blocks = lanes.blocks.min(BLOCKS);
        let result = instruction.result as usize;
        let [a, b, c] = instruction.operands.map(|operand| operand as usize);
        let file = L::file(files);
        match instruction.operation {
            Operation::Constant(value) => file[result][..blocks].fill([L::wrapped(value); BLOCK]),
            Operation::Load { column, shift, mask } => {
                for (out, words) in file[result][..blocks].iter_mut().zip(&read[column as usize]) {
                    *out = each(*words, |word| L::wrapped((word >> (shift % 32) & mask).into()));
                }
            }
            Operation::Convert(Width::I8) => convert::<i8, L>(files, a, result, blocks),
            Operation::Convert(Width::I16) => convert::<i16, L>(files, a, result, blocks),
            Operation::Convert(Width::I32) => convert::<i32, L>(files, a, result, blocks),
            Operation::Convert(Width::I64) => convert::<i64, L>(files, a, result, blocks),
            Operation::Binary(Binary::Equal) => combine(file, [a, b, a, result], blocks, |a, b, _| (a == b).into()),
            Operation::Binary(Binary::Less) => combine(file, [a, b, a, result], blocks, |a, b, _| (a < b).into()),
            Operation::Binary(Binary::Multiply) => {
                combine(file, [a, b, a, result], blocks, |a, b, _| L::wrapped(a.into().wrapping_mul(b.into())));
            }
            Operation::Binary(operator) => divide(file, [a, b, result], lanes.numbers.len(), operator),
            Operation::Differ => combine(file, [a, b, a, result], blocks, |a, b, _| (a != b).into()),
            Operation::Add => {
                combine(file, [a, b, a, result], blocks, |a, b, _| L::wrapped(a.into().wrapping_add(b.into())))
            }
            Operation::Min => combine(file, [a, b, a, result], blocks, |a, b, _| a.min(b)),
            Operation::Max => combine(file, [a, b, a, result], blocks, |a, b, _| a.max(b)),
            Operation::Blend => {
                combine(file, [a, b, c, result], blocks, |a, b, c| if a == L::default() { c } else { b })
            }
            Operation::Lookup(low, ref table) => look_up(file, [a, result], lanes.numbers.len(), low, &table.values),
            Operation::Lazy(id) => {
                let source = code.source.as_deref().expect("lazy code keeps its source");
                let keys =
                    lanes.numbers.iter().map(|&number| &lanes.keys[number as usize * lanes.words..][..lanes.words]);
                file[result]
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(keys)
                    .for_each(|(lane, key)| *lane = L::wrapped(lazily(source, id, key)));
            }
            Operation::Store { column, shift } => {
                let (left, right) = (shift.max(0) % 32, (-shift).max(0) % 32);
                for (words, &values) in written[column as usize][..blocks].iter_mut().zip(&file[a]) {
                    let bits = each(values, |value| (value.into() as u32) << left >> right);
                    words.iter_mut().zip(bits).for_each(|(word, bits)| *word |= bits);
                }
            }
            Operation::Report(number) => {
                for (mask, &truths) in reports[number as usize][..blocks].iter_mut().zip(&file[a]) {
                    // The product has each byte's lowest bit in its top byte. A spare lane may hold anything.
                    let eights: [u64; 4] = bytemuck::cast(each(truths, |truth| truth.into() as u8 & 1));
                    *mask = u32::from_le_bytes(
                        eights.map(|eight| (u64::from_le(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8),
                    );
                }
            }
        }
    }
}

impl Results<'_> {
    /// Visits the lanes in which a condition holds, each with the number of its key.
    #[inline]
    pub fn where_holds(&self, condition: usize, mut visit: impl FnMut(usize, u32)) {
        for (block, numbers) in self.numbers.chunks(BLOCK).enumerate() {
            let holding = self.registers.reports[condition][block] & u32::MAX >> (BLOCK - numbers.len());
            bits(holding.into()).for_each(|lane| visit(block * BLOCK + lane, numbers[lane]));
        }
    }

    /// Puts one lane's writes in a key, in which their fields are 0.
    #[inline]
    pub fn write(&self, lane: usize, key: &mut [u32]) {
        for (&word, column) in self.code.written.iter().zip(&self.registers.written) {
            key[word as usize] |= column.as_flattened()[lane];
        }
    }
}

fn grow<T: Copy + Default>(file: &mut Vec<T>, length: usize) {
    if file.len() < length {
        file.resize(length, T::default());
    }
}

#[inline(always)]
fn each<A: Copy, B: Copy + Default>(block: [A; BLOCK], function: impl Fn(A) -> B) -> [B; BLOCK] {
    let mut results = [B::default(); BLOCK];
    results.iter_mut().zip(block).for_each(|(result, lane)| *result = function(lane));
    results
}

#[inline(always)]
fn convert<A: Lane, B: Lane>(files: &mut Files, from: usize, to: usize, blocks: usize) {
    for block in 0..blocks {
        B::file(files)[to][block] = each(A::file(files)[from][block], |value| B::wrapped(value.into()));
    }
}

/// Each block is copied first, as the result may take the register of an operand.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "four registers are indexed, and they may be the same")]
fn combine<L: Lane>(
    file: &mut [Column<L>],
    [a, b, c, result]: [usize; 4],
    blocks: usize,
    function: impl Fn(L, L, L) -> L,
) {
    for block in 0..blocks {
        let (mut a, b, c) = (file[a][block], file[b][block], file[c][block]);
        for lane in 0..BLOCK {
            a[lane] = function(a[lane], b[lane], c[lane]);
        }
        file[result][block] = a;
    }
}

/// It leaves the spare lanes as they are. Only vector instructions read those, and no value can upset them.
#[inline(never)]
fn look_up<L: Lane>(file: &mut [Column<L>], [index, result]: [usize; 2], lanes: usize, low: i64, table: &[i64]) {
    if let Ok([indices, results]) = file.get_disjoint_mut([index, result]) {
        results.as_flattened_mut()[..lanes].copy_from_slice(&indices.as_flattened()[..lanes]);
    }
    file[result].as_flattened_mut()[..lanes]
        .iter_mut()
        .for_each(|lane| *lane = L::wrapped(table[((*lane).into() - low) as usize]));
}

#[inline(never)]
fn divide<L: Lane>(file: &mut [Column<L>], [a, b, result]: [usize; 3], lanes: usize, operator: Binary) {
    for lane in 0..lanes {
        let value = operator.apply(file[a].as_flattened()[lane].into(), file[b].as_flattened()[lane].into());
        file[result].as_flattened_mut()[lane] = L::wrapped(value);
    }
}

fn lazily(source: &Source, id: ExprId, key: &[u32]) -> i64 {
    source.exprs.apply(id, |place| source.layout.get(key, place).into(), |operand| lazily(source, operand, key))
}
