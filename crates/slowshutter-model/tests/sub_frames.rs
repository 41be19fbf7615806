//! Sub-frame plans.

use proptest::prelude::*;
use slowshutter_model::{Curve, FrameRate, RunningMean, Shutter, SubFrame, SubFrames};

fn plan(count: u32, shutter: &str, curve: &str) -> Vec<SubFrame> {
    let shown = FrameRate::new(1, 1).unwrap().span(2);
    let (shutter, curve): (Shutter, Curve) = (shutter.parse().unwrap(), curve.parse().unwrap());
    SubFrames::new(count).unwrap().plan(shutter, &curve, shown).collect()
}

#[test]
fn sub_frames_sit_in_the_middle_of_equal_parts_of_the_shutter() {
    let draws = plan(4, "180", "triangle").into_iter().map(|draw| (draw.time.as_secs_f64(), draw.weight));
    assert_eq!(draws.collect::<Vec<_>>(), [(2.3125, 0.125), (2.4375, 0.375), (2.5625, 0.375), (2.6875, 0.125)]);
}

#[test]
fn one_sub_frame_is_the_plain_picture() {
    let draws = plan(1, "360", "rear-curtain");
    assert_eq!((draws[0].time.as_secs_f64(), draws[0].weight, draws[0].offset), (2.5, 1.0, [0.0, 0.0]));
}

#[test]
fn a_flash_is_drawn_several_times_as_the_shutter_closes() {
    let flashes: Vec<_> = plan(16, "360", "rear-curtain").into_iter().filter(|d| d.time.as_secs_f64() == 3.0).collect();
    assert_eq!(flashes.iter().map(|draw| draw.weight).collect::<Vec<_>>(), [0.125; 4]);
}

#[test]
fn offsets_cover_the_pixel_evenly() {
    let mut cells = [0; 16];
    for SubFrame { offset: [x, y], .. } in plan(256, "180", "box") {
        cells[((y + 0.5) * 4.0) as usize * 4 + ((x + 0.5) * 4.0) as usize] += 1;
    }
    // Random points would stray by 4 in a typical cell.
    assert!(cells.iter().all(|count| (13..=19).contains(count)), "{cells:?}");
}

#[test]
fn a_running_mean_refuses_bad_weights_and_goes_on() {
    let mut mean = RunningMean::default();
    assert_eq!([0.0, 1.0, 3.0].map(|weight| mean.add(weight).unwrap()), [0.0, 0.0, 0.25]);
    assert!([-1.0, f64::NAN, f64::INFINITY].iter().all(|weight| mean.add(*weight).is_err()));
    assert_eq!(mean.add(4.0), Ok(0.5));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn weights_sum_to_one_and_offsets_cancel(
        count in 1..200u32,
        curve in prop::sample::select(&["box", "triangle", "gaussian", "rear-curtain", "0,1,5"][..]),
    ) {
        let draws = plan(count, "270", curve);
        prop_assert_eq!(draws.len(), count as usize);
        prop_assert!(draws.is_sorted_by_key(|draw| draw.time));
        prop_assert!((draws.iter().map(|draw| draw.weight).sum::<f64>() - 1.0).abs() < 1e-12);
        for axis in 0..2 {
            prop_assert!(draws.iter().map(|draw| draw.offset[axis]).sum::<f32>().abs() < 1e-4);
        }
    }
}
