//! Standard input and output as channels for video.

use std::fs::File;
use std::io;

/// Lets a pipe hold more than its usual 64 kB, which would stop and wake both ends fifty times in a 1080p frame.
#[cfg(target_os = "linux")]
pub(crate) fn widen(pipe: impl std::os::fd::AsFd) {
    // It fails for anything but a pipe, and past the system's limit. Neither does harm.
    _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn widen<T>(_: T) {}

/// Unbuffered: `Stdout` would search every frame for line ends.
pub(crate) fn standard_output() -> io::Result<File> {
    widen(io::stdout());
    #[cfg(unix)]
    return Ok(std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?.into());
    #[cfg(windows)]
    return Ok(std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?.into());
}
