//! Writes the strategy that the proofs in a book describe.
//!
//! A proof may be for a superset of what the player can believe there. So the real beliefs are carried along from the
//! start, and only the branches that they can take are written.

use std::collections::BTreeMap;

use super::draft::{self, Draft, DraftStep, Written};
use crate::limits::Stop;
use crate::search::belief::book::{Book, ProofId};
use crate::search::belief::game::Game;
use crate::search::belief::game::arena::{Action, BETWEEN, ENDED, KindId};
use crate::search::belief::game::transitions::{Part, Parts};
use crate::search::belief::set::{self, Word};

struct Writer<'w, 'a> {
    game: &'w mut Game<'a>,
    book: &'w Book,
    /// The steps still to write, each with its number and belief. A step leads only to lesser keys.
    pending: BTreeMap<(u64, ProofId), (usize, Vec<Word>)>,
    count: usize,
}

/// All the beliefs that share a proof share a step, so the cost is an upper bound unless it is the least.
pub fn write(game: &mut Game, book: &Book) -> Result<Written, Stop> {
    let starts = game.starts.clone();
    let mut writer = Writer { game, book, pending: BTreeMap::new(), count: 0 };
    let start = writer.branches(&starts, &starts)?;
    let mut steps = Vec::new();
    while let Some(((_, proof), (number, belief))) = writer.pending.pop_last() {
        let then = writer.follow(proof, &belief)?;
        let arena = &writer.game.arena;
        let action = &book[proof].action;
        steps.push((number, DraftStep { action: arena.move_name(action), cost: arena.cost(BETWEEN, action), then }));
    }
    Ok(draft::finish(start, steps))
}

/// The plan for a part that is won.
pub fn ending(game: &Game, part: Part) -> Option<Draft> {
    let states = &game.arena.states;
    let ending = || if part.signal.kind == ENDED { Draft::Over } else { Draft::Done(states.answer(part.set).cloned()) };
    part.is_won(states).then(ending)
}

impl Writer<'_, '_> {
    fn follow(&mut self, proof: ProofId, real: &[Word]) -> Result<Draft, Stop> {
        let (kind, proved) = self.book.sets.get(self.book[proof].set);
        let action = &self.book[proof].action;
        let parts = self.split(kind, real, action)?;
        if real == proved {
            return self.branches(&parts, &parts);
        }
        let proved_parts = self.split(kind, proved, action)?;
        self.branches(&parts, &proved_parts)
    }

    fn split(&mut self, kind: KindId, set: &[Word], action: &Action) -> Result<Parts, Stop> {
        let mut parts = Parts::default();
        assert!(self.game.split(kind, set, action, &mut parts)?.is_legal(), "a proved action is legal");
        Ok(parts)
    }

    fn branches(&mut self, real: &Parts, proved: &Parts) -> Result<Draft, Stop> {
        let key = |part: Part| (part.signal.history, part.signal.kind);
        let proved: BTreeMap<_, _> = proved.iter().map(|part| (key(part), part)).collect();
        let mut leaves = Vec::new();
        for part in real.iter() {
            let draft = match ending(self.game, part) {
                Some(ending) => ending,
                None => self.go_on(part, self.book.proof_of(proved[&key(part)]))?,
            };
            leaves.push((part.signal, draft));
        }
        Ok(Draft::branching(&self.game.arena, leaves))
    }

    fn go_on(&mut self, part: Part, proof: ProofId) -> Result<Draft, Stop> {
        if part.signal.kind != BETWEEN {
            let then = self.follow(proof, part.set)?;
            return Ok(Draft::choosing(&self.game.arena, part.signal, &self.book[proof].action, then));
        }
        let (number, belief) = self.pending.entry((self.book[proof].cost, proof)).or_insert((self.count, Vec::new()));
        self.count += usize::from(belief.is_empty());
        *belief = set::union(belief, part.set);
        Ok(Draft::Go(*number))
    }
}
