//! A* over pushes, from the start or back from the goal.

use super::expander::{Expander, Step, roots};
use super::{UNLICENSED, turns};
use crate::analysis::pushing::{Cell, Floor};
use crate::ir::Turn;
use crate::limits::{Reservation, Stop};
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::path::agenda::{Agenda, Rank};
use crate::search::path::breadth::Room;
use crate::search::path::kernel::Direction;
use crate::search::path::{Best, Tables};

pub struct PushingAStar {
    direction: Direction,
    room: Room,
    search: Option<Search>,
}

struct Search {
    expander: Expander,
    agenda: Agenda<Cell>,
    /// Going backward, the key of the start.
    target: Option<Vec<Cell>>,
    room: Reservation,
}

impl PushingAStar {
    pub fn new(direction: Direction, room: Room) -> Self {
        Self { direction, room, search: None }
    }
}

impl Method<Tables<'_>, Vec<Turn>> for PushingAStar {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let pushing = tables.pushing()?.as_ref().expect(UNLICENSED);
        let search =
            self.search.get_or_insert_with(|| Search::new(&pushing.floor, self.direction, meter.limits.ledger.open()));
        let mut key = Vec::new();
        while let Some((position, Rank { sum, bound })) = search.agenda.pop(u64::MAX) {
            if sum > best.lower_bound() {
                meter.report(&format!("no solution costs less than {sum}"), None);
            }
            best.raise(sum.min(best.cost().unwrap_or(u64::MAX)));
            search.agenda.store.key(position).clone_into(&mut key);
            if best.is_settled() {
                return Ok(());
            } else if bound == 0 && search.target.as_ref().is_none_or(|target| *target == key) {
                let mut chain = search.agenda.store.chain(position);
                if self.direction == Direction::Forward {
                    chain.reverse();
                }
                turns::offer(pushing, &tables.facts, &tables.start, &chain, Step::Push, best);
                return Ok(());
            }
            let made = search.expand(position, &key);
            let bytes = search.agenda.store.bytes() + search.expander.bytes();
            if bytes > self.room.bytes(meter) {
                return Err(End::OutOfRoom);
            }
            search.room.resize(bytes)?;
            meter.spend(made, search.expander.take_work())?;
        }
        // A fault may be why there is no solution, and only a search of every state can meet it.
        if !pushing.may_fault {
            best.refute("Every way to push things leads to a dead end, where something can never get home.");
        }
        Ok(())
    }

    fn account(&self, tables: &mut Tables<'_>) -> Result<Account, Stop> {
        if self.direction == Direction::Backward {
            return Ok(Account::new("the same search back from the goal", ["The goal says where each thing must be."]));
        }
        let floor = &tables.pushing()?.as_ref().expect(UNLICENSED).floor;
        let reasons = [
            format!("One walker moves {} things, one at a time, so only those moves are searched.", floor.tokens.len()),
            "The cheapest way to match the things to their homes is a lower bound.".to_owned(),
            "A position is dropped once a few things block each other for good.".to_owned(),
        ];
        Ok(Account::new("A* search over pushes", reasons))
    }
}

impl Search {
    fn new(floor: &Floor, direction: Direction, room: Reservation) -> Self {
        let is_backward = direction == Direction::Backward;
        let own = if is_backward { floor.reversed().expect(UNLICENSED) } else { floor.clone() };
        let mut search = Self {
            expander: Expander::new(own, Step::Push),
            agenda: Agenda::new(floor.tokens.len() + 1),
            target: roots(floor, false).pop().filter(|_| is_backward),
            room,
        };
        for root in roots(&search.expander.floor, is_backward) {
            if let Some(bound) = search.expander.bound(&root) {
                search.agenda.add(&root, None, 0, bound);
            }
        }
        search
    }

    /// Gives the number of children.
    fn expand(&mut self, parent: u32, key: &[Cell]) -> u64 {
        let cost = self.agenda.costs[parent as usize];
        let mut made = 0;
        self.expander.expand(key, |child| {
            made += 1;
            self.agenda.add(child.key, Some(parent), cost + child.cost, child.bound);
        });
        made
    }
}
