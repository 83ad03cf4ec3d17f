//! A compiler and solver for a declarative puzzle language.
//!
//! [`compile`] turns the text of a `.puz` file into a [`Puzzle`], which can [solve](Puzzle::solve) itself and
//! [verify](Puzzle::verify) a solution. A [`Solver`] also counts, lists and explores, and keeps its tables from one
//! [`Start`] to the next. The clock, files and threads come from a [`Host`].
//!
//! ```
//! use puzc::{Answer, Options, Verdict};
//!
//! let puzzle = puzc::compile(
//!     "state number: 1..=8 = secret
//!      move ask(k in 1..=8) { observe number <= k }
//!      goal known number",
//!     &[],
//! )?;
//! let Answer::Solved(strategy) = puzzle.solve(&Options::default())? else { panic!("halving finds it") };
//! assert_eq!(strategy.cost, 3);
//! assert_eq!(puzzle.verify(&strategy.text)?, Verdict::Valid(3));
//! # Ok::<(), puzc::Error>(())
//! ```
//!
//! The default feature `cli` is the `puzc` program. A program that only embeds the library can leave it out.

// The commands reach more of the core than the library does. The default build finds what neither uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
mod api;
#[cfg(feature = "cli")]
mod cli;
#[cfg(test)]
mod crosscheck;
mod diagnostic;
mod driver;
mod formats;
mod host;
mod ir;
mod limits;
mod lower;
#[cfg(any(feature = "cli", feature = "playground"))]
mod lsp;
mod meaning;
mod odds;
mod output;
mod picture;
mod play;
#[cfg(all(feature = "playground", target_arch = "wasm32"))]
mod playground;
mod reference;
mod search;
mod solution;
mod syntax;

pub use api::{
    Answer, Cancel, Count, Counts, Diagnostic, Error, Exploration, Fix, Label, Location, Options, Puzzle, Report,
    Solution, Solver, Start, Verdict, compile, compile_with, open,
};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use host::{Host, System};
pub use limits::{Listener, Progress, Stop};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
