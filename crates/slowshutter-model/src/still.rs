use crate::keyword::keywords;
use crate::{Curve, Highlights, Light, Span, Time};

keywords! {
    /// How frames add up to a long exposure.
    StillBlend, "blend" {
        /// The mean light, as through a dark filter: water, clouds, crowds.
        Mean = "mean",
        /// The most light at each pixel: light and star trails.
        Lighten = "lighten",
        /// The middle value at each pixel: passers-by vanish.
        Median = "median",
    }
}

keywords! {
    /// What becomes of the time between two frames of a long exposure.
    Gaps, "gaps" {
        /// Motion goes on through it, so a fast lamp draws a line.
        Fill = "fill",
        /// Only the frames count, so it draws a row of dots.
        Keep = "keep",
    }
}

impl Gaps {
    /// Above this many pixels, rebuilding motion takes over 2 GB, so a mean only does it when told to.
    const MOST_FILLED: usize = 9_000_000;

    /// What is done unless the user says, for frames of so many pixels.
    pub fn usual(blend: StillBlend, pixels: usize) -> Self {
        if blend == StillBlend::Mean && pixels > Self::MOST_FILLED { Self::Keep } else { Self::Fill }
    }
}

/// The look of a long exposure.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StillSettings {
    /// How frames add up.
    pub blend: StillBlend,
    /// How much each moment counts.
    pub curve: Curve,
    /// Whether older light fades: by the square of its moment, from 0 at the start to 1 at the end.
    pub comet: bool,
    /// What is summed.
    pub light: Light,
    /// How much brighter clipped light counts.
    pub highlights: Highlights,
}

impl StillSettings {
    /// Whether every moment counts the same, so that the exposure's length need not be known.
    pub fn is_even(&self) -> bool {
        self.curve == Curve::Box && !self.comet
    }

    /// Whether the exposure's length must be known before its first frame is added.
    pub fn needs_length(&self) -> bool {
        !self.is_even() || self.blend == StillBlend::Median
    }

    /// How much the frame shown during `frame` counts in an exposure that lasts for the `whole`.
    ///
    /// For a mean or a median it is a share of at most 1. For lighten it is a gain, which is 1 where the curve peaks.
    pub fn weight(&self, frame: Span, whole: Span) -> f64 {
        const PARTS: usize = 1020;
        let moment = |time: Time| ((time - whole.start).as_secs_f64() / whole.duration().as_secs_f64()).clamp(0.0, 1.0);
        let (from, to) = (moment(frame.start), moment(frame.end));
        let fade = if self.comet { to * to } else { 1.0 };
        let flash = if frame.end >= whole.end { self.curve.flash() } else { 0.0 };
        if self.blend != StillBlend::Lighten {
            return fade * (self.curve.share(from, to) + flash);
        } else if self.curve == Curve::Box {
            return fade;
        }
        let height = |part: usize| self.curve.share(part as f64 / PARTS as f64, (part + 1) as f64 / PARTS as f64);
        let first = (from * PARTS as f64).round().min(PARTS as f64 - 1.0) as usize;
        let own = (first..((to * PARTS as f64).round() as usize).max(first + 1)).map(height).fold(0.0, f64::max);
        fade * (own / (0..PARTS).map(height).fold(f64::MIN_POSITIVE, f64::max) * (1.0 - self.curve.flash()) + flash)
    }
}
