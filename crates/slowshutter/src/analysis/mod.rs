//! What is worked out from source frames: cuts, repeats and motion.
//!
//! All that is said of a frame depends only on the frames in its [`Window`], so it is the same whoever asks and in
//! whatever order. What takes pixel work is kept in an [`AnalysisCache`], under the keys of the frames that it read.

mod cache;
mod cuts;
mod difference;
mod motion;
mod timing;
mod tracking;
mod window;

pub use self::cache::AnalysisCache;
pub use self::cuts::SceneCuts;
pub(crate) use self::motion::{SegmentRequest, find_segments, segments_at_once};
pub(crate) use self::timing::Interval;
pub(crate) use self::window::{Analysis, Options, Window};
