//! Makes the neighbours of a batch of states, without the vector kernel.

use super::columns::Registers;
use super::layout::Layout;
use super::machine::{Machine, Rule};
use super::{BROKEN, Kernel, NEVER, Origin, Scratch};
use crate::analysis::cases::Effect;
use crate::ir::{Evaluator, Landing, State};

/// What is kept from one batch to the next, to save allocating it.
#[derive(Default)]
pub struct Buffers {
    /// The parents, if they had to be laid out afresh.
    parents: Vec<u32>,
    numbers: Vec<u32>,
    /// For each rule that has code, the parents that have passed its other tests; and the rules that have any.
    waiting: Vec<Vec<u32>>,
    due: Vec<u32>,
    children: Vec<u32>,
    origins: Vec<Origin>,
    is_dropped: Vec<bool>,
}

/// The children as they are made: neither filtered nor canonical.
struct Nursery<'n, 'a> {
    kernel: &'n Kernel<'a>,
    layout: &'n Layout,
    parents: &'n [u32],
    children: &'n mut Vec<u32>,
    origins: &'n mut Vec<Origin>,
    state: &'n mut State,
    evaluator: &'n mut Option<Evaluator<'a>>,
    first_faulty: Option<u32>,
}

impl<'a> Kernel<'a> {
    pub(super) fn expand_portably(
        &self,
        machine: &Machine,
        keys: &[u32],
        scratch: &mut Scratch<'a>,
        out: &mut Vec<u32>,
        noted: Option<&mut Vec<Origin>>,
    ) -> Option<usize> {
        let Scratch { buffers, registers, workspace, evaluator, state, .. } = scratch;
        let Buffers { parents, numbers, waiting, due, children, origins, is_dropped } = buffers;
        let layout = &machine.source.layout;
        let parents = self.in_full(keys, parents, state);
        let is_final = self.canonical.is_trivial() && self.filter.is_none();
        children.clear();
        origins.clear();
        let made = if is_final { &mut *out } else { &mut *children };
        let mut nursery =
            Nursery { kernel: self, layout, parents, children: made, origins, state, evaluator, first_faulty: None };
        layout.number_states(parents, numbers);
        nursery.fill(machine, numbers, waiting, due, registers);
        let mut first_faulty = nursery.first_faulty;
        if let Some(filter) = &self.filter {
            is_dropped.clear();
            is_dropped.resize(origins.len(), false);
            layout.number_states(children, numbers);
            registers.run(filter, (children, layout.words), numbers, self.instructions, |results| {
                results.where_holds(NEVER, |_, child| is_dropped[child as usize] = true);
                results.where_holds(BROKEN, |_, child| {
                    is_dropped[child as usize] = true;
                    note_fault(&mut first_faulty, origins[child as usize].parent);
                });
            });
        }
        let is_kept = |&(child, _): &(usize, _)| self.filter.is_none() || !is_dropped[child];
        for (_, child) in children.chunks_exact(layout.words).enumerate().filter(is_kept) {
            if self.canonical.is_trivial() {
                out.extend_from_slice(child);
            } else if layout.is_won(child) {
                self.layout.pack_won(out);
            } else {
                layout.unpack(child, state);
                self.layout.pack(self.canonical.apply(state, workspace), out);
            }
        }
        if let Some(noted) = noted {
            noted.extend(
                (0..origins.len())
                    .filter(|&child| self.filter.is_none() || !is_dropped[child])
                    .map(|child| origins[child]),
            );
        }
        first_faulty.map(|parent| parent as usize)
    }

    /// The same states with a field for every place, which the anchor of a symmetry lacks in a key.
    pub(super) fn in_full<'k>(&self, keys: &'k [u32], buffer: &'k mut Vec<u32>, state: &mut State) -> &'k [u32] {
        if self.canonical.anchor().is_none() {
            return keys;
        }
        buffer.clear();
        for key in keys.chunks_exact(self.layout.words) {
            self.layout.unpack(key, state);
            if self.layout.is_won(key) {
                self.full_layout.pack_won(buffer)
            } else {
                self.full_layout.pack(state, buffer)
            }
        }
        buffer
    }
}

impl Nursery<'_, '_> {
    fn fill(
        &mut self,
        machine: &Machine,
        numbers: &[u32],
        waiting: &mut Vec<Vec<u32>>,
        due: &mut Vec<u32>,
        registers: &mut Registers,
    ) {
        let Self { layout, parents, kernel: &Kernel { instructions, .. }, .. } = *self;
        if waiting.len() < machine.rules.len() {
            waiting.resize(machine.rules.len(), Vec::new());
        }
        let mut pass = |number: u32, parent: u32| {
            let rule = &machine.rules[number as usize];
            if rule.code.is_none() {
                self.follow(rule, parent);
            } else {
                due.extend(waiting[number as usize].is_empty().then_some(number));
                waiting[number as usize].push(parent);
            }
        };
        for &parent in numbers {
            let key = &parents[parent as usize * layout.words..][..layout.words];
            for block in machine.guards.passing(|place| layout.get(key, place).into()) {
                block.for_each(|guard| pass(machine.indexed[guard], parent));
            }
            machine.pinned_rules(|place| layout.get(key, place)).for_each(|rule| pass(rule, parent));
        }
        if !machine.screened.is_empty() {
            registers.run(&machine.screen, (parents, layout.words), numbers, instructions, |results| {
                for (condition, &rule) in machine.screened.iter().enumerate() {
                    results.where_holds(condition, |_, parent| pass(rule, parent));
                }
            });
        }
        for number in due.drain(..).map(|number| number as usize) {
            let rule = &machine.rules[number];
            let code = rule.code.as_ref().expect("only those with code wait");
            registers.run(code, (parents, layout.words), &waiting[number], instructions, |results| {
                results.where_holds(0, |lane, parent| results.write(lane, self.follow(rule, parent)));
            });
            waiting[number].clear();
        }
    }

    /// Runs a rule whose guard holds. Gives the child, if there are writes to finish.
    #[inline]
    fn follow(&mut self, rule: &Rule, parent: u32) -> &mut [u32] {
        let key = &self.parents[parent as usize * self.layout.words..][..self.layout.words];
        let origin = Origin { parent, class: rule.class as u32 };
        match rule.case.effect {
            Effect::Writes(_) => {
                let begin = self.children.len();
                self.children.extend(key.iter().copied());
                self.origins.push(origin);
                rule.edit.apply(self.layout, key, &mut self.children[begin..]);
                return &mut self.children[begin..];
            }
            Effect::Win => self.land(Landing::Win, origin),
            Effect::Trap => self.land(Landing::Trap, origin),
            Effect::Unlisted => self.evaluate(rule, key, origin),
        }
        &mut []
    }

    fn evaluate(&mut self, rule: &Rule, key: &[u32], origin: Origin) {
        let rules = self.kernel.rules;
        let mut evaluator = self.evaluator.take().unwrap_or_else(|| Evaluator::new(&rules.exprs));
        self.layout.unpack(key, self.state);
        evaluator.load(self.state);
        evaluator.landings(rules, rules.moves[rule.case.turn.action as usize].body, &mut |_, landing| {
            self.land(landing, origin)
        });
        *self.evaluator = Some(evaluator);
    }

    fn land(&mut self, landing: Landing, origin: Origin) {
        match landing {
            Landing::State(child) => self.layout.pack(&child, self.children),
            Landing::Win => self.layout.pack_won(self.children),
            Landing::Trap => return note_fault(&mut self.first_faulty, origin.parent),
        }
        self.origins.push(origin);
    }
}

fn note_fault(first_faulty: &mut Option<u32>, parent: u32) {
    *first_faulty = Some(first_faulty.map_or(parent, |first| first.min(parent)));
}
