//! Averages and chances: lists every weighted belief, and improves a policy until nothing is better, in exact fractions.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::beliefs::leaders;
use crate::crosscheck::table::{Ending, Moment, Play, Table};
use crate::meaning::tree::GoalKind;
use crate::odds::{Fraction, Question};

/// The most plays that are followed, and the most beliefs.
const BUDGET: usize = 20_000;
const MOST_BELIEFS: usize = 150;
const WON: usize = 0;

/// How likely each state is, or each node.
type Spread = BTreeMap<usize, Fraction>;
/// A cost, and where it leads.
type Arc = (u64, Spread);

/// A play from a state, of which some moments have passed.
#[derive(Clone)]
struct Thread<'a> {
    state: usize,
    play: &'a Play,
    passed: usize,
    weight: Fraction,
}

struct Process<'a> {
    table: &'a Table,
    leaders: Vec<usize>,
    /// Each with what may still be spent.
    beliefs: IndexSet<(Spread, Option<u64>), FxBuildHasher>,
    node_of_belief: Vec<usize>,
    /// By node: a belief, or a choice.
    arcs: Vec<Vec<Arc>>,
}

/// Nothing if there are too many beliefs. Within that, nothing if the puzzle is unsolvable.
pub fn solve(table: &Table, question: Question) -> Option<Option<Fraction>> {
    let mut process = Process {
        table,
        leaders: leaders(table),
        beliefs: IndexSet::default(),
        node_of_belief: Vec::new(),
        arcs: vec![Vec::new()],
    };
    let total = sum(&table.start_weights);
    let starts =
        table.starts.iter().zip(&table.start_weights).map(|((seen, state), weight)| (seen, (*state, weight / &total)));
    let mut start = Spread::new();
    for states in starts.into_group_map().into_values() {
        process.arrive(states, question.within(), &mut start);
    }
    process.list()?;
    let values = if question.is_chance() { best_chances(&process.arcs) } else { least_averages(&process.arcs) };
    Some(mean(&start, &values).filter(|value| !question.is_chance() || !value.is_zero()))
}

impl<'a> Process<'a> {
    fn list(&mut self) -> Option<()> {
        let table = self.table;
        let mut spent = 0;
        let mut next = 0;
        while let Some((belief, left)) = self.beliefs.get_index(next).cloned() {
            for (action, &cost) in
                table.costs.iter().enumerate().filter(|(_, cost)| left.is_none_or(|left| **cost <= left))
            {
                let mut threads = Vec::new();
                for (&state, weight) in &belief {
                    let plays = table.plays[state][action].iter().zip(&table.chances[state][action]);
                    threads.extend(plays.map(|(play, chance)| Thread {
                        state,
                        play,
                        passed: 0,
                        weight: weight * chance,
                    }));
                }
                spent += threads.len();
                let arc = self.follow(threads, left.map(|left| left - cost)).map(|heads| (cost, heads));
                self.arcs[self.node_of_belief[next]].extend(arc);
            }
            next += 1;
            if spent > BUDGET || self.beliefs.len() > MOST_BELIEFS {
                return None;
            }
        }
        Some(())
    }

    /// Adds the states that look alike to the player after a move.
    fn arrive(&mut self, states: Vec<(usize, Fraction)>, left: Option<u64>, heads: &mut Spread) {
        let table = self.table;
        let is_over = match table.kind {
            GoalKind::Bell => false,
            GoalKind::Certain => states.iter().all(|(state, _)| table.is_goal(*state)),
            GoalKind::Known => states.iter().map(|(state, _)| &table.answers[*state]).all_equal(),
        };
        let mut belief = Spread::new();
        for (state, weight) in states {
            if is_over || table.kind == GoalKind::Bell && table.is_goal(state) {
                *heads.entry(WON).or_default() += weight;
            } else {
                *belief.entry(self.leaders[state]).or_default() += weight;
            }
        }
        if !belief.is_empty() {
            let total = sum(belief.values());
            belief.values_mut().for_each(|weight| *weight /= &total);
            let (number, is_new) = self.beliefs.insert_full((belief, left));
            if is_new {
                self.node_of_belief.push(self.arcs.len());
                self.arcs.push(Vec::new());
            }
            *heads.entry(self.node_of_belief[number]).or_default() += total;
        }
    }

    /// Where a move or an answer leads, with the weight of its threads. Nothing if it is illegal.
    fn follow(&mut self, threads: Vec<Thread<'a>>, left: Option<u64>) -> Option<Spread> {
        let mut heads = Spread::new();
        let mut ends = BTreeMap::<_, Vec<_>>::new();
        let mut questions = BTreeMap::<_, Vec<_>>::new();
        for thread in threads {
            let rest = &thread.play.moments[thread.passed..];
            let quiet = rest.iter().take_while(|moment| !matches!(moment, Moment::Chose(..))).count();
            let seen = rest[..quiet].iter().filter(|moment| matches!(moment, Moment::Saw(_))).collect_vec();
            match (rest.get(quiet), thread.play.ending) {
                (Some(Moment::Chose(site, value)), _) => {
                    questions
                        .entry((seen, site))
                        .or_default()
                        .push((value, Thread { passed: thread.passed + quiet + 1, ..thread }));
                }
                (_, Ending::State(end)) => ends.entry(seen).or_default().push((end, thread.weight)),
                (_, Ending::Won) => *heads.entry(WON).or_default() += thread.weight,
                _ => return None,
            }
        }
        ends.into_values().for_each(|states| self.arrive(states, left, &mut heads));
        for offers in questions.into_values() {
            let past = |thread: &Thread| (thread.state, thread.play.moments[..thread.passed - 1].to_vec());
            let asked = offers.iter().map(|offer| past(&offer.1)).unique().count();
            let mut arcs = Vec::new();
            let mut weight = None;
            for (_, threads) in offers.into_iter().into_group_map().into_iter().sorted_by_key(|answer| answer.0) {
                let total = sum(threads.iter().map(|thread| &thread.weight));
                if threads.iter().map(past).unique().count() == asked
                    && let Some(heads) = self.follow(threads, left)
                {
                    arcs.push((0, heads.into_iter().map(|(node, weight)| (node, weight / &total)).collect()));
                    weight = Some(total);
                }
            }
            heads.insert(self.arcs.len(), weight?);
            self.arcs.push(arcs);
        }
        Some(heads)
    }
}

fn best_chances(arcs: &[Vec<Arc>]) -> Vec<Option<Fraction>> {
    let free = arcs.iter().map(|arcs| arcs.iter().map(|(_, heads)| (0, heads.clone())).collect()).collect_vec();
    improve(&free, Fraction::ONE, Some(Fraction::ZERO), |new, old| new > old)
}

fn least_averages(arcs: &[Vec<Arc>]) -> Vec<Option<Fraction>> {
    let chances = best_chances(arcs);
    let is_sure = |(_, heads): &&Arc| heads.keys().all(|&node| chances[node] == Some(Fraction::ONE));
    let sure = arcs.iter().map(|arcs| arcs.iter().filter(is_sure).cloned().collect()).collect_vec();
    improve(&sure, Fraction::ZERO, None, |new, old| new < old)
}

/// The first policy brings each node nearer to a win. A node that has no way to one is worth `hopeless`.
fn improve(
    arcs: &[Vec<Arc>],
    won: Fraction,
    hopeless: Option<Fraction>,
    is_better: fn(&Fraction, &Fraction) -> bool,
) -> Vec<Option<Fraction>> {
    let mut policy = BTreeMap::<usize, &Arc>::new();
    loop {
        let has_way = |(_, heads): &&Arc| heads.keys().any(|node| *node == WON || policy.contains_key(node));
        let waiting = (0..arcs.len()).filter(|node| !policy.contains_key(node));
        let found = waiting.filter_map(|node| Some((node, arcs[node].iter().find(has_way)?))).collect_vec();
        if found.is_empty() {
            break;
        }
        policy.extend(found);
    }
    loop {
        let mut values = vec![hopeless.clone(); arcs.len()];
        values[WON] = Some(won.clone());
        evaluate(&policy, &mut values);
        let mut has_changed = false;
        for (&node, taken) in &mut policy {
            let mut best = values[node].clone().expect("it has a way to win");
            for arc in &arcs[node] {
                let value = mean(&arc.1, &values).map(|rest| rest + Fraction::from(arc.0));
                if let Some(value) = value.filter(|value| is_better(value, &best)) {
                    (best, *taken, has_changed) = (value, arc, true);
                }
            }
        }
        if !has_changed {
            return values;
        }
    }
}

/// Solves the policy's equations by Gaussian elimination. The other nodes have their values.
fn evaluate(policy: &BTreeMap<usize, &Arc>, values: &mut [Option<Fraction>]) {
    let mut rows: BTreeMap<_, _> =
        policy.iter().map(|(&node, (cost, heads))| (node, (Fraction::from(*cost), heads.clone()))).collect();
    let mut solved = Vec::new();
    while let Some((node, (mut constant, mut heads))) = rows.pop_last() {
        let leaving = Fraction::ONE - heads.remove(&node).unwrap_or_default();
        constant /= &leaving;
        heads.values_mut().for_each(|share| *share /= &leaving);
        for (other_constant, other_heads) in rows.values_mut() {
            if let Some(share) = other_heads.remove(&node) {
                *other_constant += &share * &constant;
                heads.iter().for_each(|(&head, own)| *other_heads.entry(head).or_default() += &share * own);
            }
        }
        solved.push((node, constant, heads));
    }
    for (node, constant, heads) in solved.into_iter().rev() {
        values[node] = mean(&heads, values).map(|rest| rest + constant);
    }
}

fn mean(heads: &Spread, values: &[Option<Fraction>]) -> Option<Fraction> {
    heads.iter().try_fold(Fraction::ZERO, |mean, (&node, share)| Some(mean + share * values[node].as_ref()?))
}

fn sum<'f>(fractions: impl IntoIterator<Item = &'f Fraction>) -> Fraction {
    fractions.into_iter().fold(Fraction::ZERO, |sum, fraction| sum + fraction)
}
