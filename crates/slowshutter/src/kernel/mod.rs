//! The pixel work that all effects share.
//!
//! A frame is worked on in [`Tile`]s of two rows, which stay in the cache from the moment that a
//! [`PixelConverter`] reads them as light until it writes them back.

mod converter;
mod curves;
mod highlights;
pub(crate) mod lanes;
pub(crate) mod mix;
mod samples;
mod tile;
mod yuv;

pub(crate) use converter::{Need, PixelConverter};
pub(crate) use tile::{BAND_ROWS, Floats, Scratch, Tile, copy, for_each_band};
