//! Depth-first search for a win within a budget.
//!
//! A failure returns a floor above the budget, which is the next budget worth trying. A belief is no easier than its
//! subsets, so losses and wins are looked up by inclusion, and its states are first tried alone and in pairs.
//!
//! With a budget of [`ANY`], or with free moves, play can come back to a position. That line counts as lost. If the
//! position is then won another way, the losses are forgotten and the search is repeated; each repeat has more wins.

use super::arena::{Action, BETWEEN, KindId};
use super::book::{Book, Position, Proof};
use super::counting::Counting;
use super::game::Game;
use super::informed::Informed;
use super::memory::Memory;
use super::mirrors::Mirrors;
use super::set::{self, Word};
use super::sieve::Sieve;
use super::table::Parts;
use super::{NEVER, STACK_BYTES, plus};
use crate::limits::Stop;

/// A budget that every strategy is within.
pub const ANY: u64 = NEVER - 1;

/// `Ok` with a cost that is enough and is within the budget, or `Err` with a floor above it.
pub type Value = Result<u64, u64>;

#[derive(Clone, Copy, Debug)]
pub enum Pause {
    Stopped(Stop),
    /// The work that was allowed is used up.
    Spent,
}

impl From<Stop> for Pause {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// What is worked out once to cut every search short.
#[derive(Default)]
pub struct Guide {
    pub informed: Option<Informed>,
    pub counting: Option<Counting>,
    pub mirrors: Mirrors,
    pub sieve: Option<Sieve>,
}

impl Guide {
    /// A lower bound for a set that is not won yet, and its number of cases.
    #[inline]
    pub fn assess(&self, game: &Game, kind: KindId, set: &[Word]) -> (u64, u64) {
        let mut floor = if kind == BETWEEN { game.shape.least_cost } else { 0 };
        if let Some(informed) = &self.informed {
            floor = floor.max(informed.floor(kind, set));
        }
        let Some(counting) = &self.counting else { return (floor, set::size(set) as u64) };
        let cases = counting.cases(kind, set);
        (floor.max(counting.floor(kind, set, cases)), cases)
    }
}

pub struct Search<'s, 'a> {
    pub game: &'s mut Game<'a>,
    pub book: &'s mut Book,
    pub guide: &'s Guide,
    pub memory: &'s mut Memory,
    /// The game's work at which to pause.
    pub until: u64,
    stack_base: usize,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(
        game: &'s mut Game<'a>,
        book: &'s mut Book,
        guide: &'s Guide,
        memory: &'s mut Memory,
        until: u64,
    ) -> Self {
        Self { game, book, guide, memory, until, stack_base: stack_address() }
    }

    /// Searches from the start.
    pub fn run(&mut self, budget: u64) -> Result<Value, Pause> {
        let starts = self.game.starts.clone();
        self.soundly(|search| search.all_parts(&starts, budget))
    }

    /// Repeats a search until it wins, or loses without leaning on a cycle that was won after all.
    pub fn soundly(&mut self, search: impl Fn(&mut Self) -> Result<Value, Pause>) -> Result<Value, Pause> {
        loop {
            let result = search(self);
            let tainted = self.memory.tainted;
            if tainted {
                self.memory.forget_losses();
            }
            if !tainted || !matches!(result, Ok(Err(_))) {
                return result;
            }
        }
    }

    /// Searches a set that is not won yet.
    pub fn solve(&mut self, kind: KindId, set: &[Word], budget: u64) -> Result<Value, Pause> {
        let floor = self.guide.assess(self.game, kind, set).0;
        if floor > budget {
            return Ok(Err(floor));
        } else if let Some(value) = self.recall(kind, set, budget) {
            return Ok(value);
        } else if self.game.work >= self.until {
            return Err(Pause::Spent);
        } else if self.stack_base.abs_diff(stack_address()) > STACK_BYTES / 8 * 7 {
            return Err(Stop::Memory.into());
        } else if kind == BETWEEN
            && let Err(floor) = self.try_subsets(set, budget)?
        {
            return Ok(Err(floor));
        }
        let position = self.book.positions.number(kind, set);
        let earlier = self.memory.enter(position, budget);
        let result = self.choose(kind, set, budget);
        self.memory.leave(position, earlier, matches!(result, Ok(Err(_))));
        Ok(self.remember(position, result?, budget))
    }

    /// Plays one action and searches all that it leaves.
    pub fn attempt(&mut self, kind: KindId, set: &[Word], action: &Action, budget: u64) -> Result<Value, Pause> {
        let cost = self.game.arena.cost(kind, action);
        let mut parts = Parts::default();
        if cost > budget {
            return Ok(Err(cost));
        } else if self.game.split(kind, set, action, &mut parts)?.is_err() || self.is_futile(kind, set, &parts) {
            return Ok(Err(NEVER));
        }
        Ok(self.all_parts(&parts, less(budget, cost))?.map(|rest| plus(cost, rest)).map_err(|floor| plus(cost, floor)))
    }

    /// Whether the action can leave all that was possible before, and so gains nothing.
    pub fn is_futile(&self, kind: KindId, set: &[Word], parts: &Parts) -> bool {
        parts.iter().any(|part| part.signal.kind == kind && set::is_subset(set, part.set))
    }

    /// Whether sets are compared by inclusion. Where a secret is only narrowed down, one seldom holds another.
    pub fn compares_sets(&self, budget: u64) -> bool {
        budget == ANY || self.guide.counting.is_none() || self.game.shape.changes && !self.game.shape.is_blindfold()
    }

    /// Whether states are tried alone and in pairs. Where counting applies, that tells more.
    pub fn tries_subsets(&self) -> bool {
        self.guide.counting.is_none() && self.game.shape.changes
    }

    /// What is known of this very set.
    #[inline]
    pub fn recall_exactly(&mut self, kind: KindId, set: &[Word], budget: u64) -> Option<Value> {
        self.game.work += 8;
        let position = self.book.positions.find(kind, set)?;
        match self.book.best(position).map(|proof| self.book[proof].cost) {
            Some(cost) if cost <= budget => Some(Ok(cost)),
            _ if self.memory.floor(position) > budget => Some(Err(self.memory.floor(position))),
            _ => self.memory.closes_cycle(position, budget).then(|| Err(budget + 1)),
        }
    }

    /// What is known of a set without searching it.
    fn recall(&mut self, kind: KindId, set: &[Word], budget: u64) -> Option<Value> {
        if let Some(value) = self.recall_exactly(kind, set, budget) {
            return Some(value);
        }
        if !self.compares_sets(budget) {
            return None;
        }
        self.game.work += self.memory.shelved(kind) as u64 / 4;
        if let Some((_, floor)) = self.memory.lost_within(self.book, kind, set, budget) {
            if kind != BETWEEN {
                self.memory.note_floor(self.book.positions.number(kind, set), floor);
            }
            return Some(Err(floor));
        }
        // Without a budget, the proof for a larger set would be a needlessly long way to win.
        let proof = self
            .memory
            .won_around(self.book, kind, set, budget)
            .filter(|_| budget != ANY || self.game.shape.changes)?;
        let position = self.book.positions.number(kind, set);
        let proof = self.book.cover(position, proof);
        Some(Ok(self.book[proof].cost))
    }

    /// Searches all that an action leaves.
    pub fn all_parts(&mut self, parts: &Parts, budget: u64) -> Result<Value, Pause> {
        let mut open = Vec::new();
        let mut worst = 0;
        for part in parts.iter() {
            if part.is_won(&self.game.arena.states) {
                continue;
            }
            let (floor, cases) = self.guide.assess(self.game, part.signal.kind, part.set);
            match if floor > budget { Some(Err(floor)) } else { self.recall(part.signal.kind, part.set, budget) } {
                Some(Err(floor)) => return Ok(Err(floor)),
                Some(Ok(cost)) => worst = worst.max(cost),
                None => open.push((cases, part)),
            }
        }
        // The largest is the likeliest to fail, and its win may cover the others.
        open.sort_by_key(|&(cases, _)| std::cmp::Reverse(cases));
        for (_, part) in open {
            match self.solve(part.signal.kind, part.set, budget)? {
                Ok(cost) => worst = worst.max(cost),
                lost => return Ok(lost),
            }
        }
        Ok(Ok(worst))
    }

    fn remember(&mut self, position: Position, result: Result<(u64, Action), u64>, budget: u64) -> Value {
        match result {
            Ok((cost, action)) => {
                let proof = self.book.add(Proof { position, action, cost });
                if self.compares_sets(budget) {
                    self.memory.shelve_win(self.book, position, cost);
                }
                Ok(self.book[proof].cost)
            }
            Err(floor) => {
                self.memory.note_floor(position, floor);
                let (kind, lost) = self.book.positions.get(position);
                let is_tabled = kind == BETWEEN && budget != ANY && self.tries_subsets() && set::size(lost) <= 2;
                // Keeping a loss that a smaller one explains would hide the smaller from the reason that is given.
                if self.compares_sets(budget)
                    && !is_tabled
                    && self.memory.lost_within(self.book, kind, lost, floor - 1).is_none()
                {
                    self.memory.shelve_loss(self.book, position, floor);
                }
                Err(floor)
            }
        }
    }
}

/// What is left of a budget after a cost that is within it.
pub fn less(budget: u64, cost: u64) -> u64 {
    if budget == ANY { ANY } else { budget - cost }
}

#[inline(never)]
fn stack_address() -> usize {
    let local = 0u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}
