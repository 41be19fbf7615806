//! What the tests and benchmarks that span back ends share: a GPU, and pictures to send to it and read from it.

mod gpu;
mod picture;
mod timer;

pub use gpu::Gpu;
pub use picture::{Picture, decode_srgb, encode_srgb, streak};
pub use timer::Timer;
