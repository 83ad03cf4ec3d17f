//! Searches breadth first for the fewest slides after which some pieces of a part can leave the rest.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::contacts::{Contacts, Pushes, Set, has, members};
use super::forms::{CLEAR, Forms, Piece, Point};
use crate::limits::{Full, Reservation};
use crate::search::engine::{End, Meter};

/// There is room for this many positions without asking.
const FIRST_ROOM: usize = 256;
/// A parent, and a slot in a table that may be half empty.
const INDEX_BYTES: usize = 16;

/// The corners of the pieces in each position that has been met. The first piece never moves.
struct Positions {
    pieces: usize,
    corners: Vec<Point>,
    parents: Vec<u32>,
    index: HashTable<u32>,
    room: usize,
    held: Reservation,
}

/// The positions on the way, from the first, with `contacts` left at the last. Nothing if the part never comes apart.
pub fn way_out(
    part: &[Piece],
    contacts: &mut Contacts,
    forms: &mut Forms,
    meter: &mut Meter<'_>,
) -> Result<Option<Vec<Vec<Point>>>, End> {
    let pairs = part.len().pow(2) as u64;
    let mut here: Vec<Point> = part.iter().map(|piece| piece.corner).collect();
    let mut positions = Positions::new(part.len(), meter.limits.ledger.open());
    positions.add(&here, 0)?;
    let mut pushes = Pushes::default();
    let mut child = here.clone();
    let mut next = 0;
    while next < positions.parents.len() {
        here.copy_from_slice(positions.get(next));
        contacts.go_to(part, &here, forms);
        meter.spend(1, pairs + std::mem::take(&mut forms.work))?;
        for axis in 0..3 {
            contacts.fill(&mut pushes, axis, CLEAR);
            if !pushes.is_rigid() {
                return Ok(Some(positions.path_to(next)));
            }
        }
        // To slide a set backwards is to slide the others forwards.
        for axis in 0..3 {
            for distance in 1.. {
                contacts.fill(&mut pushes, axis, distance);
                if pushes.is_rigid() {
                    break;
                }
                pushes.close();
                pushes.each_slider(&mut |slider| {
                    child.copy_from_slice(&here);
                    slide(&mut child, slider, pushes.all(), axis, distance as i16);
                    positions.add(&child, next)?;
                    meter.spend(0, part.len() as u64)
                })?;
            }
        }
        next += 1;
    }
    Ok(None)
}

fn slide(corners: &mut [Point], slider: Set, all: Set, axis: usize, distance: i16) {
    let (moved, distance) = if has(slider, 0) { (all & !slider, -distance) } else { (slider, distance) };
    members(moved).for_each(|piece| corners[piece][axis] += distance);
}

fn hash(corners: &[Point]) -> u64 {
    FxBuildHasher.hash_one(bytemuck::cast_slice::<_, u8>(corners))
}

impl Positions {
    fn new(pieces: usize, held: Reservation) -> Self {
        Self { pieces, corners: Vec::new(), parents: Vec::new(), index: HashTable::new(), room: FIRST_ROOM, held }
    }

    fn get(&self, number: usize) -> &[Point] {
        &self.corners[number * self.pieces..][..self.pieces]
    }

    fn add(&mut self, position: &[Point], parent: usize) -> Result<(), Full> {
        if self.parents.len() == self.room {
            self.widen()?;
        }
        let Self { pieces, corners, parents, index, .. } = self;
        let stored = |&number: &u32| &corners[number as usize * *pieces..][..*pieces];
        let entry = index.entry(hash(position), |number| stored(number) == position, |number| hash(stored(number)));
        if let Entry::Vacant(slot) = entry {
            slot.insert(parents.len() as u32);
            parents.push(parent as u32);
            corners.extend_from_slice(position);
        }
        Ok(())
    }

    fn widen(&mut self) -> Result<(), Full> {
        let more = self.room / 2;
        self.room += more;
        u32::try_from(self.room).map_err(|_| Full)?;
        self.held.resize(self.room.saturating_mul(self.pieces * size_of::<Point>() + INDEX_BYTES))?;
        self.corners.try_reserve_exact(more * self.pieces).map_err(|_| Full)?;
        self.parents.try_reserve_exact(more).map_err(|_| Full)
    }

    fn path_to(&self, last: usize) -> Vec<Vec<Point>> {
        let numbers = std::iter::successors(Some(last), |&at| (at > 0).then(|| self.parents[at] as usize));
        let mut path: Vec<_> = numbers.map(|number| self.get(number).to_vec()).collect();
        path.reverse();
        path
    }
}
