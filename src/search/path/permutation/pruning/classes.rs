//! Positions that are kept exactly, one for each class under symmetry.

use hashbrown::HashTable;

use super::super::sequences::Action;
use super::super::tokens::{Spot, Tokens, applied};

#[derive(Default)]
pub struct Classes {
    positions: Vec<Spot>,
    /// The move undone last on the way to each.
    pub actions: Vec<Action>,
    index: HashTable<(u64, u32)>,
}

impl Classes {
    pub fn position(&self, tokens: &Tokens, class: usize) -> &[Spot] {
        &self.positions[class * tokens.count..][..tokens.count]
    }

    /// Fingerprints can collide, so a match is checked.
    pub fn find(&self, tokens: &Tokens, position: &[Spot], fingerprint: u64) -> Option<usize> {
        let is_image = |known: &[Spot]| {
            tokens.symmetries.iter().any(|symmetry| applied(position, symmetry).all(|spot| known.contains(&spot)))
        };
        let matches =
            |&(other, class): &(u64, u32)| other == fingerprint && is_image(self.position(tokens, class as usize));
        self.index.find(fingerprint.rotate_left(32), matches).map(|entry| entry.1 as usize)
    }

    /// False if the class is known already.
    pub fn insert(&mut self, tokens: &Tokens, position: &[Spot], fingerprint: u64, action: Action) -> bool {
        let is_new = self.find(tokens, position, fingerprint).is_none();
        if is_new {
            let entry = (fingerprint, self.actions.len() as u32);
            self.index.insert_unique(fingerprint.rotate_left(32), entry, |entry| entry.0.rotate_left(32));
            self.positions.extend_from_slice(position);
            self.actions.push(action);
        }
        is_new
    }
}
