//! What the solver adds to a game: a plan to follow, the best answer to a `choose`, and the way that a move goes.

use std::sync::Arc;
use std::time::Duration;

use super::refusal;
use crate::diagnostic::Failure;
use crate::driver::referee::{Continuation, Record};
use crate::driver::{Lookahead, Loss, Outcome, Puzzle, Searcher};
use crate::ir::Start;
use crate::limits::{Limits, Stop};
use crate::meaning::Value;
use crate::odds::{Number, Question};
use crate::output::counted;
use crate::reference::Event;
use crate::search::{Effort, Verdict};
use crate::solution::{Plan, Strategy, asked};

/// How long the adversary may think before it settles for the worst that it has found.
const PATIENCE: Duration = Duration::from_secs(2);

/// A solution from some earlier position, for as long as play keeps to it.
#[derive(Clone)]
pub struct Guide {
    strategy: Arc<Strategy>,
    plan: Plan,
    is_list: bool,
    is_optimal: bool,
    question: Question,
}

impl Guide {
    pub fn find(puzzle: &Puzzle, record: &Record, now: &Continuation, limits: &Limits) -> Result<Self, Failure> {
        let outcome = solve(puzzle, record, now, limits)?;
        let is_optimal = outcome.is_optimal();
        let question = puzzle.question;
        let stopped = outcome.answer.stopped;
        match outcome.answer.verdict {
            _ if stopped == Some(Stop::Interrupted) => Err(Stop::Interrupted.into()),
            Verdict::Solved { solution, .. } => {
                let is_list = solution.strategy.is_none();
                let strategy = match solution.strategy {
                    Some(strategy) => strategy,
                    None => puzzle.verifier(limits.clone()).read_own(&solution.text)?.strategy,
                };
                Ok(Self { plan: strategy.start.clone(), strategy: Arc::new(strategy), is_list, is_optimal, question })
            }
            Verdict::Unsolvable { .. } if question.is_chance() => Err(refusal("no chance of winning is left")),
            Verdict::Unsolvable { .. } if puzzle.is_hidden() => Err(refusal("no strategy is sure to win from here")),
            Verdict::Unsolvable { .. } => Err(refusal("there is no solution from here")),
            Verdict::Unknown => Err(stopped.map_or_else(|| refusal("no solution was found"), Failure::from)),
        }
    }

    /// The next move, and how far the end is.
    pub fn next_move(&self) -> Option<(String, String)> {
        let Some(Plan::Go(at)) = self.past_silence(&[""]) else { return None };
        let step = &self.strategy.steps[*at];
        let (aim, doubt) = match (self.question, step.left) {
            _ if self.is_list => (format!("{} to go", counted(self.strategy.steps.len() - at, "move")), "the fewest"),
            (Question::Worst, Some(left)) => (format!("at most {left} to go"), "the fewest"),
            (Question::Chance { .. }, _) => ("for the best chance".into(), "the very best"),
            _ => ("for the least cost on average".into(), "the very least"),
        };
        Some((step.action.clone(), if self.is_optimal { aim } else { format!("{aim}, perhaps not {doubt}") }))
    }

    pub fn next_choice(&self, site: u32) -> Option<&str> {
        if let Plan::Choose { value, .. } = self.past_silence(&[&asked(site), ""])? { Some(value) } else { None }
    }

    pub fn after_move(&self, text: &str) -> Option<Self> {
        let Some(Plan::Go(at)) = self.past_silence(&[""]) else { return None };
        let step = &self.strategy.steps[*at];
        (step.action == text).then(|| self.at(&step.then))
    }

    pub fn after(&self, event: &Event) -> Option<Self> {
        match (event, &self.plan) {
            (Event::Saw(seen), Plan::See { .. }) => self.plan.branch(&[seen]).map(|plan| self.at(plan)),
            (Event::Chose { site, value }, _) => match self.past_silence(&[&asked(*site), ""])? {
                Plan::Choose { value: planned, then } if *planned == value.to_string() => Some(self.at(then)),
                _ => None,
            },
            _ => Some(self.clone()),
        }
    }

    fn at(&self, plan: &Plan) -> Self {
        Self { plan: plan.clone(), strategy: self.strategy.clone(), ..*self }
    }

    /// The plan once it is clear that no observation is coming.
    fn past_silence(&self, silences: &[&str]) -> Option<&Plan> {
        let mut plan = &self.plan;
        while let Plan::See { .. } = plan {
            plan = plan.branch(silences)?;
        }
        Some(plan)
    }
}

fn solve(puzzle: &Puzzle, record: &Record, now: &Continuation, limits: &Limits) -> Result<Outcome, Failure> {
    let starts = now.weighted().into_iter().map(|(state, weight)| Start { weight, ..state.into() }).collect();
    let opening = puzzle.opening.clone().filter(|_| record.call.is_none());
    let puzzle = Puzzle { starts, opening, question: puzzle.question.after(record.spent()), ..puzzle.clone() };
    Searcher::new(&puzzle, limits).solve(&puzzle, Effort::Balanced)
}

/// The way that a move goes, when nobody reports it.
pub fn pick(
    puzzle: &Puzzle,
    record: &Record,
    mut outcomes: Vec<Continuation>,
    limits: &Limits,
) -> Result<Continuation, Stop> {
    if puzzle.question == Question::Worst {
        return worst(puzzle, record, outcomes, limits);
    }
    let weights: Vec<_> = outcomes.iter().map(Continuation::weight).collect();
    let total = weights.iter().cloned().reduce(|a, b| a + b).unwrap_or_default();
    let mut left = fastrand::f64();
    let mut rests = weights.iter().map(|weight| {
        left -= f64::of(&(weight / &total));
        left
    });
    Ok(outcomes.swap_remove(rests.position(|left| left < 0.0).unwrap_or(0)))
}

/// The outcome that costs the player most, and of those the one that leaves the most states possible.
fn worst(
    puzzle: &Puzzle,
    record: &Record,
    mut outcomes: Vec<Continuation>,
    limits: &Limits,
) -> Result<Continuation, Stop> {
    outcomes.sort_by_key(|outcome| (outcome.is_won(), std::cmp::Reverse(outcome.states.len())));
    outcomes.truncate(outcomes.iter().filter(|outcome| !outcome.is_won()).count().max(1));
    let hurried = limits.with_time(Some(PATIENCE));
    let mut searcher = Searcher::new(puzzle, &hurried);
    let mut lookahead = Lookahead::new(puzzle, &mut searcher);
    let mut worst = 0;
    let mut highest = None;
    for (at, outcome) in outcomes.iter().enumerate().filter(|_| outcomes.len() > 1) {
        match lookahead.best(&record.with(outcome.seen.iter().cloned().map(Event::Saw)), outcome) {
            Ok((loss, _)) if highest.as_ref().is_none_or(|highest| loss > *highest) => {
                worst = at;
                highest = Some(loss);
            }
            Ok(_) => {}
            Err(Failure::Stopped(Stop::Interrupted)) => return Err(Stop::Interrupted),
            Err(_) => break,
        }
    }
    Ok(outcomes.swap_remove(worst))
}

/// The best answer, unless all lose. `record` includes what the outcome showed.
pub fn best(
    puzzle: &Puzzle,
    record: &Record,
    outcome: &Continuation,
    limits: &Limits,
) -> Result<Option<Value>, Failure> {
    let (loss, answer) = Lookahead::new(puzzle, &mut Searcher::new(puzzle, limits)).best(record, outcome)?;
    Ok(answer.filter(|_| loss != Loss::Infinite))
}
