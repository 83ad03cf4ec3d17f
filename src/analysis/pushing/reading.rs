//! Reads a case of the moves as a step of the walker, or a push, however the file stores the walker and the tokens.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::analysis::cases::{Case, Guard, Source};
use crate::analysis::facts::Facts;
use crate::ir::{ExprId, PlaceId};

/// Where the walker is: a value of its place, or the place that holds it.
pub type Post = u32;
/// Where a token is: likewise.
pub type Spot = u32;
/// Which token: the value that stands for it, or its place.
pub type Kind = u32;

/// One guess at how the state holds the walker and the tokens.
pub struct Encoding<'e> {
    pub start: &'e [u16],
    pub walker: Walker,
    /// The other places that moves change. They have one domain.
    pub places: Vec<PlaceId>,
    /// If each place is a spot: what it holds when nothing is there. Otherwise each place is a token.
    pub blank: Option<u16>,
    pub kinds: Vec<Kind>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Walker {
    Place(PlaceId),
    Value(u16),
}

pub enum Reading {
    /// No state that play reaches passes its guard.
    Impossible,
    Action(Action),
}

pub struct Action {
    pub stand: Post,
    pub end: Post,
    /// Sorted: the other spots where no token may be.
    pub clear: Vec<Spot>,
    pub shift: Option<Shift>,
}

pub struct Shift {
    pub from: Spot,
    pub to: Spot,
    pub kinds: Vec<Kind>,
}

impl<'e> Encoding<'e> {
    /// `cases` are those that change something.
    pub fn guesses(facts: &Facts, cases: &[&Case], start: &'e [u16]) -> Vec<Self> {
        let changed =
            cases.iter().flat_map(|case| case.writes()).map(|write| write.0).sorted_unstable().dedup().collect_vec();
        let is_always_fixed = |&place: &PlaceId| cases.iter().all(|case| case.guard.fixed(place).is_some());
        let counts = changed.iter().map(|&place| start[place as usize]).counts();
        let singles = counts.into_iter().filter(|&(_, count)| count == 1).map(|(value, _)| value).sorted();
        let walkers =
            changed.iter().copied().filter(is_always_fixed).map(Walker::Place).chain(singles.map(Walker::Value));
        let mut guesses = Vec::new();
        for walker in walkers.filter(|&walker| cases.iter().all(|case| walker.stand(case, &changed).is_some())) {
            let places = changed.iter().copied().filter(|&place| walker != Walker::Place(place)).collect_vec();
            if !places.iter().map(|&place| &facts.rules.places[place as usize].domain).all_equal() {
                continue;
            }
            let values =
                places.iter().map(|&place| start[place as usize]).filter(|&value| walker != Walker::Value(value));
            let values = values.counts().into_iter().sorted_by_key(|&(value, count)| (Reverse(count), value));
            let values = values.map(|(value, _)| value).collect_vec();
            for &blank in &values {
                let kinds =
                    values.iter().filter(|&&value| value != blank).map(|&value| value.into()).sorted().collect();
                guesses.push(Self { start, walker, places: places.clone(), blank: Some(blank), kinds });
            }
            if matches!(walker, Walker::Place(_)) {
                guesses.push(Self { start, walker, kinds: places.clone(), places, blank: None });
            }
        }
        guesses
    }

    pub fn post(&self) -> Option<Post> {
        match self.walker {
            Walker::Place(place) => Some(self.start[place as usize].into()),
            Walker::Value(value) => self.places.iter().copied().find(|&place| self.start[place as usize] == value),
        }
    }

    pub fn tokens(&self) -> Vec<(Kind, Spot)> {
        let pairs = self.places.iter().map(|&place| (place, u32::from(self.start[place as usize])));
        match self.blank {
            Some(_) => {
                pairs.map(|(place, value)| (value, place)).filter(|(kind, _)| self.kinds.contains(kind)).collect()
            }
            None => pairs.collect(),
        }
    }

    pub fn is_constant(&self, place: PlaceId) -> bool {
        self.walker != Walker::Place(place) && self.places.binary_search(&place).is_err()
    }

    /// Whether the guard needs the walker to be nowhere, as does the fault of a `find` that fails.
    pub fn rules_out(&self, guard: &Guard) -> bool {
        matches!(self.walker, Walker::Value(walker) if self.places.iter().all(|&place| !guard.allows(place, walker.into())))
    }

    /// `underfoot` is the spot that the walker is known to keep clear. `None` if the case does anything else.
    pub fn read(&self, case: &Case, underfoot: Option<Spot>) -> Option<Reading> {
        let mut constants = case.guard.tests.iter().filter(|test| self.is_constant(test.0));
        if constants.any(|(place, allowed)| !allowed[self.start[*place as usize] as usize]) {
            return Some(Reading::Impossible);
        } else if case.guard.rest != ExprId::TRUE {
            return None;
        }
        let stand = self.walker.stand(case, &self.places)?;
        let end = match case.writes().iter().find(|write| self.walker == Walker::Place(write.0)) {
            Some((_, Source::Constant(post))) => (*post).into(),
            Some(_) => return None,
            None => stand,
        };
        let action = Action { stand, end, clear: Vec::new(), shift: None };
        match self.blank {
            Some(blank) => self.read_contents(case, action, blank, underfoot),
            None => self.read_positions(case, action, underfoot),
        }
    }

    fn read_contents(&self, case: &Case, mut action: Action, blank: u16, underfoot: Option<Spot>) -> Option<Reading> {
        let blank = Kind::from(blank);
        let stand = action.stand;
        let possible = |place: PlaceId| match self.walker {
            Walker::Value(walker) if place == stand => vec![walker.into()],
            _ => {
                let kinds = self.kinds.iter().copied().filter(|_| underfoot != Some(place));
                kinds.chain([blank]).filter(|&value| case.guard.allows(place, value as usize)).collect_vec()
            }
        };
        let is_walker = |values: &[Kind]| values.iter().all(|&value| self.walker == Walker::Value(value as u16));
        let is_token = |values: &[Kind]| values.iter().all(|value| self.kinds.contains(value));
        let writes = case.writes().iter().filter(|write| self.walker != Walker::Place(write.0)).collect_vec();
        let touched = case.guard.tests.iter().map(|test| test.0).chain(writes.iter().map(|write| write.0));
        let touched = touched.filter(|place| self.places.binary_search(place).is_ok()).sorted().dedup();
        let touched = touched.map(|place| (place, possible(place))).collect_vec();
        if touched.iter().any(|(_, before)| before.is_empty()) {
            return Some(Reading::Impossible);
        }
        let mut origins = Vec::new();
        let mut arrivals = Vec::new();
        let mut ends = Vec::new();
        for (place, before) in touched {
            let after = match writes.iter().find(|write| write.0 == place).map(|write| &write.1) {
                None if before.len() > self.kinds.len() => continue,
                None if is_token(&before) => return None,
                None => before.clone(),
                Some(Source::Constant(value)) => vec![(*value).into()],
                Some(Source::Copy(from)) if writes.iter().any(|write| write.0 == *from) => possible(*from),
                Some(_) => return None,
            };
            if before == [blank] {
                action.clear.extend((underfoot != Some(place)).then_some(place));
            } else if is_token(&before) {
                origins.push((place, before));
            } else if !is_walker(&before) {
                return None;
            }
            if is_walker(&after) {
                ends.push(place);
            } else if is_token(&after) {
                arrivals.push((place, after));
            } else if after != [blank] {
                return None;
            }
        }
        if let Walker::Value(_) = self.walker {
            action.end = ends.into_iter().exactly_one().ok()?;
        }
        action.shift = match (&origins[..], &arrivals[..]) {
            ([], []) => None,
            ([(from, kinds)], [(to, same)]) if kinds == same => {
                Some(Shift { from: *from, to: *to, kinds: kinds.clone() })
            }
            _ => return None,
        };
        Some(Reading::Action(action))
    }

    fn read_positions(&self, case: &Case, mut action: Action, underfoot: Option<Spot>) -> Option<Reading> {
        let write = case.writes().iter().filter(|write| self.walker != Walker::Place(write.0)).at_most_one().ok()?;
        if let Some((token, source)) = write {
            let Source::Constant(to) = *source else { return None };
            action.shift = Some(Shift { from: case.guard.fixed(*token)?.into(), to: to.into(), kinds: vec![*token] });
        }
        let from = action.shift.as_ref().map(|shift| shift.from);
        let others = self.places.iter().filter(|&&token| write.is_none_or(|write| write.0 != token)).collect_vec();
        let is_vacant = |spot: Spot| [from, underfoot].contains(&Some(spot));
        let overlaps = |&&token: &&PlaceId| case.guard.fixed(token).is_some_and(|spot| is_vacant(spot.into()));
        if others.iter().any(overlaps) || from.is_some() && from == underfoot {
            return Some(Reading::Impossible);
        }
        let forbidden = |&token: &PlaceId| {
            let spots = case.guard.test(token).unwrap_or_default().iter().positions(|allowed| !allowed);
            spots.map(|spot| spot as Spot).filter(|&spot| !is_vacant(spot)).collect_vec()
        };
        action.clear = others.into_iter().map(forbidden).all_equal_value().ok()?;
        Some(Reading::Action(action))
    }
}

impl Walker {
    /// `places` are those that moves change, sorted. The same number means something else in any other.
    pub fn stand(self, case: &Case, places: &[PlaceId]) -> Option<Post> {
        match self {
            Self::Place(place) => case.guard.fixed(place).map(Post::from),
            Self::Value(value) => case
                .guard
                .tests
                .iter()
                .map(|test| test.0)
                .find(|place| case.guard.fixed(*place) == Some(value) && places.binary_search(place).is_ok()),
        }
    }
}
