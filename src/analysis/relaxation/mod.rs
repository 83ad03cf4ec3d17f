//! The relaxation in which nothing is undone: a place that has held a value keeps it, beside any that it gets later.
//!
//! What is left of the puzzle is *propositions*, and *operators* that each need some and give others. A solution of the puzzle
//! solves this too at the same cost, so a bound for this is a bound for the puzzle. It says most where nothing travels: where
//! one thing must be done before another can be.

mod build;
mod estimate;
mod landmarks;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::group::Pairs;

/// A fact "this place holds this value", or something that follows from those.
type Proposition = u32;
type OperatorId = u32;

/// One that always holds, and the one that is wanted.
const TRUTH: Proposition = 0;
const GOAL: Proposition = 1;
const UNREACHED: u32 = u32::MAX;

pub struct Relaxation {
    pairs: Pairs,
    /// The proposition of each pair of a place and a value, unless nothing needs it.
    facts: Vec<Option<Proposition>>,
    operators: Vec<Operator>,
    /// For each proposition: the operators that need it, and those that give it.
    users: Vec<Box<[OperatorId]>>,
    givers: Vec<Box<[OperatorId]>>,

    /// How many propositions the operators name in all, which is about the work of one pass.
    pub size: usize,
}

struct Operator {
    /// Never empty, and without repeats.
    needs: Box<[Proposition]>,
    gives: Box<[Proposition]>,
    cost: u32,
}

#[derive(Default)]
pub struct Workspace {
    /// For each proposition: what it costs, and the operator that gives it at that.
    costs: Vec<u32>,
    supporters: Vec<OperatorId>,
    marks: Vec<u8>,
    progress: Vec<Progress>,
    /// The propositions of the present cost, and the dearer ones, each below its cost in one word.
    ready: Vec<Proposition>,
    later: BinaryHeap<Reverse<u64>>,
    stack: Vec<Proposition>,
    chosen: Vec<OperatorId>,
    /// How many passes over the relaxation have been made.
    pub passes: u64,
}

/// Of one operator.
#[derive(Clone, Copy)]
struct Progress {
    /// What is left of its own cost.
    cost: u32,
    awaited: u32,
    /// The sum of the costs of what it needs, and the one of those that came last.
    sum: u32,
    dearest: Proposition,
}

impl Relaxation {
    fn holding<'h>(&'h self, state: &'h [u16]) -> impl Iterator<Item = Proposition> + 'h {
        let facts =
            state.iter().zip(0..).filter_map(|(&value, place)| self.facts[self.pairs.point(place, value) as usize]);
        facts.chain([TRUTH])
    }

    fn begin(&self, workspace: &mut Workspace) {
        workspace.progress.clear();
        let progress = |operator: &Operator| Progress { cost: operator.cost, awaited: 0, sum: 0, dearest: 0 };
        workspace.progress.extend(self.operators.iter().map(progress));
    }

    /// Prices every proposition, cheapest first. An operator's needs cost their sum, or else as much as the dearest.
    fn spread(&self, state: &[u16], adds_needs: bool, workspace: &mut Workspace) {
        let Workspace { costs, supporters, progress, ready, later, passes, .. } = workspace;
        *passes += 1;
        costs.clear();
        costs.resize(self.users.len(), UNREACHED);
        supporters.resize(self.users.len(), 0);
        progress
            .iter_mut()
            .zip(&self.operators)
            .for_each(|(progress, operator)| progress.awaited = operator.needs.len() as u32);
        ready.extend(self.holding(state).inspect(|&proposition| costs[proposition as usize] = 0));
        while let Some(proposition) = ready.pop().or_else(|| next_due(later, costs)) {
            let present = costs[proposition as usize];
            for &user in &self.users[proposition as usize] {
                let progress = &mut progress[user as usize];
                progress.awaited -= 1;
                progress.sum = progress.sum.saturating_add(present);
                if progress.awaited > 0 {
                    continue;
                }
                progress.dearest = proposition;
                let cost =
                    progress.cost.saturating_add(if adds_needs { progress.sum } else { present }).min(UNREACHED - 1);
                for &given in &self.operators[user as usize].gives {
                    if cost < costs[given as usize] {
                        costs[given as usize] = cost;
                        supporters[given as usize] = user;
                        if cost == present {
                            ready.push(given)
                        } else {
                            later.push(Reverse(u64::from(cost) << 32 | u64::from(given)))
                        }
                    }
                }
            }
        }
    }
}

fn next_due(later: &mut BinaryHeap<Reverse<u64>>, costs: &[u32]) -> Option<Proposition> {
    let mut queued = std::iter::from_fn(|| later.pop()).map(|Reverse(word)| ((word >> 32) as u32, word as Proposition));
    queued.find(|&(cost, proposition)| costs[proposition as usize] == cost).map(|(_, proposition)| proposition)
}
