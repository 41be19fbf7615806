//! What the tests and benchmarks that span back ends share: a GPU, its clock, and pictures to send and read back.

mod cost;
mod gpu;
mod pass;
mod picture;
mod timer;

pub use cost::Cost;
pub use gpu::Gpu;
pub use pass::{Entry, Pass};
pub use picture::{Picture, decode_srgb, encode_srgb, streak};
pub use timer::Timer;
