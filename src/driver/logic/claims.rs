//! Proves or refutes the symmetries that a logic puzzle declares.

use itertools::Itertools;

use crate::analysis::symmetry::{Generator, Symmetries};
use crate::diagnostic::{Code, Diagnostic, Failure};
use crate::ir::{Claim, Evaluator};
use crate::limits::Limits;
use crate::lower::Compiled;
use crate::meaning::logic::Condition;
use crate::reference::verify::Marker;
use crate::search::logic::{Solver, Standing};

/// The diagnostics that come with a result are warnings.
pub fn check(compiled: &Compiled, limits: &Limits) -> Result<(Symmetries, Vec<Diagnostic>), Failure> {
    let rules = &compiled.rules;
    let mut symmetries = Symmetries::default();
    let mut errors = Vec::new();
    for (number, claim) in rules.claims.iter().enumerate() {
        let standing = Solver::new(rules, limits).judge(claim).map_err(|failure| match failure {
            Failure::Stopped(stop) => Failure::StoppedCompiling(stop, Some(claim.span)),
            failure => failure,
        });
        match standing? {
            Standing::Proved(relabelling) => symmetries.generators.push(Generator {
                claim: number,
                relabelling: Some(relabelling),
                moves: Vec::new(),
                items: Vec::new(),
                holds_everywhere: true,
            }),
            Standing::Refuted(solution) => errors.push(counter_example(compiled, claim, &solution, limits)?),
            Standing::Undecided => symmetries.unproved.push(number),
        }
    }
    if !errors.is_empty() {
        return Err(errors.into_iter().unique_by(Diagnostic::span).collect_vec().into());
    }
    let unproved = symmetries.unproved.iter().map(|&claim| &rules.claims[claim]).unique_by(|claim| claim.declaration);
    let warning = |claim: &Claim| {
        Diagnostic::new(Code::UnprovedSymmetry, format!("`{}` could be neither proved nor refuted", claim.name))
            .label(claim.span, "it will not be used")
            .help("have it only move and relabel values, the helpers' too, so that each rule becomes another")
    };
    let warnings = unproved.map(warning).collect();
    Ok((symmetries, warnings))
}

fn counter_example(
    compiled: &Compiled,
    claim: &Claim,
    solution: &[u16],
    limits: &Limits,
) -> Result<Diagnostic, Failure> {
    let Compiled { program, rules, .. } = compiled;
    let error = Diagnostic::new(Code::FalseSymmetry, format!("`{}` is not a symmetry", claim.name))
        .note(format!("the rules allow `{}`", program.layout.state_text(solution)))
        .help("a symmetry turns each solution of the rules into another that is as good");
    let mut evaluator = Evaluator::new(&rules.exprs);
    evaluator.load(solution);
    if evaluator.holds(claim.fails) {
        return Ok(error.label(claim.span, "it cannot be applied to a solution"));
    }
    let image = evaluator.written(&claim.writes);
    let is_rule = |condition: &Condition| !matches!(condition, Condition::Clue(_));
    let marks = Marker::new(program, limits).mark_some(program.sheet.conditions.iter().positions(is_rule), &image)?;
    let error = error.note(format!("it makes that `{}`", program.layout.state_text(&image)));
    Ok(match marks.broken.first().map(|&broken| program.reason(broken)) {
        Some(reason) => error.label(claim.span, "it spoils a solution").label(reason.span, "which then breaks this"),
        None => error.label(claim.span, "it changes the objective of a solution"),
    })
}
