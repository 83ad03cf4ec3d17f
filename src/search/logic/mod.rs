//! Puzzles with no moves: the constraints become clauses, for a solver that learns from its conflicts.
//!
//! | Module | Holds |
//! | --- | --- |
//! | `encode`, `clauses` | the clauses for each shape of expression |
//! | `sat`, `formula` | the solver, and the loop that gives it cuts |
//! | `optimum` | the best value of an objective |
//! | `counting`, `backtrack`, `symmetry` | all the solutions, and their classes |
//! | `reasoning` | deductions, the easiest first |
//! | `setting` | new puzzles |

mod backtrack;
mod clauses;
mod counting;
mod encode;
mod formula;
mod optimum;
mod reasoning;
mod sat;
mod setting;
mod symmetry;

use itertools::Itertools;

use crate::diagnostic::Failure;
use crate::ir::{Binary, ExprId, Exprs, Logic, PlaceId, Rules, State};
use crate::limits::{Limits, Stop};
use crate::search::Effort;
use crate::search::engine::{Account, Admission, Explanation, Role};
use clauses::Lit;
pub use encode::Encoding;
pub use formula::Size;
use formula::{ENDLESS, Formula};
use optimum::Optimum;
pub use reasoning::Deduction;
use reasoning::Reasoner;
pub use symmetry::Standing;

#[derive(Clone, Copy)]
pub struct Solver<'a> {
    exprs: &'a Exprs,
    logic: &'a Logic,
    places: usize,
    /// The positions that some places must hold. It may be empty.
    known: &'a [Option<u16>],
    limits: &'a Limits,
}

/// What a search found. Each part is missing until it is proved.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub solution: Option<State>,
    /// Another that is as good, or that there is none.
    pub second: Option<Option<State>>,
    /// The objective of the solution, and the best that is not ruled out.
    pub best: Option<i64>,
    pub bound: Option<i64>,
    /// There is no solution, for these constraints contradict one another. None is spare, unless a limit struck.
    pub conflict: Option<Vec<usize>>,
    /// Empty unless they were asked for.
    pub deductions: Vec<Deduction>,
    pub stopped: Option<Stop>,
    pub nodes: u64,
}

/// The clauses, as another solver takes them.
pub struct Export {
    pub variables: usize,
    /// Variables count from 1, and a negative number is a negated one.
    pub clauses: Vec<Vec<i64>>,
    /// For each visible place, the literal of each position that it may hold.
    pub places: Vec<(PlaceId, Vec<(u16, i64)>)>,
}

/// How far to reason: up to so many steps, and no further than one that needs more than so many constraints.
#[derive(Clone, Copy)]
pub struct Reach {
    pub steps: usize,
    pub difficulty: usize,
}

impl Reach {
    pub const NONE: Self = Self { steps: 0, difficulty: 0 };
    pub const ALL: Self = Self { steps: usize::MAX, difficulty: usize::MAX };
}

impl<'a> Solver<'a> {
    pub fn new(rules: &'a Rules, limits: &'a Limits) -> Self {
        Self { exprs: &rules.exprs, logic: &rules.logic, places: rules.places.len(), known: &[], limits }
    }

    /// Only solutions in which these places hold these positions count.
    pub fn knowing(self, known: &'a [Option<u16>]) -> Self {
        Self { known, ..self }
    }

    /// A solution, whether it is the only one, and the first deductions. A quick search looks for no second.
    pub fn solve(self, effort: Effort, reach: Reach) -> Result<Finding, Failure> {
        let mut finding = Finding::default();
        let formula = self.find_beside(self.exprs, ExprId::TRUE, effort, &mut finding)?;
        if let Some(mut formula) = formula.filter(|_| effort != Effort::Quick || reach.steps > 0) {
            let went_on = self.look_further(&mut formula, reach, &mut finding);
            finding.nodes = formula.spent;
            finding.note(went_on)?;
        }
        Ok(finding)
    }

    /// A solution in which a condition fails, with that condition among these expressions.
    pub fn exception(self, exprs: &Exprs, condition: ExprId) -> Result<Finding, Failure> {
        let mut finding = Finding::default();
        if let Some(mut formula) = self.find_beside(exprs, ExprId::TRUE, Effort::Optimal, &mut finding)? {
            let fails = !formula.encoder.literal(condition);
            finding.second = Some(formula.solve(&[fails])?.then(|| formula.state()));
        }
        Ok(finding)
    }

    /// Some of these entries that no solution has together, with none to spare; or nothing if one has them all.
    /// There must be a solution.
    pub fn clashing(self, entries: &[(PlaceId, u16)], finding: &mut Finding) -> Result<Option<Vec<PlaceId>>, Failure> {
        let Some(mut formula) = self.find_beside(self.exprs, ExprId::TRUE, Effort::Optimal, finding)? else {
            return Ok(None);
        };
        let lits =
            entries.iter().map(|&(place, position)| formula.encoder.holds_position(place, position)).collect_vec();
        if formula.solve(&lits)? {
            return Ok(None);
        }
        let mut core = formula.core(&lits);
        formula.shrink(&mut core, &[], ENDLESS, usize::MAX)?;
        let entry = |lit: &Lit| entries[lits.iter().position(|other| other == lit).expect("it was assumed")].0;
        Ok(Some(core.iter().map(entry).collect()))
    }

    /// What [`Self::solve`] does, and what each declaration comes to.
    pub fn explain(self) -> Result<(Explanation, Vec<Size>), Failure> {
        let sizes = Formula::whole(self)?.sizes;
        let mut reasons = vec!["the rules and clues become clauses, and a dead end is never met twice"];
        if sizes.iter().any(|size| size.encodings.contains(&Encoding::Connectivity)) {
            reasons.push("connectivity is added as it is needed, wherever a would-be solution falls apart");
        }
        let method = |name, title, reasons| Admission {
            name,
            role: Role::Proves,
            is_reserve: false,
            account: Account::new(title, reasons),
        };
        let mut admitted = vec![method("clauses", "clause learning", reasons)];
        if self.logic.objective.is_some() {
            let reasons = vec![
                "ever better solutions are asked for, while sets of costs that cannot all be saved move the bound",
            ];
            admitted.push(method("cores", "descent and cores", reasons));
        }
        Ok((Explanation { admitted, ..Explanation::default() }, sizes))
    }

    pub fn export(self) -> Result<Export, Failure> {
        let mut encoder = Formula::whole(self)?.encoder;
        let number = |lit: Lit| (lit.variable() as i64 + 1) * if lit.is_positive() { 1 } else { -1 };
        let mut places = Vec::new();
        for &place in &self.logic.visible {
            let lits = self
                .exprs
                .range(self.exprs.place(place))
                .values()
                .map(|at| (at as u16, encoder.holds_position(place, at as u16)));
            places
                .push((place, lits.filter(|(_, lit)| *lit != Lit::FALSE).map(|(at, lit)| (at, number(lit))).collect()));
        }
        encoder.spell_out_groups();
        encoder.check()?;
        let clauses = encoder.clauses.after(0).map(|clause| clause.iter().copied().map(number).collect()).collect();
        Ok(Export { variables: encoder.clauses.variables(), clauses, places })
    }

    fn helpers(self) -> impl Iterator<Item = PlaceId> {
        let has_any = self.logic.visible.len() < self.places;
        (0..if has_any { self.places as PlaceId } else { 0 })
            .filter(|place| self.logic.visible.binary_search(place).is_err())
    }

    /// Finds the best solution that meets one more condition, which must leave some best solution. If that is proved, it
    /// gives a formula with just the solutions that are as good.
    fn find_beside<'e>(
        self,
        exprs: &'e Exprs,
        condition: ExprId,
        effort: Effort,
        finding: &mut Finding,
    ) -> Result<Option<Formula<'e>>, Failure>
    where
        'a: 'e,
    {
        let solver = Solver { exprs, ..self };
        let mut formula = Formula::whole(solver)?;
        formula.encoder.require(&[condition], Lit::TRUE);
        let found = solver.find(&mut formula, effort, finding);
        finding.nodes = formula.spent;
        finding.note(found)?;
        let is_settled = finding.stopped.is_none() && finding.solution.is_some() && finding.best == finding.bound;
        Ok(is_settled.then_some(formula))
    }

    fn find(self, formula: &mut Formula, effort: Effort, finding: &mut Finding) -> Result<(), Failure> {
        if !formula.solve(&[])? {
            return self.find_conflict(finding);
        }
        let Some(objective) = self.logic.objective else {
            finding.solution = Some(formula.state());
            return Ok(());
        };
        let mut optimum = Optimum::new(self, objective, formula);
        let improved = optimum.improve(self, formula, effort);
        finding.best = Some(optimum.value(optimum.loss));
        finding.bound = Some(optimum.value(optimum.floor.min(optimum.loss)));
        finding.solution = Some(optimum.state);
        Ok(improved?)
    }

    fn find_conflict(self, finding: &mut Finding) -> Result<(), Failure> {
        let conflict = finding.conflict.insert((0..self.logic.constraints.len()).collect());
        let (mut formula, switches) = Formula::switched(self, &|_| true)?;
        assert!(!formula.solve(&switches)?, "the same constraints had no solution");
        let mut core = formula.core(&switches);
        let shrunk = formula.shrink(&mut core, &[], ENDLESS, usize::MAX);
        conflict.retain(|&constraint| core.binary_search(&switches[constraint]).is_ok());
        Ok(shrunk?)
    }

    fn look_further(self, formula: &mut Formula, reach: Reach, finding: &mut Finding) -> Result<(), Failure> {
        let solution = finding.solution.clone().expect("there is a formula");
        let mut forced = self.logic.visible.clone();
        loop {
            let differs = formula.encoder.clauses.fresh();
            formula.exclude(&solution, &forced, differs);
            let other = formula.solve(&[differs])?.then(|| formula.state());
            finding.second.get_or_insert(other.clone());
            match other.filter(|_| reach.steps > 0) {
                Some(other) => forced.retain(|&place| other[place as usize] == solution[place as usize]),
                None => break,
            }
        }
        if reach.steps == 0 {
            return Ok(());
        }
        let (exprs, logic) = self.with_best(finding.best);
        let mut reasoner = Reasoner::new(Solver { exprs: &exprs, logic: &logic, ..self }, solution, forced);
        let deductions = &mut finding.deductions;
        while deductions.len() < reach.steps
            && deductions.last().is_none_or(|last| last.because.len() <= reach.difficulty)
        {
            let Some(deduction) = reasoner.next()? else { break };
            deductions.push(deduction);
        }
        Ok(())
    }

    /// The same puzzle, but with "as good as this" for a constraint in place of its objective.
    fn with_best(self, best: Option<i64>) -> (Exprs, Logic) {
        let (mut exprs, mut logic) = (self.exprs.clone(), self.logic.clone());
        if let Some((objective, best)) = logic.objective.take().zip(best) {
            let best = exprs.constant(best);
            let [less, more] = if objective.is_maximum { [objective.value, best] } else { [best, objective.value] };
            let is_worse = exprs.binary(Binary::Less, less, more);
            let is_best = exprs.not(is_worse);
            let holds = &mut logic.constraints[objective.constraint].holds;
            *holds = exprs.and([*holds, is_best]);
        }
        (exprs, logic)
    }
}

impl Finding {
    /// A limit leaves what was found before it.
    fn note(&mut self, result: Result<(), Failure>) -> Result<(), Failure> {
        match result {
            Err(Failure::Stopped(stop) | Failure::StoppedCompiling(stop, _)) => self.stopped = Some(stop),
            other => other?,
        }
        Ok(())
    }
}
