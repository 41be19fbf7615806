//! The FFmpeg boundary: what the safe bindings lack, and what differs between FFmpeg's versions.
#![allow(unsafe_code, reason = "FFmpeg is a C library")]

mod code_points;
mod codecs;
mod demuxer;
mod filter;
mod frames;
mod hardware;
mod log;
mod mapped_y4m;
mod mapping;
mod muxer;
mod pixel_format;
mod side_data;
mod timecode;

use std::ffi::{CString, c_int};
use std::path::Path;

pub(crate) use code_points::{codes, primaries_of_code, transfer_of_code};
pub(crate) use codecs::{
    SubtitleConverter, best_pixel_format, lossless_depth, open_decoder, pixel_formats, received, sample_formats,
    sample_rates,
};
pub(crate) use demuxer::Demuxer;
pub(crate) use filter::Chain;
pub(crate) use frames::{Decoded, FrameExt, sound_frame, to_av};
pub(crate) use hardware::Uploader;
pub use log::capture_ffmpeg_log;
pub(crate) use log::{Fault, clear_log};
pub(crate) use mapping::Watch;
pub use mapping::allow_mapped_files;
pub(crate) use muxer::Muxer;
pub(crate) use pixel_format::{Pixels, pixel_format, scale_filter};
pub(crate) use side_data::{Hdr, Projection, dolby_vision_has_base, stream_side_data};
pub(crate) use timecode::shifted_timecode;

pub(crate) type Result<T> = std::result::Result<T, Fault>;

fn check(code: c_int) -> std::result::Result<c_int, ffmpeg::Error> {
    if code < 0 { Err(code.into()) } else { Ok(code) }
}

/// A URL that can only mean this local file, whatever colons its name has.
fn file_url(path: &Path) -> Result<CString> {
    c_string(&[b"file:", path.as_os_str().as_encoded_bytes()].concat())
}

fn c_string(bytes: &[u8]) -> Result<CString> {
    CString::new(bytes).map_err(|_| Fault::new("a name holds a NUL character"))
}

/// Options for FFmpeg.
pub(crate) fn options<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> ffmpeg::Dictionary {
    let mut options = ffmpeg::Dictionary::new();
    pairs.into_iter().for_each(|(key, value)| options.set(key, value));
    options
}
