//! The texts that spans point into: files, and pieces of the command line.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: std::ops::Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug)]
pub struct Source {
    pub id: FileId,
    /// As diagnostics show it: a path, `std/cube` or `--state`.
    pub name: String,
    /// Where `use` and `read` look from; without one they look in the current folder.
    pub path: Option<PathBuf>,
    pub text: String,
}

impl Source {
    pub fn whole(&self) -> Span {
        Span::new(self.id, 0..self.text.len())
    }
}

/// Every source of one run. It only grows, so any phase may add to it through a shared reference.
#[derive(Debug, Default)]
pub struct Sources {
    files: RwLock<Vec<Arc<Source>>>,
}

impl Sources {
    pub fn add(&self, name: impl Into<String>, path: Option<PathBuf>, text: impl Into<String>) -> Arc<Source> {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let mut files = self.files.write().unwrap_or_else(PoisonError::into_inner);
        let source = Arc::new(Source { id: FileId(files.len() as u32), name: name.into(), path, text });
        files.push(source.clone());
        source
    }

    pub fn get(&self, file: FileId) -> Arc<Source> {
        self.files.read().unwrap_or_else(PoisonError::into_inner)[file.0 as usize].clone()
    }

    pub fn text(&self, span: Span) -> String {
        self.get(span.file).text[span.range()].to_owned()
    }
}
