//! `VelocityBlur` beside Bevy's `MotionBlur`, with a capture of 256 sub-frames as the truth.

use bevy::core_pipeline::schedule::{Core3d, Core3dSystems};
use bevy::core_pipeline::tonemapping::{DebandDither, tonemapping};
use bevy::post_process::bloom::Bloom;
use bevy::post_process::motion_blur::{MotionBlur, motion_blur};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::renderer::{RenderContext, RenderDevice, RenderQueue};
use bevy_slowshutter::{Quality, Shutter, SlowShutterSystems, TrueCapture, VelocityBlur};
use slowshutter_tests::{Gpu, Picture, Timer};

use crate::headless::Studio;
use crate::looks::Look;

const FRAME: f64 = 1.0 / 30.0;
const SCENES: [(&str, Look, u32); 3] =
    [("tracking", Look::Plain, 27), ("chase", Look::Chase, 27), ("still", Look::Accumulation, 20)];

#[derive(Resource, Clone, Deref)]
struct Stopwatch(Timer);

fn timer(studio: &mut Studio) -> Timer {
    let render_app = studio.app.sub_app_mut(RenderApp);
    let device = render_app.world().resource::<RenderDevice>().wgpu_device();
    let timer = Timer::new(&Gpu::of(device, render_app.world().resource::<RenderQueue>()));
    let start = |timer: Res<Stopwatch>, mut context: RenderContext| timer.start(context.command_encoder());
    let stop = |timer: Res<Stopwatch>, mut context: RenderContext| timer.stop(context.command_encoder());
    // Nothing but the blur lies between the two.
    let start = start.after(Core3dSystems::EarlyPostProcess).before(SlowShutterSystems::Velocity);
    render_app
        .insert_resource(Stopwatch(timer.clone()))
        .add_systems(Core3d, (start, stop.after(motion_blur).before(tonemapping)));
    timer
}

fn picture(image: &Image) -> Picture {
    Picture::from_bytes(image.size().into(), image.texture_descriptor.format, image.data.as_deref().unwrap_or_default())
}

/// One frame of one scene.
struct Trial<'a> {
    studio: &'a mut Studio,
    timer: &'a Timer,
    look: Look,
    tenths: u32,
    shutter: Shutter,
}

impl Trial<'_> {
    fn truth(&mut self) -> Result<Picture> {
        self.studio.wind_to(self.look, self.tenths);
        self.studio.run(1, FRAME / 2.0);
        let capture = TrueCapture {
            fps: FRAME.recip() as f32,
            sub_frames: 256,
            frames: Some(1),
            shutter: self.shutter,
            ..default()
        };
        self.studio.camera().insert((capture, Msaa::Off));
        let photo = self.studio.photo()?;
        Ok(picture(&photo))
    }

    /// An effect's PSNR, and its least milliseconds.
    fn score(&mut self, effect: impl Bundle, truth: &Picture) -> Result<(f64, f64)> {
        self.studio.wind_to(self.look, self.tenths - 2);
        self.studio.camera().insert(effect);
        self.studio.run(6, FRAME);
        let shot = self.studio.screenshot()?;
        let times = [0.0; 7].map(|_| {
            self.studio.run(1, FRAME);
            self.timer.milliseconds()
        });
        Ok((picture(&shot).psnr(truth), times.into_iter().fold(f64::INFINITY, f64::min)))
    }
}

/// The shutter is open for `degrees`.
pub fn run(degrees: f32) -> Result {
    let shutter = Shutter::Angle(degrees);
    let mut studio = Studio::new()?;
    let timer = &timer(&mut studio);
    studio.camera().insert(DebandDither::Disabled).remove::<Bloom>();
    println!("PSNR in dB (milliseconds, best of 7 frames)\n");
    println!("| Scene | MSAA | No blur | Bevy's at its best | Bevy's, 8 samples | Fast | Default | High |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    let show = |(psnr, time): (f64, f64)| format!("{psnr:.1} ({time:.0})");
    for (name, look, tenths) in SCENES {
        let mut trial = Trial { studio: &mut studio, timer, look, tenths, shutter };
        let truth = &trial.truth()?;
        for msaa in [Msaa::Sample4, Msaa::Off] {
            let mut bevys =
                |samples| trial.score((msaa, MotionBlur { shutter_angle: degrees / 360.0, samples }), truth);
            let scores = [2, 8, 64].map(&mut bevys).into_iter().collect::<Result<Vec<_>>>()?;
            let best = scores.iter().map(|score| score.0).fold(0.0, f64::max);
            let plain = trial.score(msaa, truth)?.0;
            print!("| {name} | {} | {plain:.1} | {best:.1} | {} |", msaa.samples(), show(scores[1]));
            for quality in [Quality::Fast, Quality::Default, Quality::High] {
                print!(" {} |", show(trial.score((msaa, VelocityBlur { quality, shutter, ..default() }), truth)?));
            }
            println!();
        }
    }
    Ok(())
}
