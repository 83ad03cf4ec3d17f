//! What holds of the moves of any puzzle without secrets, worked out once and only when it is needed.

use std::cell::{OnceCell, RefCell};

use itertools::Itertools;

use super::cases::{Case, Cases, Effect};
use super::{cached, goals};
use crate::ir::{ExprId, PlaceId, Relabelling, Rules, State};
use crate::limits::{Limits, Stop};

const MOST_GOALS_KEPT: usize = 1024;

pub struct Facts<'a> {
    pub rules: &'a Rules,
    pub limits: &'a Limits,
    pub cases: Cases,
    /// Sets of places whose contents moves only rearrange.
    pub pools: Vec<Vec<PlaceId>>,
    inverse: OnceCell<Option<Cases>>,
    last_goals: RefCell<Option<Listing>>,
}

/// One attempt to list the goals.
struct Listing {
    contents: Vec<State>,
    most: usize,
    goals: Option<Vec<State>>,
}

impl<'a> Facts<'a> {
    pub fn new(rules: &'a Rules, limits: &'a Limits) -> Result<Self, Stop> {
        let cases = Cases::of(rules, limits)?;
        Ok(Self {
            rules,
            limits,
            pools: cases.pools(rules),
            cases,
            inverse: OnceCell::new(),
            last_goals: RefCell::new(None),
        })
    }

    /// For the same moves, with guards that say more.
    pub fn with_cases(&self, cases: Cases) -> Self {
        Self { cases, pools: self.pools.clone(), inverse: OnceCell::new(), last_goals: RefCell::new(None), ..*self }
    }

    /// The moves backwards, if they can be derived.
    pub fn inverse(&self) -> Result<Option<&Cases>, Stop> {
        Ok(cached(&self.inverse, || self.cases.inverse(self.rules, self.limits))?.as_ref())
    }

    /// Whether a move faults in some state, though perhaps in none that play reaches.
    pub fn may_fault(&self) -> bool {
        let may_trap = |case: &Case| matches!(case.effect, Effect::Trap | Effect::Unlisted);
        self.rules.broken != ExprId::FALSE || self.cases.list.iter().any(may_trap)
    }

    /// What a state has in each pool, sorted.
    pub fn contents(&self, state: &[u16]) -> Vec<State> {
        self.pools.iter().map(|pool| pool.iter().map(|&place| state[place as usize]).sorted().collect()).collect()
    }

    /// Whether a symmetry takes every state that has the start's contents to another that has.
    pub fn keeps_contents(&self, symmetry: &Relabelling, start: &[u16]) -> bool {
        let comes_from_a_pool = |pool: &Vec<PlaceId>| {
            let sources = pool.iter().map(|&place| symmetry.source[place as usize]).sorted().collect_vec();
            self.pools.binary_search(&sources).is_ok()
                && pool.iter().map(|&place| &symmetry.table[place as usize]).all_equal()
        };
        self.pools.iter().all(comes_from_a_pool) && self.contents(&symmetry.apply(start)) == self.contents(start)
    }

    /// The goals that have the same contents as `start`, unless they are more than `most`.
    pub fn goals(&self, start: &[u16], most: usize) -> Result<Option<Vec<State>>, Stop> {
        let contents = self.contents(start);
        if let Some(known) = self.last_goals.borrow().as_ref().filter(|known| known.contents == contents) {
            match &known.goals {
                Some(goals) if goals.len() <= most => return Ok(Some(goals.clone())),
                None if most > known.most => {}
                _ => return Ok(None),
            }
        }
        let goals = goals::list(self.rules, &self.pools, start, most, self.limits)?;
        if most <= MOST_GOALS_KEPT {
            self.last_goals.replace(Some(Listing { contents, most, goals: goals.clone() }));
        }
        Ok(goals)
    }
}
