//! The files that the editor has open, each with all that is known about it so far.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use lsp_types::Range;
use serde::Serialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::check::{Check, Checked};
use super::uri::Uri;
use super::{Event, diagnostics};
use crate::diagnostic::{Diagnostic, Source, Sources, Span};
use crate::host::{Host, System};
use crate::lsp::findings::Findings;
use crate::lsp::positions;
use crate::meaning::Project;

/// How long the mistakes in syntax and names wait for the rest, so that the editor's marks do not flicker.
const PATIENCE: Duration = Duration::from_millis(750);

pub struct Workspace {
    documents: BTreeMap<Uri, Document>,
    events: Sender<Event>,
    /// Counts the checks that have been started.
    revision: u64,
    /// Those whose marks are still to be cleared.
    closed: Vec<Uri>,
    /// Where files of the standard library are copied for the editor to open.
    library: OnceCell<Option<TempDir>>,
}

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub project: Arc<Project>,
    /// `None` until compiling ends.
    pub findings: Option<Findings>,
    /// The file that it is a buffer of.
    file: Option<PathBuf>,
    buffers: Arc<Buffers>,
    check: Check,
    /// When its diagnostics are next to be sent.
    due: Option<Instant>,
}

#[derive(Serialize)]
pub struct Location {
    uri: Uri,
    range: Range,
}

/// Reads the editor's buffers in place of their files, and remembers what was asked for.
struct Buffers {
    open: BTreeMap<PathBuf, Arc<Source>>,
    asked: Mutex<Vec<PathBuf>>,
}

impl Workspace {
    pub fn new(events: Sender<Event>) -> Self {
        Self { documents: BTreeMap::new(), events, revision: 0, closed: Vec::new(), library: OnceCell::new() }
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(uri)
    }

    pub fn set(&mut self, uri: Uri, version: i32, text: String) {
        // A space keeps the columns of the first line as the editor counts them.
        let text = if text.starts_with('\u{feff}') { text.replacen('\u{feff}', " ", 1) } else { text };
        if let Some(file) = self.load(uri, version, text) {
            self.reload(|document| document.has_read(&file));
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(document) = self.documents.remove(uri) else { return };
        self.closed.push(document.uri);
        if let Some(file) = document.file {
            self.reload(|other| other.has_read(&file));
        }
    }

    /// Files that are not open may have changed.
    pub fn reread_disk(&mut self) {
        self.reload(|document| document.buffers.asked().iter().any(|file| !document.buffers.open.contains_key(file)));
    }

    pub fn accept(&mut self, Checked { revision, findings }: Checked) {
        if let Some(document) = self.documents.values_mut().find(|document| document.check.revision == revision) {
            document.findings = Some(findings);
            document.due = Some(Instant::now());
        }
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.documents.values().filter_map(|document| document.due).min()
    }

    /// The diagnostics that are due to be sent.
    pub fn take_reports(&mut self) -> Vec<Value> {
        let now = Instant::now();
        let mut reports: Vec<_> = self.closed.drain(..).map(|uri| json!({"uri": uri, "diagnostics": []})).collect();
        for document in self.documents.values().filter(|document| document.due.is_some_and(|due| due <= now)) {
            let marks = diagnostics::marks(self, document);
            reports.push(json!({"uri": document.uri, "diagnostics": marks, "version": document.version}));
        }
        self.documents.values_mut().for_each(|document| _ = document.due.take_if(|due| *due <= now));
        reports
    }

    /// Where a span of the document's project is, for the editor.
    pub fn location(&self, document: &Document, span: Span) -> Option<Location> {
        let source = document.project.sources.get(span.file);
        let uri = if span.file == document.source().id {
            document.uri.clone()
        } else {
            let file = source.path.as_deref().map(identity).or_else(|| self.copy_of_library(&source))?;
            match self.documents.values().find(|open| open.file.as_ref() == Some(&file)) {
                Some(open) => open.uri.clone(),
                None => Uri::of_file(&file),
            }
        };
        Some(Location { uri, range: positions::range(&source, span) })
    }

    /// Whether the document is only a part of some puzzle, as far as the open files show.
    pub fn is_used(&self, document: &Document) -> bool {
        let library = self.library.get().and_then(Option::as_ref).map(|folder| identity(folder.path()));
        document.file.as_ref().is_some_and(|file| {
            library.is_some_and(|library| file.starts_with(library))
                || self.documents.values().any(|other| other.has_read(file))
        })
    }

    fn copy_of_library(&self, source: &Source) -> Option<PathBuf> {
        let name = source.name.strip_prefix("std/")?;
        let folder = self.library.get_or_init(|| TempDir::with_prefix("puzc-std-").ok()).as_ref()?;
        let file = folder.path().join(format!("{name}.puz"));
        (file.exists() || std::fs::write(&file, &source.text).is_ok()).then(|| identity(&file))
    }

    /// Parses and resolves this text, and starts to compile it. Gives the file that it is a buffer of.
    fn load(&mut self, uri: Uri, version: i32, text: String) -> Option<PathBuf> {
        self.documents.remove(&uri);
        let path = uri.file();
        let file = path.as_deref().map(identity);
        let open = self.documents.values().filter_map(|other| Some((other.file.clone()?, other.project.root.clone())));
        let buffers = Arc::new(Buffers { open: open.collect(), asked: Mutex::default() });
        let sources = Arc::new(Sources::on(buffers.clone()));
        let name = path.as_ref().map_or(uri.as_str().into(), |path| path.display().to_string());
        let project = Project::load(&sources, sources.add(name, path, text));
        self.revision += 1;
        let check = Check::start(self.revision, project.clone(), self.events.clone());
        let due = Some(Instant::now() + PATIENCE);
        let document = Document { uri, version, project, findings: None, file: file.clone(), buffers, check, due };
        self.documents.insert(document.uri.clone(), document);
        file
    }

    fn reload(&mut self, is_stale: impl Fn(&Document) -> bool) {
        let stale = self.documents.values().filter(|document| is_stale(document));
        let stale: Vec<_> =
            stale.map(|document| (document.uri.clone(), document.version, document.source().text.clone())).collect();
        for (uri, version, text) in stale {
            self.load(uri, version, text);
        }
    }
}

impl Document {
    pub fn source(&self) -> &Source {
        &self.project.root
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.findings.as_ref().map_or(&self.project.diagnostics, |findings| &findings.diagnostics)
    }

    fn has_read(&self, file: &PathBuf) -> bool {
        self.file.as_ref() != Some(file) && self.buffers.asked().contains(file)
    }
}

impl Buffers {
    fn asked(&self) -> std::sync::MutexGuard<'_, Vec<PathBuf>> {
        self.asked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host for Buffers {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = identity(path);
        let buffer = self.open.get(&file);
        self.asked().push(file);
        match buffer {
            Some(buffer) => Ok(buffer.text.clone().into_bytes()),
            // A pipe or a device could keep the server waiting, or be its own input.
            None if !path.metadata()?.is_file() => Err(ErrorKind::InvalidInput.into()),
            None => System.read(path),
        }
    }
}

/// One spelling for each file, even one that has not been saved yet.
fn identity(path: &Path) -> PathBuf {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| path.into())
}
