//! The order in which homes can be filled, found by emptying them.
//!
//! With every token at home, those that can be taken back out make the last layer. Without them the next can, and so on.
//! In a room that is filled through one door, the far corner is in the first layer and the doorstep in the last.

use itertools::Itertools;

use super::flood::{Flood, hold};
use super::runs::{Runs, possible};
use crate::analysis::pushing::{Cell, Floor};

pub struct Order {
    /// For each cell that is a home.
    layers: Vec<Option<usize>>,
    /// The number of homes in each layer, and how many of them are filled.
    sizes: Vec<usize>,
    filled: Vec<usize>,
}

impl Order {
    pub fn new(floor: &Floor) -> Self {
        let mut peeled = Vec::new();
        let mut left = floor.homes.iter().flatten().copied().sorted().dedup().collect_vec();
        if let Some(backward) = floor.reversed() {
            let exits = floor.tokens.iter().copied().filter(|cell| !left.contains(cell)).collect_vec();
            while let layer = removable(&backward, &left, &exits)
                && !layer.is_empty()
            {
                left.retain(|cell| !layer.contains(cell));
                peeled.push(layer);
            }
        }
        peeled.push(left);
        peeled.reverse();
        let mut layers = vec![None; floor.cells()];
        for (layer, cells) in peeled.iter().enumerate() {
            cells.iter().for_each(|&cell| layers[cell as usize] = Some(layer));
        }
        Self { layers, sizes: peeled.iter().map(Vec::len).collect(), filled: vec![0; peeled.len()] }
    }

    pub fn load(&mut self, tokens: &[Cell]) {
        self.filled.fill(0);
        tokens.iter().filter_map(|&cell| self.layers[cell as usize]).for_each(|layer| self.filled[layer] += 1);
    }

    /// How many homes are filled in their turn, once one of the tokens that were loaded has moved.
    pub fn progress(&self, from: Cell, to: Cell) -> usize {
        let mut progress = 0;
        for (layer, (&size, &filled)) in self.sizes.iter().zip(&self.filled).enumerate() {
            let is_in = |cell: Cell| usize::from(self.layers[cell as usize] == Some(layer));
            let filled = filled + is_in(to) - is_in(from);
            progress += filled;
            if filled < size {
                break;
            }
        }
        progress
    }
}

/// The tokens that a walker in the largest region can take to an exit while the others stay.
fn removable(backward: &Floor, tokens: &[Cell], exits: &[Cell]) -> Vec<Cell> {
    let mut is_held = Vec::new();
    hold(backward, tokens, &mut is_held);
    let mut flood = Flood::default();
    flood.clear(backward);
    let free = (0..backward.cells() as Cell).filter(|&cell| !is_held[cell as usize]);
    let Some(walker) = free.max_by_key(|&cell| flood.extend(backward, &is_held, cell).len()) else { return Vec::new() };
    flood.fill(backward, &is_held, walker);
    let mut runs = Runs::default();
    let gets_out = |&token: &Cell| {
        let pushes = possible(backward, &is_held, token, |cell| flood.has(cell)).collect_vec();
        if pushes.is_empty() {
            return false;
        }
        runs.begin(backward, &mut is_held, &pushes);
        runs.extend(backward, &is_held, |_| true);
        runs.arrivals.iter().any(|arrival| exits.contains(&arrival.push.to))
    };
    tokens.iter().copied().filter(gets_out).collect()
}
