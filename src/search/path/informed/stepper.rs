//! A space for searches that keep one state and change it a move at a time, with a bound that a move only adjusts.
//!
//! Each case of the moves lists the cases that may follow it, less any that would undo it. After a tile slides, say, only
//! the cases that need the gap where it now is are tried, and they need no test.

use std::hash::BuildHasher;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::analysis::cases::{Case, Effect, Source};
use crate::analysis::facts::Facts;
use crate::analysis::things::Fact;
use crate::analysis::{Licence, Obstacle, goals};
use crate::ir::{ExprId, PlaceId, State, Turn};
use crate::search::path::kernel::{Condition, Program};
use crate::search::path::space::{Guide, LowerBound, Space};

const MOST_CASES: usize = 2048;
/// In steps from a state.
const BUSHY: usize = 8;
/// A beam's patience, in layers for each place.
const PATIENCE: usize = 8;

/// A lower bound that is kept up to date as moves are made.
pub trait Estimator: Sync {
    /// What it knows of one state.
    type Memo: Clone + Send + Sync;
    /// What a move does to that.
    type Change: Copy + Send + Sync;

    /// As [`LowerBound::version`].
    fn version(&self) -> u64 {
        0
    }

    fn memo(&self, state: &[u16]) -> Self::Memo;
    fn bound(&self, memo: &Self::Memo) -> u64;
    /// For a case of the moves that applies. Once the bound is seen to pass `most` it may be left unfinished, and is then not
    /// to be applied.
    fn change(&self, memo: &Self::Memo, state: &[u16], case: usize, most: u64) -> Self::Change;
    fn bound_after(&self, change: &Self::Change) -> u64;
    /// For a beam. It need be no bound.
    fn score(&self, change: &Self::Change) -> u32;
    /// Gives the change that undoes it.
    fn apply(&self, memo: &mut Self::Memo, change: Self::Change) -> Self::Change;
}

pub struct Stepper {
    /// For each case of the moves.
    rules: Vec<Rule>,
    /// For each of those and then for the start: the rules that may follow, and whether their guards must be tested.
    followers: Vec<Box<[(u32, bool)]>>,
    goal: Condition,
    /// Holds unless a state is forbidden or a fault.
    legal: Option<Condition>,
    places: usize,
    branching: usize,
    node_work: u64,
}

struct Rule {
    turn: Turn,
    cost: u64,
    tests: Vec<(PlaceId, Arc<[bool]>)>,
    rest: Program,
    /// The places that it writes, and then the others that it reads.
    touched: Box<[PlaceId]>,
    /// For each that it writes. Here a source names a place by its number in `touched`.
    sources: Box<[Source]>,
    /// If it only exchanges the contents of two places. It then undoes itself.
    swap: Option<(usize, usize)>,
}

pub struct Stepping<'s, E> {
    pub stepper: &'s Stepper,
    pub estimator: &'s E,
}

#[derive(Clone)]
pub struct Node<Memo> {
    state: State,
    memo: Memo,
    last_rule: u32,
}

#[derive(Clone, Copy)]
pub struct Step<Change> {
    rule: u32,
    change: Change,
}

/// What the touched places held.
type Saved = SmallVec<[u16; 8]>;

/// The values of which a pool has just one, with the pool of each place.
struct Singletons {
    pool_of: Vec<Option<usize>>,
    counts: Vec<Vec<usize>>,
}

impl Stepper {
    /// For every start that has the same contents as this one.
    pub fn new(facts: &Facts, start: &[u16]) -> Licence<Self> {
        let rules = facts.rules;
        let cases = &facts.cases.list;
        if cases.len() > MOST_CASES {
            return Err(Obstacle::new(format!("The moves have more than {MOST_CASES} cases."), None));
        }
        for case in cases {
            let complain = |complaint| Err(Obstacle::in_move(rules, case.turn.action, complaint));
            if rules.moves[case.turn.action as usize].cost == 0 {
                return complain("is free.");
            }
            if matches!(case.effect, Effect::Win | Effect::Unlisted)
                || case.writes().iter().any(|write| write.1.computed().is_some())
            {
                return complain("does not reduce to tests and copies.");
            }
        }
        let singletons = Singletons::new(facts, start);
        let compiled = cases.iter().map(|case| Rule::new(facts, case, &singletons)).collect_vec();
        let needs = cases
            .iter()
            .map(|case| {
                case.guard.tests.iter().filter_map(|test| Some((test.0, case.guard.fixed(test.0)?))).collect_vec()
            })
            .collect_vec();
        let followers = |first: Option<&Case>| {
            let constant = |(place, source): &(PlaceId, Source)| {
                if let Source::Constant(value) = *source { Some((*place, value)) } else { None }
            };
            let known = first.iter().flat_map(|first| first.writes()).filter_map(constant).collect_vec();
            let follower = |(number, (case, rule)): (usize, (&Case, &Rule))| {
                let clashes = needs[number].iter().cartesian_product(&known).any(|(&a, &b)| singletons.clash(a, b));
                let is_idle = case.writes().is_empty() || first.is_some_and(|first| undoes(case, first));
                let is_known = |(place, allowed): &(PlaceId, Arc<[bool]>)| {
                    known.iter().any(|fact| fact.0 == *place && allowed[fact.1 as usize])
                };
                let is_sure = rule.rest.len() == 0 && rule.tests.iter().all(is_known);
                (!clashes && !is_idle).then_some((number as u32, !is_sure))
            };
            cases.iter().zip(&compiled).enumerate().filter_map(follower).collect()
        };
        let followers: Vec<Box<[(u32, bool)]>> = cases.iter().map(Some).chain([None]).map(followers).collect();
        let mut exprs = rules.exprs.clone();
        let illegal = exprs.or([rules.never, rules.broken]);
        let legal = exprs.not(illegal);
        let legal = (legal != ExprId::TRUE).then(|| Condition::new(&mut exprs, legal));
        let branching = followers.iter().map(|followers| followers.len()).sum::<usize>() / followers.len();
        let step_work = 1 + legal.as_ref().map_or(0, |legal| 2 + (start.len() + legal.len()) / 4);
        Ok(Self {
            rules: compiled,
            followers,
            goal: Condition::new(&mut exprs, goals::condition(rules).unwrap_or(ExprId::TRUE)),
            legal,
            places: start.len(),
            branching,
            node_work: (3 + branching * step_work) as u64,
        })
    }

    pub fn turns<Change>(&self, steps: &[Step<Change>]) -> Vec<Turn> {
        steps.iter().map(|step| self.rules[step.rule as usize].turn.clone()).collect()
    }

    #[cold]
    fn is_legal_after(
        &self,
        legal: &Condition,
        rule: &Rule,
        state: &[u16],
        (child, registers): &mut (State, Vec<i64>),
    ) -> bool {
        state.clone_into(child);
        rule.apply(child);
        legal.holds(child, registers)
    }
}

impl Rule {
    fn new(facts: &Facts, case: &Case, singletons: &Singletons) -> Self {
        let writes = case.writes();
        let read = writes.iter().filter_map(|(_, source)| source.place());
        let touched: Box<[PlaceId]> = writes.iter().map(|(place, _)| *place).chain(read).unique().collect();
        let number = |place: &PlaceId| touched.iter().position(|other| other == place).unwrap_or(0) as PlaceId;
        let source = |(_, source): &(PlaceId, Source)| match source {
            Source::Copy(from) => Source::Copy(number(from)),
            Source::Mapped(from, table) => Source::Mapped(number(from), table.clone()),
            other => other.clone(),
        };
        let fixed = case.guard.tests.iter().filter_map(|test| Some((test.0, case.guard.fixed(test.0)?))).collect_vec();
        // A test is needless if all that it refuses is ruled out by the others.
        let is_needed = |(place, allowed): &&(PlaceId, Arc<[bool]>)| {
            let is_possible = |value: usize| {
                !fixed.iter().any(|&fact| fact.0 != *place && singletons.clash(fact, (*place, value as u16)))
            };
            case.guard.fixed(*place).is_some() || allowed.iter().positions(|&allowed| !allowed).any(is_possible)
        };
        Self {
            turn: case.turn.clone(),
            cost: facts.rules.moves[case.turn.action as usize].cost,
            tests: case.guard.tests.iter().filter(is_needed).cloned().collect(),
            rest: Program::new(&facts.cases.exprs, &facts.cases.exprs.conjuncts(case.guard.rest)),
            sources: writes.iter().map(source).collect(),
            swap: as_swap(case),
            touched,
        }
    }

    #[inline]
    fn allows(&self, state: &[u16], registers: &mut Vec<i64>) -> bool {
        self.tests.iter().all(|(place, allowed)| allowed[state[*place as usize] as usize])
            && self.rest.holds(state, registers)
    }

    #[inline(always)]
    fn apply(&self, state: &mut [u16]) -> Option<Saved> {
        match self.swap {
            Some((a, b)) => state.swap(a, b),
            None => return Some(self.write(state)),
        }
        None
    }

    #[inline(never)]
    fn write(&self, state: &mut [u16]) -> Saved {
        let mut saved = Saved::from_elem(0, self.touched.len());
        let old = &mut saved[..];
        old.iter_mut().zip(&self.touched).for_each(|(old, &place)| *old = state[place as usize]);
        for (&place, source) in self.touched.iter().zip(&self.sources) {
            state[place as usize] = match source {
                Source::Copy(from) => old[*from as usize],
                Source::Constant(value) => *value,
                Source::Mapped(from, table) => table[old[*from as usize] as usize],
                Source::Computed(_) => unreachable!("the licence rules it out"),
            };
        }
        saved
    }
}

impl Singletons {
    fn new(facts: &Facts, start: &[u16]) -> Self {
        let mut pool_of = vec![None; start.len()];
        let mut counts = Vec::new();
        for pool in &facts.pools {
            let mut own = vec![0; facts.rules.domain_size(pool[0])];
            for &place in pool {
                pool_of[place as usize] = Some(counts.len());
                own[start[place as usize] as usize] += 1;
            }
            counts.push(own);
        }
        Self { pool_of, counts }
    }

    /// Whether the two facts cannot hold together.
    fn clash(&self, (place, value): Fact, (other_place, other_value): Fact) -> bool {
        if place == other_place {
            return value != other_value;
        }
        let pool = self.pool_of[place as usize].filter(|&pool| self.pool_of[other_place as usize] == Some(pool));
        value == other_value && pool.is_some_and(|pool| self.counts[pool][value as usize] <= 1)
    }
}

fn as_swap(case: &Case) -> Option<(usize, usize)> {
    let [(a, into_a), (b, into_b)] = case.writes() else { return None };
    let is_from = |source: &Source, place: PlaceId| {
        *source == Source::Copy(place) || Some(source) == case.guard.fixed(place).map(Source::Constant).as_ref()
    };
    (is_from(into_a, *b) && is_from(into_b, *a)).then_some((*a as usize, *b as usize))
}

/// Whether `second`, right after `first`, always leaves the state as it was.
fn undoes(second: &Case, first: &Case) -> bool {
    let written = |case: &Case| case.writes().iter().map(|(place, _)| *place).collect_vec();
    let restores = |(place, source): &(PlaceId, Source)| {
        let earlier = source.place().map(|from| {
            first.writes().iter().find(|write| write.0 == from).map_or(Source::Copy(from), |write| write.1.clone())
        });
        match (source, earlier) {
            (Source::Constant(value), _) => first.guard.fixed(*place) == Some(*value),
            (_, Some(Source::Constant(value))) => first.guard.fixed(*place) == Some(source.image(value.into())),
            (Source::Copy(_), Some(Source::Copy(origin))) => origin == *place,
            (Source::Mapped(_, back), Some(Source::Mapped(origin, forth))) => {
                let mut allowed = (0..forth.len()).filter(|&value| first.guard.allows(origin, value));
                origin == *place && allowed.all(|value| back.get(forth[value] as usize) == Some(&(value as u16)))
            }
            _ => false,
        }
    };
    second.writes().len() == first.writes().len()
        && written(second) == written(first)
        && second.writes().iter().all(restores)
}

impl<E: Estimator> Stepping<'_, E> {
    pub fn node(&self, state: &[u16]) -> Node<E::Memo> {
        Node { state: state.to_vec(), memo: self.estimator.memo(state), last_rule: self.stepper.rules.len() as u32 }
    }
}

impl<E: Estimator> Space for Stepping<'_, E> {
    type State = Node<E::Memo>;
    type Step = Step<E::Change>;
    /// The last rule and the change that lead back.
    type Undo = (Step<E::Change>, Option<Saved>);
    type Scratch = (State, Vec<i64>);

    fn step_work(&self) -> u64 {
        4
    }

    fn steps(&self, node: &Self::State, scratch: &mut Self::Scratch, visit: impl FnMut(Self::Step)) {
        self.steps_within(node, u64::MAX, scratch, visit);
    }

    #[inline(always)]
    fn take(&self, node: &mut Self::State, step: &Self::Step) -> Self::Undo {
        let rule = std::mem::replace(&mut node.last_rule, step.rule);
        let change = self.estimator.apply(&mut node.memo, step.change);
        (Step { rule, change }, self.stepper.rules[step.rule as usize].apply(&mut node.state))
    }
}

impl<E: Estimator> LowerBound for Stepping<'_, E> {
    fn node_work(&self) -> u64 {
        self.stepper.node_work
    }

    fn version(&self) -> u64 {
        self.estimator.version()
    }

    #[inline(always)]
    fn steps_within(
        &self,
        node: &Self::State,
        left: u64,
        scratch: &mut Self::Scratch,
        mut visit: impl FnMut(Self::Step),
    ) {
        let Stepper { rules, followers, legal, .. } = self.stepper;
        for &(number, is_tested) in &followers[node.last_rule as usize] {
            let rule = || &rules[number as usize];
            if (is_tested && !rule().allows(&node.state, &mut scratch.1))
                || legal.as_ref().is_some_and(|legal| !self.stepper.is_legal_after(legal, rule(), &node.state, scratch))
            {
                continue;
            }
            visit(Step {
                rule: number,
                change: self.estimator.change(
                    &node.memo,
                    &node.state,
                    number as usize,
                    left.saturating_sub(rule().cost),
                ),
            });
        }
    }

    fn is_bushy(&self) -> bool {
        self.stepper.branching >= BUSHY
    }

    fn lower_bound(&self, node: &Self::State) -> u64 {
        self.estimator.bound(&node.memo)
    }

    #[inline(always)]
    fn lower_bound_after(&self, _: &Self::State, step: &Self::Step) -> u64 {
        self.estimator.bound_after(&step.change)
    }

    #[inline(always)]
    fn cost(&self, step: &Self::Step) -> u64 {
        self.stepper.rules[step.rule as usize].cost
    }

    #[inline(always)]
    fn is_goal(&self, node: &Self::State) -> bool {
        self.estimator.bound(&node.memo) == 0 && self.stepper.goal.holds(&node.state, &mut Vec::new())
    }

    #[inline(always)]
    fn undo(&self, node: &mut Self::State, (back, saved): Self::Undo) {
        let rule = &self.stepper.rules[node.last_rule as usize];
        match saved {
            Some(saved) => {
                rule.touched.iter().zip(&saved[..]).for_each(|(&place, &old)| node.state[place as usize] = old)
            }
            None => _ = rule.apply(&mut node.state),
        }
        self.estimator.apply(&mut node.memo, back.change);
        node.last_rule = back.rule;
    }
}

impl<E: Estimator> Guide for Stepping<'_, E> {
    fn score(&self, _: &Self::State, step: &Self::Step, _: &mut Self::Scratch) -> u32 {
        self.estimator.score(&step.change)
    }

    fn fingerprint(&self, node: &Self::State, step: &Self::Step) -> u64 {
        let mut state = SmallVec::<[u16; 64]>::from_slice(&node.state);
        self.stepper.rules[step.rule as usize].apply(&mut state);
        FxBuildHasher.hash_one(&state[..])
    }

    fn finish(&self, node: &Self::State, _: u64, _: &mut Self::Scratch) -> Option<Vec<Self::Step>> {
        self.is_goal(node).then(Vec::new)
    }

    fn patience(&self, _: usize) -> usize {
        PATIENCE * self.stepper.places
    }

    fn state_bytes(&self) -> usize {
        size_of::<Self::State>() + self.stepper.places * size_of::<u16>()
    }
}
