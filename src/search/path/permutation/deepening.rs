//! Iterative deepening against the pruning table.
//!
//! The size of each pass is known before it starts, and so is that of the table's next layer. The layer is added when
//! it costs less than the searching that it would have saved, so an easy position never pays for a large table.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::pruning::PruningTable;
use super::sequences::{Action, Edge, Word};
use super::tokens::{Spot, applied};
use super::walk::{Branching, Leaf, Visitor, Walk};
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
/// A layer of no more work is added without being earned.
const TRIFLING_WORK: f64 = 64.0;

#[derive(Default)]
pub struct GroupDeepening(Deepening);

/// The sequences from one start that are not redundant. A leaf is a unit of work.
struct Sequel<'s> {
    branching: Branching<'s>,
    table: &'s PruningTable,
    start: &'s [Spot],
    leaves: f64,
}

/// The first moves of the sequences that one task walks.
struct Opening {
    prefix: Word,
    position: Vec<Spot>,
    edge: Edge,
    /// In the table's steps.
    left: u64,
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
            if steps <= table.depth() {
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
            let leaves = table.forwards(tokens, sequences).size([(0, steps, 1.0)]);
            if !self.0.is_mid_pass(best) {
                let earned = (leaves + table.leaves_probed as f64 + TRIFLING_WORK).min(meter.left() as f64);
                if let Some(growth) = table.growth(tokens, meter.limits).filter(|growth| growth.work <= earned) {
                    let distance = (table.depth() + 1) * table.unit;
                    meter.report(&format!("listing the positions {distance} from the goal"), None);
                    table.grow(tokens, growth, meter.limits)?;
                    meter.record(growth.work as u64, growth.work as u64);
                    continue;
                }
                meter.afford(leaves as u64)?;
            }
            let tree = Sequel { branching: table.forwards(tokens, sequences), table, start: &start, leaves };
            let nodes_before = meter.nodes;
            let ended = self.0.pass(&tree, meter, best);
            table.leaves_probed += meter.nodes - nodes_before;
            ended?;
        }
    }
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

impl Sequel<'_> {
    fn openings_after(
        &self,
        prefix: Word,
        position: Vec<Spot>,
        context: u32,
        left: u64,
    ) -> impl Iterator<Item = Opening> {
        let edges = self.branching.sequences.edges[context as usize].iter();
        edges.map(move |&edge| Opening { prefix: prefix.clone(), position: position.clone(), edge, left })
    }

    /// The steps that are left after the opening's last move, if there is more to walk.
    fn left_after(&self, opening: &Opening) -> Option<u64> {
        let Branching { tokens, moves, costs, horizon, .. } = self.branching;
        let action = opening.edge.action as usize;
        let left = opening.left.checked_sub(costs[action])?;
        (left > horizon && tokens.permits(&opening.position, &moves[action])).then_some(left)
    }
}

impl Tree for Sequel<'_> {
    type Task = Opening;
    type Route = Word;

    fn version(&self) -> Version {
        [self.table.depth(), self.branching.tokens.symmetries.len() as u64, self.leaves.to_bits()]
    }

    /// In the order of the moves.
    fn tasks(&self, bound: u64, _: &mut Meter<'_>) -> Vec<Opening> {
        let wanted = (self.leaves / LEAVES_FOR_EACH_TASK).min(MOST_TASKS) as usize;
        let mut tasks = self.openings_after(Word::new(), self.start.to_vec(), 0, bound / self.table.unit).collect_vec();
        while tasks.len() < wanted && tasks.iter().any(|task| self.left_after(task).is_some()) {
            for task in std::mem::take(&mut tasks) {
                let Some(left) = self.left_after(&task) else {
                    tasks.push(task);
                    continue;
                };
                let Edge { action, context } = task.edge;
                let position = applied(&task.position, &self.branching.moves[action as usize]).collect();
                tasks.extend(self.openings_after([&task.prefix[..], &[action]].concat(), position, context, left));
            }
        }
        tasks
    }

    /// It looks only for solutions of exactly the bound.
    fn search(&self, opening: &Opening, bound: u64, meter: &mut Meter<'_>) -> Result<Findings<Word>, End> {
        let Opening { prefix, position, edge, left } = opening;
        let mut walk = Walk::new(self.branching, Probing { tree: self, position, meter });
        let ended = walk.begin(position, edge.action, edge.context, *left).break_value();
        let rest = ended.or_else(|| walk.flush().break_value()).transpose()?;
        let best = rest.map(|rest| (bound, [&prefix[..], &rest].concat()));
        Ok(Findings { best, cut: Some(bound + self.table.unit) })
    }

    fn turns(&self, word: Word) -> Result<Vec<Turn>, End> {
        Ok(turns(&word))
    }
}

struct Probing<'p, 'm> {
    tree: &'p Sequel<'p>,
    position: &'p [Spot],
    meter: &'p mut Meter<'m>,
}

impl Visitor for Probing<'_, '_> {
    type Break = Result<Word, End>;
    const TRAILS: bool = true;

    fn prefetch(&self, leaf: &Leaf) {
        self.tree.table.filters[leaf.left as usize].prefetch(leaf.fingerprint);
    }

    fn visit(&mut self, leaves: &[Leaf], trail: &[Action]) -> ControlFlow<Self::Break> {
        let Sequel { branching: Branching { tokens, endings, .. }, table, .. } = *self.tree;
        for leaf in leaves.iter().filter(|leaf| table.filters[leaf.left as usize].may_hold(leaf.fingerprint)) {
            let word = leaf.word(trail, endings);
            let mut position = self.position.to_vec();
            for &action in &word {
                position.iter_mut().for_each(|spot| *spot = tokens.forward[action as usize][*spot as usize]);
            }
            if let Some(rest) = table.descend(tokens, &position, leaf.left.into()) {
                return ControlFlow::Break(Ok([word, rest].concat()));
            }
        }
        match self.meter.spend(leaves.len() as u64, leaves.len() as u64) {
            Ok(()) => ControlFlow::Continue(()),
            Err(end) => ControlFlow::Break(Err(end)),
        }
    }
}
