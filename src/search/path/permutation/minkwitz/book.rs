//! Fills the book.
//!
//! A short sequence is corrected by the entries so far until it either does nothing or makes a new or shorter entry.
//! That alone doubles the length from one page to the next, so the late pages are also filled with conjugates of
//! sequences that move very few pieces.

use std::collections::VecDeque;

use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use super::phrase::{Phrase, Reversible, gentle_sequences};
use crate::analysis::group::{Group, Permutation};
use crate::analysis::pieces::Pieces;
use crate::limits::{Limits, Reservation, Stop};
use crate::search::engine::End;
use crate::search::path::permutation::sequences::{Sequences, Word};

/// The limit on an entry's length rises from the first of these to the second, until the book is full.
const FIRST_LONGEST: usize = 16;
const LONGEST_ENTRY: usize = 1 << 18;
/// Rounds to go on for after the book is full.
const POLISHING: usize = 3;
/// Effort is counted in points permuted, but a small group gets only so many tries for each element.
const GENTLE_EFFORT: usize = 1 << 24;
const CONJUGATE_EFFORT: usize = 1 << 24;
const ROUND_EFFORT: usize = 1 << 22;
const TRIES_FOR_AN_ELEMENT: usize = 16;
/// One try for a gentle sequence is as dear as this many others.
const GENTLE_TRY: usize = 16;
const TRIES_BETWEEN_POLLS: usize = 64;
/// One product in this many is of random moves, at most so many.
const RANDOM_ODDS: usize = 4;
const LONGEST_RANDOM: usize = 12;

pub struct Minkwitz {
    pub(super) pages: Vec<Page>,
    moves: Vec<Phrase>,
    room: Reservation,
}

pub(super) struct Page {
    pub home: u32,
    /// For each point, a sequence that takes it to `home`.
    pub entries: Vec<Option<Phrase>>,
    missing: usize,
}

impl Minkwitz {
    /// `None` if some entry would be too long.
    pub fn compile(
        pieces: &Pieces,
        order: BigUint,
        sequences: &Sequences,
        limits: &Limits,
    ) -> Result<Option<Self>, End> {
        let group = Group::at_most(pieces.points, &pieces.moves, &base(pieces), order, limits)?;
        let identity = Phrase { effect: Permutation::identity(pieces.points), word: Word::new() };
        let pages = group.levels().iter().filter(|level| level.orbit().len() > 1).map(|level| {
            let entries = (0..pieces.points as u32).map(|point| (point == level.point()).then(|| identity.clone()));
            Page { home: level.point(), entries: entries.collect(), missing: level.orbit().len() - 1 }
        });
        let moves =
            pieces.moves.iter().zip(0..).map(|(effect, action)| Phrase { effect: effect.clone(), word: vec![action] });
        let moves = moves.filter(|phrase| !phrase.effect.is_identity()).collect();
        let mut book = Self { pages: pages.collect(), moves, room: limits.ledger.open() };
        let mut rng = fastrand::Rng::with_seed(1);
        let order = usize::try_from(group.order()).unwrap_or(usize::MAX);
        let effort = |most: usize| (most / pieces.points).min(order.saturating_mul(TRIES_FOR_AN_ELEMENT));

        let pairs = book.moves.iter().filter_map(|phrase| Reversible::of(phrase, sequences)).collect_vec();
        for seed in gentle_sequences(pieces, &pairs, effort(GENTLE_EFFORT) / GENTLE_TRY, &mut rng, limits)? {
            book.enter_conjugates(seed, &pairs, effort(CONJUGATE_EFFORT), limits)?;
        }
        let mut longest = FIRST_LONGEST;
        let mut polished = 0;
        while polished < POLISHING {
            for _ in 0..effort(ROUND_EFFORT).div_ceil(TRIES_BETWEEN_POLLS) {
                limits.check()?;
                for _ in 0..TRIES_BETWEEN_POLLS {
                    book.try_product(longest, &mut rng);
                }
            }
            let entries = book.pages.iter().flat_map(|page| page.entries.iter().flatten());
            book.room
                .resize(entries.map(|entry| size_of_val(&entry.effect[..]) + size_of_val(&entry.word[..])).sum())?;
            if book.pages.iter().all(|page| page.missing == 0) {
                polished += 1;
            } else if longest < LONGEST_ENTRY {
                longest += longest / 3;
            } else {
                return Ok(None);
            }
        }
        Ok(Some(book))
    }

    /// Tries a few moves, or two entries of which the first is no later than the second.
    fn try_product(&mut self, longest: usize, rng: &mut fastrand::Rng) {
        let Some(last) = self.pages.len().checked_sub(1) else { return };
        let page = rng.usize(..=last);
        let product = if rng.usize(..RANDOM_ODDS) == 0 {
            let moves =
                (0..rng.usize(1..=LONGEST_RANDOM)).map(|_| &self.moves[rng.usize(..self.moves.len())]).collect_vec();
            moves[1..].iter().copied().fold(moves[0].clone(), Phrase::then)
        } else {
            let later = if rng.bool() { page } else { rng.usize(page..=last) };
            let one = self.pages[page].any_entry(rng);
            let other = self.pages[later].any_entry(rng);
            if one.word.len() + other.word.len() > longest {
                return;
            }
            if rng.bool() { one.clone().then(other) } else { other.clone().then(one) }
        };
        self.enter(product, longest);
    }

    fn enter(&mut self, mut phrase: Phrase, longest: usize) {
        for page in &mut self.pages {
            if phrase.effect.image(page.home) == page.home {
                continue;
            }
            let from = phrase.effect.iter().position(|&image| image == page.home).unwrap_or(0);
            if page.entries[from].as_ref().is_none_or(|entry| entry.word.len() > phrase.word.len()) {
                page.missing -= usize::from(page.entries[from].replace(phrase.clone()).is_none());
            }
            match &page.entries[phrase.effect.image(page.home) as usize] {
                Some(entry) if phrase.word.len() + entry.word.len() <= longest => phrase = phrase.then(entry),
                _ => return,
            }
        }
    }

    fn enter_conjugates(
        &mut self,
        seed: Reversible,
        moves: &[Reversible],
        most: usize,
        limits: &Limits,
    ) -> Result<(), Stop> {
        let mut seen = FxHashSet::default();
        let undone = seed.undone().phrase;
        let mut waiting = VecDeque::from([seed.phrase, undone]);
        let mut tried = 0;
        while let Some(phrase) = waiting.pop_front() {
            limits.check()?;
            for outer in if tried < most { moves } else { &[] } {
                tried += 1;
                let conjugate = outer.phrase.clone().then(&phrase).then(&outer.undone().phrase);
                if seen.insert(conjugate.disturbed().collect_vec()) {
                    waiting.push_back(conjugate);
                }
            }
            self.enter(phrase, 0);
        }
        Ok(())
    }
}

impl Page {
    fn any_entry(&self, rng: &mut fastrand::Rng) -> &Phrase {
        let chosen = rng.usize(..self.entries.iter().flatten().count());
        self.entries.iter().flatten().nth(chosen).expect("the choice is among the entries")
    }
}

/// Each piece is the one that takes the fewest moves out of use, so that the last are solved close together.
fn base(pieces: &Pieces) -> Vec<u32> {
    let mut waiting = pieces.tracks.iter().flat_map(|track| track.leads()).map(|lead| lead as u32).collect_vec();
    let mut weights = vec![1.0; pieces.moves.len()];
    let mut base = Vec::new();
    let movers = |point: u32| pieces.moves.iter().positions(move |action| action.image(point) != point);
    while !waiting.is_empty() {
        let loss = |&point: &u32| movers(point).map(|action| weights[action]).sum::<f64>();
        let next = waiting.remove(waiting.iter().map(loss).position_min_by(f64::total_cmp).unwrap_or(0));
        movers(next).for_each(|action| weights[action] /= 2.0);
        base.push(next);
    }
    base
}
