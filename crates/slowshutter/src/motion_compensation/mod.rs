//! The light between two pictures, rebuilt along their motion.
//!
//! A [`Pair`] is the flow between them, each way. A [`FlowSegment`] bends that into paths that join those of the pairs
//! before and after, and a [`SegmentRenderer`] sums the light along them.

mod canvas;
mod occlusion;
mod overlay;
mod overlay_stats;
mod pair;
mod paths;
mod render;
mod segment;
mod streaks;

pub(crate) use pair::Pair;
pub(crate) use render::{Picture, SegmentRenderer};
pub(crate) use segment::FlowSegment;
