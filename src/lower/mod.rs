//! Turns a program into the IR by running each ground move once, on a state that is not known.

mod board;
mod moves;
mod partial;
mod rules;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::partial::Lowerer;
use crate::diagnostic::{Diagnostic, Failure};
use crate::ir::{ExprId, Exprs, Rules, Start};
use crate::limits::Limits;
use crate::meaning::tree::{Block, Expr};
use crate::meaning::{Measure, Program, Project, Settings, Value};
use crate::odds::Fraction;
use crate::reference::{Beginning, Interpreter};

pub struct Compiled {
    pub program: Program,
    pub rules: Rules,
    pub starts: Vec<Start>,
    pub warnings: Vec<Diagnostic>,
}

/// `state` runs after the chosen start block. On failure, every independent mistake is reported.
pub fn compile(
    project: &Arc<Project>,
    settings: &Settings,
    state: Option<&Block>,
    limits: &Limits,
) -> Result<Compiled, Failure> {
    let mut program = Program::profiled(project, settings, limits).map_err(|(stop, profile)| profile.failure(stop))?;
    let mut diagnostics = program.diagnostics.clone();
    if program.budget.is_spent() {
        return Err(diagnostics.into());
    }
    let (starts, profile) = if program.is_logic() {
        let blank = Beginning { seen: Vec::new(), state: vec![0; program.layout.places.len()], weight: Fraction::ONE };
        (program.give_clues(state).map(|()| vec![blank]), program.budget.profile)
    } else {
        let mut interpreter = Interpreter::new(&program);
        (interpreter.starts(state), interpreter.budget.profile)
    };
    program.budget.profile = profile;
    let starts = match starts {
        Ok(starts) => starts,
        Err(Failure::Invalid(errors)) => {
            diagnostics.extend(errors);
            Vec::new()
        }
        Err(Failure::Stopped(stop) | Failure::StoppedCompiling(stop, _)) => return Err(profile.failure(stop)),
    };
    let several_starts = starts.iter().any(|start| start.state != starts[0].state);
    let mut lowerer = Lowerer::new(&program);
    let lowered = rules::lower(&mut lowerer, several_starts).map_err(|stop| lowerer.budget.profile.failure(stop))?;
    diagnostics.extend(lowerer.diagnostics);
    let Some(rules) = lowered else {
        // Some move could not be kept as a family, or the puzzle has no secret after all.
        return compile(project, &Settings { list_all: true, ..settings.clone() }, state, limits);
    };
    let diagnostics = project.tidied(diagnostics);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(diagnostics.into());
    }
    let starts = starts.into_iter().map(|Beginning { seen, state, weight }| Start { seen, state, weight }).collect();
    Ok(Compiled { program, rules, starts, warnings: diagnostics })
}

/// An `expect` that reads the unknowns of a logic puzzle, as one more expression beside those of its rules.
pub fn expectation(
    program: &Program,
    rules: &Rules,
    condition: &Expr,
    measures: FxHashMap<Measure, Value>,
) -> Result<(Exprs, ExprId), Failure> {
    let mut lowerer = Lowerer::new(program);
    lowerer.exprs = rules.exprs.clone();
    lowerer.measures = measures;
    let holds = lowerer.without_fault(|lowerer| lowerer.truth(condition, "an expectation"));
    Ok((lowerer.exprs, holds.map_err(|fault| fault.into_failure(condition.span))?))
}
