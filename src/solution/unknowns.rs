//! Finds the statements that solve a logic puzzle, in what `solve` prints or a person types.

use std::ops::Range;

use super::{json, mistake};
use crate::diagnostic::{Diagnostic, Source, Span};

pub const SOLUTION_HEADING: &str = "Solution:";

pub enum Statements {
    Within(Range<usize>),
    /// From JSON, where they were a string.
    Quoted(String),
}

pub fn find_statements(source: &Source) -> Result<Statements, Diagnostic> {
    let text = &source.text;
    if text.trim_start().starts_with('{') {
        return json::final_state(source).map(Statements::Quoted);
    }
    let lines = (1..=source.line_of(text.len())).map(|number| source.line(number));
    let mut headings = lines.filter(|line| text[line.clone()].trim() == SOLUTION_HEADING);
    match (headings.next(), headings.next()) {
        (_, Some(second)) => {
            let span = Span::new(source.id, second);
            Err(mistake("this file holds more than one solution", span, "the second begins here")
                .help("verify one solution at a time"))
        }
        (first, None) => Ok(Statements::Within(first.map_or(0, |heading| heading.end)..text.len())),
    }
}
