//! Counts that can be stopped, resumed and shared out between machines.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};

use num_bigint::BigUint;

use super::apart::{Sifted, Workshop};
use super::fingerprint;
use super::frontier;
use super::model::{Model, OptionId};
use super::orbits::Root;
use super::tree::Searcher;
use super::tuning::{SearchTree, least_tasks, report};
use crate::ir::MoveId;
use crate::limits::Limits;
use crate::search::engine::{End, Meter};

/// Each shard has at least this many tasks if the tree allows, so that shards take about as long as each other.
const TASKS_FOR_A_SHARD: usize = 48;
const MOST_TASKS_FOR_SHARDS: usize = 1 << 20;
/// Memoising may take this share of the work of the search, and at least this much.
const MEMO_SHARE: f64 = 1.0 / 32.0;
const LEAST_MEMO_WORK: f64 = 2e4;

/// Part `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };
    pub const MOST: u32 = 1_000_000;

    pub fn new(index: u32, count: u32) -> Option<Self> {
        ((1..=count).contains(&index) && count <= Self::MOST).then_some(Self { index, count })
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// How far one shard's count has come. The sums of all shards' finished tallies are the counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Identifies the split into tasks. It is 0 if the count needed none.
    pub split: u64,
    /// How many tasks the shard has, and how many of them, from the first on, are counted here.
    pub tasks: usize,
    pub done: usize,
    pub solutions: BigUint,
    /// Each class is counted whole, with all its solutions, by one task.
    pub classes: BigUint,
    /// The first solution that was met.
    pub example: Option<Vec<MoveId>>,
    /// Empty unless packings are taken apart.
    pub sifted: Sifted,
    pub nodes: u64,
}

/// Hears of each step forward, and may stop the count.
pub type Observer<'a> = &'a mut dyn FnMut(&Tally) -> ControlFlow<()>;

/// The whole count by [`frontier`], if that is much quicker than the search would be. It falls to the first shard.
pub fn memoised(
    tree: &SearchTree<'_>,
    most_work: u64,
    distinct: bool,
    shard: Shard,
    meter: &mut Meter<'_>,
) -> Result<Option<Tally>, End> {
    if frontier::licence(tree.prepared).is_err() || distinct && !frontier::can_list(&tree.group) {
        return Ok(None);
    }
    let model = &tree.prepared.model;
    let mut own = Meter::new(meter.limits).within(most_work.min((tree.work * MEMO_SHARE).max(LEAST_MEMO_WORK) as u64));
    let counts = frontier::count(model, &mut own).and_then(|solutions| {
        let classes =
            if distinct { frontier::count_classes(model, &tree.group, &solutions, &mut own)? } else { BigUint::ZERO };
        Ok((classes, solutions))
    });
    meter.record(0, own.work);
    match counts {
        Ok(_) if shard.index > 1 => Ok(Some(Tally::default())),
        Ok((classes, solutions)) => Ok(Some(Tally { solutions, classes, nodes: own.nodes, ..Tally::default() })),
        Err(End::OutOfWork) => Ok(None),
        // A shard must do as the others do, whatever memory they have.
        Err(End::OutOfRoom) if shard == Shard::WHOLE => Ok(None),
        Err(end) => Err(end),
    }
}

/// Searches the shard's tasks. Nothing if `resumed` comes from another split.
pub fn searched(
    tree: &SearchTree<'_>,
    shard: Shard,
    resumed: Option<Tally>,
    workshop: Option<&Workshop<'_>>,
    limits: &Limits,
    observer: Observer<'_>,
) -> Result<Option<Tally>, End> {
    let model = &tree.prepared.model;
    let shards = shard.count as usize;
    let least = if shards == 1 { 1 } else { shards.saturating_mul(TASKS_FOR_A_SHARD).min(MOST_TASKS_FOR_SHARDS) };
    let split = tree.split(least.max(least_tasks(workshop.is_some())), limits)?;
    let own: Vec<_> = split.tasks.iter().copied().skip(shard.index as usize - 1).step_by(shards).collect();
    let fresh = Tally { split: fingerprint::of_split(model, &split), tasks: own.len(), ..Tally::default() };
    let mut tally = match resumed {
        Some(tally) if (tally.split, tally.tasks) == (fresh.split, fresh.tasks) && tally.done <= tally.tasks => tally,
        Some(_) => return Ok(None),
        None => fresh,
    };
    report(limits, "counting", tally.nodes, tally.done, tally.tasks);
    if observer(&tally).is_break() {
        return Err(End::Unwanted);
    }
    let ended = tree.run(
        &split.prefixes,
        &own[tally.done..],
        limits,
        |searcher, root, meter, send| _ = send(count_task(model, searcher, root, workshop, meter)),
        |result| {
            let task = result.map_or_else(Break, Continue)?;
            tally.done += 1;
            tally.solutions += task.solutions;
            tally.classes += task.classes;
            tally.sifted.add(task.sifted);
            tally.nodes = tally.nodes.saturating_add(task.nodes);
            tally.example = tally.example.take().or(task.example);
            report(limits, "counting", tally.nodes, tally.done, tally.tasks);
            observer(&tally).map_break(|()| End::Unwanted)
        },
    );
    ended.break_value().map_or(Ok(Some(tally)), Err)
}

fn count_task(
    model: &Model,
    searcher: &mut Searcher<'_>,
    root: &Root,
    workshop: Option<&Workshop<'_>>,
    meter: &mut Meter<'_>,
) -> Result<Tally, End> {
    let limits = meter.limits;
    let mut example = None;
    let mut sifted = Sifted::default();
    let mut sifting = meter.beside();
    // The number of classes, by how much symmetry their solutions have.
    let mut classes: BTreeMap<u64, u64> = BTreeMap::new();
    searcher.search(meter, &mut |solution: &[OptionId]| {
        if let Some(symmetry) = root.symmetry_of(solution, limits)? {
            *classes.entry(symmetry).or_default() += 1;
            example.get_or_insert_with(|| model.moves(solution));
            if let Some(workshop) = workshop {
                let moves = model.moves(solution);
                if let Some(level) = workshop.level(&moves, &mut sifting)? {
                    sifted.add(Sifted::one(level, moves));
                }
            }
        }
        Ok(())
    })?;
    Ok(Tally {
        solutions: classes.iter().map(|(&symmetry, &count)| &root.weight / symmetry * count).sum(),
        classes: classes.values().copied().map(BigUint::from).sum(),
        example,
        sifted,
        nodes: meter.nodes + sifting.nodes,
        ..Tally::default()
    })
}
