//! Huge pages. Without them, each query of a large table also misses the cache of addresses.

use std::ops::Range;

#[cfg(target_os = "linux")]
pub fn prefer_huge(addresses: Range<usize>) {
    use rustix::mm::{Advice, madvise};

    let page = rustix::param::page_size();
    let Some(start) = addresses.start.checked_next_multiple_of(page) else { return };
    let bytes = addresses.end.saturating_sub(start) / page * page;
    // SAFETY: this advice neither reads nor changes any contents, wherever it points. A refusal costs only speed.
    let _ = unsafe { madvise(std::ptr::without_provenance_mut(start), bytes, Advice::LinuxHugepage) };
}

#[cfg(not(target_os = "linux"))]
pub fn prefer_huge(_: Range<usize>) {}
