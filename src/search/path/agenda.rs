//! The states that A* has seen, and the order in which it is to expand them: by cost so far and bound on the rest together,
//! and among equal sums by the smaller bound. The first goal that comes up is then a cheapest.

use std::collections::BTreeMap;
use std::hash::Hash;

use super::store::Store;

pub struct Agenda<T> {
    pub store: Store<T>,
    /// For each state, the least so far.
    pub costs: Vec<u64>,
    /// A state whose cost has fallen since it was queued is passed over.
    open: BTreeMap<Rank, Vec<u32>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub sum: u64,
    pub bound: u64,
}

impl<T: Copy + Eq + Hash> Agenda<T> {
    pub fn new(width: usize) -> Self {
        Self { store: Store::new(width), costs: Vec::new(), open: BTreeMap::new() }
    }

    pub fn is_known(&self, key: &[T], cost: u64) -> bool {
        self.store.find(key).is_some_and(|state| self.costs[state as usize] <= cost)
    }

    /// A state is queued again whenever a cheaper way to it is found, so the bound need not be consistent.
    pub fn add(&mut self, key: &[T], parent: Option<u32>, cost: u64, bound: u64) {
        let (state, is_new) = self.store.add(key, parent);
        if is_new {
            self.costs.push(cost);
        } else if cost < self.costs[state as usize] {
            self.costs[state as usize] = cost;
            self.store.parents[state as usize] = parent.unwrap_or(state);
        } else {
            return;
        }
        self.open.entry(Rank { sum: cost + bound, bound }).or_default().push(state);
    }

    /// The next state, unless its sum is greater than this.
    pub fn pop(&mut self, most: u64) -> Option<(u32, Rank)> {
        loop {
            let mut bucket = self.open.first_entry().filter(|bucket| bucket.key().sum <= most)?;
            let rank = *bucket.key();
            match bucket.get_mut().pop() {
                Some(state) if self.costs[state as usize] == rank.sum - rank.bound => return Some((state, rank)),
                Some(_) => {}
                None => drop(bucket.remove()),
            }
        }
    }

    pub fn put_back(&mut self, state: u32, rank: Rank) {
        self.open.entry(rank).or_default().push(state);
    }
}
