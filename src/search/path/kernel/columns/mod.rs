//! Code that runs on many states at once, an instruction at a time. Choosing the instruction is then paid for once, and the
//! work is done by vector instructions. A register is a *column*, with a *lane* for each state.
//!
//! It reads fields straight from keys and writes them straight back, and each value is held in the narrowest type that fits
//! it. So a move that is a loop of ten thousand tests still takes only a fraction of a microsecond for each state.

mod compile;
mod run;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use run::Registers;

use super::layout::Layout;
use crate::ir::{Binary, ExprId, Exprs};

#[derive(Default)]
pub struct Code {
    instructions: Vec<Instruction>,
    /// How many registers of each width it needs.
    registers: [usize; 4],
    /// The words of a key that it reads, and those that it writes to.
    read: Vec<u32>,
    written: Vec<u32>,
    conditions: usize,
    /// For the expressions that are worked out a lane at a time.
    source: Option<Arc<Source>>,
    /// About how long one state takes.
    pub picoseconds: u64,
}

/// What code is compiled from.
pub struct Source {
    pub exprs: Exprs,
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Width {
    I8,
    I16,
    I32,
    I64,
}

struct Instruction {
    operation: Operation,
    /// Of its result and of its operands.
    width: Width,
    result: u32,
    operands: [u32; 3],
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Operation {
    Constant(i64),
    /// The bits of a column of words that are left after a shift to the right, by the mask.
    Load {
        column: u32,
        shift: u32,
        mask: u32,
    },
    /// From a register of another width.
    Convert(Width),
    Binary(Binary),
    Differ,
    Add,
    Min,
    Max,
    /// The second operand where the first is not 0, and otherwise the third.
    Blend,
    /// The table begins at this value of the operand.
    Lookup(i64, Arc<Table>),
    /// Lane by lane, following only the options that each selects.
    Lazy(ExprId),
    /// Adds the operand to a column of words: shifted left, or if this is negative, right.
    Store {
        column: u32,
        shift: i32,
    },
    /// The operand is the condition of this number.
    Report(u32),
}

#[derive(PartialEq, Eq, Hash)]
struct Table {
    values: Arc<[i64]>,
    /// The same, if they and their indices are all narrow.
    shuffles: Vec<[i8; 16]>,
}

impl Code {
    pub fn len(&self) -> usize {
        self.instructions.len()
    }
}
