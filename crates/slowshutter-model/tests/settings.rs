//! Settings as people type them.

use std::{fmt::Debug, fmt::Display, str::FromStr};

use slowshutter_model::*;

/// Every text in `same` is one value, which prints as a text that reads back; every text in `wrong` is refused.
#[track_caller]
fn check<T: FromStr<Err = SettingError> + Display + PartialEq + Debug>(same: &[&str], wrong: &[&str]) {
    let value: T = same[0].parse().unwrap();
    for text in same.iter().copied().chain([value.to_string().as_str()]) {
        assert_eq!(text.parse::<T>().as_ref(), Ok(&value), "{text}");
    }
    for text in wrong.iter().chain(&["", "NaN", "inf", "-1", "1/0", "1e999"]) {
        assert!(text.parse::<T>().is_err(), "{text}");
    }
}

#[test]
fn spellings_agree_and_nonsense_is_refused() {
    check::<Time>(&["62.5", "62.5s", "1:02.5", "0:01:02.5", "62500ms", "125/2s"], &["1:2:3:4", "1m", "1:-2", "-0:5"]);
    check::<FrameRate>(&["30000/1001", "29.97", " 29.970 "], &["0"]);
    check::<Shutter>(&["172.8", "172.8°", "172.8deg"], &["wide"]);
    check::<Shutter>(&["1/125s", "1/125", "8ms", "0.008s"], &["-1s"]);
    check::<Speed>(&["0.5", "1/2", "0.5x"], &["0"]);
    check::<Amount>(&["0.5", ".5"], &["1", "1.5"]);
    check::<Curve>(&["rear-curtain", "Rear-Curtain"], &["0,0", "1,-1,1", "square"]);
    check::<Curve>(&["1,2", "1, 2.0"], &[]);
    check::<Radial>(&["radial", "radial:0.5,0.4", "radial:0.5,0.4,1"], &["radial:1", "radial:640,360", "radial:0,0,0"]);
    check::<Light>(&["encoded", "Encoded"], &["gamma"]);
}

#[test]
fn a_trail_halves_in_its_half_life() {
    assert!((Amount::from_half_life(0.25).unwrap().decay(0.25).keep(0.0) - 0.5).abs() < 1e-12);
    assert_eq!(Amount::from_half_life(0.0).unwrap().get(), 0.0);
    assert!(Amount::from_half_life(-1.0).is_err());
}

#[test]
fn a_base_of_zero_keeps_nothing_even_when_no_time_passes() {
    assert_eq!(Amount::default().decay(0.0).keep(1.0), 0.0);
    assert_eq!(Amount::default().decay(0.0).keep(0.5), 1.0);
}

#[test]
fn millisecond_timestamps_snap_to_the_grid() {
    let (rate, tick) = ("59.94".parse().unwrap(), Time::from_millis(1));
    assert_eq!(Time::from_millis(117).snapped(rate, tick), Time::from_ticks(7, rate));
    assert_eq!(Time::from_millis(120).snapped(rate, tick), Time::from_millis(120));
}

#[test]
fn the_table_agrees_with_the_document() {
    for &setting in Setting::ALL {
        let row = setting.describe();
        let is_taken = |text: &str| Settings::default().set(setting, text).is_ok();
        match row.control {
            Control::Words(words) => assert!(words.iter().all(|word| is_taken(word)), "{}", row.name),
            Control::Number(least, _) => {
                assert!(is_taken(&least.to_string()) && !is_taken("1@1s,1@2s"), "{}", row.name)
            }
            Control::Keyed(least, _) => assert!(is_taken(&format!("{least}@1s,0.5@30f")), "{}", row.name),
            _ => {}
        }
        assert!(!row.help.contains("--") && Setting::named(row.name) == Some(setting));
    }
}

#[test]
fn the_defaults_in_the_table_are_those_that_are_used() {
    let (mut stated, none) = (Settings::default(), Settings::default());
    let count = Setting::ALL
        .iter()
        .filter(|own| own.name() != "codec" && stated.set(**own, own.describe().default).is_ok())
        .count();
    let timebase = Timebase { rate: "30".parse().unwrap(), first: None };
    assert!(count > 10 && stated.still() == none.still());
    assert_eq!(
        (stated.blur(timebase, None), stated.trail(timebase)),
        (none.blur(timebase, None), none.trail(timebase))
    );
}
