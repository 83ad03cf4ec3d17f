//! The values that a write can give a place, from one value of it, whatever the other places hold.
//!
//! A computed write is run with the others unknown. Where it selects by something unknown, the run forks, and runs that
//! agree on all that is still needed join again. So a robot that slides until it is blocked may stop anywhere on its way,
//! but never passes a wall.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::MOST_WORK;
use crate::analysis::cases::{Guard, Source};
use crate::ir::{Expr, ExprId, Exprs, Nary, PlaceId, Rules};

const MOST_RUNS: usize = 64;
/// Making ready to evaluate an expression is as much work as reading this many operands.
const PREPARATION: usize = 24;

pub struct Images<'i> {
    exprs: &'i Exprs,
    place: PlaceId,
    source: &'i Source,
    /// What it gives if the old value does not matter, or nothing better is known.
    anything: Vec<u16>,
    /// The expressions that a computed write needs, operands first.
    order: Vec<ExprId>,
    /// For each of those: its register, and the registers that are free after it.
    registers: FxHashMap<ExprId, usize>,
    expiring: Vec<Vec<usize>>,
    width: usize,
    /// In operands read.
    pub work: usize,
}

/// What each register holds, if that is known.
type Run = Vec<Option<i64>>;

impl<'i> Images<'i> {
    pub fn new(exprs: &'i Exprs, place: PlaceId, source: &'i Source, guard: &Guard, rules: &Rules) -> Self {
        let anything = match (source, source.place()) {
            (Source::Constant(value), _) => vec![*value],
            (_, Some(from)) => {
                let allowed = (0..rules.domain_size(from)).filter(|&value| guard.allows(from, value));
                allowed.map(|value| source.image(value)).unique().collect()
            }
            _ => (0..rules.domain_size(place)).map(|value| value as u16).collect(),
        };
        let order = exprs.reachable(source.computed());
        let last_uses: FxHashMap<ExprId, usize> = order
            .iter()
            .enumerate()
            .flat_map(|(at, &id)| exprs.operands(id).map(move |operand| (operand, at)))
            .collect();
        let mut images = Self {
            exprs,
            place,
            source,
            anything,
            order,
            registers: FxHashMap::default(),
            expiring: Vec::new(),
            width: 0,
            work: 0,
        };
        images.work = PREPARATION * images.order.len();
        let mut free = Vec::new();
        for (at, &id) in images.order.iter().enumerate() {
            let register = free.pop().unwrap_or(images.width);
            images.width = images.width.max(register + 1);
            images.registers.insert(id, register);
            let done = exprs.operands(id).unique().filter(|operand| last_uses[operand] == at);
            images.expiring.push(done.map(|operand| images.registers[&operand]).collect());
            free.extend(&images.expiring[at]);
        }
        images
    }

    pub fn after(&mut self, old: u16) -> Vec<u16> {
        match self.source {
            Source::Computed(root) => self.run(*root, old).unwrap_or_else(|| self.anything.clone()),
            source if source.place() == Some(self.place) => vec![source.image(old.into())],
            _ => self.anything.clone(),
        }
    }

    fn run(&mut self, root: ExprId, old: u16) -> Option<Vec<u16>> {
        let mut runs: Vec<Run> = vec![vec![None; self.width]];
        for (&id, expiring) in self.order.iter().zip(&self.expiring) {
            self.work += runs.len() * (2 + self.exprs.operands(id).size_hint().0);
            if runs.len() > MOST_RUNS || self.work > MOST_WORK {
                return None;
            }
            let register = self.registers[&id];
            let before = runs.len();
            for number in 0..before {
                let mut values = self.values(id, &runs[number], old).into_iter();
                let run = &mut runs[number];
                expiring.iter().for_each(|&register| run[register] = None);
                run[register] = values.next().flatten();
                for value in values {
                    runs.push(runs[number].clone());
                    runs.last_mut()?[register] = value;
                }
            }
            if runs.len() > before {
                self.work += runs.len() * self.width;
                runs.sort_unstable();
                runs.dedup();
            }
        }
        let results: Vec<i64> = runs.iter().map(|run| run[self.registers[&root]]).collect::<Option<_>>()?;
        Some(results.into_iter().filter_map(|value| value.try_into().ok()).unique().collect())
    }

    /// The values that an expression may have in a run.
    fn values(&self, id: ExprId, run: &Run, old: u16) -> smallvec::SmallVec<[Option<i64>; 2]> {
        let exprs = self.exprs;
        let known = |operand: ExprId| run[self.registers[&operand]];
        let value = match &exprs[id] {
            Expr::Place(place) => (*place == self.place).then_some(old.into()),
            Expr::Select(index, options) => match known(*index) {
                Some(value) => known(options[(value - exprs.range(*index).low) as usize]),
                None => return options.iter().map(|&option| known(option)).collect(),
            },
            Expr::Nary(Nary::And, operands) if operands.iter().any(|&operand| known(operand) == Some(0)) => Some(0),
            Expr::Nary(Nary::Or, operands) if operands.iter().any(|&operand| known(operand) == Some(1)) => Some(1),
            _ if exprs.operands(id).any(|operand| known(operand).is_none()) => None,
            _ => Some(exprs.apply(id, |_| 0, |operand| known(operand).unwrap_or(0))),
        };
        [value].into_iter().collect()
    }
}
