//! Visits every solution by plain backtracking, with unit propagation on the same clauses. It learns nothing, so where
//! solutions are many it is far quicker than having a solver exclude them one by one.

use itertools::Itertools;

use super::Solver;
use super::clauses::Lit;
use super::formula::Formula;
use crate::ir::{Evaluator, Logic, PlaceId, State};
use crate::limits::Stop;

const POLL_WORK: u64 = 1 << 16;

pub struct Backtrack<'a> {
    /// In literals set, as the solver's is.
    pub work: u64,
    solver: Solver<'a>,
    /// Of each, one literal must be made true. Those of the visible places come first.
    choices: Vec<Vec<Lit>>,
    visible: usize,
    frames: Vec<Frame>,
    has_begun: bool,
    propagator: Propagator,
    /// For what the clauses leave undecided.
    evaluator: Option<Evaluator<'a>>,
    best: Option<i64>,
    state: State,
}

struct Frame {
    choice: usize,
    next: usize,
    trail: usize,
}

struct Propagator {
    /// By literal.
    is_true: Vec<bool>,
    trail: Vec<Lit>,
    /// By literal: what clauses of two make of it.
    implied: Vec<Vec<Lit>>,
    /// By literal: the longer clauses to look at when it becomes false, each with another of its literals.
    watches: Vec<Vec<(Lit, u32)>>,
    /// Each clause is its length and its literals, the two watched ones first.
    arena: Vec<Lit>,
    is_refuted: bool,
}

impl<'a> Backtrack<'a> {
    /// `best` is that of the objective, if there is one.
    pub fn new(solver: Solver<'a>, formula: &mut Formula, best: Option<i64>) -> Self {
        let encoder = &mut formula.encoder;
        let mut choices = solver.logic.visible.iter().flat_map(|&place| encoder.alternatives(place)).collect_vec();
        let visible = choices.len();
        choices.extend(solver.helpers().flat_map(|place| encoder.alternatives(place)));
        Self {
            work: 0,
            solver,
            choices,
            visible,
            frames: Vec::new(),
            has_begun: false,
            propagator: Propagator::new(encoder.clauses.variables(), encoder.clauses.after(0)),
            evaluator: (!encoder.is_decided_by_places).then(|| Evaluator::new(solver.exprs)),
            best,
            state: State::new(),
        }
    }

    /// Goes on until its work reaches `until`, and says whether it has seen every solution.
    pub fn run(
        &mut self,
        formula: &Formula,
        until: u64,
        visit: &mut dyn FnMut(&[u16]) -> Result<(), Stop>,
    ) -> Result<bool, Stop> {
        if !std::mem::replace(&mut self.has_begun, true) && !self.propagator.is_refuted {
            self.deepen(formula, visit)?;
        }
        let mut next_poll = 0;
        while let Some(frame) = self.frames.last_mut().filter(|_| self.work < until) {
            if self.work >= next_poll {
                self.solver.limits.check()?;
                next_poll = self.work + POLL_WORK;
            }
            self.propagator.undo(frame.trail);
            let Some(&lit) = self.choices[frame.choice].get(frame.next) else {
                self.frames.pop();
                continue;
            };
            frame.next += 1;
            let holds = self.propagator.assume(lit);
            self.work += (1 + self.propagator.trail.len() - frame.trail) as u64;
            if holds {
                self.deepen(formula, visit)?;
            }
        }
        Ok(self.frames.is_empty())
    }

    /// Opens the choice with the fewest literals left, or else visits the solution.
    fn deepen(&mut self, formula: &Formula, visit: &mut dyn FnMut(&[u16]) -> Result<(), Stop>) -> Result<(), Stop> {
        if let Some(choice) =
            self.narrowest(0..self.visible).or_else(|| self.narrowest(self.visible..self.choices.len()))
        {
            self.frames.push(Frame { choice, next: 0, trail: self.propagator.trail.len() });
            return Ok(());
        }
        let holds = |lit: Lit| self.propagator.is_true[lit.0 as usize];
        self.state.clear();
        self.state.extend((0..self.solver.places as PlaceId).map(|place| formula.encoder.position(place, holds)));
        self.work += self.state.len() as u64;
        if let Some(evaluator) = &mut self.evaluator {
            evaluator.load(&self.state);
            self.work += 4 * self.state.len() as u64;
            let Logic { constraints, objective, .. } = self.solver.logic;
            let is_best = objective.map(|objective| evaluator.value(objective.value)) == self.best;
            if !is_best || !constraints.iter().all(|constraint| evaluator.holds(constraint.holds)) {
                return Ok(());
            }
        }
        // Other values of the helpers make no other solution.
        while self.frames.pop_if(|frame| frame.choice >= self.visible).is_some() {}
        visit(&self.state)
    }

    fn narrowest(&self, choices: std::ops::Range<usize>) -> Option<usize> {
        let mut narrowest = (usize::MAX, None);
        for choice in choices {
            let left = self.choices[choice].iter().filter(|&&lit| !self.propagator.is_true[(!lit).0 as usize]).count();
            match left {
                2 => return Some(choice),
                3.. if left < narrowest.0 => narrowest = (left, Some(choice)),
                _ => {}
            }
        }
        narrowest.1
    }
}

impl Propagator {
    fn new<'c>(variables: usize, clauses: impl Iterator<Item = &'c [Lit]>) -> Self {
        let mut this = Self {
            is_true: vec![false; 2 * variables],
            trail: Vec::new(),
            implied: vec![Vec::new(); 2 * variables],
            watches: vec![Vec::new(); 2 * variables],
            arena: Vec::new(),
            is_refuted: false,
        };
        let mut units = Vec::new();
        for clause in clauses {
            match clause.iter().copied().sorted_unstable().dedup().collect_vec()[..] {
                [] => this.is_refuted = true,
                [only] => units.push(only),
                [a, b] => {
                    this.implied[(!a).0 as usize].push(b);
                    this.implied[(!b).0 as usize].push(a);
                }
                ref lits @ [a, b, ..] => {
                    this.watches[a.0 as usize].push((b, this.arena.len() as u32));
                    this.watches[b.0 as usize].push((a, this.arena.len() as u32));
                    this.arena.push(Lit(lits.len() as u32));
                    this.arena.extend_from_slice(lits);
                }
            }
        }
        this.is_refuted |= !units.into_iter().all(|unit| this.assume(unit));
        this
    }

    fn undo(&mut self, kept: usize) {
        self.trail.drain(kept..).for_each(|lit| self.is_true[lit.0 as usize] = false);
    }

    /// Says whether no clause fails.
    fn assume(&mut self, lit: Lit) -> bool {
        let mut next = self.trail.len();
        if !set(&mut self.is_true, &mut self.trail, lit) {
            return false;
        }
        while let Some(&lit) = self.trail.get(next) {
            next += 1;
            if !self.implied[lit.0 as usize].iter().all(|&implied| set(&mut self.is_true, &mut self.trail, implied))
                || !self.wake(!lit)
            {
                return false;
            }
        }
        true
    }

    /// Looks at the clauses that watch a literal which has become false.
    #[inline]
    fn wake(&mut self, falsified: Lit) -> bool {
        let mut watches = std::mem::take(&mut self.watches[falsified.0 as usize]);
        let mut holds = true;
        watches.retain_mut(|(other, start)| {
            if !holds || self.is_true[other.0 as usize] {
                return true;
            }
            let length = self.arena[*start as usize].0 as usize;
            let clause = &mut self.arena[*start as usize + 1..][..length];
            if clause[0] == falsified {
                clause.swap(0, 1);
            }
            *other = clause[0];
            if self.is_true[other.0 as usize] {
                return true;
            }
            let Some(at) = (2..length).find(|&at| !self.is_true[(!clause[at]).0 as usize]) else {
                holds = set(&mut self.is_true, &mut self.trail, *other);
                return true;
            };
            clause.swap(1, at);
            self.watches[clause[1].0 as usize].push((*other, *start));
            false
        });
        self.watches[falsified.0 as usize] = watches;
        holds
    }
}

/// Says whether it could be made true.
#[inline]
fn set(is_true: &mut [bool], trail: &mut Vec<Lit>, lit: Lit) -> bool {
    if is_true[(!lit).0 as usize] {
        return false;
    }
    if !std::mem::replace(&mut is_true[lit.0 as usize], true) {
        trail.push(lit);
    }
    true
}
