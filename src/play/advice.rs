//! What the solver adds to a game: a plan to follow, the best answer to a `choose`, and the way that a move goes.

use std::sync::Arc;
use std::time::Duration;

use super::turns::{Position, Turns, Wanted};
use super::{refusal, story};
use crate::diagnostic::Failure;
use crate::driver::referee::{Continuation, Record};
use crate::driver::{Lookahead, Loss, Outcome, Puzzle, Searcher};
use crate::ir::Start;
use crate::limits::{Limits, Stop};
use crate::meaning::Value;
use crate::meaning::board::Grid;
use crate::odds::{Number, Question};
use crate::output::counted;
use crate::reference::Event;
use crate::search::{Effort, Verdict};
use crate::solution::{Plan, Strategy, asked};

/// How long the adversary may think before it settles for the worst that it has found.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long a first hint may take, and the answer to whether the game can still be won.
const FIRST_THOUGHTS: Duration = Duration::from_millis(1500);
const CHECKING: Duration = Duration::from_secs(10);

pub struct Hint {
    /// As it is entered.
    pub text: String,
    pub words: String,
}

impl Turns<'_> {
    /// Nothing if it `is_hurried` and has found nothing yet. With more time, a hurried plan is replaced.
    pub fn hint(&mut self, now: &mut Position, is_hurried: bool) -> Result<Option<Hint>, Failure> {
        let limits = self.referee.limits;
        let limits = &if is_hurried { limits.with_time(Some(FIRST_THOUGHTS)) } else { limits.clone() };
        let hint = match &now.wanted {
            _ if now.outcome.is_won() => return Err(refusal("the puzzle is solved already")),
            Wanted::Choice(_) => self.best_choice(now, limits),
            Wanted::Move => self.best_move(now, is_hurried, limits),
            Wanted::Entry => self.best_entry(now, limits),
            _ => return Err(refusal("only you can say what happened")),
        };
        match hint {
            Err(Failure::Stopped(Stop::Time) | Failure::StoppedCompiling(Stop::Time, _)) if is_hurried => Ok(None),
            hint => hint.map(Some),
        }
    }

    /// Does what the hint says, without replacing a plan that there is.
    pub fn next(&mut self, now: &mut Position) -> Result<Position, Failure> {
        let has_plan = now.guide.as_ref().is_some_and(|guide| guide.next_move().is_some());
        let hint = self.hint(now, has_plan)?.ok_or(Stop::Time)?;
        match now.wanted {
            Wanted::Choice(_) => self.choose(now, &hint.text),
            Wanted::Entry => self.enter_values(now, &hint.text),
            _ => {
                let call = self.notation.playable(&hint.text, None)?;
                self.play(now, call)
            }
        }
    }

    /// Whether the game can still be won, if that is found out in time.
    pub fn can_be_won(&mut self, now: &Position, time: Option<Duration>) -> Result<Option<bool>, Failure> {
        let limits = &self.referee.limits.with_time(time.or(Some(CHECKING)));
        let can = match now.wanted {
            _ if now.outcome.is_won() || now.guide.is_some() && self.puzzle.question == Question::Worst => Ok(true),
            Wanted::Entry => self.clash(now, limits).map(|clash| clash.is_none()),
            Wanted::Choice(_) => best(self.puzzle, &now.record, &now.outcome, limits).map(|choice| choice.is_some()),
            Wanted::Move => solve(self.puzzle, &now.record, &now.outcome, Effort::Quick, limits).and_then(|outcome| {
                let stop = outcome.answer.stopped.unwrap_or(Stop::Time);
                if outcome.is_unsolvable() { Ok(false) } else { outcome.cost().map(|_| true).ok_or(stop.into()) }
            }),
            _ => return Err(refusal("first say what happened")),
        };
        match can {
            Err(Failure::Stopped(stop) | Failure::StoppedCompiling(stop, _)) if stop != Stop::Interrupted => Ok(None),
            can => can.map(Some),
        }
    }

    fn best_move(&mut self, now: &mut Position, is_hurried: bool, limits: &Limits) -> Result<Hint, Failure> {
        if now.guide.as_ref().is_none_or(|guide| guide.next_move().is_none() || guide.was_hurried && !is_hurried) {
            let find = |effort, limits: &Limits| Guide::find(self.puzzle, &now.record, &now.outcome, effort, limits);
            let best = find(
                Effort::Balanced,
                &if is_hurried { limits.with_time(Some(FIRST_THOUGHTS / 3)) } else { limits.clone() },
            );
            now.guide = Some(match best {
                Err(Failure::Stopped(Stop::Time)) if is_hurried => find(Effort::Quick, limits)?,
                best => best?,
            });
        }
        let (text, left) = now.guide.as_ref().and_then(Guide::next_move).ok_or_else(|| refusal("no move is needed"))?;
        let call = self.notation.playable(&text, None)?;
        let words = story::move_words(&self.puzzle.program, &call.action, call.power, &now.outcome.states);
        Ok(Hint { text, words: format!("{words} ({left})") })
    }

    fn best_choice(&mut self, now: &Position, limits: &Limits) -> Result<Hint, Failure> {
        let Wanted::Choice(offers) = &now.wanted else { unreachable!("a choice is wanted") };
        let planned = match (&now.guide, &offers[0].0) {
            (Some(guide), Event::Chose { site, .. }) => guide.next_choice(*site).map(String::from),
            _ => None,
        };
        let text = match planned {
            Some(text) => text,
            None => best(self.puzzle, &now.record, &now.outcome, limits)?
                .ok_or_else(|| refusal("no choice is sure to win from here"))?
                .to_string(),
        };
        let said = offers.iter().find(|offer| offer.0.chosen().is_some_and(|value| value.to_string() == text));
        Ok(Hint { words: said.and_then(|offer| offer.1.clone()).unwrap_or_else(|| text.clone()), text })
    }
}

/// A solution from some earlier position, for as long as play keeps to it.
#[derive(Clone)]
pub struct Guide {
    strategy: Arc<Strategy>,
    plan: Plan,
    is_list: bool,
    is_optimal: bool,
    /// Time ran out on it, so a longer search may do better.
    pub was_hurried: bool,
    question: Question,
}

impl Guide {
    fn find(
        puzzle: &Puzzle,
        record: &Record,
        now: &Continuation,
        effort: Effort,
        limits: &Limits,
    ) -> Result<Self, Failure> {
        let outcome = solve(puzzle, record, now, effort, limits)?;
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
                Ok(Self {
                    plan: strategy.start.clone(),
                    strategy: Arc::new(strategy),
                    is_list,
                    is_optimal,
                    was_hurried: !is_optimal && (stopped == Some(Stop::Time) || effort == Effort::Quick),
                    question,
                })
            }
            Verdict::Unsolvable { .. } if question.is_chance() => Err(refusal("no chance of winning is left")),
            Verdict::Unsolvable { .. } if puzzle.is_hidden() => {
                Err(refusal("no strategy is sure to win from here; `--chance` plays for the best chance"))
            }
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

fn solve(
    puzzle: &Puzzle,
    record: &Record,
    now: &Continuation,
    effort: Effort,
    limits: &Limits,
) -> Result<Outcome, Failure> {
    let starts = now.weighted().into_iter().map(|(state, weight)| Start { weight, ..state.into() }).collect();
    let opening = puzzle.opening.clone().filter(|_| record.call.is_none());
    let puzzle = Puzzle { starts, opening, question: puzzle.question.after(record.spent()), ..puzzle.clone() };
    let mut searcher = Searcher::new(&puzzle, limits);
    // A solid with hollows is likely a burr, most of whose packings cannot be built.
    let is_hollow = puzzle
        .program
        .board
        .as_ref()
        .is_some_and(|board| board.grid == Grid::Cubic && board.is_optional.contains(&true));
    searcher.is_apart = is_hollow && record.call.is_none() && effort != Effort::Quick;
    match searcher.solve(&puzzle, effort) {
        Ok(outcome) if !searcher.is_apart || !outcome.is_unsolvable() => Ok(outcome),
        Err(failure) if !searcher.is_apart => Err(failure),
        _ => Searcher::new(&puzzle, limits).solve(&puzzle, effort),
    }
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
fn best(puzzle: &Puzzle, record: &Record, outcome: &Continuation, limits: &Limits) -> Result<Option<Value>, Failure> {
    let (loss, answer) = Lookahead::new(puzzle, &mut Searcher::new(puzzle, limits)).best(record, outcome)?;
    Ok(answer.filter(|_| loss != Loss::Infinite))
}
