//! The easier game in which the player is told the state whenever there is something to decide.
//!
//! It needs no sets. Its costs are lower bounds, and a start that is lost there is lost for good.

use super::arena::{Action, BETWEEN, KindId};
use super::game::Game;
use super::set::{self, Word};
use super::{NEVER, plus};
use crate::ir::Goal;
use crate::limits::Stop;

/// The game is given up if it has not settled after this much work, as happens when its plays are very long.
const MOST_WORK: u64 = 1 << 32;

pub struct Informed {
    /// By kind and item.
    costs: Vec<Vec<u64>>,
}

impl Informed {
    /// Whether knowing the state leaves anything to do, and every move can be tried.
    pub fn applies(game: &Game) -> bool {
        let rules = game.arena.rules;
        game.closed && game.shape.changes && rules.families.is_empty() && !matches!(rules.goal, Goal::Known(_))
    }

    pub fn new(game: &mut Game) -> Result<Option<Self>, Stop> {
        let kinds = 0..game.arena.kind_count();
        let mut costs: Vec<_> = kinds.clone().map(|kind| vec![NEVER; game.arena.item_count(kind) as usize]).collect();
        for (cost, _) in costs[0].iter_mut().zip(&game.arena.states.verdicts).filter(|(_, verdict)| **verdict == 1) {
            *cost = 0;
        }
        let until = game.work + MOST_WORK;
        for round in 1.. {
            // Each round settles all that take one more move, so no cost up to this one can fall again.
            let settled = game.shape.least_cost.saturating_mul(round);
            let mut fell = false;
            for kind in kinds.clone().rev() {
                let settled = if kind == BETWEEN { settled } else { settled - game.shape.least_cost };
                let open =
                    (0..game.arena.item_count(kind)).filter(|&item| costs[kind as usize][item as usize] > settled);
                let open: Vec<u32> = open.collect();
                for index in (0..game.arena.action_count(kind)).filter(|_| !open.is_empty()) {
                    let made = if game.table(kind, index).is_none() { game.new_table(kind, index)? } else { None };
                    let Some(table) = made.as_ref().or(game.table(kind, index)) else { return Ok(None) };
                    let price = game.arena.cost(kind, &Action::Listed(index));
                    for &item in &open {
                        let (old, mut new) = (costs[kind as usize][item as usize], price);
                        let cheaper = table.all(item, |kind, item| {
                            new = new.max(plus(price, costs[kind as usize][item as usize]));
                            new < old
                        });
                        if cheaper && new < old {
                            (costs[kind as usize][item as usize], fell) = (new, true);
                        }
                    }
                    game.spend(open.len() as u64 + 8)?;
                }
            }
            if !fell {
                break;
            } else if game.work > until {
                return Ok(None);
            }
        }
        Ok(Some(Self { costs }))
    }

    #[inline]
    pub fn cost(&self, kind: KindId, item: u32) -> u64 {
        self.costs[kind as usize][item as usize]
    }

    #[inline]
    pub fn floor(&self, kind: KindId, set: &[Word]) -> u64 {
        set::items(set).map(|item| self.cost(kind, item)).max().unwrap_or(0)
    }
}
