//! Gathers a file and those that it uses, and ties every name to its declaration. Nothing here depends on parameters.

mod cycles;
mod declarations;
mod files;
mod logic;
mod project;
mod resolve;
mod scope;
mod statements;
pub mod tree;

pub(super) use cycles::{chain_too_long, recursion};
pub use files::LIBRARY;
pub use project::Project;
pub use scope::Symbol;
