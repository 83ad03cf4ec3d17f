//! Turns a program into the IR by running each ground move once, on a state that is not known.

mod board;
mod moves;
mod partial;
mod rules;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Failure};
use crate::ir::{Rules, Start};
use crate::limits::Limits;
use crate::meaning::tree::Block;
use crate::meaning::{Program, Project, Settings};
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
    let program = Program::new(project, settings, limits)?;
    let mut diagnostics = program.diagnostics.clone();
    if program.budget.is_spent() {
        return Err(diagnostics.into());
    }
    let starts = match Interpreter::new(&program).starts(state) {
        Ok(starts) => starts,
        Err(Failure::Invalid(errors)) => {
            diagnostics.extend(errors);
            Vec::new()
        }
        Err(stopped) => return Err(stopped),
    };
    let several_starts = starts.iter().any(|start| start.state != starts[0].state);
    let Some(rules) = rules::lower(&program, several_starts, &mut diagnostics)? else {
        return compile(project, &Settings { list_all: true, ..settings.clone() }, state, limits);
    };
    let diagnostics = project.tidied(diagnostics);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(diagnostics.into());
    }
    let starts = starts.into_iter().map(|Beginning { seen, state }| Start { seen, state }).collect();
    Ok(Compiled { program, rules, starts, warnings: diagnostics })
}
