//! Holds values for the unknowns of a logic puzzle to its rules and clues, as they are written.

use crate::diagnostic::Failure;
use crate::limits::Limits;
use crate::meaning::logic::Condition;
use crate::meaning::values::operators;
use crate::meaning::{Budget, Evaluator, Fallible, Fault, Locals, Program, Value};

pub struct Marker<'p> {
    program: &'p Program,
    budget: Budget,
}

#[derive(Clone, Debug, Default)]
pub struct Marks {
    /// They index the conditions.
    pub broken: Vec<usize>,
    pub objective: Option<i64>,
    /// The best value, if the objective is broken by falling short of it.
    pub best: Option<i64>,
}

impl<'p> Marker<'p> {
    pub fn new(program: &'p Program, limits: &Limits) -> Self {
        Self { program, budget: Budget::new(limits) }
    }

    pub fn mark(&mut self, state: &[u16]) -> Result<Marks, Failure> {
        self.mark_some(0..self.program.sheet.conditions.len(), state)
    }

    pub fn mark_some(&mut self, conditions: impl IntoIterator<Item = usize>, state: &[u16]) -> Result<Marks, Failure> {
        let program = self.program;
        let mut marks = Marks::default();
        for number in conditions {
            let condition = &program.sheet.conditions[number];
            let holds = self.attempt(state, |evaluator| {
                program
                    .bindings(condition)
                    .into_iter()
                    .try_for_each(|(pattern, value)| evaluator.bind(pattern, value))?;
                match condition {
                    Condition::Rule { rule, settled, .. } => {
                        let rule = &program.project.rules[*rule];
                        evaluator.holds_for_all(&rule.condition, &rule.clauses[*settled..])
                    }
                    Condition::Objective => {
                        marks.objective = Some(evaluator.checked(program.objective().ok_or(Fault::Echo)?, Value::int)?);
                        Ok(true)
                    }
                    Condition::Clue(given) => told(program, evaluator, given.clue.0)?
                        .map_or(Ok(false), |told| operators::equal(&told, &given.value)),
                }
            });
            let failure =
                |fault| program.blame_condition(fault, condition).into_failure(program.condition_span(condition));
            if holds.map_err(failure)? != Some(true) {
                marks.broken.push(number);
            }
        }
        Ok(marks)
    }

    /// The value that a clue has in a state, unless it cannot be given there.
    pub fn clue(&mut self, clue: (usize, usize), state: &[u16]) -> Result<Option<Value>, Failure> {
        let program = self.program;
        let value = self.attempt(state, |evaluator| {
            program.clue_bindings(clue).into_iter().try_for_each(|(pattern, value)| evaluator.bind(pattern, value))?;
            told(program, evaluator, clue.0)
        });
        Ok(value.map_err(|fault| fault.into_failure(program.clue_declaration(clue.0).value.span))?.flatten())
    }

    /// Nothing if it meets a fault that breaks a rule.
    fn attempt<T>(&mut self, state: &[u16], work: impl FnOnce(&mut Evaluator) -> Fallible<T>) -> Fallible<Option<T>> {
        self.budget.renew();
        match work(&mut Evaluator::new(self.program, &mut self.budget, &mut Locals::default(), Some(state))) {
            Err(fault) if fault.breaks_a_rule() => Ok(None),
            result => result.map(Some),
        }
    }
}

fn told(program: &Program, evaluator: &mut Evaluator, clues: usize) -> Fallible<Option<Value>> {
    let clue = program.clue_declaration(clues);
    let applies = clue.condition.as_ref().map_or(Ok(true), |condition| evaluator.truth(condition, "a `where`"))?;
    applies.then(|| evaluator.value(&clue.value)).transpose()
}
