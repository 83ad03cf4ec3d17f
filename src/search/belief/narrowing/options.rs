//! Weighs every move from a set, a block at a time, and tries those that may beat the limit.

use super::cores::Refuted;
use super::floors::Rates;
use super::marks::{ENDS, LANES, Screen};
use super::memory::{Finding, NONE};
use super::search::{Node, Search, Symmetries};
use super::symmetry::{self, Group};
use super::{Aim, LOST};
use crate::search::bits::bits;
use crate::search::engine::End;

/// A larger set is not worth a look ahead.
const MOST_TO_LOOK_AHEAD: usize = 255;
/// In a set that is no larger, the moves that could win at once are looked at first.
const SMALL: usize = 12;
/// Symmetries are worth finding if the moves to try, times the items, are this many.
const LEAST_FOR_SYMMETRY: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    rank: u64,
    pub action: u32,
    pub floor: u64,
}

/// What one move does to a set.
struct Reading {
    action: u32,
    floor: u64,
    waste: u32,
    pairs: u32,
    going_on: u64,
}

impl Search<'_> {
    /// The least floor of any move, up to `enough`, and a move that may well meet it.
    pub fn look_ahead(&mut self, set: &[u32], aim: Aim, floor: u64, enough: u64) -> Finding {
        let rates = self.quiz.floors.rates(set, aim);
        let mut finding = Finding::at_least(floor);
        if set.len() > MOST_TO_LOOK_AHEAD
            || rates.step == 0
            || rates.sizes[0] as usize >= set.len() && rates.sizes[0] > 1
        {
            return finding;
        }
        let finishers =
            set.iter().filter(|_| set.len() <= SMALL).filter_map(|&item| self.quiz.finishers[item as usize]);
        if let Some(action) = finishers.into_iter().find(|&action| self.tells_apart(set, action)) {
            return Finding { action, ..finding };
        }
        let give_up = if aim == Aim::Average { LOST } else { self.quiz.floors.weight(set).min(enough) };
        finding.loss = give_up;
        self.survey(set, aim, &rates, &Refuted::none(), give_up, |reading| {
            let is_plain = rates.sizes[0] <= 1 && (aim != Aim::Average || reading.pairs == reading.waste);
            finding.loss = reading.floor.max(floor);
            finding.action = if is_plain { reading.action } else { NONE };
            if reading.floor <= floor { 0 } else { reading.floor }
        });
        finding
    }

    pub fn try_moves(&mut self, node: &mut Node, symmetries: Symmetries) -> Result<(), End> {
        self.check_stack()?;
        let quiz = self.quiz;
        let rates = quiz.floors.rates(node.set, node.aim);
        let unit = quiz.floors.capacities.unit;
        let mut candidates = Vec::new();
        let refuted = self.refuted(node);
        self.survey(
            node.set,
            node.aim,
            &rates,
            &refuted,
            node.best,
            |Reading { action, floor, pairs, going_on, .. }| {
                let squares = (2 * u64::from(pairs) + going_on).saturating_mul(quiz.costs[action as usize] / unit);
                let emphasis = if node.aim == Aim::Average { 2 } else { 4 * node.set.len() as u64 };
                let rank = squares.saturating_add(emphasis.saturating_mul(floor / rates.step.max(1)));
                candidates.push(Candidate { rank, action, floor });
                node.best
            },
        );
        self.spend(candidates.len() as u64)?;
        let is_worth_it =
            candidates.len() * node.set.len() >= LEAST_FOR_SYMMETRY || self.limits.switches.forces(super::SYMMETRY);
        let group = if is_worth_it && self.width > 1 { symmetries(node.set) } else { Group::new() };
        let mut is_first = symmetry::firsts(&group, quiz);
        candidates.retain(|candidate| is_first(candidate.action));
        if self.width < candidates.len() {
            candidates.select_nth_unstable(self.width);
            candidates.truncate(self.width);
        }
        candidates.sort_unstable();
        self.try_in_turn(node, &candidates, &group, refuted)
    }

    /// Shows `visit` each move that does something and whose floor is below the limit. It gives the limit for the rest.
    #[inline]
    fn survey(
        &mut self,
        set: &[u32],
        aim: Aim,
        rates: &Rates,
        refuted: &Refuted,
        mut limit: u64,
        mut visit: impl FnMut(Reading) -> u64,
    ) {
        let quiz = self.quiz;
        let size = set.len() as u64;
        let payers = if aim == Aim::Average { quiz.floors.weight(set) } else { 0 };
        let mut ending = smallvec::SmallVec::<[bool; 256]>::from_elem(false, quiz.block_count());
        for &block in set.iter().filter(|_| rates.each > 0).flat_map(|&item| &quiz.finishing_blocks[item as usize]) {
            ending[block as usize] = true;
        }
        let all_pairs = size.min(u16::MAX.into()) * (size.min(u16::MAX.into()) - 1) / 2;
        for (block, can_end) in ending.into_iter().enumerate().filter(|&(block, _)| refuted.of_block(block) != u64::MAX)
        {
            let going_on = size.saturating_sub(if can_end { quiz.most_ended.into() } else { 0 });
            let Some(room) = limit.checked_sub(quiz.floors.capacities.unit * payers + rates.each * going_on + 1) else {
                continue;
            };
            let most_waste = room.checked_div(rates.step).and_then(|most| most.try_into().ok()).unwrap_or(u32::MAX);
            let passing = quiz.marks.sift(block, set, Screen { sizes: rates.sizes, most_waste }, &mut self.tally);
            for lane in bits(passing & !refuted.of_block(block)) {
                let action = (block * LANES + lane) as u32;
                let Some(&cost) = quiz.costs.get(action as usize) else { break };
                let (waste, pairs) = (self.tally.waste[lane], self.tally.pairs[lane]);
                let going_on = size - u64::from(self.tally.ended[lane]);
                let floor = cost * payers + rates.each * going_on + rates.step * u64::from(waste);
                let is_idle = going_on == size && u64::from(pairs) == all_pairs && self.tells_nothing(set, action);
                if floor < limit && !is_idle && aim.after(cost).is_some() {
                    limit = visit(Reading { action, floor, waste, pairs, going_on });
                }
            }
        }
    }

    /// In a set so large that its pairs are not counted in full, this must be looked up.
    fn tells_nothing(&self, set: &[u32], action: u32) -> bool {
        let mark = |item: &u32| self.quiz.marks.get(*item, action);
        set.len() < u16::MAX.into() || set.iter().all(|item| mark(item) == mark(&set[0]))
    }

    fn tells_apart(&self, set: &[u32], action: u32) -> bool {
        let mut marks = [ENDS; SMALL];
        set.iter().enumerate().all(|(at, &item)| {
            marks[at] = self.quiz.marks.get(item, action);
            !marks[..at].contains(&marks[at])
        })
    }
}
