//! `--cache DIR`: the folder in which tables are kept.

mod file;
mod listing;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use listing::{Listing, list};

use super::Console;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits::{Cache, Contents, Key, Limits, Stop};
use file::{Header, TableFile, Trouble};

const TABLE: &str = "puzc-table";
const DRAFT: &str = "puzc-draft";
/// A run without a cache that has spent this long on tables mentions it.
const WORTH_A_HINT: Duration = Duration::from_secs(3);

struct Folder {
    path: PathBuf,
    console: Arc<Console>,
}

/// Keeps nothing, but adds up what a cache would have saved.
struct Stopwatch {
    total: Mutex<Duration>,
    console: Arc<Console>,
}

pub fn open(folder: Option<&Path>, console: &Arc<Console>) -> Arc<dyn Cache> {
    let console = console.clone();
    match folder {
        Some(path) => Arc::new(Folder { path: path.into(), console }),
        None => Arc::new(Stopwatch { total: Mutex::default(), console }),
    }
}

impl Folder {
    fn find(&self, key: Key) -> Option<TableFile> {
        let name = name(key);
        TableFile::open(&self.place(&name)).filter(|file| file.header.key == name)
    }

    fn place(&self, name: &str) -> PathBuf {
        self.path.join(name).with_extension(TABLE)
    }

    /// The table gets its name only once it is whole, so no process ever sees part of one.
    fn write(&self, header: &Header, table: &dyn Contents, limits: &Limits) -> Result<(), Trouble> {
        if self.path.is_file() {
            return Err(std::io::Error::from(std::io::ErrorKind::NotADirectory).into());
        }
        fs::create_dir_all(&self.path)?;
        self.remove_abandoned_drafts()?;
        let suffix = format!(".{DRAFT}");
        let mut builder = tempfile::Builder::new();
        let draft = builder.prefix(&header.key).suffix(&suffix).make_in(&self.path, |path| File::create_new(path))?;
        // Where there are no locks, no draft is taken for abandoned either.
        let _ = draft.as_file().lock();
        file::write(draft.as_file(), header, table, limits)?;
        draft.persist(self.place(&header.key)).map_err(|refusal| refusal.error)?;
        Ok(())
    }

    /// A writer locks its draft before it writes to it, and the lock ends with the process.
    fn remove_abandoned_drafts(&self) -> std::io::Result<()> {
        for draft in files_in(&self.path, DRAFT)? {
            let is_begun = draft.metadata().is_ok_and(|metadata| metadata.len() > 0);
            if is_begun && File::open(&draft).is_ok_and(|file| file.try_lock().is_ok()) {
                // Another process may have been quicker.
                let _ = fs::remove_file(draft);
            }
        }
        Ok(())
    }
}

impl Cache for Folder {
    fn keeps_tables(&self) -> bool {
        true
    }

    fn size(&self, key: Key) -> Option<usize> {
        self.find(key).map(|file| file.header.bytes)
    }

    fn load(&self, key: Key, table: &mut dyn Contents, limits: &Limits) -> Result<bool, Stop> {
        let file = self.find(key).filter(|file| file.header.bytes == table.size());
        file.map_or(Ok(false), |file| file.read(&mut |first, part| table.copy_from(first, part), limits))
    }

    fn save(&self, key: Key, title: &str, table: &dyn Contents, took: Duration, limits: &Limits) -> Result<(), Stop> {
        let seconds = took.as_millis() as f64 / 1e3;
        let header =
            Header { version: file::VERSION, key: name(key), title: title.into(), bytes: table.size(), seconds };
        match self.write(&header, table, limits) {
            Ok(()) => {}
            Err(Trouble::Stopped(stop)) => return Err(stop),
            Err(Trouble::Failed(error)) => {
                let message = format!("cannot keep a table in `{}`: {}", self.path.display(), error.kind());
                let warning = Diagnostic::new(Code::TableNotKept, message);
                self.console.report([warning.note("the search goes on, and the next run will build the table again")]);
            }
        }
        Ok(())
    }
}

impl Cache for Stopwatch {
    fn keeps_tables(&self) -> bool {
        false
    }

    fn size(&self, _: Key) -> Option<usize> {
        None
    }

    fn load(&self, _: Key, _: &mut dyn Contents, _: &Limits) -> Result<bool, Stop> {
        Ok(false)
    }

    fn save(&self, _: Key, _: &str, _: &dyn Contents, took: Duration, _: &Limits) -> Result<(), Stop> {
        let mut total = self.total.lock().unwrap_or_else(PoisonError::into_inner);
        if *total < WORTH_A_HINT && *total + took >= WORTH_A_HINT {
            self.console.remark("this run builds tables that take a while; `--cache DIR` keeps them for the next");
        }
        *total += took;
        Ok(())
    }
}

fn name(key: Key) -> String {
    format!("{:032x}", key.0)
}

/// In order of their names.
fn files_in(folder: &Path, extension: &str) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    Ok(paths)
}
