//! The clause-learning solver. Nothing else knows that it is batsat.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, SolverInterface, SolverOpts, lbool};

use super::clauses::{Clauses, Lit};
use crate::limits::{Limits, Stop};

/// The solver asks whether to stop before each decision, and the limits are looked at once in this many.
const POLL_DECISIONS: u32 = 256;

pub struct Sat<'a> {
    solver: batsat::Solver<Watch<'a>>,
    /// How many of the clauses it has.
    synced: usize,
    buffer: Vec<batsat::Lit>,
}

struct Watch<'a> {
    limits: &'a Limits,
    conflicts: u64,
    until: u64,
    decisions: Cell<u32>,
    stop: Cell<Option<Stop>>,
}

impl Callbacks for Watch<'_> {
    fn on_new_clause(&mut self, _: &[batsat::Lit], _: ClauseKind) {
        self.conflicts += 1;
    }

    fn stop(&self) -> bool {
        if self.decisions.replace(self.decisions.get().wrapping_add(1)).is_multiple_of(POLL_DECISIONS) {
            self.stop.set(self.stop.get().or(self.limits.check().err()));
        }
        self.conflicts >= self.until || self.stop.get().is_some()
    }
}

impl<'a> Sat<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        let watch = Watch { limits, conflicts: 0, until: 0, decisions: Cell::new(0), stop: Cell::new(None) };
        Self { solver: batsat::Solver::new(SolverOpts::default(), watch), synced: 0, buffer: Vec::new() }
    }

    /// Whether the clauses can hold with these literals. Nothing if that takes more conflicts than `budget`.
    pub fn solve(&mut self, clauses: &Clauses, assumptions: &[Lit], budget: u64) -> Result<Option<bool>, Stop> {
        self.solver.var_of_int(clauses.variables() as u32 - 1);
        for clause in clauses.after(std::mem::replace(&mut self.synced, clauses.len())) {
            self.buffer.clear();
            self.buffer.extend(clause.iter().copied().map(foreign));
            self.solver.add_clause_reuse(&mut self.buffer);
        }
        let watch = self.solver.cb_mut();
        watch.until = watch.conflicts.saturating_add(budget);
        self.buffer.clear();
        self.buffer.extend(assumptions.iter().copied().map(foreign));
        let answer = self.solver.solve_limited(&self.buffer);
        match self.solver.cb().stop.get() {
            Some(stop) => Err(stop),
            None => Ok((answer != lbool::UNDEF).then_some(answer == lbool::TRUE)),
        }
    }

    /// In the last solution.
    pub fn holds(&self, lit: Lit) -> bool {
        self.solver.value_lit(foreign(lit)) == lbool::TRUE
    }

    /// Whether it has been proved with no assumption.
    pub fn always_holds(&self, lit: Lit) -> bool {
        self.solver.value_lvl_0(foreign(lit)) == lbool::TRUE
    }

    /// Whether the last refutation rests on this assumption.
    pub fn is_to_blame(&self, assumption: Lit) -> bool {
        self.solver.unsat_core_contains_lit(foreign(!assumption))
    }

    pub fn conflicts(&self) -> u64 {
        self.solver.num_conflicts()
    }

    /// In literals set.
    pub fn work(&self) -> u64 {
        self.solver.num_propagations()
    }
}

fn foreign(lit: Lit) -> batsat::Lit {
    batsat::Lit::new(batsat::Var::unsafe_from_idx(lit.variable() as u32), lit.is_positive())
}
