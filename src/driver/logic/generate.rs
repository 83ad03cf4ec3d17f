//! Makes new puzzles: a random solution, all that the clues could tell of it, and then as few of them as fix it.

use std::ops::RangeInclusive;

use fastrand::Rng;
use itertools::Itertools;

use super::layouts::{self, Layout};
use super::needs_unknowns;
use crate::diagnostic::{Diagnostic, Failure};
use crate::driver::replay::wrong_answer;
use crate::driver::{Cases, Outcome, Puzzle, Setup, usage};
use crate::limits::{Limits, Progress};
use crate::meaning::Value;
use crate::meaning::logic::Condition;
use crate::reference::verify::Marker;
use crate::search::Effort;
use crate::search::logic::{Finding, Reach, Solver};

/// How many solutions are tried for one puzzle.
const MOST_ATTEMPTS: usize = 300;
/// Where places have two values, the clues often fix a solution only if it has more of one.
const BIASES: [f64; 7] = [0.0, 0.15, -0.15, 0.3, -0.3, 0.5, -0.5];

/// The number of a declaration, and of one of its rows.
type Clue = (usize, usize);

#[derive(Clone, Debug, Default)]
pub struct Wishes {
    pub difficulty: Option<RangeInclusive<usize>>,
    pub layout: Option<Layout>,
}

pub struct Generator<'a> {
    /// With no clues given.
    blank: &'a Puzzle,
    setup: &'a Setup,
    wishes: &'a Wishes,
    /// The clues that are given or dropped together.
    sets: Vec<Vec<Clue>>,
    limits: &'a Limits,
}

pub struct Generated {
    pub seed: u64,
    /// One for each declaration that has clues given.
    pub statements: Vec<String>,
    pub puzzle: Puzzle,
    pub outcome: Outcome,
}

/// What the attempts came to, when none succeeded.
pub struct GivenUp {
    pub attempts: usize,
    /// Of the puzzles that had one solution.
    pub difficulties: Vec<usize>,
}

impl<'a> Generator<'a> {
    pub fn new(
        blank: &'a Puzzle,
        setup: &'a Setup,
        wishes: &'a Wishes,
        limits: &'a Limits,
    ) -> Result<Self, Diagnostic> {
        let all = &blank.program.sheet.clues;
        if !blank.is_logic() {
            return Err(
                needs_unknowns("`generate`").help("for a random start of a puzzle with moves, use `solve --random`")
            );
        } else if all.is_empty() {
            return Err(usage("this puzzle has no `clue` to give")
                .help("declare what a sheet may tell, such as `clue given[p in grid] = digit[p]`"));
        }
        let has_cells = |keys: &[Value]| keys.iter().any(|key| !layouts::cells(key).is_empty());
        if wishes.layout.is_some() && !all.iter().any(|clues| clues.keys.as_ref().is_some_and(|keys| has_cells(keys))) {
            return Err(usage("`--layout` needs clues whose indices are cells").help("leave it out"));
        }
        let mut sets = Vec::new();
        for (number, clues) in all.iter().enumerate() {
            let own = match wishes.layout.zip(clues.keys.as_ref()) {
                Some((layout, keys)) => layout.sets(keys).ok_or_else(|| {
                    usage("these clues cannot be laid out so")
                        .label(
                            blank.program.project.globals[clues.declaration].name.span,
                            "their cells do not have that symmetry",
                        )
                        .help("choose another `--layout`")
                })?,
                None => (0..clues.rows.len()).map(|row| vec![row]).collect(),
            };
            sets.extend(own.into_iter().map(|set| set.into_iter().map(|row| (number, row)).collect()));
        }
        Ok(Self { blank, setup, wishes, sets, limits })
    }

    /// The outcome of the rules alone, if they have no solution.
    pub fn contradiction(&self) -> Result<Option<Outcome>, Failure> {
        let finding = Solver::new(&self.blank.rules, self.limits).solve(Effort::Quick, Reach::NONE)?;
        finding.conflict.is_some().then(|| self.blank.outcome(finding, self.limits)).transpose()
    }

    /// The rules must have a solution. The same seed gives the same puzzle.
    pub fn generate(&self, seed: u64) -> Result<Result<Generated, GivenUp>, Failure> {
        let mut dice = Rng::with_seed(seed);
        let mut finding = Finding::default();
        let Some(mut sampler) = Solver::new(&self.blank.rules, self.limits).sampler(&mut finding)? else {
            return Err(finding.stopped.expect("the rules have a solution").into());
        };
        let mut difficulties = Vec::new();
        for (attempt, &bias) in BIASES.iter().cycle().take(MOST_ATTEMPTS).enumerate() {
            self.limits.report(Progress { doing: "trying solutions", nodes: attempt as u64, fraction: None });
            let solution = sampler.sample(&mut dice, bias)?;
            let Some(clues) = self.needed_clues(&solution, finding.best, &mut dice)? else { continue };
            let generated = self.checked(seed, &clues)?;
            match (&self.wishes.difficulty, generated.outcome.difficulty()) {
                (Some(wanted), Some(found)) if !wanted.contains(&found) => difficulties.push(found),
                _ => return Ok(Ok(generated)),
            }
        }
        Ok(Err(GivenUp { attempts: MOST_ATTEMPTS, difficulties }))
    }

    /// Nothing if even all of them leave another solution.
    fn needed_clues(
        &self,
        solution: &[u16],
        best: Option<i64>,
        dice: &mut Rng,
    ) -> Result<Option<Vec<(Clue, Value)>>, Failure> {
        let mut marker = Marker::new(&self.blank.program, self.limits);
        let mut always = Vec::new();
        let mut sets = Vec::new();
        for set in &self.sets {
            let told = set.iter().map(|&clue| Ok(marker.clue(clue, solution)?.map(|value| (clue, value))));
            let told: Vec<Option<_>> = told.collect::<Result<_, Failure>>()?;
            if self.is_always(set[0])? {
                always.extend(told.into_iter().flatten());
            } else {
                sets.extend(told.into_iter().collect::<Option<Vec<_>>>());
            }
        }
        dice.shuffle(&mut sets);
        let full = self.with(&[always.clone(), sets.concat()].concat())?;
        let conditions = &full.program.sheet.conditions;
        let number = |(clue, _): &(Clue, Value)| {
            conditions.partition_point(|it| !matches!(it, Condition::Clue(given) if given.clue >= *clue))
        };
        let numbered = sets.iter().map(|set| set.iter().map(number).collect()).collect_vec();
        let kept = Solver::new(&full.rules, self.limits).needed_clues(solution, best, &numbered)?;
        let needed =
            |kept: Vec<bool>| sets.into_iter().zip(kept).filter(|(_, is_kept)| *is_kept).flat_map(|(set, _)| set);
        Ok(kept.map(|kept| always.into_iter().chain(needed(kept)).collect()))
    }

    fn is_always(&self, (clues, row): Clue) -> Result<bool, Failure> {
        let program = &self.blank.program;
        let Some(flag) = program.clue_declaration(clues).options.get("always") else { return Ok(false) };
        let is_on = program
            .evaluate_with(&program.clue_bindings((clues, row)), None, |evaluator| evaluator.truth(flag, "a flag"));
        is_on.map_err(|fault| fault.into_failure(flag.span))
    }

    /// Solves the puzzle afresh, from the text that will be printed.
    fn checked(&self, seed: u64, clues: &[(Clue, Value)]) -> Result<Generated, Failure> {
        let puzzle = self.with(clues)?;
        let reach = self
            .wishes
            .difficulty
            .as_ref()
            .map_or(Reach::NONE, |wanted| Reach { difficulty: *wanted.end(), ..Reach::ALL });
        let finding = Solver::new(&puzzle.rules, self.limits).solve(Effort::Optimal, reach)?;
        if let Some(stop) = finding.stopped {
            return Err(stop.into());
        } else if finding.second != Some(None) {
            return Err(wrong_answer("the clues that were chosen do not leave just one solution"));
        }
        let outcome = puzzle.outcome(finding, self.limits)?;
        Ok(Generated { seed, statements: self.statements(clues), puzzle, outcome })
    }

    fn with(&self, clues: &[(Clue, Value)]) -> Result<Puzzle, Failure> {
        let setup = Setup { state: Some(self.statements(clues).join("; ")), no_symmetry: true, ..self.setup.clone() };
        Cases::new(self.blank.program.project.clone(), &setup, self.limits)?.only()
    }

    fn statements(&self, clues: &[(Clue, Value)]) -> Vec<String> {
        let program = &self.blank.program;
        let sorted = clues.iter().sorted_by_key(|(clue, _)| *clue).collect_vec();
        let statement = |own: &[&(Clue, Value)]| {
            let declared = &program.sheet.clues[own[0].0.0];
            let name = &program.project.globals[declared.declaration].name.text;
            match &declared.keys {
                Some(keys) => format!(
                    "{name} = [{}]",
                    own.iter().map(|((_, row), value)| format!("{}: {value}", keys[*row])).join(", ")
                ),
                None => format!("{name} = {}", own[0].1),
            }
        };
        sorted.chunk_by(|a, b| a.0.0 == b.0.0).map(statement).collect()
    }
}
