//! What making a new puzzle asks of the solver: a random solution, and clues that fix it with none to spare.

use fastrand::Rng;
use itertools::Itertools;

use super::clauses::Lit;
use super::formula::Formula;
use super::{Finding, Solver};
use crate::diagnostic::Failure;
use crate::ir::{ExprId, State};
use crate::limits::Stop;
use crate::search::Effort;

/// A value that takes more conflicts than this to fit in is not insisted on.
const FITTING_BUDGET: u64 = 1 << 7;

pub struct Sampler<'a> {
    solver: Solver<'a>,
    formula: Formula<'a>,
    first: State,
}

impl<'a> Solver<'a> {
    /// Nothing if the finding is that there is no solution, or that a limit struck.
    pub fn sampler(self, finding: &mut Finding) -> Result<Option<Sampler<'a>>, Failure> {
        let formula = self.find_beside(self.exprs, ExprId::TRUE, Effort::Optimal, finding)?;
        Ok(formula.zip(finding.solution.clone()).map(|(formula, first)| Sampler { solver: self, formula, first }))
    }

    /// Drops each set of clues in turn, unless that lets in a second solution, and says which are kept. Nothing if there is
    /// one even with them all. A clue that is in no set always stays.
    pub fn needed_clues(
        self,
        solution: &[u16],
        best: Option<i64>,
        sets: &[Vec<usize>],
    ) -> Result<Option<Vec<bool>>, Failure> {
        let mut is_optional = vec![false; self.logic.constraints.len()];
        sets.iter().flatten().for_each(|&clue| is_optional[clue] = true);
        let (mut formula, switches) = Formula::switched(self, &|constraint| is_optional[constraint])?;
        formula.exclude(solution, &self.logic.visible, Lit::TRUE);
        if let Some((objective, best)) = self.logic.objective.zip(best) {
            let is_best = formula.encoder.is(objective.value, best);
            formula.encoder.clauses.add([is_best]);
        }
        let switches_of = |sets: &[Vec<usize>]| sets.iter().flatten().map(|&clue| switches[clue]).collect_vec();
        if formula.solve(&switches_of(sets))? {
            return Ok(None);
        }
        let mut kept = Vec::new();
        for (at, set) in sets.iter().enumerate() {
            let is_needed = formula.solve(&switches_of(&sets[at + 1..]))?;
            set.iter().for_each(|&clue| {
                formula.encoder.clauses.add([if is_needed { switches[clue] } else { !switches[clue] }])
            });
            kept.push(is_needed);
        }
        Ok(Some(kept))
    }
}

impl Sampler<'_> {
    /// Gives each place in turn a random value, where that still leaves a solution. With a `bias`, a place of two values
    /// takes its second that much more often, or if it is negative its first.
    pub fn sample(&mut self, dice: &mut Rng, bias: f64) -> Result<State, Stop> {
        let mut places = self.solver.logic.visible.clone();
        dice.shuffle(&mut places);
        let mut state = self.first.clone();
        let mut settled = Vec::new();
        for place in places {
            let last = self.solver.exprs.range(self.solver.exprs.place(place)).high as u16;
            let position = match dice.f64() < bias.abs() && last == 1 {
                true => u16::from(bias > 0.0),
                false => dice.u16(..=last),
            };
            settled.push(self.formula.encoder.holds_position(place, position));
            if state[place as usize] != position && self.formula.solve_within(&settled, FITTING_BUDGET)? == Some(true) {
                state = self.formula.state();
            }
            *settled.last_mut().expect("it was just pushed") =
                self.formula.encoder.holds_position(place, state[place as usize]);
        }
        Ok(state)
    }
}
