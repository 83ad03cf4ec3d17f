//! Permutations of the points `0..degree`, and their orbits.

use std::hash::Hash;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

/// Dereferences to the image of each point.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Permutation(Box<[u32]>);

impl std::ops::Deref for Permutation {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

/// Collects the image of each point. No two may be the same.
impl FromIterator<u32> for Permutation {
    fn from_iter<I: IntoIterator<Item = u32>>(images: I) -> Self {
        Self(images.into_iter().collect())
    }
}

impl From<Vec<u32>> for Permutation {
    fn from(images: Vec<u32>) -> Self {
        debug_assert!(images.iter().copied().sorted().eq(0..images.len() as u32));
        Self(images.into())
    }
}

impl Permutation {
    pub fn identity(degree: usize) -> Self {
        (0..degree as u32).collect()
    }

    pub fn image(&self, point: u32) -> u32 {
        self.0[point as usize]
    }

    pub fn is_identity(&self) -> bool {
        self.is_sorted()
    }

    /// First `self`, then `next`.
    pub fn then(&self, next: &Self) -> Self {
        let mut product = self.clone();
        product.follow_with(next);
        product
    }

    /// [`Self::then`], in place.
    pub fn follow_with(&mut self, next: &Self) {
        for image in &mut self.0 {
            *image = next.0[*image as usize];
        }
    }

    pub fn commutes_with(&self, other: &Self) -> bool {
        self.iter().zip(other.iter()).all(|(&own, &others)| other.image(own) == self.image(others))
    }

    pub fn inverse(&self) -> Self {
        let mut inverse = self.clone();
        for (point, &image) in self.iter().enumerate() {
            inverse.0[image as usize] = point as u32;
        }
        inverse
    }

    /// The cycles of two or more points, each from its least.
    pub fn cycles(&self) -> Vec<Vec<u32>> {
        let mut cycles = orbits(self.len(), std::slice::from_ref(self));
        cycles.retain(|cycle| cycle.len() > 1);
        cycles
    }

    pub fn is_even(&self) -> bool {
        self.cycles().iter().filter(|cycle| cycle.len() % 2 == 0).count() % 2 == 0
    }
}

/// Every orbit, fixed points included, in order of least points. Each starts with its least point.
pub fn orbits(degree: usize, generators: &[Permutation]) -> Vec<Vec<u32>> {
    let mut seen = vec![false; degree];
    (0..degree as u32).filter_map(|point| spread(point, generators, &mut seen)).collect()
}

/// The orbit of one point, starting with that point.
pub fn orbit(degree: usize, generators: &[Permutation], point: u32) -> Vec<u32> {
    spread(point, generators, &mut vec![false; degree]).unwrap_or_default()
}

/// For each point, the least point of its orbit.
pub fn orbit_leaders(degree: usize, generators: &[Permutation]) -> Vec<u32> {
    let mut leaders = vec![0; degree];
    for orbit in orbits(degree, generators) {
        orbit.iter().for_each(|&point| leaders[point as usize] = orbit[0]);
    }
    leaders
}

/// The orbit of anything, itself first. `images` gives what each generator makes of a member, or gives up.
pub fn closure<T: Eq + Hash, E>(
    first: T,
    mut images: impl FnMut(&T) -> Result<Vec<T>, E>,
) -> Result<IndexSet<T, FxBuildHasher>, E> {
    let mut orbit = IndexSet::from_iter([first]);
    let mut next = 0;
    while let Some(member) = orbit.get_index(next) {
        let found = images(member)?;
        orbit.extend(found);
        next += 1;
    }
    Ok(orbit)
}

fn spread(start: u32, generators: &[Permutation], seen: &mut [bool]) -> Option<Vec<u32>> {
    if std::mem::replace(&mut seen[start as usize], true) {
        return None;
    }
    let mut orbit = vec![start];
    let mut next = 0;
    while let Some(&point) = orbit.get(next) {
        let images = generators.iter().map(|generator| generator.image(point));
        orbit.extend(images.filter(|&image| !std::mem::replace(&mut seen[image as usize], true)));
        next += 1;
    }
    Some(orbit)
}
