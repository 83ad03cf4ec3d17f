//! Writes compiled puzzles in other tools' formats.

mod dlx;
mod twsearch;

pub use dlx::dlx;
pub use twsearch::twsearch;

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{ExprId, Goal, PlaceId, Rules};

/// `format` is its name, and `what` is what it cannot say.
fn refuse(format: &str, what: impl AsRef<str>, span: Option<Span>) -> Diagnostic {
    let error = Diagnostic::new(Code::ForeignFile, format!("the {format} format cannot say {}", what.as_ref()));
    span.into_iter().fold(error, |error, span| error.label(span, "written here"))
}

/// For each place, the positions that a condition allows, if it is a condition on each place alone.
fn allowed_positions(rules: &Rules, condition: ExprId) -> Option<Vec<Vec<bool>>> {
    let size = |place| rules.domain_size(place as PlaceId);
    let mut allowed: Vec<Vec<bool>> = (0..rules.places.len()).map(|place| vec![true; size(place)]).collect();
    for part in rules.exprs.conjuncts(condition) {
        let (place, table) = rules.exprs.as_place_table(part)?;
        allowed[place as usize].iter_mut().zip(table).for_each(|(allowed, holds)| *allowed &= holds != 0);
    }
    Some(allowed)
}

fn goal_positions(rules: &Rules, format: &str) -> Result<Vec<Vec<bool>>, Diagnostic> {
    let allowed = match rules.goal {
        Goal::Bell(goal) | Goal::Certain(goal) if rules.broken == ExprId::FALSE => allowed_positions(rules, goal),
        _ => None,
    };
    allowed.ok_or_else(|| {
        refuse(format, "this goal", rules.origins.goal).help("it must say what each place holds, one place at a time")
    })
}

/// A text as one line of a comment.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
