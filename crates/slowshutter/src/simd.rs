//! The instruction sets that the kernels run on. The best one is used unless another is chosen.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::Level;

static AVAILABLE: LazyLock<Vec<(&str, Level)>> = LazyLock::new(detect);
static CHOSEN: AtomicUsize = AtomicUsize::new(0);

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn detect() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let levels = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("baseline", Some(Level::baseline())),
    ];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
fn detect() -> Vec<(&'static str, Level)> {
    vec![("native", Level::new())]
}

/// The names of the instruction sets that this processor has, best first.
pub fn available() -> impl Iterator<Item = &'static str> {
    AVAILABLE.iter().map(|(name, _)| *name)
}

/// Uses the named instruction set in the whole process, for tests and benchmarks. False if it is not [`available`].
pub fn choose(name: &str) -> bool {
    available().position(|other| other == name).map(|index| CHOSEN.store(index, Ordering::Relaxed)).is_some()
}

pub(crate) fn level() -> Level {
    AVAILABLE[CHOSEN.load(Ordering::Relaxed)].1
}

/// Asks for `bytes` to be brought into the cache.
#[inline(always)]
pub(crate) fn prefetch(bytes: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = Level::baseline().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_sse: Sse2, bytes: &[u8]) {
                bytes.chunks(64).for_each(|line| _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast()));
            }
        );
        fetch(sse, bytes);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = bytes;
}

/// Runs `$body` compiled for the chosen instruction set. All that it calls must be `#[inline(always)]`.
///
/// It is written as a closure, so that rustfmt reaches it. What it uses is moved in. Behind references, the compiler would load it again after every store.
macro_rules! vectorized {
    (|$simd:pat_param| $body:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), simd => $crate::simd::call(simd, #[inline(always)] move |$simd| $body))
    };
}

#[inline(always)]
pub(crate) fn call<S, R>(simd: S, body: impl FnOnce(S) -> R) -> R {
    body(simd)
}

pub(crate) use vectorized;
