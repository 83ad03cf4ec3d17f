//! Collections of Sokoban levels, in XSB notation or in SOK's, which adds letters and run lengths.

use rustc_hash::FxHashSet;

use super::page::Page;
use super::words::span_of;
use super::wrong;
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::meaning::MOST_PLACES;

const LETTERS: &str = "#@+$*. -_pPbB";

pub fn has_level(text: &str) -> bool {
    text.lines().any(|line| is_board(line) && line.contains(['@', '+', 'p', 'P']) && line.matches('#').count() > 1)
}

/// A row has a wall in it, or is empty and says so with `-`.
fn is_board(line: &str) -> bool {
    let fits = |letter: char| LETTERS.contains(letter) || letter.is_ascii_digit() || "()|\t".contains(letter);
    let line = line.trim_end();
    line.chars().all(fits) && (line.contains(['#', '*']) || ["-", "_"].contains(&line.trim()))
        // `#12` is the title of a level, since a run length cannot come last.
        && !line.ends_with(|letter: char| letter.is_ascii_digit())
}

pub fn import(source: &Source, title: &str) -> Result<String, Diagnostic> {
    let (mut list, mut count) = (Page::default(), 0);
    let mut lines = source
        .text
        .lines()
        .flat_map(|line| line.split_terminator('\r').chain(line.is_empty().then_some(line)))
        .peekable();
    while let Some(first) = lines.next() {
        if !is_board(first) || !first.contains(['#', '*']) {
            match first.trim() {
                "" if count > 0 => list.blank(),
                words => list.comment("    ", words.trim_start_matches([';', ':']).trim()),
            }
            continue;
        }
        let (mut rows, mut span) = (Vec::new(), span_of(source, first));
        for line in std::iter::once(first).chain(std::iter::from_fn(|| lines.next_if(|line| is_board(line)))) {
            span = span.to(span_of(source, line));
            rows.extend(
                expand(line.trim_end(), span_of(source, line))?
                    .split_terminator('|')
                    .map(|row| row.trim_end().to_owned()),
            );
        }
        check(&rows, span)?;
        count += 1;
        list.line("    \"\"\"");
        rows.iter().for_each(|row| list.line(format!("    {}", if row.is_empty() { "-" } else { row })));
        list.line(format!("    \"\"\",   # problem {count}"));
    }
    if count == 0 {
        return Err(wrong("this file has no level in it", source.whole(), "expected rows such as `#@ $.#`"));
    }
    let mut page = Page::titled(title);
    page.line("use \"std/sokoban\" with level = levels[problem - 1]\n\nparam problem in 1..=len(levels) = 1\n");
    page.line(format!("const levels = [\n{}\n]", list.0.trim_end()));
    Ok(page.0)
}

/// Writes out run lengths, such as `3#` and `2(#-)`, and puts XSB's letters in place of SOK's.
fn expand(line: &str, span: Span) -> Result<String, Diagnostic> {
    if line.contains('\t') {
        return Err(
            wrong("this row has a tab, so its columns are unclear", span, "here").help("use a space or `-` for floor")
        );
    }
    let (mut open, mut text, mut times) = (Vec::new(), String::new(), None::<usize>);
    let unbalanced = || wrong("the brackets in this row do not match", span, "here");
    for letter in line.chars() {
        let (run, count) = match letter {
            '0'..='9' => {
                times = Some(times.unwrap_or(0).saturating_mul(10).saturating_add(letter as usize - '0' as usize));
                continue;
            }
            '(' => {
                open.push((std::mem::take(&mut text), times.take()));
                continue;
            }
            ')' => {
                let (before, times) = open.pop().ok_or_else(unbalanced)?;
                (std::mem::replace(&mut text, before), times)
            }
            _ => ("pPbB-_".find(letter).map_or(letter.to_string(), |at| "@+$*  "[at..=at].into()), times.take()),
        };
        if run.len().saturating_mul(count.unwrap_or(1)).saturating_add(text.len()) > MOST_PLACES || open.len() > 100 {
            return Err(too_large(span));
        }
        text.push_str(&run.repeat(count.unwrap_or(1)));
    }
    if open.is_empty() { Ok(text) } else { Err(unbalanced()) }
}

fn too_large(span: Span) -> Diagnostic {
    wrong("this level is too large: the limit is 65,536 squares", span, "here")
}

fn check(rows: &[String], span: Span) -> Result<(), Diagnostic> {
    if rows.iter().map(String::len).sum::<usize>() > MOST_PLACES {
        return Err(too_large(span));
    }
    let squares = || {
        rows.iter().enumerate().flat_map(|(r, row)| row.chars().enumerate().map(move |(c, letter)| ((r, c), letter)))
    };
    let count = |letters: &str| squares().filter(|(_, letter)| letters.contains(*letter)).count();
    if count("@+") != 1 {
        return Err(wrong(format!("this level has {} players", count("@+")), span, "expected one `@` or `+`"));
    }
    if count("$") != count(".+") {
        return Err(wrong(
            format!("this level has {} boxes but {} goals", count("$*"), count(".+*")),
            span,
            "expected as many of each",
        ));
    }
    let mut waiting: Vec<_> =
        squares().filter(|(_, letter)| "@+".contains(*letter)).map(|(square, _)| square).collect();
    let mut seen = FxHashSet::default();
    while let Some((row, column)) = waiting.pop() {
        match rows.get(row).and_then(|row| row.as_bytes().get(column)) {
            None => return Err(wrong("the player is not walled in", span, "this level is open, or cut short")),
            Some(b'#') => {}
            Some(_) if seen.insert((row, column)) => {
                waiting.extend([
                    (row.wrapping_sub(1), column),
                    (row + 1, column),
                    (row, column.wrapping_sub(1)),
                    (row, column + 1),
                ]);
            }
            Some(_) => {}
        }
    }
    Ok(())
}
