//! Derives the moves backwards. A place's old position is read off the place that it was copied to, or from the
//! guard; where a case forgets it, there is one backward case for each position that it may have had.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::split::{Piece, Splitter};
use super::{CASE_ALLOWANCE, Case, Cases, Effect, Source};
use crate::ir::{ExprId, Exprs, PlaceId, Rules};
use crate::limits::{Limits, Stop};

/// What deriving and compiling one test of a backward case takes, in a search's units of work.
const WORK_FOR_A_TEST: u64 = 64;

impl Cases {
    /// About what running the moves backwards takes to prepare.
    pub fn inverse_work(&self, rules: &Rules) -> u64 {
        let tests = |case: &Case| {
            let read: FxHashSet<PlaceId> = case.writes().iter().filter_map(|(_, source)| source.place()).collect();
            let forgotten = case.writes().iter().map(|write| write.0).filter(|place| !read.contains(place));
            let values = |place| {
                case.guard
                    .test(place)
                    .map_or(rules.domain_size(place), |allowed| allowed.iter().filter(|&&it| it).count())
            };
            forgotten.map(values).fold(1, usize::saturating_mul).min(CASE_ALLOWANCE) * (1 + case.guard.tests.len())
        };
        WORK_FOR_A_TEST * self.list.iter().map(tests).sum::<usize>() as u64
    }

    /// Cases that lead from a state to every state from which a move leads to it. Traps count as illegal.
    /// `None` if some move wins, or cannot be undone in a modest number of ways.
    pub fn inverse(&self, rules: &Rules, limits: &Limits) -> Result<Option<Self>, Stop> {
        let mut splitter = Splitter::new(rules, self.exprs.clone(), limits);
        let mut allowance = CASE_ALLOWANCE + 4 * self.list.len();
        let mut list = Vec::new();
        for case in &self.list {
            let mut waiting = match &case.effect {
                Effect::Writes(writes) => vec![(case.guard.clone(), writes.clone())],
                Effect::Trap => continue,
                Effect::Win | Effect::Unlisted => return Ok(None),
            };
            while let Some(piece) = waiting.pop() {
                limits.check()?;
                allowance -= 1;
                if piece.1.iter().any(|(_, source)| matches!(source, Source::Computed(_))) {
                    return Ok(None);
                }
                match old_positions(rules, &piece, &mut splitter.exprs) {
                    Ok(old) => {
                        let condition = arrival_condition(&piece, &old, &mut splitter.exprs);
                        let backward =
                            |(guard, writes)| Case { turn: case.turn.clone(), guard, effect: Effect::Writes(writes) };
                        list.extend(splitter.simplify(condition, old).map(backward));
                    }
                    Err(forgotten) => {
                        let place = splitter.exprs.place(forgotten);
                        if !splitter.exprs.is_small(place) {
                            return Ok(None);
                        }
                        let positions = splitter.exprs.range(place).values().rev();
                        waiting.extend(positions.filter_map(|position| splitter.restrict(&piece, place, position)));
                    }
                }
                if waiting.len() + self.list.len() >= allowance {
                    return Ok(None);
                }
            }
        }
        Ok(Some(Self { exprs: splitter.exprs, list }))
    }
}

/// The old position of each written place, in terms of the new state; or a place for which there is no telling.
fn old_positions(rules: &Rules, (guard, writes): &Piece, exprs: &mut Exprs) -> Result<Vec<(PlaceId, ExprId)>, PlaceId> {
    let readers = writes.iter().filter_map(|(to, source)| Some((source.place()?, (*to, source)))).into_group_map();
    let mut old = |place: PlaceId| {
        let size = rules.domain_size(place);
        if let Some(position) = guard.fixed(place).or((size == 1).then_some(0)) {
            return Some(exprs.constant(position.into()));
        }
        readers.get(&place)?.iter().find_map(|&(to, source)| {
            if *source == Source::Copy(place) && rules.domain_size(to) == size {
                return Some(exprs.place(to));
            }
            let mut back = vec![None; rules.domain_size(to)];
            for position in (0..size).filter(|&position| guard.allows(place, position)) {
                let Some(slot) = back.get_mut(source.image(position) as usize) else { continue };
                if slot.replace(position as i64).is_some() {
                    return None;
                }
            }
            Some(exprs.map(exprs.place(to), |new| back[new as usize].unwrap_or(0)))
        })
    };
    writes.iter().map(|&(place, _)| Ok((place, old(place).ok_or(place)?))).collect()
}

/// Holds in the states that the piece leads to from the `old` positions.
fn arrival_condition((guard, writes): &Piece, old: &[(PlaceId, ExprId)], exprs: &mut Exprs) -> ExprId {
    let mut replaced: FxHashMap<_, _> = old.iter().map(|&(place, value)| (exprs.place(place), value)).collect();
    let condition = guard.condition(exprs);
    let mut parts = vec![exprs.substitute(condition, &mut replaced)];
    for (place, source) in writes {
        let value = source.expr(exprs);
        let value = exprs.substitute(value, &mut replaced);
        parts.push(exprs.equal(exprs.place(*place), value));
    }
    exprs.and(parts)
}
