//! Iterative deepening (IDA*) against the pruning table.
//!
//! The size of each round is known before it starts, and so is that of the table's next layer. The layer is added when
//! it costs less than the searching that it would have saved, so an easy position never pays for a large table.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use itertools::Itertools;

use super::endings::Endings;
use super::pieces::Pieces;
use super::sequences::{Action, Edge, Sequences, Word};
use super::table::Table;
use super::tokens::{Spot, Tokens, applied};
use super::walk::{Leaf, Tree, Visitor, Walk};
use crate::analysis::group::Permutation;
use crate::limits::{Limits, Progress, Stop};
use crate::search::parallel;

/// The table has a layer for each step of cost, so no move may cost more steps than this.
const DEAREST: u64 = 100;
/// The walks recurse once for each move.
const DEEPEST: u64 = 4000;
const LEAVES_FOR_EACH_TASK: f64 = 50_000.0;
const MOST_TASKS: f64 = 4096.0;

pub struct Deepening {
    pub table: Table,
    endings: OnceLock<Endings>,
    /// The cost of one step.
    unit: u64,
    /// Leaves searched since the table last grew, for any start.
    searched: f64,
}

/// What is known of one start so far.
#[derive(Clone, Debug, Default)]
pub struct Proof {
    /// No solution costs less.
    pub lower_bound: u64,
    pub nodes: u64,
}

pub enum Outcome {
    Solved(Word),
    Unsolvable,
    /// The next round would pass the budget.
    Unfinished,
}

/// The first moves of the sequences that one task walks.
struct Task {
    prefix: Word,
    position: Vec<Spot>,
    edge: Edge,
    left: u64,
}

/// The cost of one step, if the costs suit deepening.
pub fn unit(costs: &[u64]) -> Option<u64> {
    let (&least, &most) = costs.iter().minmax().into_option().filter(|(least, _)| **least > 0)?;
    let units = (1..=DEAREST).filter(|parts| least % parts == 0).map(|parts| least / parts);
    units.take_while(|unit| most / unit <= DEAREST).find(|unit| costs.iter().all(|cost| cost % unit == 0))
}

impl Deepening {
    pub fn new(pieces: &Pieces, tokens: &Tokens, costs: &[u64], unit: u64, limits: &Limits) -> Result<Self, Stop> {
        let undone = pieces.moves.iter().map(Permutation::inverse).collect_vec();
        let backward = Sequences::learn(&undone, costs, !tokens.banned.is_empty());
        let table = Table::new(tokens, costs.iter().map(|cost| cost / unit).collect(), backward, limits)?;
        Ok(Self { table, endings: OnceLock::new(), unit, searched: 0.0 })
    }

    /// Raises the proof's bound until a solution is found or its nodes would pass `budget`.
    pub fn search(
        &mut self,
        (tokens, sequences): (&Tokens, &Sequences),
        start: &[Spot],
        proof: &mut Proof,
        budget: u64,
        limits: &Limits,
    ) -> Result<Outcome, Stop> {
        proof.lower_bound = proof.lower_bound.next_multiple_of(self.unit);
        while proof.lower_bound / self.unit <= DEEPEST {
            let bound = proof.lower_bound / self.unit;
            if bound > self.table.depth() && self.table.is_complete() {
                return Ok(Outcome::Unsolvable);
            }
            let leaves = self.tree(tokens, sequences).size([(0, bound, 1.0)]);
            let affordable = |work: f64| proof.nodes as f64 + work <= budget as f64;
            let growth = (bound > self.table.depth()).then(|| self.table.growth(tokens, limits.memory)).flatten();
            if let Some(growth) =
                growth.filter(|growth| growth.work <= leaves + self.searched + 64.0 && affordable(growth.work))
            {
                let doing = format!("listing the positions {} from the goal", (self.table.depth() + 1) * self.unit);
                limits.report(Progress { doing: &doing, nodes: proof.nodes, fraction: None });
                self.table.grow(tokens, growth, limits)?;
                proof.nodes += growth.work as u64;
                self.searched = 0.0;
                continue;
            }
            if !affordable(leaves) {
                break;
            }
            let before = proof.nodes;
            let found = self.round((tokens, sequences), start, bound, leaves, proof, limits)?;
            self.searched += (proof.nodes - before) as f64;
            if let Some(word) = found {
                return Ok(Outcome::Solved(word));
            }
            proof.lower_bound += self.unit;
        }
        Ok(Outcome::Unfinished)
    }

    fn tree<'a>(&'a self, tokens: &'a Tokens, sequences: &'a Sequences) -> Tree<'a> {
        let Table { costs, fingerprints, .. } = &self.table;
        let endings =
            self.endings.get_or_init(|| Endings::new(&tokens.forward, costs, sequences, !tokens.banned.is_empty()));
        Tree { tokens, moves: &tokens.forward, costs, endings, sequences, fingerprints, horizon: self.table.depth() }
    }

    /// Looks for a solution of exactly `bound` steps, knowing that none has fewer.
    fn round(
        &self,
        (tokens, sequences): (&Tokens, &Sequences),
        start: &[Spot],
        bound: u64,
        leaves: f64,
        proof: &mut Proof,
        limits: &Limits,
    ) -> Result<Option<Word>, Stop> {
        limits.check()?;
        let (table, tree) = (&self.table, self.tree(tokens, sequences));
        if bound <= table.depth() {
            return Ok(table.descend(tokens, start, bound));
        }
        let tasks = tasks(tree, start, bound, (leaves / LEAVES_FOR_EACH_TASK).min(MOST_TASKS) as usize);
        let doing = format!("no solution costs less than {}", proof.lower_bound);
        let mut finished = 0;
        let outcome = parallel::in_order(
            limits,
            tasks.len(),
            || (),
            |(), number, outbox| {
                let Task { prefix, position, edge, left } = &tasks[number];
                let abandoned = || outbox.is_closed();
                let mut walk = Walk::new(
                    tree,
                    Probing {
                        tokens,
                        table,
                        endings: tree.endings,
                        position,
                        limits,
                        abandoned: &abandoned,
                        nodes: 0,
                        batches: 0,
                    },
                );
                let outcome = walk.begin(position, edge.action, edge.context, *left).break_value();
                let outcome = outcome.or_else(|| walk.flush().break_value());
                let nodes = walk.visitor.nodes;
                outbox.send((nodes, outcome.map(|ending| ending.map(|rest| [&prefix[..], &rest].concat()))));
            },
            |(nodes, outcome)| {
                (proof.nodes, finished) = (proof.nodes + nodes, finished + 1);
                let fraction = Some(f64::from(finished) / tasks.len() as f64);
                limits.report(Progress { doing: &doing, nodes: proof.nodes, fraction });
                outcome.map_or(ControlFlow::Continue(()), ControlFlow::Break)
            },
        );
        outcome.break_value().transpose()
    }
}

/// Splits the tree into at least `wanted` parts, if it has so many, in the order of the moves.
fn tasks(tree: Tree<'_>, start: &[Spot], bound: u64, wanted: usize) -> Vec<Task> {
    let below = |prefix: Word, position: Vec<Spot>, context: u32, left: u64| {
        let edges = tree.sequences.edges[context as usize].iter();
        edges.map(move |&edge| Task { prefix: prefix.clone(), position: position.clone(), edge, left })
    };
    let left_after = |task: &Task| {
        let left = task.left.checked_sub(tree.costs[task.edge.action as usize])?;
        (left > tree.horizon && tree.tokens.permits(&task.position, &tree.moves[task.edge.action as usize]))
            .then_some(left)
    };
    let mut tasks = below(Word::new(), start.to_vec(), 0, bound).collect_vec();
    while tasks.len() < wanted && tasks.iter().any(|task| left_after(task).is_some()) {
        for task in std::mem::take(&mut tasks) {
            let Some(left) = left_after(&task) else {
                tasks.push(task);
                continue;
            };
            let position = applied(&task.position, &tree.moves[task.edge.action as usize]).collect();
            tasks.extend(below([&task.prefix[..], &[task.edge.action]].concat(), position, task.edge.context, left));
        }
    }
    tasks
}

struct Probing<'a> {
    tokens: &'a Tokens,
    table: &'a Table,
    endings: &'a Endings,
    position: &'a [Spot],
    limits: &'a Limits,
    abandoned: &'a dyn Fn() -> bool,
    nodes: u64,
    batches: u64,
}

impl Visitor for Probing<'_> {
    type Outcome = Result<Word, Stop>;
    const TRAILS: bool = true;

    fn prefetch(&self, leaf: &Leaf) {
        self.table.filters[leaf.left as usize].prefetch(leaf.fingerprint);
    }

    fn visit(&mut self, leaves: &[Leaf], trail: &[Action]) -> ControlFlow<Self::Outcome> {
        self.nodes += leaves.len() as u64;
        for leaf in leaves.iter().filter(|leaf| self.table.filters[leaf.left as usize].may_hold(leaf.fingerprint)) {
            let (word, mut position) = (leaf.word(trail, self.endings), self.position.to_vec());
            for &action in &word {
                position.iter_mut().for_each(|spot| *spot = self.tokens.forward[action as usize][*spot as usize]);
            }
            if let Some(rest) = self.table.descend(self.tokens, &position, leaf.left.into()) {
                return ControlFlow::Break(Ok([word, rest].concat()));
            }
        }
        self.batches += 1;
        if self.batches.is_multiple_of(64) {
            // Nobody reads the outcome of an abandoned task.
            let stop = if (self.abandoned)() { Some(Stop::Interrupted) } else { self.limits.check().err() };
            if let Some(stop) = stop {
                return ControlFlow::Break(Err(stop));
            }
        }
        ControlFlow::Continue(())
    }
}
