//! Grows the graph where its best policy leads, as improved LAO* does, and with as much work again breadth first.
//!
//! The losses here only steer. A free loop can keep them too low, which the breadth-first part makes up for.

use super::Search;
use super::process::STOP;
use crate::search::Halt;

/// The heads that are looked at in one unit of work.
const HEADS_PER_WORK: u64 = 2;

impl Search<'_> {
    pub(super) fn grow(&mut self, work: u64) -> Result<(), Halt> {
        let until = self.tables.game.work + work;
        self.rate_new_nodes();
        while self.tables.game.work < until && self.graph.oldest_tip().is_some() {
            let walking = self.follow_policy(until)?;
            let until = self.tables.game.work + walking;
            while let Some(tip) = self.graph.oldest_tip().filter(|_| self.tables.game.work < until) {
                self.expand(tip)?;
            }
        }
        Ok(())
    }

    /// Expands the tips that the policy leads to, and rates each node on the way back. Gives the work of the walk itself.
    fn follow_policy(&mut self, until: u64) -> Result<u64, Halt> {
        let mut walking = 0;
        let mut is_met = vec![false; self.graph.len()];
        let mut path = vec![(0, false)];
        while let Some((node, is_back)) = path.pop() {
            if is_back {
                walking += self.rate(node);
            } else if is_met.get_mut(node as usize).is_none_or(|is_met| std::mem::replace(is_met, true)) {
            } else if !self.graph.is_tip(node) {
                path.push((node, true));
                path.extend(self.graph.process.next(self.policy[node as usize]).map(|next| (next, false)));
            } else if self.tables.game.work < until {
                self.expand(node)?;
            }
        }
        let walking = walking + is_met.len() as u64 / 256;
        self.tables.game.spend(walking)?;
        Ok(walking)
    }

    fn expand(&mut self, tip: u32) -> Result<(), Halt> {
        self.graph.expand(&mut self.tables, tip)?;
        self.rate_new_nodes();
        self.rate(tip);
        Ok(())
    }

    fn rate_new_nodes(&mut self) {
        let new = self.losses.len() as u32..self.graph.len() as u32;
        self.losses.resize(self.graph.len(), None);
        self.policy.resize(self.graph.len(), STOP);
        new.rev().for_each(|node| _ = self.rate(node));
    }

    /// Gives the work.
    fn rate(&mut self, node: u32) -> u64 {
        let stop = self.stop(node, &self.informed);
        let process = &self.graph.process;
        process.improve(node, &stop, &process.rough, &mut self.losses, &mut self.policy[node as usize], &mut false)
            / HEADS_PER_WORK
            + 4
    }
}
