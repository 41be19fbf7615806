use std::path::{Path, PathBuf};

use crate::paths::folder_of;
use crate::picture::is_picture;

/// The name of a numbered sequence, such as `shot/frame.%04d.png`.
#[derive(Clone)]
pub(crate) struct Pattern {
    pub folder: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    /// `None` unless the file name has a still-image extension and holds `%d` or `%0Nd`.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str().filter(|_| is_picture(path))?;
        name.rmatch_indices('%').find_map(|(at, _)| {
            let (digits, after) = name[at + 1..].split_once('d')?;
            // A download's `%20` before a d is no pattern.
            let width = digits.parse::<u8>().ok().filter(|width| *width < 10 || digits.starts_with('0'));
            let digits = if digits.is_empty() { 0 } else { width?.into() };
            Some(Self { folder: folder_of(path).into(), before: name[..at].into(), digits, after: after.into() })
        })
    }

    pub fn name(&self, number: i64) -> String {
        format!("{}{number:0width$}{}", self.before, self.after, width = self.digits)
    }

    /// The files that it matches, however their numbers are padded, in order of number.
    pub fn existing(&self) -> std::io::Result<Vec<(i64, PathBuf)>> {
        let number = |name: &str| {
            let (digits, after) = name
                .strip_prefix(&self.before)?
                .split_at_checked(name.len().checked_sub(self.before.len() + self.after.len())?)?;
            let fits = after.eq_ignore_ascii_case(&self.after) && digits.bytes().all(|byte| byte.is_ascii_digit());
            digits.parse::<i64>().ok().filter(|_| fits)
        };
        let mut files = Vec::new();
        for entry in self.folder.read_dir()? {
            let entry = entry?;
            files.extend(entry.file_name().to_str().and_then(number).map(|number| (number, entry.path())));
        }
        files.sort();
        Ok(files)
    }
}
