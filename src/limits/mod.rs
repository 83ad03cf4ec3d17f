//! What a run may spend, and how it says what it is doing. Every long loop polls the same [`Limits`].

mod cache;
mod ledger;
mod switches;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

pub use cache::{Cache, Contents, Key};
pub use ledger::{Full, Ledger, Reservation};
pub use switches::{Instructions, Switches};

use crate::host::{self, Host};

/// Why work ended early. A stop is never a claim about the puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    Time,
    Memory,
    Interrupted,
}

/// One report from a running search.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// In a puzzler's words: "no solution within 31 moves".
    pub doing: &'a str,
    pub nodes: u64,
    /// The share of the whole job that is done, where that can be estimated.
    pub fraction: Option<f64>,
}

/// Hears the reports of a search.
pub type Listener = Arc<dyn Fn(Progress<'_>) + Send + Sync>;

#[derive(Clone)]
pub struct Limits {
    pub host: Arc<dyn Host>,
    pub threads: usize,
    /// In bytes. Methods are chosen by this figure and by the ledger, never by what the host says is in use, so that
    /// two runs choose alike.
    pub memory: usize,
    pub ledger: Ledger,
    pub switches: Switches,
    /// Set from outside to stop the run.
    pub interrupted: Arc<AtomicBool>,
    pub listener: Option<Listener>,
    pub cache: Option<Arc<dyn Cache>>,
    /// In microseconds by the host's clock. Clones share it.
    deadline: Arc<AtomicU64>,
    /// How far past the deadline these limits reach.
    grace: Duration,
    /// When to read the resident memory again, if the host reads it at all.
    next_reading: Option<Arc<AtomicU64>>,
}

const NO_DEADLINE: u64 = u64::MAX;
const READING_INTERVAL: Duration = Duration::from_millis(10);

impl Limits {
    /// On the operating system, as a library sees it.
    pub fn new(threads: usize, memory: usize, time: Option<Duration>) -> Self {
        Self::on(host::system(), threads, memory, time)
    }

    pub fn on(host: Arc<dyn Host>, threads: usize, memory: usize, time: Option<Duration>) -> Self {
        let limits = Self {
            next_reading: host.resident_bytes().map(|_| Arc::default()),
            host,
            threads,
            memory,
            ledger: Ledger::new(memory),
            switches: Switches::default(),
            interrupted: Arc::default(),
            listener: None,
            cache: None,
            deadline: Arc::default(),
            grace: Duration::ZERO,
        };
        limits.allow(time);
        limits
    }

    /// Costs a clock reading, so call it every few thousand nodes, from any thread.
    pub fn check(&self) -> Result<(), Stop> {
        if self.interrupted.load(Relaxed) {
            return Err(Stop::Interrupted);
        }
        if self.is_out_of_time() {
            return Err(Stop::Time);
        }
        if let Some(next_reading) = &self.next_reading {
            let now = self.host.now();
            if microseconds(now) >= next_reading.load(Relaxed) {
                self.check_memory()?;
                next_reading.store(microseconds(now + READING_INTERVAL), Relaxed);
            }
        }
        Ok(())
    }

    pub fn is_out_of_time(&self) -> bool {
        let deadline = self.deadline.load(Relaxed);
        deadline != NO_DEADLINE && microseconds(self.host.now()) >= deadline.saturating_add(microseconds(self.grace))
    }

    /// Catches what the ledger does not hold, where the host can see it.
    fn check_memory(&self) -> Result<(), Stop> {
        if self.host.resident_bytes() > Some(self.memory) { Err(Stop::Memory) } else { Ok(()) }
    }

    /// Moves the deadline to this long from now, for these limits and all their clones.
    pub fn allow(&self, time: Option<Duration>) {
        let deadline = time.map(|time| microseconds(self.host.now().saturating_add(time)));
        self.deadline.store(deadline.unwrap_or(NO_DEADLINE), Relaxed);
    }

    /// The same limits, with a deadline of their own.
    pub fn with_time(&self, time: Option<Duration>) -> Self {
        let limits = Self { deadline: Arc::default(), grace: Duration::ZERO, ..self.clone() };
        limits.allow(time);
        limits
    }

    /// The limits for finishing work that these have just stopped: a little more time, and deaf to interruption.
    pub fn with_grace(&self, grace: Duration) -> Self {
        Self { grace: self.grace + grace, interrupted: Arc::default(), ..self.clone() }
    }

    pub fn report(&self, progress: Progress<'_>) {
        if let Some(listener) = &self.listener {
            listener(progress);
        }
    }
}

impl Default for Limits {
    /// One thread, and no limit. It never reads a clock, so it is fit for any host.
    fn default() -> Self {
        Self::new(1, usize::MAX, None)
    }
}

fn microseconds(time: Duration) -> u64 {
    time.as_micros().try_into().unwrap_or(u64::MAX)
}
