//! Blur along optical flow, on drawn scenes whose true blur is known.

mod common;

use common::scenes::*;
use common::*;
use slowshutter::*;

#[test]
fn flow_finds_a_turning_picture_to_a_fraction_of_a_pixel() {
    let turned = |x: f64, y: f64, t: f64| texture(x - t * (14.0 + 0.04 * (y - 64.0)), y + t * 0.04 * (x - 96.0), 0);
    for quality in [Quality::Fast, Quality::Default, Quality::High] {
        let flow = Flow::between(&turned.frame(1.0).view(), &turned.frame(0.0).view(), quality).unwrap();
        for (x, y) in [(50.0, 30.0), (96.0, 64.0), (160.0, 100.0)] {
            let [right, down] = flow.at(x + 0.5, y + 0.5);
            assert!(
                (right + 14.0 + 0.04 * (y - 64.0)).hypot(down - 0.04 * (x - 96.0)) < 0.3,
                "{quality}: {right}, {down}"
            );
        }
    }
    assert!(Flow::between(&turned.frame(0.0).view(), &flat(GREY, &[0.0]).view(), Quality::Fast).is_err());
}

#[test]
fn every_frame_of_a_pan_is_a_streak_at_any_angle_and_rate() {
    let clip = pan.clip(4);
    assert!(error_in(&clip[1], &pan.exposed(1.0, 0.5), [0, 0, 192, 128]) > 3.0);
    for (n, result) in run_blur(Blur::new(flow(None, "180")), &clip, "30").iter().enumerate() {
        assert_close(result, &pan.exposed(n as f64, 0.5), 1.0);
    }
    assert_close(&run_blur(Blur::new(flow(None, "720")), &clip, "30")[1], &pan.exposed(1.0, 2.0), 0.8);
    assert_close(&run_blur(Blur::new(flow(Some("75"), "360")), &clip, "30")[4], &pan.exposed(1.3, 0.4), 1.0);
}

#[test]
fn a_shutter_over_many_frames_is_one_streak() {
    let slow = |x: f64, y: f64, t: f64| texture(x - 1.5 * t, y, 0);
    let result = run_blur(Blur::new(flow(Some("5"), "360")), &slow.clip(40), "100");
    assert_close(&result[1], &slow.exposed(29.5, 20.0), 0.8);
}

#[test]
fn a_rear_curtain_ends_sharp() {
    let result =
        run_blur(Blur::new(BlurSettings { curve: Curve::RearCurtain, ..flow(None, "180") }), &pan.clip(3), "30");
    assert_close(
        &result[1],
        &weighted_mean(&[pan.exposed(1.0, 0.5), pan.frame(1.25)], Light::Encoded, 0, |_, _| 0.5),
        1.5,
    );
}

#[test]
fn a_moving_thing_blurs_and_the_still_scene_behind_stays_exact() {
    let scene = |x: f64, y: f64, t: f64| {
        if (x - 50.0 - 8.0 * t).hypot(y - 64.0) < 24.0 { texture(x - 8.0 * t, y, 1) + 0.3 } else { texture(x, y, 0) }
    };
    let (clip, truth) = (scene.clip(5), scene.exposed(2.0, 1.0));
    let result = &run_blur(Blur::new(flow(None, "360")), &clip, "30")[2];
    assert!(error_in(result, &truth, [30, 30, 100, 100]) < error_in(&clip[2], &truth, [30, 30, 100, 100]) / 3.0);
    assert!(error_in(result, &clip[2], [130, 0, 192, 128]) < 1e-3);
}

#[test]
fn a_bright_thing_that_moves_slowly_gets_no_dark_outline() {
    let lamp = |x: f64, y: f64, t: f64| 0.03 + (14.0 - (x - 90.0 - 2.0 * t).hypot(y - 60.0 - 0.6 * t)).clamp(0.0, 1.0);
    let result = &run_blur(Blur::new(flow(None, "180")), &lamp.clip(3), "30")[1];
    assert!(*result != lamp.frame(1.0) && samples(&result.view()).iter().all(|light| *light > 0.029));
}

#[test]
fn a_crosshair_stays_sharp_and_is_not_smeared_into_the_scene() {
    let is_cross =
        |x: f64, y: f64| (x - 96.5).abs().min((y - 64.5).abs()) < 1.0 && (x - 96.5).abs().max((y - 64.5).abs()) < 12.0;
    let scene = |x: f64, y: f64, t: f64| if is_cross(x, y) { 1.0 } else { pan(x, y, t) };
    let (result, truth) = (&run_blur(Blur::new(flow(None, "360")), &scene.clip(5), "30")[2], scene.exposed(2.0, 1.0));
    let errors = [[96, 54, 98, 75], [86, 64, 107, 66], [76, 44, 116, 84]].map(|part| error_in(result, &truth, part));
    assert!(errors[0] < 0.5 && errors[1] < 0.5 && errors[2] < 4.0, "{errors:?}");
}

#[test]
fn a_panel_is_not_torn_by_a_dissolve_under_it() {
    let scene = |x: f64, y: f64, t: f64| {
        let is_panel = (8.0..70.0).contains(&x) && (20.0..110.0).contains(&y);
        let next = if x < 130.0 { 0.1 * texture(x, y, 3) } else { 0.6 };
        (0.6 * (1.0 - t / 2.0) + next * t / 2.0) * if is_panel { 0.01 } else { 1.0 }
    };
    let result =
        &run_blur(Blur::new(BlurSettings { cuts: Cuts::Ignore, ..flow(None, "180") }), &scene.clip(3), "30")[1];
    // Holding a frame through half of the shutter, in place of fading it, costs about four codes in the scene.
    let errors = [[10, 22, 68, 108], [72, 22, 120, 108]].map(|part| error_in(result, &scene.exposed(1.0, 0.5), part));
    assert!(errors[0] < 1.0 && errors[1] < 5.0, "{errors:?}");
}

#[test]
fn repeated_frames_blur_evenly() {
    let slow = |x: f64, y: f64, t: f64| texture(x - 6.0 * t, y, 0);
    // Animation on twos, and a game at 48 fps in a recording at 60, with a trace of noise as if it were compressed.
    for (shown, codes) in [(0.5, 1.0), (0.8, 2.0)] {
        let mut random = Random(1);
        let instant = |n: usize| (n as f64 * shown + 1e-9).floor();
        let clip: Vec<_> = (0..18)
            .map(|n| frame(SIZE, GREY, |_, x, y| slow(x as f64, y as f64, instant(n)) * (1.0 + 0.004 * random.next())))
            .collect();
        let results = run_blur(Blur::new(flow(None, "360")), &clip, "60");
        // A picture's instant is that of the first frame that shows it.
        let firsts: Vec<_> =
            (1..=10).filter(|n| instant(*n) > instant(n - 1)).map(|n| n as f64 * shown - instant(n)).collect();
        let lag = firsts.iter().sum::<f64>() / firsts.len() as f64;
        for (n, result) in results.iter().enumerate().take(12).skip(6) {
            assert_close(result, &slow.exposed(n as f64 * shown - lag, shown), codes);
        }
    }
}

#[test]
fn a_hold_stays_as_long_and_where_it_was() {
    // The aim is held for ten frames, flicks in three, and is held again.
    let aim = |x: f64, y: f64, t: f64| texture(x - 12.0 * (t.clamp(9.0, 12.0) - 9.0), y, 0);
    let clip = aim.clip(24);
    let results = run_blur(Blur::new(flow(None, "180")), &clip, "60");
    assert!(results[..9] == clip[..9] && results[13..] == clip[13..]);
    (9..13).for_each(|n| assert_close(&results[n], &aim.exposed(n as f64, 0.5), 1.5));
}

#[test]
fn kept_repeats_are_holds() {
    let clip = (|x: f64, y: f64, t: f64| texture(x - 6.0 * (t / 3.0).floor(), y, 0)).clip(15);
    let middle = |repeats| run_blur(Blur::new(BlurSettings { repeats, ..flow(None, "180") }), &clip, "60").remove(7);
    assert!(middle(Repeats::Keep) == clip[7] && middle(Repeats::Detect) != clip[7]);
}

#[test]
fn a_shut_shutter_rebuilds_its_instant() {
    let results = run_blur(Blur::new(flow(Some("120"), "0")), &pan.clip(4), "30");
    (4..12).for_each(|n| assert_close(&results[n], &pan.frame((n as f64 + 0.5) / 4.0 - 0.5), 1.5));
}

#[test]
fn a_speed_ramp_has_the_blur_of_its_speed() {
    let settings = BlurSettings { speed: "2@0.1s,0.5@0.3s".parse().unwrap(), ..flow(None, "360") };
    let (map, slow) = (TimeMap::new(&settings.speed), |x: f64, y: f64, t: f64| texture(x - 5.0 * t, y, 0));
    for (n, result) in (0..).zip(run_blur(Blur::new(settings), &slow.clip(12), "30")).take(10).skip(1) {
        let instant = |step: i64| 30.0 * map.source(rate("720").span(24 * n + step).middle()).as_secs_f64() - 0.5;
        let instants: Vec<_> = (0..24).map(instant).collect();
        let truth =
            frame(SIZE, GREY, |_, x, y| instants.iter().map(|t| slow(x as f64, y as f64, *t)).sum::<f64>() / 24.0);
        assert_close(&result, &truth, 1.2);
    }
}

#[test]
fn a_change_of_colour_alone_is_not_a_repeat() {
    let tinted = |cr: f64| frame(SIZE, Format::video(Chroma::Quarter, 8), |plane, _, _| [120.0, 128.0, cr][plane]);
    let clip = [128.0, 128.0, 170.0, 170.0, 128.0].map(tinted);
    assert_eq!(run_blur(Blur::new(BlurSettings { motion: Motion::Auto, ..flow(None, "180") }), &clip, "60"), clip);
}

#[test]
fn nothing_is_rebuilt_across_a_pause() {
    let clip: Vec<_> = (0..14)
        .map(|n| {
            pan.frame(if n < 2 {
                f64::from(n)
            } else if n < 12 {
                2.0
            } else {
                f64::from(n - 9)
            })
        })
        .collect();
    assert_eq!(run_blur(Blur::new(flow(None, "360")), &clip, "30")[3..11], clip[3..11]);
    assert_eq!(run_blur(Blur::new(flow(None, "360")), &clip[..3], "3"), clip[..3]);
}

#[test]
fn motion_under_a_pixel_is_left_alone_unless_flow_is_asked_for() {
    let clip = (|x: f64, y: f64, t: f64| texture(x - 0.6 * t, y, 0)).clip(3);
    assert_eq!(run_blur(Blur::new(flow(None, "360")), &clip, "30"), clip);
    assert_ne!(run_blur(Blur::new(BlurSettings { motion: Motion::Flow, ..flow(None, "360") }), &clip, "30"), clip);
}

fn cuts(clip: &[FrameBuf]) -> Vec<usize> {
    let mut cuts = SceneCuts::default();
    clip.iter().for_each(|frame| cuts.push(&frame.view()));
    cuts.finish();
    (0..clip.len()).filter(|_| cuts.pop().unwrap()).collect()
}

#[test]
fn no_light_crosses_a_cut() {
    let after = |x: f64, y: f64, t: f64| texture(x + 5.0 * t, y, 7);
    let clip = (|x: f64, y: f64, t: f64| if t < 3.5 { pan(x, y, t) } else { after(x, y, t) }).clip(8);
    assert_eq!(cuts(&clip), [4]);
    let results = run_blur(Blur::new(flow(None, "720")), &clip, "30");
    assert_close(&results[3], &pan.exposed(2.75, 1.5), 1.0);
    assert_close(&results[4], &after.exposed(4.25, 1.5), 1.0);
}

#[test]
fn a_flash_or_a_fast_pan_is_not_a_cut() {
    let flash = |x: f64, y: f64, t: f64| if (3.0..6.0).contains(&t) { 50.0 } else { pan(x, y, t / 3.0) };
    let lights_on = |x: f64, y: f64, t: f64| pan(x, y, t) * if t < 4.0 { 0.5 } else { 3.0 };
    let jerk = |x: f64, y: f64, t: f64| texture(x + if t < 4.0 { 0.0 } else { 60.0 }, y, 0);
    let whip = |x: f64, y: f64, t: f64| texture(x + 150.0 * t.clamp(3.0, 7.0), y, 0);
    assert_eq!(
        [flash.clip(10), lights_on.clip(10), jerk.clip(10), whip.clip(10)].map(|clip| cuts(&clip).len()),
        [0; 4]
    );
}

#[test]
fn a_subject_is_followed_and_kept_sharp() {
    let scene = |x: f64, y: f64, t: f64| {
        if (x - 40.0 - 6.0 * t).hypot(y - 64.0) < 18.0 {
            texture(x - 6.0 * t, y, 1) + 0.3
        } else {
            texture(x, y + 5.0 * t, 0)
        }
    };
    let (clip, start) = (scene.clip(18), Point::new(40.5 / 192.0, 0.5).unwrap());
    let mut subject = Subject::new(start);
    let [x, y] = clip.iter().map(|frame| subject.follow(&frame.view())).reduce(|_, last| last).unwrap().get();
    assert!((x * 192.0 - 142.5).hypot(y * 128.0 - 64.0) < 2.0, "{x}, {y}");
    let blurred = run_blur(Blur::new(flow(None, "360")).with_sharp(SharpZone::Subject(start)), &clip, "30").remove(17);
    for result in [blurred, run_trail(&mut Trail::default().with_sharp(SharpZone::Subject(start)), &clip, "30")] {
        assert!(
            error_in(&result, &clip[17], [134, 56, 150, 72]) < 0.01
                && error_in(&result, &clip[17], [20, 20, 70, 100]) > 3.0
        );
    }
}

#[test]
fn deep_and_transparent_formats_get_the_same_streak() {
    let rgba = |t: f64| {
        frame(SIZE, Format::RGBA_FLOAT, |_, x, y| {
            pan((x / 4) as f64, y as f64, t).min(1.0) * [0.5, 0.3, 0.2, 1.0][x % 4]
        })
    };
    let converted = |frame: &FrameBuf, format: Format| {
        let mut target = FrameBuf::zeroed(SIZE.0, SIZE.1, format).unwrap();
        convert(&frame.view(), &mut target.view_mut()).unwrap();
        target
    };
    let truth = weighted_mean(
        &(0..12).map(|n| rgba(0.5 + (f64::from(n) + 0.5) / 12.0)).collect::<Vec<_>>(),
        Light::Encoded,
        0,
        |_, _| 1.0 / 12.0,
    );
    for format in [Format::RGBA16, Format { transfer: Transfer::Pq, ..Format::video(Chroma::Half, 10) }] {
        let clip: Vec<_> = (0..3).map(|n| converted(&rgba(n.into()), format)).collect();
        assert_close(
            &converted(&run_blur(Blur::new(flow(None, "360")), &clip, "30")[1], GREY),
            &converted(&truth, GREY),
            1.0,
        );
    }
}

#[test]
fn odd_clips_give_a_sane_picture() {
    let mut random = Random(5);
    for size in [(1, 1), (2, 70), (33, 3), (67, 35), (1031, 259), (2051, 517)] {
        let clip: Vec<_> = (0..2).map(|_| frame(size, GREY, |_, _, _| 0.4 + 0.2 * random.next())).collect();
        for quality in [Quality::Fast, Quality::Default] {
            let settings = BlurSettings { motion: Motion::Flow, cuts: Cuts::Ignore, quality, ..flow(None, "360") };
            let results = run_blur(Blur::new(settings), &clip, "30");
            assert!(
                results.iter().flat_map(|frame| samples(&frame.view())).all(|light| (0.3..0.7).contains(&light)),
                "{size:?}"
            );
        }
    }
    for clip in [pan.clip(1), vec![flat(GREY, &[0.25]); 3]] {
        assert_eq!(run_blur(Blur::new(flow(None, "720")), &clip, "30"), clip);
    }
    let holed = |x: f64, y: f64, t: f64| if (x, y, t) == (90.0, 60.0, 1.0) { f64::NAN } else { pan(x, y, t) };
    assert_close(&run_blur(Blur::new(flow(None, "360")), &holed.clip(3), "30")[1], &pan.exposed(1.0, 1.0), 1.0);
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let clip = (|x: f64, y: f64, t: f64| if y < 60.0 { pan(x, y, t) } else { texture(x + 7.0 * t, y, 2) }).clip(14);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| run_blur(Blur::new(flow(None, "360")), &clip, "30"))
    };
    assert_eq!(on(1), on(5));
}
