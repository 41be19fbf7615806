//! The wgpu passes against closed forms, on Vulkan with WebGPU's limits and on GL with WebGL2's.

mod accumulation;
mod refusals;
mod resources;
mod trail;
mod velocity;
mod views;

use std::time::Duration;

use slowshutter_tests::{Gpu, Picture};
use slowshutter_wgpu::Trail;
use slowshutter_wgpu::model::{Amount, TrailSettings};
use wgpu::TextureFormat::{self, *};

const FORMATS: [TextureFormat; 6] = [Rgba8Unorm, Rgba8UnormSrgb, Bgra8Unorm, Bgra8UnormSrgb, Rgb10a2Unorm, Rgba16Float];
const SIZE: [u32; 2] = [8, 4];
const FRAME: Duration = Duration::from_nanos(16_666_667);
/// One 8-bit code, and a little for rounding.
const CODE: f32 = 1.001 / 255.0;

fn trail(gpu: &Gpu, amount: f64) -> Trail {
    Trail::new(&gpu.context, TrailSettings { amount: Amount::new(amount).unwrap(), ..Default::default() })
}

/// Shows `picture` for some frames, each `elapsed` after the last, and returns the last result.
fn hold(
    gpu: &Gpu,
    trail: &mut Trail,
    picture: &Picture,
    format: TextureFormat,
    frames: u32,
    elapsed: Duration,
) -> Picture {
    let (source, target) = (gpu.upload(picture, format), gpu.texture(picture.size, format));
    gpu.run(|encoder| (0..frames).for_each(|_| trail.record(encoder, &source, &target, elapsed).unwrap()));
    gpu.download(&target)
}

/// Shows `picture` for a sixtieth of a second.
fn show(gpu: &Gpu, trail: &mut Trail, picture: &Picture, format: TextureFormat) -> Picture {
    hold(gpu, trail, picture, format, 1, FRAME)
}

#[track_caller]
fn assert_near(got: &Picture, expected: &Picture, tolerance: f32) {
    let distance = got.distance(expected);
    assert!(distance <= tolerance, "{distance} apart: {:?} against {:?}", &got.pixels[..2], &expected.pixels[..2]);
}
