//! Camera-true motion blur for Bevy. Each effect is a component on a 3D or 2D camera.
//!
//! - [`Trail`]: afterimages that fade at the same pace at any frame rate.
//! - [`VelocityBlur`]: motion blur in real time, for 3D cameras.
//! - [`LongExposure`]: a photo mode that holds the shutter open.
//! - [`TrueCapture`]: exact motion blur and anti-aliasing, for trailers.
//! - [`SharpZone`]: the part of the picture that all of these leave clear.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_slowshutter::{SlowShutterPlugin, Trail};
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, SlowShutterPlugin))
//!     .add_systems(Startup, |mut commands: Commands| {
//!         commands.spawn((Camera3d::default(), Trail::default()));
//!     })
//!     .run();
//! ```

mod cameras;
mod capture;
mod exposure;
mod frame;
mod long_exposure;
mod photo;
mod settings;
mod sharp;
mod stepping;
mod trail;
mod velocity;

use bevy::core_pipeline::schedule::{Core2d, Core2dSystems, Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::{GpuResourceAppExt, RenderApp};

pub use capture::{CaptureError, CaptureFinished, TrueCapture};
pub use long_exposure::LongExposure;
pub use photo::Photo;
pub use settings::{Clock, Light, Quality, Shutter, ShutterCurve, StillBlend, TrailAlpha, TrailBlend};
pub use sharp::{Falloff, SharpZone};
pub use trail::Trail;
pub use velocity::{NoVelocityBlur, VelocityBlur};

/// Makes the components of this crate work. Add it after `DefaultPlugins`.
#[derive(Clone, Copy, Debug, Default)]
pub struct SlowShutterPlugin;

/// The passes in the `Core3d` and `Core2d` schedules, in this order: after temporal anti-aliasing, and before bloom,
/// tone mapping and UI.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlowShutterSystems {
    /// [`VelocityBlur`].
    Velocity,
    /// [`Trail`].
    Trail,
    /// [`LongExposure`] and [`TrueCapture`].
    Exposure,
}

/// Makes the next frame start afresh, with no ghost or streak from before. Write it along with a teleport or a cut.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResetBlur {
    /// On every camera.
    All,
    /// On this camera.
    Camera(Entity),
}

impl Plugin for SlowShutterPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<ResetBlur>();
        app.add_plugins((sharp::plugin, velocity::plugin, trail::plugin, exposure::plugin, photo::plugin));
        app.add_plugins((long_exposure::plugin, capture::plugin, stepping::plugin));

        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        // Between Bevy's sets and not within one: passes that swap the main textures must have a definite order.
        let passes = || (SlowShutterSystems::Velocity, SlowShutterSystems::Trail, SlowShutterSystems::Exposure).chain();
        render_app
            .init_gpu_resource::<frame::Gpu>()
            .configure_sets(Core3d, passes().after(Core3dSystems::EarlyPostProcess).before(Core3dSystems::PostProcess))
            .configure_sets(Core2d, passes().after(Core2dSystems::EarlyPostProcess).before(Core2dSystems::PostProcess));
    }
}

// This is docs/bevy.md, which Cargo moves into the crate when it makes a package.
#[cfg(doctest)]
#[doc = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("CARGO_PKG_README")))]
struct Manual;
