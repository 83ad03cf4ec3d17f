//! Greedy best-first search. It keeps every state that it sees, so it finds a solution if there is one and memory lasts.

use itertools::Itertools;

use super::buckets::Buckets;
use super::{Expander, Workspace, measure_of_unmet, shorten};
use crate::analysis::group::Pairs;
use crate::ir::Turn;
use crate::limits::{Reservation, Stop};
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::path::breadth::route;
use crate::search::path::heuristic::Basis;
use crate::search::path::kernel::{Key, Program};
use crate::search::path::store::Store;
use crate::search::path::{Best, Tables};

/// It leaves the rest of the memory to the other methods.
const MEMORY_SHARE: usize = 3;
/// States that are expanded together, as the kernel takes hardly longer over several than over one.
const BATCH: usize = 8;

pub struct BestFirst {
    basis: Basis,
    progress: Option<Progress>,
}

struct Progress {
    unmet: Program,
    seen: Store<u32>,
    waiting: Buckets,
    room: Reservation,
}

impl BestFirst {
    pub fn new(basis: Basis) -> Self {
        Self { basis, progress: None }
    }
}

impl Method<Tables<'_>, Vec<Turn>> for BestFirst {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let Some((search, heuristic)) = tables.guided(self.basis)? else { return Ok(()) };
        let kernel = &search.kernel;
        let limits = meter.limits;
        let Progress { unmet, seen, waiting, room } = self.progress.get_or_insert_with(|| Progress {
            unmet: measure_of_unmet(kernel.rules),
            seen: Store::new(kernel.layout.words),
            waiting: Buckets::new(Pairs::of(kernel.rules)),
            room: limits.ledger.open(),
        });
        let expander = Expander { search, unmet, heuristic };
        let mut workspace = Workspace::default();
        if seen.len() == 0 {
            let (number, _) = seen.add(&expander.start(), None);
            expander
                .prospect(&expander.start(), &mut workspace)
                .into_iter()
                .for_each(|it| waiting.push(it, &[], 0, number));
        }
        let node_work = expander.node_work(BATCH);
        meter.report("looking for any solution", None);
        while waiting.solved().is_none() {
            let batch = std::iter::from_fn(|| waiting.pop()).take(BATCH).collect_vec();
            if batch.is_empty() {
                best.refute("Every state that the moves reach was looked at, but for dead ends, and none is a goal.");
                return Ok(());
            }
            let keys = batch.iter().flat_map(|parent| seen.key(parent.number)).copied().collect_vec();
            if let Some(faulty) = expander.expand(&keys, &mut workspace) {
                let chain = shorten(kernel, chain(seen, batch[faulty].number), meter)?;
                return Err(route::fault(kernel, &search.start, &chain, limits).into());
            }
            let neighbours = std::mem::take(&mut workspace.neighbours);
            let origins = std::mem::take(&mut workspace.origins);
            for (key, origin) in neighbours.chunks_exact(kernel.layout.words).zip(&origins) {
                let parent = batch[origin.parent as usize];
                if let (number, true) = seen.add(key, Some(parent.number))
                    && let Some(prospect) = expander.prospect(key, &mut workspace)
                {
                    waiting.push(prospect, &workspace.state, parent.depth + 1, number);
                }
            }
            if seen.bytes() > limits.ledger.capacity() / MEMORY_SHARE {
                return Err(End::OutOfRoom);
            }
            room.resize(seen.bytes())?;
            let made = origins.len() as u64;
            meter.record(made, made.max(1) * node_work + heuristic.take_work(&mut workspace.heuristic));
            // The table that knows the way on from a solved state may be gone by the next turn.
            if waiting.solved().is_none() {
                meter.spend(0, 0)?;
            }
        }
        Ok(expander.offer(chain(seen, waiting.solved().expect("it was just seen")), best, meter)?)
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

fn chain(seen: &Store<u32>, last: u32) -> Vec<Key> {
    seen.chain(last).into_iter().rev().map(Key::from_slice).collect()
}
