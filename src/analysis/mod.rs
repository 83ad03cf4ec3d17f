//! Facts proved about the IR. Each licenses a faster method; none changes an answer.

mod automorphism;
pub mod bounds;
pub mod cases;
pub mod dials;
pub mod facts;
pub mod goals;
pub mod group;
pub mod intervals;
pub mod invariants;
mod obstacle;
pub mod pieces;
pub mod pushing;
pub mod relaxation;
pub mod sliding;
pub mod symmetry;
pub mod things;
mod union_find;
pub mod warnings;

pub use obstacle::{Licence, Obstacle};
pub use union_find::UnionFind;

/// What the cell holds, which is made first if need be. A failure leaves it empty.
pub fn cached<T, E>(cell: &std::cell::OnceCell<T>, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    match cell.get() {
        Some(known) => Ok(known),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}
