//! The frames of a render, each read when it is first needed.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use slowshutter_model::PassSource;

use super::frame::{Files, RenderedFrame};
use crate::clip::Clip;
use crate::error::Context;
use crate::pattern::Pattern;
use crate::{Error, Result, Task};

/// A long shutter reads its frames one after another, and keeps so many.
const MOST_KEPT: usize = 3;

pub(super) struct RenderedFrames<'a> {
    pub files: Arc<[Files]>,
    task: &'a Task<'a>,
    clip: &'a Clip,
    /// By their numbers. The one that was read last is first.
    recent: VecDeque<(usize, Arc<RenderedFrame>)>,
}

/// For each frame, the other file that holds this pass: the one with the same number.
fn files_of(source: &Option<PassSource>, clip: &Clip) -> Result<Vec<Option<PathBuf>>> {
    let Some(path) = source.as_ref().and_then(|source| source.file.as_ref()) else {
        return Ok(vec![None; clip.files.len()]);
    };
    let Some(pattern) = Pattern::of(path).filter(|_| !path.exists()) else {
        let one = Error::usage(format!("{} is one file, but there are {} frames", path.display(), clip.files.len()));
        return if clip.files.len() == 1 { Ok(vec![Some(path.clone())]) } else { Err(one.hint("number it with %04d")) };
    };
    let existing = pattern.existing().reading(path)?;
    let find = |number: &i64| match existing.binary_search_by_key(number, |(own, _)| *own) {
        Ok(at) => Ok(Some(existing[at].1.clone())),
        Err(_) => Err(Error::reading(&path.with_file_name(pattern.name(*number)), "there is no such file")),
    };
    clip.numbers.iter().flatten().map(find).collect()
}

impl<'a> RenderedFrames<'a> {
    pub fn new(task: &'a Task, clip: &'a Clip) -> Result<Self> {
        let others = files_of(&task.settings.vectors, clip)?.into_iter().zip(files_of(&task.settings.depth, clip)?);
        let files =
            clip.files.iter().cloned().zip(others).map(|(colour, (vectors, depth))| Files { colour, vectors, depth });
        Ok(Self { files: files.collect(), task, clip, recent: VecDeque::new() })
    }

    /// Lets go of the frames before this one.
    pub fn release_before(&mut self, index: usize) {
        self.recent.retain(|(own, _)| *own >= index);
    }

    /// What reads a frame, on any thread.
    pub fn reader(&self, index: usize) -> impl FnOnce() -> Result<Arc<RenderedFrame>> + Send + use<'a> {
        let (files, task, wanted) = (self.files.clone(), self.task, self.clip.wanted());
        move || RenderedFrame::read(&files[index], &task.settings, wanted, &task.pools.frames).map(Arc::new)
    }

    pub fn keep(&mut self, index: usize, frame: Arc<RenderedFrame>) {
        self.recent.truncate(MOST_KEPT - 1);
        self.recent.push_front((index, frame));
    }

    pub fn kept(&self, index: usize) -> Option<Arc<RenderedFrame>> {
        self.recent.iter().find(|(own, _)| *own == index).map(|(_, frame)| frame.clone())
    }

    pub fn get(&mut self, index: usize) -> Result<Arc<RenderedFrame>> {
        self.kept(index).map_or_else(|| self.reader(index)().inspect(|frame| self.keep(index, frame.clone())), Ok)
    }
}
