use std::cmp::Ordering;
use std::{fmt, str::FromStr};

use crate::{FrameRate, SettingError, Time};

/// A time as a user gives it. Frames and timecode mean a [`Time`] only once the source is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    /// From the source's first frame.
    Time(Time),
    /// So many of the source's frames.
    Frames(u32),
    /// On the source's own timecode, or counted from its first frame if it has none or that starts later.
    Timecode(Timecode),
}

/// Hours, minutes, seconds and frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timecode {
    fields: [u16; 4],
    /// Whether it skips numbers to keep up with the clock, as NTSC's does. That is written with a semicolon.
    drops_frames: bool,
}

/// What frames and timecode are counted by.
#[derive(Clone, Copy, Debug)]
pub struct Timebase {
    /// The source's frame rate.
    pub rate: FrameRate,
    /// The timecode of its first frame.
    pub first: Option<Timecode>,
}

const INVALID: SettingError =
    SettingError { setting: "a time", expected: "0 or more, written like 1.5s, 200ms, 0:12, 30f or 00:00:01:06" };

impl Timecode {
    fn frame(self, rate: FrameRate, drops_frames: bool) -> i64 {
        let ([hours, minutes, seconds, frames], nominal) = (self.fields.map(i64::from), rate.as_f64().round() as i64);
        let minutes = 60 * hours + minutes;
        // Two numbers in every thirty a second are skipped each minute, except each tenth minute.
        let dropped = if drops_frames && nominal % 30 == 0 { nominal / 15 * (minutes - minutes / 10) } else { 0 };
        (60 * minutes + seconds) * nominal + frames - dropped
    }
}

impl Position {
    /// The time from the source's first frame.
    pub fn resolve(self, Timebase { rate, first }: Timebase) -> Result<Time, SettingError> {
        let frame = match self {
            Self::Time(time) => return Ok(time),
            Self::Frames(count) => count.into(),
            Self::Timecode(own) if f64::from(own.fields[3]) >= rate.as_f64().round().max(1.0) => {
                return Err(SettingError {
                    setting: "a timecode's frames",
                    expected: "fewer than the source has in a second",
                });
            }
            Self::Timecode(own) => {
                let drops_frames = first.map_or(own.drops_frames, |first| first.drops_frames);
                let first = first.map(|first| first.frame(rate, drops_frames));
                let frame = own.frame(rate, drops_frames);
                frame - first.filter(|first| *first <= frame).unwrap_or(0)
            }
        };
        Ok(Time::from_ticks(frame, rate))
    }
}

impl Default for Position {
    fn default() -> Self {
        Self::Time(Time::ZERO)
    }
}

/// Only those of one kind have an order before they are resolved.
impl PartialOrd for Position {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Time(a), Self::Time(b)) => a.partial_cmp(b),
            (Self::Frames(a), Self::Frames(b)) => a.partial_cmp(b),
            _ => (self == other).then_some(Ordering::Equal),
        }
    }
}

/// Reads `01:00:00:00` or `01:00:00;00`.
impl FromStr for Timecode {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let fields: Result<Vec<u16>, _> = text.trim().split([':', ';']).map(str::parse).collect();
        match fields.as_deref() {
            Ok(&[hours, minutes @ ..60, seconds @ ..60, frames]) => {
                Ok(Self { fields: [hours, minutes, seconds, frames], drops_frames: text.contains(';') })
            }
            _ => Err(INVALID),
        }
    }
}

/// Reads a [`Time`], frames like `30f`, or a [`Timecode`].
impl FromStr for Position {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        match text.trim().strip_suffix(['f', 'F']) {
            Some(count) => count.trim().parse().map(Self::Frames).map_err(|_| INVALID),
            None => text.parse().map(Self::Time).or_else(|_| text.parse().map(Self::Timecode)),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(time) => time.fmt(f),
            Self::Frames(count) => write!(f, "{count}f"),
            Self::Timecode(Timecode { fields: [hours, minutes, seconds, frames], drops_frames }) => {
                write!(f, "{hours:02}:{minutes:02}:{seconds:02}{}{frames:02}", if *drops_frames { ';' } else { ':' })
            }
        }
    }
}
