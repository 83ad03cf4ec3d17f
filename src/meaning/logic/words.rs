//! A condition in a person's words: what it `says`, or else how it is written.

use itertools::Itertools;

use super::{Condition, Given};
use crate::diagnostic::Span;
use crate::meaning::layout::element_name;
use crate::meaning::tree::{Expr, Pattern};
use crate::meaning::{Fault, Program, Value};

/// A rule or a clue that a result rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub span: Span,
    pub text: String,
    pub is_clue: bool,
}

impl Program {
    /// `number` indexes the conditions.
    pub fn reason(&self, number: usize) -> Reason {
        let condition = &self.sheet.conditions[number];
        let mut bindings = self.bindings(condition);
        let span = self.condition_span(condition);
        let written = || self.project.sources.text(span).split_whitespace().join(" ");
        let text = match condition {
            Condition::Rule { rule, .. } => {
                let rule = &self.project.rules[*rule];
                let which = self.which(&bindings).map(|which| format!(" ({which})")).unwrap_or_default();
                bindings.extend(rule.patterns().skip(bindings.len()).map(|pattern| (pattern, unsettled(pattern))));
                match self.said(rule.says.as_ref(), &bindings) {
                    Some(words) if rule.says_which => words,
                    words => words.unwrap_or_else(written) + &which,
                }
            }
            Condition::Objective => written(),
            Condition::Clue(Given { clue, value, .. }) => {
                match self.said(self.clue_declaration(clue.0).options.get("says"), &bindings) {
                    Some(words) => format!("{words}: {}", value.string().unwrap_or_else(|_| value.to_string())),
                    None => format!("{} = {value}", self.clue_name(*clue)),
                }
            }
        };
        Reason { span, text, is_clue: matches!(condition, Condition::Clue(_)) }
    }

    pub fn condition_span(&self, condition: &Condition) -> Span {
        match condition {
            Condition::Rule { rule, .. } => self.project.rules[*rule].condition.span,
            Condition::Objective => self.project.objective.as_ref().expect("it is a condition").span,
            Condition::Clue(given) => given.span,
        }
    }

    /// As in `given[0, 4]`.
    pub fn clue_name(&self, (clues, row): (usize, usize)) -> String {
        let clues = &self.sheet.clues[clues];
        element_name(&self.project.globals[clues.declaration].name.text, clues.keys.as_ref().map(|keys| &keys[row]))
    }

    /// Says which rule or clue of many a fault happened in.
    pub fn blame_condition(&self, fault: Fault, condition: &Condition) -> Fault {
        match (condition, self.which(&self.bindings(condition))) {
            (Condition::Clue(given), _) => {
                fault.also(given.span, format!("`{}` is given here", self.clue_name(given.clue)))
            }
            (_, Some(which)) => fault.note(format!("when `{which}`")),
            _ => fault,
        }
    }

    fn which(&self, bindings: &[(&Pattern, Value)]) -> Option<String> {
        let value = |value: &Value| match value {
            Value::List(items) if let [first, _, _, _, .., last] = &items[..] => {
                format!("[{}, …, {}]", self.layout.notation(first), self.layout.notation(last))
            }
            _ if value.has_places() && value.weight() < 5 => self.layout.notation(value),
            _ => value.brief(),
        };
        let mut settings = bindings.iter().map(|(pattern, item)| format!("{} = {}", pattern.text(), value(item)));
        (!bindings.is_empty()).then(|| settings.join(", "))
    }

    /// Nothing if it reads an unknown, which would give the solution away.
    fn said(&self, says: Option<&Expr>, bindings: &[(&Pattern, Value)]) -> Option<String> {
        self.evaluate_with(bindings, None, |evaluator| evaluator.checked(says.ok_or(Fault::Echo)?, Value::string)).ok()
    }
}

/// Stands for a name whose value depends on the unknowns.
fn unsettled(pattern: &Pattern) -> Value {
    match pattern {
        Pattern::Slot(_, name) => name.text.as_str().into(),
        Pattern::Tuple(parts, _) => Value::tuple(parts.iter().map(unsettled).collect()),
    }
}
