use std::{fmt, ops, str::FromStr, time::Duration};

use crate::SettingError;
use crate::number::{self, Exact};

/// An instant or a length of time, in seconds, as an exact fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub(crate) Exact);

impl Time {
    /// No time.
    pub const ZERO: Self = Self(Exact::ZERO);

    /// `count` ticks of a clock that ticks at `rate`: frame numbers, or a container's timestamps.
    pub fn from_ticks(count: i64, rate: FrameRate) -> Self {
        Self(rate.0.recip() * i128::from(count))
    }

    /// `numerator / denominator` seconds, exactly. `None` if the denominator is 0.
    pub fn from_fraction(numerator: i64, denominator: i64) -> Option<Self> {
        (denominator != 0).then(|| Self(Exact::new(numerator.into(), denominator.into())))
    }

    /// The numerator and the denominator of its seconds, in lowest terms. The denominator is above 0.
    pub fn fraction(self) -> (i128, i128) {
        (*self.0.numer(), *self.0.denom())
    }

    /// To the nearest nanosecond, within ±10¹² seconds. NaN gives 0.
    pub fn from_secs_f64(seconds: f64) -> Self {
        Self(number::from_f64(seconds.clamp(-1e12, 1e12)).unwrap_or_default())
    }

    /// Whole milliseconds.
    pub fn from_millis(count: i64) -> Self {
        Self(Exact::new(count.into(), 1000))
    }

    /// The nearest number of ticks at `rate`.
    pub fn ticks(self, rate: FrameRate) -> i64 {
        (self.0 * rate.0).round().to_integer().clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// How many whole ticks at `rate` have passed: the number of the frame that shows at this time.
    pub fn frame(self, rate: FrameRate) -> i64 {
        (self.0 * rate.0).floor().to_integer().clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// The number of the first frame at `rate` that starts at or after this time.
    pub fn next_frame(self, rate: FrameRate) -> i64 {
        -Self(-self.0).frame(rate)
    }

    /// This time multiplied by `factor`, taken to the nearest 256th.
    pub fn times(self, factor: f64) -> Self {
        Self(self.0 * Exact::new((factor * 256.0).round() as i32 as i128, 256))
    }

    /// In seconds.
    pub fn as_secs_f64(self) -> f64 {
        number::to_f64(self.0)
    }

    /// The nearest time on the grid of `rate` if that is within `tick`, else this time as it is.
    ///
    /// Containers round timestamps: Matroska keeps only milliseconds.
    pub fn snapped(self, rate: FrameRate, tick: Time) -> Self {
        let nearest = Self::from_ticks(self.ticks(rate), rate);
        if nearest.max(self) - nearest.min(self) < tick { nearest } else { self }
    }
}

impl From<Duration> for Time {
    fn from(duration: Duration) -> Self {
        Self(Exact::new(duration.as_nanos() as i128, 1_000_000_000))
    }
}

impl ops::Add for Time {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl ops::Sub for Time {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

/// Reads `1.5`, `1.5s`, `200ms`, `1/120s`, `0:12` or `1:02:03.5`.
impl FromStr for Time {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let text = text.trim();
        let (digits, per_second) = match text.strip_suffix("ms") {
            Some(digits) => (digits, 1000),
            None => (text.strip_suffix('s').unwrap_or(text), 1),
        };
        let mut places = digits.split(':').map(|part| number::parse(part).filter(|_| !part.contains('-')));
        let total = places
            .by_ref()
            .take(3)
            .try_fold(Exact::ZERO, |total, place| Some(total * 60 + number::bounded(place? / per_second, 1_000_000)));
        total
            .filter(|total| places.next().is_none() && *total <= Exact::from(1_000_000_000))
            .map(Self)
            .ok_or(SettingError { setting: "a time", expected: "0 or more, written like 1.5s, 200ms, 1/120s or 0:12" })
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s", number::show(self.0))
    }
}

/// The time from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The first instant.
    pub start: Time,
    /// The first instant after it.
    pub end: Time,
}

impl Span {
    /// Its length.
    pub fn duration(self) -> Time {
        self.end - self.start
    }

    /// The instant half way through.
    pub fn middle(self) -> Time {
        Time((self.start.0 + self.end.0) / 2)
    }

    /// Whether `time` is within it.
    pub fn contains(self, time: Time) -> bool {
        self.start <= time && time < self.end
    }

    /// The time that is in both, if there is any.
    pub fn overlap(self, other: Self) -> Option<Self> {
        Some(Self { start: self.start.max(other.start), end: self.end.min(other.end) })
            .filter(|both| both.start < both.end)
    }
}

impl From<ops::Range<Time>> for Span {
    fn from(range: ops::Range<Time>) -> Self {
        Self { start: range.start, end: range.end }
    }
}

/// Frames, or ticks of a clock, per second, as an exact fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameRate(pub(crate) Exact);

impl FrameRate {
    const INVALID: SettingError = SettingError {
        setting: "a frame rate",
        expected: "from 0.001 to 100000, written like 60, 29.97 or 30000/1001",
    };

    /// `frames` in every `seconds`. Both must be above 0.
    pub fn new(frames: i32, seconds: i32) -> Result<Self, SettingError> {
        if frames > 0 && seconds > 0 { Ok(Self(Exact::new(frames.into(), seconds.into()))) } else { Err(Self::INVALID) }
    }

    /// The rate whose frames last this long, to the nearest that has terms of 31 bits.
    pub fn of_period(period: Time) -> Result<Self, SettingError> {
        let period = number::bounded(period.0, 1_000_000_000);
        let (mut seconds, mut frames) = (*period.numer(), *period.denom());
        while seconds > i32::MAX.into() {
            (seconds, frames) = (seconds / 2, (frames / 2).max(1));
        }
        Self::new(frames as i32, seconds.max(0) as i32)
    }

    /// Frames and seconds, in lowest terms.
    pub fn fraction(self) -> (i32, i32) {
        (*self.0.numer() as i32, *self.0.denom() as i32)
    }

    /// Frames per second.
    pub fn as_f64(self) -> f64 {
        number::to_f64(self.0)
    }

    /// The length of one frame.
    pub fn period(self) -> Time {
        Time(self.0.recip())
    }

    /// When frame number `index` is shown, counting from 0.
    pub fn span(self, index: i64) -> Span {
        let start = Time::from_ticks(index, self);
        Span { start, end: start + self.period() }
    }
}

/// Reads `60` or `30000/1001`. The NTSC rates may be written as people say them: `29.97` is 30000/1001.
impl FromStr for FrameRate {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let rate = number::parse(text).filter(|rate| (Exact::new(1, 1000)..=Exact::from(100_000)).contains(rate));
        let rate = number::bounded(rate.ok_or(Self::INVALID)?, 10_000);
        let mut ntsc = [24, 30, 48, 60, 120, 240].into_iter().map(|whole| Exact::new(whole * 1000, 1001));
        Ok(Self(ntsc.find(|exact| number::to_f64(exact - rate).abs() < 0.005).unwrap_or(rate)))
    }
}

impl fmt::Display for FrameRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&number::show(self.0))
    }
}
