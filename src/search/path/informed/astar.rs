//! A*: it expands first the states whose cost so far and bound on the rest add up to least, so the first goal that it comes
//! to is a cheapest. Among equal sums it prefers the smaller bound. A dead end is dropped.
//!
//! States of one sum and one bound are expanded a batch at a time, which the kernel and the threads need. The batch grows with
//! the search, so that little is wasted at its end.

use std::collections::BTreeMap;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use itertools::Itertools;

use crate::analysis::bounds::{Distances, Workspace};
use crate::ir::{State, Turn};
use crate::limits::{Limits, Reservation, Stop};
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::parallel;
use crate::search::path::breadth::{Room, route};
use crate::search::path::kernel::{Direction, Kernel, Key, Scratch, hash};
use crate::search::path::{Best, Tables, UNLICENSED};

/// States that are expanded together. A state remembers only the group that it came from.
const GROUP: usize = 64;
const GROUPS_IN_A_TASK: usize = 4;
/// A batch is this share of the states expanded so far, within these bounds.
const BATCH_SHARE: usize = 128;
const LEAST_BATCH: usize = 16;
const LARGEST_BATCH: usize = 1 << 14;
/// What a state takes besides its key, with room for the tables to grow.
const STATE_BYTES: usize = 56;
const OPERATIONS_FOR_WORK: usize = 12;

pub struct AStar {
    room: Room,
    store: Option<Store>,
}

struct Store {
    words: usize,
    keys: Vec<u32>,
    /// For each state: its least cost so far, and the group that gave it that.
    costs: Vec<u64>,
    origins: Vec<u32>,
    index: HashTable<u32>,
    /// By sum and bound. A state whose cost has fallen since is passed over.
    open: BTreeMap<(u64, u64), Vec<u32>>,
    expanded: Vec<u32>,
    /// Where each group lies in `expanded`, and the class of the moves that were applied to it.
    groups: Vec<(std::ops::Range<usize>, usize)>,
    room: Reservation,
}

/// What one class of moves made of one group.
struct Brood {
    /// The keys that were new or cheaper, with their bounds.
    keys: Vec<u32>,
    bounds: Vec<u64>,
    made: u64,
    /// The number in the group of a state from which a move faults.
    fault: Option<usize>,
}

#[derive(Default)]
struct Nursery<'a> {
    scratch: Scratch<'a>,
    workspace: Workspace,
    parents: Vec<u32>,
    children: Vec<u32>,
    state: State,
}

const NO_ORIGIN: u32 = u32::MAX;

impl AStar {
    pub fn new(room: Room) -> Self {
        Self { room, store: None }
    }
}

impl Method<Tables<'_>, Vec<Turn>> for AStar {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let (search, distances) = tables.guided()?;
        let distances = distances.expect(UNLICENSED);
        let kernel = &search.kernel;
        let limits = meter.limits;
        let store = self.store.get_or_insert_with(|| Store::new(kernel, distances, &search.start, limits));
        let child_work = kernel.work(2) + ((distances.work() + search.start.len()) / OPERATIONS_FOR_WORK) as u64;
        while let Some((&(sum, bound), _)) = store.open.first_key_value() {
            best.raise(sum.min(best.cost().unwrap_or(u64::MAX)));
            if best.is_settled() {
                return Ok(());
            }
            meter.afford(1)?;
            let bytes = store.costs.len() * (STATE_BYTES + 2 * size_of::<u32>() * store.words);
            if bytes > self.room.bytes(meter) || store.costs.len() > i32::MAX as usize {
                return Err(End::OutOfRoom);
            }
            store.room.resize(bytes)?;
            let batch = store.pop_batch();
            let mut scratch = Scratch::default();
            if let Some(&goal) =
                batch.iter().find(|&&state| bound == 0 && kernel.is_goal(store.key(state), &mut scratch))
            {
                let turns = route::solution(kernel, &search.start, &store.chain(kernel, goal), limits)?;
                best.offer(turns, sum);
                return Ok(());
            }
            let made = store.expand(kernel, distances, &batch, sum - bound, &search.start, limits)?;
            meter.record(made, made.max(1) * child_work);
            if batch.len() > GROUP {
                meter.report(&format!("no solution costs less than {sum}"), None);
            }
        }
        best.refute(if store.costs.is_empty() {
            "Something cannot get to where the goal needs it, even with nothing else in its way."
        } else {
            "Every state that the moves reach was looked at, as far as everything could still get to where the goal needs it."
        });
        Ok(())
    }

    fn account(&self, tables: &mut Tables<'_>) -> Result<Account, Stop> {
        let (search, distances) = tables.guided()?;
        let distances = distances.expect(UNLICENSED);
        let things = match distances.things {
            1 => "The distance of one thing from its home is".to_owned(),
            count => format!("The distances of {count} things from their homes add up to"),
        };
        let reason = match distances.at(&search.start, &mut Workspace::default()) {
            Some(bound) => format!("{things} a lower bound, which is {bound} at the start."),
            None => format!("{things} a lower bound, and at the start some home is out of reach."),
        };
        Ok(Account::new("A* search by the distances of single things", [reason]))
    }
}

impl Store {
    fn new(kernel: &Kernel, distances: &Distances, start: &[u16], limits: &Limits) -> Self {
        let mut store = Self {
            words: kernel.layout.words,
            keys: Vec::new(),
            costs: Vec::new(),
            origins: Vec::new(),
            index: HashTable::new(),
            open: BTreeMap::new(),
            expanded: Vec::new(),
            groups: Vec::new(),
            room: limits.ledger.open(),
        };
        if let Some(bound) = distances.at(start, &mut Workspace::default()) {
            store.add(&kernel.key(Some(start), &mut Scratch::default()), 0, bound, NO_ORIGIN);
        }
        store
    }

    fn key(&self, state: u32) -> &[u32] {
        &self.keys[state as usize * self.words..][..self.words]
    }

    fn pop_batch(&mut self) -> Vec<u32> {
        let size = (self.expanded.len() / BATCH_SHARE).clamp(LEAST_BATCH, LARGEST_BATCH);
        let mut bucket = self.open.first_entry().expect("the caller saw one");
        let (sum, bound) = *bucket.key();
        let states = bucket.get_mut();
        let mut batch = states.split_off(states.len().saturating_sub(size));
        if states.is_empty() {
            bucket.remove();
        }
        batch.retain(|&state| self.costs[state as usize] == sum - bound);
        batch
    }

    /// Gives the number of neighbours that were made.
    fn expand(
        &mut self,
        kernel: &Kernel,
        distances: &Distances,
        batch: &[u32],
        cost: u64,
        start: &[u16],
        limits: &Limits,
    ) -> Result<u64, End> {
        let first = self.expanded.len();
        self.expanded.extend(batch);
        let spans =
            (first..self.expanded.len()).step_by(GROUP).map(|begin| begin..self.expanded.len().min(begin + GROUP));
        let groups = spans.cartesian_product(0..kernel.costs.len()).collect_vec();
        let broods = parallel::map(limits, groups.chunks(GROUPS_IN_A_TASK * kernel.costs.len().max(1)), |groups| {
            limits.check()?;
            let mut nursery = Nursery::default();
            let brood = |(span, class): &(std::ops::Range<usize>, usize)| {
                self.brood(kernel, distances, &self.expanded[span.clone()], *class, cost, &mut nursery)
            };
            Ok::<_, Stop>(groups.iter().map(brood).collect_vec())
        });
        let mut made = 0;
        for (brood, (span, class)) in broods.into_iter().flatten_ok().zip(groups) {
            let brood = brood?;
            if let Some(faulty) = brood.fault {
                return Err(
                    route::fault(kernel, start, &self.chain(kernel, self.expanded[span][faulty]), limits).into()
                );
            }
            made += brood.made;
            for (key, &bound) in brood.keys.chunks_exact(self.words).zip(&brood.bounds) {
                self.add(key, cost + kernel.costs[class], bound, self.groups.len() as u32);
            }
            self.groups.push((span, class));
        }
        Ok(made)
    }

    fn brood<'a>(
        &self,
        kernel: &Kernel<'a>,
        distances: &Distances,
        group: &[u32],
        class: usize,
        cost: u64,
        nursery: &mut Nursery<'a>,
    ) -> Brood {
        let Nursery { scratch, workspace, parents, children, state } = nursery;
        parents.clear();
        children.clear();
        group.iter().for_each(|&parent| parents.extend_from_slice(self.key(parent)));
        let fault = kernel.expand(Direction::Forward, class, parents, scratch, children);
        let mut brood =
            Brood { keys: Vec::new(), bounds: Vec::new(), made: (children.len() / self.words) as u64, fault };
        let cost = cost + kernel.costs[class];
        // All the look-ups come first, so that they wait for memory together.
        let is_known = |key: &[u32]| {
            let known = self.index.find(hash(key), |&state| is_same(self.key(state), key));
            known.is_some_and(|&state| self.costs[state as usize] <= cost)
        };
        for key in children.chunks_exact(self.words).filter(|key| !is_known(key)).collect_vec() {
            kernel.layout.unpack(key, state);
            if let Some(bound) = distances.at(state, workspace) {
                brood.keys.extend_from_slice(key);
                brood.bounds.push(bound);
            }
        }
        brood
    }

    fn add(&mut self, key: &[u32], cost: u64, bound: u64, origin: u32) {
        let Self { words, keys, costs, origins, index, open, .. } = self;
        let stored = |&state: &u32| &keys[state as usize * *words..][..*words];
        let state = match index.entry(hash(key), |state| is_same(stored(state), key), |state| hash(stored(state))) {
            Entry::Occupied(known) if costs[*known.get() as usize] <= cost => return,
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(slot) => {
                slot.insert(costs.len() as u32);
                keys.extend_from_slice(key);
                costs.push(cost);
                origins.push(origin);
                costs.len() as u32 - 1
            }
        };
        costs[state as usize] = cost;
        origins[state as usize] = origin;
        open.entry((cost + bound, bound)).or_default().push(state);
    }

    /// The keys from the start to a state.
    fn chain(&self, kernel: &Kernel, last: u32) -> Vec<Key> {
        let mut scratch = Scratch::default();
        let mut parent = |&state: &u32| {
            let (span, class) = self.groups.get(self.origins[state as usize] as usize)?;
            let mut leads = |&parent: &u32| {
                route::parent_among(kernel, *class, self.key(parent), self.key(state), &mut scratch).is_some()
            };
            self.expanded[span.clone()].iter().copied().find(|parent| leads(parent))
        };
        let mut chain =
            std::iter::successors(Some(last), &mut parent).map(|state| Key::from_slice(self.key(state))).collect_vec();
        chain.reverse();
        chain
    }
}

/// Keys are too short for a call to the library to pay.
#[inline]
fn is_same(a: &[u32], b: &[u32]) -> bool {
    a.iter().zip(b).fold(0, |differ, (a, b)| differ | (a ^ b)) == 0
}
