//! Runs the start of a logic puzzle, which gives some clues their values.

use std::collections::BTreeMap;

use super::{Clues, Condition, Given};
use crate::diagnostic::{Code, Failure, Span};
use crate::meaning::tree::{Block, Expr, ExprKind, Statement, StatementKind, Suffix};
use crate::meaning::values::{Sequence, index};
use crate::meaning::{Evaluator, Fallible, Fault, Program, Value};

struct Giver<'a> {
    clues: &'a [Clues],
    /// For each of those, the numbers of its rows, under their keys. Indexing this finds the rows that are meant.
    numbers: Vec<Value>,
    given: BTreeMap<(usize, usize), Given>,
}

impl Program {
    /// Runs the chosen start and then `extra`, and adds the clues that they give to the conditions.
    pub fn give_clues(&mut self, extra: Option<&Block>) -> Result<(), Failure> {
        let clues = &self.sheet.clues;
        let mut giver = Giver { clues, numbers: clues.iter().map(numbers).collect(), given: BTreeMap::new() };
        for block in self.start.map(|start| &self.project.starts[start].body).into_iter().chain(extra) {
            let span = block.first().map_or(self.project.root.whole(), |first| first.span);
            self.evaluate(None, |evaluator| giver.block(evaluator, block)).map_err(|fault| fault.into_failure(span))?;
        }
        let given = giver.given;
        for (number, Clues { declaration, keys, .. }) in clues.iter().enumerate() {
            let own = given.range((number, 0)..(number + 1, 0)).map(|(&(_, row), given)| (row, given.value.clone()));
            let (rows, values): (Vec<_>, Vec<_>) = own.unzip();
            self.world.values[*declaration] = match keys {
                None if !values.is_empty() => values.into_iter().next(),
                _ => Value::map(rows.iter().flat_map(|&row| Some(keys.as_ref()?[row].clone())).collect(), values).ok(),
            };
        }
        self.sheet.conditions.extend(given.into_values().map(Condition::Clue));
        Ok(())
    }
}

fn numbers(clues: &Clues) -> Value {
    match &clues.keys {
        Some(keys) => Value::List(Sequence::of((0..keys.len()).map(Value::from).collect(), Some(keys.clone()))),
        None => 0usize.into(),
    }
}

impl Giver<'_> {
    fn block(&mut self, evaluator: &mut Evaluator, block: &[Statement]) -> Fallible<()> {
        block
            .iter()
            .try_for_each(|statement| self.statement(evaluator, statement).map_err(|fault| fault.at(statement.span)))
    }

    fn statement(&mut self, evaluator: &mut Evaluator, statement: &Statement) -> Fallible<()> {
        match &statement.kind {
            StatementKind::Let(pattern, value) => {
                let value = evaluator.value(value)?;
                evaluator.bind(pattern, value)
            }
            StatementKind::If { branches, otherwise } => {
                for (condition, block) in branches {
                    if evaluator.truth(condition, "a condition")? {
                        return self.block(evaluator, block);
                    }
                }
                self.block(evaluator, otherwise)
            }
            StatementKind::For(binder, body) => evaluator.items(&binder.items)?.iter().try_for_each(|item| {
                evaluator.budget.spend(1)?;
                evaluator.bind(&binder.pattern, item.clone())?;
                self.block(evaluator, body)
            }),
            StatementKind::Assign { target, operator: None, value } => {
                let (clues, rows) = self.rows(evaluator, target)?;
                let given = evaluator.value(value)?;
                self.give(evaluator, clues, &rows, given, statement.span).map_err(|fault| fault.at(value.span))
            }
            StatementKind::Broken => Err(Fault::Echo),
            _ => Err(Fault::new(Code::WrongStart, "the start of a logic puzzle only gives clues their values")
                .label("this does something else")
                .help("write `NAME[INDEX] = VALUE`, perhaps with `let`, `for` and `if`")),
        }
    }

    /// The declaration that a target names, and the number of a row of it, or a list of such numbers.
    fn rows(&self, evaluator: &mut Evaluator, target: &Expr) -> Fallible<(usize, Value)> {
        let (base, suffixes) = match &target.kind {
            ExprKind::Access(base, suffixes) => (&**base, &suffixes[..]),
            _ => (target, &[][..]),
        };
        let is_named = |clues: &Clues| matches!(base.kind, ExprKind::Global(id) if id == clues.declaration);
        let Some(clues) = self.clues.iter().position(is_named) else {
            evaluator.eval(base)?;
            return Err(Fault::new(Code::WrongStart, "only a clue can be given a value")
                .label("this is not a clue")
                .help("declare one, such as `clue given[p in grid] = digit[p]`, and give that")
                .at(base.span));
        };
        let all = &self.numbers[clues];
        match suffixes {
            [] => Ok((clues, all.clone())),
            [Suffix::Index(indices, _)] if all.contents().is_some() => {
                let value = |index: &Option<Expr>| index.as_ref().map(|index| evaluator.value(index)).transpose();
                let values: Vec<_> = indices.iter().map(value).collect::<Fallible<_>>()?;
                let rows = index::index(all, &values, evaluator.budget);
                Ok((clues, rows.map_err(|fault| evaluator.world.blame_index(fault, all, indices, target.span))?))
            }
            _ => Err(Fault::new(Code::WrongStart, "a clue is given whole, under the indices that it is declared with")
                .label("this takes it apart")
                .at(target.span)),
        }
    }

    fn give(
        &mut self,
        evaluator: &mut Evaluator,
        clues: usize,
        rows: &Value,
        value: Value,
        span: Span,
    ) -> Fallible<()> {
        let Some(several) = rows.contents() else {
            let clue = (clues, rows.size()?);
            self.given.insert(clue, Given { clue, value, span });
            return Ok(());
        };
        let pairs: Vec<(Value, Value)> = match &value {
            Value::Map(map) => {
                let keys = map.keys().into_iter().flat_map(|keys| keys.iter());
                let row = |key: &Value| index::index(rows, &[Some(key.clone())], evaluator.budget);
                keys.map(row).zip(map.iter()).map(|(row, value)| Ok((row?, value.clone()))).collect::<Fallible<_>>()?
            }
            Value::List(items) => several.iter().cloned().zip(spread(items, several.len(), "clues")?).collect(),
            _ => {
                return Err(value
                    .is_not("a map or a list")
                    .help("give a map for some of these clues, or a list for all"));
            }
        };
        pairs.into_iter().try_for_each(|(row, value)| self.give(evaluator, clues, &row, value, span))
    }
}

/// A value for each of so many things. Those of a grid may come row by row.
pub(super) fn spread(items: &Sequence, count: usize, noun: &str) -> Fallible<Vec<Value>> {
    let flat = || items.iter().filter_map(Value::contents).flat_map(|row| row.iter());
    if items.len() == count {
        Ok(items.to_vec())
    } else if items.iter().all(|row| matches!(row, Value::List(_))) && flat().count() == count {
        Ok(flat().cloned().collect())
    } else {
        Err(Fault::new(Code::WrongLength, format!("there are {count} {noun} here, but {} values", items.len()))
            .label(format!("{} values", items.len()))
            .help("to give only some, use a map: `[INDEX: VALUE, ...]`"))
    }
}
