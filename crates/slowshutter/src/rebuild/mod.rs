//! The light between frames, rebuilt along their motion.
//!
//! [`Shots`] finds the distinct pictures of a clip and joins neighbours with [`Bridge`]s, which [`Renderer`] sums.

mod bridge;
mod canvas;
mod census;
mod overlay;
mod pair;
mod paths;
mod render;
mod repeats;
mod shots;
mod streaks;
mod traffic;

pub(crate) use bridge::Bridge;
pub(crate) use render::Renderer;
pub(crate) use shots::{Arrival, Settled, Shots};
