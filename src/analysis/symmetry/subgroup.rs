//! The group that the proved symmetries generate, and the part of it that fixes the start.

use indexmap::IndexSet;
use num_bigint::BigUint;

use super::{Found, Symmetries};
use crate::analysis::group::{Group, Pairs, Permutation, orbits};
use crate::ir::{Evaluator, MoveId, Relabelling, Rules};
use crate::limits::{Limits, Stop};

/// One level of a chain over the pairs may hold this many numbers.
const CHAIN_BUDGET: usize = 1 << 26;

impl Symmetries {
    /// How many symmetries there are, where that is cheap to tell.
    pub fn order(&self, rules: &Rules, limits: &Limits) -> Option<BigUint> {
        let on_board = rules.claims.iter().any(|claim| claim.moves.is_some());
        let (pairs, generators) = self.on_pairs(rules, &[], on_board)?;
        let degree = pairs.degree() + if on_board { rules.moves.len() } else { 0 };
        Group::new(degree, &generators, limits).ok().map(|group| group.order())
    }

    /// The subgroup that fixes `start`, acting on the moves, which is all that tells solutions apart. It takes in
    /// those that were found, unless the group is then too large to handle.
    pub fn fixing(&self, rules: &Rules, start: &[u16], found: &[Found], limits: &Limits) -> Result<Group, Stop> {
        let Some((pairs, generators)) = self.on_pairs(rules, found, true).or_else(|| self.on_pairs(rules, &[], true))
        else {
            return self.fixing_by_orbit(rules, start, limits);
        };
        let first = pairs.degree();
        let whole = Group::new(first + rules.moves.len(), &generators, limits)?;
        let on_moves = |element: &Permutation| element[first..].iter().map(|image| image - first as u32).collect();
        let generators: Vec<_> =
            whole.fixing_set(&pairs.points(start), limits)?.generators().iter().map(on_moves).collect();
        Group::new(rules.moves.len(), &generators, limits)
    }

    pub(super) fn on_pairs(
        &self,
        rules: &Rules,
        found: &[Found],
        with_moves: bool,
    ) -> Option<(Pairs, Vec<Permutation>)> {
        let pairs = Pairs::of(rules);
        let permutation = |relabelling: &Relabelling, moves: &[MoveId]| {
            let on_moves = moves.iter().filter(|_| with_moves).map(|image| image + pairs.degree() as u32);
            pairs.permutation(relabelling).iter().copied().chain(on_moves).collect()
        };
        let declared = self
            .generators
            .iter()
            .map(|generator| Some(permutation(generator.relabelling.as_ref()?, &generator.moves)));
        let found = found.iter().map(|found| Some(permutation(&found.relabelling, &found.moves)));
        let generators: Vec<Permutation> = declared.chain(found).collect::<Option<_>>()?;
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

pub fn fits_a_chain(generators: &[Permutation]) -> bool {
    let degree = generators.first().map_or(0, |generator| generator.len());
    orbits(degree, generators).iter().all(|orbit| orbit.len() * degree <= CHAIN_BUDGET)
}
