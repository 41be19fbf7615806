//! A video's frame rate, from what it declares and what its timestamps say.

use ffmpeg::Rational;
use slowshutter::{FrameRate, Time};

use crate::clip::whole_rate;

/// A rate this high is a recorder's clock, unless the timestamps bear it out.
const CLOCK_RATE: f64 = 1000.0;
/// A measured rate within this share of a usual one is that one.
const TOLERANCE: f64 = 0.03;
/// With fewer steps between timestamps than this, nothing can be measured.
const FEWEST_STEPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rates {
    pub usual: FrameRate,
    /// Lower where frames are missing.
    pub mean: FrameRate,
    /// Whether frames start at whole multiples of the usual period.
    pub is_on_grid: bool,
    /// Whether the timestamps bear out the declared rate.
    pub is_declared: bool,
}

/// The frames in a second while the recorder keeps up, with pauses and stray steps left out.
fn typical_rate(steps: &[f64]) -> f64 {
    let mut sorted = steps.to_vec();
    let lower_quartile = *sorted.select_nth_unstable_by(steps.len() / 4, f64::total_cmp).1;
    let mean_near = |step: f64| {
        let near = || steps.iter().filter(|own| (**own / step - 1.0).abs() < 0.5);
        near().sum::<f64>() / near().count() as f64
    };
    mean_near(mean_near(lower_quartile)).recip()
}

/// The rate that a recorder aimed at, if it made about so many frames in a second.
fn rounded(measured: f64) -> Option<FrameRate> {
    let usual = [24, 25, 30, 48, 50, 60, 72, 90, 100, 120, 144, 165, 240, measured.round() as i32];
    let near = usual.into_iter().find(|rate| (measured / f64::from(*rate) - 1.0).abs() < TOLERANCE / 2.0);
    near.map(whole_rate).or_else(|| format!("{measured:.3}").parse().ok())
}

impl Rates {
    /// `times` are those of the first frames, or of all if `is_whole`, in order. They are rounded to a `tick`.
    pub fn new(declared: Rational, mean: Rational, times: &[Time], tick: Time, is_whole: bool) -> Self {
        let [declared, mean] = [declared, mean].map(|rate| FrameRate::new(rate.0, rate.1).ok());
        let is_plausible = |rate: &FrameRate| rate.as_f64() < CLOCK_RATE;
        let stated = declared.filter(is_plausible).or(mean).or(declared).unwrap_or(whole_rate(25));
        let steps: Vec<_> =
            times.windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64()).filter(|step| *step > 0.0).collect();
        let is_on_grid = |rate: FrameRate| {
            let is_on = |time: Time| time.snapped(rate, tick) == Time::from_ticks(time.ticks(rate), rate);
            10 * times.iter().filter(|time| is_on(**time - times[0])).count() >= 9 * times.len()
        };
        let mut rates = Self {
            usual: stated,
            mean: mean.map_or(stated, |mean| mean.min(stated)),
            is_on_grid: is_on_grid(stated),
            is_declared: true,
        };
        if steps.len() < FEWEST_STEPS && is_plausible(&stated) || steps.is_empty() {
            return rates;
        }
        let (typical, periods) =
            (typical_rate(&steps), || steps.iter().map(|step| (step * stated.as_f64()).round() as u64));
        // A grid that is nearly as fine as the clock fits any timestamps.
        let is_telling = is_plausible(&stated) && stated.period() >= tick.times(4.0);
        let is_sparse = rates.is_on_grid
            && (periods().any(|count| count == 1) && is_plausible(&stated)
                || is_telling && periods().fold(0, num_integer::gcd) == 1);
        if !is_sparse && (typical / stated.as_f64() - 1.0).abs() > TOLERANCE {
            let whole = rounded(typical).unwrap_or(stated);
            let ntsc = whole.fraction().0.checked_mul(1000).and_then(|frames| FrameRate::new(frames, 1001).ok());
            let usual = ntsc.filter(|ntsc| is_on_grid(*ntsc) && !is_on_grid(whole)).unwrap_or(whole);
            rates = Self { usual, mean: usual, is_on_grid: is_on_grid(usual), is_declared: false };
        }
        if is_whole || !rates.is_declared {
            let measured = rounded(steps.len() as f64 / steps.iter().sum::<f64>());
            rates.mean = measured.map_or(rates.mean, |measured| measured.min(rates.mean));
        }
        rates
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate(declared: i32, milliseconds: impl Iterator<Item = f64>) -> String {
        let times: Vec<_> = milliseconds.map(|time| Time::from_millis(time.round() as i64)).collect();
        Rates::new(Rational(declared, 1), Rational(declared, 1), &times, Time::from_millis(1), true).usual.to_string()
    }

    #[test]
    fn a_rate_agrees_with_the_timestamps() {
        let even = |fps: f64| (0..200).map(move |n| f64::from(n) * 1000.0 / fps);
        let jittered = |fps| even(fps).zip(0..).map(|(time, n)| time + f64::from(n * n * 7 % 13));
        for declared in [1000, 90_000, 120, 50, 25, 30] {
            assert_eq!(rate(declared, jittered(30.0)), "30", "{declared}");
        }
        assert_eq!(rate(1000, even(30_000.0 / 1001.0)), "30000/1001");
        assert_eq!(rate(1000, even(1000.0)), "1000");
        assert_eq!(rate(25, even(60.0)), "60");
        assert_eq!(rate(60, even(30.0)), "30");
        assert_eq!(rate(1000, even(12.5)), "12.5");
    }

    #[test]
    fn a_screen_that_seldom_changes_keeps_its_declared_rate() {
        assert_eq!(rate(60, [0, 60, 120, 123, 400, 460, 521].into_iter().map(|n| f64::from(n) * 1000.0 / 60.0)), "60");
    }
}
