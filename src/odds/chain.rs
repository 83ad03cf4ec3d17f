//! What a Markov chain is expected to collect from each of its nodes, by Gaussian elimination.
//!
//! One component is solved at a time, in the order in which a depth-first search left its nodes. Where every loop goes
//! back to one node, as in "roll until you bust", the rows then never grow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Components, Number};
use crate::limits::{Limits, Stop};

const POLL_WORK: u64 = 1 << 18;

/// One node's equation: its value is `gain`, and the value of each next node times its chance.
#[derive(Clone)]
pub struct Row<N> {
    pub gain: N,
    pub next: Vec<(u32, N)>,
    /// The chance that the chain ends here.
    pub exit: N,
}

pub struct Solver<'l> {
    limits: &'l Limits,
    pub work: u64,
    most_work: u64,
    next_poll: u64,
}

impl<N: Number> Row<N> {
    pub fn gaining(gain: N) -> Self {
        Self { gain, next: Vec::new(), exit: N::whole(0) }
    }

    /// Ends the chain with this chance, and with this value if it does.
    pub fn end(&mut self, chance: &N, value: &N) {
        self.gain.add(&chance.times(value));
        if !N::IS_EXACT {
            self.exit.add(chance);
        }
    }
}

/// For each node, whether some way from it leads to one that `ends`.
pub fn can_end<I: Iterator<Item = u32>>(
    count: usize,
    successors: impl Fn(u32) -> I,
    ends: impl Fn(u32) -> bool,
) -> Vec<bool> {
    let mut can_end = vec![false; count];
    for members in Components::of(count, &successors).iter() {
        let can = members.iter().any(|&node| ends(node) || successors(node).any(|next| can_end[next as usize]));
        members.iter().for_each(|&node| can_end[node as usize] = can);
    }
    can_end
}

impl<'l> Solver<'l> {
    pub fn new(limits: &'l Limits, most_work: u64) -> Self {
        Self { limits, work: 0, most_work, next_poll: POLL_WORK }
    }

    /// The chain must be able to end from every node. Nothing if it takes too much work.
    pub fn solve<N: Number>(&mut self, rows: &[Row<N>]) -> Result<Option<Vec<N>>, Stop> {
        let mut values = vec![N::whole(0); rows.len()];
        let mut places = vec![None; rows.len()];
        let mut sums = Vec::new();
        for members in Components::of(rows.len(), |node| rows[node as usize].next.iter().map(|next| next.0)).iter() {
            (0..).zip(members).for_each(|(place, &node)| places[node as usize] = Some(place));
            sums.resize(members.len(), None);
            let mut reduced = Vec::with_capacity(members.len());
            for &node in members {
                let own = &rows[node as usize];
                let mut row = Row { gain: own.gain.clone(), next: Vec::new(), exit: own.exit.clone() };
                for (next, chance) in &own.next {
                    match places[*next as usize] {
                        Some(place) => row.next.push((place, chance.clone())),
                        None => row.end(chance, &values[*next as usize]),
                    }
                }
                reduced.push(self.eliminate(row, &reduced, &mut sums));
                if !self.spend(1)? {
                    return Ok(None);
                }
            }
            for (&node, Row { mut gain, next, .. }) in members.iter().zip(reduced).rev() {
                next.iter()
                    .for_each(|(place, chance)| gain.add(&chance.times(&values[members[*place as usize] as usize])));
                self.work += gain.work() * next.len() as u64;
                values[node as usize] = gain;
                places[node as usize] = None;
                if !self.spend(1)? {
                    return Ok(None);
                }
            }
        }
        Ok(Some(values))
    }

    /// Rewrites a row so that it leads only to later ones. `sums` is empty before and after.
    fn eliminate<N: Number>(&mut self, mut row: Row<N>, earlier: &[Row<N>], sums: &mut [Option<N>]) -> Row<N> {
        let mut waiting = BinaryHeap::new();
        let gather = |sums: &mut [Option<N>], waiting: &mut BinaryHeap<_>, place: u32, chance: N| match &mut sums
            [place as usize]
        {
            Some(sum) => sum.add(&chance),
            empty => {
                *empty = Some(chance);
                waiting.push(Reverse(place));
            }
        };
        row.next.drain(..).for_each(|(place, chance)| gather(sums, &mut waiting, place, chance));
        let mut returning = None;
        while let Some(Reverse(place)) = waiting.pop() {
            let chance = sums[place as usize].take().expect("it was gathered");
            match earlier.get(place as usize) {
                Some(other) => {
                    row.gain.add(&chance.times(&other.gain));
                    row.exit.add(&chance.times(&other.exit));
                    other.next.iter().for_each(|(place, on)| gather(sums, &mut waiting, *place, chance.times(on)));
                    self.work += row.gain.work() * (other.next.len() as u64 + 2);
                }
                None if place as usize == earlier.len() => returning = Some(chance),
                None => row.next.push((place, chance)),
            }
        }
        if let Some(returning) = returning {
            let leaving = if N::IS_EXACT { returning.rest_of_one() } else { row.leaving() };
            let parts = row.next.iter_mut().map(|next| &mut next.1).chain([&mut row.gain, &mut row.exit]);
            parts.for_each(|part| *part = part.over(&leaving));
        }
        self.work += row.gain.work();
        row
    }

    /// Counts work, and says whether to go on.
    pub fn spend(&mut self, work: u64) -> Result<bool, Stop> {
        self.work += work;
        if self.work >= self.next_poll {
            self.next_poll = self.work + POLL_WORK;
            self.limits.check()?;
        }
        Ok(self.work <= self.most_work)
    }
}

impl<N: Number> Row<N> {
    /// A sum loses no digits, as taking a near certainty from 1 would (Grassmann, Taksar and Heyman).
    fn leaving(&self) -> N {
        let mut sum = self.exit.clone();
        self.next.iter().for_each(|(_, chance)| sum.add(chance));
        sum
    }
}
