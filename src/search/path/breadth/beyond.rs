//! Searches past the edge of the forward table without storing more: depth first, a batch of states at a time, under
//! a bound on the cost, until the backward table or a goal is met.

use hashbrown::HashSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::route::parent_among;
use super::side::{Batch, Side, Target};
use crate::limits::{Limits, Stop};
use crate::search::parallel;
use crate::search::path::kernel::{Direction, Kernel, Key, Scratch};

/// States that are expanded together, and so are rid of repeats together.
const GROUP: usize = 256;
/// Batches between two looks at the best so far. It is fixed, so that threads do not change the result.
const BATCHES_AT_ONCE: usize = 64;
const DEEPEST: usize = 1000;

pub struct Beyond<'s, 'a> {
    pub kernel: &'s Kernel<'a>,
    pub front: &'s Side,
    pub target: Target<'s>,
    /// A state that the target does not know is at least this far from the goal.
    pub floor: u64,
    /// No solution is cheaper. States that cannot be on one of this cost are not expanded.
    pub bound: u64,
    pub limits: &'s Limits,
}

/// Chains of keys start in the forward table.
#[derive(Default)]
pub struct Findings {
    /// The cheapest way to a state that the target knows, and the cost of the whole solution.
    pub best: Option<(u64, Vec<Key>)>,
    /// The least that a solution through a state which was not expanded could cost.
    pub cut: Option<u64>,
    /// A way to a state from which a move faults.
    pub fault: Option<Vec<Key>>,
    pub nodes: u64,
}

#[derive(Default)]
struct Descent<'s, 'a> {
    scratch: Scratch<'a>,
    /// The groups that the current one came from, with the class of moves that was applied to each.
    ancestors: Vec<(std::borrow::Cow<'s, [u32]>, usize)>,
    /// States that are waiting or being expanded at no greater cost.
    held: HashSet<Key, FxBuildHasher>,
    findings: Findings,
}

impl<'s, 'a> Beyond<'s, 'a> {
    pub fn search(&self) -> Result<Findings, Stop> {
        let mut all = Findings::default();
        for batches in &self.front.unexpanded(self.kernel).chunks(BATCHES_AT_ONCE) {
            let search = |(cost, batch): (u64, Batch)| {
                let mut descent = Descent::default();
                descent.ancestors.push((self.front.keys(batch.run).into(), batch.class));
                self.descend(cost, &mut descent).map(|()| descent.findings)
            };
            for findings in parallel::map(self.limits, batches, search) {
                let findings = findings?;
                all.nodes += findings.nodes;
                all.best = all.best.into_iter().chain(findings.best).min_by_key(|best| best.0);
                all.cut = all.cut.into_iter().chain(findings.cut).min();
                all.fault = all.fault.or(findings.fault);
            }
            if self.is_final(&all) {
                break;
            }
        }
        Ok(all)
    }

    fn is_final(&self, findings: &Findings) -> bool {
        findings.fault.is_some() || findings.best.as_ref().is_some_and(|best| best.0 <= self.bound)
    }

    /// Expands the last of the ancestors, whose neighbours cost `cost`.
    fn descend(&self, cost: u64, descent: &mut Descent<'s, 'a>) -> Result<(), Stop> {
        self.limits.check()?;
        if descent.ancestors.len() > DEEPEST {
            return Err(Stop::Memory);
        }
        let words = self.kernel.layout.words;
        let (keys, class) = descent.ancestors.last().expect("there is a group to expand");
        let (mut made, mut waiting) = (Vec::new(), Vec::new());
        if let Some(number) = self.kernel.expand(Direction::Forward, *class, keys, &mut descent.scratch, &mut made) {
            let key = Key::from_slice(&keys[number * words..][..words]);
            descent.findings.fault = Some(self.chain(key, descent.ancestors.len() - 1, descent));
            return Ok(());
        }
        descent.findings.nodes += (made.len() / words) as u64;
        let least = cost.saturating_add(self.floor);
        for key in made.chunks_exact(words) {
            if let Some(rest) = self.target.cost_from(self.kernel, key, &mut descent.scratch) {
                let total = cost.saturating_add(rest);
                if descent.findings.best.as_ref().is_none_or(|best| total < best.0) {
                    descent.findings.best = Some((total, self.chain(key.into(), descent.ancestors.len(), descent)));
                }
            } else if descent.findings.cut.is_some_and(|cut| cut <= least) || self.front.contains(key) {
            } else if least <= self.bound && descent.held.insert(key.into()) {
                waiting.extend_from_slice(key);
            } else if least > self.bound && !descent.held.contains(key) {
                descent.findings.cut = Some(least);
            }
        }
        for (group, (class, step)) in
            waiting.chunks(GROUP * words).cartesian_product(self.kernel.costs.iter().enumerate())
        {
            if self.is_final(&descent.findings) {
                break;
            }
            descent.ancestors.push((group.to_vec().into(), class));
            self.descend(cost.saturating_add(*step), descent)?;
            descent.ancestors.pop();
        }
        waiting.chunks_exact(words).for_each(|key| _ = descent.held.remove(key));
        Ok(())
    }

    /// The way to a key that was made from the first `depth` ancestors.
    fn chain(&self, key: Key, depth: usize, descent: &mut Descent<'s, 'a>) -> Vec<Key> {
        let mut chain = vec![key];
        for (keys, class) in descent.ancestors[..depth].iter().rev() {
            let parent = parent_among(self.kernel, *class, keys, &chain[chain.len() - 1], &mut descent.scratch);
            chain.push(parent.expect("it was made from this group"));
        }
        chain.reverse();
        chain
    }
}
