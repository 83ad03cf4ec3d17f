//! The cells that the walker can walk to.

use crate::analysis::pushing::{Cell, Floor};

const UNREACHED: u16 = u16::MAX;

#[derive(Default)]
pub struct Flood {
    /// In the order in which they were reached.
    pub cells: Vec<Cell>,
    steps: Vec<u16>,
}

impl Flood {
    pub fn clear(&mut self, floor: &Floor) {
        self.cells.clear();
        self.steps.clear();
        self.steps.resize(floor.cells(), UNREACHED);
    }

    pub fn fill(&mut self, floor: &Floor, is_held: &[bool], from: Cell) {
        self.clear(floor);
        self.extend(floor, is_held, from);
    }

    /// Adds a region, unless it has it. Gives what is new.
    pub fn extend(&mut self, floor: &Floor, is_held: &[bool], from: Cell) -> &[Cell] {
        let first = self.cells.len();
        if !self.has(from) {
            self.steps[from as usize] = 0;
            self.cells.push(from);
        }
        let mut next = first;
        while let Some(&cell) = self.cells.get(next) {
            let steps = self.steps[cell as usize] + 1;
            for &beside in &floor.neighbours[cell as usize] {
                if !is_held[beside as usize] && self.steps[beside as usize] == UNREACHED {
                    self.steps[beside as usize] = steps;
                    self.cells.push(beside);
                }
            }
            next += 1;
        }
        &self.cells[first..]
    }

    #[inline]
    pub fn has(&self, cell: Cell) -> bool {
        self.steps[cell as usize] != UNREACHED
    }

    pub fn steps(&self, cell: Cell) -> u64 {
        self.steps[cell as usize].into()
    }

    pub fn leader(&self) -> Cell {
        self.cells.iter().copied().min().unwrap_or(0)
    }

    /// The cells of a shortest walk from this one to where the flood began.
    pub fn way_back<'w>(&'w self, floor: &'w Floor, from: Cell) -> impl Iterator<Item = Cell> + 'w {
        std::iter::successors(Some(from), |&cell| {
            floor.neighbours[cell as usize].iter().copied().find(|&next| self.steps(next) + 1 == self.steps(cell))
        })
    }
}

/// Marks the cells of these tokens, and no others.
pub fn hold(floor: &Floor, tokens: &[Cell], is_held: &mut Vec<bool>) {
    is_held.clear();
    is_held.resize(floor.cells(), false);
    tokens.iter().for_each(|&cell| is_held[cell as usize] = true);
}
