//! Asks a backend for solutions. Each is replayed by the interpreter, from its printed text, before it leaves here.

use std::ops::ControlFlow;

use super::apart::Builder;
use super::replay::Checker;
use super::{Puzzle, long_run, usage};
use crate::analysis::warnings;
use crate::diagnostic::{Diagnostic, Failure};
use crate::ir::{Class, Rules, Start, State};
use crate::limits::{Limits, Stop};
use crate::odds::{Fraction, Question};
use crate::picture::Artist;
use crate::reference::verify::{Knowledge, Worth};
use crate::search::cover::apart::{self, Building, Sifted};
use crate::search::cover::{self, Shard};
use crate::search::logic::Finding;
use crate::search::{self, Answer, Backend, Counts, Effort, Estimate, Halt, Problem, Verdict, Witness};
use crate::solution::{Plan, Slide, Strategy, moves_text, strategy_text};

/// What was proved about one start.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub answer: Answer<Solution>,
    pub counts: Option<Counts>,
    pub warnings: Vec<Diagnostic>,
    /// The most that a solution was allowed to cost. Only those count, and `Unsolvable` means that there is none of them.
    pub within: Option<u64>,
    /// Unless the question was the worst case. The costs in `answer` then claim nothing.
    pub odds: Option<Odds>,
    /// For a logic puzzle. The costs in `answer` are then 0.
    pub finding: Option<Finding>,
    /// Whether only packings that come apart were taken. `counts` are still of all.
    pub is_apart: bool,
    /// With a count of those. The solution is then the hardest.
    pub sifted: Option<Sifted>,
}

/// What was proved against fair chance.
#[derive(Clone, Debug)]
pub struct Odds {
    pub question: Question,
    /// The best value that is not ruled out.
    pub bound: Fraction,
    /// That of the solution, by the interpreter.
    pub worth: Option<Worth>,
}

/// What a search found, before the interpreter has seen it.
pub(super) struct Found {
    pub answer: Answer<Solution>,
    pub estimate: Estimate,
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
    /// For a packing of cubes, whose moves are then in building order.
    pub building: Option<Building<Vec<Slide>>>,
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
    /// Whether a packing must come apart.
    pub is_apart: bool,
}

impl Outcome {
    pub fn cost(&self) -> Option<u64> {
        if let Verdict::Solved { cost, .. } = self.answer.verdict { Some(cost) } else { None }
    }

    pub fn is_optimal(&self) -> bool {
        match &self.odds {
            Some(Odds { bound, worth, .. }) => {
                worth.as_ref().is_some_and(|worth| worth.is_exact && worth.value == *bound)
            }
            None => {
                self.cost() == Some(self.answer.lower_bound)
                    && self.finding.as_ref().is_none_or(|it| it.best == it.bound)
            }
        }
    }

    /// The most rules and clues that one deduction needs, if there are any deductions.
    pub fn difficulty(&self) -> Option<usize> {
        self.finding.as_ref()?.deductions.iter().map(|deduction| deduction.because.len()).max()
    }

    pub fn is_unsolvable(&self) -> bool {
        matches!(self.answer.verdict, Verdict::Unsolvable { .. })
    }
}

impl From<Answer<Solution>> for Outcome {
    fn from(answer: Answer<Solution>) -> Self {
        Self {
            answer,
            counts: None,
            warnings: Vec::new(),
            within: None,
            odds: None,
            finding: None,
            is_apart: false,
            sifted: None,
        }
    }
}

impl<'a> Searcher<'a> {
    pub fn new(puzzle: &'a Puzzle, limits: &'a Limits) -> Self {
        let problem = Problem { rules: &puzzle.rules, symmetries: &puzzle.symmetries, limits };
        Self { problem, backends: Vec::new(), keeps_steps: false, within: None, is_apart: false }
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
        if self.is_apart {
            let found = apart::find(self.problem, puzzle.start(), effort, &puzzle.workshop()?);
            return self.checked(puzzle, found.map(|answer| answer.map(cover::witness)));
        }
        if puzzle.is_logic() {
            return self.solve_logic(puzzle, effort);
        }
        let found = match &puzzle.opening {
            Some(opening) => self.search_after(puzzle, opening, effort),
            None => self.search(puzzle, &puzzle.starts, 0, effort),
        };
        let found = match found {
            Err(Failure::Stopped(stop)) => Found::from(Answer { stopped: Some(stop), ..Answer::default() }),
            found => found?,
        };
        self.replayed(puzzle, found)
    }

    /// The most that a play may cost.
    pub(super) fn ceiling(&self, puzzle: &Puzzle) -> Option<u64> {
        puzzle.question.within().or(self.within)
    }

    /// Answers the puzzle's question from these starts, which play has come to at this cost.
    pub(super) fn search(
        &mut self,
        puzzle: &Puzzle,
        starts: &[Start],
        spent: u64,
        effort: Effort,
    ) -> Result<Found, Failure> {
        let ceiling = self.ceiling(puzzle).map(|most| most.saturating_sub(spent));
        let question = puzzle.question.after(spent);
        let builder = Builder::new(puzzle, starts, false, self.problem.limits);
        let backend = self.backend(puzzle.backend);
        if let Some(weigher) = backend.weigher().filter(|_| puzzle.is_hidden() && question != Question::Worst) {
            let (answer, estimate) = weigher.weigh(starts, question, effort).map_err(|halt| puzzle.failure(halt))?;
            return Ok(Found { answer: builder.write(answer)?, estimate });
        }
        let answer = match ceiling {
            Some(most) => backend.solve_within(starts, effort, most),
            None => backend.solve(starts, effort),
        };
        let mut found = Found::from(builder.write(answer.map_err(|halt| puzzle.failure(halt))?)?);
        // With nothing hidden, any solution is sure to win.
        if question.is_chance() {
            found.estimate.floor = Fraction::ZERO;
            found.estimate.loss = found.estimate.loss.map(|_| Fraction::ZERO);
        }
        Ok(found)
    }

    /// A count that a limit stops has no `counts`.
    pub fn count(&mut self, puzzle: &Puzzle, distinct: bool) -> Result<Outcome, Failure> {
        if self.is_apart {
            return Ok(long_run::count(puzzle, self, true, Shard::WHOLE, None)?.0);
        }
        puzzle.check_countable(distinct)?;
        if puzzle.is_logic() {
            return self.count_logic(puzzle, distinct);
        }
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
        let workshop = self.is_apart.then(|| puzzle.workshop()).transpose()?;
        puzzle.check_countable(distinct)?;
        if puzzle.is_logic() {
            return self.list_logic(puzzle, distinct, sink);
        }
        let mut checker = Checker::new(puzzle, self);
        let Self { problem, within, is_apart, keeps_steps, .. } = *self;
        let mut builder = Builder::new(puzzle, &puzzle.starts, is_apart, problem.limits);
        if !is_apart && !keeps_steps {
            builder = builder.without_order();
        }
        let mut failure = None;
        let counter = self.backend(puzzle.backend).counter().expect("the puzzle is countable");
        let mut pass_on = |answer| {
            failure = match builder.write(answer).and_then(|answer| checker.check_answer(answer)) {
                Ok(Answer { verdict: Verdict::Unknown, stopped: Some(stop), .. }) => Some(stop.into()),
                Ok(answer) => return sink(Outcome { within, is_apart, ..answer.into() }),
                Err(found) => Some(found),
            };
            ControlFlow::Break(())
        };
        let start = puzzle.start();
        let ended = match (&workshop, within) {
            (Some(workshop), _) => {
                apart::list(problem, start, distinct, workshop, &mut |answer| pass_on(answer.map(cover::witness)))
                    .map(|ended| ended.map(|answer| answer.map(cover::witness)))
            }
            (None, Some(most)) => counter.list_within(start, distinct, most, &mut pass_on),
            (None, None) => counter.list(start, distinct, &mut pass_on),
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
        match answer {
            Ok(answer) => {
                let builder = Builder::new(puzzle, &puzzle.starts, self.is_apart, self.problem.limits);
                self.replayed(puzzle, builder.write(answer)?.into())
            }
            Err(Halt::Stopped(stop)) => Ok(self.unknown(stop)),
            Err(halt) => Err(puzzle.failure(halt)),
        }
    }

    fn replayed(&self, puzzle: &Puzzle, Found { mut answer, estimate }: Found) -> Result<Outcome, Failure> {
        let question = puzzle.question;
        let mut worth = None;
        if let Verdict::Solved { solution, cost } = &mut answer.verdict {
            let mut checker = Checker::new(puzzle, self);
            let checked = match question {
                Question::Worst => checker.check(solution, answer.lower_bound, cost),
                _ => checker.weigh(solution, question, &estimate).map(|weighed| worth = Some(weighed)),
            };
            match checked {
                Err(Failure::Stopped(stop)) => {
                    answer.verdict = Verdict::Unknown;
                    answer.stopped.get_or_insert(stop);
                }
                checked => checked?,
            }
        }
        let odds =
            (question != Question::Worst).then(|| Odds { question, bound: question.figure(&estimate.floor), worth });
        let mut outcome = Outcome { within: self.ceiling(puzzle), odds, is_apart: self.is_apart, ..answer.into() };
        if outcome.is_unsolvable() && outcome.within.is_none() && puzzle.opening.is_none() {
            outcome.warnings.extend(warnings::never_observed(&puzzle.rules, &puzzle.starts));
        }
        Ok(outcome)
    }
}

impl From<Answer<Solution>> for Found {
    fn from(answer: Answer<Solution>) -> Self {
        let loss = if let Verdict::Solved { cost, .. } = answer.verdict { Some(cost.into()) } else { None };
        Self { estimate: Estimate { floor: answer.lower_bound.into(), loss, is_exact: true }, answer }
    }
}

impl Solution {
    pub(super) fn of(witness: Witness, rules: &Rules) -> Self {
        match witness {
            Witness::Turns(turns) => Self::of_moves(turns.iter().map(|turn| rules.turn_text(turn)).collect()),
            Witness::Strategy(strategy) => Self::of_strategy(strategy),
        }
    }

    pub(super) fn of_strategy(strategy: Strategy) -> Self {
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

    pub(super) fn of_moves(moves: Vec<String>) -> Self {
        Self { text: format!("Moves:\n{}", moves_text(&moves)), moves: Some(moves), ..Self::default() }
    }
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
