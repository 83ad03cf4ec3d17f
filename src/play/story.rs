//! What has happened in a game, in the file's words where it has some.

use std::sync::Arc;

use itertools::Itertools;

use super::turns::Turns;
use crate::diagnostic::Failure;
use crate::driver::referee::{Continuation, Record, beyond};
use crate::meaning::{GroundMove, Program, State, Value};
use crate::reference::{Choice, Event, Play, Telling};

/// Words that read the state are used only if this many possible states agree on them, so that they give nothing away.
const MOST_CONSULTED: usize = 64;

/// One move or entry, as far as it has gone.
#[derive(Clone, Default)]
pub struct Line {
    /// The start is 0.
    pub number: usize,
    pub action: String,
    /// What was seen and chosen.
    pub events: Vec<String>,
    pub previous: Option<Arc<Line>>,
}

impl Line {
    pub fn then(self: Arc<Self>, action: String) -> Self {
        Self { number: self.number + 1, action, events: Vec::new(), previous: Some(self) }
    }

    /// From the start on.
    pub fn all(&self) -> Vec<&Self> {
        let mut lines = std::iter::successors(Some(self), |line| line.previous.as_deref()).collect_vec();
        lines.reverse();
        lines
    }

    pub fn text(&self) -> String {
        if self.events.is_empty() {
            self.action.clone()
        } else {
            format!("{}: {}", self.action, self.events.join("; "))
        }
    }
}

/// Evenly spaced, with the first and the last.
pub fn sample<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(most).max(1)).chain(items.last().filter(|_| items.len() > most))
}

pub fn move_words(program: &Program, action: &GroundMove, power: i64, possible: &[State]) -> String {
    let agreed = || {
        let mut sayings = sample(possible, MOST_CONSULTED).map(|state| program.move_saying(action, power, Some(state)));
        let first = sayings.next()??;
        sayings.all(|other| other.as_ref() == Some(&first)).then_some(first)
    };
    program.move_saying(action, power, None).or_else(agreed).unwrap_or_else(|| program.move_phrase(action, power))
}

impl Turns<'_> {
    /// For each thing that the outcome shows. `record` is the move up to there.
    pub fn sight_words(&mut self, record: &Record, outcome: &Continuation) -> Result<Vec<String>, Failure> {
        let plays = self.consulted(record, outcome, Choice::Nothing)?;
        let shows_it = |play: &&Play| news(record, play).into_iter().filter_map(|it| it.0.sight()).eq(&outcome.seen);
        let fitting = plays.iter().filter(shows_it).map(|play| news(record, play)).collect_vec();
        let words = |(at, seen): (usize, &String)| {
            let agreed = fitting.iter().map(|news| news[at].1).all_equal_value().ok().flatten();
            agreed.map_or_else(|| format!("saw {seen}"), String::from)
        };
        Ok(outcome.seen.iter().enumerate().map(words).collect())
    }

    /// For each of these answers to the `choose` that ends the outcome, if it says any.
    pub fn choice_words(
        &mut self,
        record: &Record,
        outcome: &Continuation,
        offers: &[Event],
    ) -> Result<Vec<Option<String>>, Failure> {
        let plays = self.consulted(record, outcome, Choice::Every)?;
        let said = plays.iter().filter_map(|play| news(record, play).into_iter().next()).into_group_map();
        let words = |offer| said.get(offer)?.iter().copied().all_equal_value().ok().flatten().map(String::from);
        Ok(offers.iter().map(words).collect())
    }

    fn consulted(&mut self, record: &Record, outcome: &Continuation, next: Choice) -> Result<Vec<Play>, Failure> {
        let origins =
            sample(&outcome.origins, MOST_CONSULTED).filter(|_| !self.puzzle.program.project.sayings.is_empty());
        origins
            .map(|(origin, _)| self.referee.narrated(origin, record, next.clone(), Telling::Strict))
            .flatten_ok()
            .collect()
    }
}

/// What the player notices after the recorded events, each with its words.
fn news<'p>(record: &Record, play: &'p Play) -> Vec<(&'p Event, Option<&'p str>)> {
    let said = play.narration.iter().flat_map(|narration| &narration.words);
    let words =
        |event: &Event| said.clone().find(|(at, _)| std::ptr::eq(&play.events[*at], event)).map(|it| it.1.as_str());
    beyond(record, &play.events).into_iter().flatten().map(|event| (event, words(event))).collect()
}

pub fn chose(program: &Program, value: &Value, words: Option<&String>) -> String {
    words.cloned().unwrap_or_else(|| format!("chose {}", program.plainly(value)))
}
