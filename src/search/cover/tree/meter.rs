//! Counts the work of a search, and ends it when that runs out.

use crate::limits::{Limits, Stop};
use crate::search::cover::model::OptionId;

/// Why a search did not run to its end.
#[derive(Clone, Debug)]
pub enum End {
    Stopped(Stop),
    /// Working out the goal after these options is a fault.
    Fault(Vec<OptionId>),
    /// Whoever asked has all that they want.
    Enough,
    OutOfWork,
}

pub type Flow = Result<(), End>;

impl From<Stop> for End {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// Work is in units of ten or twenty nanoseconds, but is worked out from the search alone, never from a clock.
pub struct Meter<'a> {
    pub limits: &'a Limits,
    pub nodes: u64,
    pub work: u64,
    budget: u64,
    next_poll: u64,
    is_unwanted: &'a dyn Fn() -> bool,
}

const POLL_INTERVAL: u64 = 50_000;

impl<'a> Meter<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, nodes: 0, work: 0, budget: u64::MAX, next_poll: 0, is_unwanted: &|| false }
    }

    pub fn within(self, budget: u64) -> Self {
        Self { budget, ..self }
    }

    pub fn until(self, is_unwanted: &'a dyn Fn() -> bool) -> Self {
        Self { is_unwanted, ..self }
    }

    pub fn left(&self) -> u64 {
        self.budget.saturating_sub(self.work)
    }

    pub fn spend(&mut self, nodes: u64, work: u64) -> Flow {
        self.nodes += nodes;
        self.work += work;
        if self.work > self.budget {
            return Err(End::OutOfWork);
        }
        if self.work >= self.next_poll {
            self.next_poll = self.work + POLL_INTERVAL;
            self.limits.check()?;
            if (self.is_unwanted)() {
                return Err(End::Enough);
            }
        }
        Ok(())
    }
}
