//! Running out of memory ends the program with a message and status 1, where Rust would abort it.
#![allow(unsafe_code, reason = "an allocator can only be written with it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

/// Whether the message is to be JSON.
pub static IS_FOR_SCRIPT: AtomicBool = AtomicBool::new(false);

struct Reporting;

#[global_allocator]
static ALLOCATOR: Reporting = Reporting;

/// Tells glibc to keep freed memory. It would hand each frame's planes back to the system, which clears them anew.
pub fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only set numbers of the allocator's.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 20);
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
    }
}

#[cold]
fn give_up() -> ! {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    if HAS_FAILED.swap(true, Ordering::SeqCst) {
        // Another thread may be clearing up.
        std::thread::sleep(std::time::Duration::from_secs(1));
    } else {
        let line = match IS_FOR_SCRIPT.load(Ordering::Relaxed) {
            true => "{\"event\":\"error\",\"hint\":null,\"message\":\"too little memory\"}\n",
            false => "error: too little memory\n  use fewer --threads, a shorter --shutter or a smaller picture\n",
        };
        let _ = std::io::stderr().write_all(line.as_bytes());
        slowshutter_media::remove_unfinished_outputs();
    }
    // Other threads are still at work, so no library's exit handler may run.
    signal_hook::low_level::exit(1)
}

fn checked(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { give_up() } else { memory }
}

// SAFETY: each call goes to the system's allocator as it is, and none unwinds.
unsafe impl GlobalAlloc for Reporting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(memory, layout) }
    }
}
