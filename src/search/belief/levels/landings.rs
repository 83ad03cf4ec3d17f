//! The choices of a game as plain arrays: the one class in which each answer lands each item.

use super::MOST_LEVELS;
use crate::analysis::{Licence, Obstacle};
use crate::ir::Goal;
use crate::limits::{Full, Reservation};
use crate::search::belief::game::Game;
use crate::search::belief::game::arena::{Action, BETWEEN, KindId};
use crate::search::belief::game::transitions::Transitions;
use crate::search::bits::bits;

pub type Class = u16;

/// In place of a class.
pub const WON: Class = Class::MAX;
pub const REFUSED: Class = Class::MAX - 1;

/// Every pair of classes has an entry in a table.
const MOST_CLASSES: usize = 1 << 13;
const ITEM_WORDS: usize = 4;

/// Some items of one choice.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Items([u64; ITEM_WORDS]);

pub struct Choice {
    pub items: usize,
    pub answers: usize,
    /// By answer, then by item.
    classes: Vec<Class>,
}

pub struct Landings {
    /// Kind `n + 1`.
    pub choices: Vec<Choice>,
    _held: Reservation,
}

impl Landings {
    pub fn licence(game: &Game) -> Licence<()> {
        let arena = &game.arena;
        let refuse = |message: &str| Err(Obstacle::new(message, None));
        if !game.traits.chooses {
            return refuse("No move has a `choose`.");
        }
        if !matches!(arena.rules.goal, Goal::Bell(_)) {
            return Err(Obstacle::new("The goal is about what the player knows.", arena.rules.origins.goal));
        }
        game.lists_every_move()?;
        game.tables_every_move()?;
        let price = game.traits.least_cost;
        let is_priced_alike = |index| arena.cost(BETWEEN, &Action::Listed(index)) == price;
        if !(1..u64::MAX / 2 / u64::from(MOST_LEVELS)).contains(&price)
            || !(0..arena.action_count(BETWEEN)).all(is_priced_alike)
        {
            return refuse("The moves are free, or do not all cost the same.");
        }
        let tables = |kind| (0..arena.action_count(kind)).filter_map(move |index| game.table(kind, index));
        let mut choices = 1..arena.kind_count();
        if tables(BETWEEN).flat_map(|table| &table.signals).any(|signal| signal.kind == BETWEEN) {
            return refuse("A move can end without a choice.");
        }
        if !choices.clone().flat_map(tables).all(|table| table.leaves_one_belief() && table.has_one_outcome_each()) {
            return refuse("A move goes on to a secret, an observation or another choice after its choice.");
        }
        let is_large = |kind| arena.item_count(kind) as usize > ITEM_WORDS * u64::BITS as usize;
        if arena.states.class_count() > MOST_CLASSES || choices.any(is_large) {
            return refuse("The states are too many for a table of their pairs, or of what a choice leaves unseen.");
        }
        Ok(())
    }

    pub fn new(game: &Game) -> Result<Self, Full> {
        let arena = &game.arena;
        let kinds = 1..arena.kind_count();
        let entries = kinds.clone().map(|kind| arena.item_count(kind) as usize * arena.action_count(kind) as usize);
        let mut held = game.ledger().open();
        held.resize(entries.sum::<usize>() * size_of::<Class>())?;
        let choice = |kind: KindId| {
            let (items, answers) = (arena.item_count(kind), arena.action_count(kind));
            let tables = (0..answers).map(|answer| game.table(kind, answer).expect("the game is tabled"));
            let classes = tables.flat_map(|table| (0..items).map(move |item| landing(table, item))).collect();
            Choice { items: items as usize, answers: answers as usize, classes }
        };
        Ok(Self { choices: kinds.map(choice).collect(), _held: held })
    }

    pub fn choice(&self, kind: KindId) -> &Choice {
        &self.choices[kind as usize - 1]
    }
}

fn landing(table: &Transitions, item: u32) -> Class {
    let mut landing = WON;
    let is_legal = table.all(item, |_, class| {
        landing = class as Class;
        true
    });
    if is_legal { landing } else { REFUSED }
}

impl Choice {
    /// By item.
    #[inline]
    pub fn row(&self, answer: usize) -> &[Class] {
        &self.classes[answer * self.items..][..self.items]
    }

    /// The classes that an answer leaves, in order.
    pub fn belief(&self, answer: usize, items: Items) -> Vec<Class> {
        let row = self.row(answer);
        let mut belief: Vec<Class> = items.iter().map(|item| row[item]).filter(|&class| class != WON).collect();
        belief.sort_unstable();
        belief.dedup();
        belief
    }
}

impl Items {
    #[inline]
    pub fn insert(&mut self, item: u32) {
        self.0[item as usize / 64] |= 1 << (item % 64);
    }

    #[inline]
    pub fn size(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    #[inline]
    pub fn is_within(self, other: Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |beyond, (own, other)| beyond | own & !other) == 0
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..ITEM_WORDS).flat_map(move |word| bits(self.0[word]).map(move |bit| word * 64 + bit))
    }
}
