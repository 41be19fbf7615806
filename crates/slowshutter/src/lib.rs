// This is docs/library.md, which Cargo moves into the crate when it makes a package.
#![doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("CARGO_PKG_README")))]

mod align;
mod analysis;
mod blur;
mod convert;
mod error;
mod flow;
mod format;
mod frame;
#[cfg(feature = "image")]
mod image_buffers;
mod integral;
mod kernel;
mod lookahead;
mod motion_compensation;
mod pool;
mod renderer;
mod resample;
mod sharp;
pub mod simd;
mod softness;
mod source;
mod still;
mod stream;
mod subject;
mod trail;
mod vectors;

pub use align::{Aligner, View};
pub use analysis::{AnalysisCache, SceneCuts};
pub use blur::Blur;
pub use convert::{Losses, convert, convert_colours};
pub use error::Error;
pub use flow::{Flow, Pyramid};
pub use format::{Alpha, Chroma, Depth, Format, Layout, Matrix, Range, Yuv};
pub use frame::{AsFrame, Frame, FrameBuf, FrameMut, Pixels};
pub use pool::{FramePool, PooledFrame};
pub use renderer::{Renderer, Workspace};
pub use sharp::{Mask, SharpZone};
pub use slowshutter_model::{
    Amount, Angle, BlurSettings, ClipTrailSettings, Curve, Cuts, Effect, Exposure, ExposureTime, FrameRate, Gaps,
    Highlights, Keys, Light, MAX_PIXELS, MAX_SIDE, Motion, OutOfOrder, Phase, Plan, Point, Quality, Radial, Repeats,
    SettingError, Shutter, SizeError, Span, Speed, StillBlend, StillSettings, Sweep, Time, TimeMap, TrailAlpha,
    TrailBlend, TrailSettings, Transfer, Weights, check_size,
};
use slowshutter_model::{Decay, RunningMean};
pub use source::Source;
pub use still::{Lens, LongExposure, Stack, Survey};
pub use stream::Stream;
pub use subject::Subject;
pub use trail::Trail;
pub use vectors::{Channel, VectorBlur, Vectors};
