//! Lower bounds on the loss of a tip. Each holds for expectations, which the inclusion of one set in another does not.

use itertools::Itertools;

use super::belief::Belief;
use super::graph::Graph;
use super::process::{Losses, STOP};
use super::supports::{Listing, Supports};
use crate::limits::Stop;
use crate::odds::chain::Solver;
use crate::odds::{Fraction, Number, Question};
use crate::search::Halt;
use crate::search::belief::bounds::informed::Informed;
use crate::search::belief::game::chances::Outcomes;
use crate::search::belief::tables::Tables;

/// The two that take work are worked out a little at a time.
pub struct Estimates {
    question: Question,
    listing: Option<Listing>,
    pub supports: Option<Supports>,
    /// The game in which the player is told the state, with its policy once it is whole.
    informed: Option<(Graph, Vec<u32>)>,
}

impl Estimates {
    pub fn new(tables: &mut Tables, starts: &Outcomes, question: Question) -> Result<Self, Halt> {
        let informed =
            Informed::licence(&tables.game).is_ok().then(|| Graph::new(tables, starts, question, true)).transpose()?;
        Ok(Self {
            question,
            listing: Some(Listing::new(tables, starts)),
            supports: None,
            informed: informed.map(|graph| (graph, Vec::new())),
        })
    }

    pub fn grow(&mut self, tables: &mut Tables, work: u64) -> Result<(), Halt> {
        let until = tables.game.work + work / 2;
        if let Some((graph, policy)) = &mut self.informed {
            while let Some(tip) = graph.oldest_tip().filter(|_| tables.game.work < until) {
                graph.expand(tables, tip)?;
            }
            if graph.oldest_tip().is_none() {
                policy.resize(graph.len(), STOP);
            }
        }
        if let Some(listing) = &mut self.listing
            && listing.grow(tables, until + work / 2)?
        {
            self.supports = self.listing.take().map(|listing| Supports::new(listing, tables)).transpose()?;
        }
        Ok(())
    }

    /// The losses of the informed game, if it is whole and the solver has the work.
    pub fn informed<N: Number>(&mut self, solver: &mut Solver) -> Result<Losses<N>, Stop> {
        let Some((graph, policy)) = self.informed.as_mut().filter(|(_, policy)| !policy.is_empty()) else {
            return Ok(Vec::new());
        };
        let stops = (0..graph.len() as u32).map(|node| graph.may_give_up(node).then(|| N::whole(1))).collect();
        Ok(graph.process.solve(&stops, policy, solver)?.unwrap_or_default())
    }

    /// Nothing if no strategy wins from it with probability 1, and that is needed.
    pub fn floor<N: Number>(&self, tables: &Tables, belief: &Belief, informed: &Losses<N>) -> Option<N> {
        let is_chance = self.question.is_chance();
        let support = self.supports.as_ref().and_then(|supports| Some((supports, supports.find(belief)?)));
        if !is_chance && support.is_some_and(|(supports, set)| !supports.is_won(set)) {
            return None;
        }
        let mut by_items = N::whole(0);
        for (at, chance) in belief.chances().enumerate().take_while(|_| support.is_some() || !informed.is_empty()) {
            let alone = Belief { left: None, items: [belief.items[at]].into(), weights: [].into(), ..*belief };
            let known = self.informed.as_ref().and_then(|(graph, _)| informed.get(graph.beliefs.get_index_of(&alone)?));
            match known {
                _ if is_chance && support.is_some_and(|(supports, set)| !supports.hopes(set)[at]) => {
                    by_items.add(&N::of(&chance))
                }
                Some(loss) => by_items.add(&N::of(&chance).times(loss.as_ref()?)),
                None => {}
            }
        }
        let least_cost = tables.game.traits.least_cost;
        let one_move = if is_chance { belief.left.is_some_and(|left| left < least_cost).into() } else { least_cost };
        let floors = [by_items, N::whole(one_move), N::of(&self.by_counting(tables, belief).unwrap_or_default())];
        floors.into_iter().reduce(|a, b| if a < b { b } else { a })
    }

    fn by_counting(&self, tables: &Tables, belief: &Belief) -> Option<Fraction> {
        let is_fixed = !tables.game.traits.picks && tables.game.arena.states.blind.is_none();
        let counting = tables
            .guide
            .counting
            .as_ref()
            .filter(|_| is_fixed && self.question.is_chance() == belief.left.is_some())?;
        let total = u32::try_from(belief.total()).ok()?;
        let weights: Vec<u64> =
            (0..belief.items.len()).map(|at| u64::try_from(belief.weight(at))).try_collect().ok()?;
        Some(Fraction::from_parts(counting.weighted_floor(&belief.items, &weights, belief.left).into(), total.into()))
    }
}
