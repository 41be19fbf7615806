use std::time::Duration;

use bevy::prelude::*;
use bevy::render::renderer::RenderContext;
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use slowshutter_wgpu::model::{Amount, TrailSettings};

use crate::cameras::{Cameras, PerCamera, resets};
use crate::frame::{self, Frame, Gpu};
use crate::settings::Warnings;
use crate::sharp::Zones;
use crate::{Clock, Light, ResetBlur, SlowShutterSystems, TrailAlpha, TrailBlend};

/// Afterimages on a camera, as long at any frame rate.
///
/// The history is freed when this is removed, when the amount is 0, and when the camera is inactive or despawned.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct Trail {
    /// The share of history left after 1/60 s: at least 0, and below 1. The default is 0.9; 0.5 is subtle.
    pub amount: f32,
    /// How a frame enters the history.
    pub blend: TrailBlend,
    /// Whether alpha is trailed.
    pub alpha: TrailAlpha,
    /// What is summed.
    pub light: Light,
    /// Which time the trail fades by.
    pub clock: Clock,
}

impl Default for Trail {
    fn default() -> Self {
        Self::new(Amount::default().get() as f32)
    }
}

impl Trail {
    /// A trail of this [`amount`](Self::amount).
    pub fn new(amount: f32) -> Self {
        Self { amount, blend: default(), alpha: default(), light: default(), clock: default() }
    }

    /// A trail that fades to half in `half_life`.
    pub fn from_half_life(half_life: Duration) -> Self {
        Self::new(Amount::from_half_life(half_life.as_secs_f64()).map_or(1.0, Amount::get) as f32)
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<Trail>();
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app.init_gpu_resource::<PerCamera<State>>().add_systems(ExtractSchedule, extract);
        frame::add_to_3d_and_2d(render_app, || draw.in_set(SlowShutterSystems::Trail));
    }
}

struct State {
    trail: slowshutter_wgpu::Trail,
    /// Since the last frame that was drawn: a minimised window skips some.
    elapsed: Duration,
}

fn extract(
    cameras: Cameras<&Trail>,
    real: Extract<Res<Time<Real>>>,
    game: Extract<Res<Time<Virtual>>>,
    mut messages: Extract<MessageReader<ResetBlur>>,
    gpu: Res<Gpu>,
    mut states: ResMut<PerCamera<State>>,
    mut warnings: Warnings,
) {
    let is_reset = resets(&mut messages);
    states.refresh(cameras.iter(), |camera, trail, state| {
        let amount = Some(warnings.nearest(camera).amount(trail.amount.into())).filter(|amount| amount.get() > 0.0)?;
        let mut state =
            state.unwrap_or_else(|| State { trail: slowshutter_wgpu::Trail::new(&gpu, default()), elapsed: default() });
        state.trail.settings =
            TrailSettings { amount, blend: trail.blend.into(), alpha: trail.alpha.into(), light: trail.light.into() };
        state.elapsed += if trail.clock == Clock::Real { real.delta() } else { game.delta() };
        if is_reset(camera) {
            state.trail.reset();
        }
        Some(state)
    });
}

fn draw(frame: Frame, zones: Zones, mut states: ResMut<PerCamera<State>>, mut context: RenderContext) {
    let picture = frame.picture();
    let (Some(State { trail, elapsed }), Some(zone)) = (states.get_mut(&picture.camera), zones.of(picture.camera))
    else {
        return;
    };
    trail.sharp = zone;
    picture.replace(|source, target| trail.record(context.command_encoder(), source, target, std::mem::take(elapsed)));
}
