//! The group that the proved symmetries generate, and the part of it that fixes the start.

use indexmap::IndexSet;
use num_bigint::BigUint;

use super::{Generator, Symmetries};
use crate::analysis::group::{Group, Pairs, Permutation, orbits};
use crate::ir::{Evaluator, MoveId, Relabelling, Rules};
use crate::limits::{Limits, Stop};

/// A group that acts on moves and, if all the generators are relabellings, on states.
#[derive(Clone, Debug)]
pub struct Subgroup {
    /// Acts on the pairs, if there are any, and then on the moves.
    group: Group,
    pairs: Option<Pairs>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    /// Either every element of a subgroup has one, or none has.
    pub relabelling: Option<Relabelling>,
    pub moves: Vec<MoveId>,
}

/// One level of a chain over the pairs may hold this many numbers.
const CHAIN_BUDGET: usize = 1 << 26;

impl Symmetries {
    /// How many symmetries there are, where that is cheap to tell.
    pub fn order(&self, rules: &Rules, limits: &Limits) -> Option<BigUint> {
        let on_board = rules.claims.iter().any(|claim| claim.moves.is_some());
        let (pairs, generators) = self.on_pairs(rules, on_board)?;
        let degree = pairs.degree() + if on_board { rules.moves.len() } else { 0 };
        Group::new(degree, &generators, limits).ok().map(|group| group.order())
    }

    /// The subgroup that fixes `start`. For a search that leaves the reachable states, first drop the generators that
    /// do not hold everywhere.
    pub fn fixing(&self, rules: &Rules, start: &[u16], limits: &Limits) -> Result<Subgroup, Stop> {
        let Some((pairs, generators)) = self.on_pairs(rules, true) else {
            return Ok(Subgroup { group: self.fixing_by_orbit(rules, start, limits)?, pairs: None });
        };
        let whole = Group::new(pairs.degree() + rules.moves.len(), &generators, limits)?;
        Ok(Subgroup { group: whole.fixing_set(&pairs.points(start), limits)?, pairs: Some(pairs) })
    }

    fn on_pairs(&self, rules: &Rules, with_moves: bool) -> Option<(Pairs, Vec<Permutation>)> {
        let pairs = Pairs::of(rules);
        let permutation = |generator: &Generator| {
            let on_pairs = pairs.permutation(generator.relabelling.as_ref()?);
            let on_moves = generator.moves.iter().filter(|_| with_moves).map(|image| image + pairs.degree() as u32);
            Some(on_pairs.iter().copied().chain(on_moves).collect())
        };
        let generators: Vec<Permutation> = self.generators.iter().map(permutation).collect::<Option<_>>()?;
        fits_a_chain(&generators).then_some((pairs, generators))
    }

    /// Schreier's lemma: two ways from the start to one of its images differ by an element that fixes it.
    fn fixing_by_orbit(&self, rules: &Rules, start: &[u16], limits: &Limits) -> Result<Group, Stop> {
        let mut evaluator = Evaluator::new(&rules.exprs);
        let mut group = Group::new(rules.moves.len(), &[], limits)?;
        let mut images = IndexSet::<_, rustc_hash::FxBuildHasher>::from_iter([start.to_vec()]);
        let mut ways = vec![Permutation::identity(rules.moves.len())];
        let mut next = 0;
        while let Some(state) = images.get_index(next) {
            limits.check()?;
            evaluator.load(state);
            for generator in &self.generators {
                let way = ways[next].then(&generator.moves.iter().copied().collect());
                match images.insert_full(evaluator.written(&rules.claims[generator.claim].writes)) {
                    (_, true) => ways.push(way),
                    (known, false) => {
                        let round_trip = way.then(&ways[known].inverse());
                        if !group.contains(&round_trip) {
                            group = Group::new(group.degree(), &[group.generators(), &[round_trip]].concat(), limits)?;
                        }
                    }
                }
            }
            next += 1;
        }
        Ok(group)
    }
}

impl Subgroup {
    pub fn order(&self) -> BigUint {
        self.group.order()
    }

    pub fn generators(&self) -> Vec<Element> {
        self.group.generators().iter().map(|permutation| self.element(permutation)).collect()
    }

    /// Every element, the identity first, unless there are more than `most`. Two may move the moves alike.
    pub fn elements(&self, most: usize) -> Option<Vec<Element>> {
        Some(self.group.elements(most)?.iter().map(|permutation| self.element(permutation)).collect())
    }

    /// Its action on the moves alone, which is all that tells solutions apart.
    pub fn on_moves(&self, limits: &Limits) -> Result<Group, Stop> {
        let generators: Vec<Permutation> = self.group.generators().iter().map(|g| self.moves(g).collect()).collect();
        Group::new(self.group.degree() - self.first_move(), &generators, limits)
    }

    fn element(&self, permutation: &Permutation) -> Element {
        let relabelling = self.pairs.as_ref().map(|pairs| pairs.relabelling(permutation));
        Element { relabelling, moves: self.moves(permutation).collect() }
    }

    fn moves(&self, permutation: &Permutation) -> impl Iterator<Item = MoveId> {
        let first = self.first_move();
        permutation[first..].iter().map(move |image| image - first as u32)
    }

    fn first_move(&self) -> usize {
        self.pairs.as_ref().map_or(0, Pairs::degree)
    }
}

pub fn fits_a_chain(generators: &[Permutation]) -> bool {
    let degree = generators.first().map_or(0, |generator| generator.len());
    orbits(degree, generators).iter().all(|orbit| orbit.len() * degree <= CHAIN_BUDGET)
}
