#![doc = include_str!("../../../docs/library.md")]

mod blur;
mod convert;
mod error;
mod format;
mod frame;
#[cfg(feature = "image")]
mod image_buffers;
mod kernel;
mod sharp;
pub mod simd;
mod trail;
mod transfer;

pub use blur::Blur;
pub use convert::{Losses, convert};
pub use error::Error;
pub use format::{Alpha, Chroma, Depth, Format, Layout, Matrix, Range, Yuv};
pub use frame::{AsFrame, Frame, FrameBuf, FrameMut, Pixels};
pub use sharp::{Mask, SharpZone};
pub use slowshutter_model::*;
pub use trail::Trail;
pub use transfer::Transfer;
