//! Makes the children of a position, each with a lower bound, unless the position is a dead end.
//!
//! A position's *key* is the cells of the tokens, and then that of the walker: the leader of its region, if walking is free.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::clusters::Clusters;
use super::corrals::{Corral, Scene};
use super::distances::{Distances, NOWHERE};
use super::flood::{Flood, hold};
use super::frozen::Thaw;
use super::runs::{Runs, possible};
use crate::analysis::bounds::Matcher;
use crate::analysis::pushing::{Cell, Floor, Push};

/// For the distances round frozen tokens.
const MOST_TABLE_BYTES: usize = 16 << 20;

/// How far a token goes between a position and its child.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Push,
    Run,
}

pub struct Child<'c> {
    pub key: &'c [Cell],
    pub cost: u64,
    pub bound: u64,
    pub regions: usize,
    pub from: Cell,
    pub to: Cell,
}

pub struct Expander {
    pub floor: Floor,
    step: Step,
    open: Arc<Distances>,
    walled: FxHashMap<Vec<Cell>, Arc<Distances>>,
    /// In the meter's units.
    work: u64,
    is_held: Vec<bool>,
    reach: Flood,
    surveyed: Flood,
    thaw: Thaw,
    corral: Corral,
    clusters: Clusters,
    runs: Runs,
    matcher: Matcher,
    sites: Vec<usize>,
    others: Vec<u64>,
    pushes: Vec<Push>,
    urgent: Vec<Push>,
    child: Vec<Cell>,
}

impl Expander {
    pub fn new(floor: Floor, step: Step) -> Self {
        Self {
            open: Arc::new(Distances::new(&floor, &[])),
            floor,
            step,
            walled: FxHashMap::default(),
            work: 0,
            is_held: Vec::new(),
            reach: Flood::default(),
            surveyed: Flood::default(),
            thaw: Thaw::default(),
            corral: Corral::default(),
            clusters: Clusters::default(),
            runs: Runs::default(),
            matcher: Matcher::default(),
            sites: Vec::new(),
            others: Vec::new(),
            pushes: Vec::new(),
            urgent: Vec::new(),
            child: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.walled.len() * self.open.bytes() + self.clusters.bytes()
    }

    /// The work since it was last asked.
    pub fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work) + std::mem::take(&mut self.clusters.floods) * self.floor.cells() as u64 / 2
    }

    /// `None` for a dead end.
    pub fn bound(&mut self, key: &[Cell]) -> Option<u64> {
        self.assess(key).map(|(_, bound)| bound)
    }

    pub fn expand(&mut self, key: &[Cell], mut visit: impl FnMut(Child<'_>)) {
        let Some((distances, _)) = self.assess(key) else { return };
        let Self { floor, is_held, reach, runs, matcher, sites, others, pushes, child, .. } = self;
        for pushes in pushes.chunk_by(|a, b| a.from == b.from) {
            let from = pushes[0].from;
            let token = key.iter().position(|&cell| cell == from).expect("a push moves a token");
            runs.begin(floor, is_held, pushes);
            if self.step == Step::Run {
                runs.extend(floor, is_held, |push| distances.allows(floor, push));
            }
            matcher.costs_without(token, |token, home| cost(floor, &distances, sites, token, home), others);
            for arrival in &runs.arrivals {
                let site = distances.site_after(floor, &arrival.push);
                let totals = floor.classes[token].clone().map(|home| distances.get(site, home) + others[home]);
                let Some(bound) = totals.min().filter(|&bound| bound < NOWHERE) else { continue };
                let to = arrival.push.to;
                key.clone_into(child);
                shift(floor, child, token, to, if floor.walk_cost == 0 { arrival.leader } else { arrival.push.end });
                let cost = arrival.cost + floor.walk_cost * reach.steps(arrival.push.stand);
                visit(Child { key: child, cost, bound, regions: runs.cuts.regions(floor, to), from, to });
            }
            self.work += (floor.cells() + key.len().pow(2) / 6 + runs.arrivals.len() * (16 + key.len() / 2)) as u64;
        }
    }

    /// Gives the distances that hold from here on, and the bound. Leaves the pushes that are worth trying.
    fn assess(&mut self, key: &[Cell]) -> Option<(Arc<Distances>, u64)> {
        let (&walker, tokens) = key.split_last().expect("a key has a walker");
        self.work += (2 * self.floor.cells() + tokens.len().pow(2)) as u64;
        let distances = self.distances(tokens, walker)?;
        let Self { floor, is_held, reach, matcher, sites, pushes, .. } = self;
        sites.clear();
        sites.extend(tokens.iter().map(|&token| distances.site(floor, token, walker)));
        let bound = matcher.least_cost(tokens.len(), |token, home| cost(floor, &distances, sites, token, home));
        if bound >= NOWHERE {
            return None;
        }
        hold(floor, tokens, is_held);
        reach.fill(floor, is_held, walker);
        pushes.clear();
        let all = tokens.iter().flat_map(|&token| possible(floor, is_held, token, |cell| reach.has(cell)));
        pushes.extend(all.filter(|push| distances.allows(floor, push)));
        self.narrow_by_corrals(&distances).then_some((distances, bound))
    }

    fn distances(&mut self, tokens: &[Cell], walker: Cell) -> Option<Arc<Distances>> {
        let frozen = self.thaw.frozen(&self.floor, &self.open, tokens, walker);
        if frozen.is_empty() {
            return Some(self.open.clone());
        } else if !frozen.iter().all(|&token| self.open.is_home(token)) {
            return None;
        } else if let Some(known) = self.walled.get(frozen) {
            return Some(known.clone());
        }
        if self.walled.len() * self.open.bytes() > MOST_TABLE_BYTES {
            self.walled.clear();
        }
        self.work += self.open.bytes() as u64 / 4;
        let distances = Arc::new(Distances::new(&self.floor, frozen));
        self.walled.insert(frozen.to_vec(), distances.clone());
        Some(distances)
    }

    /// False for a dead end.
    fn narrow_by_corrals(&mut self, distances: &Distances) -> bool {
        let Self { floor, is_held, reach, surveyed, corral, clusters, pushes, urgent, .. } = self;
        let scene = Scene { floor, distances, is_held, reach };
        surveyed.clear(floor);
        for cell in 0..floor.cells() as Cell {
            if is_held[cell as usize] || reach.has(cell) || surveyed.extend(floor, is_held, cell).is_empty() {
                continue;
            }
            corral.enclose(scene, cell);
            if clusters.is_dead(scene, &self.open, corral) {
                return false;
            }
            if corral.first_pushes(scene, urgent) {
                if urgent.is_empty() {
                    return false;
                } else if floor.walk_cost == 0 && urgent.len() < pushes.len() {
                    std::mem::swap(pushes, urgent);
                }
            }
        }
        true
    }
}

#[inline]
fn cost(floor: &Floor, distances: &Distances, sites: &[usize], token: usize, home: usize) -> u64 {
    if floor.classes[token].contains(&home) { distances.get(sites[token], home) } else { NOWHERE }
}

/// Moves a token and the walker in a key, and keeps it sorted.
#[inline]
pub fn shift(floor: &Floor, key: &mut [Cell], mut token: usize, to: Cell, walker: Cell) {
    let class = floor.classes[token].clone();
    while token > class.start && key[token - 1] > to {
        key[token] = key[token - 1];
        token -= 1;
    }
    while token + 1 < class.end && key[token + 1] < to {
        key[token] = key[token + 1];
        token += 1;
    }
    key[token] = to;
    key[key.len() - 1] = walker;
}

/// The key of the start, or with `is_anywhere` one for each region that the walker might be in.
pub fn roots(floor: &Floor, is_anywhere: bool) -> Vec<Vec<Cell>> {
    let mut is_held = Vec::new();
    hold(floor, &floor.tokens, &mut is_held);
    let mut flood = Flood::default();
    flood.clear(floor);
    let cells =
        (0..floor.cells() as Cell).filter(|&cell| !is_held[cell as usize] && (is_anywhere || cell == floor.walker));
    let leaders = cells.filter_map(|cell| flood.extend(floor, &is_held, cell).iter().copied().min());
    let walkers = leaders.map(|leader| if floor.walk_cost == 0 { leader } else { floor.walker });
    walkers.map(|walker| [&floor.tokens[..], &[walker]].concat()).collect()
}
