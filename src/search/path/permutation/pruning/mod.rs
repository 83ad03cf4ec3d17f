//! The pruning table: for each cost up to its depth, a filter of the positions that are just that far from a goal.
//!
//! The first layers are also kept exactly, one position for each class under symmetry. Later ones are filled by walking
//! out from those, and cost only a byte or two for each class.
//!
//! A filter may hold a position that is farther, but never lacks one that is just that far. So with layers to depth 7, a
//! pass for 12 walks every sequence of 5 moves and asks layer 7 about its end. A "yes" is checked by stepping down
//! through the layers.

mod classes;
mod filling;
mod growth;

use std::ops::Range;

use itertools::Itertools;

use super::endings::Endings;
use super::filter::Filter;
use super::fingerprint::Fingerprints;
use super::sequences::{Action, Sequences, Word};
use super::tokens::{Spot, Tokens, applied};
use super::walk::Branching;
use crate::analysis::group::Permutation;
use crate::analysis::pieces::Pieces;
use crate::limits::{Full, Limits, Reservation};
use classes::Classes;

/// There is a layer for each step of cost, so no move may cost more steps than this.
const MOST_STEPS_IN_A_MOVE: u64 = 100;
const NO_ACTION: Action = Action::MAX;

pub struct PruningTable {
    pub fingerprints: Fingerprints,
    /// The cost of one step.
    pub unit: u64,
    /// The depth that it would have without a cache.
    pub earned_depth: u64,
    /// The work of searches since that last grew, for any start.
    pub work_since: u64,
    /// A stop struck while it grew, so it must not be used again.
    pub is_half_made: bool,
    forward_endings: Endings,
    /// In steps.
    costs: Vec<u64>,
    pub filters: Vec<Filter>,
    /// For the moves undone.
    sequences: Sequences,
    endings: Endings,
    classes: Classes,
    /// The classes of each layer that is kept exactly.
    layers: Vec<Range<usize>>,
    /// For each of those layers, how many classes were reached by each move.
    arrivals: Vec<Vec<(usize, Action)>>,
    /// Candidates for each new class, in the last layer that is kept exactly.
    repeats: f64,
    is_full: bool,
    room_for_classes: Reservation,
}

/// The cost of one step, if the costs suit a table.
pub fn unit(costs: &[u64]) -> Option<u64> {
    let (&least, &most) = costs.iter().minmax().into_option().filter(|(least, _)| **least > 0)?;
    let units = (1..=MOST_STEPS_IN_A_MOVE).filter(|parts| least % parts == 0).map(|parts| least / parts);
    units.take_while(|unit| most / unit <= MOST_STEPS_IN_A_MOVE).find(|unit| costs.iter().all(|cost| cost % unit == 0))
}

impl PruningTable {
    /// The costs must have a [`unit`].
    pub fn new(
        pieces: &Pieces,
        tokens: &Tokens,
        costs: &[u64],
        forward: &Sequences,
        limits: &Limits,
    ) -> Result<Self, Full> {
        let unit = unit(costs).expect("the licence needed it");
        let has_bans = !tokens.banned.is_empty();
        let undone = pieces.moves.iter().map(Permutation::inverse).collect_vec();
        let backward = Sequences::learn(&undone, costs, has_bans);
        let costs = costs.iter().map(|cost| cost / unit).collect_vec();
        let mut table = Self {
            fingerprints: Fingerprints::new(tokens, limits),
            unit,
            earned_depth: 0,
            work_since: 0,
            is_half_made: false,
            forward_endings: Endings::new(&tokens.forward, &costs, forward, has_bans),
            endings: Endings::new(&tokens.backward, &costs, &backward, has_bans),
            costs,
            filters: Vec::new(),
            sequences: backward,
            classes: Classes::default(),
            layers: Vec::new(),
            arrivals: Vec::new(),
            repeats: 1.0,
            is_full: false,
            room_for_classes: limits.ledger.open(),
        };
        let filter = Filter::new(tokens.goals.len() * size_of::<u64>(), limits)?;
        for goal in &tokens.goals {
            let fingerprint = table.fingerprints.after(goal, &tokens.symmetries[0]);
            table.classes.insert(tokens, goal, fingerprint, NO_ACTION);
            filter.insert(fingerprint, false);
        }
        table.close_layer();
        table.filters.push(filter);
        Ok(table)
    }

    pub fn depth(&self) -> u64 {
        self.filters.len() as u64 - 1
    }

    /// Whether every position that can reach a goal is in the table.
    pub fn is_complete(&self) -> bool {
        self.layers.len() == self.filters.len() && self.edge_layers().all(|depth| self.layers[depth].is_empty())
    }

    /// The tree that ends in this table.
    pub fn forwards<'a>(&'a self, tokens: &'a Tokens, sequences: &'a Sequences) -> Branching<'a> {
        let Self { costs, forward_endings: endings, fingerprints, .. } = self;
        Branching { tokens, moves: &tokens.forward, costs, endings, sequences, fingerprints, horizon: self.depth() }
    }

    /// Moves that cost exactly `left` and end in a goal. There are some if the position is just that far from one.
    pub fn descend(&self, tokens: &Tokens, position: &[Spot], left: u64) -> Option<Word> {
        if left == 0 {
            let fingerprint = self.fingerprints.after(position, &tokens.symmetries[0]);
            return self
                .classes
                .find(tokens, position, fingerprint)
                .filter(|class| self.layers[0].contains(class))
                .map(|_| Word::new());
        }
        tokens.forward.iter().zip(&self.costs).enumerate().find_map(|(number, (action, &cost))| {
            let left = left.checked_sub(cost)?;
            if !self.filters[left as usize].may_hold(self.fingerprints.after(position, action))
                || !tokens.permits(position, action)
            {
                return None;
            }
            let mut word = self.descend(tokens, &applied(position, action).collect_vec(), left)?;
            word.insert(0, number as Action);
            Some(word)
        })
    }

    /// The earned depths that one move can lead into from outside them.
    pub fn rim(&self) -> Range<usize> {
        let end = self.earned_depth as usize + 1;
        end.saturating_sub(self.dearest())..end
    }

    /// Whether this layer's filter is seldom wrong.
    pub fn is_sharp(&self, depth: u32) -> bool {
        (depth as usize) < self.layers.len()
    }

    pub fn has_even_costs(&self) -> bool {
        self.dearest() == 1
    }

    fn close_layer(&mut self) {
        let classes = self.layers.last().map_or(0, |last| last.end)..self.classes.actions.len();
        self.arrivals
            .push(self.classes.actions[classes.clone()].iter().copied().sorted_unstable().dedup_with_count().collect());
        self.layers.push(classes);
    }

    fn dearest(&self) -> usize {
        self.costs.iter().copied().max().unwrap_or(1) as usize
    }

    /// The exact layers that one move can lead out of.
    fn edge_layers(&self) -> Range<usize> {
        self.layers.len().saturating_sub(self.dearest())..self.layers.len()
    }

    /// The moves that may lead from an exact layer past all of them, but not past `depth`.
    fn exits(&self, layer: usize, last: Action, depth: u64) -> impl Iterator<Item = Action> {
        let any = self.sequences.edges[0].iter().map(|edge| edge.action).filter(move |_| last == NO_ACTION);
        let following = self.sequences.after.get(last as usize).into_iter().flatten().copied();
        let reach = self.layers.len() as u64..=depth;
        any.chain(following).filter(move |&action| reach.contains(&(layer as u64 + self.costs[action as usize])))
    }

    fn backwards<'a>(&'a self, tokens: &'a Tokens) -> Branching<'a> {
        let Self { costs, endings, sequences, fingerprints, .. } = self;
        Branching { tokens, moves: &tokens.backward, costs, endings, sequences, fingerprints, horizon: 0 }
    }
}
