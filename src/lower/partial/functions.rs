//! The built-in functions, on arguments that may depend on the state.

use itertools::Itertools;

use super::compare::Kinds;
use super::symbol::Symbol;
use super::tabulate::Operation;
use super::{Exit, Lowered, Lowerer};
use crate::ir::{ExprId, Nary, StepId};
use crate::meaning::Value;
use crate::meaning::tree::Operator;
use crate::meaning::values::{Builtin, combinatorics, functions};

/// Up to this many values, "all the same" is written as one case for each value, which keeps its symmetry plain.
const FEW_VALUES: u64 = 64;

pub(super) type Entry = (ExprId, Value);

impl Lowerer<'_> {
    pub(super) fn call_builtin(&mut self, builtin: Builtin, arguments: &[Value]) -> Lowered<Value> {
        let first = &arguments[0];
        let last = &arguments[arguments.len() - 1];
        if !arguments.iter().any(Value::has_opaque) {
            return Ok(functions::call(builtin, arguments, &mut self.budget)?);
        }
        let is_table =
            matches!(self.symbol(first), Some(Symbol::Coded(..))) && !arguments[1..].iter().any(Value::has_opaque);
        match builtin {
            Builtin::Len | Builtin::Reversed | Builtin::Subsets if self.is_guarded(first) => {
                self.rearrange(builtin, arguments)
            }
            _ if builtin.keeps_places() => self.shaped(first.clone(), &mut |this, first| {
                this.lift(&arguments[1..], &mut |this, rest| {
                    Ok(functions::call(builtin, &[std::slice::from_ref(&first), rest].concat(), &mut this.budget)?)
                })
            }),
            Builtin::Min | Builtin::Max if arguments.len() > 1 => self.extreme(builtin, arguments),
            _ if is_table => self.lift_builtin(builtin, arguments),
            Builtin::Product => self.product(first),
            Builtin::Runs => self.runs(first),
            Builtin::Connected => self.connected(first, arguments.get(1)).map(|holds| self.bool(holds)),
            Builtin::Region => self.region(first, &arguments[1], arguments.get(2)),
            Builtin::IsLoop => self.is_loop(first).map(|holds| self.bool(holds)),
            Builtin::Abs if matches!(self.symbol(first), Some(Symbol::Int(_))) => {
                let negated = self.negate(first.clone())?;
                self.extreme(Builtin::Max, &[first.clone(), negated])
            }
            Builtin::Find | Builtin::IndexOf if first.has_opaque() => {
                self.shaped(first.clone(), &mut |this, items| this.find(builtin, &items, last))
            }
            Builtin::Sorted => self.shaped(first.clone(), &mut |this, items| this.sorted(items.items()?.to_vec())),
            Builtin::All | Builtin::Any | Builtin::Count => {
                let entries = self.entries(first)?;
                self.quantify(builtin, &entries)
            }
            Builtin::Sum | Builtin::Min | Builtin::Max => self.reduce(builtin, first),
            Builtin::Same | Builtin::Distinct | Builtin::Unique | Builtin::Without => {
                let entries = self.entries(first)?;
                match builtin {
                    Builtin::Same => self.same(&entries).map(|holds| self.bool(holds)),
                    Builtin::Without => self.without(&entries, last),
                    _ => self.first_occurrences(builtin, &entries),
                }
            }
            _ => self.lift_builtin(builtin, arguments),
        }
    }

    fn lift_builtin(&mut self, builtin: Builtin, arguments: &[Value]) -> Lowered<Value> {
        self.lift_pure(Operation::Builtin(builtin), arguments, &|known, budget| functions::call(builtin, known, budget))
    }

    /// `len`, `reversed` or `subsets` of a guarded list.
    fn rearrange(&mut self, builtin: Builtin, arguments: &[Value]) -> Lowered<Value> {
        let entries = self.entries(&arguments[0])?;
        match builtin {
            Builtin::Len => {
                let length = self.exprs.nary(Nary::Sum, entries.iter().map(|entry| entry.0));
                Ok(self.int(length))
            }
            Builtin::Reversed => Ok(self.guarded(entries.iter().rev().cloned().collect())),
            _ => self.lift(&arguments[1..], &mut |this, size| {
                let mut subsets = Vec::new();
                let size = size.first().map(Value::size).transpose()?;
                combinatorics::for_each_subset(entries.len(), size, &mut this.budget, |picks| {
                    let present = this.exprs.and(picks.iter().map(|&at| entries[at].0));
                    subsets.push((present, Value::list(picks.iter().map(|&at| entries[at].1.clone()).collect())));
                })?;
                Ok(this.guarded(subsets))
            }),
        }
    }

    fn quantify(&mut self, builtin: Builtin, entries: &[Entry]) -> Lowered<Value> {
        let mut terms = Vec::with_capacity(entries.len());
        for (present, item) in entries {
            let truth = self.item_truth(builtin, *present, item)?;
            terms.push(self.exprs.choose(
                *present,
                truth,
                if builtin == Builtin::All { ExprId::TRUE } else { ExprId::FALSE },
            ));
        }
        let operator = match builtin {
            Builtin::All => Nary::And,
            Builtin::Any => Nary::Or,
            _ => Nary::Sum,
        };
        let result = self.exprs.nary(operator, terms);
        Ok(if operator == Nary::Sum { self.int(result) } else { self.bool(result) })
    }

    pub(super) fn item_truth(&mut self, builtin: Builtin, present: ExprId, item: &Value) -> Lowered<ExprId> {
        let truth = |this: &mut Self| match this.as_bool(item) {
            Some(truth) => Ok(truth),
            None => this.lift_test(&[this.example(item)], &|known| functions::item_truth(builtin, &known[0])),
        };
        Ok(self.under(present, truth)?.unwrap_or(ExprId::FALSE))
    }

    fn product(&mut self, list: &Value) -> Lowered<Value> {
        self.entries(list)?.iter().try_fold(1i64.into(), |product, (present, item)| {
            let factor = self.cases(*present, &mut |this, is_present| match (is_present, this.as_int(item)) {
                (0, _) => Ok(1i64.into()),
                (_, Some(_)) => Ok(item.clone()),
                (_, None) => this.lift(&[this.example(item)], &mut |_, known| Ok(known[0].int()?.into())),
            })?;
            self.operate(Operator::Multiply, product, factor)
        })
    }

    /// `sum`, `min` or `max` of a list.
    fn reduce(&mut self, builtin: Builtin, list: &Value) -> Lowered<Value> {
        let entries = self.entries(list)?;
        let numbers: Option<Vec<ExprId>> = entries.iter().map(|(_, item)| self.as_int(item)).collect();
        let magnitude = |&number: &ExprId| {
            let range = self.exprs.range(number);
            u128::from(range.low.unsigned_abs().max(range.high.unsigned_abs()))
        };
        let Some(numbers) = numbers.filter(|numbers| numbers.iter().map(magnitude).sum::<u128>() <= i64::MAX as u128)
        else {
            return self.shaped(list.clone(), &mut |this, list| match (builtin, &list.items()?[..]) {
                (Builtin::Sum, [head, ..]) if this.as_bool(head).is_some() => {
                    this.lift_builtin(builtin, &[Value::list(vec![this.example(head)])])
                }
                (Builtin::Sum, [only]) if this.as_int(only).is_none() => this.lift_builtin(builtin, &[list]),
                (Builtin::Sum, [head, rest @ ..]) => {
                    rest.iter().try_fold(head.clone(), |sum, item| this.operate(Operator::Add, sum, item.clone()))
                }
                (_, items @ [_, ..]) => this.extreme(builtin, items),
                (_, []) => this.lift_builtin(builtin, &[list]),
            });
        };
        let ranges = numbers.iter().map(|&number| self.exprs.range(number));
        let (operator, neutral) = match builtin {
            Builtin::Sum => (Nary::Sum, Some(0)),
            Builtin::Min => (Nary::Min, ranges.map(|range| range.high).max()),
            _ => (Nary::Max, ranges.map(|range| range.low).min()),
        };
        if builtin != Builtin::Sum {
            let some = self.exprs.or(entries.iter().map(|entry| entry.0));
            let none = self.exprs.not(some);
            self.exit(none, StepId::TRAP)?;
        }
        let neutral = self.exprs.constant(neutral.unwrap_or(0));
        let terms = entries
            .iter()
            .zip(numbers)
            .map(|(entry, number)| self.exprs.choose(entry.0, number, neutral))
            .collect_vec();
        let result = self.exprs.nary(operator, terms);
        Ok(self.int(result))
    }

    /// There is at least one item.
    fn extreme(&mut self, builtin: Builtin, items: &[Value]) -> Lowered<Value> {
        if let Some(numbers) = items.iter().map(|item| self.as_int(item)).collect::<Option<Vec<_>>>() {
            let result = self.exprs.nary(if builtin == Builtin::Min { Nary::Min } else { Nary::Max }, numbers);
            return Ok(self.int(result));
        }
        items[1..].iter().try_fold(items[0].clone(), |best, item| {
            let is_better = if builtin == Builtin::Min { self.less(item, &best) } else { self.less(&best, item) }?;
            self.cases(is_better, &mut |_, is_better| Ok(if is_better == 1 { item } else { &best }.clone()))
        })
    }

    /// An insertion sort, in which every comparison is made.
    fn sorted(&mut self, mut items: Vec<Value>) -> Lowered<Value> {
        self.budget.spend(items.len().saturating_pow(3) / 4)?;
        for at in (1..items.len()).flat_map(|end| (0..end).rev()) {
            let pair = [items[at].clone(), items[at + 1].clone()];
            items[at] = self.extreme(Builtin::Min, &pair)?;
            items[at + 1] = self.extreme(Builtin::Max, &pair)?;
        }
        Ok(Value::list(items))
    }

    /// `items` is of known shape.
    fn find(&mut self, builtin: Builtin, items: &Value, wanted: &Value) -> Lowered<Value> {
        if !items.has_opaque() {
            return self.lift_builtin(builtin, &[items.clone(), wanted.clone()]);
        }
        let contents = items.contents().cloned().ok_or(Exit::Left)?;
        let keys = contents.keys().filter(|_| builtin == Builtin::Find).cloned();
        let searched = if builtin == Builtin::Find { contents } else { items.items()? };
        let entries = searched.iter().map(|item| (ExprId::TRUE, item.clone())).collect_vec();
        let matches = self.matches(&entries, wanted)?;
        let first = self.exprs.nary(Nary::First, matches);
        self.cases(first, &mut |this, at| match at as usize {
            at if at < entries.len() => Ok(keys.as_ref().map_or(at.into(), |keys| keys[at].clone())),
            _ => Ok(functions::call(builtin, &[Value::list(Vec::new()), this.example(wanted)], &mut this.budget)?),
        })
    }

    fn same(&mut self, entries: &[Entry]) -> Lowered<ExprId> {
        let is_whole = entries.iter().all(|entry| entry.0 == ExprId::TRUE);
        let first = entries.first().map_or(&super::cases::NOTHING, |entry| &entry.1);
        let mut parts = Vec::new();
        if is_whole && self.combinations(&self.axes(std::slice::from_ref(first))) <= FEW_VALUES {
            for value in self.code(first.clone())?.1 {
                let all: Vec<ExprId> =
                    entries.iter().map(|entry| self.equal(&entry.1, &value, Kinds::Any)).try_collect()?;
                parts.push(self.exprs.and(all));
            }
            return Ok(self.exprs.or(parts));
        }
        // Comparing with the first is enough, but only comparing all pairs looks the same in every order.
        let leaders = if is_whole && entries.len() as u64 > FEW_VALUES { 1 } else { entries.len() };
        for (at, (present, item)) in entries.iter().enumerate().take(leaders) {
            for (also, other) in &entries[at + 1..] {
                let both = self.exprs.and([*present, *also]);
                let equal = self.equal(item, other, Kinds::Any)?;
                parts.push(self.exprs.choose(both, equal, ExprId::TRUE));
            }
        }
        Ok(self.exprs.and(parts))
    }

    fn without(&mut self, entries: &[Entry], unwanted: &Value) -> Lowered<Value> {
        let mut kept = Vec::with_capacity(entries.len());
        for (present, item) in entries {
            let is_unwanted = self.under(*present, |this| this.contains(unwanted, item))?.unwrap_or(ExprId::TRUE);
            let is_wanted = self.exprs.not(is_unwanted);
            kept.push((self.exprs.and([*present, is_wanted]), item.clone()));
        }
        Ok(self.guarded(kept))
    }

    /// `unique`, or `distinct`.
    pub(super) fn first_occurrences(&mut self, builtin: Builtin, entries: &[Entry]) -> Lowered<Value> {
        let mut kept = Vec::new();
        let mut repeats = Vec::new();
        for (at, (present, item)) in entries.iter().enumerate() {
            let mut earlier = Vec::with_capacity(at);
            self.pay_for_growth()?;
            for (also, other) in &entries[..at] {
                let equal = self.equal(item, other, Kinds::Any)?;
                earlier.push(self.exprs.and([*present, *also, equal]));
            }
            repeats.push(self.exprs.or(earlier));
            let is_new = self.exprs.not(repeats[at]);
            kept.push((self.exprs.and([*present, is_new]), item.clone()));
        }
        if builtin == Builtin::Unique {
            return Ok(self.guarded(kept));
        }
        let some = self.exprs.or(repeats);
        let none = self.exprs.not(some);
        Ok(self.bool(none))
    }
}
