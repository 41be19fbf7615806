//! Files in, files out: runs a slowshutter effect on video, image sequences and Y4M pipes.
//!
//! Describe a [`Job`] and [`run`](Job::run) it. Decoding, the effect and encoding overlap. With default settings only
//! the motion changes: timing, sound, subtitles, colour and metadata are kept.

mod av;
mod clip;
mod colour;
mod contact_sheet;
mod describe;
mod effect;
mod error;
mod input;
mod job;
mod memory;
mod output;
mod paths;
mod pattern;
mod picture;
mod pipe;
mod pipeline;
mod preview;
mod render;
pub mod results;
mod still;
mod timing;
mod workers;

pub use av::{allow_mapped_files, capture_ffmpeg_log};
pub use error::{Error, ErrorKind};
pub use job::{Effect, Encoding, Input, Job, Lock, Observer, PassSource, Rate, RenderPasses, Sharp, Still};
pub use output::can_write;
pub use paths::is_pipe;
pub use picture::{is_animation, is_picture};
pub use results::drop_results;
pub use slowshutter;

type Result<T> = std::result::Result<T, Error>;
