//! Places a statement's fault as exactly as its text allows, and words the way out in the statement's own terms.

use rustc_hash::FxHashMap;

use super::tree::{Expr, ExprKind, Operator, Statement, StatementKind, Suffix};
use super::values::Action;
use super::{Fault, World};
use crate::diagnostic::{Code, Span};

impl World {
    pub fn blame_statement(&self, fault: Fault, statement: &Statement) -> Fault {
        let Fault::Error(mistake) = &fault else { return fault };
        if !mistake.diagnostic.labels.is_empty() {
            return fault;
        }
        let text = |expr: &Expr| self.project.sources.text(expr.span);
        match (mistake.diagnostic.code, &statement.kind) {
            (Code::ListedTwice, kind) => match self.repeated(written(kind)) {
                Some((first, again)) => fault.label("again here").at(again).also(first, "first here"),
                None => fault.at(statement.span),
            },
            (Code::OutsideDomain, StatementKind::Assign { target, operator, value }) => {
                let result = match (operator, &value.kind) {
                    (Some(Operator::Add), _) => format!("{} + {}", text(target), text(value)),
                    (Some(_), ExprKind::Chain(..)) => format!("{} - ({})", text(target), text(value)),
                    (Some(_), _) => format!("{} - {}", text(target), text(value)),
                    (None, ExprKind::Chain(..)) => text(value),
                    (None, _) => return fault.at(statement.span),
                };
                match mistake.passed_bound.clone() {
                    Some(bound) => fault.help(format!("first `require {result} {bound}`")).at(statement.span),
                    None => fault.at(statement.span),
                }
            }
            _ => fault.at(statement.span),
        }
    }

    /// Two items of one list of places that are written alike.
    fn repeated(&self, items: &[Expr]) -> Option<(Span, Span)> {
        let mut seen = FxHashMap::default();
        let twins = items
            .iter()
            .find_map(|item| Some((seen.insert(self.project.sources.text(item.span), item.span)?, item.span)));
        twins.or_else(|| {
            items.iter().find_map(|item| match &item.kind {
                ExprKind::List(inner) => self.repeated(inner),
                ExprKind::Access(_, suffixes) => match &suffixes[..] {
                    [Suffix::Index(indices, _)] => indices.iter().flatten().find_map(|index| match &index.kind {
                        ExprKind::List(inner) => self.repeated(inner),
                        _ => None,
                    }),
                    _ => None,
                },
                _ => None,
            })
        })
    }
}

/// The expressions that give the places which a statement writes.
fn written(statement: &StatementKind) -> &[Expr] {
    match statement {
        StatementKind::Assign { target, .. } => std::slice::from_ref(target),
        StatementKind::Act(Action::Flip | Action::Swap, arguments) => arguments,
        StatementKind::Act(_, arguments) => &arguments[..1],
        _ => &[],
    }
}
