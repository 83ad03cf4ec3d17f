//! Solves, counts and lists.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::needs_moves;
use crate::diagnostic::{Code, Diagnostic, Failure};
use crate::driver::replay::wrong_answer;
use crate::driver::{GRACE, Outcome, Puzzle, Searcher, Solution, usage};
use crate::ir::{Relabelling, State};
use crate::limits::Limits;
use crate::meaning::logic::Reason;
use crate::reference::verify::Marker;
use crate::search::logic::{Finding, Reach, Solver};
use crate::search::{Answer, Count, Counts, Effort, Verdict};
use crate::solution::SOLUTION_HEADING;

/// A message points at no more lines than this, and names no more conditions at each.
const MOST_LABELS: usize = 12;
const MOST_NAMED: usize = 4;

impl Searcher<'_> {
    pub(in crate::driver) fn solve_logic(&self, puzzle: &Puzzle, effort: Effort) -> Result<Outcome, Failure> {
        let reach = if self.keeps_steps { Reach::ALL } else { Reach::NONE };
        puzzle.outcome(self.solver(puzzle)?.solve(effort, reach)?, self.problem.limits)
    }

    pub(in crate::driver) fn count_logic(&self, puzzle: &Puzzle, distinct: bool) -> Result<Outcome, Failure> {
        let group = self.group(puzzle)?;
        let (finding, tally) = self.solver(puzzle)?.count(group.as_deref().unwrap_or_default())?;
        let counts = tally.map(|tally| Counts {
            solutions: Count::Finite(tally.solutions.into()),
            distinct: (distinct && group.is_some()).then(|| Count::Finite(tally.orbits.into())),
        });
        Ok(Outcome { counts, ..puzzle.outcome(finding, self.problem.limits)? })
    }

    pub(in crate::driver) fn list_logic(
        &self,
        puzzle: &Puzzle,
        distinct: bool,
        sink: &mut dyn FnMut(Outcome) -> ControlFlow<()>,
    ) -> Result<Option<Outcome>, Failure> {
        let limits = self.problem.limits;
        let group = if distinct { self.group(puzzle)?.ok_or_else(too_many_symmetries)? } else { Vec::new() };
        let mut failure = None;
        let mut pass_on = |finding: &Finding, state: State| {
            let outcome = puzzle.outcome(Finding { solution: Some(state), ..finding.clone() }, limits);
            outcome.map_err(|met| failure = Some(met)).map_or(ControlFlow::Break(()), &mut *sink)
        };
        let finding = self.solver(puzzle)?.list(&group, &mut pass_on)?;
        match failure {
            Some(failure) => Err(failure),
            None if finding.stopped.is_none() && finding.conflict.is_none() => Ok(None),
            None => puzzle.outcome(Finding { solution: None, ..finding }, limits).map(Some),
        }
    }

    fn solver<'p>(&'p self, puzzle: &'p Puzzle) -> Result<Solver<'p>, Diagnostic> {
        match self.within {
            Some(_) => Err(needs_moves(&puzzle.program.project, "`--within`").help("bound a value with a `rule`")),
            None => Ok(Solver::new(&puzzle.rules, self.problem.limits)),
        }
    }

    /// Generators of the symmetries that keep the given clues, unless those are too hard to find.
    fn group(&self, puzzle: &Puzzle) -> Result<Option<Vec<Relabelling>>, Failure> {
        let generators = puzzle.symmetries.generators.iter().filter_map(|it| it.relabelling.clone()).collect_vec();
        if generators.is_empty() { Ok(Some(generators)) } else { self.solver(puzzle)?.keeping_clues(&generators) }
    }
}

pub(in crate::driver) fn too_many_symmetries() -> Diagnostic {
    usage("`distinct` needs the symmetries that keep the given clues")
        .note("the declared ones generate too many to try")
        .help("declare only those that the clues have too")
}

impl Puzzle {
    /// Checks each solution in a finding, and puts a contradiction into words.
    pub(in crate::driver) fn outcome(&self, mut finding: Finding, limits: &Limits) -> Result<Outcome, Failure> {
        match self.check_finding(&finding, limits) {
            Err(Failure::Stopped(stop)) => finding = Finding { stopped: Some(stop), ..Finding::default() },
            checked => checked?,
        }
        let mut warnings = Vec::new();
        let verdict = match (&finding.solution, &finding.conflict) {
            (Some(state), _) => {
                let text = format!("{SOLUTION_HEADING}\n{}", self.program.statements(state));
                Verdict::Solved {
                    solution: Solution { text, states: vec![state.clone()], ..Solution::default() },
                    cost: 0,
                }
            }
            (None, Some(conflict)) => {
                let error = contradiction(&self.reasons(conflict), finding.stopped.is_none());
                let reason = error.message.clone();
                warnings.push(error);
                Verdict::Unsolvable { reason }
            }
            (None, None) => Verdict::Unknown,
        };
        let answer = Answer { verdict, stopped: finding.stopped, nodes: finding.nodes, ..Answer::default() };
        Ok(Outcome { warnings, finding: Some(finding), ..answer.into() })
    }

    pub fn reasons(&self, conditions: &[usize]) -> Vec<Reason> {
        conditions.iter().map(|&condition| self.program.reason(condition)).collect()
    }

    pub(in crate::driver) fn check_finding(&self, finding: &Finding, limits: &Limits) -> Result<(), Failure> {
        let mut marker = Marker::new(&self.program, &limits.with_grace(GRACE));
        for state in finding.solution.iter().chain(finding.second.iter().flatten()) {
            let marks = marker.mark(state)?;
            if let Some(&broken) = marks.broken.first() {
                return Err(wrong_answer(&format!("it breaks `{}`", self.program.reason(broken).text)));
            } else if marks.objective != finding.best {
                return Err(wrong_answer("its objective is not what the search found"));
            }
        }
        Ok(())
    }
}

fn contradiction(reasons: &[Reason], is_minimal: bool) -> Diagnostic {
    let clues = reasons.iter().filter(|reason| reason.is_clue).count();
    let some = |count: usize, noun: &str| match count {
        0 => None,
        1 => Some(format!("1 {noun}")),
        _ => Some(format!("{count} {noun}s")),
    };
    let message = match (reasons.len(), clues) {
        (1, 0) => "a rule can never hold".into(),
        (1, _) => "a clue can never hold".into(),
        (all, _) => {
            format!(
                "{} contradict one another",
                [some(all - clues, "rule"), some(clues, "clue")].iter().flatten().join(" and ")
            )
        }
    };
    let mut error = Diagnostic::new(Code::Contradiction, message);
    let lines = reasons.iter().map(|reason| reason.span).unique().collect_vec();
    for &span in lines.iter().take(MOST_LABELS) {
        let mut texts =
            reasons.iter().filter(|reason| reason.span == span).map(|reason| reason.text.clone()).collect_vec();
        if texts.len() > MOST_NAMED {
            let more = texts.drain(MOST_NAMED - 1..).count();
            texts.push(format!("and {more} more"));
        }
        error = error.label(span, texts.join("; "));
    }
    if lines.len() > MOST_LABELS {
        error = error.note(format!("only the first {MOST_LABELS} of {} lines are shown", lines.len()));
    }
    match is_minimal {
        true if reasons.len() > 1 => {
            error.help("without any one of them the others can all hold, so look for the slip among these")
        }
        true if clues == 1 => {
            error.help("check its `where`, and that it can have this value; a digit read from text needs `number`")
        }
        true => error.help("no values of the unknowns meet it, so check it and their domains"),
        false => error.note("a limit struck before those that play no part were left out"),
    }
}
