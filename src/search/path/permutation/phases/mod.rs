//! A good solution in phases, each of which brings the position into a smaller subgroup.
//!
//! `chain` chooses the subgroups. A phase sees a position through its `view`, and has a `table` of the positions near its
//! end, which a `walk` looks for. `relay` passes the endings of each phase on to the next. Nothing here proves anything.

mod chain;
mod climb;
mod distances;
mod relay;
mod table;
mod view;
mod walk;

use itertools::Itertools;

pub use relay::{Relay, Request};

use super::GroupTables;
use crate::analysis::Obstacle;
use crate::analysis::group::Permutation;
use crate::analysis::pieces::{Reach, moved};
use crate::diagnostic::grouped;
use crate::ir::Turn;
use crate::limits::Stop;
use crate::search::Effort;
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::path::{Best, Tables};

/// Each round has this many times the work of the last.
const ROUND_GROWTH: u64 = 4;
const ROUNDS: u32 = 3;
const TRIFLING_WORK: u64 = 10_000_000;

const MOST_NAMED: usize = 18;

pub struct InPhases {
    effort: Effort,
    /// Rounds of no more work than this for each phase are run whatever the effort.
    trifling_work: u64,
}

impl InPhases {
    pub fn new(effort: Effort) -> Self {
        Self { effort, trifling_work: TRIFLING_WORK }
    }

    /// For a later start of a batch, whose tables are warm.
    pub fn hasty() -> Self {
        Self { effort: Effort::Quick, trifling_work: 0 }
    }
}

impl GroupTables<'_> {
    pub fn has_phases(&self) -> bool {
        matches!(self.relay, Some(Some(_)))
    }

    /// The phases, and where the start has each point of the goal that they lead to.
    fn relay(&mut self) -> Result<Option<(&mut Relay, Permutation)>, Stop> {
        let (target, start) = self.target()?;
        let Reach::Through(effect) = self.puzzle.reach(target)? else { return Ok(None) };
        let goal = moved(&start, &effect);
        self.relay.take_if(|relay| relay.as_ref().is_some_and(|relay| relay.goal != goal));
        let pieces = &self.puzzle.pieces;
        if self.relay.is_none() {
            let limits = self.problem.limits;
            let unseen = self.puzzle.group()?.fixing_colours(&goal, limits)?;
            self.relay = Some(Relay::new(&pieces.moves, &pieces.slots(), &goal, &unseen, limits)?);
        }
        Ok(self.relay.as_mut().and_then(Option::as_mut).map(|relay| (relay, effect.inverse())))
    }
}

impl Method<Tables<'_>, Vec<Turn>> for InPhases {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let group = tables.group();
        meter.report("looking for phases", None);
        let wanted_rounds = if self.effort == Effort::Balanced { 2 } else { 1 };
        let mut to_beat = usize::MAX;
        for round in 0..ROUNDS {
            let Some((relay, position)) = group.relay()? else { break };
            let work = relay.usual_work() * ROUND_GROWTH.pow(round);
            let is_wanted = round < wanted_rounds || work <= self.trifling_work || !best.has_answer();
            if best.is_settled() || !is_wanted {
                break;
            }
            match relay.solve(&Request { starts: &[(&position, 0)], work, to_beat, wanted: 1 }, meter)?.pop() {
                Some((_, word)) => {
                    to_beat = word.len();
                    group.offer(word, best)?;
                }
                None if round == 0 => break,
                None => {}
            }
        }
        // The proof needs the memory more.
        group.relay.take_if(|relay| self.effort == Effort::Optimal && relay.is_some());
        Ok(())
    }

    fn account(&self, tables: &mut Tables<'_>) -> Result<Account, Stop> {
        let rules = tables.problem.rules;
        let title = "solving in phases, each with fewer moves than the last";
        let Some((relay, _)) = tables.group().relay()? else {
            let obstacle =
                Obstacle::new("No chain of subgroups was found whose steps are small enough to be phases.", None);
            return Ok(Account { obstacles: vec![obstacle], ..Account::new(title, None::<String>) });
        };
        let phases = relay.phases.iter().zip(1..).map(|(phase, number)| {
            let mut names = phase.moves.iter().map(|&action| rules.moves[action as usize].name.as_str());
            let moves = match phase.moves.len() {
                count if count == rules.moves.len() => "every move".to_owned(),
                count if count > MOST_NAMED => format!("{count} of the moves"),
                _ => format!("the moves {}", names.join(" ")),
            };
            format!("Phase {number} has {} cases, and {moves}.", grouped(&phase.size))
        });
        Ok(Account::new(title, phases))
    }
}
