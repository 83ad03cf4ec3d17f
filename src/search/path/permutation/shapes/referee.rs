//! Plays moves by the rules, and tells shapes apart.

use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rustc_hash::FxHasher;

use super::super::sequences::{Action, Word};
use super::blocks::Blocks;
use crate::analysis::group::Permutation;
use crate::analysis::pieces::{Colouring, PermutationPuzzle, moved, writes};
use crate::ir::{Evaluator, ExprId, PlaceId, Rules, State};

/// To judge a move takes about this much work, and to make one this much.
const WORK_TO_JUDGE: u64 = 4;
const WORK_TO_MAKE: u64 = 60;
/// The moves that show which pieces are joined.
const TRIAL: usize = 4000;

pub struct Referee<'a> {
    rules: &'a Rules,
    moves: Vec<Permutation>,
    evaluator: Evaluator<'a>,
    judge: Evaluator<'a>,
    /// For each move, whether each other commutes with it.
    commute: Vec<Vec<bool>>,
    blocks: Blocks,
}

/// One position in two forms: for the rules, and for the group.
#[derive(Clone, PartialEq, Eq)]
pub struct Position {
    state: State,
    colouring: Colouring,
}

impl Position {
    pub fn new(puzzle: &PermutationPuzzle<'_>, colouring: &Colouring) -> Self {
        Self { state: puzzle.state(colouring), colouring: colouring.clone() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.state[..]) + size_of_val(&self.colouring[..])
    }
}

impl<'a> Referee<'a> {
    pub fn new(puzzle: &PermutationPuzzle<'a>) -> Self {
        let PermutationPuzzle { rules, pieces, start, .. } = puzzle;
        let commute = |one: &Permutation| pieces.moves.iter().map(|other| one.commutes_with(other)).collect();
        let mut referee = Self {
            rules,
            moves: pieces.moves.clone(),
            evaluator: Evaluator::new(&rules.exprs),
            judge: Evaluator::new(&rules.exprs),
            commute: pieces.moves.iter().map(commute).collect(),
            blocks: Blocks::default(),
        };
        let trial = referee.wander(&puzzle.state(start), TRIAL, |_| ());
        referee.blocks = Blocks::new(pieces, start, &trial);
        referee
    }

    /// Each legal move, and where it leads.
    pub fn neighbours(&mut self, position: &Position) -> Vec<(Action, Position)> {
        self.evaluator.load(&position.state);
        (0..self.moves.len() as Action).filter_map(|action| Some((action, self.next(position, action)?))).collect()
    }

    /// `None` if a move is illegal.
    pub fn play(&mut self, position: &Position, word: &[Action]) -> Option<Position> {
        word.iter().try_fold(position.clone(), |position, &action| {
            self.evaluator.load(&position.state);
            self.next(&position, action)
        })
    }

    /// A hash of where the blocks lie, and of the moves that are legal at each step of a walk. Positions of one shape share it,
    /// and the longer the walk the less likely others are to.
    pub fn signature(&mut self, position: &Position, steps: usize) -> u64 {
        let mut hasher = FxHasher::default();
        self.blocks.layout(&position.colouring).hash(&mut hasher);
        self.wander(&position.state, steps, |legal| legal.hash(&mut hasher));
        hasher.finish()
    }

    /// Of making a neighbour and its signature.
    pub fn work(&self, steps: usize) -> u64 {
        WORK_TO_MAKE + steps as u64 * (WORK_TO_MAKE + self.moves.len() as u64 * WORK_TO_JUDGE)
    }

    /// A walk whose choices depend only on which moves are legal. `see` is shown those at each step.
    fn wander(&mut self, state: &[u16], steps: usize, mut see: impl FnMut(&[Action])) -> Word {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut word = Word::new();
        let mut legal = Vec::new();
        self.evaluator.load(state);
        for _ in 0..steps {
            legal.clear();
            legal.extend((0..self.moves.len() as Action).filter(|&action| self.is_legal(action)));
            see(&legal);
            // A move that commutes with the last shows little that is new.
            let is_fresh =
                |action: &&Action| word.last().is_none_or(|&last| !self.commute[last as usize][**action as usize]);
            let fresh = legal.iter().filter(is_fresh).collect_vec();
            let Some(&action) = rng.choice(fresh).or_else(|| rng.choice(&legal)) else { break };
            let next = self.after(action).expect("it is legal");
            self.evaluator.load(&next);
            word.push(action);
        }
        word
    }

    /// The position must be loaded.
    fn next(&mut self, position: &Position, action: Action) -> Option<Position> {
        Some(Position {
            state: self.after(action)?,
            colouring: moved(&position.colouring, &self.moves[action as usize]),
        })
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
