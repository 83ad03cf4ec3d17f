//! A* for any puzzle. A dead end is dropped. With no bound it is Dijkstra's search, which suits moves of many costs.
//!
//! States are expanded a batch at a time, which the kernel and the threads need. The batch grows with the search, so that
//! little is wasted at its end.

use itertools::Itertools;

use crate::ir::{State, Turn};
use crate::limits::{Limits, Reservation, Stop};
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::parallel;
use crate::search::path::agenda::{Agenda, Rank};
use crate::search::path::breadth::{Room, route};
use crate::search::path::heuristic::{Basis, Heuristic, Workspace};
use crate::search::path::kernel::{Kernel, Key, Origin, Scratch};
use crate::search::path::{Best, Tables, UNLICENSED};

/// A batch is this share of the states expanded so far, within these bounds.
const BATCH_SHARE: usize = 64;
const LEAST_BATCH: usize = 16;
const LARGEST_BATCH: usize = 1 << 14;
/// A smaller batch is made up with states whose turn has not come.
const THIN_BATCH: usize = 256;
const TASKS: usize = 16;
/// Keys whose memory is asked for together.
const LOOKAHEAD: usize = 32;
/// For looking a state up, and for storing and queueing one.
const LOOKUP_WORK: u64 = 3;
const NODE_WORK: u64 = 12;

pub struct AStar {
    basis: Basis,
    room: Room,
    progress: Option<(Agenda<u32>, Reservation)>,
    expanded: usize,
}

/// What the steps of the search need.
#[derive(Clone, Copy)]
struct Setting<'s, 'a> {
    kernel: &'s Kernel<'a>,
    heuristic: Heuristic<'s>,
    start: &'s [u16],
    limits: &'s Limits,
}

/// What came of one task's states.
#[derive(Default)]
struct Brood {
    /// The keys that were new or cheaper, each with its parent, cost and bound.
    keys: Vec<u32>,
    terms: Vec<(u32, u64, u64)>,
    made: u64,
    work: u64,
    /// A state from which a move faults.
    faulty: Option<u32>,
}

impl AStar {
    pub fn new(basis: Basis, room: Room) -> Self {
        Self { basis, room, progress: None, expanded: 0 }
    }
}

impl Method<Tables<'_>, Vec<Turn>> for AStar {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let Some((search, heuristic)) = tables.guided(self.basis)? else { return Ok(()) };
        let kernel = &search.kernel;
        let setting = Setting { kernel, heuristic, start: &search.start, limits: meter.limits };
        let (agenda, room) = self.progress.get_or_insert_with(|| (setting.agenda(), meter.limits.ledger.open()));
        while let Some((first, rank)) = agenda.pop(u64::MAX) {
            best.raise(rank.sum.min(best.cost().unwrap_or(u64::MAX)));
            agenda.queue(first, rank);
            if best.is_settled() {
                return Ok(());
            }
            meter.afford(1)?;
            if agenda.store.bytes() > self.room.bytes(meter) {
                return Err(End::OutOfRoom);
            }
            room.resize(agenda.store.bytes())?;
            // Landmarks take far longer than the kernel, so a batch saves nothing but the threads' time.
            let least = if self.basis == Basis::Relaxation { 1 } else { LEAST_BATCH };
            let mut batch = pop_batch(agenda, rank.sum, (self.expanded / BATCH_SHARE).clamp(least, LARGEST_BATCH));
            self.expanded += batch.len();
            setting.offer_goals(agenda, &batch, best)?;
            // Play ends at a goal, so a fault beyond one must not be met.
            batch.retain(|(_, rank)| best.is_beaten_by(rank.sum));
            if !best.is_settled() && !batch.is_empty() {
                let (made, work) = setting.expand(agenda, &batch)?;
                meter.record(made, kernel.work(batch.len() as u64, made.max(1)) + work);
            }
            if batch.len() > THIN_BATCH {
                meter.report(&format!("no solution costs less than {}", rank.sum), None);
            }
        }
        match best.cost() {
            Some(cost) => best.raise(cost),
            None if agenda.costs.is_empty() => {
                best.refute("Something that the goal needs cannot come about, even if nothing is ever in its way.")
            }
            None => {
                best.refute("Every state that the moves reach was looked at, but for dead ends, and none is a goal.")
            }
        }
        Ok(())
    }

    fn account(&self, tables: &mut Tables<'_>) -> Result<Account, Stop> {
        let (search, heuristic) = tables.guided(self.basis)?.expect(UNLICENSED);
        let (title, what) = match heuristic {
            Heuristic::Blind => {
                return Ok(Account::new(
                    "a search of the cheapest states first",
                    ["The moves have many different costs."],
                ));
            }
            Heuristic::Distances(distances) if distances.things == 1 => {
                ("A* search by distance", "The distance of one thing from its home is".to_owned())
            }
            Heuristic::Distances(distances) => (
                "A* search by the distances of single things",
                format!("The distances of {} things from their homes add up to", distances.things),
            ),
            Heuristic::Relaxation(_) => (
                "A* search by landmarks",
                "The moves that no solution can do without, even if nothing is ever undone, give".to_owned(),
            ),
        };
        let reason = match heuristic.bound(&search.start, &mut Workspace::default()) {
            Some(bound) => format!("{what} a lower bound, which is {bound} at the start."),
            None => format!("{what} a lower bound, and from the start the goal is out of reach."),
        };
        Ok(Account::new(title, [reason]))
    }
}

fn pop_batch(agenda: &mut Agenda<u32>, sum: u64, size: usize) -> Vec<(u32, Rank)> {
    let mut batch = Vec::new();
    while batch.len() < size
        && let Some(next) = agenda.pop(if batch.len() < THIN_BATCH.min(size / 4) { u64::MAX } else { sum })
    {
        batch.push(next);
    }
    batch
}

impl Setting<'_, '_> {
    fn agenda(self) -> Agenda<u32> {
        let mut agenda = Agenda::new(self.kernel.layout.words);
        if let Some(bound) = self.heuristic.bound(self.start, &mut Workspace::default()) {
            agenda.add(&self.kernel.key(Some(self.start), &mut Scratch::default()), None, 0, bound);
        }
        agenda
    }

    fn chain(agenda: &Agenda<u32>, last: u32) -> Vec<Key> {
        agenda.store.chain(last).into_iter().rev().map(Key::from_slice).collect()
    }

    /// The batch is in order, so its first goal is its cheapest.
    fn offer_goals(self, agenda: &Agenda<u32>, batch: &[(u32, Rank)], best: &mut Best) -> Result<(), Stop> {
        let hopeful = batch.iter().filter(|(_, rank)| rank.bound == 0 && best.is_beaten_by(rank.sum)).collect_vec();
        let keys = hopeful.iter().flat_map(|(state, _)| agenda.store.key(*state)).copied().collect_vec();
        if let Some(number) = self.kernel.first_goal(&keys, &mut Scratch::default()) {
            let turns = route::solution(self.kernel, self.start, &Self::chain(agenda, hopeful[number].0), self.limits)?;
            let cost = turns.iter().map(|turn| self.kernel.cost(turn.action)).fold(0, u64::saturating_add);
            best.offer(turns, cost);
        }
        Ok(())
    }

    /// Gives the number of neighbours that were made, and the work of judging them.
    fn expand(self, agenda: &mut Agenda<u32>, batch: &[(u32, Rank)]) -> Result<(u64, u64), End> {
        let share = if let Heuristic::Relaxation(_) = self.heuristic { 1 } else { THIN_BATCH };
        let broods = parallel::map(self.limits, batch.chunks(batch.len().div_ceil(TASKS).max(share)), |states| {
            self.brood(agenda, states)
        });
        let mut counts = (0, 0);
        for brood in broods {
            let Brood { keys, terms, made, work, faulty } = brood?;
            if let Some(faulty) = faulty {
                return Err(route::fault(self.kernel, self.start, &Self::chain(agenda, faulty), self.limits).into());
            }
            counts = (counts.0 + made, counts.1 + work);
            for (key, (parent, cost, bound)) in keys.chunks_exact(self.kernel.layout.words).zip(terms) {
                agenda.add(key, Some(parent), cost, bound);
            }
        }
        Ok(counts)
    }

    fn brood(self, agenda: &Agenda<u32>, states: &[(u32, Rank)]) -> Result<Brood, Stop> {
        self.limits.check()?;
        let Self { kernel, heuristic, .. } = self;
        let words = kernel.layout.words;
        let parents = states.iter().flat_map(|(state, _)| agenda.store.key(*state)).copied().collect_vec();
        let mut children = Vec::new();
        let mut origins: Vec<Origin> = Vec::new();
        let faulty = kernel.expand_all(&parents, &mut Scratch::default(), &mut children, &mut origins);
        let mut brood =
            Brood { made: origins.len() as u64, faulty: faulty.map(|number| states[number].0), ..Brood::default() };
        let mut workspace = Workspace::default();
        let mut state = State::new();
        for (keys, origins) in children.chunks(LOOKAHEAD * words).zip(origins.chunks(LOOKAHEAD)) {
            keys.chunks_exact(words).for_each(|key| agenda.store.prefetch(key));
            for (key, origin) in keys.chunks_exact(words).zip(origins) {
                let (parent, rank) = states[origin.parent as usize];
                let cost = rank.sum - rank.bound + kernel.costs[origin.class as usize];
                if agenda.is_known(key, cost) {
                    continue;
                }
                if let Heuristic::Relaxation(_) = heuristic {
                    self.limits.check()?;
                }
                let bound = if matches!(heuristic, Heuristic::Blind) || kernel.layout.is_won(key) {
                    Some(0)
                } else {
                    kernel.layout.unpack(key, &mut state);
                    heuristic.bound(&state, &mut workspace)
                };
                if let Some(bound) = bound {
                    brood.keys.extend_from_slice(key);
                    brood.terms.push((parent, cost, bound));
                }
            }
        }
        brood.work =
            heuristic.take_work(&mut workspace) + LOOKUP_WORK * brood.made + NODE_WORK * brood.terms.len() as u64;
        Ok(brood)
    }
}
