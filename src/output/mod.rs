//! Words results for people and for programs. It returns text, and never prints.

pub mod apart;
pub mod dot;
pub mod explain;
pub mod explore;
pub mod json;
pub mod logic;
pub mod long_run;
mod odds;
pub mod solve;
pub mod svg;
pub mod sweep;
pub mod table;
mod telling;
pub mod test;
pub mod verify;

use std::fmt::Display;

use itertools::Itertools;

use crate::diagnostic::{Sources, Span};
use crate::driver::Puzzle;
use crate::limits::Stop;
pub use crate::meaning::grouped;

const LINE_WIDTH: usize = 100;

pub fn stopped(stop: Stop) -> &'static str {
    match stop {
        Stop::Time => "The time limit was reached",
        Stop::Memory => "The memory limit was reached",
        Stop::Interrupted => "The run was interrupted",
    }
}

/// `culprit` is the declaration that had taken most of the work.
pub fn stopped_compiling(stop: Stop, culprit: Option<Span>, sources: &Sources) -> String {
    let blame = culprit.map(|span| format!(" Most of the work was on {}.", sources.mention(span)));
    format!("{} while compiling.{}", stopped(stop), blame.unwrap_or_default())
}

/// The title and the parameters, on one line.
pub fn heading(puzzle: &Puzzle) -> String {
    const LONGEST_VALUE: usize = 30;
    let params = puzzle.params.iter().filter(|(_, value)| value.len() <= LONGEST_VALUE && !value.contains('\n'));
    match params.map(|(name, value)| format!("{name} = {value}")).join(", ") {
        params if params.is_empty() => format!("{}\n", puzzle.title()),
        params => format!("{} ({params})\n", puzzle.title()),
    }
}

/// A state for a person, on indented lines.
pub fn state(puzzle: &Puzzle, state: &[u16]) -> String {
    format!("  {}\n", puzzle.state_text(state))
}

/// Whether a cost is a number of moves.
fn counts_moves(puzzle: &Puzzle) -> bool {
    let rules = &puzzle.rules;
    rules
        .moves
        .iter()
        .map(|action| action.cost)
        .chain(rules.families.iter().map(|family| family.cost))
        .all(|cost| cost == 1)
}

/// `1 move`, `2 moves`.
pub fn counted(number: impl Display, noun: &str) -> String {
    match grouped(number) {
        one if one == "1" => format!("1 {noun}"),
        many => format!("{many} {noun}s"),
    }
}

/// On lines that fit a terminal, all but the first indented.
pub fn wrapped(text: &str, indent: &str) -> String {
    let options = textwrap::Options::new(LINE_WIDTH).subsequent_indent(indent).break_words(false);
    let options = options.word_separator(textwrap::WordSeparator::AsciiSpace);
    textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}
