//! Decoders: each gives upright frames of one size and format, with their times.

mod clock;
mod conform;
mod interlace;
mod orientation;
pub(crate) mod photos;
mod rate;
mod sample;
mod sequence;
mod stream;
mod video;

use std::sync::Arc;

use ffmpeg::Packet;
use slowshutter::{AsFrame, FrameRate, Span, Time};

pub(crate) use self::stream::is_picture_stream;
use crate::av::Demuxer;
use crate::clip::Clip;
use crate::threads::Pools;
use crate::{Input, Observer, Result, Settings};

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
    pub rate: FrameRate,
    pub is_dolby_vision: bool,
}

/// Is told when the picture that shows at some time starts. It gives a time, and how many pictures are needed before the
/// one that shows then.
pub(crate) type Lead<'a> = &'a dyn Fn(Time) -> (Time, usize);

/// The number of the first picture that is needed for `time`, where they are evenly timed.
fn first_needed(rate: FrameRate, time: Time, lead: Lead) -> usize {
    let (time, before) = lead(rate.span(time.frame(rate)).start);
    (time.frame(rate).max(0) as usize).saturating_sub(before)
}

pub(crate) trait Decoder: Send {
    fn clip(&self) -> &Clip;

    fn file(&self) -> Option<SourceFile<'_>> {
        None
    }

    /// Goes to a picture no later than the first that is needed for `time`, or else stays and returns `false`.
    fn seek(&mut self, time: Time, lead: Lead) -> Result<bool>;

    /// Before the first [`Self::next`]: `wanted` is asked about each frame in turn, and a frame that it declines may
    /// come with another's pixels.
    fn load_only(&mut self, _wanted: Box<dyn FnMut(Span) -> bool + Send>) {}

    /// Each picture starts where the last one ended.
    fn next(&mut self) -> Result<Option<Event>>;

    /// No more pictures are wanted, only the packets that go with those before `time`.
    fn stop_at(&mut self, time: Time);

    /// How far the pictures have been read, whether or not they were decoded.
    fn read_until(&self) -> Option<Time> {
        None
    }

    /// The first damage that has been found since this was last asked.
    fn damage(&mut self) -> Option<Damage> {
        None
    }
}

pub(crate) fn open(
    input: &Input,
    settings: &Settings,
    pools: &Pools,
    observer: &dyn Observer,
) -> Result<Box<dyn Decoder>> {
    Ok(match input {
        Input::Photos(paths) => of_photos(pools.compute(|| photos::list(paths, observer))?, settings, pools)?,
        Input::Sample => Box::new(sample::Sample::new(pools.clone())),
        Input::Path(path) if sequence::names_pictures(path) => {
            Box::new(sequence::Sequence::open(path, settings, pools, observer)?)
        }
        Input::Path(path) => Box::new(video::Video::open(path, settings, pools.thread_count())?),
    })
}

/// At least one photograph, in order.
pub(crate) fn of_photos(
    files: Vec<std::path::PathBuf>,
    settings: &Settings,
    pools: &Pools,
) -> Result<Box<dyn Decoder>> {
    Ok(Box::new(sequence::Sequence::new(files[0].clone(), (1..=files.len() as i64).collect(), files, settings, pools)?))
}
