//! Counts the work of a search, and ends it when that runs out.

use crate::limits::{Full, Limits, Progress, Stop};
use crate::search::Halt;

/// Work between two looks at the limits.
const POLL_INTERVAL: u64 = 50_000;

/// Why a piece of work did not run to its end.
#[derive(Clone, Debug)]
pub enum End {
    OutOfWork,
    OutOfRoom,
    /// Whoever asked has all that they want.
    Unwanted,
    /// This ends the whole search.
    Halted(Halt),
}

/// Work is in units of about ten nanoseconds, but is worked out from the search alone, never from a clock.
pub struct Meter<'a> {
    pub limits: &'a Limits,
    pub nodes: u64,
    pub work: u64,
    /// Whether a rival of the method whose turn it is has done better.
    pub is_behind: bool,
    budget: u64,
    next_poll: u64,
    is_unwanted: &'a dyn Fn() -> bool,
}

impl<'a> Meter<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, nodes: 0, work: 0, is_behind: false, budget: u64::MAX, next_poll: 0, is_unwanted: &|| false }
    }

    /// Allows this much more work.
    pub fn within(mut self, work: u64) -> Self {
        self.allow(work);
        self
    }

    pub fn allow(&mut self, work: u64) {
        self.budget = self.work.saturating_add(work);
    }

    pub fn until(self, is_unwanted: &'a dyn Fn() -> bool) -> Self {
        Self { is_unwanted, ..self }
    }

    /// One that counts for itself, and ends when this is unwanted.
    pub fn beside(&self) -> Self {
        Self::new(self.limits).until(self.is_unwanted)
    }

    pub fn left(&self) -> u64 {
        self.budget.saturating_sub(self.work)
    }

    /// Whether the turn will last until the method is done, so that no other will take over.
    pub fn is_endless(&self) -> bool {
        self.left() > u64::MAX / 2
    }

    /// Counts work that is done, without ending the turn.
    pub fn record(&mut self, nodes: u64, work: u64) {
        self.nodes += nodes;
        self.work = self.work.saturating_add(work);
    }

    /// Counts work that is done, and says whether to go on.
    #[inline]
    pub fn spend(&mut self, nodes: u64, work: u64) -> Result<(), End> {
        self.record(nodes, work);
        if self.work > self.budget {
            return Err(End::OutOfWork);
        }
        if self.work >= self.next_poll {
            self.next_poll = self.work.saturating_add(POLL_INTERVAL);
            self.poll()?;
        }
        Ok(())
    }

    /// Says whether to go on, for work that was counted beforehand.
    pub fn poll(&self) -> Result<(), End> {
        self.limits.check()?;
        if (self.is_unwanted)() { Err(End::Unwanted) } else { Ok(()) }
    }

    /// Ends the turn unless this much work is left in it.
    pub fn afford(&self, work: u64) -> Result<(), End> {
        if work > self.left() { Err(End::OutOfWork) } else { Ok(()) }
    }

    pub fn report(&self, doing: &str, fraction: Option<f64>) {
        self.limits.report(Progress { doing, nodes: self.nodes, fraction });
    }
}

impl From<Stop> for End {
    fn from(stop: Stop) -> Self {
        Self::Halted(stop.into())
    }
}

impl From<Halt> for End {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

impl From<Full> for End {
    fn from(Full: Full) -> Self {
        Self::OutOfRoom
    }
}

/// For work that has no budget, and nothing to take over from it.
impl From<End> for Halt {
    fn from(end: End) -> Self {
        match end {
            End::Halted(halt) => halt,
            End::OutOfRoom => Stop::Memory.into(),
            End::OutOfWork | End::Unwanted => Stop::Interrupted.into(),
        }
    }
}
