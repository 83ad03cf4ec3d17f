//! The best value of the objective. Two searches take turns on one formula: a descent, which asks for ever better solutions,
//! and one that raises the bound by *cores*, sets of costly literals of which some must hold (the OLL algorithm).

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Solver;
use super::clauses::Lit;
use super::encode::Ladder;
use super::formula::Formula;
use crate::ir::{Evaluator, Objective, State};
use crate::limits::{Progress, Stop};
use crate::search::Effort;

const FIRST_TURN: u64 = 1 << 9;
/// In conflicts.
const BALANCED_BUDGET: u64 = 1 << 18;
/// What it may cost to show that one literal of a core is spare, and the longest core for which that is tried.
const SHRINKING_BUDGET: u64 = 30;
const MOST_TO_SHRINK: usize = 100;

/// The best solution so far. A *loss* is the objective, or its negative if that is to be greatest.
pub struct Optimum<'a> {
    pub state: State,
    pub loss: i128,
    /// No solution loses less.
    pub floor: i128,
    objective: Objective,
    evaluator: Evaluator<'a>,
}

/// The loss is at least the floor and the weights of the literals that hold. If none holds, it is the floor.
struct Cores {
    floor: i128,
    weights: IndexMap<Lit, i128, FxBuildHasher>,
    /// For a literal which says that more than so many of a core hold: the core's diagram, and that number.
    counters: FxHashMap<Lit, (usize, i128)>,
}

impl<'a> Optimum<'a> {
    /// The formula has just found a solution.
    pub fn new(solver: Solver<'a>, objective: Objective, formula: &mut Formula) -> Self {
        let bounds = formula.encoder.bounds(objective.value);
        let floor = if objective.is_maximum { -i128::from(bounds.high) } else { bounds.low.into() };
        let mut optimum =
            Self { state: State::new(), loss: i128::MAX, floor, objective, evaluator: Evaluator::new(solver.exprs) };
        optimum.offer(formula);
        optimum
    }

    pub fn is_proved(&self) -> bool {
        self.floor >= self.loss
    }

    /// A loss as a value of the objective.
    pub fn value(&self, loss: i128) -> i64 {
        (self.sign() * loss) as i64
    }

    /// If it proves the best, the formula is left with just the solutions that are as good.
    pub fn improve(&mut self, solver: Solver, formula: &mut Formula, effort: Effort) -> Result<(), Stop> {
        let budget = match effort {
            Effort::Quick => FIRST_TURN,
            Effort::Balanced => BALANCED_BUDGET,
            Effort::Optimal => u64::MAX,
        };
        let mut cores = formula
            .encoder
            .ladders(self.objective.value, self.sign())
            .map(|(constant, ladders)| Cores::new(constant, &ladders));
        let mut turn = FIRST_TURN;
        while !self.is_proved() && turn <= budget / 2 + FIRST_TURN {
            if let Some(cores) = &mut cores {
                self.raise(cores, formula, formula.spent + turn)?;
            }
            self.descend(formula, formula.spent + turn)?;
            let doing =
                format!("the best so far is {}, and the bound {}", self.value(self.loss), self.value(self.floor));
            solver.limits.report(Progress { doing: &doing, nodes: formula.spent, fraction: None });
            turn *= 2;
        }
        match cores.filter(|cores| cores.floor == self.loss) {
            Some(cores) => cores.weights.keys().for_each(|&costly| formula.encoder.clauses.add([!costly])),
            None if self.is_proved() => {
                let is_best = self.loses_at_most(formula, self.loss);
                formula.encoder.clauses.add([is_best]);
            }
            None => {}
        }
        Ok(())
    }

    fn sign(&self) -> i128 {
        if self.objective.is_maximum { -1 } else { 1 }
    }

    fn offer(&mut self, formula: &Formula) {
        let state = formula.state();
        self.evaluator.load(&state);
        let loss = self.sign() * i128::from(self.evaluator.value(self.objective.value));
        if loss < self.loss {
            (self.state, self.loss) = (state, loss);
        }
    }

    fn loses_at_most(&self, formula: &mut Formula, loss: i128) -> Lit {
        let (number, value) = (self.objective.value, self.value(loss));
        if self.objective.is_maximum {
            formula.encoder.at_least(number, value)
        } else {
            formula.encoder.at_most(number, value)
        }
    }

    /// Each success doubles the gain that is asked for next.
    fn descend(&mut self, formula: &mut Formula, until: u64) -> Result<(), Stop> {
        let mut gain = 1;
        while !self.is_proved() {
            let wanted = self.loss - gain.min((self.loss - self.floor + 1) / 2);
            let is_better = self.loses_at_most(formula, wanted);
            match formula.solve_within(&[is_better], until.saturating_sub(formula.spent))? {
                Some(true) => {
                    self.offer(formula);
                    gain *= 2;
                }
                Some(false) => self.floor = wanted + 1,
                None => break,
            }
        }
        Ok(())
    }

    fn raise(&mut self, cores: &mut Cores, formula: &mut Formula, until: u64) -> Result<(), Stop> {
        while cores.floor < self.loss {
            let assumptions =
                cores.weights.iter().sorted_by_key(|(_, weight)| -**weight).map(|(&costly, _)| !costly).collect_vec();
            match formula.solve_within(&assumptions, until.saturating_sub(formula.spent))? {
                Some(true) => self.offer(formula),
                Some(false) => {
                    let mut core = formula.core(&assumptions);
                    if (3..=MOST_TO_SHRINK).contains(&core.len()) {
                        formula.shrink(&mut core, &[], SHRINKING_BUDGET, usize::MAX)?;
                    }
                    cores.relax(&core.into_iter().map(|lit| !lit).collect_vec(), formula);
                    self.floor = self.floor.max(cores.floor);
                }
                None => break,
            }
        }
        self.floor = self.floor.max(cores.floor);
        Ok(())
    }
}

impl Cores {
    fn new(constant: i128, ladders: &[Ladder]) -> Self {
        let floor = constant + ladders.iter().map(|ladder| ladder[0].0).sum::<i128>();
        let mut cores = Self { floor, weights: IndexMap::default(), counters: FxHashMap::default() };
        for rungs in ladders.iter().flat_map(|ladder| ladder.windows(2)) {
            cores.charge(rungs[1].1, rungs[1].0 - rungs[0].0);
        }
        cores
    }

    fn charge(&mut self, costly: Lit, weight: i128) {
        if costly != Lit::FALSE {
            *self.weights.entry(costly).or_default() += weight;
        }
    }

    /// One of these must hold. That is paid for now, and only a second costs more.
    fn relax(&mut self, core: &[Lit], formula: &mut Formula) {
        let least = core.iter().map(|costly| self.weights[costly]).min().expect("the formula has a solution");
        self.floor += least;
        core.iter().for_each(|costly| self.weights[costly] -= least);
        self.weights.retain(|_, weight| *weight > 0);
        let mut next = core
            .iter()
            .filter_map(|costly| self.counters.get(costly))
            .map(|&(diagram, most)| (diagram, most + 1))
            .collect_vec();
        if core.len() > 1 {
            next.push((
                formula.encoder.diagram(core.iter().map(|&costly| vec![(0, Lit::TRUE), (1, costly)]).collect()),
                1,
            ));
        }
        for (diagram, most) in next {
            // A literal of its own, as one that the diagram shares could stand for two counters.
            let has_more = formula.encoder.clauses.fresh();
            let is_within = formula.encoder.counts_at_most(diagram, most);
            formula.encoder.clauses.add([is_within, has_more]);
            formula.encoder.clauses.add([!is_within, !has_more]);
            self.counters.insert(has_more, (diagram, most));
            self.charge(if is_within == Lit::TRUE { Lit::FALSE } else { has_more }, least);
        }
    }
}
