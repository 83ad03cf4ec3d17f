//! Moves as lists of plain cases: tests of single places, then constants and copies.
//!
//! Each way through a move's decision graph is one case. A case that reads a place through a dynamic index, or that
//! compares places, is split on the values involved until it is plain, unless that would make too many.

mod conserved;
mod inverse;
mod split;

use std::sync::Arc;

use crate::ir::{ExprId, Exprs, MoveId, PlaceId, Rules, Step, StepId, Turn};
use crate::limits::{Limits, Stop};
use split::Splitter;

/// A move with more ways through it than this is left to the evaluator.
const MOST_WAYS: usize = 4096;
/// The cases that splitting may make, shared out among the ways.
const CASE_ALLOWANCE: usize = 32_768;

#[derive(Clone, Debug)]
pub struct Cases {
    /// Extends those of the rules.
    pub exprs: Exprs,
    /// In any state, at most one case of each turn applies.
    pub list: Vec<Case>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub turn: Turn,
    pub guard: Guard,
    pub effect: Effect,
}

#[derive(Clone, Debug)]
pub struct Guard {
    /// Sorted by place: the positions that it may hold.
    pub tests: Vec<(PlaceId, Arc<[bool]>)>,
    /// What is left to hold. It is `ExprId::TRUE` in a plain case.
    pub rest: ExprId,
}

#[derive(Clone, Debug)]
pub enum Effect {
    /// Sorted by place. `never` is still to be tested.
    Writes(Vec<(PlaceId, Source)>),
    Win,
    Trap,
    /// The whole move, with all its choices.
    Unlisted,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Constant(u16),
    Copy(PlaceId),
    /// The entries for positions that the guard excludes mean nothing.
    Mapped(PlaceId, Arc<[u16]>),
    Computed(ExprId),
}

impl Cases {
    pub fn of(rules: &Rules, limits: &Limits) -> Result<Self, Stop> {
        let mut splitter = Splitter::new(rules, rules.exprs.clone(), limits);
        let mut ways = Vec::new();
        let mut list = Vec::new();
        for action in 0..rules.moves.len() as MoveId {
            limits.check()?;
            match ways_through(rules, action, &mut splitter.exprs) {
                Some(found) => ways.extend(found),
                None => list.push(Case { turn: action.into(), guard: Guard::ALWAYS, effect: Effect::Unlisted }),
            }
        }
        let most = (CASE_ALLOWANCE / ways.len().max(1)).clamp(4, 2048);
        for (turn, condition, end) in ways {
            let writes = if let Step::End(writes) = &rules.steps[end] { &writes[..] } else { &[] };
            for (guard, writes) in
                splitter.split(rules.moves[turn.action as usize].declaration, condition, writes, most)?
            {
                let effect = match end {
                    StepId::WIN => Effect::Win,
                    StepId::TRAP => Effect::Trap,
                    _ => Effect::Writes(writes),
                };
                list.push(Case { turn: turn.clone(), guard, effect });
            }
        }
        Ok(Self { exprs: splitter.exprs, list })
    }
}

impl Case {
    pub fn writes(&self) -> &[(PlaceId, Source)] {
        if let Effect::Writes(writes) = &self.effect { writes } else { &[] }
    }
}

impl Guard {
    const ALWAYS: Self = Self { tests: Vec::new(), rest: ExprId::TRUE };

    /// Splits a condition into its tests of single places and the rest.
    pub fn of(exprs: &mut Exprs, condition: ExprId) -> Self {
        let mut tests = Vec::new();
        let mut rest = Vec::new();
        for part in exprs.conjuncts(condition) {
            match split::small_table(exprs, part) {
                Some((place, table)) => tests.push((place, table.iter().map(|&holds| holds != 0).collect())),
                None => rest.push(part),
            }
        }
        tests.sort_unstable_by_key(|&(place, _)| place);
        Self { tests, rest: exprs.and(rest) }
    }

    pub fn test(&self, place: PlaceId) -> Option<&[bool]> {
        self.tests.binary_search_by_key(&place, |&(place, _)| place).ok().map(|found| &*self.tests[found].1)
    }

    pub fn allows(&self, place: PlaceId, position: usize) -> bool {
        self.test(place).is_none_or(|allowed| allowed[position])
    }

    /// The one position that this place may hold, if there is just one.
    pub fn fixed(&self, place: PlaceId) -> Option<u16> {
        let mut allowed = self.test(place)?.iter().zip(0..=u16::MAX).filter(|(allowed, _)| **allowed);
        allowed.next().filter(|_| allowed.next().is_none()).map(|(_, position)| position)
    }

    pub fn condition(&self, exprs: &mut Exprs) -> ExprId {
        let test = |(place, allowed): &(PlaceId, Arc<[bool]>)| {
            exprs.map(exprs.place(*place), |position| allowed[position as usize].into())
        };
        let parts: Vec<ExprId> = self.tests.iter().map(test).chain([self.rest]).collect();
        exprs.and(parts)
    }
}

impl Source {
    /// The one place that it reads.
    pub fn place(&self) -> Option<PlaceId> {
        match *self {
            Self::Copy(place) | Self::Mapped(place, _) => Some(place),
            Self::Constant(_) | Self::Computed(_) => None,
        }
    }

    pub fn computed(&self) -> Option<ExprId> {
        if let Self::Computed(id) = *self { Some(id) } else { None }
    }

    /// What it gives when [`Self::place`] holds this position.
    pub fn image(&self, position: usize) -> u16 {
        if let Self::Mapped(_, table) = self { table[position] } else { position as u16 }
    }

    fn expr(&self, exprs: &mut Exprs) -> ExprId {
        match *self {
            Self::Constant(position) => exprs.constant(position.into()),
            Self::Copy(place) => exprs.place(place),
            Self::Mapped(place, ref table) => exprs.map(exprs.place(place), |x| table[x as usize].into()),
            Self::Computed(id) => id,
        }
    }
}

/// The choices, the condition and the last step of each legal way through a move, unless they are too many.
fn ways_through(rules: &Rules, action: MoveId, exprs: &mut Exprs) -> Option<Vec<(Turn, ExprId, StepId)>> {
    let mut ways = Vec::new();
    let mut waiting = vec![(Turn::from(action), ExprId::TRUE, rules.moves[action as usize].body)];
    let mut visits = 0;
    while let Some((turn, condition, step)) = waiting.pop() {
        visits += 1;
        if ways.len() > MOST_WAYS || visits > 8 * MOST_WAYS {
            return None;
        }
        let mut follow = |turn: Turn, also: ExprId, next: StepId, exprs: &mut Exprs| {
            if next != StepId::ILLEGAL {
                waiting.push((turn, exprs.and([condition, also]), next));
            }
        };
        match &rules.steps[step] {
            _ if condition == ExprId::FALSE => {}
            Step::Illegal => {}
            Step::End(_) | Step::Win | Step::Trap => ways.push((turn, condition, step)),
            Step::Observe { then, .. } => follow(turn, ExprId::TRUE, *then, exprs),
            Step::Test { condition: test, then, otherwise } => {
                if *otherwise != StepId::ILLEGAL {
                    follow(turn.clone(), exprs.not(*test), *otherwise, exprs);
                }
                follow(turn, *test, *then, exprs);
            }
            Step::Choose { alternatives, .. } => {
                for alternative in alternatives.iter().rev() {
                    let mut turn = turn.clone();
                    turn.choices.push(alternative.label);
                    follow(turn, alternative.offered, alternative.then, exprs);
                }
            }
            Step::Secret { .. } | Step::Orbit { .. } => unreachable!("only the belief class has secrets"),
        }
    }
    Some(ways)
}
