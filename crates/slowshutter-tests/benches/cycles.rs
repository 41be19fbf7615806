//! Velocity blur against path-traced blur, on frames from Blender.
//!
//! It takes a folder of scenes. Each is a folder with `frame.exr` (sharp, with the Vector and Depth passes) and
//! `truth.exr` (rendered with a centred 360° shutter).

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use slowshutter_tests::{Gpu, Picture};
use slowshutter_wgpu::model::{Quality, StreakLength, VelocitySettings};
use slowshutter_wgpu::{DepthKind, Motion, Velocity, VelocityBlur, VelocityUnit, View};
use wgpu::TextureFormat::{R32Float, Rg32Float, Rgba16Float};

/// The channels whose names end so.
fn read(path: &Path, names: [&str; 4]) -> Result<Picture, Box<dyn Error>> {
    let layer =
        exr::prelude::read_first_flat_layer_from_file(path).map_err(|e| format!("{}: {e}", path.display()))?.layer_data;
    let mut picture = Picture::grey([layer.size.0 as u32, layer.size.1 as u32], 0.0);
    for (n, name) in names.into_iter().enumerate() {
        let channel = layer.channel_data.list.iter().find(|channel| channel.name.to_string().ends_with(name));
        let samples = channel.ok_or(format!("{} has no channel {name}", path.display()))?.sample_data.values_as_f32();
        picture.pixels.iter_mut().zip(samples).for_each(|(pixel, sample)| pixel[n] = sample);
    }
    Ok(picture)
}

/// Of light clipped to 0..=1 and shown with a gamma of 2.4.
fn psnr(picture: &Picture, truth: &Picture) -> f64 {
    let shown = |picture: &Picture| {
        Picture::from_fn(picture.size, |x, y| picture.at(x, y).map(|v| v.clamp(0.0, 1.0).powf(1.0 / 2.4)))
    };
    shown(picture).psnr(&shown(truth))
}

fn main() -> Result<(), Box<dyn Error>> {
    let Some(folder) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) else {
        println!("skipped: pass a folder of scenes");
        return Ok(());
    };
    let mut scenes =
        std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<PathBuf>>>()?;
    scenes.sort();
    let gpu = Gpu::new(wgpu::Backends::PRIMARY, Default::default(), Default::default());
    println!("PSNR in dB\n");
    println!("| Scene | No blur | Fast | Default | High |\n|---|--:|--:|--:|--:|");
    for scene in scenes {
        let (frame, rgba) = (scene.join("frame.exr"), ["R", "G", "B", "A"]);
        let (sharp, truth) = (read(&frame, rgba)?, read(&scene.join("truth.exr"), ["R", "G", "B", "B"])?);
        // Blender gives previous minus current, then current minus next, in pixels with y up.
        let mut vectors = read(&frame, ["Vector.X", "Vector.Y", "Vector.Z", "Vector.W"])?;
        vectors.pixels.iter_mut().for_each(|v| *v = [(v[0] + v[2]) / 2.0, (v[1] + v[3]) / 2.0, 0.0, 0.0]);
        let velocity = Velocity::new(&gpu.upload(&vectors, Rg32Float));
        let motion = Motion::new(&gpu.upload(&read(&frame, ["Depth.Z"; 4])?, R32Float), DepthKind::Distance)
            .with_velocity(Velocity { unit: VelocityUnit::Pixels, y_is_up: true, points_back: true, ..velocity });
        let source = View::from(&gpu.upload(&sharp, Rgba16Float)).premultiplied();
        let target = gpu.texture(sharp.size, Rgba16Float);

        print!("| {} | {:.2} |", scene.file_name().unwrap_or_default().display(), psnr(&sharp, &truth));
        for quality in [Quality::Fast, Quality::Default, Quality::High] {
            let (shutter, max_length) = ("360".parse()?, StreakLength::new(0.25)?);
            let mut blur = VelocityBlur::new(
                &gpu.context,
                VelocitySettings { shutter, quality, max_length, ..Default::default() },
            );
            // The first frame passes through.
            for _ in 0..2 {
                gpu.run(|encoder| blur.record(encoder, &source, &motion, &target, Duration::from_millis(16)))?;
            }
            print!(" {:.2} |", psnr(&gpu.download(&target), &truth));
        }
        println!();
    }
    Ok(())
}
