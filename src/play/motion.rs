//! Which item of a picture came from which of the picture before, so that things can be seen to travel.

use std::collections::HashMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Game;
use crate::ir::{Evaluator, Expr, ExprId, PlaceId, Rules, Step, Writes};
use crate::picture::{Item, Picture};

/// Pairs of a place and the place that its content came from.
pub type Carriage = Vec<(PlaceId, PlaceId)>;

impl Game {
    /// What the last move carried where, read from its compiled form.
    pub fn carriage(&self) -> Carriage {
        let rules = &self.puzzle.rules;
        let mut evaluator = Evaluator::new(&self.puzzle.rules.exprs);
        let writes = self.last_writes(&mut evaluator).into_iter().flatten();
        writes.filter_map(|&(place, value)| Some((place, source(rules, &mut evaluator, value)?))).collect()
    }

    /// Leaves the evaluator in the state before the move.
    fn last_writes(&self, evaluator: &mut Evaluator) -> Option<&Writes> {
        let rules = &self.puzzle.rules;
        let record = &self.now.record;
        let mut step = rules.moves.iter().find(|rule| rule.name == record.text && !self.puzzle.is_hidden())?.body;
        let mut choices = record.choices().map(ToString::to_string);
        evaluator.load(&self.now.outcome.origins.first()?.0);
        loop {
            step = match &rules.steps[step] {
                Step::Test { condition, then, .. } if evaluator.holds(*condition) => *then,
                Step::Test { otherwise: then, .. } | Step::Observe { then, .. } => *then,
                Step::Choose { alternatives, .. } => {
                    let choice = choices.next()?;
                    alternatives.iter().find(|it| rules.labels[it.label as usize] == choice)?.then
                }
                Step::End(writes) => return Some(writes),
                _ => return None,
            };
        }
    }
}

/// The place that an expression copies in this state, perhaps renaming its value.
fn source(rules: &Rules, evaluator: &mut Evaluator, value: ExprId) -> Option<PlaceId> {
    match &rules.exprs[value] {
        Expr::Place(place) => Some(*place),
        Expr::Table(operand, _) => source(rules, evaluator, *operand),
        Expr::Select(index, options) => {
            let chosen = options[(evaluator.value(*index) - rules.exprs.range(*index).low) as usize];
            source(rules, evaluator, chosen)
        }
        _ => None,
    }
}

/// Pairs of an item and the item that it was. Items that are worked out, and so have no place, go by their looks.
pub fn journeys(before: &Picture, after: &Picture, carriage: &Carriage) -> Vec<(usize, usize)> {
    let sources: FxHashMap<PlaceId, PlaceId> = carriage.iter().copied().collect();
    let mut journeys = Vec::new();
    let mut first = (0, 0);
    for (old, new) in before.panels.iter().zip(&after.panels) {
        let old = &old.items;
        let new = &new.items;
        let holders: FxHashMap<_, _> = (0..old.len()).filter_map(|at| Some((old[at].place?, at))).collect();
        let carried = |(at, item): (usize, &Item)| {
            let place = item.place?;
            Some((at, *holders.get(sources.get(&place).unwrap_or(&place))?))
        };
        let mut pairs = new.iter().enumerate().filter_map(carried).collect_vec();
        let left = movers(old, new);
        let came = movers(new, old);
        for (label, arrivals) in came.iter().sorted() {
            let departures = left.get(label).filter(|departures| departures.len() == arrivals.len());
            pairs.extend(arrivals.iter().copied().zip(departures.into_iter().flatten().copied()));
        }
        pairs.retain(|&(to, from)| !new[to].is_vacant() && (to != from || new[to].cell != old[from].cell));
        journeys.extend(pairs.into_iter().map(|(to, from)| (first.1 + to, first.0 + from)));
        first = (first.0 + old.len(), first.1 + new.len());
    }
    journeys
}

/// The placeless items that differ from the other picture's, by label. A piece moves whole.
fn movers<'a>(items: &'a [Item], others: &[Item]) -> HashMap<&'a str, Vec<usize>> {
    let has_changed = |at: usize| others.get(at).is_none_or(|other| !other.looks_like(&items[at]));
    let moves = |&at: &usize| items[at].place.is_none() && (items[at].piece.is_some() || has_changed(at));
    (0..items.len()).filter(moves).into_group_map_by(|&at| items[at].label.as_str())
}
