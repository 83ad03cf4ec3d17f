//! Runs numbered tasks on several threads and gives their results in order, so that no answer depends on the number
//! of threads. With one thread, or inside another task, everything runs on the calling thread.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::limits::Limits;

/// How many tasks each thread may finish ahead of the earliest one that is still running.
const TASKS_AHEAD: usize = 256;
/// How many results a task may hold back before it waits for its turn.
const RESULTS_AHEAD: usize = 16;

/// The result of `task` for each item, in order. The items may be `&mut` chunks.
pub fn map<T: Send, R: Send>(
    limits: &Limits,
    items: impl IntoIterator<Item = T>,
    task: impl Fn(T) -> R + Sync + Send,
) -> Vec<R> {
    let items: Vec<T> = items.into_iter().collect();
    match pool(limits, items.len()) {
        Some(pool) => pool.install(|| items.into_par_iter().with_max_len(1).map(task).collect()),
        None => items.into_iter().map(task).collect(),
    }
}

/// Where a task of [`in_order`] sends its results.
pub struct Outbox<'a, R> {
    send: &'a mut dyn FnMut(R),
    closed: &'a AtomicBool,
}

impl<R> Outbox<'_, R> {
    pub fn send(&mut self, result: R) {
        if !self.is_closed() {
            (self.send)(result);
        }
    }

    /// Whether the receiver has all that it wants. A long task polls this, and gives up.
    pub fn is_closed(&self) -> bool {
        self.closed.load(Relaxed)
    }
}

/// Runs `task` for each number in `0..count`, with one `scratch` value for each thread. A task sends any number of
/// results. `receive` gets them on the calling thread, all of task 0's before any of task 1's, until it breaks.
/// Only a bounded number of results is ever held.
pub fn in_order<S, R: Send, B>(
    limits: &Limits,
    count: usize,
    scratch: impl Fn() -> S + Sync,
    task: impl Fn(&mut S, usize, &mut Outbox<'_, R>) + Sync,
    mut receive: impl FnMut(R) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let closed = AtomicBool::new(false);
    let Some(pool) = pool(limits, count) else {
        let mut outcome = ControlFlow::Continue(());
        let mut send = |result| {
            outcome = receive(result);
            closed.store(outcome.is_break(), Relaxed);
        };
        let mut scratch = scratch();
        for number in (0..count).take_while(|_| !closed.load(Relaxed)) {
            task(&mut scratch, number, &mut Outbox { send: &mut send, closed: &closed });
        }
        return outcome;
    };

    // Each task has a channel of its own, and the channels queue up in the order of the tasks.
    let (queue, channels) = mpsc::sync_channel(TASKS_AHEAD * limits.threads);
    let unclaimed = Arc::new(Mutex::new((0..count, queue)));
    let work = |unclaimed: Arc<Mutex<(std::ops::Range<usize>, mpsc::SyncSender<_>)>>| {
        let claim = || {
            let (numbers, queue) = &mut *unclaimed.lock().ok()?;
            let number = numbers.next().filter(|_| !closed.load(Relaxed))?;
            let (sender, receiver) = mpsc::sync_channel(RESULTS_AHEAD);
            queue.send(receiver).ok().map(|()| (number, sender))
        };
        let mut own = None;
        while let Some((number, sender)) = claim() {
            let mut send = |result| drop(sender.send(result));
            task(own.get_or_insert_with(&scratch), number, &mut Outbox { send: &mut send, closed: &closed });
        }
    };
    pool.in_place_scope(|scope| {
        for unclaimed in std::iter::repeat_n(unclaimed, limits.threads.min(count)) {
            scope.spawn(|_| work(unclaimed));
        }
        let outcome = channels.into_iter().flatten().try_for_each(receive);
        closed.store(true, Relaxed);
        outcome
    })
}

/// The threads, which are kept from one call to the next. If the system refuses them, the caller works alone.
fn pool(limits: &Limits, tasks: usize) -> Option<Arc<ThreadPool>> {
    static LATEST: Mutex<Option<Arc<ThreadPool>>> = Mutex::new(None);
    if limits.threads <= 1 || tasks <= 1 || rayon::current_thread_index().is_some() {
        return None;
    }
    let mut latest = LATEST.lock().ok()?;
    // A pool that another search is using could keep this one waiting, so it is not shared.
    if latest.as_ref().is_none_or(|pool| pool.current_num_threads() != limits.threads || Arc::strong_count(pool) > 1) {
        let builder = ThreadPoolBuilder::new().num_threads(limits.threads).stack_size(STACK_BYTES);
        *latest = builder.build().ok().map(Arc::new);
    }
    latest.clone()
}

/// Searches recurse. Only the pages that are touched count as memory.
const STACK_BYTES: usize = 256 << 20;
