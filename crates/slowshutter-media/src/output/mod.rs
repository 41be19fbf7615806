//! Sinks: each writes frames, and what goes with them, in one kind of file.

mod adapter;
mod captions;
mod codec;
mod container;
mod encoder;
mod metadata;
mod movie;
mod rate_control;
mod sample_boxes;
mod sequence;
mod sound;
mod staging;
mod staging_folder;
mod stretch;
mod timeline;
mod tracks;
mod video;
mod y4m;

use slowshutter::{Frame, Span};

pub(crate) use self::adapter::Adapter;
use self::container::Container;
pub(crate) use self::sequence::Names;
pub(crate) use self::staging::Staging;
use crate::clip::Clip;
use crate::input::{Carried, Source};
use crate::paths::{extension, is_pipe, name};
use crate::pattern::Pattern;
use crate::timing::Timing;
use crate::{Encoding, Error, ErrorKind, Job, Observer, Result, picture};

pub(crate) trait Sink: Send {
    /// `shown` is in played time from the start of the whole clip.
    fn picture(&mut self, frame: &Frame, shown: Span) -> Result<()>;

    fn carry(&mut self, carried: Carried, observer: &dyn Observer) -> Result<()> {
        if let Carried::Captions(_, groups) = carried {
            captions::note_left_out(&groups, observer);
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()>;

    /// The encoder and its pixel format, if there is a choice of those.
    fn encoding(&self) -> Option<String> {
        None
    }
}

/// Whether the name's extension is that of a format that can be written.
pub fn can_write(path: &std::path::Path) -> bool {
    Container::of(&extension(path)).is_some() || picture::Kind::of(path).is_some() || extension(path) == "y4m"
}

/// The kind of output that a job's file name asks for.
pub(crate) enum Target {
    Y4m,
    /// Without a pattern, a single picture.
    Pictures(picture::Kind, Option<Pattern>),
    Video(&'static Container),
}

impl Target {
    pub fn of(job: &Job) -> Result<Self> {
        let (path, extension) = (&job.output, extension(&job.output));
        if let Some(container) = Container::of(&extension) {
            return Ok(Self::Video(container));
        }
        let target = match picture::Kind::of(path) {
            Some(kind) => Self::Pictures(kind, Pattern::of(path)),
            None if is_pipe(path) || extension == "y4m" => Self::Y4m,
            None => {
                let why = if extension.is_empty() {
                    "it has no extension".to_owned()
                } else {
                    format!(".{extension} is not a known format")
                };
                let known = "for video use .mp4, .mov, .mkv, .webm, .gif, .avi, .ts or .y4m; for pictures .png, .jpg, .tif or .exr";
                return Err(Error::writing(path, why).kind(ErrorKind::Usage).hint(known));
            }
        };
        if job.encoding != Encoding::default() {
            let path = name(path, "Y4M");
            return Err(Error::usage(format!("--codec, --crf and --encoder-option do not apply to {path}")));
        }
        Ok(target)
    }

    pub fn needs_even_times(&self) -> bool {
        !matches!(self, Self::Video(container) if !container.needs_even_times)
    }

    /// For one picture that is made from a whole clip.
    pub fn create_photo<'a>(
        &self,
        job: &'a Job,
        staging: &Staging,
        clip: &Clip,
        timing: Timing,
        observer: &'a dyn Observer,
    ) -> Result<Box<dyn Sink + 'a>> {
        let Self::Pictures(kind, _) = self else { return Err(Error::writing(&job.output, "it is not a picture")) };
        Ok(Box::new(sequence::Sequence::create(job, *kind, None, staging, clip, timing, observer)?))
    }

    pub fn create<'a>(
        &self,
        job: &'a Job,
        staging: &Staging,
        source: &dyn Source,
        timing: Timing,
        observer: &'a dyn Observer,
    ) -> Result<Box<dyn Sink + 'a>> {
        let clip = source.clip();
        if let (Self::Y4m | Self::Pictures(..), Some(file)) = (self, source.file()) {
            tracks::name_all_as_left_out(file, observer);
        }
        Ok(match self {
            Self::Y4m => Box::new(y4m::Y4m::create(&job.output, staging.file(), clip, timing, observer)?),
            Self::Pictures(kind, pattern) => {
                Box::new(sequence::Sequence::create(job, *kind, pattern.clone(), staging, clip, timing, observer)?)
            }
            Self::Video(container) => {
                Box::new(video::Video::create(job, container, staging.file(), source, timing, observer)?)
            }
        })
    }
}
