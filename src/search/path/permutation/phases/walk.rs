//! Lists the sequences of one length that take some positions to the end of a phase.
//!
//! It goes depth first, but a batch of positions at a time, so that their look-ups wait for memory together.

use std::ops::ControlFlow;

use super::super::sequences::{Action, Edge, Sequences};
use super::super::tokens::Spot;
use super::table::Table;
use super::view::View;
use crate::search::engine::{End, Meter};

/// How many positions make a batch.
const BATCH: usize = 256;
const LOOKS_FOR_A_CANDIDATE: u64 = 4;
const LOOKS_FOR_A_UNIT_OF_WORK: u64 = 2;

/// Is given the number of a position and a sequence, in the phase's own numbering of the moves.
pub type Visit<'v> = &'v mut dyn FnMut(usize, &[Action], &mut Meter<'_>) -> ControlFlow<()>;

pub struct Walk<'w, 'm> {
    pub view: &'w View,
    pub table: &'w Table,
    pub sequences: &'w Sequences,
    /// For each move, whether the next phase has it too. A sequence that ends in one was over already.
    pub is_kept: &'w [bool],
    /// The walk ends when the meter's work passes this.
    pub deadline: u64,
    pub meter: &'w mut Meter<'m>,
    pub visit: Visit<'w>,
}

#[derive(Default)]
struct Batch {
    spots: Vec<Spot>,
    /// For each position: its number in the batch before, the move from there and the context that it leaves.
    arrivals: Vec<(u32, Edge)>,
}

impl Walk<'_, '_> {
    /// `spots` has those of `count` positions. `may_open` says whether a position's sequence may begin with a move.
    pub fn run(
        &mut self,
        spots: &[Spot],
        count: usize,
        length: usize,
        may_open: &dyn Fn(usize, Action) -> bool,
    ) -> Result<ControlFlow<()>, End> {
        let marks = self.view.len();
        let mut batches: Vec<Batch> = (0..=length).map(|_| Batch::default()).collect();
        for first in (0..count).step_by(BATCH) {
            let numbers = first..count.min(first + BATCH);
            batches[0].spots = spots[numbers.start * marks..numbers.end * marks].to_vec();
            batches[0].arrivals = numbers.map(|number| (number as u32, Edge { action: 0, context: 0 })).collect();
            if self.descend(&mut batches, 0, may_open)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn descend(
        &mut self,
        batches: &mut [Batch],
        depth: usize,
        may_open: &dyn Fn(usize, Action) -> bool,
    ) -> Result<ControlFlow<()>, End> {
        let Some(left) = (batches.len() - 1 - depth).checked_sub(1) else { return Ok(self.arrive(batches)) };
        let marks = self.view.len();
        let steps = &self.view.forward;
        let is_near = left <= self.table.depth.into() || self.table.is_complete();
        let Batch { spots, arrivals } = &batches[depth];
        let edges = |arrival: &(u32, Edge)| &self.sequences.edges[arrival.1.context as usize];
        let mut looks = arrivals.iter().map(|arrival| edges(arrival).len() + marks / 2).sum::<usize>() as u64;
        let mut candidates: Vec<(u32, Edge, u64)> = Vec::new();
        if is_near {
            let mut fingerprints = vec![0; arrivals.len() * steps.len()];
            for (number, sums) in fingerprints.chunks_mut(steps.len()).enumerate() {
                steps.fingerprints(&spots[number * marks..][..marks], sums);
            }
            for (arrival, sums) in arrivals.iter().zip(fingerprints.chunks(steps.len())) {
                edges(arrival).iter().for_each(|edge| self.table.prefetch(sums[edge.action as usize]));
            }
            for (number, (arrival, sums)) in (0..).zip(arrivals.iter().zip(fingerprints.chunks(steps.len()))) {
                let near = edges(arrival).iter().filter(|edge| self.table.may_hold(sums[edge.action as usize]));
                near.for_each(|&edge| candidates.push((number, edge, sums[edge.action as usize])));
            }
        } else {
            candidates.extend(
                (0..)
                    .zip(arrivals)
                    .flat_map(|(number, arrival)| edges(arrival).iter().map(move |&edge| (number, edge, 0))),
            );
        }
        looks += candidates.len() as u64 * LOOKS_FOR_A_CANDIDATE;
        candidates.retain(|&(number, Edge { action, .. }, fingerprint)| {
            (depth > 0 || may_open(arrivals[number as usize].0 as usize, action))
                && (left > 0 || !self.is_kept[action as usize])
                && (!is_near || self.table.is_within(fingerprint, left))
        });
        self.meter.spend(looks, looks / LOOKS_FOR_A_UNIT_OF_WORK)?;
        for chunk in candidates.chunks(BATCH) {
            let [parents, children] = &mut batches[depth..=depth + 1] else { unreachable!("there are two") };
            children.spots.clear();
            children.arrivals.clear();
            for &(parent, edge, _) in chunk {
                children
                    .spots
                    .extend(steps.apply(edge.action.into(), &parents.spots[parent as usize * marks..][..marks]));
                children.arrivals.push((parent, edge));
            }
            if self.descend(batches, depth + 1, may_open)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(if self.meter.work > self.deadline { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn arrive(&mut self, batches: &[Batch]) -> ControlFlow<()> {
        let mut word = vec![0; batches.len() - 1];
        for last in 0..batches[word.len()].arrivals.len() {
            let mut number = last;
            for (action, batch) in word.iter_mut().zip(&batches[1..]).rev() {
                let (parent, edge) = batch.arrivals[number];
                (number, *action) = (parent as usize, edge.action);
            }
            (self.visit)(batches[0].arrivals[number].0 as usize, &word, self.meter)?;
        }
        ControlFlow::Continue(())
    }
}
