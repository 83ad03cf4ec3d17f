//! The place where the grammar could not go on, and the plain message for it, in the user's words and not the grammar's.

use std::ops::Range;

use itertools::Itertools;
use pest::Parser as _;
use pest::error::{ErrorVariant, InputLocation};

use super::parser::{Grammar, Rule};
use super::prepare::{Prepared, Word};
use super::token::Kind;
use crate::diagnostic::{Code, Diagnostic, Span};

/// One declaration, statement, value or move that does not parse.
pub struct Stuck<'a> {
    pub input: &'a Prepared<'a>,
    pub rule: Rule,
    range: Range<usize>,
    pub words: &'a [Word<'a>],
    /// The index of the first word that does not fit, which is past the last if the text ends too soon.
    pub at: usize,
    expected: Vec<Rule>,
}

impl<'a> Stuck<'a> {
    /// `None` if the trouble is something that has been reported already.
    pub fn find(input: &'a Prepared<'a>, range: Range<usize>, rule: Rule) -> Option<Self> {
        let (offset, expected) = failure(rule, input.text_in(range.clone()))?;
        let offset = range.start + offset;
        let words = input.words_in(range.clone());
        let at = words.partition_point(|word| word.end() <= offset);
        let is_reported = offset < range.end && input.is_refused(offset)
            || words.get(at).is_some_and(|word| input.is_refused(word.start))
            || words.iter().any(|word| word.kind == Kind::UnclosedString);
        (!is_reported).then_some(Self { input, rule, range, words, at, expected })
    }

    /// A statement that is wrong as a whole.
    pub fn at_start(input: &'a Prepared<'a>, range: Range<usize>) -> Self {
        let words = input.words_in(range.clone());
        Self { input, rule: Rule::whole_statement, range, words, at: 0, expected: Vec::new() }
    }

    /// The word at this index, or nothing past either end.
    pub fn text(&self, index: usize) -> &'a str {
        self.words.get(index).map_or("", |word| word.text)
    }

    pub fn kind(&self, index: usize) -> Option<Kind> {
        self.words.get(index).map(|word| word.kind)
    }

    /// Of the word at this index, or else of the last word.
    pub fn span(&self, index: usize) -> Span {
        self.between(self.words.get(index).or(self.words.last()).map_or(self.range.clone(), |word| word.range()))
    }

    /// The empty span just after the word at this index.
    pub fn after(&self, index: usize) -> Span {
        let span = self.span(index);
        Span { start: span.end, ..span }
    }

    pub fn between(&self, range: Range<usize>) -> Span {
        Span::new(self.input.source.id, range)
    }

    pub fn source_text(&self, span: Span) -> &'a str {
        &self.input.source.text[span.range()]
    }

    pub fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    pub fn expects_value(&self) -> bool {
        [Rule::expression, Rule::index, Rule::true_word].into_iter().any(|rule| self.expects(rule))
    }

    pub fn expects_name(&self) -> bool {
        let rules = [Rule::name, Rule::family, Rule::setting, Rule::binder, Rule::move_call];
        !self.expects_value() && rules.into_iter().any(|rule| self.expects(rule))
    }

    /// Whether a whole value has just been read.
    pub fn follows_value(&self) -> bool {
        self.expects(Rule::plus)
    }

    /// The index of the innermost bracket that is open where the grammar stopped.
    pub fn opener(&self) -> Option<usize> {
        let mut closed = 0;
        self.words[..self.at].iter().rposition(|word| {
            closed += i32::from(word.kind == Kind::Close) - i32::from(word.kind == Kind::Open);
            closed < 0
        })
    }

    /// Whether the grammar gets well past this place once the span is replaced.
    pub fn is_mended_by(&self, span: Span, replacement: &str) -> bool {
        let mut text = self.input.text_in(self.range.clone()).to_owned();
        let range = span.start as usize - self.range.start..span.end as usize - self.range.start;
        text.replace_range(range.clone(), replacement);
        let Some((offset, _)) = failure(self.rule, &text) else { return true };
        let reached = (self.range.start + offset + range.len()).saturating_sub(replacement.len());
        self.words.get(self.at + 2).is_some_and(|word| reached > word.start)
    }

    /// What was expected and what was found, with the form that the text should have.
    pub fn describe(&self) -> Diagnostic {
        let whole = match self.rule {
            Rule::whole_declaration => "declaration",
            Rule::whole_expression => "value",
            Rule::whole_move => "move",
            _ => "statement",
        };
        let wanted = self.wanted();
        let found = self.words.get(self.at).map(|word| shown(word));
        let (message, label) = match (found, self.words.last()) {
            (_, None) => (format!("expected a {whole}"), "there is nothing here".to_owned()),
            (None, Some(last)) => {
                (format!("expected {wanted} after {}", shown(last)), format!("the {whole} ends here"))
            }
            (Some(found), _) if self.at == 0 => {
                (format!("expected a {whole}, found {found}"), format!("no {whole} begins so"))
            }
            (Some(found), _) if self.expects(Rule::EOI) || wanted.is_empty() => {
                (format!("unexpected {found}"), format!("the {whole} is complete before this"))
            }
            (Some(found), _) => (format!("expected {wanted}, found {found}"), format!("expected {wanted}")),
        };
        let error = Diagnostic::new(Code::Syntax, message).label(self.span(self.at), label);
        let is_in_value = self.opener().is_some_and(|opener| opener > 2 || self.text(1) == "=");
        match form(self.text(0)) {
            _ if self.rule == Rule::whole_move => {
                error.help("a move is written like `R`, `R2`, `row(1)'` or `pick(0)[2]`")
            }
            Some(form) if self.rule != Rule::whole_expression && !is_in_value => error.help(format!("write `{form}`")),
            _ => error,
        }
    }

    fn wanted(&self) -> String {
        if self.expects_value() {
            return "a value".to_owned();
        }
        if self.expects_name() {
            return if self.text(0) == "do" { "a move" } else { "a name" }.to_owned();
        }
        let signs = [
            (Rule::string, "a string"),
            (Rule::in_word, if self.follows_value() { "" } else { "`in`" }),
            (Rule::colon, if self.expects(Rule::close_square) { "" } else { "`:`" }),
            (Rule::assign, "`=`"),
            (Rule::open_round, if self.expected.len() == 1 { "`(`" } else { "" }),
            (Rule::open_brace, "`{`"),
            (Rule::comma, "`,`"),
            (Rule::close_round, "`)`"),
            (Rule::close_square, "`]`"),
            (Rule::close_brace, "`}`"),
        ];
        signs
            .into_iter()
            .filter(|&(rule, text)| self.expects(rule) && !text.is_empty())
            .map(|(_, text)| text)
            .join(" or ")
    }
}

/// How the declaration or statement that begins with this word is written.
pub fn form(word: &str) -> Option<&'static str> {
    Some(match word {
        "puzzle" => "puzzle \"TITLE\"",
        "use" => "use \"PATH\" with NAME = VALUE",
        "param" => "param NAME in VALUES = DEFAULT",
        "const" => "const NAME = VALUE",
        "enum" => "enum NAME { MEMBER, MEMBER }",
        "def" => "def NAME(x, y) = VALUE` or `def NAME(x, y) { STATEMENTS }",
        "state" => "state NAME[INDICES]: DOMAIN = INITIAL",
        "start" => "start NAME { STATEMENTS }",
        "move" => "move NAME(x in VALUES) where CONDITION with OPTIONS { STATEMENTS }",
        "never" => "never CONDITION",
        "goal" => "goal CONDITION",
        "symmetry" => "symmetry NAME(x in VALUES) where CONDITION { STATEMENTS }",
        "board" => "board CELLS with OPTIONS",
        "piece" => "piece NAME = SHAPE with OPTIONS",
        "show" => "show VALUE with OPTIONS",
        "expect" => "expect CONDITION with NAME = VALUE from START",
        "unknown" => "unknown NAME[INDICES]: DOMAIN",
        "rule" => "rule CONDITION for x in VALUES if CONDITION with says = TEXT",
        "clue" => "clue NAME[x in VALUES] = VALUE where CONDITION",
        "minimise" | "minimize" => "minimise VALUE",
        "maximise" | "maximize" => "maximise VALUE",
        "let" => "let NAME = VALUE",
        "if" => "if CONDITION { STATEMENTS } else { STATEMENTS }",
        "for" => "for x in VALUES { STATEMENTS }",
        "require" => "require CONDITION",
        "assume" => "assume CONDITION",
        "observe" => "observe VALUE, VALUE",
        "choose" => "choose x in VALUES where CONDITION",
        "secret" => "secret x in VALUES where CONDITION` or `secret SYMMETRY",
        "do" => "do R U2 row(1)'",
        _ => return None,
    })
}

pub fn shown(word: &Word) -> String {
    if word.kind == Kind::String { "a string".to_owned() } else { format!("`{}`", word.text) }
}

/// Where the text stops matching the rule, and what would have matched there.
fn failure(rule: Rule, text: &str) -> Option<(usize, Vec<Rule>)> {
    let error = Grammar::parse(rule, text).err()?;
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    match error.variant {
        ErrorVariant::ParsingError { positives, .. } => Some((offset, positives)),
        ErrorVariant::CustomError { .. } => Some((offset, Vec::new())),
    }
}
