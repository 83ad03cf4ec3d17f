//! Runs bytecode on many states at once, an instruction at a time, so that choosing the instruction is paid for once and
//! the work is done by vector instructions. A register is a column, with a lane for each state.

use super::program::{Instruction, Program};
use crate::ir::{Binary, Nary};

const LANES: usize = 64;
/// With no more states than this, columns only add to the cost.
const FEW_STATES: usize = 2;

/// States, end to end.
#[derive(Default)]
pub struct Rows {
    pub values: Vec<u16>,
    pub places: usize,
}

/// The value of each root of a program, which must be a truth or a position, for each of some states.
#[derive(Default)]
pub struct Columns {
    results: Vec<u16>,
    states: usize,
    narrow: Vec<i16>,
    wide: Vec<i64>,
}

trait Lane: Copy + Ord + Default + From<bool> + Into<i64> {
    fn wrapped(value: i64) -> Self;
}

impl Lane for i16 {
    fn wrapped(value: i64) -> Self {
        value as Self
    }
}

impl Lane for i64 {
    fn wrapped(value: i64) -> Self {
        value
    }
}

impl Rows {
    pub fn row(&self, number: usize) -> &[u16] {
        &self.values[number * self.places..][..self.places]
    }
}

impl Columns {
    /// `state` counts within the numbers that the program was run for.
    #[inline]
    pub fn get(&self, root: usize, state: usize) -> u16 {
        self.results[root * self.states + state]
    }

    pub fn run(&mut self, program: &Program, rows: &Rows, numbers: &[u32]) {
        self.states = numbers.len();
        self.results.resize(program.results.len() * numbers.len(), 0);
        if program.results.is_empty() {
            return;
        }
        for (numbers, first) in numbers.chunks(LANES).zip((0..).step_by(LANES)) {
            let columns = self.results.chunks_exact_mut(self.states).map(|column| &mut column[first..]);
            if numbers.len() <= FEW_STATES {
                for (lane, &number) in numbers.iter().enumerate() {
                    let values = program.run(rows.row(number as usize), &mut self.wide).enumerate();
                    values.for_each(|(root, value)| self.results[root * self.states + first + lane] = value as u16);
                }
            } else if program.is_narrow {
                run_lanes(program, rows, numbers, &mut self.narrow, columns);
            } else {
                run_lanes(program, rows, numbers, &mut self.wide, columns);
            }
        }
    }
}

fn run_lanes<'c, L: Lane>(
    program: &Program,
    rows: &Rows,
    numbers: &[u32],
    registers: &mut Vec<L>,
    results: impl Iterator<Item = &'c mut [u16]>,
) {
    let lanes = numbers.len();
    if registers.len() < program.len() * lanes {
        registers.resize(program.len() * lanes, L::default());
    }
    for (number, instruction) in program.instructions.iter().enumerate() {
        let (earlier, out) = registers.split_at_mut(number * lanes);
        execute(instruction, rows, numbers, earlier, &mut out[..lanes]);
    }
    for (&register, column) in program.results.iter().zip(results) {
        let values = &registers[register as usize * lanes..][..lanes];
        column.iter_mut().zip(values).for_each(|(result, &value)| *result = value.into() as u16);
    }
}

#[inline]
fn execute<L: Lane>(instruction: &Instruction, rows: &Rows, numbers: &[u32], earlier: &[L], out: &mut [L]) {
    let lanes = out.len();
    let column = |register: &u32| &earlier[*register as usize * lanes..][..lanes];
    let positions =
        |place: u32| numbers.iter().map(move |&row| rows.values[row as usize * rows.places + place as usize]);
    match instruction {
        Instruction::Constant(value) => out.fill(L::wrapped(*value)),
        Instruction::Load(place) => fill(out, positions(*place).map(|position| L::wrapped(position.into()))),
        Instruction::LoadTable(place, table) => {
            fill(out, positions(*place).map(|position| L::wrapped(table[position as usize])));
        }
        Instruction::Table { operand, low, table } => {
            fill(out, column(operand).iter().map(|&value| L::wrapped(table[(value.into() - low) as usize])));
        }
        Instruction::Select { index, low, options } => {
            if let [otherwise, then] = &options[..] {
                let low = L::wrapped(*low);
                let inputs = column(index).iter().zip(column(otherwise)).zip(column(then));
                fill(out, inputs.map(|((&index, &otherwise), &then)| if index == low { otherwise } else { then }));
            } else {
                let chosen = column(index).iter().map(|&index| options[(index.into() - low) as usize] as usize);
                fill(out, chosen.enumerate().map(|(lane, register)| earlier[register * lanes + lane]));
            }
        }
        Instruction::Binary(operator, a, b) => {
            let pairs = column(a).iter().zip(column(b));
            match operator {
                Binary::Equal => fill(out, pairs.map(|(a, b)| (a == b).into())),
                Binary::Less => fill(out, pairs.map(|(a, b)| (a < b).into())),
                _ => fill(out, pairs.map(|(&a, &b)| L::wrapped(operator.apply(a.into(), b.into())))),
            }
        }
        Instruction::Nary(Nary::First, operands) => {
            out.fill(L::wrapped(operands.len() as i64));
            for (number, operand) in operands.iter().enumerate().rev() {
                let number = L::wrapped(number as i64);
                combine(out, column(operand), |later, holds| if holds == L::default() { later } else { number });
            }
        }
        Instruction::Nary(operator, operands) => {
            out.copy_from_slice(column(&operands[0]));
            for operand in operands[1..].iter().map(column) {
                match operator {
                    // Truths are 0 and 1.
                    Nary::And | Nary::Min => combine(out, operand, L::min),
                    Nary::Or | Nary::Max => combine(out, operand, L::max),
                    _ => combine(out, operand, |a, b| L::wrapped(a.into().wrapping_add(b.into()))),
                }
            }
        }
    }
}

#[inline(always)]
fn fill<L>(out: &mut [L], values: impl Iterator<Item = L>) {
    out.iter_mut().zip(values).for_each(|(lane, value)| *lane = value);
}

#[inline(always)]
fn combine<L: Copy>(out: &mut [L], operand: &[L], function: impl Fn(L, L) -> L) {
    out.iter_mut().zip(operand).for_each(|(lane, &value)| *lane = function(*lane, value));
}
