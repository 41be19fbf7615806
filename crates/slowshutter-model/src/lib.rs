//! Settings and exposure plans for slowshutter. No pixels and no I/O.
//!
//! A photograph is light summed while the shutter is open. This crate works out the weights of that sum, and the CPU
//! and GPU back ends carry it out. A setting that exists is valid: constructors and parsers refuse the rest.

mod curve;
mod error;
mod exposure;
mod keyword;
mod light;
mod limits;
mod lookout;
mod motion;
mod nearest;
mod number;
mod pace;
mod planner;
mod quality;
mod running_mean;
mod sharp;
mod shutter;
mod still;
mod sub_frame;
mod sweep;
mod time;
mod trail;
mod transfer;
mod vector_units;
mod velocity_settings;

pub use curve::{Curve, Weights};
pub use error::{OutOfOrder, SettingError};
pub use exposure::Exposure;
pub use light::Light;
pub use limits::{MAX_PIXELS, MAX_SIDE, SizeError, check_size};
pub use lookout::Lookout;
pub use motion::{Cuts, Motion};
pub use nearest::Nearest;
pub use pace::Pace;
pub use planner::Planner;
pub use quality::Quality;
pub use running_mean::RunningMean;
pub use sharp::{Point, Radial};
pub use shutter::{Angle, BlurSettings, ExposureTime, Shutter, Speed};
pub use still::{Gaps, StillBlend, StillSettings};
pub use sub_frame::{SubFrame, SubFrames};
pub use sweep::Sweep;
pub use time::{FrameRate, Span, Time};
pub use trail::{Amount, Decay, TrailAlpha, TrailBlend, TrailSettings};
pub use transfer::Transfer;
pub use vector_units::{VectorScale, YAxis};
pub use velocity_settings::{StreakLength, Strength, VelocitySettings};
