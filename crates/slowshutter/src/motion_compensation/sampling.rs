use super::light_curve::LightCurve;
use crate::Quality;

/// How finely streaks are sampled. Counts are for a whole segment.
pub(super) struct Sampling {
    /// Pixels between samples of one picture. The other's fall between them.
    spacing: f32,
    most_steps: f32,
    /// How often it is asked again what is in front.
    most_stages: f32,
    /// Streaks shorter than this many pixels are sampled through a cubic of this crispness. At 1 it also keeps all noise.
    sharp_below: f32,
    crispness: f32,
    /// How much doubt softens. Finer cells leave finer faults.
    pub softening: f32,
}

/// Close to one picture the other's samples do little to fill the gaps, so samples are up to this many times closer.
const CLOSER: f32 = 1.5;
/// A motion of up to so many pixels gets a step for each.
const SHORT: f32 = 3.0;
/// A step is not added for less than this share of one.
const SLACK: f32 = 0.1;
/// However short the shutter, a streak counts as this share of its motion: what is fast is blurred in the source.
const LEAST_STREAK: f32 = 0.1;

impl Sampling {
    pub fn of(quality: Quality) -> Self {
        let (spacing, most_steps, most_stages, sharp_below, crispness, softening) = match quality {
            Quality::Fast => (3.0, 24.0, 6.0, 3.0, 0.75, 1.0),
            Quality::Default => (2.0, 64.0, 12.0, 4.0, 0.75, 1.0),
            Quality::High => (1.5, 128.0, 24.0, 10.0, 1.0, 0.55),
        };
        Self { spacing, most_steps, most_stages, sharp_below, crispness, softening }
    }

    /// For things that move `apart` cells past each other.
    #[inline(always)]
    pub fn stages(&self, apart: f32, light: &LightCurve) -> usize {
        (apart.min(self.most_stages) * light.length).ceil().max(1.0) as usize
    }

    /// For a motion of so many `pixels`, during a `share` of the light's time.
    #[inline(always)]
    pub fn steps(&self, pixels: f32, share: f32, light: &LightCurve) -> f32 {
        let spacing = self.spacing / (4.0 * (light.t(0.5) - 0.5).abs()).clamp(1.0, CLOSER);
        let whole = (pixels / spacing).max(pixels.min(SHORT)).min(self.most_steps);
        (whole * share * light.length - SLACK).ceil().max(1.0)
    }

    /// Whether a picture that mostly moves by so many `pixels` has much that is sampled through a cubic.
    pub fn is_slow(&self, pixels: f32) -> bool {
        pixels < 1.5 * self.sharp_below
    }

    /// The crispness of the cubic for a motion of so many `pixels`, unless bilinear samples do.
    #[inline(always)]
    pub fn cubic(&self, pixels: f32, light: &LightCurve) -> Option<f32> {
        (pixels > 0.0 && pixels * (2.0 * light.length).clamp(LEAST_STREAK, 1.0) < self.sharp_below)
            .then_some(self.crispness)
    }
}
