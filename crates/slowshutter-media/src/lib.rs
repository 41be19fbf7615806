//! Files in, files out: runs a slowshutter effect on video, image sequences and Y4M pipes.
//!
//! Describe a [`Job`] and [`run`](Job::run) it. Decoding, the effect and encoding overlap. With default settings only
//! the motion changes: timing, sound, subtitles, colour and metadata are kept. A [`Reader`] gives any frame of a file
//! to a [`slowshutter::Renderer`].
//!
//! A job keeps to its own threads, and takes over nothing of the process unless [`capture_ffmpeg_log`] or
//! [`allow_mapped_files`] is called.

mod av;
mod clip;
mod colour;
mod contact_sheet;
mod describe;
mod effect;
mod error;
mod folder;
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
mod reader;
mod render;
pub mod results;
mod still;
mod task;
mod threads;
mod timing;

pub use av::{allow_mapped_files, capture_ffmpeg_log};
pub use error::{Error, ErrorKind};
pub use folder::{has_lossless_sound, videos_in};
pub use job::{Input, Job, Observer};
pub use output::{can_write, remove_unfinished_outputs};
pub use paths::is_pipe;
pub use picture::{is_animation, is_picture};
pub use preview::Panel;
pub use reader::Reader;
pub use results::drop_results;
pub use slowshutter;
use slowshutter_model::message;
pub use slowshutter_model::{Feature, Message, Setting, Settings};
use task::Task;

type Result<T> = std::result::Result<T, Error>;
