//! `puzc cache`

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use indicatif::HumanBytes;
use serde::Serialize;
use serde_json::json;

use super::file::TableFile;
use super::{DRAFT, TABLE, files_in};
use crate::cli::{Console, Status, usage};
use crate::diagnostic::Failure;
use crate::limits::{Limits, Stop};
use crate::output::counted;

#[derive(Args)]
pub struct Listing {
    /// The folder that was given to --cache
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub folder: PathBuf,
}

#[derive(Serialize)]
struct Entry {
    file: String,
    bytes: u64,
    /// `whole`, `damaged` or `unfinished`.
    state: &'static str,
    title: Option<String>,
    seconds: Option<f64>,
}

pub fn list(arguments: &Listing, console: &Console, limits: &Limits) -> Result<Status, Failure> {
    let folder = &arguments.folder;
    let files = |extension| {
        files_in(folder, extension).map_err(|error| usage(format!("cannot list `{}`: {error}", folder.display())))
    };
    let mut entries = Vec::new();
    for path in files(TABLE)? {
        entries.push(Entry::of_table(&path, limits)?);
    }
    entries.extend(files(DRAFT)?.iter().map(|path| Entry::new(path, "unfinished")));
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.bytes));
    let bytes: u64 = entries.iter().map(|entry| entry.bytes).sum();
    let text = || {
        let lines: String = entries.iter().map(Entry::line).collect();
        format!("{lines}{}, {} in all.\n", counted(entries.len() as u64, "table"), HumanBytes(bytes))
    };
    console.result(text, || json!({"tables": entries, "bytes": bytes}));
    Ok(Status::Success)
}

impl Entry {
    fn new(path: &Path, state: &'static str) -> Self {
        let file = path.file_name().unwrap_or_default().to_string_lossy().into();
        let bytes = path.metadata().map_or(0, |metadata| metadata.len());
        Self { file, bytes, state, title: None, seconds: None }
    }

    fn of_table(path: &Path, limits: &Limits) -> Result<Self, Stop> {
        let damaged = Self::new(path, "damaged");
        let file = TableFile::open(path).filter(|file| path.file_stem() == Some(file.header.key.as_ref()));
        let Some(file) = file else { return Ok(damaged) };
        let title = Some(file.header.title.clone());
        let seconds = Some(file.header.seconds);
        let is_whole = file.read(&mut |_, _| (), limits)?;
        Ok(if is_whole { Self { state: "whole", title, seconds, ..damaged } } else { damaged })
    }

    fn line(&self) -> String {
        let what = match (&self.title, self.seconds) {
            (Some(title), Some(seconds)) => format!("{title}, built in {seconds:.1} s"),
            _ => format!("{}, and never used", self.state),
        };
        format!("{}  {:>10}  {what}\n", self.file, HumanBytes(self.bytes).to_string())
    }
}
