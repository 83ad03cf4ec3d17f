//! Cheapest sequences of moves, for puzzles without secrets. `docs/path.md` describes the methods.
//!
//! `plan` chooses them, and `tables` holds what they share. `beam`, `deepening` and `patterns` work on any `space`;
//! `greedy`, `informed` and `permutation` each give them one.

mod agenda;
mod arguments;
mod beam;
mod breadth;
mod deepening;
mod detours;
mod explore;
mod greedy;
mod heuristic;
mod informed;
mod kernel;
mod linear;
mod patterns;
mod permutation;
mod plan;
mod pushing;
mod random;
mod routes;
mod space;
mod store;
mod tables;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::backend::{Backend, Counter, Explorer, Sink};
use super::engine::{Incumbent, Journal};
use super::{
    Answer, Count, Counts, Effort, Explanation, Explored, Halt, Problem, Scope, StateLayers, Verdict, Witness,
};
use crate::analysis::symmetry::TurnGroup;
use crate::ir::{Start, State, Turn};
use crate::limits::Stop;
use linear::Optima;
use routes::Routes;
use tables::Tables;

const UNLICENSED: &str = "a plan admits only the methods that have a licence";
const TELLING_WORK: u64 = 1 << 20;

type Best = Incumbent<Vec<Turn>>;
/// Is given each solution, and may end the listing.
type Visit<'v> = &'v mut dyn FnMut(&[Turn]) -> ControlFlow<()>;

pub struct Solver<'a> {
    problem: Problem<'a>,
    tables: Option<Tables<'a>>,
    /// For the next start.
    journal: Option<Journal<Vec<Turn>>>,
}

/// All the cheapest solutions.
enum Cheapest {
    Algebraic(Optima),
    Searched(Routes),
}

impl<'a> Solver<'a> {
    pub fn new(problem: Problem<'a>) -> Self {
        Self { problem, tables: None, journal: None }
    }

    /// The best solution, going on from the journal's standing.
    pub fn prove(mut self, start: &[u16], journal: Journal<Vec<Turn>>) -> Result<Answer<Witness>, Halt> {
        self.journal = Some(journal);
        Ok(self.answer(start, Effort::Optimal, u64::MAX)?.map(Witness::Turns))
    }

    /// A state that moves reach from `start`: uniform where the structure allows, else the end of a long walk.
    pub fn random_state(&mut self, start: &[u16], seed: u64) -> Result<State, Halt> {
        Ok(random::state(self.tables(start)?, &mut fastrand::Rng::with_seed(seed))?)
    }

    fn tables(&mut self, start: &[u16]) -> Result<&mut Tables<'a>, Stop> {
        let tables = self.tables.take().map_or_else(|| Tables::new(self.problem, start), Ok)?;
        let tables = self.tables.insert(tables);
        tables.begin(start)?;
        Ok(tables)
    }

    fn answer(&mut self, start: &[u16], effort: Effort, most: u64) -> Result<Answer<Vec<Turn>>, Halt> {
        let journal = self.journal.take();
        let tables = self.tables(start)?;
        let answer = plan::draw_up(tables, effort)?.keeping(journal).within(most).run(tables)?.within(most);
        // A start that is settled at once says little about the next.
        if let Some(winner) = answer.methods.iter().find(|run| run.settled && run.work > TELLING_WORK) {
            let earlier = tables.champion.filter(|&(name, _)| name == winner.name).map_or(0, |(_, work)| work);
            tables.champion = Some((winner.name, winner.work.max(earlier)));
        }
        Ok(answer)
    }

    /// The symmetries that fix the start, if they are wanted and their action on choices is proved.
    fn turn_group(&self, start: &[u16], is_wanted: bool) -> Result<Option<TurnGroup>, Stop> {
        let Problem { rules, symmetries, limits } = self.problem;
        if is_wanted { symmetries.turn_group(rules, start, limits) } else { Ok(None) }
    }

    /// `cost` must be the least. Merging symmetric states keeps the number of solutions, but not their moves.
    fn cheapest(
        &mut self,
        start: &[u16],
        cost: u64,
        group: Option<&TurnGroup>,
        merges_symmetric: bool,
    ) -> Result<Cheapest, Halt> {
        let limits = self.problem.limits;
        let tables = self.tables(start)?;
        if let Ok(linear) = &tables.linear
            && let Some(optima) = linear.optima(start, cost, group)?
        {
            return Ok(Cheapest::Algebraic(optima));
        }
        let (search, facts) = tables.breadth()?;
        search.widen(facts, cost)?;
        Ok(Cheapest::Searched(Routes::new(search, cost, merges_symmetric, limits)?))
    }

    fn counts(&mut self, start: &[u16], cost: u64, distinct: bool) -> Result<Counts, Halt> {
        let limits = self.problem.limits;
        let group = self.turn_group(start, distinct)?;
        let real_group = group.as_ref().filter(|turns| !turns.group.is_trivial());
        let (solutions, classes) = match self.cheapest(start, cost, real_group, real_group.is_none())? {
            Cheapest::Algebraic(optima) => (optima.count(), Some(optima.count_classes(limits)?)),
            Cheapest::Searched(routes) => {
                let classes = real_group.map(|group| routes.distinct(group, limits)).transpose()?;
                (routes.count(), classes.map(|classes| classes.count()))
            }
        };
        Ok(Counts { distinct: group.map(|_| classes.unwrap_or_else(|| solutions.clone())), solutions })
    }
}

impl Backend for Solver<'_> {
    fn solve(&mut self, starts: &[Start], effort: Effort) -> Result<Answer<Witness>, Halt> {
        self.solve_within(starts, effort, u64::MAX)
    }

    fn solve_within(&mut self, starts: &[Start], effort: Effort, most: u64) -> Result<Answer<Witness>, Halt> {
        Ok(self.answer(&starts[0].state, effort, most)?.map(Witness::Turns))
    }

    fn explain(&mut self, starts: &[Start]) -> Result<Explanation, Halt> {
        let tables = self.tables(&starts[0].state)?;
        let explanation = plan::draw_up(tables, Effort::default())?.explain(tables)?;
        let states = match (&tables.linear, &tables.board) {
            (Ok(linear), _) => Some(linear.states()?),
            (_, Ok(board)) => board.reachable_states(),
            _ => tables.group_licence()?.as_ref().map_or(Ok(None), |group| group.puzzle.states())?,
        };
        Ok(Explanation { states, ..explanation })
    }

    fn counter(&mut self) -> Option<&mut dyn Counter> {
        Some(self)
    }

    fn explorer(&mut self) -> Option<&mut dyn Explorer> {
        Some(self)
    }
}

impl Counter for Solver<'_> {
    /// Only the cheapest solutions count.
    fn count(&mut self, start: &[u16], distinct: bool) -> Result<(Answer<Witness>, Option<Counts>), Halt> {
        let mut answer = self.answer(start, Effort::Optimal, u64::MAX)?.map(Witness::Turns);
        let counts = match answer.verdict {
            Verdict::Unsolvable { .. } => {
                let none = || Count::Finite(BigUint::ZERO);
                Some(Counts { solutions: none(), distinct: distinct.then(none) })
            }
            Verdict::Solved { cost, .. } if cost == answer.lower_bound => match self.counts(start, cost, distinct) {
                Err(Halt::Stopped(stop)) => {
                    answer.stopped = Some(stop);
                    None
                }
                counts => Some(counts?),
            },
            _ => None,
        };
        Ok((answer, counts))
    }

    /// In the order of the moves. If free moves make the cheapest solutions endless, it lists only those that do not go
    /// round in circles.
    fn list(&mut self, start: &[u16], distinct: bool, sink: Sink<'_>) -> Result<Option<Answer<Witness>>, Halt> {
        let limits = self.problem.limits;
        let answer = self.answer(start, Effort::Optimal, u64::MAX)?;
        let Some(cost) = proved_cost(&answer)? else { return Ok(Some(answer.map(Witness::Turns))) };
        let group = self.turn_group(start, distinct)?;
        let visit: Visit<'_> = &mut |turns| {
            let verdict = Verdict::Solved { solution: Witness::Turns(turns.to_vec()), cost };
            sink(Answer { verdict, lower_bound: cost, ..Answer::default() })
        };
        match (self.cheapest(start, cost, group.as_ref(), false)?, &group) {
            (Cheapest::Algebraic(optima), _) => optima.list_classes(visit, limits)?,
            (Cheapest::Searched(routes), Some(group)) => routes.distinct(group, limits)?.list(visit, limits)?,
            (Cheapest::Searched(routes), None) => routes.list(visit, limits)?,
        }
        Ok(None)
    }

    /// The cheapest first.
    fn list_within(
        &mut self,
        start: &[u16],
        distinct: bool,
        most: u64,
        sink: Sink<'_>,
    ) -> Result<Option<Answer<Witness>>, Halt> {
        let limits = self.problem.limits;
        let answer = self.answer(start, Effort::Optimal, most)?;
        let Some(lower_bound) = proved_cost(&answer)? else { return Ok(Some(answer.map(Witness::Turns))) };
        let group = self.turn_group(start, distinct)?;
        let (search, facts) = self.tables(start)?.breadth()?;
        search.widen(facts, most)?;
        detours::list(search, lower_bound..=most, group.as_ref(), limits, &mut |turns, cost| {
            let verdict = Verdict::Solved { solution: Witness::Turns(turns.to_vec()), cost };
            sink(Answer { verdict, lower_bound, ..Answer::default() })
        })?;
        Ok(None)
    }
}

impl Explorer for Solver<'_> {
    fn explore(&mut self, starts: &[Start], scope: Scope) -> Result<Explored, Halt> {
        let tables = self.tables(&starts[0].state).map_err(Halt::from);
        Ok(Explored::States(match tables.and_then(|tables| explore::layers(tables, scope)) {
            Err(Halt::Stopped(stop)) => StateLayers { stopped: Some(stop), ..StateLayers::default() },
            found => found?,
        }))
    }
}

/// `None` without a solution. One that is not proved best means that a limit struck.
fn proved_cost(answer: &Answer<Vec<Turn>>) -> Result<Option<u64>, Stop> {
    match answer.verdict {
        Verdict::Solved { cost, .. } if cost == answer.lower_bound => Ok(Some(cost)),
        Verdict::Solved { .. } => Err(answer.stopped.unwrap_or(Stop::Memory)),
        _ => Ok(None),
    }
}
