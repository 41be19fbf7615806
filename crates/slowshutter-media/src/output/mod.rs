//! Sinks: each writes frames, and what goes with them, in one kind of file.

mod adapter;
mod captions;
mod codec;
mod container;
mod encoder;
mod join;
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
pub(crate) use self::staging::Staging;
pub use self::staging_folder::remove_unfinished_outputs;
use crate::clip::Clip;
use crate::input::{Carried, Decoder};
use crate::paths::{extension, is_pipe, name};
use crate::pattern::Pattern;
use crate::picture::openexr::ExrFile;
use crate::timing::Timing;
use crate::{Error, ErrorKind, Feature, Observer, Result, Setting, Settings, Task, message, picture};

pub(crate) trait Sink: Send {
    /// `shown` is in played time from the start of the whole clip.
    fn picture(&mut self, frame: &Frame, shown: Span) -> Result<()>;

    /// Takes a whole EXR file in the place of a picture.
    fn layers(&mut self, _file: ExrFile, _shown: Span) -> Result<()> {
        Err(Error::new(ErrorKind::Failed, "only EXR files hold layers"))
    }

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
    pub fn of(task: &Task) -> Result<Self> {
        let (path, extension) = (&task.output, extension(&task.output));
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
        for setting in
            [Setting::Codec, Setting::Crf, Setting::EncoderOption].into_iter().filter(|own| task.settings.is_set(*own))
        {
            let why = message![setting, " does not apply to ", name(path, "Y4M")];
            if !task.settings.inherited.contains(&setting) {
                return Err(Error::usage(why));
            }
            task.say(why);
        }
        Ok(target)
    }

    pub fn needs_even_times(&self) -> bool {
        !matches!(self, Self::Video(container) if !container.needs_even_times)
    }

    /// Writes one picture that was made from a whole clip.
    pub fn write_photo(&self, task: &Task, staging: &Staging, clip: &Clip, photo: &Frame) -> Result<()> {
        let Self::Pictures(kind, _) = self else { return Err(Error::writing(&task.output, "it is not a picture")) };
        let timing = Timing::new(Feature::Still, &Settings::default(), clip, true, task)?;
        let mut sink = Box::new(sequence::Sequence::create(task, *kind, None, staging, clip, &timing)?);
        sink.picture(photo, timing.rate.span(0))?;
        sink.finish()
    }

    pub fn create<'a>(
        &self,
        task: &'a Task,
        staging: &Staging,
        source: &dyn Decoder,
        timing: &Timing,
    ) -> Result<Box<dyn Sink + 'a>> {
        let clip = source.clip();
        if let (Self::Y4m | Self::Pictures(..), Some(file)) = (self, source.file()) {
            tracks::name_all_as_left_out(file, task);
        }
        Ok(match self {
            Self::Y4m => Box::new(y4m::Y4m::create(task, staging.file(), clip, timing)?),
            Self::Pictures(kind, pattern) => {
                Box::new(sequence::Sequence::create(task, *kind, pattern.clone(), staging, clip, timing)?)
            }
            Self::Video(container) => Box::new(video::Video::create(task, container, staging.file(), source, timing)?),
        })
    }
}
