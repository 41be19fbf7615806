//! Files in, files out: runs a slowshutter effect on video, image sequences and Y4M pipes.
//!
//! Describe a [`Job`] and [`run`](Job::run) it. Decoding, the effect and encoding overlap. With default settings only
//! the motion changes: timing, sound, subtitles, colour and metadata are kept.

mod av;
mod clip;
mod colour;
mod describe;
mod effect;
mod error;
mod input;
mod job;
mod memory;
mod output;
mod pattern;
mod picture;
mod pipe;
mod pipeline;
mod preview;
mod render;
mod still;
mod timing;
mod workers;

pub use error::{Error, ErrorKind, is_pipe};
pub use job::{Effect, Encoding, Input, Job, Lock, Observer, PassSource, Rate, RenderPasses, Sharp, Still};
pub use output::can_write;
pub use pattern::{SUFFIXES, drop_results};
pub use picture::is_picture;
pub use slowshutter;

type Result<T> = std::result::Result<T, Error>;
