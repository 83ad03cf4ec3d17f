//! Where the order of moves cannot matter, any of them can be taken back. If each fills one cell, a cell can be written in.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::refusal;
use super::turns::{Position, Turns};
use crate::diagnostic::Failure;
use crate::driver::Puzzle;
use crate::driver::referee::Record;
use crate::ir::{Class, Move, PlaceId};

/// For a place and a position, the name of the one move that writes it there.
pub type Writers = FxHashMap<(PlaceId, u16), String>;

/// Empty unless every move fills just one of the places that are `shown`, and in a way of its own.
pub fn writers(puzzle: &Puzzle, shown: &[PlaceId]) -> Writers {
    let writer = |action: &Move| {
        let demands =
            action.demands.as_ref().filter(|_| puzzle.rules.class == Class::Cover && puzzle.program.board.is_none())?;
        let writes = demands.takes.iter().map(|&place| (place, 1)).chain(demands.agrees.iter().copied());
        Some((writes.filter(|write| shown.contains(&write.0)).exactly_one().ok()?, action.name.clone()))
    };
    let writers: Option<Writers> = puzzle.rules.moves.iter().map(writer).collect();
    writers.filter(|writers| writers.len() == puzzle.rules.moves.len()).unwrap_or_default()
}

impl Turns<'_> {
    /// The game as if these moves had not been made.
    pub fn without(&mut self, now: &Position, is_lifted: impl Fn(&Record) -> bool) -> Result<Position, Failure> {
        let mut position = self.opening(&self.puzzle.starts)?;
        for call in
            now.record.all().into_iter().filter(|record| !is_lifted(record)).filter_map(|record| record.call.as_ref())
        {
            position = self.play(&position, call.clone())?;
        }
        Ok(position)
    }

    /// Takes back the move that filled a place, and with a `position` fills it again.
    pub fn overwrite(
        &mut self,
        now: &Position,
        writers: &Writers,
        place: PlaceId,
        position: Option<u16>,
    ) -> Result<Position, Failure> {
        let is_here = |record: &Record| writers.iter().any(|(write, name)| write.0 == place && *name == record.text);
        let cleared = self.without(now, is_here)?;
        let Some(position) = position else { return Ok(cleared) };
        let name = writers.get(&(place, position)).ok_or_else(|| refusal("that cannot go there"))?;
        let call = self.notation.playable(name, None)?;
        self.play(&cleared, call)
    }
}
