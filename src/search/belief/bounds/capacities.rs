//! How many cases can be settled for each cost, given the ways in which actions can split them; and what follows for
//! the cost on average.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::limits::{Reservation, Stop};
use crate::search::belief::NEVER;
use crate::search::belief::game::Game;

/// They are worked out until they stop growing, or for this many sums.
const MOST_SUMS: usize = 1 << 23;

/// What an action can do to the cases of a phase.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fork {
    pub phase: u32,
    /// Its cost in units, rounded down. That of a choice is 0.
    pub price: usize,
    pub ended: u64,
    /// The phase of each part that it leaves, and the most cases that can go there.
    pub parts: Vec<(u32, u64)>,
}

pub struct Capacities {
    /// For each phase and number of units, the most cases that can be settled.
    table: Vec<Vec<u64>>,
    /// The least cost of a move.
    pub unit: u64,
    /// A greater cost than the table covers would settle no more.
    is_exhausted: bool,
    _held: Reservation,
}

impl Capacities {
    /// For each phase, `settled` has the cases that need no move and `totals` all that there are.
    pub fn new(game: &mut Game, mut settled: Vec<u64>, totals: &[u64], mut forks: Vec<Fork>) -> Result<Self, Stop> {
        // The later phases come first, as a choice is settled within the move that asks it.
        forks.sort_unstable_by(|a, b| b.cmp(a));
        let mut table = vec![Vec::new(); totals.len()];
        let mut held = game.ledger().open();
        let sums = totals.len() + forks.iter().map(|fork| fork.parts.len() + 1).sum::<usize>();
        let dearest = forks.iter().map(|fork| fork.price).max().unwrap_or(0);
        let mut grew_at = 0;
        let mut is_exhausted = false;
        for units in 0..=MOST_SUMS / sums.max(1) {
            // Fewer capacities give a weaker bound, which still holds.
            if is_exhausted || held.resize((units + 1) * size_of_val(totals)).is_err() {
                break;
            }
            let moves = forks.iter().filter(|fork| (1..=units).contains(&fork.price));
            for fork in moves.chain(forks.iter().filter(|fork| fork.price == 0)) {
                let capacity = |phase: usize| table[phase].get(units - fork.price).copied().unwrap_or(settled[phase]);
                let sum = fork.ended
                    + fork.parts.iter().map(|&(phase, most)| capacity(phase as usize).min(most)).sum::<u64>();
                let own = &mut settled[fork.phase as usize];
                if sum.min(totals[fork.phase as usize]) > *own {
                    *own = sum.min(totals[fork.phase as usize]);
                    grew_at = units;
                }
            }
            table.iter_mut().zip(&settled).for_each(|(row, &capacity)| row.push(capacity));
            is_exhausted = settled == totals || units >= grew_at + dearest;
            game.spend(sums as u64)?;
        }
        Ok(Self { table, unit: game.traits.least_cost, is_exhausted, _held: held })
    }

    /// The least cost of settling this many cases.
    pub fn floor(&self, phase: u32, cases: u64) -> u64 {
        let row = &self.table[phase as usize];
        match row.partition_point(|&capacity| capacity < cases) {
            units if units == row.len() && self.is_exhausted => NEVER,
            units => self.unit.saturating_mul(units as u64).min(NEVER - 1),
        }
    }

    /// The most cases that can be settled for a cost.
    pub fn within(&self, phase: u32, cost: u64) -> u64 {
        let units = usize::try_from(cost / self.unit).unwrap_or(usize::MAX);
        self.table[phase as usize].get(units).copied().unwrap_or(u64::MAX)
    }

    /// The least weight that is left unsettled for a cost. The weights are those of the cases, heaviest first.
    pub fn unsettled(&self, phase: u32, weights: &[u64], cost: u64) -> u64 {
        weights.iter().skip(self.within(phase, cost).try_into().unwrap_or(usize::MAX)).sum()
    }

    /// The least sum of cost times weight, since each unit is paid by all that the units before it left unsettled.
    pub fn total(&self, phase: u32, weights: &[u64]) -> u64 {
        let mut left: u64 = weights.iter().sum();
        let mut rest = weights.iter();
        let mut total = 0u64;
        for &capacity in self.table[phase as usize].iter().take_while(|&&capacity| capacity < weights.len() as u64) {
            let settled = weights.len() - rest.len();
            left -= rest.by_ref().take(capacity as usize - settled).sum::<u64>();
            total = total.saturating_add(left);
        }
        total.saturating_mul(self.unit)
    }

    /// The same for each number of cases up to `most`, if each weighs 1.
    pub fn even_totals(&self, phase: u32, most: usize) -> Vec<u64> {
        let row = &self.table[phase as usize];
        let totals = (0..=most as u64).scan(0, |total, cases| {
            *total += self.unit * row.partition_point(|&capacity| capacity < cases) as u64;
            Some(*total)
        });
        totals.collect()
    }
}

/// The least sum of depth times weight in a tree that has each case at a leaf, by Huffman's algorithm.
pub fn huffman(weights: &[u64], arity: usize) -> u64 {
    let mut heap: BinaryHeap<_> = weights.iter().copied().map(Reverse).collect();
    let mut total = 0u64;
    while heap.len() > 1 {
        let joined: u64 =
            (0..(heap.len() - 2) % (arity - 1) + 2).filter_map(|_| heap.pop()).map(|lightest| lightest.0).sum();
        total = total.saturating_add(joined);
        heap.push(Reverse(joined));
    }
    total
}

/// The same, for cases that each weigh 1.
pub fn even_huffman(cases: u64, arity: u64) -> u64 {
    let Some(depth) = cases.checked_ilog(arity) else { return 0 };
    let deeper = cases - arity.pow(depth);
    cases * u64::from(depth) + deeper + deeper.div_ceil(arity - 1)
}
