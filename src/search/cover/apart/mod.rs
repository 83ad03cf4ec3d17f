//! Whether a packing of cubes comes apart by sliding, and in how few moves.
//!
//! A move slides any set of pieces any distance along one axis. As in Cutler's analysis of burrs, the gap between each
//! two pieces says which sets can go: those that push nothing outside themselves. If A has no room before B, and B has
//! two cells before A, then B can go forwards by one or two, which is the same as A going back.

mod contacts;
mod forms;
mod maze;
mod parting;
mod peeling;
mod sifting;

use std::cmp::Reverse;
use std::sync::Mutex;

use num_bigint::BigUint;

pub use sifting::{find, list};

use crate::ir::{MoveId, Rules, Solid};
use crate::limits::{Limits, Stop};
use crate::search::Halt;
use crate::search::engine::{End, Meter};
use crate::solution::{Level, Slide};
use forms::Forms;
use parting::Parting;

/// The sets of pieces that are tried, in looking for an order in which each rests on something.
const PEELING_TRIES: usize = 100_000;
const UNSHARED: &str = "the lock is held only to move a value";

/// Takes apart the packings of one puzzle, on any thread.
pub struct Workshop<'a> {
    rules: &'a Rules,
    solid: &'a Solid,
    /// What has been measured, for as many threads as have been at work at once.
    idle: Mutex<Vec<Forms>>,
}

#[derive(Clone, Debug, Default)]
pub struct Disassembly {
    /// The positions of the moves, in building order.
    pub order: Vec<usize>,
    /// Their pieces are positions in `order`.
    pub slides: Vec<Slide>,
}

/// What is known of how a packing is built.
#[derive(Clone, Debug)]
pub enum Building<D> {
    ComesApart(D),
    /// Proved.
    Locked,
    Unknown,
}

/// What a count has met of the packings that come apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sifted {
    pub classes: BigUint,
    /// The one of the highest level. Of several it is the least, so that it does not depend on the split into tasks.
    pub hardest: Option<(Level, Reverse<Vec<MoveId>>)>,
}

impl Sifted {
    pub fn one(level: Level, moves: Vec<MoveId>) -> Self {
        Self { classes: 1u32.into(), hardest: Some((level, Reverse(moves))) }
    }

    pub fn add(&mut self, other: Self) {
        self.classes += other.classes;
        self.hardest = self.hardest.take().max(other.hardest);
    }

    pub fn level(&self) -> Option<&Level> {
        self.hardest.as_ref().map(|(level, _)| level)
    }
}

impl<'a> Workshop<'a> {
    /// Nothing unless the board is of cubes.
    pub fn new(rules: &'a Rules) -> Option<Self> {
        Some(Self { rules, solid: rules.solid.as_ref()?, idle: Mutex::default() })
    }

    /// How to take apart the pieces that these sorted moves lay, if this much work shows it.
    pub fn plan(&self, moves: &[MoveId], work: u64, limits: &Limits) -> Result<Building<Disassembly>, Stop> {
        if moves.len() > Solid::MOST_PIECES {
            return Ok(Building::Unknown);
        }
        match self.take_apart(moves, PEELING_TRIES, &mut Meter::new(limits).within(work)) {
            Ok(found) => Ok(found.map(Disassembly::renumbered).map_or(Building::Locked, Building::ComesApart)),
            Err(End::Halted(Halt::Stopped(stop))) => Err(stop),
            Err(End::OutOfRoom) => Err(Stop::Memory),
            Err(_) => Ok(Building::Unknown),
        }
    }

    /// Nothing if it is locked. The moves are sorted, and no more than [`Solid::MOST_PIECES`].
    pub(super) fn level(&self, moves: &[MoveId], meter: &mut Meter<'_>) -> Result<Option<Level>, End> {
        Ok(self.take_apart(moves, 0, meter)?.map(|found| Level::of(&found.slides)))
    }

    fn take_apart(
        &self,
        moves: &[MoveId],
        peeling_tries: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Disassembly>, End> {
        let mut forms = self.idle.lock().expect(UNSHARED).pop().unwrap_or_default();
        let pieces = forms.pieces(self.rules, self.solid, moves);
        let mut parting = Parting { forms: &mut forms, meter, peeling_tries, found: Disassembly::default() };
        let found = parting.take_apart(pieces)?.then_some(parting.found);
        self.idle.lock().expect(UNSHARED).push(forms);
        Ok(found)
    }
}

impl Disassembly {
    /// From pieces that are numbered as the moves are, and listed as they come out.
    fn renumbered(mut self) -> Self {
        self.order.reverse();
        let mut positions = vec![0; self.order.len()];
        self.order.iter().enumerate().for_each(|(position, &piece)| positions[piece] = position);
        for slide in &mut self.slides {
            slide.pieces.iter_mut().for_each(|piece| *piece = positions[*piece]);
            slide.pieces.sort_unstable();
        }
        self
    }
}
