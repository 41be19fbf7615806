use std::ops::RangeInclusive;
use std::time::Duration;

use crate::{Curve, Light, Nearest, Quality, SettingError, Shutter};

/// The look of real-time velocity blur.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VelocitySettings {
    /// How long the shutter is open. It is centred on the frame.
    pub shutter: Shutter,
    /// How it opens and closes.
    pub curve: Curve,
    /// How much time is spent.
    pub quality: Quality,
    /// How much the camera's own motion blurs.
    pub camera: Strength,
    /// How much the motion of things in the world blurs.
    pub objects: Strength,
    /// The longest streak.
    pub max_length: StreakLength,
    /// What is summed.
    pub light: Light,
}

/// A factor on motion, from 0 to 16. The default, 1, is true to life.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Strength(f32);

impl Strength {
    const RANGE: RangeInclusive<f64> = 0.0..=16.0;

    /// From 0 to 16.
    pub fn new(factor: f32) -> Result<Self, SettingError> {
        let error = SettingError { setting: "a blur's strength", expected: "from 0 to 16" };
        Self::RANGE.contains(&factor.into()).then_some(Self(factor)).ok_or(error)
    }

    /// The factor itself.
    pub fn get(self) -> f32 {
        self.0
    }
}

impl Default for Strength {
    fn default() -> Self {
        Self(1.0)
    }
}

/// A length as a share of the picture's height, from 0 to 1. The default is 0.2.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct StreakLength(f32);

impl StreakLength {
    const RANGE: RangeInclusive<f64> = 0.0..=1.0;

    /// From 0 to 1.
    pub fn new(share: f32) -> Result<Self, SettingError> {
        let error = SettingError { setting: "the longest streak", expected: "from 0 to 1 of the picture's height" };
        Self::RANGE.contains(&share.into()).then_some(Self(share)).ok_or(error)
    }

    /// The share itself.
    pub fn get(self) -> f32 {
        self.0
    }
}

impl Default for StreakLength {
    fn default() -> Self {
        Self(0.2)
    }
}

impl<F: FnMut(SettingError)> Nearest<F> {
    /// A factor on motion.
    pub fn strength(&mut self, factor: f32) -> Strength {
        self.within(factor.into(), Strength::RANGE, Strength::default(), |factor| Strength::new(factor as f32))
    }

    /// A streak's length.
    pub fn streak_length(&mut self, share: f32) -> StreakLength {
        self.within(share.into(), StreakLength::RANGE, StreakLength::default(), |share| StreakLength::new(share as f32))
    }
}

/// The interval that a shutter angle is a share of, in a game whose frames come as they please.
///
/// It is the frame's own, but grows by at most a quarter from one frame to the next, and never beyond 1/20 s. A slow
/// frame then has the streaks of a usual one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pace(Option<Duration>);

impl Pace {
    const SLOWEST: Duration = Duration::from_millis(50);

    /// The share of a frame's motion that passes while the shutter is open, for a frame `elapsed` after the last.
    pub fn exposed(&mut self, shutter: Shutter, elapsed: Duration) -> f64 {
        if elapsed.is_zero() {
            return 0.0;
        }
        let interval = elapsed.min(self.0.map_or(Duration::MAX, |last| last + last / 4)).min(Self::SLOWEST);
        // One freakishly short frame must not take long to recover from.
        self.0 = Some(interval.max(self.0.unwrap_or_default() / 2));
        shutter.open_for(interval.into()).as_secs_f64() / elapsed.as_secs_f64()
    }
}

impl Curve {
    /// The moment, from opening (0) to closing (1), by which `share` of the light has arrived. Evenly spaced shares
    /// give moments that count alike.
    pub fn moment_at(&self, share: f64) -> f64 {
        let share = share.clamp(1e-9, 1.0 - 1e-9);
        (1..=24).fold(1.0, |late: f64, bit| {
            let earlier = late - 0.5f64.powi(bit);
            if self.share(0.0, earlier) >= share { earlier } else { late }
        })
    }
}
