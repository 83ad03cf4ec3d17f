//! Solves any position, one piece at a time, from a book of sequences: for each piece and each place where it may be,
//! one that brings it home and disturbs no earlier piece.
//!
//! The book is filled as Minkwitz proposed: a short sequence is corrected by the entries so far until it either
//! does nothing or makes a new or shorter entry. That alone doubles the length from one piece to the next, so the late
//! pages are also filled with conjugates of sequences that move very few pieces.

use std::collections::{BTreeMap, VecDeque};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::pieces::{Colour, Pieces, moved};
use super::sequences::{Sequences, Word};
use crate::analysis::group::{Group, Permutation};
use crate::limits::{Limits, Stop};

const LONGEST_ENTRY: usize = 1 << 18;
/// Rounds to go on for after the book is full.
const POLISHING: usize = 3;
/// Effort is counted in points permuted.
const ROUND_EFFORT: usize = 1 << 24;
const CONJUGATE_EFFORT: usize = 1 << 24;
const SPELLING_EFFORT: usize = 1 << 30;
const WIDEST_SPELLING: usize = 5000;
const DETOURS: usize = 64;

pub struct Phrasebook {
    pages: Vec<Page>,
    moves: Vec<Phrase>,
}

struct Page {
    home: u32,
    /// For each point, a sequence that takes it to `home`.
    entries: Vec<Option<Phrase>>,
    missing: usize,
}

#[derive(Clone)]
struct Phrase {
    effect: Permutation,
    word: Word,
}

/// Sequences together with their undoings, which one-way moves make longer.
#[derive(Clone)]
struct Pair(Phrase, Word);

impl Phrasebook {
    pub fn compile(pieces: &Pieces, sequences: &Sequences, limits: &Limits) -> Result<Option<Self>, Stop> {
        let group = Group::with_base(pieces.points, &pieces.moves, &base(pieces), limits)?;
        let identity = Phrase { effect: Permutation::identity(pieces.points), word: Word::new() };
        let pages = group.levels().iter().filter(|level| level.orbit().len() > 1).map(|level| {
            let entries = (0..pieces.points as u32).map(|point| (point == level.point()).then(|| identity.clone()));
            Page { home: level.point(), entries: entries.collect(), missing: level.orbit().len() - 1 }
        });
        let moves =
            pieces.moves.iter().zip(0..).map(|(effect, action)| Phrase { effect: effect.clone(), word: vec![action] });
        let mut book =
            Self { pages: pages.collect(), moves: moves.filter(|phrase| !phrase.effect.is_identity()).collect() };
        let mut rng = fastrand::Rng::with_seed(1);
        let order = usize::try_from(group.order()).unwrap_or(usize::MAX);
        let effort = |most: usize| (most / pieces.points).min(order.saturating_mul(16));

        let pairs = book.moves.iter().filter_map(|phrase| Pair::of(phrase, sequences)).collect_vec();
        for seed in gentle_sequences(pieces, &pairs, effort(ROUND_EFFORT) / 16, &mut rng, limits)? {
            book.enter_conjugates(seed, &pairs, effort(CONJUGATE_EFFORT), limits)?;
        }
        let (mut longest, mut polished) = (16, 0);
        while polished < POLISHING {
            for _ in 0..effort(ROUND_EFFORT / 4).div_ceil(64) {
                limits.check()?;
                for _ in 0..64 {
                    book.try_product(longest, &mut rng);
                }
            }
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

    /// A few short words that turn one colouring into another. The best partial ones are carried from each page to the
    /// next. There may be none if some pieces look alike.
    pub fn spell(&self, from: &[Colour], to: &[Colour], limits: &Limits) -> Result<Vec<Word>, Stop> {
        let width = (SPELLING_EFFORT / (self.pages.len().max(1) * from.len() * DETOURS)).clamp(1, WIDEST_SPELLING);
        let mut spellings = vec![(from.to_vec(), Word::new())];
        for (number, page) in self.pages.iter().enumerate() {
            limits.check()?;
            // Any entry of this page or a later one may be slipped in first, as it keeps the earlier pieces.
            let detours = self.pages[number..].iter().flat_map(|page| page.entries.iter().flatten());
            let detours =
                detours.filter(|entry| !entry.word.is_empty()).k_smallest_by_key(DETOURS, |entry| entry.word.len());
            let detours = detours.map(Some).chain([None]).collect_vec();
            let mut ways = Vec::new();
            for (parent, (colouring, word)) in spellings.iter().enumerate() {
                let fitting = colouring.iter().positions(|&colour| colour == to[page.home as usize]).collect_vec();
                for &detour in &detours {
                    let images =
                        fitting.iter().map(|&point| detour.map_or(point, |detour| detour.effect[point] as usize));
                    let entry =
                        images.filter_map(|point| page.entries[point].as_ref()).min_by_key(|entry| entry.word.len());
                    let length = word.len() + detour.map_or(0, |detour| detour.word.len());
                    ways.extend(entry.map(|entry| (length + entry.word.len(), parent, detour, entry)));
                }
            }
            ways.sort_by_key(|way| way.0);
            let spelt = ways.into_iter().map(|(_, parent, detour, entry)| {
                detour.into_iter().chain([entry]).fold(spellings[parent].clone(), |(colouring, word), phrase| {
                    (moved(&colouring, &phrase.effect), [&word[..], &phrase.word].concat())
                })
            });
            spellings = spelt.take(4 * width).unique_by(|spelling| spelling.0.clone()).take(width).collect();
        }
        Ok(spellings.into_iter().filter(|spelling| spelling.0 == to).map(|spelling| spelling.1).collect())
    }

    /// Tries a few moves, or two entries of which the first is no later than the second.
    fn try_product(&mut self, longest: usize, rng: &mut fastrand::Rng) {
        let Some(last) = self.pages.len().checked_sub(1) else { return };
        let page = rng.usize(..=last);
        let product = if rng.usize(..4) == 0 {
            let moves = (0..rng.usize(1..=12)).map(|_| &self.moves[rng.usize(..self.moves.len())]).collect_vec();
            moves[1..].iter().copied().fold(moves[0].clone(), Phrase::then)
        } else {
            let later = if rng.bool() { page } else { rng.usize(page..=last) };
            let (one, other) = (self.pages[page].any_entry(rng), self.pages[later].any_entry(rng));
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

    fn enter_conjugates(&mut self, seed: Pair, moves: &[Pair], most: usize, limits: &Limits) -> Result<(), Stop> {
        let mut seen = FxHashSet::default();
        let undone = seed.undone().0;
        let mut waiting = VecDeque::from([seed.0, undone]);
        let mut tried = 0;
        while let Some(phrase) = waiting.pop_front() {
            limits.check()?;
            for outer in moves.iter().take_while(|_| tried < most).collect_vec() {
                tried += 1;
                let conjugate = outer.0.clone().then(&phrase).then(&outer.undone().0);
                if seen.insert(
                    conjugate
                        .effect
                        .iter()
                        .zip(0..)
                        .filter(|(image, point)| *image != point)
                        .map(|(&image, point)| (image, point))
                        .collect_vec(),
                ) {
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

impl Phrase {
    fn then(mut self, next: &Self) -> Self {
        self.effect.follow_with(&next.effect);
        self.word.extend(&next.word);
        self
    }

    fn disturbed(&self) -> impl Iterator<Item = usize> {
        self.effect.iter().enumerate().filter(|&(point, &image)| image as usize != point).map(|(point, _)| point)
    }
}

impl Pair {
    fn of(action: &Phrase, sequences: &Sequences) -> Option<Self> {
        let repeated = || {
            let powers = std::iter::successors(Some(action.effect.clone()), |power| Some(power.then(&action.effect)));
            powers.take(1024).position(|power| power.is_identity()).map(|times| action.word.repeat(times))
        };
        Some(Self(action.clone(), sequences.shortest(&action.effect.inverse()).cloned().or_else(repeated)?))
    }

    fn then(&self, next: &Self) -> Self {
        Self(self.0.clone().then(&next.0), [&next.1[..], &self.1].concat())
    }

    fn undone(&self) -> Self {
        Self(Phrase { effect: self.0.effect.inverse(), word: self.1.clone() }, self.0.word.clone())
    }
}

/// For each set of tracks, short sequences that disturb only a few points of just those. They are found as powers, and
/// as commutators of the gentlest so far.
fn gentle_sequences(
    pieces: &Pieces,
    moves: &[Pair],
    tries: usize,
    rng: &mut fastrand::Rng,
    limits: &Limits,
) -> Result<Vec<Pair>, Stop> {
    let mut best = BTreeMap::<(Vec<usize>, usize), Pair>::new();
    let track = |point| pieces.tracks.partition_point(|track| track.points.end <= point);
    for _ in (0..tries).take_while(|_| !moves.is_empty()) {
        limits.check()?;
        let any_moves = |rng: &mut fastrand::Rng, most: usize| {
            let first = moves[rng.usize(..moves.len())].clone();
            (0..rng.usize(..most)).fold(first, |pair, _| pair.then(&moves[rng.usize(..moves.len())]))
        };
        let known = |rng: &mut fastrand::Rng| best.values().nth(rng.usize(..best.len().max(1))).cloned();
        let one = known(rng).filter(|_| rng.bool()).unwrap_or_else(|| any_moves(rng, 6));
        let candidate = if rng.usize(..4) == 0 {
            let cycles = one.0.effect.cycles();
            let times = cycles.get(rng.usize(..cycles.len().max(1))).map_or(1, Vec::len) * rng.usize(1..=3);
            (1..times).fold(one.clone(), |power, _| power.then(&one))
        } else {
            let inner = known(rng).filter(|_| rng.bool()).unwrap_or_else(|| any_moves(rng, 1));
            let outer = any_moves(rng, 3);
            let other = if rng.bool() { outer.then(&inner).then(&outer.undone()) } else { inner };
            one.then(&other).then(&one.undone()).then(&other.undone())
        };
        let key = (candidate.0.disturbed().map(track).dedup().collect_vec(), candidate.0.disturbed().count());
        let length = |pair: &Pair| pair.0.word.len() + pair.1.len();
        if key.1 > 0
            && length(&candidate) < 4096
            && best.get(&key).is_none_or(|known| length(known) > length(&candidate))
        {
            best.insert(key, candidate);
        }
    }
    let by_tracks = best.into_iter().chunk_by(|entry| entry.0.0.clone());
    let gentlest = by_tracks.into_iter().flat_map(|(_, entries)| entries.take(2).collect_vec());
    Ok(gentlest.sorted_by_key(|((tracks, points), _)| (tracks.len(), *points)).take(12).map(|entry| entry.1).collect())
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
