//! The pieces that are joined: in a long trial, every move took all of them or none.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::super::sequences::Action;
use crate::analysis::pieces::{Colour, Pieces};

#[derive(Default)]
pub struct Blocks {
    /// For each colour, the block that it is part of.
    of_colour: Vec<Option<usize>>,
    count: usize,
    /// A random number for each point.
    marks: Vec<u64>,
}

impl Blocks {
    /// `trial` is a legal sequence from the colouring.
    pub fn new(pieces: &Pieces, colouring: &[Colour], trial: &[Action]) -> Self {
        let mut histories = vec![0; colouring.len()];
        let mut where_now = (0..colouring.len() as u32).collect_vec();
        for action in trial.iter().map(|&action| &pieces.moves[action as usize]) {
            for (point, history) in where_now.iter_mut().zip(&mut histories) {
                *history = FxBuildHasher.hash_one((*history, action.image(*point) != *point));
                *point = action.image(*point);
            }
        }
        let slots = pieces.slots();
        let colours = colouring.iter().max().map_or(0, |&last| last as usize + 1);
        let mut rng = fastrand::Rng::with_seed(0);
        let mut blocks =
            Self { of_colour: vec![None; colours], count: 0, marks: colouring.iter().map(|_| rng.u64(..)).collect() };
        let stays_together = |&point: &usize| {
            colouring
                .iter()
                .zip(&histories)
                .all(|(&colour, &history)| colour != colouring[point] || history == histories[point])
        };
        for points in
            (0..colouring.len()).filter(stays_together).into_group_map_by(|&point| histories[point]).into_values()
        {
            if !points.iter().map(|&point| slots[point]).all_equal() {
                points.iter().for_each(|&point| blocks.of_colour[colouring[point] as usize] = Some(blocks.count));
                blocks.count += 1;
            }
        }
        blocks
    }

    /// A hash of where the blocks lie, but not of which is which.
    pub fn layout(&self, colouring: &[Colour]) -> u64 {
        let mut sums: SmallVec<[u64; 16]> = smallvec![0; self.count];
        for (&colour, &mark) in colouring.iter().zip(&self.marks) {
            if let Some(block) = self.of_colour[colour as usize] {
                sums[block] = sums[block].wrapping_add(mark);
            }
        }
        sums.iter().fold(0, |layout, &sum| layout.wrapping_add(fastrand::Rng::with_seed(sum).u64(..)))
    }
}
