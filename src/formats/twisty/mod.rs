//! Puzzles whose moves carry pieces between slots and twist them: twsearch, ksolve and KPuzzle.

mod algorithm;
mod blocks;
mod kpuzzle;
pub mod scrambles;
mod transformation;
mod twsearch;
mod writer;

use std::collections::{BTreeMap, BTreeSet};

pub use kpuzzle::{is_pattern, read as read_kpuzzle};
pub use twsearch::{ENCLOSED, QUARTER_TURNS, enclosed_scramble, read as read_twsearch};

use super::wrong;
use crate::diagnostic::{Diagnostic, Span};
use transformation::Transformation;

/// The most slots, and twists, of one set.
const LARGEST: usize = 4096;
const MOST_TWISTS: usize = 255;
/// The language lists the powers of a move up to this order.
pub const HIGHEST_ORDER: usize = 1024;

pub struct Definition {
    title: String,
    comments: Vec<String>,
    half_turns: bool,
    sets: Vec<Set>,
    turns: Vec<Turn>,
    /// A set, a slot of it from 0, and a piece that may not stand there.
    banned: Vec<(usize, usize, usize)>,
    /// The pieces that are joined, each as its set and number. No two blocks share one.
    blocks: Vec<BTreeSet<(usize, usize)>>,
    /// A move's name, and a set and slot whose piece it turns on the spot although that cannot be seen.
    spins: Vec<(String, usize, usize)>,
}

struct Set {
    name: String,
    twists: usize,
    /// For each slot, its piece (from 1) and twist.
    solved: Vec<(usize, usize)>,
    /// For each piece, how many of its twists can be told apart.
    moduli: BTreeMap<usize, usize>,
}

struct Turn {
    name: String,
    /// Whether it only names a sequence, for scrambles.
    is_alias: bool,
    transformation: Transformation,
}

impl Turn {
    fn is_searched(&self) -> bool {
        !self.is_alias && !is_rotation(&self.name)
    }
}

impl Set {
    /// Each slot has a piece, a twist, and the number of twists that matter for that piece.
    fn new(name: &str, twists: usize, slots: &[(usize, usize, usize)], span: Span) -> Result<Self, Diagnostic> {
        let mut moduli = BTreeMap::new();
        if slots.iter().any(|&(piece, _, modulus)| *moduli.entry(piece).or_insert(modulus) != modulus) {
            return Err(wrong(
                format!("like pieces of `{name}` differ in whether their twists matter"),
                span,
                "in this state",
            ));
        }
        let solved = slots.iter().map(|&(piece, twist, modulus)| (piece, twist % modulus)).collect();
        Ok(Self { name: name.into(), twists, solved, moduli })
    }
}

/// Whether this is the name of a turn of the whole puzzle, which is a symmetry and not a move.
pub fn is_rotation(name: &str) -> bool {
    let is_axis = name.strip_prefix(['x', 'y', 'z']).is_some_and(|rest| ["", "2", "'"].contains(&rest));
    let face = name.strip_suffix('v').unwrap_or("");
    is_axis || (!face.is_empty() && face.chars().all(|letter| letter == '_' || letter.is_ascii_uppercase()))
}

/// The longest name that `is_name` knows at the head of a word, and the power that the rest spells.
fn split_power(word: &str, is_name: impl Fn(&str) -> bool) -> Option<(&str, i64)> {
    (1..=word.len())
        .rev()
        .filter(|&end| word.is_char_boundary(end) && is_name(&word[..end]))
        .find_map(|end| Some((&word[..end], power(&word[end..])?)))
}

/// Reads nothing, `2`, `'` or `2'`.
fn power(suffix: &str) -> Option<i64> {
    let (digits, sign) = suffix.strip_suffix('\'').map_or((suffix, 1), |digits| (digits, -1));
    let count: u16 = if digits.is_empty() { 1 } else { digits.parse().ok().filter(|_| !digits.starts_with('+'))? };
    Some(sign * i64::from(count))
}
