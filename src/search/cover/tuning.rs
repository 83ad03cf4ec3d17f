//! Tunes the search by sampling, and splits it into tasks. Both depend on the puzzle alone, never on the machine.
//!
//! Checkpoints and shards name tasks by number, so nothing here, nor any count of work that it reads, may change.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use super::model::{ItemId, OptionId, Prepared};
use super::orbits::{Root, Roots, promising_items};
use super::tree::{Branch, Cursor, PartialCover, PrefixId, Prefixes, Rule, Searcher, Sweep, estimate, estimate_sweep};
use crate::analysis::group::Group;
use crate::limits::{Limits, Progress, Stop};
use crate::search::engine::Meter;
use crate::search::parallel::{self, Outbox};

/// The nodes that a sample takes from each level of the tree.
const NARROWEST_SAMPLE: usize = 24;
const WIDEST_SAMPLE: usize = 2048;
/// One sample may cost this share of the search, and this much work.
const SAMPLE_SHARE: f64 = 0.003;
const MOST_SAMPLE_WORK: f64 = 5e6;
/// How many items are tried for the first fork on orbits.
const MOST_PINS: usize = 6;
/// Samples are noisy, so a less promising item must cut the work to this share.
const CLEAR_GAIN: f64 = 0.8;
/// If the sweep's work is within these multiples of the other's, that is sampled again, so many times as widely.
const CLOSE_CALL: Range<f64> = 0.5..2.0;
const SECOND_LOOK: usize = 3;

/// There is a task for each so much work, up to a number that keeps any threads busy.
const SHORT_TASK: f64 = 3e5;
const MOST_SHORT_TASKS: f64 = 4096.0;
/// Beyond that, tasks stay short enough that a checkpoint loses little.
const LONG_TASK: f64 = 1e7;
const MOST_TASKS: f64 = 500_000.0;
/// Splitting gives up at this, in a tree that hardly branches.
const PREFIXES_FOR_A_TASK: usize = 8;
/// No sample sees the work of taking packings apart, so even a small search is then split into this many.
const SIFTING_TASKS: usize = 64;
/// Odd, so that multiplying by it permutes the tasks.
const MIXER: u32 = 0x9e37_79b9;

/// How the whole tree is to be searched.
pub struct SearchTree<'a> {
    pub prepared: &'a Prepared<'a>,
    pub roots: Roots,
    /// The item of the first fork on orbits.
    pub pin: Option<ItemId>,
    /// Present if the search is to take the first open item.
    pub sweep: Option<Sweep>,
    /// An estimate, in the units of [`Meter`].
    pub work: f64,
    pub group: Group,
    pins: Vec<ItemId>,
    /// How wide a sample is affordable.
    width: usize,
}

/// Subtrees that together hold all that the roots do.
pub struct Tasks {
    pub prefixes: Prefixes,
    /// With the number of its root. The order is mixed, so that any stretch or stride of them is a fair sample.
    pub tasks: Vec<(PrefixId, usize)>,
}

impl<'a> SearchTree<'a> {
    /// From one small sample.
    pub fn rough(prepared: &'a Prepared<'a>, group: Group, limits: &Limits) -> Result<Self, Stop> {
        let model = &prepared.model;
        let pins = if group.is_trivial() { Vec::new() } else { promising_items(&PartialCover::new(model), &group) };
        let pin = pins.first().copied();
        let roots = Roots::new(model, &group, pin, limits)?;
        let rough = estimate(prepared, &roots.prefixes, &roots.prefix_ids(), NARROWEST_SAMPLE, limits)?;
        let affordable = (rough.work * SAMPLE_SHARE).min(MOST_SAMPLE_WORK) / (rough.spent + 1) as f64;
        let width = ((NARROWEST_SAMPLE as f64 * affordable) as usize).clamp(NARROWEST_SAMPLE, WIDEST_SAMPLE);
        Ok(Self { prepared, roots, pin, sweep: None, work: rough.work, group, pins, width })
    }

    /// Tries other pins and the sweep, with samples as large as the size of the search warrants.
    pub fn tune(&mut self, limits: &Limits) -> Result<(), Stop> {
        let Self { prepared, width, .. } = *self;
        let model = &prepared.model;
        let sample = |roots: &Roots, width| {
            estimate(prepared, &roots.prefixes, &roots.prefix_ids(), width, limits).map(|sample| sample.work)
        };
        limits.report(Progress { doing: "sampling the search", nodes: 0, fraction: None });
        if width >= 2 * NARROWEST_SAMPLE {
            self.work = sample(&self.roots, width)?;
            for &pin in self.pins.iter().take(MOST_PINS).skip(1) {
                let roots = Roots::new(model, &self.group, Some(pin), limits)?;
                let work = sample(&roots, width)?;
                if work < CLEAR_GAIN * self.work {
                    self.pin = Some(pin);
                    self.roots = roots;
                    self.work = work;
                }
            }
        }
        if prepared.residual.is_empty() && Sweep::suits(model) && self.work > SHORT_TASK {
            let sweep = Sweep::new(model);
            let roots = self.roots.prefix_ids();
            let work = estimate_sweep((model, &sweep), &self.roots.prefixes, &roots, width, limits)?;
            if CLOSE_CALL.contains(&(work / self.work)) {
                self.work = sample(&self.roots, SECOND_LOOK * width)?;
            }
            if work < self.work {
                self.sweep = Some(sweep);
                self.work = work;
            }
        }
        Ok(())
    }

    /// Splits the largest subtree again and again, until there are at least `least` tasks and each is likely short.
    pub fn split(&self, least: usize, limits: &Limits) -> Result<Tasks, Stop> {
        let wanted = (self.work / SHORT_TASK).min(MOST_SHORT_TASKS).max((self.work / LONG_TASK).min(MOST_TASKS));
        let wanted = least.max(wanted as usize);
        let rule = if self.sweep.is_some() { Rule::FirstOpen } else { Rule::FewestOptions };
        let mut prefixes = self.roots.prefixes.clone();
        let mut cursor = Cursor::new(&self.prepared.model);
        let roots = self.roots.roots.iter().enumerate();
        let mut queue: BinaryHeap<_> = roots.map(|(n, root)| (root.share.to_bits(), Reverse(root.prefix), n)).collect();
        let mut tasks = Vec::new();
        while queue.len() + tasks.len() < wanted
            && prefixes.len() < PREFIXES_FOR_A_TASK * wanted + self.prepared.model.items.len()
        {
            limits.check()?;
            let Some((share, Reverse(prefix), root)) = queue.pop() else { break };
            let partial = cursor.go_to(&prefixes, prefix);
            let mut options = Vec::new();
            let branch = partial.branch(rule);
            partial.options(branch, &mut options);
            if branch == Branch::Covered && options.is_empty() {
                tasks.push((prefix, root));
                continue;
            }
            // Below a cover, one more child plays nothing.
            let children = options.len() + usize::from(branch == Branch::Covered);
            let options: Arc<[OptionId]> = options.into();
            let share = f64::from_bits(share) / children as f64;
            queue.extend((0..children).map(|i| (share.to_bits(), Reverse(prefixes.add(prefix, &options, i)), root)));
        }
        tasks.extend(queue.into_iter().map(|(_, Reverse(prefix), root)| (prefix, root)));
        tasks.sort_unstable_by_key(|(prefix, _)| prefix.0.wrapping_mul(MIXER));
        Ok(Tasks { prefixes, tasks })
    }

    /// Calls `task` with a searcher at each of the tasks, on all threads, and `receive` with what they send, in order.
    /// Sending is false once no more is wanted.
    pub fn run<R: Send, B>(
        &self,
        prefixes: &Prefixes,
        tasks: &[(PrefixId, usize)],
        limits: &Limits,
        task: impl Fn(&mut Searcher<'_>, &Root, &mut Meter<'_>, &dyn Fn(R) -> bool) + Sync,
        receive: impl FnMut(R) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let searcher = || Searcher::new(self.prepared, self.sweep.as_ref());
        let task = |searcher: &mut Searcher<'_>, number: usize, outbox: &mut Outbox<'_, R>| {
            let (prefix, root) = tasks[number];
            searcher.cursor.go_to(prefixes, prefix);
            let outbox = std::cell::RefCell::new(outbox);
            let is_unwanted = || outbox.borrow().is_closed();
            let send = |result| {
                outbox.borrow_mut().send(result);
                !is_unwanted()
            };
            task(searcher, &self.roots.roots[root], &mut Meter::new(limits).until(&is_unwanted), &send);
        };
        parallel::in_order(limits, tasks.len(), searcher, task, receive)
    }
}

pub fn least_tasks(is_sifted: bool) -> usize {
    if is_sifted { SIFTING_TASKS } else { 1 }
}

/// Says that `done` of `total` tasks are finished.
pub fn report(limits: &Limits, doing: &str, nodes: u64, done: usize, total: usize) {
    limits.report(Progress { doing, nodes, fraction: Some(done as f64 / total.max(1) as f64) });
}
