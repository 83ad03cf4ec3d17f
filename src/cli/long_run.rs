//! `puzc solve --checkpoint`, `puzc solve --shard` and `puzc merge`

use std::path::{Path, PathBuf};
use std::rc::Rc;

use clap::{Args, ValueHint};

use super::series::Series;
use super::{Console, Status, solve, usage};
use crate::diagnostic::{Failure, harmless};
use crate::driver::{Outcome, Puzzle, Searcher, long_run};
use crate::output;
use crate::search::cover::Shard;

#[derive(Args)]
#[command(next_help_heading = "Long searches")]
pub struct LongRunOptions {
    /// Save the progress of --optimal, or of --count for a cover, in this file, and resume from it
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath, requires = "long", conflicts_with = "all")]
    pub checkpoint: Option<PathBuf>,
    /// Do part I of N of --count, for `puzc merge`
    #[arg(long, value_name = "I/N", value_parser = shard, requires = "counted", conflicts_with = "all")]
    pub shard: Option<Shard>,
}

#[derive(Args)]
pub struct Merge {
    /// Files with what `solve --count --shard I/N --format json` printed, or - for standard input
    #[arg(required = true, value_name = "RESULT", value_hint = ValueHint::FilePath)]
    pub results: Vec<PathBuf>,
}

impl LongRunOptions {
    pub fn are_given(&self) -> bool {
        self.checkpoint.is_some() || self.shard.is_some()
    }
}

pub fn count(
    options: &LongRunOptions,
    distinct: bool,
    puzzle: &Puzzle,
    searcher: &Searcher<'_>,
    series: &mut Series<'_>,
) -> Result<Status, Failure> {
    insist_on_one_case(series)?;
    let shard = options.shard.unwrap_or(Shard::WHOLE);
    let checkpoint = options.checkpoint.as_ref().map(|file| file as &dyn long_run::Checkpoint);
    let (outcome, record) = long_run::count(puzzle, searcher, distinct, shard, checkpoint)?;
    let report = output::long_run::Report {
        puzzle,
        outcome: &outcome,
        record: record.as_ref(),
        is_shard: options.shard.is_some(),
        checkpoint: options.checkpoint.as_deref(),
        steps: searcher.keeps_steps,
    };
    series.print(puzzle, None, || report.text(&searcher.artist(puzzle)), || report.json());
    let is_finished = record.is_some_and(|record| record.is_finished());
    Ok(if options.shard.is_some() && is_finished { Status::Success } else { solve::status(&outcome, is_finished) })
}

pub fn prove(file: &Path, puzzle: &Puzzle, searcher: &Searcher<'_>, series: &Series<'_>) -> Result<Outcome, Failure> {
    if searcher.is_apart {
        let refusal = usage("with `--apart`, only a count has a checkpoint");
        return Err(refusal.help("use `--count` or `--highest-level`").into());
    }
    insist_on_one_case(series)?;
    let outcome = long_run::prove(puzzle, searcher, Rc::new(file.to_owned()))?;
    if outcome.answer.stopped.is_some() && !outcome.is_optimal() {
        series.console.remark(&harmless(&format!("the same command goes on from `{}`", file.display())));
    }
    Ok(outcome)
}

fn insist_on_one_case(series: &Series<'_>) -> Result<(), Failure> {
    if series.is_single() {
        return Ok(());
    }
    let refusal = usage("`--checkpoint` and `--shard` are for one search, not a sweep or a batch");
    Err(refusal.help("run each case by itself, with files of its own").into())
}

pub fn merge(arguments: &Merge, console: &Console) -> Result<Status, Failure> {
    let merged = long_run::merge(&console.sources.host, &arguments.results)?;
    console.result(|| output::long_run::merged_text(&merged), || output::long_run::merged_json(&merged));
    Ok(if merged.is_unsolvable() { Status::Negative } else { Status::Success })
}

fn shard(text: &str) -> Result<Shard, String> {
    let read = |(index, count): (&str, &str)| Shard::new(index.trim().parse().ok()?, count.trim().parse().ok()?);
    let help = || format!("write I/N, as in 3/64, where I is from 1 to N and N is at most {}", Shard::MOST);
    text.split_once('/').and_then(read).ok_or_else(help)
}
