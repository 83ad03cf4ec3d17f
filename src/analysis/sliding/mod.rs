//! Sliding puzzles: different tiles on the cells of any graph, and moves that slide one into the gap.
//!
//! Wilson's theorem says which positions can be reached, on a graph of more than seven cells that is not a ring and
//! that no one cell cuts in two: all of them if it has a circuit of odd length, and otherwise just the half that have
//! the right parity. On a grid, say, the gap comes home only after an even number of slides, each of which is a swap,
//! so the tiles are then permuted evenly. `docs/glossary.md` gives the source.

mod recognise;

use std::collections::VecDeque;

use itertools::Itertools;
use num_bigint::BigUint;

use super::group::Permutation;
use crate::ir::{PlaceId, State};

const MOST_CELLS: usize = 64;
/// One graph of this many cells is an exception to Wilson's theorem.
const EXCEPTIONAL_CELLS: usize = 7;

/// For each cell, the cell in which its tile, or the gap, belongs.
pub type Tiles = Vec<u8>;

#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    /// For each cell, where the gap can go from it.
    slides: Vec<Vec<u8>>,
    /// Where the gap belongs.
    home: u8,
    has_never: bool,
    pub goal: State,
    /// The place of each cell.
    places: Vec<PlaceId>,
    /// For each cell, the whole state when the gap is there, with every cell empty.
    backgrounds: Vec<State>,
}

impl Board {
    fn cells(&self) -> usize {
        self.places.len()
    }

    fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> + '_ {
        self.slides[cell].iter().map(|&next| next as usize)
    }

    pub fn tiles(&self, state: &[u16]) -> Tiles {
        let home = |value| self.places.iter().position(|&place| self.goal[place as usize] == value);
        let homes = self.places.iter().map(|&place| home(state[place as usize]));
        homes.map(|home| home.expect("the goal has the same tiles") as u8).collect()
    }

    fn gap(&self, tiles: &[u8]) -> usize {
        tiles.iter().position(|&tile| tile == self.home).expect("there is one gap")
    }

    /// Steps from one cell to each, not passing through `closed`.
    fn distances(&self, from: usize, closed: Option<usize>) -> Vec<Option<u8>> {
        let mut distances = vec![None; self.cells()];
        let mut waiting = VecDeque::from([(from, 0)]);
        while let Some((cell, distance)) = waiting.pop_front() {
            if Some(cell) != closed && distances[cell].is_none() {
                distances[cell] = Some(distance);
                waiting.extend(self.neighbours(cell).map(|next| (next, distance + 1)));
            }
        }
        distances
    }

    pub fn wilson_applies(&self) -> bool {
        let cells = self.cells();
        let cuts = |cell| self.distances((cell + 1) % cells, Some(cell)).iter().flatten().count() < cells - 1;
        let is_ring = self.slides.iter().all(|slides| slides.len() <= 2);
        !self.has_never && cells > EXCEPTIONAL_CELLS && !is_ring && !(0..cells).any(cuts)
    }

    /// Whether parity keeps these tiles from the goal.
    pub fn has_wrong_parity(&self, tiles: &[u8]) -> bool {
        let is_even = tiles.iter().map(|&tile| u32::from(tile)).collect::<Permutation>().is_even();
        self.odd_cells().is_some_and(|is_odd| is_odd[self.gap(tiles)] == is_even)
    }

    /// Whether each cell is an odd number of steps from the gap's home, if that does not depend on the way.
    pub fn odd_cells(&self) -> Option<Vec<bool>> {
        let distances = self.distances(self.home.into(), None);
        let is_odd = distances.iter().map(|steps| steps.unwrap_or(0) % 2 == 1).collect_vec();
        let alternates = |cell| self.neighbours(cell).all(|next| is_odd[next] != is_odd[cell]);
        (0..self.cells()).all(alternates).then_some(is_odd)
    }

    pub fn reachable_states(&self) -> Option<BigUint> {
        let first_factor = if self.odd_cells().is_some() { 3 } else { 2 };
        self.wilson_applies().then(|| (first_factor..=self.cells()).product())
    }

    /// Each reachable state is as likely as any other.
    pub fn random_state(&self, start: &[u16], rng: &mut fastrand::Rng) -> Option<State> {
        if !self.wilson_applies() {
            return None;
        }
        let mut tiles = self.tiles(start);
        let has_wrong_parity = self.has_wrong_parity(&tiles);
        loop {
            rng.shuffle(&mut tiles);
            if self.has_wrong_parity(&tiles) == has_wrong_parity {
                return Some(self.state(&tiles));
            }
        }
    }

    fn state(&self, tiles: &[u8]) -> State {
        let mut state = self.backgrounds[self.gap(tiles)].clone();
        for (&place, &tile) in self.places.iter().zip(tiles) {
            state[place as usize] = self.goal[self.places[tile as usize] as usize];
        }
        state
    }
}
