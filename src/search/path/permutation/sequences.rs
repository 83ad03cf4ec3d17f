//! Learns which short sequences of moves are redundant, by listing them and comparing their effects.
//!
//! A sequence is dropped if an earlier one, in order of length and then of the moves, has the same effect for no more
//! cost. What is left is the language of an automaton, whose state (a *context*) is the last few moves.
//!
//! On a cube `R R` is dropped, as `R2` does the same, and `D U` because `U D` came first. So after `D` the automaton
//! offers no turn of either face.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::group::Permutation;
use crate::analysis::pieces::{Colouring, moved};

/// No round of the listing tries more sequences than this, but for the first two.
const MOST_TRIED: usize = 20_000;
const MOST_PAIR_ENTRIES: usize = 1 << 24;
const LONGEST: usize = 16;
/// How long a stretch of a solution is compared with the short sequences.
const WINDOW: usize = 24;

/// Indexes the puzzle's moves.
pub type Action = u16;
pub type Word = Vec<Action>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge {
    pub action: Action,
    pub context: u32,
}

pub struct Sequences {
    /// For each context, the moves worth trying. The empty sequence has context 0.
    pub edges: Vec<Vec<Edge>>,
    /// For each move, those that may follow it on a cheapest route, whatever came before.
    pub after: Vec<Vec<Action>>,
    /// The cheapest known sequence for each effect.
    short: FxHashMap<Permutation, (u64, Word)>,
}

impl Sequences {
    /// Where some states are `forbidden`, a sequence can only give way to one that passes through none.
    pub fn learn(moves: &[Permutation], costs: &[u64], forbidden: bool) -> Self {
        let identity = Permutation::identity(moves[0].len());
        let pairs_fit = moves.len() * moves.len() * identity.len() <= MOST_PAIR_ENTRIES;
        let mut short = FxHashMap::from_iter([(identity.clone(), (0u64, Word::new()))]);
        let mut edges: Vec<Vec<Edge>> = vec![Vec::new()];
        // Each sequence of the latest length: its context, that of all but its first move, its effect, cost and moves.
        let mut round = vec![(0, 0, identity, 0u64, Word::new())];
        for length in 1..=LONGEST {
            let mut longer = Vec::new();
            for (context, tail, effect, cost, word) in &round {
                let every = (0..moves.len() as Action).map(|action| Edge { action, context: 0 });
                let offered = if length == 1 { every.collect() } else { edges[*tail as usize].clone() };
                for Edge { action, context: tail } in offered {
                    let effect = effect.then(&moves[action as usize]);
                    let cost = cost.saturating_add(costs[action as usize]);
                    if short.get(&effect).is_some_and(|known| known.0 <= cost) {
                        continue;
                    }
                    let word = [word, &[action][..]].concat();
                    if length == 1 || !forbidden {
                        short.insert(effect.clone(), (cost, word.clone()));
                    }
                    let next = edges.len() as u32;
                    edges[*context as usize].push(Edge { action, context: next });
                    edges.push(Vec::new());
                    longer.push((next, tail, effect, cost, word));
                }
            }
            round = longer;
            if if length == 1 { !pairs_fit } else { round.len() * moves.len() > MOST_TRIED } {
                break;
            }
        }
        // The longest sequences forget their first move.
        let kept = edges.len() - round.len();
        edges.truncate(kept);
        for edge in edges.iter_mut().flatten().filter(|edge| edge.context as usize >= kept) {
            edge.context = round[edge.context as usize - kept].1;
        }

        let may_follow = |first: usize, second: usize| {
            let known = pairs_fit.then(|| short.get(&moves[first].then(&moves[second]))).flatten();
            known.is_none_or(|known| known.0 >= costs[first].saturating_add(costs[second]))
        };
        let followers = |first| {
            edges[0].iter().map(|edge| edge.action).filter(|&second| may_follow(first, second as usize)).collect()
        };
        let after = (0..moves.len()).map(followers).collect();
        Self { edges: minimised(&edges), after, short }
    }

    /// The context after just this move, which must be one that `edges[0]` lists.
    pub fn context_after(&self, action: Action) -> u32 {
        self.edges[0][self.edges[0].partition_point(|edge| edge.action < action)].context
    }

    pub fn shortest(&self, effect: &Permutation) -> Option<&Word> {
        self.short.get(effect).map(|known| &known.1)
    }

    /// The same effect, with every stretch that is known to have a better spelling replaced.
    pub fn shorten(&self, moves: &[Permutation], costs: &[u64], word: &[Action]) -> Word {
        let weight = |word: &[Action]| (cost(costs, word), word.len());
        let commute = |a: Action, b: Action| moves[a as usize].commutes_with(&moves[b as usize]);
        let mut done = Word::new();
        let mut waiting = word.iter().rev().copied().collect_vec();
        'next: while let Some(action) = waiting.pop() {
            done.push(action);
            let mut effect = moves[action as usize].clone();
            for first in (done.len().saturating_sub(WINDOW)..done.len()).rev() {
                if first + 1 < done.len() {
                    effect = moves[done[first] as usize].then(&effect);
                }
                if let Some(better) = self.shortest(&effect).filter(|better| weight(better) < weight(&done[first..])) {
                    done.truncate(first);
                    waiting.extend(better.iter().rev());
                    continue 'next;
                }
            }
            // The new move may slide back past any that it commutes with, to meet one that it cancels.
            for first in (0..done.len() - 1).rev().take_while(|&first| commute(done[first], action)).collect_vec() {
                let both = moves[done[first] as usize].then(&moves[action as usize]);
                if let Some(better) =
                    self.shortest(&both).filter(|better| weight(better) < weight(&[done[first], action]))
                {
                    done.pop();
                    waiting.extend(done.drain(first..).skip(1).rev());
                    waiting.extend(better.iter().rev());
                    continue 'next;
                }
            }
        }
        done
    }
}

/// Merges the contexts that allow the same sequences, which leaves few enough to stay in the cache.
fn minimised(edges: &[Vec<Edge>]) -> Vec<Vec<Edge>> {
    let (mut classes, mut count) = (vec![0; edges.len()], 1);
    loop {
        let mut distinct = IndexSet::<Vec<Edge>, FxBuildHasher>::default();
        let renamed = |edges: &Vec<Edge>| {
            edges.iter().map(|edge| Edge { context: classes[edge.context as usize], ..*edge }).collect()
        };
        let finer = edges.iter().map(|edges| distinct.insert_full(renamed(edges)).0 as u32).collect();
        if distinct.len() == count {
            return distinct.into_iter().collect();
        }
        (classes, count) = (finer, distinct.len());
    }
}

pub fn cost(costs: &[u64], word: &[Action]) -> u64 {
    word.iter().fold(0, |total, &action| total.saturating_add(costs[action as usize]))
}

pub fn effect(moves: &[Permutation], word: &[Action]) -> Permutation {
    let mut effect = Permutation::identity(moves[0].len());
    word.iter().for_each(|&action| effect.follow_with(&moves[action as usize]));
    effect
}

/// The first of the moves that undoes this one.
pub fn undoing(moves: &[Permutation], action: &Permutation) -> Option<Action> {
    let inverse = action.inverse();
    Some(moves.iter().position(|other| *other == inverse)? as Action)
}

/// Stops at the first goal, and leaves out every stretch that comes back to where it began.
pub fn without_detours(moves: &[Permutation], start: &Colouring, goals: &[Colouring], word: &[Action]) -> Word {
    let mut trail = vec![start.clone()];
    let mut seen = FxHashMap::from_iter([(start.clone(), 0)]);
    let mut kept = Word::new();
    for &action in word {
        if goals.contains(&trail[kept.len()]) {
            break;
        }
        let next = moved(&trail[kept.len()], &moves[action as usize]);
        if let Some(&length) = seen.get(&next) {
            kept.truncate(length);
            for left in trail.drain(length + 1..) {
                seen.remove(&left);
            }
        } else {
            kept.push(action);
            seen.insert(next.clone(), kept.len());
            trail.push(next);
        }
    }
    kept
}
