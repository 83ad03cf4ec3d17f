//! The host in a browser's worker: a clock, files held in memory, and no threads.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::memory;
use crate::host::Host;

/// Calls also use a stack of the browser's own, which cannot be measured and is far smaller than the module's. So a
/// search is told of only this much, and gives way to another method before the browser's is full.
const SAFE_STACK: usize = 256 << 10;

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    fn receive(text: *const u8, bytes: usize);
}

pub fn send(message: &Value) {
    let text = message.to_string();
    // SAFETY: the page reads just these bytes, before it returns.
    unsafe { receive(text.as_ptr(), text.len()) }
}

pub struct Browser {
    files: BTreeMap<PathBuf, Vec<u8>>,
    stack_base: usize,
}

impl Browser {
    pub fn holding(files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        Self { files: files.into_iter().collect(), stack_base: stack_address() }
    }
}

impl Host for Browser {
    fn now(&self) -> Duration {
        Duration::from_micros((milliseconds() * 1e3) as u64)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.get(path).cloned().ok_or_else(|| ErrorKind::NotFound.into())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn resident_bytes(&self) -> Option<usize> {
        Some(memory::held())
    }

    fn spawn(&self, _: usize, _: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    fn deepen_stack(&self, work: &mut dyn FnMut()) {
        work();
    }

    fn stack_left(&self) -> usize {
        SAFE_STACK.saturating_sub(self.stack_base.saturating_sub(stack_address()))
    }
}

#[inline(never)]
fn stack_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}
