//! The part of the goal that items cannot express. It is tested on each cover, and on the way to one by interval
//! arithmetic: a taken place can only rise, and an agreed place is settled once it is set.

use super::{Model, OptionId};
use crate::ir::{Binary, Expr, ExprId, Exprs, Nary, Range, Rules};

#[derive(Clone)]
pub struct Judge<'a> {
    rules: &'a Rules,
    conditions: Vec<ExprId>,
    /// `Rules::broken`, unless it is known never to hold.
    broken: ExprId,
    /// Every expression that is needed, operands first.
    order: Vec<ExprId>,
    /// What each place may end as, before any move.
    initial: Vec<Range>,
    places: Vec<Range>,
    values: Vec<Range>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Judgement {
    Goal,
    NotGoal,
    Broken,
}

impl<'a> Judge<'a> {
    pub fn new(rules: &'a Rules, start: &[u16], conditions: &[ExprId]) -> Self {
        let mut initial: Vec<Range> = start.iter().map(|&position| point(position.into())).collect();
        for demands in rules.moves.iter().flat_map(|action| &action.demands) {
            let unset = demands.agrees.iter().map(|(place, _)| place).filter(|&&place| start[place as usize] == 0);
            for &place in demands.takes.iter().chain(unset) {
                initial[place as usize].high = rules.domain_size(place) as i64 - 1;
            }
        }
        let order = rules.exprs.reachable(conditions.iter().copied());
        let (conditions, broken) = (conditions.to_vec(), ExprId::FALSE);
        Self { rules, conditions, broken, order, initial, places: Vec::new(), values: Vec::new() }
    }

    /// Makes it report the covers in which working out the goal is a fault.
    pub fn watch_for_faults(&mut self) {
        self.broken = self.rules.broken;
        self.order = self.rules.exprs.reachable(self.conditions.iter().copied().chain([self.broken]));
    }

    /// Whether every cover is a solution.
    pub fn is_idle(&self) -> bool {
        self.order.is_empty()
    }

    /// About what one call costs, in steps of a few nanoseconds.
    pub fn size(&self) -> usize {
        if self.is_idle() { 0 } else { self.order.len() + self.initial.len() / 8 }
    }

    /// False only if no cover that includes these options is a solution.
    pub fn admits(&mut self, model: &Model, chosen: &[OptionId]) -> bool {
        self.is_idle() || self.evaluate(model, chosen, false)
    }

    pub fn judge(&mut self, model: &Model, cover: &[OptionId]) -> Judgement {
        if self.is_idle() {
            return Judgement::Goal;
        }
        let holds = self.evaluate(model, cover, true);
        if self.broken != ExprId::FALSE && self.values[self.broken.0 as usize].low != 0 {
            Judgement::Broken
        } else if holds {
            Judgement::Goal
        } else {
            Judgement::NotGoal
        }
    }

    /// Whether every condition may hold.
    fn evaluate(&mut self, model: &Model, chosen: &[OptionId], finished: bool) -> bool {
        self.places.clone_from(&self.initial);
        let moves = chosen.iter().map(|&option| &self.rules.moves[model.options[option as usize].action as usize]);
        for demands in moves.flat_map(|action| &action.demands) {
            demands.takes.iter().for_each(|&place| self.places[place as usize].low += 1);
            demands.agrees.iter().for_each(|&(place, colour)| self.places[place as usize] = point(colour.into()));
        }
        if finished {
            self.places.iter_mut().for_each(|range| range.high = range.low);
        }
        let exprs = &self.rules.exprs;
        self.values.resize(self.order.last().map_or(0, |last| last.0 as usize + 1), point(0));
        for &id in &self.order {
            self.values[id.0 as usize] = match exprs[id] {
                Expr::Place(place) => self.places[place as usize],
                _ => bounds(exprs, id, |operand| self.values[operand.0 as usize]),
            };
        }
        self.conditions.iter().all(|condition| self.values[condition.0 as usize] != point(0))
    }
}

fn point(value: i64) -> Range {
    Range { low: value, high: value }
}

/// Bounds on an expression, from those on its operands. They are exact if the operands' are.
fn bounds(exprs: &Exprs, id: ExprId, of: impl Fn(ExprId) -> Range) -> Range {
    if exprs.operands(id).all(|operand| of(operand).size() == 1) {
        return point(exprs.apply(id, |_| 0, |operand| of(operand).low));
    }
    let indices = |index: ExprId| {
        let first = exprs.range(index).low;
        (of(index).low - first) as usize..=(of(index).high - first) as usize
    };
    let hull = |a: Range, b: Range| Range { low: a.low.min(b.low), high: a.high.max(b.high) };
    let whole = exprs.range(id);
    let found = match &exprs[id] {
        Expr::Table(index, table) => table[indices(*index)].iter().map(|&value| point(value)).reduce(hull),
        Expr::Select(index, options) => options[indices(*index)].iter().map(|&option| of(option)).reduce(hull),
        &Expr::Binary(Binary::Equal, a, b) => (of(a).high < of(b).low || of(b).high < of(a).low).then(|| point(0)),
        &Expr::Binary(Binary::Less, a, b) => {
            Some(Range { low: (of(a).high < of(b).low).into(), high: (of(a).low < of(b).high).into() })
        }
        Expr::Nary(Nary::Sum, terms) => terms.iter().try_fold(point(0), |sum, &term| {
            Some(Range { low: sum.low.checked_add(of(term).low)?, high: sum.high.checked_add(of(term).high)? })
        }),
        Expr::Nary(operator @ (Nary::And | Nary::Or | Nary::Min | Nary::Max), operands) => Some(Range {
            low: operator.apply(operands.iter().map(|&operand| of(operand).low)),
            high: operator.apply(operands.iter().map(|&operand| of(operand).high)),
        }),
        _ => None,
    };
    found.map_or(whole, |found| Range { low: found.low.max(whole.low), high: found.high.min(whole.high) })
}
