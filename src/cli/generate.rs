//! `puzc generate`

use std::num::NonZeroU32;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use serde_json::json;

use super::{Console, Format, Status};
use crate::diagnostic::Failure;
use crate::driver::logic::{Generated, Generator, Layout, Wishes};
use crate::driver::{self, Cases, Setup};
use crate::limits::Limits;
use crate::output::logic::{generate, solve};
use crate::output::{self, svg};
use crate::picture::{Artist, Picture};

/// A seed that is picked at random is short enough to type again.
const RANDOM_SEEDS: u64 = 1_000_000;

#[derive(Args)]
pub struct Generate {
    /// The puzzle, or - for standard input. Its starts are ignored
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The same seed gives the same puzzle [default: any]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Make this many, from this seed and those after it
    #[arg(long, value_name = "N", default_value = "1")]
    count: NonZeroU32,
    /// The most rules and clues that a step needs, as in 3, 3..=5 or 6..
    #[arg(long, value_name = "RANGE", value_parser = difficulty)]
    difficulty: Option<RangeInclusive<usize>>,
    /// Give the clues in a symmetric pattern
    #[arg(long, value_enum)]
    layout: Option<Layout>,
    /// Draw the solutions, and not the blank puzzles
    #[arg(long)]
    solved: bool,
    /// Set a param
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Set a string param to the text of a file
    #[arg(long, value_name = "NAME=PATH")]
    set_file: Vec<String>,
}

pub fn run(arguments: &Generate, console: &Console, limits: &Limits) -> Result<Status, Failure> {
    let project = driver::load(&console.sources, &arguments.file)?;
    let (sets, set_files) = (arguments.set.clone(), arguments.set_file.clone());
    let setup = Setup { sets, set_files, state: Some(String::new()), ..Setup::default() };
    let blank = Cases::new(project, &setup, limits)?.only()?;
    console.meter.switch_on();
    console.report(blank.warnings.iter().cloned());
    let wishes = Wishes { difficulty: arguments.difficulty.clone(), layout: arguments.layout };
    let generator = Generator::new(&blank, &setup, &wishes, limits)?;
    if let Some(outcome) = generator.contradiction()? {
        console.report(outcome.warnings.iter().cloned());
        console.result(String::new, || output::solve::json(&blank, &outcome, false));
        return Ok(Status::Negative);
    }
    let first = arguments.seed.unwrap_or_else(|| fastrand::u64(..RANDOM_SEEDS));
    let mut sheets = Vec::new();
    let mut status = Ok(Status::Success);
    for seed in (0..arguments.count.get()).map(|later| first.wrapping_add(later.into())) {
        match generator.generate(seed) {
            Ok(Ok(generated)) => {
                let picture = draw(&generated, arguments.solved, console, limits);
                if console.format == Format::Svg {
                    sheets.push((generate::caption(&generated), picture));
                } else {
                    let is_named = arguments.count.get() > 1;
                    console.result(|| generate::text(&generated, &picture, is_named), || generate::json(&generated));
                }
            }
            Ok(Err(given_up)) => {
                let reason = generate::given_up(seed, &wishes, &given_up);
                console.remark(reason.trim_end());
                console.result(String::new, || json!({"status": "unknown", "seed": seed, "reason": reason.trim_end()}));
                status = Ok(Status::Stopped);
                break;
            }
            Err(failure) => {
                status = Err(failure);
                break;
            }
        }
    }
    if !sheets.is_empty() {
        console.print(&svg::sheets(&blank, &sheets));
    }
    match status {
        // What has been printed must stay fit to use.
        Err(Failure::Stopped(stop) | Failure::StoppedCompiling(stop, _)) if console.format != Format::Json => {
            console.remark(&format!("{} before every puzzle was made.", output::stopped(stop)));
            Ok(stop.into())
        }
        status => status,
    }
}

fn draw(generated: &Generated, is_solved: bool, console: &Console, limits: &Limits) -> Picture {
    let puzzle = &generated.puzzle;
    let artist = Artist::new(&puzzle.program, &limits.with_grace(driver::GRACE));
    let solution = generated.outcome.finding.as_ref().and_then(|finding| finding.solution.as_ref());
    let picture = match solution.filter(|_| is_solved) {
        Some(solution) => solve::picture(puzzle, &artist, solution),
        None => puzzle.draw_start(&artist),
    };
    console.report(artist.warnings());
    picture
}

fn difficulty(text: &str) -> Result<RangeInclusive<usize>, String> {
    let bound = |text: &str, otherwise| if text.trim().is_empty() { Some(otherwise) } else { text.trim().parse().ok() };
    let (least, most) =
        text.split_once("..=").or(text.strip_suffix("..").map(|least| (least, ""))).unwrap_or((text, text));
    let range = bound(least, 0).zip(bound(most, usize::MAX)).map(|(least, most)| least..=most);
    range
        .filter(|range| !range.is_empty())
        .ok_or_else(|| "write a number or a range, such as 3, 3..=5, ..=4 or 6..".into())
}
