//! Numbered pictures, or a single one.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use slowshutter::{AsFrame, Frame, Span};

use super::adapter::Adapter;
use super::{Sink, Staging};
use crate::clip::Clip;
use crate::colour::{Holds, PictureTags, deliver};
use crate::error::Context;
use crate::pattern::Pattern;
use crate::picture::openexr::ExrFile;
use crate::picture::{Kind, Metadata};
use crate::threads::Workers;
use crate::timing::Timing;
use crate::{Error, ErrorKind, Result, Task};

/// The number in each output picture's name. A range of a clip gets the numbers that the whole would give it.
pub(super) struct Numbering {
    /// The source's own numbers, or only the first where its frames are retimed.
    own: Vec<i64>,
    timing: Timing,
}

impl Numbering {
    pub fn new(clip: &Clip, timing: &Timing) -> Self {
        let mut own = clip.numbers.clone().unwrap_or(vec![1]);
        if timing.rate != clip.rate || !timing.map().is_identity() {
            own.truncate(1);
        }
        Self { own, timing: timing.clone() }
    }

    fn number(&self, slot: i64) -> i64 {
        let nearest = (slot as usize).min(self.own.len() - 1);
        self.own[nearest].saturating_add(slot - nearest as i64)
    }

    pub fn planned(&self) -> Range<i64> {
        let [first, end] = [self.timing.skipped, self.timing.until]
            .map(|time| time.map(|time| self.number(time.ticks(self.timing.rate))));
        first.unwrap_or(i64::MIN)..end.unwrap_or(i64::MAX)
    }
}

/// The staged file of each output picture.
struct Names<'a> {
    path: &'a Path,
    pattern: Option<Pattern>,
    /// The staged name of a single picture, and the staging folder's for the others.
    file: PathBuf,
    numbering: Numbering,
    count: u64,
}

impl<'a> Names<'a> {
    pub fn new(
        path: &'a Path,
        pattern: Option<Pattern>,
        staging: &Staging,
        clip: &Clip,
        timing: &Timing,
    ) -> Result<Self> {
        let played = timing.stated(clip).map(Span::duration);
        if pattern.is_none() && played.is_some_and(|played| played.ticks(timing.rate) > 2) {
            return Err(needs_a_number(path));
        }
        Ok(Self { path, pattern, file: staging.file(), numbering: Numbering::new(clip, timing), count: 0 })
    }

    /// The files that show what is `shown`: none, one or several.
    pub fn take(&mut self, shown: Span) -> Result<Vec<PathBuf>> {
        let files = self.numbering.timing.slots(shown).map(|slot| {
            self.count += 1;
            match &self.pattern {
                Some(pattern) => Ok(self.file.with_file_name(pattern.name(self.numbering.number(slot)))),
                None if self.count == 1 => Ok(self.file.clone()),
                None => Err(needs_a_number(self.path)),
            }
        });
        files.collect()
    }
}

pub(super) struct Sequence<'a> {
    kind: Kind,
    names: Names<'a>,
    metadata: Arc<Metadata>,
    adapter: Adapter<'a>,
    saving: Workers<Result<()>>,
    task: &'a Task<'a>,
}

fn needs_a_number(path: &Path) -> Error {
    let example = path.with_extension(format!("%04d.{}", path.extension().unwrap_or_default().display()));
    Error::writing(path, "it names one picture, but there are many frames")
        .kind(ErrorKind::Usage)
        .hint(format!("number them, as in {}", example.display()))
}

impl<'a> Sequence<'a> {
    pub fn create(
        task: &'a Task,
        kind: Kind,
        pattern: Option<Pattern>,
        staging: &Staging,
        clip: &Clip,
        timing: &Timing,
    ) -> Result<Self> {
        let (path, format) = (&*task.output, kind.format_for(clip.format));
        let names = Names::new(path, pattern, staging, clip, timing)?;
        let (clip, conversion) = deliver(clip, if kind == Kind::Exr { Holds::Chromaticities } else { Holds::Profile });
        let shape = clip.aspect.reduce_with_limit(u16::MAX.into()).unwrap_or_else(|near| near);
        let aspect = (shape.0 > 0 && shape.0 != shape.1).then_some([shape.0 as u16, shape.1 as u16]);
        if let Some([width, height]) = aspect.filter(|_| kind != Kind::Exr) {
            task.say(format!(
                "the pixels are not square ({width}:{height}); the pictures say so, but many viewers ignore it"
            ));
        }
        let tags =
            if kind == Kind::Exr { PictureTags::default() } else { PictureTags::new(&clip, format.layout, task) };
        Ok(Self {
            kind,
            names,
            metadata: Arc::new(Metadata { tags, gamut: clip.colour.gamut, aspect, exif: clip.exif }),
            adapter: Adapter::new(task, path, clip.size, conversion, format)?,
            saving: Workers::for_frames(&task.pools, format.frame_bytes(clip.size.0, clip.size.1)),
            task,
        })
    }
}

impl Sink for Sequence<'_> {
    fn picture(&mut self, frame: &Frame, shown: Span) -> Result<()> {
        let (pools, frame) = (&self.task.pools, self.adapter.adapt(frame)?);
        let frame = Arc::new(pools.compute(|| pools.frames.copy(&frame))?);
        for file in self.names.take(shown)? {
            if self.saving.is_full() {
                self.saving.finish_one().transpose()?;
            }
            let (kind, frame, metadata) = (self.kind, frame.clone(), self.metadata.clone());
            let path = self.names.path.to_owned();
            self.saving.start(move || kind.save(&file, &frame.as_frame(), &metadata).writing(&path));
        }
        Ok(())
    }

    fn layers(&mut self, file: ExrFile, shown: Span) -> Result<()> {
        let (files, path) = (self.names.take(shown)?, self.names.path.to_owned());
        // It may hold many passes, so only one is saved at a time.
        self.saving.finish_one().transpose()?;
        self.saving.start(move || files.iter().try_for_each(|name| file.write(name).writing(&path)));
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        std::iter::from_fn(|| self.saving.finish_one()).collect()
    }
}
