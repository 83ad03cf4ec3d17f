//! Cheapest sequences of moves, for puzzles without secrets.

mod breadth;
mod explain;
mod explore;
mod facts;
mod hunt;
mod kernel;
mod linear;
mod permutation;
mod plan;
mod routes;
mod sliding;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::{Answer, Count, Counts, Effort, Explanation, Halt, Problem, Verdict};
use crate::ir::{State, Turn};
use crate::limits::Stop;
use plan::Planner;

/// Keep one across the starts of a sweep or batch, so that they share its tables.
pub struct Solver<'a> {
    problem: Problem<'a>,
    planner: Option<Planner<'a>>,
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
        Self { problem, planner: None }
    }

    /// A limit gives an answer with `stopped` set, never `Halt::Stopped`.
    pub fn solve(&mut self, start: &[u16], effort: Effort) -> Result<Answer<Vec<Turn>>, Halt> {
        let mut answer = Answer { verdict: Verdict::Unknown, lower_bound: 0, stopped: None, nodes: 0 };
        match self.planner().map_err(Halt::from).and_then(|planner| planner.solve(start, effort, &mut answer)) {
            Err(Halt::Stopped(stop)) => Ok(Answer { stopped: Some(stop), ..answer }),
            ended => ended.map(|()| answer),
        }
    }

    /// Counts the cheapest solutions. `distinct` is left out if the symmetries' action on choices is not proved.
    pub fn count(&mut self, start: &[u16], distinct: bool) -> Result<Counts, Halt> {
        let Problem { rules, symmetries, limits } = self.problem;
        let group = if distinct { symmetries.turn_group(rules, start, limits)? } else { None };
        let is_plain = group.as_ref().is_none_or(|turns| turns.group.is_trivial());
        let Some(routes) = self.planner()?.routes(start, is_plain)? else {
            let none = Count::Finite(BigUint::ZERO);
            return Ok(Counts { distinct: distinct.then(|| none.clone()), solutions: none });
        };
        let solutions = routes.count();
        let distinct = match group {
            Some(group) if !is_plain => Some(routes.distinct(&group, limits)?.count()),
            group => group.map(|_| solutions.clone()),
        };
        Ok(Counts { solutions, distinct })
    }

    /// Lists the cheapest solutions, or one of each class, in the order of the moves. If free moves make them
    /// endless, it lists only those that do not go round in circles.
    pub fn list(&mut self, start: &[u16], distinct: bool, sink: Sink<'_>) -> Result<(), Halt> {
        let Problem { rules, symmetries, limits } = self.problem;
        let Some(mut routes) = self.planner()?.routes(start, false)? else { return Ok(()) };
        if distinct && let Some(group) = symmetries.turn_group(rules, start, limits)? {
            routes = routes.distinct(&group, limits)?;
        }
        Ok(routes.list(sink, limits)?)
    }

    /// A limit gives the finished layers with `stopped` set, never `Halt::Stopped`.
    pub fn explore(&mut self, start: &[u16], options: ExploreOptions) -> Result<Exploration, Halt> {
        match self.planner().map_err(Halt::from).and_then(|planner| planner.explore(start, options)) {
            Err(Halt::Stopped(stop)) => Ok(Exploration { stopped: Some(stop), ..Exploration::default() }),
            ended => ended,
        }
    }

    /// A state that moves reach from `start`: uniform where the structure allows, else the end of a long walk.
    pub fn random_state(&mut self, start: &[u16], seed: u64) -> Result<State, Halt> {
        self.planner()?.random_state(start, seed)
    }

    pub fn explain(&mut self, start: &[u16]) -> Result<Explanation, Stop> {
        self.planner()?.explain(start)
    }

    fn planner(&mut self) -> Result<&mut Planner<'a>, Stop> {
        let planner = self.planner.take().map_or_else(|| Planner::new(self.problem), Ok)?;
        Ok(self.planner.insert(planner))
    }
}
