//! Greedy best-first search. It keeps every state that it sees, so it finds a solution if there is one and memory lasts.
//!
//! The states wait in buckets, by how far they seem from the goal, and each bucket gives its nearest first. Every other
//! turn goes to the best bucket. The rest go round them all, so that progress which was made too soon is not a trap.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;

use super::{Expander, Prospect, Workspace, measure_of_unmet, shorten};
use crate::ir::Turn;
use crate::limits::{Reservation, Stop};
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::path::breadth::route;
use crate::search::path::heuristic::Basis;
use crate::search::path::kernel::{Key, Program};
use crate::search::path::{Best, Tables};

/// What a state takes besides its key, while a growing table holds both its old and its new room.
const STATE_BYTES: usize = 160;
/// It leaves the rest of the memory to the other methods.
const MEMORY_SHARE: usize = 3;

pub struct BestFirst {
    basis: Basis,
    progress: Option<Progress>,
}

impl BestFirst {
    pub fn new(basis: Basis) -> Self {
        Self { basis, progress: None }
    }
}

struct Progress {
    unmet: Program,
    /// Each state, with the number of the one that it was first made from. The start is number 0.
    seen: IndexMap<Key, u32, FxBuildHasher>,
    waiting: Buckets,
    room: Reservation,
}

#[derive(Default)]
struct Buckets {
    /// By rank: each state's tie-break and number.
    heaps: BTreeMap<u32, BinaryHeap<Reverse<(u32, u32)>>>,
    turns: u64,
    last_in_round: u32,
}

impl Buckets {
    fn push(&mut self, prospect: Option<Prospect>, state: u32) {
        if let Some(Prospect { rank, tie_break }) = prospect {
            self.heaps.entry(rank).or_default().push(Reverse((tie_break, state)));
        }
    }

    fn pop(&mut self) -> Option<(Prospect, u32)> {
        let mut rank = *self.heaps.keys().next()?;
        self.turns += 1;
        if self.turns.is_multiple_of(2) && rank != Prospect::SOLVED.rank {
            let later = self.heaps.range(self.last_in_round.saturating_add(1)..).next();
            rank = later.map_or(rank, |(&rank, _)| rank);
            self.last_in_round = rank;
        }
        let heap = self.heaps.get_mut(&rank)?;
        let Reverse((tie_break, state)) = heap.pop()?;
        if heap.is_empty() {
            self.heaps.remove(&rank);
        }
        Some((Prospect { rank, tie_break }, state))
    }
}

impl Method<Tables<'_>, Vec<Turn>> for BestFirst {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let Some((search, heuristic)) = tables.guided(self.basis)? else { return Ok(()) };
        let kernel = &search.kernel;
        let limits = meter.limits;
        let Progress { unmet, seen, waiting, room } = self.progress.get_or_insert_with(|| Progress {
            unmet: measure_of_unmet(kernel.rules),
            seen: IndexMap::default(),
            waiting: Buckets::default(),
            room: limits.ledger.open(),
        });
        let expander = Expander { search, unmet, heuristic };
        let mut workspace = Workspace::default();
        if seen.is_empty() {
            waiting.push(expander.prospect(&expander.start(), &mut workspace), 0);
            seen.insert(expander.start(), 0);
        }
        let node_work = expander.node_work();
        let state_bytes = STATE_BYTES + size_of::<u32>() * kernel.layout.words;
        let most_states = (limits.ledger.capacity() / MEMORY_SHARE / state_bytes).min(i32::MAX as usize);
        meter.report("looking for any solution", None);
        while let Some((prospect, parent)) = waiting.pop() {
            if prospect == Prospect::SOLVED {
                return Ok(expander.offer(chain(seen, parent), best, meter)?);
            }
            if expander.expand(&seen.keys()[parent as usize], &mut workspace) {
                let chain = shorten(kernel, chain(seen, parent), meter)?;
                return Err(route::fault(kernel, &search.start, &chain, limits).into());
            }
            let neighbours = std::mem::take(&mut workspace.neighbours);
            for key in neighbours.chunks_exact(kernel.layout.words) {
                if let Entry::Vacant(slot) = seen.entry(key.into()) {
                    waiting.push(expander.prospect(key, &mut workspace), slot.index() as u32);
                    slot.insert(parent);
                }
            }
            let made = (neighbours.len() / kernel.layout.words) as u64;
            workspace.neighbours = neighbours;
            if seen.len() > most_states {
                return Err(End::OutOfRoom);
            }
            room.resize(seen.len() * state_bytes)?;
            meter.spend(made, made.max(1) * node_work + heuristic.take_work(&mut workspace.heuristic))?;
        }
        best.refute("Every state that the moves reach was looked at, but for dead ends, and none is a goal.");
        Ok(())
    }

    fn account(&self, _: &mut Tables<'_>) -> Result<Account, Stop> {
        Ok(match self.basis {
            Basis::Distances => {
                Account::new("best-first search", ["It goes first to the states that leave least of the goal unmet."])
            }
            Basis::Relaxation => Account::new(
                "best-first search by a relaxed solution",
                ["It goes by the moves that would be left if nothing were ever undone."],
            ),
        })
    }
}

fn chain(seen: &IndexMap<Key, u32, FxBuildHasher>, last: u32) -> Vec<Key> {
    let numbers = std::iter::successors(Some(last), |&number| (number > 0).then(|| seen[number as usize]));
    let mut chain: Vec<Key> = numbers.map(|number| seen.keys()[number as usize].clone()).collect();
    chain.reverse();
    chain
}
