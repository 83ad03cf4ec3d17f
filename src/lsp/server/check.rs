//! Compiles one version of a document on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::Event;
use crate::host::Process;
use crate::limits::Limits;
use crate::lsp::findings::Findings;
use crate::meaning::Project;

/// Keys pressed closer together than this start no work.
const PAUSE: Duration = Duration::from_millis(40);
const TIME: Duration = Duration::from_secs(20);
const MEMORY: usize = 1 << 30;

/// A running check, which stops when this is dropped.
pub struct Check {
    pub revision: u64,
    interrupted: Arc<AtomicBool>,
}

pub struct Checked {
    pub revision: u64,
    pub findings: Findings,
}

impl Check {
    pub fn start(revision: u64, project: Arc<Project>, events: Sender<Event>) -> Self {
        let limits = Limits::on(Arc::new(Process), 1, MEMORY, Some(TIME));
        let interrupted = limits.interrupted.clone();
        let work = move || {
            std::thread::sleep(PAUSE);
            let Some(findings) = Findings::of(&project, &limits) else { return };
            // The server may have ended.
            let _ = events.send(Event::Checked(Checked { revision, findings }));
        };
        // Without a thread, the mistakes in syntax and names are still shown.
        let _ = std::thread::Builder::new().spawn(work);
        Self { revision, interrupted }
    }
}

impl Drop for Check {
    fn drop(&mut self) {
        self.interrupted.store(true, Relaxed);
    }
}
