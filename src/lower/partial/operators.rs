//! Arithmetic, joining, ranges and indexing, on values that may depend on the state.

use itertools::Itertools;
use smallvec::SmallVec;

use super::symbol::Symbol;
use super::tabulate::Operation;
use super::{Lowered, Lowerer};
use crate::ir::{Binary, ExprId, Nary, StepId};
use crate::meaning::Value;
use crate::meaning::tree::Operator;
use crate::meaning::values::{index, operators};

impl Lowerer<'_> {
    pub(super) fn operate(&mut self, operator: Operator, a: Value, b: Value) -> Lowered<Value> {
        if operator == Operator::Join {
            let a = self.open(a)?;
            let b = self.open(b)?;
            return self.join(a, b);
        }
        let a = self.read(a)?;
        let b = self.read(b)?;
        if !a.has_opaque() && !b.has_opaque() {
            return Ok(operators::operate(operator, &a, &b, &mut self.budget)?.affordable()?);
        }
        if let Some((x, y)) = self.as_int(&a).zip(self.as_int(&b))
            && let Some(result) = self.arithmetic(operator, x, y)?
        {
            return Ok(self.int(result));
        }
        let is_list = |value: &Value| matches!(value, Value::List(_)) || self.is_guarded(value);
        if operator == Operator::Multiply && (is_list(&a) || is_list(&b)) {
            return self.on_shapes(operator, a, b);
        }
        let pair = [a, b];
        let axes = self.axes(&pair);
        if axes.len() > 1 || !self.exprs.is_small(axes[0]) {
            let parts: Option<Vec<(Value, Value)>> = match (operator, self.spread(&pair[0])?, self.spread(&pair[1])?) {
                (Operator::Add | Operator::Subtract, Value::Tuple(xs), Value::Tuple(ys)) if xs.len() == ys.len() => {
                    Some(xs.iter().cloned().zip(ys.iter().cloned()).collect())
                }
                (Operator::Multiply, Value::Tuple(xs), by) | (Operator::Multiply, by, Value::Tuple(xs)) => {
                    self.as_int(&by).map(|_| xs.iter().map(|x| (x.clone(), by.clone())).collect())
                }
                _ => None,
            };
            if let Some(parts) = parts {
                return Ok(Value::tuple(parts.into_iter().map(|(x, y)| self.operate(operator, x, y)).try_collect()?));
            }
        }
        self.lift_pure(Operation::Binary(operator), &pair, &|known, budget| {
            operators::operate(operator, &known[0], &known[1], budget)
        })
    }

    pub(super) fn is_guarded(&self, value: &Value) -> bool {
        matches!(self.symbol(value), Some(Symbol::Guarded(_)))
    }

    /// `None` if it may overflow or is sure to divide wrongly, so that it must be tried case by case.
    fn arithmetic(&mut self, operator: Operator, a: ExprId, b: ExprId) -> Lowered<Option<ExprId>> {
        let x = self.exprs.range(a);
        let y = self.exprs.range(b);
        if matches!(operator, Operator::Divide | Operator::Remainder) {
            if y.high <= 0 {
                return Ok(None);
            }
            let wrong = self.exprs.binary(Binary::Less, b, ExprId::TRUE);
            self.exit(wrong, StepId::TRAP)?;
            let operator = if operator == Operator::Divide { Binary::Divide } else { Binary::Remainder };
            return Ok(Some(self.exprs.binary(operator, a, b)));
        }
        let corners = [(x.low, y.low), (x.low, y.high), (x.high, y.low), (x.high, y.high)];
        if y.low == i64::MIN || corners.iter().any(|&(x, y)| operators::arithmetic(operator, x, y).is_err()) {
            return Ok(None);
        }
        Ok(Some(match operator {
            Operator::Multiply => self.exprs.binary(Binary::Multiply, a, b),
            Operator::Subtract => {
                let minus_one = self.exprs.constant(-1);
                let negated = self.exprs.binary(Binary::Multiply, b, minus_one);
                self.exprs.nary(Nary::Sum, [a, negated])
            }
            _ => self.exprs.nary(Nary::Sum, [a, b]),
        }))
    }

    /// For an operator that does not look at the items of its lists.
    fn on_shapes(&mut self, operator: Operator, a: Value, b: Value) -> Lowered<Value> {
        self.shaped(a, &mut |this, a| {
            this.shaped(b.clone(), &mut |this, b| {
                Ok(operators::operate(operator, &a, &b, &mut this.budget)?.affordable()?)
            })
        })
    }

    fn join(&mut self, a: Value, b: Value) -> Lowered<Value> {
        let is_list = |value: &Value| match self.symbol(value) {
            Some(Symbol::Coded(_, table)) => table.iter().all(|item| matches!(item, Value::List(_))),
            symbol => matches!(symbol, Some(Symbol::Guarded(_))) || matches!(value, Value::List(_)),
        };
        if (matches!(a, Value::Opaque(_)) || matches!(b, Value::Opaque(_))) && is_list(&a) && is_list(&b) {
            let entries = [&self.entries(&a)?[..], &self.entries(&b)?[..]].concat();
            self.budget.build(entries.len() as u128, 1)?;
            return Ok(self.guarded(entries));
        }
        let join = |known: &[Value], budget: &mut _| {
            operators::operate(Operator::Join, &known[0], &known[1], budget)?.affordable()
        };
        let pair = [a.clone(), b.clone()];
        let is_tabled = |value: &Value| {
            !value.has_places() && (!value.has_opaque() || matches!(self.symbol(value), Some(Symbol::Coded(..))))
        };
        // Two parts of one word are joined for each word, and not for each pair of parts.
        let has_one_axis = pair.iter().all(is_tabled) && self.axes(&pair).len() == 1;
        match self.tabulated(Operation::Binary(Operator::Join), &pair, &join)? {
            Some(joined) => Ok(joined),
            None if has_one_axis => self.lift(&pair, &mut |this, known| Ok(join(known, &mut this.budget)?)),
            None => self.on_shapes(Operator::Join, a, b),
        }
    }

    pub(super) fn negate(&mut self, value: Value) -> Lowered<Value> {
        match (&value, self.symbol(&value)) {
            (_, Some(Symbol::Int(_))) => self.operate(Operator::Subtract, 0i64.into(), value),
            (Value::Tuple(parts), _) => {
                Ok(Value::tuple(parts.iter().map(|part| self.negate(part.clone())).try_collect()?))
            }
            _ => self.lift(&[value], &mut |_, known| Ok(operators::negate(&known[0])?)),
        }
    }

    /// Whether `from <= item < to`, or `<= to` if `inclusive`.
    pub(super) fn is_between(&mut self, from: ExprId, item: ExprId, to: ExprId, inclusive: bool) -> ExprId {
        let below = self.exprs.binary(Binary::Less, item, from);
        let above = if inclusive {
            self.exprs.binary(Binary::Less, to, item)
        } else {
            let inside = self.exprs.binary(Binary::Less, item, to);
            self.exprs.not(inside)
        };
        let outside = self.exprs.or([below, above]);
        self.exprs.not(outside)
    }

    pub(super) fn range(&mut self, from: Value, to: Value, inclusive: bool) -> Lowered<Value> {
        let bounds = if from.has_opaque() || to.has_opaque() { self.as_int(&from).zip(self.as_int(&to)) } else { None };
        let Some((first, last)) = bounds else {
            return self.lift(&[from, to], &mut |this, known| {
                Ok(operators::range(&known[0], &known[1], inclusive, &mut this.budget)?)
            });
        };
        let low = self.exprs.range(first).low.into();
        let high = self.exprs.range(last).high.into();
        let widest = operators::range(&low, &high, inclusive, &mut self.budget)?.items()?;
        let mut entries = Vec::with_capacity(widest.len());
        for item in widest.iter() {
            let number = self.exprs.constant(item.int()?);
            entries.push((self.is_between(first, number, last, inclusive), item.clone()));
        }
        Ok(self.guarded(entries))
    }

    /// `base` is of known shape. `None` is `*`.
    pub(super) fn index(&mut self, base: &Value, indices: &[Option<Value>]) -> Lowered<Value> {
        if !indices.iter().flatten().any(Value::has_opaque) {
            return Ok(index::index(base, indices, &mut self.budget)?);
        }
        if let [Some(several)] = indices
            && !matches!(base, Value::Text(_))
            && index::selects(base, &if self.is_guarded(several) { Value::list(Vec::new()) } else { several.clone() })
        {
            let mut picked = Vec::new();
            for (present, one) in self.entries(several)?.iter() {
                picked.extend(
                    self.under(*present, |this| this.index(base, &[Some(one.clone())]))?.map(|item| (*present, item)),
                );
            }
            return Ok(self.guarded(picked));
        }
        if let Some(indexed) = self.index_by_table(base, indices)? {
            return Ok(indexed);
        }
        let given = indices.iter().flatten().map(|index| self.narrowed(base, index, indices.len())).collect_vec();
        self.lift(&given, &mut |this, known| {
            let mut known = known.iter().cloned();
            let indices: SmallVec<[_; 3]> =
                indices.iter().map(|index| index.as_ref().and_then(|_| known.next())).collect();
            Ok(index::index(base, &indices, &mut this.budget)?)
        })
    }

    /// `None` unless the base and the indices are each known, or one of a table of known values.
    pub(super) fn index_by_table(&mut self, base: &Value, indices: &[Option<Value>]) -> Lowered<Option<Value>> {
        let operands: Option<SmallVec<[Value; 3]>> = [Some(base.clone())].iter().chain(indices).cloned().collect();
        let Some(operands) = operands.filter(|_| !base.has_places()) else { return Ok(None) };
        self.tabulated(Operation::Index, &operands, &|known, budget| {
            index::index(&known[0], &known[1..].iter().cloned().map(Some).collect::<SmallVec<[_; 3]>>(), budget)
        })
    }

    /// Brings an integer index that could be far out of range to just outside it, so that it has few cases.
    fn narrowed(&mut self, base: &Value, index: &Value, indices: usize) -> Value {
        let (Some(Symbol::Int(expr)), Some(items), 1) = (self.symbol(index), base.contents(), indices) else {
            return index.clone();
        };
        let bounds = items.keys().map_or(Some((0, items.len() as i64 - 1)), |keys| keys.as_range());
        let Some((low, high)) = bounds.filter(|_| !self.exprs.is_small(expr)) else { return index.clone() };
        let narrowed = self.clamp(expr, low.saturating_sub(1), high.saturating_add(1));
        self.int(narrowed)
    }

    pub(super) fn clamp(&mut self, mut expr: ExprId, low: i64, high: i64) -> ExprId {
        let range = self.exprs.range(expr);
        for (is_needed, bound, operator) in [(range.low < low, low, Nary::Max), (range.high > high, high, Nary::Min)] {
            if is_needed {
                let bound = self.exprs.constant(bound);
                expr = self.exprs.nary(operator, [expr, bound]);
            }
        }
        expr
    }
}
