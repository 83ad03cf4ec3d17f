//! Splits a file into lines of words, each of which knows where it stands.

use super::wrong;
use crate::diagnostic::{Diagnostic, Source, Span};

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// A line that is not blank.
#[derive(Clone, Debug)]
pub struct Line<'a> {
    /// Without the white space around it.
    pub text: &'a str,
    pub span: Span,
    pub words: Vec<Word<'a>>,
}

/// Where a slice of the source's text stands.
pub fn span_of(source: &Source, part: &str) -> Span {
    let start = part.as_ptr() as usize - source.text.as_ptr() as usize;
    Span::new(source.id, start..start + part.len())
}

/// The lines of a slice of the source's text.
pub fn lines<'a>(source: &'a Source, text: &'a str) -> impl Iterator<Item = Line<'a>> {
    text.split(['\n', '\r']).map(str::trim).filter(|text| !text.is_empty()).map(|text| {
        let words = text.split_whitespace().map(|text| Word { text, span: span_of(source, text) }).collect();
        Line { text, span: span_of(source, text), words }
    })
}

impl Word<'_> {
    /// `what` names it: "a piece".
    pub fn number(&self, what: &str, allowed: std::ops::RangeInclusive<usize>) -> Result<usize, Diagnostic> {
        self.text.parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
            let label = format!("expected a number from {} to {}", allowed.start(), allowed.end());
            wrong(format!("{what} cannot be `{}`", self.text), self.span, label)
        })
    }
}

impl<'a> Line<'a> {
    /// The words after the first. `usage` shows what they should be.
    pub fn arguments<const N: usize>(&self, usage: &str) -> Result<[Word<'a>; N], Diagnostic> {
        self.words[1..].try_into().map_err(|_| {
            wrong(
                format!("this `{}` line has the wrong number of words", self.words[0].text),
                self.span,
                format!("expected `{usage}`"),
            )
        })
    }
}
