//! The record of playing one action from many items.

use super::arena::{BETWEEN, ENDED, KindId, Legality, Signal};
use super::sights::History;
use super::states::Rest;
use crate::odds::Fraction;

/// All that can come of an action.
#[derive(Default)]
pub struct Run {
    pub signals: Vec<Signal>,
    pub successors: Vec<Successor>,
    /// Indices into the items that were played from.
    pub refusals: Vec<(u32, Legality)>,
    /// Whether plays that meet again are kept apart, with their chances.
    pub weighs: bool,
    /// If so, a source is an index into these: the index of an item, and the chance of the picks so far.
    pub ways: Vec<(u32, Fraction)>,
    /// For each history, one more than the index of its latest signal; and for each signal, the same of the one before.
    latest: Vec<u32>,
    earlier: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Successor {
    /// Indexes the items that were played from.
    pub source: u32,
    /// Indexes `Run::signals`.
    pub signal: u32,
    pub item: u32,
    /// The item, but between moves the state itself and not its class.
    pub exact: u32,
}

impl Run {
    #[inline(always)]
    pub fn signal(&mut self, history: History, kind: KindId, held: u64) -> u32 {
        match self.latest.get(history as usize) {
            Some(&link) if link != 0 && self.signals[link as usize - 1].kind == kind => link - 1,
            _ => self.other_signal(history, kind, held),
        }
    }

    fn other_signal(&mut self, history: History, kind: KindId, held: u64) -> u32 {
        if self.latest.len() <= history as usize {
            self.latest.resize(history as usize + 1, 0);
        }
        let mut link = self.latest[history as usize];
        while link != 0 {
            if self.signals[link as usize - 1].kind == kind {
                return link - 1;
            }
            link = self.earlier[link as usize - 1];
        }
        self.signals.push(Signal { history, kind, held });
        self.earlier.push(std::mem::replace(&mut self.latest[history as usize], self.signals.len() as u32));
        self.signals.len() as u32 - 1
    }

    pub fn clear(&mut self) {
        self.signals.drain(..).for_each(|signal| self.latest[signal.history as usize] = 0);
        self.earlier.clear();
        self.successors.clear();
        self.refusals.clear();
        self.ways.clear();
    }

    /// The source for a way that goes on with this chance.
    pub fn fork(&mut self, source: u32, chance: Fraction) -> u32 {
        let (item, earlier) = &self.ways[source as usize];
        self.ways.push((*item, if earlier.is_one() { chance } else { earlier * chance }));
        self.ways.len() as u32 - 1
    }

    #[inline(always)]
    pub fn rest(&mut self, source: u32, history: History, state: u32, rest: Rest) {
        let (kind, item) = match rest {
            Rest::Class(class) => (BETWEEN, class),
            Rest::Bell => (ENDED, 0),
            Rest::Forbidden => return self.refusals.push((source, Legality::Illegal)),
            Rest::Broken => return self.refusals.push((source, Legality::Fault)),
        };
        let signal = self.signal(history, kind, 0);
        self.successors.push(Successor { source, signal, item, exact: state });
    }
}
