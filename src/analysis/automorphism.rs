//! Looks for the automorphisms of a coloured graph, by individualisation and refinement.
//!
//! *Refinement* splits the classes of vertices until those of one class have like numbers of like neighbours. On a path
//! a - b - c it parts the middle from the ends. One vertex of a class is then singled out, say a, and refinement goes on
//! until each vertex stands alone: a, c, b. Singling out c instead gives c, a, b by the same splits, so exchanging a and
//! c is a likely automorphism.
//!
//! Splits are compared by hashes, and the search has a budget. So it may miss some, and what it gives must be checked.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::UnionFind;
use super::group::Permutation;
use crate::limits::{Limits, Stop};

pub type Vertex = u32;

/// It may follow this many edges, and so many more for each that the graph has, up to the most.
const LEAST_BUDGET: usize = 1 << 22;
const BUDGET_FOR_AN_EDGE: usize = 16;
const MOST_BUDGET: usize = 1 << 25;
const SPLITTERS_BETWEEN_POLLS: usize = 1 << 12;
/// How many vertices are tried in place of one that the first descent singled out.
const TRIES: usize = 4;

#[derive(Default)]
pub struct Graph {
    colours: Vec<u64>,
    /// Each end of each edge: the vertex, its neighbour, and a hash of the edge's label and direction.
    ends: Vec<(Vertex, Vertex, u64)>,
}

/// The vertices in order of their classes. A class is named by where it begins.
#[derive(Clone)]
struct Partition {
    order: Vec<Vertex>,
    position: Vec<u32>,
    class: Vec<u32>,
    class_end: Vec<u32>,
    /// How many classes the points are in.
    point_classes: usize,
}

/// One step of the first descent.
struct Level {
    before: Partition,
    vertex: Vertex,
    splits: u64,
}

struct Search<'s> {
    /// Sorted by vertex, with where each vertex's begin.
    ends: Vec<(Vertex, u64)>,
    starts: Vec<usize>,
    signatures: Vec<u64>,
    is_waiting: Vec<bool>,
    points: usize,
    /// Where the first descent ended.
    leaf: Option<Partition>,
    work: usize,
    budget: usize,
    limits: &'s Limits,
}

impl Graph {
    pub fn size(&self) -> usize {
        self.colours.len() + self.ends.len()
    }

    pub fn vertex(&mut self, colour: impl std::hash::Hash) -> Vertex {
        self.colours.push(FxBuildHasher.hash_one(colour));
        self.colours.len() as Vertex - 1
    }

    pub fn edge(&mut self, from: Vertex, to: Vertex, label: impl std::hash::Hash) {
        let label = FxBuildHasher.hash_one(label);
        self.ends.push((from, to, scrambled(label)));
        self.ends.push((to, from, scrambled(!label)));
    }

    /// Likely generators of the group, as it acts on the first `points` vertices.
    pub fn automorphisms(mut self, points: usize, limits: &Limits) -> Result<Vec<Permutation>, Stop> {
        let vertices = self.colours.len();
        let budget = MOST_BUDGET.min(LEAST_BUDGET + BUDGET_FOR_AN_EDGE * self.ends.len());
        self.ends.sort_unstable_by_key(|end| end.0);
        let starts = (0..=vertices as Vertex).map(|vertex| self.ends.partition_point(|end| end.0 < vertex)).collect();
        let ends = self.ends.into_iter().map(|(_, neighbour, label)| (neighbour, label)).collect();
        let mut search = Search {
            ends,
            starts,
            signatures: vec![0; vertices],
            is_waiting: vec![false; vertices],
            points,
            leaf: None,
            work: 0,
            budget,
            limits,
        };
        // Colours are hashes, so a point might share one with another vertex.
        let colours = self.colours.iter().enumerate().map(|(vertex, &colour)| colour << 1 | u64::from(vertex < points));
        let (mut partition, classes) = Partition::by_colour(&colours.collect_vec());
        partition.point_classes = partition.class[..points].iter().unique().count();
        search.refine(&mut partition, classes)?;

        let mut levels = Vec::new();
        while let Some(vertex) = (0..points as Vertex).find(|&vertex| partition.classmates(vertex).len() > 1) {
            if search.work > budget {
                return Ok(Vec::new());
            }
            let before = partition.clone();
            let splits = search.single_out(&mut partition, vertex)?;
            levels.push(Level { before, vertex, splits });
        }
        search.leaf = Some(partition);
        let mut found = Vec::new();
        let mut orbits = UnionFind::new(points);
        for (depth, level) in levels.iter().enumerate().rev() {
            for &other in level.before.classmates(level.vertex).iter().sorted() {
                if search.work > budget || orbits.find(other) == orbits.find(level.vertex) {
                    continue;
                }
                let Some(images) = search.descend(&levels[depth..], &level.before, other, &mut Vec::new())? else {
                    continue;
                };
                images.iter().zip(0..).for_each(|(&image, point)| _ = orbits.union(point, image));
                found.push(images);
            }
        }
        Ok(found)
    }
}

impl Partition {
    fn by_colour(colours: &[u64]) -> (Self, Vec<u32>) {
        let order = (0..colours.len() as Vertex).sorted_by_key(|&vertex| colours[vertex as usize]).collect_vec();
        let blank = vec![0; order.len()];
        let mut partition =
            Self { order, position: blank.clone(), class: blank.clone(), class_end: blank, point_classes: 0 };
        let classes = partition.divide(0, colours.len() as u32, colours);
        (partition, classes)
    }

    fn members(&self, class: u32) -> &[Vertex] {
        &self.order[class as usize..self.class_end[class as usize] as usize]
    }

    fn classmates(&self, vertex: Vertex) -> &[Vertex] {
        self.members(self.class[vertex as usize])
    }

    /// Takes each point that stands alone to the one in its position there, if all the others can stay as they are.
    fn carrying_to(&self, other: &Self, points: usize) -> Option<Permutation> {
        let image = |point: Vertex| match self.classmates(point) {
            [_] => Some(other.order[self.position[point as usize] as usize]),
            _ => (self.class[point as usize] == other.class[point as usize]).then_some(point),
        };
        (0..points as Vertex).map(|point| image(point).filter(|&image| (image as usize) < points)).collect()
    }

    /// Makes a class of each run of equal keys in this stretch.
    fn divide(&mut self, begin: u32, end: u32, keys: &[u64]) -> Vec<u32> {
        let mut classes = Vec::new();
        let mut at = begin;
        for run in self.order[begin as usize..end as usize].chunk_by(|&a, &b| keys[a as usize] == keys[b as usize]) {
            let class = at;
            for &vertex in run {
                self.position[vertex as usize] = at;
                self.class[vertex as usize] = class;
                at += 1;
            }
            self.class_end[class as usize] = at;
            classes.push(class);
        }
        classes
    }

    /// Parts these members of one class from the rest, and from each other by their keys. Gives all the parts.
    fn split(&mut self, members: &[Vertex], keys: &[u64]) -> Vec<u32> {
        let class = self.class[members[0] as usize];
        let end = self.class_end[class as usize];
        let begin = end - members.len() as u32;
        for (&vertex, at) in members.iter().zip(begin..) {
            let from = self.position[vertex as usize];
            let displaced = self.order[at as usize];
            self.order.swap(from as usize, at as usize);
            self.position[displaced as usize] = from;
            self.position[vertex as usize] = at;
        }
        self.class_end[class as usize] = begin;
        let mut parts = self.divide(begin, end, keys);
        if begin > class {
            parts.insert(0, class);
        }
        parts
    }
}

impl Search<'_> {
    /// Follows the first descent from `partition`, but with `vertex` in place of the one that its first level singled out.
    fn descend(
        &mut self,
        levels: &[Level],
        partition: &Partition,
        vertex: Vertex,
        pairs: &mut Vec<(Vertex, Vertex)>,
    ) -> Result<Option<Permutation>, Stop> {
        let mut partition = partition.clone();
        if self.work > self.budget || self.single_out(&mut partition, vertex)? != levels[0].splits {
            return Ok(None);
        }
        let model = levels.get(1).map(|next| &next.before).or(self.leaf.as_ref()).expect("the first descent is over");
        let next = match (model.carrying_to(&partition, self.points), levels.get(1)) {
            (None, Some(next)) => next,
            (images, _) => return Ok(images),
        };
        pairs.push((levels[0].vertex, vertex));
        // Leaving a vertex alone, or else closing a cycle, gives the simplest automorphisms.
        let class = next.before.class[next.vertex as usize];
        let preimage = |image: &Vertex| pairs.iter().find(|pair| pair.1 == *image).map(|pair| pair.0);
        let preferred = std::iter::successors(Some(next.vertex), preimage).take(pairs.len() + 1);
        let preferred = preferred.filter(|&other| partition.class[other as usize] == class);
        let candidates = preferred.chain(partition.members(class).iter().copied()).unique().take(TRIES).collect_vec();
        for candidate in candidates {
            if let Some(images) = self.descend(&levels[1..], &partition, candidate, pairs)? {
                return Ok(Some(images));
            }
        }
        pairs.pop();
        Ok(None)
    }

    fn single_out(&mut self, partition: &mut Partition, vertex: Vertex) -> Result<u64, Stop> {
        self.work += partition.order.len() / 8;
        partition.point_classes += partition.split(&[vertex], &self.signatures).len() - 1;
        self.refine(partition, vec![partition.class[vertex as usize]])
    }

    /// Splits classes by their edges to the waiting ones, until none is left or each point stands alone. Gives a hash of the splits.
    fn refine(&mut self, partition: &mut Partition, waiting: Vec<u32>) -> Result<u64, Stop> {
        waiting.iter().for_each(|&class| self.is_waiting[class as usize] = true);
        let mut waiting = std::collections::VecDeque::from(waiting);
        let mut splits = 0;
        let mut touched = Vec::new();
        for round in 0usize.. {
            let Some(splitter) = waiting.pop_front() else { break };
            self.is_waiting[splitter as usize] = false;
            if partition.point_classes == self.points {
                continue;
            } else if round.is_multiple_of(SPLITTERS_BETWEEN_POLLS) {
                self.limits.check()?;
            }
            self.touch(partition, splitter, &mut touched);
            touched
                .sort_unstable_by_key(|&vertex| (partition.class[vertex as usize], self.signatures[vertex as usize]));
            let mut rest = &touched[..];
            while let Some(&first) = rest.first() {
                let class = partition.class[first as usize];
                let count = rest.iter().take_while(|&&vertex| partition.class[vertex as usize] == class).count();
                let members = rest.split_off(..count).expect("they were just counted");
                let signatures = [members[0], members[count - 1]].map(|vertex| self.signatures[vertex as usize]);
                splits = FxBuildHasher.hash_one((splits, class, count, signatures));
                if count == partition.members(class).len() && signatures[0] == signatures[1] {
                    continue;
                }
                let parts = partition.split(members, &self.signatures);
                partition.point_classes += if (first as usize) < self.points { parts.len() - 1 } else { 0 };
                // What the largest part would split, the others and the whole class already do.
                let largest = parts.iter().copied().max_by_key(|&part| partition.members(part).len());
                let spared = if self.is_waiting[class as usize] { Some(class) } else { largest };
                for part in parts.into_iter().filter(|&part| Some(part) != spared) {
                    self.is_waiting[part as usize] = true;
                    waiting.push_back(part);
                }
            }
            touched.drain(..).for_each(|vertex| self.signatures[vertex as usize] = 0);
        }
        Ok(splits)
    }

    /// Gives each neighbour of a class a signature of its edges to it, which is never 0.
    fn touch(&mut self, partition: &Partition, class: u32, touched: &mut Vec<Vertex>) {
        for &vertex in partition.members(class) {
            let ends = &self.ends[self.starts[vertex as usize]..self.starts[vertex as usize + 1]];
            self.work += 1 + ends.len();
            for &(neighbour, label) in ends {
                let signature = &mut self.signatures[neighbour as usize];
                if *signature == 0 {
                    if partition.classmates(neighbour).len() == 1 {
                        continue;
                    }
                    *signature = 1;
                    touched.push(neighbour);
                }
                *signature = signature.wrapping_add(label << 1);
            }
        }
    }
}

/// So that sums of labels seldom agree by chance.
fn scrambled(label: u64) -> u64 {
    fastrand::Rng::with_seed(label).u64(..)
}
