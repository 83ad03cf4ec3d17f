//! The puzzle compiled for search: it turns batches of packed states into their canonical neighbours.

mod columns;
mod edit;
mod expansion;
mod guards;
mod layout;
mod machine;
mod pins;
mod program;
#[cfg(target_arch = "x86_64")]
mod vector;

use std::sync::Arc;

use itertools::Itertools;

pub use layout::{Key, hash};
pub use program::{Condition, Program};

use crate::analysis::cases::{Cases, Effect, Guard};
use crate::analysis::facts::Facts;
use crate::analysis::goals;
use crate::analysis::symmetry::{Canonical, Workspace};
use crate::ir::{Evaluator, ExprId, Landing, MoveId, Rules, State, StepId, Turn};
use crate::limits::Instructions;
use crate::search::cpu;
use columns::{Code, Registers};
use expansion::Buffers;
use layout::Layout;
use machine::{Machine, Rule, Staged};

const PLAIN_NODE_WORK: u64 = 4;
/// In picoseconds: a unit of work, a small operation on one state, and a move that is left to the evaluator.
const WORK: u64 = 10_000;
const OPERATION: u64 = 1000;
const UNLISTED: u64 = 200_000;
/// Starting an instruction on columns takes this long, however few states it is for.
const DISPATCH: u64 = 3000;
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
    /// What one neighbour costs to make, in the meter's units. It does not depend on the CPU.
    pub child_work: u64,
    metric: Metric,
    /// With a field for every place.
    full_layout: Layout,
    instructions: Instructions,
    forward: Vec<Machine>,
    backward: Option<Vec<Machine>>,
    /// All the moves at once, if they have several costs and it has been asked for.
    whole: Option<Machine>,
    /// The tests of single places that the goal makes, and code for the rest.
    goal: (Guard, Code),
    /// `broken` and `never`, unless both are false.
    filter: Option<Code>,
}

/// Where a neighbour came from.
#[derive(Clone, Copy)]
pub struct Origin {
    /// Its number among the keys that were expanded.
    pub parent: u32,
    pub class: u32,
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
    registers: Registers,
    numbers: Vec<u32>,
    evaluator: Option<Evaluator<'a>>,
    judge: Option<Evaluator<'a>>,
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
        let full_layout = Layout::new(rules.places.iter().map(|place| place.domain.len()), can_win);
        let mut exprs = cases.exprs.clone();
        let goal = Guard::of(&mut exprs, goals::condition(rules).unwrap_or(ExprId::TRUE));
        let staged = machine::stage(&mut exprs, &cases.list);
        let source = Arc::new(columns::Source { exprs, layout: full_layout.clone() });
        let rest_of_goal = Code::new(&source, &[goal.rest], &[]);
        let mut kernel = Self {
            rules,
            layout: Layout::new((0..rules.places.len()).map(size), can_win),
            canonical,
            costs: Vec::new(),
            child_work: 0,
            metric,
            full_layout,
            instructions: cpu::instructions(limits),
            forward: Vec::new(),
            backward: None,
            whole: None,
            goal: (goal, rest_of_goal),
            filter: is_filtered.then(|| Code::new(&source, &[rules.broken, rules.never], &[])),
        };
        kernel.costs = cases.list.iter().map(|case| kernel.cost(case.turn.action)).sorted().dedup().collect();
        kernel.forward = kernel.machines(&source, &staged);
        kernel.child_work = kernel.weigh();
        kernel
    }

    pub fn add_backward(&mut self, inverse: &Cases) {
        let (source, staged) = self.stage(inverse);
        self.backward = Some(self.machines(&source, &staged));
    }

    /// Readies it for [`Self::expand_all`].
    pub fn add_whole(&mut self, cases: &Cases) {
        if self.whole.is_none() && self.forward.len() != 1 {
            let (source, staged) = self.stage(cases);
            self.whole = Some(Machine::new(self, &source, staged.iter().collect()));
        }
    }

    pub fn runs(&self, direction: Direction) -> bool {
        direction == Direction::Forward || self.backward.is_some()
    }

    pub fn cost(&self, action: MoveId) -> u64 {
        if self.metric == Metric::Moves { 1 } else { self.rules.moves[action as usize].cost }
    }

    /// What looking for the moves of one class from a state costs, in picoseconds.
    fn parent_time(machine: &Machine) -> u64 {
        machine.screen.picoseconds + machine.guards.effort() as u64 * OPERATION / 2
    }

    /// What expanding this many states by one class of moves costs, and making and storing their neighbours.
    pub fn work(&self, parents: u64, neighbours: u64) -> u64 {
        let parent_time = self.forward.iter().map(Self::parent_time).sum::<u64>() / self.forward.len().max(1) as u64;
        neighbours.saturating_mul(self.child_work).saturating_add(parents.saturating_mul(parent_time) / WORK)
    }

    /// What making a neighbour costs if only this many states are expanded at a time, supposing that each has a few.
    pub fn child_work_in(&self, batch: usize) -> u64 {
        let machine = self.whole();
        let own = machine.mean(|rule| rule.code.as_ref().map_or(0, Code::len) as u64);
        let shared = machine.screen.len() + self.filter.as_ref().map_or(0, Code::len);
        self.child_work + (own + (shared / 4 / batch) as u64 + self.goal.1.len() as u64) * DISPATCH / WORK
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
            return vector.expand(&machine.guards, keys, out, |_, _| ());
        }
        self.expand_portably(machine, keys, scratch, out, None).filter(|_| direction == Direction::Forward)
    }

    /// The same, forward by all the moves, with where each neighbour came from.
    pub fn expand_all(
        &self,
        keys: &[u32],
        scratch: &mut Scratch<'a>,
        out: &mut Vec<u32>,
        origins: &mut Vec<Origin>,
    ) -> Option<usize> {
        let machine = self.whole();
        #[cfg(target_arch = "x86_64")]
        if let Some(vector) = &machine.vector {
            let note = |parent: usize, rule: usize| {
                origins.push(Origin { parent: parent as u32, class: machine.rules[rule].class as u32 })
            };
            return vector.expand(&machine.guards, keys, out, note);
        }
        self.expand_portably(machine, keys, scratch, out, Some(origins))
    }

    /// Calls `visit` with each legal turn from a state, in no useful order, and where it leads.
    pub fn turns(&self, state: &[u16], scratch: &mut Scratch<'a>, visit: &mut dyn FnMut(&Turn, Next<'_>)) {
        let rules = self.rules;
        let evaluator = scratch.evaluator.get_or_insert_with(|| Evaluator::new(&rules.exprs));
        let judge = scratch.judge.get_or_insert_with(|| Evaluator::new(&rules.exprs));
        evaluator.load(state);
        for machine in &self.forward {
            let indexed = machine
                .guards
                .passing(|place| state[place as usize].into())
                .flatten()
                .map(|guard| machine.indexed[guard]);
            let candidates = indexed
                .chain(machine.screened.iter().copied())
                .chain(machine.pinned_rules(|place| state[place as usize]))
                .sorted_unstable()
                .map(|rule| machine.rules[rule as usize].case.turn.action);
            for action in candidates.unique() {
                evaluator.landings(rules, rules.moves[action as usize].body, &mut |choices, landing| {
                    let next = match &landing {
                        Landing::State(child) => arrive(rules, child, judge),
                        Landing::Win => Some(Next::Win),
                        Landing::Trap => Some(Next::Fault),
                    };
                    next.into_iter().for_each(|next| visit(&Turn { action, choices: choices.to_vec() }, next));
                });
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
        self.first_goal(key, scratch).is_some()
    }

    /// Its number among the keys.
    pub fn first_goal(&self, keys: &[u32], scratch: &mut Scratch<'a>) -> Option<usize> {
        let Scratch { key: buffer, state, numbers, registers, .. } = scratch;
        let Self { goal: (guard, rest), full_layout: layout, .. } = self;
        let keys = self.in_full(keys, buffer, state);
        let mut first = None;
        numbers.clear();
        for (key, number) in keys.chunks_exact(layout.words).zip(0..) {
            let passes = || guard.tests.iter().all(|(place, allowed)| allowed[layout.get(key, *place) as usize]);
            if layout.is_won(key) || guard.rest == ExprId::TRUE && passes() {
                first = Some(number);
                break;
            } else if guard.rest != ExprId::FALSE && passes() {
                numbers.push(number);
            }
        }
        registers.run(rest, (keys, layout.words), numbers, self.instructions, |results| {
            results.where_holds(0, |_, number| first = Some(first.map_or(number, |first| first.min(number))));
        });
        first.map(|number| number as usize)
    }

    fn weigh(&self) -> u64 {
        let places = self.rules.places.len();
        let rule_time = |rule: &Rule| {
            let unlisted = if matches!(rule.case.effect, Effect::Unlisted) { UNLISTED } else { 0 };
            // A rule's code is run for few states at a time, and for some that then fail it.
            unlisted
                + rule.edit.len() as u64 * OPERATION / 2
                + rule.code.as_ref().map_or(0, |code| 4 * code.picoseconds)
        };
        let rules =
            self.forward.iter().map(|machine| machine.mean(rule_time)).sum::<u64>() / self.forward.len().max(1) as u64;
        let tests = self.filter.as_ref().map_or(0, |filter| filter.picoseconds) + self.goal.1.picoseconds;
        let symmetry = if places > VECTOR_PLACES && !self.canonical.is_trivial() { 4 * places } else { 0 };
        PLAIN_NODE_WORK + (rules + tests + (symmetry + 2 * self.layout.words - 4) as u64 * OPERATION) / WORK
    }

    fn whole(&self) -> &Machine {
        self.whole.as_ref().or(self.forward.first().filter(|_| self.forward.len() == 1)).expect("it was readied")
    }

    fn machine(&self, direction: Direction, class: usize) -> &Machine {
        match direction {
            Direction::Forward => &self.forward[class],
            Direction::Backward => &self.backward.as_ref().expect("inverses are derived before they are used")[class],
        }
    }

    fn stage<'c>(&self, cases: &'c Cases) -> (Arc<columns::Source>, Vec<Staged<'c>>) {
        let mut exprs = cases.exprs.clone();
        let staged = machine::stage(&mut exprs, &cases.list);
        (Arc::new(columns::Source { exprs, layout: self.full_layout.clone() }), staged)
    }

    fn machines(&self, source: &Arc<columns::Source>, cases: &[Staged<'_>]) -> Vec<Machine> {
        let mut classes = cases.iter().into_group_map_by(|staged| self.cost(staged.case.turn.action));
        self.costs.iter().map(|cost| Machine::new(self, source, classes.remove(cost).unwrap_or_default())).collect()
    }
}

fn arrive<'s>(rules: &Rules, child: &'s [u16], judge: &mut Evaluator<'_>) -> Option<Next<'s>> {
    judge.load(child);
    if judge.holds(rules.broken) {
        Some(Next::Fault)
    } else {
        (!judge.holds(rules.never)).then_some(Next::State(child))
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
