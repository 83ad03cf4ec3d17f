//! An allocator that counts. A search stops by itself at its limit; whatever does not is refused here, before the
//! browser would end the tab.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

static HELD: AtomicUsize = AtomicUsize::new(0);
static CEILING: AtomicUsize = AtomicUsize::new(usize::MAX);
static WAS_LAST_REFUSED: AtomicBool = AtomicBool::new(false);

/// Leaves room above the limit, for a search to notice it and word what it has found.
pub fn allow(limit: usize) {
    CEILING.store(limit.saturating_add(limit / 2), Relaxed);
}

pub fn held() -> usize {
    HELD.load(Relaxed)
}

pub fn was_last_refused() -> bool {
    WAS_LAST_REFUSED.load(Relaxed)
}

struct Counting;

#[inline]
fn resize(old: usize, new: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let after = (held() - old).saturating_add(new);
    let block = if new <= old || after <= CEILING.load(Relaxed) { allocate() } else { std::ptr::null_mut() };
    WAS_LAST_REFUSED.store(block.is_null(), Relaxed);
    if !block.is_null() {
        HELD.store(after, Relaxed);
    }
    block
}

// SAFETY: every block comes from `System` and goes back to it, with the caller's own layout.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        resize(0, layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as for `alloc`.
        resize(layout.size(), size, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as for `alloc`.
        unsafe { System.dealloc(block, layout) }
    }
}
