//! Keeps the declarations of a logic puzzle apart from those of a puzzle with moves.

use super::Project;
use super::tree::{Global, GlobalKind};
use crate::diagnostic::{Code, Diagnostic, Span};

pub(super) fn first_unknown(project: &Project) -> Option<Span> {
    let is_unknown = |global: &&Global| matches!(&global.kind, GlobalKind::State(state) if state.unknown.is_some());
    project.globals.iter().find(is_unknown).map(|global| global.name.span)
}

/// Whether the file has anything that only a logic puzzle can.
pub(super) fn is_meant(project: &Project) -> bool {
    project.first_unknown.is_some() || first_about_unknowns(project).is_some()
}

pub(super) fn check(project: &Project, errors: &mut Vec<Diagnostic>) {
    match (project.first_unknown, first_about_unknowns(project)) {
        (Some(unknown), _) => errors.extend(about_moves(project).map(|(what, span, help)| {
            Diagnostic::new(Code::Misplaced, format!("a puzzle with unknowns cannot have {what}"))
                .label(span, "declared here")
                .label(unknown, "this makes it a logic puzzle")
                .help(help)
        })),
        // The unknown may be in what could not be read.
        (None, _) if project.names.is_incomplete || !project.diagnostics.is_empty() => {}
        (None, Some((what, span))) => errors.push(
            Diagnostic::new(Code::Misplaced, format!("{what} needs an `unknown`"))
                .label(span, "there is nothing to be found")
                .help(
                    "declare the values to be found with `unknown`; in a puzzle with moves, use `never` or `require`",
                ),
        ),
        (None, None) => {}
    }
}

fn first_about_unknowns(project: &Project) -> Option<(&'static str, Span)> {
    let rule = project.rules.first().map(|rule| ("a rule", rule.condition.span));
    let clue = project.globals.iter().find(|global| matches!(global.kind, GlobalKind::Clue(_)));
    let objective = project.objective.as_ref().map(|objective| ("an objective", objective.span));
    rule.or(clue.map(|clue| ("a clue", clue.name.span))).or(objective)
}

fn about_moves(project: &Project) -> impl Iterator<Item = (&'static str, Span, &'static str)> {
    const RULES: &str = "say what every solution must meet with `rule`";
    let globals = project.globals.iter().filter_map(|global| match &global.kind {
        GlobalKind::State(state) if state.unknown.is_none() => {
            Some(("`state`", global.name.span, "declare it with `unknown` if it is to be found, or else with `const`"))
        }
        GlobalKind::Move(_) => Some(("moves", global.name.span, RULES)),
        _ => None,
    });
    let nevers = project.nevers.iter().map(|never| ("`never`", never.span, "write `rule not (...)`"));
    let goal = project.goal.iter().map(|goal| ("a goal", goal.span, RULES));
    let board = project.board.iter().map(|board| ("a board", board.span, RULES));
    let pieces = project.pieces.iter().map(|piece| ("pieces", piece.name.span, RULES));
    globals.chain(nevers).chain(goal).chain(board).chain(pieces)
}
