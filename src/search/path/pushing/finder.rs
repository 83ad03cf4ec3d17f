//! Looks for any solution, from both ends, with a whole run of one token's pushes as a step.
//!
//! Positions wait in buckets, by how many homes are filled in their turn and by how many regions the tokens cut the floor
//! into. The buckets take turns, so progress of either kind is followed up, and none is a trap.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Bound;

use itertools::Itertools;

use super::expander::{Expander, Step, roots};
use super::order::Order;
use super::{UNLICENSED, turns};
use crate::analysis::pushing::{Cell, Floor};
use crate::ir::Turn;
use crate::limits::{Reservation, Stop};
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::parallel;
use crate::search::path::store::Store;
use crate::search::path::{Best, Tables};

/// The most work that each end does between two looks at whether they have met.
const ROUND: u64 = 1 << 19;

/// An idle run counts for this much on the bound.
const IDLE_RUN: u32 = 16;

/// The homes that are filled, and the regions.
type Bucket = (usize, usize);

#[derive(Default)]
pub struct PushingFinder {
    /// Forward, and then backward if it can be.
    sides: Vec<Side>,
    room: Option<Reservation>,
}

struct Side {
    expander: Expander,
    order: Order,
    store: Store<Cell>,
    /// Each position with its bound, and a penalty for idle runs.
    buckets: BTreeMap<Bucket, BinaryHeap<Reverse<(u32, u32)>>>,
    last_bucket: Bucket,
    /// How many positions have been looked for in the other side.
    compared: u32,
    /// A position that has every token at home.
    finished: Option<u32>,
    /// For each position, how many of the runs that led to it made no progress.
    idle_runs: Vec<u32>,
}

impl Method<Tables<'_>, Vec<Turn>> for PushingFinder {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let pushing = tables.pushing()?.as_ref().expect(UNLICENSED);
        let limits = meter.limits;
        if self.sides.is_empty() {
            let floor = Floor { walk_cost: 0, ..pushing.floor.clone() };
            let backward = floor.reversed().map(|floor| Side::new(floor, true));
            self.sides = [Side::new(floor, false)].into_iter().chain(backward).collect();
        }
        meter.report("looking for any solution", None);
        while self.sides.iter().all(|side| !side.buckets.is_empty()) {
            let work = meter.left().clamp(1, ROUND);
            let done = parallel::map(limits, &mut self.sides, |side| side.advance(work));
            if let Some(chain) = self.solution(meter) {
                turns::offer(pushing, &tables.facts, &tables.start, &chain, Step::Run, best);
                break;
            }
            let bytes = self.sides.iter().map(|side| side.store.bytes() + side.expander.bytes()).sum();
            self.room.get_or_insert_with(|| limits.ledger.open()).resize(bytes)?;
            meter.spend(done.iter().map(|done| done.0).sum(), done.iter().map(|done| done.1).sum())?;
        }
        Ok(())
    }

    fn account(&self, _: &mut Tables<'_>) -> Result<Account, Stop> {
        let reason = "It favours filling the homes in an order that works, and keeping the floor open.";
        Ok(Account::new("a search that pushes one thing as far as it likes at each step", [reason]))
    }
}

impl PushingFinder {
    fn solution(&mut self, meter: &Meter<'_>) -> Option<Vec<&[Cell]>> {
        let mut meeting = None;
        if let [front, back] = &self.sides[..] {
            let meetings =
                parallel::map(meter.limits, [(front, back), (back, front)], |(side, other)| side.meeting(other));
            meeting = meetings[0].or(meetings[1].map(|(behind, ahead)| (ahead, behind)));
        }
        self.sides.iter_mut().for_each(|side| side.compared = side.store.len() as u32);
        let ahead = self.sides[0].finished.or(meeting.map(|meeting| meeting.0))?;
        let mut chain = self.sides[0].store.chain(ahead).into_iter().rev().collect_vec();
        if let Some((_, behind)) = meeting.filter(|meeting| meeting.0 == ahead) {
            chain.extend(&self.sides[1].store.chain(behind)[1..]);
        }
        Some(chain)
    }
}

impl Side {
    fn new(floor: Floor, is_backward: bool) -> Self {
        let mut side = Self {
            order: Order::new(&floor),
            store: Store::new(floor.tokens.len() + 1),
            expander: Expander::new(floor, Step::Run),
            buckets: BTreeMap::new(),
            last_bucket: Bucket::default(),
            compared: 0,
            finished: None,
            idle_runs: Vec::new(),
        };
        for root in roots(&side.expander.floor, is_backward) {
            let (position, _) = side.store.add(&root, None);
            side.idle_runs.push(0);
            side.buckets.entry(Bucket::default()).or_default().push(Reverse((0, position)));
            side.finished = side.finished.or(side.expander.bound(&root).filter(|&bound| bound == 0).map(|_| position));
        }
        side
    }

    /// Gives the number of children that it made, and the work that it did.
    fn advance(&mut self, allowance: u64) -> (u64, u64) {
        let mut made = 0;
        let mut work = 0;
        let mut key = Vec::new();

        while work < allowance
            && let Some((parent, own)) = self.pop()
        {
            let Self { expander, order, store, buckets, finished, idle_runs, .. } = self;
            store.key(parent).clone_into(&mut key);
            order.load(&key[..key.len() - 1]);
            expander.expand(&key, |child| {
                made += 1;
                if let (position, true) = store.add(child.key, Some(parent)) {
                    let bucket = (order.progress(child.from, child.to), child.regions);
                    let is_progress = bucket != own && bucket.0 >= own.0 && bucket.1 <= own.1;
                    let idle = idle_runs[parent as usize] + u32::from(!is_progress);
                    idle_runs.push(idle);
                    buckets
                        .entry(bucket)
                        .or_default()
                        .push(Reverse(((child.bound as u32).saturating_add(IDLE_RUN * idle), position)));
                    *finished = finished.or((child.bound == 0).then_some(position));
                }
            });
            work += expander.take_work();
        }
        (made, work)
    }

    fn pop(&mut self) -> Option<(u32, Bucket)> {
        let mut later = self.buckets.range((Bound::Excluded(self.last_bucket), Bound::Unbounded));
        self.last_bucket = *later.next().or(self.buckets.first_key_value())?.0;
        let bucket = self.buckets.get_mut(&self.last_bucket)?;
        let Reverse((_, position)) = bucket.pop()?;
        if bucket.is_empty() {
            self.buckets.remove(&self.last_bucket);
        }
        Some((position, self.last_bucket))
    }

    /// A new position that the other side has too, with its number there.
    fn meeting(&self, other: &Self) -> Option<(u32, u32)> {
        (self.compared..self.store.len() as u32)
            .find_map(|position| Some((position, other.store.find(self.store.key(position))?)))
    }
}
