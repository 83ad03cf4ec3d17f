//! The two methods that work on the tables of breadth-first search.

use itertools::Itertools;

use super::{Breadth, FIRST_GOAL_ALLOWANCE};
use crate::analysis::Obstacle;
use crate::analysis::cases::{Case, Effect, Source};
use crate::analysis::facts::Facts;
use crate::ir::{ExprId, Turn};
use crate::limits::Stop;
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::path::deepening::Deepening;
use crate::search::path::{Best, Tables};

/// A search that is behind a rival may take one part in this many of the memory.
const SHARE_BEHIND: usize = 8;

/// How much of the memory its tables may take.
#[derive(Clone, Copy)]
pub enum Room {
    All,
    /// The rest is for the methods that look for any solution.
    Half,
}

impl Room {
    pub fn bytes(self, meter: &Meter<'_>) -> usize {
        let capacity = meter.limits.ledger.capacity();
        match self {
            _ if meter.is_behind => capacity / SHARE_BEHIND,
            Self::Half => capacity / 2,
            Self::All => capacity,
        }
    }
}

pub struct BreadthFirst {
    room: Room,
    /// Whether another method has a better use for the memory, once this one has run out.
    frees_tables: bool,
    turns: Turns,
    /// With moves of different costs, the first meeting may have a cheaper rival one move past the table.
    closing: Deepening,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Turns {
    Usual,
    One,
    Last,
}

#[derive(Default)]
pub struct FrontierDeepening(Deepening);

impl BreadthFirst {
    pub fn new(room: Room, frees_tables: bool) -> Self {
        Self { room, frees_tables, turns: Turns::Usual, closing: Deepening::default() }
    }

    /// One that retires after its first turn.
    pub fn brief() -> Self {
        Self { turns: Turns::One, ..Self::new(Room::Half, true) }
    }

    /// One that goes on from where another was left, once no rival wants the memory.
    pub fn in_reserve(room: Room) -> Self {
        Self { turns: Turns::Last, ..Self::new(room, false) }
    }

    fn run(&mut self, search: &mut Breadth, facts: &Facts, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        while let Some(bound) = search.lower_bound() {
            best.raise(bound);
            if best.is_settled() || search.has_met() {
                return search.deepen(&mut self.closing, meter, best);
            }
            meter.afford(1)?;
            search.grow(facts, self.room.bytes(meter), meter)?;
        }
        if facts.may_fault() {
            search.look_for_fault()?;
        }
        best.refute(search.impossibility());
        Ok(())
    }
}

impl Method<Tables<'_>, Vec<Turn>> for BreadthFirst {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let (search, facts) = tables.breadth()?;
        match self.run(search, facts, meter, best) {
            Err(End::OutOfWork) if self.turns == Turns::One => Ok(()),
            Err(End::OutOfRoom) if self.frees_tables || meter.is_behind => {
                tables.free_breadth();
                Err(End::OutOfRoom)
            }
            ended => ended,
        }
    }

    fn account(&self, tables: &mut Tables<'_>) -> Result<Account, Stop> {
        if self.turns == Turns::Last {
            return Ok(Account::new("breadth-first search with all the memory", [""; 0]));
        }
        if self.turns == Turns::One {
            let reason = "Working out so large a group takes a while, and an easy start need not wait for it.";
            return Ok(Account::new("a brief breadth-first search", [reason]));
        }
        let (search, facts) = tables.breadth()?;
        let rules = facts.rules;
        let mut account = Account { title: "breadth-first search from the start".to_owned(), ..Account::default() };
        let complaint = "does not reduce to tests of single places and copies, so it runs more slowly.";
        let awkward = facts.cases.list.iter().filter(|case| !is_plain(case)).map(|case| case.turn.action);
        let awkward = awkward.unique_by(|&action| rules.moves[action as usize].declaration);
        account.obstacles.extend(awkward.map(|action| Obstacle::in_move(rules, action, complaint)));
        if account.obstacles.is_empty() {
            account.reasons.push("Every move reduces to tests of single places and copies.".to_owned());
        }
        let pooled: usize = facts.pools.iter().map(Vec::len).filter(|&size| size > 1).sum();
        if pooled > 0 {
            account.reasons.push(format!("Moves only rearrange what is in {pooled} of the places."));
        }
        let mut allowances =
            std::iter::successors(Some(FIRST_GOAL_ALLOWANCE), |&last| search.next_goal_allowance(last));
        let goals = allowances.find_map(|allowance| facts.goals(&search.start, allowance).transpose());
        match search.backward_licence(facts, goals.transpose()?)? {
            Ok(goals) => {
                account.title = "bidirectional breadth-first search".to_owned();
                let goals = match goals.len() {
                    1 => "the one goal state".to_owned(),
                    count => format!("{count} goal states"),
                };
                account
                    .reasons
                    .push(format!("Every move can be run backwards, so a second search starts from {goals}."));
            }
            Err(obstacle) => account.obstacles.push(obstacle),
        }
        let canonical = &search.kernel.canonical;
        if !canonical.is_trivial() {
            account.reasons.push(format!("Up to {} symmetric states are stored as one.", canonical.order()));
        }
        Ok(account)
    }
}

impl Method<Tables<'_>, Vec<Turn>> for FrontierDeepening {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        tables.breadth()?.0.deepen(&mut self.0, meter, best)
    }

    fn account(&self, _: &mut Tables<'_>) -> Result<Account, Stop> {
        let reason = "It is slower than breadth-first search, but needs no more memory.";
        Ok(Account::new("iterative deepening from the edge of the stored states", [reason]))
    }
}

fn is_plain(case: &Case) -> bool {
    match &case.effect {
        Effect::Trap => true,
        Effect::Unlisted => false,
        _ if case.guard.rest != ExprId::TRUE => false,
        Effect::Win => true,
        Effect::Writes(writes) => !writes.iter().any(|(_, source)| matches!(source, Source::Computed(_))),
    }
}
