//! `puzc solve` and `puzc explore` with `--format svg` or `--format dot`. Each prints one picture of one puzzle.

use std::path::Path;

use super::arguments::{Explore, Solve};
use super::{Console, Format, Status, solve, usage};
use crate::diagnostic::Failure;
use crate::driver::{self, Cases, Puzzle, Scope, Searcher, Setup};
use crate::limits::Limits;
use crate::output::{dot, svg};

pub fn solve(arguments: &Solve, console: &Console, limits: &Limits) -> Result<Status, Failure> {
    if arguments.all || arguments.scrambles.is_some() || arguments.long_run.are_given() {
        return Err(usage("a picture shows one solution of one puzzle")
            .help("leave out `--all`, `--scrambles`, `--shard` and `--checkpoint`, or use `--format text`")
            .into());
    }
    let puzzle = compile(&arguments.file, &arguments.setup()?, console, limits)?;
    if console.format == Format::Dot && (puzzle.is_logic() || arguments.blank) {
        return Err(usage("`--format dot` draws moves, and there are none here").help("use `--format svg`").into());
    }
    let mut searcher = Searcher::new(&puzzle, limits);
    if arguments.blank {
        let artist = searcher.artist(&puzzle);
        console.print(&svg::sheets(&puzzle, &[(String::new(), puzzle.draw_start(&artist))]));
        console.report(artist.warnings());
        return Ok(Status::Success);
    }
    searcher.keeps_steps = arguments.steps || !puzzle.is_logic();
    searcher.within = arguments.within;
    searcher.is_apart = arguments.is_apart();
    let outcome = match arguments.is_count() {
        true => searcher.count(&puzzle, arguments.distinct || puzzle.symmetries.unproved.is_empty())?,
        false => searcher.solve(&puzzle, arguments.effort())?,
    };
    let artist = searcher.artist(&puzzle);
    console.print(&match console.format {
        Format::Dot => dot::solution(&puzzle, &artist, &outcome),
        _ => svg::solution(&puzzle, &artist, &outcome, arguments.steps),
    });
    console.report(outcome.warnings.iter().cloned().chain(artist.warnings()));
    console.exit(solve::status(&outcome, solve::has_all(arguments, &outcome)))
}

pub fn explore(arguments: &Explore, console: &Console, limits: &Limits) -> Result<Status, Failure> {
    let setup = Setup { lists_all: true, ..arguments.puzzle.setup() };
    let puzzle = compile(&arguments.file, &setup, console, limits)?;
    let mut searcher = Searcher::new(&puzzle, limits);
    if console.format == Format::Dot {
        let diagram = driver::diagram(&puzzle, &mut searcher, arguments.depth)?;
        let artist = searcher.artist(&puzzle);
        console.print(&dot::space(&puzzle, &artist, &diagram));
        console.report(artist.warnings());
        return Ok(Status::Success);
    }
    let scope = Scope { depth: arguments.depth, to_goal: arguments.to_goal, ..Scope::default() };
    let explored = driver::explore(&puzzle, &mut searcher, scope)?;
    console.print(&svg::exploration(&puzzle, &explored, scope));
    console.exit(explored.stopped().map_or(Status::Success, Status::from))
}

fn compile(file: &Path, setup: &Setup, console: &Console, limits: &Limits) -> Result<Puzzle, Failure> {
    let puzzle = Cases::new(driver::load(&console.sources, file)?, setup, limits)?.only()?;
    console.meter.switch_on();
    console.report(puzzle.warnings.iter().cloned());
    Ok(puzzle)
}
