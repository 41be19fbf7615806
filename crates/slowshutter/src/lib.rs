// This is docs/library.md, which Cargo moves into the crate when it makes a package.
#![doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("CARGO_PKG_README")))]

mod align;
mod blur;
mod convert;
mod cuts;
mod error;
mod flow;
mod format;
mod frame;
#[cfg(feature = "image")]
mod image_buffers;
mod kernel;
mod rebuild;
mod resample;
mod sharp;
mod shutter;
pub mod simd;
mod softness;
mod still;
mod subject;
mod trail;
mod vectors;

pub use align::{Aligner, View};
pub use blur::Blur;
pub use convert::{Losses, convert, convert_colours};
pub use cuts::SceneCuts;
pub use error::Error;
pub use flow::{Flow, Pyramid};
pub use format::{Alpha, Chroma, Depth, Format, Layout, Matrix, Range, Yuv};
pub use frame::{AsFrame, Frame, FrameBuf, FrameMut, Pixels};
pub use sharp::{Mask, SharpZone};
pub use slowshutter_model::*;
pub use still::{Lens, Stack, Survey};
pub use subject::Subject;
pub use trail::Trail;
pub use vectors::{Channel, VectorBlur, Vectors};
