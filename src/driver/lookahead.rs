//! Plays on with the interpreter, through some given moves and every choice that is left open, and rates the tree that
//! this makes by searching from its leaves.

use std::sync::Arc;

use itertools::Itertools;

use super::referee::{Continuation, Ending, Record, Referee};
use super::{Puzzle, Searcher, usage};
use crate::diagnostic::Failure;
use crate::ir::{Class, Start};
use crate::limits::Stop;
use crate::meaning::Value;
use crate::odds::{Fraction, Question};
use crate::reference::{Call, Event};
use crate::search::{Effort, Verdict};

pub struct Lookahead<'l, 'a> {
    puzzle: &'l Puzzle,
    searcher: &'l mut Searcher<'a>,
    referee: Referee<'l>,
    /// Whether some choice has more than one answer in the tree.
    pub(super) has_options: bool,
}

/// A move, and the choices that are given for it.
pub(super) type Given = (Call, Vec<Value>);

/// One thing that can happen, and what follows it.
pub(super) struct Way {
    pub seen: Vec<String>,
    weight: Fraction,
    pub then: Then,
}

pub(super) enum Then {
    /// Play has stopped by itself.
    Ends,
    Done(Option<String>),
    Move {
        text: String,
        cost: u64,
        ways: Vec<Way>,
    },
    Asks {
        site: u32,
        answers: Vec<(Value, Vec<Way>)>,
    },
    /// The given moves are over, at this cost.
    Leaf(Vec<Start>, u64),
}

/// A cost, or a probability of losing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    Finite(Fraction),
    Infinite,
}

/// The loss of the best strategy that was found, and one that none can beat.
pub(super) type Rating = [Loss; 2];

impl<'l, 'a: 'l> Lookahead<'l, 'a> {
    pub fn new(puzzle: &'l Puzzle, searcher: &'l mut Searcher<'a>) -> Self {
        Self { referee: Referee::new(&puzzle.program, searcher.problem.limits), puzzle, searcher, has_options: false }
    }

    /// What it is worth to go on from an outcome of the recorded move, and the best answer if it asks for one.
    pub fn best(&mut self, record: &Record, outcome: &Continuation) -> Result<(Loss, Option<Value>), Failure> {
        let mut then = self.then(record, outcome, &[], &[])?;
        let [loss, _] =
            then.rate(self.puzzle.question, &mut |starts, spent| self.search(starts, spent, Effort::Balanced))?;
        Ok((loss, if let Then::Asks { answers, .. } = then { answers.into_iter().next().map(|it| it.0) } else { None }))
    }

    pub(super) fn tree(&mut self, moves: &[Given]) -> Result<Vec<Way>, Failure> {
        let outcomes = self.referee.openings(&self.puzzle.starts)?;
        self.ways(&Record::start(), outcomes, &[], moves)
    }

    pub(super) fn search(&mut self, starts: &[Start], spent: u64, effort: Effort) -> Result<Rating, Failure> {
        let found = self.searcher.search(self.puzzle, starts, spent, effort)?;
        match (found.answer.verdict, found.estimate.loss, found.answer.stopped) {
            (Verdict::Unsolvable { .. }, ..) => Ok(hopeless(self.puzzle.question)),
            (_, Some(loss), None) => Ok([loss, found.estimate.floor].map(Loss::Finite)),
            (.., stopped) => Err(stopped.unwrap_or(Stop::Memory).into()),
        }
    }

    fn ways(
        &mut self,
        record: &Record,
        outcomes: Vec<Continuation>,
        choices: &[Value],
        moves: &[Given],
    ) -> Result<Vec<Way>, Failure> {
        let way = |outcome: Continuation| {
            let record = record.with(outcome.seen.iter().cloned().map(Event::Saw));
            Ok(Way {
                then: self.then(&record, &outcome, choices, moves)?,
                weight: outcome.weight(),
                seen: outcome.seen,
            })
        };
        outcomes.into_iter().map(way).collect()
    }

    /// `record` includes what the outcome showed. `choices` are those left of the move under way.
    fn then(
        &mut self,
        record: &Record,
        outcome: &Continuation,
        choices: &[Value],
        moves: &[Given],
    ) -> Result<Then, Failure> {
        // A cover is judged only at its end.
        let is_open =
            outcome.ending == Ending::Open || outcome.ending == Ending::Goal && self.puzzle.rules.class == Class::Cover;
        if let Some(choice) = choices.first().filter(|_| is_open) {
            return Err(usage(format!("`{}` does not ask for the choice `{choice}`", record.text)).into());
        }
        Ok(match (outcome.ending, moves) {
            (Ending::Asks(_), _) => self.answers(record, outcome, choices, moves)?,
            (_, []) if is_open => {
                let starts = outcome.weighted().into_iter().map(|(state, weight)| Start { weight, ..state.into() });
                Then::Leaf(starts.collect(), record.spent())
            }
            (_, [(call, choices), moves @ ..]) if is_open => {
                self.puzzle.check_in_use(call)?;
                let record = Arc::new(record.clone()).then(&self.puzzle.program, call.clone());
                if let Some(most) = self.searcher.ceiling(self.puzzle).filter(|&most| record.spent() > most) {
                    return Err(
                        usage(format!("with `{}` it costs more than the {most} of `--within`", record.text)).into()
                    );
                }
                let origins = self.referee.origins(outcome.weighted(), call)?;
                let outcomes = self.referee.outcomes(&origins, &record)?;
                Then::Move {
                    ways: self.ways(&record, outcomes, choices, moves)?,
                    text: record.text,
                    cost: call.action.cost,
                }
            }
            (Ending::Goal, _) if !self.referee.rings() => {
                Then::Done(self.referee.answer(&outcome.states[0]).map(|it| it.to_string()))
            }
            _ => Then::Ends,
        })
    }

    fn answers(
        &mut self,
        record: &Record,
        outcome: &Continuation,
        choices: &[Value],
        moves: &[Given],
    ) -> Result<Then, Failure> {
        let mut refusal = usage(match choices.first() {
            Some(choice) => format!("`{}` is not sure to offer the choice `{choice}`", record.text),
            None => format!("`{}` is not legal here: it leaves nothing to choose", record.text),
        })
        .into();
        let mut asker = 0;
        let mut answers = Vec::new();
        for offer in self.referee.offers(outcome, record)? {
            let Event::Chose { site, value } = offer.clone() else { continue };
            if choices.first().is_some_and(|given| *given != value) {
                continue;
            }
            asker = site;
            let record = record.with([offer]);
            let outcomes = self.referee.outcomes(&outcome.origins, &record)?;
            match self.ways(&record, outcomes, choices.get(1..).unwrap_or_default(), moves) {
                Ok(ways) => answers.push((value, ways)),
                // Another answer may leave the later moves legal.
                Err(failure) if is_refusal(&failure) => refusal = failure,
                Err(failure) => return Err(failure),
            }
        }
        self.has_options |= answers.len() > 1;
        if answers.is_empty() { Err(refusal) } else { Ok(Then::Asks { site: asker, answers }) }
    }
}

pub(super) fn is_refusal(failure: &Failure) -> bool {
    matches!(failure, Failure::Invalid(errors) if errors.iter().all(|error| error.code == crate::diagnostic::Code::Usage))
}

pub(super) fn hopeless(question: Question) -> Rating {
    [(); 2].map(|()| if question.is_chance() { Loss::Finite(Fraction::ONE) } else { Loss::Infinite })
}

type Rater<'r> = &'r mut dyn FnMut(&[Start], u64) -> Result<Rating, Failure>;

/// Also drops all but the best answer to each choice.
pub(super) fn rate(ways: &mut [Way], question: Question, leaf: Rater) -> Result<Rating, Failure> {
    let total = ways.iter().fold(Fraction::ZERO, |sum, way| sum + &way.weight);
    let mut all = [Fraction::ZERO; 2].map(Loss::Finite);
    for way in ways {
        for (all, own) in all.iter_mut().zip(way.then.rate(question, leaf)?) {
            *all = match (&*all, own) {
                (Loss::Finite(all), Loss::Finite(own)) if question != Question::Worst => {
                    Loss::Finite(all + own * &way.weight / &total)
                }
                (all, own) => own.max(all.clone()),
            };
        }
    }
    Ok(all)
}

impl Then {
    fn rate(&mut self, question: Question, leaf: Rater) -> Result<Rating, Failure> {
        Ok(match self {
            Self::Ends | Self::Done(_) => [Fraction::ZERO; 2].map(Loss::Finite),
            Self::Leaf(starts, spent) => leaf(starts, *spent)?,
            Self::Move { cost, ways, .. } => rate(ways, question, leaf)?.map(|loss| match loss {
                Loss::Finite(rest) if !question.is_chance() => Loss::Finite(rest + Fraction::from(*cost)),
                loss => loss,
            }),
            Self::Asks { answers, .. } => {
                let ratings: Vec<Rating> =
                    answers.iter_mut().map(|(_, ways)| rate(ways, question, leaf)).try_collect()?;
                let best = ratings.iter().position_min().expect("a choice has an answer");
                *answers = vec![answers.swap_remove(best)];
                [0, 1].map(|side| ratings.iter().map(|rating| &rating[side]).min().cloned().unwrap_or(Loss::Infinite))
            }
        })
    }
}
