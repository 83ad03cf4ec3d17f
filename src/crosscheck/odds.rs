//! Compares averages and chances with brute force.

use std::sync::Arc;

use super::compare::{compile, limits, same, summary};
use super::table::Table;
use super::{Tally, brute};
use crate::driver::{Odds, Searcher, Setup};
use crate::limits::Switches;
use crate::meaning::Project;
use crate::odds::Question;
use crate::search::Effort;

pub fn compare(
    project: &Arc<Project>,
    table: &Table,
    seed: u64,
    switches: &Switches,
    tally: &mut Tally,
) -> Result<(), String> {
    let questions = [
        ("average", Question::Average),
        ("chance", Question::Chance { within: None }),
        ("chance within", Question::Chance { within: Some(seed % 4) }),
    ];
    for (name, question) in questions {
        let Some(truth) = brute::odds::solve(table, question) else { continue };
        if truth.as_ref().is_some_and(|value| !value.is_int()) {
            *tally.entry(name).or_default() += 1;
        }
        for (effort, no_symmetry) in [(Effort::Optimal, false), (Effort::Optimal, true), (Effort::Quick, false)] {
            let limits = limits(1, switches);
            let outcome = compile(project, &Setup { question, no_symmetry, ..Setup::default() }, &limits)
                .and_then(|puzzle| Searcher::new(&puzzle, &limits).solve(&puzzle, effort))
                .map_err(|failure| format!("{name} failed: {}", summary(&failure)))?;
            outcome.answer.methods.iter().for_each(|run| *tally.entry(run.name).or_default() += 1);
            let what = format!("{question:?} {effort:?}").replace(':', "");
            same(&what, outcome.is_unsolvable(), truth.is_none())?;
            let (Some(truth), Some(Odds { bound, worth, .. })) = (&truth, outcome.odds) else { continue };
            let value = worth.ok_or(format!("{what}: no strategy"))?.value;
            let [floor, least, loss] = [&bound, truth, &value].map(|figure| question.figure(figure));
            if effort == Effort::Optimal || !(floor <= least && least <= loss) {
                same(&what, (&bound, &value), (truth, truth))?;
            }
        }
    }
    Ok(())
}
