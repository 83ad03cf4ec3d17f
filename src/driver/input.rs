//! Reads what the user names: a file, or with `-` standard input.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::foreign::translate;
use super::shipped;
use crate::diagnostic::{Code, Diagnostic, Failure, MAX_SOURCE_BYTES, Source, Sources};
use crate::formats::Format;
use crate::meaning::{Disk, Loader, Project};

pub fn load(sources: &Arc<Sources>, path: &Path) -> Result<Arc<Project>, Failure> {
    let input =
        Input::read(path).map_err(|error| match path.to_str().filter(|_| !path.exists()).and_then(shipped::find) {
            Some(example) if !example.name.contains('/') => {
                error.help(format!("to save the shipped puzzle, run `puzc examples {0} > {0}.puz`", example.name))
            }
            _ => error,
        })?;
    let Some(format) = Format::of(path, &input.bytes) else { return load_source(sources, input.add_to(sources)?) };
    let (root, warnings) = translate(sources, &input, format, None)?;
    let mut project = load_source(sources, root)?;
    Arc::get_mut(&mut project).expect("nothing shares a project that is just loaded").diagnostics.extend(warnings);
    Ok(project)
}

/// Mistakes in the file are left in the project, so that compiling can add those that it finds.
pub fn load_source(sources: &Arc<Sources>, root: Arc<Source>) -> Result<Arc<Project>, Failure> {
    Ok(Project::load(sources, root, Arc::new(Disk)))
}

pub fn read_source(sources: &Sources, path: &Path) -> Result<Arc<Source>, Diagnostic> {
    Input::read(path)?.add_to(sources)
}

pub(super) struct Input {
    /// As diagnostics show it.
    pub name: String,
    pub path: Option<PathBuf>,
    pub bytes: Vec<u8>,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        if path != Path::new("-") {
            let bytes = Disk.read(path).map_err(|error| unreadable(path, &error))?;
            return Ok(Self { name: path.display().to_string(), path: Some(path.into()), bytes });
        }
        let mut bytes = Vec::new();
        let mut input = std::io::stdin().take(MAX_SOURCE_BYTES as u64 + 1);
        input.read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
        Ok(Self { name: "<stdin>".into(), path: None, bytes })
    }

    fn add_to(self, sources: &Sources) -> Result<Arc<Source>, Diagnostic> {
        sources.add_bytes(self.name, self.path, self.bytes)
    }
}

pub fn unreadable(path: &Path, error: &std::io::Error) -> Diagnostic {
    let cause = match error.kind() {
        std::io::ErrorKind::NotFound => "there is no such file".into(),
        kind => kind.to_string(),
    };
    Diagnostic::new(Code::Unreadable, format!("cannot read `{}`: {cause}", path.display()))
}
