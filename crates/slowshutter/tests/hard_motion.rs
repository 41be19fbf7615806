//! Motion that is hard to follow, and things that must stay where they are, against their true blur.

mod common;

use common::scenes::*;
use common::*;
use slowshutter::*;

const WHOLE: [usize; 4] = [0, 0, SIZE.0, SIZE.1];

/// The error of frame 3 at 360° within a rectangle, as a share of the error of no blur.
fn error_left(scene: impl Scene, part: [usize; 4]) -> f64 {
    let (clip, truth) = (scene.clip(7), scene.exposed(3.0, 1.0));
    error_in(&run_blur(Blur::new(flow(None, "360")), &clip, "30")[3], &truth, part) / error_in(&clip[3], &truth, part)
}

fn cover(distance: f64) -> f64 {
    (0.5 - distance).clamp(0.0, 1.0)
}

/// Over still ground.
fn thing(light: f64, outline: impl Fn(f64, f64, f64) -> f64) -> impl Scene {
    move |x: f64, y: f64, t: f64| {
        let ground = 0.1 + 0.3 * texture(x, y, 0);
        ground + (light - ground) * cover(outline(x, y, t))
    }
}

#[test]
fn a_whip_pan_is_one_streak_out_to_the_sides() {
    for speed in [40.0, 64.0] {
        let left = error_left(|x: f64, y: f64, t: f64| texture(x - speed * t, y, 0), WHOLE);
        assert!(left < 0.1, "{speed}: {left}");
    }
}

#[test]
fn a_ball_that_moves_three_times_its_size_streaks() {
    let left = error_left(thing(1.0, |x, y, t| (x - 96.0 - 27.0 * (t - 3.0)).hypot(y - 64.0) - 4.5), WHOLE);
    assert!(left < 0.35, "{left}");
}

#[test]
fn a_thin_turning_rod_streaks() {
    let rod = |x: f64, y: f64, t: f64| {
        let (sin, cos) = (0.25 * (t - 3.0)).sin_cos();
        let (along, across) = ((x - 96.0) * sin + (y - 8.0) * cos, (x - 96.0) * cos - (y - 8.0) * sin);
        across.hypot(along - along.clamp(20.0, 110.0)) - 2.5
    };
    let left = error_left(thing(0.9, rod), WHOLE);
    assert!(left < 0.4, "{left}");
}

#[test]
fn still_ground_beside_a_fast_mover_stays_sharp() {
    let disc = |x: f64, y: f64, t: f64| (x - 96.0 - 20.0 * (t - 3.0)).hypot(y - 64.0) - 24.0;
    let scene =
        |x: f64, y: f64, t: f64| if disc(x, y, t) < 0.0 { 0.3 + texture(x - 20.0 * t, y, 1) } else { texture(x, y, 0) };
    let (clip, beside) = (scene.clip(7), [[40, 20, 54, 108], [138, 20, 152, 108], [60, 20, 132, 32]]);
    let result = &run_blur(Blur::new(flow(None, "360")), &clip, "30")[3];
    let errors = beside.map(|part| error_in(result, &clip[3], part));
    assert!(errors.iter().all(|error| *error < 1.5), "{errors:?}");
}

#[test]
fn a_crosshair_of_one_pixel_and_little_contrast_never_blinks() {
    let is_cross = |x: f64, y: f64| (x == 96.0 || y == 64.0) && (x - 96.0).abs().max((y - 64.0).abs()) < 12.0;
    let clip = (|x: f64, y: f64, t: f64| if is_cross(x, y) { 0.3 } else { texture(x - 17.0 * t, y, 0) }).clip(14);
    for (n, result) in run_blur(Blur::new(flow(None, "180")), &clip, "30").iter().enumerate() {
        let error = error_in(result, &clip[n], [96, 53, 97, 76]);
        assert!(error < 4.0, "frame {n}: {error}");
    }
}

#[test]
fn a_subtitle_changes_between_two_frames() {
    let is_letter = |x: f64, y: f64, seed| {
        (90.0..106.0).contains(&y)
            && (30.0..160.0).contains(&x)
            && texture((x / 3.0).floor() * 7.0, (y / 4.0).floor() * 9.0, seed) > 0.22
    };
    let scene = |x: f64, y: f64, t: f64| {
        if is_letter(x, y, 5 + u64::from(t > 3.5)) { 1.5 } else { 0.3 * texture(x - 14.0 * t, y, 0) }
    };
    let results = run_blur(Blur::new(flow(None, "180")), &scene.clip(8), "30");
    let errors = [3, 4].map(|n| error_in(&results[n], &scene.exposed(n as f64, 0.5), [24, 86, 166, 110]));
    assert!(errors.iter().all(|error| *error < 8.0), "{errors:?}");
}

#[test]
fn a_flash_stays_in_its_frame_and_its_neighbours_keep_their_blur() {
    let scene = |x: f64, y: f64, t: f64| if (t - 3.0).abs() < 0.5 { 0.25 + 8.0 * pan(x, y, t) } else { pan(x, y, t) };
    let results = run_blur(Blur::new(flow(None, "180")), &scene.clip(7), "30");
    [2, 4].into_iter().for_each(|n| assert_close(&results[n], &pan.exposed(n as f64, 0.5), 1.2));
}

#[test]
fn a_pattern_that_repeats_takes_the_shortest_way() {
    let fence = |x: f64, y: f64, t: f64| texture((x - 11.0 * t).rem_euclid(64.0), y, 0);
    let [right, down] =
        Flow::between(&fence.frame(0.0).view(), &fence.frame(1.0).view(), Quality::Default).unwrap().at(96.0, 64.0);
    assert!((right - 11.0).hypot(down) < 0.3, "{right}, {down}");
}

#[test]
fn a_quick_fade_is_smooth_in_slow_motion() {
    let clip = (|x: f64, y: f64, t: f64| (0.2 + pan(x, y, t)) * (1.0 - t / 6.0).powi(2)).clip(6);
    let results = run_blur(Blur::new(BlurSettings { cuts: Cuts::Ignore, ..flow(Some("120"), "0") }), &clip, "30");
    let levels: Vec<f64> =
        results.iter().map(|frame| samples(&frame.view()).iter().map(|light| light.sqrt()).sum()).collect();
    let mean_step = (levels[4] - levels[18]) / 14.0;
    assert!(levels[4..19].windows(2).all(|pair| ((pair[0] - pair[1]) / mean_step - 1.0).abs() < 0.5), "{levels:?}");
}

#[test]
fn slow_motion_starts_and_ends_on_the_real_pictures() {
    let clip = thing(1.0, |x, y, t| (x - 40.0 - 27.0 * t).hypot(y - 64.0) - 6.0).clip(4);
    let results = run_blur(Blur::new(flow(Some("120"), "0")), &clip, "30");
    let errors = [error_in(&results[0], &clip[0], WHOLE), error_in(&results[15], &clip[3], WHOLE)];
    assert!(errors.iter().all(|error| *error < 0.3), "{errors:?}");
}
