//! A good solution of any puzzle: best-first search on how much of the goal is unmet, then short cuts.
//!
//! It keeps every state that it sees, so it finds a solution if there is one and memory lasts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::breadth::{Breadth, Ending, route, table_allowance};
use super::kernel::{Direction, Kernel, Key, Program, Scratch};
use crate::analysis::goals;
use crate::ir::{Expr, ExprId, Exprs, Nary, Turn};
use crate::limits::{Limits, Progress, Stop};
use crate::search::Halt;

/// States that may be made in looking for short cuts.
const SHORT_CUT_NODES: usize = 1 << 20;

pub struct Greedy {
    /// Each state, with the number of the one that it was first made from.
    seen: IndexMap<Key, u32, FxBuildHasher>,
    /// What is unmet in each state that waits, and its number.
    waiting: BinaryHeap<Reverse<(i64, u32)>>,
    unmet: Program,
    pub solution: Option<Vec<Turn>>,
    pub nodes: u64,
}

impl Greedy {
    pub fn new(search: &Breadth) -> Self {
        let rules = search.kernel.rules;
        let mut exprs = rules.exprs.clone();
        let unmet = unmet(&mut exprs, goals::condition(rules).unwrap_or(ExprId::TRUE));
        Self {
            seen: IndexMap::from_iter([(search.kernel.key(Some(&search.start), &mut Scratch::default()), 0)]),
            waiting: BinaryHeap::from([Reverse((0, 0))]),
            unmet: Program::new(&exprs, &[unmet]),
            solution: None,
            nodes: 0,
        }
    }

    /// Goes on until it has a solution or has seen every state, which both settle it. It ends its solution through
    /// the backward table of `search`, whose start must not be a goal.
    pub fn run(&mut self, search: &Breadth, budget: u64, limits: &Limits) -> Result<Ending, Halt> {
        let kernel = &search.kernel;
        let (mut scratch, mut made, mut state, mut registers) =
            (Scratch::default(), Vec::new(), Vec::new(), Vec::new());
        // While the table and the heap grow, the old and the new are both held.
        let most_states = (table_allowance(limits) / 2 / (160 + 4 * kernel.layout.words)).min(u32::MAX as usize / 2);
        let weight = kernel.weight + self.unmet.len() as u64 / 64;
        for step in 0u64.. {
            if self.nodes.saturating_mul(weight) >= budget {
                return Ok(Ending::OutOfBudget);
            }
            let checked = if step % 64 == 0 { limits.check() } else { Ok(()) };
            if self.seen.len() > most_states || checked == Err(Stop::Memory) {
                return Ok(Ending::OutOfRoom);
            }
            checked?;
            if step % 65_536 == 0 {
                limits.report(Progress { doing: "looking for any solution", nodes: self.nodes, fraction: None });
            }
            let Some(Reverse((_, parent))) = self.waiting.pop() else { break };
            made.clear();
            for class in 0..kernel.costs.len() {
                let key = &self.seen.keys()[parent as usize];
                if kernel.expand(Direction::Forward, class, key, &mut scratch, &mut made).is_some() {
                    return Err(route::fault(
                        kernel,
                        &search.start,
                        &shorten(kernel, self.chain(parent), limits)?,
                        limits,
                    ));
                }
            }
            for key in made.chunks_exact(kernel.layout.words) {
                self.nodes += 1;
                let number = self.seen.len() as u32;
                let indexmap::map::Entry::Vacant(slot) = self.seen.entry(key.into()) else { continue };
                slot.insert(parent);
                if search.target().cost_from(kernel, key, &mut scratch).is_some() {
                    let chain = shorten(kernel, search.lead_out(self.chain(number))?, limits)?;
                    self.solution = Some(route::solution(kernel, &search.start, &chain, limits)?);
                    return Ok(Ending::Settled);
                }
                kernel.layout.unpack(key, &mut state);
                self.waiting.extend(self.unmet.run(&state, &mut registers).map(|unmet| Reverse((unmet, number))));
            }
        }
        Ok(Ending::Settled)
    }

    fn chain(&self, last: u32) -> Vec<Key> {
        let numbers = std::iter::successors(Some(last), |&number| (number > 0).then(|| self.seen[number as usize]));
        numbers.map(|number| self.seen.keys()[number as usize].clone()).collect_vec().into_iter().rev().collect()
    }
}

/// The cheapest way from the first key of a chain to its last, among the states near the chain.
fn shorten(kernel: &Kernel, chain: Vec<Key>, limits: &Limits) -> Result<Vec<Key>, Stop> {
    let (mut scratch, mut made) = (Scratch::default(), Vec::new());
    let mut neighbours = |key: &Key, visit: &mut dyn FnMut(&[u32], u64)| {
        for (class, &cost) in kernel.costs.iter().enumerate() {
            made.clear();
            kernel.expand(Direction::Forward, class, key, &mut scratch, &mut made);
            made.chunks_exact(key.len()).for_each(|next| visit(next, cost));
        }
    };
    // For each state: the least cost seen, and the state before it.
    const UNREACHED: (u64, usize) = (u64::MAX, 0);
    let mut near: IndexMap<Key, _, FxBuildHasher> = chain.iter().map(|key| (key.clone(), UNREACHED)).collect();
    let last = near.get_index_of(&chain[chain.len() - 1]).expect("it was just added");
    let allowance = (SHORT_CUT_NODES / kernel.weight as usize).min(limits.memory / 4096);
    let (mut next, mut nodes) = (0, 0);
    while let Some(key) = near.get_index(next).filter(|_| nodes < allowance).map(|(key, _)| key.clone()) {
        limits.check()?;
        neighbours(&key, &mut |key, _| {
            near.insert(key.into(), UNREACHED);
            nodes += 1;
        });
        next += 1;
    }
    near[0] = (0, 0);
    let mut waiting = BinaryHeap::from([Reverse((0u64, 0))]);
    while let Some(Reverse((spent, number))) = waiting.pop().filter(|next| next.0.1 != last) {
        if spent == near[number].0 {
            limits.check()?;
            neighbours(&near.keys()[number].clone(), &mut |key, cost| {
                let cost = spent.saturating_add(cost).min(u64::MAX - 1);
                if let Some((next, _, best)) = near.get_full_mut(key).filter(|(_, _, best)| cost < best.0) {
                    *best = (cost, number);
                    waiting.push(Reverse((cost, next)));
                }
            });
        }
    }
    let numbers = std::iter::successors(Some(last), |&number| (number > 0).then(|| near[number].1));
    Ok(numbers.map(|number| near.keys()[number].clone()).collect_vec().into_iter().rev().collect())
}

/// An expression that is 0 where the condition holds, and larger the further it is from holding.
fn unmet(exprs: &mut Exprs, condition: ExprId) -> ExprId {
    let mut measures = FxHashMap::default();
    let mut parts = FxHashSet::from_iter([condition]);
    let order = exprs.reachable([condition]);
    for &id in order.iter().rev() {
        if let (true, Expr::Nary(Nary::And | Nary::Or, operands)) = (parts.contains(&id), &exprs[id]) {
            parts.extend(operands.iter().copied());
        }
    }
    for id in order.into_iter().filter(|id| parts.contains(id)) {
        let measure = match exprs[id].clone() {
            Expr::Nary(Nary::And, operands) => exprs.nary(Nary::Sum, operands.iter().map(|part| measures[part])),
            Expr::Nary(Nary::Or, operands) => exprs.nary(Nary::Min, operands.iter().map(|part| measures[part])),
            // A count is nearer to being right the less it is out by.
            Expr::Table(operand, table) if !matches!(exprs[operand], Expr::Place(_)) && exprs.is_small(id) => {
                let right = table.iter().positions(|&holds| holds != 0).collect_vec();
                let out_by = |at: usize| right.iter().map(|other| other.abs_diff(at) as i64).min().unwrap_or(0);
                exprs.table(operand, &(0..table.len()).map(out_by).collect_vec())
            }
            _ => exprs.not(id),
        };
        measures.insert(id, measure);
    }
    measures[&condition]
}
