//! A set of fingerprints that may claim too much but never too little: a Bloom filter with one word for each query.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memmap2::MmapMut;

use crate::limits::{Limits, Stop};

pub struct Filter {
    memory: MmapMut,
}

impl Filter {
    pub fn new(bytes: usize, limits: &Limits) -> Result<Self, Stop> {
        limits.room_for(bytes)?;
        let memory = MmapMut::map_anon(bytes.max(1).next_multiple_of(4096)).map_err(|_| Stop::Memory)?;
        // Only a hint: without huge pages every query also misses the address cache.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory })
    }

    pub fn bytes(&self) -> usize {
        self.memory.len()
    }

    #[inline]
    pub fn prefetch(&self, fingerprint: u64) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 CPU has SSE, and a prefetch reads nothing.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.word(fingerprint).as_ptr().cast());
        }
        #[cfg(not(target_arch = "x86_64"))]
        std::hint::black_box(self.word(fingerprint).load(Relaxed));
    }

    /// `shared` says whether other threads may be inserting too.
    #[inline]
    pub fn insert(&self, fingerprint: u64, shared: bool) {
        let word = self.word(fingerprint);
        if shared {
            word.fetch_or(bits(fingerprint), Relaxed);
        } else {
            word.store(word.load(Relaxed) | bits(fingerprint), Relaxed);
        }
    }

    #[inline]
    pub fn may_hold(&self, fingerprint: u64) -> bool {
        !self.word(fingerprint).load(Relaxed) & bits(fingerprint) == 0
    }

    #[inline]
    fn word(&self, fingerprint: u64) -> &AtomicU64 {
        let index = ((u128::from(fingerprint) * (self.memory.len() / 8) as u128) >> 64) as usize;
        // SAFETY: the mapping is writable, aligned to a page and at least `index + 1` words long, and it is only ever
        // reached through these atomics.
        unsafe { &*self.memory.as_ptr().cast::<AtomicU64>().add(index) }
    }
}

#[inline]
fn bits(fingerprint: u64) -> u64 {
    (0..4).fold(0, |bits, field| bits | 1 << (fingerprint >> (4 + 6 * field) & 63))
}
