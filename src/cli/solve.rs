//! `puzc solve`

use std::ops::ControlFlow;

use super::arguments::Solve;
use super::series::{self, Series};
use super::{Console, Status, long_run, usage};
use crate::analysis::warnings::start_is_goal;
use crate::diagnostic::Failure;
use crate::driver::{Outcome, Puzzle, Searcher};
use crate::limits::Limits;
use crate::output::sweep::Entry;
use crate::output::{self, counted, heading};
use crate::picture::Styled;
use crate::search::Verdict;

pub fn run(arguments: &Solve, console: &Console, limits: &Limits) -> Result<Status, Failure> {
    if arguments.distinct && !arguments.all && !arguments.count {
        return Err(usage("`--distinct` goes with `--all`")
            .help("add `--all` to list solutions, or use `--count`")
            .into());
    }
    let setup = arguments.setup()?;
    series::run(&arguments.file, &setup, console, limits, |puzzle, searcher, series| {
        searcher.keeps_steps = arguments.steps;
        searcher.within = arguments.within;
        if series.is_single() {
            console.report(start_is_goal(&puzzle.rules, &puzzle.starts));
        }
        if arguments.all {
            list(arguments, puzzle, searcher, console)
        } else {
            solve(arguments, puzzle, searcher, series)
        }
    })
}

fn solve(
    arguments: &Solve,
    puzzle: &Puzzle,
    searcher: &mut Searcher<'_>,
    series: &mut Series<'_>,
) -> Result<Status, Failure> {
    let distinct = arguments.distinct || puzzle.symmetries.unproved.is_empty();
    if arguments.count && arguments.long_run.are_given() {
        return long_run::count(&arguments.long_run, distinct, puzzle, searcher, series);
    }
    let outcome = match &arguments.long_run.checkpoint {
        _ if arguments.count => searcher.count(puzzle, distinct)?,
        Some(file) => long_run::prove(file, puzzle, searcher, series)?,
        None => searcher.solve(puzzle, arguments.effort())?,
    };
    if series.is_single() {
        series.console.report(outcome.warnings.iter().cloned());
    }
    let artist = searcher.artist(puzzle);
    series.print(
        puzzle,
        (!arguments.steps).then(|| Entry::of_outcome(&outcome, arguments.count)),
        || output::solve::text(puzzle, &artist, &outcome, arguments.steps),
        || output::solve::json(puzzle, &outcome, arguments.steps),
    );
    series.console.report(artist.warnings());
    let has_all = if arguments.count { outcome.counts.is_some() } else { !arguments.optimal || outcome.is_optimal() };
    Ok(status(&outcome, has_all))
}

fn list(arguments: &Solve, puzzle: &Puzzle, searcher: &mut Searcher<'_>, console: &Console) -> Result<Status, Failure> {
    let artist = searcher.artist(puzzle);
    let mut listed = 0u64;
    let json = |outcome: &Outcome| output::solve::json(puzzle, outcome, arguments.steps);
    let rest = searcher.list(puzzle, arguments.distinct, &mut |outcome| {
        let Verdict::Solved { solution, cost } = &outcome.answer.verdict else { return ControlFlow::Continue(()) };
        listed += 1;
        let text = || {
            let heading = if listed == 1 { heading(puzzle) } else { String::new() };
            let body = output::solve::solution_text(puzzle, &artist, solution, arguments.steps);
            Styled::from(format!("{heading}\nSolution {listed}, at a cost of {cost}\n")) + body
        };
        console.result(text, || json(&outcome));
        ControlFlow::Continue(())
    })?;
    console.report(artist.warnings());
    let total = counted(listed, if arguments.distinct { "distinct solution" } else { "solution" });
    let Some(outcome) = rest else {
        console.text_only(&format!("\n{total} in all.\n"));
        return Ok(Status::Success);
    };
    let text = || match outcome.answer.stopped.filter(|_| listed > 0) {
        Some(stop) => format!("\n{} after {total}; there may be more.\n", output::stopped(stop)).into(),
        None => Styled::from(heading(puzzle)) + output::solve::text(puzzle, &artist, &outcome, false),
    };
    console.result(text, || json(&outcome));
    Ok(status(&outcome, false))
}

/// `has_all` says whether a solved puzzle came with all that was asked for.
pub(super) fn status(outcome: &Outcome, has_all: bool) -> Status {
    let stopped = outcome.answer.stopped.map_or(Status::Stopped, Status::from);
    match outcome.answer.verdict {
        Verdict::Unsolvable { .. } => Status::Negative,
        Verdict::Solved { .. } if has_all && stopped != Status::Interrupted => Status::Success,
        _ => stopped,
    }
}
