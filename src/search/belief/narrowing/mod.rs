//! Games in which the secret stays as it is and moves only ask about it: Mastermind, Wordle, sorting by comparisons.
//!
//! One branch and bound answers every question. The average is the least total of cost times weight; a chance is the
//! least weight that is not won within a cost; and the worst case is the least cost within which that weight is 0.

mod cores;
mod desk;
mod discovery;
mod floors;
mod marks;
mod memory;
mod methods;
mod options;
mod policy;
mod quiz;
mod search;
mod split;
mod symmetry;
mod team;

pub use desk::Desk;

use super::answer::Written;
use super::game::Game;
use super::plan::{BALANCED_WORK, DECLARED_DELAY};
use crate::limits::Stop;
use crate::odds::Question;
use crate::search::engine::{Meter, Pace, Plan, Role};
use crate::search::{Answer, Effort, Estimate, Explanation, Halt, Verdict};
use desk::Notebook;
use methods::{Discovery, Narrowing};

pub const TITLE: &str = "branch and bound on a table of answers";
pub const FULL: &str = "narrowing";
pub const RISING: &str = "narrowing-bound";
pub const GREEDY: &str = "narrowing-greedy";
const SYMMETRY: &str = "symmetry";

/// The loss of what cannot be won. Any real loss can be added to it.
const LOST: u64 = u64::MAX / 4;
const QUICK_WORK: u64 = 1 << 24;

/// What is made least.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// The sum of cost times weight.
    Average,
    /// The weight that is not won for this cost. The greatest number is no limit.
    Within(u64),
}

impl Aim {
    /// Against an adversary it is that of the first policy.
    fn of(question: Question) -> Self {
        if let Question::Chance { within } = question {
            Self::Within(within.unwrap_or(u64::MAX))
        } else {
            Self::Average
        }
    }

    /// Nothing if the cost cannot be paid.
    #[inline]
    fn after(self, cost: u64) -> Option<Self> {
        match self {
            Self::Within(left) if left < u64::MAX => left.checked_sub(cost).map(Self::Within),
            aim => Some(aim),
        }
    }
}

impl<'a> Desk<'a> {
    /// Nothing if some secret cannot be won at all, and the question needs every one to be.
    pub fn solve(mut self, game: &mut Game, effort: Effort) -> Result<Option<(Answer<Written>, Estimate)>, Halt> {
        if !self.begin(&mut Meter::new(self.limits))? {
            return Ok(None);
        }
        let answer = self.plan(game, effort).run(&mut self)?;
        let (floor, figure) = self.standing();
        let estimate = Estimate { floor: self.mean(floor), loss: Some(self.mean(figure)), is_exact: true };
        let written = policy::write(game, &self.quiz, self.roots.iter().map(|root| &root.policy))?;
        let verdict = Verdict::Solved { cost: written.cost, solution: written };
        let Answer { stopped, methods, .. } = answer;
        let nodes = self.proved.memory.len() as u64;
        Ok(Some((Answer { verdict, lower_bound: floor, stopped, nodes, methods }, estimate)))
    }

    pub fn explain(mut self, game: &Game) -> Result<Explanation, Stop> {
        self.plan(game, Effort::default()).explain(&mut self)
    }

    fn plan(&self, game: &Game, effort: Effort) -> Plan<'a, Self, ()> {
        let ([full, rising, greedy], work) = match effort {
            Effort::Quick => ([4, 1, 11], QUICK_WORK),
            Effort::Balanced => ([12, 1, 3], BALANCED_WORK),
            Effort::Optimal => ([30, 1, 1], u64::MAX),
        };
        let budget = |weight: u32| {
            if work == u64::MAX { work } else { work / u64::from(full + rising + greedy) * u64::from(weight) }
        };
        let pace = |weight| Pace::shared(weight).with_budget(budget(weight));
        let cells = (self.quiz.item_count() * self.quiz.actions.len()) as u64;
        let mut plan = Plan::new(self.limits);
        plan.admit(FULL, Role::Proves, pace(full), Narrowing::Full);
        plan.admit(RISING, Role::Proves, pace(rising), Narrowing::Rising);
        plan.admit(GREEDY, Role::Finds, pace(greedy), Narrowing::Greedy(3, Notebook::new(self.limits)));
        if game.arena.problem.symmetries.may_be_more && effort != Effort::Quick {
            let delay = cells * if self.has_symmetries { DECLARED_DELAY } else { 1 };
            plan.admit(SYMMETRY, Role::Argues, Pace::ALONE.after(delay), Discovery);
        }
        plan
    }
}
