//! Flat bytecode, for searches that look at one state at a time. Each instruction fills one register.

use std::sync::Arc;

use itertools::Itertools;

use crate::analysis::cases::Guard;
use crate::ir::{Binary, Expr, ExprId, Exprs, Nary};

#[derive(Clone, Debug, Default)]
pub struct Program {
    instructions: Vec<Instruction>,
    results: Vec<u32>,
}

#[derive(Clone, Debug)]
enum Instruction {
    Constant(i64),
    Load(u32),
    LoadTable(u32, Arc<[i64]>),
    Table { operand: u32, low: i64, table: Arc<[i64]> },
    Select { index: u32, low: i64, options: Box<[u32]> },
    Binary(Binary, u32, u32),
    Nary(Nary, Box<[u32]>),
}

impl Program {
    pub fn new(exprs: &Exprs, roots: &[ExprId]) -> Self {
        let reads_place = |id| matches!(exprs[exprs.base(id)], Expr::Place(_));
        // A table of a place loads the place itself, which then may need no register.
        let operands = exprs.reachable(roots.iter().copied()).into_iter().filter(|&id| !reads_place(id));
        let mut order: Vec<ExprId> = operands.flat_map(|id| exprs.operands(id)).chain(roots.iter().copied()).collect();
        order.sort_unstable();
        order.dedup();
        let register = |id: &ExprId| order.partition_point(|earlier| earlier < id) as u32;
        let compile = |&id: &ExprId| match &exprs[id] {
            Expr::Const(value) => Instruction::Constant(*value),
            Expr::Relation(..) => unreachable!("only the logic class has relations"),
            Expr::Member { .. } => Instruction::Constant(0),
            Expr::Place(place) => Instruction::Load(*place),
            Expr::Table(operand, table) => match exprs[*operand] {
                Expr::Place(place) => Instruction::LoadTable(place, table.clone()),
                _ => Instruction::Table {
                    operand: register(operand),
                    low: exprs.range(*operand).low,
                    table: table.clone(),
                },
            },
            Expr::Select(index, options) => Instruction::Select {
                index: register(index),
                low: exprs.range(*index).low,
                options: options.iter().map(register).collect(),
            },
            Expr::Binary(operator, a, b) => Instruction::Binary(*operator, register(a), register(b)),
            Expr::Nary(operator, operands) => Instruction::Nary(*operator, operands.iter().map(register).collect()),
        };
        Self { instructions: order.iter().map(compile).collect(), results: roots.iter().map(register).collect() }
    }

    pub fn len(&self) -> usize {
        self.instructions.len()
    }

    /// The value of each root.
    pub fn run<'r>(&'r self, state: &[u16], registers: &'r mut Vec<i64>) -> impl Iterator<Item = i64> + use<'r> {
        registers.clear();
        for instruction in &self.instructions {
            let read = |register: &u32| registers[*register as usize];
            let value = match instruction {
                Instruction::Constant(value) => *value,
                Instruction::Load(place) => state[*place as usize].into(),
                Instruction::LoadTable(place, table) => table[state[*place as usize] as usize],
                Instruction::Table { operand, low, table } => table[(read(operand) - low) as usize],
                Instruction::Select { index, low, options } => read(&options[(read(index) - low) as usize]),
                Instruction::Binary(operator, a, b) => operator.apply(read(a), read(b)),
                Instruction::Nary(operator, operands) => operator.apply(operands.iter().map(read)),
            };
            registers.push(value);
        }
        self.results.iter().map(|&result| registers[result as usize])
    }

    /// Whether every root is true.
    #[inline]
    pub fn holds(&self, state: &[u16], registers: &mut Vec<i64>) -> bool {
        self.results.is_empty() || self.run(state, registers).all(|value| value != 0)
    }
}

/// A condition that is tested a part at a time, so that most states fail early.
#[derive(Clone, Debug)]
pub struct Condition {
    guard: Guard,
    rest: Vec<Program>,
}

impl Condition {
    pub fn new(exprs: &mut Exprs, condition: ExprId) -> Self {
        let guard = Guard::of(exprs, condition);
        // Parts double in number, so that what they share is worked out only a few times.
        let conjuncts = exprs.conjuncts(guard.rest);
        let ends =
            std::iter::successors(Some(0), |&end| (end < conjuncts.len()).then(|| conjuncts.len().min(2 * end + 1)));
        let rest = ends.tuple_windows().map(|(begin, end)| Program::new(exprs, &conjuncts[begin..end])).collect();
        Self { guard, rest }
    }

    pub fn len(&self) -> usize {
        self.rest.iter().map(Program::len).sum()
    }

    pub fn holds(&self, state: &[u16], registers: &mut Vec<i64>) -> bool {
        self.guard.tests.iter().all(|(place, allowed)| allowed[state[*place as usize] as usize])
            && self.rest.iter().all(|part| part.holds(state, registers))
    }
}
