//! Makes a `Broken` node of each declaration or statement that the grammar skipped, and reports why.

use std::ops::Range;

use pest::Parser as _;
use pest::error::InputLocation;

use super::ast::{Declaration, DeclarationKind, Name, Statement, StatementKind};
use super::parser::{Grammar, Parser, Rule, normalised};
use super::prepare::{REFUSED, Word};
use super::token::Kind;
use crate::diagnostic::{Code, Diagnostic, Span};

impl<'a> Parser<'a> {
    pub fn broken_declaration(&mut self, span: Span, _before: Option<&Declaration>) -> DeclarationKind {
        self.explain(span.range(), Rule::whole_declaration);
        let words = self.words(span.range());
        let keyword = words.first().map_or("", |word| word.text);
        let count = if keyword == "enum" { usize::MAX } else { 1 };
        DeclarationKind::Broken { keyword: keyword.to_owned(), names: self.names(words.iter().skip(1).take(count)) }
    }

    pub fn broken_statement(&mut self, span: Span, _before: Option<&Statement>) -> StatementKind {
        self.explain(span.range(), Rule::whole_statement);
        let words = self.words(span.range()).iter().take_while(|word| !matches!(word.text, "=" | "in"));
        StatementKind::Broken { names: self.names(words) }
    }

    pub fn unused_value(&mut self, span: Span) -> StatementKind {
        self.report(Diagnostic::new(Code::Syntax, "this value is not used").label(span, "not a statement"));
        StatementKind::Broken { names: Vec::new() }
    }

    /// Reports why this range of the source does not match the rule, unless that has been done.
    pub fn explain(&mut self, range: Range<usize>, rule: Rule) {
        let text = &self.input.text[range.start - self.input.base..range.end - self.input.base];
        let Err(failure) = Grammar::parse(rule, text) else { return };
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = failure.location;
        if text.as_bytes().contains(&REFUSED) && !text.contains('"') {
            return;
        }
        let found = self.words(range.start + offset..range.end).first().or(self.words(range.clone()).last());
        let span = self.at(found.map_or(range, |word| word.range()));
        self.report(Diagnostic::new(Code::Syntax, "this cannot be read").label(span, "not expected here"));
    }

    fn words(&self, range: Range<usize>) -> &'a [Word<'a>] {
        let index = |offset| self.input.words.partition_point(|word| word.start < offset);
        &self.input.words[index(range.start)..index(range.end)]
    }

    fn names(&self, words: impl Iterator<Item = &'a Word<'a>>) -> Vec<Name> {
        let names = words.filter(|word| word.kind == Kind::Name);
        names.map(|word| Name { text: normalised(word.text), span: self.at(word.range()) }).collect()
    }
}
