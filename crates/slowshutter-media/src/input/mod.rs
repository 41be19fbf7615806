//! Sources: each gives upright frames of one size and format, with their times.

mod clock;
mod conform;
mod interlace;
mod orientation;
pub(crate) mod photos;
mod rate;
mod reader;
mod sample;
mod sequence;
mod video;

use std::sync::Arc;

use ffmpeg::Packet;
use slowshutter::{AsFrame, Span, Time};

use crate::av::Demuxer;
use crate::clip::Clip;
use crate::{Input, Job, Observer, Result};

/// A frame, and when it is shown. Time starts with the source's first frame.
#[derive(Clone)]
pub(crate) struct Picture {
    pub pixels: Arc<dyn AsFrame>,
    pub span: Span,
}

pub(crate) enum Event {
    Picture(Picture),
    Carried(Carried),
}

/// What goes with the pictures.
pub(crate) enum Carried {
    /// Sound or subtitles.
    Packet(Packet),
    /// The closed captions in the frame that starts at this time, as CEA-708's groups of three bytes.
    Captions(Time, Vec<u8>),
}

/// Where a source is broken.
pub(crate) struct Damage {
    pub time: Time,
    pub why: String,
}

impl std::fmt::Display for Damage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "damaged or cut short at {:.2} s: {}", self.time.as_secs_f64(), self.why)
    }
}

/// A video file, whose other streams and metadata an output may carry.
#[derive(Clone, Copy)]
pub(crate) struct SourceFile<'a> {
    pub demuxer: &'a Demuxer,
    /// The stream that is the picture.
    pub video: usize,
    /// The container's time of the first frame.
    pub origin: Time,
    /// The rate that the container plays its frames at, whatever it was shot at.
    pub rate: slowshutter::FrameRate,
    pub is_dolby_vision: bool,
}

pub(crate) trait Source: Send {
    fn clip(&self) -> &Clip;

    fn file(&self) -> Option<SourceFile<'_>> {
        None
    }

    /// Before the first [`Self::next`]: pictures that end by `time` may be left out.
    fn skip_to(&mut self, time: Time) -> Result<()>;

    /// Before the first [`Self::next`]: `wanted` is asked about each frame in turn, and a frame that it declines may
    /// come with another's pixels.
    fn load_only(&mut self, _wanted: Box<dyn FnMut(Span) -> bool + Send>) {}

    /// Each picture starts where the last one ended.
    fn next(&mut self) -> Result<Option<Event>>;

    /// No more pictures are wanted, only the packets that go with those before `time`.
    fn stop_at(&mut self, time: Time);

    /// The first damage that has been found.
    fn damage(&mut self) -> Option<Damage> {
        None
    }
}

pub(crate) fn open(job: &Job, observer: &dyn Observer) -> Result<Box<dyn Source>> {
    Ok(match &job.input {
        Input::Photos(paths) => of_photos(photos::list(paths, observer)?, job)?,
        Input::Sample => Box::new(sample::Sample::new()),
        Input::Path(path) if sequence::names_pictures(path) => Box::new(sequence::Sequence::open(path, job, observer)?),
        Input::Path(path) => Box::new(video::Video::open(path, job)?),
    })
}

/// At least one photograph, in order.
pub(crate) fn of_photos(files: Vec<std::path::PathBuf>, job: &Job) -> Result<Box<dyn Source>> {
    Ok(Box::new(sequence::Sequence::new(files[0].clone(), (1..=files.len() as i64).collect(), files, job)?))
}
