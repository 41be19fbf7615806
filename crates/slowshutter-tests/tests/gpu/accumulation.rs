use slowshutter_wgpu::model::{Curve, FrameRate, Light, StillBlend, SubFrame, SubFrames};
use slowshutter_wgpu::{Accumulator, SharpZone};

use super::*;

fn resolved(gpu: &Gpu, accumulator: &Accumulator, size: [u32; 2], format: TextureFormat) -> Picture {
    let target = gpu.texture(size, format);
    gpu.run(|encoder| accumulator.resolve(encoder, &target)).unwrap();
    gpu.download(&target)
}

/// Draws white wherever `covers(x, y, seconds)`, with hard edges, for a shutter that is open from 0 to 1 s. All the
/// draws are in one encoder.
fn expose(gpu: &Gpu, size: [u32; 2], count: u32, curve: &Curve, covers: impl Fn(f32, f32, f32) -> bool) -> Picture {
    let plan =
        SubFrames::new(count).unwrap().plan("360".parse().unwrap(), curve, FrameRate::new(1, 1).unwrap().span(0));
    let mut accumulator = Accumulator::new(&gpu.context);
    gpu.run(|encoder| {
        for SubFrame { time, weight, offset: [right, down] } in plan {
            let frame = Picture::from_fn(size, |x, y| {
                let value = f32::from(covers(x as f32 + 0.5 - right, y as f32 + 0.5 - down, time.as_secs_f64() as f32));
                [value, value, value, 1.0]
            });
            accumulator.add(encoder, &gpu.upload(&frame, Rgba16Float), weight).unwrap();
        }
    });
    resolved(gpu, &accumulator, size, Rgba16Float)
}

/// The mean of `f` over a pixel's width, in steps far finer than any tolerance here.
fn across(x: u32, f: impl Fn(f32) -> f32) -> [f32; 4] {
    let mean = (0..1000).map(|n| f(x as f32 + (n as f32 + 0.5) / 1000.0)).sum::<f32>() / 1000.0;
    [mean, mean, mean, 1.0]
}

#[test]
fn a_bar_at_constant_speed_gives_the_integral_of_the_curve() {
    let ramp: fn(f32) -> f32 = |t| t;
    let ease: fn(f32) -> f32 = |t| if t < 0.5 { 2.0 * t * t } else { 1.0 - 2.0 * (1.0 - t) * (1.0 - t) };
    for gpu in Gpu::each() {
        for (curve, light_until) in [(Curve::Box, ramp), (Curve::Triangle, ease)] {
            // 24 pixels wide, moving 16.
            let result = expose(&gpu, [48, 1], 256, &curve, |x, _, t| (4.0..28.0).contains(&(x - 16.0 * t)));
            let light = |x: f32, edge: f32| light_until(((x - edge) / 16.0).clamp(0.0, 1.0));
            let expected = Picture::from_fn([48, 1], |x, _| across(x, |x| light(x, 4.0) - light(x, 28.0)));
            assert_near(&result, &expected, 0.01);
        }
    }
}

#[test]
fn a_slanted_edge_converges_to_its_coverage() {
    let edge = |x: f32| 0.7 + 0.37 * x;
    let coverage = Picture::from_fn([16, 8], |x, y| across(x, |x| (edge(x) - y as f32).clamp(0.0, 1.0)));
    let gpu = Gpu::webgpu();
    let errors =
        [1, 8, 64, 512].map(|n| expose(&gpu, [16, 8], n, &Curve::Box, |x, y, _| y < edge(x)).distance(&coverage));
    // Random offsets would gain a factor of 2.8 at each step, and end near 0.04.
    assert!(errors.windows(2).all(|pair| pair[1] < pair[0] / 2.0) && errors[3] < 0.012, "{errors:?}");
}

#[test]
fn a_long_exposure_can_be_shown_while_it_builds() {
    for gpu in Gpu::each() {
        for (blend, expected) in [(StillBlend::Mean, [1.0, 1.0, 4.0, 2.0]), (StillBlend::Lighten, [1.0, 1.0, 5.0, 5.0])]
        {
            let mut accumulator = Accumulator::new(&gpu.context).with_blend(blend).unwrap();
            for ((value, weight), expected) in
                [(1.0, 1.0), (9.0, 0.0), (5.0, 3.0), (0.0, 4.0)].into_iter().zip(expected)
            {
                let frame = gpu.upload(&Picture::grey(SIZE, value), Rgba16Float);
                gpu.run(|encoder| accumulator.add(encoder, &frame, weight)).unwrap();
                assert_near(&resolved(&gpu, &accumulator, SIZE, Rgba16Float), &Picture::grey(SIZE, expected), 4e-3);
            }
            assert_eq!(accumulator.weight(), 8.0);
        }
    }
}

#[test]
fn adding_and_resolving_at_once_gives_the_same_picture() {
    for gpu in Gpu::each() {
        let [mut apart, mut at_once] = [0, 1].map(|_| Accumulator::new(&gpu.context));
        for (seed, weight) in [(1, 1.0), (2, 3.0), (3, 0.0), (4, 0.5)] {
            let (frame, target) =
                (gpu.upload(&Picture::noise(SIZE, seed), Rgba16Float), gpu.texture(SIZE, Rgba16Float));
            gpu.run(|encoder| {
                apart.add(encoder, &frame, weight).unwrap();
                at_once.add_and_resolve(encoder, &frame, weight, &target).unwrap();
            });
            assert_eq!(gpu.download(&target), resolved(&gpu, &apart, SIZE, Rgba16Float));
        }
    }
}

#[test]
fn clearing_or_resizing_starts_a_new_picture() {
    let gpu = Gpu::webgpu();
    let mut accumulator = Accumulator::new(&gpu.context).with_light(Light::Encoded);
    for (seed, size) in [(1, SIZE), (2, [3, 3]), (3, [3, 3])] {
        if seed == 3 {
            accumulator.clear();
        }
        let picture = Picture::noise(size, seed).rounded(Rgba8UnormSrgb);
        gpu.run(|encoder| accumulator.add(encoder, &gpu.upload(&picture, Rgba8UnormSrgb), 2.0)).unwrap();
        assert_eq!((resolved(&gpu, &accumulator, size, Rgba8UnormSrgb), accumulator.weight()), (picture, 2.0));
    }
}

#[test]
fn colour_counts_by_its_alpha_and_nan_not_at_all() {
    let gpu = Gpu::webgpu();
    let mut accumulator = Accumulator::new(&gpu.context);
    for pixel in [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.0], [f32::NAN; 4]] {
        let frame = gpu.upload(&Picture::from_fn(SIZE, |_, _| pixel), Rgba16Float);
        gpu.run(|encoder| accumulator.add(encoder, &frame, 1.0)).unwrap();
    }
    assert_eq!(resolved(&gpu, &accumulator, SIZE, Rgba16Float).at(1, 1), [1.0, 0.0, 0.0, 0.5]);
}

#[test]
fn the_centre_frame_shows_through_the_sharp_zone() {
    for gpu in Gpu::each() {
        let mut accumulator = Accumulator::new(&gpu.context);
        let [blurred, centre] = [0.0, 1.0].map(|value| gpu.upload(&Picture::grey(SIZE, value), Rgba16Float));
        let ramp = Picture::from_fn(SIZE, |x, _| [x as f32 / 8.0, x as f32 / 8.0, x as f32 / 8.0, 1.0]);
        let (sharp, target) =
            (SharpZone::Mask((&gpu.upload(&ramp, Rgba16Float)).into()), gpu.texture(SIZE, Rgba16Float));
        gpu.run(|encoder| {
            accumulator.add(encoder, &blurred, 1.0).unwrap();
            accumulator.resolve_with_sharp(encoder, &centre, &sharp, &target).unwrap();
        });
        assert_near(&gpu.download(&target), &ramp, 1e-3);
    }
}
