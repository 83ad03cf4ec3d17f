//! Reads what the user names: a file, or with `-` standard input.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::shipped;
use crate::diagnostic::{Code, Diagnostic, Failure, MAX_SOURCE_BYTES, Source, Sources};
use crate::meaning::{Disk, Loader, Project};

pub fn load(sources: &Arc<Sources>, path: &Path) -> Result<Arc<Project>, Failure> {
    let root = read_source(sources, path).map_err(|error| {
        match path.to_str().filter(|_| !path.exists()).and_then(shipped::find) {
            Some(example) if !example.name.contains('/') => {
                error.help(format!("to save the shipped puzzle, run `puzc examples {0} > {0}.puz`", example.name))
            }
            _ => error,
        }
    })?;
    load_source(sources, root)
}

/// Mistakes in the file are left in the project, so that compiling can add those that it finds.
pub fn load_source(sources: &Arc<Sources>, root: Arc<Source>) -> Result<Arc<Project>, Failure> {
    Ok(Project::load(sources, root, Arc::new(Disk)))
}

pub fn read_source(sources: &Sources, path: &Path) -> Result<Arc<Source>, Diagnostic> {
    if path != Path::new("-") {
        let bytes = Disk.read(path).map_err(|error| unreadable(path, &error))?;
        return sources.add_bytes(path.display().to_string(), Some(path.into()), bytes);
    }
    let mut bytes = Vec::new();
    let mut input = std::io::stdin().take(MAX_SOURCE_BYTES as u64 + 1);
    input.read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    sources.add_bytes("<stdin>", None, bytes)
}

pub fn unreadable(path: &Path, error: &std::io::Error) -> Diagnostic {
    let cause = match error.kind() {
        std::io::ErrorKind::NotFound => "there is no such file".into(),
        kind => kind.to_string(),
    };
    Diagnostic::new(Code::Unreadable, format!("cannot read `{}`: {cause}", path.display()))
}
