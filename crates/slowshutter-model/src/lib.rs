//! Settings and exposure plans for slowshutter. No pixels and no I/O.
//!
//! A photograph is light summed while the shutter is open. This crate works out the weights of that sum, and the CPU
//! and GPU back ends carry it out. A setting that exists is valid: constructors and parsers refuse the rest.

mod curve;
mod effect;
mod error;
mod exposure;
mod highlights;
mod keys;
mod keyword;
mod light;
mod limits;
mod message;
mod motion;
mod nearest;
mod number;
mod pace;
mod plan;
mod position;
mod quality;
mod running_mean;
mod settings;
mod sharp;
mod shutter;
mod still;
mod sub_frame;
mod sweep;
mod time;
mod time_map;
mod trail;
mod transfer;
mod vector_units;
mod velocity_settings;

pub use curve::{Curve, Weights};
pub use effect::Effect;
pub use error::{OutOfOrder, SettingError};
pub use exposure::Exposure;
pub use highlights::Highlights;
pub use keys::{Keyable, Keys};
pub use light::Light;
pub use limits::{MAX_PIXELS, MAX_SIDE, SizeError, check_size};
pub use message::Message;
pub use motion::{Cuts, Motion, Repeats};
pub use nearest::Nearest;
pub use pace::Pace;
pub use plan::Plan;
pub use position::{Position, Timebase, Timecode};
pub use quality::Quality;
pub use running_mean::RunningMean;
pub use settings::{
    Blend, Control, Crf, Descriptor, EncoderOption, Feature, Group, Lock, Look, PassSource, Rate, Setting, Settings,
    SettingsError, Sharp, Threads, Unit,
};
pub use sharp::{Point, Radial};
pub use shutter::{Angle, BlurSettings, ExposureTime, Phase, Shutter, Speed};
pub use still::{Gaps, StillBlend, StillSettings};
pub use sub_frame::{SubFrame, SubFrames};
pub use sweep::Sweep;
pub use time::{FrameRate, Span, Time};
pub use time_map::TimeMap;
pub use trail::{Amount, ClipTrailSettings, Decay, TrailAlpha, TrailBlend, TrailSettings};
pub use transfer::Transfer;
pub use vector_units::{VectorScale, YAxis};
pub use velocity_settings::{StreakLength, Strength, VelocitySettings};
