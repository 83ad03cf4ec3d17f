//! The conditions of a logic puzzle. A fault that only some values of the unknowns meet makes a condition false for those.

use super::{Exit, Lowered, Lowerer};
use crate::ir::{Constraint, ExprId, Logic, Objective};
use crate::limits::Stop;
use crate::meaning::logic::Condition;
use crate::meaning::tree::{Clause, Comparison, Expr};
use crate::meaning::{Fallible, Fault, Value};

impl<'p> Lowerer<'p> {
    /// It is worthless if an error has been found.
    pub fn logic(&mut self) -> Result<Logic, Stop> {
        let program = self.program;
        let mut logic = Logic { visible: program.layout.visible_places().collect(), ..Logic::default() };
        for (number, condition) in program.sheet.conditions.iter().enumerate() {
            let span = match condition {
                Condition::Clue(given) => {
                    program.project.globals[program.sheet.clues[given.clue.0].declaration].name.span
                }
                _ => program.condition_span(condition),
            };
            let lower = |this: &mut Self| {
                let holds = this.without_fault(|this| this.condition(condition, number, &mut logic.objective));
                holds.map_err(|fault| program.blame_condition(fault.at(span), condition))
            };
            let holds = self.attempt(span, lower)?.unwrap_or(ExprId::TRUE);
            logic.constraints.push(Constraint { holds, is_clue: matches!(condition, Condition::Clue(_)), span });
        }
        Ok(logic)
    }

    /// That a condition can be worked out, and holds.
    pub fn without_fault(&mut self, work: impl FnOnce(&mut Self) -> Lowered<ExprId>) -> Fallible<ExprId> {
        let (holds, faults) = self.standalone(work)?;
        self.pay_for_growth()?;
        if faults == ExprId::FALSE {
            return Ok(holds);
        }
        let is_sound = self.exprs.not(faults);
        Ok(self.exprs.and([holds, is_sound]))
    }

    fn condition(
        &mut self,
        condition: &'p Condition,
        number: usize,
        objective: &mut Option<Objective>,
    ) -> Lowered<ExprId> {
        let program = self.program;
        program.bindings(condition).into_iter().try_for_each(|(pattern, value)| self.bind(pattern, value))?;
        match condition {
            Condition::Rule { rule, settled, .. } => {
                let rule = &program.project.rules[*rule];
                self.holds_for_all(&rule.condition, &rule.clauses[*settled..])
            }
            Condition::Objective => {
                let declared = program.project.objective.as_ref().ok_or(Fault::Echo)?;
                let value = self.integer(&declared.value)?;
                *objective = Some(Objective { value, is_maximum: declared.is_maximum, constraint: number });
                Ok(ExprId::TRUE)
            }
            Condition::Clue(given) => {
                let clue = program.clue_declaration(given.clue.0);
                let applies =
                    clue.condition.as_ref().map_or(Ok(ExprId::TRUE), |condition| self.truth(condition, "a `where`"))?;
                let agrees = self.under(applies, |this| {
                    let value = this.value(&clue.value)?;
                    this.compare(Comparison::Equal, &value, &given.value).map_err(|exit| exit.at(clue.value.span))
                })?;
                Ok(self.exprs.and([applies, agrees.unwrap_or(ExprId::FALSE)]))
            }
        }
    }

    fn integer(&mut self, expr: &'p Expr) -> Lowered<ExprId> {
        let mut value = self.value(expr)?;
        if self.as_int(&value).is_none() {
            let sample = if value.contents().is_some() || self.is_guarded(&value) {
                Value::list(Vec::new())
            } else {
                self.example(&value)
            };
            value =
                self.lift(&[sample], &mut |_, known| Ok(known[0].int()?.into())).map_err(|exit| exit.at(expr.span))?;
        }
        self.as_int(&value).ok_or(Exit::Left)
    }

    fn holds_for_all(&mut self, condition: &'p Expr, clauses: &'p [Clause]) -> Lowered<ExprId> {
        let Some((clause, rest)) = clauses.split_first() else { return self.truth(condition, "a rule") };
        self.pay_for_growth()?;
        let holds_if = |this: &mut Self, applies: ExprId| {
            let holds = this.under(applies, |this| this.holds_for_all(condition, rest))?;
            Ok(this.exprs.choose(applies, holds.unwrap_or(ExprId::TRUE), ExprId::TRUE))
        };
        match clause {
            Clause::If(filter) => self.truth(filter, "a condition").and_then(|applies| holds_if(self, applies)),
            Clause::For(binder) => {
                let mut all = Vec::new();
                for (present, item) in self.items(&binder.items)?.iter() {
                    if self.under(*present, |this| this.bind(&binder.pattern, item.clone()))?.is_some() {
                        all.push(holds_if(self, *present)?);
                    }
                }
                Ok(self.exprs.and(all))
            }
        }
    }
}
