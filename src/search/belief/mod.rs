//! Search over sets of possible states, called beliefs: the strategy with the least worst case, or a proof of none.

mod arena;
mod backward;
mod book;
mod candidates;
mod climb;
mod columns;
mod counting;
mod deepening;
mod draft;
mod explain;
mod family;
mod game;
mod informed;
mod listing;
mod memory;
mod mirrors;
mod reason;
mod run;
mod set;
mod setting;
mod shape;
mod sieve;
mod sights;
mod solver;
mod states;
mod subsets;
mod table;
mod tidy;
mod walk;
mod writer;

use std::collections::BTreeMap;

use self::game::Game;
use self::listing::Listing;
use self::solver::Solver;
use super::{Answer, Effort, Explanation, Halt, Problem};
use crate::ir::{Start, State};
use crate::limits::Stop;
use crate::solution::Strategy;

#[derive(Clone, Copy, Debug, Default)]
pub struct ExploreOptions {
    /// Lists only the beliefs within this many moves of the start.
    pub depth: Option<usize>,
    /// Fills in `Exploration::states` and `Exploration::members`.
    pub list: bool,
    /// Fills in those and `Exploration::edges`.
    pub graph: bool,
}

/// The beliefs that can be held between moves, over states taken up to the `secret` symmetry.
#[derive(Clone, Debug, Default)]
pub struct Exploration {
    /// How many there are, with the empty one, which stands for all that are won.
    pub beliefs: u64,
    /// How many there are of each size.
    pub sizes: BTreeMap<usize, u64>,
    /// How many of those that are not empty are first met after each number of moves. Only finished layers count.
    pub layers: Vec<u64>,
    /// False if the depth or a limit cut the listing short, so that the counts are only of what was found.
    pub complete: bool,
    pub stopped: Option<Stop>,
    /// One state for each class under the `secret` symmetry.
    pub states: Vec<State>,
    /// Each belief, as indices into `states`: the empty one, and then the rest by distance from the start.
    pub members: Vec<Vec<u32>>,
    /// A belief, a move, and a belief that it can lead to. Beliefs index `members`.
    pub edges: Vec<(usize, String, usize)>,
}

/// Which methods a search may use. `PUZC_BELIEF` names one of them, so that tests and the benchmark can compare them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Method {
    All,
    /// Plain breadth-first search over every belief.
    Listing,
    /// Depth-first search with every bound that applies.
    Deepening,
    /// Search back from the goal where that applies, beside depth-first search with no tabled bounds.
    Backward,
    /// Depth-first search for any strategy, and then for cheaper ones.
    Greedy,
}

/// The cost of what cannot be won.
const NEVER: u64 = u64::MAX;
/// The depth-first search recurses once for each move of a strategy. Only the pages that it touches take memory.
const STACK_BYTES: usize = 512 << 20;

/// The strategy with the least worst case. Takes rules of any class.
pub fn solve(problem: Problem<'_>, starts: &[Start], effort: Effort) -> Result<Answer<Strategy>, Halt> {
    let method = match std::env::var("PUZC_BELIEF").as_deref() {
        Ok("listing") => Method::Listing,
        Ok("deepening") => Method::Deepening,
        Ok("backward") => Method::Backward,
        Ok("greedy") => Method::Greedy,
        _ => Method::All,
    };
    on_deep_stack(|| Solver::new(Game::new(problem, starts)?).answer(method, effort))
}

pub fn explore(problem: Problem<'_>, starts: &[Start], options: ExploreOptions) -> Result<Exploration, Halt> {
    on_deep_stack(|| {
        let mut game = Game::new(problem, starts)?;
        Listing::new(&game, options.graph).explore(&mut game, options)
    })
}

pub fn explain(problem: Problem<'_>, starts: &[Start]) -> Explanation {
    let explained = on_deep_stack(|| Ok(explain::explain(&mut Game::new(problem, starts)?)?));
    explained.unwrap_or_else(|_| Explanation {
        method: "search over sets of possible states".to_owned(),
        ..Explanation::default()
    })
}

/// Adds costs. A sum that is too large stays below [`NEVER`], which is a claim.
fn plus(a: u64, b: u64) -> u64 {
    if a == NEVER || b == NEVER { NEVER } else { a.saturating_add(b).min(NEVER - 1) }
}

fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T, Halt> + Send) -> Result<T, Halt> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map_err(|_| Stop::Memory)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
