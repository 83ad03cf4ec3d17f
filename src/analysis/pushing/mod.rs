//! Puzzles in which one *walker* goes freely about a floor, and moves *tokens* a cell at a time. Sokoban is one.
//!
//! The floor is any graph, and a *push* is any move of one token that needs the walker on some cell: it may as well be a
//! pull or a swap. What matters is that tokens only ever get in the way. So a position with fewer tokens is no harder, and
//! all the cells that the walker can walk to are as good as each other.

mod goal;
mod reading;
mod recognise;

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub type Cell = u16;

pub struct Pushing {
    pub floor: Floor,
    /// Whether play might meet a fault, for all that the floor shows.
    pub may_fault: bool,
    /// The cases of the moves that make each stride, cheapest first. One of them applies wherever the floor allows it.
    pub cases: FxHashMap<Stride, Vec<usize>>,
}

#[derive(Clone)]
pub struct Floor {
    /// For each cell, those that one step reaches if no token is there. Every step can be taken back.
    pub neighbours: Vec<Box<[Cell]>>,
    pub walk_cost: u64,
    /// By the cell that they take a token from. Any token may make any of them.
    pub pushes: Vec<Vec<Push>>,
    /// At the start: class by class, each sorted.
    pub tokens: Vec<Cell>,
    pub walker: Cell,
    /// For each token, the numbers of all that are like it.
    pub classes: Vec<Range<usize>>,
    /// As many sets of cells as tokens, in the same classes. In a goal each has a token of its own.
    pub homes: Vec<Vec<Cell>>,
}

/// It needs the walker on `stand`, and no other token on `to` or `end`. `to` is next to `from`, and `end` is `stand` or next
/// to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Push {
    pub from: Cell,
    pub to: Cell,
    pub stand: Cell,
    pub end: Cell,
    /// Never 0.
    pub cost: u32,
}

/// One move: the cells of the walker before and after, and those of the token that it moves, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stride {
    pub walker: (Cell, Cell),
    pub token: Option<(Cell, Cell)>,
}

impl Floor {
    pub fn cells(&self) -> usize {
        self.neighbours.len()
    }

    /// The puzzle run backwards, if the goal puts every token on a cell of its own. Its `walker` means nothing.
    pub fn reversed(&self) -> Option<Self> {
        let tokens =
            self.homes.iter().map(|home| home.iter().copied().exactly_one().ok()).collect::<Option<Vec<_>>>()?;
        if !tokens.iter().all_unique() {
            return None;
        }
        let mut pushes = vec![Vec::new(); self.cells()];
        for &Push { from, to, stand, end, cost } in self.pushes.iter().flatten() {
            pushes[to as usize].push(Push { from: to, to: from, stand: end, end: stand, cost });
        }
        Some(Self { pushes, tokens, homes: self.tokens.iter().map(|&cell| vec![cell]).collect(), ..self.clone() })
    }
}

impl Push {
    pub fn stride(&self) -> Stride {
        Stride { walker: (self.stand, self.end), token: Some((self.from, self.to)) }
    }
}
