//! The gain for clipped light, against its formula.

mod common;

use std::sync::Arc;

use common::*;
use slowshutter::*;

const GREY: Format = scenes::GREY;

fn boosted(light: f64, stops: f64) -> f64 {
    let x = ((light - 0.8) / 0.2).clamp(0.0, 1.0);
    light * (stops * x * x * (3.0 - 2.0 * x)).exp2()
}

fn light(frame: &FrameBuf) -> f64 {
    sample(&frame.view(), 0, 0, 0)
}

#[test]
fn a_clipped_lamp_counts_as_so_many_stops_brighter() {
    let three = Highlights::new(3.0).unwrap();
    for (lamp, count) in [(1.0, 16), (0.9, 8), (0.5, 4), (1.0, 2)] {
        let frames: Vec<_> = (0..count).map(|n| flat(GREY, &[if n == 0 { lamp } else { 0.0 }])).collect();
        let blur = Blur::new(BlurSettings { highlights: three.into(), ..shutter(Some("1"), "360") });
        let (mut stack, mut photo) = (
            Stack::new((4, 2), GREY, StillBlend::Mean, Light::Linear).unwrap().with_highlights(three),
            frames[0].clone(),
        );
        frames.iter().for_each(|frame| stack.add(Arc::new(frame.clone()), View::FIRST, 0.01).unwrap());
        stack.develop(None, &mut photo.view_mut()).unwrap();
        for result in [&run_blur(blur, &frames, &count.to_string())[0], &photo] {
            assert!(
                (boosted(light(result), 3.0) - boosted(lamp, 3.0) / f64::from(count)).abs() < 1e-4,
                "{lamp} in {count}"
            );
        }
    }
    let mut trail = Trail::new(TrailSettings { amount: Amount::new(0.05).unwrap(), ..Default::default() });
    trail.set_highlights(Some(three));
    assert!((light(&run_trail(&mut trail, &[1.0, 0.0].map(|lamp| flat(GREY, &[lamp])), "60")) - 0.4).abs() < 1e-4);
}

#[test]
fn what_stands_still_is_unchanged_even_as_the_gain_changes() {
    for format in formats() {
        let (frame, highlights) =
            (noise((37, 6), format, &mut Random(3)), "6@0s,1@0.1s".parse::<Keys<Highlights>>().unwrap());
        let blur = Effect::Blur(BlurSettings { highlights: highlights.clone(), ..shutter(Some("20"), "360") });
        for effect in [blur, Effect::Trail(ClipTrailSettings { highlights, ..Default::default() })] {
            let mut stream = Stream::new(effect);
            for n in 0..9 {
                stream.push(&frame.view(), rate("60").span(n)).unwrap();
                while let Some((result, _)) = stream.pull() {
                    assert!(
                        worst_difference(&result, &frame.view())
                            <= tolerance(format) * f64::from(format.depth.bits() > 10),
                        "{format:?}"
                    );
                }
            }
        }
    }
}
