//! Makes the neighbours of a batch of states, without the vector kernel.

use super::columns::{Columns, Rows};
use super::machine::{Machine, Rule, write};
use super::{Kernel, Scratch};
use crate::analysis::cases::Effect;
use crate::analysis::symmetry::Workspace;
use crate::ir::{Evaluator, Landing};

/// Children are filtered and packed once they are this many.
const CHILDREN_AT_ONCE: usize = 256;

/// What is kept from one batch to the next, to save allocating it.
#[derive(Default)]
pub struct Buffers {
    parents: Rows,
    /// The parents that are not won games.
    numbers: Vec<u32>,
    screened: Columns,
    computed: Columns,
    /// Each case that has code to run, with a parent that has passed its other tests.
    waiting: Vec<(u32, u32)>,
    nursery: Nursery,
}

/// Children that are still to be filtered.
#[derive(Default)]
struct Nursery {
    children: Rows,
    parents: Vec<u32>,
    numbers: Vec<u32>,
    filtered: Columns,
}

struct Expansion<'e, 'a> {
    kernel: &'e Kernel<'a>,
    keys: &'e [u32],
    parents: &'e Rows,
    nursery: &'e mut Nursery,
    workspace: &'e mut Workspace,
    evaluator: &'e mut Option<Evaluator<'a>>,
    /// Whether a child's key is its parent's with a few fields changed.
    edits_keys: bool,
    out: &'e mut Vec<u32>,
    first_faulty: Option<usize>,
}

impl<'a> Kernel<'a> {
    pub(super) fn expand_portably(
        &self,
        machine: &Machine,
        keys: &[u32],
        scratch: &mut Scratch<'a>,
        out: &mut Vec<u32>,
    ) -> Option<usize> {
        let Scratch { buffers, workspace, evaluator, .. } = scratch;
        let Buffers { parents, numbers, screened, computed, waiting, nursery } = buffers;
        parents.places = self.rules.places.len();
        nursery.children.places = parents.places;
        parents.values.clear();
        numbers.clear();
        for (key, number) in keys.chunks_exact(self.layout.words).zip(0..) {
            self.layout.unpack_onto(key, &mut parents.values);
            numbers.extend((!self.layout.is_won(key)).then_some(number));
        }
        screened.run(&machine.screen, parents, numbers);

        let edits_keys = self.canonical.is_trivial() && self.filter.is_none();
        let mut expansion = Expansion {
            kernel: self,
            keys,
            parents,
            nursery,
            workspace,
            evaluator,
            edits_keys,
            out,
            first_faulty: None,
        };
        for (lane, &parent) in numbers.iter().enumerate() {
            for case in machine.guards.passing(parents.row(parent as usize)).flatten() {
                let rule = &machine.rules[case];
                if rule.screens.iter().any(|&root| screened.get(root, lane) == 0) {
                    continue;
                }
                if rule.code.len() == 0 {
                    expansion.follow(rule, parent as usize, || 0);
                } else {
                    waiting.push((case as u32, parent));
                }
            }
        }

        waiting.sort_unstable();
        for alike in waiting.chunk_by(|a, b| a.0 == b.0) {
            let rule = &machine.rules[alike[0].0 as usize];
            numbers.clear();
            numbers.extend(alike.iter().map(|&(_, parent)| parent));
            computed.run(&rule.code, parents, numbers);
            for (lane, &parent) in numbers.iter().enumerate() {
                if (0..rule.conditions).all(|root| computed.get(root, lane) != 0) {
                    let mut roots = rule.conditions..;
                    expansion.follow(rule, parent as usize, || roots.next().map_or(0, |root| computed.get(root, lane)));
                }
            }
        }
        waiting.clear();
        expansion.empty_nursery();
        expansion.first_faulty
    }
}

impl Expansion<'_, '_> {
    /// Runs a rule whose guard holds.
    #[inline]
    fn follow(&mut self, rule: &Rule, parent: usize, computed: impl FnMut() -> u16) {
        let layout = &self.kernel.layout;
        let state = self.parents.row(parent);
        match &rule.effect {
            Effect::Writes(writes) if self.edits_keys => {
                let begin = self.out.len();
                self.out.extend_from_slice(&self.keys[parent * layout.words..][..layout.words]);
                let key = &mut self.out[begin..];
                write(writes, state, computed, |place, position| layout.toggle(key, place, position ^ state[place]));
            }
            Effect::Writes(writes) => {
                let child = self.nursery.add(state, parent);
                write(writes, state, computed, |place, position| child[place] = position);
                if self.nursery.parents.len() >= CHILDREN_AT_ONCE {
                    self.empty_nursery();
                }
            }
            Effect::Win => layout.pack_won(self.out),
            Effect::Trap => note_fault(&mut self.first_faulty, parent),
            Effect::Unlisted => self.evaluate(rule, parent),
        }
    }

    fn evaluate(&mut self, rule: &Rule, parent: usize) {
        let Kernel { rules, layout, .. } = self.kernel;
        let evaluator = self.evaluator.get_or_insert_with(|| Evaluator::new(&rules.exprs));
        evaluator.load(self.parents.row(parent));
        evaluator.landings(rules, rules.moves[rule.turn.action as usize].body, &mut |_, landing| match landing {
            Landing::State(child) => _ = self.nursery.add(&child, parent),
            Landing::Win => layout.pack_won(self.out),
            Landing::Trap => note_fault(&mut self.first_faulty, parent),
        });
        self.empty_nursery();
    }

    fn empty_nursery(&mut self) {
        let Kernel { layout, canonical, filter, .. } = self.kernel;
        let Nursery { children, parents, numbers, filtered } = self.nursery;
        if let Some(filter) = filter {
            numbers.clear();
            numbers.extend(0..parents.len() as u32);
            filtered.run(filter, children, numbers);
        }
        for (child, &parent) in parents.iter().enumerate() {
            if filter.is_some() && filtered.get(super::BROKEN, child) != 0 {
                note_fault(&mut self.first_faulty, parent as usize);
            } else if filter.is_none() || filtered.get(super::NEVER, child) == 0 {
                layout.pack(canonical.apply(children.row(child), self.workspace), self.out);
            }
        }
        children.values.clear();
        parents.clear();
    }
}

impl Nursery {
    fn add(&mut self, state: &[u16], parent: usize) -> &mut [u16] {
        let begin = self.children.values.len();
        self.children.values.extend_from_slice(state);
        self.parents.push(parent as u32);
        &mut self.children.values[begin..]
    }
}

fn note_fault(first_faulty: &mut Option<usize>, parent: usize) {
    *first_faulty = Some(first_faulty.map_or(parent, |first| first.min(parent)));
}
