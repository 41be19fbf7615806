use std::path::Path;

use crate::{Error, Result};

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
    Err(Error::reading(path, why).hint("use a shorter --shutter or a smaller picture"))
}
