//! A game in progress: the states that the player thinks possible, what is wanted next, and the way back.
//!
//! No secret is ever fixed. When a move can go several ways, the adversary takes the worst, or chance picks, or, when puzc
//! coaches a real game, the person says which it was.

use itertools::Itertools;

use super::refusal;
use super::turns::{Position, Turns, Wanted};
use crate::diagnostic::Failure;
use crate::driver::Puzzle;
use crate::driver::referee::{Ending, Record, Referee};
use crate::ir::Class;
use crate::limits::Limits;
use crate::meaning::{Origin, State};
use crate::output::{counted, grouped};
use crate::picture::{Artist, Picture};
use crate::reference::Event;

pub struct Game {
    pub puzzle: Puzzle,
    pub is_coaching: bool,
    pub(super) now: Position,
    past: Vec<Position>,
}

pub enum Command {
    /// Moves, a choice or a report, as typed.
    Enter(String),
    Undo,
    Reset,
    Scramble(u64),
    Hint,
    /// Does what the hint says.
    Next,
    /// Takes a placement off the board.
    Lift(usize),
}

/// What a command leaves to say.
#[derive(Default)]
pub struct Reply {
    pub words: String,
    pub hint: Option<String>,
}

impl Game {
    pub fn new(puzzle: Puzzle, is_coaching: bool, limits: &Limits) -> Result<Self, Failure> {
        if is_coaching && !puzzle.is_hidden() {
            return Err(refusal("this puzzle hides nothing, so there is nothing to report to a coach"));
        }
        if puzzle.is_logic() {
            return Err(crate::driver::logic::needs_moves(&puzzle.program.project, "`play`").into());
        }
        let now = Turns::new(&puzzle, is_coaching, limits).opening(&puzzle.starts)?;
        Ok(Self { puzzle, is_coaching, now, past: Vec::new() })
    }

    /// When coaching, makes the first move.
    pub fn begin(&mut self, limits: &Limits) -> Result<Reply, Failure> {
        Ok(Reply { words: Turns::new(&self.puzzle, self.is_coaching, limits).coach(&mut self.now)?, hint: None })
    }

    /// A command that fails changes nothing.
    pub fn obey(&mut self, command: Command, limits: &Limits) -> Result<Reply, Failure> {
        let mut turns = Turns::new(&self.puzzle, self.is_coaching, limits);
        let mut reached = match command {
            Command::Undo => {
                self.now = self.past.pop().ok_or_else(|| refusal("there is nothing to undo"))?;
                return Ok(Reply::default());
            }
            Command::Reset => {
                self.past.truncate(1);
                self.now = self.past.pop().unwrap_or_else(|| self.now.clone());
                return Ok(Reply::default());
            }
            Command::Hint => {
                let (hint, reason) = turns.hint(&mut self.now)?;
                return Ok(Reply { words: format!("Hint: {hint}{reason}"), hint: Some(hint) });
            }
            Command::Scramble(seed) => {
                self.now = turns.scrambled(seed)?;
                self.past.clear();
                return Ok(Reply { words: "Scrambled.".into(), hint: None });
            }
            Command::Next => vec![turns.next(&mut self.now)?],
            Command::Enter(text) => turns.enter(&self.now, text.trim())?,
            Command::Lift(placement) => {
                let mut position = turns.opening(&self.puzzle.starts)?;
                for call in self.now.record.all().into_iter().filter_map(|record| record.call.as_ref()) {
                    if call.action.origin != Origin::Placement(placement) {
                        position = turns.play(&position, call.clone())?;
                    }
                }
                vec![position]
            }
        };
        let words = reached.last_mut().map(|last| turns.coach(last)).transpose()?.unwrap_or_default();
        reached.into_iter().for_each(|position| self.past.push(std::mem::replace(&mut self.now, position)));
        Ok(Reply { words, hint: None })
    }

    pub fn possible(&self) -> &[State] {
        &self.now.outcome.states
    }

    pub fn is_won(&self) -> bool {
        self.now.outcome.is_won()
    }

    pub fn wants_move(&self) -> bool {
        matches!(self.now.wanted, Wanted::Move)
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_scramble(&self) -> bool {
        self.puzzle.rules.class == Class::Path
    }

    /// The placements on the board, in the order in which they were laid.
    pub fn laid(&self) -> Vec<usize> {
        let origins = self.now.record.all().into_iter().filter_map(|record| Some(record.call.as_ref()?.action.origin));
        origins.filter_map(|origin| if let Origin::Placement(at) = origin { Some(at) } else { None }).collect()
    }

    /// Just what the player can know.
    pub fn picture(&self, artist: &Artist) -> Picture {
        match self.possible() {
            [state] => artist.draw_laid(state, &self.laid()),
            states => artist.draw_possible(&states.iter().collect_vec()),
        }
    }

    /// A line for each move so far.
    pub fn story(&self) -> Vec<String> {
        let line = |(at, record): (usize, &Record)| match at {
            0 => (!record.events.is_empty()).then(|| record.story()),
            _ => Some(format!("{at}. {}", record.story())),
        };
        self.now.record.all().into_iter().enumerate().filter_map(line).collect()
    }

    /// Where the game stands, and what is wanted.
    pub fn status(&self) -> String {
        let record = &self.now.record;
        let is_hidden = self.puzzle.is_hidden();
        let costs = record.all().into_iter().flat_map(|record| &record.call).map(|call| call.action.cost).collect_vec();
        let spent = match record.spent() {
            cost if cost == costs.len() as u64 => counted(cost, "move"),
            cost => format!("{} at a cost of {}", counted(costs.len(), "move"), grouped(cost)),
        };
        let seen =
            record.events.last().and_then(Event::sight).map(|seen| format!("You see {seen}. ")).unwrap_or_default();
        match &self.now.wanted {
            _ if self.is_won() && costs.is_empty() => "Solved already.".into(),
            _ if self.is_won() => {
                let answer = Referee::new(&self.puzzle.program, &Limits::default()).answer(&self.possible()[0]);
                let answer = answer.filter(|_| self.now.outcome.ending == Ending::Goal);
                format!("Won in {spent}!{}", answer.map(|it| format!(" The answer is {it}.")).unwrap_or_default())
            }
            Wanted::Report(_) if record.call.is_none() => "What do you see at the start?".into(),
            Wanted::Report(_) => {
                let mut orders = vec![format!("Play {}.", record.text)];
                for event in &record.events {
                    match event.chosen() {
                        Some(choice) => orders.push(format!("Choose {choice}.")),
                        None => orders.clear(),
                    }
                }
                orders.into_iter().chain(["What do you see?".into()]).join(" ")
            }
            Wanted::Choice(_) => format!("{seen}Now choose."),
            _ if is_hidden => {
                format!("{seen}{spent} so far, and {} possible.", counted(self.possible().len(), "state"))
            }
            _ => format!("{spent} so far."),
        }
    }
}
