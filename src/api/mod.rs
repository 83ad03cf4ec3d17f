//! The library's whole public face. It stays small because it is kept for ever.

mod error;
mod options;
mod results;
mod solver;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

pub use error::{Diagnostic, Error, Fix, Label, Location};
pub use options::{Cancel, Options, Start};
pub use results::{Answer, Count, Counts, Exploration, Report, Solution, Verdict};
pub use solver::Solver;

use crate::diagnostic::{Failure, Sources};
use crate::driver::{self, Cases, Setup};
use crate::host::on_deep_stack;
use crate::limits::Limits;
use crate::meaning::Project;
use crate::output;
use crate::reference::verify::Judgement;

/// Compiles the text of a `.puz` file. Each of `params` is a name and a value, as `--set` takes them.
///
/// `use` and `read` find files from the current folder.
pub fn compile(source: &str, params: &[(&str, &str)]) -> Result<Puzzle, Error> {
    compile_with(source, params, &Options { memory_limit: usize::MAX, ..Options::default() })
}

/// As [`compile`], within the limits of `options`, and with the files of its host.
pub fn compile_with(source: &str, params: &[(&str, &str)], options: &Options) -> Result<Puzzle, Error> {
    Puzzle::load(params, options, |sources| {
        driver::load_source(sources, sources.add_bytes("<source>", None, source.into())?)
    })
}

/// Compiles a file of the host's, in any format that `puzc solve` reads.
pub fn open(path: impl AsRef<Path>, params: &[(&str, &str)], options: &Options) -> Result<Puzzle, Error> {
    Puzzle::load(params, options, |sources| driver::load(sources, path.as_ref()))
}

/// A compiled puzzle, at one start: its default, unless it came from [`Puzzle::starting_at`].
#[derive(Clone)]
pub struct Puzzle {
    compiled: driver::Puzzle,
    setup: Setup,
}

impl Puzzle {
    /// The file's title, or else its name.
    pub fn title(&self) -> &str {
        self.compiled.title()
    }

    /// What `puzc check` would warn of in its rules.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.compiled.warnings.iter().map(|warning| Diagnostic::new(warning, self.sources())).collect()
    }

    /// The names that [`Start::named`] takes, as declared, and then `initial`.
    pub fn start_names(&self) -> Vec<&str> {
        let declared = self.project().starts.iter().filter_map(|start| start.name.as_ref());
        declared.map(|name| name.text.as_str()).chain(["initial"]).collect()
    }

    /// The same file and parameters at another start, whichever start this one has.
    pub fn starting_at(&self, start: &Start, options: &Options) -> Result<Self, Error> {
        let Start { name, state, scramble, random } = start.clone();
        let setup = Setup { start: name, state, scramble, random, ..self.setup.clone() };
        attempt(self.sources(), || Self::compile(self.project().clone(), setup, options))
    }

    /// Looks for the cheapest solution. It is an error if play meets a fault in the puzzle.
    ///
    /// A [`Solver`] also gives the bounds, and keeps its tables for the next call.
    pub fn solve(&self, options: &Options) -> Result<Answer, Error> {
        Ok(Solver::new(options).solve(self)?.answer)
    }

    /// Follows every play of a solution, given as a list of moves or in either form that `puzc solve` prints.
    pub fn verify(&self, solution: &str) -> Result<Verdict, Error> {
        attempt(self.sources(), || {
            let source = self.sources().add_bytes("<solution>", None, solution.into())?;
            Ok(match self.compiled.verify(&source, &Limits::default())? {
                Judgement::Valid { cost } => Verdict::Valid(cost),
                marked if marked.is_valid() => Verdict::Valid(0),
                invalid => Verdict::Invalid(output::verify::text(&self.compiled, &invalid)),
            })
        })
    }

    fn load(
        params: &[(&str, &str)],
        options: &Options,
        read: impl FnOnce(&Arc<Sources>) -> Result<Arc<Project>, Failure>,
    ) -> Result<Self, Error> {
        let sources = Arc::new(Sources::on(options.host.clone()));
        let sets = params.iter().map(|(name, value)| format!("{name}={value}")).collect();
        attempt(&sources, || Self::compile(read(&sources)?, Setup { sets, ..Setup::default() }, options))
    }

    fn compile(project: Arc<Project>, setup: Setup, options: &Options) -> Result<Self, Failure> {
        let limits = options.limits();
        let compiled = Cases::new(project, &setup, &limits)?.only()?;
        // The program keeps the limits that it was compiled under, for as long as it is used.
        limits.allow(None);
        Ok(Self { compiled, setup })
    }

    /// Exploring needs every ground move, even of a family that solving leaves unlisted.
    fn with_moves_listed(&self, options: &Options) -> Result<Self, Error> {
        if self.compiled.rules.families.is_empty() {
            return Ok(self.clone());
        }
        let setup = Setup { lists_all: true, ..self.setup.clone() };
        attempt(self.sources(), || Self::compile(self.project().clone(), setup, options))
    }

    fn project(&self) -> &Arc<Project> {
        &self.compiled.program.project
    }

    fn sources(&self) -> &Sources {
        &self.project().sources
    }
}

impl fmt::Debug for Puzzle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Puzzle").field(&self.title()).finish()
    }
}

fn attempt<T>(sources: &Sources, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Error> {
    on_deep_stack(&*sources.host, work).map_err(|failure| Error::new(failure, sources))
}
