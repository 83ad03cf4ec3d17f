//! A relabelling is a permutation of (place, position) pairs, and a state is a set of such pairs.

use super::Permutation;
use crate::ir::{PlaceId, Relabelling, Rules};

/// Numbers the (place, position) pairs, place by place.
#[derive(Clone, Debug)]
pub struct Pairs {
    /// The first point of each place, and then the number of points.
    offsets: Vec<u32>,
}

impl Pairs {
    pub fn new(domain_sizes: impl IntoIterator<Item = usize>) -> Self {
        let mut offsets = vec![0];
        for size in domain_sizes {
            offsets.push(offsets[offsets.len() - 1] + size as u32);
        }
        Self { offsets }
    }

    pub fn of(rules: &Rules) -> Self {
        Self::new(rules.places.iter().map(|place| place.domain.len()))
    }

    pub fn degree(&self) -> usize {
        self.offsets[self.offsets.len() - 1] as usize
    }

    pub fn point(&self, place: PlaceId, position: u16) -> u32 {
        self.offsets[place as usize] + u32::from(position)
    }

    pub fn pair(&self, point: u32) -> (PlaceId, u16) {
        let place = self.offsets.partition_point(|&offset| offset <= point) - 1;
        (place as PlaceId, (point - self.offsets[place]) as u16)
    }

    /// The pairs that hold in a state. A relabelling fixes the state just when it fixes this set.
    pub fn points(&self, state: &[u16]) -> Vec<u32> {
        state.iter().zip(&self.offsets).map(|(&position, offset)| offset + u32::from(position)).collect()
    }

    /// Sends each pair that holds before the relabelling to the one that holds after it.
    pub fn permutation(&self, relabelling: &Relabelling) -> Permutation {
        let mut images = vec![0; self.degree()];
        for (place, (&source, table)) in relabelling.source.iter().zip(&relabelling.table).enumerate() {
            for (old, &new) in table.iter().enumerate() {
                images[self.point(source, old as u16) as usize] = self.point(place as PlaceId, new);
            }
        }
        images.into_iter().collect()
    }

    /// The inverse of [`Self::permutation`]. Points past the last pair are ignored.
    pub fn relabelling(&self, permutation: &Permutation) -> Relabelling {
        let mut relabelling = Relabelling::identity(self.offsets.windows(2).map(|ends| (ends[1] - ends[0]) as usize));
        for (source, ends) in self.offsets.windows(2).enumerate() {
            let images = &permutation[ends[0] as usize..ends[1] as usize];
            let place = self.pair(images[0]).0 as usize;
            relabelling.source[place] = source as PlaceId;
            if !images.is_sorted() {
                relabelling.table[place] = images.iter().map(|image| (image - self.offsets[place]) as u16).collect();
            }
        }
        relabelling
    }
}
