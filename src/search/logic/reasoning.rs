//! Solves as a person would: next comes the place that the fewest constraints force, given those that are known.
//!
//! A *witness* is the solution with some places changed, and the constraints that it then breaks. Whatever forces one of
//! those places must include one of those constraints. So the least set that meets every witness of a place is tried,
//! and either forces it or gives a new witness. A witness lasts until one of its places is known.

use std::rc::Rc;

use itertools::Itertools;

use super::Solver;
use super::clauses::Lit;
use super::formula::{ENDLESS, Formula};
use crate::diagnostic::Failure;
use crate::ir::{Evaluator, PlaceId, State};
use crate::limits::{Progress, Stop};

/// Sets of up to this many constraints are always searched through, and larger ones for this much work in each step.
const ALWAYS_EXACT: usize = 2;
const STEP_WORK: u64 = 1 << 21;
/// The work of setting up a small formula, and of each of its clauses.
const FORMULA_WORK: u64 = 1 << 9;
const CLAUSE_WORK: u64 = 2;
/// After that, the constraints that force each of this many places are cut down as far as they will go.
const MOST_TO_SHRINK: usize = 10;

#[derive(Clone, Debug)]
pub struct Deduction {
    pub place: PlaceId,
    pub position: u16,
    /// They index the constraints. With the places that are known they force this one, and none is spare.
    pub because: Vec<usize>,
}

pub struct Reasoner<'a> {
    solver: Solver<'a>,
    solution: State,
    known: Vec<Option<u16>>,
    /// The places that every solution agrees on, and that are not known yet.
    open: Vec<PlaceId>,
    /// By constraint, and the other way round.
    supports: Vec<Vec<PlaceId>>,
    touching: Vec<Vec<usize>>,
    /// By place: those that change it.
    witnesses: Vec<Vec<Witness>>,
    /// By place: no fewer constraints force it.
    floors: Vec<usize>,
    evaluator: Evaluator<'a>,
    /// With a switch for each constraint.
    whole: Option<(Formula<'a>, Vec<Lit>)>,
    work: u64,
}

#[derive(Clone)]
struct Witness {
    changed: Rc<[PlaceId]>,
    broken: Rc<[usize]>,
}

impl<'a> Reasoner<'a> {
    pub fn new(solver: Solver<'a>, solution: State, mut open: Vec<PlaceId>) -> Self {
        let supports =
            solver.logic.constraints.iter().map(|constraint| solver.exprs.support([constraint.holds])).collect_vec();
        let mut touching = vec![Vec::new(); solver.places];
        for constraint in (0..supports.len()).sorted_by_key(|&constraint| supports[constraint].len()) {
            supports[constraint].iter().for_each(|&place| touching[place as usize].push(constraint));
        }
        let mut known = solver.known.to_vec();
        known.resize(solver.places, None);
        open.retain(|&place| known[place as usize].is_none());
        // A place that a clue names is the likeliest to be forced.
        open.sort_by_key(|&place| touching[place as usize].first().is_none_or(|&first| supports[first].len() > 1));
        Self {
            solver,
            solution,
            known,
            open,
            supports,
            touching,
            witnesses: vec![Vec::new(); solver.places],
            floors: vec![0; solver.places],
            evaluator: Evaluator::new(solver.exprs),
            whole: None,
            work: 0,
        }
    }

    /// Nothing once no more is forced.
    pub fn next(&mut self) -> Result<Option<Deduction>, Failure> {
        if self.open.is_empty() {
            return Ok(None);
        }
        let (place, mut because) = match self.easiest()? {
            Some(found) => found,
            None => self.easy_enough()?,
        };
        because.sort_by_key(|&constraint| (!self.solver.logic.constraints[constraint].is_clue, constraint));
        self.learn(place);
        let fraction = 1.0 - self.open.len() as f64 / self.solver.logic.visible.len() as f64;
        self.solver.limits.report(Progress {
            doing: "finding the easiest step",
            nodes: self.work,
            fraction: Some(fraction),
        });
        Ok(Some(Deduction { place, position: self.solution[place as usize], because }))
    }

    fn learn(&mut self, place: PlaceId) {
        let position = self.solution[place as usize];
        self.known[place as usize] = Some(position);
        self.open.retain(|&other| other != place);
        let changed = self.witnesses[place as usize].iter().flat_map(|witness| witness.changed.iter().copied());
        for other in changed.sorted_unstable().dedup().collect_vec() {
            self.witnesses[other as usize].retain(|witness| witness.changed.binary_search(&place).is_err());
            self.floors[other as usize] = 0;
        }
        if let Some((formula, _)) = &mut self.whole {
            let holds = formula.encoder.holds_position(place, position);
            formula.encoder.clauses.add([holds]);
        }
    }

    /// Nothing if the work of a step runs out.
    fn easiest(&mut self) -> Result<Option<(PlaceId, Vec<usize>)>, Stop> {
        let mut until = u64::MAX;
        for size in 0.. {
            if size == ALWAYS_EXACT + 1 {
                until = self.work + STEP_WORK;
            }
            for at in 0..self.open.len() {
                let place = self.open[at];
                while self.floors[place as usize] <= size {
                    let mut chosen = Vec::new();
                    let is_met = self.meet_all(place, size, &mut chosen, &mut Vec::new(), until);
                    if self.work >= until {
                        return Ok(None);
                    } else if !is_met {
                        self.floors[place as usize] = size + 1;
                    } else if self.forces(&chosen, place)? {
                        return Ok(Some((place, chosen)));
                    }
                }
            }
        }
        unreachable!("all the constraints together force an open place")
    }

    /// Adds constraints, but none that is `banned`, until every witness of the place breaks one.
    fn meet_all(
        &mut self,
        place: PlaceId,
        size: usize,
        chosen: &mut Vec<usize>,
        banned: &mut Vec<usize>,
        until: u64,
    ) -> bool {
        let witnesses = &self.witnesses[place as usize];
        self.work += 1 + witnesses.len() as u64;
        let unmet =
            witnesses.iter().filter(|witness| !chosen.iter().any(|constraint| witness.broken.contains(constraint)));
        let Some(witness) = unmet.min_by_key(|witness| witness.broken.len()) else { return true };
        if chosen.len() == size || self.work >= until {
            return false;
        }
        let before = banned.len();
        for &constraint in witness.broken.clone().iter() {
            if !banned.contains(&constraint) {
                chosen.push(constraint);
                if self.meet_all(place, size, chosen, banned, until) {
                    return true;
                }
                banned.extend(chosen.pop());
            }
        }
        banned.truncate(before);
        false
    }

    /// If they do not, there is a new witness, which changes as little as is easily found.
    fn forces(&mut self, constraints: &[usize], place: PlaceId) -> Result<bool, Stop> {
        let read = constraints.iter().flat_map(|&constraint| &self.supports[constraint]).copied();
        let places = read
            .chain([place])
            .filter(|&place| self.known[place as usize].is_none())
            .sorted_unstable()
            .dedup()
            .collect_vec();
        let conditions =
            constraints.iter().map(|&constraint| self.solver.logic.constraints[constraint].holds).collect_vec();
        let mut formula = Formula::part(Solver { known: &self.known, ..self.solver }, &conditions, places.clone());
        formula.exclude(&self.solution, &[place], Lit::TRUE);
        let others = places.iter().filter(|&&other| other != place);
        let mut unchanged =
            others.map(|&other| formula.encoder.holds_position(other, self.solution[other as usize])).collect_vec();
        let mut can_differ = formula.solve(&[])?;
        while can_differ && !formula.solve(&unchanged)? {
            let core = formula.core(&unchanged);
            can_differ = !core.is_empty();
            unchanged.retain(|lit| Some(lit) != core.last());
        }
        self.work += FORMULA_WORK + CLAUSE_WORK * formula.encoder.clauses.len() as u64 + formula.work();
        if can_differ {
            let mut state = self.solution.clone();
            places.iter().zip(formula.state()).for_each(|(&place, position)| state[place as usize] = position);
            drop(formula);
            self.add_witness(&state, places);
        }
        Ok(!can_differ)
    }

    fn add_witness(&mut self, state: &[u16], mut changed: Vec<PlaceId>) {
        changed.retain(|&place| state[place as usize] != self.solution[place as usize]);
        self.evaluator.load(state);
        let touched = changed.iter().flat_map(|&place| &self.touching[place as usize]).copied();
        let touched =
            touched.sorted_unstable_by_key(|&constraint| (self.supports[constraint].len(), constraint)).dedup();
        let broken = touched
            .filter(|&constraint| !self.evaluator.holds(self.solver.logic.constraints[constraint].holds))
            .collect();
        let witness = Witness { changed: changed.into(), broken };
        witness.changed.iter().for_each(|&place| self.witnesses[place as usize].push(witness.clone()));
    }

    /// A place with few constraints that force it, of which none is spare.
    fn easy_enough(&mut self) -> Result<(PlaceId, Vec<usize>), Failure> {
        let (mut formula, switches) = self.whole.take().map_or_else(|| self.switched(), Ok)?;
        let mut cores = Vec::new();
        for &place in self.open.iter().sorted_by_key(|&&place| self.floors[place as usize]).take(MOST_TO_SHRINK.pow(2))
        {
            let differs = !formula.encoder.holds_position(place, self.solution[place as usize]);
            let nearest_first = self.by_distance(place).into_iter().map(|constraint| switches[constraint]);
            let assumptions = [differs].into_iter().chain(nearest_first).collect_vec();
            assert!(!formula.solve(&assumptions)?, "an open place is forced");
            cores.push((place, differs, formula.core(&assumptions[1..])));
        }
        cores.sort_by_key(|(.., core)| core.len());
        let mut best: Option<(PlaceId, Vec<Lit>)> = None;
        for (place, differs, mut core) in cores.into_iter().take(MOST_TO_SHRINK) {
            let too_many = best.as_ref().map_or(usize::MAX, |(_, best)| best.len());
            formula.shrink(&mut core, &[differs], ENDLESS, too_many)?;
            if core.len() < too_many {
                best = Some((place, core));
            }
        }
        let (place, core) = best.expect("some place is open");
        let because = switches.iter().positions(|switch| core.contains(switch)).collect();
        self.whole = Some((formula, switches));
        Ok((place, because))
    }

    fn switched(&self) -> Result<(Formula<'a>, Vec<Lit>), Failure> {
        let (mut formula, switches) = Formula::switched(self.solver, &|_| true)?;
        for (place, position) in (0..).zip(&self.known).filter_map(|(place, known)| Some((place, (*known)?))) {
            let holds = formula.encoder.holds_position(place, position);
            formula.encoder.clauses.add([holds]);
        }
        Ok((formula, switches))
    }

    /// The constraints that a chain of places which are not known ties to this one, the nearest first.
    fn by_distance(&self, place: PlaceId) -> Vec<usize> {
        let mut is_met = vec![false; self.supports.len()];
        let mut is_reached = self.known.iter().map(Option::is_some).collect_vec();
        let mut places = vec![place];
        let mut constraints = Vec::new();
        let mut next = 0;
        while let Some(&place) = places.get(next) {
            for &constraint in
                self.touching[place as usize].iter().filter(|&&it| !std::mem::replace(&mut is_met[it], true))
            {
                constraints.push(constraint);
                places.extend(
                    self.supports[constraint]
                        .iter()
                        .filter(|&&it| !std::mem::replace(&mut is_reached[it as usize], true)),
                );
            }
            next += 1;
        }
        constraints
    }
}
