//! Walks every sequence that is not redundant, depth first, and hands over the fingerprints at their ends in batches,
//! so that their look-ups wait for memory together.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;

use super::endings::{Ending, Endings};
use super::fingerprint::Fingerprints;
use super::sequences::{Action, Edge, Sequences, Word};
use super::tokens::{Spot, SpotMap, Tokens, applied};

const BATCH: usize = 256;

/// The moves in one direction.
#[derive(Clone, Copy)]
pub struct Branching<'a> {
    pub tokens: &'a Tokens,
    pub moves: &'a [SpotMap],
    pub costs: &'a [u64],
    pub endings: &'a Endings,
    pub sequences: &'a Sequences,
    pub fingerprints: &'a Fingerprints,
    /// A sequence ends as soon as no more than this is left to spend.
    pub horizon: u64,
}

/// The end of a sequence.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub fingerprint: u64,
    pub left: u32,
    ending: u16,
    /// Where the moves before the ending lie in the batch's trail. The position that they lead to follows them.
    from: u32,
    length: u16,
}

pub trait Visitor {
    type Break;
    /// Whether `visit` needs the moves that led to each leaf.
    const TRAILS: bool;

    fn visit(&mut self, leaves: &[Leaf], trail: &[Action]) -> ControlFlow<Self::Break>;
}

pub struct Walk<'a, V> {
    branching: Branching<'a>,
    visitor: V,
    /// The positions on the way to the current one, end to end.
    positions: Vec<Spot>,
    path: Word,
    leaves: Vec<Leaf>,
    trail: Word,
}

impl Leaf {
    pub fn word(&self, trail: &[Action], endings: &Endings) -> Word {
        [&trail[self.from as usize..][..self.length as usize], &endings.all[self.ending as usize].word].concat()
    }

    /// Its tokens, of which there are `count`, and its last move.
    pub fn end<'t>(
        &self,
        trail: &'t [Action],
        endings: &'t Endings,
        count: usize,
    ) -> (impl Iterator<Item = Spot> + 't, Action) {
        let Ending { word, map, .. } = &endings.all[self.ending as usize];
        (applied(&trail[self.from as usize + self.length as usize..][..count], map), word[word.len() - 1])
    }
}

impl Branching<'_> {
    /// How many leaves there are below these roots, each a context and what is left to spend, at most.
    pub fn size(&self, roots: impl IntoIterator<Item = (u32, u64, f64)>) -> f64 {
        let mut waiting = std::collections::BTreeMap::<u64, FxHashMap<u32, f64>>::new();
        for (context, left, count) in roots {
            *waiting.entry(left).or_default().entry(context).or_default() += count;
        }
        let mut leaves = 0.0;
        while let Some((left, contexts)) = waiting.pop_last() {
            for (context, count) in contexts {
                if left <= self.horizon {
                    leaves += count;
                    continue;
                }
                for edge in &self.sequences.edges[context as usize] {
                    if let Some(left) = left.checked_sub(self.costs[edge.action as usize]) {
                        *waiting.entry(left).or_default().entry(edge.context).or_default() += count;
                    }
                }
            }
        }
        leaves
    }
}

impl<'a, V: Visitor> Walk<'a, V> {
    pub fn new(branching: Branching<'a>, visitor: V) -> Self {
        Self { branching, visitor, positions: Vec::new(), path: Vec::new(), leaves: Vec::new(), trail: Vec::new() }
    }

    /// Walks the sequences from `position` that begin with `action`, which leads to `context`. Some leaves may be held
    /// back until [`Self::flush`].
    pub fn begin(&mut self, position: &[Spot], action: Action, context: u32, left: u64) -> ControlFlow<V::Break> {
        let count = position.len();
        self.positions
            .resize(self.positions.len().max((left.saturating_sub(self.branching.horizon) + 1) as usize * count), 0);
        self.positions[..count].copy_from_slice(position);
        self.path.clear();
        self.branch(&[Edge { action, context }], left)
    }

    pub fn flush(&mut self) -> ControlFlow<V::Break> {
        let effect = self.visitor.visit(&self.leaves, &self.trail);
        self.leaves.clear();
        self.trail.clear();
        effect
    }

    fn branch(&mut self, edges: &[Edge], left: u64) -> ControlFlow<V::Break> {
        let Branching { tokens, moves, costs, endings, sequences, horizon, .. } = self.branching;
        let depth = self.path.len();
        let count = tokens.count;
        let mut from = None;
        for edge in edges {
            let Some(left) = left.checked_sub(costs[edge.action as usize]) else { continue };
            let action = &moves[edge.action as usize];
            let (position, next) = self.positions[depth * count..].split_at_mut(count);
            if !tokens.permits(position, action) {
                continue;
            } else if left <= horizon {
                let from = *from.get_or_insert_with(|| self.mark_trail());
                self.add_leaf(edge.action, action, left, from);
                continue;
            }
            apply(position, action, &mut next[..count]);
            self.path.push(edge.action);
            if left - horizon == endings.steps {
                self.finish(endings.of(edge.context), left)?;
            } else {
                self.branch(&sequences.edges[edge.context as usize], left)?;
            }
            self.path.pop();
            from = None;
        }
        self.flush_if_full()
    }

    fn finish(&mut self, endings: &[u16], left: u64) -> ControlFlow<V::Break> {
        let from = self.mark_trail();
        for &number in endings {
            let ending = &self.branching.endings.all[number as usize];
            if let Some(left) = left.checked_sub(ending.cost) {
                self.add_leaf(number, &ending.map, left, from);
            }
        }
        self.flush_if_full()
    }

    /// Puts the moves so far on the trail, and says where.
    #[inline]
    fn mark_trail(&mut self) -> u32 {
        let from = self.trail.len() as u32;
        if V::TRAILS {
            let count = self.branching.tokens.count;
            self.trail.extend_from_slice(&self.path);
            self.trail.extend_from_slice(&self.positions[self.path.len() * count..][..count]);
        }
        from
    }

    #[inline(always)]
    fn add_leaf(&mut self, ending: u16, map: &SpotMap, left: u64, from: u32) {
        let depth = self.path.len();
        let count = self.branching.tokens.count;
        let fingerprint = self.branching.fingerprints.after(&self.positions[depth * count..][..count], map);
        let leaf = Leaf { fingerprint, left: left as u32, ending, from, length: depth as u16 };

        self.leaves.push(leaf);
    }

    #[inline]
    fn flush_if_full(&mut self) -> ControlFlow<V::Break> {
        if self.leaves.len() >= BATCH { self.flush() } else { ControlFlow::Continue(()) }
    }
}

/// Four at a time, which saves most of the loop's own cost.
#[inline]
pub fn apply(position: &[Spot], action: &[Spot], next: &mut [Spot]) {
    let ((fours, rest), (next_fours, next_rest)) = (position.as_chunks::<4>(), next.as_chunks_mut::<4>());
    next_fours.iter_mut().zip(fours).for_each(|(next, four)| *next = four.map(|spot| action[spot as usize]));
    next_rest.iter_mut().zip(rest).for_each(|(next, &spot)| *next = action[spot as usize]);
}
