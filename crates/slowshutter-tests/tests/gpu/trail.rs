use slowshutter_tests::{decode_srgb, encode_srgb};
use slowshutter_wgpu::SharpZone;
use slowshutter_wgpu::model::{Light, Radial, TrailAlpha, TrailBlend};

use super::*;

/// White, then black for `elapsed`: what is left is the share kept.
fn kept(gpu: &Gpu, trail: &mut Trail, format: TextureFormat, elapsed: Duration) -> Picture {
    show(gpu, trail, &Picture::grey(SIZE, 1.0), format);
    hold(gpu, trail, &Picture::grey(SIZE, 0.0), format, 1, elapsed)
}

#[test]
fn half_black_and_half_white_is_188_in_light_and_128_in_codes() {
    for gpu in Gpu::each() {
        for format in FORMATS {
            for (light, code) in [(Light::Linear, encode_srgb(0.5) as f32), (Light::Encoded, 0.5)] {
                let mut trail = trail(&gpu, 0.5);
                trail.settings.light = light;
                let expected = Picture::grey(SIZE, if format == Rgba16Float { 0.5 } else { code });
                assert_near(&kept(&gpu, &mut trail, format, FRAME), &expected, CODE * 0.6);
            }
        }
    }
}

#[test]
fn a_trail_is_as_long_at_every_frame_rate() {
    for gpu in Gpu::each() {
        for fps in [10, 30, 60, 140, 240] {
            let mut trail = trail(&gpu, 0.9);
            show(&gpu, &mut trail, &Picture::grey(SIZE, 1.0), Rgba16Float);
            let step = Duration::from_secs(1) / fps;
            let left = hold(&gpu, &mut trail, &Picture::grey(SIZE, 0.0), Rgba16Float, fps / 10, step);
            assert_near(&left, &Picture::grey(SIZE, 0.9f32.powi(6)), 5e-4);
        }
    }
}

#[test]
fn a_slow_trail_at_240_fps_reaches_the_true_colour() {
    for (gpu, format) in Gpu::each().zip([Rgba16Float, Rgba8UnormSrgb]) {
        let mut trail = trail(&gpu, 0.99);
        show(&gpu, &mut trail, &Picture::noise(SIZE, 1), format);
        let truth = Picture::noise(SIZE, 2).rounded(format);
        // 0.99 ^ (60 · 20 s) is 6e-6.
        let result = hold(&gpu, &mut trail, &truth, format, 240 * 20, FRAME / 4);
        assert_near(&result, &truth, if format == Rgba16Float { 5e-4 } else { 0.0 });
    }
}

#[test]
fn a_fade_ends_on_the_very_bits_of_the_frame() {
    let gpu = Gpu::webgpu();
    let mut trail = trail(&gpu, 0.95);
    show(&gpu, &mut trail, &Picture::noise(SIZE, 1), Rgba32Float);
    let truth = Picture::noise(SIZE, 2);
    assert_eq!(hold(&gpu, &mut trail, &truth, Rgba32Float, 500, FRAME), truth);
}

#[test]
fn a_non_finite_sample_is_passed_over() {
    for gpu in Gpu::each() {
        for (blend, alpha) in [(TrailBlend::Mix, TrailAlpha::Keep), (TrailBlend::Lighten, TrailAlpha::Blend)] {
            for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
                let mut trail = trail(&gpu, 0.9);
                (trail.settings.blend, trail.settings.alpha) = (blend, alpha);
                let clean = Picture::grey(SIZE, 0.25);
                let mut spoilt = clean.clone();
                (spoilt.pixels[9], spoilt.pixels[11][1], spoilt.pixels[13][3]) = ([bad; 4], bad, bad);

                show(&gpu, &mut trail, &spoilt, Rgba16Float);
                for picture in [&clean, &spoilt, &clean] {
                    assert_near(&show(&gpu, &mut trail, picture, Rgba16Float), &clean, 2e-4);
                }
            }
        }
    }
}

#[test]
fn a_transparent_background_stays_transparent() {
    for gpu in Gpu::each() {
        let (red, clear) =
            (Picture::from_fn(SIZE, |_, _| [1.0, 0.0, 0.0, 1.0]), Picture::from_fn(SIZE, |_, _| [0.0; 4]));
        let faint_red = [1.0, 0.0, 0.0, 0.75];
        for (alpha, expected) in [(TrailAlpha::Keep, [0.75, 0.0, 0.0, 0.0]), (TrailAlpha::Blend, faint_red)] {
            let mut trail = trail(&gpu, 0.75);
            trail.settings.alpha = alpha;
            assert_eq!(hold(&gpu, &mut trail, &clear, Rgba16Float, 3, FRAME), clear);
            trail.reset();
            show(&gpu, &mut trail, &red, Rgba16Float);
            assert_near(&show(&gpu, &mut trail, &clear, Rgba16Float), &Picture::from_fn(SIZE, |_, _| expected), 1e-3);
        }
    }
}

#[test]
fn the_first_frame_after_any_restart_comes_out_as_it_went_in() {
    for gpu in Gpu::each() {
        let mut trail = trail(&gpu, 0.9);
        let mut seeds = 0..;
        let mut restarts = |trail: &mut Trail, size, format| {
            let picture = Picture::noise(size, seeds.next().unwrap()).rounded(format);
            show(&gpu, trail, &picture, format) == picture
        };
        assert!(restarts(&mut trail, SIZE, Rgba8UnormSrgb), "at first");
        assert!(!restarts(&mut trail, SIZE, Rgba8UnormSrgb));
        assert!(restarts(&mut trail, [5, 7], Rgba8UnormSrgb), "after a resize");
        assert!(restarts(&mut trail, [5, 7], Rgb10a2Unorm), "in a new format");
        trail.reset();
        assert!(restarts(&mut trail, [5, 7], Rgb10a2Unorm), "on request");
        trail.settings.light = Light::Encoded;
        assert!(restarts(&mut trail, [5, 7], Rgb10a2Unorm), "in another light");
        for enabled in [false, true] {
            trail.enabled = enabled;
            assert!(restarts(&mut trail, [5, 7], Rgb10a2Unorm), "off and on");
        }
    }
}

#[test]
fn amount_0_passes_every_code_through_and_frees_the_history() {
    let codes =
        Picture::from_fn([32, 32], |x, y| [0, 1, 2, 3].map(|n| ((y * 32 + x + n * 300) % 1024) as f32 / 1023.0));
    for gpu in Gpu::each() {
        for format in FORMATS {
            let mut trail = trail(&gpu, 0.9);
            show(&gpu, &mut trail, &Picture::noise(codes.size, 1), format);
            assert_eq!(trail.memory(), 32 * 32 * 32);
            trail.settings.amount = Amount::new(0.0).unwrap();
            assert_eq!(show(&gpu, &mut trail, &codes, format), codes.rounded(format), "{format:?}");
            assert_eq!(trail.memory(), 0);
        }
    }
}

#[test]
fn lighten_takes_a_light_at_once_and_lets_it_fade() {
    for gpu in Gpu::each() {
        let mut trail = trail(&gpu, 0.5);
        trail.settings.blend = TrailBlend::Lighten;
        for (frame, expected) in [(0.1, 0.1), (8.0, 8.0), (0.1, 4.0), (3.0, 3.0), (-1.0, 1.5)] {
            let result = show(&gpu, &mut trail, &Picture::grey(SIZE, frame), Rgba16Float);
            assert_near(&result, &Picture::grey(SIZE, expected), 4e-3);
        }
    }
}

#[test]
fn a_radial_zone_follows_its_formula() {
    let expected = Picture::from_fn(SIZE, |x, y| {
        let r = ((x as f32 + 0.5) / 8.0 - 0.25).hypot((y as f32 + 0.5) / 4.0 - 0.3);
        let s = (1.5 * (1.01 - r / 0.6).max(0.0).powi(2)).min(1.0);
        let keep = 0.9f32.min(1.0 - s).powi(2);
        [keep, keep, keep, 1.0]
    });
    let radial = Radial::default().with_centre(0.25, 0.3).and_then(|zone| zone.with_radius(0.6));
    let radial = radial.and_then(|zone| zone.with_strength(1.5)?.with_exponent(2.0)).unwrap();
    for gpu in Gpu::each() {
        let mut trail = trail(&gpu, 0.9);
        trail.sharp = SharpZone::Radial(radial);
        assert_near(&kept(&gpu, &mut trail, Rgba16Float, FRAME * 2), &expected, 1e-3);
    }
}

#[test]
fn a_mask_is_scaled_as_code_values() {
    let mask = Picture::from_fn([2, 1], |x, _| [x as f32; 4]);
    let keep = [0.9, 0.9, 0.875, 0.625, 0.375, 0.125, 0.0, 0.0];
    let expected = Picture::from_fn(SIZE, |x, _| [keep[x as usize], keep[x as usize], keep[x as usize], 1.0]);
    for gpu in Gpu::each() {
        for format in [R8Unorm, Rgba8UnormSrgb, Rgba16Float] {
            let mut trail = trail(&gpu, 0.9);
            trail.sharp = SharpZone::Mask((&gpu.upload(&mask, format)).into());
            assert_near(&kept(&gpu, &mut trail, Rgba16Float, FRAME), &expected, 1e-3);
        }
    }
}

#[test]
fn with_no_time_passing_only_the_wholly_sharp_part_changes() {
    let mask = Picture::from_fn(SIZE, |x, _| [x as f32 / 7.0; 4]);
    let expected = Picture::from_fn(SIZE, |x, _| if x == 7 { [0.0, 0.0, 0.0, 1.0] } else { [1.0; 4] });
    for gpu in Gpu::each() {
        let mut trail = trail(&gpu, 0.9);
        trail.sharp = SharpZone::Mask((&gpu.upload(&mask, Rgba8UnormSrgb)).into());
        assert_eq!(kept(&gpu, &mut trail, Rgba16Float, Duration::ZERO), expected);
    }
}

#[test]
fn noise_at_uneven_times_follows_the_recurrence() {
    for gpu in Gpu::each() {
        let mut trail = trail(&gpu, 0.8);
        let mut history = vec![0.0; 8 * 4 * 4];
        for seed in 0..40 {
            let (frame, millis) = (Picture::noise(SIZE, seed).rounded(Bgra8UnormSrgb), seed * 7 % 45);
            let keep = if seed == 0 { 0.0 } else { 0.8f64.powf(0.06 * f64::from(millis)) };
            let mut expected = frame.clone();
            for (n, sample) in expected.pixels.as_flattened_mut().iter_mut().enumerate().filter(|(n, _)| n % 4 < 3) {
                history[n] = keep * history[n] + (1.0 - keep) * decode_srgb((*sample).into());
                *sample = encode_srgb(history[n]) as f32;
            }
            let result = hold(&gpu, &mut trail, &frame, Bgra8UnormSrgb, 1, Duration::from_millis(millis.into()));
            assert_near(&result, &expected, CODE);
        }
    }
}
