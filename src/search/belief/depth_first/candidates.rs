//! Which actions the depth-first search tries from a set, and in what order.
//!
//! Actions are weighed by what they leave, a batch at a time, and each batch is tried lightest first. One that splits
//! the cases as evenly as any move could is tried at once.

use std::ops::ControlFlow;

use num_integer::gcd;

use super::climb::climb;
use super::{ANY, Search, Value, less};

use crate::search::belief::game::arena::{Action, BETWEEN, KindId};
use crate::search::belief::game::family::{self, Members};
use crate::search::belief::game::symmetry::Fixing;
use crate::search::belief::game::transitions::Parts;
use crate::search::belief::set::{self, Word};
use crate::search::belief::{NEVER, plus};
use crate::search::engine::End;

const BATCH: usize = 8192;
/// The batch where weighing an action means playing it.
const UNTABLED_BATCH: usize = 512;
const MOST_FINISHERS: usize = 128;
const MOVES_BEFORE_CLIMBING: usize = 256;
const MOST_RECENT: usize = 32;
/// Where a secret is only narrowed down, a belief's symmetries are worth finding from this size up.
const LEAST_FOR_SYMMETRY: usize = 16;

/// Lighter is likelier to win.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Weight {
    floor: u64,
    /// The cases of the largest part, and the sum of the squares of those of all parts.
    largest: u64,
    squares: u64,
}

enum Weighing {
    /// The action is seen to fail, with this floor.
    Lost(u64),
    TryAtOnce,
    Weighs(Weight),
}

/// A [`Value`], with the action that wins.
pub enum Finding {
    Won(u64, Action),
    Lost(u64),
}

/// Breaks once the node is decided, or the search ends.
type Flow<T = ()> = ControlFlow<Result<Finding, End>, T>;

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
}

impl Search<'_, '_> {
    /// Finds an action that wins within the budget, with its cost, or else a floor.
    pub(super) fn choose(&mut self, kind: KindId, set: &[Word], budget: u64) -> Result<Finding, End> {
        let counting = self.guide.counting.as_ref();
        let mut node = Node {
            kind,
            set,
            budget,
            floor: NEVER,
            even_share: counting.and_then(|counting| counting.even_share(counting.cases(kind, set))),
            batch: Vec::new(),
            weighed: 0,
            parts: Parts::default(),
        };
        match self.try_all(&mut node) {
            ControlFlow::Break(finding) => finding,
            ControlFlow::Continue(()) => Ok(Finding::Lost(node.floor)),
        }
    }

    fn try_all(&mut self, node: &mut Node) -> Flow {
        let guide = self.guide;
        let traits = self.game.traits;
        let count = self.game.arena.action_count(node.kind);
        if node.kind != BETWEEN {
            (0..count).try_for_each(|index| self.consider(node, Action::Listed(index)))?;
            return self.try_batch(node);
        }
        if traits.is_blindfold() && traits.changes && node.even_share.is_some() {
            for index in self.known.recent.clone() {
                self.consider(node, Action::Listed(index))?;
            }
            node.batch.clear();
        }
        let worthwhile = traits.changes || set::size(node.set) >= LEAST_FOR_SYMMETRY;
        let fixing = if worthwhile && count > 1 { guide.symmetries.fixing(node.set) } else { Fixing::NONE };
        if let Some(counting) = guide.counting.as_ref().filter(|_| !traits.changes) {
            let finishers = set::items(node.set).filter_map(|class| counting.finishers[class as usize]);
            let finishers = finishers.filter(|&index| fixing.is_first(index));
            let gap = set::size(node.set).div_ceil(MOST_FINISHERS);
            finishers.step_by(gap).try_for_each(|index| self.consider(node, Action::Listed(index)))?;
        }
        self.consider_listed(node, &fixing)?;
        self.try_families(node)?;
        self.try_batch(node)
    }

    fn consider_listed(&mut self, node: &mut Node, fixing: &Fixing) -> Flow {
        let count = self.game.arena.action_count(BETWEEN);
        let traits = self.game.traits;
        // Neighbours in the list are much alike, so a batch that cannot hold them all takes them from all over it.
        let stride = if count as usize > self.batch_size() && !traits.changes { coprime_stride(count) } else { 1 };
        let mut at = 0;
        for _ in 0..count {
            let index = if traits.is_blindfold() { self.game.arena.steadiest[at as usize] } else { at };
            if fixing.is_first(index) {
                self.consider(node, Action::Listed(index))?;
            }
            at += stride;
            at -= if at >= count { count } else { 0 };
        }
        ControlFlow::Continue(())
    }

    fn try_families(&mut self, node: &mut Node) -> Flow {
        let rules = self.game.arena.rules;
        if rules.families.is_empty() {
            return ControlFlow::Continue(());
        }
        let (which, twins) = self.guide.symmetries.twins(rules, node.set);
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
                        go_on(found)?.into_iter().try_for_each(|best| self.consider(node, best))?;
                    }
                    self.try_batch(node)?;
                }
                match action {
                    Some(action) => self.consider(node, action),
                    None => go_on(self.game.spend(family::SKIP_WORK)),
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
            Weighing::Lost(floor) => node.floor = node.floor.min(floor),
            Weighing::TryAtOnce => self.try_action(node, action)?,
            Weighing::Weighs(weight) if node.even_share.is_some_and(|share| weight.largest <= share) => {
                if let Action::Listed(index) = action {
                    self.known.recent.retain(|&other| other != index);
                    self.known.recent.insert(0, index);
                    self.known.recent.truncate(MOST_RECENT);
                }
                self.try_action(node, action)?;
            }
            Weighing::Weighs(weight) => node.batch.push((weight, action)),
        }
        if node.weighed >= self.batch_size() { self.try_batch(node) } else { ControlFlow::Continue(()) }
    }

    fn try_batch(&mut self, node: &mut Node) -> Flow {
        node.weighed = 0;
        let mut batch = std::mem::take(&mut node.batch);
        batch.sort_by_key(|(weight, _)| *weight);
        batch.into_iter().try_for_each(|(_, action)| self.try_action(node, action))?;
        go_on(self.check_work())
    }

    fn try_action(&mut self, node: &mut Node, action: Action) -> Flow {
        // Nothing large stays on the stack, which can be as deep as the strategy is long.
        node.parts = Parts::default();
        match go_on(self.attempt(node.kind, node.set, &action, node.budget))? {
            Value::Won(cost) => return ControlFlow::Break(Ok(Finding::Won(cost, action))),
            Value::Lost(floor) => node.floor = node.floor.min(floor),
        }
        if node.budget == ANY && self.known.lost_within(self.book, node.kind, node.set, ANY).is_some() {
            return ControlFlow::Break(Ok(Finding::Lost(NEVER)));
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn weigh(&mut self, node: &mut Node, action: &Action) -> Result<Weighing, End> {
        let Node { kind, set, budget, .. } = *node;
        let cost = self.game.arena.cost(kind, action);
        if cost > budget {
            return Ok(Weighing::Lost(cost));
        }
        if let &Action::Listed(index) = action {
            let failure = match kind {
                _ if !self.tries_subsets() || !self.game.tabled => None,
                BETWEEN if set::size(set) == 1 => None,
                BETWEEN => self.try_alone(set, index, budget)?,
                _ => self.try_landings(kind, set, index, budget)?,
            };
            if let Some(floor) = failure {
                return Ok(Weighing::Lost(floor));
            }
        }
        if kind == BETWEEN && self.game.traits.chooses && self.guide.counting.is_none() {
            return Ok(Weighing::TryAtOnce);
        }
        if !self.game.split(kind, set, action, &mut node.parts)?.is_legal() || self.is_futile(kind, set, &node.parts) {
            return Ok(Weighing::Lost(NEVER));
        }
        let rest = less(budget, cost);
        let mut weight = Weight::default();
        let mut settled = budget != ANY;
        for part in node.parts.iter() {
            if part.is_won(&self.game.arena.states) {
                continue;
            }
            let (floor, cases) = self.guide.assess(self.game, part.signal.kind, part.set);
            if floor > rest {
                return Ok(Weighing::Lost(plus(cost, floor)));
            }
            let known = if self.tries_subsets() { self.recall_exactly(part.signal.kind, part.set, rest) } else { None };
            if let Some(Value::Lost(floor)) = known {
                return Ok(Weighing::Lost(plus(cost, floor)));
            }
            settled &= known.is_some();
            weight.floor = weight.floor.max(floor);
            weight.add_part(cases);
        }
        weight.floor = plus(cost, weight.floor);
        Ok(if settled { Weighing::TryAtOnce } else { Weighing::Weighs(weight) })
    }
}

impl Weight {
    #[inline]
    fn add_part(&mut self, cases: u64) {
        self.largest = self.largest.max(cases);
        self.squares += cases * cases;
    }
}

#[inline]
fn go_on<T>(result: Result<T, impl Into<End>>) -> Flow<T> {
    result.map_or_else(|end| ControlFlow::Break(Err(end.into())), ControlFlow::Continue)
}

/// A step near the golden section of `count` that visits every number below it.
fn coprime_stride(count: u32) -> u32 {
    const GOLDEN_THOUSANDTHS: u64 = 618;
    ((u64::from(count) * GOLDEN_THOUSANDTHS / 1000) as u32..count).find(|&stride| gcd(count, stride) == 1).unwrap_or(1)
}
