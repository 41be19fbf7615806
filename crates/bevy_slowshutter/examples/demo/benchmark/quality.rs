//! `VelocityBlur` and Bevy's `MotionBlur` in the street, with a `TrueCapture` as the truth.

use bevy::core_pipeline::tonemapping::DebandDither;
use bevy::post_process::bloom::Bloom;
use bevy::post_process::motion_blur::MotionBlur;
use bevy::prelude::*;
use bevy_slowshutter::{Shutter, TrueCapture, VelocityBlur};
use slowshutter_tests::Picture;

use super::SAMPLES;
use crate::headless::Studio;
use crate::looks::Look;

const FRAME: f64 = 1.0 / 30.0;
const SHUTTER: Shutter = Shutter::Angle(360.0);
const SCENES: [(&str, Look, u32); 2] = [("chase", Look::Chase, 27), ("still camera", Look::Accumulation, 20)];

fn picture(image: &Image) -> Picture {
    Picture::from_bytes(image.size().into(), image.texture_descriptor.format, image.data.as_deref().unwrap_or_default())
}

/// One frame of one scene.
struct Trial<'a> {
    studio: &'a mut Studio,
    look: Look,
    tenths: u32,
}

impl Trial<'_> {
    fn truth(&mut self) -> Result<Picture> {
        self.studio.camera().insert(Msaa::Off);
        self.studio.wind_to(self.look, self.tenths);
        self.studio.run(1, FRAME / 2.0);
        let fps = FRAME.recip() as f32;
        self.studio.camera().insert(TrueCapture {
            fps,
            sub_frames: 64,
            frames: Some(1),
            shutter: SHUTTER,
            ..default()
        });
        Ok(picture(&self.studio.photo()?))
    }

    fn shot(&mut self, effect: impl Bundle) -> Result<Picture> {
        self.studio.wind_to(self.look, self.tenths - 1);
        self.studio.camera().insert(effect);
        self.studio.run(3, FRAME);
        Ok(picture(&self.studio.screenshot()?))
    }
}

pub fn run() -> Result {
    let mut studio = Studio::new(crate::scene)?;
    studio.set_target([640, 360], wgpu::TextureFormat::Rgba8UnormSrgb);
    studio.camera().insert(DebandDither::Disabled).remove::<Bloom>();
    println!("\n| PSNR in dB | No blur | `MotionBlur` | `VelocityBlur` |\n|---|--:|--:|--:|");
    for (name, look, tenths) in SCENES {
        let mut trial = Trial { studio: &mut studio, look, tenths };
        let truth = &trial.truth()?;
        for (msaa, suffix) in [(Msaa::Off, ""), (Msaa::Sample4, ", MSAA")] {
            let [plain, bevys, ours] = [
                trial.shot(msaa)?,
                trial.shot((msaa, MotionBlur { shutter_angle: 1.0, samples: SAMPLES }))?,
                trial.shot((msaa, VelocityBlur { shutter: SHUTTER, ..default() }))?,
            ]
            .map(|shot| shot.psnr(truth));
            println!("| {name}{suffix} | {plain:.1} | {bevys:.1} | {ours:.1} |");
        }
    }
    Ok(())
}
