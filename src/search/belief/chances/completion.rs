//! Makes a controller of a policy, which may lead to tips or be too large to keep.
//!
//! The likeliest beliefs are kept. Where play leaves them it may be *folded* back, to the nearest kept belief with the
//! same items. Otherwise it goes on by a strategy that is sure to win, or that wins with probability 1, or it gives up.

use std::collections::BinaryHeap;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::belief::{Belief, Branch};
use super::controller::{Controller, Node};
use super::graph::Graph;
use super::process::{STOP, WON};
use super::supports::{Supports, Tokens};
use crate::odds::{Number, Question};
use crate::search::Halt;
use crate::search::belief::answer::{self, Draft};
use crate::search::belief::book::ProofId;
use crate::search::belief::depth_first::ANY;
use crate::search::belief::game::arena::{Action, BETWEEN, ENDED, Signal};
use crate::search::belief::game::chances::Outcomes;
use crate::search::belief::game::transitions::Parts;
use crate::search::belief::tables::Tables;
use crate::search::engine::End;

type Sequels = Vec<(Signal, Sequel)>;

pub struct Completion<'c, 'a> {
    pub tables: &'c mut Tables<'a>,
    pub graph: &'c Graph,
    pub policy: &'c [u32],
    pub starts: &'c Outcomes,
    pub supports: Option<&'c Supports>,
    pub question: Question,
    /// The game's work at which the search for sure wins stops.
    pub until: u64,
    /// Whether a belief that is not kept is worth playing on from.
    pub falls_back: bool,
}

/// What a node of the controller stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Memory {
    Belief(u32),
    Proof(ProofId),
    Tokens(Tokens),
}

type Sequel = Result<Memory, Draft>;
type Kept = IndexSet<u32, FxBuildHasher>;

/// The beliefs between moves at which a policy makes a move, from the likeliest.
pub fn likeliest(graph: &Graph, policy: &[u32]) -> Vec<u32> {
    let mut order = Vec::new();
    let mut is_met = vec![false; graph.len()];
    // The bits of positive numbers are in the same order as the numbers.
    let mut waiting = BinaryHeap::from([(1f64.to_bits(), 0u32)]);
    while let Some((chance, node)) = waiting.pop() {
        if std::mem::replace(&mut is_met[node as usize], true) || policy[node as usize] == STOP {
            continue;
        }
        order.extend((graph.beliefs[node as usize].kind == BETWEEN).then_some(node));
        for head in graph.process.heads(policy[node as usize]).iter().filter(|head| head.node != WON) {
            waiting.push(((f64::from_bits(chance) * graph.process.rough[head.chance as usize]).to_bits(), head.node));
        }
    }
    order
}

impl Completion<'_, '_> {
    /// Nothing if some play must be won and cannot, or the controller would have more nodes than this.
    pub fn controller(&mut self, kept: &[u32], folds: bool, most: usize) -> Result<Option<Controller>, Halt> {
        let graph = self.graph;
        let place = |node: u32| (graph.beliefs[node as usize].left, &*graph.beliefs[node as usize].items);
        let mut by_items = FxHashMap::<_, Vec<u32>>::default();
        kept.iter().filter(|_| folds).for_each(|&node| by_items.entry(place(node)).or_default().push(node));
        let kept: Kept = kept.iter().copied().collect();
        let mut memories = IndexSet::<Memory, FxBuildHasher>::from_iter([Memory::Belief(0)]);
        let mut controller = Controller::default();
        while let Some(memory) = memories.get_index(controller.0.len()).cloned() {
            let (kind, action, sequels) = match &memory {
                Memory::Belief(node) => {
                    let (action, branches) = self.branches(*node)?;
                    let mut sequels = Vec::new();
                    for branch in branches {
                        let alike =
                            by_items.get(&(branch.belief.left, &*branch.belief.items)).map_or(&[][..], Vec::as_slice);
                        sequels.push((branch.signal, self.sequel(&branch, &kept, alike)?));
                    }
                    (graph.beliefs[*node as usize].kind, action, sequels)
                }
                Memory::Proof(proof) => self.follow_proof(*proof)?,
                Memory::Tokens(tokens) => {
                    let supports = self.supports.expect("tokens come of it");
                    let (action, heads) = supports.step(tokens);
                    let sequels = heads.into_iter().map(|(signal, head)| (signal, head.map(Memory::Tokens)));
                    (supports.kind(tokens.0), action.clone(), sequels.collect())
                }
            };
            if memories.len() > most
                || !self.question.is_chance() && sequels.iter().any(|(_, sequel)| *sequel == Err(Draft::GiveUp))
            {
                return Ok(None);
            }
            let next = sequels
                .into_iter()
                .map(|(signal, sequel)| (signal, sequel.map(|memory| memories.insert_full(memory).0 as u32)));
            controller.0.push(Node { kind, action, next: next.collect() });
        }
        Ok(Some(controller))
    }

    fn branches(&mut self, node: u32) -> Result<(Action, Vec<Branch>), Halt> {
        let belief = &self.graph.beliefs[node as usize];
        if belief.kind == ENDED {
            return Ok((Action::Listed(0), belief.branches(self.starts, 0, false)));
        }
        let game = &mut self.tables.game;
        let action = self.graph.action(self.policy[node as usize]).clone();
        let outcomes = game.weigh(belief.kind, &belief.items, &action)?.expect("an arc is legal");
        let branches = belief.branches(&outcomes, game.arena.cost(belief.kind, &action), false);
        Ok((action, branches))
    }

    /// `alike` has the kept beliefs that play may be folded back to.
    fn sequel(&mut self, branch: &Branch, kept: &Kept, alike: &[u32]) -> Result<Sequel, Halt> {
        if let Some(ending) = branch.ending(&self.tables.game) {
            return Ok(Err(ending));
        }
        let belief = &branch.belief;
        let node = self.graph.beliefs.get_index_of(belief).expect("the heads of an arc are nodes") as u32;
        if belief.kind != BETWEEN || kept.contains(&node) {
            return Ok(Ok(Memory::Belief(node)));
        }
        let distance = |&&other: &&u32| distance(belief, &self.graph.beliefs[other as usize]).to_bits();
        match alike.iter().min_by_key(distance) {
            Some(&nearest) => Ok(Ok(Memory::Belief(nearest))),
            None => self.fallback(belief),
        }
    }

    fn fallback(&mut self, belief: &Belief) -> Result<Sequel, Halt> {
        let support = self.supports.and_then(|supports| Some((supports, supports.find(belief)?)));
        if !self.falls_back || belief.left.is_some() || support.is_some_and(|(supports, set)| !supports.is_won(set)) {
            return Ok(Err(Draft::GiveUp));
        }
        let set = belief.set();
        let proof = match self.tables.search(ANY, self.until).soundly(|search| search.solve(BETWEEN, &set, ANY)) {
            Ok(value) => value.cost().and_then(|_| self.tables.book.best(self.tables.book.sets.find(BETWEEN, &set)?)),
            Err(End::Halted(halt)) => return Err(halt),
            Err(_) => None,
        };
        let tokens = || support.map(|(supports, set)| Memory::Tokens(supports.fresh_tokens(set)));
        Ok(proof.map(Memory::Proof).or_else(tokens).ok_or(Draft::GiveUp))
    }

    fn follow_proof(&mut self, proof: ProofId) -> Result<(u32, Action, Sequels), Halt> {
        let Tables { game, book, .. } = &mut *self.tables;
        let (kind, set) = book.sets.get(book[proof].set);
        let mut parts = Parts::default();
        game.split(kind, set, &book[proof].action, &mut parts)?;
        let sequels = parts.iter().map(|part| {
            (part.signal, answer::ending(game, part).map_or_else(|| Ok(Memory::Proof(book.proof_of(part))), Err))
        });
        Ok((kind, book[proof].action.clone(), sequels.collect_vec()))
    }
}

fn distance(a: &Belief, b: &Belief) -> f64 {
    a.chances().zip(b.chances()).map(|(a, b)| (f64::of(&a) - f64::of(&b)).abs()).sum::<f64>().abs()
}
