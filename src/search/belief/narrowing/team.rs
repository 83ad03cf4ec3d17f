//! Tries the moves from one set on several threads.
//!
//! Once a few have been tried, the rest go out in batches of tasks. A task reads what was known when its batch began, and
//! what it learns is taken in afterwards, in order. The batches do not depend on the threads, so neither does the answer.

use std::ops::ControlFlow;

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
    pub fn try_in_turn(&mut self, node: &mut Node, candidates: &[Candidate], group: &Group) -> Result<(), End> {
        let began = self.work;
        let mut tried = 0;
        // The work for a move, of late.
        let mut pace = 0;
        while tried < candidates.len() && node.best > node.floor {
            let rest = &candidates[tried..];
            let before = self.work;
            let is_shared = matches!(self.role, Role::Leader(_))
                && tried >= OWN_MOVES
                && pace < MOST_FOR_A_TASK
                && (self.work - began).min(pace * rest.len() as u64) >= 4 * TASK_WORK;
            let count = if is_shared {
                let length = (TASK_WORK / pace).clamp(1, tried as u64) as usize;
                let tasks = ((self.work - began) / (pace * length as u64)).clamp(2, MOST_TASKS as u64) as usize;
                let batch = &rest[..rest.len().min(length * tasks)];
                self.share_out(node, &batch.chunks(length).collect::<Vec<_>>(), group)?;
                batch.len()
            } else {
                if rest[0].floor < node.best {
                    self.try_move(node, rest[0].action, group)?;
                }
                1
            };
            let mean = (self.work - before) / count as u64;
            pace = if count > 1 || tried == 0 { mean } else { pace.midpoint(mean) };
            tried += count;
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
                let ended = helper.try_in_turn(&mut node, tasks[number], group);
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
