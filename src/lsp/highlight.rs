//! Semantic highlighting.

use super::positions::width;
use super::symbols::{Meaning, Symbols};
use crate::meaning::Project;
use crate::meaning::names::Symbol;
use crate::syntax::token::Kind;

pub const TYPES: [&str; 11] = [
    "keyword",
    "comment",
    "string",
    "number",
    "operator",
    "variable",
    "parameter",
    "function",
    "method",
    "enum",
    "enumMember",
];
pub const MODIFIERS: [&str; 3] = ["declaration", "readonly", "defaultLibrary"];

const DECLARATION: u32 = 1;
const READONLY: u32 = 2;
const DEFAULT_LIBRARY: u32 = 4;

/// Five numbers for each token, as the protocol packs them. A string has one token on each of its lines.
pub fn tokens(project: &Project) -> Vec<u32> {
    let source = &project.root;
    let symbols = Symbols::of(project);
    let mut data = Vec::new();
    let mut last_line = 1;
    let mut last_start = 0;
    for (index, (token, _)) in symbols.tokens.iter().enumerate() {
        let Some((name, modifiers)) = classify(&symbols, index) else { continue };
        let kind = TYPES.iter().position(|known| *known == name).unwrap_or_default() as u32;
        for number in source.line_of(token.start)..=source.line_of(token.end() - 1) {
            let line = source.line(number);
            let start = token.start.max(line.start);
            let end = token.end().min(line.end);
            if start < end {
                let gap = width(&source.text[last_start.max(line.start)..start]);
                data.extend([(number - last_line) as u32, gap, width(&source.text[start..end]), kind, modifiers]);
                last_line = number;
                last_start = start;
            }
        }
    }
    data
}

fn classify(symbols: &Symbols, index: usize) -> Option<(&'static str, u32)> {
    let (token, role) = symbols.tokens[index];
    let plain = match token.kind {
        _ if role.is_keyword() => "keyword",
        Kind::Comment => "comment",
        Kind::String | Kind::UnclosedString => "string",
        Kind::Integer => "number",
        Kind::Operator | Kind::Prime => "operator",
        _ => return classify_name(symbols, index),
    };
    Some((plain, 0))
}

fn classify_name(symbols: &Symbols, index: usize) -> Option<(&'static str, u32)> {
    let meaning = symbols.meaning(index)?;
    let (name, modifiers) = match meaning {
        Meaning::Global(Symbol::State(_) | Symbol::Clue(_) | Symbol::Broken, _) => ("variable", 0),
        Meaning::Global(Symbol::Param(_) | Symbol::Const(_), _) | Meaning::Label(_) => ("variable", READONLY),
        Meaning::Global(Symbol::Function(..) | Symbol::Procedure(..), _) => ("function", 0),
        Meaning::Global(Symbol::Move(..) | Symbol::Symmetry(_), _) => ("method", 0),
        Meaning::Global(Symbol::Enum(_), _) => ("enum", 0),
        Meaning::Global(Symbol::Members(_), _) => ("enumMember", 0),
        Meaning::Local(_) => ("parameter", 0),
        Meaning::BuiltIn(..) => ("function", DEFAULT_LIBRARY),
        Meaning::BuiltInValue => ("enumMember", DEFAULT_LIBRARY),
    };
    Some((name, modifiers | if meaning.declared() == Some(symbols.span(index)) { DECLARATION } else { 0 }))
}
