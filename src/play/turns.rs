//! Leads from one position of a game to the next.

use std::sync::Arc;

use itertools::Itertools;

use super::advice::{self, Guide};
use super::{contradiction, in_words, refusal};
use crate::diagnostic::Failure;
use crate::driver::Puzzle;
use crate::driver::referee::{Continuation, Ending, Record, Referee};
use crate::ir::{Class, Start};
use crate::limits::{Limits, Stop};
use crate::reference::{Call, Event, Notation};
use crate::solution::read_moves;

#[derive(Clone)]
pub struct Position {
    pub record: Arc<Record>,
    /// How the last move went, as far as it has gone.
    pub outcome: Arc<Continuation>,
    pub wanted: Wanted,
    guide: Option<Guide>,
}

#[derive(Clone)]
pub enum Wanted {
    Move,
    /// One of these answers to a `choose`.
    Choice(Arc<[Event]>),
    /// Which of these happened.
    Report(Arc<[Continuation]>),
    Nothing,
}

pub struct Turns<'p> {
    puzzle: &'p Puzzle,
    is_coaching: bool,
    referee: Referee<'p>,
    notation: Notation<'p>,
}

impl<'p> Turns<'p> {
    pub fn new(puzzle: &'p Puzzle, is_coaching: bool, limits: &'p Limits) -> Self {
        let referee = Referee::new(&puzzle.program, limits);
        let notation = Notation::new(&puzzle.program);
        Self { puzzle, is_coaching, referee, notation }
    }

    pub fn opening(&mut self, starts: &[Start]) -> Result<Position, Failure> {
        let record = Record::start();
        let outcomes = self.referee.openings(starts)?;
        self.settle(record, None, outcomes)
    }

    pub fn scrambled(&mut self, seed: u64) -> Result<Position, Failure> {
        if self.puzzle.rules.class != Class::Path {
            return Err(refusal("only a puzzle of moves in sequence, without secrets, can be scrambled"));
        }
        let mut puzzle = self.puzzle.clone();
        puzzle.randomise(seed, self.referee.limits)?;
        self.opening(&puzzle.starts)
    }

    /// The position after each thing that the text does.
    pub fn enter(&mut self, now: &Position, text: &str) -> Result<Vec<Position>, Failure> {
        match &now.wanted {
            Wanted::Nothing => return Err(refusal("the game is over; `undo` or `reset` to play on")),
            Wanted::Choice(_) => return Ok(vec![self.choose(now, text)?]),
            Wanted::Report(outcomes) => return Ok(vec![self.report(now, outcomes, text)?]),
            Wanted::Move => {}
        }
        let source = self.puzzle.program.project.sources.add("<typed>", None, text);
        let mut reached: Vec<Position> = Vec::new();
        for typed in read_moves(&source, source.whole().range(), &self.notation)? {
            let call = self.notation.playable(&typed.action, Some(typed.span))?;
            let mut position = self.play(reached.last().unwrap_or(now), call)?;
            for (choice, _) in &typed.choices {
                position = self.choose(&position, choice)?;
            }
            reached.push(position);
        }
        Ok(reached)
    }

    pub fn play(&mut self, now: &Position, call: Call) -> Result<Position, Failure> {
        let name = self.puzzle.program.move_text(&call.action);
        if !matches!(now.wanted, Wanted::Move) {
            return Err(refusal(format!("`{name}` cannot follow `{}` straight away", now.record.text)));
        }
        self.puzzle.check_in_use(&call)?;
        let origins = self.referee.origins(now.outcome.weighted(), &call)?;
        let record = now.record.clone().then(&self.puzzle.program, call);
        if let Some(most) = self.puzzle.question.within().filter(|&most| record.spent() > most) {
            return Err(refusal(format!("with `{name}` the game would cost more than {most}")));
        }
        let guide = now.guide.as_ref().and_then(|guide| guide.after_move(&record.text));
        let outcomes = self.referee.outcomes(&origins, &record)?;
        self.settle(record, guide, outcomes)
    }

    /// What to enter, and some words on why.
    pub fn hint(&mut self, now: &mut Position) -> Result<(String, String), Failure> {
        let next_move = |guide: &Guide| guide.next_move().map(|(action, left)| (action, format!(" ({left})")));
        match &now.wanted {
            _ if now.outcome.is_won() => Err(refusal("the puzzle is solved already")),
            Wanted::Choice(offers) => {
                if let (Some(guide), Event::Chose { site, .. }) = (&now.guide, &offers[0])
                    && let Some(choice) = guide.next_choice(*site)
                {
                    return Ok((choice.into(), String::new()));
                }
                let choice = advice::best(self.puzzle, &now.record, &now.outcome, self.referee.limits)?;
                Ok((choice.ok_or_else(|| refusal("no choice is sure to win from here"))?.to_string(), String::new()))
            }
            Wanted::Move => {
                if now.guide.as_ref().and_then(next_move).is_none() {
                    now.guide = Some(Guide::find(self.puzzle, &now.record, &now.outcome, self.referee.limits)?);
                }
                now.guide.as_ref().and_then(next_move).ok_or_else(|| refusal("no move is needed"))
            }
            _ => Err(refusal("only you can say what happened")),
        }
    }

    pub fn next(&mut self, now: &mut Position) -> Result<Position, Failure> {
        let (hint, _) = self.hint(now)?;
        if let Wanted::Choice(_) = now.wanted {
            return self.choose(now, &hint);
        }
        let call = self.notation.playable(&hint, None)?;
        self.play(now, call)
    }

    /// When coaching, plays on until there is something to report. If it cannot, it says why.
    pub fn coach(&mut self, now: &mut Position) -> Result<String, Failure> {
        while self.is_coaching && matches!(now.wanted, Wanted::Move | Wanted::Choice(_)) {
            match self.next(now) {
                Ok(next) => *now = next,
                Err(Failure::Stopped(Stop::Interrupted)) => return Err(Stop::Interrupted.into()),
                Err(failure) => return Ok(in_words(&failure, &self.puzzle.program.project.sources)),
            }
        }
        Ok(String::new())
    }

    fn choose(&mut self, now: &Position, text: &str) -> Result<Position, Failure> {
        let Wanted::Choice(offers) = &now.wanted else { return Err(refusal(format!("nothing asks for `{text}`"))) };
        let values = offers.iter().filter_map(Event::chosen).map(ToString::to_string).collect_vec();
        let at = meant(&values, text).ok_or_else(|| refusal(format!("`{text}` is not on offer")))?;
        let record = now.record.with([offers[at].clone()]);
        let outcomes = self.referee.outcomes(&now.outcome.origins, &record)?;
        self.settle(record, now.guide.as_ref().and_then(|guide| guide.after(&offers[at])), outcomes)
    }

    fn report(&mut self, now: &Position, outcomes: &[Continuation], text: &str) -> Result<Position, Failure> {
        let at = meant(&outcomes.iter().map(Continuation::text).collect_vec(), text);
        let Some(at) = at.or_else(|| outcomes.iter().position(|outcome| outcome.is_won() && text == "won")) else {
            let fits = |seen: &str| bare(seen).eq(bare(text)) || seen.is_empty() && text == "nothing";
            return Err(refusal(contradiction::explain(self.puzzle, &mut self.referee, &now.record, text, &fits)?));
        };
        self.arrive(&now.record, now.guide.clone(), outcomes[at].clone())
    }

    fn settle(
        &mut self,
        record: Record,
        guide: Option<Guide>,
        outcomes: Vec<Continuation>,
    ) -> Result<Position, Failure> {
        // Even a foregone move waits for its report: the person must make it, and may find an earlier answer wrong.
        let is_silent =
            |it: &Continuation| record.call.is_none() || it.seen.is_empty() && matches!(it.ending, Ending::Asks(_));
        if !self.is_coaching || matches!(&outcomes[..], [only] if is_silent(only)) {
            let outcome = advice::pick(self.puzzle, &record, outcomes, self.referee.limits)?;
            return self.arrive(&record, guide, outcome);
        }
        let mut outcome = outcomes[0].clone();
        outcome.states = outcomes.iter().flat_map(|outcome| &outcome.states).unique().cloned().collect();
        outcome.ending = Ending::Open;
        let wanted = Wanted::Report(outcomes.into_iter().sorted_by_key(|it| (it.is_won(), it.text())).collect());
        Ok(Position { record: record.into(), outcome: outcome.into(), wanted, guide })
    }

    fn arrive(&mut self, record: &Record, guide: Option<Guide>, outcome: Continuation) -> Result<Position, Failure> {
        let seen = outcome.seen.iter().cloned().map(Event::Saw).collect_vec();
        let guide = guide.and_then(|guide| seen.iter().try_fold(guide, |guide, event| guide.after(event)));
        let record = record.with(seen);
        let wanted = match outcome.ending {
            Ending::Asks(_) => match self.referee.offers(&outcome, &record)? {
                offers if offers.is_empty() => {
                    return Err(refusal(format!("`{}` is not legal here: it leaves nothing to choose", record.text)));
                }
                offers => Wanted::Choice(offers.into()),
            },
            Ending::Won => Wanted::Nothing,
            Ending::Goal if self.puzzle.is_hidden() => Wanted::Nothing,
            // A solved puzzle is still a toy.
            Ending::Open | Ending::Goal => Wanted::Move,
        };
        Ok(Position { record: record.into(), outcome: outcome.into(), wanted, guide })
    }
}

/// Which of these a person means, who may leave out brackets, commas, quotes and a last `won`.
fn meant(texts: &[String], typed: &str) -> Option<usize> {
    let only = |fits: &dyn Fn(&str) -> bool| texts.iter().positions(|text| fits(text)).exactly_one().ok();
    let closely = only(&|text| text == typed).or_else(|| only(&|text| bare(text).eq(bare(typed))));
    closely.or_else(|| only(&|text| bare(text).eq(bare(typed).chain(["won"]))))
}

fn bare(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || "[](),;\"".contains(letter)).filter(|word| !word.is_empty())
}
