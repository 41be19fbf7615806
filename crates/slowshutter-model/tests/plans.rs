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

/// For each output frame, the weight of each of the frames that are shown during `spans`, which are evenly timed.
fn weights(settings: BlurSettings, spans: &[Span]) -> Vec<Vec<f64>> {
    let plan = Plan::new(&settings, FrameRate::of_period(spans[0].duration()).unwrap());
    let of_frame = |n| {
        let exposure = plan.exposure(plan.rate().span(n));
        let flash = |span: &Span| {
            if span.start < exposure.lit.end && exposure.lit.end <= span.end { exposure.flash() } else { 0.0 }
        };
        spans.iter().map(|span| exposure.streak(*span) + flash(span)).collect()
    };
    (0..plan.frame_count(spans[spans.len() - 1].end)).map(of_frame).collect()
}

fn time(text: &str) -> Time {
    text.parse().unwrap()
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
fn the_phase_puts_the_instant_at_the_shutters_start_centre_or_end() {
    for (phase, opens) in [("start", "1.05"), ("centre", "1.025"), ("end", "1")] {
        let plan =
            Plan::new(&BlurSettings { phase: phase.parse().unwrap(), ..settings(None, "180") }, "10".parse().unwrap());
        let exposure = plan.exposure(plan.rate().span(10));
        assert_eq!(
            (exposure.instant, exposure.shutter),
            (time("1.05"), (time(opens)..time(opens) + time("0.05")).into())
        );
    }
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
fn keys_hold_outside_and_go_by_smoothstep_between() {
    let degrees = |keys: &str, at: &str| match keys.parse::<Keys<Shutter>>().unwrap().at(time(at)) {
        Shutter::Angle(angle) => angle.degrees(),
        Shutter::Time(_) => f64::NAN,
    };
    assert_near(&["0", "1.25", "1.5", "9"].map(|at| degrees("100@1s,420@2s", at)), &[100.0, 150.0, 260.0, 420.0]);
    assert_near(&["0.999", "1"].map(|at| degrees("90@1s,360@1s", at)), &[90.0, 360.0]);
    assert!(["180@1s,1/50s@2s", "180@2s,90@1s", "180@1s,90"].iter().all(|keys| keys.parse::<Keys<Shutter>>().is_err()));
}

#[test]
fn a_ramp_is_played_for_the_integral_of_its_slowness() {
    let map = TimeMap::new(&"1@1s,0.25@2s,0.25@3s,4@3s".parse().unwrap());
    let steps = (0..100_000).map(|n| (f64::from(n) + 0.5) / 1e5);
    let ramp = steps.map(|x| 4f64.powf(x * x * (3.0 - 2.0 * x))).sum::<f64>() / 1e5;
    let played = ["0.5", "2", "3", "5"].map(|at| map.played(time(at)).as_secs_f64());
    assert_near(&played, &[0.5, 1.0 + ramp, 5.0 + ramp, 5.5 + ramp]);
}

#[test]
fn only_a_pause_is_cut_at_the_edges_of_a_range() {
    let (plan, span) =
        (Plan::new(&BlurSettings::default(), "30".parse().unwrap()), |a, b| Span::from(time(a)..time(b)));
    assert_eq!(plan.shown_in(span("1", "5"), span("2", "3")), Some(span("2", "3")));
    assert_eq!(plan.shown_in(span("1.99", "2.02"), span("2", "3")), None);
    assert_eq!(plan.shown_in(span("2.99", "3.02"), span("2", "3")), Some(span("2.99", "3.02")));
}

#[test]
fn frames_and_timecode_count_by_the_source() {
    let frame = |text: &str, rate: &str, first: Option<&str>| {
        let timebase = Timebase { rate: rate.parse().unwrap(), first: first.map(|first| first.parse().unwrap()) };
        text.parse::<Position>().unwrap().resolve(timebase).map(|time| time.ticks(timebase.rate)).ok()
    };
    assert_eq!([frame("30f", "29.97", None), frame("00:00:01:06", "24", None)], [Some(30); 2]);
    assert_eq!(
        [frame("01:00:01:06", "24", Some("01:00:00:00")), frame("00:00:01:06", "24", Some("01:00:00:00"))],
        [Some(30); 2]
    );
    assert_eq!([frame("00:01:00;02", "29.97", None), frame("00:10:00;00", "29.97", None)], [Some(1800), Some(17982)]);
    assert_eq!(frame("00:00:01:24", "24", None), None);
}

#[test]
fn a_time_is_its_fraction() {
    assert_eq!(Time::from_fraction(-2002, 60000).map(Time::fraction), Some((-1001, 30000)));
    assert_eq!(Time::from_fraction(1, 0), None);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_shutter_gathers_one_in_all_and_no_later_one_opens_before_the_bound(
        fps in prop::option::of(prop::sample::select(vec!["1", "24", "29.97", "60", "144"])),
        shutter in prop::sample::select(vec!["1", "172.8", "360", "1000", "1/50s", "0.3s", "90@1s,900@1.2s"]),
        curve in prop::sample::select(vec!["box", "triangle", "gaussian", "rear-curtain", "0,0,1"]),
        speed in prop::sample::select(vec!["1", "3", "0.1", "1@0.5s,0.2@1s,8@1.5s"]),
        phase in prop::sample::select(vec!["start", "centre", "end"]),
        number in 0..90i64,
    ) {
        let settings = BlurSettings { curve: curve.parse()?, speed: speed.parse()?, phase: phase.parse()?, ..settings(fps, shutter) };
        let plan = Plan::new(&settings, "30".parse()?);
        let exposure = plan.exposure(plan.rate().span(number));
        let (lit, middle) = (exposure.lit, exposure.lit.middle());
        let sum = exposure.streak((lit.start..middle).into()) + exposure.streak((middle..lit.end).into()) + exposure.flash();
        prop_assert!((sum - 1.0).abs() < 1e-4, "{sum}");
        let bound = plan.earliest_from(exposure.shown.start);
        prop_assert!((number..number + 40).all(|later| plan.exposure(plan.rate().span(later)).lit.start >= bound));
    }

    #[test]
    fn the_time_map_goes_there_and_back(speeds in prop::collection::vec(0.01..50f64, 1..5), millis in -500..6000i64) {
        let keys = speeds.iter().zip(0..).map(|(speed, n)| (Time::from_millis(1300 * n), Speed::new(*speed).unwrap()));
        let (map, time) = (TimeMap::new(&Keys::new(keys)?), Time::from_millis(millis));
        prop_assert!((map.source(map.played(time)) - time).as_secs_f64().abs() < 1e-7);
    }
}
