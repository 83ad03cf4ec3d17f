//! Permutation groups, each held as a chain of stabilisers. Every result is exact, and the same in every run.

mod chain;
mod colouring;
mod pairs;
mod permutation;
#[cfg(test)]
mod tests;

use num_bigint::BigUint;

pub use chain::Level;
pub use pairs::Pairs;
pub use permutation::{Permutation, closure, orbit, orbit_leaders, orbits};

use crate::limits::{Limits, Stop};

/// The chain stores a permutation for each point of each level's orbit, so act on as few points as you can.
#[derive(Clone, Debug)]
pub struct Group {
    degree: usize,
    generators: Vec<Permutation>,
    levels: Vec<Level>,
}

impl Group {
    pub fn new(degree: usize, generators: &[Permutation], limits: &Limits) -> Result<Self, Stop> {
        Self::build(degree, generators, &[], None, limits)
    }

    /// For a group whose order is known to be no more than this. It is much quicker if the order is just that. The first levels
    /// of the chain fix the points of the base, in order, even those that nothing is left to move.
    pub fn at_most(
        degree: usize,
        generators: &[Permutation],
        base: &[u32],
        order: BigUint,
        limits: &Limits,
    ) -> Result<Self, Stop> {
        Self::build(degree, generators, base, Some(order), limits)
    }

    /// Much quicker to make, but it may be only a subgroup, and may deny some of its own members. It proves nothing.
    pub fn probable(degree: usize, generators: &[Permutation], limits: &Limits) -> Result<Self, Stop> {
        let generators: Vec<Permutation> = generators.iter().filter(|g| !g.is_identity()).cloned().collect();
        let levels = chain::sample(degree, &generators, limits)?;
        Ok(Self { degree, generators, levels })
    }

    pub fn degree(&self) -> usize {
        self.degree
    }

    /// Those that it was made from, less any identity.
    pub fn generators(&self) -> &[Permutation] {
        &self.generators
    }

    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    pub fn order(&self) -> BigUint {
        chain::order(&self.levels)
    }

    pub fn is_trivial(&self) -> bool {
        self.generators.is_empty()
    }

    pub fn contains(&self, permutation: &Permutation) -> bool {
        chain::sifts(&self.levels, permutation.clone())
    }

    /// Each element is as likely as any other.
    pub fn random(&self, rng: &mut fastrand::Rng) -> Permutation {
        let mut element = Permutation::identity(self.degree);
        for level in &self.levels {
            element.follow_with(&level.returns()[rng.usize(..level.orbit().len())]);
        }
        element
    }

    /// Every element, the identity first, unless there are more than `most`.
    pub fn elements(&self, most: usize) -> Option<Vec<Permutation>> {
        (self.order() <= most.into()).then(|| {
            self.levels.iter().fold(vec![Permutation::identity(self.degree)], |elements, level| {
                elements.iter().flat_map(|element| level.returns().iter().map(|back| element.then(back))).collect()
            })
        })
    }

    /// The subgroup that fixes each of these points.
    pub fn fixing_points(&self, points: &[u32], limits: &Limits) -> Result<Self, Stop> {
        let mut levels = Self::build(self.degree, &self.generators, points, Some(self.order()), limits)?.levels;
        levels.drain(..points.len());
        let generators = levels.first().map_or_else(Vec::new, |level| level.generators().to_vec());
        Ok(Self { degree: self.degree, generators, levels })
    }

    /// The subgroup that maps this set to itself.
    pub fn fixing_set(&self, points: &[u32], limits: &Limits) -> Result<Self, Stop> {
        let mut colours = vec![0; self.degree];
        points.iter().for_each(|&point| colours[point as usize] = 1);
        self.fixing_colours(&colours, limits)
    }

    /// The subgroup that sends each point to one of the same colour.
    pub fn fixing_colours(&self, colours: &[u32], limits: &Limits) -> Result<Self, Stop> {
        if self.generators.iter().all(|generator| colouring::carries(generator, colours, colours)) {
            return Ok(self.clone());
        }
        let (generators, order) = colouring::stabiliser(self, colours, limits)?;
        Self::build(self.degree, &generators, &[], Some(order), limits)
    }

    /// An element that sends each point to one whose colour in `to` is the point's colour in `from`.
    pub fn carrying(&self, from: &[u32], to: &[u32], limits: &Limits) -> Result<Option<Permutation>, Stop> {
        colouring::carrier(self, from, to, limits)
    }

    /// Whether a short search finds such an element.
    pub fn seems_to_carry(&self, from: &[u32], to: &[u32], limits: &Limits) -> Result<bool, Stop> {
        colouring::seems_to_carry(self, from, to, limits)
    }

    fn build(
        degree: usize,
        generators: &[Permutation],
        base: &[u32],
        order: Option<BigUint>,
        limits: &Limits,
    ) -> Result<Self, Stop> {
        let generators: Vec<Permutation> = generators.iter().filter(|g| !g.is_identity()).cloned().collect();
        let levels = chain::build(degree, &generators, base, order, limits)?;
        Ok(Self { degree, generators, levels })
    }
}
