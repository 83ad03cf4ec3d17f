//! The compiler's diagnostics as an editor's marks, and the titles of their fixes.

use itertools::Itertools;
use lsp_types::{DiagnosticSeverity, NumberOrString, Range};

use super::positions;
use crate::diagnostic::{Diagnostic, Fix};
use crate::meaning::Project;

/// A mistake in a used file is marked where this file leads to it.
pub fn mark(project: &Project, diagnostic: &Diagnostic) -> lsp_types::Diagnostic {
    let source = &project.root;
    let own = own_label(project, diagnostic);
    let heading = match diagnostic.labels.first() {
        Some(first) if own != Some(0) => {
            let other = project.sources.get(first.span.file);
            format!("{} (in `{}`, line {})", diagnostic.message, other.name, other.line_of(first.span.start as usize))
        }
        Some(first) if !first.text.is_empty() => format!("{}\n{}", diagnostic.message, first.text),
        _ => diagnostic.message.clone(),
    };
    let notes = diagnostic.notes.iter().map(|note| format!("note: {note}"));
    lsp_types::Diagnostic {
        range: own.map_or(Range::default(), |own| positions::range(source, diagnostic.labels[own].span)),
        severity: Some(if diagnostic.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        code: Some(NumberOrString::String(diagnostic.code.as_str().into())),
        source: Some("puzc".into()),
        message: [heading]
            .into_iter()
            .chain(notes)
            .chain(diagnostic.help.iter().map(|help| format!("help: {help}")))
            .join("\n"),
        ..Default::default()
    }
}

/// The index of the label that is marked.
pub fn own_label(project: &Project, diagnostic: &Diagnostic) -> Option<usize> {
    diagnostic.labels.iter().position(|label| label.span.file == project.root.id)
}

pub fn title(fix: &Fix, diagnostic: &Diagnostic) -> String {
    match (fix.replacement.trim(), &diagnostic.help) {
        (text, Some(help)) if text.is_empty() || fix.replacement.contains('\n') => {
            let mut letters = help.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
        }
        (text, _) if fix.span.range().is_empty() => format!("Insert `{text}`"),
        (text, _) => format!("Write `{text}`"),
    }
}
