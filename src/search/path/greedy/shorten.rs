//! Takes short cuts through a route that was found with no care for its length.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::limits::Stop;
use crate::search::engine::Meter;
use crate::search::path::kernel::{Kernel, Key, Scratch};

/// States that may be made in looking for short cuts.
const SHORT_CUT_NODES: usize = 1 << 20;
/// Within that, one is allowed for each so much work that all the methods have done.
const WORK_FOR_A_NODE: u64 = 512;
/// This keeps them to a small share of the memory allowed.
const MEMORY_FOR_A_STATE: usize = 4096;

/// The cheapest way from the first key of a chain to its last, among the states near the chain.
pub fn shorten(kernel: &Kernel, chain: Vec<Key>, meter: &Meter<'_>) -> Result<Vec<Key>, Stop> {
    let limits = meter.limits;
    let mut scratch = Scratch::default();
    let mut made = Vec::new();
    let mut origins = Vec::new();
    let mut neighbours = |key: &Key, visit: &mut dyn FnMut(&[u32], u64)| {
        made.clear();
        origins.clear();
        kernel.expand_all(key, &mut scratch, &mut made, &mut origins);
        made.chunks_exact(key.len())
            .zip(&origins)
            .for_each(|(next, origin)| visit(next, kernel.costs[origin.class as usize]));
    };
    // For each state: the least cost seen, and the state before it.
    const UNREACHED: (u64, usize) = (u64::MAX, 0);
    let mut near: IndexMap<Key, _, FxBuildHasher> = chain.iter().map(|key| (key.clone(), UNREACHED)).collect();
    let last = near.get_index_of(&chain[chain.len() - 1]).expect("it was just added");
    let earned = (meter.work / WORK_FOR_A_NODE).min(SHORT_CUT_NODES as u64) as usize;
    let allowance = (earned / kernel.child_work_in(1).div_ceil(4) as usize).min(limits.memory / MEMORY_FOR_A_STATE);
    let mut next = 0;
    let mut nodes = 0;
    while let Some(key) = near.get_index(next).filter(|_| nodes < allowance).map(|(key, _)| key.clone()) {
        limits.check()?;
        neighbours(&key, &mut |key, _| {
            near.insert(key.into(), UNREACHED);
            nodes += 1;
        });
        next += 1;
    }
    near[0] = (0, 0);
    let mut waiting = BinaryHeap::from([Reverse((0u64, 0))]);
    while let Some(Reverse((spent, number))) = waiting.pop().filter(|next| next.0.1 != last) {
        if spent == near[number].0 {
            limits.check()?;
            neighbours(&near.keys()[number].clone(), &mut |key, cost| {
                let cost = spent.saturating_add(cost).min(u64::MAX - 1);
                if let Some((next, _, best)) = near.get_full_mut(key).filter(|(_, _, best)| cost < best.0) {
                    *best = (cost, number);
                    waiting.push(Reverse((cost, next)));
                }
            });
        }
    }
    let numbers = std::iter::successors(Some(last), |&number| (number > 0).then(|| near[number].1));
    Ok(numbers.map(|number| near.keys()[number].clone()).collect_vec().into_iter().rev().collect())
}
