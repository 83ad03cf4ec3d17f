//! Compiles expressions to instructions on columns, and allots the registers.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Code, Instruction, Operation, Source, Table, Width};
use crate::ir::{Binary, Expr, ExprId, Exprs, Nary, PlaceId, Range};

/// What one lane takes, in picoseconds: for an operation on the narrowest columns, for moving a field, for an operation that
/// no vector instruction does, and for a node that is worked out lazily.
const VECTOR: u64 = 30;
const FIELD: u64 = 150;
const SCALAR: u64 = 700;
const LAZY: u64 = 4000;

/// The number of the instruction that makes it.
type Value = u32;
/// An operation, its width and its operands.
type Node = (Operation, Width, [Option<Value>; 3]);

struct Compiler<'c> {
    source: &'c Source,
    nodes: IndexSet<Node, FxBuildHasher>,
    values: FxHashMap<ExprId, Value>,
    read: IndexSet<u32, FxBuildHasher>,
    written: IndexSet<u32, FxBuildHasher>,
}

impl Code {
    /// It tests each of the conditions, and works out the writes.
    pub fn new(source: &Arc<Source>, conditions: &[ExprId], writes: &[(PlaceId, ExprId)]) -> Self {
        let exprs = &source.exprs;
        let roots = conditions.iter().copied().chain(writes.iter().map(|write| write.1)).collect_vec();
        let mut compiler = Compiler {
            source,
            nodes: IndexSet::default(),
            values: FxHashMap::default(),
            read: IndexSet::default(),
            written: IndexSet::default(),
        };
        let uses = roots.iter().enumerate().into_group_map_by(|(_, root)| **root);
        let (order, lazy) = schedule(exprs, &roots);
        for id in order {
            let value = match exprs[id] {
                _ if lazy.contains(&id) => compiler.add(Operation::Lazy(id), Width::of(exprs.range(id)), &[]),
                // These are made when they are first needed, so that they hold no register till then.
                Expr::Place(_) | Expr::Const(_) if !uses.contains_key(&id) => continue,
                _ => compiler.compile(id),
            };
            compiler.values.insert(id, value);
            for &(number, _) in uses.get(&id).into_iter().flatten() {
                match number.checked_sub(conditions.len()) {
                    Some(write) => compiler.store(writes[write].0, value),
                    None => _ = compiler.add(Operation::Report(number as u32), Width::I8, &[value]),
                }
            }
        }
        let (instructions, registers) = allot(&compiler.nodes);
        let columns = (compiler.read.len() + compiler.written.len()) as u64;
        Self {
            picoseconds: columns * SCALAR
                + instructions.iter().map(|instruction| instruction.picoseconds(exprs)).sum::<u64>(),
            instructions,
            registers,
            read: compiler.read.into_iter().collect(),
            written: compiler.written.into_iter().collect(),
            conditions: conditions.len(),
            source: (!lazy.is_empty()).then(|| source.clone()),
        }
    }
}

/// The expressions to compile, operands first, and those of them that are to be lazy. A choice among thousands of options is
/// quicker made one lane at a time than by working them all out.
fn schedule(exprs: &Exprs, roots: &[ExprId]) -> (Vec<ExprId>, FxHashSet<ExprId>) {
    let mut order = exprs.reachable(roots.iter().copied());
    let number = |id: ExprId| order.partition_point(|&earlier| earlier < id);
    let mut users = vec![0; order.len()];
    order.iter().flat_map(|&id| exprs.operands(id)).for_each(|operand| users[number(operand)] += 1);
    // For each: the most that one lane takes lazily, and its share of what columns take.
    let mut costs: Vec<(u64, u64)> = Vec::with_capacity(order.len());
    let mut lazy = FxHashSet::default();
    for &id in &order {
        let mut paths = exprs.operands(id).map(|operand| costs[number(operand)].0);
        let below = match exprs[id] {
            Expr::Select(..) => paths.next().unwrap_or(0).saturating_add(paths.max().unwrap_or(0)),
            _ => paths.fold(0, u64::saturating_add),
        };
        let path = below.saturating_add(LAZY);
        let own = match &exprs[id] {
            Expr::Place(_) => FIELD,
            Expr::Table(operand, _) if Width::of(exprs.range(*operand)) > Width::I8 => SCALAR,
            _ => 2 * VECTOR * exprs.operands(id).count() as u64,
        };
        let shares = exprs.operands(id).map(number).map(|operand| costs[operand].1 / users[operand]);
        let share = shares.fold(own, u64::saturating_add);
        lazy.extend((path < share).then_some(id));
        costs.push((path, share.min(path)));
    }
    if !lazy.is_empty() {
        let mut needed: FxHashSet<ExprId> = roots.iter().copied().collect();
        for id in order.iter().rev().filter(|id| !lazy.contains(id)) {
            if needed.contains(id) {
                needed.extend(exprs.operands(*id));
            }
        }
        order.retain(|id| needed.contains(id));
    }
    (order, lazy)
}

impl Compiler<'_> {
    /// The operands are converted to the width.
    fn add(&mut self, operation: Operation, width: Width, operands: &[Value]) -> Value {
        let operands = std::array::from_fn(|number| operands.get(number).map(|&value| self.convert(value, width)));
        self.nodes.insert_full((operation, width, operands)).0 as Value
    }

    fn width(&self, value: Value) -> Width {
        self.nodes[value as usize].1
    }

    /// A wider value must be known to fit.
    fn convert(&mut self, value: Value, width: Width) -> Value {
        let node = match self.nodes[value as usize] {
            (_, own, _) if own == width => return value,
            (Operation::Constant(constant), ..) => (Operation::Constant(constant), width, [None; 3]),
            (Operation::Convert(_), _, [Some(earlier), ..]) => return self.convert(earlier, width),
            (_, own, _) => (Operation::Convert(own), width, [Some(value), None, None]),
        };
        self.nodes.insert_full(node).0 as Value
    }

    fn constant(&mut self, value: i64) -> Value {
        self.add(Operation::Constant(value), Width::of(Range { low: value, high: value }), &[])
    }

    /// In a width that holds its operands, and this one too.
    fn apply(&mut self, operation: Operation, least: Width, operands: &[Value]) -> Value {
        let width = operands.iter().map(|&operand| self.width(operand)).fold(least, Width::max);
        self.add(operation, width, operands)
    }

    fn value(&mut self, id: ExprId) -> Value {
        self.values.get(&id).copied().unwrap_or_else(|| self.compile(id))
    }

    fn compile(&mut self, id: ExprId) -> Value {
        let exprs = &self.source.exprs;
        let width = Width::of(exprs.range(id));
        let value = match &exprs[id] {
            Expr::Const(value) => self.constant(*value),
            Expr::Relation(..) => unreachable!("only the logic class has relations"),
            Expr::Member { .. } => self.constant(0),
            Expr::Place(place) => self.load(*place, width),
            Expr::Table(operand, table) => self.look_up(*operand, table, width),
            Expr::Select(index, options) => self.select(*index, options, width),
            Expr::Binary(operator, a, b) => {
                let operands = [self.value(*a), self.value(*b)];
                self.apply(Operation::Binary(*operator), width, &operands)
            }
            Expr::Nary(Nary::First, conditions) => {
                let none = self.constant(conditions.len() as i64);
                conditions.iter().enumerate().rfold(none, |later, (number, &condition)| {
                    let operands = [self.value(condition), self.constant(number as i64), later];
                    self.apply(Operation::Blend, width, &operands)
                })
            }
            Expr::Nary(operator, operands) => {
                // Truths are 0 and 1. A sum may wrap on the way to a total that fits.
                let operation = match operator {
                    Nary::And | Nary::Min => Operation::Min,
                    Nary::Or | Nary::Max => Operation::Max,
                    _ => Operation::Add,
                };
                let width = operands.iter().map(|&operand| Width::of(exprs.range(operand))).fold(width, Width::max);
                let first = self.value(operands[0]);
                operands[1..].iter().fold(first, |so_far, &operand| {
                    let operands = [so_far, self.value(operand)];
                    self.apply(operation.clone(), width, &operands)
                })
            }
        };
        self.convert(value, width)
    }

    fn load(&mut self, place: PlaceId, width: Width) -> Value {
        let mut value = None;
        for part in self.source.layout.parts(place) {
            let column = self.read.insert_full(part.word).0 as u32;
            let mut bits = self.add(Operation::Load { column, shift: part.shift, mask: part.mask }, width, &[]);
            if let Some(lower) = value {
                let weight = self.constant(1 << part.below);
                let upper = self.add(Operation::Binary(Binary::Multiply), width, &[bits, weight]);
                bits = self.add(Operation::Add, width, &[lower, upper]);
            }
            value = Some(bits);
        }
        value.unwrap_or_else(|| self.constant(0))
    }

    fn store(&mut self, place: PlaceId, value: Value) {
        for part in self.source.layout.parts(place) {
            let column = self.written.insert_full(part.word).0 as u32;
            self.add(
                Operation::Store { column, shift: part.shift as i32 - part.below as i32 },
                self.width(value),
                &[value],
            );
        }
    }

    fn look_up(&mut self, operand: ExprId, table: &Arc<[i64]>, width: Width) -> Value {
        let low = self.source.exprs.range(operand).low;
        let index = self.value(operand);
        let is_test = table.iter().all(|&entry| entry == 0 || entry == 1);
        let only =
            |wanted: i64| table.iter().positions(|&entry| entry == wanted).exactly_one().ok().filter(|_| is_test);
        let offsets = table.iter().enumerate().map(|(at, entry)| entry.wrapping_sub(low + at as i64));
        let (operation, constant) = match (only(1), only(0)) {
            (Some(at), _) => (Operation::Binary(Binary::Equal), low + at as i64),
            (_, Some(at)) => (Operation::Differ, low + at as i64),
            _ if offsets.clone().all_equal() => (Operation::Add, table[0].wrapping_sub(low)),
            _ => {
                let is_narrow = width.max(self.width(index)) == Width::I8 && table.len() <= 1 << 7;
                let shuffle =
                    |entries: &[i64]| std::array::from_fn(|at| entries.get(at).map_or(0, |&entry| entry as i8));
                let shuffles = table.chunks(16).filter(|_| is_narrow).map(shuffle).collect();
                let table = Arc::new(Table { values: table.clone(), shuffles });
                return self.apply(Operation::Lookup(low, table), width, &[index]);
            }
        };
        let constant = self.constant(constant);
        self.apply(operation, width, &[index, constant])
    }

    /// The commonest option stands unless the index picks another.
    fn select(&mut self, index: ExprId, options: &[ExprId], width: Width) -> Value {
        let range = self.source.exprs.range(index);
        let index = self.value(index);
        if range == (Range { low: 0, high: 1 }) {
            let operands = [index, self.value(options[1]), self.value(options[0])];
            return self.add(Operation::Blend, width, &operands);
        }
        let counts = options.iter().counts();
        let usual = options.iter().copied().max_by_key(|option| counts[option]).unwrap_or(ExprId::FALSE);
        let first = self.value(usual);
        range.values().zip(options).filter(|(_, option)| **option != usual).fold(first, |otherwise, (key, &option)| {
            let key = self.constant(key);
            let is_picked = self.apply(Operation::Binary(Binary::Equal), Width::I8, &[index, key]);
            let then = self.value(option);
            self.add(Operation::Blend, width, &[is_picked, then, otherwise])
        })
    }
}

/// A register is free again after the last instruction that reads it. Gives how many of each width are needed.
fn allot(nodes: &IndexSet<Node, FxBuildHasher>) -> (Vec<Instruction>, [usize; 4]) {
    let has_effect = |node: &Node| matches!(node.0, Operation::Store { .. } | Operation::Report(_));
    let mut last_uses = vec![None; nodes.len()];
    for (number, node) in nodes.iter().enumerate().rev() {
        if has_effect(node) || last_uses[number].is_some() {
            node.2.iter().flatten().for_each(|&operand| _ = last_uses[operand as usize].get_or_insert(number));
        }
    }
    let mut counts = [0; 4];
    let mut free: [Vec<u32>; 4] = Default::default();
    let mut registers = vec![0; nodes.len()];
    let mut instructions = Vec::new();
    for (number, node @ (operation, width, operands)) in nodes.iter().enumerate() {
        for operand in operands.iter().flatten().map(|&operand| operand as usize) {
            if last_uses[operand].take_if(|last| *last == number).is_some() {
                free[nodes[operand].1 as usize].push(registers[operand]);
            }
        }
        if last_uses[number].is_some() {
            registers[number] = free[*width as usize].pop().unwrap_or(counts[*width as usize] as u32);
            counts[*width as usize] = counts[*width as usize].max(registers[number] as usize + 1);
        } else if !has_effect(node) {
            continue;
        }
        let operands = operands.map(|operand| operand.map_or(0, |operand| registers[operand as usize]));
        instructions.push(Instruction {
            operation: operation.clone(),
            width: *width,
            result: registers[number],
            operands,
        });
    }
    (instructions, counts)
}

impl Width {
    fn of(Range { low, high }: Range) -> Self {
        match 65 - (low ^ low >> 63 | high ^ high >> 63).leading_zeros() {
            ..=8 => Self::I8,
            9..=16 => Self::I16,
            17..=32 => Self::I32,
            _ => Self::I64,
        }
    }
}

impl Instruction {
    fn picoseconds(&self, exprs: &Exprs) -> u64 {
        match &self.operation {
            Operation::Load { .. } | Operation::Store { .. } => FIELD,
            Operation::Lookup(_, table) if table.shuffles.is_empty() => SCALAR,
            Operation::Lookup(_, table) => 2 * VECTOR * table.shuffles.len() as u64,
            Operation::Binary(Binary::Divide | Binary::Remainder) => LAZY,
            Operation::Lazy(id) => LAZY * (4 + u64::from(exprs.operands(*id).count().max(1).ilog2())),
            _ => VECTOR << self.width as u32,
        }
    }
}
