//! Exposure plans against closed forms.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use slowshutter_model::*;

fn settings(fps: Option<&str>, shutter: &str) -> BlurSettings {
    BlurSettings { fps: fps.map(|fps| fps.parse().unwrap()), shutter: shutter.parse().unwrap(), ..Default::default() }
}

fn even(rate: &str, count: i64) -> Vec<Span> {
    let rate: FrameRate = rate.parse().unwrap();
    (0..count).map(|n| rate.span(n)).collect()
}

fn uneven(millis: &[i64]) -> Vec<Span> {
    let mut now = Time::ZERO;
    let mut next = |length: &i64| {
        let start = now;
        now = now + Time::from_millis(*length);
        Span { start, end: now }
    };
    millis.iter().map(&mut next).collect()
}

/// Each exposure with its weights, using only the frames that the planner asked to keep.
fn plan(mut planner: Planner, spans: &[Span], cut_before: Option<usize>) -> Vec<(Exposure, Vec<f64>)> {
    let (mut kept, mut result) = (Vec::new(), Vec::new());
    for n in 0..=spans.len() {
        if cut_before == Some(n) {
            planner.cut();
        }
        match spans.get(n) {
            Some(span) => {
                planner.push(*span).unwrap();
                kept.push(*span);
            }
            None => planner.finish(),
        }
        kept.retain(|span| planner.needs(*span));
        while let Some(exposure) = planner.pop() {
            assert!(kept.iter().any(|span| planner.may_be_centre(&exposure, *span)), "the centre frame was dropped");
            let weights = spans.iter().map(|span| if kept.contains(span) { exposure.weight(*span) } else { 0.0 });
            result.push((exposure.clone(), weights.collect()));
        }
    }
    result
}

fn weights(settings: BlurSettings, spans: &[Span]) -> Vec<Vec<f64>> {
    plan(Planner::new(settings), spans, None).into_iter().map(|(_, weights)| weights).collect()
}

#[track_caller]
fn assert_near(actual: &[f64], expected: &[f64]) {
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{actual:?} is not {expected:?}");
}

#[test]
fn frames_partly_under_the_shutter_count_in_part() {
    // Open from 0.6 to 1.8 source frames.
    assert_near(&weights(settings(Some("60"), "180"), &even("144", 12))[0], &[1.0 / 3.0, 2.0 / 3.0, 0.0]);
}

#[test]
fn a_wide_shutter_is_cut_at_the_ends() {
    let all = weights(settings(None, "1080"), &even("30", 4));
    assert_near(&all[0], &[0.5, 0.5, 0.0, 0.0]);
    assert_near(&all[2], &[0.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 3.0]);
}

#[test]
fn a_time_is_the_angle_that_it_equals() {
    let spans = even("240", 16);
    assert_eq!(weights(settings(Some("60"), "1/120s"), &spans), weights(settings(Some("60"), "180"), &spans));
}

#[test]
fn speed_keeps_the_rate_and_sums_more_frames() {
    let all = weights(BlurSettings { speed: "4".parse().unwrap(), ..settings(None, "360") }, &even("30", 8));
    assert_eq!(all.len(), 2);
    assert_near(&all[1], &[0.0, 0.0, 0.0, 0.0, 0.25, 0.25, 0.25, 0.25]);
}

#[test]
fn curves_give_their_integrals() {
    let first = |curve: &str| {
        weights(BlurSettings { curve: curve.parse().unwrap(), ..settings(Some("10"), "360") }, &even("60", 6)).remove(0)
    };
    assert_near(&first("triangle"), &[1.0, 3.0, 5.0, 5.0, 3.0, 1.0].map(|n| n / 18.0));
    assert_near(&first("rear-curtain"), &[1.0, 1.0, 1.0, 1.0, 1.0, 7.0].map(|n| n / 12.0));
    assert_near(&first("1,0,3"), &[0.125, 0.125, 0.0, 0.0, 0.375, 0.375]);
    assert_near(&first("gaussian")[2..3], &[0.682_689_492_137 / 2.0 / 0.997_300_203_937]);
}

#[test]
fn no_light_crosses_a_cut() {
    for fps in [None, Some("30")] {
        let all = plan(Planner::new(settings(fps, "1080")), &even("30", 4), Some(2));
        assert_near(&all[1].1, &[0.5, 0.5, 0.0, 0.0]);
        assert_near(&all[2].1, &[0.0, 0.0, 0.5, 0.5]);
    }
}

#[test]
fn frames_outside_every_shutter_are_not_needed() {
    let mut planner = Planner::new(settings(Some("30"), "90"));
    let mut needed = |span: Span| {
        planner.push(span).unwrap();
        let needed = planner.needs(span);
        while planner.pop().is_some() {}
        needed
    };
    let needed: Vec<bool> = even("240", 16).into_iter().map(&mut needed).collect();
    assert_eq!(needed[8..], [false, false, false, true, true, false, false, false]);
}

#[test]
fn frames_out_of_order_are_refused() {
    let (mut planner, spans) = (Planner::new(BlurSettings::default()), even("30", 3));
    planner.push(spans[0]).unwrap();
    assert_eq!(planner.push(spans[2]), Err(OutOfOrder(spans[2])));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn weights_sum_to_one(
        millis in prop::collection::vec(1..90i64, 1..24),
        fps in prop::option::of(prop::sample::select(vec!["1", "24", "29.97", "60", "144"])),
        shutter in prop::sample::select(vec!["0", "1", "172.8", "360", "1000", "1/50s", "0.3s"]),
        curve in prop::sample::select(vec!["box", "triangle", "gaussian", "rear-curtain", "0,0,1"]),
        cut in prop::option::of(1..24usize),
    ) {
        let (spans, settings) = (uneven(&millis), BlurSettings { curve: curve.parse()?, ..settings(fps, shutter) });
        let all = plan(Planner::new(settings.clone()), &spans, cut.filter(|cut| *cut < spans.len()));
        let count = settings.fps.map_or(spans.len() as i64, |fps| spans[spans.len() - 1].end.ticks(fps).max(1));
        prop_assert_eq!(all.len() as i64, count);
        for (exposure, weights) in all {
            let expected = if exposure.is_dark() { 0.0 } else { 1.0 };
            prop_assert!((weights.iter().sum::<f64>() - expected).abs() < 1e-9, "{exposure:?}: {weights:?}");
        }
    }

    #[test]
    fn windows_add_up_to_the_whole(
        millis in prop::collection::vec(5..60i64, 1..24),
        fps in prop::option::of(Just("25")),
        split in 0..600i64,
    ) {
        let (spans, settings) = (uneven(&millis), settings(fps, "800"));
        let part = |start, end| {
            let window = Span::from(Time::from_millis(start)..Time::from_millis(end));
            plan(Planner::for_window(settings.clone(), Time::ZERO, window), &spans, None)
        };
        let parts = [part(0, split), part(split, 9999)].concat();
        prop_assert_eq!(parts, plan(Planner::new(settings), &spans, None));
    }
}
