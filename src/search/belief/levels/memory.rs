//! What is known so far: the masks of each level, and between which levels each set that was tried is won.

use itertools::Itertools;
use smallvec::SmallVec;

use super::Level;
use super::landings::{Class, Items};
use crate::limits::{Full, Reservation};
use crate::search::belief::game::Game;
use crate::search::belief::game::arena::KindId;
use crate::search::belief::game::symmetry::{ClassSymmetries, Element};
use crate::search::belief::set::Catalogue;

/// Sets are compared under no more symmetries than this.
const MOST_ELEMENTS: usize = 16;
/// Each choice keeps, for each level, this many of its largest wins and of its smallest losses.
const SHELF_LENGTH: usize = 128;

/// A set is lost with this many moves, and won with that many.
#[derive(Clone, Copy)]
pub struct Bracket {
    lost: Level,
    pub won: Level,
}

/// Rows of bits, all of one length.
#[derive(Clone, Default)]
pub struct Masks {
    width: usize,
    words: Vec<u64>,
}

pub type Mask = SmallVec<[u64; 32]>;

/// All about one choice, when so many moves are left after it.
#[derive(Default)]
pub struct ChoiceLevel {
    /// For each item, the answers that win it alone.
    pub answers: Masks,
    wins: Vec<Items>,
    losses: Vec<Items>,
}

pub struct Memory {
    /// The identity first.
    pub group: Vec<Element>,
    /// By level, for each class: the moves that win it alone. The last may be unfinished.
    pub moves: Vec<Masks>,
    /// How many classes are done in the last of those.
    pub classes_done: usize,
    /// By level, then by choice. A level has these once its `moves` are finished.
    pub choices: Vec<Vec<ChoiceLevel>>,
    /// The first level at which each class is won alone, where that is known.
    pub alone: Vec<Level>,
    /// By level, the move that won last.
    pub latest: Vec<usize>,
    /// For each signal of the move in hand: its items, the class that gave the first, and whether another gave any.
    pub gathered: Vec<(Items, Class, bool)>,
    pairs: Vec<Bracket>,
    sets: Catalogue,
    brackets: Vec<Bracket>,
    held: Reservation,
}

impl Bracket {
    const UNKNOWN: Self = Self { lost: 0, won: Level::MAX };

    #[inline]
    pub fn at(self, level: Level) -> Option<bool> {
        (level <= self.lost || level >= self.won).then_some(level >= self.won)
    }

    fn note(&mut self, level: Level, is_won: bool) {
        if is_won { self.won = self.won.min(level) } else { self.lost = self.lost.max(level) }
    }
}

impl Masks {
    pub fn new(rows: usize, bits: usize) -> Self {
        let width = bits.div_ceil(64);
        Self { width, words: vec![0; rows * width] }
    }

    pub fn has(&self, row: usize, bit: usize) -> bool {
        self.words[row * self.width + bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, row: usize, bit: usize, holds: bool) {
        self.words[row * self.width + bit / 64] |= u64::from(holds) << (bit % 64);
    }

    /// The bits that all these rows have, if there are any. There must be a row.
    #[inline]
    pub fn common(&self, rows: impl Iterator<Item = usize>) -> Option<Mask> {
        let mut common = Mask::from_elem(u64::MAX, self.width);
        for row in rows {
            let mut left = 0;
            for (word, own) in common.iter_mut().zip(&self.words[row * self.width..]) {
                *word &= own;
                left |= *word;
            }
            if left == 0 {
                return None;
            }
        }
        Some(common)
    }
}

impl ChoiceLevel {
    pub fn new(answers: Masks) -> Self {
        Self { answers, ..Self::default() }
    }

    /// Whether the choice is won from these items, if that follows from what is on the shelves.
    #[inline]
    pub fn recall(&self, items: Items) -> Option<bool> {
        if self.losses.iter().rev().any(|lost| lost.is_within(items)) {
            return Some(false);
        }
        self.wins.iter().rev().any(|&won| items.is_within(won)).then_some(true)
    }

    pub fn shelved(&self) -> usize {
        self.wins.len() + self.losses.len()
    }

    pub fn note(&mut self, items: Items, is_won: bool) {
        let shelf = if is_won { &mut self.wins } else { &mut self.losses };
        shelf.retain(|&old| !if is_won { old.is_within(items) } else { items.is_within(old) });
        if shelf.len() == SHELF_LENGTH {
            shelf.drain(..SHELF_LENGTH / 4);
        }
        shelf.push(items);
    }
}

impl Memory {
    pub fn new(game: &Game, symmetries: &ClassSymmetries) -> Result<Self, Full> {
        let classes = game.arena.states.class_count();
        let moves = game.arena.moves.len();
        let mut held = game.ledger().open();
        held.resize(classes * classes * size_of::<Bracket>())?;
        Ok(Self {
            group: group(symmetries, classes, moves),
            moves: vec![Masks::new(classes, moves)],
            classes_done: classes,
            choices: Vec::new(),
            alone: vec![Level::MAX; classes],
            latest: vec![0; usize::from(Level::MAX)],
            gathered: Vec::new(),
            pairs: vec![Bracket::UNKNOWN; classes * classes],
            sets: Catalogue::default(),
            brackets: Vec::new(),
            held,
        })
    }

    /// Enters in the ledger what it has grown to. The sets are forgotten if they do not fit.
    pub fn audit(&mut self) -> Result<(), Full> {
        let choice =
            |choice: &ChoiceLevel| size_of_val(&choice.answers.words[..]) + choice.shelved() * size_of::<Items>();
        let moves = self.moves.iter().map(|masks| size_of_val(&masks.words[..]));
        let needed =
            self.choices.iter().flatten().map(choice).chain(moves).sum::<usize>() + size_of_val(&self.pairs[..]);
        if self.held.resize(needed + self.sets.bytes() + size_of_val(&self.brackets[..])).is_err() {
            self.sets = Catalogue::default();
            self.brackets = Vec::new();
            self.held.resize(needed)?;
        }
        Ok(())
    }

    #[inline]
    pub fn choice(&mut self, kind: KindId, level: Level) -> &mut ChoiceLevel {
        &mut self.choices[usize::from(level)][kind as usize - 1]
    }

    #[inline]
    pub fn pair(&self, a: Class, b: Class) -> Bracket {
        self.pairs[usize::from(a) * self.alone.len() + usize::from(b)]
    }

    pub fn recall(&self, belief: &[Class]) -> Bracket {
        match *belief {
            [] => Bracket { lost: 0, won: 0 },
            [only] => Bracket { won: self.alone[usize::from(only)], ..Bracket::UNKNOWN },
            [a, b] => self.pair(a, b),
            _ => self.sets.find(0, &self.key(belief)).map_or(Bracket::UNKNOWN, |id| self.brackets[id as usize]),
        }
    }

    pub fn note(&mut self, belief: &[Class], level: Level, is_won: bool) {
        if let [a, b] = *belief {
            for Element { classes, .. } in &self.group {
                let [a, b] = [a, b].map(|class| classes[usize::from(class)] as usize);
                self.pairs[a * classes.len() + b].note(level, is_won);
                self.pairs[b * classes.len() + a].note(level, is_won);
            }
        } else if belief.len() > 2 {
            let id = self.sets.number(0, &self.key(belief));
            self.brackets.resize(self.sets.len(), Bracket::UNKNOWN);
            self.brackets[id as usize].note(level, is_won);
        }
    }

    /// One of the belief's images, which all of them agree on, with four classes to a word.
    fn key(&self, belief: &[Class]) -> SmallVec<[u64; 16]> {
        let images = |element: &Element| -> SmallVec<[u32; 64]> {
            belief.iter().map(|&class| element.classes[usize::from(class)]).collect()
        };
        let spread = |image: &SmallVec<_>| image.iter().map(|&class: &u32| u64::from(class).pow(3)).sum::<u64>();
        let mut image = self.group.iter().map(images).min_by_key(spread).expect("the identity is there");
        image.sort_unstable();
        image
            .chunks(4)
            .map(|classes| classes.iter().fold(0, |word, &class| word << 16 | u64::from(class + 1)))
            .collect()
    }
}

/// The group that the symmetries generate, or a part of it.
fn group(symmetries: &ClassSymmetries, classes: usize, moves: usize) -> Vec<Element> {
    let mut group = vec![Element { classes: (0..classes as u32).collect(), actions: (0..moves as u32).collect() }];
    let then = |first: &[u32], second: &[u32]| first.iter().map(|&at| second[at as usize]).collect_vec();
    let mut next = 0;
    while next < group.len() {
        for generator in symmetries.total_generators() {
            let Element { classes, actions } = &group[next];
            let product =
                Element { classes: then(classes, &generator.classes), actions: then(actions, &generator.actions) };
            if group.len() < MOST_ELEMENTS && !group.contains(&product) {
                group.push(product);
            }
        }
        next += 1;
    }
    group
}
