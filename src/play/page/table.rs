//! A game with what only the page needs of it: the piece in hand, the painting, and the picture to move things from.

use serde_json::{Value, json};

use super::palette::{self, Swatch};
use super::{Action, view};
use crate::diagnostic::Failure;
use crate::driver::Puzzle;
use crate::driver::referee::Referee;
use crate::ir::PlaceId;
use crate::limits::Limits;
use crate::meaning::{Origin, State};
use crate::picture::{Artist, Picture, Pose};
use crate::play::forms::{self, Form};
use crate::play::game::{Command, Game, Reply};
use crate::play::gestures::Reader;
use crate::play::hand::{Hand, Twist};
use crate::play::motion::{film, journeys};
use crate::play::record::Played;
use crate::play::refusal;
use crate::play::writing::{Writers, writers};
use crate::reference::Part;

/// A move with more ways than this gets a form.
const MOST_BUTTONS: usize = 12;

pub struct Table {
    pub game: Game,
    pub hand: Option<Hand>,
    /// The state that is being painted.
    pub canvas: Option<State>,
    pub writers: Writers,
    /// By the number of the declaration's global.
    pub forms: Vec<(usize, Form)>,
    /// How each label has been seen to be drawn.
    pub swatches: Vec<Swatch>,
    pub pose: Pose,
    picture: Picture,
    /// What has happened since that picture.
    parts: Vec<Part>,
}

impl Table {
    pub fn new(puzzle: Puzzle, may_coach: bool, played: &[Played], limits: &Limits) -> Result<(Self, Reply), Failure> {
        let program = puzzle.program.clone();
        let is_coaching = may_coach && puzzle.is_hidden();
        let mut game = Game::new(puzzle, is_coaching, played, limits)?;
        let reply = game.begin(limits)?;
        let artist = Artist::new(&program, limits);
        let ways = |id: usize| program.moves.iter().filter(|action| action.origin == Origin::Move(id)).count();
        let many =
            (0..program.project.globals.len()).filter(|&id| program.unlisted.contains(&id) || ways(id) > MOST_BUTTONS);
        let table = Self {
            hand: program.board.as_ref().map(Hand::new),
            canvas: None,
            writers: writers(&game.puzzle, &game.picture(&artist).places().collect::<Vec<_>>()),
            forms: many.filter_map(|id| Some((id, forms::form(&program, id)?))).collect(),
            swatches: palette::of_secrets(&game.puzzle, &artist),
            pose: Pose { is_below: true, ..Pose::default() },
            picture: Picture::default(),
            parts: Vec::new(),
            game,
        };
        Ok((table, reply))
    }

    pub fn show(&mut self, artist: &Artist, hint: Option<&str>) -> Value {
        let mut picture =
            self.canvas.as_ref().map_or_else(|| self.game.picture(artist), |canvas| artist.draw(canvas, &[]));
        picture.panels.iter_mut().for_each(|panel| panel.pose = self.pose);
        let mut shown = view::game(self, artist, &picture, hint);
        let last = self.parts.pop().map(|part| part.carriage).unwrap_or_default();
        let mut frames = Vec::new();
        for part in self.parts.drain(..) {
            let between = artist.draw(&part.state, &[]);
            frames.push(json!({"picture": between.figure().element(), "journeys": journeys(&self.picture, &between, &part.carriage)}));
            self.picture = between;
        }
        shown["frames"] = frames.into();
        shown["journeys"] = json!(journeys(&self.picture, &picture, &last));
        self.picture = picture;
        shown
    }

    pub fn painting(&self) -> Option<String> {
        self.canvas.as_ref().map(|canvas| self.game.puzzle.state_text(canvas))
    }

    pub fn act(&mut self, action: Action, limits: &Limits) -> Result<Reply, Failure> {
        let writers = std::mem::take(&mut self.writers);
        let reply = self
            .command(action, &writers, limits)
            .and_then(|command| command.map_or(Ok(Reply::default()), |it| self.obey(it, limits)));
        self.writers = writers;
        reply
    }

    fn obey(&mut self, command: Command, limits: &Limits) -> Result<Reply, Failure> {
        let (was_at, before) = (self.game.at, self.game.now().clone());
        let is_lift = matches!(command, Command::Lift(_));
        let reply = self.game.obey(command, limits)?;
        let (program, now) = (&self.game.puzzle.program, self.game.now());
        self.canvas = None;
        let mut referee = Referee::new(program, limits);
        self.parts = match now.line.number as i64 - before.line.number as i64 {
            1 if self.game.at == was_at + 1 => film(&mut referee, now, false),
            -1 if self.game.at + 1 == was_at => film(&mut referee, &before, true),
            _ => Vec::new(),
        };
        if let Some((hand, board)) = self.hand.as_mut().zip(program.board.as_ref()).filter(|_| !is_lift) {
            let has_more = |&piece: &usize| view::left(board, piece, &now.outcome.states[0]) != Some(0);
            hand.held = (hand.held..board.pieces.len()).chain(0..hand.held).find(has_more).unwrap_or(hand.held);
            for placement in Artist::new(program, limits).laid(reply.hint.as_slice()) {
                hand.take_up(board, &board.placements[placement]);
            }
        }
        Ok(reply)
    }

    /// Does what only the table does, and gives what is left for the game to do.
    fn command<'w>(
        &mut self,
        action: Action,
        writers: &'w Writers,
        limits: &Limits,
    ) -> Result<Option<Command<'w>>, Failure> {
        let program = self.game.puzzle.program.clone();
        let fits = |place: PlaceId, position: u16| {
            program.layout.places.get(place as usize).is_some_and(|it| usize::from(position) < it.domain.len())
        };
        Ok(Some(match action {
            Action::Enter { text } => Command::Enter(text),
            Action::Try { item, onto, way } => {
                let artist = Artist::new(&program, limits);
                let meant = Reader::new(&self.game, &artist, &self.picture, limits)
                    .meant(item, onto, way)
                    .filter(|_| self.game.wants_move());
                let call = meant.ok_or_else(|| {
                    refusal(if way == [0.0; 2] { "no move begins there" } else { "that cannot go there" })
                })?;
                Command::Enter(program.call_text(&call.action, call.power))
            }
            Action::Write { place, position } if fits(place, position.unwrap_or(0)) => {
                Command::Write(place, position, writers)
            }
            Action::Undo => Command::Undo,
            Action::Redo => Command::Redo,
            Action::Seek { at } => Command::Seek(at),
            Action::Reset => Command::Reset,
            Action::Scramble { .. } => Command::Scramble(fastrand::u64(..)),
            Action::Original => Command::Original,
            Action::Hint => Command::Hint { is_hurried: true },
            Action::Ponder => Command::Hint { is_hurried: false },
            Action::Next => Command::Next,
            Action::Plan => Command::Plan,
            Action::Check => Command::Check,
            other => {
                match other {
                    Action::Pose { turns, apart } => {
                        self.pose = Pose { quarter_turns: turns % 4, is_apart: apart, ..self.pose }
                    }
                    Action::Easel { on } => {
                        self.canvas = (on && self.game.can_scramble()).then(|| self.game.possible()[0].clone())
                    }
                    Action::Paint { place, position } if fits(place, position) => {
                        self.canvas.iter_mut().for_each(|canvas| canvas[place as usize] = position);
                    }
                    other => return self.handle(other),
                }
                return Ok(None);
            }
        }))
    }

    /// What is done to the pieces of a board.
    fn handle<'w>(&mut self, action: Action) -> Result<Option<Command<'w>>, Failure> {
        let Some((hand, board)) = self.hand.as_mut().zip(self.game.puzzle.program.board.as_ref()) else {
            return Ok(None);
        };
        let twist = match action {
            Action::Lift { item } => {
                let covers = |&at: &usize| board.placements[at].cells.iter().any(|&(cell, _)| cell as usize == item);
                let placement = self.game.laid().into_iter().find(covers);
                return Ok(placement.inspect(|&at| hand.take_up(board, &board.placements[at])).map(Command::Lift));
            }
            Action::Hold { piece } if piece < board.pieces.len() => {
                hand.held = piece;
                return Ok(None);
            }
            Action::Twist { twist } => twist,
            Action::Turn { back: true } => Twist::Anticlockwise,
            Action::Turn { back: false } => Twist::Clockwise,
            _ => return Ok(None),
        };
        if hand.twist(board, twist) { Ok(None) } else { Err(refusal("this piece may not be turned that way")) }
    }
}
