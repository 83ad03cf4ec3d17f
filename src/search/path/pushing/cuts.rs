//! What one more token would do to the walker's regions, for every cell at once.
//!
//! One depth-first search finds the cells that cut a region in two (Hopcroft and Tarjan): a token on a cell cuts off each
//! subtree below it that has no edge to anything above it. A region is named by its least cell, its *leader*.

use crate::analysis::pushing::{Cell, Floor};

/// Stands for the leader of a cell that a token holds.
const HELD: Cell = Cell::MAX;

#[derive(Default)]
pub struct Cuts {
    cells: Vec<Visit>,
    regions: usize,
    clock: u16,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    /// When the search came to it, from 1, and to the last cell below it.
    first: u16,
    last: u16,
    leader: Cell,
    least_below: Cell,
    /// The cell above it, if a token there cuts it off.
    cut_by: Option<Cell>,
}

impl Cuts {
    pub fn survey(&mut self, floor: &Floor, is_held: &[bool]) {
        let held = Visit { first: u16::MAX, leader: HELD, ..Visit::default() };
        self.cells.clear();
        self.cells.extend(is_held.iter().map(|&is_held| if is_held { held } else { Visit::default() }));
        self.regions = 0;
        self.clock = 0;
        for cell in 0..floor.cells() {
            if self.cells[cell].first == 0 {
                self.regions += 1;
                self.visit(floor, cell as Cell, cell as Cell);
            }
        }
    }

    /// Gives the earliest visit that an edge from the subtree leads to.
    fn visit(&mut self, floor: &Floor, cell: Cell, leader: Cell) -> u16 {
        self.clock += 1;
        let first = self.clock;
        self.cells[cell as usize].first = first;
        let mut earliest = first;
        let mut least_below = cell;
        for &next in &floor.neighbours[cell as usize] {
            let mut reached = self.cells[next as usize].first;
            if reached == 0 {
                reached = self.visit(floor, next, leader);
                let child = &mut self.cells[next as usize];
                child.cut_by = (reached >= first).then_some(cell);
                least_below = least_below.min(child.least_below);
            }
            earliest = earliest.min(reached);
        }
        self.cells[cell as usize] = Visit { first, last: self.clock, leader, least_below, cut_by: None };
        earliest
    }

    /// The neighbour of the token whose subtree it shuts the walker in, if any.
    #[inline]
    pub fn pocket(&self, floor: &Floor, token: Cell, walker: Cell) -> Option<Cell> {
        let time = self.cells[walker as usize].first;
        floor.neighbours[token as usize].iter().copied().find(|&next| {
            let Visit { first, last, cut_by, .. } = self.cells[next as usize];
            cut_by == Some(token) && (first..=last).contains(&time)
        })
    }

    /// The leader of the walker's region, with a token on this cell. No region has that of a cell which is held.
    #[inline]
    pub fn leader(&self, floor: &Floor, token: Cell, walker: Cell) -> Cell {
        match self.pocket(floor, token, walker) {
            Some(pocket) => self.cells[pocket as usize].least_below,
            None => self.cells[walker as usize].leader,
        }
    }

    /// How many regions there are, with a token on this cell.
    pub fn regions(&self, floor: &Floor, token: Cell) -> usize {
        let pockets =
            floor.neighbours[token as usize].iter().filter(|&&next| self.cells[next as usize].cut_by == Some(token));
        self.regions + pockets.count() - usize::from(self.cells[token as usize].leader == token)
    }
}
