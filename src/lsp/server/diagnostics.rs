//! The marks and quick fixes of an open document, with their places in other files.

use lsp_types::{DiagnosticSeverity, Range, TextEdit};
use serde::Serialize;
use serde_json::{Value, json};

use super::workspace::{Document, Workspace};
use crate::diagnostic::{Code, Diagnostic};
use crate::lsp::{marks, positions};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mark {
    #[serde(flatten)]
    diagnostic: lsp_types::Diagnostic,
    /// Apart, so that its URIs are the editor's own.
    related_information: Vec<Value>,
}

pub fn marks(workspace: &Workspace, document: &Document) -> Vec<Mark> {
    let shown = document
        .diagnostics()
        .iter()
        .filter(|diagnostic| diagnostic.code != Code::NoGoal || !workspace.is_used(document));
    let gave_up = document.findings.as_ref().filter(|findings| !findings.is_complete).map(|_| lsp_types::Diagnostic {
        severity: Some(DiagnosticSeverity::INFORMATION),
        source: Some("puzc".into()),
        message: "this puzzle is too large to compile as you type\nhelp: run `puzc check` for the mistakes not shown"
            .into(),
        ..Default::default()
    });
    let gave_up = gave_up.map(|diagnostic| Mark { diagnostic, related_information: Vec::new() });
    shown.map(|diagnostic| mark(workspace, document, diagnostic)).chain(gave_up).collect()
}

/// The fixes of the marks that touch this range.
pub fn quick_fixes(workspace: &Workspace, document: &Document, range: Range) -> Vec<Value> {
    let source = document.source();
    let mut actions = Vec::new();
    for diagnostic in document.diagnostics().iter().filter(|diagnostic| !diagnostic.fixes.is_empty()) {
        let mark = mark(workspace, document, diagnostic);
        if mark.diagnostic.range.start > range.end || mark.diagnostic.range.end < range.start {
            continue;
        }
        actions.extend(diagnostic.fixes.iter().filter(|fix| fix.span.file == source.id).map(|fix| {
            let edit = TextEdit::new(positions::range(source, fix.span), fix.replacement.clone());
            json!({
                "title": marks::title(fix, diagnostic),
                "kind": "quickfix",
                "diagnostics": [&mark],
                "isPreferred": diagnostic.fixes.len() == 1,
                "edit": {"changes": {document.uri.as_str(): [edit]}},
            })
        }));
    }
    actions
}

fn mark(workspace: &Workspace, document: &Document, diagnostic: &Diagnostic) -> Mark {
    let own = marks::own_label(&document.project, diagnostic);
    let others = diagnostic.labels.iter().enumerate().filter(|&(index, _)| Some(index) != own);
    let related = others.filter_map(|(_, label)| {
        Some(json!({"location": workspace.location(document, label.span)?, "message": label.text}))
    });
    Mark { diagnostic: marks::mark(&document.project, diagnostic), related_information: related.collect() }
}
