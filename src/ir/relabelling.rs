//! Maps on states that only move contents between places and rename them: most symmetries, and the moves of
//! permutation puzzles.

use std::sync::Arc;

use super::{ExprId, Exprs, PlaceId, Rules, State};

/// `new[i] = table[i][old[source[i]]]`, where `source` and every table are one-to-one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Relabelling {
    pub source: Vec<PlaceId>,
    pub table: Vec<Arc<[u16]>>,
}

impl Relabelling {
    pub fn identity(domain_sizes: impl IntoIterator<Item = usize>) -> Self {
        let mut table: Vec<Arc<[u16]>> = Vec::new();
        for size in domain_sizes {
            let shared = table.last().filter(|last| last.len() == size).cloned();
            table.push(shared.unwrap_or_else(|| (0..size).map(|position| position as u16).collect()));
        }
        Self { source: (0..table.len() as PlaceId).collect(), table }
    }

    /// Recognises a parallel assignment that has this form.
    pub fn of(rules: &Rules, writes: &[(PlaceId, ExprId)]) -> Option<Self> {
        Self::identity(rules.places.iter().map(|place| place.domain.len())).with(&rules.exprs, writes)
    }

    /// As [`Self::of`], for expressions that are not in any rules yet. `self` must be the identity.
    pub fn with(mut self, exprs: &Exprs, writes: &[(PlaceId, ExprId)]) -> Option<Self> {
        for &(place, value) in writes {
            let size = self.table[place as usize].len();
            if size == 1 {
                continue;
            }
            let (source, table) = exprs.as_place_table(value)?;
            if table.len() != size || !is_permutation(table.iter().map(|&position| position as usize)) {
                return None;
            }
            self.source[place as usize] = source;
            if !table.is_sorted() {
                self.table[place as usize] = table.iter().map(|&position| position as u16).collect();
            }
        }
        is_permutation(self.source.iter().map(|&place| place as usize)).then_some(self)
    }

    pub fn apply(&self, state: &[u16]) -> State {
        self.source.iter().zip(&self.table).map(|(&source, table)| table[state[source as usize] as usize]).collect()
    }

    /// First `self`, then `next`.
    pub fn then(&self, next: &Self) -> Self {
        let compose = |(&middle, second): (&PlaceId, &Arc<[u16]>)| {
            let first = &self.table[middle as usize];
            let table =
                if first.is_sorted() { second.clone() } else { first.iter().map(|&x| second[x as usize]).collect() };
            (self.source[middle as usize], table)
        };
        let (source, table) = next.source.iter().zip(&next.table).map(compose).unzip();
        Self { source, table }
    }

    pub fn inverse(&self) -> Self {
        let mut inverse = self.clone();
        for (place, (&source, table)) in self.source.iter().zip(&self.table).enumerate() {
            let mut back = table.to_vec();
            for (old, &new) in table.iter().enumerate() {
                back[new as usize] = old as u16;
            }
            inverse.source[source as usize] = place as PlaceId;
            inverse.table[source as usize] = if table.is_sorted() { table.clone() } else { back.into() };
        }
        inverse
    }

    pub fn is_identity(&self) -> bool {
        self.source.is_sorted() && self.table.iter().all(|table| table.is_sorted())
    }
}

fn is_permutation(mut items: impl ExactSizeIterator<Item = usize>) -> bool {
    let mut seen = vec![false; items.len()];
    items.all(|item| seen.get_mut(item).is_some_and(|seen| !std::mem::replace(seen, true)))
}
