//! What is shown about the word under the cursor: its declaration and comment, and what compiling made of it.

use itertools::Itertools;
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind};

use super::findings::Findings;
use super::positions;
use super::symbols::{Meaning, Symbols};
use crate::diagnostic::{Source, Span};
use crate::meaning::Project;
use crate::syntax;

const MOST_COMMENT_LINES: usize = 10;
const LONGEST_LINE: usize = 200;

pub fn hover(project: &Project, findings: Option<&Findings>, offset: usize) -> Option<Hover> {
    let symbols = Symbols::of(project);
    let index = symbols.word_at(offset)?;
    let value = match symbols.meaning(index) {
        Some(Meaning::BuiltIn(usage, doc)) => format!("{}\n{doc}", fenced("puz", usage)),
        Some(meaning) => {
            let declared = meaning.declared()?;
            let written = fenced("puz", &declaration(&project.sources.get(declared.file), declared));
            let fact = findings.and_then(|findings| findings.facts.get(&declared));
            written + &fact.map_or(String::new(), |fact| fenced("text", fact))
        }
        None if symbols.tokens[index].1.is_keyword() => {
            fenced("puz", &syntax::form(symbols.text(index))?.replace("` or `", "\n"))
        }
        None => return None,
    };
    let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
    Some(Hover { contents, range: Some(positions::range(&project.root, symbols.span(index))) })
}

/// The line that declares a name, under the comment lines just above it.
fn declaration(source: &Source, name: Span) -> String {
    let line = |number| source.text[source.line(number)].trim();
    let number = source.line_of(name.start as usize);
    let comments = (1..number).rev().take(MOST_COMMENT_LINES).take_while(|&above| line(above).starts_with('#')).count();
    let clipped = |text: &str| match text.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{} …", &text[..end]),
        None => text.to_owned(),
    };
    (number - comments..=number).map(|number| clipped(line(number))).join("\n")
}

/// A block of code whose fence no text inside it can close.
fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest_run + 1));
    format!("{fence}{language}\n{text}\n{fence}\n")
}
