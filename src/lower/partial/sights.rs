//! Turns a value into the parts that tell its cases apart, and the way to print it.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use itertools::Itertools;

use super::symbol::Symbol;
use super::{Lowered, Lowerer};
use crate::ir::{ExprId, Format, Sight};
use crate::meaning::Value;
use crate::meaning::tree::Expr;

impl<'p> Lowerer<'p> {
    /// The values of these expressions, with commas between them.
    pub fn sight(&mut self, exprs: &'p [Expr]) -> Lowered<Sight> {
        let mut parts = Vec::new();
        let mut items = Vec::new();
        for expr in exprs {
            let value = self.value(expr)?;
            items.push(self.format(&value, &mut parts)?);
        }
        let format = items.into_iter().exactly_one().unwrap_or_else(|items| sequence("", items.collect(), "", None));
        Ok(Sight { parts: parts.into(), format: Arc::new(format) })
    }

    fn format(&mut self, value: &Value, parts: &mut Vec<ExprId>) -> Lowered<Format> {
        let mut part = |expr| {
            parts.push(expr);
            parts.len() - 1
        };
        Ok(match self.symbol(value) {
            _ if !value.has_opaque() => Format::Text(value.to_string()),
            Some(Symbol::Int(number)) => Format::Number(part(number)),
            Some(Symbol::Bool(truth)) => Format::Named(part(truth), ["false".into(), "true".into()].into()),
            Some(Symbol::Coded(code, table)) => {
                let names = match self.symbols.names.entry(Arc::as_ptr(&table).addr()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(slot) => {
                        self.budget.spend(table.len())?;
                        slot.insert(table.iter().map(Value::to_string).collect())
                    }
                };
                Format::Named(part(code), names.clone())
            }
            Some(Symbol::Guarded(entries)) => {
                let (length, items) = self.compact(&entries)?;
                let length_part = part(length);
                let mut formats = Vec::new();
                for (at, item) in (0..).zip(&items) {
                    let first = parts.len();
                    formats.push(self.format(item, parts)?);
                    // What lies past the end must not tell two states apart.
                    let is_shown = self.exprs.map(length, |length| (length > at).into());
                    for part in &mut parts[first..] {
                        let blank = self.exprs.constant(self.exprs.range(*part).low);
                        *part = self.exprs.choose(is_shown, *part, blank);
                    }
                }
                sequence("[", formats, "]", Some(length_part))
            }
            None => {
                let items = value.contents().cloned().unwrap_or_default();
                let formats: Vec<Format> = items.iter().map(|item| self.format(item, parts)).try_collect()?;
                match (value, items.keys()) {
                    (Value::Tuple(_), _) => sequence("(", formats, if items.len() == 1 { ",)" } else { ")" }, None),
                    (Value::Map(_), Some(keys)) => {
                        let entry = |(key, format)| sequence(&format!("{key}: "), vec![format], "", None);
                        sequence("[", keys.iter().zip(formats).map(entry).collect(), "]", None)
                    }
                    _ => sequence("[", formats, "]", None),
                }
            }
        })
    }
}

fn sequence(open: &str, items: Vec<Format>, close: &'static str, length: Option<usize>) -> Format {
    Format::Sequence { open: open.into(), items, close, length }
}
