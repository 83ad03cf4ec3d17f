//! Runs something once for each value of an expression, and merges the values and writes that come of it.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::symbol::{Symbol, is_mixed};
use super::{Exit, Lowered, Lowerer, too_intricate};
use crate::ir::{Expr, ExprId, PlaceId, StepId};
use crate::meaning::Value;

/// A place that fewer than one case in this many writes gets a chain of tests, not a select over all cases.
const SPARSE: usize = 4;
const MOST_CASES: u64 = 1 << 22;

/// What a statement gives, where a value is wanted.
pub(super) const NOTHING: Value = Value::Bool(true, false);

pub(super) type Axes = SmallVec<[ExprId; 4]>;

impl<'p> Lowerer<'p> {
    /// A case that faults becomes a trap. If all do, that is the fault of the whole.
    pub(super) fn cases(
        &mut self,
        index: ExprId,
        run: &mut dyn FnMut(&mut Self, i64) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let range = self.exprs.range(index);
        if range.low == range.high {
            return run(self, range.low);
        }
        let mut results = vec![None; self.case_count(index)?];
        let mut faulty = Vec::new();
        let mut writes = Vec::new();
        let mut fault = None;
        let mut has_left = false;
        for &case in self.exprs.values(index).iter() {
            let at = (case - range.low) as usize;
            let kept = self.trace.log.len();
            self.trace.guards.push((index, case));
            let result = run(self, case);
            self.trace.guards.pop();
            match result {
                Ok(value) => {
                    results[at] = Some(value);
                    writes.extend(
                        self.trace.log[kept..]
                            .iter()
                            .map(|&(place, _)| (place, at, self.trace.current[place as usize])),
                    );
                }
                Err(Exit::Left) => has_left = true,
                Err(Exit::Fault(met)) if self.is_trapped(&met) => {
                    faulty.push(case);
                    fault.get_or_insert(met);
                }
                Err(limit) => return Err(limit),
            }
            self.trace.undo(kept);
        }
        let is_hopeless = results.iter().all(Option::is_none);
        if let Some(fault) = fault {
            if is_hopeless && !has_left {
                return Err(fault.into());
            }
            let condition = self.exprs.map(index, |case| faulty.binary_search(&case).is_ok().into());
            self.exit(condition, StepId::TRAP)?;
        }
        if is_hopeless {
            return Err(Exit::Left);
        }
        self.merge_writes(index, &results, writes);
        self.merge(index, results)
    }

    fn case_count(&mut self, index: ExprId) -> Lowered<usize> {
        let count = self.exprs.range(index).size();
        if count > MOST_CASES {
            return Err(too_intricate());
        }
        self.budget.spend(count as usize)?;
        Ok(count as usize)
    }

    /// Runs `work`, which writes nothing, for the states where the condition holds. `None` if it faults in them all.
    pub(super) fn under<T>(
        &mut self,
        condition: ExprId,
        work: impl FnOnce(&mut Self) -> Lowered<T>,
    ) -> Lowered<Option<T>> {
        match condition {
            ExprId::TRUE => return work(self).map(Some),
            ExprId::FALSE => return Ok(None),
            _ => self.trace.guards.push((condition, 1)),
        }
        let result = work(self);
        self.trace.guards.pop();
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Exit::Left) => Ok(None),
            Err(Exit::Fault(fault)) if self.is_trapped(&fault) => self.exit(condition, StepId::TRAP).map(|()| None),
            Err(limit) => Err(limit),
        }
    }

    /// `writes` holds a place, a case and a position. Cases without a result are never reached.
    fn merge_writes(&mut self, index: ExprId, results: &[Option<Value>], mut writes: Vec<(PlaceId, usize, ExprId)>) {
        writes.sort_unstable();
        writes.dedup();
        let low = self.exprs.range(index).low;
        let reached = results.iter().position(Option::is_some).unwrap_or(0);
        for group in writes.chunk_by(|a, b| a.0 == b.0) {
            let old = self.trace.current[group[0].0 as usize];
            let position = if group.len() * SPARSE < results.len() {
                group.iter().fold(old, |otherwise, &(_, case, then)| {
                    let condition = self.exprs.is(index, low + case as i64);
                    self.exprs.choose(condition, then, otherwise)
                })
            } else {
                let mut options = vec![old; results.len()];
                group.iter().for_each(|&(_, case, position)| options[case] = position);
                (0..results.len())
                    .filter(|&case| results[case].is_none())
                    .for_each(|case| options[case] = options[reached]);
                self.exprs.select(index, &options)
            };
            self.trace.write(group[0].0, position);
        }
    }

    /// The value that is `results[index - low]`. Some result must be there; a missing one is never reached.
    pub(super) fn merge(&mut self, index: ExprId, results: Vec<Option<Value>>) -> Lowered<Value> {
        let first = results.iter().flatten().next().cloned().ok_or(Exit::Left)?;
        let is_first =
            |value: &Value| std::mem::discriminant(value) == std::mem::discriminant(&first) && *value == first;
        if results.iter().flatten().all(is_first) {
            return Ok(first);
        }
        let low = self.exprs.range(index).low;
        let values = results.into_iter().map(|value| value.unwrap_or_else(|| first.clone())).collect_vec();
        let at = |case: i64| (case - low) as usize;
        if values.iter().any(Value::has_places) {
            let code = self.plus(index, -low);
            return Ok(self.coded(code, values));
        }
        if values.iter().all(|value| matches!(value, Value::Int(_, false))) {
            let table = self.exprs.map(index, |case| values[at(case)].int().unwrap_or(0));
            return Ok(self.int(table));
        }
        if !values.iter().any(is_mixed) {
            if let Some(options) = values.iter().map(|value| self.as_bool(value)).collect::<Option<Vec<_>>>() {
                let selected = self.exprs.select(index, &options);
                return Ok(self.bool(selected));
            }
            if let Some(options) = values.iter().map(|value| self.as_int(value)).collect::<Option<Vec<_>>>() {
                let selected = self.exprs.select(index, &options);
                return Ok(self.int(selected));
            }
        }
        let is_composite = |value: &Value| match self.symbol(value) {
            Some(symbol) => matches!(symbol, Symbol::Guarded(_)),
            None => value.has_opaque(),
        };
        if values.iter().any(is_composite)
            && let Some(merged) = self.merge_sequences(index, &values)?
        {
            return Ok(merged);
        }
        let mut table = IndexSet::with_hasher(FxBuildHasher);
        let mut options = Vec::with_capacity(values.len());
        for value in values {
            let (code, own) = self.code(value)?;
            let codes = own.into_iter().map(|value| table.insert_full(value).0 as i64).collect_vec();
            options.push(self.exprs.map(code, |code| codes[code as usize]));
        }
        let code = self.exprs.select(index, &options);
        Ok(self.coded(code, table.into_iter().collect()))
    }

    /// Any value without places, as a table of known values and an index into it.
    pub(super) fn code(&mut self, value: Value) -> Lowered<(ExprId, Vec<Value>)> {
        Ok(match self.symbol(&value) {
            _ if !value.has_opaque() => (ExprId::FALSE, vec![value]),
            Some(Symbol::Coded(code, table)) => (code, table.to_vec()),
            Some(Symbol::Bool(truth)) => (truth, vec![false.into(), true.into()]),
            Some(Symbol::Int(number)) => {
                if !matches!(self.exprs[number], Expr::Table(..)) {
                    self.case_count(number)?;
                }
                let values = self.exprs.values(number);
                let code = self.exprs.map(number, |value| values.binary_search(&value).unwrap_or(0) as i64);
                (code, values.iter().copied().map(Value::from).collect())
            }
            _ => {
                let whole = self.lift(&[value], &mut |_, known| Ok(known[0].clone()))?;
                self.code(whole)?
            }
        })
    }

    /// Runs `run` on these values for each way in which they can be known. It works for anything, at a price.
    pub(super) fn lift(
        &mut self,
        values: &[Value],
        run: &mut dyn FnMut(&mut Self, &[Value]) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let axes = self.axes(values);
        let Some(&axis) = axes.first() else { return run(self, values) };
        if self.combinations(&axes) > MOST_CASES {
            return Err(too_intricate());
        }
        self.cases(axis, &mut |this, case| {
            let settled: SmallVec<[Value; 3]> = values.iter().map(|value| this.settle(value, axis, case)).collect();
            if axes.len() == 1 && !settled.iter().any(Value::has_opaque) {
                run(this, &settled)
            } else {
                this.lift(&settled, run)
            }
        })
    }

    pub(super) fn combinations(&self, axes: &[ExprId]) -> u64 {
        axes.iter().fold(1, |count, &axis| count.saturating_mul(self.exprs.range(axis).size()))
    }

    /// The fewest expressions whose values settle these.
    pub(super) fn axes(&self, values: &[Value]) -> Axes {
        let mut exprs = Axes::new();
        values.iter().for_each(|value| self.gather_exprs(value, &mut exprs));
        exprs.sort_unstable_by_key(|&expr| (self.exprs.base(expr), expr));
        exprs.dedup();
        let axis = |group: &[ExprId]| match *group {
            [only] if self.exprs.range(only).size() <= self.exprs.range(self.exprs.base(only)).size() => only,
            _ => self.exprs.base(group[0]),
        };
        exprs.chunk_by(|a, b| self.exprs.base(*a) == self.exprs.base(*b)).map(axis).collect()
    }

    fn gather_exprs(&self, value: &Value, found: &mut Axes) {
        match self.symbol(value) {
            _ if !value.has_opaque() => {}
            Some(Symbol::Int(expr) | Symbol::Bool(expr) | Symbol::Coded(expr, _)) => found.push(expr),
            Some(Symbol::Guarded(entries)) => {
                for (present, item) in entries.iter() {
                    found.extend((*present != ExprId::TRUE).then_some(*present));
                    self.gather_exprs(item, found);
                }
            }
            None => value
                .contents()
                .into_iter()
                .flat_map(|items| items.iter())
                .for_each(|item| self.gather_exprs(item, found)),
        }
    }

    /// The value, given that `axis` has this value.
    pub(super) fn settle(&mut self, value: &Value, axis: ExprId, case: i64) -> Value {
        let known = |this: &Self, expr: ExprId| match expr {
            _ if expr == axis => Some(case),
            _ => (this.exprs.base(expr) == axis).then(|| this.exprs.at(expr, case)),
        };
        let settled = match self.symbol(value) {
            _ if !value.has_opaque() => None,
            Some(Symbol::Int(expr)) => known(self, expr).map(Value::from),
            Some(Symbol::Bool(expr)) => known(self, expr).map(|truth| (truth != 0).into()),
            Some(Symbol::Coded(expr, table)) => {
                known(self, expr).map(|at| self.settle(&table[at as usize], axis, case))
            }
            Some(Symbol::Guarded(entries)) => {
                let entry = |(present, item): &(ExprId, Value)| {
                    (
                        known(self, *present).map_or(*present, |truth| self.exprs.constant(truth)),
                        self.settle(item, axis, case),
                    )
                };
                let entries = entries.iter().map(entry).collect();
                Some(self.guarded(entries))
            }
            None => value
                .contents()
                .map(|items| value.refilled(items.iter().map(|item| self.settle(item, axis, case)).collect())),
        };
        settled.unwrap_or_else(|| value.clone())
    }
}
