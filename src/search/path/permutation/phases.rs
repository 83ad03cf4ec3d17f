//! Solves in phases, down a chain of subgroups. Each phase is a bidirectional search among the cosets of the next
//! subgroup, using only the generators of its own, so it keeps all that the earlier phases achieved.
//!
//! A coset is named by its least element, which the subgroup's chain of stabilisers finds one base point at a time.

use std::hash::BuildHasher;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::sequences::Word;
use super::subgroups::{self, Generator};
use crate::analysis::group::{Group, Permutation};
use crate::limits::{Limits, Stop};
use crate::search::parallel;

/// The greatest index of one subgroup in the last. A phase visits a few times its square root.
const WIDEST: f64 = 2e11;
const MOST_COSETS: usize = 12 << 20;
const SHARE: usize = 512;
const ROOT: u32 = u32::MAX;

pub struct Phases(Vec<Phase>);

struct Phase {
    generators: Vec<Generator>,
    /// For each generator, whether each other may follow it.
    follows: Vec<Vec<bool>>,
    levels: Vec<Level>,
}

/// One base point of the next subgroup.
struct Level {
    orbit: Vec<u8>,
    /// For each point of the orbit, an element that takes the base point there, as the points it moves and where to.
    transversal: Vec<Vec<(u8, u8)>>,
}

/// One direction of a phase's search.
struct Side {
    maps: Vec<[u8; 256]>,
    /// For each coset, the one before it and the generator between them.
    arrivals: Vec<(u32, u16)>,
    index: HashMap<u64, u32, FxBuildHasher>,
    /// An element of each coset of the last layer, end to end.
    frontier: Vec<u8>,
    backward: bool,
}

impl Phases {
    pub fn plan(whole: &Group, moves: &[Permutation], costs: &[u64], limits: &Limits) -> Result<Option<Self>, Stop> {
        if whole.degree() > 256 {
            return Ok(None);
        }
        let widest = WIDEST.min((limits.memory as f64 / (16.0 * (whole.degree() as f64 + 64.0))).powi(2));
        let chain = subgroups::chain(whole, moves, costs, widest, limits)?;
        let phase = |(above, below): (&subgroups::Subgroup, &subgroups::Subgroup)| {
            Phase::new(above.generators.clone(), &below.group)
        };
        Ok(chain.map(|chain| Self(chain.iter().tuple_windows().map(phase).collect())))
    }

    /// A word with this effect.
    pub fn spell(&self, effect: &Permutation, nodes: &mut u64, limits: &Limits) -> Result<Option<Word>, Stop> {
        let (mut left, mut word) = (effect.inverse(), Word::new());
        for phase in &self.0 {
            let Some(route) = phase.search(&left, nodes, limits)? else { return Ok(None) };
            for generator in route.into_iter().map(|number| &phase.generators[number as usize]) {
                left.follow_with(&generator.effect);
                word.extend(&generator.word);
            }
        }
        // Cosets are compared by their hashes, so this could fail, if hardly ever.
        Ok(left.is_identity().then_some(word))
    }
}

impl Phase {
    fn new(generators: Vec<Generator>, below: &Group) -> Self {
        let effects = generators.iter().map(|generator| &generator.effect).collect_vec();
        let may_follow = |first: usize, second: usize| {
            let both = effects[first].then(effects[second]);
            !both.is_identity() && !effects.contains(&&both)
        };
        let follows = (0..effects.len())
            .map(|first| (0..effects.len()).map(|second| may_follow(first, second)).collect())
            .collect();
        let levels = below.levels().iter().filter(|level| level.orbit().len() > 1).map(|level| {
            let moved = |back: &Permutation| {
                back.iter()
                    .zip(0..)
                    .filter(|(image, point)| *image != point)
                    .map(|(&image, point)| (image as u8, point as u8))
                    .collect()
            };
            Level {
                orbit: level.orbit().iter().map(|&point| point as u8).collect(),
                transversal: level.returns().iter().map(moved).collect(),
            }
        });
        Self { follows, levels: levels.collect(), generators }
    }

    /// The generators that take `element` into the next subgroup.
    fn search(&self, element: &Permutation, nodes: &mut u64, limits: &Limits) -> Result<Option<Vec<u16>>, Stop> {
        let degree = element.len();
        let mut sides = [self.side(element, false), self.side(&Permutation::identity(degree), true)];
        if sides[0].index.keys().eq(sides[1].index.keys()) {
            return Ok(Some(Vec::new()));
        }
        while sides.iter().all(|side| !side.frontier.is_empty() && side.arrivals.len() < MOST_COSETS) {
            sides.sort_by_key(|side| side.frontier.len());
            let [side, other] = &mut sides;
            let frontier = std::mem::take(&mut side.frontier);
            let first = side.arrivals.len() - frontier.len() / degree;
            for (elements, first) in frontier.chunks(16 * SHARE * degree).zip((first..).step_by(16 * SHARE)) {
                limits.check()?;
                let shares = elements.chunks(SHARE * degree).zip((first..).step_by(SHARE));
                let shares =
                    parallel::map(limits, shares, |(elements, first)| self.neighbours(side, elements, degree, first));
                for (name, parent, generator) in shares.into_iter().flatten() {
                    *nodes += 1;
                    let Entry::Vacant(entry) = side.index.entry(name) else { continue };
                    let coset = *entry.insert(side.arrivals.len() as u32);
                    side.arrivals.push((parent, generator));
                    if let Some(&met) = other.index.get(&name) {
                        let (here, there) = (side.trail(coset), other.trail(met));
                        let (forward, backward) = if side.backward { (there, here) } else { (here, there) };
                        return Ok(Some(forward.into_iter().rev().chain(backward).collect()));
                    }
                    let before = &elements[(parent as usize - first) * degree..][..degree];
                    side.frontier.extend(before.iter().map(|&point| side.maps[generator as usize][point as usize]));
                }
            }
        }
        Ok(None)
    }

    fn side(&self, root: &Permutation, backward: bool) -> Side {
        let bytes =
            |element: &Permutation| std::array::from_fn(|point| element.get(point).map_or(0, |&image| image as u8));
        let map =
            |Generator { effect, .. }: &Generator| if backward { bytes(&effect.inverse()) } else { bytes(effect) };
        Side {
            maps: self.generators.iter().map(map).collect(),
            arrivals: vec![(ROOT, 0)],
            index: HashMap::from_iter([(self.name(&mut bytes(root), root.len()), 0)]),
            frontier: root.iter().map(|&image| image as u8).collect(),
            backward,
        }
    }

    /// The name, parent and generator of each coset that lies next to one of these.
    fn neighbours(&self, side: &Side, elements: &[u8], degree: usize, first: usize) -> Vec<(u64, u32, u16)> {
        let (mut found, mut next) = (Vec::new(), [0; 256]);
        for (element, parent) in elements.chunks(degree).zip(first..) {
            let (before, last) = side.arrivals[parent];
            for (generator, map) in side.maps.iter().enumerate() {
                let (one, two) = if side.backward { (generator, last as usize) } else { (last as usize, generator) };
                if before == ROOT || self.follows[one][two] {
                    next.iter_mut().zip(element).for_each(|(image, &point)| *image = map[point as usize]);
                    found.push((self.name(&mut next, degree), parent as u32, generator as u16));
                }
            }
        }
        found
    }

    /// Turns an element into the least of its coset, and hashes that.
    fn name(&self, element: &mut [u8; 256], degree: usize) -> u64 {
        let mut images = [0; 256];
        for level in &self.levels {
            let ranked = level.orbit.iter().zip(0..).map(|(&point, at)| u32::from(element[point as usize]) << 8 | at);
            let changes = &level.transversal[ranked.min().unwrap_or(0) as u8 as usize];
            images.iter_mut().zip(changes).for_each(|(image, change)| *image = element[change.1 as usize]);
            images.iter().zip(changes).for_each(|(&image, change)| element[change.0 as usize] = image);
        }
        FxBuildHasher.hash_one(&element[..degree])
    }
}

impl Side {
    /// The generators between a coset and the root, nearest first.
    fn trail(&self, coset: u32) -> Vec<u16> {
        let arrivals = std::iter::successors(Some(self.arrivals[coset as usize]), |arrival| {
            self.arrivals.get(arrival.0 as usize).copied()
        });
        arrivals.filter(|arrival| arrival.0 != ROOT).map(|arrival| arrival.1).collect()
    }
}
