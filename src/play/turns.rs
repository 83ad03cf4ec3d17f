//! Leads from one position of a game to the next.

use std::collections::VecDeque;
use std::sync::Arc;

use itertools::Itertools;

use super::advice::{self, Guide};
use super::reports::{Report, meant};
use super::story::{self, Line};
use super::{in_words, refusal};
use crate::diagnostic::Failure;
use crate::driver::Puzzle;
use crate::driver::referee::{Continuation, Ending, Record, Referee, Weighted};
use crate::ir::Start;
use crate::limits::{Limits, Stop};
use crate::output::solve::sentence;
use crate::reference::{Call, Event, Notation};
use crate::solution::read_moves;

#[derive(Clone)]
pub struct Position {
    pub record: Arc<Record>,
    pub line: Arc<Line>,
    /// How the last move went, as far as it has gone.
    pub outcome: Arc<Continuation>,
    pub wanted: Wanted,
    /// For a logic puzzle: what is on the sheet.
    pub entries: Arc<[Option<u16>]>,
    /// It is proved that the game can no longer be won.
    pub is_dead: bool,
    pub guide: Option<Guide>,
}

#[derive(Clone)]
pub enum Wanted {
    Move,
    /// One of these answers to a `choose`, each with its words.
    Choice(Arc<[(Event, Option<String>)]>),
    /// Which of these happened.
    Report(Arc<[Report]>),
    /// A value for an unknown.
    Entry,
    Nothing,
}

pub struct Turns<'p> {
    pub puzzle: &'p Puzzle,
    pub is_coaching: bool,
    pub referee: Referee<'p>,
    pub notation: Notation<'p>,
    /// While a game is played over again: what is to be seen, and whether the move then wins.
    pub script: Option<(VecDeque<String>, bool)>,
}

/// A move under way.
struct Going {
    record: Record,
    line: Line,
    guide: Option<Guide>,
}

impl<'p> Turns<'p> {
    pub fn new(puzzle: &'p Puzzle, is_coaching: bool, limits: &'p Limits) -> Self {
        let referee = Referee::new(&puzzle.program, limits);
        let notation = Notation::new(&puzzle.program);
        Self { puzzle, is_coaching, referee, notation, script: None }
    }

    pub fn opening(&mut self, starts: &[Start]) -> Result<Position, Failure> {
        let outcomes = self.referee.openings(starts)?;
        let going =
            Going { record: Record::start(), line: Line { action: "start".into(), ..Line::default() }, guide: None };
        let position = self.settle(going, outcomes)?;
        if self.puzzle.is_logic() { self.filled(position, self.puzzle.givens()) } else { Ok(position) }
    }

    /// The position after each thing that the text does.
    pub fn enter(&mut self, now: &Position, text: &str) -> Result<Vec<Position>, Failure> {
        match &now.wanted {
            Wanted::Nothing => return Err(refusal("the game is over; undo or reset to play on")),
            Wanted::Choice(_) => return Ok(vec![self.choose(now, text)?]),
            Wanted::Report(reports) => {
                let outcome = self.reported(now, reports, text)?;
                let going =
                    Going { record: (*now.record).clone(), line: (*now.line).clone(), guide: now.guide.clone() };
                return Ok(vec![self.arrive(going, outcome)?]);
            }
            Wanted::Entry => return Ok(vec![self.enter_values(now, text)?]),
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
            let is_over = matches!(position.wanted, Wanted::Nothing);
            reached.push(position);
            if is_over {
                break;
            }
        }
        Ok(reached)
    }

    pub fn play(&mut self, now: &Position, call: Call) -> Result<Position, Failure> {
        let words = story::move_words(&self.puzzle.program, &call.action, call.power, &now.outcome.states);
        if !matches!(now.wanted, Wanted::Move) {
            return Err(refusal(format!("\"{words}\" cannot follow \"{}\" straight away", now.line.action)));
        }
        self.puzzle.check_in_use(&call)?;
        let origins = self.referee.origins(now.outcome.weighted(), &call)?;
        let record = now.record.clone().then(&self.puzzle.program, call);
        if let Some(most) = self.puzzle.question.within().filter(|&most| record.spent() > most) {
            return Err(refusal(format!("with that, the game would cost more than {most}")));
        }
        let guide = now.guide.as_ref().and_then(|guide| guide.after_move(&record.text));
        self.go_on(Going { record, line: now.line.clone().then(words), guide }, &origins)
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

    pub fn choose(&mut self, now: &Position, text: &str) -> Result<Position, Failure> {
        let Wanted::Choice(offers) = &now.wanted else { return Err(refusal(format!("nothing asks for `{text}`"))) };
        let values = offers.iter().filter_map(|offer| offer.0.chosen()).collect_vec();
        let at = meant(&values.iter().map(ToString::to_string).collect_vec(), text);
        let at = at.or_else(|| offers.iter().position(|offer| offer.1.as_deref() == Some(text)));
        let at = at.ok_or_else(|| refusal(format!("`{text}` is not on offer")))?;
        let (event, words) = &offers[at];
        let mut line = (*now.line).clone();
        line.events.push(story::chose(&self.puzzle.program, values[at], words.as_ref()));
        let guide = now.guide.as_ref().and_then(|guide| guide.after(event));
        self.go_on(Going { record: now.record.with([event.clone()]), line, guide }, &now.outcome.origins)
    }

    fn go_on(&mut self, going: Going, origins: &[Weighted]) -> Result<Position, Failure> {
        match self.referee.outcomes(origins, &going.record) {
            Ok(outcomes) => self.settle(going, outcomes),
            Err(failure) => {
                let obstacle = self.obstacle(origins, &going.record)?;
                Err(obstacle
                    .map_or(failure, |why| refusal(format!("you cannot {}. {}", going.line.action, sentence(&why)))))
            }
        }
    }

    fn settle(&mut self, going: Going, outcomes: Vec<Continuation>) -> Result<Position, Failure> {
        let record = &going.record;
        if let Some((sights, wins)) = &mut self.script {
            let fitting = outcomes.into_iter().filter(|it| sights.make_contiguous().starts_with(&it.seen));
            let outcome = fitting.max_by_key(|it| (it.seen.len(), it.is_won() == *wins));
            let outcome = outcome.ok_or_else(|| refusal("what was seen cannot happen in this puzzle"))?;
            sights.drain(..outcome.seen.len());
            return self.arrive(going, outcome);
        }
        // Even a foregone move waits for its report: the person must make it, and may find an earlier answer wrong.
        let is_silent =
            |it: &Continuation| record.call.is_none() || it.seen.is_empty() && matches!(it.ending, Ending::Asks(_));
        if !self.is_coaching || matches!(&outcomes[..], [only] if is_silent(only)) {
            let outcome = advice::pick(self.puzzle, record, outcomes, self.referee.limits)?;
            return self.arrive(going, outcome);
        }
        let mut outcome = outcomes[0].clone();
        outcome.states = outcomes.iter().flat_map(|outcome| &outcome.states).unique().cloned().collect();
        outcome.ending = Ending::Open;
        let wanted = Wanted::Report(self.reports(record, outcomes)?.into());
        Ok(going.at(outcome, wanted))
    }

    fn arrive(&mut self, Going { record, mut line, guide }: Going, outcome: Continuation) -> Result<Position, Failure> {
        line.events.extend(self.sight_words(&record, &outcome)?);
        let seen = outcome.seen.iter().cloned().map(Event::Saw).collect_vec();
        let guide = guide.and_then(|guide| seen.iter().try_fold(guide, |guide, event| guide.after(event)));
        let record = record.with(seen);
        let wanted = match outcome.ending {
            Ending::Asks(_) => match self.referee.offers(&outcome, &record)? {
                offers if offers.is_empty() => {
                    return Err(refusal(format!("you cannot {}. It leaves nothing to choose", line.action)));
                }
                offers => {
                    let words = self.choice_words(&record, &outcome, &offers)?;
                    Wanted::Choice(offers.into_iter().zip(words).collect())
                }
            },
            // A puzzle that begins solved is a toy, to be muddled by hand.
            Ending::Goal if record.call.is_none() && !self.puzzle.is_hidden() => Wanted::Move,
            Ending::Won | Ending::Goal => Wanted::Nothing,
            Ending::Open => Wanted::Move,
        };
        Ok(Going { record, line, guide }.at(outcome, wanted))
    }
}

impl Going {
    fn at(self, outcome: Continuation, wanted: Wanted) -> Position {
        let Self { record, line, guide } = self;
        Position {
            record: record.into(),
            line: line.into(),
            outcome: outcome.into(),
            wanted,
            entries: Arc::default(),
            is_dead: false,
            guide,
        }
    }
}
