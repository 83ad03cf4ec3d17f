//! What the player believes against fair chance: the items that are possible, and how likely each is.

use std::ops::ControlFlow;

use itertools::Itertools;

use crate::limits::Stop;
use crate::odds::{Fraction, Weight, gcd};
use crate::search::belief::answer::{self, Draft};
use crate::search::belief::game::Game;
use crate::search::belief::game::arena::{Action, BETWEEN, ENDED, KindId, Signal};
use crate::search::belief::game::chances::Outcomes;
use crate::search::belief::game::family::{self, Members};
use crate::search::belief::game::symmetry::ClassSymmetries;
use crate::search::belief::game::transitions::Part;
use crate::search::belief::set::{self, Word};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Belief {
    pub kind: KindId,
    /// What may still be spent, if that is limited.
    pub left: Option<u64>,
    pub items: Box<[u32]>,
    /// Without a common factor. There are none if they would all be 1.
    pub weights: Box<[Weight]>,
}

/// What the player believes on noticing one thing.
pub struct Branch {
    pub signal: Signal,
    pub chance: Fraction,
    pub belief: Belief,
}

impl Belief {
    /// It stands for the moment before the start, from which the starts are the outcomes.
    pub fn before_play(left: Option<u64>) -> Self {
        Self { kind: ENDED, left, items: [0].into(), weights: [].into() }
    }

    pub fn weight(&self, at: usize) -> &Weight {
        static ONE: Weight = Weight::ONE;
        self.weights.get(at).unwrap_or(&ONE)
    }

    pub fn total(&self) -> Weight {
        if self.weights.is_empty() { self.items.len().into() } else { self.weights.iter().sum() }
    }

    /// The probability of each item.
    pub fn chances(&self) -> impl Iterator<Item = Fraction> {
        let total = self.total();
        (0..self.items.len()).map(move |at| Fraction::from_parts(self.weight(at).clone().into(), total.clone()))
    }

    pub fn set(&self) -> Vec<Word> {
        set::of(self.items.iter().copied())
    }

    pub fn bytes(&self) -> usize {
        let digits: usize = self.weights.iter().map(|weight| size_of_val(weight.as_words())).sum();
        2 * size_of::<Self>() + size_of_val(&*self.items) + size_of_val(&*self.weights) + digits
    }

    /// Bayes' rule. With `tells`, the player is also told the item.
    pub fn branches(&self, outcomes: &Outcomes, cost: u64, tells: bool) -> Vec<Branch> {
        let whole = self.total() * &outcomes.scale;
        let groups = outcomes.list.chunk_by(|a, b| a.signal == b.signal && (!tells || a.item == b.item));
        let branches = groups.map(|group| {
            let signal = outcomes.signals[group[0].signal as usize];
            let (items, mut weights): (Vec<u32>, Vec<Weight>) = group
                .chunk_by(|a, b| a.item == b.item)
                .map(|same| {
                    (same[0].item, same.iter().map(|it| self.weight(it.source as usize) * &it.share).sum::<Weight>())
                })
                .unzip();
            let chance = Fraction::from_parts(weights.iter().sum::<Weight>().into(), whole.clone());
            if weights.iter().all_equal() {
                weights.clear();
            } else {
                let divisor = weights.iter().fold(weights[0].clone(), |divisor, weight| gcd(&divisor, weight));
                weights.iter_mut().for_each(|weight| *weight /= &divisor);
            }
            let left = self.left.map(|left| left - cost);
            Branch {
                signal,
                chance,
                belief: Self { kind: signal.kind, left, items: items.into(), weights: weights.into() },
            }
        });
        branches.collect()
    }
}

impl Branch {
    /// The plan for it, if it is won.
    pub fn ending(&self, game: &Game) -> Option<Draft> {
        answer::ending(game, Part { signal: self.signal, set: &self.belief.set() })
    }
}

/// The actions from some items. Of the moves of a family that `symmetries` makes alike, there is one.
pub fn actions(game: &mut Game, belief: &Belief, symmetries: &ClassSymmetries) -> Result<Vec<Action>, Stop> {
    let rules = game.arena.rules;
    let mut actions = (0..game.arena.action_count(belief.kind)).map(Action::Listed).collect_vec();
    if belief.kind != BETWEEN || rules.families.is_empty() {
        return Ok(actions);
    }
    let (which, twins) = symmetries.twins(rules, &belief.set());
    let mut members = Members::new(rules);
    for (family, which) in (0..).zip(which) {
        let flow = members.each(family, &twins[which], &mut |action| {
            actions.extend(action);
            game.spend(family::SKIP_WORK).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        flow.break_value().map_or(Ok(()), Err)?;
    }
    Ok(actions)
}
