//! Asks a backend for solutions. Each is replayed by the interpreter, from its printed text, before it leaves here.

use std::ops::ControlFlow;

use super::{Puzzle, usage};
use crate::analysis::warnings;
use crate::diagnostic::{Code, Diagnostic, Failure};
use crate::ir::{Class, MoveId, State, Turn};
use crate::limits::{Limits, Stop};
use crate::picture::Artist;
use crate::reference::verify::{Judgement, Knowledge, Verifier};
use crate::search::{Answer, Count, Counts, Effort, Halt, Problem, Verdict, belief, cover, path};
use crate::solution::{Plan, Strategy, moves_text, strategy_text};

/// What was proved about one start.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub answer: Answer<Solution>,
    pub counts: Option<Counts>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Default)]
pub struct Solution {
    /// As printed, from its heading on.
    pub text: String,
    /// Unless the strategy branches.
    pub moves: Option<Vec<String>>,
    pub strategy: Option<Strategy>,
    /// Without secrets: the first state, those on the way if steps were asked for, and the last.
    pub states: Vec<State>,
    /// With secrets, if steps were asked for: what is possible as each step begins.
    pub knowledge: Vec<Knowledge>,
}

/// Searches puzzles that have equal rules, so that they share its tables.
pub struct Searcher<'a> {
    pub problem: Problem<'a>,
    pub path: path::Solver<'a>,
    /// Whether solutions come with all their states.
    pub keeps_steps: bool,
}

impl Outcome {
    pub fn cost(&self) -> Option<u64> {
        if let Verdict::Solved { cost, .. } = self.answer.verdict { Some(cost) } else { None }
    }

    pub fn is_optimal(&self) -> bool {
        self.cost() == Some(self.answer.lower_bound)
    }

    pub fn is_unsolvable(&self) -> bool {
        matches!(self.answer.verdict, Verdict::Unsolvable { .. })
    }

    fn unknown(stop: Stop) -> Self {
        Answer { verdict: Verdict::Unknown, lower_bound: 0, stopped: Some(stop), nodes: 0 }.into()
    }
}

impl From<Answer<Solution>> for Outcome {
    fn from(answer: Answer<Solution>) -> Self {
        Self { answer, counts: None, warnings: Vec::new() }
    }
}

impl<'a> Searcher<'a> {
    pub fn new(puzzle: &'a Puzzle, limits: &'a Limits) -> Self {
        let problem = Problem { rules: &puzzle.rules, symmetries: &puzzle.symmetries, limits };
        Self { problem, path: path::Solver::new(problem), keeps_steps: false }
    }

    /// Draws what was found, even if a limit has struck since. A slow `show` is given up in time to print the answer.
    pub fn artist<'p>(&self, puzzle: &'p Puzzle) -> Artist<'p> {
        Artist::new(&puzzle.program, &self.problem.limits.with_grace(super::GRACE / 2))
    }

    pub fn solve(&mut self, puzzle: &Puzzle, effort: Effort) -> Result<Outcome, Failure> {
        let mut outcome = match puzzle.backend {
            Class::Belief => self.checked(puzzle, belief::solve(self.problem, &puzzle.starts, effort))?,
            Class::Cover => self.checked(puzzle, cover::solve(self.problem, puzzle.start(), effort))?,
            Class::Path => {
                let answer = self.path.solve(puzzle.start(), effort);
                self.checked(puzzle, answer)?
            }
        };
        if outcome.is_unsolvable() {
            outcome.warnings.extend(warnings::never_observed(&puzzle.rules, &puzzle.starts));
        }
        Ok(outcome)
    }

    /// A count that a limit stops has no `counts`.
    pub fn count(&mut self, puzzle: &Puzzle, distinct: bool) -> Result<Outcome, Failure> {
        puzzle.check_countable(distinct)?;
        if puzzle.backend == Class::Cover {
            return self.counted(puzzle, cover::count(self.problem, puzzle.start(), distinct));
        }
        let mut outcome = self.solve(puzzle, Effort::Optimal)?;
        if outcome.is_unsolvable() {
            let none = || Count::Finite(0u32.into());
            outcome.counts = Some(Counts { solutions: none(), distinct: distinct.then(none) });
        } else if outcome.is_optimal() {
            match self.path.count(puzzle.start(), distinct) {
                Ok(counts) => outcome.counts = Some(counts),
                Err(Halt::Stopped(stop)) => outcome.answer.stopped = Some(stop),
                Err(halt) => return Err(puzzle.failure(halt)),
            }
        }
        Ok(outcome)
    }

    /// Checks the solution that came with a count of covers.
    pub fn counted(&self, puzzle: &Puzzle, counted: Result<cover::Counted, Halt>) -> Result<Outcome, Failure> {
        let counts = counted.as_ref().ok().map(|counted| counted.counts.clone());
        Ok(Outcome { counts, ..self.checked(puzzle, counted.map(|counted| counted.answer))? })
    }

    /// Gives `sink` each solution. If there is none, or a limit ends the list, the result says so.
    pub fn list(
        &mut self,
        puzzle: &Puzzle,
        distinct: bool,
        sink: &mut dyn FnMut(Outcome),
    ) -> Result<Option<Outcome>, Failure> {
        puzzle.check_countable(distinct)?;
        let mut least = None;
        if puzzle.backend == Class::Cover {
            let first = self.solve(puzzle, Effort::Quick)?;
            if first.cost().is_none() {
                return Ok(Some(first));
            }
            least = Some(first.answer.lower_bound);
        }
        let mut checker = Checker::new(puzzle, self);
        let (mut failure, mut is_empty) = (None, true);
        let mut pass_on = |moves: Vec<String>, cost: u64| {
            let checked = checker.check(Solution::of_moves(moves), cost..=cost).map_err(|found| failure = Some(found));
            let Ok(verdict) = checked else { return ControlFlow::Break(()) };
            is_empty = false;
            sink(Answer { verdict, lower_bound: least.unwrap_or(cost), stopped: None, nodes: 0 }.into());
            ControlFlow::Continue(())
        };
        let rules = &puzzle.rules;
        let ended = match puzzle.backend {
            Class::Cover => cover::list(self.problem, puzzle.start(), distinct, &mut |moves| {
                let actions = moves.iter().map(|&action| &rules.moves[action as usize]);
                pass_on(
                    actions.clone().map(|action| action.name.clone()).collect(),
                    actions.map(|action| action.cost).sum(),
                )
            }),
            _ => self.path.list(puzzle.start(), distinct, &mut |turns, cost| {
                pass_on(turns.iter().map(|turn| rules.turn_text(turn)).collect(), cost)
            }),
        };
        match (failure, ended) {
            (Some(Failure::Stopped(stop)), _) | (None, Err(Halt::Stopped(stop))) => Ok(Some(Outcome::unknown(stop))),
            (Some(failure), _) => Err(failure),
            (None, Err(halt)) => Err(puzzle.failure(halt)),
            (None, Ok(())) => is_empty.then(|| self.solve(puzzle, Effort::Optimal)).transpose(),
        }
    }

    fn checked(&self, puzzle: &Puzzle, answer: Result<Answer<impl Found>, Halt>) -> Result<Outcome, Failure> {
        let Answer { verdict, lower_bound, mut stopped, nodes } = match answer {
            Ok(answer) => answer,
            Err(Halt::Stopped(stop)) => return Ok(Outcome::unknown(stop)),
            Err(halt) => return Err(puzzle.failure(halt)),
        };
        let verdict = match verdict {
            Verdict::Solved { solution, cost } => {
                match Checker::new(puzzle, self).check(solution.written(puzzle), lower_bound..=cost) {
                    Err(Failure::Stopped(stop)) => {
                        stopped = stopped.or(Some(stop));
                        Verdict::Unknown
                    }
                    checked => checked?,
                }
            }
            Verdict::Unsolvable { reason } => Verdict::Unsolvable { reason },
            Verdict::Unknown => Verdict::Unknown,
        };
        Ok(Answer { verdict, lower_bound, stopped, nodes }.into())
    }
}

/// A solution in the form in which a backend gives it.
trait Found {
    fn written(self, puzzle: &Puzzle) -> Solution;
}

impl Found for Vec<Turn> {
    fn written(self, puzzle: &Puzzle) -> Solution {
        Solution::of_moves(self.iter().map(|turn| puzzle.rules.turn_text(turn)).collect())
    }
}

impl Found for Vec<MoveId> {
    fn written(self, puzzle: &Puzzle) -> Solution {
        self.into_iter().map(Turn::from).collect::<Vec<Turn>>().written(puzzle)
    }
}

impl Found for Strategy {
    fn written(self, _: &Puzzle) -> Solution {
        let mut has_answer = false;
        for plan in self.steps.iter().map(|step| &step.then).chain([&self.start]) {
            plan.for_each_end(&mut |end| has_answer |= matches!(end, Plan::Done { answer: Some(_) }));
        }
        let solution = match self.as_moves() {
            Some(moves) if !has_answer => Solution::of_moves(moves),
            moves => Solution { text: format!("Strategy:\n{}", strategy_text(&self)), moves, ..Solution::default() },
        };
        Solution { strategy: Some(self), ..solution }
    }
}

impl Solution {
    fn of_moves(moves: Vec<String>) -> Self {
        Self { text: format!("Moves:\n{}", moves_text(&moves)), moves: Some(moves), ..Self::default() }
    }
}

struct Checker<'a> {
    verifier: Verifier<'a>,
    is_open: bool,
    keeps_steps: bool,
}

impl<'a> Checker<'a> {
    fn new(puzzle: &'a Puzzle, searcher: &Searcher<'_>) -> Self {
        let verifier = puzzle.verifier(searcher.problem.limits.with_grace(super::GRACE));
        Self { verifier, is_open: puzzle.rules.class != Class::Belief, keeps_steps: searcher.keeps_steps }
    }

    /// The cost is the interpreter's, which must lie between the search's lower bound and its own figure.
    fn check(
        &mut self,
        mut solution: Solution,
        claimed: std::ops::RangeInclusive<u64>,
    ) -> Result<Verdict<Solution>, Failure> {
        let written = self.verifier.read_own(&solution.text).map_err(|mistake| wrong_answer(&mistake.message))?;
        let judgement = match (self.is_open && written.is_list, self.keeps_steps) {
            (true, all) => self.verifier.replay(&written, all, &mut solution.states),
            (false, true) => self.verifier.judge_and_recall(&written, &mut solution.knowledge),
            (false, false) => self.verifier.judge(&written),
        };
        match judgement? {
            Judgement::Valid { cost } if claimed.contains(&cost) => Ok(Verdict::Solved { solution, cost }),
            Judgement::Valid { cost } => {
                Err(wrong_answer(&format!("it costs {cost}, not {} to {}", claimed.start(), claimed.end())).into())
            }
            Judgement::Invalid(defeat) => Err(wrong_answer(&defeat.fault).into()),
        }
    }
}

fn wrong_answer(cause: &str) -> Diagnostic {
    Diagnostic::new(Code::Internal, "the search found a solution that the interpreter does not accept")
        .note(cause)
        .help("this is a fault in puzc, not in the puzzle; `--no-symmetry` or another `--backend` may avoid it")
}

impl Puzzle {
    pub(super) fn check_countable(&self, distinct: bool) -> Result<(), Diagnostic> {
        let class = self.rules.class;
        if class == Class::Belief {
            let refusal = usage("strategies are not counted or listed").help("`puzc explore` counts the beliefs");
            return Err(refusal.maybe_label(self.rules.origins.secret, "with a secret, a solution is a strategy"));
        }
        if self.backend != class {
            return Err(usage(format!("the `{}` backend cannot count this puzzle's solutions", self.backend))
                .note(format!("the puzzle is of the `{class}` class, which fixes what is counted"))
                .help("leave out `--backend`"));
        }
        match self.symmetries.unproved.first().filter(|_| distinct).map(|&claim| &self.rules.claims[claim]) {
            Some(claim) => Err(usage("`distinct` needs every symmetry to be proved")
                .label(claim.span, "this could be neither proved nor refuted")
                .help("remove it, or give `--no-symmetry`")),
            None => Ok(()),
        }
    }
}
