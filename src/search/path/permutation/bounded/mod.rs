//! Iterative deepening under the greatest distance of any group of neighbouring pieces.
//!
//! Where moves are few and each disturbs little, as on Top Spin, the positions near the goal are a poor use of memory: seven
//! beads alone are farther from home than any table of whole positions reaches. Groups of one shape share one table.

mod sweep;

use itertools::Itertools;

use super::openings::{Opening, openings};
use super::patterns::{Grouping, Patterns, companions};
use super::pruning::PruningTable;
use super::sequences::{Sequences, Word};
use super::tokens::{Spot, Tokens, applied};
use super::walk::Branching;
use super::{Parts, turns};
use crate::ir::Turn;
use crate::limits::Stop;
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::path::deepening::{Deepening, Findings, Tree, Version, task_count};
use crate::search::path::patterns::FAR;
use crate::search::path::{Best, Tables};
use sweep::Sweep;

/// The work that the first table may take.
const FIRST_WORK: u64 = 1 << 18;
/// To fill a table takes a unit of work for so many entries and moves.
const STEPS_FOR_A_UNIT: usize = 3;
/// The passes to come are likely to take this many times the work of the last, and a larger table to save most of it.
const GROWTH_OF_A_PASS: u64 = 4;
/// A start whose groups are nearer home than this is left to the table of positions near the goal.
const LEAST_SHARE_OF_TYPICAL: f64 = 0.85;
const LARGEST_GROUP: usize = 10;
const LARGEST_TABLE: usize = u32::MAX as usize;
/// So many random positions show what a table is worth, each after so many moves for each piece.
const SAMPLES: usize = 32;
const MOVES_FOR_A_TOKEN: usize = 64;

#[derive(Default)]
pub struct PatternDeepening {
    deepening: Deepening,
    has_begun: bool,
}

/// What is kept from one start to the next.
pub struct Bounds {
    companions: Vec<Vec<usize>>,
    patterns: Patterns,
    /// The mean bound of a random position.
    typical: u64,
    members: usize,
    /// For groups of one more, if there can be any.
    next: Option<Grouping>,
    /// Spent on search with the present table.
    work: u64,
}

struct Bounded<'b> {
    branching: Branching<'b>,
    table: &'b PruningTable,
    bounds: &'b Bounds,
    start: &'b [Spot],
    last_work: u64,
}

impl Bounds {
    /// `None` if a table of the positions near the goal would say as much for the same work.
    fn new(
        tokens: &Tokens,
        table: &PruningTable,
        sequences: &Sequences,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Self>, End> {
        let companions = companions(tokens);
        let first = grouping(tokens, &companions, 1);
        let patterns = Patterns::new(tokens, &first, meter.limits)?;
        let mut bounds = Self { companions, patterns, typical: 0, members: 1, next: None, work: 0 };
        bounds.next = bounds.larger(tokens, &first);
        while bounds.next.as_ref().is_some_and(|next| price(tokens, next) <= FIRST_WORK) {
            bounds.grow(tokens, meter)?;
        }
        let reach = bounds.typical.saturating_sub(1);
        let sequences = Branching { horizon: 0, ..table.forwards(tokens, sequences) }.size([(0, reach, 1.0)]);
        let classes = sequences * tokens.goals.len() as f64 / tokens.symmetries.len() as f64;
        let is_forced = meter.limits.switches.forces("group-patterns");
        Ok((is_forced || classes > FIRST_WORK as f64).then_some(bounds))
    }

    fn larger(&self, tokens: &Tokens, present: &Grouping) -> Option<Grouping> {
        let next = (self.members < LARGEST_GROUP).then(|| grouping(tokens, &self.companions, self.members + 1));
        next.filter(|next| next.entries() > present.entries())
    }

    /// It stays as it is, for good, if the next table does not fit.
    fn grow(&mut self, tokens: &Tokens, meter: &mut Meter<'_>) -> Result<(), End> {
        let Some(next) = self.next.take().filter(|next| next.entries() <= meter.limits.ledger.spare()) else {
            return Ok(());
        };
        meter.report("building tables of distances", None);
        self.patterns = Patterns::new(tokens, &next, meter.limits)?;
        self.typical = self.typical_bound(tokens);
        self.members += 1;
        self.next = self.larger(tokens, &next);
        self.work = 0;
        Ok(())
    }

    fn typical_bound(&self, tokens: &Tokens) -> u64 {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut position = tokens.goals[0].clone();
        let mut sample = |_| {
            for _ in 0..MOVES_FOR_A_TOKEN * tokens.count {
                position = applied(&position, &tokens.forward[rng.usize(..tokens.forward.len())]).collect_vec();
            }
            u64::from(self.patterns.bound(&position))
        };
        (0..SAMPLES).map(&mut sample).sum::<u64>() / SAMPLES as u64
    }
}

fn grouping(tokens: &Tokens, companions: &[Vec<usize>], members: usize) -> Grouping {
    Grouping::new(tokens, companions, members, LARGEST_TABLE).of_one_table()
}

fn price(tokens: &Tokens, grouping: &Grouping) -> u64 {
    (grouping.entries() * tokens.forward.len() / STEPS_FOR_A_UNIT) as u64
}

impl Method<Tables<'_>, Vec<Turn>> for PatternDeepening {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let Parts { tokens, sequences, pruning: table, bounds, start, .. } = tables.group().parts()?;
        if bounds.is_none() {
            *bounds = Some(Bounds::new(tokens, table, sequences, meter)?);
        }
        let Some(Some(bounds)) = bounds else { return Ok(()) };
        let looks_solved = f64::from(bounds.patterns.bound(&start)) < bounds.typical as f64 * LEAST_SHARE_OF_TYPICAL;
        if !std::mem::replace(&mut self.has_begun, true)
            && looks_solved
            && !meter.limits.switches.forces("group-patterns")
        {
            return Ok(());
        }
        loop {
            best.raise(u64::from(bounds.patterns.bound(&start)) * table.unit);
            if best.is_settled() || best.lower_bound() >= u64::from(FAR) * table.unit {
                return Ok(());
            }
            if best.lower_bound() == 0 || !best.lower_bound().is_multiple_of(table.unit) {
                match table.descend(tokens, &start, 0) {
                    Some(word) => best.offer(turns(&word), 0),
                    None => best.raise((best.lower_bound() + 1).next_multiple_of(table.unit)),
                }
                continue;
            }
            let in_hand = self.deepening.version_in_hand(best);
            self.deepening.last_work = in_hand.map_or(self.deepening.last_work, |[last_work, _]| last_work);
            let earned = bounds.work.saturating_add(self.deepening.last_work.saturating_mul(GROWTH_OF_A_PASS));
            if !meter.is_behind && bounds.next.as_ref().is_some_and(|next| price(tokens, next) <= earned) {
                bounds.grow(tokens, meter)?;
                continue;
            }
            let branching = table.forwards(tokens, sequences);
            let tree = Bounded { branching, table, bounds, start: &start, last_work: self.deepening.last_work };
            let work_before = meter.work;
            let ended = self.deepening.pass(&tree, meter, best);
            bounds.work += meter.work - work_before;
            ended?;
        }
    }

    fn account(&self, _: &mut Tables<'_>) -> Result<Account, Stop> {
        let reason =
            "It is dropped if the positions near the goal say as much, or if the start has its groups nearly home.";
        Ok(Account::new("iterative deepening by the distances of groups of neighbouring pieces", [reason]))
    }
}

impl Tree for Bounded<'_> {
    type Task = Opening;
    type Route = Word;

    fn version(&self) -> Version {
        [self.last_work, 0]
    }

    fn tasks(&self, bound: u64, meter: &mut Meter<'_>) -> Vec<Opening> {
        let tasks = openings(self.branching, self.start, bound / self.table.unit, task_count(self.last_work / 16));
        meter.record(tasks.len() as u64, (tasks.len() * self.start.len()) as u64);
        tasks
    }

    fn digest(&self, opening: &Opening) -> u64 {
        opening.digest()
    }

    fn search(&self, opening: &Opening, bound: u64, meter: &mut Meter<'_>) -> Result<Findings<Word>, End> {
        let rest = Sweep::new(self.branching, self.table, &self.bounds.patterns, meter).run(opening)?;
        let best = rest.map(|rest| (bound, [&opening.prefix[..], &rest].concat()));
        Ok(Findings { best, cut: Some(bound + self.table.unit) })
    }

    fn turns(&self, word: Word) -> Result<Vec<Turn>, End> {
        Ok(turns(&word))
    }
}
