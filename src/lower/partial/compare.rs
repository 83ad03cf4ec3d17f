//! Equality, order and membership, as conditions on the state.

use itertools::Itertools;

use super::symbol::Symbol;
use super::tabulate::Operation;
use super::{Exit, Lowered, Lowerer};
use crate::ir::{Binary, ExprId};
use crate::meaning::tree::Comparison;
use crate::meaning::values::operators;
use crate::meaning::{Fallible, ITEMS_PER_STEP, Value};

/// A longer list is looked up, if a tuple has no more than so many cases for each of its items.
const FEW_ITEMS: usize = 16;
const SPARSEST: u64 = 4;
/// A word is looked up in a table of this many, and not compared with each.
const MANY_WORDS: usize = 64;

/// Whether comparing two kinds that cannot be equal is a mistake, as it is for `==`, or just false.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kinds {
    Checked,
    Any,
}

impl Lowerer<'_> {
    pub(super) fn compare(&mut self, comparison: Comparison, a: &Value, b: &Value) -> Lowered<ExprId> {
        if !a.has_opaque() && !b.has_opaque() {
            self.budget.spend(a.weight().min(b.weight()) as usize / ITEMS_PER_STEP)?;
            return Ok(if operators::compare(comparison, a, b)? { ExprId::TRUE } else { ExprId::FALSE });
        }
        let (holds, is_negated) = match comparison {
            Comparison::Equal => (self.equal(a, b, Kinds::Checked)?, false),
            Comparison::NotEqual => (self.equal(a, b, Kinds::Checked)?, true),
            Comparison::Less => (self.less(a, b)?, false),
            Comparison::GreaterOrEqual => (self.less(a, b)?, true),
            Comparison::Greater => (self.less(b, a)?, false),
            Comparison::LessOrEqual => (self.less(b, a)?, true),
        };
        Ok(if is_negated { self.exprs.not(holds) } else { holds })
    }

    /// A test of known values, tried on each case.
    pub(super) fn lift_test(&mut self, values: &[Value], test: &dyn Fn(&[Value]) -> Fallible<bool>) -> Lowered<ExprId> {
        let result = self.lift(values, &mut |_, known| Ok(test(known)?.into()))?;
        self.as_bool(&result).ok_or(Exit::Left)
    }

    fn lift_pure_test(
        &mut self,
        operation: Operation,
        values: &[Value],
        test: &dyn Fn(&[Value]) -> Fallible<bool>,
    ) -> Lowered<ExprId> {
        let result = self.lift_pure(operation, values, &|known, _| Ok(test(known)?.into()))?;
        self.as_bool(&result).ok_or(Exit::Left)
    }

    pub(super) fn equal(&mut self, a: &Value, b: &Value, kinds: Kinds) -> Lowered<ExprId> {
        let test = |known: &[Value]| match kinds {
            Kinds::Checked => operators::equal(&known[0], &known[1]),
            Kinds::Any => Ok(known[0] == known[1]),
        };
        self.budget.spend(1)?;
        let pair = [a.clone(), b.clone()];
        if !a.has_opaque() && !b.has_opaque() {
            return Ok(if test(&pair)? { ExprId::TRUE } else { ExprId::FALSE });
        }
        if let Some((x, y)) = self.as_bool(a).zip(self.as_bool(b)).or_else(|| self.as_int(a).zip(self.as_int(b))) {
            return Ok(self.exprs.equal(x, y));
        }
        let is_scalar = |value: &Value| !self.is_guarded(value) && (!value.has_opaque() || value.contents().is_none());
        if is_scalar(a) && is_scalar(b) {
            if let (Some(Symbol::Coded(x, xs)), Some(Symbol::Coded(y, ys))) = (self.symbol(a), self.symbol(b)) {
                let is_sound = |pair: [&Value; 2]| test(&pair.map(Value::clone)).is_ok();
                self.budget.spend(xs.len() + ys.len())?;
                if xs.iter().all(|x| is_sound([x, &ys[0]])) && ys.iter().all(|y| is_sound([&xs[0], y])) {
                    let x = self.exprs.map(x, |at| ys.position(&xs[at as usize]).map_or(-1, |at| at as i64));
                    return Ok(self.exprs.equal(x, y));
                }
            }
            let operation = Operation::Equal { checks_kinds: kinds == Kinds::Checked };
            return match self.equal_in_long_table(operation, &pair, &test)? {
                Some(holds) => Ok(holds),
                None => self.lift_pure_test(operation, &pair, &test),
            };
        }
        if let Some(holds) = self.equal_runs(a, b).or_else(|| self.equal_runs(b, a)) {
            return Ok(holds);
        }
        if self.is_guarded(a) || self.is_guarded(b) {
            return self.on_both_shapes(a, b, &|this, a, b| this.equal(a, b, kinds));
        }
        let a = self.spread(a)?;
        let b = self.spread(b)?;
        let (pairs, inner): (Option<Vec<(Value, Value)>>, _) = match (&a, &b) {
            (Value::Opaque(_), _) | (_, Value::Opaque(_)) => {
                return self.on_both_shapes(&a, &b, &|this, a, b| this.equal(a, b, kinds));
            }
            (Value::List(xs) | Value::Tuple(xs), Value::List(ys) | Value::Tuple(ys)) => {
                let inner = if matches!((&a, &b), (Value::List(_), Value::List(_))) { kinds } else { Kinds::Any };
                ((xs.len() == ys.len()).then(|| xs.iter().cloned().zip(ys.iter().cloned()).collect()), inner)
            }
            (Value::Map(xs), Value::Map(ys) | Value::List(ys)) | (Value::List(ys), Value::Map(xs))
                if kinds == Kinds::Checked || matches!((&a, &b), (Value::Map(_), Value::Map(_))) =>
            {
                let keys = xs.keys().into_iter().flat_map(|keys| keys.iter());
                let pairs = keys.zip(xs.iter()).map(|(key, x)| Some((x.clone(), ys.lookup(key)?.clone())));
                (pairs.collect::<Option<_>>().filter(|_| xs.len() == ys.len()), Kinds::Any)
            }
            _ => return Ok(test(&[a, b]).map(|_| ExprId::FALSE)?),
        };
        let Some(pairs) = pairs else { return Ok(ExprId::FALSE) };
        let parts: Vec<ExprId> = pairs.iter().map(|(x, y)| self.equal(x, y, inner)).try_collect()?;
        Ok(self.exprs.and(parts))
    }

    /// Compares with one entry of a long table by its number, so that a move for each square of a large map costs little.
    fn equal_in_long_table(
        &mut self,
        operation: Operation,
        [a, b]: &[Value; 2],
        test: &dyn Fn(&[Value]) -> Fallible<bool>,
    ) -> Lowered<Option<ExprId>> {
        let (coded, known) = if a.has_opaque() { (a, b) } else { (b, a) };
        let Some(Symbol::Coded(code, table)) = self.symbol(coded) else { return Ok(None) };
        let is_long = !self.exprs.is_small(code) || table.len() >= MANY_WORDS && matches!(known, Value::Text(_));
        if !is_long || known.has_opaque() {
            return Ok(None);
        }
        let at = table.position(known);
        if test(&[known.clone(), table[at.unwrap_or(0)].clone()]).ok() != Some(at.is_some())
            || at.is_none() && !matches!(known, Value::Text(_))
        {
            return Ok(None);
        }
        // If all the entries can be compared with the first, they can be with each other.
        let with_first =
            self.tabulated(operation, &[coded.clone(), table[0].clone()], &|pair, _| Ok(test(pair)?.into()))?;
        Ok(with_first.map(|_| at.map_or(ExprId::FALSE, |at| self.exprs.is(code, at as i64))))
    }

    fn on_both_shapes(
        &mut self,
        a: &Value,
        b: &Value,
        test: &dyn Fn(&mut Self, &Value, &Value) -> Lowered<ExprId>,
    ) -> Lowered<ExprId> {
        let result = self.shaped(a.clone(), &mut |this, a| {
            this.shaped(b.clone(), &mut |this, b| test(this, &a, &b).map(|holds| this.bool(holds)))
        })?;
        self.as_bool(&result).ok_or(Exit::Left)
    }

    pub(super) fn less(&mut self, a: &Value, b: &Value) -> Lowered<ExprId> {
        if let Some((x, y)) = self.as_bool(a).zip(self.as_bool(b)).or_else(|| self.as_int(a).zip(self.as_int(b))) {
            return Ok(self.exprs.binary(Binary::Less, x, y));
        }
        if self.is_guarded(a) || self.is_guarded(b) {
            return self.on_both_shapes(a, b, &Self::less);
        }
        let pair = [a.clone(), b.clone()];
        if self.axes(&pair).len() > 1
            && let (Value::List(xs) | Value::Tuple(xs), Value::List(ys) | Value::Tuple(ys)) =
                (self.spread(a)?, self.spread(b)?)
        {
            let mut tied = ExprId::TRUE;
            let mut ways = Vec::new();
            for (x, y) in xs.iter().zip(ys.iter()) {
                let less = self.under(tied, |this| this.less(x, y))?.unwrap_or(ExprId::FALSE);
                ways.push(self.exprs.and([tied, less]));
                let equal = self.equal(x, y, Kinds::Any)?;
                tied = self.exprs.and([tied, equal]);
            }
            ways.extend((xs.len() < ys.len()).then_some(tied));
            return Ok(self.exprs.or(ways));
        }
        self.lift_test(&pair, &|known| Ok(operators::order(&known[0], &known[1])?.is_lt()))
    }

    pub(super) fn contains(&mut self, items: &Value, item: &Value) -> Lowered<ExprId> {
        let pair = [items.clone(), item.clone()];
        let is_cheap = |axis: ExprId| self.exprs.is_small(axis) || !matches!(self.symbol(item), Some(Symbol::Int(_)));
        let axes = self.axes(&pair);
        if axes.is_empty() || (axes.len() == 1 && is_cheap(axes[0]) && !self.is_guarded(items)) {
            return self.lift_pure_test(Operation::Contains, &pair, &|known| {
                operators::contains(&*known[0].items()?, &known[1])
            });
        }
        let entries = self.entries(items)?;
        // A pair of coordinates picks its answer from a table, where comparing it with each square would be a test for each.
        let is_dense = entries.len() > FEW_ITEMS && self.combinations(&axes) <= SPARSEST * entries.len() as u64;
        if is_dense && !items.has_opaque() && matches!(item, Value::Tuple(_)) {
            return self.lift_test(&pair, &|known| operators::contains(&*known[0].items()?, &known[1]));
        }
        let among = |this: &mut Self, item: &Value| this.matches(&entries, item).map(|matches| this.exprs.or(matches));
        let axes = self.axes(&pair[1..]);
        let has_known_items = !entries.iter().any(|(_, item)| item.has_opaque());
        if has_known_items && axes.len() == 1 && self.exprs.is_small(axes[0]) && axes != self.axes(&pair[..1]) {
            // The item then just selects one of the list's conditions.
            let result =
                self.lift(&pair[1..], &mut |this, known| among(this, &known[0]).map(|holds| this.bool(holds)))?;
            return self.as_bool(&result).ok_or(Exit::Left);
        }
        among(self, item)
    }

    /// For each entry, whether it is present and equal to `wanted`.
    pub(super) fn matches(&mut self, entries: &[(ExprId, Value)], wanted: &Value) -> Lowered<Vec<ExprId>> {
        let mut matches = Vec::with_capacity(entries.len());
        for (at, (present, item)) in entries.iter().enumerate() {
            let kinds = if at == 0 && item.contents().is_none() { Kinds::Checked } else { Kinds::Any };
            let equal = self.under(*present, |this| this.equal(wanted, item, kinds))?.unwrap_or(ExprId::FALSE);
            matches.push(if *present == ExprId::TRUE || equal == ExprId::FALSE {
                equal
            } else {
                self.exprs.and([*present, equal])
            });
        }
        Ok(matches)
    }
}
