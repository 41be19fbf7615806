//! Settings made from any number.

use slowshutter_model::{Curve, FrameRate, Nearest, Radial, Shutter};

#[test]
fn a_valid_value_is_kept_in_silence() {
    let mut nearest = Nearest(|error| panic!("{error}"));
    assert_eq!(nearest.amount(0.9999).get(), 0.9999);
    assert_eq!(nearest.radial([0.5, 0.4], 1.0, 0.9, 5.0), Radial::default());
    assert_eq!(nearest.shutter_time(0.25), "1/4s".parse().unwrap());
    assert_eq!(nearest.frame_rate(29.97f32.into()), FrameRate::new(30000, 1001).unwrap());
}

#[test]
fn a_bad_value_is_clamped_and_reported() {
    let mut reports = 0;
    let mut nearest = Nearest(|_| reports += 1);
    assert_eq!([-1.0, 7.0, f64::NAN].map(|amount| nearest.amount(amount).get()), [0.0, 0.999, 0.9]);
    let zone = nearest.radial([f32::NAN, 0.0], -1.0, -1.0, f32::INFINITY);
    assert_eq!((zone.centre(), zone.radius(), zone.strength(), zone.exponent()), ([0.5, 0.4], 1e-6, 0.0, 1000.0));
    assert_eq!(nearest.shutter_angle(-90.0), "0".parse().unwrap());
    assert_eq!([-1.0, f64::NAN].map(|time| nearest.shutter_time(time)), ["0s".parse().unwrap(), Shutter::default()]);
    assert_eq!((nearest.curve(&[]), nearest.sub_frames(0).get()), (Curve::Box, 1));
    assert_eq!(nearest.frame_rate(0.0).as_f64(), 0.001);
    assert_eq!(reports, 13);
}
