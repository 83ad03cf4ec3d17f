//! How the plays of a strategy spread over costs, found by letting probability flow through its chain.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::chances::Link;
use crate::odds::{Components, Number};
use crate::reference::Beginning;

/// Less probability than this is not followed round a loop, nor any after this many moves.
const NEGLIGIBLE: f64 = 1e-13;
const MOST_STEPS: usize = 1 << 21;

#[derive(Clone, Debug, Default)]
pub struct Spread {
    /// The probability of winning at each cost, for a person to read.
    pub wins: BTreeMap<u64, f64>,
    /// The number of starts, if they are equally likely and each has just one play.
    pub plays: Option<usize>,
}

impl Spread {
    pub(super) fn of(links: &[Link], starts: &[Beginning]) -> Self {
        let components = Components::of(links.len(), |row| links[row as usize].next.iter().map(|next| next.0));
        let mut order = components.iter().flatten().copied().collect_vec();
        order.reverse();
        let mut ranks = vec![0; links.len()];
        order.iter().enumerate().for_each(|(rank, &row)| ranks[row as usize] = rank);
        let mut wins = BTreeMap::new();
        // By the cost, the number of times round a free loop, and the rank of the row.
        let mut waiting = BTreeMap::from([((0u64, 0u32, ranks[0]), 1.0)]);
        for _ in 0..MOST_STEPS {
            let Some(((spent, rounds, rank), mass)) = waiting.pop_first() else { break };
            let link = &links[order[rank] as usize];
            let spent = spent.saturating_add(link.cost);
            if !link.won.is_zero() {
                *wins.entry(spent).or_default() += mass * f64::of(&link.won);
            }
            for (next, chance) in link.next.iter().filter(|_| mass > NEGLIGIBLE) {
                let next = ranks[*next as usize];
                let rounds = if link.cost > 0 { 0 } else { rounds + u32::from(next <= rank) };
                *waiting.entry((spent, rounds, next)).or_default() += mass * f64::of(chance);
            }
        }
        let is_fixed = |link: &Link| {
            link.next.iter().map(|next| &next.1).chain([&link.won, &link.lost]).all(|chance| chance.is_int())
        };
        let are_countable = starts.iter().map(|start| &start.weight).all_equal() && links[1..].iter().all(is_fixed);
        Self { wins, plays: are_countable.then_some(starts.len()) }
    }
}
