//! Checks the `expect`s of a file, working out only the results that each one asks for.

use std::sync::Arc;

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::explore::explore_as;
use super::logic::{needs_moves, too_many_symmetries};
use super::puzzle::Options;
use super::{Outcome, Puzzle, Searcher, usage};
use crate::diagnostic::{Code, Diagnostic, Failure, Span};
use crate::ir::Class;
use crate::limits::{Limits, Stop};
use crate::lower;
use crate::meaning::tree::Expectation;
use crate::meaning::{Measure, Project, Setting, Settings, Value};
use crate::odds::Question;
use crate::search::cover::apart::Sifted;
use crate::search::{Count, Counts, Effort, Explored, Scope, StateLayers, logic, parallel};
use crate::solution::Level;

#[derive(Clone, Copy, Debug, Default)]
pub struct TestOptions {
    pub slow: bool,
    /// Used for `solvable` and `cost`, on the puzzles that it applies to.
    pub backend: Option<Class>,
    pub no_symmetry: bool,
}

#[derive(Clone, Debug)]
pub struct Checked {
    pub span: Span,
    pub finding: Finding,
}

#[derive(Clone, Debug)]
pub enum Finding {
    Holds,
    /// With the results that were worked out.
    Fails {
        found: Vec<(String, String)>,
    },
    Broken(Vec<Diagnostic>),
    Stopped(Stop),
    Skipped,
}

/// The file must compile as it stands, even if every `expect` sets parameters.
pub fn check_expectations(
    project: Arc<Project>,
    options: TestOptions,
    limits: &Limits,
) -> Result<Vec<Checked>, Failure> {
    match Puzzle::compile(&project, &Settings::new(&project), &Options::default(), limits) {
        // A file that is only meant to be used needs no goal.
        Err(Failure::Invalid(errors))
            if project.expectations.is_empty()
                && !project.root.text.trim().is_empty()
                && errors.iter().all(|error| error.code == Code::NoGoal) => {}
        compiled => drop(compiled?),
    }
    let check = |expectation: &Expectation| match check(&project, expectation, options, limits) {
        Ok(finding) => finding,
        Err(Failure::Invalid(diagnostics)) => Finding::Broken(diagnostics),
        Err(Failure::Stopped(stop) | Failure::StoppedCompiling(stop, _)) => Finding::Stopped(stop),
    };
    // Quick ones run side by side. A slow one needs all the threads and all the memory, and so may one that ran out.
    let quick =
        parallel::map(limits, &project.expectations, |expectation| (!expectation.slow).then(|| check(expectation)));
    let checked = project.expectations.iter().zip(quick).map(|(expectation, finding)| Checked {
        span: expectation.span,
        finding: match finding {
            Some(Finding::Stopped(Stop::Memory)) if limits.threads > 1 => check(expectation),
            Some(finding) => finding,
            None if options.slow => check(expectation),
            None => Finding::Skipped,
        },
    });
    Ok(checked.collect())
}

fn check(
    project: &Arc<Project>,
    expectation: &Expectation,
    options: TestOptions,
    limits: &Limits,
) -> Result<Finding, Failure> {
    limits.check()?;
    let mut settings = Settings::new(project);
    settings.params.extend(expectation.with.iter().map(|(param, value)| (*param, Setting::Snippet(value.clone()))));
    if let Some(name) = &expectation.from {
        settings.start = project.start(name)?;
    }
    let no_symmetry =
        options.no_symmetry && !expectation.measures.iter().any(|it| matches!(it, Measure::Distinct | Measure::Apart));
    settings.list_all = expectation.measures.contains(&Measure::Beliefs);
    let puzzle = Puzzle::compile(project, &settings, &Options { no_symmetry, ..Options::default() }, limits)?;
    let backend = options.backend.filter(|&backend| puzzle.check_backend(backend).is_ok());
    let mut results = Results {
        solved_as: Puzzle { backend: backend.unwrap_or(puzzle.backend), ..puzzle.clone() },
        puzzle: &puzzle,
        searcher: Searcher::new(&puzzle, limits),
        expectation,
        outcome: None,
        counts: None,
        sifted: None,
        exploration: None,
        beliefs: None,
        odds: FxHashMap::default(),
        found: Vec::new(),
    };
    let holds = match puzzle.program.meets(expectation, None, &mut |measure| results.noted(measure)) {
        Err(Failure::Invalid(errors)) if puzzle.is_logic() && errors[0].code == Code::ReadsState => {
            results.holds_always()?
        }
        holds => holds?,
    };
    Ok(if holds { Finding::Holds } else { Finding::Fails { found: results.found } })
}

fn name_of(measure: Measure) -> String {
    let kind = match measure {
        Measure::Chance(Some(most)) => return format!("chance({most})"),
        Measure::Layers(_) => Measure::Layers(None),
        other => other,
    };
    Measure::NAMES.iter().filter(|(_, named)| *named == kind).map(|(name, _)| *name).collect()
}

/// The results for one `expect`, each worked out at most once.
struct Results<'a> {
    puzzle: &'a Puzzle,
    solved_as: Puzzle,
    searcher: Searcher<'a>,
    expectation: &'a Expectation,
    outcome: Option<Outcome>,
    counts: Option<Counts>,
    sifted: Option<Sifted>,
    exploration: Option<StateLayers>,
    beliefs: Option<u64>,
    odds: FxHashMap<Question, Value>,
    /// What a failure is to show.
    found: Vec<(String, String)>,
}

impl Results<'_> {
    fn noted(&mut self, measure: Measure) -> Result<Value, Failure> {
        let value = self.measure(measure)?;
        let name = name_of(measure);
        self.found.retain(|(earlier, _)| *earlier != name);
        self.found.push((name, value.to_string()));
        Ok(value)
    }

    /// For a condition that reads the unknowns: whether there is a solution, and it holds in every one.
    fn holds_always(&mut self) -> Result<bool, Failure> {
        let Self { puzzle, expectation, .. } = *self;
        let limits = self.searcher.problem.limits;
        let measures = expectation.measures.iter().map(|&measure| Ok((measure, self.noted(measure)?)));
        let measures: FxHashMap<_, _> = measures.collect::<Result<_, Failure>>()?;
        let (exprs, holds) =
            lower::expectation(&puzzle.program, &puzzle.rules, &expectation.condition, measures.clone())?;
        let finding = logic::Solver::new(&puzzle.rules, limits).exception(&exprs, holds)?;
        puzzle.check_finding(&finding, limits)?;
        match (finding.stopped, finding.solution, finding.second.flatten()) {
            (Some(stop), ..) => return Err(stop.into()),
            (_, None, _) => self.found.push(("solvable".into(), "false".into())),
            (_, _, Some(exception)) => self.found.push(("a solution".into(), puzzle.state_text(&exception))),
            (_, Some(solution), None) => {
                return puzzle.program.meets(expectation, Some(&solution), &mut |measure| self.measure(measure));
            }
        }
        Ok(false)
    }

    fn best(&mut self) -> Result<Value, Failure> {
        if self.puzzle.rules.logic.objective.is_none() {
            return Err(self.blamed(usage("`best` needs an objective").help("add `minimise` or `maximise`")).into());
        }
        self.cost(true)?;
        Ok(self.outcome.as_ref().and_then(|outcome| outcome.finding.as_ref()?.best).map_or(Value::Endless, Value::from))
    }

    fn measure(&mut self, measure: Measure) -> Result<Value, Failure> {
        Ok(match measure {
            Measure::Best => self.best()?,
            _ if self.puzzle.is_logic()
                && ![Measure::Solvable, Measure::Solutions, Measure::Distinct].contains(&measure) =>
            {
                let error = needs_moves(&self.puzzle.program.project, &format!("`{}`", name_of(measure)));
                return Err(self
                    .blamed(error.help("a logic puzzle has `solvable`, `solutions`, `distinct` and `best`"))
                    .into());
            }
            Measure::Solvable => self.cost(self.expectation.measures.contains(&Measure::Cost))?.is_some().into(),
            Measure::Cost => self.cost(true)?.map_or(Value::Endless, number),
            Measure::Solutions => count(&self.counts()?.solutions),
            Measure::Distinct => count(self.counts()?.distinct.as_ref().ok_or_else(too_many_symmetries)?),
            Measure::Apart => number(self.sifted()?.classes.clone()),
            Measure::Level => number(self.sifted()?.level().map_or(0, Level::first)),
            Measure::States => number(self.layers(None)?.iter().sum::<u64>()),
            Measure::Diameter => self.layers(None)?.len().saturating_sub(1).into(),
            Measure::Layers(depth) => Value::list(self.layers(depth)?.iter().copied().map(number).collect()),
            Measure::Beliefs => number(self.beliefs()?),
            Measure::Average => self.odds(Question::Average)?,
            Measure::Chance(within) => self.odds(Question::Chance { within })?,
        })
    }

    fn odds(&mut self, question: Question) -> Result<Value, Failure> {
        if let Some(known) = self.odds.get(&question) {
            return Ok(known.clone());
        }
        let outcome = self.searcher.solve(&Puzzle { question, ..self.solved_as.clone() }, Effort::Optimal)?;
        let value = match (&outcome.odds, outcome.answer.stopped) {
            _ if outcome.is_unsolvable() => {
                if question.is_chance() {
                    0i64.into()
                } else {
                    Value::Endless
                }
            }
            (Some(odds), _) if outcome.is_optimal() => odds.bound.clone().into(),
            (_, Some(stop)) => return Err(stop.into()),
            (_, None) => {
                let error = usage("this cannot be worked out exactly")
                .note("the player can come to believe endlessly many things, and no strategy was found to meet the bound")
                .help("`puzc solve` gives the bounds; `chance(N)` limits the cost of a play");
                return Err(self.blamed(error).into());
            }
        };
        Ok(self.odds.entry(question).or_insert(value).clone())
    }

    fn cost(&mut self, least: bool) -> Result<Option<u64>, Failure> {
        let is_enough =
            |outcome: &Outcome| outcome.is_unsolvable() || outcome.is_optimal() || !least && outcome.cost().is_some();
        let outcome = match self.outcome.take().filter(is_enough) {
            Some(outcome) => outcome,
            None => self.searcher.solve(&self.solved_as, if least { Effort::Optimal } else { Effort::Quick })?,
        };
        if !is_enough(&outcome) {
            return Err(outcome.answer.stopped.unwrap_or(Stop::Memory).into());
        }
        Ok(self.outcome.insert(outcome).cost())
    }

    fn counts(&mut self) -> Result<&Counts, Failure> {
        let counts = match self.counts.take() {
            Some(counts) => counts,
            None => {
                let distinct = self.expectation.measures.contains(&Measure::Distinct);
                self.puzzle.check_countable(distinct).map_err(|error| self.blamed(error))?;
                let outcome = self.searcher.count(self.puzzle, distinct)?;
                let counts = outcome.counts.clone().ok_or(outcome.answer.stopped.unwrap_or(Stop::Memory))?;
                if self.solved_as.backend == self.puzzle.backend {
                    self.outcome.get_or_insert(outcome);
                }
                counts
            }
        };
        Ok(self.counts.insert(counts))
    }

    fn sifted(&mut self) -> Result<&Sifted, Failure> {
        let sifted = match self.sifted.take() {
            Some(sifted) => sifted,
            None => {
                self.puzzle.workshop().map_err(|error| self.blamed(error))?;
                let mut searcher = Searcher::new(self.puzzle, self.searcher.problem.limits);
                searcher.is_apart = true;
                let outcome = searcher.count(self.puzzle, true)?;
                self.counts = outcome.counts;
                outcome.sifted.ok_or(outcome.answer.stopped.unwrap_or(Stop::Memory))?
            }
        };
        Ok(self.sifted.insert(sifted))
    }

    fn layers(&mut self, depth: Option<usize>) -> Result<&[u64], Failure> {
        if self.puzzle.rules.class == Class::Belief {
            let error = usage("a puzzle with a secret has `beliefs`, not `states`, `layers` or `diameter`");
            return Err(self.blamed(error.maybe_label(self.puzzle.rules.origins.secret, "the secret")).into());
        }
        let is_enough = |found: &StateLayers| found.complete || depth.is_some_and(|depth| found.layers.len() > depth);
        let found = match self.exploration.take().filter(is_enough) {
            Some(found) => found,
            None => {
                let scope = Scope { depth: depth.map(|depth| depth as u64), ..Scope::default() };
                match explore_as(Class::Path, self.puzzle, &mut self.searcher, scope)? {
                    Explored::States(found) => found,
                    Explored::Beliefs(_) => unreachable!("`path` lists states"),
                }
            }
        };
        match found.stopped.filter(|_| !is_enough(&found)) {
            Some(stop) => Err(stop.into()),
            None => Ok(&self.exploration.insert(found).layers),
        }
    }

    fn beliefs(&mut self) -> Result<u64, Failure> {
        if let Some(beliefs) = self.beliefs {
            return Ok(beliefs);
        }
        let found = explore_as(Class::Belief, self.puzzle, &mut self.searcher, Scope::default())?;
        let Explored::Beliefs(found) = found else { unreachable!("`belief` lists beliefs") };
        found.stopped.map_or(Ok(*self.beliefs.insert(found.beliefs)), |stop| Err(stop.into()))
    }

    /// Points first at the `expect` that asked for what the puzzle does not have.
    fn blamed(&self, error: Diagnostic) -> Diagnostic {
        let mut error = error.label(self.expectation.condition.span, "asked for here");
        error.labels.rotate_right(1);
        error
    }
}

fn number(number: impl Into<BigUint>) -> Value {
    i64::try_from(number.into()).map_or(Value::Endless, Value::from)
}

fn count(count: &Count) -> Value {
    match count {
        Count::Finite(finite) => number(finite.clone()),
        Count::Infinite => Value::Endless,
    }
}
