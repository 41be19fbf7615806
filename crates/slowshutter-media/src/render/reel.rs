//! The frames of a render, read a little ahead of their use.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use super::shot::{Files, Shot};
use crate::clip::Clip;
use crate::error::Context;
use crate::pattern::Pattern;
use crate::picture::{Spares, Wanted};
use crate::workers::Workers;
use crate::{Error, PassSource, RenderPasses, Result};

pub(super) struct Reel {
    pub files: Vec<Files>,
    wanted: RenderPasses,
    format: Wanted,
    spares: Spares,
    recent: VecDeque<(usize, Arc<Shot>)>,
    ahead: Workers<(usize, Result<Shot>)>,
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

impl Reel {
    pub fn new(clip: &Clip, wanted: &RenderPasses) -> Result<Self> {
        let others = files_of(&wanted.vectors, clip)?.into_iter().zip(files_of(&wanted.depth, clip)?);
        let files =
            clip.files.iter().cloned().zip(others).map(|(colour, (vectors, depth))| Files { colour, vectors, depth });
        let (wanted, format) = (wanted.clone(), clip.wanted());
        Ok(Self {
            files: files.collect(),
            wanted,
            format,
            spares: Spares::default(),
            recent: VecDeque::new(),
            ahead: Workers::new(1),
        })
    }

    /// Lets go of the frames before this one.
    pub fn wind_to(&mut self, index: usize) {
        self.recent.retain(|(own, _)| *own >= index);
    }

    pub fn shot(&mut self, index: usize) -> Result<Arc<Shot>> {
        if let Some((_, shot)) = self.recent.iter().find(|(own, _)| *own == index) {
            return Ok(shot.clone());
        }
        let ready = self.ahead.finish_one().filter(|(own, _)| *own == index).map(|(_, shot)| shot);
        let shot =
            Arc::new(ready.unwrap_or_else(|| Shot::read(&self.files[index], &self.wanted, self.format, &self.spares))?);
        if let Some(files) = self.files.get(index + 1).cloned() {
            let (wanted, format, spares) = (self.wanted.clone(), self.format, self.spares.clone());
            self.ahead.start(move || (index + 1, Shot::read(&files, &wanted, format, &spares)));
        }
        self.recent.truncate(2);
        self.recent.push_front((index, shot.clone()));
        Ok(shot)
    }
}
