//! The three backends. Each sees only the IR and its analysis: never the syntax, another backend or the terminal.

pub mod belief;
mod bits;
pub mod path;

pub mod cover;
mod cpu;
pub mod parallel;

use num_bigint::BigUint;

use crate::analysis::symmetry::Symmetries;
use crate::diagnostic::Span;
use crate::ir::Rules;
use crate::limits::{Limits, Stop};

/// What every backend is given, beside its start.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub rules: &'a Rules,
    pub symmetries: &'a Symmetries,
    pub limits: &'a Limits,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// The best if a fixed budget of nodes finds it, and otherwise a good one.
    #[default]
    Balanced,
    Optimal,
    Quick,
}

/// The result of a search for the cheapest solution.
#[derive(Clone, Debug)]
pub struct Answer<S> {
    pub verdict: Verdict<S>,
    /// No solution costs less. A solution is optimal just when its cost equals this.
    pub lower_bound: u64,
    /// The limit that ended the search, if one did.
    pub stopped: Option<Stop>,
    pub nodes: u64,
}

#[derive(Clone, Debug)]
pub enum Verdict<S> {
    Solved {
        solution: S,
        cost: u64,
    },
    /// Proved. The reason is a sentence or two in a puzzler's words.
    Unsolvable {
        reason: String,
    },
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Count {
    Finite(BigUint),
    Infinite,
}

/// Exact counts. A stopped search has none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts {
    pub solutions: Count,
    /// Orbits under the symmetries that fix the start, if that was asked for.
    pub distinct: Option<Count>,
}

/// Why a search has no result.
#[derive(Clone, Debug)]
pub enum Halt {
    Stopped(Stop),
    /// Play from the start meets a fault in the puzzle: these moves, as the user would type them, the last of which
    /// faults for some choice of secrets. The interpreter replays them to find the message.
    Fault(Vec<String>),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// What `explain` says about a backend's plan, in a puzzler's words.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    pub method: String,
    /// The facts that led to it, a sentence each.
    pub reasons: Vec<String>,
    /// What keeps a faster method from applying, and where that is written.
    pub obstacles: Vec<(String, Option<Span>)>,
    /// The exact number of reachable states, where structure gives it.
    pub states: Option<BigUint>,
}
