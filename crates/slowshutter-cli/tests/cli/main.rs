//! The real binary on media that FFmpeg's own programs make and measure.

mod bench;
mod colour;
mod colour_description;
mod docs;
mod encoders;
mod geometry;
mod interlace;
mod kept;
mod looks;
mod many;
mod preview;
mod ramps;
mod ranges;
mod refusals;
mod rendered;
mod safety;
mod sequences;
mod settings;
mod stills;
mod streams;
mod timing;
