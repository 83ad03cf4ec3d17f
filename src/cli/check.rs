//! `puzc check` and `puzc explain`: the commands that compile and do not search.

use std::path::Path;

use serde_json::json;

use super::arguments::{Check, Explain};
use super::{Console, Status, series, usage};
use crate::diagnostic::{Code, Failure, page};
use crate::driver;
use crate::limits::Limits;
use crate::output;

pub fn check(arguments: &Check, console: &Console, limits: &Limits) -> Result<Status, Failure> {
    let mut status = Status::Success;
    for file in &arguments.files {
        let project = driver::load(&console.sources, file);
        match project.and_then(|project| driver::check(project, &arguments.puzzle.setup(), limits)) {
            Ok(warnings) => console.report(warnings),
            Err(Failure::Invalid(diagnostics)) => {
                console.report(diagnostics);
                status = Status::BadInput;
            }
            Err(stopped) => return Err(stopped),
        }
    }
    console.result(String::new, || json!({}));
    Ok(status)
}

pub fn explain(arguments: &Explain, console: &Console, limits: &Limits) -> Result<Status, Failure> {
    if let Some(code) = as_code(&arguments.file) {
        let unknown =
            || usage(format!("no diagnostic has the code `{code}`")).help("a code is printed in each message");
        let page = page(Code::parse(&code).ok_or_else(unknown)?);
        console.result(|| format!("{}\n", page.trim()), || json!({"code": code, "page": page}));
        return Ok(Status::Success);
    }
    series::run(&arguments.file, &arguments.puzzle.setup(), console, limits, |puzzle, searcher, series| {
        if arguments.ir {
            series.print(puzzle, None, || puzzle.rules.to_string(), || json!({"ir": puzzle.rules.to_string()}));
            return Ok(Status::Success);
        }
        let description = driver::describe(puzzle, searcher)?;
        series.print(
            puzzle,
            None,
            || output::explain::text(puzzle, &description, &console.sources),
            || output::explain::json(puzzle, &description, &console.sources),
        );
        Ok(Status::Success)
    })
}

/// A word such as `E0201`, unless a file has that name.
fn as_code(word: &Path) -> Option<String> {
    let code = word.to_str()?.to_ascii_uppercase();
    let digits = code.strip_prefix(['E', 'W'])?;
    (!digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit()) && !word.exists()).then_some(code)
}
