//! Deepening, a level at a time, for games in which each move is a look followed by one choice.
//!
//! *Level* n is what can be won in n moves. Before a set is tried at a level, every state is solved alone at the levels
//! below, for every move. A set can then use only the moves that suit all of its states, and a choice only the answers
//! that suit all of its items. Both are found by an AND of bit masks, so most moves are never looked at.

mod landings;
mod memory;
mod proof;
mod search;

use super::answer::Written;
use super::game::Game;
use super::set;
use super::tables::{Best, Tables};
use crate::analysis::Licence;
use crate::limits::Stop;
use crate::search::engine::{Account, End, Meter, Method};
use landings::{Class, Landings};
use memory::Memory;
use proof::Prover;
use search::Search;

/// A number of moves.
type Level = u8;

/// A game that takes more moves than this is left to the plain deepening.
const MOST_LEVELS: Level = 40;

#[derive(Default)]
pub struct Levels {
    /// Made in its first turn.
    known: Option<(Landings, Memory)>,
    /// The start cannot be won in fewer moves.
    level: Level,
}

impl Levels {
    pub const TITLE: &str = "deepening search with a table for each number of moves";

    pub fn licence(game: &Game) -> Licence<()> {
        Landings::licence(game)
    }
}

impl Method<Tables<'_>, Written> for Levels {
    fn turn(&mut self, tables: &mut Tables, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let (landings, memory) = match &mut self.known {
            Some(known) => known,
            unmade => {
                let landings = Landings::new(&tables.game)?;
                let memory = Memory::new(&tables.game, &tables.guide.symmetries)?;
                unmade.insert((landings, memory))
            }
        };
        let game = &tables.game;
        let price = game.traits.least_cost;
        let starts = game.starts.open(&game.arena.states);
        let starts: Vec<Vec<Class>> =
            starts.map(|part| set::items(part.set).map(|class| class as Class).collect()).collect();
        while self.level <= MOST_LEVELS && !best.is_settled() {
            tables.report(best);
            let mut search = Search { game: &tables.game, landings, memory, meter };
            search.tabulate_below(self.level)?;
            if search.wins_all(&starts, self.level)? {
                search.meter.allow(u64::MAX);
                for proof in Prover::new(search).prove(&starts, self.level)? {
                    proof.enter(&mut tables.game, &mut tables.book)?;
                }
                return tables.settle(price * u64::from(self.level), best);
            }
            self.level += 1;
            best.raise(price * u64::from(self.level));
        }
        Ok(())
    }

    fn account(&self, Tables { game, .. }: &mut Tables) -> Result<Account, Stop> {
        let states = game.arena.states.class_count();
        let moves = game.arena.moves.len();
        Ok(Account::new(
            Self::TITLE,
            [
                "Each move is a look and then one choice, and all cost the same.".to_owned(),
                format!("There are {states} unwon states and {moves} moves to tell apart."),
                "Each state is first solved alone, and a set tries only what suits all of its states.".to_owned(),
            ],
        ))
    }
}
