//! When the pruning table gains a layer, and how large that is.
//!
//! With a cache, the table may have more layers than the search has earned. The work that is counted goes by those that were
//! earned, so the methods take the same turns, and give the same answer.

use super::super::filter::Filter;
use super::super::tokens::{Spot, Tokens};
use super::PruningTable;
use crate::limits::{Key, Limits, Stop};

/// A layer of no more candidates than this is kept exactly even where memory is short.
const TINY_LAYER: f64 = 4096.0;
/// An exact layer may take one part in this many of the spare memory.
const EXACT_SHARE: f64 = 4.0;
/// What a class takes besides its tokens, where vectors and hash tables may be half empty.
const CLASS_BYTES: usize = 48;
/// The filter of an exact layer is small, so it can be made sharp.
const SHARP_BYTES_EACH: f64 = 4.0;
/// A layer of no more candidates than this is always kept exactly.
const SMALL_LAYER: f64 = 60_000.0;
/// Larger layers are kept exactly while there are this many candidates for each new class.
const MANY_REPEATS: f64 = 1.3;
const MOST_EXACT: f64 = 16e6;
const AMPLE_BYTES_EACH: f64 = 2.0;
const LEAST_BYTES_EACH: f64 = 0.5;
/// The last layer leaves one part in this many of the memory, so that it still fits a run in which other methods hold more.
const ELBOW_ROOM: usize = 16;
/// So many bytes are read from a cache in a unit of work.
const BYTES_LOADED: f64 = 64.0;
/// A layer for the cache is built if it costs no more than this many times a search of at least so much work.
const INVESTMENT: f64 = 8.0;
const LONG_SEARCH: f64 = 2e8;
/// What keeping a position exactly costs, in fingerprints.
const EXACT_WORK: f64 = 3.0;

/// How the next layer would be made.
#[derive(Clone, Copy)]
pub struct Growth {
    /// In fingerprints.
    pub work: f64,
    exact: bool,
    pub bytes: usize,
    /// Memory is too short for a filter of the usual size.
    is_cramped: bool,
}

impl PruningTable {
    /// The layer after those that were earned. `None` if it does not fit.
    pub fn growth(&self, tokens: &Tokens, limits: &Limits) -> Option<Growth> {
        if self.earned_depth == self.depth() {
            return self.next_layer(tokens, limits);
        }
        Some(Growth { work: self.candidates(tokens, self.earned_depth + 1), exact: false, bytes: 0, is_cramped: false })
    }

    /// Earns a layer, unless memory is short after all.
    pub fn grow(&mut self, tokens: &Tokens, growth: Growth, limits: &Limits) -> Result<(), Stop> {
        if self.earned_depth == self.depth() {
            self.add_layer(tokens, growth, limits)?;
        }
        self.earned_depth = self.depth().min(self.earned_depth + 1);
        self.work_since = 0;
        Ok(())
    }

    /// A layer that is not earned, if there is a cache and a search of this much work makes it worthwhile.
    pub fn growth_ahead(&self, tokens: &Tokens, work: f64, limits: &Limits) -> Option<Growth> {
        // With uneven costs, which of the best solutions is met first depends on the depth.
        let cache = limits.cache.as_ref().filter(|cache| cache.keeps_tables() && self.has_even_costs())?;
        let growth = self.next_layer(tokens, limits).filter(|growth| !growth.exact)?;
        let is_worthwhile = match cache.size(self.key(tokens, growth.is_cramped, limits)) {
            Some(bytes) if bytes.abs_diff(growth.bytes) < size_of::<u64>() => bytes as f64 <= work * BYTES_LOADED,
            _ => work >= LONG_SEARCH && growth.work <= work * INVESTMENT,
        };
        is_worthwhile.then_some(growth)
    }

    /// How many sequences lead from the exact layers to this depth.
    fn candidates(&self, tokens: &Tokens, depth: u64) -> f64 {
        let mut roots = Vec::new();
        for layer in self.edge_layers() {
            for &(count, last) in &self.arrivals[layer] {
                roots.extend(self.exits(layer, last, depth).map(|action| {
                    let left = depth - layer as u64 - self.costs[action as usize];
                    (self.sequences.context_after(action), left, count as f64)
                }));
            }
        }
        self.backwards(tokens).size(roots)
    }

    fn next_layer(&self, tokens: &Tokens, limits: &Limits) -> Option<Growth> {
        if self.is_full {
            return None;
        }
        let candidates = self.candidates(tokens, self.depth() + 1);
        let each = class_bytes(tokens) as f64;
        let kept = self.classes.actions.len() as f64;
        let free = limits.ledger.spare() as f64;
        let expected = candidates / self.repeats;
        let exact = self.layers.len() == self.filters.len()
            && (candidates <= SMALL_LAYER || self.repeats >= MANY_REPEATS)
            && kept + expected <= MOST_EXACT
            && (candidates * each <= free / EXACT_SHARE || candidates <= TINY_LAYER);
        if exact {
            return Some(Growth {
                work: candidates * EXACT_WORK,
                exact,
                bytes: (candidates * SHARP_BYTES_EACH) as usize,
                is_cramped: false,
            });
        }
        let entries = if tokens.inversion.is_some() { candidates / 2.0 } else { candidates };
        let wanted = (entries * AMPLE_BYTES_EACH).min(free - (limits.ledger.capacity() / ELBOW_ROOM) as f64);
        let is_cramped = wanted < entries * AMPLE_BYTES_EACH;
        let stored = limits.cache.as_ref().and_then(|cache| cache.size(self.key(tokens, is_cramped, limits)));
        let bytes = stored.filter(|&bytes| is_cramped && bytes as f64 <= free).unwrap_or(wanted as usize);
        (wanted >= entries * LEAST_BYTES_EACH).then_some(Growth { work: candidates, exact, bytes, is_cramped })
    }

    /// Of the next layer. One that fills the memory belongs to that limit, so that runs with others do not replace it.
    fn key(&self, tokens: &Tokens, is_cramped: bool, limits: &Limits) -> Key {
        let Tokens { backward, goals, banned, .. } = tokens;
        Key::of((
            "layer",
            backward,
            goals,
            banned,
            &self.costs,
            &self.fingerprints,
            self.depth(),
            is_cramped.then_some(limits.memory),
        ))
    }

    pub fn add_layer(&mut self, tokens: &Tokens, growth: Growth, limits: &Limits) -> Result<(), Stop> {
        let Ok(mut filter) = Filter::new(growth.bytes, limits) else {
            self.is_full = true;
            return Ok(());
        };
        self.is_half_made = true;
        if growth.exact {
            self.list(tokens, &filter, limits)?;
            self.is_full = self.room_for_classes.resize(self.classes.actions.len() * class_bytes(tokens)).is_err();
        } else {
            let distance = (self.depth() + 1) * self.unit;
            let title = format!("the positions of {} pieces that are {distance} from the goal", tokens.count);
            let key = self.key(tokens, growth.is_cramped, limits);
            limits.recall(key, &title, &mut filter, |filter| self.fill(tokens, filter, limits))?;
        }
        self.filters.push(filter);
        self.is_half_made = false;
        Ok(())
    }
}

fn class_bytes(tokens: &Tokens) -> usize {
    2 * size_of::<Spot>() * tokens.count + CLASS_BYTES
}

#[cfg(test)]
impl Growth {
    /// As if the layer were too large to keep exactly, and memory short.
    pub fn cramped(self) -> Self {
        Self { exact: false, bytes: 1, ..self }
    }
}
