//! The two searches of a sliding puzzle, both steered by the pattern tables: one pass of IDA*, and a beam.

use std::ops::ControlFlow;

use hashbrown::HashSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::board::{Board, MOST_CELLS};
use super::patterns::{Entries, Patterns};
use crate::limits::{Limits, Stop};
use crate::search::parallel;

/// A pass is split into about this many tasks, whatever the number of threads.
const TASKS: usize = 2048;
const NODES_BETWEEN_CHECKS: u64 = 1 << 16;
const NOWHERE: u8 = u8::MAX;

pub struct Searcher<'s> {
    patterns: &'s Patterns,
    beside: Vec<Vec<u8>>,
    root: Position,
    limits: &'s Limits,
}

/// How a pass or a beam ended. A route is the cells that the gap goes through, from the one where it starts.
pub enum Outcome {
    Route(Vec<u8>),
    Nothing,
    OutOfBudget,
}

#[derive(Clone)]
struct Position {
    tiles: [u8; MOST_CELLS],
    entries: [Entries; 2],
    estimates: [u32; 2],
    gap: u8,
    came_from: u8,
}

/// One task of a pass.
struct Dive<'s> {
    searcher: &'s Searcher<'s>,
    tiles: [u8; MOST_CELLS],
    entries: [Entries; 2],
    /// The end of the route, backwards.
    route: Vec<u8>,
    nodes: u64,
    budget: u64,
    is_unwanted: &'s dyn Fn() -> bool,
    stopped: Option<Stop>,
}

impl<'s> Searcher<'s> {
    pub fn new(board: &Board, patterns: &'s Patterns, start: &[u8], limits: &'s Limits) -> Self {
        let [first, second] = patterns.splits.each_ref().map(|split| split.locate(start));
        let (entries, estimates) = ([first.0, second.0], [first.1, second.1]);
        let tiles = std::array::from_fn(|cell| start.get(cell).copied().unwrap_or(0));
        let root = Position { tiles, entries, estimates, gap: board.gap(start) as u8, came_from: NOWHERE };
        let beside = board.slides.iter().map(|slides| slides.iter().map(|slide| slide.0).collect()).collect();
        Self { patterns, beside, root, limits }
    }

    /// No solution has fewer moves.
    pub fn estimate(&self) -> u32 {
        self.root.estimates[0].max(self.root.estimates[1])
    }

    /// Finds the first route of `bound` moves. There must be no shorter one.
    pub fn pass(&self, bound: u32, budget: u64, nodes: &mut u64) -> Result<Outcome, Stop> {
        let mut prefixes = vec![(vec![self.root.gap], self.root.clone())];
        let mut left = bound;
        while prefixes.len() < TASKS && left > 0 {
            left -= 1;
            let extend = |(route, position): &(Vec<u8>, Position)| {
                let steps = self.steps(position).filter(|(_, estimates)| estimates.iter().all(|&moves| moves <= left));
                steps.map(|(cell, _)| ([route, &[cell][..]].concat(), self.after(position, cell))).collect_vec()
            };
            prefixes = prefixes.iter().flat_map(extend).collect();
        }
        let allowed = budget.saturating_sub(*nodes);
        let task = |_: &mut (), number: usize, outbox: &mut parallel::Outbox<'_, _>| {
            let (prefix, Position { tiles, entries, estimates, gap, came_from }) = prefixes[number].clone();
            let is_unwanted = &|| outbox.is_closed();
            let route = Vec::new();
            let mut dive =
                Dive { searcher: self, tiles, entries, route, nodes: 0, budget: allowed, is_unwanted, stopped: None };
            let is_solved = estimates[0] == 0
                || (dive.descend(gap, came_from, estimates, left) && dive.route.first() != Some(&NOWHERE));
            let route = is_solved.then(|| prefix.into_iter().chain(dive.route.iter().rev().copied()).collect());
            let result = dive.stopped.map_or(Ok((dive.nodes, route)), Err);
            outbox.send(result);
        };
        let receive = |result| {
            let (spent, route) = match result {
                Ok(result) => result,
                Err(stop) => return ControlFlow::Break(Err(stop)),
            };
            *nodes += spent;
            match route {
                Some(route) => ControlFlow::Break(Ok(Outcome::Route(route))),
                None if *nodes >= budget => ControlFlow::Break(Ok(Outcome::OutOfBudget)),
                None => ControlFlow::Continue(()),
            }
        };
        let ending = parallel::in_order(self.limits, prefixes.len(), || (), task, receive);
        ending.break_value().unwrap_or(Ok(Outcome::Nothing))
    }

    /// Keeps, move after move, the `width` positions that look nearest the goal.
    pub fn beam(&self, width: usize, nodes: &mut u64) -> Result<Outcome, Stop> {
        let deepest = 6 * self.estimate() as usize + 100;
        self.limits.room_for(width * (3 * size_of::<Position>() + 16 * deepest))?;
        let mut rng = fastrand::Rng::with_seed(0);
        let codes: Vec<[u64; MOST_CELLS]> = (0..MOST_CELLS).map(|_| std::array::from_fn(|_| rng.u64(..))).collect();
        // Two positions with one code are taken for the same, which can only lose a route.
        let mut seen: HashSet<u64, FxBuildHasher> = HashSet::from_iter([0]);
        let mut layer = vec![(self.root.clone(), 0u64)];
        let mut history: Vec<Vec<(u32, u8)>> = Vec::new();
        while history.len() < deepest && !layer.is_empty() {
            self.limits.check()?;
            if layer[0].0.estimates[0] == 0 {
                let mut number = 0;
                let back = history.iter().rev().map(|steps| {
                    let (parent, cell) = steps[number];
                    number = parent as usize;
                    cell
                });
                return Ok(Outcome::Route(back.chain([self.root.gap]).collect_vec().into_iter().rev().collect()));
            }
            let mut candidates = Vec::new();
            for (parent, (position, code)) in layer.iter().enumerate() {
                for (cell, [first, second]) in self.steps(position) {
                    let tile = &codes[position.tiles[cell as usize] as usize];
                    let code = code ^ tile[cell as usize] ^ tile[position.gap as usize];
                    candidates.push((first + second, code, parent as u32, cell));
                }
            }
            *nodes += candidates.len() as u64;
            candidates.sort_unstable();
            let kept = candidates.into_iter().filter(|candidate| seen.insert(candidate.1)).take(width).collect_vec();
            history.push(kept.iter().map(|&(_, _, parent, cell)| (parent, cell)).collect());
            layer = kept
                .iter()
                .map(|&(_, code, parent, cell)| (self.after(&layer[parent as usize].0, cell), code))
                .collect();
        }
        Ok(Outcome::Nothing)
    }

    /// The cells that the gap may go on to, each with the estimates there.
    fn steps(&self, position: &Position) -> impl Iterator<Item = (u8, [u32; 2])> {
        let cells = self.beside[position.gap as usize].iter().filter(|&&cell| cell != position.came_from);
        cells.map(|&cell| (cell, [0, 1].map(|split| self.slide(position, split, cell).2)))
    }

    fn after(&self, position: &Position, cell: u8) -> Position {
        let mut next = Position { gap: cell, came_from: position.gap, ..position.clone() };
        next.tiles[position.gap as usize] = position.tiles[cell as usize];
        for split in 0..2 {
            let (group, entry, estimate) = self.slide(position, split, cell);
            (next.entries[split][group], next.estimates[split]) = (entry, estimate);
        }
        next
    }

    fn slide(&self, position: &Position, split: usize, cell: u8) -> (usize, u32, u32) {
        let Position { tiles, entries, estimates, gap, .. } = position;
        self.patterns.splits[split].slide(&entries[split], estimates[split], tiles[cell as usize], cell, *gap)
    }
}

impl Dive<'_> {
    /// Whether the task is over: with a route, or with one that starts `NOWHERE` if it gave up.
    fn descend(&mut self, gap: u8, came_from: u8, estimates: [u32; 2], left: u32) -> bool {
        self.nodes += 1;
        if self.nodes % NODES_BETWEEN_CHECKS == 1 && self.must_give_up() {
            self.route.push(NOWHERE);
            return true;
        }
        let searcher = self.searcher;
        for &cell in searcher.beside[gap as usize].iter().filter(|&&cell| cell != came_from) {
            let tile = self.tiles[cell as usize % MOST_CELLS];
            let [first, second] = &searcher.patterns.splits;
            let (group, entry, estimate) = first.slide(&self.entries[0], estimates[0], tile, cell, gap);
            let (other_group, other_entry, other) = second.slide(&self.entries[1], estimates[1], tile, cell, gap);
            if estimate.max(other) >= left {
                continue;
            }
            let before = std::mem::replace(&mut self.entries[0][group], entry);
            let other_before = std::mem::replace(&mut self.entries[1][other_group], other_entry);
            self.tiles[gap as usize % MOST_CELLS] = tile;
            if estimate == 0 || self.descend(cell, gap, [estimate, other], left - 1) {
                self.route.push(cell);
                return true;
            }
            (self.entries[0][group], self.entries[1][other_group]) = (before, other_before);
            self.tiles[cell as usize % MOST_CELLS] = tile;
        }
        false
    }

    #[cold]
    fn must_give_up(&mut self) -> bool {
        self.stopped = self.searcher.limits.check().err();
        self.stopped.is_some() || self.nodes > self.budget || (self.is_unwanted)()
    }
}
