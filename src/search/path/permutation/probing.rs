//! Looks the leaves of a walk up in the pruning table.
//!
//! A layer that fills the memory *claims* one far position in fifteen or so. A claim is tested on the layer below, by all the
//! moves from it, and so on down to a layer that is seldom wrong. A whole batch goes down together, to wait for memory once.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::pruning::PruningTable;
use super::sequences::{Action, Edge, Word};
use super::tokens::{Spot, applied};
use super::walk::{Branching, Leaf, Visitor};
use crate::search::engine::{End, Meter};

const NODES_BETWEEN_POLLS: u64 = 1 << 16;

pub struct Probing<'p, 'm> {
    branching: Branching<'p>,
    table: &'p PruningTable,
    meter: &'p mut Meter<'m>,
    next_poll: u64,
    claims: Vec<Claim>,
    /// The positions of all the claims of a batch, end to end.
    spots: Vec<Spot>,
    /// A claim, a move from it, and the fingerprint of where that leads.
    tests: Vec<(u32, Edge, u64)>,
}

#[derive(Clone, Copy)]
struct Claim {
    /// The number of the leaf that it comes from.
    leaf: u32,
    context: u32,
    left: u32,
}

impl<'p, 'm> Probing<'p, 'm> {
    pub fn new(branching: Branching<'p>, table: &'p PruningTable, meter: &'p mut Meter<'m>) -> Self {
        Self { branching, table, meter, next_poll: 0, claims: Vec::new(), spots: Vec::new(), tests: Vec::new() }
    }

    fn claim(&mut self, leaves: &[Leaf], trail: &[Action]) {
        let Branching { tokens, endings, sequences, .. } = self.branching;
        let filter = |leaf: &Leaf| &self.table.filters[leaf.left as usize];
        self.claims.clear();
        self.spots.clear();
        leaves.iter().for_each(|leaf| filter(leaf).prefetch(leaf.fingerprint));
        for (leaf, number) in leaves.iter().zip(0..).filter(|(leaf, _)| filter(leaf).may_hold(leaf.fingerprint)) {
            let (position, last) = leaf.end(trail, endings, tokens.count);
            self.spots.extend(position);
            self.claims.push(Claim { leaf: number, context: sequences.context_after(last), left: leaf.left });
        }
        self.meter.record(leaves.len() as u64, 0);
    }

    /// Adds the claims that bear out those from `first` on.
    fn test(&mut self, first: usize) {
        let Branching { tokens, sequences, costs, fingerprints, .. } = self.branching;
        self.tests.clear();
        for (number, claim) in
            self.claims.iter().enumerate().skip(first).filter(|(_, claim)| !self.table.is_sharp(claim.left))
        {
            let position = &self.spots[number * tokens.count..][..tokens.count];
            let edges = sequences.edges[claim.context as usize]
                .iter()
                .filter(|edge| costs[edge.action as usize] <= claim.left.into());
            let test = |&edge: &Edge| {
                (number as u32, edge, fingerprints.after(position, &tokens.forward[edge.action as usize]))
            };
            self.tests.extend(edges.map(test));
        }
        let left = |claim: Claim, edge: Edge| claim.left - costs[edge.action as usize] as u32;
        for &(number, edge, fingerprint) in &self.tests {
            self.table.filters[left(self.claims[number as usize], edge) as usize].prefetch(fingerprint);
        }
        for &(number, edge, fingerprint) in &self.tests {
            let claim = self.claims[number as usize];
            if self.table.filters[left(claim, edge) as usize].may_hold(fingerprint) {
                let position = &self.spots[number as usize * tokens.count..][..tokens.count];
                self.spots.extend(applied(position, &tokens.forward[edge.action as usize]).collect_vec());
                self.claims.push(Claim { context: edge.context, left: left(claim, edge), ..claim });
            }
        }
        self.meter.record(self.tests.len() as u64, 0);
    }

    /// The rest of a solution, through the first leaf whose claim is true.
    fn confirm(&self, leaves: &[Leaf], trail: &[Action]) -> Option<Word> {
        let Branching { tokens, endings, .. } = self.branching;
        let likely = self.claims.iter().filter(|claim| self.table.is_sharp(claim.left)).map(|claim| claim.leaf);
        likely.sorted_unstable().dedup().map(|number| leaves[number as usize]).find_map(|leaf| {
            let position = leaf.end(trail, endings, tokens.count).0.collect_vec();
            let rest = self.table.descend(tokens, &position, leaf.left.into())?;
            Some([leaf.word(trail, endings), rest].concat())
        })
    }
}

impl Visitor for Probing<'_, '_> {
    type Break = Result<Word, End>;
    const TRAILS: bool = true;

    fn visit(&mut self, leaves: &[Leaf], trail: &[Action]) -> ControlFlow<Self::Break> {
        self.claim(leaves, trail);
        let mut tested = 0;
        while tested < self.claims.len() {
            self.test(std::mem::replace(&mut tested, self.claims.len()));
        }
        if let Some(word) = self.confirm(leaves, trail) {
            return ControlFlow::Break(Ok(word));
        }
        if self.meter.nodes >= self.next_poll {
            self.next_poll = self.meter.nodes + NODES_BETWEEN_POLLS;
            if let Err(end) = self.meter.poll() {
                return ControlFlow::Break(Err(end));
            }
        }
        ControlFlow::Continue(())
    }
}
