//! The arithmetic of real-time velocity blur.

use std::time::Duration;

use slowshutter_model::{Curve, Nearest, Pace, Shutter};

/// The milliseconds for which each frame's shutter is open.
fn open<const N: usize>(shutter: &str, frames: [u64; N]) -> [f64; N] {
    let (mut pace, shutter): (_, Shutter) = (Pace::default(), shutter.parse().unwrap());
    frames.map(|millis| (pace.exposed(shutter, Duration::from_millis(millis)) * millis as f64 * 1e3).round() / 1e3)
}

#[test]
fn a_slow_frame_is_exposed_as_a_usual_one() {
    assert_eq!(open("180", [16, 16, 400, 16, 0, 16]), [8.0, 8.0, 10.0, 8.0, 0.0, 8.0]);
    assert_eq!(open("360", [200, 200]), [50.0, 50.0]);
}

#[test]
fn a_new_rate_is_soon_taken_up() {
    assert_eq!(open("360", [16, 1, 16, 16, 16, 16]), [16.0, 1.0, 10.0, 12.5, 15.625, 16.0]);
}

#[test]
fn a_shutter_time_is_the_same_at_any_rate() {
    assert_eq!(open("10ms", [4, 16, 400]), [10.0; 3]);
}

#[test]
fn a_moment_inverts_the_curve() {
    let late: Curve = "0,1,0,0".parse().unwrap();
    for (curve, share, moment) in [
        (Curve::Box, 0.3, 0.3),
        (Curve::Triangle, 0.125, 0.25),
        (Curve::RearCurtain, 0.25, 0.5),
        (Curve::RearCurtain, 0.75, 1.0),
        (late.clone(), 0.0, 0.25),
        (late, 1.0, 0.5),
    ] {
        assert!((curve.moment_at(share) - moment).abs() < 1e-6, "{curve} at {share}");
    }
}

#[test]
fn strengths_and_lengths_are_clamped() {
    let mut nearest = Nearest(drop);
    assert_eq!([-1.0, 99.0, f32::NAN].map(|factor| nearest.strength(factor).get()), [0.0, 16.0, 1.0]);
    assert_eq!([0.5, 2.0].map(|share| nearest.streak_length(share).get()), [0.5, 1.0]);
}
