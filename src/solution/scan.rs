//! Finds where moves and values begin and end, without knowing what they mean.

use std::ops::Range;

use super::mistake;
use crate::diagnostic::{Diagnostic, Source, Span};

/// The length of the longest `name =` name that a text begins with, or 0. Such a name may hold any character but
/// white space, so nothing else can tell where it ends.
pub type NameLength<'a> = &'a dyn Fn(&str) -> usize;

/// One move as it was typed.
#[derive(Clone, Debug)]
pub struct MoveText {
    /// With its arguments and power, but without its choices.
    pub action: String,
    pub span: Span,
    pub choices: Vec<(String, Span)>,
}

/// Reads a list of moves between spaces, line ends or commas.
pub fn read_moves(source: &Source, range: Range<usize>, names: NameLength) -> Result<Vec<MoveText>, Diagnostic> {
    let mut scanner = Scanner::new(source, range, names);
    let mut moves = Vec::new();
    loop {
        scanner.skip_lines();
        if scanner.rest().is_empty() {
            return Ok(moves);
        }
        moves.push(scanner.one_move()?);
        scanner.skip_spaces();
        if names(scanner.rest()) == 0 {
            let _ = scanner.eat(",") || scanner.eat(";");
        }
    }
}

/// Reads a text that is exactly one move, and blames everything on `span`.
pub(super) fn split_move(text: &str, span: Span, names: NameLength) -> Result<MoveText, Diagnostic> {
    let source = Source::new(span.file, String::new(), None, text.to_owned());
    let wrong = || mistake(format!("`{text}` is not one move"), span, "a move was expected");
    let moves = read_moves(&source, 0..text.len(), names).map_err(|_| wrong())?;
    let [MoveText { action, choices, .. }] = <[MoveText; 1]>::try_from(moves).map_err(|_| wrong())?;
    Ok(MoveText { action, span, choices: choices.into_iter().map(|(value, _)| (value, span)).collect() })
}

/// The parts of a text between the commas that are outside its brackets and strings.
pub fn comma_separated(text: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0usize, false);
    for (at, letter) in text.char_indices() {
        match letter {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => parts.push(std::mem::replace(&mut start, at + 1)..at),
            _ => {}
        }
    }
    parts.push(start..text.len());
    parts
}

pub(super) struct Scanner<'a> {
    source: &'a Source,
    names: NameLength<'a>,
    pub at: usize,
    end: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a Source, range: Range<usize>, names: NameLength<'a>) -> Self {
        Self { source, names, at: range.start, end: range.end }
    }

    pub fn rest(&self) -> &'a str {
        &self.source.text[self.at..self.end]
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span::new(self.source.id, start..self.at)
    }

    /// The next word, or at the end of a line the character before it.
    pub fn next_span(&self) -> Span {
        let length = self.rest().find(char::is_whitespace).unwrap_or(self.rest().len());
        let before = self.source.text[..self.at].trim_end().char_indices().next_back();
        match before {
            Some((last, letter)) if length == 0 => Span::new(self.source.id, last..last + letter.len_utf8()),
            _ => Span::new(self.source.id, self.at..self.at + length),
        }
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    pub fn at_word(&self, word: &str) -> bool {
        self.rest().strip_prefix(word).is_some_and(|after| !after.starts_with(is_word_letter))
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word) && self.eat(word)
    }

    pub fn skip_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|letter| !test(letter)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    pub fn skip_spaces(&mut self) -> &'a str {
        self.skip_while(|letter| letter.is_whitespace() && !is_line_end(letter))
    }

    /// Skips blank lines and comments, and gives the indentation of what follows.
    pub fn skip_lines(&mut self) -> usize {
        loop {
            let indentation = self.skip_spaces();
            if self.rest().starts_with('#') && (self.names)(self.rest()) == 0 {
                self.skip_comment();
            }
            if self.skip_while(is_line_end).is_empty() {
                return indentation.chars().fold(0, |column, letter| match letter {
                    '\t' => column / 8 * 8 + 8,
                    _ => column + 1,
                });
            }
        }
    }

    /// Skips spaces and a comment, and says whether the line ends there.
    pub fn line_ends(&mut self) -> bool {
        self.skip_spaces();
        if self.rest().starts_with('#') {
            self.skip_comment();
        }
        self.rest().chars().next().is_none_or(is_line_end)
    }

    fn skip_comment(&mut self) {
        self.skip_while(|letter| !is_line_end(letter));
    }

    pub fn one_move(&mut self) -> Result<MoveText, Diagnostic> {
        let start = self.at;
        let named = (self.names)(self.rest());
        self.at += named;
        let ends_name = |letter: char| letter.is_whitespace() || "()[]#,;:".contains(letter);
        self.skip_while(|letter| !ends_name(letter));
        if self.at == start {
            return Err(mistake("a move was expected", self.next_span(), "this is not the name of a move"));
        }
        if self.rest().starts_with('(') {
            self.group()?;
            self.skip_while(|letter| letter.is_ascii_digit() || letter == '\'' || letter == '’');
        }
        let (action, span) = (self.source.text[start..self.at].to_owned(), self.span_from(start));
        let mut choices = Vec::new();
        while self.rest().starts_with('[') {
            let open = self.at;
            self.group()?;
            let mut inside = Scanner::new(self.source, open + 1..self.at - 1, self.names);
            loop {
                inside.skip_while(char::is_whitespace);
                if inside.rest().is_empty() {
                    break;
                }
                choices.push(inside.value(|scanner| scanner.rest().starts_with(','))?);
                inside.eat(",");
            }
        }
        Ok(MoveText { action, span, choices })
    }

    /// Reads up to the first spot outside brackets and strings at which `ends` holds.
    pub fn value(&mut self, ends: impl Fn(&Self) -> bool) -> Result<(String, Span), Diagnostic> {
        self.skip_spaces();
        let start = self.at;
        while let Some(letter) = self.rest().chars().next().filter(|_| !ends(self)) {
            match letter {
                '(' | '[' | '{' | '"' => self.group()?,
                _ if is_word_letter(letter) => _ = self.skip_while(is_word_letter),
                _ => self.at += letter.len_utf8(),
            }
        }
        let text = self.source.text[start..self.at].trim_end();
        if text.is_empty() {
            return Err(mistake("a value is missing", self.next_span(), "a value was expected here"));
        }
        Ok((text.to_owned(), Span::new(self.source.id, start..start + text.len())))
    }

    /// Skips one bracket or string, with all that it holds.
    fn group(&mut self) -> Result<(), Diagnostic> {
        let mut open: Vec<(usize, char)> = Vec::new();
        loop {
            let at = self.at;
            match self.rest().chars().next() {
                Some('"') => self.string()?,
                Some(letter @ ('(' | '[' | '{')) => open.push((at, letter)),
                Some(letter) if open.last().is_some_and(|&(_, opener)| closer(opener) == letter) => _ = open.pop(),
                None | Some(')' | ']' | '}') => {
                    let (start, opener) = open.pop().unwrap_or((at, '('));
                    let span = Span::new(self.source.id, start..start + 1);
                    return Err(mistake(format!("unclosed `{opener}`"), span, "opened here")
                        .help(format!("add `{}`", closer(opener))));
                }
                Some(_) => {}
            }
            if self.at == at {
                self.at += self.rest().chars().next().map_or(0, char::len_utf8);
            }
            if open.is_empty() {
                return Ok(());
            }
        }
    }

    fn string(&mut self) -> Result<(), Diagnostic> {
        let start = self.at;
        let quote = if self.rest().starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
        self.at += quote.len();
        let length = self.rest().find(quote).ok_or_else(|| {
            mistake("unclosed string", self.span_from(start), "opened here").help(format!("add `{quote}`"))
        })?;
        self.at += length + quote.len();
        Ok(())
    }
}

pub(super) fn is_line_end(letter: char) -> bool {
    letter == '\n' || letter == '\r'
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn closer(opener: char) -> char {
    match opener {
        '(' => ')',
        '[' => ']',
        _ => '}',
    }
}
