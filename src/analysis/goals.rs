//! Lists the goal states that agree with the start on everything that moves conserve.
//!
//! Places are filled one at a time. Interval arithmetic on the goal cuts a branch as soon as it cannot hold.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::intervals::{exactly, narrowed};
use crate::ir::{Expr, ExprId, Exprs, Goal, Nary, PlaceId, Range, Rules, State};
use crate::limits::{Limits, Stop};

/// Expressions that may be evaluated for each goal that is allowed.
const WORK_PER_GOAL: u64 = 400;
const LEAST_WORK: u64 = 4_000_000;
/// Work between two looks at the limits.
const POLL_WORK: u64 = 100_000;

#[derive(Default)]
pub struct Found {
    pub states: Vec<State>,
    /// If so, they are sorted.
    pub is_complete: bool,
}

/// All that [`find`] finds, unless it gives up.
pub fn list(
    rules: &Rules,
    pools: &[Vec<PlaceId>],
    start: &[u16],
    most: usize,
    limits: &Limits,
) -> Result<Option<Vec<State>>, Stop> {
    let found = find(rules, pools, start, most, limits)?;
    Ok(found.is_complete.then_some(found.states))
}

/// The goals that `never` allows and in which each pool holds the same multiset of positions as in `start`. Pools must
/// not overlap. It gives up once there are more than `most`, or if they are too hard to find.
pub fn find(rules: &Rules, pools: &[Vec<PlaceId>], start: &[u16], most: usize, limits: &Limits) -> Result<Found, Stop> {
    let Some(goal) = condition(rules) else { return Ok(Found::default()) };
    let Some(mut filling) = Filling::new(rules, goal, pools, start) else { return Ok(Found::default()) };
    let order = fill_order(rules, goal);
    let budget = LEAST_WORK.saturating_add(WORK_PER_GOAL.saturating_mul(most as u64));
    let mut goals = Vec::new();
    let mut depth = 0;
    let mut next_value = vec![0; order.len() + 1];
    let mut next_check = 0;
    while filling.work <= budget && goals.len() <= most {
        if filling.work >= next_check {
            limits.check()?;
            next_check = filling.work + POLL_WORK;
        }
        if let Some(&place) = order.get(depth) {
            if let Some(value) = (next_value[depth]..rules.domain_size(place)).find(|&x| filling.try_put(place, x)) {
                next_value[depth] = value + 1;
                depth += 1;
                next_value[depth] = 0;
                continue;
            }
            filling.bound(place, rules.exprs.range(rules.exprs.place(place)));
        } else if filling.is_possible() {
            goals.push(filling.state.clone());
        }
        if depth == 0 {
            goals.sort_unstable();
            return Ok(Found { states: goals, is_complete: true });
        }
        depth -= 1;
        filling.give_back(order[depth]);
    }
    Ok(Found { states: goals, is_complete: false })
}

/// What holds in a goal, for a player who knows the state. Such a player has always met a `known` goal.
pub fn condition(rules: &Rules) -> Option<ExprId> {
    match rules.goal {
        Goal::Bell(goal) | Goal::Certain(goal) => Some(goal),
        Goal::Known(_) => None,
    }
}

/// The same condition, but where it needs a count to be as high or as low as can be, it needs that of each term.
pub fn spelt_out(exprs: &mut Exprs, condition: ExprId) -> ExprId {
    let spell = |exprs: &mut Exprs, part: ExprId| {
        let sum = exprs.base(part);
        let Expr::Nary(Nary::Sum, terms) = exprs[sum].clone() else { return None };
        let range = exprs.range(sum);
        if !exprs.is_small(part) {
            return None;
        }
        let total = range.values().filter(|&total| exprs.at(part, total) != 0).exactly_one().ok()?;
        let end = |term: Range| if total == range.low { term.low } else { term.high };
        let parts = terms.iter().map(|&term| exprs.is(term, end(exprs.range(term)))).collect_vec();
        (total == range.low || total == range.high).then_some(parts)
    };
    let parts =
        exprs.conjuncts(condition).into_iter().flat_map(|part| spell(exprs, part).unwrap_or(vec![part])).collect_vec();
    exprs.and(parts)
}

/// Places that the goal ties together come together, and those that it ignores come last.
fn fill_order(rules: &Rules, goal: ExprId) -> Vec<PlaceId> {
    let supports = rules.exprs.conjuncts(goal).into_iter().map(|part| rules.exprs.support([part])).collect_vec();
    let mut parts_of = vec![Vec::new(); rules.places.len()];
    for (part, support) in supports.iter().enumerate() {
        support.iter().for_each(|&place| parts_of[place as usize].push(part));
    }
    let mut taken = vec![false; supports.len()];
    let mut order = Vec::new();
    for first in (0..supports.len()).sorted_by_key(|&part| supports[part].len()) {
        let mut waiting = vec![first];
        while let Some(part) = waiting.pop() {
            if !std::mem::replace(&mut taken[part], true) {
                order.extend(&supports[part]);
                waiting.extend(supports[part].iter().flat_map(|&place| std::mem::take(&mut parts_of[place as usize])));
            }
        }
    }
    order.into_iter().chain(0..rules.places.len() as PlaceId).unique().collect()
}

struct Filling<'a> {
    rules: &'a Rules,
    goal: ExprId,
    state: State,
    ranges: Vec<Range>,
    /// For each place, the expressions that depend on it, operands first.
    dependents: Vec<Vec<ExprId>>,
    pool_of: Vec<Option<usize>>,
    /// For each pool, how many of each position are not yet placed.
    stock: Vec<Vec<u32>>,
    work: u64,
}

impl<'a> Filling<'a> {
    fn new(rules: &'a Rules, goal: ExprId, pools: &[Vec<PlaceId>], start: &[u16]) -> Option<Self> {
        let exprs = &rules.exprs;
        let mut dependents = vec![Vec::new(); start.len()];
        let mut supports: FxHashMap<ExprId, Vec<PlaceId>> = FxHashMap::default();
        let mut work = 0;
        for id in exprs.reachable([goal, rules.never, rules.broken]) {
            let support = if let Expr::Place(place) = exprs[id] {
                vec![place]
            } else {
                let read = exprs.operands(id).flat_map(|operand| &supports[&operand]).copied();
                let read = read.sorted_unstable().dedup().collect_vec();
                read.iter().for_each(|&place| dependents[place as usize].push(id));
                read
            };
            work += support.len() as u64;
            if work > LEAST_WORK {
                return None;
            }
            supports.insert(id, support);
        }
        let mut pool_of = vec![None; start.len()];
        let mut stock = Vec::new();
        for pool in pools {
            let mut counts = vec![0; pool.iter().map(|&place| rules.domain_size(place)).max().unwrap_or(0)];
            for &place in pool {
                pool_of[place as usize] = Some(stock.len());
                counts[start[place as usize] as usize] += 1;
            }
            stock.push(counts);
        }
        let ranges = (0..exprs.len() as u32).map(|id| exprs.range(ExprId(id))).collect();
        Some(Self { rules, goal, state: start.to_vec(), ranges, dependents, pool_of, stock, work: 0 })
    }

    fn try_put(&mut self, place: PlaceId, value: usize) -> bool {
        self.work += 1;
        let pool = self.pool_of[place as usize];
        if pool.is_some_and(|pool| self.stock[pool][value] == 0) {
            return false;
        }
        self.bound(place, exactly(value as i64));
        if !self.is_possible() {
            return false;
        }
        self.state[place as usize] = value as u16;
        if let Some(pool) = pool {
            self.stock[pool][value] -= 1;
        }
        true
    }

    fn give_back(&mut self, place: PlaceId) {
        if let Some(pool) = self.pool_of[place as usize] {
            self.stock[pool][self.state[place as usize] as usize] += 1;
        }
    }

    fn bound(&mut self, place: PlaceId, range: Range) {
        let exprs = &self.rules.exprs;
        self.ranges[exprs.place(place).0 as usize] = range;
        for &id in &self.dependents[place as usize] {
            self.ranges[id.0 as usize] = narrowed(exprs, id, |operand| self.ranges[operand.0 as usize]);
            self.work += 1 + exprs.operands(id).size_hint().0 as u64 / 4;
        }
    }

    fn is_possible(&self) -> bool {
        let range = |id: ExprId| self.ranges[id.0 as usize];
        range(self.goal).high != 0 && range(self.rules.never).low == 0 && range(self.rules.broken).low == 0
    }
}
