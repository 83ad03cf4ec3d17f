//! Lower bounds for a set that come of counting its cases.

use itertools::Itertools;

use super::Aim;
use crate::ir::Goal;
use crate::limits::Stop;
use crate::search::belief::bounds::capacities::{Capacities, Fork, even_huffman, huffman};
use crate::search::belief::game::Game;

pub struct Floors {
    pub capacities: Capacities,
    pub weights: Vec<u64>,
    pub cases: Cases,
    /// If each item is a case and weighs 1: the floor of the total cost for each size of set.
    totals: Option<Vec<u64>>,
    arity: usize,
}

/// What must be told apart.
pub enum Cases {
    /// Each item, which only a move can end.
    Items,
    /// The items that do not meet `goal certain`, which this says of each.
    Unmet(Vec<bool>),
    /// The answer of each item, and whether they all differ.
    Answers(Vec<u32>, bool),
}

/// A move loses at least its price, `each` for each item that it does not end, and `step` for each unit of waste.
pub struct Rates {
    pub sizes: [u32; 2],
    pub each: u64,
    pub step: u64,
}

impl Floors {
    pub fn new(game: &mut Game, weights: Vec<u64>, forks: Vec<Fork>) -> Result<Self, Stop> {
        let verdicts = &game.arena.states.verdicts;
        let cases = match game.arena.rules.goal {
            Goal::Bell(_) => Cases::Items,
            Goal::Certain(_) => Cases::Unmet(verdicts.iter().map(|&verdict| verdict == 0).collect()),
            Goal::Known(_) => Cases::Answers(verdicts.clone(), game.arena.states.answers.len() == verdicts.len()),
        };
        let has_leaves = matches!(cases, Cases::Answers(..));
        let arity = forks.iter().map(|fork| fork.parts.len() + fork.ended as usize).max().unwrap_or(0).max(2);
        let capacities = Capacities::new(game, vec![has_leaves.into()], &[weights.len() as u64], forks)?;
        let totals = (cases.are_items() && weights.iter().all(|&weight| weight == 1)).then(|| {
            let by_leaves = |size| if has_leaves { capacities.unit * even_huffman(size, arity as u64) } else { 0 };
            (0..)
                .zip(capacities.even_totals(0, weights.len()))
                .map(|(size, total)| total.max(by_leaves(size)))
                .collect()
        });
        Ok(Self { capacities, weights, cases, totals, arity })
    }

    #[inline]
    pub fn is_won(&self, set: &[u32]) -> bool {
        match &self.cases {
            Cases::Items => false,
            Cases::Unmet(is_unmet) => !set.iter().any(|&item| is_unmet[item as usize]),
            Cases::Answers(answers, _) => set.iter().map(|&item| answers[item as usize]).all_equal(),
        }
    }

    #[inline]
    pub fn weight(&self, set: &[u32]) -> u64 {
        if self.totals.is_some() { set.len() as u64 } else { set.iter().map(|&item| self.weights[item as usize]).sum() }
    }

    /// The floor as a function of the size, if that is all that it reads.
    #[inline]
    pub fn by_size(&self, aim: Aim) -> Option<impl Fn(usize) -> u64> {
        let totals = self.totals.as_ref()?;
        let capacity = if let Aim::Within(left) = aim { Some(self.capacities.within(0, left)) } else { None };
        Some(move |size: usize| capacity.map_or(totals[size], |capacity| (size as u64).saturating_sub(capacity)))
    }

    #[inline]
    pub fn of(&self, set: &[u32], aim: Aim) -> u64 {
        self.by_size(aim).map_or_else(|| self.by_weights(set, aim), |floor| floor(set.len()))
    }

    /// The least cost in the worst case.
    pub fn worst(&self, set: &[u32]) -> u64 {
        self.capacities.floor(0, self.case_weights(set).len() as u64).max(self.capacities.unit)
    }

    pub fn rates(&self, set: &[u32], aim: Aim) -> Rates {
        let unit = self.capacities.unit;
        let capacity = |cost| self.capacities.within(0, cost).try_into().unwrap_or(u32::MAX);
        let lightest = match self.totals {
            Some(_) => 1,
            None if self.cases.are_items() => set.iter().map(|&item| self.weights[item as usize]).min().unwrap_or(0),
            None => 0,
        };
        match aim {
            Aim::Within(left) => {
                Rates { sizes: [capacity(left.saturating_sub(unit)), u32::MAX], each: 0, step: lightest }
            }
            Aim::Average if capacity(0) == 0 => {
                Rates { sizes: [unit, 2 * unit].map(capacity), each: unit * lightest, step: unit * lightest }
            }
            Aim::Average => Rates { sizes: [0, unit].map(capacity), each: 0, step: unit * lightest },
        }
    }

    fn by_weights(&self, set: &[u32], aim: Aim) -> u64 {
        let weights = self.case_weights(set);
        let unit = self.capacities.unit;
        match aim {
            Aim::Within(left) => self.capacities.unsettled(0, &weights, left),
            Aim::Average => {
                let by_leaves = if let Cases::Answers(..) = self.cases { huffman(&weights, self.arity) } else { 0 };
                self.capacities.total(0, &weights).max(unit * by_leaves.max(self.weight(set)))
            }
        }
    }

    /// Heaviest first.
    fn case_weights(&self, set: &[u32]) -> Vec<u64> {
        let weight = |&item: &u32| self.weights[item as usize];
        let mut weights = match &self.cases {
            Cases::Items | Cases::Answers(_, true) => set.iter().map(weight).collect_vec(),
            Cases::Unmet(is_unmet) => set.iter().filter(|&&item| is_unmet[item as usize]).map(weight).collect(),
            Cases::Answers(answers, false) => {
                let answered = set.iter().map(|item| (answers[*item as usize], weight(item))).sorted_unstable();
                answered
                    .coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) })
                    .map(|case| case.1)
                    .collect()
            }
        };
        weights.sort_unstable_by(|a, b| b.cmp(a));
        weights
    }
}

impl Cases {
    fn are_items(&self) -> bool {
        matches!(self, Self::Items | Self::Answers(_, true))
    }
}
