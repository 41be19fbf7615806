//! The real binary on media that FFmpeg's own programs make and measure.

mod bench;
mod colour;
mod docs;
mod geometry;
mod looks;
mod many;
mod preview;
mod refusals;
mod rendered;
mod safety;
mod sequences;
mod settings;
mod stills;
mod streams;
mod timing;
