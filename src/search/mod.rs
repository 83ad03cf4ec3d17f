//! The backends. Each sees only the IR and its analysis: never the syntax, another backend or the terminal.

mod backend;
pub mod belief;
mod bits;
pub mod cover;
mod cpu;
pub mod digest;
mod engine;
mod exploration;
pub mod logic;
pub mod parallel;
pub mod path;

use num_bigint::BigUint;

pub use backend::{Backend, Witness, backend};
pub use engine::{Bookmark, Explanation, Journal, MethodRun, Role, Standing};
pub use exploration::{BeliefLayers, Explored, Scope, StateLayers};

use crate::analysis::symmetry::Symmetries;
use crate::ir::Rules;
use crate::limits::{Limits, Stop};
use crate::odds::Fraction;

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
    /// The methods that had a turn.
    pub methods: Vec<MethodRun>,
}

impl<S> Default for Answer<S> {
    fn default() -> Self {
        Self { verdict: Verdict::Unknown, lower_bound: 0, stopped: None, nodes: 0, methods: Vec::new() }
    }
}

impl<S> Answer<S> {
    /// What it says of the solutions that cost no more than this.
    pub fn within(self, most: u64) -> Self {
        let verdict = match self.verdict {
            Verdict::Unsolvable { .. } => self.verdict,
            _ if self.lower_bound > most => {
                Verdict::Unsolvable { reason: format!("Any solution costs at least {}.", self.lower_bound) }
            }
            Verdict::Solved { cost, .. } if cost > most => Verdict::Unknown,
            verdict => verdict,
        };
        Self { verdict, ..self }
    }

    /// Whether it came of a search whose bounds need not meet, however long it runs.
    pub fn may_never_meet(&self) -> bool {
        self.methods.iter().any(|run| run.name == belief::POLICY_ITERATION)
    }

    /// The same answer, with its solution in another form.
    pub fn map<T>(self, convert: impl FnOnce(S) -> T) -> Answer<T> {
        let Self { verdict, lower_bound, stopped, nodes, methods } = self;
        let verdict = match verdict {
            Verdict::Solved { solution, cost } => Verdict::Solved { solution: convert(solution), cost },
            Verdict::Unsolvable { reason } => Verdict::Unsolvable { reason },
            Verdict::Unknown => Verdict::Unknown,
        };
        Answer { verdict, lower_bound, stopped, nodes, methods }
    }
}

/// What a search against fair chance knows of the *loss*: the expected cost, or the probability of losing.
#[derive(Clone, Debug, Default)]
pub struct Estimate {
    /// No strategy loses less.
    pub floor: Fraction,
    /// That of the solution, if there is one.
    pub loss: Option<Fraction>,
    /// Whether `loss` is free of rounding.
    pub is_exact: bool,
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
