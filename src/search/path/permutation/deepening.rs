//! Iterative deepening against the pruning table.
//!
//! The size of each pass is known before it starts, and so is that of the table's next layer. The layer is added when
//! it costs less than the searching that it would have saved, so an easy position never pays for a large table.

use super::openings::{Opening, openings};
use super::probing::Probing;
use super::pruning::PruningTable;
use super::sequences::Word;
use super::tokens::Spot;
use super::walk::{Branching, Walk};
use super::{Parts, turns};
use crate::ir::Turn;
use crate::limits::Stop;
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::path::deepening::{Deepening, Findings, Tree, Version};
use crate::search::path::{Best, Tables};

/// The walks recurse once for each step.
const DEEPEST: u64 = 4000;
const LEAVES_FOR_EACH_TASK: f64 = 50_000.0;
const MOST_TASKS: f64 = 4096.0;
/// A very long pass has a task for each so many leaves, up to so many, so that a checkpoint is never far behind.
const LEAVES_BETWEEN_BOOKMARKS: f64 = 1e8;
const MOST_BOOKMARKS: f64 = 50_000.0;
/// A layer of no more work is added without being earned.
const TRIFLING_WORK: f64 = 64.0;
/// Until there is a solution, a layer that is not earned may take one part in this many of the spare memory.
const SHARE_BEFORE_AN_ANSWER: usize = 32;

#[derive(Default)]
pub struct GroupDeepening(Deepening);

/// The sequences from one start that are not redundant. A leaf at the table's earned depth is a unit of work.
struct Sequel<'s> {
    branching: Branching<'s>,
    table: &'s PruningTable,
    start: &'s [Spot],
    wanted_tasks: u64,
    work: f64,
}

impl GroupDeepening {
    fn run(&mut self, parts: Parts<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let Parts { tokens, sequences, pruning: table, start, .. } = parts;
        loop {
            // What others have proved is not claimed, or this would pass for a rival to them.
            if !best.lower_bound().is_multiple_of(table.unit) {
                best.raise(best.lower_bound().next_multiple_of(table.unit));
            }
            let steps = best.lower_bound() / table.unit;
            if best.is_settled() || steps > DEEPEST {
                return Ok(());
            }
            if steps <= table.earned_depth {
                match table.descend(tokens, &start, steps) {
                    Some(word) => best.offer(turns(&word), best.lower_bound()),
                    None => best.raise(best.lower_bound() + table.unit),
                }
                continue;
            }
            if table.is_complete() {
                best.refute("Every position that can reach the goal was listed, and this is not one of them.");
                return Ok(());
            }
            let leaves = |table: &PruningTable, horizon| {
                Branching { horizon, ..table.forwards(tokens, sequences) }.size([(0, steps, 1.0)])
            };
            let work = leaves(table, table.earned_depth);
            let report = |depth: u64| {
                meter.report(&format!("listing the positions {} from the goal", (depth + 1) * table.unit), None)
            };
            let earned = (work + table.work_since as f64 + TRIFLING_WORK).min(meter.left() as f64);
            if let Some(growth) = table.growth(tokens, meter.limits).filter(|growth| growth.work <= earned) {
                report(table.earned_depth);
                table.grow(tokens, growth, meter.limits)?;
                meter.record(growth.work as u64, growth.work as u64);
                continue;
            }
            let in_hand = self.0.version_in_hand(best);
            if in_hand.is_none() {
                meter.afford(work as u64)?;
            }
            let searching = leaves(table, table.depth()).min(meter.left() as f64);
            // What the finders find depends on the room that they have.
            let room = meter.limits.ledger.spare() / if best.has_answer() { 1 } else { SHARE_BEFORE_AN_ANSWER };
            if let Some(growth) =
                table.growth_ahead(tokens, searching, meter.limits).filter(|growth| growth.bytes <= room)
            {
                report(table.depth());
                table.add_layer(tokens, growth, meter.limits)?;
                continue;
            }
            let wanted_tasks = in_hand.map_or(task_count(work), |[wanted, _]| wanted.min(MOST_BOOKMARKS as u64));
            let tree =
                Sequel { branching: table.forwards(tokens, sequences), table, start: &start, wanted_tasks, work };
            let work_before = meter.work;
            let ended = self.0.pass(&tree, meter, best);
            table.work_since += meter.work - work_before;
            ended?;
        }
    }
}

fn task_count(leaves: f64) -> u64 {
    let for_threads = (leaves / LEAVES_FOR_EACH_TASK).min(MOST_TASKS);
    for_threads.max((leaves / LEAVES_BETWEEN_BOOKMARKS).min(MOST_BOOKMARKS)) as u64
}

impl Method<Tables<'_>, Vec<Turn>> for GroupDeepening {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let group = tables.group();
        let ended = self.run(group.parts()?, meter, best);
        group.pruning.take_if(|table| table.is_half_made);
        ended
    }

    fn account(&self, tables: &mut Tables<'_>) -> Result<Account, Stop> {
        let symmetries = tables.group().tokens()?.as_ref().map_or(1, |tokens| tokens.symmetries.len());
        let reason = (symmetries > 1).then(|| format!("Up to {symmetries} symmetric positions share an entry."));
        Ok(Account::new("iterative deepening (IDA*) against a table of the positions near the goal", reason))
    }
}

impl Tree for Sequel<'_> {
    /// With its share of the work.
    type Task = (Opening, u64);
    type Route = Word;

    fn version(&self) -> Version {
        [self.wanted_tasks, 0]
    }

    fn tasks(&self, bound: u64, _: &mut Meter<'_>) -> Vec<Self::Task> {
        let openings = openings(self.branching, self.start, bound / self.table.unit, self.wanted_tasks as usize);
        let share = (self.work / openings.len() as f64) as u64;
        openings.into_iter().map(|opening| (opening, share)).collect()
    }

    fn digest(&self, (opening, _): &Self::Task) -> u64 {
        opening.digest()
    }

    /// It looks only for solutions of exactly the bound.
    fn search(&self, (opening, work): &Self::Task, bound: u64, meter: &mut Meter<'_>) -> Result<Findings<Word>, End> {
        let Opening { prefix, position, edge, left } = opening;
        meter.record(0, *work);
        let mut walk = Walk::new(self.branching, Probing::new(self.branching, self.table, meter));
        let ended = walk.begin(position, edge.action, edge.context, *left).break_value();
        let rest = ended.or_else(|| walk.flush().break_value()).transpose()?;
        let best = rest.map(|rest| (bound, [&prefix[..], &rest].concat()));
        Ok(Findings { best, cut: Some(bound + self.table.unit) })
    }

    fn turns(&self, word: Word) -> Result<Vec<Turn>, End> {
        Ok(turns(&word))
    }
}
