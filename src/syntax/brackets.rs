//! Matches brackets. Where they do not balance, the starts of declarations and then indentation show which one is at
//! fault. What it refuses leaves the rest balanced.

use super::prepare::{Draft, Word, begins_anew, begins_declaration};
use super::token::{DECLARATION_WORDS, Kind};
use crate::diagnostic::{Code, Diagnostic};

pub fn check(draft: &mut Draft, words: &[Word]) {
    if is_balanced(words) {
        return;
    }
    let mut start = 0;
    for end in 1..=words.len() {
        let at_margin = |word: &Word| word.starts_line && word.indent == 0 && DECLARATION_WORDS.contains(&word.text);
        let is_boundary = words
            .get(end)
            .is_none_or(|word| at_margin(word) || begins_declaration(&words[end..]) && word.indent <= words[0].indent);
        if is_boundary {
            if !is_balanced(&words[start..end]) {
                blame(draft, &words[start..end]);
            }
            start = end;
        }
    }
}

pub fn closer(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

fn is_balanced(words: &[Word]) -> bool {
    let mut wanted = Vec::new();
    for word in words {
        match word.kind {
            Kind::Open => wanted.push(closer(word.text)),
            Kind::Close if wanted.pop() != Some(word.text) => return false,
            _ => {}
        }
    }
    wanted.is_empty()
}

fn blame(draft: &mut Draft, words: &[Word]) {
    let shape = |word: &Word| ["()", "[]", "{}"].iter().position(|pair| pair.contains(word.text)).unwrap_or(0);
    // For each shape, how many more open than close.
    let mut surplus = [0i64; 3];
    for word in words {
        match word.kind {
            Kind::Open => surplus[shape(word)] += 1,
            Kind::Close => surplus[shape(word)] -= 1,
            _ => {}
        }
    }
    let mut open: Vec<usize> = Vec::new();
    for (index, word) in words.iter().enumerate() {
        // A bracket of a shape that lacks closers ends where the text has plainly left it.
        let mut left = None;
        while let Some(&top) = open.last().filter(|&&top| surplus[shape(&words[top])] > 0) {
            let opener = &words[top];
            let has_left = if word.kind == Kind::Close {
                let is_other = word.text != closer(opener.text) && surplus[shape(word)] >= 0;
                is_other || word.starts_line && word.indent < opener.indent
            } else {
                let outdented = word.starts_line && word.indent <= opener.indent && !word.continues();
                outdented && (opener.text == "{" || !words[index - 1].needs_more())
                    || opener.text != "{" && begins_anew(&words[index..])
            };
            if !has_left {
                break;
            }
            surplus[shape(opener)] -= 1;
            left = Some((top, left.map_or(top, |(_, innermost)| innermost)));
            open.pop();
        }
        if let Some((outermost, innermost)) = left {
            unclosed(draft, words, outermost, innermost, index);
        }
        match (word.kind, open.last()) {
            (Kind::Open, _) => open.push(index),
            (Kind::Close, Some(&top)) if word.text == closer(words[top].text) => _ = open.pop(),
            (Kind::Close, Some(&top)) if surplus[shape(&words[top])] > 0 || surplus[shape(word)] >= 0 => {
                surplus[shape(&words[top])] -= 1;
                surplus[shape(word)] += 1;
                open.pop();
                mismatched(draft, &words[top], word);
            }
            (Kind::Close, _) => {
                surplus[shape(word)] += 1;
                stray(draft, word);
            }
            _ => {}
        }
    }
    if let (Some(&outermost), Some(&innermost)) = (open.first(), open.last()) {
        unclosed(draft, words, outermost, innermost, words.len());
    }
}

/// The brackets from `outermost` to `innermost` are still open at `end`.
fn unclosed(draft: &mut Draft, words: &[Word], outermost: usize, innermost: usize, end: usize) {
    draft.refuse(words[outermost].start..words[end - 1].end());
    // These run to the end of their line, and may have swallowed the closer.
    if words[innermost..end].iter().any(|word| word.kind == Kind::UnclosedString || word.text == "//") {
        return;
    }
    draft.report(|draft| {
        let opener = &words[innermost];
        let closer = closer(opener.text);
        let place = innermost + closing_place(&words[innermost..end]);
        let last = &words[place - 1];
        let error = Diagnostic::new(Code::Unbalanced, format!("unclosed `{}`", opener.text))
            .label(draft.span(opener.range()), "opened here");
        let error = match words.get(place).filter(|next| !next.starts_line || next.kind == Kind::Close) {
            Some(next) => error.help(format!("add `{closer}` before `{}`", next.text)),
            None => error.help(format!("add `{closer}` at the end of line {}", draft.source.position(last.end()).line)),
        };
        if outermost == innermost { error.fix(draft.span(last.end()..last.end()), closer) } else { error }
    });
}

/// The index of the first word that cannot be inside the bracket that these words begin with.
fn closing_place(words: &[Word]) -> usize {
    if words[0].text == "{" {
        return words.len();
    }
    let (mut depth, mut has_if, mut colon) = (0usize, false, None);
    for (index, word) in words.iter().enumerate().skip(1) {
        match word.text {
            "=" if depth == 0 => return colon.unwrap_or(index),
            "+=" | "-=" | ";" | "where" | "with" if depth == 0 => return index,
            "{" if depth == 0 && !has_if => return index,
            ":" if depth == 0 => colon = Some(index),
            "if" => has_if = true,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    words.len()
}

fn mismatched(draft: &mut Draft, opener: &Word, found: &Word) {
    let closer = closer(opener.text);
    draft.refuse(opener.start..found.end());
    draft.report(|draft| {
        Diagnostic::new(Code::Unbalanced, format!("`{}` does not close `{}`", found.text, opener.text))
            .label(draft.span(found.range()), format!("expected `{closer}`"))
            .label(draft.span(opener.range()), "opened here")
            .help(format!("write `{closer}`"))
            .fix(draft.span(found.range()), closer)
    });
}

fn stray(draft: &mut Draft, found: &Word) {
    draft.refuse(found.range());
    draft.report(|draft| {
        Diagnostic::new(Code::Unbalanced, format!("`{}` has nothing to close", found.text))
            .label(draft.span(found.range()), "never opened")
            .help("remove it, or add the bracket that opens it")
            .fix(draft.span(found.range()), "")
    });
}
