//! Finds a place that only says where some thing is, such as `gap` beside `tile`.
//!
//! A move that goes by `gap == 5` moves the blank from `tile[5]`, but its guard does not say so. That it always does is proved
//! by following the two from the start, through every case of the moves.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Fact;
use crate::analysis::cases::{Case, Cases, Source};
use crate::analysis::facts::Facts;
use crate::ir::PlaceId;

pub struct Pointer {
    place: PlaceId,
    /// For each value that it can come to hold, the fact that then holds too.
    targets: FxHashMap<u16, Fact>,
}

impl Pointer {
    pub fn find(facts: &Facts, start: &[u16]) -> Option<Self> {
        let cases: Vec<&Case> = facts.cases.list.iter().filter(|case| !case.writes().is_empty()).collect();
        let pooled = || facts.pools.iter().filter(|pool| pool.len() > 1).flatten().copied();
        let mut tested = cases.first()?.guard.tests.iter().map(|test| test.0);
        let place = tested.find(|&place| {
            pooled().all(|other| other != place) && cases.iter().all(|case| case.guard.fixed(place).is_some())
        })?;
        let mut by_value: FxHashMap<u16, Vec<&Case>> = FxHashMap::default();
        for case in cases {
            by_value.entry(case.guard.fixed(place)?).or_default().push(case);
        }
        let mut pointers = pooled().filter_map(|first| Self::follow(place, &by_value, start, first));
        pointers.find(|pointer| pointer.targets.values().any(|target| start[target.0 as usize] != target.1))
    }

    /// Supposes that it points at what starts in `first`.
    fn follow(place: PlaceId, cases: &FxHashMap<u16, Vec<&Case>>, start: &[u16], first: PlaceId) -> Option<Self> {
        let thing = start[first as usize];
        let mut targets = FxHashMap::default();
        let mut waiting = vec![(start[place as usize], first)];
        while let Some((value, holder)) = waiting.pop() {
            match targets.insert(value, (holder, thing)) {
                Some((known, _)) if known == holder => continue,
                Some(_) => return None,
                None => {}
            }
            for case in cases.get(&value).into_iter().flatten() {
                let source = |place| case.writes().iter().find(|write| write.0 == place).map(|write| &write.1);
                let next_value = match source(place) {
                    Some(&Source::Constant(next)) => next,
                    Some(_) => return None,
                    None => value,
                };
                let copy = case.writes().iter().find(|write| write.1 == Source::Copy(holder)).map(|write| write.0);
                waiting.push((next_value, if source(holder).is_some() { copy? } else { holder }));
            }
        }
        Some(Self { place, targets })
    }

    /// If so, it holds in all that the moves reach from there too.
    pub fn holds_in(&self, state: &[u16]) -> bool {
        self.targets.get(&state[self.place as usize]).is_some_and(|&(place, value)| state[place as usize] == value)
    }

    /// The same cases, with guards that also test what it points at.
    pub fn spelt_out(&self, facts: &Facts) -> Cases {
        let mut cases = facts.cases.clone();
        for guard in cases.list.iter_mut().map(|case| &mut case.guard) {
            let Some(&(place, thing)) = guard.fixed(self.place).and_then(|value| self.targets.get(&value)) else {
                continue;
            };
            let allowed = (0..facts.rules.domain_size(place))
                .map(|value| value == usize::from(thing) && guard.allows(place, value));
            let allowed: Arc<[bool]> = allowed.collect();
            guard.tests.retain(|test| test.0 != place);
            guard.tests.insert(guard.tests.partition_point(|test| test.0 < place), (place, allowed));
        }
        cases
    }
}
