//! Every format on every instruction set, against the formulas in f64. It is a program of its own, because the
//! instruction set is chosen for a whole process.

mod common;

use common::*;
use proptest::prelude::*;
use slowshutter::*;

proptest! {
    #![proptest_config(config(160))]

    #[test]
    fn each_instruction_set_is_within_one_code_and_keeps_a_still_scene(
        format in prop::sample::select(formats()),
        size in prop_oneof![4 => (1..40usize, 1..6usize), 1 => Just((1043, 1)), 1 => Just((3, 37))],
        light in prop::sample::select(vec![Light::Linear, Light::Encoded]),
        seed: u64,
    ) {
        let mut random = Random(seed);
        let frames: Vec<_> = (0..3).map(|_| noise(size, format, &mut random)).collect();
        let blurred = weighted_mean(&frames, light, 1, |n, _| [0.25, 0.5, 0.25][n]);
        let trailed = weighted_mean(&frames, light, 2, |n, _| [0.64, 0.16, 0.2][n]);
        let blur = || Blur::new(BlurSettings { light, ..shutter(Some("20"), "240") });
        let trail = |blend| {
            Trail::new(TrailSettings { amount: Amount::new(0.8).unwrap(), blend, alpha: TrailAlpha::Blend, light })
        };
        // Opposite signs can cancel to a light so faint that a steep curve magnifies an f32's last bit.
        let near = |result: &FrameBuf, truth: &FrameBuf| {
            let errors: Vec<_> = samples(&result.view()).iter().zip(samples(&truth.view())).map(|(a, b)| (a - b).abs()).collect();
            let wrong = errors.iter().filter(|error| **error > tolerance(format)).count();
            wrong <= if matches!(format.layout, Layout::Yuv(_)) { errors.len().div_ceil(200) } else { 0 }
        };
        let still = vec![frames[0].clone(); 3];
        for name in simd::available() {
            prop_assert!(simd::choose(name));
            prop_assert!(near(&run_blur(blur(), &frames, "60")[0], &blurred), "blur on {name}");
            prop_assert!(near(&run_trail(&mut trail(TrailBlend::Mix), &frames, "60"), &trailed), "trail on {name}");
            prop_assert!(run_blur(blur(), &still, "60")[0] == still[0], "still blur on {name}");
            for blend in [TrailBlend::Mix, TrailBlend::Lighten] {
                prop_assert!(run_trail(&mut trail(blend), &still, "60") == still[0], "still {blend} on {name}");
            }
        }
    }
}
