//! The puzzles that are built into the program.

use include_dir::{Dir, include_dir};

static PUZZLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/puzzles");

pub struct Example {
    /// `glasses`, or for a part of the standard library `std/cube`.
    pub name: String,
    folder: &'static str,
    pub text: &'static str,
}

/// The classics, the gallery and then the standard library.
pub fn all() -> Vec<Example> {
    let files = PUZZLES.dirs().flat_map(Dir::files);
    let mut examples: Vec<Example> = files
        .filter_map(|file| {
            let folder = file.path().parent()?.to_str()?;
            let stem = file.path().file_name()?.to_str()?.strip_suffix(".puz")?;
            let name = if folder == "std" { format!("std/{stem}") } else { stem.to_owned() };
            Some(Example { name, folder, text: file.contents_utf8()? })
        })
        .collect();
    examples.sort_by_key(|example| (example.folder, example.name.clone()));
    examples
}

/// By its name, with or without its folder and `.puz`.
pub fn find(name: &str) -> Option<Example> {
    let name = name.strip_suffix(".puz").unwrap_or(name);
    all().into_iter().find(|example| name == example.name || name == format!("{}/{}", example.folder, example.name))
}

impl Example {
    /// Its title, or else its first comment.
    pub fn title(&self) -> &'static str {
        let title = self.text.lines().find_map(|line| line.strip_prefix("puzzle \"")?.split('"').next());
        title.or_else(|| self.text.lines().find_map(|line| line.strip_prefix("# "))).unwrap_or_default()
    }
}
