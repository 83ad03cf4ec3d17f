//! The writes of a case, but for computed ones, as operations on whole words of a key.
//!
//! Bits that are copied the same distance go together, so shifting a row of thirty cells is one rotation and one mask.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::layout::Layout;
use crate::analysis::cases::Source;
use crate::ir::PlaceId;

pub struct Edit {
    /// Each word that is written to, the bits of it that are kept, and those that are set.
    constants: Box<[(u32, u32, u32)]>,
    copies: Box<[Transfer]>,
    mapped: Box<[Mapping]>,
}

/// The place that is written, and the one that indexes the table.
type Mapping = (PlaceId, PlaceId, Arc<[u16]>);

struct Transfer {
    from: u32,
    to: u32,
    rotation: u32,
    mask: u32,
}

impl Edit {
    pub fn new(layout: &Layout, writes: &[(PlaceId, Source)]) -> Self {
        let mut constants = BTreeMap::new();
        let mut copies: BTreeMap<_, u32> = BTreeMap::new();
        let mut mapped = Vec::new();
        for (place, source) in writes {
            for part in layout.parts(*place) {
                let (kept, set) = constants.entry(part.word).or_insert((u32::MAX, 0));
                *kept &= !(part.mask << part.shift);
                if let Source::Constant(position) = *source {
                    *set |= u32::from(position) >> part.below << part.shift;
                }
            }
            match source {
                Source::Copy(origin) => {
                    for (from, to) in layout.bits(*origin).zip(layout.bits(*place)) {
                        *copies.entry((from / 32, to / 32, to.wrapping_sub(from) % 32)).or_default() |= 1 << (to % 32);
                    }
                }
                Source::Mapped(origin, table) => mapped.push((*place, *origin, table.clone())),
                Source::Constant(_) | Source::Computed(_) => {}
            }
        }
        Self {
            constants: constants.into_iter().map(|(word, (kept, set))| (word, kept, set)).collect(),
            copies: copies
                .into_iter()
                .map(|((from, to, rotation), mask)| Transfer { from, to, rotation, mask })
                .collect(),
            mapped: mapped.into(),
        }
    }

    pub fn len(&self) -> usize {
        self.constants.len() + self.copies.len() + 2 * self.mapped.len()
    }

    /// `child` begins as a copy of `parent`. The fields of computed writes are left 0.
    #[inline]
    pub fn apply(&self, layout: &Layout, parent: &[u32], child: &mut [u32]) {
        for &(word, kept, set) in &self.constants {
            child[word as usize] = parent[word as usize] & kept | set;
        }
        for &Transfer { from, to, rotation, mask } in &self.copies {
            child[to as usize] |= parent[from as usize].rotate_left(rotation) & mask;
        }
        for (place, origin, table) in &self.mapped {
            layout.put(child, *place, table[layout.get(parent, *origin) as usize]);
        }
    }
}
