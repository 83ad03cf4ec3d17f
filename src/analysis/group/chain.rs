//! The Schreier-Sims algorithm.
//!
//! Random elements fill the chain quickly and keep each level's generators few. The product of the orbits' sizes is
//! then a lower bound on the order. If it meets an upper bound the chain is complete; otherwise every Schreier
//! generator is sifted, which proves it or mends it. Each level's generators come from those of the level above.

use num_bigint::BigUint;

use super::{Permutation, orbits};
use crate::limits::{Limits, Stop};

/// The subgroup that fixes the points of all earlier levels, and how it moves one more point.
#[derive(Clone, Debug)]
pub struct Level {
    generators: Vec<Permutation>,
    orbit: Vec<u32>,
    /// For each point, its index in `orbit`.
    slots: Vec<u32>,
    returns: Vec<Permutation>,
    /// For each point of the orbit, how many generators have had their Schreier generator sifted.
    verified: Vec<usize>,
}

const ABSENT: u32 = u32::MAX;

/// A level is left for the next once this many random elements in a row have taught it nothing.
const PATIENCE: usize = 4;

impl Level {
    pub fn point(&self) -> u32 {
        self.orbit[0]
    }

    /// Starts with [`Self::point`].
    pub fn orbit(&self) -> &[u32] {
        &self.orbit
    }

    /// They generate the whole of this level's subgroup.
    pub fn generators(&self) -> &[Permutation] {
        &self.generators
    }

    /// For each point of the orbit, an element that sends it to [`Self::point`]. The first is the identity.
    pub fn returns(&self) -> &[Permutation] {
        &self.returns
    }

    /// The one of [`Self::returns`] for this point, if it is in the orbit.
    pub fn return_from(&self, point: u32) -> Option<&Permutation> {
        self.returns.get(self.slots[point as usize] as usize)
    }

    fn new(degree: usize, point: u32) -> Self {
        let mut slots = vec![ABSENT; degree];
        slots[point as usize] = 0;
        let returns = vec![Permutation::identity(degree)];
        Self { generators: Vec::new(), orbit: vec![point], slots, returns, verified: vec![0] }
    }

    fn add(&mut self, generator: Permutation, limits: &Limits) -> Result<(), Stop> {
        self.generators.push(generator);
        let inverses: Vec<Permutation> = self.generators.iter().map(Permutation::inverse).collect();
        let mut next = 0;
        while let Some(&point) = self.orbit.get(next) {
            for (generator, inverse) in self.generators.iter().zip(&inverses) {
                let image = generator.image(point);
                if self.slots[image as usize] == ABSENT {
                    limits.check()?;
                    self.slots[image as usize] = self.orbit.len() as u32;
                    self.orbit.push(image);
                    self.returns.push(inverse.then(&self.returns[next]));
                    self.verified.push(0);
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// Follows `element` with whatever brings the level's point back. False if nothing does.
    fn strip(&self, element: &mut Permutation) -> bool {
        let image = element.image(self.point());
        image == self.point() || self.return_from(image).map(|back| element.follow_with(back)).is_some()
    }
}

pub fn order(levels: &[Level]) -> BigUint {
    levels.iter().map(|level| BigUint::from(level.orbit.len())).product()
}

pub fn sifts(levels: &[Level], mut element: Permutation) -> bool {
    levels.iter().all(|level| level.strip(&mut element)) && element.is_identity()
}

pub fn build(
    degree: usize,
    generators: &[Permutation],
    base: &[u32],
    known_order: Option<BigUint>,
    limits: &Limits,
) -> Result<Vec<Level>, Stop> {
    let levels = base.iter().map(|&point| Level::new(degree, point)).collect();
    let mut builder = Builder { degree, levels, rng: fastrand::Rng::with_seed(1), limits };
    for element in builder.shuffled(generators).iter().take(3).chain(generators) {
        builder.offer(0, element.clone())?;
    }
    let bound = known_order.unwrap_or_else(|| upper_bound(degree, generators));
    while order(&builder.levels) != bound && builder.mend()? {}
    Ok(builder.levels)
}

struct Builder<'a> {
    degree: usize,
    levels: Vec<Level>,
    rng: fastrand::Rng,
    limits: &'a Limits,
}

impl Builder<'_> {
    /// Product replacement. A few of the results nearly always generate the group, however many generators it has.
    fn shuffled(&mut self, generators: &[Permutation]) -> Vec<Permutation> {
        let mut pool = if generators.len() > 3 { generators.to_vec() } else { Vec::new() };
        for _ in 0..pool.len() * 16 {
            let (changed, step) = (self.rng.usize(..pool.len()), self.rng.usize(1..pool.len()));
            pool[changed] = pool[changed].then(&pool[(changed + step) % pool.len()]);
        }
        pool
    }

    /// Makes `element` a generator at `depth`, unless the chain has it already. True if it was new.
    fn offer(&mut self, depth: usize, element: Permutation) -> Result<bool, Stop> {
        self.limits.check()?;
        if sifts(&self.levels[depth..], element.clone()) {
            return Ok(false);
        }
        if depth == self.levels.len() {
            let moved = (0..self.degree as u32).find(|&point| element.image(point) != point);
            self.levels.push(Level::new(self.degree, moved.expect("the identity always sifts")));
        }
        self.levels[depth].add(element, self.limits)?;
        let mut idle = 0;
        while idle < PATIENCE {
            let element = self.random_stabiliser(depth);
            idle = if self.offer(depth + 1, element)? { 0 } else { idle + 1 };
        }
        Ok(true)
    }

    fn random_stabiliser(&mut self, depth: usize) -> Permutation {
        let level = &self.levels[depth];
        let mut element = Permutation::identity(self.degree);
        for _ in 0..3 {
            element.follow_with(&level.returns[self.rng.usize(..level.returns.len())]);
            level.generators.iter().filter(|_| self.rng.bool()).for_each(|generator| element.follow_with(generator));
        }
        level.strip(&mut element);
        element
    }

    /// Sifts Schreier generators, deepest first, until one is new. False if none is: the chain is then complete.
    fn mend(&mut self) -> Result<bool, Stop> {
        for depth in (0..self.levels.len()).rev() {
            for slot in 0..self.levels[depth].orbit.len() {
                while self.levels[depth].verified[slot] < self.levels[depth].generators.len() {
                    let level = &mut self.levels[depth];
                    let mut element = level.returns[slot].inverse();
                    element.follow_with(&level.generators[level.verified[slot]]);
                    level.strip(&mut element);
                    level.verified[slot] += 1;
                    if self.offer(depth + 1, element)? {
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }
}

/// The order of the group that permutes each orbit freely, or evenly if the generators do. An orbit that only copies
/// another adds nothing.
fn upper_bound(degree: usize, generators: &[Permutation]) -> BigUint {
    let mut independent: Vec<Vec<u32>> = Vec::new();
    let mut partners = vec![ABSENT; degree];
    for orbit in orbits(degree, generators).into_iter().filter(|orbit| orbit.len() > 1) {
        let mut alike = independent.iter().filter(|other| other.len() == orbit.len());
        if !alike.any(|other| other.iter().any(|&first| copies(&orbit, first, generators, &mut partners))) {
            independent.push(orbit);
        }
    }
    let free: BigUint = independent.iter().flat_map(|orbit| 2..=orbit.len()).map(BigUint::from).product();
    if !generators.is_empty() && independent.len() == 1 && generators.iter().all(|g| is_even_on(g, &independent[0])) {
        return free / 2u32;
    }
    free
}

fn is_even_on(generator: &Permutation, orbit: &[u32]) -> bool {
    generator.cycles().iter().filter(|cycle| cycle.len() % 2 == 0 && orbit.contains(&cycle[0])).count() % 2 == 0
}

/// Whether pairing the orbit's first point with `first` extends to a pairing that every generator respects.
/// Each point of `orbit` but the first must be the image of an earlier one.
fn copies(orbit: &[u32], first: u32, generators: &[Permutation], partners: &mut [u32]) -> bool {
    orbit.iter().for_each(|&point| partners[point as usize] = ABSENT);
    partners[orbit[0] as usize] = first;
    orbit.iter().all(|&point| {
        generators.iter().all(|generator| {
            let wanted = generator.image(partners[point as usize]);
            let partner = &mut partners[generator.image(point) as usize];
            [ABSENT, wanted].contains(&std::mem::replace(partner, wanted))
        })
    })
}
