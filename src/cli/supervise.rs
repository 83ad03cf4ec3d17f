//! Runs a command, and holds it to its limits. Searches poll the limits and stop by themselves, with what they have
//! proved; whatever does not is cut off from here.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use super::arguments::RunOptions;
use super::{Console, Status, memory, signals, usage};
use crate::driver::GRACE;
use crate::host::on_deep_stack;
use crate::limits::{Cache, Limits, Stop, Switches};

const TICK: Duration = Duration::from_millis(10);
const TICKS_PER_DRAWING: u64 = 10;
/// More threads than this only cost memory.
const MOST_THREADS: usize = 1024;
/// The process may pass its memory limit by one part in this many, while a search notices and stops by itself.
const MEMORY_GRACE: usize = 16;
/// The exit status of any Rust program that panics.
const PANICKED: i32 = 101;

pub fn run(
    console: &Console,
    options: &RunOptions,
    switches: Switches,
    cache: Option<Arc<dyn Cache>>,
    command: impl FnOnce(&Limits) -> Status + Send,
) -> ! {
    let threads = options.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let memory = options.memory_limit.unwrap_or_else(memory::default_limit);
    let mut limits = Limits::on(console.sources.host.clone(), threads.min(MOST_THREADS), memory, options.time_limit);
    limits.switches = switches;
    limits.cache = cache;
    if std::io::stderr().is_terminal() {
        let meter = console.meter.clone();
        limits.listener = Some(Arc::new(move |progress| meter.hear(progress)));
    }
    signals::raise_on_signal(&limits.interrupted);
    signals::survive_large_files();

    thread::scope(|scope| {
        let work = || on_deep_stack::<()>(&*limits.host, || console.exit(command(&limits)));
        match thread::Builder::new().spawn_scoped(scope, work) {
            Ok(worker) => watch(console, &limits, || worker.is_finished()),
            Err(error) => console.exit(console.fail(usage(format!("cannot start a thread: {error}")).into())),
        }
    })
}

fn watch(console: &Console, limits: &Limits, has_panicked: impl Fn() -> bool) -> ! {
    let began = Instant::now();
    let graceful = limits.with_grace(GRACE);
    let most_memory = limits.memory.saturating_add(limits.memory / MEMORY_GRACE);
    let mut interruption = None;
    let mut ticks = 0;
    while !has_panicked() {
        thread::sleep(TICK);
        ticks += 1;
        let memory = console.meter.sample_memory();
        if limits.interrupted.load(Relaxed) {
            interruption.get_or_insert_with(Instant::now);
        }
        let stop = if interruption.is_some_and(|moment| moment.elapsed() >= GRACE) {
            Some(Stop::Interrupted)
        } else if graceful.is_out_of_time() {
            Some(Stop::Time)
        } else {
            (memory > most_memory).then_some(Stop::Memory)
        };
        let is_writing = console.writing.try_lock().is_err();
        match stop {
            // A slow reader may hold up a result for as long as it likes, but not an interruption.
            Some(Stop::Interrupted) if is_writing => std::process::exit(Status::Interrupted.code()),
            _ if is_writing => {}
            Some(stop) => console.exit(console.stopped(stop)),
            None if ticks % TICKS_PER_DRAWING == 0 && console.meter.is_wanted() && limits.listener.is_some() => {
                console.meter.draw(began.elapsed(), memory);
            }
            None => {}
        }
    }
    console.meter.clear();
    std::process::exit(PANICKED)
}
