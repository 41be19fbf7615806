use std::{fmt, str::FromStr};

use crate::{Keyable, SettingError};

/// By how many stops clipped light counts as brighter while it is summed.
///
/// The gain rises smoothly from none at [`Self::KNEE`] of white to all at white. It is undone afterwards, so what stands
/// still is unchanged.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Highlights(f32);

impl Highlights {
    /// The share of white at which the gain starts.
    pub const KNEE: f32 = 0.8;
    const INVALID: SettingError = SettingError { setting: "highlights", expected: "from 0 to 16 stops" };

    /// From 0 to 16.
    pub fn new(stops: f32) -> Result<Self, SettingError> {
        if (0.0..=16.0).contains(&stops) { Ok(Self(stops)) } else { Err(Self::INVALID) }
    }

    /// Each one doubles the light.
    pub fn stops(self) -> f32 {
        self.0
    }
}

impl Keyable for Highlights {
    fn toward(self, other: Self, share: f64) -> Self {
        Self::new(self.0 + (other.0 - self.0) * share as f32).unwrap_or(other)
    }
}

impl FromStr for Highlights {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        Self::new(text.trim().parse().map_err(|_| Self::INVALID)?)
    }
}

impl fmt::Display for Highlights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
