//! What is added to an input's name to name its result, so that a folder's results are not taken for inputs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// For a trail.
pub const TRAIL: &str = "_trail";
/// For a blur.
pub const BLUR: &str = "_blurred";
/// For a long exposure.
pub const STILL: &str = "_still";
/// For a preview.
pub const PREVIEW: &str = "_preview";

/// Takes out the files that are named as the result of another among them.
pub fn drop_results(files: &mut Vec<PathBuf>) {
    let stem = |file: &Path| file.with_extension("").to_string_lossy().into_owned();
    let stems: HashSet<_> = files.iter().map(|file| stem(file)).collect();
    files.retain(|file| {
        let own = stem(file);
        let is_result =
            |(source, rest): (&str, &str)| stems.contains(source) && (rest.is_empty() || rest.starts_with(['-', '.']));
        ![TRAIL, BLUR, STILL, PREVIEW].iter().filter_map(|suffix| own.rsplit_once(suffix)).any(is_result)
    });
}
