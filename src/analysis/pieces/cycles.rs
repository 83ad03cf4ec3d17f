//! What a sequence of moves does to the pieces.

use itertools::Itertools;
use num_bigint::BigUint;
use num_integer::Integer;

use super::{PermutationPuzzle, Pieces};
use crate::analysis::group::Permutation;
use crate::ir::{MoveId, PlaceId};

pub struct Effect {
    pub cycles: Vec<Cycle>,
    /// How often it must be played to bring every piece back as it was.
    pub order: BigUint,
    /// How often, to bring back the state. It is less if pieces are alike.
    pub period: BigUint,
}

/// Each piece goes to where the next was.
pub struct Cycle {
    /// The places of each slot.
    pub slots: Vec<Vec<PlaceId>>,
    /// How many times a piece goes round before it is turned as it was.
    pub laps: usize,
}

impl PermutationPuzzle<'_> {
    /// Each move comes with a power.
    pub fn effect(&self, sequence: &[(MoveId, i64)]) -> Effect {
        let pieces = &self.pieces;
        let mut effect = Permutation::identity(pieces.points);
        for &(action, exponent) in sequence {
            effect.follow_with(&power(&pieces.moves[action as usize], exponent));
        }
        let lengths = effect.cycles().into_iter().map(|cycle| {
            let repeats = |&steps: &usize| {
                let mut shifted = cycle.iter().zip(cycle.iter().cycle().skip(steps));
                shifted.all(|(&one, &other)| self.start[one as usize] == self.start[other as usize])
            };
            (cycle.len(), (1..cycle.len()).find(repeats).unwrap_or(cycle.len()))
        });
        let one = || BigUint::from(1u32);
        let (order, period) = lengths
            .fold((one(), one()), |(order, period), (all, seen)| (order.lcm(&all.into()), period.lcm(&seen.into())));
        Effect { cycles: cycles(pieces, &effect), order, period }
    }
}

fn power(action: &Permutation, exponent: i64) -> Permutation {
    let mut images = (0..action.len() as u32).collect_vec();
    for cycle in action.cycles() {
        let steps = exponent.rem_euclid(cycle.len() as i64) as usize;
        cycle.iter().zip(cycle.iter().cycle().skip(steps)).for_each(|(&point, &image)| images[point as usize] = image);
    }
    images.into()
}

fn cycles(pieces: &Pieces, effect: &Permutation) -> Vec<Cycle> {
    let mut is_seen = vec![false; pieces.points];
    let mut cycles = Vec::new();
    for track in &pieces.tracks {
        for lead in track.leads() {
            let next = |&point: &usize| Some(effect[point] as usize).filter(|&next| next != lead);
            let points = std::iter::successors(Some(lead), next).collect_vec();
            let mut slots = Vec::new();
            for &point in &points {
                if !is_seen[point] {
                    track.slot(point).for_each(|point| is_seen[point] = true);
                    slots.push(pieces.places(track, point));
                }
            }
            if points.len() > 1 && !slots.is_empty() {
                cycles.push(Cycle { laps: points.len() / slots.len(), slots });
            }
        }
    }
    cycles
}
