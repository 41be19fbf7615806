//! Shutter blur from real frames against closed forms.

mod common;

use common::*;
use slowshutter::*;

fn clip(count: usize, format: Format) -> Vec<FrameBuf> {
    let mut random = Random(7);
    (0..count).map(|_| noise((10, 35), format, &mut random)).collect()
}

#[test]
fn half_black_and_half_white_is_188() {
    let frames = [0.0, 255.0].map(|code| flat(Format::RGB8, &[code]));
    assert_eq!(run_blur(Blur::new(shutter(Some("30"), "360")), &frames, "60"), [flat(Format::RGB8, &[188.0])]);
}

#[test]
fn a_shut_shutter_takes_the_frame_at_its_centre() {
    let frames = clip(10, Format::RGBA8);
    assert_eq!(run_blur(Blur::new(shutter(Some("60"), "0")), &frames, "240"), [2, 6, 9].map(|n| frames[n].clone()));
}

#[test]
fn a_wide_shutter_is_cut_at_the_ends() {
    let frames = clip(4, Format::RGB8);
    let first = &run_blur(Blur::new(shutter(None, "1080")), &frames, "30")[0];
    assert!(worst_difference(&first.view(), &weighted_mean(&frames[..2], Light::Linear, 0, |_, _| 0.5).view()) <= 1.0);
}

#[test]
fn frames_out_of_order_are_refused() {
    let (mut blur, frame) = (Blur::new(BlurSettings::default()), flat(Format::RGB8, &[9.0]));
    blur.push(&frame.view(), rate("30").span(0)).unwrap();
    assert!(blur.push(&frame.view(), rate("30").span(2)).is_err());
}

#[test]
fn a_clip_shorter_than_a_frame_gives_one() {
    let frames = clip(2, Format::RGB8);
    assert_eq!(run_blur(Blur::new(shutter(Some("1"), "180")), &frames, "240"), frames[1..]);
}

#[test]
fn overlapping_shutters_over_many_frames_are_their_means() {
    let frames = clip(150, Format::RGBA8);
    let mask = SharpZone::Mask(Mask::new(1, 1, [0.25]).unwrap());
    let results = run_blur(Blur::new(shutter(Some("1"), "720")).with_sharp(mask), &frames, "50");
    assert_eq!(results.len(), 3);
    for (result, (lit, centre)) in results.iter().zip([(0..75, 25), (25..125, 75), (75..150, 125)]) {
        let weight = |n, _| 0.75 * f64::from(lit.contains(&n)) / lit.len() as f64 + 0.25 * f64::from(n == centre);
        assert!(worst_difference(&result.view(), &weighted_mean(&frames, Light::Linear, centre, weight).view()) <= 1.0);
    }
}

#[test]
fn a_cut_discards_what_was_summed_before_it() {
    let [before, after] = [255.0, 9.0].map(|code| flat(Format::RGB8, &[code]));
    let mut blur = Blur::new(shutter(Some("1"), "360"));
    for n in 0..100 {
        if n == 40 {
            blur.cut();
        }
        blur.push(&if n < 40 { before.view() } else { after.view() }, rate("100").span(n)).unwrap();
    }
    assert_eq!(blur.pull().unwrap().0, after);
}

#[test]
fn where_alpha_sums_to_nothing_the_centre_colour_stays() {
    let frames = [10.0, 20.0, 30.0].map(|code| flat(Format::RGBA8, &[code, code, code, 0.0]));
    assert_eq!(run_blur(Blur::new(shutter(Some("20"), "360")), &frames, "60"), frames[1..2]);
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let frames = clip(40, Format::video(Chroma::Quarter, 10));
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let zone = SharpZone::Radial(Radial::default());
            let trailed = run_trail(&mut Trail::default().with_sharp(zone.clone()), &frames, "40");
            (run_blur(Blur::new(shutter(Some("2"), "360")).with_sharp(zone), &frames, "40"), trailed)
        })
    };
    assert_eq!(on(1), on(5));
}

#[test]
fn nothing_is_allocated_per_frame() {
    let frames = clip(1, Format::RGBA8);
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let mut blurs = [shutter(Some("60"), "360"), shutter(Some("4"), "500"), shutter(None, "720")].map(Blur::new);
        let mut trail = Trail::default().with_sharp(SharpZone::Radial(Radial::default()));
        let mut run = |numbers: std::ops::Range<i64>| {
            for span in numbers.map(|n| rate("240").span(n)) {
                trail.push(&frames[0].view(), span.start).unwrap();
                for blur in &mut blurs {
                    blur.push(&frames[0].view(), span).unwrap();
                    while blur.pull().is_some() {}
                }
            }
        };
        run(0..300);
        assert_eq!(allocation_counter::measure(|| run(300..600)).count_total, 0);
    });
}
