//! `runs`, of conditions on the state.

use super::{Lowered, Lowerer};
use crate::ir::{ExprId, Relation};
use crate::meaning::Value;
use crate::meaning::values::Builtin;

impl Lowerer<'_> {
    /// A list with an entry for each item, which is there if a run ends at that item.
    pub(super) fn runs(&mut self, list: &Value) -> Lowered<Value> {
        let entries = self.entries(list)?;
        let mut truths = Vec::new();
        let mut lengths = Vec::new();
        let mut length = ExprId::FALSE;
        for (present, item) in entries.iter() {
            let truth = self.item_truth(Builtin::Runs, *present, item)?;
            let longer = self.plus(length, 1);
            let next = self.exprs.choose(truth, longer, ExprId::FALSE);
            length = self.exprs.choose(*present, next, length);
            truths.push(truth);
            lengths.push(self.int(if *present == ExprId::TRUE { longer } else { length }));
            self.pay_for_growth()?;
        }
        let mut runs = Vec::new();
        let mut stops = ExprId::TRUE;
        for (((present, _), &truth), length) in entries.iter().zip(&truths).zip(lengths).rev() {
            runs.push((self.exprs.and([*present, truth, stops]), length));
            let is_false = self.exprs.not(truth);
            stops = self.exprs.choose(*present, is_false, stops);
        }
        runs.reverse();
        let runs = self.guarded(runs);
        if self.program.is_logic() && self.is_guarded(&runs) && entries.iter().all(|entry| entry.0 == ExprId::TRUE) {
            self.symbols.runs.insert(runs.clone(), truths.into());
        }
        Ok(runs)
    }

    /// Nothing unless these are the runs of a whole line, and a known list of integers.
    pub(super) fn equal_runs(&mut self, runs: &Value, lengths: &Value) -> Option<ExprId> {
        let (Value::Opaque(_), Value::List(lengths) | Value::Tuple(lengths)) = (runs, lengths) else { return None };
        let truths = self.symbols.runs.get(runs)?.clone();
        let lengths: Vec<i64> = lengths.iter().map(|length| length.int().ok()).collect::<Option<_>>()?;
        if lengths.iter().any(|length| !(1..=truths.len() as i64).contains(length)) {
            return Some(ExprId::FALSE);
        }
        Some(self.exprs.relation(Relation::Runs(lengths.into_iter().map(|length| length as usize).collect()), truths))
    }
}
