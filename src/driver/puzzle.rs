//! One compiled puzzle with its start: all that a backend or the verifier needs.

use std::sync::Arc;

use itertools::Itertools;

use super::clues::clues;
use super::restrict::restrict;
use super::{GRACE, Solution, logic, usage};
use crate::analysis::symmetry::{self, Symmetries};
use crate::analysis::warnings;
use crate::diagnostic::{Diagnostic, Failure, Source, abridged};
use crate::ir::{Class, Rules, Start};
use crate::limits::Limits;
use crate::lower::{self, Compiled};
use crate::meaning::logic::Condition;
use crate::meaning::tree::Block;
use crate::meaning::{Budget, Program, Project, Settings};
use crate::odds::Question;
use crate::picture::{Artist, Picture};
use crate::reference::verify::{Judgement, Kind, Spread, Verifier};
use crate::reference::{Beginning, Call};
use crate::search::{Halt, Problem, cover, path};

#[derive(Clone)]
pub struct Puzzle {
    pub program: Arc<Program>,
    pub rules: Arc<Rules>,
    pub symmetries: Arc<Symmetries>,
    pub starts: Arc<[Start]>,
    pub question: Question,
    /// The moves that a solution must begin with.
    pub opening: Option<Arc<Source>>,
    pub backend: Class,
    pub warnings: Vec<Diagnostic>,
    /// Each parameter's value, in `.puz` notation.
    pub params: Vec<(String, String)>,
    /// Where it stands in a sweep or batch.
    pub position: Vec<usize>,
    pub scramble: Option<String>,
}

/// What is done to every puzzle of a sweep as it is compiled.
#[derive(Default)]
pub(super) struct Options {
    pub state: Option<Block>,
    pub moves: Option<Arc<Source>>,
    pub question: Question,
    pub opening: Option<Arc<Source>>,
    pub backend: Option<Class>,
    pub no_symmetry: bool,
}

/// Rules, and the symmetries that are proved of them.
struct Proved {
    compiled: Compiled,
    symmetries: Symmetries,
}

impl Proved {
    /// A move over many subsets is first kept as a family. Whether it may stay one is known only once the claims are
    /// checked; if not, the puzzle is lowered again with every move listed.
    fn new(project: &Arc<Project>, settings: &Settings, options: &Options, limits: &Limits) -> Result<Self, Failure> {
        let lower = |settings: &Settings| lower::compile(project, settings, options.state.as_ref(), limits);
        let listed = || lower(&Settings { list_all: true, ..settings.clone() });
        let prove = |compiled| Self::of(compiled, settings, options, limits);
        let stopped = |stop| Failure::StoppedCompiling(stop, None);

        let mut compiled = lower(settings)?;
        if compiled.program.is_logic() {
            let checked = (!options.no_symmetry).then(|| logic::claims::check(&compiled, limits)).transpose()?;
            let (symmetries, unproved) = checked.unwrap_or_default();
            compiled.warnings.extend(unproved);
            return Ok(Self { compiled, symmetries });
        }
        if !symmetry::may_permute_families(&compiled.rules, limits).map_err(stopped)? {
            return prove(listed()?);
        }
        let proved = prove(compiled)?;
        let Self { compiled: Compiled { rules, .. }, symmetries } = &proved;
        if !symmetries.permute_families(rules, limits).map_err(stopped)? {
            return prove(listed()?);
        }
        if rules.families.is_empty() || symmetries.unproved.is_empty() {
            return Ok(proved);
        }
        // Only listed moves can be tried state by state. If they are too many, those claims stay unproved.
        match listed() {
            Err(Failure::Invalid(_)) => Ok(proved),
            listed => prove(listed?),
        }
    }

    fn of(mut compiled: Compiled, settings: &Settings, options: &Options, limits: &Limits) -> Result<Self, Failure> {
        if settings.goal.is_some() {
            let is_wanted = !options.no_symmetry || !compiled.rules.families.is_empty();
            let symmetries = is_wanted.then(|| symmetry::check_survivors(&compiled.rules, limits)).transpose()?;
            return Ok(Self { compiled, symmetries: symmetries.unwrap_or_default() });
        }
        let check = if options.no_symmetry { symmetry::check_needed } else { symmetry::check };
        let (symmetries, unproved) = check(&compiled.rules, &compiled.starts, limits)?;
        compiled.warnings.extend(unproved);
        Ok(Self { compiled, symmetries })
    }
}

impl Puzzle {
    pub(super) fn compile(
        project: &Arc<Project>,
        settings: &Settings,
        options: &Options,
        limits: &Limits,
    ) -> Result<Self, Failure> {
        let Proved { compiled, mut symmetries } = Proved::new(project, settings, options, limits)?;
        let Compiled { mut program, mut rules, starts, mut warnings } = compiled;
        warnings.extend(warnings::about_rules(&rules, &starts, &clues(project)));
        if let Some(list) = &options.moves {
            (rules, symmetries) = restrict(&rules, &symmetries, list)?;
        }
        // A limit that cuts the estimate short only loses a warning: the search will meet it again.
        let problem = Problem { rules: &rules, symmetries: &symmetries, limits };
        let unguided_work = || cover::forecast::unguided_work(problem, &starts[0].state).ok()?;
        warnings.extend(warnings::loose_goal(&rules, unguided_work));
        // A solution that is in hand when time runs out must still be read back and drawn.
        program.budget = Budget::new(&limits.with_grace(GRACE));
        let puzzle = Self {
            params: program.params().map(|(name, value)| (name.to_owned(), value.to_string())).collect(),
            program: Arc::new(program),
            question: options.question,
            opening: options.opening.clone(),
            backend: options.backend.unwrap_or(rules.class),
            rules: Arc::new(rules),
            symmetries: Arc::new(symmetries),
            starts: starts.into(),
            warnings: abridged(warnings),
            position: Vec::new(),
            scramble: None,
        };
        puzzle.check_backend(puzzle.backend)?;
        Ok(puzzle)
    }

    /// The file's title, or else its name.
    pub fn title(&self) -> &str {
        let project = &self.program.project;
        project.title.as_ref().unwrap_or(&project.root.name)
    }

    /// The paragraphs of the opening comment. A riddle with no clues has its rules for clues, so they follow, as does an objective.
    pub fn introduction(&self) -> Vec<String> {
        let program = &self.program;
        let rule = |number: usize| match program.sheet.conditions[number] {
            Condition::Rule { rule, .. } if program.sheet.clues.is_empty() => Some(rule),
            _ => None,
        };
        let by_rule = (0..program.sheet.conditions.len()).filter(|&number| rule(number).is_some()).collect_vec();
        let statement = |own: &[usize]| {
            format!("• {}{}", program.reason(own[0]).text, if own.len() > 1 { ", and so on" } else { "" })
        };
        let statements = by_rule.chunk_by(|&a, &b| rule(a) == rule(b)).map(statement);
        let objective = self.rules.logic.objective.map(|objective| statement(&[objective.constraint]));
        program.project.introduction().into_iter().chain(statements).chain(objective).collect()
    }

    /// Whether there is anything that the player cannot see.
    pub fn is_hidden(&self) -> bool {
        self.rules.class == Class::Belief
    }

    /// The one start of a puzzle without secrets.
    pub fn start(&self) -> &[u16] {
        &self.starts[0].state
    }

    /// What a player has before them at first.
    pub fn draw_start(&self, artist: &Artist) -> Picture {
        match self.is_logic() {
            true => artist.draw_sheet(&self.sheet(), &self.givens()),
            false => artist.draw_possible(&self.starts.iter().map(|start| &start.state).collect::<Vec<_>>()),
        }
    }

    /// A state as `--state` takes it.
    pub fn state_text(&self, state: &[u16]) -> String {
        self.program.layout.state_text(state)
    }

    pub fn verifier(&self, limits: Limits) -> Verifier<'_> {
        let starts = self.starts.iter().cloned().map(|Start { seen, state, weight }| Beginning { seen, state, weight });
        let kind = match self.rules.class {
            Class::Belief => Kind::Strategy,
            Class::Cover => Kind::Cover,
            Class::Path | Class::Logic => Kind::Sequence,
        };
        Verifier::new(&self.program, starts.collect(), kind, limits)
    }

    /// Judges a solution as `solve` prints it or as a person types it.
    pub fn verify(&self, solution: &Source, limits: &Limits) -> Result<Judgement, Failure> {
        if self.is_logic() {
            return self.verify_logic(solution, limits).map(Judgement::Marked);
        }
        let mut verifier = self.verifier(limits.clone());
        let written = verifier.read(solution)?;
        let judgement = match self.question {
            Question::Worst => verifier.judge(&written)?,
            question => verifier.weigh(&written, question, false, None)?,
        };
        match self.opening.as_ref().filter(|_| !matches!(judgement, Judgement::Invalid(_))) {
            Some(opening) => Ok(verifier.departure(&written, opening)?.map_or(judgement, Judgement::Invalid)),
            None => Ok(judgement),
        }
    }

    /// How the plays of a strategy spread if chance picks the secrets, unless that is slow to work out.
    pub fn spread(&self, solution: &Solution) -> Option<Spread> {
        let mut verifier = self.verifier(Limits::default().with_time(Some(GRACE)));
        let written = verifier.read_own(&solution.text).ok()?;
        match verifier.weigh(&written, Question::Average, false, None).ok()? {
            Judgement::Weighed(worth) => Some(worth.spread),
            _ => None,
        }
    }

    /// Refuses a move that `--moves` has left out.
    pub fn check_in_use(&self, call: &Call) -> Result<(), Diagnostic> {
        let name = self.program.move_text(&call.action);
        if self.rules.families.is_empty() && self.rules.moves.iter().all(|action| action.name != name) {
            return Err(usage(format!("`{name}` is not among the moves in use")));
        }
        Ok(())
    }

    /// Has the interpreter put a fault that a search met into words.
    pub fn failure(&self, halt: Halt) -> Failure {
        match halt {
            Halt::Stopped(stop) => stop.into(),
            Halt::Fault(moves) => self.verifier(Limits::default()).fault_after(&moves),
        }
    }

    pub fn has_rules_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.rules, &other.rules) || self.rules == other.rules && self.symmetries == other.symmetries
    }

    /// The same puzzle from states that its moves reach, where all that was proved of it still holds.
    pub(super) fn starting_at(&self, starts: Vec<Beginning>) -> Self {
        let starts =
            starts.into_iter().map(|Beginning { seen, state, weight }| Start { seen, state, weight }).collect();
        Self { starts, ..self.clone() }
    }

    pub fn randomise(&mut self, seed: u64, limits: &Limits) -> Result<(), Failure> {
        if self.rules.class == Class::Belief {
            return Err(usage("`--random` needs a puzzle without secrets")
                .maybe_label(self.rules.origins.secret, "a strategy must win whatever this is")
                .into());
        }
        let mut solver = path::Solver::new(Problem { rules: &self.rules, symmetries: &self.symmetries, limits });
        let state = solver.random_state(self.start(), seed).map_err(|halt| self.failure(halt))?;
        self.starts = [Start { seen: self.starts[0].seen.clone(), ..state.into() }].into();
        Ok(())
    }

    pub(super) fn check_backend(&self, backend: Class) -> Result<(), Diagnostic> {
        let origins = &self.rules.origins;
        let class = self.rules.class;
        let (reason, span, label) = match (class, backend) {
            (Class::Belief, Class::Path | Class::Cover) => {
                ("has a secret", origins.secret, "only `belief` handles this")
            }
            (Class::Logic, Class::Belief | Class::Path | Class::Cover) => {
                ("has no moves", self.program.project.first_unknown, "this makes it a logic puzzle")
            }
            (Class::Path, Class::Cover) => {
                ("does more than take and agree", origins.not_cover, "this can make the order of moves matter")
            }
            _ => return Ok(()),
        };
        Err(usage(format!("the `{backend}` backend cannot solve a puzzle that {reason}"))
            .maybe_label(span, label)
            .help(format!("leave out `--backend` to use `{class}`")))
    }
}
