//! Finds the tokens that can never move again.
//!
//! It is a relaxation in which a token that can be pushed at all vanishes. Whatever is left then blocks itself, as four
//! tokens in a square do, or shuts the walker out.

use super::distances::Distances;
use super::flood::{Flood, hold};
use super::runs::possible;
use crate::analysis::pushing::{Cell, Floor};

#[derive(Default)]
pub struct Thaw {
    is_held: Vec<bool>,
    flood: Flood,
    frozen: Vec<Cell>,
}

impl Thaw {
    pub fn frozen(&mut self, floor: &Floor, distances: &Distances, tokens: &[Cell], walker: Cell) -> &[Cell] {
        let Self { is_held, flood, frozen } = self;
        hold(floor, tokens, is_held);
        flood.fill(floor, is_held, walker);
        tokens.clone_into(frozen);
        loop {
            let before = frozen.len();
            frozen.retain(|&token| {
                let is_stuck =
                    !possible(floor, is_held, token, |cell| flood.has(cell)).any(|push| distances.allows(floor, &push));
                is_held[token as usize] = is_stuck;
                if !is_stuck {
                    flood.extend(floor, is_held, token);
                }
                is_stuck
            });
            if frozen.len() == before {
                return frozen;
            }
        }
    }
}
