//! What a depth-first search remembers of its losses, and of which sets lie inside which.

use super::arena::KindId;
use super::book::{Book, Position, ProofId};
use super::set::{self, Word};

/// Each kind keeps no more than this many largest wins, and as many smallest losses.
const SHELF_LENGTH: usize = 384;

#[derive(Default)]
pub struct Memory {
    /// For each position, a cost that it cannot be won for less than.
    floors: Vec<u64>,
    /// For each position that is being searched, the budget that it has, and whether a cycle has come back to it.
    open: Vec<Option<(u64, bool)>>,
    /// A position that a cycle took to be lost was won after all, so the losses cannot be trusted.
    pub tainted: bool,
    wins: Vec<Shelf>,
    losses: Vec<Shelf>,
    /// For beliefs of one or two classes, and for a move from one class.
    pub pairs: Brackets,
    pub trials: Brackets,
    /// The moves that last split a belief as well as can be, latest first.
    pub recent: Vec<u32>,
}

#[derive(Clone, Default)]
struct Shelf {
    entries: Vec<Entry>,
    oldest: usize,
}

#[derive(Clone, Copy)]
struct Entry {
    outline: u64,
    bound: u64,
    position: Position,
}

/// Small bounds on many costs: a floor, and one more than a cost that is enough, or 0.
#[derive(Default)]
pub struct Brackets(Vec<[u8; 2]>);

impl Memory {
    pub fn floor(&self, position: Position) -> u64 {
        self.floors.get(position as usize).copied().unwrap_or(0)
    }

    /// Marks a position as being searched, and returns the mark that it had.
    pub fn enter(&mut self, position: Position, budget: u64) -> Option<(u64, bool)> {
        if self.open.len() <= position as usize {
            self.open.resize(position as usize + 1, None);
        }
        self.open[position as usize].replace((budget, false))
    }

    /// Puts back the earlier mark. `lost` is false if the search won or was cut short.
    pub fn leave(&mut self, position: Position, earlier: Option<(u64, bool)>, lost: bool) {
        let mark = std::mem::replace(&mut self.open[position as usize], earlier);
        self.tainted |= !lost && mark.is_some_and(|(_, met_again)| met_again);
    }

    /// Whether play has come round to this position at no cost. It then counts as lost until it is shown not to be.
    pub fn closes_cycle(&mut self, position: Position, budget: u64) -> bool {
        let mark = self.open.get_mut(position as usize).and_then(Option::as_mut);
        mark.filter(|mark| mark.0 == budget).map(|mark| mark.1 = true).is_some()
    }

    pub fn forget_losses(&mut self) {
        *self =
            Self { wins: std::mem::take(&mut self.wins), recent: std::mem::take(&mut self.recent), ..Self::default() };
    }

    pub fn note_floor(&mut self, position: Position, floor: u64) {
        if self.floors.len() <= position as usize {
            self.floors.resize(position as usize + 1, 0);
        }
        self.floors[position as usize] = floor;
    }

    pub fn shelve_loss(&mut self, book: &Book, position: Position, floor: u64) {
        let (kind, lost) = book.positions.get(position);
        let new = Entry { outline: set::outline(lost), bound: floor, position };
        Shelf::of(&mut self.losses, kind).add(new, |old| old.bound <= floor && old.holds(book, new.outline, lost));
    }

    pub fn shelve_win(&mut self, book: &Book, position: Position, cost: u64) {
        let (kind, won) = book.positions.get(position);
        let new = Entry { outline: set::outline(won), bound: cost, position };
        Shelf::of(&mut self.wins, kind).add(new, |old| old.bound >= cost && old.is_within(book, new.outline, won));
    }

    /// A subset that is known to cost more than the budget, with its floor.
    pub fn lost_within(&self, book: &Book, kind: KindId, set: &[Word], budget: u64) -> Option<(Position, u64)> {
        let outline = set::outline(set);
        let mut entries = self.losses.get(kind as usize)?.entries.iter().rev();
        // Both cheap tests are made at once, since each alone is hard to predict.
        let found = entries
            .find(|old| (old.bound > budget) & (old.outline & !outline == 0) && old.is_within(book, outline, set));
        found.map(|entry| (entry.position, entry.bound))
    }

    /// The proof for a superset, within the budget.
    pub fn won_around(&self, book: &Book, kind: KindId, set: &[Word], budget: u64) -> Option<ProofId> {
        let outline = set::outline(set);
        let mut entries = self.wins.get(kind as usize)?.entries.iter().rev();
        let found =
            entries.find(|old| (old.bound <= budget) & (outline & !old.outline == 0) && old.holds(book, outline, set));
        book.best(found?.position)
    }

    pub fn shelved(&self, kind: KindId) -> usize {
        [&self.wins, &self.losses]
            .into_iter()
            .filter_map(|shelves| shelves.get(kind as usize))
            .map(|shelf| shelf.entries.len())
            .sum()
    }
}

impl Shelf {
    fn of(shelves: &mut Vec<Self>, kind: KindId) -> &mut Self {
        if shelves.len() <= kind as usize {
            shelves.resize(kind as usize + 1, Self::default());
        }
        &mut shelves[kind as usize]
    }

    fn add(&mut self, new: Entry, outdone: impl Fn(&Entry) -> bool) {
        self.entries.retain(|old| !outdone(old));
        if self.entries.len() < SHELF_LENGTH {
            self.entries.push(new);
        } else {
            self.entries[self.oldest] = new;
            self.oldest = (self.oldest + 1) % SHELF_LENGTH;
        }
    }
}

impl Entry {
    #[inline]
    fn holds(&self, book: &Book, outline: u64, set: &[Word]) -> bool {
        outline & !self.outline == 0 && set::is_subset(set, book.positions.get(self.position).1)
    }

    #[inline]
    fn is_within(&self, book: &Book, outline: u64, set: &[Word]) -> bool {
        self.outline & !outline == 0 && set::is_subset(book.positions.get(self.position).1, set)
    }
}

impl Brackets {
    const MOST: usize = 1 << 26;

    /// `Ok` if the budget is known to be enough, and a floor if it is known not to be.
    #[inline]
    pub fn recall(&self, index: usize, budget: u64) -> Option<Result<(), u64>> {
        let [floor, enough] = self.0.get(index)?.map(u64::from);
        if floor > budget { Some(Err(floor)) } else { (enough != 0 && enough - 1 <= budget).then_some(Ok(())) }
    }

    /// Notes a cost that is enough, or a floor, for one of `count` entries.
    pub fn note(&mut self, index: usize, count: usize, result: Result<u64, u64>) {
        if self.0.is_empty() && count <= Self::MOST {
            self.0 = vec![[0; 2]; count];
        }
        match (self.0.get_mut(index), result) {
            (Some([_, enough]), Ok(cost)) => *enough = u8::try_from(cost + 1).unwrap_or(*enough),
            (Some([floor, _]), Err(least)) => *floor = u8::try_from(least).unwrap_or(u8::MAX).max(*floor),
            (None, _) => {}
        }
    }
}
