//! The light between two pictures, rebuilt along their motion.
//!
//! A [`Pair`] is the flow between them, each way. A [`FlowSegment`] mends that with the pairs before and after, and bends
//! it into paths that join theirs. A [`SegmentRenderer`] sums the light along them, and [`Doubt`] softens what is unsure.

mod canvas;
mod field;
mod flash;
mod light_curve;
mod movers;
mod occlusion;
mod overlay;
mod overlay_stats;
mod pair;
mod paths;
mod render;
mod sampling;
mod segment;
mod soften;
mod streaks;
mod tracing;

pub(crate) use pair::Pair;
pub(crate) use render::{Picture, SegmentRenderer};
pub(crate) use segment::FlowSegment;
pub(crate) use soften::Doubt;
