//! Other tools' files, as `.puz` text.

use std::path::Path;
use std::sync::Arc;

use super::input::{Input, load_source};
use super::usage;
use crate::diagnostic::{Diagnostic, Failure, Source, Sources};
use crate::formats::{self, Format, Imported, scrambles};
use crate::limits::Limits;
use crate::meaning::{Program, Settings};
use crate::syntax;

/// The `.puz` text, and what the user should know about it.
pub type Translation = (Arc<Source>, Vec<Diagnostic>);

/// For `puzc import`: in the canonical layout, with a start for each scramble of a second file.
pub fn import(sources: &Arc<Sources>, path: &Path, scrambles: Option<&Path>) -> Result<Translation, Failure> {
    let input = Input::read(path)?;
    let format = Format::of(path, &input.bytes).or_else(|| Format::of_text(&input.bytes, true)).ok_or_else(|| {
        usage(format!("`{}` is a .puz file already", input.name))
            .help("give it to `puzc solve`, or convert it with `puzc export`")
    })?;
    let scrambles = scrambles.map(|path| read_scrambles(sources, path)).transpose()?;
    let (source, warnings) = translate(sources, &input, format, scrambles)?;
    Ok((sources.add(&source.name, None, syntax::format(&source)?), warnings))
}

pub(super) fn translate(
    sources: &Arc<Sources>,
    input: &Input,
    format: Format,
    given: Option<Arc<Source>>,
) -> Result<Translation, Failure> {
    let Imported { text, warnings, scrambles: enclosed } = formats::import(sources, &input.name, &input.bytes, format)?;
    let name = format!("{}, as imported", input.name);
    let source = sources.add(&name, None, text);
    let Some(file) = given.or(enclosed) else { return Ok((source, warnings)) };
    if !matches!(format, Format::Twsearch | Format::KPuzzle) {
        return Err(usage("this kind of puzzle has no scrambles").help("give the one file").into());
    }
    let project = load_source(sources, source.clone())?;
    let program = Program::new(&project, &Settings::new(&project), &Limits::default())?;
    if program.has_errors() {
        return Err(program.diagnostics.into());
    }
    Ok((sources.add(name, None, source.text.clone() + &scrambles::starts(&file, &program)?), warnings))
}

pub(super) fn read_scrambles(sources: &Sources, path: &Path) -> Result<Arc<Source>, Diagnostic> {
    let input = Input::read(path)?;
    formats::decode(sources, &input.name, &input.bytes)
}
