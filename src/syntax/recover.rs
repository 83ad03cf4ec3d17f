//! Makes a `Broken` node of each declaration or statement that the grammar skipped, and has its mistake reported once.

use std::ops::Range;

use pest::Parser as _;

use super::ast::{DeclarationKind, Name, StatementKind};
use super::habits;
use super::parser::{Grammar, Parser, Parts, Rule, normalised};
use super::prepare::{MAX_ERRORS, Word};
use super::stuck::Stuck;
use super::token::{DECLARATION_WORDS, Kind};
use crate::diagnostic::Span;

/// Each broken line around a block has it read again, so only this many are looked into.
const MAX_BROKEN_DEPTH: usize = 4;

/// The lines under a broken one. Those indented further are probably its body, and their errors only echo its own.
#[derive(Clone, Copy)]
pub struct Shadow {
    indent: u32,
    /// It is known to reach this offset.
    reaches: usize,
}

impl<'a> Parser<'a> {
    pub fn broken_declaration(&mut self, span: Span) -> DeclarationKind {
        self.recover(span, Rule::whole_declaration);
        self.hollow_declaration(span)
    }

    /// What is left of a declaration that cannot be trusted.
    pub fn hollow_declaration(&self, span: Span) -> DeclarationKind {
        let words = self.input.words_in(span.range());
        let first = words.first().map_or("", |word| word.text);
        let is_bare = words.get(1).is_some_and(|second| second.text == "=");
        let keyword = if is_bare { "const" } else { habits::declaration_word(first).unwrap_or(first) };
        let declared = match keyword {
            "puzzle" | "use" | "never" | "goal" | "board" | "show" | "expect" | "rule" | "minimise" | "maximise"
            | "minimize" | "maximize" => 0..0,
            "enum" => 1..words.len(),
            _ if is_bare => 0..1,
            _ => 1..2,
        };
        let names = self.names(words.iter().take(declared.end).skip(declared.start));
        DeclarationKind::Broken { keyword: keyword.to_owned(), names }
    }

    pub fn broken_statement(&mut self, span: Span) -> StatementKind {
        self.recover(span, Rule::whole_statement);
        self.hollow_statement(span)
    }

    pub fn hollow_statement(&self, span: Span) -> StatementKind {
        let words = self.input.words_in(span.range());
        let binds = words.first().is_some_and(|word| habits::binds(word.text));
        let pattern = words.iter().skip(1).take_while(|word| binds && !matches!(word.text, "=" | "in" | ":"));
        StatementKind::Broken { names: self.names(pattern) }
    }

    /// Whether this broken text was meant as the rest of the line above, which is then cut short.
    pub fn continues_above(&self, span: Span) -> bool {
        let first = self.input.words_in(span.range()).first();
        first.is_some_and(|first| {
            first.starts_line && (first.kind == Kind::Operator || matches!(first.text, "," | "in"))
        })
    }

    /// A value stands where a statement should.
    pub fn unused_value(&mut self, span: Span) -> StatementKind {
        if !self.is_in_shadow(span) {
            self.report(habits::unused_value(&Stuck::at_start(self.input, span.range())));
        }
        StatementKind::Broken { names: Vec::new() }
    }

    /// Reports why this range of the source does not match the rule, unless that has been done.
    pub fn explain(&mut self, range: Range<usize>, rule: Rule) {
        if let Some(stuck) = Stuck::find(self.input, range, rule) {
            self.report(habits::recognise(&stuck).unwrap_or_else(|| stuck.describe()));
        }
    }

    fn recover(&mut self, span: Span, rule: Rule) {
        if self.errors.len() > MAX_ERRORS || self.is_in_shadow(span) {
            return;
        }
        self.explain(span.range(), rule);
        let words = self.input.words_in(span.range());
        for inside in self.blocks(words) {
            if let Ok(pairs) = Grammar::parse(Rule::statements, self.input.text_in(inside.clone())) {
                let outer = std::mem::replace(&mut self.base, inside.start);
                self.broken_depth += 1;
                pairs.for_each(|block| drop(self.statements(Parts::of(block))));
                self.broken_depth -= 1;
                self.base = outer;
            }
        }
        let leader = words.first().filter(|first| first.starts_line && words.iter().all(|word| word.text != "{"));
        self.shadow = leader.map(|first| Shadow { indent: first.indent, reaches: span.end as usize });
    }

    fn is_in_shadow(&mut self, span: Span) -> bool {
        let Some(shadow) = self.shadow.take() else { return false };
        let start = span.start as usize;
        let end = span.end as usize;
        let is_declaration =
            self.input.words_in(start..end).first().is_some_and(|word| DECLARATION_WORDS.contains(&word.text));
        let is_inside =
            |word: &Word| !word.starts_line || word.indent > shadow.indent || word.continues() || word.text == "elif";
        let words = self.input.words_in(shadow.reaches.min(start)..start + 1);
        if !is_declaration && words.last().is_some_and(|first| first.starts_line) && words.iter().all(is_inside) {
            self.shadow = Some(Shadow { reaches: end, ..shadow });
        }
        self.shadow.is_some()
    }

    /// The insides of the blocks of statements in a broken declaration or statement, which can be read on their own.
    fn blocks(&self, words: &[Word]) -> Vec<Range<usize>> {
        let head = words.first().map_or("", |word| word.text);
        let mut blocks = Vec::new();
        if self.broken_depth == MAX_BROKEN_DEPTH
            || !matches!(head, "move" | "start" | "symmetry" | "def" | "if" | "for")
        {
            return blocks;
        }
        let mut depth = 0;
        let mut opened = 0;
        for (index, word) in words.iter().enumerate().skip(1).filter(|(_, word)| !self.input.is_refused(word.start)) {
            match word.text {
                // From here on, braces may hold values.
                "if" if depth == 0 && words[index - 1].text != "else" => break,
                "=" if depth == 0 && head == "def" => break,
                _ if word.kind == Kind::Open => {
                    opened = if depth == 0 { index } else { opened };
                    depth += 1;
                }
                _ if word.kind == Kind::Close => {
                    depth -= 1;
                    if depth == 0 && word.text == "}" && !words[opened - 1].wants_value() {
                        blocks.push(words[opened].end()..word.start);
                    }
                }
                _ => {}
            }
        }
        blocks
    }

    fn names(&self, words: impl Iterator<Item = &'a Word<'a>>) -> Vec<Name> {
        let names = words.filter(|word| word.kind == Kind::Name);
        names.map(|word| Name { text: normalised(word.text), span: self.at(word.range()) }).collect()
    }
}
