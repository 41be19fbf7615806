//! The frames of a long exposure, which may be read several times.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use slowshutter::{Span, Time};

use crate::clip::Clip;
use crate::input::{self, Damage, Event, Source, photos};
use crate::timing::{Timing, nothing_in_range};
use crate::{Error, Input, Job, Observer, Result};

pub(super) struct Frames<'a> {
    job: &'a Job,
    observer: &'a dyn Observer,
    photos: Photos,
    /// The source as it was first opened, until it has been read.
    pub unread: Option<Box<dyn Source>>,
    pub clip: Clip,
    pub timing: Timing,
    pub damage: Option<Damage>,
    /// The passes that are done, and how many are expected.
    pub passes: (usize, usize),
}

/// The photographs of a long exposure in the order in which they were taken, unless it is made from a clip.
type Photos = Option<Vec<PathBuf>>;

pub(crate) fn open(job: &Job, observer: &dyn Observer) -> Result<(Box<dyn Source>, Photos)> {
    let paths = match &job.input {
        Input::Path(path) => std::slice::from_ref(path),
        Input::Photos(paths) => paths,
        Input::Sample => &[],
    };
    let are_photos = !matches!(job.input, Input::Sample) && photos::are_photos(paths);
    let photos = are_photos.then(|| photos::list(paths, observer)).transpose()?;
    Ok((source(job, photos.as_ref(), observer)?, photos))
}

fn source(job: &Job, photos: Option<&Vec<PathBuf>>, observer: &dyn Observer) -> Result<Box<dyn Source>> {
    photos.map_or_else(|| input::open(job, observer), |photos| input::of_photos(photos.clone(), job))
}

impl<'a> Frames<'a> {
    pub fn open(job: &'a Job, observer: &'a dyn Observer) -> Result<Self> {
        let (source, photos) = open(job, observer)?;
        let (clip, timing) = (source.clip().clone(), Timing::new(job, source.clip(), false, observer)?);
        Ok(Self { job, observer, photos, unread: Some(source), clip, timing, damage: None, passes: (0, 1) })
    }

    pub fn first_photo(&self) -> Option<&Path> {
        self.photos.as_ref().map(|photos| &*photos[0])
    }

    /// Whether it is a file, and not a pipe.
    pub fn can_be_read_again(&self) -> bool {
        matches!(self.job.input, Input::Sample) || self.clip.files.first().is_some_and(|file| file.is_file())
    }

    /// The time that the frames cover, as far as the source says.
    pub fn stated(&self) -> Option<Span> {
        let (window, rate) = (self.timing.window, self.clip.rate);
        let end = self.clip.duration?.min(self.timing.until.unwrap_or(window.end));
        Some(Span { start: self.timing.skipped.unwrap_or(Time::ZERO), end: Time::from_ticks(end.ticks(rate), rate) })
    }

    /// How a message names the frame shown during `span`.
    pub fn name(&self, span: Span) -> String {
        match &self.photos {
            Some(photos) => photos[span.start.ticks(self.clip.rate) as usize].display().to_string(),
            None => format!("the frame at {:.2} s", span.start.as_secs_f64()),
        }
    }

    /// Gives `take` each picture that starts within the job's range, and the sound, while the next are decoded. It
    /// says whether to go on. Photos whose number `is_wanted` declines may come with another's pixels.
    pub fn read(
        &mut self,
        is_wanted: impl Fn(usize) -> bool + Send + 'static,
        mut take: impl FnMut(Event) -> Result<bool>,
    ) -> Result<()> {
        let mut source =
            self.unread.take().map_or_else(|| source(self.job, self.photos.as_ref(), self.observer), Ok)?;
        let (window, mut count) = (self.timing.window, 0);
        if window.start > Time::ZERO {
            source.skip_to(window.start)?;
        }
        source.load_only(Box::new(move |span| {
            count += usize::from(window.contains(span.start));
            window.contains(span.start) && is_wanted(count - 1)
        }));
        let room = 50_000_000 / self.clip.format.frame_bytes(self.clip.size.0, self.clip.size.1);
        let (sender, events) = mpsc::sync_channel(room.min(16));
        // It is not joined, since it may be waiting on a pipe.
        let reader = std::thread::spawn(move || {
            while let Some(event) = source.next()? {
                match &event {
                    Event::Picture(picture) if picture.span.start < window.start => {}
                    Event::Picture(picture) if picture.span.start >= window.end => source.stop_at(window.end),
                    _ => {
                        let Ok(()) = sender.send(event) else { break };
                    }
                }
            }
            Ok::<_, Error>(source.damage().filter(|damage| damage.time < window.end))
        });
        let mut reached = None;
        while !self.observer.is_cancelled() {
            match events.recv_timeout(Duration::from_millis(50)) {
                Ok(event) => {
                    if let Event::Picture(picture) = &event {
                        self.report(*reached.insert(picture.span.end));
                    }
                    if !take(event)? {
                        return Ok(());
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    self.damage = reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                    self.passes.0 += 1;
                    return reached
                        .map(drop)
                        .ok_or_else(|| nothing_in_range(&self.clip, self.clip.duration.unwrap_or_default()));
                }
            }
        }
        Err(Error::cancelled())
    }

    fn report(&self, reached: Time) {
        let (done, total) = (
            (reached - self.timing.window.start).as_secs_f64(),
            self.stated().map(|span| span.duration().as_secs_f64()),
        );
        self.observer.progress((done + self.passes.0 as f64 * total.unwrap_or(0.0)) / self.passes.1 as f64, total);
    }
}
