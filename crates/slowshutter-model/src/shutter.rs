use std::{fmt, str::FromStr};

use crate::keyword::keywords;
use crate::number::{self, Exact};
use crate::{
    Curve, Cuts, FrameRate, Highlights, Keyable, Keys, Light, Motion, Quality, Repeats, SettingError, Span, Time,
};

/// A shutter angle: 360° is open for the whole of a frame's interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Angle(Exact);

impl Angle {
    const INVALID: SettingError = SettingError {
        setting: "the shutter",
        expected: "an angle from 0 to 1000000, like 180, or a time, like 1/120s",
    };

    /// From 0 to a million degrees, to a thousandth of a degree.
    pub fn from_degrees(degrees: f64) -> Result<Self, SettingError> {
        Self::new(number::from_f64(degrees))
    }

    fn new(degrees: Option<Exact>) -> Result<Self, SettingError> {
        let degrees = degrees.filter(|degrees| (Exact::ZERO..=Exact::from(1_000_000)).contains(degrees));
        Ok(Self(number::bounded(degrees.ok_or(Self::INVALID)?, 1000)))
    }

    /// In degrees.
    pub fn degrees(self) -> f64 {
        number::to_f64(self.0)
    }
}

/// A shutter time, as on a stills camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ExposureTime(Time);

impl ExposureTime {
    /// From 0 to a day, to a microsecond.
    pub fn new(time: Time) -> Result<Self, SettingError> {
        if (Time::ZERO..=Time::from_millis(86_400_000)).contains(&time) {
            Ok(Self(Time(number::bounded(time.0, 1_000_000))))
        } else {
            Err(SettingError { setting: "a shutter time", expected: "from 0 to 24 hours" })
        }
    }

    /// The time itself.
    pub fn get(self) -> Time {
        self.0
    }
}

/// How long the shutter is open for each frame. The default is 180°.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shutter {
    /// A share of the frame's interval.
    Angle(Angle),
    /// The same time at any frame rate.
    Time(ExposureTime),
}

impl Shutter {
    /// How long it is open for a frame that is shown for `interval`.
    pub fn open_for(self, interval: Time) -> Time {
        match self {
            Self::Angle(angle) => Time(interval.0 * angle.0 / 360),
            Self::Time(time) => time.0,
        }
    }
}

impl Keyable for Shutter {
    fn toward(self, other: Self, share: f64) -> Self {
        let between = |a: Exact, b: Exact, steps| {
            number::bounded(a + number::from_f64(number::to_f64(b - a) * share).unwrap_or_default(), steps)
        };
        match (self, other) {
            (Self::Angle(a), Self::Angle(b)) => Self::Angle(Angle(between(a.0, b.0, 1000))),
            (Self::Time(a), Self::Time(b)) => Self::Time(ExposureTime(Time(between(a.0.0, b.0.0, 1_000_000)))),
            _ => self,
        }
    }

    fn check_beside(self, other: Self) -> Result<(), SettingError> {
        let error = SettingError { setting: "a shutter's keys", expected: "all angles or all times" };
        (std::mem::discriminant(&self) == std::mem::discriminant(&other)).then_some(()).ok_or(error)
    }
}

impl Default for Shutter {
    fn default() -> Self {
        Self::Angle(Angle(Exact::from(180)))
    }
}

/// Reads an angle, `180` or `180°`, or a time, `1/120s` or `8ms`. A bare fraction, `1/120`, is a time, as on a camera.
impl FromStr for Shutter {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let text = text.trim();
        if text.ends_with('s') || text.contains('/') {
            ExposureTime::new(text.parse().map_err(|_| Angle::INVALID)?).map(Self::Time)
        } else {
            Angle::new(number::parse(text.trim_end_matches("deg").trim_end_matches('°'))).map(Self::Angle)
        }
    }
}

impl fmt::Display for Shutter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Typed without its unit, so small an angle is refused as a likely mistake.
            Self::Angle(angle) if angle.0 > Exact::ZERO && angle.0 <= Exact::ONE => write!(f, "{}deg", angle.degrees()),
            Self::Angle(angle) => angle.degrees().fmt(f),
            Self::Time(time) => time.0.fmt(f),
        }
    }
}

keywords! {
    /// Where a frame's instant lies in its shutter.
    Phase, "phase" {
        /// In the middle, so a streak runs both ways.
        Centre = "centre" | "center",
        /// The shutter opens at it, so a streak runs ahead.
        Start = "start",
        /// The shutter closes at it, so a streak trails behind.
        End = "end",
    }
}

impl Phase {
    /// When a shutter is open that stays so for `open`.
    pub(crate) fn around(self, instant: Time, open: Time) -> Span {
        let start = match self {
            Self::Centre => instant - Time(open.0 / 2),
            Self::Start => instant,
            Self::End => instant - open,
        };
        Span { start, end: start + open }
    }
}

/// How many times as fast the source is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Speed(Exact);

impl Speed {
    /// The source's own pace.
    pub const NORMAL: Self = Self(Exact::ONE);

    /// From 0.001 to a million, to four decimal places.
    pub fn new(factor: f64) -> Result<Self, SettingError> {
        Self::exact(number::from_f64(factor))
    }

    fn exact(factor: Option<Exact>) -> Result<Self, SettingError> {
        factor
            .filter(|factor| (Exact::new(1, 1000)..=Exact::from(1_000_000)).contains(factor))
            .map(|factor| Self(number::bounded(factor, 10_000)))
            .ok_or(SettingError { setting: "speed", expected: "from 0.001 to 1000000, written like 8 or 0.5" })
    }

    /// The factor itself.
    pub fn as_f64(self) -> f64 {
        number::to_f64(self.0)
    }

    /// How long `source` time takes to play.
    pub fn played(self, source: Time) -> Time {
        Time(source.0 / self.0)
    }

    /// How much source time passes while playing for `played`.
    pub fn source(self, played: Time) -> Time {
        Time(played.0 * self.0)
    }
}

impl Keyable for Speed {
    fn toward(self, other: Self, share: f64) -> Self {
        Self::new(self.as_f64() * (other.as_f64() / self.as_f64()).powf(share)).unwrap_or(self)
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self::NORMAL
    }
}

/// Reads `8`, `8x`, `0.5` or `1/3`.
impl FromStr for Speed {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        Self::exact(number::parse(text.trim().trim_end_matches('x')))
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&number::show(self.0))
    }
}

/// The look of shutter blur.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BlurSettings {
    /// How long the shutter is open, in played time.
    pub shutter: Keys<Shutter>,
    /// Where a frame's instant lies in that time.
    pub phase: Phase,
    /// How it opens and closes.
    pub curve: Curve,
    /// The output's rate. With `None`, output frames have the source's times or, at another speed, its usual
    /// rate.
    pub fps: Option<FrameRate>,
    /// How fast the source is played.
    pub speed: Keys<Speed>,
    /// What is summed.
    pub light: Light,
    /// How much brighter clipped light counts.
    pub highlights: Keys<Highlights>,
    /// Where the light between frames comes from.
    pub motion: Motion,
    /// How much time is spent on that.
    pub quality: Quality,
    /// Whether an exposure stops at a scene cut.
    pub cuts: Cuts,
    /// Whether motion is rebuilt through repeated frames.
    pub repeats: Repeats,
}
