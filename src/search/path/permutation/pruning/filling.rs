//! Works out the pruning table's next layer: exactly, or by walking out from the exact layers.

use std::ops::{ControlFlow, Range};

use super::super::filter::Filter;
use super::super::sequences::Action;
use super::super::tokens::{Tokens, applied};
use super::super::walk::{Leaf, Visitor, Walk};
use super::PruningTable;
use crate::limits::{Limits, Stop};
use crate::search::parallel;

const TASKS: usize = 256;
const BATCHES_BETWEEN_POLLS: u32 = 64;
const CLASSES_BETWEEN_POLLS: usize = 256;

impl PruningTable {
    pub(super) fn list(&mut self, tokens: &Tokens, filter: &Filter, limits: &Limits) -> Result<(), Stop> {
        let first = self.classes.actions.len();
        let depth = self.depth() + 1;
        let mut candidates = 0;
        let mut actions = Vec::new();
        let mut next = Vec::new();
        for layer in self.edge_layers() {
            for class in self.layers[layer].clone() {
                if class.is_multiple_of(CLASSES_BETWEEN_POLLS) {
                    limits.check()?;
                }
                actions.extend(self.exits(layer, self.classes.actions[class], depth));
                for action in actions.drain(..) {
                    let position = self.classes.position(tokens, class);
                    let map = &tokens.backward[action as usize];
                    if tokens.permits(position, map) {
                        let fingerprint = self.fingerprints.after(position, map);
                        filter.prefetch(fingerprint);
                        next.clear();
                        next.extend(applied(position, map));
                        candidates += 1;
                        if self.classes.insert(tokens, &next, fingerprint, action) {
                            filter.insert(fingerprint, false);
                        }
                    }
                }
            }
        }
        self.close_layer();
        self.repeats = (f64::from(candidates) / (self.classes.actions.len() - first).max(1) as f64).max(1.0);
        Ok(())
    }

    pub(super) fn fill(&self, tokens: &Tokens, filter: &mut Filter, limits: &Limits) -> Result<(), Stop> {
        filter.clear();
        let filter = &*filter;
        let depth = self.depth() + 1;
        let mut shares = Vec::new();
        for layer in self.edge_layers() {
            let Range { start, end } = self.layers[layer];
            let size = (end - start).div_ceil(TASKS).max(1);
            shares.extend((start..end).step_by(size).map(|first| (layer, first..end.min(first + size))));
        }
        let outcomes = parallel::map(limits, shares, |(layer, classes)| {
            let mut walk = Walk::new(self.backwards(tokens), Filling { filter, limits, batches: 0 });
            for class in classes {
                for action in self.exits(layer, self.classes.actions[class], depth) {
                    let context = self.sequences.context_after(action);
                    walk.begin(self.classes.position(tokens, class), action, context, depth - layer as u64)?;
                }
            }
            walk.flush()
        });
        outcomes.into_iter().find_map(ControlFlow::break_value).map_or(Ok(()), Err)
    }
}

struct Filling<'a> {
    filter: &'a Filter,
    limits: &'a Limits,
    batches: u32,
}

impl Visitor for Filling<'_> {
    type Break = Stop;
    const TRAILS: bool = false;

    fn visit(&mut self, leaves: &[Leaf], _: &[Action]) -> ControlFlow<Stop> {
        leaves.iter().for_each(|leaf| self.filter.prefetch(leaf.fingerprint));
        leaves.iter().for_each(|leaf| self.filter.insert(leaf.fingerprint, self.limits.threads > 1));
        self.batches = self.batches.wrapping_add(1);
        match (self.batches % BATCHES_BETWEEN_POLLS == 1).then(|| self.limits.check()) {
            Some(Err(stop)) => ControlFlow::Break(stop),
            _ => ControlFlow::Continue(()),
        }
    }
}
