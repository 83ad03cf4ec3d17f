//! Compares all that is said of a logic puzzle with what the interpreter makes of every assignment.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use itertools::Itertools;

use super::compare::{compile, limits, same, summary};
use super::generate::rules::program;
use super::{PROGRAMS, Tally, setting};
use crate::diagnostic::{Code, Failure, Sources};
use crate::driver::{self, Outcome, Puzzle, Searcher, Setup};
use crate::ir::State;
use crate::limits::{Limits, Switches};
use crate::meaning::logic::Condition;
use crate::reference::Interpreter;
use crate::reference::verify::{Marker, Marks};
use crate::search::logic::{Deduction, Solver};
use crate::search::{Count, Effort, Verdict};

#[test]
fn rules_agree_with_brute_force() {
    let (first, count) = (setting("PUZC_SEED", 0), setting("PUZC_PROGRAMS", PROGRAMS) * 3 / 2);
    let mut tally = Tally::new();
    let check_all = || {
        let fault =
            |seed| Some(format!("PUZC_SEED={seed}: {}\n{}", check(&program(seed), &mut tally).err()?, program(seed)));
        (first..first + count).filter_map(fault).take(8).join("\n")
    };
    let faults = crate::host::on_deep_stack(&crate::host::System, check_all);
    eprintln!("{tally:#?}");
    assert!(faults.is_empty(), "{faults}");
    for kind in ["solved", "conflict", "optimum", "deduction", "fewer distinct", "claim refuted"] {
        assert!(tally.get(kind).copied().unwrap_or(0) >= count / 100, "too few cases of: {kind}");
    }
}

/// Every assignment, with the conditions that it breaks.
struct Truth<'p> {
    puzzle: &'p Puzzle,
    marked: Vec<(State, Marks)>,
    best: Option<i64>,
}

fn check(text: &str, tally: &mut Tally) -> Result<(), String> {
    let mut note = |kind| *tally.entry(kind).or_default() += 1;
    let limits = limits(1, &Switches::default());
    let sources = Arc::new(Sources::default());
    let failed = |failure: Failure| summary(&failure);
    let project = driver::load_source(&sources, sources.add("random.puz", None, text)).map_err(failed)?;
    let Ok(plain) = compile(&project, &Setup { no_symmetry: true, ..Setup::default() }, &limits) else {
        note("refused");
        return Ok(());
    };
    let truth = Truth::of(&plain, &limits).map_err(failed)?;
    let puzzle = match compile(&project, &Setup::default(), &limits) {
        Err(Failure::Invalid(errors)) if errors[0].code == Code::FalseSymmetry => {
            note("claim refuted");
            return same("a claim that was refuted", truth.is_symmetric(), false);
        }
        compiled => compiled.map_err(failed)?,
    };
    let solutions = truth.solutions();
    let mut searcher = Searcher::new(&puzzle, &limits);
    searcher.keeps_steps = true;
    let outcome = searcher.solve(&puzzle, Effort::Optimal).map_err(failed)?;
    let finding = outcome.finding.as_ref().ok_or("no finding")?;
    if let Some(conflict) = &finding.conflict {
        note("conflict");
        let can_hold = |conditions: &[usize]| {
            truth.marked.iter().any(|(_, marks)| conditions.iter().all(|it| !marks.broken.contains(it)))
        };
        same("a conflict", can_hold(conflict), false)?;
        return same(
            "a spare condition",
            conflict.iter().copied().combinations(conflict.len() - 1).all(|rest| can_hold(&rest)),
            true,
        );
    }
    note(if truth.best.is_some() { "optimum" } else { "solved" });
    same("best", (finding.best, finding.bound), (truth.best, truth.best))?;
    same("unique", finding.second.as_ref().map(Option::is_none), Some(solutions.len() == 1))?;
    truth.check_deductions(&finding.deductions, &solutions)?;
    finding.deductions.iter().for_each(|_| note("deduction"));
    let Verdict::Solved { solution, .. } = &outcome.answer.verdict else { return Err("no solution".into()) };
    let verified = puzzle.verify(&sources.add("answer", None, &solution.text), &limits).map_err(failed)?;
    same("verify", verified.is_valid(), true)?;

    let mut listed = Vec::new();
    let mut keep = |outcome: Outcome| {
        listed.extend(outcome.finding.and_then(|finding| finding.solution).map(|state| truth.visible(&state)));
        ControlFlow::Continue(())
    };
    searcher.list(&puzzle, false, &mut keep).map_err(failed)?;
    same("the list", listed.into_iter().sorted().collect_vec(), solutions.iter().cloned().collect_vec())?;
    let is_proved = !puzzle.symmetries.generators.is_empty();
    let counts = searcher.count(&puzzle, is_proved).map_err(failed)?.counts.ok_or("no counts")?;
    same("solutions", counts.solutions, Count::Finite(solutions.len().into()))?;
    if is_proved {
        same("a claim that was proved", truth.is_symmetric(), true)?;
    }
    if is_proved && !text.contains("start") {
        let orbit =
            |state: &State| std::iter::successors(Some(state.clone()), |state| Some(truth.image(state))).take(6).min();
        let orbits = solutions.iter().map(orbit).unique().count();
        (orbits < solutions.len()).then(|| note("fewer distinct"));
        same("distinct", counts.distinct, Some(Count::Finite(orbits.into())))?;
    }
    Solver::new(&puzzle.rules, &limits).export().map(drop).map_err(failed)
}

impl<'p> Truth<'p> {
    fn of(puzzle: &'p Puzzle, limits: &Limits) -> Result<Self, Failure> {
        let mut marker = Marker::new(&puzzle.program, limits);
        let states =
            puzzle.program.layout.places.iter().map(|place| 0..place.domain.len() as u16).multi_cartesian_product();
        let marked: Vec<_> = states.map(|state| marker.mark(&state).map(|marks| (state, marks))).try_collect()?;
        let sign = if puzzle.program.project.objective.as_ref().is_some_and(|it| it.is_maximum) { -1 } else { 1 };
        let best = marked
            .iter()
            .filter(|it| it.1.broken.is_empty())
            .filter_map(|it| it.1.objective)
            .min_by_key(|value| sign * value);
        Ok(Self { puzzle, marked, best })
    }

    /// With the helpers at their first values.
    fn visible(&self, state: &[u16]) -> State {
        let mut visible = vec![0; state.len()];
        self.puzzle.program.layout.visible_places().for_each(|place| visible[place as usize] = state[place as usize]);
        visible
    }

    fn solutions(&self) -> BTreeSet<State> {
        let solutions = self.marked.iter().filter(|(_, marks)| marks.broken.is_empty() && marks.objective == self.best);
        solutions.map(|(state, _)| self.visible(state)).collect()
    }

    fn image(&self, state: &[u16]) -> State {
        let program = &self.puzzle.program;
        Interpreter::new(program).image(state, &program.symmetries[0]).expect("it only moves values")
    }

    /// Whether the symmetry maps each solution of the rules to one with the same objective.
    fn is_symmetric(&self) -> bool {
        let is_clue =
            |&condition: &usize| matches!(self.puzzle.program.sheet.conditions[condition], Condition::Clue(_));
        let allowed = self.marked.iter().filter(|(_, marks)| marks.broken.iter().all(is_clue));
        let allowed: BTreeSet<_> = allowed.map(|(state, marks)| (self.visible(state), marks.objective)).collect();
        allowed.iter().all(|(state, objective)| allowed.contains(&(self.image(state), *objective)))
    }

    /// Each follows from its reasons and the deductions before it, needs them all, and has no easier rival.
    fn check_deductions(&self, deductions: &[Deduction], solutions: &BTreeSet<State>) -> Result<(), String> {
        let program = &self.puzzle.program;
        let mut forced = program
            .layout
            .visible_places()
            .filter(|&place| solutions.iter().map(|it| it[place as usize]).all_equal())
            .collect_vec();
        let sign = if program.project.objective.as_ref().is_some_and(|it| it.is_maximum) { -1 } else { 1 };
        let meets = |marks: &Marks, condition: usize| {
            let is_objective = matches!(program.sheet.conditions[condition], Condition::Objective);
            !marks.broken.contains(&condition)
                && (!is_objective || marks.objective.map(|it| sign * it) <= self.best.map(|it| sign * it))
        };
        let solution = solutions.first().ok_or("a solution where there is none")?;
        let mut left = self.marked.iter().collect_vec();
        for Deduction { place, position, because } in deductions {
            let forces = |conditions: &[usize], place: u32| {
                let mut fitting = left.iter().filter(|(_, marks)| conditions.iter().all(|&it| meets(marks, it)));
                fitting.all(|(state, _)| state[place as usize] == solution[place as usize])
            };
            same("a deduction", (forces(because, *place), *position), (true, solution[*place as usize]))?;
            if let Some(fewer) = because.len().checked_sub(1) {
                let mut smaller = (0..program.sheet.conditions.len()).combinations(fewer);
                same("an easier deduction", smaller.any(|set| forced.iter().any(|&other| forces(&set, other))), false)?;
            }
            left.retain(|(state, _)| state[*place as usize] == *position);
            forced.retain(|other| other != place);
        }
        same("places that are forced but not deduced", forced, Vec::new())
    }
}
