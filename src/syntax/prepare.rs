//! The pass before the grammar. It refuses bad tokens, unbalanced brackets and deep nesting, and decides which line
//! ends run on. It leaves a text with the same offsets, which the grammar can read without knowing any of that.

use std::ops::Range;

use super::parser::Rule;
use super::token::{self, DECLARATION_WORDS, Kind, STATEMENT_WORDS, Token};
use super::{MAX_NESTING, brackets, foreign};
use crate::diagnostic::{Code, Diagnostic, Source, Span};

/// Stands for each byte of what has been reported already.
const REFUSED: u8 = b'@';

/// Past this many, further syntax errors are not worked out.
pub const MAX_ERRORS: usize = 100;

const MAX_TOKENS: usize = 2_000_000;

pub struct Prepared<'a> {
    pub source: &'a Source,
    /// The offset in the source of the first byte of `text`.
    pub base: usize,
    pub text: String,
    /// The tokens, without white space and comments.
    pub words: Vec<Word<'a>>,
}

impl<'a> Prepared<'a> {
    /// The words that start in this range of the source.
    pub fn words_in(&self, range: Range<usize>) -> &[Word<'a>] {
        let index = |offset| self.words.partition_point(|word| word.start < offset);
        &self.words[index(range.start)..index(range.end)]
    }

    /// What the grammar sees of this range of the source.
    pub fn text_in(&self, range: Range<usize>) -> &str {
        &self.text[range.start - self.base..range.end - self.base]
    }

    pub fn is_refused(&self, offset: usize) -> bool {
        self.text.as_bytes()[offset - self.base] == REFUSED
    }
}

/// A token with its place on the page.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub token: Token<'a>,
    pub starts_line: bool,
    /// The columns of white space that its line begins with.
    pub indent: u32,
}

impl<'a> std::ops::Deref for Word<'a> {
    type Target = Token<'a>;

    fn deref(&self) -> &Token<'a> {
        &self.token
    }
}

/// The text for the grammar while it is being written, and the errors so far.
pub struct Draft<'a> {
    pub source: &'a Source,
    base: usize,
    bytes: Vec<u8>,
    errors: Vec<Diagnostic>,
    pub refusals: usize,
}

impl Draft<'_> {
    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.source.id, range)
    }

    pub fn report(&mut self, error: impl FnOnce(&Self) -> Diagnostic) {
        if self.errors.len() <= MAX_ERRORS {
            self.errors.push(error(self));
        }
    }

    pub fn refuse(&mut self, range: Range<usize>) {
        self.refusals += 1;
        self.at(range).fill(REFUSED);
    }

    fn is_refused(&self, offset: usize) -> bool {
        self.bytes[offset - self.base] == REFUSED
    }

    fn at(&mut self, range: Range<usize>) -> &mut [u8] {
        &mut self.bytes[range.start - self.base..range.end - self.base]
    }
}

/// `rule` is what the text should be. In a value or a move, every line end runs on.
pub fn prepare(source: &Source, range: Range<usize>, rule: Rule) -> (Prepared<'_>, Vec<Diagnostic>) {
    let mut draft =
        Draft { source, base: range.start, bytes: vec![b' '; range.len()], errors: Vec::new(), refusals: 0 };
    let mut words = read_words(&mut draft, range.clone());
    if let Some(last) = words.get(MAX_TOKENS) {
        let error = Diagnostic::new(Code::PastLimit, "this text is too long")
            .label(draft.span(last.range()), "the limit of 2,000,000 words and signs is passed here")
            .help("build long lists with comprehensions, or keep the data in a file and `read` it");
        draft.errors = vec![error];
        draft.refuse(range.clone());
        words.clear();
    }
    brackets::check(&mut draft, &words);
    check_nesting(&mut draft, &words);
    if !matches!(rule, Rule::whole_expression | Rule::whole_move) {
        end_lines(&mut draft, &words, rule == Rule::file);
    }
    let text = String::from_utf8(draft.bytes).expect("only whole tokens are copied or overwritten");
    (Prepared { source, base: range.start, text, words }, draft.errors)
}

/// Whether these words begin a line in a way that only a declaration can.
pub fn begins_declaration(words: &[Word]) -> bool {
    let [first, second, ..] = words else { return false };
    first.starts_line
        && !second.starts_line
        && DECLARATION_WORDS.contains(&first.text)
        && (matches!(second.kind, Kind::Name | Kind::String | Kind::Integer) && second.text != "from"
            || matches!(second.text, "true" | "false"))
}

/// Whether these words begin a line in a way that no value can.
pub fn begins_anew(words: &[Word]) -> bool {
    let first = &words[0];
    begins_declaration(words)
        || first.starts_line && STATEMENT_WORDS.contains(&first.text) && !matches!(first.text, "if" | "for" | "secret")
}

fn read_words<'a>(draft: &mut Draft<'a>, range: Range<usize>) -> Vec<Word<'a>> {
    let mut words: Vec<Word> = Vec::new();
    let mut starts_line = true;
    let mut indent = 0;
    for token in token::tokens(&draft.source.text, range) {
        match token.kind {
            Kind::LineEnd => (starts_line, indent) = (true, 0),
            Kind::Space if starts_line => {
                indent = token.text.bytes().map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
            }
            Kind::Space | Kind::Comment => {}
            _ => {
                if foreign::is_mistake(&token) {
                    let before = words.last().filter(|_| !starts_line).map(|word| word.token);
                    draft.report(|draft| foreign::explain(draft.source, before, token));
                    if foreign::is_blank(before, token) {
                        continue;
                    }
                    draft.refuse(token.range());
                } else {
                    draft.at(token.range()).copy_from_slice(token.text.as_bytes());
                }
                words.push(Word { token, starts_line, indent });
                starts_line = false;
                if words.len() > MAX_TOKENS {
                    break;
                }
            }
        }
    }
    words
}

/// What nests at one level of brackets, beside the brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The depth outside this level.
    around: usize,
    /// Each `if` whose condition is still being read.
    conditions: usize,
    /// Each `** -` in the present operand.
    exponents: usize,
}

/// Refuses each outermost bracket or line in which nesting passes the limit.
fn check_nesting(draft: &mut Draft, words: &[Word]) {
    let mut outer: Vec<Level> = Vec::new();
    let mut level = Level::default();
    let mut index = 0;
    while let Some(word) = words.get(index) {
        let before = words[..index].last();
        let after_value = before.is_some_and(|before| before.ends_value());
        index += 1;
        if draft.is_refused(word.start) {
            continue;
        }
        if word.starts_line && level.conditions > 0 && begins_anew(&words[index - 1..]) {
            level.conditions = 0;
        }
        match word.text {
            "(" | "[" | "{" => {
                if word.text == "{" && before.is_none_or(|before| before.text != "else") {
                    level.conditions = level.conditions.saturating_sub(1);
                }
                outer.push(level);
                level = Level { around: level.around + level.conditions + level.exponents + 1, ..Level::default() };
            }
            ")" | "]" | "}" => level = outer.pop().unwrap_or_default(),
            // After a value in brackets it filters a comprehension, which does not nest.
            "if" if !after_value || outer.is_empty() => level.conditions += 1,
            "-" if before.is_some_and(|before| before.text == "**") => level.exponents += 1,
            "**" | "." | "else" => {}
            _ if after_value && level.conditions == 0 => level.exponents = 0,
            _ => {}
        }
        let depth = level.around + level.conditions + level.exponents;
        if depth > MAX_NESTING {
            draft.report(|draft| {
                Diagnostic::new(Code::PastLimit, format!("this is nested more than {MAX_NESTING} levels deep"))
                    .label(draft.span(word.range()), format!("the limit of {MAX_NESTING} levels is passed here"))
                    .help("give the inner parts names, with `const`, `def` or `let`")
            });
            if word.kind == Kind::Open {
                level = outer.pop().unwrap_or_default();
            }
            // The rest of this level goes, up to its closing bracket or the next declaration.
            let mut open = usize::from(word.kind == Kind::Open);
            while let Some(next) = words.get(index) {
                match next.kind {
                    _ if draft.is_refused(next.start) => {}
                    Kind::Open => open += 1,
                    Kind::Close if open == 0 => break,
                    Kind::Close => open -= 1,
                    _ if open == 0 && begins_declaration(&words[index..]) => break,
                    _ => {}
                }
                index += 1;
            }
            draft.refuse(word.start..words[index - 1].end());
            (level.conditions, level.exponents) = (0, 0);
        }
    }
}

/// Puts back each line end that ends a declaration or statement.
fn end_lines(draft: &mut Draft, words: &[Word], has_declarations: bool) {
    let mut enclosed = 0;
    let mut braces = 0;
    let mut head = "";
    for (index, word) in words.iter().enumerate() {
        let mut begins = index == 0 || words[index - 1].text == ";";
        if index > 0 && word.starts_line && enclosed == 0 && !draft.is_refused(word.start - 1) {
            let before = &words[index - 1];
            let runs_on = before.text == "{"
                || before.needs_more() && !begins_anew(&words[index..])
                || word.continues()
                || word.text == "from" && head == "expect"
                || matches!(word.text, "for" | "if") && head == "rule" && has_declarations;
            if !runs_on {
                draft.at(word.start - 1..word.start)[0] = b'\n';
                begins = true;
            }
        }
        if begins && braces == 0 {
            head = word.text;
        }
        match word.text {
            _ if draft.is_refused(word.start) => {}
            "(" | "[" => enclosed += 1,
            ")" | "]" => enclosed -= 1,
            "{" => braces += 1,
            "}" => braces -= 1,
            _ => {}
        }
    }
}
