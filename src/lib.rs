//! A compiler and solver for a declarative puzzle language.

mod analysis;
mod diagnostic;
mod ir;
mod limits;
mod meaning;
mod reference;
mod search;
mod solution;
mod syntax;
