//! Remembers how long tables were combined.
//!
//! Thousands of guesses ask the same few things of a secret word, such as whether its third letter is an `e`. Each is a
//! table over all the words, and is worked out once.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Binary, Expr, ExprId, Exprs, Nary};

/// A shorter table is as quick to work out again.
const LONG: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Folding {
    /// With the image of each value that the table has.
    Map(ExprId, SmallVec<[i64; 4]>),
    Binary(Binary, ExprId, ExprId),
    Nary(Nary, ExprId, ExprId),
    Select(ExprId, SmallVec<[ExprId; 4]>),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Foldings {
    results: FxHashMap<Folding, ExprId>,
    values: FxHashMap<ExprId, Arc<[i64]>>,
}

impl Exprs {
    /// The values that an expression can be seen to have, in order.
    pub fn values(&mut self, id: ExprId) -> Arc<[i64]> {
        let Expr::Table(_, table) = self[id].clone() else { return self.range(id).values().collect() };
        let distinct = || table.iter().copied().sorted_unstable().dedup().collect();
        if table.len() < LONG { distinct() } else { self.foldings.values.entry(id).or_insert_with(distinct).clone() }
    }

    pub(super) fn is_long(&self, id: ExprId) -> bool {
        matches!(&self[id], Expr::Table(_, table) if table.len() >= LONG)
    }

    pub(super) fn recalled(&mut self, folding: Folding, fold: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        if let Some(&known) = self.foldings.results.get(&folding) {
            return known;
        }
        let result = fold(self);
        self.foldings.results.insert(folding, result);
        result
    }
}
