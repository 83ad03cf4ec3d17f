//! A game in progress: the states that the player thinks possible, what is wanted next, and the way back.
//!
//! No secret is ever fixed. When a move can go several ways, the adversary takes the worst, or chance picks, or, when puzc
//! coaches a real game, the person says which it was.

use std::time::Duration;

use itertools::Itertools;

use super::record::Played;
use super::turns::{Position, Turns, Wanted};
use super::writing::Writers;
use super::{refusal, scramble};
use crate::diagnostic::Failure;
use crate::driver::Puzzle;
use crate::driver::referee::Record;
use crate::ir::{Class, PlaceId};
use crate::limits::Limits;
use crate::meaning::{Origin, State};
use crate::picture::{Artist, Picture};

/// No more of a solution than this is worked out at once.
const MOST_AHEAD: usize = 2000;
/// How long it is looked into whether a move that cannot be taken back has lost the game.
const GLANCE: Duration = Duration::from_millis(150);

pub struct Game {
    pub puzzle: Puzzle,
    pub is_coaching: bool,
    /// What has been played, and then what has been undone or is planned.
    pub(super) timeline: Vec<Position>,
    pub(super) at: usize,
    /// Those that a reset or a scramble has put aside, each with where it stood.
    earlier: Vec<(Vec<Position>, usize)>,
}

pub enum Command<'a> {
    /// Moves, a choice, a report or entries, as typed.
    Enter(String),
    Undo,
    Redo,
    /// Goes to this point of the timeline.
    Seek(usize),
    Reset,
    Scramble(u64),
    /// Leaves a scramble, for the puzzle's own start.
    Original,
    /// Within two seconds, if it is to be hurried.
    Hint {
        is_hurried: bool,
    },
    /// Does what the hint says.
    Next,
    /// Puts the rest of a solution on the timeline, without playing it.
    Plan,
    /// Says whether the game can still be won, and no more.
    Check,
    /// Takes a placement off the board.
    Lift(usize),
    /// Fills a place, or clears it.
    Write(PlaceId, Option<u16>, &'a Writers),
}

/// What a command leaves to say.
#[derive(Default)]
pub struct Reply {
    pub words: String,
    pub hint: Option<String>,
    /// A hint that is not hurried may be better.
    pub may_improve: bool,
}

impl From<&str> for Reply {
    fn from(words: &str) -> Self {
        Self { words: words.into(), ..Self::default() }
    }
}

impl Game {
    /// It begins with the moves that have been `played`.
    pub fn new(puzzle: Puzzle, is_coaching: bool, played: &[Played], limits: &Limits) -> Result<Self, Failure> {
        if is_coaching && !puzzle.is_hidden() {
            return Err(refusal("this puzzle hides nothing, so there is nothing to report to a coach"));
        }
        let mut turns = Turns::new(&puzzle, is_coaching, limits);
        let timeline =
            if played.is_empty() { vec![turns.opening(&puzzle.starts)?] } else { turns.played_again(played)? };
        Ok(Self { puzzle, is_coaching, at: timeline.len() - 1, timeline, earlier: Vec::new() })
    }

    /// When coaching, makes the first move.
    pub fn begin(&mut self, limits: &Limits) -> Result<Reply, Failure> {
        Ok(Turns::new(&self.puzzle, self.is_coaching, limits).coach(&mut self.timeline[self.at])?.as_str().into())
    }

    /// A command that fails changes nothing.
    pub fn obey(&mut self, command: Command, limits: &Limits) -> Result<Reply, Failure> {
        let puzzle = self.puzzle.clone();
        let mut turns = Turns::new(&puzzle, self.is_coaching, limits);
        let now = &mut self.timeline[self.at];
        let reached = match command {
            Command::Undo if self.at == 0 => {
                (self.timeline, self.at) = self.earlier.pop().ok_or_else(|| refusal("there is nothing to undo"))?;
                return Ok(Reply::default());
            }
            Command::Undo => return self.seek(self.at - 1),
            Command::Redo => return self.seek(self.at + 1),
            Command::Seek(at) => return self.seek(at),
            Command::Reset => return Ok(self.start_at(self.timeline[0].clone(), "")),
            Command::Original => return Ok(self.start_at(turns.opening(&puzzle.starts)?, "")),
            Command::Scramble(seed) => {
                let start = scramble::scrambled(&puzzle, seed, limits)?.into();
                return Ok(self.start_at(turns.opening(&[start])?, "Scrambled."));
            }
            Command::Hint { is_hurried } => return hint(&mut turns, now, is_hurried),
            Command::Check => return check(&mut turns, now),
            Command::Plan => {
                let planned = plan(&mut turns, now)?;
                self.timeline.splice(self.at + 1.., planned);
                return Ok(Reply::default());
            }
            Command::Next => vec![turns.next(now)?],
            Command::Enter(text) => turns.enter(now, text.trim())?,
            Command::Lift(placement) => {
                let is_it = |record: &Record| {
                    record.call.as_ref().is_some_and(|it| it.action.origin == Origin::Placement(placement))
                };
                vec![turns.without(now, is_it)?]
            }
            Command::Write(..) if now.outcome.is_won() => {
                return Err(refusal("the game is over; undo or reset to play on"));
            }
            Command::Write(place, position, _) if puzzle.is_logic() => vec![turns.write(now, &[(place, position)])?],
            Command::Write(place, position, writers) => vec![turns.overwrite(now, writers, place, position)?],
        };
        self.go_on(&mut turns, reached)
    }

    fn go_on(&mut self, turns: &mut Turns, mut reached: Vec<Position>) -> Result<Reply, Failure> {
        let now = self.now();
        let Some(last) = reached.last_mut() else { return Ok(Reply::default()) };
        let mut words = turns.coach(last)?;
        if self.puzzle.is_logic() {
            words = turns.slip(now, last);
        } else if self.puzzle.rules.class == Class::Path && matches!(last.wanted, Wanted::Move) {
            let leads_back =
                || scramble::successors(&self.puzzle.rules, &last.outcome.states[0]).contains(&now.outcome.states[0]);
            last.is_dead = now.is_dead || !leads_back() && turns.can_be_won(last, Some(GLANCE))? == Some(false);
        }
        // A step along what is planned keeps the rest of the plan.
        let is_planned = |next: &Position| {
            next.line.text() == reached[0].line.text() && next.outcome.states == reached[0].outcome.states
        };
        if reached.len() == 1 && self.timeline.get(self.at + 1).is_some_and(is_planned) {
            self.at += 1;
        } else {
            self.timeline.splice(self.at + 1.., reached);
            self.at = self.timeline.len() - 1;
        }
        Ok(words.as_str().into())
    }

    fn seek(&mut self, at: usize) -> Result<Reply, Failure> {
        self.at = Some(at).filter(|&at| at < self.timeline.len()).ok_or_else(|| refusal("there is nothing to redo"))?;
        Ok(Reply::default())
    }

    fn start_at(&mut self, position: Position, words: &str) -> Reply {
        self.earlier.push((std::mem::replace(&mut self.timeline, vec![position]), std::mem::take(&mut self.at)));
        words.into()
    }

    pub(super) fn now(&self) -> &Position {
        &self.timeline[self.at]
    }

    pub fn possible(&self) -> &[State] {
        &self.now().outcome.states
    }

    pub fn is_won(&self) -> bool {
        self.now().outcome.is_won()
    }

    pub fn wants_move(&self) -> bool {
        matches!(self.now().wanted, Wanted::Move)
    }

    pub fn can_undo(&self) -> bool {
        self.at > 0 || !self.earlier.is_empty()
    }

    pub fn can_scramble(&self) -> bool {
        self.puzzle.rules.class == Class::Path
    }

    /// The state that it began in, if that is not the puzzle's own start.
    pub fn scramble(&self) -> Option<&State> {
        self.timeline[0].outcome.states.first().filter(|state| self.can_scramble() && **state != self.puzzle.start())
    }

    /// The placements on the board, in the order in which they were laid.
    pub fn laid(&self) -> Vec<usize> {
        let origins =
            self.now().record.all().into_iter().filter_map(|record| Some(record.call.as_ref()?.action.origin));
        origins.filter_map(|origin| if let Origin::Placement(at) = origin { Some(at) } else { None }).collect()
    }

    /// Just what the player can know.
    pub fn picture(&self, artist: &Artist) -> Picture {
        match self.possible() {
            _ if self.puzzle.is_logic() => artist.draw_sheet(&self.puzzle.sheet(), &self.now().entries),
            [state] => artist.draw_laid(state, &self.laid()),
            states => artist.draw_possible(&states.iter().collect_vec()),
        }
    }
}

fn hint(turns: &mut Turns, now: &mut Position, is_hurried: bool) -> Result<Reply, Failure> {
    Ok(match turns.hint(now, is_hurried)? {
        Some(hint) => Reply {
            words: format!("Hint: {}", hint.words),
            hint: Some(hint.text),
            may_improve: is_hurried && now.guide.as_ref().is_some_and(|guide| guide.was_hurried),
        },
        None => Reply { may_improve: true, .."No hint yet. Still looking.".into() },
    })
}

fn check(turns: &mut Turns, now: &mut Position) -> Result<Reply, Failure> {
    let can_be_won = turns.can_be_won(now, None)?;
    let words = match (can_be_won, turns.puzzle.is_hidden()) {
        (Some(true), _) => "Yes, this can still be finished.",
        (Some(false), false) => "No, this cannot be finished from here.",
        (Some(false), true) => "No, nothing is sure to win from here.",
        (None, _) => "That could not be found out in the time.",
    };
    Ok(words.into())
}

fn plan(turns: &mut Turns, now: &mut Position) -> Result<Vec<Position>, Failure> {
    if let Wanted::Entry = now.wanted {
        return turns.fill_in(now);
    }
    let mut planned = vec![turns.next(now)?];
    while planned.len() < MOST_AHEAD
        && let Some(last) = planned.last_mut().filter(|last| !last.outcome.is_won())
    {
        match turns.next(last) {
            Ok(next) => planned.push(next),
            // Chance may leave no way to win, and the play up to there is still worth seeing.
            Err(Failure::Invalid(_)) => break,
            Err(stopped) => return Err(stopped),
        }
    }
    Ok(planned)
}
