//! Ties moves to the picture: the thing that each takes hold of, and where that ends up.

use itertools::Itertools;

use super::motion::{self, journeys};
use super::offers::Offer;
use super::{Game, story};
use crate::driver::referee::{Record, Referee};
use crate::limits::Limits;
use crate::meaning::{Origin, PlaceId, State, Value};
use crate::picture::{Artist, Item, Picture};
use crate::reference::{Call, Choice, Telling};

/// No more moves than this are tried, to find the one that a gesture meant.
const MOST_TRIED: usize = 3000;

/// All are numbers of items.
#[derive(Default)]
pub struct Gesture {
    pub from: Vec<usize>,
    pub to: Vec<usize>,
    /// Pairs of an item and the item that it becomes.
    pub paths: Vec<(usize, usize)>,
}

pub struct Reader<'a, 'p> {
    game: &'a Game,
    artist: &'a Artist<'p>,
    picture: &'a Picture,
    items: Vec<&'a Item>,
    referee: Referee<'a>,
}

impl<'a, 'p> Reader<'a, 'p> {
    pub fn new(game: &'a Game, artist: &'a Artist<'p>, picture: &'a Picture, limits: &'a Limits) -> Self {
        Self {
            game,
            artist,
            picture,
            items: picture.items().collect(),
            referee: Referee::new(&game.puzzle.program, limits),
        }
    }

    /// Without `previews`, a move is tied only to the items that it names.
    pub fn gesture(&mut self, offer: &Offer, previews: bool) -> Gesture {
        let program = &self.game.puzzle.program;
        match (&offer.call, &offer.after, &program.board) {
            (Some(Call { action, .. }), _, Some(board)) if let Origin::Placement(at) = action.origin => Gesture {
                to: board.placements[at].cells.iter().map(|&(cell, _)| cell as usize).collect(),
                ..Gesture::default()
            },
            (Some(call), Some(after), _) if previews => {
                let before = &self.game.possible()[0];
                let record = self.record(&Call { power: call.power.abs(), ..call.clone() });
                let parts = match call.power < 0 {
                    true => motion::reversed(after, motion::parts(&mut self.referee, after, &record, before)),
                    false => motion::parts(&mut self.referee, before, &record, after),
                };
                self.between(&offer.arguments, after, &motion::merged(parts, after).carriage)
            }
            _ => Gesture { from: self.named(&offer.arguments), ..Gesture::default() },
        }
    }

    /// The move that is not legal, but would take this item onto that one, or this way in rows and columns.
    pub fn meant(&mut self, item: usize, onto: Option<usize>, way: [f64; 2]) -> Option<Call> {
        let game = self.game;
        let legal = game.offers().into_iter().map(|offer| offer.text).collect_vec();
        let mut best: Option<((bool, i64, usize, i64), Call)> = None;
        for action in story::sample(&game.puzzle.program.moves, MOST_TRIED).filter(|_| !game.puzzle.is_hidden()) {
            let call = Call { action: action.clone(), power: 1 };
            let record = self.record(&call);
            let plays = self.referee.narrated(&game.possible()[0], &record, Choice::Nothing, Telling::Lenient).ok()?;
            let Some((after, narration)) = plays.first().and_then(|play| play.end.state().zip(play.narration.as_ref()))
            else {
                continue;
            };
            if legal.contains(&record.text) || *after == game.possible()[0] {
                continue;
            }
            let gesture =
                self.between(&action.arguments, after, &motion::merged(narration.parts.clone(), after).carriage);
            let shift = self.shift(&gesture, after);
            let cosine = (shift[0] * way[0] + shift[1] * way[1])
                / (shift[0].hypot(shift[1]) * way[0].hypot(way[1])).max(f64::EPSILON);
            let misses = onto.is_none_or(|onto| !gesture.to.contains(&onto));
            let off = (shift[0] - way[0]).hypot(shift[1] - way[1]);
            let rank = (misses, (4.0 * -cosine).round() as i64, narration.refusals.len(), off.round() as i64);
            if gesture.from.contains(&item)
                && (!misses || cosine > 0.5 || way == [0.0; 2])
                && best.as_ref().is_none_or(|best| rank < best.0)
            {
                best = Some((rank, call));
            }
        }
        best.map(|best| best.1)
    }

    fn record(&self, call: &Call) -> Record {
        self.game.now().record.clone().then(&self.game.puzzle.program, call.clone())
    }

    /// In rows and columns. A thing that would end up hidden under another is taken to go away from the cells that it leaves.
    fn shift(&self, gesture: &Gesture, after: &State) -> [f64; 2] {
        let middle = |items: &[usize]| {
            [1, 2].map(|axis| {
                items.iter().map(|&at| self.items[at].cell[axis] as f64).sum::<f64>() / items.len().max(1) as f64
            })
        };
        let picture = self.artist.draw(after, &[]);
        let left =
            picture.items().zip(&self.items).positions(|(new, old)| !old.is_vacant() && new.is_vacant()).collect_vec();
        let arrives = gesture.to.iter().any(|at| !gesture.from.contains(at));
        let (from, to) = if arrives || left.is_empty() { (&gesture.from, &gesture.to) } else { (&left, &gesture.from) };
        [0, 1].map(|axis| middle(to)[axis] - middle(from)[axis])
    }

    fn between(&self, arguments: &[Value], after: &State, carriage: &[(PlaceId, PlaceId)]) -> Gesture {
        let picture = self.artist.draw(after, &[]);
        let new = picture.items().collect_vec();
        let paths = journeys(self.picture, &picture, carriage).into_iter().map(|(to, from)| (from, to)).collect_vec();
        let changed = self.items.iter().zip(&new).positions(|(old, new)| !old.looks_like(new)).collect_vec();
        let named = self.named(arguments);
        let is_direct =
            |at: &usize| changed.contains(at) && self.items[*at].place.is_some() && self.items[*at].key.int().is_err();
        let left = changed.iter().copied().filter(|&at| !self.items[at].is_vacant()).collect_vec();
        let came = changed.iter().copied().filter(|&at| !new[at].is_vacant()).collect_vec();
        let (mut from, mut to): (Vec<_>, Vec<_>) = paths.iter().copied().unzip();
        if paths.is_empty() {
            (from, to) = (if left.is_empty() { changed.clone() } else { left }, came);
        }
        if !named.is_empty() && named.iter().all(is_direct) {
            from = named;
        }
        let frames_move = self.picture.panels.iter().zip(&picture.panels).any(|(old, new)| old.frames != new.frames);
        Gesture { from: whole(self.picture, from, frames_move), to: whole(&picture, to, frames_move), paths }
    }

    /// The items whose indices or places are among the arguments.
    fn named(&self, arguments: &[Value]) -> Vec<usize> {
        let mut names = Vec::new();
        for argument in arguments {
            match argument {
                Value::List(members) => names.extend(members.iter().cloned()),
                _ => names.push(argument.clone()),
            }
        }
        names.extend((2..=arguments.len().min(3)).map(|width| Value::tuple(arguments[..width].to_vec())));
        let is_named =
            |item: &&Item| names.contains(&item.key) || item.place.is_some_and(|it| names.contains(&Value::Place(it)));
        self.items.iter().positions(is_named).collect()
    }
}

/// With the rest of each piece that is worked out, and of each frame if frames travel with what is in them.
fn whole(picture: &Picture, mut items: Vec<usize>, has_frames: bool) -> Vec<usize> {
    let touched = items.clone();
    let mut first = 0;
    for panel in &picture.panels {
        let worked_out = (0..panel.items.len()).filter(|&at| panel.items[at].place.is_none());
        let pieces = worked_out.filter_map(|at| Some((panel.items[at].piece?, at))).into_group_map();
        let groups = pieces.values().chain(panel.frames.iter().filter(|_| has_frames));
        items.extend(
            groups
                .filter(|group| group.iter().any(|at| touched.contains(&(first + at))))
                .flatten()
                .map(|at| first + at),
        );
        first += panel.items.len();
    }
    items.into_iter().sorted().dedup().collect()
}
