//! What has been proved of sets, each known by 128 bits.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::Aim;

/// In place of a move.
pub const GIVE_UP: u32 = u32::MAX - 1;
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Finding {
    /// The least loss if `is_exact`, and otherwise a floor.
    pub loss: u64,
    /// The move that has that loss, or one that may have it.
    pub action: u32,
    pub is_exact: bool,
}

#[derive(Default)]
pub struct Memory {
    findings: HashTable<(u128, Finding)>,
    pub cores: Vec<Core>,
}

/// A small set that cannot be won whole for some cost.
pub struct Core {
    pub items: Box<[u32]>,
    pub left: u64,
}

impl Finding {
    pub fn exactly(loss: u64, action: u32) -> Self {
        Self { loss, action, is_exact: true }
    }

    pub fn at_least(loss: u64) -> Self {
        Self { loss, action: NONE, is_exact: false }
    }
}

/// The key of a set, with what is asked of it.
pub fn key(set: u128, aim: Aim) -> u128 {
    const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    if let Aim::Within(left) = aim { set.wrapping_add((u128::from(left) + 1).wrapping_mul(ODD)) } else { set }
}

impl Memory {
    pub fn len(&self) -> usize {
        self.findings.len()
    }

    /// With room to double.
    pub fn bytes(&self) -> usize {
        self.findings.allocation_size() * if self.findings.len() > self.findings.capacity() / 4 * 3 { 3 } else { 1 }
    }

    #[inline]
    pub fn get(&self, key: u128) -> Option<Finding> {
        self.findings.find(key as u64, |entry| entry.0 == key).map(|entry| entry.1)
    }

    /// Keeps whichever says more.
    pub fn note(&mut self, key: u128, finding: Finding) {
        match self.findings.entry(key as u64, |entry| entry.0 == key, |entry| entry.0 as u64) {
            Entry::Vacant(slot) => drop(slot.insert((key, finding))),
            Entry::Occupied(slot) => {
                let known = &mut slot.into_mut().1;
                if !known.is_exact && (finding.is_exact || finding.loss > known.loss) {
                    *known = finding;
                }
            }
        }
    }

    pub fn absorb(&mut self, other: Self) {
        self.cores.extend(other.cores);
        other.findings.into_iter().for_each(|(key, finding)| self.note(key, finding));
    }
}
