//! Definitions, references and the outline.

use itertools::Itertools;
use lsp_types::SymbolKind;
use serde_json::{Value, json};

use super::workspace::{Document, Location, Workspace};
use crate::diagnostic::{Source, Span};
use crate::lsp::positions::range;
use crate::lsp::symbols::Symbols;
use crate::syntax::ast::{DeclarationKind, Name};
use crate::syntax::parse_file;

/// The most characters of a declaration without a name that the outline shows.
const LONGEST_ENTRY: usize = 60;

pub fn definition(workspace: &Workspace, document: &Document, offset: usize) -> Option<Location> {
    let symbols = Symbols::of(&document.project);
    let index = symbols.word_at(offset)?;
    let used_file = document.project.file_used_at(symbols.span(index)).map(|file| Span::new(file, 0..0));
    workspace.location(document, used_file.or_else(|| symbols.meaning(index)?.declared())?)
}

pub fn references(
    workspace: &Workspace,
    document: &Document,
    offset: usize,
    with_declaration: bool,
) -> Option<Vec<Location>> {
    let symbols = Symbols::of(&document.project);
    let declared = symbols.meaning(symbols.word_at(offset)?)?.declared()?;
    let spans = symbols.uses(declared).chain(with_declaration.then_some(declared)).sorted().dedup();
    Some(spans.filter_map(|span| workspace.location(document, span)).collect())
}

pub fn outline(source: &Source) -> Vec<Value> {
    let entry = |text: &str, detail: &str, kind: SymbolKind, whole: Span, name: Span| {
        json!({
            "name": text,
            "detail": detail,
            "kind": kind,
            "range": range(source, whole),
            "selectionRange": range(source, name),
        })
    };
    let entries = parse_file(source).0.into_iter().filter_map(|declaration| {
        let span = declaration.span;
        let written = source.text[span.range()].lines().next()?;
        let (name, kind) = describe(&declaration.kind)?;
        let mut shown = match name {
            Some(name) => entry(&name.text, written.split_whitespace().next()?, kind, span, name.span),
            None => entry(written.chars().take(LONGEST_ENTRY).collect::<String>().trim_end(), "", kind, span, span),
        };
        if let DeclarationKind::Enum { members, .. } = &declaration.kind {
            let member = |member: &Name| entry(&member.text, "", SymbolKind::ENUM_MEMBER, member.span, member.span);
            shown["children"] = members.iter().map(member).collect();
        }
        Some(shown)
    });
    entries.collect()
}

fn describe(declaration: &DeclarationKind) -> Option<(Option<&Name>, SymbolKind)> {
    use DeclarationKind::*;
    Some(match declaration {
        Param { name, .. } | Const { name, .. } => (Some(name), SymbolKind::CONSTANT),
        Enum { name, .. } => (Some(name), SymbolKind::ENUM),
        Function { name, .. } | Procedure { name, .. } => (Some(name), SymbolKind::FUNCTION),
        State { name, .. } | Unknown { name, .. } => (Some(name), SymbolKind::VARIABLE),
        Start { name, .. } => (name.as_ref(), SymbolKind::CONSTRUCTOR),
        Move { family, .. } => (Some(&family.name), SymbolKind::METHOD),
        Symmetry { family, .. } => (Some(&family.name), SymbolKind::OPERATOR),
        Piece { family, .. } => (Some(&family.name), SymbolKind::OBJECT),
        Use { .. } => (None, SymbolKind::MODULE),
        Board { .. } => (None, SymbolKind::OBJECT),
        Clue { name, .. } => (Some(name), SymbolKind::PROPERTY),
        Goal { .. } | Never { .. } | Rule { .. } | Objective { .. } => (None, SymbolKind::BOOLEAN),
        Broken { names, .. } => (Some(names.first()?), SymbolKind::NULL),
        Title(_) | Show { .. } | Expect { .. } => return None,
    })
}
