//! Recognises the usual slips, and the habits of other languages, where the grammar is stuck, and gives our spelling.

mod declarations;
mod statements;
mod values;

use super::parser::Rule;
use super::stuck::Stuck;
use super::token::Kind;
use crate::diagnostic::{Code, Diagnostic};
use declarations::declaration;
pub use declarations::declaration_word;
pub use statements::{binds, unused_value};
use statements::{moves, statement};
use values::{missing_separator, sign, value};

pub fn recognise(stuck: &Stuck) -> Option<Diagnostic> {
    let start = match stuck.rule {
        _ if stuck.words.is_empty() => return None,
        Rule::whole_declaration => no_left_side(stuck).or_else(|| declaration(stuck)),
        Rule::whole_statement => no_left_side(stuck).or_else(|| statement(stuck)),
        _ => None,
    };
    start.or_else(|| moves(stuck)).or_else(|| value(stuck)).or_else(|| sign(stuck)).or_else(|| missing_separator(stuck))
}

fn error(stuck: &Stuck, index: usize, message: impl Into<String>, label: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, message).label(stuck.span(index), label)
}

fn slip(stuck: &Stuck, index: usize, message: impl Into<String>, label: impl Into<String>) -> Diagnostic {
    Diagnostic { code: Code::Syntax, ..error(stuck, index, message, label) }
}

/// The error with the fix of writing `ours` for the word at this index, if the text parses then.
fn respelt(stuck: &Stuck, index: usize, ours: &str, error: Diagnostic) -> Diagnostic {
    if stuck.is_mended_by(stuck.span(index), ours) { error.fix(stuck.span(index), ours) } else { error }
}

fn no_left_side(stuck: &Stuck) -> Option<Diagnostic> {
    let first = stuck.words.first().filter(|first| first.starts_line && stuck.at == 0)?;
    let sign = first.text;
    let is_doubled = sign == "-" && stuck.text(1) == "-" && stuck.words[1].start == first.end();
    if is_doubled && stuck.rule == Rule::whole_declaration
        || sign == "%" && stuck.kind(1) == Some(Kind::Name) && stuck.kind(2) == Some(Kind::Name)
    {
        let marker = stuck.span(0).to(stuck.span(usize::from(is_doubled)));
        let message = format!("`{}` does not start a comment", stuck.source_text(marker));
        return Some(
            Diagnostic::new(Code::ForeignSyntax, message)
                .label(marker, "read as arithmetic")
                .help("write `# note`")
                .fix(marker, "#"),
        );
    }
    let above = stuck.input.words_in(0..first.start).last().filter(|above| above.ends_value())?;
    if first.kind != Kind::Operator && !matches!(sign, "in" | ",") {
        return None;
    }
    let next = stuck.words.get(1).map_or(first.end(), |next| next.start);
    let gap = stuck.source_text(stuck.between(above.end()..first.start));
    let whole = if stuck.rule == Rule::whole_declaration { "declaration" } else { "statement" };
    let error = slip(stuck, 0, format!("`{sign}` has no left side"), format!("the {whole} ended above"));
    let space = if sign == "," { "" } else { " " };
    Some(
        error
            .help(format!("end that line with `{sign}`"))
            .fix(stuck.between(above.end()..next), format!("{space}{sign}{gap}")),
    )
}

fn annotation(stuck: &Stuck) -> Diagnostic {
    error(stuck, stuck.at, "only a `state` has a domain after `:`", "kinds of value are not declared")
        .help("leave out the `:` and what it says")
}
