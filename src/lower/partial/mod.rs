//! Online partial evaluation: whatever is known is worked out, and whatever depends on the state becomes an IR
//! expression.
//!
//! A move is run once, as the interpreter would run it, but on a state whose places hold expressions: at first each
//! holds itself. Parameters and constants are known, so loops unroll, calls are inlined and indices become places. With
//! `i = 1`,
//!
//! ```text
//! move push(i in 0..<2) { require a[i] > 0; if lit { a[i] -= 1 }; a[i + 1] = a[i] }
//! ```
//!
//! goes like this:
//!
//! | After | The trace holds |
//! | --- | --- |
//! | `require` | an exit: illegal unless `a[1] > 0` |
//! | `if` | `a[1]` is `select(lit, a[1], a[1] - 1)` |
//! | the assignment | `a[2]` is that same expression |
//!
//! and the body is one test and one parallel assignment. A test of the state runs both ways and merges the results, as
//! the `if` did, so a loop of `if`s stays linear. Only `choose` and `secret` run the rest of the move once for each
//! pick.
//!
//! `symbol` has the values that depend on the state, `trace` what has happened so far, `cases` the running of both
//! ways, and `forks` the picks. The rest build IR for one kind of expression or statement each.

mod cases;
mod compare;
mod expressions;
mod forks;
mod functions;
mod graphs;
mod logic;
mod operators;
mod runs;
mod shapes;
mod sights;
mod statements;
mod symbol;
mod tabulate;
mod trace;
mod writes;

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::moves::Bijection;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::ir::{Alternative, ExprId, Exprs, StepId, Steps};
use crate::limits::Stop;
use crate::meaning::tree::{Block, Family, Global, GlobalId, GlobalKind};
use crate::meaning::{Budget, Fallible, Fault, Locals, Measure, Program, Value};
use symbol::Symbols;
use trace::{Event, Trace};

/// Why evaluation gave no value.
pub(super) enum Exit {
    Fault(Fault),
    /// The move ends here in every state that gets here, and the trace says how.
    Left,
}

pub(super) type Lowered<T> = Result<T, Exit>;

impl From<Fault> for Exit {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl Exit {
    fn edit(self, change: impl FnOnce(Fault) -> Fault) -> Self {
        match self {
            Self::Fault(fault) => Self::Fault(change(fault)),
            Self::Left => Self::Left,
        }
    }

    fn at(self, span: Span) -> Self {
        self.edit(|fault| fault.at(span))
    }
}

pub(super) struct Lowerer<'p> {
    pub program: &'p Program,
    pub budget: Budget,
    pub exprs: Exprs,
    pub steps: Steps,
    pub labels: IndexSet<String, FxBuildHasher>,
    pub diagnostics: Vec<Diagnostic>,
    pub trace: Trace,
    /// The results that an `expect` names, while one is being lowered.
    pub measures: FxHashMap<Measure, Value>,
    /// The steps that have been spent on the size of the IR.
    paid: usize,
    locals: Locals,
    symbols: Symbols,
    /// Where errors have been reported, so that a million ground moves report theirs once.
    reported: FxHashSet<(Code, Option<Span>)>,
    /// Whether each move and procedure, once asked, has a `choose` or `secret` in it.
    forking: FxHashMap<GlobalId, bool>,
    /// Picks whose sequel depends on nothing but the value picked, by site and value.
    sequels: FxHashMap<u32, FxHashMap<Value, Alternative>>,
    inverses: FxHashMap<String, Arc<Bijection>>,
    /// The `symmetry` declarations, in order.
    symmetries: Vec<GlobalId>,
}

impl<'p> Lowerer<'p> {
    pub fn new(program: &'p Program) -> Self {
        let exprs = Exprs::new(program.layout.places.iter().map(|place| place.domain.len()));
        let is_symmetry = |global: &Global| matches!(global.kind, GlobalKind::Symmetry { .. });
        Self {
            program,
            budget: program.budget.clone(),
            trace: Trace::new(&exprs, program.layout.places.len()),
            exprs,
            steps: Steps::default(),
            labels: IndexSet::default(),
            diagnostics: Vec::new(),
            measures: FxHashMap::default(),
            paid: 0,
            locals: Locals::default(),
            symbols: Symbols::new(&program.layout),
            reported: FxHashSet::default(),
            forking: FxHashMap::default(),
            sequels: FxHashMap::default(),
            inverses: FxHashMap::default(),
            symmetries: program.project.globals.iter().positions(is_symmetry).collect(),
        }
    }

    /// Does the work of one declaration, and reports its fault. Once the steps are spent nothing more is tried.
    pub fn attempt<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Fallible<T>) -> Result<Option<T>, Stop> {
        if self.budget.is_spent() {
            return Ok(None);
        }
        self.budget.profile.begin(span);
        self.symbols.forget();
        match work(self) {
            Ok(result) => Ok(Some(result)),
            Err(fault) => self.report(fault, span).map(|()| None),
        }
    }

    /// Spends steps on the IR that is new, so that the limit on steps bounds its memory too.
    pub fn pay_for_growth(&mut self) -> Fallible<()> {
        const BYTES_PER_STEP: usize = 3;
        let due = (self.exprs.bytes() + self.steps.bytes()) / BYTES_PER_STEP;
        self.budget.spend(due - std::mem::replace(&mut self.paid, due))
    }

    /// Whether a fault that only some states meet is left for them, and is no error of the whole.
    fn is_trapped(&self, fault: &Fault) -> bool {
        if self.program.is_logic() { fault.breaks_a_rule() } else { fault.is_mistake() }
    }

    fn report(&mut self, fault: Fault, span: Span) -> Result<(), Stop> {
        let error = fault.into_diagnostic(span)?;
        self.diagnostics.extend(error.filter(|error| self.reported.insert((error.code, error.span()))));
        Ok(())
    }

    /// The steps of a move or symmetry. Faults that it meets whatever the state are reported.
    pub fn body(&mut self, family: &'p Family, arguments: &[Value], block: &'p Block) -> Fallible<StepId> {
        self.trace.restart();
        self.locals = Locals::default();
        let step = self.run_body(family, arguments, block);
        let blame = |fault| family.blame(fault, arguments, &self.program.layout);
        for fault in std::mem::take(&mut self.trace.certain_faults).into_iter().map(blame).collect::<Vec<_>>() {
            self.report(fault, block[0].span).map_err(Fault::Stopped)?;
        }
        step.map_err(|fault| family.blame(fault, arguments, &self.program.layout))
    }

    /// Evaluates outside any move. Also gives the condition under which that is a fault.
    pub fn standalone<T>(&mut self, work: impl FnOnce(&mut Self) -> Lowered<T>) -> Fallible<(T, ExprId)> {
        self.trace.restart();
        let result = work(self).map_err(|exit| match exit {
            Exit::Fault(fault) => fault,
            Exit::Left => Fault::new(Code::WrongValue, "working this out is a fault in every state"),
        })?;
        let fault = |event: &Event| if let Event::Exit(condition, _) = event { Some(*condition) } else { None };
        Ok((result, self.exprs.or(self.trace.events.iter().filter_map(fault))))
    }

    /// A `symmetry` declaration's number among them all.
    pub fn symmetry_number(&self, id: GlobalId) -> u32 {
        self.symmetries.partition_point(|&earlier| earlier < id) as u32
    }
}

fn too_intricate() -> Exit {
    Fault::new(Code::PastLimit, "this depends on the state in too many ways")
        .label("it would be worked out for millions of cases")
        .help("use fewer places here, or numbers and comparisons in place of text and maps")
        .into()
}
