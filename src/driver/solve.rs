//! Asks a backend for solutions. Each is replayed by the interpreter, from its printed text, before it leaves here.

use std::ops::ControlFlow;

use super::{Puzzle, usage};
use crate::analysis::warnings;
use crate::diagnostic::{Code, Diagnostic, Failure};
use crate::ir::{Class, Rules, State};
use crate::limits::{Limits, Stop};
use crate::picture::Artist;
use crate::reference::verify::{Judgement, Knowledge, Verifier};
use crate::search::{self, Answer, Backend, Counts, Effort, Halt, Problem, Verdict, Witness};
use crate::solution::{Plan, Strategy, moves_text, strategy_text};

/// What was proved about one start.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub answer: Answer<Solution>,
    pub counts: Option<Counts>,
    pub warnings: Vec<Diagnostic>,
    /// The most that a solution was allowed to cost. Only those count, and `Unsolvable` means that there is none of them.
    pub within: Option<u64>,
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
    /// Those that have been asked for.
    backends: Vec<(Class, Box<dyn Backend + 'a>)>,
    /// Whether solutions come with all their states.
    pub keeps_steps: bool,
    /// The most that a solution may cost.
    pub within: Option<u64>,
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
}

impl From<Answer<Solution>> for Outcome {
    fn from(answer: Answer<Solution>) -> Self {
        Self { answer, counts: None, warnings: Vec::new(), within: None }
    }
}

impl<'a> Searcher<'a> {
    pub fn new(puzzle: &'a Puzzle, limits: &'a Limits) -> Self {
        let problem = Problem { rules: &puzzle.rules, symmetries: &puzzle.symmetries, limits };
        Self { problem, backends: Vec::new(), keeps_steps: false, within: None }
    }

    pub(super) fn backend(&mut self, class: Class) -> &mut (dyn Backend + 'a) {
        let known = self.backends.iter().position(|(other, _)| *other == class);
        let number = known.unwrap_or_else(|| {
            self.backends.push((class, search::backend(class, self.problem)));
            self.backends.len() - 1
        });
        &mut *self.backends[number].1
    }

    /// Draws what was found, even if a limit has struck since. A slow `show` is given up in time to print the answer.
    pub fn artist<'p>(&self, puzzle: &'p Puzzle) -> Artist<'p> {
        Artist::new(&puzzle.program, &self.problem.limits.with_grace(super::GRACE / 2))
    }

    pub fn solve(&mut self, puzzle: &Puzzle, effort: Effort) -> Result<Outcome, Failure> {
        let answer = match self.within {
            Some(most) => self.backend(puzzle.backend).solve_within(&puzzle.starts, effort, most),
            None => self.backend(puzzle.backend).solve(&puzzle.starts, effort),
        };
        self.checked(puzzle, answer)
    }

    /// A count that a limit stops has no `counts`.
    pub fn count(&mut self, puzzle: &Puzzle, distinct: bool) -> Result<Outcome, Failure> {
        puzzle.check_countable(distinct)?;
        let within = self.within;
        let counter = self.backend(puzzle.backend).counter().expect("the puzzle is countable");
        let counted = match within {
            Some(most) => counter.count_within(puzzle.start(), distinct, most),
            None => counter.count(puzzle.start(), distinct),
        };
        self.counted(puzzle, counted)
    }

    /// Checks the solution that came with a count.
    pub(super) fn counted(
        &self,
        puzzle: &Puzzle,
        counted: Result<(Answer<Witness>, Option<Counts>), Halt>,
    ) -> Result<Outcome, Failure> {
        let counts = counted.as_ref().ok().and_then(|(_, counts)| counts.clone());
        Ok(Outcome { counts, ..self.checked(puzzle, counted.map(|(answer, _)| answer))? })
    }

    /// Gives `sink` each solution, until it breaks. If there is none, or a limit ends the list, the result says so.
    pub fn list(
        &mut self,
        puzzle: &Puzzle,
        distinct: bool,
        sink: &mut dyn FnMut(Outcome) -> ControlFlow<()>,
    ) -> Result<Option<Outcome>, Failure> {
        puzzle.check_countable(distinct)?;
        let mut checker = Checker::new(puzzle, self);
        let mut failure = None;
        let within = self.within;
        let counter = self.backend(puzzle.backend).counter().expect("the puzzle is countable");
        let mut pass_on = |answer| match checker.check_answer(puzzle, answer) {
            Ok(answer) => sink(Outcome { within, ..answer.into() }),
            Err(found) => {
                failure = Some(found);
                ControlFlow::Break(())
            }
        };
        let ended = match within {
            Some(most) => counter.list_within(puzzle.start(), distinct, most, &mut pass_on),
            None => counter.list(puzzle.start(), distinct, &mut pass_on),
        };
        match failure {
            Some(Failure::Stopped(stop)) => Ok(Some(self.unknown(stop))),
            Some(failure) => Err(failure),
            None => ended.transpose().map(|answer| self.checked(puzzle, answer)).transpose(),
        }
    }

    fn unknown(&self, stop: Stop) -> Outcome {
        Outcome { within: self.within, ..Answer { stopped: Some(stop), ..Answer::default() }.into() }
    }

    pub(super) fn checked(&self, puzzle: &Puzzle, answer: Result<Answer<Witness>, Halt>) -> Result<Outcome, Failure> {
        let answer = match answer {
            Ok(answer) => answer,
            Err(Halt::Stopped(stop)) => return Ok(self.unknown(stop)),
            Err(halt) => return Err(puzzle.failure(halt)),
        };
        let Answer { lower_bound, stopped, nodes, .. } = answer;
        let methods = answer.methods.clone();
        let mut outcome = Outcome::from(match Checker::new(puzzle, self).check_answer(puzzle, answer) {
            Err(Failure::Stopped(stop)) => {
                Answer { lower_bound, stopped: stopped.or(Some(stop)), nodes, methods, verdict: Verdict::Unknown }
            }
            checked => checked?,
        });
        outcome.within = self.within;
        if outcome.is_unsolvable() && self.within.is_none() {
            outcome.warnings.extend(warnings::never_observed(&puzzle.rules, &puzzle.starts));
        }
        Ok(outcome)
    }
}

impl Solution {
    fn of(witness: Witness, rules: &Rules) -> Self {
        match witness {
            Witness::Turns(turns) => Self::of_moves(turns.iter().map(|turn| rules.turn_text(turn)).collect()),
            Witness::Strategy(strategy) => Self::of_strategy(strategy),
        }
    }

    fn of_strategy(strategy: Strategy) -> Self {
        let mut has_answer = false;
        for plan in strategy.steps.iter().map(|step| &step.then).chain([&strategy.start]) {
            plan.for_each_end(&mut |end| has_answer |= matches!(end, Plan::Done { answer: Some(_) }));
        }
        let solution = match strategy.as_moves() {
            Some(moves) if !has_answer => Self::of_moves(moves),
            moves => Self { text: format!("Strategy:\n{}", strategy_text(&strategy)), moves, ..Self::default() },
        };
        Self { strategy: Some(strategy), ..solution }
    }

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

    fn check_answer(&mut self, puzzle: &Puzzle, answer: Answer<Witness>) -> Result<Answer<Solution>, Failure> {
        let mut answer = answer.map(|witness| Solution::of(witness, &puzzle.rules));
        if let Verdict::Solved { solution, cost } = answer.verdict {
            answer.verdict = self.check(solution, answer.lower_bound..=cost)?;
        }
        Ok(answer)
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
