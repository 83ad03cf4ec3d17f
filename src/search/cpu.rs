//! Which vector kernels to run. Every backend asks here, so that one switch tests them all.

use std::sync::LazyLock;

/// Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kernel {
    Portable,
    /// `avx2`, `bmi1`, `bmi2`, `lzcnt` and `popcnt`.
    Avx2,
    /// Those, and `avx512f`, `avx512bw`, `avx512vl`, `avx512vbmi` and `avx512vpopcntdq`.
    Avx512,
}

/// The best kernel that this CPU has, or a lesser one if `PUZC_KERNEL` is `portable` or `avx2`.
/// It is never one that the CPU lacks, so `unsafe` code may rely on it.
pub fn kernel() -> Kernel {
    static CHOSEN: LazyLock<Kernel> = LazyLock::new(|| match std::env::var("PUZC_KERNEL").as_deref() {
        Ok("portable") => Kernel::Portable,
        Ok("avx2") => detected().min(Kernel::Avx2),
        _ => detected(),
    });
    *CHOSEN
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

#[cfg(target_arch = "x86_64")]
fn detected() -> Kernel {
    macro_rules! has {
        ($($feature:tt),*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
    }
    if !has!("avx2", "bmi1", "bmi2", "lzcnt", "popcnt") {
        Kernel::Portable
    } else if has!("avx512f", "avx512bw", "avx512vl", "avx512vbmi", "avx512vpopcntdq") {
        Kernel::Avx512
    } else {
        Kernel::Avx2
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn detected() -> Kernel {
    Kernel::Portable
}
