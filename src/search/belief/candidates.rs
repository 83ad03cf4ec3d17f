//! Which actions the depth-first search tries at a position, and in what order.
//!
//! Actions are weighed by what they leave, a batch at a time, and each batch is tried lightest first. One that splits
//! the cases as evenly as any move could is tried at once.

use std::ops::ControlFlow;

use num_integer::gcd;

use super::arena::{Action, BETWEEN, ENDED, KindId};
use super::climb::climb;
use super::deepening::{ANY, Pause, Search, less};
use super::family::Members;
use super::mirrors::Fixing;
use super::set::{self, Word};
use super::sieve::{self, Sieve};
use super::table::Parts;
use super::{NEVER, plus};

const BATCH: usize = 8192;
/// The batch where weighing an action means playing it.
const UNTABLED_BATCH: usize = 512;
const MOST_FINISHERS: usize = 128;
const MOVES_BEFORE_CLIMBING: usize = 256;
const MOST_RECENT: usize = 32;
/// Where a secret is only narrowed down, a belief's symmetries are worth finding from this size up.
const LEAST_FOR_SYMMETRY: usize = 16;

/// Lighter is likelier to win: the floor, the largest part, and the sum of the squares of the parts.
type Weight = (u64, u64, u64);

/// The cost and the action that win, or a floor.
type Finding = Result<Result<(u64, Action), u64>, Pause>;
type Flow<T = ()> = ControlFlow<Finding, T>;

struct Node<'n> {
    kind: KindId,
    set: &'n [Word],
    budget: u64,
    /// The least floor of the actions that have failed.
    floor: u64,
    even_share: Option<u64>,
    batch: Vec<(Weight, Action)>,
    weighed: usize,
    parts: Parts,
    /// The set as a list, where sizes are all that weighing needs.
    items: Vec<u32>,
}

impl<'s> Search<'s, '_> {
    /// Finds an action that wins within the budget, with its cost, or else a floor.
    pub(super) fn choose(&mut self, kind: KindId, set: &[Word], budget: u64) -> Finding {
        let counting = self.guide.counting.as_ref();
        let by_size = !self.game.shape.changes && counting.is_some_and(|counting| counting.counts_items());
        let mut node = Node {
            kind,
            set,
            budget,
            floor: NEVER,
            even_share: counting.and_then(|counting| counting.even_share(counting.cases(kind, set))),
            batch: Vec::new(),
            weighed: 0,
            parts: Parts::default(),
            items: if by_size { set::items(set).collect() } else { Vec::new() },
        };
        match self.try_all(&mut node) {
            ControlFlow::Break(finding) => finding,
            ControlFlow::Continue(()) => Ok(Err(node.floor)),
        }
    }

    fn try_all(&mut self, node: &mut Node) -> Flow {
        let (guide, shape) = (self.guide, self.game.shape);
        let count = self.game.arena.action_count(node.kind);
        if node.kind != BETWEEN {
            (0..count).try_for_each(|index| self.consider(node, Action::Listed(index)))?;
            return self.try_batch(node);
        }
        if shape.is_blindfold() && shape.changes && node.even_share.is_some() {
            for index in self.memory.recent.clone() {
                self.consider(node, Action::Listed(index))?;
            }
            node.batch.clear();
        }
        let worthwhile = shape.changes || set::size(node.set) >= LEAST_FOR_SYMMETRY;
        let fixing = if worthwhile && count > 1 { guide.mirrors.fixing(node.set) } else { Fixing::NONE };
        if let Some(counting) = guide.counting.as_ref().filter(|_| !shape.changes) {
            let finishers = set::items(node.set).filter_map(|class| counting.finishers[class as usize]);
            let finishers = finishers.filter(|&index| fixing.is_first(index));
            let gap = set::size(node.set).div_ceil(MOST_FINISHERS);
            finishers.step_by(gap).try_for_each(|index| self.consider(node, Action::Listed(index)))?;
        }
        match self.sieve_for(node) {
            Some((sieve, room)) => self.consider_sifted(node, &fixing, sieve, room)?,
            None => self.consider_listed(node, &fixing)?,
        }
        self.try_families(node)?;
        self.try_batch(node)
    }

    fn consider_listed(&mut self, node: &mut Node, fixing: &Fixing) -> Flow {
        let (count, shape) = (self.game.arena.action_count(BETWEEN), self.game.shape);
        // Neighbours in the list are much alike, so a batch that cannot hold them all takes them from all over it.
        let stride = if count as usize > self.batch_size() && !shape.changes { coprime_stride(count) } else { 1 };
        let mut at = 0;
        for _ in 0..count {
            let index = if shape.is_blindfold() { self.game.arena.steadiest[at as usize] } else { at };
            if fixing.is_first(index) {
                self.consider(node, Action::Listed(index))?;
            }
            at += stride;
            at -= if at >= count { count } else { 0 };
        }
        ControlFlow::Continue(())
    }

    /// The sieve and the largest part that can still be won, if most moves are likely to leave a larger one.
    fn sieve_for(&self, node: &Node) -> Option<(&'s Sieve, u8)> {
        let (sieve, counting) = (self.guide.sieve.as_ref()?, self.guide.counting.as_ref()?);
        let size = Some(node.items.len()).filter(|size| (1..=sieve::MOST_ITEMS).contains(size))?;
        let room = counting.capacity(less(node.budget, self.game.shape.least_cost));
        (node.budget != ANY && room <= size as u64 / 2).then_some((sieve, room as u8))
    }

    fn consider_sifted(&mut self, node: &mut Node, fixing: &Fixing, sieve: &Sieve, room: u8) -> Flow {
        node.floor = node.floor.min(node.budget + 1);
        let count = self.game.arena.action_count(BETWEEN);
        for (block, first) in (0..count).step_by(sieve::BLOCK).enumerate() {
            let mut passing = sieve.passing(block, &node.items, room);
            go_on(self.game.spend(4 * node.items.len() as u64).map_err(Pause::from))?;
            while passing != 0 {
                let index = first + passing.trailing_zeros();
                passing &= passing - 1;
                if index < count && fixing.is_first(index) {
                    self.consider(node, Action::Listed(index))?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn try_families(&mut self, node: &mut Node) -> Flow {
        let rules = self.game.arena.rules;
        if rules.families.is_empty() {
            return ControlFlow::Continue(());
        }
        let (which, twins) = self.guide.mirrors.twins(rules, node.set);
        let mut members = Members::new(rules);
        let families = (0..).zip(which.iter().map(|&which| &twins[which]));
        let mut count = 0;
        families.clone().try_for_each(|(family, twins)| {
            members.each(family, twins, &mut |action| {
                count += 1;
                if let Some(counting) = self.guide.counting.as_ref().filter(|_| count == MOVES_BEFORE_CLIMBING) {
                    let mut members = Members::new(rules);
                    for family in families.clone() {
                        let found = climb(self.game, counting, node.set, &mut members, family);
                        go_on(found.map_err(Pause::from))?
                            .into_iter()
                            .try_for_each(|best| self.consider(node, best))?;
                    }
                    self.try_batch(node)?;
                }
                match action {
                    Some(action) => self.consider(node, action),
                    None => go_on(self.game.spend(16).map_err(Pause::from)),
                }
            })
        })
    }

    fn batch_size(&self) -> usize {
        if self.game.tabled { BATCH } else { UNTABLED_BATCH }
    }

    #[inline]
    fn consider(&mut self, node: &mut Node, action: Action) -> Flow {
        node.weighed += 1;
        match go_on(self.weigh(node, &action))? {
            Err(floor) => node.floor = node.floor.min(floor),
            Ok(None) => self.try_action(node, action)?,
            Ok(Some(weight)) if node.even_share.is_some_and(|share| weight.1 <= share) => {
                if let Action::Listed(index) = action {
                    self.memory.recent.retain(|&other| other != index);
                    self.memory.recent.insert(0, index);
                    self.memory.recent.truncate(MOST_RECENT);
                }
                self.try_action(node, action)?;
            }
            Ok(Some(weight)) => node.batch.push((weight, action)),
        }
        if node.weighed >= self.batch_size() { self.try_batch(node) } else { ControlFlow::Continue(()) }
    }

    fn try_batch(&mut self, node: &mut Node) -> Flow {
        node.weighed = 0;
        let mut batch = std::mem::take(&mut node.batch);
        batch.sort_by_key(|(weight, _)| *weight);
        batch.into_iter().try_for_each(|(_, action)| self.try_action(node, action))?;
        go_on(if self.game.work >= self.until { Err(Pause::Spent) } else { Ok(()) })
    }

    fn try_action(&mut self, node: &mut Node, action: Action) -> Flow {
        // Nothing large stays on the stack, which can be as deep as the strategy is long.
        node.parts = Parts::default();
        match go_on(self.attempt(node.kind, node.set, &action, node.budget))? {
            Ok(cost) => return ControlFlow::Break(Ok(Ok((cost, action)))),
            Err(floor) => node.floor = node.floor.min(floor),
        }
        if node.budget == ANY && self.memory.lost_within(self.book, node.kind, node.set, ANY).is_some() {
            return ControlFlow::Break(Ok(Err(NEVER)));
        }
        ControlFlow::Continue(())
    }

    /// A floor if the action is seen to fail, and otherwise its weight, or none if it should be tried at once.
    #[inline]
    fn weigh(&mut self, node: &mut Node, action: &Action) -> Result<Result<Option<Weight>, u64>, Pause> {
        let Node { kind, set, budget, .. } = *node;
        let cost = self.game.arena.cost(kind, action);
        if cost > budget {
            return Ok(Err(cost));
        }
        let rest = less(budget, cost);
        if let &Action::Listed(index) = action {
            if let Some(weight) = self.weigh_by_size(node, index, cost) {
                self.game.spend(node.items.len().min(64) as u64 + 8)?;
                return Ok(weight.map(Some));
            }
            let screened = match kind {
                _ if !self.tries_subsets() || !self.game.tabled => Ok(()),
                BETWEEN if set::size(set) == 1 => Ok(()),
                BETWEEN => self.try_alone(set, index, budget)?,
                _ => self.try_landings(kind, set, index, budget)?,
            };
            if let Err(floor) = screened {
                return Ok(Err(floor));
            }
        }
        if kind == BETWEEN && self.game.shape.chooses && self.guide.counting.is_none() {
            return Ok(Ok(None));
        } else if self.game.split(kind, set, action, &mut node.parts)?.is_err()
            || self.is_futile(kind, set, &node.parts)
        {
            return Ok(Err(NEVER));
        }
        let (mut weight, mut settled) = ((0, 0, 0), budget != ANY);
        for part in node.parts.iter() {
            if part.is_won(&self.game.arena.states) {
                continue;
            }
            let (floor, cases) = self.guide.assess(self.game, part.signal.kind, part.set);
            let known = match () {
                () if floor > rest => Some(Err(floor)),
                () if self.tries_subsets() => self.recall_exactly(part.signal.kind, part.set, rest),
                () => None,
            };
            if let Some(Err(floor)) = known {
                return Ok(Err(plus(cost, floor)));
            }
            settled &= known.is_some();
            weight = (weight.0.max(floor), weight.1.max(cases), weight.2 + cases * cases);
        }
        Ok(Ok((!settled).then_some((plus(cost, weight.0), weight.1, weight.2))))
    }

    /// Weighs a move that only observes by counting its signals, and stops as soon as one is too common.
    #[inline]
    fn weigh_by_size(&self, node: &Node, index: u32, cost: u64) -> Option<Result<Weight, u64>> {
        let (table, counting) = (self.game.table(node.kind, index)?, self.guide.counting.as_ref()?);
        let row = table.as_signals().filter(|_| !node.items.is_empty() && table.signals.len() <= 32)?;
        let room = counting.capacity(less(node.budget, cost));
        let mut counts = [0u32; 32];
        for &item in &node.items {
            let signal = row[item as usize] as usize % 32;
            counts[signal] += 1;
            if u64::from(counts[signal]) > room && table.signals[signal].kind != ENDED {
                return Some(Err(node.budget + 1));
            }
        }
        let sizes = counts
            .iter()
            .zip(&table.signals)
            .filter(|(_, signal)| signal.kind != ENDED)
            .map(|(&size, _)| u64::from(size));
        let (largest, squares) =
            sizes.fold((0, 0), |(largest, squares), size| (size.max(largest), squares + size * size));
        if largest == node.items.len() as u64 {
            return Some(Err(NEVER));
        }
        Some(Ok((plus(cost, counting.floor(node.kind, node.set, largest)), largest, squares)))
    }
}

#[inline]
fn go_on<T>(result: Result<T, Pause>) -> Flow<T> {
    result.map_or_else(|pause| ControlFlow::Break(Err(pause)), ControlFlow::Continue)
}

/// A step near the golden section of `count` that visits every number below it.
fn coprime_stride(count: u32) -> u32 {
    ((u64::from(count) * 618 / 1000) as u32..count).find(|&stride| gcd(count, stride) == 1).unwrap_or(1)
}
