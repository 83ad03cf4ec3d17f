//! What the user reads: the strategy that the book's proofs describe, or the reason why there is none.

mod draft;
pub mod reason;
mod tidy;
mod writer;

pub use draft::{Draft, DraftStep, Written, finish};
pub use tidy::tidy;
pub use writer::{ending, write};
