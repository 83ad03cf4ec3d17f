//! Recovers pieces and twists from the way the moves permute cells.
//!
//! Many orbits of cells tell the same story: where a red sticker can be, where a green one can, where a whole corner
//! can. One orbit *follows* another if some map from the other to it commutes with every move. The orbits that follow
//! no other are the *tracks*, and their cells are the *points*. The maps from a track to itself are its *twists*: they
//! join the points that always travel together into one *slot*. A state is then a colouring of the points, where a
//! point's colour is the list of maps that lead from it to a true cell.
//!
//! On a Rubik's cube the 24 corner stickers are the points of one track. Its three twists turn every corner on the spot,
//! so it has 8 slots. The 24 edge stickers are another track, with two twists and 12 slots.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::cells::Cells;
use crate::analysis::group::{Permutation, orbits};
use crate::analysis::{Licence, Obstacle};
use crate::ir::{PlaceId, State};
use crate::limits::{Limits, Stop};

/// Beyond this the chain of stabilisers, which is cubic in size, is too slow to build.
const MOST_POINTS: usize = 512;

pub type Colour = u32;
/// A colour for each point.
pub type Colouring = Vec<Colour>;

pub struct Pieces {
    pub cells: Cells,
    /// One for each of the puzzle's moves, on the points.
    pub moves: Vec<Permutation>,
    pub tracks: Vec<Track>,
    /// The cells that no move changes.
    pub fixed: Vec<u32>,
    pub points: usize,
}

pub struct Track {
    pub points: Range<usize>,
    /// Each gives a point for each of this track's points. The identity is one of them.
    twists: Vec<Vec<u32>>,
    /// Each gives a cell for each of this track's points.
    maps: Vec<Vec<u32>>,
}

/// The colours of one position. Moves only carry colours about, so they serve all that can be reached from it.
pub struct Palette {
    /// For each colour, its track and the maps that it makes true.
    colours: Vec<(usize, Vec<u32>)>,
    index: FxHashMap<(usize, Vec<u32>), Colour>,
    sorted: Colouring,
    fixed: Vec<bool>,
}

impl Pieces {
    pub fn of(cells: Cells, limits: &Limits) -> Result<Licence<Self>, Stop> {
        let (mut all, fixed): (Vec<_>, Vec<_>) =
            orbits(cells.count(), &cells.moves).into_iter().partition(|orbit| orbit.len() > 1);
        all.sort_by_key(|orbit| std::cmp::Reverse(orbit.len()));
        let mut followed = vec![false; all.len()];
        let mut moves = vec![Vec::new(); cells.moves.len()];
        let mut tracks = Vec::new();
        let mut points = 0;
        for (number, orbit) in all.iter().enumerate() {
            if followed[number] {
                continue;
            }
            if points + orbit.len() > MOST_POINTS {
                let message = format!("The pieces have more than {MOST_POINTS} ways to lie, counting each twist.");
                return Ok(Err(Obstacle::new(message, None)));
            }
            let index: FxHashMap<u32, usize> = orbit.iter().copied().zip(0..).collect();
            let within = |action: &Permutation| orbit.iter().map(|&cell| index[&action.image(cell)]).collect();
            let local: Vec<Vec<usize>> = cells.moves.iter().map(within).collect();
            let mut track = Track { points: points..points + orbit.len(), twists: Vec::new(), maps: Vec::new() };
            for (other, targets) in all.iter().enumerate().filter(|(_, targets)| orbit.len() % targets.len() == 0) {
                limits.check()?;
                for map in targets.iter().filter_map(|&first| commuting_map(&local, &cells.moves, first)) {
                    followed[other] = true;
                    if other == number {
                        track.twists.push(map.iter().map(|cell| (points + index[cell]) as u32).collect());
                    }
                    track.maps.push(map);
                }
            }
            for (images, local) in moves.iter_mut().zip(&local) {
                images.extend(local.iter().map(|&image| (points + image) as u32));
            }
            points += orbit.len();
            tracks.push(track);
        }
        let moves = moves.into_iter().map(Permutation::from).collect();
        let pieces = Self { cells, moves, tracks, fixed: fixed.concat(), points };
        Ok(if points > 0 { Ok(pieces) } else { Err(Obstacle::new("No move changes anything.", None)) })
    }

    /// For each point, the least point of its slot.
    pub fn slots(&self) -> Vec<u32> {
        let leads =
            self.tracks.iter().flat_map(|track| track.points.clone().filter_map(|point| track.slot(point).min()));
        leads.map(|point| point as u32).collect()
    }

    /// The places that make up the slot of a point, as far as no other slot shares them.
    pub fn places(&self, track: &Track, point: usize) -> Vec<PlaceId> {
        let own = track.maps.iter().filter(|map| map.iter().unique().count() >= track.slot_count());
        let places = own.map(|map| self.cells.meaning(map[point - track.points.start]).0);
        places.filter(|&place| Some(place) != self.cells.control).sorted().dedup().collect()
    }

    fn signatures(&self, truths: &[bool]) -> impl Iterator<Item = (usize, Vec<u32>)> {
        self.tracks.iter().enumerate().flat_map(move |(number, track)| {
            (0..track.points.len()).map(move |point| {
                let holding = track.maps.iter().positions(|map| truths[map[point] as usize]);
                (number, holding.map(|map| map as u32).collect())
            })
        })
    }
}

impl Track {
    pub fn twist_count(&self) -> usize {
        self.twists.len()
    }

    pub fn slot_count(&self) -> usize {
        self.points.len() / self.twists.len()
    }

    pub fn twisted(&self, point: usize, twist: usize) -> usize {
        self.twists[twist][point - self.points.start] as usize
    }

    /// The points of the same slot, in the order of the twists.
    pub fn slot(&self, point: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.twists.len()).map(move |twist| self.twisted(point, twist))
    }

    /// The least point of each slot.
    pub fn leads(&self) -> impl Iterator<Item = usize> {
        self.points.clone().filter(|&point| self.slot(point).all(|other| other >= point))
    }

    /// One point for each piece of a colouring: the first of its least colour.
    pub fn handles(&self, colouring: &[Colour]) -> impl Iterator<Item = usize> {
        self.leads().filter_map(|lead| self.slot(lead).min_by_key(|&point| (colouring[point], point)))
    }
}

impl Palette {
    /// With the state's own colouring.
    pub fn of(pieces: &Pieces, state: &[u16]) -> (Self, Colouring) {
        let truths = pieces.cells.truths(state);
        let colours: Vec<_> = pieces.signatures(&truths).sorted().dedup().collect();
        let index: FxHashMap<_, Colour> = colours.iter().cloned().zip(0..).collect();
        let colouring: Colouring = pieces.signatures(&truths).map(|signature| index[&signature]).collect();
        let sorted = colouring.iter().copied().sorted().collect();
        let fixed = pieces.fixed.iter().map(|&cell| truths[cell as usize]).collect();
        (Self { colours, index, sorted, fixed }, colouring)
    }

    pub fn len(&self) -> usize {
        self.colours.len()
    }

    pub fn track(&self, colour: Colour) -> usize {
        self.colours[colour as usize].0
    }

    /// `None` if the state has other pieces than this palette's, or differs where nothing moves.
    pub fn colouring(&self, pieces: &Pieces, state: &[u16]) -> Option<Colouring> {
        let truths = pieces.cells.truths(state);
        let colours = pieces.signatures(&truths).map(|signature| self.index.get(&signature).copied());
        let colouring: Colouring = colours.collect::<Option<_>>()?;
        let same_fixed = pieces.fixed.iter().map(|&cell| truths[cell as usize]).eq(self.fixed.iter().copied());
        (same_fixed && colouring.iter().sorted().eq(&self.sorted)).then_some(colouring)
    }

    /// The cells that are true when this point has this colour.
    pub fn cells<'a>(&'a self, pieces: &'a Pieces, colour: Colour, point: usize) -> impl Iterator<Item = u32> + 'a {
        let (track, maps) = &self.colours[colour as usize];
        let track = &pieces.tracks[*track];
        maps.iter().map(move |&map| track.maps[map as usize][point - track.points.start])
    }

    /// The true cells that no move changes.
    pub fn fixed_cells<'a>(&'a self, pieces: &'a Pieces) -> impl Iterator<Item = u32> + 'a {
        pieces.fixed.iter().zip(&self.fixed).filter(|(_, holds)| **holds).map(|(&cell, _)| cell)
    }

    pub fn state(&self, pieces: &Pieces, colouring: &[Colour], places: usize) -> State {
        let mut state = vec![0; places];
        let moving = colouring.iter().enumerate().flat_map(|(point, &colour)| self.cells(pieces, colour, point));
        for (place, position) in moving.chain(self.fixed_cells(pieces)).map(|cell| pieces.cells.meaning(cell)) {
            state[place as usize] = position;
        }
        state
    }
}

/// The colouring after a permutation of the points.
pub fn moved(colouring: &[Colour], permutation: &Permutation) -> Colouring {
    let mut moved = vec![0; colouring.len()];
    permutation.iter().zip(colouring).for_each(|(&image, &colour)| moved[image as usize] = colour);
    moved
}

/// The map that sends an orbit's first cell to `first` and commutes with the moves, if there is one.
/// Each later cell of the orbit must be the image of an earlier one.
fn commuting_map(local: &[Vec<usize>], moves: &[Permutation], first: u32) -> Option<Vec<u32>> {
    let mut map = vec![first];
    let mut next = 0;
    while let Some(&cell) = map.get(next) {
        for (local, action) in local.iter().zip(moves) {
            match map.get(local[next]) {
                Some(&image) if image != action.image(cell) => return None,
                Some(_) => {}
                // The orbit was listed by this very walk, so a new cell is always the next one.
                None => map.push(action.image(cell)),
            }
        }
        next += 1;
    }
    Some(map)
}
