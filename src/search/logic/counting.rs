//! Counts and lists solutions, in all and up to symmetry.
//!
//! With symmetries, only the least solution of each orbit is searched for, and its orbit is then measured.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::backtrack::Backtrack;
use super::clauses::Lit;
use super::formula::{ENDLESS, Formula};
use super::{Finding, Solver, symmetry};
use crate::diagnostic::Failure;
use crate::ir::{Binary, ExprId, Exprs, Relabelling, State};
use crate::limits::{Progress, Stop};
use crate::search::Effort;

/// Backtracking joins in once the solver has found this many.
const FEW_SOLUTIONS: u64 = 16;
const FIRST_TURN: u64 = 1 << 16;
const LONGEST_TURN: u64 = 1 << 21;
const CONFLICTS_AT_ONCE: u64 = 1 << 10;
/// The search that has found more for its work gets this many times the other's.
const LEADING_SHARE: u64 = 12;
/// Solutions are compared with their images under so many elements, in so many places. The rest is left to the orbits.
const MOST_ELEMENTS: usize = 64;
const MOST_COMPARED: usize = 24;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub solutions: u128,
    pub orbits: u128,
}

impl Solver<'_> {
    /// The tally is missing if a limit struck.
    pub fn count(self, group: &[Relabelling]) -> Result<(Finding, Option<Tally>), Failure> {
        self.among_leaders(group, |solver, formula, finding| solver.tally(formula, group, finding))
    }

    /// Gives `sink` the least of each orbit, in a fixed order, until it breaks.
    pub fn list(
        self,
        group: &[Relabelling],
        sink: &mut dyn FnMut(&Finding, State) -> ControlFlow<()>,
    ) -> Result<Finding, Failure> {
        let list = |solver: Solver, formula: &mut Formula, finding: &Finding| {
            while let Some(state) = solver.next_solution(formula)? {
                if solver.orbit_if_least(&state, group)?.is_some() && sink(finding, state).is_break() {
                    break;
                }
            }
            Ok(())
        };
        Ok(self.among_leaders(group, list)?.0)
    }

    /// Runs `search` on a formula that has the least solution of each orbit, and perhaps more.
    fn among_leaders<T: Default>(
        self,
        group: &[Relabelling],
        search: impl FnOnce(Solver, &mut Formula, &Finding) -> Result<T, Stop>,
    ) -> Result<(Finding, Option<T>), Failure> {
        let mut exprs = self.exprs.clone();
        let elements = symmetry::elements(group, MOST_ELEMENTS).unwrap_or_else(|| group.to_vec());
        let leads = elements.iter().map(|element| self.is_no_greater(&mut exprs, element)).collect_vec();
        let leads = exprs.and(leads);
        let mut finding = Finding::default();
        let Some(mut formula) = self.find_beside(&exprs, leads, Effort::Optimal, &mut finding)? else {
            let none = finding.conflict.is_some().then(T::default);
            return Ok((finding, none));
        };
        let found = search(Solver { exprs: &exprs, ..self }, &mut formula, &finding);
        finding.stopped = found.as_ref().err().copied();
        finding.nodes = formula.spent;
        Ok((finding, found.ok()))
    }

    /// That a solution comes no later than its image, as far as their first places show.
    fn is_no_greater(self, exprs: &mut Exprs, element: &Relabelling) -> ExprId {
        let mut differs = ExprId::FALSE;
        let mut conditions = Vec::new();
        for &place in &self.logic.visible {
            let (own, image) = (exprs.place(place), symmetry::image_of(exprs, element, place));
            if own != image && conditions.len() < MOST_COMPARED {
                let is_greater = exprs.binary(Binary::Less, image, own);
                let is_no_greater = exprs.not(is_greater);
                conditions.push(exprs.or([differs, is_no_greater]));
                let is_less = exprs.binary(Binary::Less, own, image);
                differs = exprs.or([differs, is_less]);
            }
        }
        exprs.and(conditions)
    }

    fn next_solution(self, formula: &mut Formula) -> Result<Option<State>, Stop> {
        let state = formula.solve(&[])?.then(|| formula.state());
        state.iter().for_each(|state| formula.exclude(state, &self.logic.visible, Lit::TRUE));
        Ok(state)
    }

    /// The solver and backtracking each count alone, and take turns until one is done.
    fn tally(self, formula: &mut Formula, group: &[Relabelling], finding: &Finding) -> Result<Tally, Stop> {
        let enter = |tally: &mut Tally, state: &[u16]| {
            let size = self.orbit_if_least(state, group)?;
            tally.solutions += size.unwrap_or(0) as u128;
            tally.orbits += u128::from(size.is_some());
            Ok(())
        };
        let mut backtrack = Backtrack::new(self, formula, finding.best);
        let (mut solved, mut tracked) = (Tally::default(), Tally::default());
        let mut found = 0;
        let mut shares = [1, LEADING_SHARE];
        let mut turn = FIRST_TURN;
        loop {
            let until = formula.work() + turn * shares[0];
            while found < FEW_SOLUTIONS || formula.work() < until {
                match formula.solve_within(&[], if found < FEW_SOLUTIONS { ENDLESS } else { CONFLICTS_AT_ONCE })? {
                    Some(false) => return Ok(solved),
                    Some(true) => {
                        let state = formula.state();
                        formula.exclude(&state, &self.logic.visible, Lit::TRUE);
                        enter(&mut solved, &state)?;
                        found += 1;
                    }
                    None => {}
                }
            }
            if backtrack.run(formula, backtrack.work + turn * shares[1], &mut |state| enter(&mut tracked, state))? {
                return Ok(tracked);
            }
            let is_quicker =
                tracked.orbits * u128::from(formula.work()) * 2 >= solved.orbits * u128::from(backtrack.work);
            shares = if is_quicker { [1, LEADING_SHARE] } else { [LEADING_SHARE, 1] };
            turn = (turn + turn / 2).min(LONGEST_TURN);
            let nodes = tracked.solutions.max(solved.solutions) as u64;
            self.limits.report(Progress { doing: "counting solutions", nodes, fraction: None });
        }
    }

    /// The size of a solution's orbit, unless that has a lesser one.
    fn orbit_if_least(self, state: &[u16], group: &[Relabelling]) -> Result<Option<usize>, Stop> {
        if group.is_empty() {
            return Ok(Some(1));
        }
        let mut first = state.to_vec();
        self.helpers().for_each(|place| first[place as usize] = 0);
        let mut orbit = FxHashSet::from_iter([first.clone()]);
        let mut waiting = VecDeque::from([first.clone()]);
        while let Some(member) = waiting.pop_front() {
            for mut image in group.iter().map(|generator| generator.apply(&member)) {
                self.helpers().for_each(|place| image[place as usize] = 0);
                if image < first {
                    return Ok(None);
                } else if orbit.insert(image.clone()) {
                    waiting.push_back(image);
                }
            }
            if orbit.len() > MOST_ELEMENTS {
                self.limits.check()?;
            }
        }
        Ok(Some(orbit.len()))
    }
}
