//! Numbered pictures, or a single one.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use slowshutter::{AsFrame, Frame, Span, Speed};

use super::adapter::Adapter;
use super::{Sink, Staging};
use crate::clip::Clip;
use crate::colour::{Holds, PictureTags, deliver};
use crate::error::Context;
use crate::pattern::Pattern;
use crate::picture::{Kind, Metadata, Spares};
use crate::timing::Timing;
use crate::workers::Workers;
use crate::{Error, ErrorKind, Job, Observer, Result};

/// The number in each output picture's name. A range of a clip gets the numbers that the whole would give it.
pub(super) struct Numbering {
    /// The source's own numbers, or only the first where its frames are retimed.
    own: Vec<i64>,
    timing: Timing,
}

impl Numbering {
    pub fn new(clip: &Clip, timing: Timing) -> Self {
        let mut own = clip.numbers.clone().unwrap_or(vec![1]);
        if timing.rate != clip.rate || timing.speed != Speed::NORMAL {
            own.truncate(1);
        }
        Self { own, timing }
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
pub(crate) struct Names<'a> {
    path: &'a Path,
    pattern: Option<Pattern>,
    /// The staged name of a single picture, and the staging folder's for the others.
    file: PathBuf,
    numbering: Numbering,
    count: u64,
}

impl<'a> Names<'a> {
    pub fn new(job: &'a Job, pattern: Option<Pattern>, staging: &Staging, clip: &Clip, timing: Timing) -> Result<Self> {
        let played =
            clip.duration.map(|duration| timing.speed.played(duration.min(timing.window.end) - timing.window.start));
        if pattern.is_none() && played.is_some_and(|played| played.ticks(timing.rate) > 2) {
            return Err(needs_a_number(&job.output));
        }
        Ok(Self { path: &job.output, pattern, file: staging.file(), numbering: Numbering::new(clip, timing), count: 0 })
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
    spares: Spares,
}

fn needs_a_number(path: &Path) -> Error {
    let example = path.with_extension(format!("%04d.{}", path.extension().unwrap_or_default().display()));
    Error::writing(path, "it names one picture, but there are many frames")
        .kind(ErrorKind::Usage)
        .hint(format!("number them, as in {}", example.display()))
}

impl<'a> Sequence<'a> {
    pub fn create(
        job: &'a Job,
        kind: Kind,
        pattern: Option<Pattern>,
        staging: &Staging,
        clip: &Clip,
        timing: Timing,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let (path, format) = (&*job.output, kind.format_for(clip.format));
        let names = Names::new(job, pattern, staging, clip, timing)?;
        let (clip, conversion) = deliver(clip, if kind == Kind::Exr { Holds::Chromaticities } else { Holds::Profile });
        let shape = clip.aspect.reduce_with_limit(u16::MAX.into()).unwrap_or_else(|near| near);
        let aspect = (shape.0 > 0 && shape.0 != shape.1).then_some([shape.0 as u16, shape.1 as u16]);
        if let Some([width, height]) = aspect.filter(|_| kind != Kind::Exr) {
            observer.note(&format!(
                "the pixels are not square ({width}:{height}); the pictures say so, but many viewers ignore it"
            ));
        }
        let tags =
            if kind == Kind::Exr { PictureTags::default() } else { PictureTags::new(&clip, format.layout, observer) };
        Ok(Self {
            kind,
            names,
            metadata: Arc::new(Metadata { tags, gamut: clip.colour.gamut, aspect, exif: clip.exif }),
            adapter: Adapter::new(path, clip.size, conversion, format, observer)?,
            saving: Workers::for_frames(job.thread_count(), format.frame_bytes(clip.size.0, clip.size.1)),
            spares: Spares::default(),
        })
    }
}

impl Sink for Sequence<'_> {
    fn picture(&mut self, frame: &Frame, shown: Span) -> Result<()> {
        let frame = Arc::new(self.spares.copy(&self.adapter.adapt(frame)?)?);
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

    fn finish(mut self: Box<Self>) -> Result<()> {
        std::iter::from_fn(|| self.saving.finish_one()).collect()
    }
}
