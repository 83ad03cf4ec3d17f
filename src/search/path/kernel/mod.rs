//! The puzzle compiled for search: it turns batches of packed states into their canonical neighbours.

mod columns;
mod expansion;
mod guards;
mod layout;
mod machine;
mod program;
#[cfg(target_arch = "x86_64")]
mod vector;

use itertools::Itertools;

pub use layout::{Key, hash};
pub use program::{Condition, Program};

use crate::analysis::cases::{Cases, Effect};
use crate::analysis::facts::Facts;
use crate::analysis::goals;
use crate::analysis::symmetry::{Canonical, Workspace};
use crate::ir::{Evaluator, ExprId, Landing, MoveId, Rules, State, StepId, Turn};
use crate::limits::Instructions;
use crate::search::cpu;
use expansion::Buffers;
use layout::Layout;
use machine::{Machine, Rule};

const PLAIN_NODE_WORK: u64 = 4;
/// How many small operations add as much again to a neighbour, and how many the evaluator takes for a move.
const OPERATIONS_FOR_A_NODE: u64 = 32;
const UNLISTED_OPERATIONS: usize = 100;
/// Up to this many places, symmetry costs next to nothing.
const VECTOR_PLACES: usize = 32;

/// The roots of the filter.
const BROKEN: usize = 0;
const NEVER: usize = 1;

pub struct Kernel<'a> {
    pub rules: &'a Rules,
    pub layout: Layout,
    pub canonical: Canonical,
    /// The different costs of moves, rising. Moves are run one such *class* at a time.
    pub costs: Vec<u64>,
    /// What one neighbour costs to make, where the plainest cost 1. Budgets are scaled by it, so it does not depend
    /// on the CPU.
    pub weight: u64,
    metric: Metric,
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only x86-64 has a vector kernel"))]
    instructions: Instructions,
    forward: Vec<Machine>,
    backward: Option<Vec<Machine>>,
    goal: Condition,
    /// `broken` and `never`, unless both are false.
    filter: Option<Program>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Cost,
    Moves,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// Where a legal turn leads.
#[derive(Clone, Copy, Debug)]
pub enum Next<'s> {
    State(&'s [u16]),
    Win,
    Fault,
}

/// Working memory for one thread.
#[derive(Default)]
pub struct Scratch<'a> {
    state: State,
    registers: Vec<i64>,
    evaluator: Option<Evaluator<'a>>,
    workspace: Workspace,
    buffers: Buffers,
    key: Vec<u32>,
}

impl<'a> Kernel<'a> {
    pub fn new(facts: &Facts<'a>, canonical: Canonical, metric: Metric) -> Self {
        let Facts { rules, ref cases, limits, .. } = *facts;
        let can_win = rules.steps.reachable(rules.moves.iter().map(|action| action.body)).contains(&StepId::WIN);
        let size = |place| if canonical.anchor() == Some(place) { 1 } else { rules.places[place].domain.len() };
        let is_filtered = rules.broken != ExprId::FALSE || rules.never != ExprId::FALSE;
        let mut kernel = Self {
            rules,
            layout: Layout::new((0..rules.places.len()).map(size), can_win),
            canonical,
            costs: Vec::new(),
            weight: 1,
            metric,
            instructions: cpu::instructions(limits),
            forward: Vec::new(),
            backward: None,
            goal: Condition::new(&mut rules.exprs.clone(), goals::condition(rules).unwrap_or(ExprId::TRUE)),
            filter: is_filtered.then(|| Program::new(&rules.exprs, &[rules.broken, rules.never])),
        };
        kernel.costs = cases.list.iter().map(|case| kernel.cost(case.turn.action)).sorted().dedup().collect();
        kernel.forward = kernel.machines(cases);
        kernel.weight = kernel.weigh();
        kernel
    }

    pub fn add_backward(&mut self, inverse: &Cases) {
        self.backward = Some(self.machines(inverse));
    }

    pub fn runs(&self, direction: Direction) -> bool {
        direction == Direction::Forward || self.backward.is_some()
    }

    pub fn cost(&self, action: MoveId) -> u64 {
        if self.metric == Metric::Moves { 1 } else { self.rules.moves[action as usize].cost }
    }

    /// What making and storing this many neighbours costs, in the meter's units.
    pub fn work(&self, neighbours: u64) -> u64 {
        neighbours.saturating_mul(self.weight * PLAIN_NODE_WORK)
    }

    /// An upper bound on the neighbours of a state in one class, but for unlisted choices.
    pub fn breadth(&self, direction: Direction, class: usize) -> usize {
        self.machine(direction, class).rules.len()
    }

    /// Appends the keys of the neighbours of these keys, by the moves of one class. Gives the number of the first key
    /// from which a move faults; going backward, such moves are just illegal.
    pub fn expand(
        &self,
        direction: Direction,
        class: usize,
        keys: &[u32],
        scratch: &mut Scratch<'a>,
        out: &mut Vec<u32>,
    ) -> Option<usize> {
        let machine = self.machine(direction, class);
        #[cfg(target_arch = "x86_64")]
        if let Some(vector) = &machine.vector {
            return vector.expand(&machine.guards, keys, out);
        }
        self.expand_portably(machine, keys, scratch, out).filter(|_| direction == Direction::Forward)
    }

    /// Calls `visit` with each legal turn from a state, in no useful order, and where it leads.
    pub fn turns(&self, state: &[u16], scratch: &mut Scratch<'a>, visit: &mut dyn FnMut(&Turn, Next<'_>)) {
        for machine in &self.forward {
            let screened = machine.screen.run(state, &mut scratch.registers).collect_vec();
            for rule in machine.guards.passing(state).flatten().map(|case| &machine.rules[case]) {
                if rule.screens.iter().all(|&root| screened[root] != 0) {
                    self.follow(rule, state, scratch, visit);
                }
            }
        }
    }

    /// The key of a state's class, or of the end of a game that was won.
    pub fn key(&self, state: Option<&[u16]>, scratch: &mut Scratch<'a>) -> Key {
        scratch.key.clear();
        match state {
            Some(state) => self.layout.pack(self.canonical.apply(state, &mut scratch.workspace), &mut scratch.key),
            None => self.layout.pack_won(&mut scratch.key),
        }
        Key::from_slice(&scratch.key)
    }

    pub fn state(&self, key: &[u32]) -> State {
        let mut state = State::new();
        self.layout.unpack(key, &mut state);
        state
    }

    pub fn is_goal(&self, key: &[u32], scratch: &mut Scratch<'a>) -> bool {
        self.layout.unpack(key, &mut scratch.state);
        self.layout.is_won(key) || self.goal.holds(&scratch.state, &mut scratch.registers)
    }

    fn weigh(&self) -> u64 {
        let places = self.rules.places.len();
        let unlisted = self.forward.iter().flat_map(|machine| &machine.rules);
        let unlisted = unlisted.filter(|rule| matches!(rule.effect, Effect::Unlisted)).count();
        let machines = self.forward.iter().map(|machine| machine.guards.effort() + machine.code_size()).sum::<usize>();
        let filter = self.filter.as_ref().map_or(0, |filter| places + filter.len());
        let symmetry = if places > VECTOR_PLACES && !self.canonical.is_trivial() { 2 * places } else { 0 };
        let work =
            (machines + self.goal.len() / 8) / 4 + places / 4 + filter + symmetry + UNLISTED_OPERATIONS * unlisted;
        1 + work as u64 / OPERATIONS_FOR_A_NODE
    }

    fn machine(&self, direction: Direction, class: usize) -> &Machine {
        match direction {
            Direction::Forward => &self.forward[class],
            Direction::Backward => &self.backward.as_ref().expect("inverses are derived before they are used")[class],
        }
    }

    fn machines(&self, cases: &Cases) -> Vec<Machine> {
        let mut classes = cases.list.iter().into_group_map_by(|case| self.cost(case.turn.action));
        let machine = |cost| {
            let class = classes.remove(cost).unwrap_or_default();
            Machine::new(self, &cases.exprs, class)
        };
        self.costs.iter().map(machine).collect()
    }

    /// Runs a rule whose tests and screens hold.
    fn follow(&self, rule: &Rule, state: &[u16], scratch: &mut Scratch<'a>, visit: &mut dyn FnMut(&Turn, Next<'_>)) {
        let Scratch { state: child, registers, evaluator, .. } = scratch;
        let mut values = rule.code.run(state, registers).collect_vec().into_iter();
        if values.by_ref().take(rule.conditions).any(|holds| holds == 0) {
            return;
        }
        match &rule.effect {
            Effect::Writes(writes) => {
                state.clone_into(child);
                let computed = || values.next().expect("each has a root") as u16;
                machine::write(writes, state, computed, |place, position| child[place] = position);
                self.arrive(child, registers).into_iter().for_each(|next| visit(&rule.turn, next));
            }
            Effect::Win => visit(&rule.turn, Next::Win),
            Effect::Trap => visit(&rule.turn, Next::Fault),
            Effect::Unlisted => {
                let action = rule.turn.action;
                let evaluator = evaluator.get_or_insert_with(|| Evaluator::new(&self.rules.exprs));
                evaluator.load(state);
                evaluator.landings(self.rules, self.rules.moves[action as usize].body, &mut |choices, landing| {
                    let next = match &landing {
                        Landing::State(child) => self.arrive(child, registers),
                        Landing::Win => Some(Next::Win),
                        Landing::Trap => Some(Next::Fault),
                    };
                    next.into_iter().for_each(|next| visit(&Turn { action, choices: choices.to_vec() }, next));
                });
            }
        }
    }

    fn arrive<'s>(&self, child: &'s [u16], registers: &mut Vec<i64>) -> Option<Next<'s>> {
        match self.filter.as_ref().and_then(|filter| filter.run(child, registers).position(|holds| holds != 0)) {
            None => Some(Next::State(child)),
            Some(BROKEN) => Some(Next::Fault),
            Some(_) => None,
        }
    }
}

impl<'s> Next<'s> {
    /// The state that it leaves, in the form that [`Kernel::key`] takes. `None` for a fault.
    pub fn landing(self) -> Option<Option<&'s [u16]>> {
        match self {
            Self::State(state) => Some(Some(state)),
            Self::Win => Some(None),
            Self::Fault => None,
        }
    }
}

impl Direction {
    pub fn opposite(self) -> Self {
        if self == Self::Forward { Self::Backward } else { Self::Forward }
    }
}
