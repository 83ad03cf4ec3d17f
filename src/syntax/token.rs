//! The lossless token stream: every byte of any text is in exactly one token.

use std::ops::Range;

use logos::{Lexer, Logos};
use pest::unicode::{XID_CONTINUE, XID_START};

/// How far a wrong kind of quote is followed to its end, so that a line of them takes linear time.
const LONGEST_FOREIGN_STRING: usize = 1000;
/// The words that begin a declaration. Anywhere else they are ordinary names.
pub const DECLARATION_WORDS: [&str; 23] = [
    "puzzle", "use", "param", "const", "enum", "def", "state", "start", "move", "never", "goal", "symmetry", "board",
    "piece", "show", "expect", "unknown", "rule", "clue", "minimise", "maximise", "minimize", "maximize",
];

/// The reserved words that begin a statement.
pub const STATEMENT_WORDS: [&str; 10] =
    ["let", "if", "for", "require", "assume", "observe", "choose", "secret", "win", "do"];

/// The reserved words that never begin a statement.
pub const INNER_WORDS: [&str; 9] = ["and", "or", "not", "in", "else", "true", "false", "where", "with"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    #[regex(r"[ \t\x0c]+")]
    Space,
    #[regex(r"\r\n|\n|\r")]
    LineEnd,
    #[regex(r"#[^\r\n]*", allow_greedy = true)]
    Comment,
    #[regex(r"[A-Za-z_]|[^\x00-\x7f]", word)]
    Name,
    Reserved,
    #[regex(r"[0-9]", number)]
    Integer,
    #[token("\"", string)]
    String,
    #[regex(r"[(\[{]")]
    Open,
    #[regex(r"[)\]}]")]
    Close,
    #[regex(r"[-+*/%<>=]|\*\*|\+\+|[-+<>=!]=|\.\.[<=]")]
    Operator,
    #[regex(r"[,:;.]")]
    Punctuation,
    #[regex(r"['`]", quote)]
    Prime,

    // The rest are always mistakes.
    UnclosedString,
    /// A string in single, back or typographic quotes, or a picture between single `"`s.
    ForeignString,
    /// Digits that run into letters.
    ForeignNumber,
    #[regex(r"//[^\r\n]*", allow_greedy = true)]
    #[token("/*", block_comment)]
    ForeignComment,
    #[regex(r"&&?|\|\|?|!|\.\.\.?|===|!==|<>|~=|:=|=>|=<|->|\*=|/=|%=|\+\+=|\^|<<|>>|::")]
    ForeignOperator,
    /// Any other character, or a whole colour code pasted from a terminal.
    #[regex(r"\x1b(\[[0-9;]*m)?")]
    Unknown,
}

/// The tokens of this range of the text, with offsets into the whole text.
pub fn tokens(text: &str, range: Range<usize>) -> impl Iterator<Item = Token<'_>> {
    let base = range.start;
    let text = &text[range];
    Kind::lexer(text).spanned().map(move |(kind, range)| Token {
        kind: kind.unwrap_or(Kind::Unknown),
        start: base + range.start,
        text: &text[range],
    })
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// Whether a value may end here, so that a `-` after it subtracts.
    pub fn ends_value(&self) -> bool {
        use Kind::*;
        matches!(self.kind, Name | Integer | String | Close | Prime | ForeignString | ForeignNumber)
            || matches!(self.text, "true" | "false")
    }

    pub fn starts_value(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Integer | Kind::String)
            || matches!(self.text, "(" | "[" | "-" | "true" | "false" | "not" | "if")
    }

    /// Whether a value must come next.
    pub fn wants_value(&self) -> bool {
        matches!(self.kind, Kind::Operator | Kind::ForeignOperator)
            || matches!(self.text, "," | ":" | "and" | "or" | "not" | "in" | "where")
    }

    /// Whether a line that ends with this token runs on.
    pub fn needs_more(&self) -> bool {
        self.wants_value() || matches!(self.text, "{" | "with" | "else")
    }

    /// Whether a line that begins with this token belongs to the line before.
    pub fn continues(&self) -> bool {
        matches!(self.text, "where" | "with" | "else" | "and" | "or" | "{" | "}")
    }
}

fn word(lexer: &mut Lexer<Kind>) -> Kind {
    match lexer.slice().chars().next() {
        Some(first) if first == '_' || XID_START(first) => {}
        Some('“' | '”' | '„' | '«' | '‘' | '’' | '″' | '′' | '＂') => return quote(lexer),
        Some(space) if space.is_whitespace() => {
            take_while(lexer, |letter| letter == space);
            return Kind::Unknown;
        }
        _ => return Kind::Unknown,
    }
    take_while(lexer, XID_CONTINUE);
    let word = lexer.slice();
    if STATEMENT_WORDS.contains(&word) || INNER_WORDS.contains(&word) { Kind::Reserved } else { Kind::Name }
}

fn number(lexer: &mut Lexer<Kind>) -> Kind {
    take_while(lexer, |letter| letter.is_ascii_digit() || letter == '_');
    if take_while(lexer, XID_CONTINUE) == 0 { Kind::Integer } else { Kind::ForeignNumber }
}

fn string(lexer: &mut Lexer<Kind>) -> Kind {
    let rest = lexer.remainder();
    if let Some(inside) = rest.strip_prefix("\"\"") {
        let end = inside.find("\"\"\"");
        lexer.bump(end.map_or(rest.len(), |end| end + 5));
        return if end.is_some() { Kind::String } else { Kind::UnclosedString };
    }
    if let Some(end) = rest.starts_with(['\r', '\n']).then(|| rest.find('"')).flatten()
        && rest[..end].trim_end_matches([' ', '\t']).ends_with(['\r', '\n'])
    {
        lexer.bump(end + 1);
        return Kind::ForeignString;
    }
    take_while(lexer, |letter| !matches!(letter, '"' | '\r' | '\n'));
    if lexer.remainder().starts_with('"') {
        lexer.bump(1);
        return Kind::String;
    }
    Kind::UnclosedString
}

/// A quote straight after a move marks its inverse. Any other is taken to open a string, if one closes it.
fn quote(lexer: &mut Lexer<Kind>) -> Kind {
    let before = lexer.source()[..lexer.span().start].chars().next_back();
    let single = matches!(lexer.slice(), "'" | "`" | "‘" | "’" | "′");
    if single && before.is_some_and(|letter| XID_CONTINUE(letter) || letter == ')') {
        return if lexer.slice() == "'" { Kind::Prime } else { Kind::Unknown };
    }
    if let Some(end) = lexer.remainder().strip_prefix("''").and_then(|inside| inside.find("'''")) {
        lexer.bump(end + 5);
        return Kind::ForeignString;
    }
    let closers: &[char] =
        if single { &['\'', '`', '‘', '’', '′'] } else { &['"', '“', '”', '»', '″', '＂'] };
    let mut line = lexer
        .remainder()
        .char_indices()
        .take(LONGEST_FOREIGN_STRING)
        .take_while(|(_, letter)| !matches!(letter, '\r' | '\n'));
    let Some((at, closer)) = line.find(|(_, letter)| closers.contains(letter)) else { return Kind::Unknown };
    lexer.bump(at + closer.len_utf8());
    Kind::ForeignString
}

fn block_comment(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |end| end + 2));
}

fn take_while(lexer: &mut Lexer<Kind>, wanted: impl Fn(char) -> bool) -> usize {
    let rest = lexer.remainder();
    let length = rest.find(|letter| !wanted(letter)).unwrap_or(rest.len());
    lexer.bump(length);
    length
}
