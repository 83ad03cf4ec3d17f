//! A compiler and solver for a declarative puzzle language.
//!
//! [`compile`] turns the text of a `.puz` file into a [`Puzzle`], which can [solve](Puzzle::solve) itself and
//! [verify](Puzzle::verify) a solution. All else is reached through the `puzc` program.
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

mod analysis;
mod api;
mod cli;
#[cfg(test)]
mod crosscheck;
mod diagnostic;
mod driver;
mod formats;
mod ir;
mod limits;
mod lower;
mod lsp;
mod meaning;
mod output;
mod picture;
mod play;
mod reference;
mod search;
mod solution;
mod syntax;

pub use api::{Answer, Error, Options, Puzzle, Solution, Verdict, compile};
#[doc(hidden)]
pub use cli::run_command_line;
