//! Which vector kernels to run. Every backend asks here, so that one switch tests them all.

use crate::limits::{Instructions, Limits};

/// The best that this CPU has and the switches allow. It is never what the CPU lacks, so `unsafe` code may rely on it.
pub fn instructions(limits: &Limits) -> Instructions {
    detected().min(limits.switches.instructions)
}

/// Starts to bring this address into the cache. It need not be a valid one.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch neither reads nor faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// The same, for an address in a huge table. Such fetches overlap only if they are issued together, with little in between.
#[inline(always)]
pub fn prefetch_far<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: as for `prefetch`.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T2 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

#[cfg(target_arch = "x86_64")]
pub fn detected() -> Instructions {
    macro_rules! has {
        ($($feature:tt),*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
    }
    if !has!("avx2", "bmi1", "bmi2", "lzcnt", "popcnt") {
        Instructions::Portable
    } else if has!("avx512f", "avx512bw", "avx512vl", "avx512vbmi", "avx512vpopcntdq") {
        Instructions::Avx512
    } else {
        Instructions::Avx2
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub fn detected() -> Instructions {
    Instructions::Portable
}
