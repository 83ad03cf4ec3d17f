//! The cost of the pushes that take one token to each home, if only walls are in its way.
//!
//! The walker stays in the projection: a token in a corridor can be pushed only away from it. So distances are from a
//! *site*, which is a token's cell with the side of it that the walker is on.

use itertools::Itertools;

use super::cuts::Cuts;
use super::flood::hold;
use crate::analysis::pushing::{Cell, Floor, Push};

/// Stands for no way at all. A sum of true distances may pass it, so it is widened before any is taken.
const UNREACHABLE: u32 = u32::MAX / 2;
/// More than any sum of true distances.
pub const NOWHERE: u64 = 1 << 44;

pub struct Distances {
    cuts: Cuts,
    homes: usize,
    /// For each site, a row with the distance to each home.
    rows: Vec<u32>,
    /// For each site, the least in its row.
    nearest: Vec<u32>,
}

impl Distances {
    /// `walls` are the cells of tokens that will never move.
    pub fn new(floor: &Floor, walls: &[Cell]) -> Self {
        let mut is_wall = Vec::new();
        hold(floor, walls, &mut is_wall);
        let homes = floor.homes.len();
        let rows = vec![UNREACHABLE; 2 * floor.cells() * homes];
        let mut distances = Self { cuts: Cuts::default(), homes, rows, nearest: Vec::new() };
        distances.cuts.survey(floor, &is_wall);
        for (home, cells) in floor.homes.iter().enumerate() {
            for &cell in cells {
                for &side in floor.neighbours[cell as usize].iter().chain([&cell]) {
                    let site = distances.site(floor, cell, side);
                    distances.rows[site * homes + home] = 0;
                }
            }
        }
        let is_open =
            |push: &&Push| [push.from, push.to, push.stand, push.end].iter().all(|&cell| !is_wall[cell as usize]);
        let edge =
            |push: &Push| (distances.site(floor, push.from, push.stand), distances.site_after(floor, push), push.cost);
        let mut edges = floor.pushes.iter().flatten().filter(is_open).map(edge).collect_vec();
        while distances.relax(&edges) {
            edges.reverse();
        }
        distances.nearest =
            distances.rows.chunks_exact(homes).map(|row| row.iter().copied().min().unwrap_or(0)).collect();
        distances
    }

    /// One round of Bellman and Ford's method, for all homes at once. Says whether anything changed.
    fn relax(&mut self, edges: &[(usize, usize, u32)]) -> bool {
        let mut has_changed = false;
        for &(from, to, cost) in edges {
            let rows = [from, to].map(|site| site * self.homes..(site + 1) * self.homes);
            let [from, to] = self.rows.get_disjoint_mut(rows).expect("a push leaves its cell");
            for (known, &onward) in from.iter_mut().zip(&*to) {
                has_changed |= onward + cost < *known;
                *known = (onward + cost).min(*known);
            }
        }
        has_changed
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.rows[..]) + 4 * size_of_val(&self.nearest[..])
    }

    #[inline]
    pub fn site(&self, floor: &Floor, token: Cell, walker: Cell) -> usize {
        self.cuts.pocket(floor, token, walker).map_or(token.into(), |pocket| floor.cells() + usize::from(pocket))
    }

    #[inline]
    pub fn site_after(&self, floor: &Floor, push: &Push) -> usize {
        self.site(floor, push.to, push.end)
    }

    #[inline]
    pub fn get(&self, site: usize, home: usize) -> u64 {
        let distance = self.rows[site * self.homes + home];
        if distance < UNREACHABLE { distance.into() } else { NOWHERE }
    }

    /// Whether the token can still get to some home after the push.
    #[inline]
    pub fn allows(&self, floor: &Floor, push: &Push) -> bool {
        self.nearest[self.site_after(floor, push)] < UNREACHABLE
    }

    /// For a token of any class.
    pub fn is_home(&self, cell: Cell) -> bool {
        self.nearest[cell as usize] == 0
    }
}
