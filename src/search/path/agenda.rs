//! The states that A* has seen, and the order in which it is to expand them: by cost so far and bound on the rest together,
//! and among equal sums by the smaller bound. The first goal that comes up is then a cheapest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::store::Store;

pub struct Agenda<T> {
    pub store: Store<T>,
    /// For each state, the least so far.
    pub costs: Vec<u64>,
    /// A state whose cost has fallen since it was queued is passed over.
    open: FxHashMap<Rank, Vec<u32>>,
    ranks: BinaryHeap<Reverse<Rank>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rank {
    pub sum: u64,
    pub bound: u64,
}

impl<T: Copy + Eq + Hash> Agenda<T> {
    pub fn new(width: usize) -> Self {
        Self { store: Store::new(width), costs: Vec::new(), open: FxHashMap::default(), ranks: BinaryHeap::new() }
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
        self.queue(state, Rank { sum: cost.saturating_add(bound), bound });
    }

    /// The next state, unless its sum is greater than this.
    pub fn pop(&mut self, most: u64) -> Option<(u32, Rank)> {
        loop {
            let &Reverse(rank) = self.ranks.peek().filter(|rank| rank.0.sum <= most)?;
            match self.open.get_mut(&rank)?.pop() {
                Some(state) if self.costs[state as usize] == rank.sum - rank.bound => return Some((state, rank)),
                Some(_) => {}
                None => {
                    self.open.remove(&rank);
                    self.ranks.pop();
                }
            }
        }
    }

    pub fn queue(&mut self, state: u32, rank: Rank) {
        let open = || {
            self.ranks.push(Reverse(rank));
            Vec::new()
        };
        self.open.entry(rank).or_insert_with(open).push(state);
    }
}
