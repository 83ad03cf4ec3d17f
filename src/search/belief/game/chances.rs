//! Plays an action with the chance of each outcome, as a whole number out of one scale.

use itertools::Itertools;

use super::Game;
use super::arena::{Action, KindId, Legality, Signal};
use super::sights::History;
use super::states::Rest;
use crate::ir::Start;
use crate::limits::Stop;
use crate::odds::{Weight, common_denominator, scaled};

/// What weighing an outcome costs, beyond playing it.
const WEIGHING_WORK: u64 = 8;

pub struct Outcomes {
    pub signals: Vec<Signal>,
    /// Sorted by signal and item. One source may come twice with the same two.
    pub list: Vec<Outcome>,
    /// What the shares of one source add up to.
    pub scale: Weight,
}

pub struct Outcome {
    /// Indexes the items that were played from.
    pub source: u32,
    /// Indexes `Outcomes::signals`.
    pub signal: u32,
    pub item: u32,
    pub share: Weight,
}

impl Game<'_> {
    /// What can come of an action that is legal, and otherwise why it is not.
    pub fn weigh(&mut self, kind: KindId, items: &[u32], action: &Action) -> Result<Result<Outcomes, Legality>, Stop> {
        items.clone_into(&mut self.items);
        self.run.weighs = self.traits.picks || self.arena.states.blind.is_some();
        let played = self.play(kind, action);
        let weighs = std::mem::take(&mut self.run.weighs);
        played?;
        self.spend(self.run.successors.len() as u64 * WEIGHING_WORK)?;
        let run = &self.run;
        if let Some(refusal) = run.refusals.iter().map(|refusal| refusal.1).max() {
            return Ok(Err(refusal));
        }
        let scale = common_denominator(run.ways.iter().map(|way| &way.1));
        let outcomes =
            run.successors.iter().sorted_unstable_by_key(|it| (it.signal, it.item, it.source)).map(|successor| {
                let way = weighs.then(|| &run.ways[successor.source as usize]);
                let (source, share) =
                    way.map_or((successor.source, Weight::ONE), |(source, chance)| (*source, scaled(chance, &scale)));
                Outcome { source, signal: successor.signal, item: successor.item, share }
            });
        Ok(Ok(Outcomes { list: outcomes.collect(), signals: run.signals.clone(), scale }))
    }

    /// The start, as the outcomes of an action from one item. Their signals are those of `Game::starts`.
    pub fn weigh_starts(&mut self, starts: &[Start]) -> Result<Outcomes, Stop> {
        let signals = self.starts.iter().map(|part| part.signal).collect_vec();
        let denominator = common_denominator(starts.iter().map(|start| &start.weight));
        let mut list = Vec::new();
        for start in starts {
            let (history, kind, item) = self.arrival(start)?.expect("the game has begun from it");
            let signal = signals.partition_point(|signal| (signal.history, signal.kind) < (history, kind)) as u32;
            list.push(Outcome { source: 0, signal, item, share: scaled(&start.weight, &denominator) });
        }
        list.sort_by_key(|outcome| (outcome.signal, outcome.item));
        Ok(Outcomes { signals, scale: list.iter().map(|outcome| &outcome.share).sum(), list })
    }

    /// What the player has seen at a start, and its kind and item. Nothing if it is at fault.
    pub(super) fn arrival(&mut self, start: &Start) -> Result<Option<(History, KindId, u32)>, Stop> {
        let history = self.arena.sights.history_of(&start.seen);
        let state = self.arena.states.number_of(&start.state);
        Ok(match self.arena.states.rest(state)? {
            Rest::Class(class) => Some((history, super::BETWEEN, class)),
            Rest::Bell => Some((history, super::ENDED, 0)),
            Rest::Forbidden | Rest::Broken => None,
        })
    }
}
