//! Beam search, begun again twice as wide whenever it gets nowhere.
//!
//! Where moves cannot be undone, an early mistake keeps best-first search in a dead end for ever. Often all the states
//! of a layer are equally far from the goal there, so the number of moves that each allows decides between them.

use super::{Outcome, Seen, Terrain};
use crate::search::Halt;

/// A beam is given up after this many layers, for each doubling of its width, that come no nearer to the goal.
const PATIENCE: u32 = 16;

#[derive(Clone, Copy)]
pub enum Taste {
    /// Keeps the most ways open, as when pegs are jumped.
    Roomy,
    /// Uses up what is about to be cut off, as on a tour.
    Tight,
}

pub struct Beam {
    taste: Taste,
    width: usize,
    seen: Seen,
    layer: Vec<u32>,
    least_unmet: i64,
    idle_layers: u32,
}

impl Beam {
    pub fn new(seen: Seen, taste: Taste) -> Self {
        Self { taste, width: 1, seen, layer: vec![0], least_unmet: i64::MAX, idle_layers: 0 }
    }

    pub fn run(&mut self, terrain: &mut Terrain, until: u64, most_states: usize) -> Result<Outcome, Halt> {
        while terrain.nodes < until {
            let mut fresh = Vec::new();
            for &parent in &self.layer {
                if let Some(solution) = terrain.open(&mut self.seen, parent, &mut fresh)? {
                    return Ok(Outcome::Solved(solution));
                } else if self.seen.len().max(self.width) > most_states {
                    return Ok(Outcome::OutOfRoom);
                }
            }
            self.select(terrain, fresh)?;
            if self.layer.is_empty() || self.idle_layers > PATIENCE * (1 + self.width.ilog2()) {
                let mut seen = std::mem::take(&mut self.seen);
                seen.truncate(1);
                *self = Self { width: 2 * self.width, ..Self::new(seen, self.taste) };
            }
        }
        Ok(Outcome::OutOfBudget)
    }

    /// Makes the next layer from these states, each with what it leaves unmet.
    fn select(&mut self, terrain: &mut Terrain, mut fresh: Vec<(i64, u32)>) -> Result<(), Halt> {
        fresh.sort_unstable();
        self.idle_layers += 1;
        if let Some(&(unmet, _)) = fresh.first().filter(|first| first.0 < self.least_unmet) {
            (self.least_unmet, self.idle_layers) = (unmet, 0);
        }
        let cut_off = fresh.get(self.width - 1).map_or(i64::MAX, |last| last.0);
        let mut rng = fastrand::Rng::with_seed(terrain.nodes);
        let mut ranked = Vec::new();
        for &(unmet, number) in fresh.iter().take_while(|state| state.0 <= cut_off) {
            let moves = terrain.moves_from(&self.seen.keys()[number as usize])? as i64;
            let liking = match self.taste {
                Taste::Roomy => -moves,
                Taste::Tight => moves,
            };
            ranked.extend((moves > 0).then(|| (unmet, liking, rng.u32(..), number)));
        }
        ranked.sort_unstable();
        self.layer = ranked.iter().take(self.width).map(|state| state.3).collect();
        Ok(())
    }
}
