//! The puzzles that one command asks for: one for each combination of swept values and each scramble of a batch.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use itertools::Itertools;

use super::foreign::{read_scrambles, suited_to};
use super::parameters::{self, Axis};
use super::puzzle::Options;
use super::target::Aim;
use super::{Puzzle, Searcher, Setup, usage};
use crate::analysis::warnings::start_is_goal;
use crate::diagnostic::{Code, Diagnostic, Failure, Source, Sources};
use crate::formats::scrambles;
use crate::limits::Limits;
use crate::meaning::{Program, Project, Setting, Settings};
use crate::picture::Artist;
use crate::reference::verify::Verifier;
use crate::reference::{Beginning, Interpreter};
use crate::syntax::parse_statements;

pub struct Cases<'a> {
    project: Arc<Project>,
    limits: &'a Limits,
    settings: Settings,
    options: Options,
    aim: Option<Aim>,
    axes: Vec<Axis>,
    /// The index of a value for each axis, for the combinations still to come.
    positions: Box<dyn Iterator<Item = Vec<usize>>>,
    scrambles: Option<Scrambles>,
    random: Option<u64>,
    ready: VecDeque<Puzzle>,
    /// Why the first combination was skipped, for as long as all have been.
    refusal: Option<Vec<Diagnostic>>,
    has_case: bool,
}

struct Scrambles {
    source: Arc<Source>,
    ranges: Vec<Range<usize>>,
    is_batch: bool,
}

/// Compiles every case, and gives the warnings.
pub fn check(project: Arc<Project>, setup: &Setup, limits: &Limits) -> Result<Vec<Diagnostic>, Failure> {
    let mut cases = Cases::new(project, setup, limits)?;
    let mut warnings = Vec::new();
    while let Some(puzzle) = cases.next()? {
        let artist = Artist::new(&puzzle.program, limits);
        puzzle.draw_start(&artist);
        let late = start_is_goal(&puzzle.rules, &puzzle.starts).into_iter().chain(artist.warnings());
        for warning in puzzle.warnings.into_iter().chain(late) {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }
    Ok(warnings)
}

impl<'a> Cases<'a> {
    pub fn new(project: Arc<Project>, setup: &Setup, limits: &'a Limits) -> Result<Self, Failure> {
        if project.diagnostics.iter().any(Diagnostic::is_error) {
            // The options may name what is broken, so they wait until the file is mended.
            Puzzle::compile(&project, &Settings::new(&project), &Options::default(), limits)?;
        }
        super::logic::check_setup(&project, setup)?;
        let scrambles = Scrambles::of(&project.sources, setup)?;
        let project = match &scrambles {
            Some(scrambles) => suited_to(project, &scrambles.source)?,
            None => project,
        };
        let sources = &project.sources;
        let (mut settings, axes) = parameters::choose(&project, setup, limits)?;
        settings.list_all = setup.lists_all;
        let state = setup
            .state
            .as_ref()
            .map(|text| project.statements(&parse_statements(&sources.add("--state", None, text))?));
        let options = Options {
            state: state.transpose()?,
            moves: setup.moves.as_ref().map(|text| sources.add("--moves", None, text)),
            question: setup.question,
            opening: setup.opening.as_ref().map(|text| sources.add("--opening", None, text)),
            backend: setup.backend,
            no_symmetry: setup.no_symmetry,
        };
        let ranges: Vec<_> = axes.iter().map(|axis| 0..axis.values.len()).collect();
        let positions = Box::new(ranges.into_iter().multi_cartesian_product());
        Ok(Self {
            aim: Aim::of(&project, setup)?,
            project,
            limits,
            settings,
            options,
            axes,
            positions,
            scrambles,
            random: setup.random,
            ready: VecDeque::new(),
            refusal: None,
            has_case: false,
        })
    }

    /// The name and the values of each thing that varies. `Puzzle::position` indexes these.
    pub fn axes(&self) -> Vec<(String, Vec<String>)> {
        let params = self.axes.iter().map(|axis| {
            (self.project.globals[axis.param].name.text.clone(), axis.values.iter().map(ToString::to_string).collect())
        });
        let batch =
            self.scrambles.iter().filter(|scrambles| scrambles.is_batch).map(|Scrambles { source, ranges, .. }| {
                ("line".into(), ranges.iter().map(|range| source.position(range.start).line.to_string()).collect())
            });
        params.chain(batch).collect()
    }

    /// For a command that takes no sweep.
    pub fn only(mut self) -> Result<Puzzle, Failure> {
        if let Some(axis) = self.axes.first() {
            return Err(usage("this command cannot sweep a param")
                .label(axis.span, "several values")
                .help("give one")
                .into());
        }
        Ok(self.next()?.expect("without a sweep there is one case"))
    }

    /// Calls `visit` on each case in order. Cases in a row that have equal rules get the same searcher.
    pub fn search(
        mut self,
        mut visit: impl FnMut(&Puzzle, &mut Searcher<'_>) -> Result<ControlFlow<()>, Failure>,
    ) -> Result<ControlFlow<()>, Failure> {
        let mut next = self.next()?;
        while let Some(first) = next.take() {
            let mut searcher = Searcher::new(&first, self.limits);
            let mut flow = visit(&first, &mut searcher)?;
            while flow.is_continue() {
                next = self.next()?;
                match next.take_if(|puzzle| puzzle.has_rules_of(&first)) {
                    Some(puzzle) => flow = visit(&puzzle, &mut searcher)?,
                    None => break,
                }
            }
            if flow.is_break() {
                // Freeing its tables could hold up a run that has been told to stop.
                std::mem::forget(searcher);
                return Ok(flow);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn next(&mut self) -> Result<Option<Puzzle>, Failure> {
        while self.ready.is_empty() {
            match (self.positions.next(), self.has_case) {
                (Some(position), _) => self.prepare(position)?,
                (None, true) => break,
                (None, false) => return Err(self.refusal.take().unwrap_or_default().into()),
            }
        }
        Ok(self.ready.pop_front())
    }

    fn compile(&self, mut settings: Settings) -> Result<Puzzle, Failure> {
        settings.goal = self.aim.as_ref().map(|aim| aim.goal(&self.project, &settings, self.limits)).transpose()?;
        Puzzle::compile(&self.project, &settings, &self.options, self.limits)
    }

    /// Compiles one combination, and plays all its scrambles so that a wrong one is refused before any search.
    fn prepare(&mut self, position: Vec<usize>) -> Result<(), Failure> {
        self.limits.check()?;
        let mut settings = self.settings.clone();
        let values = self.axes.iter().zip(&position);
        settings
            .params
            .extend(values.map(|(axis, &at)| (axis.param, Setting::Value(axis.values[at].clone(), axis.span))));
        let puzzle = match self.compile(settings) {
            Err(Failure::Invalid(errors)) if errors.iter().any(|error| error.code == Code::WrongParameter) => {
                self.refusal.get_or_insert(errors);
                return Ok(());
            }
            Err(Failure::Invalid(errors)) if !self.axes.is_empty() => {
                let name = |axis: &Axis| &self.project.globals[axis.param].name.text;
                let mut values =
                    self.axes.iter().zip(position).map(|(axis, at)| format!("{} = {}", name(axis), axis.values[at]));
                let note = format!("in the sweep, at `{}`", values.join(", "));
                return Err(errors.into_iter().map(|error| error.note(&note)).collect::<Vec<_>>().into());
            }
            compiled => Puzzle { position, ..compiled? },
        };
        self.has_case = true;
        let mut puzzles = match &self.scrambles {
            Some(scrambles) => scrambles.apply(&puzzle, self.limits)?,
            None => vec![puzzle],
        };
        if let Some(seed) = self.random {
            puzzles.iter_mut().try_for_each(|puzzle| puzzle.randomise(seed, self.limits))?;
        }
        self.ready.extend(puzzles);
        Ok(())
    }
}

impl Scrambles {
    fn of(sources: &Sources, setup: &Setup) -> Result<Option<Self>, Diagnostic> {
        match &setup.scrambles {
            Some(path) => Self::batch(read_scrambles(sources, path)?).map(Some),
            None => Ok(setup.scramble.as_ref().map(|text| Self::single(sources.add("--scramble", None, text)))),
        }
    }

    fn single(source: Arc<Source>) -> Self {
        Self { ranges: vec![source.whole().range()], source, is_batch: false }
    }

    /// One for each block of a file of twsearch's, and otherwise for each line that is not blank or a comment.
    fn batch(source: Arc<Source>) -> Result<Self, Diagnostic> {
        let ranges: Vec<_> = match scrambles::split(&source)? {
            Some(blocks) => blocks.into_iter().map(|block| block.range).collect(),
            None => scrambles::plain_lines(&source),
        };
        if ranges.is_empty() {
            return Err(usage(format!("there is no scramble in `{}`", source.name)).help("write one on each line"));
        }
        Ok(Self { source, ranges, is_batch: true })
    }

    fn apply(&self, puzzle: &Puzzle, limits: &Limits) -> Result<Vec<Puzzle>, Failure> {
        let mut verifier = puzzle.verifier(limits.clone());
        let begun = |(index, range): (usize, &Range<usize>)| {
            let starts = scrambled(&mut verifier, &puzzle.program, &self.source, range.clone())?;
            let mut puzzle = puzzle.starting_at(starts);
            puzzle.position.extend(self.is_batch.then_some(index));
            puzzle.scramble = Some(self.source.text[range.clone()].split_whitespace().join(" "));
            Ok(puzzle)
        };
        self.ranges.iter().enumerate().map(begun).collect()
    }
}

/// The starts that a scramble or a pattern makes of the verifier's.
pub(super) fn scrambled(
    verifier: &mut Verifier<'_>,
    program: &Program,
    source: &Source,
    range: Range<usize>,
) -> Result<Vec<Beginning>, Failure> {
    let project = &program.project;
    let Some(text) = scrambles::statements(source, range.clone(), program)? else {
        return verifier.scrambled(source, range);
    };
    let block = parse_statements(&project.sources.add(&source.name, None, text))?;
    Interpreter::new(program).starts(Some(&project.statements(&block)?))
}
