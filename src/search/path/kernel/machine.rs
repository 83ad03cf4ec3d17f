//! The moves of one cost in one direction, compiled.
//!
//! A case's guard is tested in up to three stages. Its tests of single places are in an index. What is cheap, or shared
//! by many cases, such as the height of each stack, is in one *screen* that is run once for each state. The rest is run
//! with the case's computed writes, only for the states that got that far.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Kernel;
use super::guards::GuardIndex;
use super::program::Program;
#[cfg(target_arch = "x86_64")]
use super::vector::Vector;
use crate::analysis::cases::{Case, Effect, Source};
use crate::ir::{ExprId, Exprs, PlaceId, Turn};

/// A condition is screened if its share of the instructions is no more than this, for each state that needs it.
const CHEAP_INSTRUCTIONS: f64 = 24.0;

pub struct Machine {
    pub guards: GuardIndex,
    pub screen: Program,
    pub rules: Vec<Rule>,
    #[cfg(target_arch = "x86_64")]
    pub vector: Option<Vector>,
}

/// One case.
pub struct Rule {
    pub turn: Turn,
    pub effect: Effect,
    /// The roots of the screen that must hold.
    pub screens: Box<[usize]>,
    /// Its first `conditions` roots must hold, and the others are the values of the computed writes.
    pub code: Program,
    pub conditions: usize,
}

impl Machine {
    pub fn new(kernel: &Kernel, exprs: &Exprs, mut cases: Vec<&Case>) -> Self {
        let rules = kernel.rules;
        cases.sort_by_cached_key(|case| GuardIndex::grouping(rules, &case.guard));
        let screened = worth_screening(exprs, &cases);
        let compile = |case: &&Case| {
            let conjuncts = exprs.conjuncts(case.guard.rest).into_iter();
            let (screens, mut roots): (Vec<_>, Vec<_>) =
                conjuncts.map(|part| screened.get_index_of(&part).ok_or(part)).partition_result();
            let conditions = roots.len();
            roots.extend(case.writes().iter().filter_map(|(_, source)| source.computed()));
            let code = Program::new(exprs, &roots);
            Rule { turn: case.turn.clone(), effect: case.effect.clone(), screens: screens.into(), code, conditions }
        };
        Self {
            guards: GuardIndex::new(rules, &cases.iter().map(|case| &case.guard).collect_vec()),
            rules: cases.iter().map(compile).collect(),
            screen: Program::new(exprs, &screened.iter().copied().collect_vec()),
            #[cfg(target_arch = "x86_64")]
            vector: Vector::new(kernel, &cases),
        }
    }

    /// About how many instructions are run for one neighbour.
    pub fn code_size(&self) -> usize {
        let own: usize = self.rules.iter().map(|rule| rule.code.len()).sum();
        (self.screen.len() / 4 + own) / self.rules.len().isqrt().max(1) / 4
    }
}

/// Calls `put` with each written place, and its new position. `computed` gives those of the computed writes, in order.
#[inline]
pub fn write(
    writes: &[(PlaceId, Source)],
    state: &[u16],
    mut computed: impl FnMut() -> u16,
    mut put: impl FnMut(usize, u16),
) {
    for (place, source) in writes {
        let position = match source {
            Source::Constant(position) => *position,
            Source::Copy(from) => state[*from as usize],
            Source::Mapped(from, table) => table[state[*from as usize] as usize],
            Source::Computed(_) => computed(),
        };
        put(*place as usize, position);
    }
}

fn worth_screening(exprs: &Exprs, cases: &[&Case]) -> IndexSet<ExprId, FxBuildHasher> {
    // For each condition: how often in one state it is needed.
    let mut demand: FxHashMap<ExprId, f64> = FxHashMap::default();
    for case in cases {
        let passing =
            |allowed: &[bool]| allowed.iter().filter(|&&allowed| allowed).count() as f64 / allowed.len() as f64;
        let odds: f64 = case.guard.tests.iter().map(|(_, allowed)| passing(allowed)).product();
        exprs.conjuncts(case.guard.rest).into_iter().for_each(|part| *demand.entry(part).or_default() += odds);
    }
    let cones = demand.keys().sorted().map(|&part| (part, exprs.reachable([part]))).collect_vec();
    let users = cones.iter().flat_map(|(_, cone)| cone).counts();
    let share = |cone: &[ExprId]| cone.iter().map(|node| 1.0 / users[node] as f64).sum::<f64>();
    let cheap = cones.iter().filter(|(part, cone)| share(cone) <= CHEAP_INSTRUCTIONS * demand[part]);
    cheap.map(|(part, _)| *part).collect()
}
