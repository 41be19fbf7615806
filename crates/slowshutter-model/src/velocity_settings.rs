use std::ops::RangeInclusive;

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
