//! The tree of what lies past the edge of the forward table. It is searched without storing more: depth first, a group
//! of states at a time, until the backward table or a goal is met.

use std::borrow::Cow;

use hashbrown::HashSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::Breadth;
use super::route::{self, parent_among};
use super::side::Batch;
use crate::ir::Turn;
use crate::search::digest;
use crate::search::engine::{End, Meter};
use crate::search::path::deepening::{Findings, Tree, Version};
use crate::search::path::kernel::{Direction, Key, Scratch};

/// States that are expanded together, and so are rid of repeats together.
const GROUP: usize = 256;
const DEEPEST: usize = 1000;

pub struct Frontier<'s, 'a> {
    search: &'s Breadth<'a>,
    /// A state that the target does not know is at least this far from the goal.
    floor: u64,
}

struct Descent<'s, 'a> {
    frontier: &'s Frontier<'s, 'a>,
    /// States that cannot be on a solution of this cost are not expanded.
    bound: u64,
    scratch: Scratch<'a>,
    /// The groups that the current one came from, with the class of moves that was applied to each.
    ancestors: Vec<(Cow<'s, [u32]>, usize)>,
    /// States that are waiting or being expanded at no greater cost.
    held: HashSet<Key, FxBuildHasher>,
    findings: Findings<Vec<Key>>,
}

impl<'s, 'a> Frontier<'s, 'a> {
    pub fn new(search: &'s Breadth<'a>) -> Self {
        let floor = match &search.back {
            Some(back) => back.horizon().unwrap_or(u64::MAX),
            None => search.kernel.costs.first().copied().unwrap_or(0),
        };
        Self { search, floor }
    }
}

impl Tree for Frontier<'_, '_> {
    /// With the cost that its neighbours have.
    type Task = (u64, Batch);
    /// Keys that lead from the forward table to the target.
    type Route = Vec<Key>;

    fn version(&self) -> Version {
        let Breadth { front, back, kernel, .. } = self.search;
        let order = kernel.canonical.order().try_into().unwrap_or(u64::MAX);
        [front.expanded, digest::hash([back.as_ref().map_or(0, |back| 1 + back.expanded), order])]
    }

    fn digest(&self, &(cost, batch): &Self::Task) -> u64 {
        digest::hash([cost, batch.class as u64, digest::hash(self.search.front.keys(batch.run).iter().copied())])
    }

    fn tasks(&self, _: u64, _: &mut Meter<'_>) -> Vec<Self::Task> {
        self.search.front.unexpanded(&self.search.kernel).collect()
    }

    fn search(
        &self,
        &(cost, batch): &Self::Task,
        bound: u64,
        meter: &mut Meter<'_>,
    ) -> Result<Findings<Vec<Key>>, End> {
        let mut descent = Descent {
            frontier: self,
            bound,
            scratch: Scratch::default(),
            ancestors: vec![(self.search.front.keys(batch.run).into(), batch.class)],
            held: HashSet::default(),
            findings: Findings { best: None, cut: None },
        };
        descent.descend(cost, meter)?;
        Ok(descent.findings)
    }

    fn turns(&self, bridge: Vec<Key>) -> Result<Vec<Turn>, End> {
        Ok(self.search.solution(&bridge)?)
    }
}

impl Descent<'_, '_> {
    /// Expands the last of the ancestors, whose neighbours cost `cost`.
    fn descend(&mut self, cost: u64, meter: &mut Meter<'_>) -> Result<(), End> {
        if self.ancestors.len() > DEEPEST {
            return Err(End::OutOfRoom);
        }
        let kernel = &self.frontier.search.kernel;
        let words = kernel.layout.words;
        let neighbours = self.expand(meter)?;
        let waiting = self.sift(&neighbours, cost);
        let groups = waiting.chunks(GROUP * words);
        for (group, (class, step)) in groups.cartesian_product(kernel.costs.iter().enumerate()) {
            if self.findings.best.as_ref().is_some_and(|(cost, _)| *cost <= self.bound) {
                break;
            }
            self.ancestors.push((group.to_vec().into(), class));
            self.descend(cost.saturating_add(*step), meter)?;
            self.ancestors.pop();
        }
        waiting.chunks_exact(words).for_each(|key| _ = self.held.remove(key));
        Ok(())
    }

    fn expand(&mut self, meter: &mut Meter<'_>) -> Result<Vec<u32>, End> {
        let search = self.frontier.search;
        let kernel = &search.kernel;
        let words = kernel.layout.words;
        let (keys, class) = self.ancestors.last().expect("there is a group to expand");
        let mut neighbours = Vec::new();
        if let Some(number) = kernel.expand(Direction::Forward, *class, keys, &mut self.scratch, &mut neighbours) {
            let faulty = Key::from_slice(&keys[number * words..][..words]);
            let chain = search.lead_in(&self.chain(faulty, self.ancestors.len() - 1))?;
            return Err(route::fault(kernel, &search.start, &chain, meter.limits).into());
        }
        let made = (neighbours.len() / words) as u64;
        meter.spend(made, kernel.work((keys.len() / words) as u64, made.max(1)))?;
        Ok(neighbours)
    }

    /// Notes the neighbours that meet the target or must be cut, and gives those that are to be expanded.
    fn sift(&mut self, neighbours: &[u32], cost: u64) -> Vec<u32> {
        let search = self.frontier.search;
        let least = cost.saturating_add(self.frontier.floor);
        let mut waiting = Vec::new();
        for key in neighbours.chunks_exact(search.kernel.layout.words) {
            if let Some(rest) = search.target().cost_from(&search.kernel, key, &mut self.scratch) {
                let total = cost.saturating_add(rest);
                if self.findings.best.as_ref().is_none_or(|(known, _)| total < *known) {
                    self.findings.best = Some((total, self.chain(key.into(), self.ancestors.len())));
                }
                continue;
            }
            if self.findings.cut.is_some_and(|cut| cut <= least) || search.front.contains(key) {
                continue;
            }
            if least <= self.bound && self.held.insert(key.into()) {
                waiting.extend_from_slice(key);
            } else if least > self.bound && !self.held.contains(key) {
                self.findings.cut = Some(least);
            }
        }
        waiting
    }

    /// The way to a key that was made from the first `depth` ancestors.
    fn chain(&mut self, key: Key, depth: usize) -> Vec<Key> {
        let kernel = &self.frontier.search.kernel;
        let mut chain = vec![key];
        for (keys, class) in self.ancestors[..depth].iter().rev() {
            let parent = parent_among(kernel, *class, keys, &chain[chain.len() - 1], &mut self.scratch);
            chain.push(parent.expect("it was made from this group"));
        }
        chain.reverse();
        chain
    }
}
