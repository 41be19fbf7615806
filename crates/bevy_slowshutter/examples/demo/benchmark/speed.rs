//! The GPU's time and memory for each effect, beside Bevy's `MotionBlur` or a plain copy of the same bytes.

use std::time::{Duration, Instant};

use bevy::camera::Hdr;
use bevy::core_pipeline::schedule::{Core3d, Core3dSystems};
use bevy::core_pipeline::tonemapping::tonemapping;
use bevy::post_process::motion_blur::{MotionBlur, motion_blur};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::renderer::{RenderContext, RenderDevice, RenderQueue};
use bevy_slowshutter::*;
use slowshutter_tests::{Cost, Gpu, Pass, Timer};
use wgpu::TextureFormat::{self, R8Unorm, Rgb10a2Unorm, Rgba8UnormSrgb, Rgba16Float};

use super::SAMPLES;
use super::discs::{self, Shuttle};
use crate::headless::Studio;
use crate::looks::Effects;

const FRAME: f64 = 1.0 / 60.0;

#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    size: [u32; 2],
    format: TextureFormat,
    msaa: Msaa,
    /// The camera's motion in a frame, in pixels.
    pan: f32,
}

const BASE: Case =
    Case { name: "1080p, 8-bit sRGB", size: [1920, 1080], format: Rgba8UnormSrgb, msaa: Msaa::Off, pan: 16.0 };
const SIZES_AND_FORMATS: [Case; 6] = [
    BASE,
    Case { name: "360p", size: [640, 360], ..BASE },
    Case { name: "4K", size: [3840, 2160], ..BASE },
    Case { name: "1919x1079", size: [1919, 1079], ..BASE },
    Case { name: "10-bit", format: Rgb10a2Unorm, ..BASE },
    Case { name: "`Hdr`", format: Rgba16Float, ..BASE },
];

fn named(name: &'static str) -> Case {
    Case { name, ..BASE }
}

/// Both run in the same frame, so that a busy spell falls on both alike.
#[derive(Resource, Clone)]
struct Timers {
    ours: Timer,
    bevys: Timer,
}

struct Bench {
    studio: Studio,
    gpu: Gpu,
    timers: Timers,
}

impl Bench {
    fn new() -> Result<Self> {
        let mut studio = Studio::new(discs::plugin)?;
        let render_app = studio.app.sub_app_mut(RenderApp);
        let world = render_app.world();
        let gpu = Gpu::of(world.resource::<RenderDevice>().wgpu_device(), world.resource::<RenderQueue>());
        let timers = Timers { ours: Timer::new(&gpu), bevys: Timer::new(&gpu) };

        let before = |timers: Res<Timers>, mut context: RenderContext| timers.ours.start(context.command_encoder());
        let between = |timers: Res<Timers>, mut context: RenderContext| {
            timers.ours.stop(context.command_encoder());
            timers.bevys.start(context.command_encoder());
        };
        let after = |timers: Res<Timers>, mut context: RenderContext| timers.bevys.stop(context.command_encoder());
        let stamps = (
            before.after(Core3dSystems::EarlyPostProcess).before(SlowShutterSystems::Velocity),
            between.after(SlowShutterSystems::Exposure).before(motion_blur),
            after.after(motion_blur).before(tonemapping),
        );
        render_app.insert_resource(timers.clone()).add_systems(Core3d, stamps);
        Ok(Self { studio, gpu, timers })
    }

    /// The cost of `effect` after `lead` frames, and the milliseconds of `rival`, which is asked after each frame.
    fn measure<E: Bundle>(&mut self, case: Case, effect: E, lead: u32, rival: impl Fn(&Timers) -> f64) -> (Cost, f64) {
        self.studio.set_target(case.size, case.format);
        let mut camera = self.studio.camera();
        camera.remove::<Hdr>().insert((case.msaa, Shuttle(Vec2::X * case.pan), effect));
        if case.format == Rgba16Float {
            camera.insert(Hdr);
        }
        self.studio.run(lead, FRAME);
        let (start, mut laps) = (Instant::now(), Vec::new());
        while laps.len() < 3 || start.elapsed() < Duration::from_millis(700) {
            self.studio.run(1, FRAME);
            laps.push([self.timers.ours.milliseconds(), rival(&self.timers)]);
        }
        // Over two frames, since a capture's take turns at opening and closing the shutter.
        let least = |n: usize| laps.windows(2).map(|two| two[0][n].midpoint(two[1][n])).fold(f64::INFINITY, f64::min);

        let held = self.gpu.texture_memory();
        self.studio.camera().remove::<E>();
        self.studio.run(lead - 1, FRAME);
        self.gpu.finish();
        let bytes = held - self.gpu.texture_memory();
        self.studio.camera().remove::<Effects>();
        (Cost { milliseconds: least(0), size: case.size, bytes }, least(1))
    }

    fn beside_a_copy(&mut self, case: Case, effect: impl Bundle, lead: u32) {
        let [source, target] = &[0, 1].map(|_| self.gpu.texture(case.size, case.format));
        let copy = Pass::copy_with_history(&self.gpu, &[source], target);
        let time_copy = |timers: &Timers| timers.ours.once(&mut |encoder| copy.record(encoder));
        let (cost, copy) = self.measure(case, effect, lead, time_copy);
        println!("| {} | {cost} | {:.2}x |", case.name, cost.milliseconds / copy);
    }

    fn beside_bevys(&mut self, case: Case, effect: impl Bundle) {
        self.studio.camera().insert(MotionBlur { shutter_angle: 0.5, samples: SAMPLES });
        let (cost, bevys) = self.measure(case, effect, 2, |timers| timers.bevys.milliseconds());
        println!("| {} | {cost} | {:.2}x |", case.name, bevys / cost.milliseconds);
    }
}

pub fn run() -> Result {
    const COPY: &str = "Time over a copy's";
    let mut bench = Bench::new()?;
    let size = wgpu::Extent3d { width: BASE.size[0], height: BASE.size[1], depth_or_array_layers: 1 };
    let grey = Image::new_fill(size, wgpu::TextureDimension::D2, &[128], R8Unorm, default());
    let mask = SharpZone::Mask(bench.studio.app.world_mut().add_asset(grey));
    println!("On {}.", bench.gpu.name());

    println!("\n{}", Cost::heading("`Trail`", &[COPY]));
    SIZES_AND_FORMATS.into_iter().for_each(|case| bench.beside_a_copy(case, Trail::default(), 2));
    bench.beside_a_copy(named("radial zone"), (Trail::default(), SharpZone::default()), 2);
    bench.beside_a_copy(named("mask"), (Trail::default(), mask.clone()), 2);
    bench.beside_a_copy(named("lighten"), Trail { blend: TrailBlend::Lighten, ..default() }, 2);

    println!("\n{}", Cost::heading("Exposures at 1080p", &[COPY]));
    let exposure = LongExposure { duration: Duration::from_secs(3600), ..default() };
    bench.beside_a_copy(named("`LongExposure`"), exposure, 2);
    bench.beside_a_copy(named("`LongExposure`, lighten"), LongExposure { blend: StillBlend::Lighten, ..exposure }, 2);
    bench.beside_a_copy(named("`TrueCapture`, each of 2 sub-frames"), TrueCapture { sub_frames: 2, ..default() }, 6);

    println!("\n{}", Cost::heading("`VelocityBlur`", &["Speed over `MotionBlur`"]));
    let more = [Case { msaa: Msaa::Sample4, ..named("MSAA") }, Case { pan: 0.0, ..named("still camera") }];
    SIZES_AND_FORMATS.into_iter().chain(more).for_each(|case| bench.beside_bevys(case, VelocityBlur::default()));
    Ok(())
}
