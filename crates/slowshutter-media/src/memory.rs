use std::path::Path;

use crate::{Error, ErrorKind, Result, Setting, message};

/// Refuses a job that needs more memory than the machine, or its container, has.
pub(crate) fn check(path: &Path, bytes: f64) -> Result<()> {
    const GB: f64 = 1e9;
    if bytes < GB / 4.0 {
        return Ok(());
    }
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let total = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory) as f64;
    if bytes <= total {
        return Ok(());
    }
    let why = format!("the job needs about {:.1} GB of memory, and this machine has {:.1} GB", bytes / GB, total / GB);
    Err(Error::reading(path, why).hint(message!["use a shorter ", Setting::Shutter, " or a smaller picture"]))
}

/// The bytes of address space that this process is limited to, if it has come near that.
#[cfg(target_os = "linux")]
fn reached_limit() -> Option<u64> {
    /// What was refused does not count in the peak. It may be a thread's stack, or all of an encoder's frames.
    const NEAR: u64 = 256 << 20;
    let limit = rustix::process::getrlimit(rustix::process::Resource::As).current?;
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: u64 = status.split_once("VmPeak:")?.1.split_whitespace().next()?.parse().ok()?;
    ((kilobytes << 10) + NEAR > limit).then_some(limit)
}

#[cfg(not(target_os = "linux"))]
fn reached_limit() -> Option<u64> {
    None
}

/// Names a limit on memory as the cause of a failure. Codecs that meet one give vague reasons, or blame the file.
pub(crate) fn explain(error: Error) -> Error {
    match reached_limit().filter(|_| matches!(error.kind, ErrorKind::Failed | ErrorKind::Damaged)) {
        Some(limit) => {
            let why = format!(
                "there may be too little memory: the job is limited to {} MB; raise that, or lower ",
                limit >> 20
            );
            let hint = error.hint.clone().map_or_else(Default::default, |hint| hint.and("; "));
            error.hint(message![hint, why, Setting::Threads])
        }
        None => error,
    }
}
