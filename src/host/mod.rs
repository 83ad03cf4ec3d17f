//! The one door to the world outside: the clock, files, memory, threads and the stack.

mod pages;
mod stack;

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

#[cfg(feature = "cli")]
pub use stack::address_space;

/// Enough to pass any limit on size, so that an endless file is refused too.
const MOST_BYTES_READ: u64 = 1 << 28;

/// All that puzc asks of the world outside it. Each method has a default that asks the operating system, so a host
/// overrides only what it lacks or wants to control.
pub trait Host: Send + Sync {
    /// The time since any fixed moment. It is asked only where there is a time limit or a reading of memory.
    fn now(&self) -> Duration {
        static FIRST_ASKED: LazyLock<Instant> = LazyLock::new(Instant::now);
        FIRST_ASKED.elapsed()
    }

    /// The contents of a file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        read_bounded(File::open(path)?)
    }

    /// One spelling for all the paths of a file, so that a puzzle uses it only once.
    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.into())
    }

    /// What the path `-` stands for, where a user may give it. By default there is no such thing.
    fn standard_input(&self) -> io::Result<Vec<u8>> {
        Err(ErrorKind::Unsupported.into())
    }

    /// The memory that the whole process holds, if that should be kept within the memory limit too. By default only
    /// puzc's own tables count.
    fn resident_bytes(&self) -> Option<usize> {
        None
    }

    /// A hint that a large table at these addresses, so far untouched, is about to be read in no order. By default it gets
    /// huge pages.
    fn expect_random_access(&self, addresses: Range<usize>) {
        pages::prefer_huge(addresses);
    }

    /// Starts one of a `team` of threads for a search. After an error, the search runs on the calling thread alone.
    fn spawn(&self, team: usize, work: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        std::thread::Builder::new().stack_size(stack::bytes_for_one_of(team)).spawn(work).map(drop)
    }

    /// Calls `work` once, on this thread, with as deep a stack as can be spared. The compiler and the searches recurse.
    fn deepen_stack(&self, work: &mut dyn FnMut()) {
        stack::deepen(work);
    }

    /// How many more bytes of stack this thread may use.
    fn stack_left(&self) -> usize {
        stack::left()
    }
}

/// The operating system, as a library sees it.
pub struct System;

impl Host for System {}

/// The one [`System`], so that runs on it can tell that they may share threads.
pub fn system() -> Arc<dyn Host> {
    static SYSTEM: LazyLock<Arc<dyn Host>> = LazyLock::new(|| Arc::new(System));
    SYSTEM.clone()
}

/// The operating system, as the `puzc` program sees it: the process and its standard input are its own.
#[cfg(feature = "cli")]
pub struct Process;

#[cfg(feature = "cli")]
impl Host for Process {
    fn standard_input(&self) -> io::Result<Vec<u8>> {
        read_bounded(io::stdin())
    }

    fn resident_bytes(&self) -> Option<usize> {
        memory_stats::memory_stats().map(|stats| stats.physical_mem)
    }
}

/// Every way into the compiler or a search goes through here.
pub fn on_deep_stack<T>(host: &dyn Host, work: impl FnOnce() -> T) -> T {
    let mut work = Some(work);
    let mut result = None;
    host.deepen_stack(&mut || result = work.take().map(|work| work()));
    result.expect("a host calls the work once")
}

fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MOST_BYTES_READ).read_to_end(&mut bytes)?;
    Ok(bytes)
}
