//! Some of the cases of the moves, in one direction, compiled.
//!
//! A case whose tests of single places say much is found through an index of those, and one that pins a large place through
//! that place's value. The others are *screened*: one piece of
//! code tests all their guards in every state, and so works out only once what they share, such as the height of each stack.
//! What is too dear for that is run with the case's computed writes, only for the states that got that far.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Kernel;
use super::columns::{self, Code};
use super::edit::Edit;
use super::guards::GuardIndex;
use super::pins::{Pin, Pins};
#[cfg(target_arch = "x86_64")]
use super::vector::Vector;
use crate::analysis::cases::{Case, Guard};
use crate::ir::{ExprId, Exprs, PlaceId};

/// A case that is not plain is screened if at least this share of the states pass its tests.
const SCREENED_ODDS: f64 = 1.0 / 64.0;
/// A condition is screened if its share of the expressions is no more than this, for each state that needs it.
const CHEAP_EXPRESSIONS: f64 = 256.0;
/// Once conditions of this many expressions in all have been weighed, the rest are left to their cases.
const MOST_WEIGHED: usize = 1 << 21;

pub struct Machine {
    pub rules: Vec<Rule>,
    pub source: Arc<columns::Source>,
    pub guards: GuardIndex,
    /// The rule for each guard of the index, and for each condition of the screen.
    pub indexed: Vec<u32>,
    pub screened: Vec<u32>,
    pub screen: Code,
    /// For each place that is pinned, the rules for each of its values. Their tests of single places are still to be made.
    pub pinned: BTreeMap<PlaceId, FxHashMap<u16, Vec<u32>>>,
    #[cfg(target_arch = "x86_64")]
    pub vector: Option<Vector>,
}

pub struct Rule {
    pub case: Case,
    pub class: usize,
    pub edit: Edit,
    /// Its one condition is what is left of the guard.
    pub code: Option<Code>,
}

/// How a case is to be tested.
pub struct Staged<'s> {
    pub case: &'s Case,
    entry: Entry,
    rest: ExprId,
}

enum Entry {
    Index,
    Screen(ExprId),
    Pin(PlaceId, Vec<u16>),
}

impl Machine {
    pub fn new(kernel: &Kernel, source: &Arc<columns::Source>, mut cases: Vec<&Staged<'_>>) -> Self {
        let rules = kernel.rules;
        cases.sort_by_cached_key(|staged| GuardIndex::grouping(rules, &staged.case.guard));
        let compile = |&&Staged { case, rest, .. }: &&Staged| {
            let computed =
                case.writes().iter().filter_map(|(place, source)| Some((*place, source.computed()?))).collect_vec();
            Rule {
                case: case.clone(),
                class: kernel.costs.partition_point(|&cost| cost < kernel.cost(case.turn.action)),
                edit: Edit::new(&source.layout, case.writes()),
                code: (rest != ExprId::TRUE || !computed.is_empty()).then(|| Code::new(source, &[rest], &computed)),
            }
        };
        let mut indexed = Vec::new();
        let mut screens = Vec::new();
        let mut pinned: BTreeMap<PlaceId, FxHashMap<u16, Vec<u32>>> = BTreeMap::new();
        for (staged, rule) in cases.iter().zip(0..) {
            match &staged.entry {
                Entry::Index => indexed.push(rule),
                Entry::Screen(condition) => screens.push((rule, *condition)),
                Entry::Pin(place, positions) => {
                    let rules = pinned.entry(*place).or_default();
                    positions.iter().for_each(|&position| rules.entry(position).or_default().push(rule));
                }
            }
        }
        let (screened, conditions): (Vec<u32>, Vec<ExprId>) = screens.into_iter().unzip();
        Self {
            rules: cases.iter().map(compile).collect(),
            source: source.clone(),
            guards: GuardIndex::new(rules, &indexed.iter().map(|&rule| &cases[rule as usize].case.guard).collect_vec()),
            screen: Code::new(source, &conditions, &[]),
            pinned,
            indexed,
            screened,
            #[cfg(target_arch = "x86_64")]
            vector: Vector::new(kernel, &cases.iter().map(|staged| staged.case).collect_vec()),
        }
    }

    /// The rules that pin a place to the value that it has, and whose tests pass.
    pub fn pinned_rules(&self, position: impl Fn(PlaceId) -> u16 + Copy) -> impl Iterator<Item = u32> {
        let rules =
            self.pinned.iter().filter_map(move |(&place, rules)| rules.get(&position(place))).flatten().copied();
        rules.filter(move |&rule| {
            self.rules[rule as usize].case.guard.tests.iter().all(|(place, allowed)| allowed[position(*place) as usize])
        })
    }

    /// The mean over its rules.
    pub fn mean(&self, measure: impl Fn(&Rule) -> u64) -> u64 {
        self.rules.iter().map(measure).sum::<u64>() / self.rules.len().max(1) as u64
    }
}

pub fn stage<'s>(exprs: &mut Exprs, cases: &'s [Case]) -> Vec<Staged<'s>> {
    let is_screened = |case: &Case| case.guard.rest != ExprId::TRUE && odds(&case.guard) >= SCREENED_ODDS;
    let mut pins = Pins::default();
    let pins = cases.iter().map(|case| pins.pin(exprs, case.guard.rest)).collect_vec();
    let unpinned = cases.iter().zip(&pins).filter(|(_, pin)| pin.is_none()).map(|(case, _)| case);
    let cheap = cheap_conditions(exprs, unpinned.filter(|case| is_screened(case)));
    let stage = |(case, pin): (&'s Case, Option<Pin>)| {
        if let Some(Pin { place, positions, rest }) = pin {
            return Staged { case, entry: Entry::Pin(place, positions), rest: exprs.and(rest) };
        }
        let (early, late): (Vec<_>, Vec<_>) =
            exprs.conjuncts(case.guard.rest).into_iter().partition(|part| cheap.contains(part));
        if !is_screened(case) || early.is_empty() {
            return Staged { case, entry: Entry::Index, rest: case.guard.rest };
        }
        let screen = Guard { tests: case.guard.tests.clone(), rest: exprs.and(early) }.condition(exprs);
        Staged { case, entry: Entry::Screen(screen), rest: exprs.and(late) }
    };
    cases.iter().zip(pins).map(stage).collect()
}

/// The share of all states that pass its tests of single places.
fn odds(guard: &Guard) -> f64 {
    let passing = |allowed: &[bool]| allowed.iter().filter(|&&allowed| allowed).count() as f64 / allowed.len() as f64;
    guard.tests.iter().map(|(_, allowed)| passing(allowed)).product()
}

fn cheap_conditions<'c>(exprs: &Exprs, cases: impl Iterator<Item = &'c Case>) -> FxHashSet<ExprId> {
    // For each condition: how often in one state it is needed.
    let mut demand: FxHashMap<ExprId, f64> = FxHashMap::default();
    for case in cases {
        exprs
            .conjuncts(case.guard.rest)
            .into_iter()
            .for_each(|part| *demand.entry(part).or_default() += odds(&case.guard));
    }
    let mut weighed = 0;
    let cones = demand.keys().sorted().map(|&part| (part, exprs.reachable([part])));
    let cones = cones.take_while_inclusive(|(_, cone)| {
        weighed += cone.len();
        weighed < MOST_WEIGHED
    });
    let cones = cones.collect_vec();
    let mut users = vec![0u32; exprs.len()];
    cones.iter().flat_map(|(_, cone)| cone).for_each(|node| users[node.0 as usize] += 1);
    let share = |cone: &[ExprId]| cone.iter().map(|node| 1.0 / f64::from(users[node.0 as usize])).sum::<f64>();
    cones.iter().filter(|(part, cone)| share(cone) <= CHEAP_EXPRESSIONS * demand[part]).map(|(part, _)| *part).collect()
}
