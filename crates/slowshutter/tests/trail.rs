//! Trails against closed forms.

mod common;

use std::iter::{once, repeat_n};

use common::*;
use slowshutter::*;

fn trail(amount: f64, light: Light) -> Trail {
    Trail::new(TrailSettings { amount: Amount::new(amount).unwrap(), light, ..Default::default() })
}

fn first_pixel(frame: &FrameBuf) -> Vec<f64> {
    samples(&frame.view())[..4].to_vec()
}

#[test]
fn the_classic_trail_is_a_lerp_that_keeps_alpha() {
    let frames = [flat(Format::RGBA8, &[200.0, 100.0, 0.0, 255.0]), flat(Format::RGBA8, &[0.0, 0.0, 40.0, 7.0])];
    assert_eq!(first_pixel(&run_trail(&mut trail(0.5, Light::Encoded), &frames, "60")), [100.0, 50.0, 20.0, 7.0]);
}

#[test]
fn the_look_is_the_same_at_any_rate() {
    let (white, black) = (flat(Format::RGB8, &[255.0]), flat(Format::RGB8, &[0.0]));
    for fps in [30, 60, 240] {
        let result =
            run_trail(&mut trail(0.9, Light::Linear), once(&white).chain(repeat_n(&black, fps / 10)), &fps.to_string());
        assert_eq!(first_pixel(&result)[0], (255.0 * from_light(Format::RGB8, 0.9f64.powi(6))).round());
    }
}

#[test]
fn a_slow_trail_reaches_the_true_colour_exactly() {
    for format in [Format::RGBA16, Format::RGBA_FLOAT] {
        let [from, to] = [0.1, 0.9].map(|level| flat(format, &[level * peak(format)]));
        let result = run_trail(&mut trail(0.99, Light::Linear), once(&from).chain(repeat_n(&to, 8000)), "240");
        assert_eq!(first_pixel(&result), first_pixel(&to));
    }
}

#[test]
fn nan_and_infinity_never_stay() {
    let [bad, good] =
        [[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1.0], [0.5, 2.0, 0.0, 1.0]].map(|p| flat(Format::RGBA_FLOAT, &p));
    for blend in [TrailBlend::Mix, TrailBlend::Lighten] {
        for frames in [vec![&bad, &good], vec![&good, &bad, &good]] {
            assert_eq!(run_trail(&mut Trail::new(TrailSettings { blend, ..Default::default() }), frames, "60"), good);
        }
    }
}

#[test]
fn lighten_keeps_the_brighter_of_frame_and_fading_history() {
    let frames = [[1.0, 0.1, 0.0, 1.0], [0.0, 0.3, 0.0, 1.0]].map(|pixel| flat(Format::RGBA_FLOAT, &pixel));
    let mut trail = trail(0.5, Light::Linear);
    trail.settings_mut().blend = TrailBlend::Lighten;
    assert_eq!(run_trail(&mut trail, &frames, "60"), flat(Format::RGBA_FLOAT, &[0.5, 0.3, 0.0, 1.0]));
}

#[test]
fn blended_alpha_fades_without_darkening() {
    let frames = [[255.0, 128.0, 0.0, 200.0], [0.0; 4]].map(|pixel| flat(Format::RGBA8, &pixel));
    let mut trail = trail(0.5, Light::Linear);
    trail.settings_mut().alpha = TrailAlpha::Blend;
    assert_eq!(first_pixel(&run_trail(&mut trail, &frames, "60")), [255.0, 128.0, 0.0, 100.0]);
}

#[test]
fn the_radial_zone_follows_its_formula_at_any_rate() {
    let (size, mut random) = ((1042, 9), Random(1));
    let frames = [(); 2].map(|()| noise(size, Format::RGB8, &mut random));
    let keep = |at: usize| {
        let r = (((at % 1042) as f64 + 0.5) / 1042.0 - 0.5).hypot(((at / 1042) as f64 + 0.5) / 9.0 - 0.4);
        (1.0 - 0.9 * (1.01 - r).powi(5)).min(0.9).powf(60.0 / 144.0)
    };
    let truth = weighted_mean(&frames, Light::Linear, 1, |n, at| if n == 0 { keep(at) } else { 1.0 - keep(at) });
    let result =
        run_trail(&mut trail(0.9, Light::Linear).with_sharp(SharpZone::Radial(Radial::default())), &frames, "144");
    assert!(worst_difference(&result.view(), &truth.view()) <= 1.0);
}

#[test]
fn a_mask_is_scaled_to_the_frame_and_to_its_chroma() {
    let format = Format::video(Chroma::Quarter, 8);
    let frames = [200.0, 100.0].map(|code| frame((64, 8), format, |_, _, _| code));
    let mask = SharpZone::Mask(Mask::new(2, 1, [1.0, 0.0]).unwrap());
    let result = run_trail(&mut trail(0.5, Light::Encoded).with_sharp(mask), &frames, "60");
    for (plane, last) in [(0, 63), (1, 31), (2, 31)] {
        assert_eq!([0, last].map(|x| sample(&result.view(), plane, x, 3)), [100.0, 150.0]);
    }
}

#[test]
fn the_history_starts_again() {
    let (white, black) = (flat(Format::RGB8, &[255.0]), flat(Format::RGB8, &[0.0]));
    let (larger, deeper) = (frame((6, 6), Format::RGB8, |_, _, _| 9.0), flat(Format::RGBA16, &[9.0]));
    let switch = |trail: &mut Trail| {
        trail.set_enabled(false);
        assert_eq!(trail.push(&black.view(), Time::ZERO).unwrap(), black);
        trail.set_enabled(true);
    };
    let cases =
        [(&Trail::reset as &dyn Fn(&mut Trail), &black), (&switch, &black), (&|_| (), &larger), (&|_| (), &deeper)];
    for (change, next) in cases {
        let mut trail = trail(0.9, Light::Linear);
        trail.push(&white.view(), Time::ZERO).unwrap();
        change(&mut trail);
        assert_eq!(trail.push(&next.view(), Time::from_millis(1)).unwrap(), *next);
    }
}

#[test]
fn image_buffers_are_trailed_in_place() {
    let mut trail = trail(0.5, Light::Linear);
    let mut images = [255, 0].map(|code| image::RgbImage::from_pixel(5, 40, image::Rgb([code; 3])));
    for (n, image) in images.iter_mut().enumerate() {
        trail.apply(&mut image.try_into().unwrap(), rate("60").span(n as i64).start).unwrap();
    }
    assert!(images[1].iter().all(|code| *code == 188));
}
