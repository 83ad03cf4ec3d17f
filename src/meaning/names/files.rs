//! Finds and parses the files that a puzzle uses.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, FileId, Source, Sources, Span, did_you_mean};
use crate::syntax::ast::{Declaration, DeclarationKind, Setting, Text};
use crate::syntax::parse_file;

/// The standard library, by the names that `use` knows it by.
pub const LIBRARY: &[(&str, &str)] = &[
    ("std/cube", include_str!("../../../puzzles/std/cube.puz")),
    ("std/edges", include_str!("../../../puzzles/std/edges.puz")),
    ("std/grid", include_str!("../../../puzzles/std/grid.puz")),
    ("std/pentominoes", include_str!("../../../puzzles/std/pentominoes.puz")),
    ("std/sokoban", include_str!("../../../puzzles/std/sokoban.puz")),
    ("std/sudoku", include_str!("../../../puzzles/std/sudoku.puz")),
];

const DEEPEST_USE: usize = 100;

/// A parsed file. `Files::parsed` has each one after all that it uses, so the root comes last.
pub(super) struct File {
    pub id: FileId,
    pub is_library: bool,
    pub declarations: Vec<Declaration>,
    /// The `use` that brought it in, and its `with` part.
    pub used_at: Option<(Span, Vec<Setting>)>,
    /// The files that it brought in, as indices into `Files::parsed`.
    pub uses: Vec<usize>,
}

pub(super) struct Files<'a> {
    sources: &'a Sources,
    seen: FxHashMap<PathBuf, Option<Span>>,
    pub parsed: Vec<File>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether some file could not be read, so that any name might have been declared there.
    pub is_incomplete: bool,
}

impl<'a> Files<'a> {
    pub fn gather(sources: &'a Sources, root: &Source) -> Self {
        let seen = root.path.iter().map(|path| (sources.host.identity(path), None)).collect();
        let mut files = Self { sources, seen, parsed: Vec::new(), diagnostics: Vec::new(), is_incomplete: false };
        files.add(root, false, None, 0);
        files
    }

    fn add(&mut self, source: &Source, is_library: bool, used_at: Option<(Span, Vec<Setting>)>, depth: usize) {
        let (declarations, diagnostics) = parse_file(source);
        self.diagnostics.extend(diagnostics);
        let mut uses = Vec::new();
        for declaration in &declarations {
            match &declaration.kind {
                DeclarationKind::Use { path, with } => match self.open(source, path, with, depth) {
                    Ok(None) => {}
                    Ok(Some(used)) => {
                        self.add(&used, used.path.is_none(), Some((path.span, with.clone())), depth + 1);
                        uses.push(self.parsed.len() - 1);
                    }
                    Err(diagnostic) => {
                        self.is_incomplete = true;
                        self.diagnostics.push(diagnostic);
                    }
                },
                DeclarationKind::Broken { keyword, .. } if keyword == "use" => self.is_incomplete = true,
                _ => {}
            }
        }
        self.parsed.push(File { id: source.id, is_library, declarations, used_at, uses });
    }

    /// `None` if the file has been read already.
    fn open(
        &mut self,
        user: &Source,
        path: &Text,
        with: &[Setting],
        depth: usize,
    ) -> Result<Option<Arc<Source>>, Diagnostic> {
        if depth == DEEPEST_USE {
            return Err(Diagnostic::new(
                Code::PastLimit,
                format!("files use files more than {DEEPEST_USE} levels deep"),
            )
            .label(path.span, "this is one too many"));
        }
        let name = path.value.strip_suffix(".puz").unwrap_or(&path.value);
        let is_library = name.starts_with("std/");
        let key = if is_library { name.into() } else { self.sources.host.identity(&beside(user, &path.value)) };
        if let Some(first) = self.seen.get(&key) {
            if let Some(setting) = with.first() {
                let error = Diagnostic::new(Code::WrongOption, format!("`{}` is in use already", path.value))
                    .label(setting.name.span, "so this would have no effect")
                    .help("give its parameters at the first `use`");
                self.diagnostics.push(first.iter().fold(error, |error, &first| error.label(first, "first used here")));
            }
            return Ok(None);
        }
        self.seen.insert(key, Some(path.span));
        if !is_library {
            return read_beside(self.sources, user, &path.value, path.span).map(Some);
        }
        match LIBRARY.iter().find(|(known, _)| *known == name) {
            Some((name, text)) => Ok(Some(self.sources.add(*name, None, *text))),
            None => {
                let names = || LIBRARY.iter().map(|(name, _)| *name);
                let help = match did_you_mean(name, names()) {
                    Some(similar) => format!("a similar name is `{similar}`"),
                    None => format!("it has {}", names().collect::<Vec<_>>().join(", ")),
                };
                Err(Diagnostic::new(Code::Unreadable, format!("the library has no `{name}`"))
                    .label(path.span, "not found")
                    .help(help))
            }
        }
    }
}

fn beside(user: &Source, path: &str) -> PathBuf {
    user.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(path)
}

/// Reads a file that `user` names at `span`.
pub(super) fn read_beside(sources: &Sources, user: &Source, path: &str, span: Span) -> Result<Arc<Source>, Diagnostic> {
    let path = beside(user, path);
    let bytes = sources.host.read(&path).map_err(|error| {
        Diagnostic::new(Code::Unreadable, format!("cannot read `{}`", path.display()))
            .label(span, error.kind().to_string())
            .help("a path is taken from the folder of the file that names it")
    })?;
    sources.add_bytes(path.display().to_string(), Some(path), bytes).map_err(|error| error.label(span, "read here"))
}
