//! Judges values that a person gives for the unknowns.

use itertools::Itertools;

use crate::diagnostic::{Code, Diagnostic, Failure, Source};
use crate::driver::Puzzle;
use crate::ir::{Evaluator, PlaceId};
use crate::limits::Limits;
use crate::reference::verify::{Marker, Marks};
use crate::search::Effort;
use crate::search::logic::{Finding, Reach, Solver};
use crate::solution::{Statements, find_statements};
use crate::syntax::parse_statements_in;

impl Puzzle {
    /// The values that a text gives to places, in order.
    pub fn entries(&self, text: &Source) -> Result<Vec<(PlaceId, u16)>, Failure> {
        let project = &self.program.project;
        let block = match find_statements(text)? {
            Statements::Within(range) => parse_statements_in(text, range)?,
            Statements::Quoted(statements) => {
                let source = project.sources.add(format!("`final` of {}", text.name), None, statements);
                parse_statements_in(&source, source.whole().range())?
            }
        };
        self.program.entries(&project.statements(&block)?)
    }

    /// A place that a clue gives may be left out.
    pub(in crate::driver) fn verify_logic(&self, solution: &Source, limits: &Limits) -> Result<Marks, Failure> {
        let mut known = self.givens();
        for (place, position) in self.entries(solution)? {
            known[place as usize] = Some(position);
        }
        let missing = self.rules.logic.visible.iter().filter(|&&place| known[place as usize].is_none()).collect_vec();
        if let Some(&&first) = missing.first() {
            let others = (missing.len() > 1).then(|| format!(", nor for {} more", missing.len() - 1));
            let name = self.program.layout.place_name(first);
            let message = format!("`{}` has no value for `{name}`{}", solution.name, others.unwrap_or_default());
            return Err(Diagnostic::new(Code::WrongSolution, message).help("give one to every unknown").into());
        }
        self.mark(&known, limits)
    }

    /// Every visible place must be known. The helpers are found if they can be.
    pub fn mark(&self, known: &[Option<u16>], limits: &Limits) -> Result<Marks, Failure> {
        let mut marks = self.mark_filled(known, limits)?;
        let solver = Solver::new(&self.rules, limits);
        if marks.broken.is_empty() && known.contains(&None) {
            let finding = self.best_of(solver.knowing(known), limits)?;
            marks = Marks { broken: finding.conflict.unwrap_or_default(), objective: finding.best, best: None };
        }
        if let Some(objective) = self.rules.logic.objective.filter(|_| marks.broken.is_empty()) {
            marks.best = self.best_of(solver, limits)?.best.filter(|&best| Some(best) != marks.objective);
            marks.broken.extend(marks.best.map(|_| objective.constraint));
        }
        Ok(marks)
    }

    /// The constraints of which some part reads only places that are known, and fails.
    pub fn plainly_broken(&self, known: &[Option<u16>]) -> Vec<usize> {
        let exprs = &self.rules.exprs;
        let mut evaluator = Evaluator::new(exprs);
        evaluator.load(&known.iter().map(|position| position.unwrap_or(0)).collect_vec());
        let mut fails =
            |part| !evaluator.holds(part) && exprs.support([part]).iter().all(|&place| known[place as usize].is_some());
        self.rules
            .logic
            .constraints
            .iter()
            .positions(|it| exprs.conjuncts(it.holds).into_iter().any(&mut fails))
            .collect()
    }

    /// Judges the conditions that read only places which are known.
    fn mark_filled(&self, known: &[Option<u16>], limits: &Limits) -> Result<Marks, Failure> {
        let rules = &self.rules;
        let is_known = |&place: &PlaceId| known[place as usize].is_some();
        let is_whole = !known.contains(&None);
        let objective = rules.logic.objective.filter(|it| !rules.exprs.support([it.value]).iter().all(is_known));
        let filled = rules
            .logic
            .constraints
            .iter()
            .positions(|it| is_whole || rules.exprs.support([it.holds]).iter().all(is_known));
        let filled = filled.filter(|&number| objective.is_none_or(|objective| objective.constraint != number));
        let state = known.iter().map(|position| position.unwrap_or(0)).collect_vec();
        Marker::new(&self.program, limits).mark_some(filled, &state)
    }

    fn best_of(&self, solver: Solver, limits: &Limits) -> Result<Finding, Failure> {
        let effort = if self.rules.logic.objective.is_some() { Effort::Optimal } else { Effort::Quick };
        let finding = solver.solve(effort, Reach::NONE)?;
        self.check_finding(&finding, limits)?;
        finding.stopped.map_or(Ok(finding), |stop| Err(stop.into()))
    }
}
