//! The real binary on media that FFmpeg's own programs make and measure.

mod bench;
mod colour;
mod geometry;
mod looks;
mod refusals;
mod rendered;
mod safety;
mod sequences;
mod stills;
mod streams;
mod timing;
