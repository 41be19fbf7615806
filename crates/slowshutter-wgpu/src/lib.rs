//! Camera-true motion blur for any wgpu renderer.
//!
//! - [`Trail`]: afterimages that fade at the same pace at any frame rate.
//! - [`Accumulator`]: true motion blur with anti-aliasing from several draws of a scene, and long exposures.
//! - [`VelocityBlur`]: motion blur from one draw, with its depth and velocities.
//!
//! Each records passes into your encoder, between your views. None submits, waits or reads back. Submit encoders in
//! the order in which they were recorded.
//!
//! ```no_run
//! # fn frame(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, scene: &wgpu::TextureView,
//! #     screen: &wgpu::TextureView, elapsed: std::time::Duration) -> Result<(), slowshutter_wgpu::Error> {
//! use slowshutter_wgpu::{Context, Trail};
//!
//! let mut trail = Trail::new(&Context::new(device), Default::default());
//! // In every frame, after drawing the scene:
//! trail.record(encoder, scene, screen, elapsed)?;
//! # Ok(()) }
//! ```

mod accumulator;
mod context;
mod copy;
mod draw;
mod error;
mod history;
mod motion;
mod sharp;
mod trail;
mod uniforms;
mod velocity;
mod view;

pub use accumulator::Accumulator;
pub use context::Context;
pub use error::{Error, Role};
pub use motion::{CameraMotion, DepthKind, Exempt, Matrix, Motion, Velocity, VelocityUnit};
pub use sharp::SharpZone;
pub use slowshutter_model as model;
pub use trail::Trail;
pub use velocity::VelocityBlur;
pub use view::{Transfer, View, Viewport};

// This is docs/wgpu.md, which Cargo moves into the crate when it makes a package.
#[cfg(doctest)]
#[doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("CARGO_PKG_README")))]
struct Manual;
