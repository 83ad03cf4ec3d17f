//! Takes a packing apart: slides its pieces until some can leave, and then does the same with each of the two parts.
//!
//! The first way out that is found will do. Slides can be undone, and what takes the whole apart takes any of its parts
//! apart. So if a part is locked, no other way would have freed its pieces.

use std::cmp::Reverse;

use itertools::Itertools;

use super::Disassembly;
use super::contacts::{Contacts, Pushes, Set, has, members, set_of};
use super::forms::{CLEAR, Forms, Piece, Point, way};
use super::{maze, peeling};
use crate::search::engine::{End, Meter};
use crate::solution::Slide;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Direction {
    pub axis: usize,
    pub sign: i16,
}

pub struct Parting<'a, 'm> {
    pub forms: &'a mut Forms,
    pub meter: &'a mut Meter<'m>,
    /// What is left to spend on an order in which each piece rests on something. That never changes the level.
    pub peeling_tries: usize,
    pub found: Disassembly,
}

impl Direction {
    const DOWN: Self = Self { axis: 0, sign: -1 };
    /// From the handiest way to take a piece out: up comes first, and down last.
    pub const ALL: [Self; 6] = [
        Self { axis: 0, sign: 1 },
        Self { axis: 2, sign: 1 },
        Self { axis: 1, sign: 1 },
        Self { axis: 2, sign: -1 },
        Self { axis: 1, sign: -1 },
        Self::DOWN,
    ];

    pub fn oriented(self, forwards: Pushes) -> Pushes {
        if self.sign > 0 { forwards } else { forwards.reversed() }
    }
}

impl Parting<'_, '_> {
    /// Whether it comes apart. If so, its slides are added, and its pieces in the reverse of the building order.
    pub fn take_apart(&mut self, mut part: Vec<Piece>) -> Result<bool, End> {
        if part.len() < 2 || part.iter().all(|piece| piece.group.is_some() && piece.group == part[0].group) {
            self.found.order.extend(part.iter().rev().map(|piece| piece.number));
            return Ok(true);
        }
        let mut contacts = Contacts::new(&part, self.forms);
        if self.peel(&part, &contacts) {
            return Ok(true);
        }
        let Some(path) = maze::way_out(&part, &mut contacts, self.forms, self.meter)? else { return Ok(false) };
        for (before, after) in path.iter().tuple_windows() {
            self.slide(&mut part, before, after);
        }
        let (leaving, direction) = handiest_exit(&part, &contacts);
        self.free(&part, leaving, set_of(0..part.len()) & !leaving, direction);
        let [freed, rest] = [true, false]
            .map(|leaves| (0..part.len()).filter(|&at| has(leaving, at) == leaves).map(|at| part[at]).collect_vec());
        Ok(self.take_apart(freed)? && self.take_apart(rest)?)
    }

    fn peel(&mut self, part: &[Piece], contacts: &Contacts) -> bool {
        let may_peel = self.peeling_tries > 0 && part.iter().all(|piece| piece.group.is_none());
        let Some(order) = may_peel.then(|| peeling::peel(part, contacts, &mut self.peeling_tries)).flatten() else {
            return false;
        };
        let mut rest = set_of(0..part.len());
        for (piece, direction) in order {
            rest &= !(1 << piece);
            self.free(part, 1 << piece, rest, direction);
            self.found.order.push(part[piece].number);
        }
        self.found.order.extend(members(rest).map(|at| part[at].number));
        true
    }

    /// The first piece is in the same place in both positions.
    fn slide(&mut self, part: &mut [Piece], before: &[Point], after: &[Point]) {
        let moved = set_of((0..part.len()).filter(|&at| before[at] != after[at]));
        let some = moved.trailing_zeros() as usize;
        let (slider, sign) = lighter_side(part, moved);
        let offset = way(before[some], after[some]).map(|distance| sign * distance);
        for at in members(slider) {
            part[at].corner = [0, 1, 2].map(|axis| part[at].corner[axis] + offset[axis]);
        }
        self.note(part, slider, offset, false);
    }

    /// Slides them until they are past all that stays.
    fn free(&mut self, part: &[Piece], leaving: Set, staying: Set, Direction { axis, sign }: Direction) {
        let (ahead, behind) = if sign > 0 { (leaving, staying) } else { (staying, leaving) };
        let start = members(ahead).map(|at| part[at].corner[axis]).min().unwrap_or(0);
        let end = members(behind).map(|at| part[at].corner[axis] + part[at].size[axis]).max().unwrap_or(0);
        let mut offset = [0; 3];
        offset[axis] = sign * ((end - start).max(0) + 1);
        self.note(part, leaving, offset, true);
    }

    fn note(&mut self, part: &[Piece], slider: Set, offset: Point, frees: bool) {
        let pieces = members(slider).map(|at| part[at].number).collect();
        self.found.slides.push(Slide { pieces, offset: offset.map(i64::from), frees });
    }
}

/// Either `set` and 1, or the others and -1: the side without the frame, or else with fewer pieces.
fn lighter_side(part: &[Piece], set: Set) -> (Set, i16) {
    let stays = match part.iter().position(|piece| piece.is_frame) {
        Some(frame) => has(set, frame),
        None => 2 * set.count_ones() as usize > part.len(),
    };
    if stays { (set_of(0..part.len()) & !set, -1) } else { (set, 1) }
}

/// Of the sets that can leave: one that keeps groups together, with few pieces, from high up.
fn handiest_exit(part: &[Piece], contacts: &Contacts) -> (Set, Direction) {
    let exits = Direction::ALL.into_iter().flat_map(|direction| {
        let mut pushes = direction.oriented(contacts.pushes(direction.axis, CLEAR));
        pushes.close();
        let all = pushes.all();
        pushes.0.into_iter().filter(move |&set| set != all).map(move |set| {
            let (leaving, sign) = lighter_side(part, set);
            (leaving, Direction { sign: sign * direction.sign, ..direction })
        })
    });
    let awkwardness = |&(leaving, direction): &(Set, Direction)| {
        let stays = |group| (0..part.len()).any(|at| !has(leaving, at) && part[at].group == Some(group));
        let splits_group = members(leaving).filter_map(|at| part[at].group).any(stays);
        let height = members(leaving).map(|at| part[at].corner[0]).min();
        (splits_group, leaving.count_ones(), direction == Direction::DOWN, Reverse(height))
    };
    exits.min_by_key(awkwardness).expect("the way out ends where some pieces can leave")
}
