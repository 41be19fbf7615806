//! Photographs that were taken with the cap on.

use std::path::PathBuf;

use slowshutter::{Alpha, Format, FrameBuf, Light, Stack, StillBlend, View};

use crate::clip::Clip;
use crate::input::photos;
use crate::picture::{self, Wanted};
use crate::{Result, Task};

/// Their mean, in the deepest format with the clip's colours, and their files.
pub(super) fn mean_of(paths: &[PathBuf], clip: &Clip, task: &Task) -> Result<(FrameBuf, Vec<PathBuf>)> {
    let (files, format) =
        (photos::list(paths, task)?, Format { alpha: Alpha::None, ..super::photo::deep(clip.format) });
    for file in &files {
        picture::check_same_size((file, picture::inspect(file)?.size), (&clip.path, clip.size))?;
    }
    let mut stack = Stack::new(clip.size, format, StillBlend::Mean, Light::Linear)?;
    for file in &files {
        task.check_cancelled()?;
        stack.add(
            picture::load(file, Wanted { format, gamut: None, overrides_curve: true }, &task.pools.frames)?,
            View::FIRST,
            1.0,
        )?;
    }
    let mut dark = FrameBuf::zeroed(clip.size.0, clip.size.1, format)?;
    stack.develop(None, &mut dark.view_mut())?;
    task.pools.frames.clear();
    Ok((dark, files))
}
