//! The file in which a search keeps its progress.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::driver::long_run::{Checkpoint, KINDS};
use crate::driver::read_source;

impl Checkpoint for PathBuf {
    fn load(&self, field: &str) -> Result<Option<Value>, Diagnostic> {
        if matches!(self.try_exists(), Ok(false)) {
            return Ok(None);
        }
        if !self.is_file() {
            return Err(self.refusal("it is not a file that can be read"));
        }
        let source = read_source(&Sources::default(), self).map_err(|error| self.refusal(&error.message))?;
        let value: Value = match serde_json::from_str(&source.text) {
            Ok(value) => value,
            Err(_) if source.text.trim().is_empty() => return Err(self.refusal("it is empty")),
            Err(error) => return Err(self.refusal(&format!("it is damaged, or is not a checkpoint ({error})"))),
        };
        match KINDS.iter().find_map(|&(kind, option)| Some((kind, option, value.get(kind)?))) {
            Some((kind, _, record)) if kind == field => Ok(Some(record.clone())),
            Some((_, option, _)) => Err(self.refusal(&format!("it is of a search with `{option}`"))),
            None => Err(self.refusal("it is not a checkpoint")),
        }
    }

    /// Writes a file beside it and renames that, so that a kill at any moment leaves the old checkpoint or the new.
    fn save(&self, field: &str, record: Value) -> Result<(), Diagnostic> {
        let draft = self.with_added_extension("puzc-draft");
        let write = || {
            let mut file = File::create(&draft)?;
            // A cache in the same folder clears away the drafts that nobody has locked.
            let _ = file.lock();
            file.write_all(format!("{}\n", json!({field: record})).as_bytes())?;
            file.sync_all()?;
            fs::rename(&draft, self)
        };
        write().map_err(|error| {
            // If there is no draft, there is nothing to clear away.
            let _ = fs::remove_file(&draft);
            Diagnostic::new(Code::WrongCheckpoint, format!("cannot write the checkpoint `{}`: {error}", self.display()))
        })
    }

    fn refusal(&self, cause: &str) -> Diagnostic {
        Diagnostic::new(Code::WrongCheckpoint, format!("cannot resume from `{}`: {cause}", self.display()))
            .note("the file was left as it is")
            .help("give `--checkpoint` another path, or delete the file to begin again")
    }
}
