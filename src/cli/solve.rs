//! `puzc solve`

use std::ops::ControlFlow;

use serde_json::json;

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
    if arguments.distinct && !arguments.all && !arguments.is_count() {
        return Err(usage("`--distinct` goes with `--all`")
            .help("add `--all` to list solutions, or use `--count`")
            .into());
    }
    let setup = arguments.setup()?;
    series::run(&arguments.file, &setup, console, limits, |puzzle, searcher, series| {
        searcher.keeps_steps = arguments.steps;
        searcher.within = arguments.within;
        searcher.is_apart = arguments.is_apart();
        if series.is_single() {
            console.report(start_is_goal(&puzzle.rules, &puzzle.starts));
        }
        if arguments.blank {
            Ok(blank(puzzle, searcher, series))
        } else if arguments.all {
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
    if arguments.is_count() && arguments.long_run.are_given() {
        return long_run::count(&arguments.long_run, distinct, puzzle, searcher, series);
    }
    let outcome = match &arguments.long_run.checkpoint {
        _ if arguments.is_count() => searcher.count(puzzle, distinct)?,
        Some(file) => long_run::prove(file, puzzle, searcher, series)?,
        None => searcher.solve(puzzle, arguments.effort())?,
    };
    if series.is_single() {
        series.console.report(outcome.warnings.iter().cloned());
    }
    let artist = searcher.artist(puzzle);
    let style = series.console.style(arguments.steps);
    series.print(
        puzzle,
        (!arguments.steps && !arguments.is_apart()).then(|| Entry::of_outcome(&outcome, arguments.is_count())),
        || output::apart::text(puzzle, &artist, &outcome, style),
        || output::apart::json(puzzle, &outcome, arguments.steps),
    );
    series.console.report(artist.warnings());
    Ok(status(&outcome, has_all(arguments, &outcome)))
}

/// Whether a solution came with all that was asked for.
pub(super) fn has_all(arguments: &Solve, outcome: &Outcome) -> bool {
    let lacks_steps = arguments.steps && outcome.finding.as_ref().is_some_and(|finding| finding.stopped.is_some());
    if arguments.is_count() {
        outcome.counts.is_some()
    } else {
        !lacks_steps && (!arguments.optimal || outcome.is_optimal())
    }
}

fn blank(puzzle: &Puzzle, searcher: &Searcher<'_>, series: &mut Series<'_>) -> Status {
    let artist = searcher.artist(puzzle);
    let picture = puzzle.draw_start(&artist).text();
    series.console.report(artist.warnings());
    let rules = puzzle.introduction().iter().map(|paragraph| output::wrapped(paragraph, "")).collect::<String>();
    series.print(
        puzzle,
        None,
        || Styled::from(rules + "\n") + picture.clone(),
        || json!({"picture": picture.render(false)}),
    );
    Status::Success
}

fn list(arguments: &Solve, puzzle: &Puzzle, searcher: &mut Searcher<'_>, console: &Console) -> Result<Status, Failure> {
    let artist = searcher.artist(puzzle);
    let mut listed = 0u64;
    let json = |outcome: &Outcome| output::apart::json(puzzle, outcome, arguments.steps);
    let rest = searcher.list(puzzle, arguments.distinct, &mut |outcome| {
        let Verdict::Solved { cost, .. } = &outcome.answer.verdict else { return ControlFlow::Continue(()) };
        listed += 1;
        let text = || {
            let heading = if listed == 1 { heading(puzzle) } else { String::new() };
            let body = output::apart::body(puzzle, &artist, &outcome, console.style(arguments.steps));
            let cost = if puzzle.is_logic() { String::new() } else { format!(", at a cost of {cost}") };
            Styled::from(format!("{heading}\nSolution {listed}{cost}\n")) + body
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
        None => Styled::from(heading(puzzle)) + output::apart::text(puzzle, &artist, &outcome, console.style(false)),
    };
    console.report(outcome.warnings.iter().filter(|warning| warning.is_error()).cloned());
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
