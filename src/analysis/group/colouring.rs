//! Finds the elements that carry one colouring of the points to another, by backtrack search down the stabiliser chain.
//!
//! Each level chooses which point goes to its base point, and only one of the wanted colour will do. What is left to
//! choose then only moves points within the orbits of the next level's subgroup, so a branch is cut as soon as some
//! orbit holds the wrong colours.
//!
//! Take the symmetries of a square with corners 0 to 3, and ask for `ABAB` to be carried to `AABB`. Level 0 must bring
//! an `A` to corner 0, and either leaves `ABAB`. The subgroup that fixes corner 0 has the orbits {0}, {2} and {1, 3},
//! and {2} holds an `A` where a `B` is needed. So both branches are cut, and there is no such element.
//!
//! A colouring's stabiliser is built from the deepest level up. One search settles a whole orbit of the subgroup found
//! so far, so it takes few searches however large the group.

use std::cell::Cell;

use num_bigint::BigUint;

use super::{Group, Permutation, orbit, orbit_leaders};
use crate::limits::{Limits, Stop};

pub fn carries(element: &Permutation, from: &[u32], to: &[u32]) -> bool {
    element.iter().zip(from).all(|(&image, &colour)| to[image as usize] == colour)
}

pub fn carrier(group: &Group, from: &[u32], to: &[u32], limits: &Limits) -> Result<Option<Permutation>, Stop> {
    Search::new(group, from, to, limits).extend(0, Permutation::identity(group.degree))
}

pub fn seems_to_carry(group: &Group, from: &[u32], to: &[u32], limits: &Limits) -> Result<bool, Stop> {
    const MOST_BRANCHES: usize = 4000;
    let search = Search { branches_left: MOST_BRANCHES.into(), ..Search::new(group, from, to, limits) };
    Ok(search.extend(0, Permutation::identity(group.degree))?.is_some())
}

/// Generators of the subgroup that keeps the colours, and its order.
pub fn stabiliser(group: &Group, colours: &[u32], limits: &Limits) -> Result<(Vec<Permutation>, BigUint), Stop> {
    let search = Search::new(group, colours, colours, limits);
    let mut generators = Vec::new();
    let mut order = BigUint::from(1u32);
    for (depth, level) in group.levels.iter().enumerate().rev() {
        let mut reached = vec![level.point()];
        let mut settled = vec![false; group.degree];
        settled[level.point() as usize] = true;
        for (&point, back) in level.orbit().iter().zip(level.returns()) {
            if settled[point as usize] || colours[point as usize] != colours[level.point() as usize] {
                continue;
            }
            let found = search.extend(depth + 1, back.clone())?;
            let succeeded = found.is_some();
            generators.extend(found);
            let alike = orbit(group.degree, &generators, point);
            alike.iter().for_each(|&point| settled[point as usize] = true);
            if succeeded {
                reached = alike;
            }
        }
        order *= reached.len();
    }
    Ok((generators, order))
}

struct Search<'a> {
    group: &'a Group,
    from: &'a [u32],
    to: &'a [u32],
    /// For each level, the leader of each point's orbit.
    leaders: Vec<Vec<u32>>,
    branches_left: Cell<usize>,
    limits: &'a Limits,
}

impl<'a> Search<'a> {
    fn new(group: &'a Group, from: &'a [u32], to: &'a [u32], limits: &'a Limits) -> Self {
        let leaders = group.levels.iter().map(|level| orbit_leaders(group.degree, level.generators())).collect();
        Self { group, from, to, leaders, branches_left: usize::MAX.into(), limits }
    }

    /// Looks for a carrier that is `element` followed by a member of the subgroup at `depth`.
    fn extend(&self, depth: usize, element: Permutation) -> Result<Option<Permutation>, Stop> {
        self.limits.check()?;
        if carries(&element, self.from, self.to) {
            return Ok(Some(element));
        }
        let Some(level) = self.group.levels.get(depth).filter(|_| self.branches_left.get() > 0) else {
            return Ok(None);
        };
        self.branches_left.update(|left| left - 1);
        let mut colours = vec![0; element.len()];
        element.iter().zip(self.from).for_each(|(&image, &colour)| colours[image as usize] = colour);
        let mut balance = vec![0u64; element.len()];
        for ((&leader, &has), &needs) in self.leaders[depth].iter().zip(&colours).zip(self.to) {
            balance[leader as usize] = balance[leader as usize].wrapping_add(scatter(has)).wrapping_sub(scatter(needs));
        }
        if balance.iter().any(|&difference| difference != 0) {
            return Ok(None);
        }
        for (&point, back) in level.orbit().iter().zip(level.returns()) {
            if colours[point as usize] == self.to[level.point() as usize]
                && let Some(found) = self.extend(depth + 1, element.then(back))?
            {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

/// Sums of these tell most multisets of colours apart. A collision only costs time.
fn scatter(colour: u32) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    // Without the shift it would be linear, and colours with equal sums would collide.
    const SHIFT: u32 = 29;
    let mixed = (u64::from(colour) + 1).wrapping_mul(GOLDEN_RATIO);
    mixed ^ mixed >> SHIFT
}
