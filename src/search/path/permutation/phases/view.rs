//! What one phase sees of a position: a few *marks*, which are all home just when the phase may be over.
//!
//! A mark is a set of points that travels with the pieces, and the next subgroup only exchanges marks of one kind. For the
//! first phase of a cube, the stickers of U and D on the corners are one kind. Where the subgroup keeps pieces in pairs, as
//! the outer turns of a larger cube do its edges, each pair is a mark too.

use std::convert::Infallible;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::super::tokens::Spot;
use super::chain::Subgroup;
use crate::analysis::group::{Permutation, closure, orbit, orbit_leaders, orbits};

/// Sorted.
type Mark = Vec<u32>;
type Marks = IndexSet<Mark, FxBuildHasher>;

pub struct View {
    /// Each mark: its kind, and its points when it is home.
    marks: Vec<(usize, Mark)>,
    /// For each kind: where its marks can be, and the spot of the first of those.
    kinds: Vec<(Marks, usize)>,
    pub forward: Steps,
    pub backward: Steps,
    /// A position's fingerprint is the sum of those of its spots.
    fingerprints: Vec<u64>,
}

/// What the phase's moves do, or undo.
#[derive(Default)]
pub struct Steps {
    /// For each move, and each spot.
    images: Vec<Vec<Spot>>,
    /// For each spot, and each move: the fingerprint of its image.
    fingerprints: Vec<u64>,
}

impl View {
    /// `slots` gives the least point of each point's piece. `None` if there are too many spots.
    pub fn new(moves: &[Permutation], slots: &[u32], from: &Subgroup, to: &Subgroup) -> Option<Self> {
        let [outer, inner] = [from, to].map(|subgroup| subgroup.group.generators());
        let mut kinds = pieces(slots, outer, inner);
        kinds.extend(pairs(slots, outer, inner));
        let mut view = Self {
            marks: Vec::new(),
            kinds: Vec::new(),
            forward: Steps::default(),
            backward: Steps::default(),
            fingerprints: Vec::new(),
        };
        let mut spots = 0;
        for (homes, all) in kinds {
            view.marks.extend(homes.into_iter().map(|mark| (view.kinds.len(), mark)));
            let first = spots;
            spots += all.len();
            view.kinds.push((all, first));
        }
        Spot::try_from(spots).ok()?;
        let mut rng = fastrand::Rng::with_seed(0);
        view.fingerprints = (0..spots).map(|_| rng.u64(..)).collect();
        let moves = from.moves.iter().map(|&action| &moves[action as usize]);
        view.forward = view.steps(moves.clone().cloned());
        view.backward = view.steps(moves.map(Permutation::inverse));
        Some(view)
    }

    pub fn len(&self) -> usize {
        self.marks.len()
    }

    /// `position` says where each point of the goal has gone, and must be in the phase's subgroup.
    pub fn spots<'v>(&'v self, position: &'v Permutation) -> impl Iterator<Item = Spot> + 'v {
        self.marks.iter().map(move |(kind, mark)| self.spot(*kind, &image(mark, position)))
    }

    pub fn fingerprint(&self, spots: &[Spot]) -> u64 {
        self.fingerprint_of(spots.iter().copied())
    }

    pub fn fingerprint_of(&self, spots: impl Iterator<Item = Spot>) -> u64 {
        spots.fold(0, |sum, spot| sum.wrapping_add(self.fingerprints[spot as usize]))
    }

    pub fn spot_count(&self) -> usize {
        self.fingerprints.len()
    }

    fn spot(&self, kind: usize, mark: &[u32]) -> Spot {
        let (all, first) = &self.kinds[kind];
        (first + all.get_index_of(mark).expect("the subgroup keeps its own orbits")) as Spot
    }

    fn steps(&self, moves: impl Iterator<Item = Permutation>) -> Steps {
        let marks =
            || self.kinds.iter().enumerate().flat_map(|(kind, (all, _))| all.iter().map(move |mark| (kind, mark)));
        let images =
            moves.map(|action| marks().map(|(kind, mark)| self.spot(kind, &image(mark, &action))).collect_vec());
        let images = images.collect_vec();
        let after = |spot: usize| images.iter().map(move |images| self.fingerprints[images[spot] as usize]);
        Steps { fingerprints: (0..self.fingerprints.len()).flat_map(after).collect(), images }
    }
}

impl Steps {
    pub fn len(&self) -> usize {
        self.images.len()
    }

    pub fn apply<'s>(&'s self, action: usize, spots: &'s [Spot]) -> impl Iterator<Item = Spot> + 's {
        let images = &self.images[action];
        spots.iter().map(move |&spot| images[spot as usize])
    }

    /// The fingerprint after each move.
    #[inline]
    pub fn fingerprints(&self, spots: &[Spot], sums: &mut [u64]) {
        sums.fill(0);
        for &spot in spots {
            let row = &self.fingerprints[spot as usize * self.len()..][..self.len()];
            sums.iter_mut().zip(row).for_each(|(sum, part)| *sum = sum.wrapping_add(*part));
        }
    }
}

/// A kind for each orbit of pieces: its marks at home, and wherever they can be.
fn pieces(slots: &[u32], outer: &[Permutation], inner: &[Permutation]) -> Vec<(Marks, Marks)> {
    let mut is_marked = vec![false; slots.len()];
    let mut kinds = Vec::new();
    for points in orbits(slots.len(), inner).into_iter().sorted_by_key(|points| std::cmp::Reverse(points.len())) {
        let slot = slots[points[0] as usize];
        if is_marked[slot as usize] {
            continue;
        }
        points.iter().for_each(|&point| is_marked[slots[point as usize] as usize] = true);
        let mark = points.into_iter().filter(|&point| slots[point as usize] == slot).sorted().collect_vec();
        let is_whole = mark.len() == slots.iter().filter(|&&other| other == slot).count();
        kinds.push((is_whole, marks(&mark, inner), marks(&mark, outer)));
    }
    // The most numerous pieces that show no twist fill the places that the others leave.
    let mut omitted: Vec<Marks> = Vec::new();
    let mut kept = Vec::new();
    for (is_whole, homes, all) in kinds {
        if is_whole && !omitted.iter().any(|other| other.contains(&homes[0])) {
            omitted.push(all);
        } else if homes.len() < all.len() {
            kept.push((homes, all));
        }
    }
    kept
}

/// A kind for each orbit whose pieces have partners in the inner group, which they lack in the outer one.
fn pairs(slots: &[u32], outer: &[Permutation], inner: &[Permutation]) -> Vec<(Marks, Marks)> {
    let mut is_paired = vec![false; slots.len()];
    let leaders = orbit_leaders(slots.len(), inner);
    let mut kinds = Vec::new();
    for points in orbits(slots.len(), inner).into_iter().filter(|points| points.len() > 2) {
        let first = points[0];
        if is_paired[slots[first as usize] as usize] {
            continue;
        }
        let is_other = |&other: &u32| slots[other as usize] != slots[first as usize];
        let moves_too = |&other: &u32| leaders.iter().filter(|&&leader| leader == leaders[other as usize]).count() > 2;
        let follows = |&other: &u32| follows(first, other, inner) && !follows(first, other, outer);
        let Some(partner) = (0..slots.len() as u32).filter(is_other).filter(moves_too).find(follows) else { continue };
        let pair = [first, partner].into_iter().sorted().collect_vec();
        let paired = points.into_iter().chain(orbit(slots.len(), inner, partner));
        paired.for_each(|point| is_paired[slots[point as usize] as usize] = true);
        kinds.push((marks(&pair, inner), marks(&pair, outer)));
    }
    kinds
}

/// Whether the place of one point always tells that of the other.
fn follows(point: u32, other: u32, generators: &[Permutation]) -> bool {
    let mut partners = vec![None; generators.first().map_or(0, |generator| generator.len())];
    let mut waiting = vec![(point, other)];
    while let Some((point, other)) = waiting.pop() {
        match partners[point as usize].replace(other) {
            Some(known) if known != other => return false,
            Some(_) => {}
            None => waiting.extend(generators.iter().map(|generator| (generator.image(point), generator.image(other)))),
        }
    }
    true
}

fn marks(first: &Mark, generators: &[Permutation]) -> Marks {
    let images = |mark: &Mark| Ok::<_, Infallible>(generators.iter().map(|generator| image(mark, generator)).collect());
    let Ok(marks) = closure(first.clone(), images);
    marks
}

fn image(mark: &[u32], element: &Permutation) -> Mark {
    mark.iter().map(|&point| element.image(point)).sorted_unstable().collect()
}
