//! Solvers that follow the definitions word for word, and know nothing but the interpreter's table.

pub mod beliefs;
pub mod claims;
pub mod odds;
pub mod sequences;
pub mod sets;

/// Solutions are listed only up to this many.
const MOST_SOLUTIONS: usize = 500;
