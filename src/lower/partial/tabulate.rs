//! Remembers what a pure operation makes of each entry of a table.
//!
//! `pos + d` means the same for each of 256 squares in every round of a loop and in every move: only the expression that picks
//! the square differs. So the entries are worked out once, and each use costs one table in the IR.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::symbol::{BOOL, CODED, INT, Symbol};
use super::{Lowered, Lowerer};
use crate::ir::{ExprId, Nary};
use crate::meaning::tree::Operator;
use crate::meaning::values::{Builtin, Opaque, Sequence};
use crate::meaning::{Budget, Fallible, Value};

const MOST_ENTRIES: usize = 1 << 16;
/// With two tables or more, each entry of the first costs a table in the IR.
const MOST_JOINT_ENTRIES: usize = 1 << 10;
/// A table is not worked out whole for an expression that can pick less than this share of it.
const LEAST_SHARE: u64 = 8;
/// A longer sequence is known by its address.
const SHORT: usize = 8;

/// Tells apart the functions that are tabulated. With equal operands, equal operations must give equal results.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Binary(Operator),
    Builtin(Builtin),
    Equal { checks_kinds: bool },
    Contains,
    SameShape,
    Field(usize),
    Index,
    Position { domain: u32 },
}

/// A known value, which equals only what it could stand in for anywhere. A tuple is then not a list.
#[derive(Clone)]
pub(super) struct Exact(pub Value);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Operand {
    Known(Exact),
    Table(u32),
}

struct Tabulation {
    /// For each combination of entries, the last operand's changing fastest: the number or truth, or the code.
    results: Vec<i64>,
    /// The tag and the table of the symbol that stands for them.
    tag: u8,
    table: u32,
}

type Call = (Operation, SmallVec<[Operand; 3]>);

#[derive(Default)]
pub(super) struct Tabulations {
    /// `None` where some entry faults, or the results are of no one kind.
    known: FxHashMap<Call, Option<Arc<Tabulation>>>,
    /// What was made of them for each expression, where there is just one.
    applied: FxHashMap<(usize, ExprId), Value>,
    pub entries: usize,
}

pub(super) type Function<'f> = &'f dyn Fn(&[Value], &mut Budget) -> Fallible<Value>;

impl Lowerer<'_> {
    /// As [`Self::lift`], for a function of the values alone.
    pub(super) fn lift_pure(
        &mut self,
        operation: Operation,
        values: &[Value],
        function: Function<'_>,
    ) -> Lowered<Value> {
        match self.tabulated(operation, values, function)? {
            Some(result) => Ok(result),
            None => self.lift(values, &mut |this, known| Ok(function(known, &mut this.budget)?)),
        }
    }

    /// `None` if it must be worked out case by case.
    pub(super) fn tabulated(
        &mut self,
        operation: Operation,
        values: &[Value],
        function: Function<'_>,
    ) -> Lowered<Option<Value>> {
        let mut operands = SmallVec::new();
        let mut axes = SmallVec::<[(ExprId, Arc<Sequence>); 2]>::new();
        for value in values {
            match (value, self.symbol(value)) {
                _ if !value.has_opaque() => operands.push(Operand::Known(Exact(value.clone()))),
                (
                    &Value::Opaque(Opaque { words: [_, number], has_places: false, .. }),
                    Some(Symbol::Coded(code, table)),
                ) if self.exprs.range(code).size() * LEAST_SHARE >= table.len() as u64 => {
                    operands.push(Operand::Table(number));
                    axes.push((code, table));
                }
                _ => return Ok(None),
            }
        }
        let entries = axes.iter().fold(1usize, |entries, (_, table)| entries.saturating_mul(table.len()));
        if axes.is_empty() || entries > if axes.len() == 1 { MOST_ENTRIES } else { MOST_JOINT_ENTRIES } {
            return Ok(None);
        }
        let call = (operation, operands);
        let tabulation = match self.symbols.tabulations.known.get(&call) {
            Some(known) => known.clone(),
            None => {
                self.budget.spend(entries)?;
                self.symbols.tabulations.entries += entries;
                let tabulation = self.tabulate(values, function)?.map(Arc::new);
                self.symbols.tabulations.known.insert(call, tabulation.clone());
                tabulation
            }
        };
        let Some(tabulation) = tabulation else { return Ok(None) };
        let use_of = (Arc::as_ptr(&tabulation).addr(), axes[0].0);
        if let Some(known) = self.symbols.tabulations.applied.get(&use_of).filter(|_| axes.len() == 1) {
            return Ok(Some(known.clone()));
        }
        let is_text = operation == Operation::Binary(Operator::Join) && matches!(axes[0].1[0], Value::Text(_));
        let expr = self.pick_from(&tabulation.results, &axes, is_text);
        let result = match tabulation.tag {
            INT => self.int(expr),
            BOOL => self.bool(expr),
            _ => self.coded_by(expr, tabulation.table),
        };
        self.symbols.tabulations.entries += 1;
        self.symbols.tabulations.applied.insert(use_of, result.clone());
        Ok(Some(result))
    }

    fn tabulate(&mut self, values: &[Value], function: Function<'_>) -> Lowered<Option<Tabulation>> {
        let options = |value: &Value| match self.symbol(value) {
            Some(Symbol::Coded(_, table)) => table.to_vec(),
            _ => vec![value.clone()],
        };
        let mut results = Vec::new();
        for known in values.iter().map(options).collect_vec().into_iter().multi_cartesian_product() {
            match function(&known, &mut self.budget) {
                Ok(result) if !result.has_places() && !result.has_opaque() => results.push(result),
                Err(limit) if !limit.is_mistake() => return Err(limit.into()),
                _ => return Ok(None),
            }
        }
        let number = |result: &Value| match *result {
            Value::Int(number, false) => (INT, number),
            Value::Bool(truth, false) => (BOOL, truth.into()),
            _ => (CODED, 0),
        };
        let tag = results.iter().map(|result| number(result).0).all_equal_value().unwrap_or(CODED);
        if tag != CODED {
            return Ok(Some(Tabulation {
                results: results.iter().map(|result| number(result).1).collect(),
                tag,
                table: 0,
            }));
        }
        let mut table = IndexSet::with_hasher(FxBuildHasher);
        let results = results.into_iter().map(|result| table.insert_full(result).0 as i64).collect();
        Ok(Some(Tabulation { results, tag, table: self.symbols.add_table(table.into_iter().collect()) }))
    }

    fn pick_from(&mut self, results: &[i64], axes: &[(ExprId, Arc<Sequence>)], is_text: bool) -> ExprId {
        let (code, table) = &axes[0];
        let base = self.exprs.base(*code);
        if axes.iter().all(|(code, _)| self.exprs.base(*code) == base) {
            let entry = |at: i64| {
                axes.iter().fold(0, |entry, (code, table)| entry * table.len() + self.exprs.at(*code, at) as usize)
            };
            let table = self.exprs.range(base).values().map(|at| results[entry(at)]).collect_vec();
            return self.exprs.table(base, &table);
        }
        // Where every combination has a result of its own, as when marks are joined to a text, its code is a number in digits.
        if let [_, (last, digits)] = axes
            && is_text
            && results.iter().copied().eq(0..results.len() as i64)
        {
            let shifted = self.exprs.map(*code, |code| code * digits.len() as i64);
            return self.exprs.nary(Nary::Sum, [shifted, *last]);
        }
        let stride = results.len() / table.len();
        let options = self
            .exprs
            .range(*code)
            .values()
            .map(|at| self.pick_from(&results[at as usize * stride..][..stride], &axes[1..], is_text));
        let options = options.collect_vec();
        self.exprs.select(*code, &options)
    }
}

impl PartialEq for Exact {
    fn eq(&self, other: &Self) -> bool {
        are_same(&self.0, &other.0)
    }
}

impl Eq for Exact {}

impl std::hash::Hash for Exact {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        match self.0.contents() {
            Some(items) if items.len() > SHORT || items.keys().is_some() => Arc::as_ptr(items).hash(state),
            Some(items) => items.iter().for_each(|item| Self(item.clone()).hash(state)),
            None => self.0.hash(state),
        }
    }
}

fn are_same(a: &Value, b: &Value) -> bool {
    let is_plain = |items: &Sequence| items.len() <= SHORT && items.keys().is_none();
    std::mem::discriminant(a) == std::mem::discriminant(b)
        && match a.contents().zip(b.contents()) {
            Some((a, b)) if is_plain(a) && is_plain(b) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| are_same(a, b))
            }
            Some((a, b)) => Arc::ptr_eq(a, b),
            None => a == b && super::symbol::is_mixed(a) == super::symbol::is_mixed(b),
        }
}
