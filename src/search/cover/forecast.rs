//! Tells the compiler's warnings how the search will fare with a goal.

use super::tuning::SearchTree;
use super::{goal, group, model};
use crate::limits::Stop;
use crate::search::Problem;

/// If items cannot express all of the goal: a rough estimate of a full search, in steps of a few nanoseconds.
pub fn unguided_work(problem: Problem<'_>, start: &[u16]) -> Result<Option<f64>, Stop> {
    let Problem { rules, limits, .. } = problem;
    match model::prepare(rules, start, goal(rules), limits)? {
        Ok(prepared) if !prepared.residual.is_empty() => {
            Ok(Some(SearchTree::rough(&prepared, group(problem, start, &[], &prepared)?, limits)?.work))
        }
        _ => Ok(None),
    }
}
