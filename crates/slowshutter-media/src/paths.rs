//! What a file's name says.

use std::path::Path;

/// Whether the name stands for standard input or output.
pub fn is_pipe(path: &Path) -> bool {
    path == Path::new("-")
}

/// How a message names a file.
pub(crate) fn name(path: &Path, pipe: &str) -> String {
    if is_pipe(path) { pipe.to_owned() } else { path.display().to_string() }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// In lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
