//! The pruning table: for each cost up to its depth, a filter of the positions that are just that far from a goal.
//!
//! The first layers are also kept exactly, one position for each class under symmetry. Later ones are filled by walking
//! out from those, and cost only a byte or two for each class.
//!
//! A filter may hold a position that is farther, but never lacks one that is just that far. So with layers to depth 7, a
//! pass for 12 walks every sequence of 5 moves and asks layer 7 about its end. A "yes" is checked by stepping down
//! through the layers.
//!
//! With a cache, the table may have more layers than the search has earned. The work that is counted goes by those that were
//! earned, so the methods take the same turns, and give the same answer.

use std::ops::{ControlFlow, Range};

use itertools::Itertools;

use super::classes::Classes;
use super::endings::Endings;
use super::filter::Filter;
use super::fingerprint::Fingerprints;
use super::sequences::{Action, Sequences, Word};
use super::tokens::{Spot, Tokens, applied};
use super::walk::{Branching, Leaf, Visitor, Walk};
use crate::analysis::group::Permutation;
use crate::analysis::pieces::Pieces;
use crate::limits::{Full, Key, Limits, Reservation, Stop};
use crate::search::parallel;

/// There is a layer for each step of cost, so no move may cost more steps than this.
const MOST_STEPS_IN_A_MOVE: u64 = 100;
/// A layer of no more candidates than this is kept exactly even where memory is short.
const TINY_LAYER: f64 = 4096.0;
/// An exact layer may take one part in this many of the spare memory.
const EXACT_SHARE: f64 = 4.0;
/// What a class takes besides its tokens, where vectors and hash tables may be half empty.
const CLASS_BYTES: usize = 48;
/// The filter of an exact layer is small, so it can be made sharp.
const SHARP_BYTES_EACH: f64 = 4.0;
const TASKS: usize = 256;
const BATCHES_BETWEEN_POLLS: u32 = 64;
const CLASSES_BETWEEN_POLLS: usize = 256;
/// A layer of no more candidates than this is always kept exactly.
const SMALL_LAYER: f64 = 60_000.0;
/// Larger layers are kept exactly while there are this many candidates for each new class.
const MANY_REPEATS: f64 = 1.3;
const MOST_EXACT: f64 = 16e6;
const AMPLE_BYTES_EACH: f64 = 2.0;
const LEAST_BYTES_EACH: f64 = 0.5;
/// The last layer leaves one part in this many of the memory, so that it still fits a run in which other methods hold more.
const ELBOW_ROOM: usize = 16;
/// So many bytes are read from a cache in a unit of work.
const BYTES_LOADED: f64 = 64.0;
/// A layer for the cache is built if it costs no more than this many times a search of at least so much work.
const INVESTMENT: f64 = 8.0;
const LONG_SEARCH: f64 = 2e8;
/// What keeping a position exactly costs, in fingerprints.
const EXACT_WORK: f64 = 3.0;
const NO_ACTION: Action = Action::MAX;

pub struct PruningTable {
    pub fingerprints: Fingerprints,
    /// The cost of one step.
    pub unit: u64,
    /// The depth that it would have without a cache.
    pub earned_depth: u64,
    /// The work of searches since that last grew, for any start.
    pub work_since: u64,
    /// A stop struck while it grew, so it must not be used again.
    pub is_half_made: bool,
    forward_endings: Endings,
    /// In steps.
    costs: Vec<u64>,
    pub filters: Vec<Filter>,
    /// For the moves undone.
    sequences: Sequences,
    endings: Endings,
    classes: Classes,
    /// The classes of each layer that is kept exactly.
    layers: Vec<Range<usize>>,
    /// For each of those layers, how many classes were reached by each move.
    arrivals: Vec<Vec<(usize, Action)>>,
    /// Candidates for each new class, in the last layer that is kept exactly.
    repeats: f64,
    is_full: bool,
    room_for_classes: Reservation,
}

/// How the next layer would be made.
#[derive(Clone, Copy)]
pub struct Growth {
    /// In fingerprints.
    pub work: f64,
    exact: bool,
    pub bytes: usize,
    /// Memory is too short for a filter of the usual size.
    is_cramped: bool,
}

/// The cost of one step, if the costs suit a table.
pub fn unit(costs: &[u64]) -> Option<u64> {
    let (&least, &most) = costs.iter().minmax().into_option().filter(|(least, _)| **least > 0)?;
    let units = (1..=MOST_STEPS_IN_A_MOVE).filter(|parts| least % parts == 0).map(|parts| least / parts);
    units.take_while(|unit| most / unit <= MOST_STEPS_IN_A_MOVE).find(|unit| costs.iter().all(|cost| cost % unit == 0))
}

impl PruningTable {
    /// The costs must have a [`unit`].
    pub fn new(
        pieces: &Pieces,
        tokens: &Tokens,
        costs: &[u64],
        forward: &Sequences,
        limits: &Limits,
    ) -> Result<Self, Full> {
        let unit = unit(costs).expect("the licence needed it");
        let has_bans = !tokens.banned.is_empty();
        let undone = pieces.moves.iter().map(Permutation::inverse).collect_vec();
        let backward = Sequences::learn(&undone, costs, has_bans);
        let costs = costs.iter().map(|cost| cost / unit).collect_vec();
        let mut table = Self {
            fingerprints: Fingerprints::new(tokens, limits),
            unit,
            earned_depth: 0,
            work_since: 0,
            is_half_made: false,
            forward_endings: Endings::new(&tokens.forward, &costs, forward, has_bans),
            endings: Endings::new(&tokens.backward, &costs, &backward, has_bans),
            costs,
            filters: Vec::new(),
            sequences: backward,
            classes: Classes::default(),
            layers: Vec::new(),
            arrivals: Vec::new(),
            repeats: 1.0,
            is_full: false,
            room_for_classes: limits.ledger.open(),
        };
        let filter = Filter::new(tokens.goals.len() * size_of::<u64>(), limits)?;
        for goal in &tokens.goals {
            let fingerprint = table.fingerprints.after(goal, &tokens.symmetries[0]);
            table.classes.insert(tokens, goal, fingerprint, NO_ACTION);
            filter.insert(fingerprint, false);
        }
        table.close_layer();
        table.filters.push(filter);
        Ok(table)
    }

    pub fn depth(&self) -> u64 {
        self.filters.len() as u64 - 1
    }

    /// Whether every position that can reach a goal is in the table.
    pub fn is_complete(&self) -> bool {
        self.layers.len() == self.filters.len() && self.edge_layers().all(|depth| self.layers[depth].is_empty())
    }

    /// The layer after those that were earned. `None` if it does not fit.
    pub fn growth(&self, tokens: &Tokens, limits: &Limits) -> Option<Growth> {
        if self.earned_depth == self.depth() {
            return self.next_layer(tokens, limits);
        }
        Some(Growth { work: self.candidates(tokens, self.earned_depth + 1), exact: false, bytes: 0, is_cramped: false })
    }

    /// Earns a layer, unless memory is short after all.
    pub fn grow(&mut self, tokens: &Tokens, growth: Growth, limits: &Limits) -> Result<(), Stop> {
        if self.earned_depth == self.depth() {
            self.add_layer(tokens, growth, limits)?;
        }
        self.earned_depth = self.depth().min(self.earned_depth + 1);
        self.work_since = 0;
        Ok(())
    }

    /// A layer that is not earned, if there is a cache and a search of this much work makes it worthwhile.
    pub fn growth_ahead(&self, tokens: &Tokens, work: f64, limits: &Limits) -> Option<Growth> {
        // With uneven costs, which of the best solutions is met first depends on the depth.
        let cache = limits.cache.as_ref().filter(|cache| cache.keeps_tables() && self.has_even_costs())?;
        let growth = self.next_layer(tokens, limits).filter(|growth| !growth.exact)?;
        let is_worthwhile = match cache.size(self.key(tokens, growth.is_cramped, limits)) {
            Some(bytes) if bytes.abs_diff(growth.bytes) < size_of::<u64>() => bytes as f64 <= work * BYTES_LOADED,
            _ => work >= LONG_SEARCH && growth.work <= work * INVESTMENT,
        };
        is_worthwhile.then_some(growth)
    }

    /// How many sequences lead from the exact layers to this depth.
    fn candidates(&self, tokens: &Tokens, depth: u64) -> f64 {
        let mut roots = Vec::new();
        for layer in self.edge_layers() {
            for &(count, last) in &self.arrivals[layer] {
                roots.extend(self.exits(layer, last, depth).map(|action| {
                    let left = depth - layer as u64 - self.costs[action as usize];
                    (self.sequences.context_after(action), left, count as f64)
                }));
            }
        }
        self.backwards(tokens).size(roots)
    }

    fn next_layer(&self, tokens: &Tokens, limits: &Limits) -> Option<Growth> {
        if self.is_full {
            return None;
        }
        let candidates = self.candidates(tokens, self.depth() + 1);
        let each = class_bytes(tokens) as f64;
        let kept = self.classes.actions.len() as f64;
        let free = limits.ledger.spare() as f64;
        let expected = candidates / self.repeats;
        let exact = self.layers.len() == self.filters.len()
            && (candidates <= SMALL_LAYER || self.repeats >= MANY_REPEATS)
            && kept + expected <= MOST_EXACT
            && (candidates * each <= free / EXACT_SHARE || candidates <= TINY_LAYER);
        if exact {
            return Some(Growth {
                work: candidates * EXACT_WORK,
                exact,
                bytes: (candidates * SHARP_BYTES_EACH) as usize,
                is_cramped: false,
            });
        }
        let entries = if tokens.inversion.is_some() { candidates / 2.0 } else { candidates };
        let wanted = (entries * AMPLE_BYTES_EACH).min(free - (limits.ledger.capacity() / ELBOW_ROOM) as f64);
        let is_cramped = wanted < entries * AMPLE_BYTES_EACH;
        let stored = limits.cache.as_ref().and_then(|cache| cache.size(self.key(tokens, is_cramped, limits)));
        let bytes = stored.filter(|&bytes| is_cramped && bytes as f64 <= free).unwrap_or(wanted as usize);
        (wanted >= entries * LEAST_BYTES_EACH).then_some(Growth { work: candidates, exact, bytes, is_cramped })
    }

    /// Of the next layer. One that fills the memory belongs to that limit, so that runs with others do not replace it.
    fn key(&self, tokens: &Tokens, is_cramped: bool, limits: &Limits) -> Key {
        let Tokens { backward, goals, banned, .. } = tokens;
        Key::of((
            "layer",
            backward,
            goals,
            banned,
            &self.costs,
            &self.fingerprints,
            self.depth(),
            is_cramped.then_some(limits.memory),
        ))
    }

    pub fn add_layer(&mut self, tokens: &Tokens, growth: Growth, limits: &Limits) -> Result<(), Stop> {
        let Ok(mut filter) = Filter::new(growth.bytes, limits) else {
            self.is_full = true;
            return Ok(());
        };
        self.is_half_made = true;
        if growth.exact {
            self.list(tokens, &filter, limits)?;
            self.is_full = self.room_for_classes.resize(self.classes.actions.len() * class_bytes(tokens)).is_err();
        } else {
            let distance = (self.depth() + 1) * self.unit;
            let title = format!("the positions of {} pieces that are {distance} from the goal", tokens.count);
            let key = self.key(tokens, growth.is_cramped, limits);
            limits.recall(key, &title, &mut filter, |filter| self.fill(tokens, filter, limits))?;
        }
        self.filters.push(filter);
        self.is_half_made = false;

        Ok(())
    }

    /// The tree that ends in this table.
    pub fn forwards<'a>(&'a self, tokens: &'a Tokens, sequences: &'a Sequences) -> Branching<'a> {
        let Self { costs, forward_endings: endings, fingerprints, .. } = self;
        Branching { tokens, moves: &tokens.forward, costs, endings, sequences, fingerprints, horizon: self.depth() }
    }

    /// Moves that cost exactly `left` and end in a goal. There are some if the position is just that far from one.
    pub fn descend(&self, tokens: &Tokens, position: &[Spot], left: u64) -> Option<Word> {
        if left == 0 {
            let fingerprint = self.fingerprints.after(position, &tokens.symmetries[0]);
            return self
                .classes
                .find(tokens, position, fingerprint)
                .filter(|class| self.layers[0].contains(class))
                .map(|_| Word::new());
        }
        tokens.forward.iter().zip(&self.costs).enumerate().find_map(|(number, (action, &cost))| {
            let left = left.checked_sub(cost)?;
            if !self.filters[left as usize].may_hold(self.fingerprints.after(position, action))
                || !tokens.permits(position, action)
            {
                return None;
            }
            let mut word = self.descend(tokens, &applied(position, action).collect_vec(), left)?;
            word.insert(0, number as Action);
            Some(word)
        })
    }

    /// The earned depths that one move can lead into from outside them.
    pub fn rim(&self) -> Range<usize> {
        let end = self.earned_depth as usize + 1;
        end.saturating_sub(self.dearest())..end
    }

    /// Whether this layer's filter is seldom wrong.
    pub fn is_sharp(&self, depth: u32) -> bool {
        (depth as usize) < self.layers.len()
    }

    pub fn has_even_costs(&self) -> bool {
        self.dearest() == 1
    }

    fn close_layer(&mut self) {
        let classes = self.layers.last().map_or(0, |last| last.end)..self.classes.actions.len();
        self.arrivals
            .push(self.classes.actions[classes.clone()].iter().copied().sorted_unstable().dedup_with_count().collect());
        self.layers.push(classes);
    }

    fn dearest(&self) -> usize {
        self.costs.iter().copied().max().unwrap_or(1) as usize
    }

    /// The exact layers that one move can lead out of.
    fn edge_layers(&self) -> Range<usize> {
        self.layers.len().saturating_sub(self.dearest())..self.layers.len()
    }

    /// The moves that may lead from an exact layer past all of them, but not past `depth`.
    fn exits(&self, layer: usize, last: Action, depth: u64) -> impl Iterator<Item = Action> {
        let any = self.sequences.edges[0].iter().map(|edge| edge.action).filter(move |_| last == NO_ACTION);
        let following = self.sequences.after.get(last as usize).into_iter().flatten().copied();
        let reach = self.layers.len() as u64..=depth;
        any.chain(following).filter(move |&action| reach.contains(&(layer as u64 + self.costs[action as usize])))
    }

    fn backwards<'a>(&'a self, tokens: &'a Tokens) -> Branching<'a> {
        let Self { costs, endings, sequences, fingerprints, .. } = self;
        Branching { tokens, moves: &tokens.backward, costs, endings, sequences, fingerprints, horizon: 0 }
    }

    fn list(&mut self, tokens: &Tokens, filter: &Filter, limits: &Limits) -> Result<(), Stop> {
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

    fn fill(&self, tokens: &Tokens, filter: &mut Filter, limits: &Limits) -> Result<(), Stop> {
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

fn class_bytes(tokens: &Tokens) -> usize {
    2 * size_of::<Spot>() * tokens.count + CLASS_BYTES
}

#[cfg(test)]
impl Growth {
    /// As if the layer were too large to keep exactly, and memory short.
    pub fn cramped(self) -> Self {
        Self { exact: false, bytes: 1, ..self }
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
