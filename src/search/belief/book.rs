//! The wins that any method has proved, from which the strategy is written.

use super::arena::{Action, KindId};
use super::game::Game;
use super::set::{Catalogue, Word};
use super::table::{Part, Parts};
use crate::limits::Stop;

/// Numbers a kind with a set of its items.
pub type Position = u32;
pub type ProofId = u32;

/// Playing `action` at `position` wins for `cost`.
///
/// Every part that it leaves has a proof that is cheaper, or as cheap and older. So following proofs ends even where
/// moves are free.
pub struct Proof {
    pub position: Position,
    pub action: Action,
    pub cost: u64,
}

#[derive(Default)]
pub struct Book {
    pub positions: Catalogue,
    /// For each position, the best proof for it or for a superset.
    best: Vec<Option<ProofId>>,
    proofs: Vec<Proof>,
}

impl std::ops::Index<ProofId> for Book {
    type Output = Proof;

    fn index(&self, id: ProofId) -> &Proof {
        &self.proofs[id as usize]
    }
}

impl Book {
    pub fn best(&self, position: Position) -> Option<ProofId> {
        self.best.get(position as usize).copied().flatten()
    }

    /// The proof for a part that a proved action leaves open.
    pub fn proof_of(&self, part: Part) -> ProofId {
        let position = self.positions.find(part.signal.kind, part.set);
        position.and_then(|position| self.best(position)).expect("the parts of a proof are proved before it")
    }

    /// Notes that `proof` covers `position`, and returns the best that does.
    pub fn cover(&mut self, position: Position, proof: ProofId) -> ProofId {
        if let Some(best) = self.best(position).filter(|&best| self[best].cost <= self[proof].cost) {
            return best;
        }
        self.best.resize(self.positions.len(), None);
        *self.best[position as usize].insert(proof)
    }

    pub fn add(&mut self, proof: Proof) -> ProofId {
        let position = proof.position;
        self.proofs.push(proof);
        self.cover(position, self.proofs.len() as ProofId - 1)
    }

    /// Adds the proof that begins with `action`, all of whose parts must be proved already.
    pub fn prove(&mut self, game: &mut Game, kind: KindId, set: &[Word], action: Action) -> Result<(), Stop> {
        let mut parts = Parts::default();
        game.split(kind, set, &action, &mut parts)?.expect("a winning action is legal");
        let rest = parts.open(&game.arena.states).map(|part| self[self.proof_of(part)].cost).max();
        let cost = super::plus(game.arena.cost(kind, &action), rest.unwrap_or(0));
        let position = self.positions.number(kind, set);
        self.add(Proof { position, action, cost });
        Ok(())
    }
}
