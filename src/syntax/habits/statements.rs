//! Slips in a statement or a move.

use super::{annotation, error, no_left_side, slip};
use crate::diagnostic::{Code, Diagnostic, did_you_mean};
use crate::syntax::parser::Rule;
use crate::syntax::stuck::{Stuck, form};
use crate::syntax::token::{DECLARATION_WORDS, Kind, STATEMENT_WORDS};

pub fn statement(stuck: &Stuck) -> Option<Diagnostic> {
    let head = stuck.text(0);
    if let Some(error) = foreign_statement(stuck).or_else(|| increment(stuck)) {
        return Some(error);
    }
    let is_after_name = stuck.at == 1 && stuck.kind(0) == Some(Kind::Name);
    if let Some(ours) = statement_word(head).filter(|ours| is_after_name && stuck.is_mended_by(stuck.span(0), ours)) {
        let error = slip(stuck, 0, format!("`{head}` does not begin a statement"), format!("did you mean `{ours}`?"));
        return Some(error.help(format!("write `{}`", form(ours)?)).fix(stuck.span(0), ours));
    }
    Some(match (head, stuck.text(stuck.at)) {
        _ if is_after_name && DECLARATION_WORDS.contains(&head) => {
            slip(stuck, 0, format!("`{head}` cannot stand inside a block"), "this begins a declaration")
                .help("move it outside the braces")
        }
        ("let", _) if stuck.text(1) == "mut" && stuck.at == 2 => {
            error(stuck, 1, "a name given by `let` cannot change", "there is no `mut`")
                .help("leave out `mut`; what changes during play is declared with `state`")
                .fix(stuck.after(0).to(stuck.after(1)), "")
        }
        ("let", ":") if stuck.at == 2 => annotation(stuck),
        ("for", _) if stuck.text(1) == "(" && stuck.opener() == Some(1) => {
            error(stuck, 1, "`for` takes no brackets and no counter", "it walks through a list")
                .help("write `for i in 0..<n { STATEMENTS }`")
        }
        (_, ",") if stuck.opener().is_none() && stuck.kind(0) != Some(Kind::Reserved) => {
            error(stuck, stuck.at, "several places or values must be a list", "outside brackets")
                .help("write `[a, b] = [b, a]`, or `swap(a, b)`")
        }
        _ if stuck.kind(0) == Some(Kind::Name) && stuck.is_mended_by(stuck.span(0), &format!("do {head}")) => {
            if stuck.words.iter().take(2).any(|word| word.text == "(") && stuck.text(stuck.at) != "'" {
                return None;
            }
            slip(stuck, 0, "moves are run with `do`", "this looks like a move")
                .help(format!("write `do {head} ...`"))
                .fix(stuck.span(0), format!("do {head}"))
        }
        _ => return None,
    })
}

pub fn moves(stuck: &Stuck) -> Option<Diagnostic> {
    let at = stuck.at;
    if stuck.text(0) != "do" && stuck.rule != Rule::whole_move || stuck.opener().is_some() || at == 0 {
        return None;
    }
    Some(match stuck.kind(at)? {
        Kind::Integer if stuck.text(at - 1) == "'" => {
            let ours = format!("{}'", stuck.text(at));
            slip(stuck, at, "a power comes before `'`", "too late")
                .help(format!("write `{ours}`"))
                .fix(stuck.span(at - 1).to(stuck.span(at)), ours)
        }
        _ if stuck.text(at) == "," && stuck.rule != Rule::whole_move => {
            let error = slip(stuck, at, "moves are separated by spaces", "not needed").help("leave out the commas");
            error.fix(stuck.span(at), if stuck.after(at).end == stuck.span(at + 1).start { " " } else { "" })
        }
        _ => return None,
    })
}

/// A value stands where a statement should.
pub fn unused_value(stuck: &Stuck) -> Diagnostic {
    if let Some(error) = no_left_side(stuck).or_else(|| increment(stuck)) {
        return error;
    }
    let whole = stuck.span(0).to(stuck.span(stuck.words.len()));
    let mut depth = 0;
    let comparison = stuck.words.iter().position(|word| {
        depth += i32::from(word.kind == Kind::Open) - i32::from(word.kind == Kind::Close);
        depth == 0 && word.text == "=="
    });
    let error = Diagnostic::new(Code::Syntax, "a value is not a statement").label(whole, "nothing is done with it");
    match (comparison, stuck.text(0)) {
        (Some(at), _) => Diagnostic::new(Code::ForeignSyntax, "`==` does not assign")
            .label(stuck.span(at), "this compares, and nothing is done with the answer")
            .help("to assign, write `=`; to make it a condition of the move, put `require` in front")
            .fix(stuck.span(at), "="),
        (_, word) if stuck.words.len() == 1 && stuck.kind(0) == Some(Kind::Name) => foreign_statement(stuck)
            .unwrap_or(error.help(format!("to run a move write `do {word}`; a procedure, `{word}()`"))),
        _ => error.help("assign it, or put `require` or `observe` in front; a function is written `def f(x) = VALUE`"),
    }
}

/// Whether a statement that begins with this word is meant to bind the names that follow.
pub fn binds(word: &str) -> bool {
    matches!(word, "choose" | "secret" | "for") || statement_word(word) == Some("let")
}

fn statement_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "var" | "val" | "const" | "int" | "local" => "let",
        "assert" | "ensure" | "precondition" => "require",
        "foreach" => "for",
        _ => return STATEMENT_WORDS.into_iter().find(|ours| *ours == word).or(did_you_mean(word, STATEMENT_WORDS)),
    })
}

fn foreign_statement(stuck: &Stuck) -> Option<Diagnostic> {
    let at = if matches!(stuck.text(stuck.at), "elif" | "elsif" | "elseif") { stuck.at } else { 0 };
    let word = stuck.text(at);
    let (label, help) = match word {
        _ if matches!(stuck.text(at + 1), "=" | "+=" | "-=" | "[") => return None,
        "elif" | "elsif" | "elseif" => ("not a word of the language", "write `else if`"),
        "while" | "loop" | "repeat" | "until" => {
            ("every loop has a known end", "write `for i in 0..<n { if CONDITION { ... } }`")
        }
        "return" => (
            "a block has no value",
            "a function is written `def f(x) = VALUE`; to leave early, put the rest in an `if`",
        ),
        "break" | "continue" => ("a loop always runs to its end", "put the rest of the loop in an `if`"),
        "match" | "switch" | "case" => {
            ("not a word of the language", "write `if a { ... } else if b { ... }`, or look it up in a map")
        }
        "pass" | "skip" => ("not a word of the language", "leave the block empty: `{ }`"),
        _ => return None,
    };
    let error = error(stuck, at, format!("there is no `{word}`"), label).help(help);
    Some(if word.starts_with("el") { error.fix(stuck.span(at), "else if") } else { error })
}

/// `x++` and `x--`.
fn increment(stuck: &Stuck) -> Option<Diagnostic> {
    let is_last = |index: usize| stuck.words.get(index + 1).is_none_or(|next| next.starts_line);
    let (first, last) = (1..stuck.words.len()).find_map(|index| match (stuck.text(index), stuck.text(index + 1)) {
        _ if stuck.words[index - 1].end() != stuck.words[index].start => None,
        ("++", _) if is_last(index) => Some((index, index)),
        ("-", "-") if is_last(index + 1) => Some((index, index + 1)),
        _ => None,
    })?;
    if stuck.kind(0) != Some(Kind::Name) || stuck.words[..first].iter().any(|word| word.text == "=") {
        return None;
    }
    let span = stuck.span(first).to(stuck.span(last));
    let (message, ours) =
        if first == last { ("`++` does not add one", " += 1") } else { ("`--` does not subtract one", " -= 1") };
    let place = stuck.source_text(stuck.span(0).to(stuck.span(first - 1)));
    let error = Diagnostic::new(Code::ForeignSyntax, message).label(span, "this needs a right side");
    Some(error.help(format!("write `{place}{ours}`")).fix(span, ours))
}
