//! Tries the moves from one set on several threads.
//!
//! Once a few have been tried, the rest go out in batches of tasks. A task reads what was known when its batch began, and
//! what it learns is taken in afterwards, in order. The batches do not depend on the threads, so neither does the answer.

use std::ops::ControlFlow;

use super::cores::Refuted;
use super::memory::Memory;
use super::options::Candidate;
use super::search::{Node, Role, Search};
use super::symmetry::Group;
use crate::search::engine::End;
use crate::search::parallel;

/// These many moves are always tried by the leader, as the best is likely to be among them.
const OWN_MOVES: usize = 2;
const MOST_TASKS: usize = 48;
const TASK_WORK: u64 = 1 << 15;
/// A move that takes more than this is better shared out from within.
const MOST_FOR_A_TASK: u64 = 1 << 24;

impl Search<'_> {
    pub fn try_in_turn(
        &mut self,
        node: &mut Node,
        mut rest: &[Candidate],
        group: &Group,
        mut refuted: Refuted,
    ) -> Result<(), End> {
        let began = self.work;
        let mut tried = 0;
        // The work for a move, of late.
        let mut pace = 0;
        while let Some((first, others)) = rest.split_first().filter(|_| node.best > node.floor) {
            let before = self.work;
            let is_shared = matches!(self.role, Role::Leader(_))
                && tried >= OWN_MOVES
                && pace < MOST_FOR_A_TASK
                && (self.work - began).min(pace * rest.len() as u64) >= 4 * TASK_WORK
                && refuted.stake(others.len(), pace).is_none();
            if first.floor >= node.best || refuted.has(first.action) {
                rest = others;
            } else if is_shared {
                let length = (TASK_WORK / pace).clamp(1, tried as u64) as usize;
                let tasks = ((self.work - began) / (pace * length as u64)).clamp(2, MOST_TASKS as u64) as usize;
                let batch;
                (batch, rest) = rest.split_at(rest.len().min(length * tasks));
                let batch =
                    batch.iter().filter(|candidate| !refuted.has(candidate.action)).copied().collect::<Vec<_>>();
                self.share_out(node, &batch.chunks(length).collect::<Vec<_>>(), group)?;
                pace = (self.work - before) / batch.len() as u64;
                tried += batch.len();
            } else {
                rest = others;
                self.try_move(node, first.action, group)?;
                pace = if tried == 0 { self.work - before } else { pace.midpoint(self.work - before) };
                tried += 1;
                if node.best > node.floor {
                    self.learn(node, first.action, rest, pace, &mut refuted)?;
                }
            }
        }
        Ok(())
    }

    fn share_out(&mut self, node: &mut Node, tasks: &[&[Candidate]], group: &Group) -> Result<(), End> {
        let Self { quiz, limits, width, ref memory, .. } = *self;
        let before = *node;
        let allowance = self.until.saturating_sub(self.work);
        let mut lessons = Vec::new();
        let mut work = 0;
        let flow = parallel::in_order(
            limits,
            tasks.len(),
            || (),
            |(), number, outbox| {
                let mut node = before;
                let is_unwanted = || outbox.is_closed();
                let mut helper =
                    Search::new(quiz, limits, width, Memory::default(), Role::Helper(memory, &is_unwanted), allowance);
                let ended = helper.try_in_turn(&mut node, tasks[number], group, Refuted::none());
                let Search { memory, work, .. } = helper;
                outbox.send((ended.map(|()| (node.best, node.action)), memory, work));
            },
            |(ended, lesson, spent)| {
                lessons.push(lesson);
                work += spent;
                match ended {
                    Ok((best, action)) if best < node.best => (node.best, node.action) = (best, action),
                    Ok(_) => {}
                    Err(end) => return ControlFlow::Break(Err(end)),
                }
                if node.best <= node.floor || work >= allowance {
                    ControlFlow::Break(Ok(()))
                } else {
                    ControlFlow::Continue(())
                }
            },
        );
        lessons.into_iter().for_each(|lesson| self.memory.absorb(lesson));
        let spent = self.spend(work);
        flow.break_value().unwrap_or(Ok(())).and(spent)
    }
}
