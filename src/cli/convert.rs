//! `puzc import` and `puzc export`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};
use serde_json::json;

use super::Status;
use super::arguments::PuzzleOptions;
use super::console::Console;
use crate::diagnostic::Failure;
use crate::driver::{self, Cases};
use crate::formats::export;
use crate::limits::Limits;
use crate::output;
use crate::search::logic;

#[derive(Args)]
pub struct Import {
    /// A twsearch, ksolve, KPuzzle, DLX, BurrTools or Sokoban file, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// A scramble file, each scramble of which becomes a start
    #[arg(value_hint = ValueHint::FilePath)]
    pub scramble_file: Option<PathBuf>,
    /// The same as SCRAMBLE_FILE
    #[arg(long, value_name = "PATH", conflicts_with = "scramble_file")]
    pub scrambles: Option<PathBuf>,
}

#[derive(Args)]
pub struct Export {
    /// The puzzle, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// The format to write
    #[arg(long)]
    pub to: Target,
    #[command(flatten)]
    pub puzzle: PuzzleOptions,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    /// Knuth's exact cover text, for a puzzle that only takes and agrees
    Dlx,
    /// A twsearch definition, for a puzzle whose moves carry and twist pieces
    Tws,
    /// Clauses for a SAT solver, for a logic puzzle
    Dimacs,
}

pub fn import(arguments: &Import, console: &Console) -> Result<Status, Failure> {
    let scrambles = arguments.scramble_file.as_ref().or(arguments.scrambles.as_ref());
    let (source, warnings) = driver::import(&console.sources, &arguments.file, scrambles.map(PathBuf::as_path))?;
    console.report(warnings);
    console.result(|| source.text.clone(), || json!({"text": source.text}));
    Ok(Status::Success)
}

pub fn export(arguments: &Export, console: &Console, limits: &Limits) -> Result<Status, Failure> {
    let project = driver::load(&console.sources, &arguments.file)?;
    let puzzle = Cases::new(project, &arguments.puzzle.setup(), limits)?.only()?;
    let text = match (arguments.to, puzzle.is_logic()) {
        (Target::Dimacs, true) => {
            output::logic::dimacs::text(&puzzle, &logic::Solver::new(&puzzle.rules, limits).export()?)
        }
        (Target::Dimacs, false) => return Err(driver::logic::needs_unknowns("`--to dimacs`").into()),
        (_, true) => {
            return Err(driver::logic::needs_moves(&puzzle.program.project, "this format")
                .help("use `--to dimacs`")
                .into());
        }
        (Target::Dlx, _) => export::dlx(&puzzle.rules, puzzle.start(), puzzle.title())?,
        (Target::Tws, _) => export::twsearch(&puzzle.rules, puzzle.start(), puzzle.title())?,
    };
    console.report(puzzle.warnings);
    console.result(|| text.clone(), || json!({"text": text}));
    Ok(Status::Success)
}
