//! Runs the grammar, and holds what the builders of the tree share.

use std::ops::Range;

use pest::Parser as _;
use pest::iterators::Pairs;
use unicode_normalization::UnicodeNormalization;

use super::ast::Name;
use super::prepare::{MAX_ERRORS, Prepared, prepare};
use super::recover::Shadow;
use crate::diagnostic::{Code, Diagnostic, Source, Span};

#[derive(pest_derive::Parser)]
#[grammar = "grammar/puz.pest"]
pub struct Grammar;

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

pub struct Parser<'a> {
    pub input: &'a Prepared<'a>,
    /// The offset in the source of the text that the grammar was last given.
    pub base: usize,
    pub errors: Vec<Diagnostic>,
    pub shadow: Option<Shadow>,
    /// How many broken declarations and statements the present text is inside.
    pub broken_depth: usize,
}

/// The children of a pair, without the words and signs that only hold them together.
pub struct Parts<'a>(std::iter::Peekable<Pairs<'a, Rule>>);

impl Parser<'_> {
    /// Parses the range by the rule, and builds a tree from the rule's parts. Errors are in order of position.
    pub fn run<T>(
        source: &Source,
        range: Range<usize>,
        rule: Rule,
        build: impl for<'a> Fn(&mut Parser<'a>, Parts<'a>) -> T,
    ) -> (Option<T>, Vec<Diagnostic>) {
        let (input, mut errors) = prepare(source, range.clone(), rule);
        let mut parser = Parser { input: &input, base: input.base, errors: Vec::new(), shadow: None, broken_depth: 0 };
        let tree = match Grammar::parse(rule, &input.text) {
            Ok(mut pairs) => pairs.next().map(|whole| build(&mut parser, Parts::of(whole))),
            Err(_) => {
                parser.explain(range, rule);
                None
            }
        };
        errors.extend(parser.errors);
        errors.sort_by_key(Diagnostic::span);
        if errors.len() > MAX_ERRORS {
            errors.truncate(MAX_ERRORS);
            let message = format!("`{}` has more than {MAX_ERRORS} syntax errors", source.name);
            errors.push(
                Diagnostic::new(Code::PastLimit, message).help("mend these first, or check that it is a puzzle file"),
            );
        }
        (tree, errors)
    }

    pub fn report(&mut self, error: Diagnostic) {
        if self.errors.len() <= MAX_ERRORS {
            self.errors.push(error);
        }
    }

    pub fn at(&self, range: Range<usize>) -> Span {
        Span::new(self.input.source.id, range)
    }

    /// Without the spaces that a rule takes while it looks for more.
    pub fn span(&self, pair: &Pair) -> Span {
        let start = self.base + pair.as_span().start();
        self.at(start..start + pair.as_str().trim_end_matches(' ').len())
    }

    pub fn text(&self, span: Span) -> &str {
        &self.input.source.text[span.range()]
    }

    pub fn name(&self, pair: Pair) -> Name {
        Name { text: normalised(pair.as_str()), span: self.span(&pair) }
    }
}

pub fn normalised(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

impl<'a> Parts<'a> {
    pub fn of(pair: Pair<'a>) -> Self {
        Self(pair.into_inner().peekable())
    }

    /// The next part, which the grammar says is there.
    pub fn pop(&mut self) -> Pair<'a> {
        self.next().expect("the grammar requires this part")
    }

    /// The next part, if it is of this rule.
    pub fn accept(&mut self, rule: Rule) -> Option<Pair<'a>> {
        self.skip_glue();
        self.0.next_if(|pair| pair.as_rule() == rule)
    }

    fn skip_glue(&mut self) {
        use Rule::*;
        let is_glue = |pair: &Pair| {
            matches!(pair.as_rule(), open_round | close_round | open_square | close_square | open_brace | close_brace)
                || matches!(pair.as_rule(), comma | colon | assign | EOI)
                || matches!(
                    pair.as_rule(),
                    in_word | where_word | with_word | from_word | if_word | else_word | for_word
                )
        };
        while self.0.next_if(is_glue).is_some() {}
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        self.skip_glue();
        self.0.next()
    }
}
