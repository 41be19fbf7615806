//! The hidden folder in which a job writes, and the removal of those that killed jobs have left.
//!
//! A job holds a lock on a file in its folder, which the system releases however the job ends.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tempfile::TempDir;

const PREFIX: &str = ".slowshutter-";
/// It holds the name of the job's machine.
const LOCK: &str = ".lock";
/// A share may keep locks for each machine apart, so another machine's job counts as dead only after this long idle.
const IDLE: Duration = Duration::from_secs(24 * 60 * 60);

/// The folders of this process's jobs.
static IN_USE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Removes what this process's running jobs have written, for a program that must exit without letting them end.
pub fn remove_unfinished_outputs() {
    IN_USE.try_lock().iter().flat_map(|folders| folders.iter()).for_each(|folder| drop(fs::remove_dir_all(folder)));
}

impl Drop for StagingFolder {
    fn drop(&mut self) {
        IN_USE.lock().unwrap_or_else(PoisonError::into_inner).retain(|folder| folder != self.path());
    }
}

/// Dropping it removes the folder.
pub(super) struct StagingFolder {
    /// Closed first, since Windows removes no open file.
    _lock: File,
    folder: TempDir,
}

fn machine() -> Vec<u8> {
    gethostname::gethostname().into_encoded_bytes()
}

/// Whether no running job writes in `folder`.
fn is_abandoned(folder: &Path) -> io::Result<bool> {
    let (mut lock, mut owner) = (File::options().read(true).write(true).open(folder.join(LOCK))?, Vec::new());
    // The name is written once the lock is held, so a job that is only starting has none yet.
    if lock.metadata()?.len() > 0 {
        lock.try_lock()?;
        lock.read_to_end(&mut owner)?;
    }
    let is_idle = |file: io::Result<fs::DirEntry>| {
        file.and_then(|file| file.metadata()?.modified()).is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > IDLE))
    };
    Ok(!owner.is_empty() && owner == machine() || folder.read_dir()?.all(is_idle))
}

impl StagingFolder {
    pub fn new(parent: &Path) -> io::Result<Self> {
        for entry in parent.read_dir().into_iter().flatten().flatten() {
            let is_ours = entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes());
            if is_ours
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
                && is_abandoned(&entry.path()).unwrap_or(false)
            {
                // Another job may be removing it too.
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        let mut lock = File::create(folder.path().join(LOCK))?;
        // Where the file system has no locks, the file stays without a name.
        if lock.try_lock().is_ok() {
            lock.write_all(&machine())?;
        }
        IN_USE.lock().unwrap_or_else(PoisonError::into_inner).push(folder.path().to_owned());
        Ok(Self { _lock: lock, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// What the job has written, in order of name.
    pub fn files(&self) -> io::Result<Vec<PathBuf>> {
        let mut files = self.path().read_dir()?.map(|file| Ok(file?.path())).collect::<io::Result<Vec<_>>>()?;
        files.retain(|file| !file.ends_with(LOCK));
        files.sort();
        Ok(files)
    }
}
