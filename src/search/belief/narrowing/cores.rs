//! Where every item must be won, a move fails if it leaves whole some set that is known to be lost: a *core*.
//!
//! Words that differ in one letter take many guesses to tell apart, and most guesses do nothing about it. So the part that
//! defeats one move is cut down to a core, which then refutes hundreds at once. This goes on only while it pays.

use super::Aim;
use super::marks::LANES;
use super::memory::Core;
use super::options::Candidate;
use super::search::{Node, Role, Search};
use super::split::Split;
use super::symmetry::Group;
use crate::search::engine::End;

/// Only so many of the latest are looked at.
const MOST_CORES: usize = 2048;
/// This part of the work that a set's moves are expected to take may be risked on finding cores.
const STAKE_SHARE: u64 = 32;
const LEAST_MOVES: usize = 256;

/// A bit for each move that some core refutes.
pub struct Refuted {
    blocks: Vec<u64>,
    /// The work that new cores have saved, less what they took.
    balance: i64,
}

impl Refuted {
    pub fn has(&self, action: u32) -> bool {
        self.of_block(action as usize / LANES) >> (action as usize % LANES) & 1 == 1
    }

    pub fn of_block(&self, block: usize) -> u64 {
        self.blocks.get(block).copied().unwrap_or(0)
    }

    pub fn none() -> Self {
        Self { blocks: Vec::new(), balance: 0 }
    }

    /// Whether a core is worth looking for, with this much work expected of the moves that are left.
    pub fn stake(&self, moves: usize, pace: u64) -> Option<u64> {
        let stake = u64::try_from((pace * moves as u64 / STAKE_SHARE) as i64 + self.balance).ok()?;
        (!self.blocks.is_empty() && stake > pace).then_some(stake)
    }
}

impl Search<'_> {
    /// What the known cores refute from a set.
    pub fn refuted(&mut self, node: &Node) -> Refuted {
        let mut refuted = Refuted::none();
        let Aim::Within(left) = node.aim else { return refuted };
        if node.best > 1
            || self.width < usize::MAX
            || self.quiz.actions.len() < LEAST_MOVES && !self.limits.switches.forces("cores")
        {
            return refuted;
        }
        refuted.blocks.resize(self.quiz.block_count(), 0);
        let mut is_in = vec![false; self.quiz.item_count()];
        node.set.iter().for_each(|&item| is_in[item as usize] = true);
        let shared = if let Role::Helper(shared, _) = self.role { &shared.cores[..] } else { &[] };
        for core in shared.iter().chain(&self.memory.cores).rev().take(MOST_CORES) {
            self.work += 1;
            if self.reaches(core, left) && core.items.iter().all(|&item| is_in[item as usize]) {
                self.work += self.refute(core, &mut refuted);
            }
        }
        refuted
    }

    /// Makes a core of the part that has just defeated a move.
    pub fn learn(
        &mut self,
        node: &Node,
        action: u32,
        rest: &[Candidate],
        pace: u64,
        refuted: &mut Refuted,
    ) -> Result<(), End> {
        let (Some(stake), Aim::Within(left)) = (refuted.stake(rest.len(), pace), node.aim) else { return Ok(()) };
        let began = self.work;
        let mut core = Core { items: [].into(), left: left.saturating_sub(self.quiz.floors.capacities.unit) };
        let until = self.until;
        self.until = until.min(began + stake);
        let ended = self.shrink(node.set, action, &mut core);
        self.until = until;
        let count = |refuted: &Refuted| rest.iter().filter(|candidate| refuted.has(candidate.action)).count();
        if !core.items.is_empty() {
            let before = count(refuted);
            self.work += self.refute(&core, refuted) + rest.len() as u64 / 4;
            let gained = (count(refuted) - before) as u64;
            refuted.balance += (gained * pace) as i64;
            self.memory.cores.extend((gained > 0).then_some(core));
        }
        refuted.balance -= (self.work - began) as i64;
        match ended {
            Err(End::OutOfWork) => self.spend(0),
            ended => ended,
        }
    }

    /// Halves first, then ever smaller pieces, are left out while the rest is still lost.
    fn shrink(&mut self, set: &[u32], action: u32, core: &mut Core) -> Result<(), End> {
        let aim = Aim::Within(core.left);
        let mut split = Split::default();
        split.count(self.quiz, set, action);
        split.fill(self.quiz, set, aim);
        let mut is_lost = |set: &[u32]| {
            self.spend(set.len() as u64)?;
            Ok::<_, End>(!self.quiz.floors.is_won(set) && self.solve(set, aim, 1, &|_| Group::new())?.loss > 0)
        };
        for &part in &split.parts {
            if core.items.is_empty() && is_lost(split.set(part))? {
                core.items = split.set(part).into();
            }
        }
        let mut piece = core.items.len();
        while piece > 1 {
            piece = piece.div_ceil(2);
            for from in (0..core.items.len()).step_by(piece).rev() {
                let rest = [&core.items[..from], core.items.get(from + piece..).unwrap_or_default()].concat();
                if !rest.is_empty() && is_lost(&rest)? {
                    core.items = rest.into();
                }
            }
        }
        Ok(())
    }

    /// Whether it is still lost after any move from a set that has this much left.
    fn reaches(&self, core: &Core, left: u64) -> bool {
        core.left >= left.saturating_sub(self.quiz.floors.capacities.unit)
    }

    /// Gives the work.
    fn refute(&self, core: &Core, refuted: &mut Refuted) -> u64 {
        let open = refuted.blocks.iter_mut().enumerate().filter(|(_, mask)| **mask != u64::MAX);
        let blocks = open.map(|(block, mask)| *mask |= self.quiz.marks.keeping_whole(block, &core.items)).count();
        (blocks * (core.items.len() + 4) / 6) as u64
    }
}
