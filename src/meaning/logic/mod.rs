//! The conditions of a logic puzzle: its rules for each choice of their names, its objective, and the clues that are given.

mod entering;
mod giving;
mod words;

use std::sync::Arc;

use super::globals::{Builder, Rows};
use super::tree::{Clause, ClueDeclaration, Expr, GlobalId, GlobalKind, Pattern, Rule};
use super::values::Sequence;
use super::{Evaluator, Fallible, Fault, MOST_ITEMS, Program, Value, grouped};
use crate::diagnostic::{Code, Span};
use crate::limits::Stop;
pub use words::Reason;

#[derive(Default)]
pub struct Sheet {
    /// The rules as declared, then the objective, then the clues in the order of their indices.
    pub conditions: Vec<Condition>,
    pub clues: Vec<Clues>,
}

/// All that one `clue` declaration could tell.
pub struct Clues {
    pub declaration: GlobalId,
    /// An item of each index, for each clue.
    pub rows: Vec<Vec<Value>>,
    pub keys: Option<Arc<Sequence>>,
}

#[derive(Clone, Debug)]
pub enum Condition {
    /// The first clauses, `settled` of them, read no unknown. `arguments` has an item for each `for` among those.
    Rule {
        rule: usize,
        settled: usize,
        arguments: Vec<Value>,
    },
    /// It can be worked out, and is the best.
    Objective,
    Clue(Given),
}

#[derive(Clone, Debug)]
pub struct Given {
    /// Indexes `Sheet::clues`, and then its rows.
    pub clue: (usize, usize),
    pub value: Value,
    /// The statement that gave it.
    pub span: Span,
}

impl Sheet {
    pub(super) fn ground(builder: &mut Builder) -> Result<Self, Stop> {
        let project = builder.world.project.clone();
        let mut sheet = Self::default();
        for (number, rule) in project.rules.iter().enumerate() {
            let ground = |evaluator: &mut Evaluator| sheet.ground_rule(evaluator, number, rule, 0, &mut Vec::new());
            builder.attempt(rule.condition.span, |builder| builder.evaluate(ground))?;
        }
        sheet.conditions.extend(project.objective.as_ref().map(|_| Condition::Objective));
        for (declaration, global) in project.globals.iter().enumerate() {
            let GlobalKind::Clue(clue) = &global.kind else { continue };
            let rows =
                builder.attempt(global.name.span, |builder| builder.evaluate(|it| Rows::of(it, &clue.indices, 0)))?;
            sheet.clues.extend(rows.map(|Rows { rows, keys }| Clues { declaration, rows, keys }));
        }
        Ok(sheet)
    }

    fn ground_rule(
        &mut self,
        evaluator: &mut Evaluator,
        number: usize,
        rule: &Rule,
        settled: usize,
        arguments: &mut Vec<Value>,
    ) -> Fallible<()> {
        let went_on = match rule.clauses.get(settled) {
            None => None,
            Some(Clause::If(condition)) => match unless_unknown(evaluator.truth(condition, "a condition"))? {
                Some(true) => Some(self.ground_rule(evaluator, number, rule, settled + 1, arguments)),
                known => known.map(|_| Ok(())),
            },
            Some(Clause::For(binder)) => {
                let items = unless_unknown(evaluator.items(&binder.items))?;
                // Taking an unknown apart reads it.
                let items = items.filter(|items| {
                    matches!(binder.pattern, Pattern::Slot(..)) || !items.iter().any(Value::has_places)
                });
                items.map(|items| {
                    items.iter().try_for_each(|item| {
                        evaluator.budget.spend(1)?;
                        evaluator.bind(&binder.pattern, item.clone())?;
                        arguments.push(item.clone());
                        self.ground_rule(evaluator, number, rule, settled + 1, arguments)?;
                        arguments.pop();
                        Ok(())
                    })
                })
            }
        };
        went_on.unwrap_or_else(|| {
            if self.conditions.len() == MOST_ITEMS {
                return Err(Fault::new(
                    Code::PastLimit,
                    format!("too many rules: the limit is {}", grouped(MOST_ITEMS)),
                )
                .label("each way through its `for`s is one"));
            }
            if let Some(says) = rule.says.as_ref().filter(|_| settled == rule.clauses.len()) {
                unless_unknown(evaluator.checked(says, Value::string))?;
            }
            self.conditions.push(Condition::Rule { rule: number, settled, arguments: arguments.clone() });
            Ok(())
        })
    }
}

fn unless_unknown<T>(result: Fallible<T>) -> Fallible<Option<T>> {
    match result {
        Err(fault) if fault.code() == Some(Code::ReadsState) => Ok(None),
        result => result.map(Some),
    }
}

impl Program {
    pub fn is_logic(&self) -> bool {
        self.project.first_unknown.is_some()
    }

    pub fn clue_declaration(&self, clues: usize) -> &ClueDeclaration {
        match &self.project.globals[self.sheet.clues[clues].declaration].kind {
            GlobalKind::Clue(declaration) => declaration,
            _ => unreachable!("the sheet lists only clues"),
        }
    }

    /// The names that are bound for a condition.
    pub fn bindings<'p>(&'p self, condition: &'p Condition) -> Vec<(&'p Pattern, Value)> {
        match condition {
            Condition::Rule { rule, arguments, .. } => {
                self.project.rules[*rule].patterns().zip(arguments.iter().cloned()).collect()
            }
            Condition::Objective => Vec::new(),
            Condition::Clue(given) => self.clue_bindings(given.clue),
        }
    }

    pub fn clue_bindings(&self, (clues, row): (usize, usize)) -> Vec<(&Pattern, Value)> {
        let indices = self.clue_declaration(clues).indices.iter().zip(&self.sheet.clues[clues].rows[row]);
        indices.filter_map(|((pattern, _), item)| Some((pattern.as_ref()?, item.clone()))).collect()
    }

    /// Works something out with these names bound.
    pub fn evaluate_with<T>(
        &self,
        bindings: &[(&Pattern, Value)],
        state: Option<&[u16]>,
        work: impl FnOnce(&mut Evaluator) -> Fallible<T>,
    ) -> Fallible<T> {
        self.evaluate(state, |evaluator| {
            bindings.iter().try_for_each(|(pattern, value)| evaluator.bind(pattern, value.clone()))?;
            work(evaluator)
        })
    }

    pub fn objective(&self) -> Option<&Expr> {
        self.project.objective.as_ref().map(|objective| &objective.value)
    }
}

impl Rule {
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.clauses
            .iter()
            .filter_map(|clause| if let Clause::For(binder) = clause { Some(&binder.pattern) } else { None })
    }
}
