//! Where the places of a board of cubes lie, for taking its packings apart.

use super::MoveId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solid {
    /// The layer, row and column of each of the first places, from 0. The other places count pieces.
    pub cells: Vec<[i16; 3]>,
    /// For each move, the piece that it lays.
    pub bodies: Vec<Body>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Body {
    /// Pieces of one group need not be parted from each other.
    pub group: Option<u32>,
    /// Whether it may not be turned.
    pub is_fixed: bool,
}

impl Solid {
    /// With these two limits, pieces that hang together are never further apart than an `i16` can say.
    pub const WIDEST: i64 = 100;
    pub const MOST_PIECES: usize = 128;

    pub fn keeping(&self, moves: &[MoveId]) -> Self {
        Self { cells: self.cells.clone(), bodies: moves.iter().map(|&action| self.bodies[action as usize]).collect() }
    }
}
