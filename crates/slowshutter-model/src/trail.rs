use std::{fmt, str::FromStr};

use crate::keyword::keywords;
use crate::{Cuts, Highlights, Keyable, Keys, Light, SettingError, Time};

/// The share of a trail's history that is left after 1/60 s: at least 0, and below 1.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Amount(f64);

impl Amount {
    const INVALID: SettingError = SettingError { setting: "amount", expected: "at least 0 and below 1" };

    /// 0.5 is the classic subtle look, and 0.9 the default.
    pub fn new(amount: f64) -> Result<Self, SettingError> {
        if (0.0..1.0).contains(&amount) { Ok(Self(amount)) } else { Err(Self::INVALID) }
    }

    /// The amount at which a trail fades to half in `seconds`.
    pub fn from_half_life(seconds: f64) -> Result<Self, SettingError> {
        Self::new(0.5f64.powf(1.0 / (60.0 * seconds)))
            .map_err(|_| SettingError { setting: "half-life", expected: "a finite time, 0 or more" })
    }

    /// The share itself.
    pub fn get(self) -> f64 {
        self.0
    }

    /// What a step of `seconds` does to the history. A negative or NaN step counts as none.
    pub fn decay(self, seconds: f64) -> Decay {
        Decay { amount: self.0, steps: 60.0 * seconds.max(0.0) }
    }

    /// How long it takes until only this `share` of the history is left.
    pub fn seconds_to_fade_to(self, share: f64) -> f64 {
        share.ln() / self.0.ln() / 60.0
    }
}

impl Keyable for Amount {
    fn toward(self, other: Self, share: f64) -> Self {
        Self::new(self.0 + (other.0 - self.0) * share).unwrap_or(self)
    }
}

impl Default for Amount {
    fn default() -> Self {
        Self(0.9)
    }
}

impl FromStr for Amount {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        Self::new(text.trim().parse().map_err(|_| Self::INVALID)?)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One frame's step of a trail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decay {
    /// The share left after 1/60 s.
    pub amount: f64,
    /// The step's length in sixtieths of a second.
    pub steps: f64,
}

impl Decay {
    /// The share of history kept at a pixel of sharpness `s`: `min(amount, 1 − s) ^ steps`.
    ///
    /// A base of 0 gives 0 even when no time has passed.
    pub fn keep(self, sharpness: f64) -> f64 {
        let base = self.amount.min(1.0 - sharpness);
        if base > 0.0 { base.powf(self.steps) } else { 0.0 }
    }
}

keywords! {
    /// How a frame enters a trail's history.
    TrailBlend, "blend" {
        /// `history = keep · history + (1 − keep) · frame`
        Mix = "mix",
        /// `history = max(frame, keep · history)` per RGB channel, for light painting.
        Lighten = "lighten",
    }
}

keywords! {
    /// What a trail does with alpha.
    TrailAlpha, "alpha" {
        /// The result has the current frame's alpha.
        Keep = "keep",
        /// Premultiplied colour and alpha are trailed, for overlays on a transparent background.
        Blend = "blend",
    }
}

/// The look of a trail.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TrailSettings {
    /// How long it is.
    pub amount: Amount,
    /// How a frame enters it.
    pub blend: TrailBlend,
    /// Whether alpha is trailed.
    pub alpha: TrailAlpha,
    /// What is summed.
    pub light: Light,
}

/// The look of a trail on a clip, whose amount may change and which may have cuts.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipTrailSettings {
    /// How long it is.
    pub amount: Keys<Amount>,
    /// How a frame enters it.
    pub blend: TrailBlend,
    /// Whether alpha is trailed.
    pub alpha: TrailAlpha,
    /// What is summed.
    pub light: Light,
    /// How much brighter clipped light counts.
    pub highlights: Keys<Highlights>,
    /// Whether it starts again at a scene cut. By default it does not.
    pub cuts: Cuts,
}

impl Default for ClipTrailSettings {
    fn default() -> Self {
        let TrailSettings { amount, blend, alpha, light } = TrailSettings::default();
        Self { amount: amount.into(), blend, alpha, light, highlights: Keys::default(), cuts: Cuts::Ignore }
    }
}

impl ClipTrailSettings {
    /// The settings for the frame that stands for this time.
    pub fn at(&self, time: Time) -> TrailSettings {
        // An amount of 0 switches a trail off, but a later key needs the history.
        let least = if self.amount.constant().is_some() { 0.0 } else { f64::MIN_POSITIVE };
        TrailSettings {
            amount: Amount(self.amount.at(time).0.max(least)),
            blend: self.blend,
            alpha: self.alpha,
            light: self.light,
        }
    }

    /// How long ago a frame may be and still show by a code, in samples of so many bits.
    pub fn memory(&self, bits: u8) -> Time {
        // The light of the first code above black: in 8 bits on a gamma of 2.4, and in 16 bits or in PQ.
        let brightest = self.highlights.values().map(|own| f64::from(own.stops()).exp2()).fold(1.0, f64::max);
        let faintest = if bits > 8 { 1e-12 } else { 1e-6 } / brightest;
        Time::from_secs_f64(self.amount.values().map(|amount| amount.seconds_to_fade_to(faintest)).fold(0.0, f64::max))
    }
}
