use std::num::NonZeroUsize;
use std::path::PathBuf;

use slowshutter::{
    BlurSettings, Cuts, FrameRate, Gaps, Point, Radial, SharpZone, StillSettings, Time, TrailSettings, Transfer,
    VectorScale, YAxis,
};

use crate::{Error, ErrorKind, Result, av};

/// One effect on one source, written to one output.
#[derive(Clone, Debug)]
pub struct Job {
    /// Where frames come from.
    pub input: Input,
    /// A file, `-` for Y4M on standard output, or a numbered sequence. The extension picks the format.
    pub output: PathBuf,
    /// What is done to the frames.
    pub effect: Effect,
    /// What stays sharp.
    pub sharp: Option<Sharp>,
    /// The rate at which the source was shot, whatever it declares. A sequence has 24 without it.
    pub input_fps: Option<FrameRate>,
    /// The source's transfer curve, whatever its tag says.
    pub transfer: Option<Transfer>,
    /// Only output frames that start at or after this source time are made.
    pub start: Option<Time>,
    /// Only output frames that start before this source time are made.
    pub end: Option<Time>,
    /// Where rendered frames keep their velocity and depth.
    pub passes: RenderPasses,
    /// How video is encoded.
    pub encoding: Encoding,
    /// Whether an existing output may be replaced.
    pub overwrite: bool,
    /// How many threads each stage uses. All cores without it.
    pub threads: Option<NonZeroUsize>,
}

/// Where frames come from.
#[derive(Clone, Debug)]
pub enum Input {
    /// A video, `-` for Y4M on standard input, a picture, a numbered sequence (`%04d`), or a folder of pictures.
    Path(PathBuf),
    /// Photographs for [`Effect::Still`]: files, folders and patterns, put in the order in which they were taken.
    Photos(Vec<PathBuf>),
    /// A few seconds of lamps on a fairground wheel, drawn on the spot.
    Sample,
}

/// What is done to the frames.
#[derive(Clone, Debug)]
pub enum Effect {
    /// Afterimages.
    Trail {
        /// Their look.
        settings: TrailSettings,
        /// Whether they start again at a scene cut.
        cuts: Cuts,
    },
    /// Shutter blur.
    Blur {
        /// Its look. The rate in it is replaced by `rate`.
        settings: BlurSettings,
        /// The output's rate.
        rate: Rate,
    },
    /// One long exposure of them all. With a video or a sequence as output, it is shown building up.
    Still(Still),
}

/// A long exposure.
#[derive(Clone, Debug, Default)]
pub struct Still {
    /// Its look.
    pub settings: StillSettings,
    /// Whether the blend is replaced by the one that suits the scene.
    pub chooses_blend: bool,
    /// Without it they are filled, except in a mean of frames over 9 megapixels.
    pub gaps: Option<Gaps>,
    /// What the frames are aligned on.
    pub lock: Option<Lock>,
    /// Photographs taken with the cap on, whose mean is subtracted from every frame.
    pub darks: Vec<PathBuf>,
}

/// What stays in one place in a long exposure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lock {
    /// Whatever stands still.
    Ground,
    /// The thing at this point of the first frame.
    Subject(Point),
}

/// Where rendered frames keep their velocity and depth. The default finds Blender's passes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RenderPasses {
    /// Two channels are the way to the next frame. Four are Blender's: to the previous frame, and from the next.
    pub vectors: Option<PassSource>,
    /// The distance from the camera.
    pub depth: Option<PassSource>,
    /// What turns the vectors into pixels.
    pub scale: VectorScale,
    /// Which way their y points.
    pub y: YAxis,
}

/// Some channels of an EXR file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PassSource {
    /// Another file or numbered sequence than the input.
    pub file: Option<PathBuf>,
    /// A pass's name, or each channel's. Without any, they are looked for.
    pub channels: Vec<String>,
}

/// The frame rate of blurred output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Rate {
    /// 60 for a source of 100 fps or more, else the source's.
    #[default]
    Auto,
    /// The source's own timestamps.
    Source,
    /// This one.
    Fixed(FrameRate),
}

/// The part of the frame that stays sharp, as the viewer sees it.
#[derive(Clone, Debug, PartialEq)]
pub enum Sharp {
    /// Around a point.
    Radial(Radial),
    /// Around the thing that is at this point in the first frame, wherever it goes.
    Subject(Point),
    /// Wherever this picture is white.
    Mask(PathBuf),
}

/// How video is encoded. The default is visually lossless, and holds what the source has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Encoding {
    /// `h264`, `hevc`, `av1`, `vp9`, `prores`, `dnxhr`, `ffv1`, or the name of any FFmpeg encoder.
    pub codec: Option<String>,
    /// The encoder's constant rate factor. Lower is better.
    pub crf: Option<f32>,
    /// The encoder's own options. `pix_fmt` picks the pixel format.
    pub options: Vec<(String, String)>,
}

/// Watches a job. It is called from any thread.
pub trait Observer: Send + Sync {
    /// Something that the user should know: a choice that was made, or something that the output cannot hold.
    fn note(&self, _text: &str) {}

    /// How many seconds of the source are done, and how many there are if that is known.
    fn progress(&self, _done: f64, _total: Option<f64>) {}

    /// Whether to stop, leaving nothing behind.
    fn is_cancelled(&self) -> bool {
        false
    }
}

impl Job {
    /// A job with default settings.
    pub fn new(input: Input, output: impl Into<PathBuf>, effect: Effect) -> Self {
        Self {
            input,
            output: output.into(),
            effect,
            sharp: None,
            input_fps: None,
            transfer: None,
            start: None,
            end: None,
            passes: RenderPasses::default(),
            encoding: Encoding::default(),
            overwrite: false,
            threads: None,
        }
    }

    pub(crate) fn sharp_zone(&self) -> Result<SharpZone> {
        Ok(match &self.sharp {
            None => SharpZone::None,
            Some(Sharp::Radial(radial)) => SharpZone::Radial(*radial),
            Some(Sharp::Subject(point)) => SharpZone::Subject(*point),
            Some(Sharp::Mask(path)) => SharpZone::Mask(crate::picture::load_mask(path)?),
        })
    }

    /// Does some `work` of the job's in a pool of its own.
    pub(crate) fn on_its_threads<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        av::clear_log();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.thread_count()).build();
        pool.map_err(|why| Error::new(ErrorKind::Failed, format!("cannot start threads: {why}")))?.install(work)
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}
