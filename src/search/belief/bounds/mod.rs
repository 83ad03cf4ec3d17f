//! What is worked out once to cut every depth-first search short, and the arguments that it gives with no search.

pub mod capacities;
pub mod counting;
pub mod informed;

use super::NEVER;
use super::answer::{Written, reason};
use super::game::Game;
use super::game::arena::{BETWEEN, KindId};
use super::game::symmetry::ClassSymmetries;
use super::set::{self, Word};
use super::tables::{Best, Tables};
use crate::analysis::symmetry::Found;
use crate::limits::Stop;
use crate::search::Problem;
use crate::search::engine::{Account, End, Meter, Method};
use counting::Counting;
use informed::Informed;

#[derive(Default)]
pub struct Guide {
    pub informed: Option<Informed>,
    pub counting: Option<Counting>,
    pub symmetries: ClassSymmetries,
}

impl Guide {
    pub fn adopt_symmetries(&mut self, game: &mut Game, found: &[Found]) -> Result<(), Stop> {
        self.symmetries = ClassSymmetries::new(game, found)?;
        Ok(())
    }

    /// Works out all that applies and is cheap.
    pub fn prepare(&mut self, game: &mut Game) -> Result<(), Stop> {
        if game.tabled && Informed::licence(game).is_ok() {
            self.informed = Informed::new(game)?;
        }
        self.adopt_symmetries(game, &[])?;
        if Counting::licence(game).is_ok() {
            self.count(game)?;
        }
        Ok(())
    }

    /// Works out the counting bound, which must have its licence, and says whether it holds.
    pub fn count(&mut self, game: &mut Game) -> Result<bool, Stop> {
        self.counting = Counting::new(game, &self.symmetries)?;
        Ok(self.counting.is_some())
    }

    /// A lower bound for a set that is not won yet, and its number of cases.
    #[inline]
    pub fn assess(&self, game: &Game, kind: KindId, set: &[Word]) -> (u64, u64) {
        let mut floor = if kind == BETWEEN { game.traits.least_cost } else { 0 };
        if let Some(informed) = &self.informed {
            floor = floor.max(informed.floor(kind, set));
        }
        let Some(counting) = &self.counting else { return (floor, set::size(set) as u64) };
        let cases = counting.cases(kind, set);
        (floor.max(counting.floor(kind, set, cases)), cases)
    }
}

/// Refutes a start that is lost in the [`Informed`] game.
pub struct ByInforming;

impl ByInforming {
    pub const TITLE: &str = "the game in which the player is told the state";
}

impl Method<Tables<'_>, Written> for ByInforming {
    fn turn(&mut self, tables: &mut Tables, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        tables.metered(meter, |Tables { game, guide, .. }, _| {
            // With tables, it was solved when the plan was drawn up.
            if !game.tabled && best.cost().is_none() {
                guide.informed = Informed::new(game)?;
            }
            let reason = guide.informed.as_ref().and_then(|informed| reason::informed(game, informed));
            if let Some(reason) = reason.filter(|_| !game.faulty) {
                best.refute(reason);
            }
            Ok(())
        })
    }

    fn account(&self, Tables { game, guide, .. }: &mut Tables) -> Result<Account, Stop> {
        let reason = match guide.informed.as_ref().and_then(|informed| informed.lost_start(game)) {
            Some(_) => "Even that player loses, so there is no strategy.",
            None => "It needs no sets, and its costs are lower bounds.",
        };
        Ok(Account::new(Self::TITLE, [reason]))
    }
}

/// Bounds the cost of the start by [`Counting`].
pub struct ByCounting;

impl ByCounting {
    pub const TITLE: &str = "counting outcomes";

    fn floor(Tables { game, guide, .. }: &Tables) -> u64 {
        let counting = guide.counting.as_ref().expect("it was worked out for the plan");
        let starts = game.starts.open(&game.arena.states);
        starts.map(|part| counting.floor(BETWEEN, part.set, counting.cases(BETWEEN, part.set))).max().unwrap_or(0)
    }
}

impl Method<Tables<'_>, Written> for ByCounting {
    fn turn(&mut self, tables: &mut Tables, _: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        match Self::floor(tables) {
            NEVER => tables.lose(best)?,
            floor => best.raise(floor),
        }
        Ok(())
    }

    fn account(&self, tables: &mut Tables) -> Result<Account, Stop> {
        let claim = match Self::floor(tables) {
            NEVER => "settles every case".to_owned(),
            floor => format!("costs less than {floor}"),
        };
        Ok(Account::new(Self::TITLE, [format!("A move has so few outcomes that no strategy {claim}.")]))
    }
}

/// Gives the depth-first searches the symmetries that the file does not declare.
pub struct SymmetrySearch;

impl Method<Tables<'_>, Written> for SymmetrySearch {
    fn turn(&mut self, Tables { game, guide, .. }: &mut Tables, _: &mut Meter<'_>, _: &mut Best) -> Result<(), End> {
        let Problem { rules, symmetries, limits } = game.arena.problem;
        let found = symmetries.discover(rules, limits)?;
        if !found.is_empty() {
            guide.adopt_symmetries(game, &found)?;
        }
        Ok(())
    }

    fn account(&self, _: &mut Tables) -> Result<Account, Stop> {
        Ok(Account::new(
            "a search for symmetries",
            ["If the puzzle proves hard, those that the file does not declare are used too."],
        ))
    }
}
