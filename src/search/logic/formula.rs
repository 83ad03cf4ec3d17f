//! Clauses together with the solver that has them.

use itertools::Itertools;

use super::Solver;
use super::clauses::Lit;
use super::encode::{Encoder, Encoding};
use super::sat::Sat;
use crate::diagnostic::{Failure, Span};
use crate::ir::{ExprId, PlaceId, State};
use crate::limits::{Limits, Progress, Stop};

/// A budget that never runs out.
pub const ENDLESS: u64 = u64::MAX;
/// A search that has no budget still reports after this many conflicts.
const REPORT_CONFLICTS: u64 = 1 << 16;

pub struct Formula<'a> {
    pub encoder: Encoder<'a>,
    /// For each declaration, in order.
    pub sizes: Vec<Size>,
    /// Conflicts, and calls of the solver. Budgets are in these.
    pub spent: u64,
    sat: Sat<'a>,
    /// Those that have variables.
    places: Vec<PlaceId>,
    limits: &'a Limits,
}

/// What the rules or clues of one declaration came to.
#[derive(Clone, Debug)]
pub struct Size {
    pub span: Span,
    pub conditions: usize,
    pub variables: usize,
    pub clauses: usize,
    pub encodings: Vec<Encoding>,
}

impl<'a> Formula<'a> {
    /// Every constraint must hold.
    pub fn whole(solver: Solver<'a>) -> Result<Self, Failure> {
        Ok(Self::switched(solver, &|_| false)?.0)
    }

    /// A constraint that is `optional` holds only if its switch is assumed. The switch of any other is true.
    pub fn switched(solver: Solver<'a>, optional: &dyn Fn(usize) -> bool) -> Result<(Self, Vec<Lit>), Failure> {
        let constraints = &solver.logic.constraints;
        let fixed = (0..constraints.len()).filter(|&at| !optional(at)).map(|at| constraints[at].holds);
        let mut formula = Self::on(solver, fixed, (0..solver.places as PlaceId).collect());
        let mut switches = Vec::new();
        for declared in constraints.chunk_by(|a, b| a.span == b.span) {
            let encoder = &mut formula.encoder;
            let before = (encoder.clauses.variables(), encoder.clauses.len());
            let mut fixed = Vec::new();
            for constraint in declared {
                let switch = if optional(switches.len()) { encoder.clauses.fresh() } else { Lit::TRUE };
                if switch == Lit::TRUE {
                    fixed.push(constraint.holds)
                } else {
                    encoder.require(&[constraint.holds], switch)
                }
                switches.push(switch);
            }
            encoder.require(&fixed, Lit::TRUE);
            formula.sizes.push(Size {
                span: declared[0].span,
                conditions: declared.len(),
                variables: encoder.clauses.variables() - before.0,
                clauses: encoder.clauses.len() - before.1,
                encodings: encoder.encodings.drain(..).sorted().collect(),
            });
            if let Err(stop) = encoder.check() {
                return Err(Failure::StoppedCompiling(
                    stop,
                    formula.sizes.iter().max_by_key(|size| size.clauses).map(|size| size.span),
                ));
            }
        }
        Ok((formula, switches))
    }

    /// These conditions alone, which read no other places.
    pub fn part(solver: Solver<'a>, conditions: &[ExprId], places: Vec<PlaceId>) -> Self {
        let mut formula = Self::on(solver, conditions.iter().copied(), places);
        formula.encoder.require(conditions, Lit::TRUE);
        formula
    }

    fn on(solver: Solver<'a>, certain: impl Iterator<Item = ExprId>, places: Vec<PlaceId>) -> Self {
        let mut encoder = Encoder::new(solver.exprs, solver.known, solver.limits);
        encoder.narrow(certain);
        places.iter().for_each(|&place| drop(encoder.alternatives(place)));
        encoder.encodings.clear();
        Self { encoder, sizes: Vec::new(), spent: 0, sat: Sat::new(solver.limits), places, limits: solver.limits }
    }

    /// Whether there is a solution with these literals. Nothing if the budget runs out first.
    pub fn solve_within(&mut self, assumptions: &[Lit], budget: u64) -> Result<Option<bool>, Stop> {
        let until = self.spent.saturating_add(budget);
        while self.spent < until {
            self.encoder.check()?;
            let before = self.sat.conflicts();
            let answer = self.sat.solve(
                &self.encoder.clauses,
                assumptions,
                (until - self.spent).min(REPORT_CONFLICTS.max(self.spent)),
            )?;
            self.spent += 1 + self.sat.conflicts() - before;
            match answer {
                Some(true) if self.encoder.cut(&self.sat) => {}
                Some(_) => return Ok(answer),
                None => {
                    self.limits.report(Progress { doing: "learning from conflicts", nodes: self.spent, fraction: None })
                }
            }
        }
        Ok(None)
    }

    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<bool, Stop> {
        Ok(self.solve_within(assumptions, ENDLESS)?.expect("it had no budget"))
    }

    /// Of its places, in the last solution.
    pub fn state(&self) -> State {
        self.places.iter().map(|&place| self.encoder.position(place, |lit| self.sat.holds(lit))).collect()
    }

    pub fn work(&self) -> u64 {
        self.sat.work()
    }

    /// If `when` holds, some of these places must differ from this state.
    pub fn exclude(&mut self, state: &[u16], places: &[PlaceId], when: Lit) {
        let differs =
            places.iter().map(|&place| !self.encoder.holds_position(place, state[place as usize])).collect_vec();
        self.encoder.clauses.add(differs.into_iter().chain([!when]));
    }

    /// Those of the assumptions that the last refutation rests on.
    pub fn core(&self, assumptions: &[Lit]) -> Vec<Lit> {
        assumptions.iter().copied().filter(|&lit| self.sat.is_to_blame(lit)).collect()
    }

    /// Drops from a core, the last first, each literal that a search within the budget shows to be spare. `beside` is
    /// assumed throughout. It gives up once `too_many` are needed.
    pub fn shrink(&mut self, core: &mut Vec<Lit>, beside: &[Lit], budget: u64, too_many: usize) -> Result<(), Stop> {
        let mut needed = 0;
        while needed < core.len().min(too_many) {
            let at = core.len() - needed - 1;
            let others = [beside, &core[..at], &core[at + 1..]].concat();
            if self.solve_within(&others, budget)? == Some(false) {
                *core = [self.core(&core[..at]), core[at + 1..].to_vec()].concat();
            } else {
                needed += 1;
            }
        }
        Ok(())
    }
}
