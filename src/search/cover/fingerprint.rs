//! Hashes that tell whether two parts of a count belong together.

use super::model::Model;
use super::tuning::Tasks;
use crate::search::Problem;
use crate::search::digest::{self, hash};

/// Identifies what is counted: the moves by name and effect, the start, the goal and the symmetries.
pub fn of_puzzle(problem: Problem<'_>, start: &[u16]) -> u64 {
    let rules = problem.rules;
    let moves = rules.moves.iter().map(|action| {
        let demands = action.demands.as_ref().expect("a cover move has demands");
        let agrees = demands.agrees.iter().flat_map(|&(place, colour)| [place, colour.into()]);
        hash([hash(action.name.bytes()), hash(demands.takes.iter().copied()), hash(agrees)])
    });
    let symmetries = problem.symmetries.generators.iter().map(|generator| hash(generator.moves.iter().copied()));
    let goal = super::goal(rules);
    hash([
        digest::of_start(rules, start),
        hash(moves),
        digest::of_expressions(&rules.exprs, [goal])[&goal],
        hash(symmetries),
    ])
}

/// The same, for a count of the packings that come apart. The names of the moves hold their cells already.
pub fn of_sifted_puzzle(problem: Problem<'_>, start: &[u16]) -> u64 {
    let bodies = problem.rules.solid.iter().flat_map(|solid| &solid.bodies);
    let traits = bodies.flat_map(|body| [body.group.map_or(u64::MAX, u64::from), body.is_fixed.into()]);
    hash([of_puzzle(problem, start), hash(traits)])
}

/// Identifies the tasks by the moves of their prefixes. It is never 0.
pub fn of_split(model: &Model, split: &Tasks) -> u64 {
    let steps = split.prefixes.steps().flat_map(|(parent, banned, played)| {
        [parent.0, banned, played.map_or(u32::MAX, |option| model.options[option as usize].action)]
    });
    let order = model.options.iter().map(|choice| choice.action);
    hash([hash(steps), hash(order), hash(split.tasks.iter().map(|(prefix, _)| prefix.0))]) | 1
}
