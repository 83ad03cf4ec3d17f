//! Plays moves by the rules, and tells shapes apart by what the rules allow.

use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rustc_hash::FxHasher;

use super::super::sequences::Action;
use crate::analysis::group::Permutation;
use crate::analysis::pieces::writes;
use crate::ir::{Evaluator, ExprId, PlaceId, Rules, State};

/// To judge a move takes about this much work.
pub const WORK_FOR_A_MOVE: u64 = 4;

pub struct Referee<'a> {
    rules: &'a Rules,
    evaluator: Evaluator<'a>,
    judge: Evaluator<'a>,
    /// For each move, whether each other commutes with it.
    commute: Vec<Vec<bool>>,
}

impl<'a> Referee<'a> {
    pub fn new(rules: &'a Rules, moves: &[Permutation]) -> Self {
        let commute = |one: &Permutation| moves.iter().map(|other| one.commutes_with(other)).collect();
        let evaluator = || Evaluator::new(&rules.exprs);
        Self { rules, evaluator: evaluator(), judge: evaluator(), commute: moves.iter().map(commute).collect() }
    }

    /// Each legal move, and where it leads.
    pub fn neighbours(&mut self, state: &[u16]) -> Vec<(Action, State)> {
        self.evaluator.load(state);
        (0..self.rules.moves.len() as Action).filter_map(|action| Some((action, self.after(action)?))).collect()
    }

    /// `None` if a move is illegal.
    pub fn play(&mut self, state: &[u16], word: &[Action]) -> Option<State> {
        word.iter().try_fold(state.to_vec(), |state, &action| {
            self.evaluator.load(&state);
            self.after(action)
        })
    }

    /// A hash of the moves that are legal at each step of a walk, whose choices depend only on those. States of one shape
    /// share it, and the longer the walk the less likely others are to.
    pub fn signature(&mut self, state: &[u16], steps: usize) -> u64 {
        let mut hasher = FxHasher::default();
        let mut rng = fastrand::Rng::with_seed(0);
        let mut last: Option<Action> = None;
        let mut legal = Vec::new();
        self.evaluator.load(state);
        for _ in 0..steps {
            legal.clear();
            legal.extend((0..self.rules.moves.len() as Action).filter(|&action| self.is_legal(action)));
            legal.hash(&mut hasher);
            // A move that commutes with the last shows little that is new.
            let is_fresh = |action: &&Action| last.is_none_or(|last| !self.commute[last as usize][**action as usize]);
            let fresh = legal.iter().filter(is_fresh).collect_vec();
            last = rng.choice(fresh).or_else(|| rng.choice(&legal)).copied();
            let Some(next) = last.and_then(|action| self.after(action)) else { break };
            self.evaluator.load(&next);
        }
        hasher.finish()
    }

    fn is_legal(&mut self, action: Action) -> bool {
        if self.rules.never == ExprId::FALSE { self.writes(action).is_some() } else { self.after(action).is_some() }
    }

    fn after(&mut self, action: Action) -> Option<State> {
        let writes = self.writes(action)?;
        let next = self.evaluator.written(writes);
        self.judge.load(&next);
        (!self.judge.holds(self.rules.never)).then_some(next)
    }

    fn writes(&mut self, action: Action) -> Option<&'a [(PlaceId, ExprId)]> {
        writes(self.rules, self.rules.moves[action as usize].body, |condition| Some(self.evaluator.value(condition)))
    }
}
