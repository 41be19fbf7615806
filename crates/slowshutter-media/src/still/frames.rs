//! The frames of a long exposure, which may be read several times.

use std::path::{Path, PathBuf};

use slowshutter::{Span, Time};

use crate::clip::Clip;
use crate::input::{self, Damage, Decoder, Picture, photos};
use crate::output::Sink;
use crate::pipeline::{Made, Pipeline, Stage};
use crate::timing::{Timing, nothing_in_range};
use crate::{Input, Observer, Result, Task};

pub(super) struct Frames<'a> {
    task: &'a Task<'a>,
    photos: Photos,
    /// The source as it was first opened, until it has been read.
    pub unread: Option<Box<dyn Decoder>>,
    pub clip: Clip,
    pub timing: Timing,
    pub damage: Option<Damage>,
    /// The passes that are done, and how many are expected.
    pub passes: (usize, usize),
}

/// The photographs of a long exposure in the order in which they were taken, unless it is made from a clip.
type Photos = Option<Vec<PathBuf>>;

pub(crate) fn open(task: &Task) -> Result<(Box<dyn Decoder>, Photos)> {
    let paths = match &task.input {
        Input::Path(path) => std::slice::from_ref(path),
        Input::Photos(paths) => paths,
        Input::Sample => &[],
    };
    let are_photos = !matches!(task.input, Input::Sample) && photos::are_photos(paths);
    let photos = are_photos.then(|| task.pools.compute(|| photos::list(paths, task))).transpose()?;
    Ok((decoder(task, photos.as_ref())?, photos))
}

fn decoder(task: &Task, photos: Option<&Vec<PathBuf>>) -> Result<Box<dyn Decoder>> {
    photos.map_or_else(|| task.open_input(), |photos| input::of_photos(photos.clone(), &task.settings, &task.pools))
}

/// Gives another stage only the pictures of the range.
struct InRange<'a> {
    inner: &'a mut dyn Stage,
    timing: &'a Timing,
    has_any: bool,
    is_past: bool,
}

impl Stage for InRange<'_> {
    fn push(&mut self, picture: Option<Picture>) -> Result<()> {
        let Some(Picture { pixels, span }) = picture else {
            return if self.has_any { self.inner.push(None) } else { Ok(()) };
        };
        self.is_past = span.end >= self.timing.range.end;
        let Some(span) = self.timing.plan.shown_in(span, self.timing.range) else { return Ok(()) };
        self.has_any = true;
        self.inner.push(Some(Picture { pixels, span }))
    }

    fn pull(&mut self) -> Result<Option<Made>> {
        self.inner.pull()
    }

    fn is_done(&self) -> bool {
        self.is_past || self.inner.is_done()
    }
}

/// Shows each picture to a function, until that says that it has seen enough.
struct Inspection<F> {
    look: F,
    is_done: bool,
}

impl<F: FnMut(Picture) -> Result<bool> + Send> Stage for Inspection<F> {
    fn push(&mut self, picture: Option<Picture>) -> Result<()> {
        self.is_done = picture.map_or(Ok(self.is_done), &mut self.look)?;
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.is_done
    }
}

impl<'a> Frames<'a> {
    pub fn open(task: &'a Task) -> Result<Self> {
        let (decoder, photos) = open(task)?;
        let (clip, timing) =
            (decoder.clip().clone(), Timing::new(task.feature, &task.settings, decoder.clip(), false, task)?);
        Ok(Self { task, photos, unread: Some(decoder), clip, timing, damage: None, passes: (0, 1) })
    }

    pub fn first_photo(&self) -> Option<&Path> {
        self.photos.as_ref().map(|photos| &*photos[0])
    }

    /// How a message names the frame shown during `span`.
    pub fn name(&self, span: Span) -> String {
        match &self.photos {
            Some(photos) => photos[span.start.ticks(self.clip.rate) as usize].display().to_string(),
            None => format!("the frame at {:.2} s", span.start.as_secs_f64()),
        }
    }

    /// Gives `stage` each picture of the range. Photos whose number in it `is_wanted` declines may come with another's
    /// pixels.
    pub fn read(
        &mut self,
        is_wanted: impl Fn(usize) -> bool + Send + 'static,
        stage: &mut dyn Stage,
        sink: Option<Box<dyn Sink + '_>>,
    ) -> Result<()> {
        let mut decoder = self.unread.take().map_or_else(|| decoder(self.task, self.photos.as_ref()), Ok)?;
        let (task, clip, timing, range, mut count) = (self.task, &self.clip, &self.timing, self.timing.range, 0);
        decoder.seek(range.start, &|start| (start, 0))?;
        decoder.load_only(Box::new(move |span| {
            count += usize::from(range.contains(span.start));
            range.contains(span.start) && is_wanted(count - 1)
        }));
        let (total, (done, expected)) = (clip.duration.map(|end| timing.seconds_until(end)), self.passes);
        let report = |reached: Time| {
            task.progress((timing.seconds_until(reached) + done as f64 * total.unwrap_or(0.0)) / expected as f64, total)
        };
        let mut in_range = InRange { inner: stage, timing, has_any: false, is_past: false };
        let ending = Pipeline { task, clip, timing, report: &report }.run(Some(decoder), &mut in_range, sink)?;
        if !in_range.has_any {
            return Err(nothing_in_range(clip, clip.duration.unwrap_or_default()));
        } else if !stage.is_done() {
            (self.damage, self.passes.0) = (ending.damage, done + 1);
        }
        Ok(())
    }

    /// Like [`Self::read`], for a function that says whether it has seen enough.
    pub fn inspect(
        &mut self,
        is_wanted: impl Fn(usize) -> bool + Send + 'static,
        look: impl FnMut(Picture) -> Result<bool> + Send,
    ) -> Result<()> {
        self.read(is_wanted, &mut Inspection { look, is_done: false }, None)
    }
}
