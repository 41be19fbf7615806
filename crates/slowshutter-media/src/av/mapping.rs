//! Parts of a file in memory, and what becomes of them if the file is cut short meanwhile.
//!
//! Unix then sends `SIGBUS` to a thread that reads past the new end. Windows refuses to cut a mapped file.

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use memmap2::{Mmap, MmapOptions};

/// The addresses of one mapping, where a signal handler can read them. A start of 0 is a free slot.
struct Slot {
    start: AtomicUsize,
    length: AtomicUsize,
    has_faulted: AtomicBool,
}

static SLOTS: [Slot; 256] =
    [const { Slot { start: AtomicUsize::new(0), length: AtomicUsize::new(0), has_faulted: AtomicBool::new(false) } };
        256];
static IS_GUARDED: AtomicBool = AtomicBool::new(cfg!(windows));

/// A regular file, with its length when it was opened.
pub(crate) struct Watch {
    pub(super) file: File,
    pub(super) length: u64,
    has_faulted: AtomicBool,
}

impl Watch {
    /// `None` for anything but a regular file.
    pub(super) fn new(path: &Path) -> Option<Arc<Self>> {
        let length = path.metadata().ok().filter(|file| file.is_file())?.len();
        Some(Arc::new(Self { file: File::open(path).ok()?, length, has_faulted: AtomicBool::new(false) }))
    }

    /// Whether some of what was read from it may be wrong or missing.
    pub fn has_shrunk(&self) -> bool {
        self.has_faulted.load(SeqCst) || self.file.metadata().is_ok_and(|now| now.len() < self.length)
    }
}

pub(super) struct Mapping {
    map: Mmap,
    slot: &'static Slot,
    watch: Arc<Watch>,
}

impl Mapping {
    /// `None` where a fault could not be caught, so that the bytes must be copied.
    pub fn new(watch: &Arc<Watch>, offset: u64, length: usize) -> io::Result<Option<Self>> {
        if !IS_GUARDED.load(SeqCst) {
            return Ok(None);
        }
        // SAFETY: it is only read, as pixels of any value, and `on_bus_error` stands in for what is cut off.
        let map = unsafe { MmapOptions::new().offset(offset).len(length).map(&watch.file)? };
        let free =
            SLOTS.iter().find(|slot| slot.start.compare_exchange(0, map.as_ptr() as usize, SeqCst, SeqCst).is_ok());
        Ok(free.map(|slot| {
            slot.length.store(length, SeqCst);
            Self { map, slot, watch: watch.clone() }
        }))
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.map
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.watch.has_faulted.fetch_or(self.slot.has_faulted.swap(false, SeqCst), SeqCst);
        self.slot.length.store(0, SeqCst);
        self.slot.start.store(0, SeqCst);
    }
}

/// Lets Y4M files be mapped into memory, which is much quicker than reading them.
///
/// On Unix this takes over the process's handler of `SIGBUS`, so that a file that shrinks meanwhile is an error.
pub fn allow_mapped_files() {
    #[cfg(unix)]
    // SAFETY: the action is plain data, and the handler may run on any thread at any time.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) =
            (on_bus_error as *const () as usize, libc::SA_SIGINFO | libc::SA_ONSTACK);
        IS_GUARDED.store(libc::sigaction(libc::SIGBUS, &action, std::ptr::null_mut()) == 0, SeqCst);
    }
}

/// Puts zeros in the place of a mapping that has faulted. Any other fault ends the process, as it would have.
#[cfg(unix)]
extern "C" fn on_bus_error(signal: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    // SAFETY: the system passes a valid `info`. The pages that are replaced belong to a mapping that is being read, so
    // it is alive, and only system calls are made.
    unsafe {
        let address = (*info).si_addr() as usize;
        let own = SLOTS.iter().find(|slot| address.wrapping_sub(slot.start.load(SeqCst)) < slot.length.load(SeqCst));
        let is_replaced = own.is_some_and(|slot| {
            slot.has_faulted.store(true, SeqCst);
            let (start, flags) = (slot.start.load(SeqCst), libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED);
            let before = start % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let (pages, length) = ((start - before) as *mut libc::c_void, before + slot.length.load(SeqCst));
            libc::mmap(pages, length, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED
        });
        if !is_replaced {
            libc::signal(signal, libc::SIG_DFL);
        }
    }
}
