//! Takes the game's clocks over for a capture, and holds each frame until its pipelines are compiled.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy::render::render_resource::{CachedPipelineState, PipelineCache};
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy::time::TimeUpdateStrategy;

use crate::cameras::PerCamera;
use crate::exposure::Exposure;

/// The game's own clock settings, while a capture has the clocks.
pub(crate) struct Clocks {
    strategy: TimeUpdateStrategy,
    max_delta: Duration,
    timestep: Duration,
}

impl Clocks {
    pub fn take(world: &mut World) -> Self {
        let max_delta = world.resource::<Time<Virtual>>().max_delta();
        world.resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
        let strategy = std::mem::take(&mut *world.resource_mut::<TimeUpdateStrategy>());
        Self { strategy, max_delta, timestep: world.resource::<Time<Fixed>>().timestep() }
    }

    /// Makes the coming frame last `step`, in fixed steps of about `spacing` that end exactly with it.
    pub fn step(&self, world: &mut World, step: Duration, spacing: Duration) {
        /// A narrow shutter must not fill the time in which it is closed with steps.
        const MOST_STEPS: f64 = 1024.0;
        world.insert_resource(TimeUpdateStrategy::ManualDuration(step));
        let game = world.resource::<Time<Virtual>>();
        let passing = if game.is_paused() { Duration::ZERO } else { step.mul_f64(game.relative_speed_f64()) };
        if passing.is_zero() {
            return;
        }
        let mut fixed = world.resource_mut::<Time<Fixed>>();
        let due = passing + fixed.overstep();
        let fine = if spacing.is_zero() { 1.0 } else { step.div_duration_f64(spacing).round().min(MOST_STEPS) };
        let steps = fine.max(due.div_duration_f64(self.timestep).ceil());
        fixed.set_timestep((due / steps as u32).max(Duration::from_nanos(1)));
    }

    pub fn give_back(self, world: &mut World) {
        // Otherwise the next frame would seem as long as the whole capture took.
        if matches!(self.strategy, TimeUpdateStrategy::Automatic) {
            world.resource_mut::<Time<Real>>().update_with_instant(Instant::now());
        }
        world.insert_resource(self.strategy);
        world.resource_mut::<Time<Virtual>>().set_max_delta(self.max_delta);
        world.resource_mut::<Time<Fixed>>().set_timestep(self.timestep);
    }
}

/// For how many frames in a row no pipeline has waited for its shader.
#[derive(Resource, Clone, Default)]
pub(crate) struct Settled(Arc<AtomicU32>);

impl Settled {
    pub fn frames(&self) -> u32 {
        self.0.load(Ordering::Relaxed)
    }
}

pub(crate) fn plugin(app: &mut App) {
    let settled = Settled::default();
    app.insert_resource(settled.clone());
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app.insert_resource(settled);
        render_app.add_systems(Render, compile.after(RenderSystems::Prepare).before(RenderSystems::Render));
    }
}

/// Bevy leaves out whatever has no pipeline yet, which would spoil a captured picture.
fn compile(exposures: Res<PerCamera<Exposure>>, mut cache: ResMut<PipelineCache>, settled: Res<Settled>) {
    let is_capturing = exposures.values().any(|exposure| exposure.now.is_capture());
    if is_capturing {
        cache.process_queue();
        while cache.pipelines().any(|pipeline| matches!(pipeline.state, CachedPipelineState::Creating(_))) {
            std::thread::sleep(Duration::from_millis(1));
            cache.process_queue();
        }
    }
    let is_settled = is_capturing && cache.waiting_pipelines().next().is_none();
    settled.0.store(if is_settled { settled.frames().saturating_add(1) } else { 0 }, Ordering::Relaxed);
}
