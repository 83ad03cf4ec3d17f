//! Finds again the moves and answers behind a win, in the order in which the book takes them.
//!
//! The search keeps only whether a set is won, which takes a fraction of the room.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Level;
use super::landings::{Class, Items};
use super::search::Search;
use crate::limits::Stop;
use crate::search::belief::book::Book;
use crate::search::belief::game::Game;
use crate::search::belief::game::arena::{Action, BETWEEN, KindId};
use crate::search::belief::set::{self, Word};
use crate::search::engine::End;

pub struct Proof {
    kind: KindId,
    set: Vec<Word>,
    ground: Ground,
}

enum Ground {
    Action(usize),
    /// One that is proved earlier.
    Superset(Vec<Word>),
}

pub struct Prover<'s, 'a, 'm> {
    search: Search<'s, 'a, 'm>,
    proofs: Vec<Proof>,
    levels: FxHashMap<(KindId, Vec<Word>), Level>,
    /// By kind: the sets that have an action of their own, with their levels.
    played: FxHashMap<KindId, Vec<(Level, Vec<Word>)>>,
}

impl Proof {
    pub fn enter(self, game: &mut Game, book: &mut Book) -> Result<(), Stop> {
        match self.ground {
            Ground::Action(index) => book.prove(game, self.kind, &self.set, Action::Listed(index as u32))?,
            Ground::Superset(larger) => {
                let proof = book.sets.find(self.kind, &larger).and_then(|id| book.best(id)).expect("it came earlier");
                let id = book.sets.number(self.kind, &self.set);
                book.cover(id, proof);
            }
        }
        Ok(())
    }
}

impl<'s, 'a, 'm> Prover<'s, 'a, 'm> {
    pub fn new(search: Search<'s, 'a, 'm>) -> Self {
        Self { search, proofs: Vec::new(), levels: FxHashMap::default(), played: FxHashMap::default() }
    }

    /// All the beliefs must be won at this level.
    pub fn prove(mut self, beliefs: &[Vec<Class>], level: Level) -> Result<Vec<Proof>, End> {
        beliefs.iter().try_for_each(|belief| self.prove_belief(belief, level))?;
        Ok(self.proofs)
    }

    fn prove_belief(&mut self, belief: &[Class], level: Level) -> Result<(), End> {
        let set = set::of(belief.iter().map(|&class| class.into()));
        if belief.is_empty() || self.is_covered(BETWEEN, &set, level) {
            return Ok(());
        }
        let level = level.min(self.search.memory.recall(belief).won);
        let index = self.search.winning_move(belief, level)?.expect("the belief is won");
        let mut parts = self.search.parts(belief, index, false)?.expect("a winning move is legal");
        parts.sort_unstable_by_key(|&(kind, items)| (Reverse(items.size()), kind, items));
        parts.dedup();
        parts.into_iter().try_for_each(|(kind, items)| self.prove_choice(kind, items, level - 1))?;
        self.add(BETWEEN, set, index, level);
        Ok(())
    }

    fn prove_choice(&mut self, kind: KindId, items: Items, level: Level) -> Result<(), End> {
        let set = set::of(items.iter().map(|item| item as u32));
        if !self.is_covered(kind, &set, level) {
            let answer = self.search.winning_answer(kind, items, level)?.expect("the choice is won");
            self.prove_belief(&self.search.landings.choice(kind).belief(answer, items), level)?;
            self.add(kind, set, answer, level);
        }
        Ok(())
    }

    fn is_covered(&mut self, kind: KindId, set: &[Word], level: Level) -> bool {
        let key = (kind, set.to_vec());
        if self.levels.get(&key).is_some_and(|&known| known <= level) {
            return true;
        }
        let mut played = self.played.get(&kind).into_iter().flatten();
        let Some((known, larger)) = played.find(|(known, larger)| *known <= level && set::is_subset(set, larger))
        else {
            return false;
        };
        self.proofs.push(Proof { kind, set: set.to_vec(), ground: Ground::Superset(larger.clone()) });
        self.levels.insert(key, *known);
        true
    }

    fn add(&mut self, kind: KindId, set: Vec<Word>, action: usize, level: Level) {
        self.levels.insert((kind, set.clone()), level);
        self.played.entry(kind).or_default().push((level, set.clone()));
        self.proofs.push(Proof { kind, set, ground: Ground::Action(action) });
    }
}
