//! Looks for an order in which pieces go straight in, one at a time, each coming to rest on the table or on another.
//! It works backwards, by taking them off.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::contacts::{Contacts, Set, grown, has, members, set_of};
use super::forms::{CLEAR, Piece};
use super::parting::Direction;

struct Peeling<'a> {
    /// For each direction that may be used and each piece, those in its way.
    blockers: &'a [(Direction, Vec<Set>)],
    /// For each piece, those that it lies on.
    supports: &'a [Set],
    /// Those on the table, and those that nothing could hold up.
    settled: Set,
    /// The pieces that may be taken off, highest first.
    candidates: &'a [usize],
    failed: FxHashSet<Set>,
    tries_left: &'a mut usize,
}

/// All pieces but one, each with its way out, in the order in which they are taken off.
pub fn peel(part: &[Piece], contacts: &Contacts, tries_left: &mut usize) -> Option<Vec<(usize, Direction)>> {
    let blockers =
        Direction::ALL.map(|direction| (direction, direction.oriented(contacts.pushes(direction.axis, CLEAR)).0));
    let supports = contacts.pushes(0, 1).reversed().0;
    let all = set_of(0..part.len());
    let table = part.iter().map(|piece| piece.corner[0]).min()?;
    let on_table = set_of(part.iter().positions(|piece| piece.corner[0] == table || piece.is_frame));
    let settled = on_table | all & !held_up(&supports, on_table, all);
    let candidates = part.iter().positions(|piece| !piece.is_frame);
    let candidates = candidates.sorted_by_key(|&at| Reverse((part[at].corner[0], part[at].size[0], at))).collect_vec();
    // A piece that goes in from below means lifting the others, so that is tried last.
    [&blockers[..Direction::ALL.len() - 1], &blockers[..]].into_iter().find_map(|blockers| {
        let failed = FxHashSet::default();
        let mut peeling =
            Peeling { blockers, supports: &supports, settled, candidates: &candidates, failed, tries_left };
        let mut order = peeling.building_order(all)?;
        order.reverse();
        Some(order)
    })
}

/// Those of `present` that are settled, or lie on others that are held up.
fn held_up(supports: &[Set], settled: Set, present: Set) -> Set {
    grown(settled & present, |held| held | set_of(members(present & !held).filter(|&at| supports[at] & held != 0)))
}

impl Peeling<'_> {
    fn building_order(&mut self, present: Set) -> Option<Vec<(usize, Direction)>> {
        *self.tries_left = self.tries_left.checked_sub(1)?;
        if self.failed.contains(&present) || held_up(self.supports, self.settled, present) != present {
            return None;
        }
        if present.count_ones() == 1 {
            return Some(Vec::new());
        }
        for &piece in self.candidates.iter().filter(|&&piece| has(present, piece)) {
            let rest = present & !(1 << piece);
            if let Some(&(direction, _)) = self.blockers.iter().find(|(_, blockers)| blockers[piece] & rest == 0)
                && let Some(mut order) = self.building_order(rest)
            {
                order.push((piece, direction));
                return Some(order);
            }
        }
        self.failed.insert(present);
        None
    }
}
