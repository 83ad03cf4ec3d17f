//! Dead ends of a few tokens: the projection on those round a corral is searched on demand, and the answer is kept.
//!
//! A token that leaves the surroundings is forgotten, which only makes the rest easier.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::corrals::{Corral, Scene};
use super::distances::Distances;
use super::flood::{Flood, hold};
use super::runs::possible;
use crate::analysis::pushing::{Cell, Floor};

const MOST_TOKENS: usize = 10;
const MOST_POSITIONS: usize = 128;
const MOST_VERDICTS: usize = 1 << 18;

/// Sorted tokens, and then the walker.
type Cluster = SmallVec<[Cell; MOST_TOKENS + 2]>;

#[derive(Default)]
pub struct Clusters {
    /// How many floods it has made.
    pub floods: u64,
    is_dead: FxHashMap<Cluster, bool>,
    seen: FxHashSet<Cluster>,
    is_held: Vec<bool>,
    is_near: Vec<bool>,
    flood: Flood,
}

impl Clusters {
    pub fn bytes(&self) -> usize {
        self.is_dead.capacity() * size_of::<(Cluster, bool)>()
    }

    /// `distances` must have no walls but the floor's.
    pub fn is_dead(&mut self, scene: Scene<'_>, distances: &Distances, corral: &Corral) -> bool {
        let floor = scene.floor;
        let mut cluster: Cluster = corral.fence.iter().copied().take(MOST_TOKENS).collect();
        for &beside in corral.fence.iter().flat_map(|&token| &floor.neighbours[token as usize]) {
            if cluster.len() < MOST_TOKENS && scene.is_held[beside as usize] && !cluster.contains(&beside) {
                cluster.push(beside);
            }
        }
        cluster.push(scene.reach.cells[0]);
        self.settle(floor, &mut cluster);
        if let Some(&known) = self.is_dead.get(&cluster) {
            return known;
        }
        hold(floor, &corral.inside.cells, &mut self.is_near);
        for &token in &cluster[..cluster.len() - 1] {
            floor.neighbours[token as usize]
                .iter()
                .chain([&token])
                .for_each(|&cell| self.is_near[cell as usize] = true);
        }
        if self.is_dead.len() >= MOST_VERDICTS {
            self.is_dead.clear();
        }
        let is_dead = self.search(floor, distances, cluster.clone());
        self.is_dead.insert(cluster, is_dead);
        is_dead
    }

    /// Floods the floor for a cluster, and puts that in its canonical form.
    fn settle(&mut self, floor: &Floor, cluster: &mut Cluster) {
        let (walker, tokens) = cluster.split_last_mut().expect("it has a walker");
        tokens.sort_unstable();
        hold(floor, tokens, &mut self.is_held);
        self.flood.fill(floor, &self.is_held, *walker);
        self.floods += 1;
        *walker = self.flood.leader();
    }

    fn search(&mut self, floor: &Floor, distances: &Distances, first: Cluster) -> bool {
        self.seen.clear();
        let mut waiting = vec![first];
        while let Some(mut cluster) = waiting.pop() {
            self.settle(floor, &mut cluster);
            let tokens = &cluster[..cluster.len() - 1];
            if tokens.iter().all(|&token| distances.is_home(token)) || self.seen.len() > MOST_POSITIONS {
                return false;
            } else if self.is_dead.get(&cluster) == Some(&true) || !self.seen.insert(cluster.clone()) {
                continue;
            }
            let siblings = waiting.len();
            for (number, &token) in tokens.iter().enumerate() {
                for push in possible(floor, &self.is_held, token, |cell| self.flood.has(cell)) {
                    if distances.allows(floor, &push) {
                        let mut next = cluster.clone();
                        next[tokens.len()] = push.end;
                        next[number] = push.to;
                        if self.is_near[push.to as usize] {
                            waiting.insert(siblings, next);
                        } else {
                            next.remove(number);
                            waiting.push(next);
                        }
                    }
                }
            }
        }
        true
    }
}
