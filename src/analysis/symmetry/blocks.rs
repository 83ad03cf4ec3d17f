//! Finds interchangeable things: *blocks* of places that the symmetries can put in any order.
//!
//! If one symmetry swaps `a[0], b[0]` with `a[1], b[1]` and another swaps those with `a[2], b[2]`, the three pairs are a
//! *family* of blocks. Sorting them then undoes all six orders at once, however the generators were written.

use indexmap::IndexSet;
use itertools::Itertools;
use num_bigint::BigUint;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::ir::Relabelling;

/// How many swaps are worked out from the generators, at most.
const MOST_SWAPS: usize = 4096;

/// The places of each block, in corresponding order.
#[derive(Clone, Debug)]
pub struct Family(Vec<Vec<usize>>);

/// A symmetry that only exchanges the contents of pairs of places. It is sorted, and lists each pair both ways round.
type Swap = Vec<(usize, usize)>;

/// No two of the families share a place.
pub fn families(generators: &[&Relabelling]) -> Vec<Family> {
    let swaps = swaps(generators);
    let mut families: Vec<Family> = Vec::new();
    let mut is_taken = vec![false; generators.first().map_or(0, |generator| generator.source.len())];
    for swap in swaps.iter().sorted_by_key(|swap| swap.len()) {
        let is_free = |swap: &&Swap| swap.iter().all(|&(place, _)| !is_taken[place]);
        if is_free(&swap) {
            let family = Family::grown_from(swap, &swaps.iter().filter(is_free).collect_vec());
            family.0.iter().flatten().for_each(|&place| is_taken[place] = true);
            families.push(family);
        }
    }
    families
}

impl Family {
    pub fn order(&self) -> BigUint {
        (1..=self.0.len()).product()
    }

    /// By insertion, as a move leaves all but one or two blocks in order.
    pub fn sort<T: Ord>(&self, contents: &mut [T]) {
        for next in 1..self.0.len() {
            for pair in self.0[..=next].windows(2).rev() {
                let places = pair[0].iter().zip(&pair[1]);
                let difference = places.clone().find(|&(&a, &b)| contents[a] != contents[b]);
                if difference.is_none_or(|(&a, &b)| contents[a] < contents[b]) {
                    break;
                }
                places.for_each(|(&a, &b)| contents.swap(a, b));
            }
        }
    }

    /// Whether the symmetry makes these blocks out of those of one of the families, and treats them all alike.
    pub fn is_kept_by(&self, symmetry: &Relabelling, families: &[Self]) -> bool {
        let locate = |place: usize| {
            let blocks =
                families.iter().enumerate().flat_map(|(family, blocks)| blocks.0.iter().map(move |b| (family, b)));
            let mut found =
                blocks.filter_map(|(family, block)| Some((family, block, block.iter().position(|&p| p == place)?)));
            found.next()
        };
        let treatment = |block: &Vec<usize>| {
            let sources: Vec<_> =
                block.iter().map(|&place| locate(symmetry.source[place] as usize)).collect::<Option<_>>()?;
            let (family, whole) = sources.iter().map(|&(family, block, _)| (family, block)).all_equal_value().ok()?;
            let offsets = sources.iter().map(|&(_, _, offset)| offset).collect_vec();
            let tables = block.iter().map(|&place| &symmetry.table[place]).collect_vec();
            let is_same_size = whole.len() == block.len() && families[family].0.len() == self.0.len();
            is_same_size.then_some((family, offsets, tables))
        };
        self.0.iter().map(treatment).all_equal_value().is_ok_and(|treatment| treatment.is_some())
    }

    fn grown_from(seed: &Swap, swaps: &[&Swap]) -> Self {
        let swaps = swaps.iter().filter(|swap| swap.len() == seed.len()).collect_vec();
        // What another swap shares with the seed tells its two blocks apart. Without one, any halving will do.
        let shared = |swap: &&&Swap| {
            swap.iter().map(|pair| pair.0).filter(|&place| partner(seed, place).is_some()).collect_vec()
        };
        let is_half = |places: &Vec<usize>| {
            2 * places.len() == seed.len()
                && places.iter().all(|&place| partner(seed, place).is_some_and(|other| !places.contains(&other)))
        };
        let lesser = || seed.iter().filter(|(a, b)| a < b).map(|pair| pair.0).collect();
        let first = swaps.iter().map(shared).find(is_half).unwrap_or_else(lesser);
        let mut members: FxHashSet<usize> = first.iter().copied().collect();
        let mut blocks = vec![first];
        let mut next = 0;
        while let Some(block) = blocks.get(next).cloned() {
            for swap in [seed].into_iter().chain(swaps.iter().map(|swap| **swap)) {
                let is_new = |other: &usize| !members.contains(other);
                if let Some(image) =
                    block.iter().map(|&place| partner(swap, place).filter(is_new)).collect::<Option<Vec<_>>>()
                {
                    members.extend(&image);
                    blocks.push(image);
                }
            }
            next += 1;
        }
        // The identity must leave them sorted.
        blocks.sort_unstable();
        Self(blocks)
    }
}

fn partner(swap: &Swap, place: usize) -> Option<usize> {
    swap.binary_search_by_key(&place, |pair| pair.0).ok().map(|found| swap[found].1)
}

/// The generators that are swaps, and what the others make of them.
fn swaps(generators: &[&Relabelling]) -> IndexSet<Swap, FxBuildHasher> {
    let as_swap = |symmetry: &&Relabelling| {
        let sources = symmetry.source.iter().map(|&source| source as usize).enumerate();
        let moved: Swap = sources.filter(|(place, source)| place != source).collect();
        let is_swap = moved.iter().all(|&(place, source)| symmetry.source[source] as usize == place);
        (is_swap && !moved.is_empty() && symmetry.table.iter().all(|table| table.is_sorted())).then_some(moved)
    };
    let mut swaps: IndexSet<Swap, FxBuildHasher> = generators.iter().filter_map(as_swap).collect();
    let mut next = 0;
    while let Some(swap) = swaps.get_index(next).filter(|_| swaps.len() < MOST_SWAPS).cloned() {
        for Relabelling { source, table } in generators {
            if swap.iter().all(|&(a, b)| table[a] == table[b]) {
                swaps.insert(swap.iter().map(|&(a, b)| (source[a] as usize, source[b] as usize)).sorted().collect());
            }
        }
        next += 1;
    }
    swaps
}
