//! Two beams, each begun again twice as wide whenever it gets nowhere.
//!
//! Where moves cannot be undone, an early mistake keeps best-first search in a dead end for ever. Often all the states
//! of a layer are equally far from the goal there, so the number of moves that each allows decides between them.

use std::ops::ControlFlow;

use super::{Expander, Prospect, Workspace, measure_of_unmet};
use crate::ir::Turn;
use crate::limits::Stop;
use crate::search::engine::{Account, End, Meter, Method};
use crate::search::path::beam::{Beam, Ending};
use crate::search::path::heuristic::Basis;
use crate::search::path::kernel::{Key, Program, hash};
use crate::search::path::space::{Guide, Space};
use crate::search::path::{Best, Tables};

/// A beam is given up after this many layers, for each doubling of its width, that come no nearer to the goal.
const PATIENCE: usize = 16;

#[derive(Clone, Copy)]
enum TieBreak {
    /// Keeps the most ways open, as when pegs are jumped.
    MostMoves,
    /// Uses up what is about to be cut off, as on a tour.
    FewestMoves,
}

#[derive(Default)]
pub struct Beams(Option<(Program, Vec<Lane>)>);

/// One beam and its wider successors.
struct Lane {
    tie_break: TieBreak,
    beam: Beam<Key, Key>,
    work: u64,
}

/// A step is the key that it leads to.
struct Keys<'k, 'a> {
    expander: &'k Expander<'k, 'a>,
    step_work: u64,
    tie_break: TieBreak,
}

impl Method<Tables<'_>, Vec<Turn>> for Beams {
    fn turn(&mut self, tables: &mut Tables<'_>, meter: &mut Meter<'_>, best: &mut Best) -> Result<(), End> {
        let Some((search, heuristic)) = tables.guided(Basis::Distances)? else { return Ok(()) };
        let limits = meter.limits;
        let (unmet, lanes) = self.0.get_or_insert_with(|| (measure_of_unmet(search.kernel.rules), Vec::new()));
        let expander = &Expander { search, unmet, heuristic };
        let start = expander.start();
        let mut workspace = Workspace::default();
        let prospect = expander.prospect(&start, &mut workspace);
        // Breaking a tie makes the neighbours of the neighbour.
        let step_work = 4 * expander.node_work(1) + heuristic.take_work(&mut workspace.heuristic);
        if prospect == Some(Prospect::SOLVED) {
            return Ok(expander.offer(vec![start], best, meter)?);
        }
        if lanes.is_empty() {
            let lane = |tie_break| Lane { tie_break, beam: Beam::new(start.clone(), 1, limits), work: 0 };
            lanes.extend([TieBreak::FewestMoves, TieBreak::MostMoves].map(lane));
        }
        meter.report("looking for any solution", None);
        loop {
            let lane = lanes.iter_mut().min_by_key(|lane| lane.work).expect("there are two");
            let work_before = meter.work;
            let progress = lane.beam.advance(&Keys { expander, step_work, tie_break: lane.tie_break }, meter)?;
            lane.work += meter.work - work_before;
            match progress {
                ControlFlow::Continue(()) => {}
                ControlFlow::Break(Ending::Solved(keys)) => {
                    return Ok(expander.offer([vec![start], keys].concat(), best, meter)?);
                }
                ControlFlow::Break(Ending::Lost) => {
                    let width = lane.beam.width.checked_mul(2).ok_or(End::OutOfRoom)?;
                    lane.beam = Beam::new(start.clone(), width, limits);
                }
                ControlFlow::Break(Ending::Exhausted) => return Ok(()),
            }
        }
    }

    fn account(&self, _: &mut Tables<'_>) -> Result<Account, Stop> {
        let reason = "Between states that leave as much unmet, one prefers the most onward moves and one the fewest.";
        Ok(Account::new("two ever wider beam searches", [reason]))
    }
}

impl<'a> Space for Keys<'_, 'a> {
    type State = Key;
    type Step = Key;
    type Undo = ();
    type Scratch = Workspace<'a>;

    fn step_work(&self) -> u64 {
        self.step_work
    }

    fn steps(&self, key: &Key, workspace: &mut Workspace<'a>, visit: impl FnMut(Key)) {
        self.expander.expand(key, workspace);
        workspace.neighbours.chunks_exact(key.len()).map(Key::from_slice).for_each(visit);
    }

    fn take(&self, key: &mut Key, next: &Key) {
        key.clone_from(next);
    }
}

impl<'a> Guide for Keys<'_, 'a> {
    const BREAKS_TIES: bool = true;

    fn score(&self, _: &Key, next: &Key, workspace: &mut Workspace<'a>) -> u32 {
        self.expander
            .prospect(next, workspace)
            .map_or(u32::MAX, |prospect| prospect.rank.saturating_add(prospect.tie_break))
    }

    fn tie_break(&self, key: &Key, workspace: &mut Workspace<'a>) -> u32 {
        self.expander.expand(key, workspace);
        match ((workspace.neighbours.len() / key.len()) as u32, self.tie_break) {
            (0, _) => u32::MAX,
            (moves, TieBreak::MostMoves) => u32::MAX - moves,
            (moves, TieBreak::FewestMoves) => moves,
        }
    }

    fn fingerprint(&self, _: &Key, next: &Key) -> u64 {
        hash(next)
    }

    fn finish(&self, key: &Key, _: u64, workspace: &mut Workspace<'a>) -> Option<Vec<Key>> {
        self.expander
            .search
            .target()
            .cost_from(&self.expander.search.kernel, key, &mut workspace.scratch)
            .is_some()
            .then(Vec::new)
    }

    fn patience(&self, width: usize) -> usize {
        PATIENCE * (1 + width.ilog2() as usize)
    }

    fn state_bytes(&self) -> usize {
        // A key that is too long to lie inline is also held once for each earlier layer, which this roughly covers.
        let key = self.expander.start();
        size_of::<Key>() + if key.spilled() { PATIENCE * size_of_val(&key[..]) } else { 0 }
    }
}
