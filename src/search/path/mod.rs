//! Cheapest sequences of moves, for puzzles without secrets.

mod linear;
mod permutation;

use std::ops::ControlFlow;

use super::{Answer, Counts, Effort, Explanation, Halt, Problem};
use crate::ir::{State, Turn};
use crate::limits::Stop;

/// Keep one across the starts of a sweep or batch, so that they share its tables.
pub struct Solver<'a> {
    problem: Problem<'a>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ExploreOptions {
    /// The last layer to work out.
    pub depth: Option<u64>,
    /// Measure the distance to the nearest goal, not from the start.
    pub to_goal: bool,
    /// Keep every state, in [`Exploration::all`].
    pub all: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Exploration {
    /// How many states lie at each distance, in moves. Only finished layers are here.
    pub layers: Vec<u64>,
    /// Whether there are no further layers.
    pub complete: bool,
    /// With `to_goal`: the reachable states from which no goal can be reached, if they were counted.
    pub stranded: u64,
    /// A few states of the last layer.
    pub farthest: Vec<State>,
    /// The states of each layer, sorted, if they were asked for.
    pub all: Vec<Vec<State>>,
    pub stopped: Option<Stop>,
    pub nodes: u64,
}

/// Is given each solution and its cost, and may end the listing.
pub type Sink<'s> = &'s mut dyn FnMut(&[Turn], u64) -> ControlFlow<()>;

impl<'a> Solver<'a> {
    /// Does no work until it is asked something.
    pub fn new(problem: Problem<'a>) -> Self {
        Self { problem }
    }

    /// A limit gives an answer with `stopped` set, never `Halt::Stopped`.
    pub fn solve(&mut self, _start: &[u16], _effort: Effort) -> Result<Answer<Vec<Turn>>, Halt> {
        todo!()
    }

    /// Counts the cheapest solutions.
    pub fn count(&mut self, _start: &[u16], _distinct: bool) -> Result<Counts, Halt> {
        todo!()
    }

    /// Lists the cheapest solutions, or one of each class, in the order of the moves. If free moves make them
    /// endless, it lists those that visit no state twice.
    pub fn list(&mut self, _start: &[u16], _distinct: bool, _sink: Sink<'_>) -> Result<(), Halt> {
        todo!()
    }

    /// A limit gives the finished layers with `stopped` set, never `Halt::Stopped`.
    pub fn explore(&mut self, _start: &[u16], _options: ExploreOptions) -> Result<Exploration, Halt> {
        todo!()
    }

    /// A state that moves reach from `start`: uniform where the structure allows, else the end of a long walk.
    pub fn random_state(&mut self, _start: &[u16], _seed: u64) -> Result<State, Halt> {
        todo!()
    }

    pub fn explain(&mut self, _start: &[u16]) -> Result<Explanation, Stop> {
        todo!()
    }
}
