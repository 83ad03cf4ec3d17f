//! Proves or refutes the claims of a logic puzzle, and finds which of their group keep the clues.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Solver;
use super::clauses::Lit;
use super::formula::Formula;
use crate::diagnostic::Failure;
use crate::ir::{Claim, Evaluator, ExprId, Exprs, Logic, PlaceId, Relabelling, State};

/// In conflicts, for one claim.
const PROOF_BUDGET: u64 = 1 << 15;
/// A claim that leaves the helpers as they are is tried on no more solutions than this.
const MOST_SOLUTIONS: usize = 1 << 9;
/// A larger group is not searched for the elements that keep the clues.
const MOST_ELEMENTS: usize = 1 << 12;

pub enum Standing {
    Proved(Relabelling),
    /// A solution of the rules whose image is none, or is not as good.
    Refuted(State),
    Undecided,
}

impl Solver<'_> {
    pub fn judge(self, claim: &Claim) -> Result<Standing, Failure> {
        let mut exprs = self.exprs.clone();
        let rules = self.only(false);
        let mut images = self.images(|place| claim.writes.iter().find(|write| write.0 == place).map(|write| write.1));
        let mut kept = vec![unmatched_images(&mut exprs, &rules, &mut images), exprs.not(claim.fails)];
        if let Some(objective) = self.logic.objective {
            let image = exprs.substitute(objective.value, &mut images);
            kept.push(exprs.equal(image, objective.value));
        }
        let kept = exprs.and(kept);
        let sizes = (0..self.places as PlaceId).map(|place| exprs.range(exprs.place(place)).size() as usize);
        let relabelling = Relabelling::identity(sizes).with(&exprs, &claim.writes);
        let is_visible = |place: &PlaceId| self.logic.visible.binary_search(place).is_ok();
        let relabelling =
            relabelling.filter(|it| self.logic.visible.iter().all(|&place| is_visible(&it.source[place as usize])));
        let proved = relabelling.map_or(Standing::Undecided, Standing::Proved);
        if kept == ExprId::TRUE {
            return Ok(proved);
        }
        let solver = Solver { exprs: &exprs, logic: &rules, ..self };
        let mut formula = Formula::whole(solver)?;
        let is_lost = !formula.encoder.literal(kept);
        for _ in 0..MOST_SOLUTIONS {
            match formula.solve_within(&[is_lost], PROOF_BUDGET)? {
                Some(false) => return Ok(proved),
                Some(true) => {}
                None => break,
            }
            let solution = formula.state();
            let mut evaluator = Evaluator::new(&exprs);
            evaluator.load(&solution);
            if self.helpers().next().is_none() || evaluator.holds(claim.fails) {
                return Ok(Standing::Refuted(solution));
            }
            // The image may be a solution with other values of the helpers.
            let image = evaluator.written(&claim.writes);
            let mut wanted = self
                .logic
                .visible
                .iter()
                .map(|&at| formula.encoder.holds_position(at, image[at as usize]))
                .collect_vec();
            wanted.extend(self.logic.objective.map(|it| formula.encoder.is(it.value, evaluator.value(it.value))));
            match formula.solve_within(&wanted, PROOF_BUDGET)? {
                Some(false) => return Ok(Standing::Refuted(solution)),
                Some(true) if self.logic.objective.is_none() => {
                    formula.exclude(&solution, &self.logic.visible, is_lost)
                }
                _ => break,
            }
        }
        Ok(Standing::Undecided)
    }

    /// Generators of the part of a group that keeps the given clues, unless it is too hard to find.
    pub fn keeping_clues(self, generators: &[Relabelling]) -> Result<Option<Vec<Relabelling>>, Failure> {
        let clues = self.only(true);
        let mut exprs = self.exprs.clone();
        let mut formula = Formula::whole(Solver { logic: &clues, ..self })?;
        let sample = (formula.solve_within(&[], PROOF_BUDGET)? == Some(true)).then(|| formula.state());
        let mut evaluator = Evaluator::new(self.exprs);
        let mut keeps = |element: &Relabelling| -> Result<Option<bool>, Failure> {
            sample.iter().for_each(|sample| evaluator.load(&element.apply(sample)));
            if sample.is_some() && !clues.constraints.iter().all(|clue| evaluator.holds(clue.holds)) {
                return Ok(Some(false));
            }
            let mut images = self.images(|place| Some(image_of(&mut exprs, element, place)));
            let kept = unmatched_images(&mut exprs, &clues, &mut images);
            if kept == ExprId::TRUE {
                return Ok(Some(true));
            }
            let mut formula = Formula::whole(Solver { exprs: &exprs, logic: &clues, ..self })?;
            let is_lost: Lit = !formula.encoder.literal(kept);
            Ok(formula.solve_within(&[is_lost], PROOF_BUDGET)?.map(|can_lose| !can_lose))
        };
        if generators.iter().map(&mut keeps).process_results(|mut kept| kept.all(|keeps| keeps == Some(true)))? {
            return Ok(Some(generators.to_vec()));
        }
        let Some(elements) = elements(generators, MOST_ELEMENTS) else { return Ok(None) };
        let mut kept = Vec::new();
        for element in elements {
            self.limits.check()?;
            let Some(keeps) = keeps(&element)? else { return Ok(None) };
            kept.extend(keeps.then_some(element));
        }
        Ok(Some(kept))
    }

    /// The clues alone, or all but the clues.
    fn only(self, clues: bool) -> Logic {
        let constraints =
            self.logic.constraints.iter().filter(|constraint| constraint.is_clue == clues).copied().collect();
        Logic { constraints, objective: None, visible: self.logic.visible.clone() }
    }

    fn images(self, mut image: impl FnMut(PlaceId) -> Option<ExprId>) -> FxHashMap<ExprId, ExprId> {
        (0..self.places as PlaceId).filter_map(|place| Some((self.exprs.place(place), image(place)?))).collect()
    }
}

/// That the image meets those constraints which are not, part for part, constraints already.
fn unmatched_images(exprs: &mut Exprs, logic: &Logic, images: &mut FxHashMap<ExprId, ExprId>) -> ExprId {
    let parts = logic.constraints.iter().flat_map(|constraint| exprs.conjuncts(constraint.holds)).collect_vec();
    let known: FxHashSet<ExprId> = parts.iter().copied().collect();
    let mut unmatched = parts.into_iter().map(|part| exprs.substitute(part, images)).collect_vec();
    unmatched.retain(|image| !known.contains(image));
    exprs.and(unmatched)
}

/// What a place holds after the element.
pub fn image_of(exprs: &mut Exprs, element: &Relabelling, place: PlaceId) -> ExprId {
    let table = element.table[place as usize].iter().map(|&position| i64::from(position)).collect_vec();
    exprs.table(exprs.place(element.source[place as usize]), &table)
}

/// All of a group but its identity, unless it has more than `most`.
pub fn elements(generators: &[Relabelling], most: usize) -> Option<Vec<Relabelling>> {
    let mut elements: IndexSet<Relabelling, FxBuildHasher> = generators.iter().cloned().collect();
    let mut next = 0;
    while let Some(element) = elements.get_index(next).cloned() {
        elements.extend(generators.iter().map(|generator| element.then(generator)));
        next += 1;
        if elements.len() > most {
            return None;
        }
    }
    Some(elements.into_iter().filter(|element| !element.is_identity()).collect())
}
