//! One direction of a breadth-first search: every state found so far, in layers of rising cost.
//!
//! Moves are applied lazily. The layer of cost `c` is made from each layer of cost `c - w` by the moves that cost
//! `w`, so a state is stored once, at its least cost. Free moves make further layers of the same cost.
//!
//! States are dealt into shards by hash. A round makes up to a million neighbours, deals them out, and then lets each
//! shard take in its share. So each table is worked on while it is in the cache, threads never share one, and the
//! order of the states does not depend on how many threads there are.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use itertools::Itertools;

use super::shard::{SHARDS, Shard, deal, shard_of};
use crate::limits::{Limits, Reservation, Stop};
use crate::search::engine::End;
use crate::search::parallel;
use crate::search::path::kernel::{Direction, Kernel, Key, Scratch, hash};

/// Bounds on the neighbours made in one round.
const LEAST_ROUND: usize = 1 << 14;
const MOST_ROUND: usize = 1 << 20;
/// A round's keys have a word for each so many bytes of the memory allowed, up to an ample amount.
const MEMORY_FOR_A_WORD: usize = 128;
const AMPLE_MEMORY: usize = 1 << 30;
const LAYER_BYTES: usize = 256;
/// After this many expansions, their mean number of neighbours is a better guess than the most.
const SAMPLE: u64 = 64;
const MOST_THREADS: usize = 64;
/// Batches are joined into about this many loads for the kernel, within these bounds on the keys in each.
const LOADS: usize = 16;
const LEAST_LOAD: usize = 128;
const LARGEST_LOAD: usize = 2048;
/// The most keys in a batch.
const BATCH: u32 = 128;
/// A smaller round is not worth waking other threads for.
const PARALLEL_ROUND: u64 = 1 << 15;

pub struct Side {
    pub direction: Direction,
    pub layers: Vec<Layer>,
    pub stored: usize,
    /// Neighbours made, new or not.
    pub nodes: u64,
    /// States expanded, once for each class.
    pub expanded: u64,
    words: usize,
    shards: Vec<Shard>,
    /// The cost, source layer and class of each expansion that has not begun.
    pending: BinaryHeap<Reverse<(u64, usize, usize)>>,
    /// What the last layer is still to be made from.
    open: VecDeque<Batch>,
    /// States in `pending`, once for each class.
    backlog: usize,
    /// For each task and shard, the neighbours of this round.
    buffers: Vec<Vec<Vec<u32>>>,
    room: Reservation,
}

pub struct Layer {
    pub cost: u64,
    pub size: usize,
    pub runs: Vec<Run>,
}

/// Consecutive states of one shard.
#[derive(Clone, Copy)]
pub struct Run {
    shard: u32,
    begin: u32,
    end: u32,
}

/// A few states of one layer, with a class of moves to apply to them.
#[derive(Clone, Copy)]
pub struct Batch {
    pub run: Run,
    pub class: usize,
}

/// What new states are looked for in.
#[derive(Clone, Copy)]
pub enum Target<'s> {
    Nothing,
    Goal,
    Side(&'s Side),
}

pub enum Round {
    Nothing,
    /// The new state that is nearest the target, and the cost from root to root through it.
    Met(u64, Key),
    /// A move from this state faults.
    Fault(Key),
}

impl Side {
    pub fn new(kernel: &Kernel, direction: Direction, roots: &[u32], limits: &Limits) -> Self {
        let mut side = Self {
            direction,
            layers: vec![Layer { cost: 0, size: 0, runs: Vec::new() }],
            stored: 0,
            nodes: 0,
            expanded: 0,
            words: kernel.layout.words,
            shards: (0..SHARDS).map(|_| Shard::default()).collect(),
            pending: BinaryHeap::new(),
            open: VecDeque::new(),
            backlog: 0,
            buffers: vec![vec![Vec::new(); SHARDS]],
            room: limits.ledger.open(),
        };
        deal(side.words, roots, &mut side.buffers[0]);
        side.absorb(kernel, Target::Nothing, 1, limits);
        side.close_layer(kernel);
        side
    }

    /// Every state that costs less than this is stored. `None` once all are.
    pub fn horizon(&self) -> Option<u64> {
        let open = self.layers.last().filter(|_| self.is_mid_layer());
        open.map(|layer| layer.cost).or(self.pending.peek().map(|next| next.0.0))
    }

    pub fn is_mid_layer(&self) -> bool {
        !self.open.is_empty()
    }

    /// A measure of the work in moving the horizon.
    pub fn backlog(&self) -> usize {
        self.backlog
    }

    /// The most memory that it can hold after one more round.
    pub fn bytes_after_round(&self, limits: &Limits) -> usize {
        let key = size_of::<u32>() * self.words;
        let round = self.round_size(limits);
        (self.stored + round) * (key + Shard::INDEX_BYTES) + 2 * round * key + self.layers.len() * LAYER_BYTES
    }

    pub fn keys(&self, run: Run) -> &[u32] {
        &self.shards[run.shard as usize].keys[run.begin as usize * self.words..run.end as usize * self.words]
    }

    pub fn layer_keys(&self, layer: usize) -> impl Iterator<Item = &[u32]> {
        self.layers[layer].runs.iter().flat_map(|&run| self.keys(run).chunks_exact(self.words))
    }

    pub fn contains(&self, key: &[u32]) -> bool {
        let hash = hash(key);
        self.shards[shard_of(hash)].find(key, hash).is_some()
    }

    pub fn layer_of(&self, key: &[u32]) -> Option<usize> {
        let hash = hash(key);
        let shard = &self.shards[shard_of(hash)];
        shard.find(key, hash).map(|number| shard.layer_of(number))
    }

    pub fn cost_of(&self, key: &[u32]) -> Option<u64> {
        self.layer_of(key).map(|layer| self.layers[layer].cost)
    }

    /// The expansions that are still to come, each with the cost that it leads to.
    pub fn unexpanded<'s>(&'s self, kernel: &'s Kernel) -> impl Iterator<Item = (u64, Batch)> + 's {
        let last = self.layers.len().saturating_sub(1);
        let classes = (0..kernel.costs.len()).filter(|_| self.is_mid_layer());
        let of_last =
            classes.map(move |class| (self.layers[last].cost.saturating_add(kernel.costs[class]), last, class));
        let later = self.pending.iter().map(|next| next.0).chain(of_last).sorted();
        let later = later.flat_map(|(cost, layer, class)| self.layers[layer].batches(class).map(move |b| (cost, b)));
        self.open.iter().map(move |&batch| (self.layers[last].cost, batch)).chain(later)
    }

    /// Does one round. A stop leaves the side fit to go on.
    pub fn advance(&mut self, kernel: &Kernel, target: Target, limits: &Limits) -> Result<Round, End> {
        self.room.resize(self.bytes_after_round(limits))?;
        if !self.is_mid_layer() {
            self.open_layer();
        }
        let breadth = match self.expanded {
            0..SAMPLE => self.open.front().map_or(1, |batch| kernel.breadth(self.direction, batch.class)),
            expanded => self.nodes.div_ceil(expanded) as usize,
        };
        let quota = (self.round_size(limits) / breadth.max(1)).max(1);
        let mut sources = 0;
        let batches = self.open.iter().copied().take_while_inclusive(|batch| {
            sources += (batch.run.end - batch.run.begin) as usize;
            sources < quota
        });
        let batches = batches.collect_vec();
        let is_shared = limits.threads > 1 && kernel.work(sources as u64, (sources * breadth) as u64) >= PARALLEL_ROUND;
        let tasks = if is_shared { limits.threads.min(MOST_THREADS) * 2 } else { 1 };
        if let Some(key) = self.expand(kernel, &loads(&batches, sources), tasks, limits)? {
            return Ok(Round::Fault(key));
        }
        let made: usize = self.buffers.iter().flatten().map(Vec::len).sum::<usize>() / self.words;
        self.open.drain(..batches.len());
        self.expanded += sources as u64;
        self.nodes += made as u64;
        let met = self.absorb(kernel, target, tasks, limits);
        if !self.is_mid_layer() {
            self.close_layer(kernel);
        }
        Ok(met.map_or(Round::Nothing, |(cost, key)| Round::Met(cost, key)))
    }

    /// Lends the buffers of the other side to this one, so that only one set is held.
    pub fn take_buffers(&mut self, other: &mut Self) {
        if !other.buffers.is_empty() {
            self.buffers = std::mem::take(&mut other.buffers);
        }
    }

    fn round_size(&self, limits: &Limits) -> usize {
        let affordable = limits.memory.min(AMPLE_MEMORY) / (MEMORY_FOR_A_WORD * self.words);
        (self.stored / 4).clamp(LEAST_ROUND, MOST_ROUND).min(affordable).max(1)
    }

    fn open_layer(&mut self) {
        let cost = self.horizon().expect("an exhausted side is not advanced");
        while let Some(&Reverse((next, layer, class))) = self.pending.peek()
            && next == cost
        {
            self.pending.pop();
            self.open.extend(self.layers[layer].batches(class));
            self.backlog -= self.layers[layer].size;
        }
        self.layers.push(Layer { cost, size: 0, runs: Vec::new() });
    }

    fn close_layer(&mut self, kernel: &Kernel) {
        if self.layers.pop_if(|layer| layer.size == 0).is_none() {
            let number = self.layers.len() - 1;
            let layer = self.layers.last().expect("it was not popped");
            let expansion = |(class, cost): (usize, &u64)| Reverse((layer.cost.saturating_add(*cost), number, class));
            self.pending.extend(kernel.costs.iter().enumerate().map(expansion));
            self.backlog += layer.size * kernel.costs.len();
        }
    }

    /// Fills the buffers. Gives the first state from which a move faults.
    fn expand(
        &mut self,
        kernel: &Kernel,
        loads: &[&[Batch]],
        tasks: usize,
        limits: &Limits,
    ) -> Result<Option<Key>, Stop> {
        let mut buffers = std::mem::take(&mut self.buffers);
        buffers.resize_with(tasks, || vec![Vec::new(); SHARDS]);
        buffers.iter_mut().flatten().for_each(Vec::clear);
        let shares = loads.chunks(loads.len().div_ceil(tasks)).zip(&mut buffers);
        let faults = parallel::map(limits, shares, |(loads, buffers)| {
            let mut scratch = Scratch::default();
            let mut made = Vec::new();
            let mut keys = Vec::new();
            for load in loads {
                limits.check()?;
                keys.clear();
                load.iter().for_each(|batch| keys.extend_from_slice(self.keys(batch.run)));
                made.clear();
                if let Some(number) = kernel.expand(self.direction, load[0].class, &keys, &mut scratch, &mut made) {
                    return Ok(Some(Key::from_slice(&keys[number * self.words..][..self.words])));
                }
                deal(self.words, &made, buffers);
            }
            Ok(None)
        });
        self.buffers = buffers;
        faults.into_iter().find_map(Result::transpose).transpose()
    }

    /// Adds what is new in the buffers to the last layer.
    fn absorb(&mut self, kernel: &Kernel, target: Target, tasks: usize, limits: &Limits) -> Option<(u64, Key)> {
        let words = self.words;
        let buffers = &self.buffers;
        let layer_number = self.layers.len() - 1;
        let share = if tasks == 1 { SHARDS } else { SHARDS / MOST_THREADS };
        let results = parallel::map(limits, self.shards.chunks_mut(share).enumerate(), |(task, shards)| {
            let mut scratch = Scratch::default();
            let mut runs = Vec::new();
            let mut met = Vec::new();
            for (shard, number) in shards.iter_mut().zip(task * share..) {
                let incoming = buffers.iter().map(|buffers| &buffers[number][..]);
                let Some(added) = shard.absorb(words, incoming, layer_number) else { continue };
                runs.push(Run { shard: number as u32, begin: added.start as u32, end: added.end as u32 });
                let fresh = &shard.keys[added.start * words..];
                match target {
                    Target::Nothing => {}
                    Target::Goal => {
                        let goal =
                            kernel.first_goal(fresh, &mut scratch).map(|number| &fresh[number * words..][..words]);
                        met.extend(goal.map(|key| (0, Key::from_slice(key))));
                    }
                    Target::Side(other) => met.extend(
                        (other.shards[number].earliest(words, fresh))
                            .map(|(layer, key)| (other.layers[layer].cost, Key::from_slice(key))),
                    ),
                }
            }
            (runs, met.into_iter().min())
        });
        let layer = &mut self.layers[layer_number];
        for run in results.iter().flat_map(|(runs, _)| runs) {
            layer.runs.push(*run);
            layer.size += (run.end - run.begin) as usize;
            self.stored += (run.end - run.begin) as usize;
        }
        let met = results.into_iter().filter_map(|(_, met)| met).min();
        met.map(|(rest, key)| (layer.cost.saturating_add(rest), key))
    }
}

/// Runs of batches of one class. The order of the neighbours depends on these, so they must not depend on the threads.
pub fn loads(batches: &[Batch], keys: usize) -> Vec<&[Batch]> {
    let size = (keys / LOADS).clamp(LEAST_LOAD, LARGEST_LOAD);
    let mut taken = 0;
    let goes_on = |last: &Batch, next: &Batch| {
        taken += (last.run.end - last.run.begin) as usize;
        let goes_on = taken < size && last.class == next.class;
        taken *= usize::from(goes_on);
        goes_on
    };
    batches.chunk_by(goes_on).collect()
}

impl Layer {
    pub fn batches(&self, class: usize) -> impl Iterator<Item = Batch> + '_ {
        self.runs.iter().flat_map(move |&run| {
            let batch = move |begin: u32| Batch { run: Run { begin, end: run.end.min(begin + BATCH), ..run }, class };
            (run.begin..run.end).step_by(BATCH as usize).map(batch)
        })
    }
}

impl Target<'_> {
    /// The least cost from this state to the target's roots, if the target knows it.
    pub fn cost_from<'a>(self, kernel: &Kernel<'a>, key: &[u32], scratch: &mut Scratch<'a>) -> Option<u64> {
        match self {
            Self::Nothing => None,
            Self::Goal => kernel.is_goal(key, scratch).then_some(0),
            Self::Side(side) => side.cost_of(key),
        }
    }
}
