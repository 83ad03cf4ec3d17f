//! Best-first search. It keeps every state that it sees, so it finds a solution if there is one and memory lasts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Outcome, Seen, Terrain};
use crate::search::Halt;

pub struct BestFirst {
    seen: Seen,
    /// What is unmet in each state that waits, and its number.
    waiting: BinaryHeap<Reverse<(i64, u32)>>,
}

impl BestFirst {
    pub fn new(seen: Seen) -> Self {
        Self { seen, waiting: BinaryHeap::from([Reverse((0, 0))]) }
    }

    pub fn run(&mut self, terrain: &mut Terrain, until: u64, most_states: usize) -> Result<Outcome, Halt> {
        let mut fresh = Vec::new();
        while terrain.nodes < until {
            if self.seen.len() > most_states {
                return Ok(Outcome::OutOfRoom);
            }
            let Some(Reverse((_, parent))) = self.waiting.pop() else { return Ok(Outcome::NoGoal) };
            if let Some(solution) = terrain.open(&mut self.seen, parent, &mut fresh)? {
                return Ok(Outcome::Solved(solution));
            }
            self.waiting.extend(fresh.drain(..).map(Reverse));
        }
        Ok(Outcome::OutOfBudget)
    }
}
