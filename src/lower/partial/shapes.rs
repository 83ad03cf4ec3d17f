//! Gets at the items of lists whose contents, or even whose lengths, depend on the state.

use itertools::Itertools;

use super::cases::NOTHING;
use super::symbol::{Entries, Symbol};
use super::tabulate::Operation;
use super::{Lowered, Lowerer};
use crate::ir::{ExprId, Nary};
use crate::meaning::Value;
use crate::meaning::values::index;

/// Whether both are tuples, lists or maps with the same keys or length.
fn same_shape(a: &Value, b: &Value) -> bool {
    let keys = |items: &crate::meaning::values::Sequence| items.keys().map(|keys| Value::List(keys.clone()));
    std::mem::discriminant(a) == std::mem::discriminant(b)
        && a.contents().zip(b.contents()).is_some_and(|(a, b)| a.len() == b.len() && keys(a) == keys(b))
}

impl<'p> Lowerer<'p> {
    /// Reads one place, so that what it holds can be taken apart, but leaves a list of places as it is.
    pub(super) fn open(&mut self, value: Value) -> Lowered<Value> {
        match (&value, self.symbol(&value)) {
            (Value::Place(place), _) => Ok(self.read_place(*place)),
            (_, Some(Symbol::Coded(code, table)))
                if table.iter().any(|item| item.has_places() && item.contents().is_none()) =>
            {
                self.cases(code, &mut |this, at| this.open(table[at as usize].clone()))
            }
            _ => Ok(value),
        }
    }

    /// Turns a choice between sequences of one shape into a sequence of choices. Anything else stays as it is.
    pub(super) fn spread(&mut self, value: &Value) -> Lowered<Value> {
        if let Some(Symbol::Coded(code, table)) = self.symbol(value) {
            if let Some(parts) = self.spread_by_table(value, &table[0])? {
                return Ok(Value::tuple(parts));
            }
            let range = self.exprs.range(code);
            let reached = &table[range.low as usize..=range.high as usize];
            if reached.iter().all(|item| same_shape(item, &reached[0])) {
                return self.merge_items(code, reached);
            }
        }
        Ok(value.clone())
    }

    /// For a table of tuples like this one.
    fn spread_by_table(&mut self, value: &Value, first: &Value) -> Lowered<Option<Vec<Value>>> {
        let Value::Tuple(parts) = first else { return Ok(None) };
        let is_alike = |known: &[Value], _: &mut _| Ok(same_shape(&known[0], &known[1]).into());
        if self.tabulated(Operation::SameShape, &[value.clone(), first.clone()], &is_alike)? != Some(true.into()) {
            return Ok(None);
        }
        (0..parts.len()).map(|field| self.field_by_table(value, field)).collect()
    }

    pub(super) fn field_by_table(&mut self, value: &Value, field: usize) -> Lowered<Option<Value>> {
        self.tabulated(Operation::Field(field), std::slice::from_ref(value), &|known, _| index::field(&known[0], field))
    }

    fn merge_items(&mut self, index: ExprId, values: &[Value]) -> Lowered<Value> {
        let length = values[0].contents().map_or(0, |items| items.len());
        self.budget.spend(length * values.len())?;
        let column = |at: usize| values.iter().map(|value| value.contents().map(|items| items[at].clone())).collect();
        Ok(values[0].refilled((0..length).map(|at| self.merge(index, column(at))).try_collect()?))
    }

    /// Merges sequences item by item, if they are enough alike.
    pub(super) fn merge_sequences(&mut self, index: ExprId, values: &[Value]) -> Lowered<Option<Value>> {
        let values: Vec<Value> = values.iter().map(|value| self.spread(value)).try_collect()?;
        if values.iter().all(|value| same_shape(value, &values[0])) {
            return self.merge_items(index, &values).map(Some);
        }
        let is_plain_list = |value: &Value| matches!(value, Value::List(items) if items.keys().is_none());
        let is_list = |value: &Value| match self.symbol(value) {
            Some(Symbol::Coded(_, table)) => table.iter().all(is_plain_list),
            symbol => matches!(symbol, Some(Symbol::Guarded(_))) || is_plain_list(value),
        };
        if !values.iter().all(is_list) {
            return Ok(None);
        }
        let lists: Vec<_> = values.iter().map(|value| self.entries(value).map(Some)).try_collect()?;
        let entries = self.merge_entries(index, &lists)?;
        Ok(Some(self.guarded(entries)))
    }

    fn merge_entries(&mut self, index: ExprId, lists: &[Option<Entries>]) -> Lowered<Vec<(ExprId, Value)>> {
        let longest = lists.iter().flatten().map(|list| list.len()).max().unwrap_or(0);
        self.budget.spend(longest * lists.len())?;
        let entry = |at: usize| {
            let column = || lists.iter().map(|list| list.as_ref()?.get(at));
            let present = column().map(|entry| entry.map_or(ExprId::FALSE, |entry| entry.0)).collect_vec();
            let item = self.merge(index, column().map(|entry| entry.map(|entry| entry.1.clone())).collect())?;
            Ok((self.exprs.select(index, &present), item))
        };
        (0..longest).map(entry).collect()
    }

    /// What a `for` over this value sees.
    pub fn entries(&mut self, value: &Value) -> Lowered<Entries> {
        let value = self.open(value.clone())?;
        match self.symbol(&value) {
            Some(Symbol::Guarded(entries)) => Ok(entries),
            Some(Symbol::Coded(code, table)) => {
                let range = self.exprs.range(code);
                let mut lists = vec![None; range.size() as usize];
                self.cases(code, &mut |this, at| {
                    lists[(at - range.low) as usize] = Some(this.entries(&table[at as usize])?);
                    Ok(NOTHING)
                })?;
                Ok(self.merge_entries(code, &lists)?.into())
            }
            _ => Ok(self.example(&value).items()?.iter().map(|item| (ExprId::TRUE, item.clone())).collect()),
        }
    }

    /// An integer or a bool in place of a symbol for one, to put in a message about its kind.
    pub(super) fn example(&self, value: &Value) -> Value {
        match self.symbol(value) {
            Some(Symbol::Int(expr)) => self.exprs.range(expr).low.into(),
            Some(Symbol::Bool(_)) => false.into(),
            _ => value.clone(),
        }
    }

    /// Runs `run` on each form that the value may take, such that its kind and length are known.
    pub(super) fn shaped(
        &mut self,
        value: Value,
        run: &mut dyn FnMut(&mut Self, Value) -> Lowered<Value>,
    ) -> Lowered<Value> {
        match self.symbol(&value) {
            None => run(self, value),
            Some(Symbol::Int(_) | Symbol::Bool(_)) => {
                self.lift(&[value], &mut |this, known| run(this, known[0].clone()))
            }
            Some(Symbol::Coded(code, table)) => {
                self.cases(code, &mut |this, at| this.shaped(table[at as usize].clone(), run))
            }
            Some(Symbol::Guarded(entries)) => {
                let conditions = entries.iter().map(|(present, _)| self.bool(*present)).collect_vec();
                if let [axis] = self.axes(&conditions)[..] {
                    return self.cases(axis, &mut |this, case| {
                        let settled = this.settle(&value, axis, case);
                        this.shaped(settled, run)
                    });
                }
                let (length, items) = self.compact(&entries)?;
                self.cases(length, &mut |this, length| {
                    run(this, Value::list(items[..items.len().min(length as usize)].to_vec()))
                })
            }
        }
    }

    /// The length of a guarded list, and what stands at each position if it is that long.
    pub(super) fn compact(&mut self, entries: &[(ExprId, Value)]) -> Lowered<(ExprId, Vec<Value>)> {
        self.budget.spend(entries.len().saturating_pow(3) / 16)?;
        let mut ranks = vec![ExprId::FALSE];
        for (present, _) in entries {
            ranks.push(self.exprs.nary(Nary::Sum, [ranks[ranks.len() - 1], *present]));
        }
        let length = ranks[entries.len()];
        let mut items = Vec::new();
        for position in 0..self.exprs.range(length).high as usize {
            // The item here is the first after which more than `position` are present.
            let beyond = |&rank: &ExprId| self.exprs.map(rank, |rank| (rank > position as i64).into());
            let passed = ranks[position + 1..entries.len()].iter().map(beyond).collect_vec();
            let which = self.exprs.nary(Nary::First, passed);
            let candidates = self.exprs.range(which).values().map(|at| Some(entries[position + at as usize].1.clone()));
            items.push(self.merge(which, candidates.collect())?);
        }
        Ok((length, items))
    }
}
