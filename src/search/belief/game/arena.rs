//! The rules as a game in which moves and choices are alike.
//!
//! Wherever the player must act, what is possible is a set of *items* of one *kind*. Between moves the kind is
//! [`BETWEEN`], the items are classes of states and the actions are moves. Each `choose` of each move is a further
//! kind, whose items are unfinished plays and whose actions are the values on offer. An action takes each item to
//! some items of other kinds, each with a *signal*: all that the player notices on the way.
//!
//! Take a move that observes a coin and then lets the player choose whether to turn it. From the states {heads, tails}
//! it leaves two parts, each with its signal and one unfinished play. The actions of their kind are `false` and `true`,
//! and each leads back to a state.

use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::columns::Columns;
use super::overwrite::{Answers, Overwrite};
use super::sights::{History, Sights};
use super::states::States;
use super::traits::after_spin;
use super::walk::Scratch;
use crate::ir::{FamilyMove, LabelId, MoveId, Rules, StepId};
use crate::search::Problem;

pub type KindId = u32;
pub const BETWEEN: KindId = 0;
/// In place of a kind: the bell rang, or `win` ran.
pub const ENDED: KindId = KindId::MAX;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Indexes the menu of its kind.
    Listed(u32),
    Family(Rc<FamilyMove>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal {
    pub history: History,
    pub kind: KindId,
    /// Before an [`Overwrite`], what its places hold.
    pub held: u64,
}

/// Whether an action can be played. From a set, it is the greatest of those from its items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Legality {
    Legal,
    Illegal,
    Fault,
}

impl Legality {
    pub fn is_legal(self) -> bool {
        self == Self::Legal
    }
}

/// A kind other than [`BETWEEN`]. It has a greater number than the kind that leads to it.
pub struct Choice {
    pub site: u32,
    pub menu: Menu,
    /// A step and a state, or under an [`Overwrite`] the rest of a state's key.
    pub items: IndexSet<u64, FxBuildHasher>,
    pub family: Option<Rc<FamilyMove>>,
}

pub enum Menu {
    Labels { labels: IndexSet<LabelId, FxBuildHasher>, steps: IndexSet<StepId, FxBuildHasher> },
    Overwrite(Box<Overwrite>),
}

pub struct Arena<'a> {
    pub problem: Problem<'a>,
    pub rules: &'a Rules,
    pub states: States<'a>,
    pub sights: Sights<'a>,
    pub columns: Columns<'a>,
    /// The listed moves, but only one of those that the `secret` symmetry makes alike.
    pub moves: Vec<MoveId>,
    /// For each of `Rules::moves`, the index in `moves` of one like it.
    pub action_of_move: Vec<u32>,
    /// Indices into `moves`, with those first that the `secret` symmetry can turn into the fewest others.
    pub steadiest: Vec<u32>,
    /// Kind `n + 1`.
    pub choices: Vec<Choice>,
    /// How many items they have between them.
    pub choice_items: usize,
    pub choice_after: FxHashMap<(KindId, Action, u32), KindId>,
    pub scratch: Scratch,
}

impl<'a> Arena<'a> {
    /// With `merges`, only one of the moves that the `secret` symmetry makes alike is kept.
    pub fn new(problem: Problem<'a>, merges: bool) -> Self {
        let Problem { rules, symmetries, limits } = problem;
        let spins =
            symmetries.generators.iter().filter(|spin| Some(rules.claims[spin.claim].declaration) == symmetries.blind);
        let spins: Vec<_> = spins.filter(|_| merges).collect();
        let mut moves = Vec::new();
        let mut action_of_move = vec![u32::MAX; rules.moves.len()];
        for first in 0..rules.moves.len() as MoveId {
            if action_of_move[first as usize] != u32::MAX {
                continue;
            }
            let mut alike = vec![first];
            while let Some(next) = alike.pop() {
                if action_of_move[next as usize] == u32::MAX {
                    action_of_move[next as usize] = moves.len() as u32;
                    alike.extend(spins.iter().map(|spin| spin.moves[next as usize]));
                }
            }
            moves.push(first);
        }
        let mut alike = vec![0; moves.len()];
        action_of_move.iter().for_each(|&action| alike[action as usize] += 1);
        Self {
            steadiest: (0..moves.len() as u32).sorted_by_key(|&action| alike[action as usize]).collect(),
            problem,
            rules,
            states: States::new(rules, symmetries.blind, limits),
            sights: Sights::default(),
            columns: Columns::new(&rules.exprs),
            moves,
            action_of_move,
            choices: Vec::new(),
            choice_items: 0,
            choice_after: FxHashMap::default(),
            scratch: Scratch::default(),
        }
    }

    /// Of all but the states, which keep their own account.
    pub fn bytes(&self) -> usize {
        // A key, its hash, and its slot in the index.
        const CHOICE_ITEM_BYTES: usize = 3 * size_of::<u64>();
        let choices = size_of_val(&self.choices[..]) + self.choice_items * CHOICE_ITEM_BYTES;
        choices + self.sights.bytes() + self.columns.bytes()
    }

    pub fn has_overwrite(&self) -> bool {
        self.choices.iter().any(|choice| matches!(choice.menu, Menu::Overwrite(_)))
    }

    pub fn kind_count(&self) -> KindId {
        self.choices.len() as KindId + 1
    }

    pub fn choice(&self, kind: KindId) -> &Choice {
        &self.choices[kind as usize - 1]
    }

    pub fn item_count(&self, kind: KindId) -> u32 {
        (if kind == BETWEEN { self.states.class_count() } else { self.choice(kind).items.len() }) as u32
    }

    /// How many actions are listed.
    pub fn action_count(&self, kind: KindId) -> u32 {
        (match (kind != BETWEEN).then(|| &self.choice(kind).menu) {
            None => self.moves.len(),
            Some(Menu::Labels { labels, .. }) => labels.len(),
            Some(Menu::Overwrite(overwrite)) => overwrite.contents.len(),
        }) as u32
    }

    pub fn cost(&self, kind: KindId, action: &Action) -> u64 {
        match action {
            _ if kind != BETWEEN => 0,
            Action::Listed(index) => self.rules.moves[self.moves[*index as usize] as usize].cost,
            Action::Family(member) => self.rules.families[member.family as usize].cost,
        }
    }

    pub fn move_name(&self, action: &Action) -> String {
        match action {
            Action::Listed(index) => self.rules.moves[self.moves[*index as usize] as usize].name.clone(),
            Action::Family(member) => member.name(self.rules),
        }
    }

    /// What the player says to play this action at the choice that `signal` announced.
    pub fn answers(&self, signal: Signal, action: &Action) -> Answers {
        let &Action::Listed(index) = action else { unreachable!("choices are listed") };
        match &self.choice(signal.kind).menu {
            Menu::Labels { labels, .. } => [labels[index as usize]].into_iter().collect(),
            Menu::Overwrite(overwrite) => overwrite.answers(signal.held, index as usize),
        }
    }

    pub fn body(&self, action: &Action) -> StepId {
        let body = match action {
            Action::Listed(index) => self.rules.moves[self.moves[*index as usize] as usize].body,
            Action::Family(member) => self.rules.families[member.family as usize].body,
        };
        after_spin(&self.rules.steps, self.states.blind, body)
    }
}
