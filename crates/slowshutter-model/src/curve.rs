use std::{fmt, str::FromStr, sync::Arc};

use crate::SettingError;

/// How much light the shutter lets in at each moment between opening (0) and closing (1).
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Curve {
    /// The same throughout, as a film camera's.
    #[default]
    Box,
    /// Rising to the middle, then falling.
    Triangle,
    /// A bell, cut off three standard deviations from the middle.
    Gaussian,
    /// A streak that ends sharp: half the light evenly, and half in a flash as the shutter closes.
    RearCurtain,
    /// A weight for each of some equal parts.
    Weights(Weights),
}

/// Weights for equal parts of the shutter, earliest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights(Arc<[f64]>);

impl Weights {
    const INVALID: SettingError = SettingError {
        setting: "a curve",
        expected: "box, triangle, gaussian, rear-curtain, or weights like 1,2,4 (none negative, not all 0)",
    };

    /// Their scale does not matter. None may be negative, and one must be above 0.
    pub fn new(weights: &[f64]) -> Result<Self, SettingError> {
        let total: f64 = weights.iter().sum();
        let valid = total.is_normal() && weights.iter().all(|weight| *weight >= 0.0);
        if valid { Ok(Self(weights.into())) } else { Err(Self::INVALID) }
    }

    fn share_before(&self, moment: f64) -> f64 {
        let parts = moment * self.0.len() as f64;
        let before = self.0.iter().enumerate().map(|(n, weight)| weight * (parts - n as f64).clamp(0.0, 1.0));
        before.sum::<f64>() / self.0.iter().sum::<f64>()
    }
}

impl Curve {
    /// The share of the light that arrives between two moments, apart from the [flash](Self::flash).
    pub fn share(&self, from: f64, to: f64) -> f64 {
        (self.share_before(to) - self.share_before(from)).max(0.0)
    }

    /// The share of the light that arrives at the very moment when the shutter closes.
    pub fn flash(&self) -> f64 {
        if *self == Self::RearCurtain { 0.5 } else { 0.0 }
    }

    /// The moment, from opening (0) to closing (1), by which `share` of the light has arrived. Evenly spaced shares
    /// give moments that count alike.
    pub fn moment_at(&self, share: f64) -> f64 {
        let share = share.clamp(1e-9, 1.0 - 1e-9);
        (1..=24).fold(1.0, |late: f64, bit| {
            let earlier = late - 0.5f64.powi(bit);
            if self.share(0.0, earlier) >= share { earlier } else { late }
        })
    }

    fn share_before(&self, moment: f64) -> f64 {
        let u = moment.clamp(0.0, 1.0);
        match self {
            Self::Box | Self::RearCurtain => u * (1.0 - self.flash()),
            Self::Triangle if u < 0.5 => 2.0 * u * u,
            Self::Triangle => 1.0 - 2.0 * (1.0 - u) * (1.0 - u),
            Self::Gaussian => {
                let bell = |u: f64| libm::erf((u - 0.5) * 6.0 / std::f64::consts::SQRT_2);
                0.5 + 0.5 * bell(u) / bell(1.0)
            }
            Self::Weights(weights) => weights.share_before(u),
        }
    }

    const NAMED: [(&str, Self); 4] = [
        ("box", Self::Box),
        ("triangle", Self::Triangle),
        ("gaussian", Self::Gaussian),
        ("rear-curtain", Self::RearCurtain),
    ];
}

/// Reads a curve's name, or weights like `1,2,4`.
impl FromStr for Curve {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        if let Some((_, curve)) = Self::NAMED.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
            return Ok(curve);
        }
        let weights: Result<Vec<f64>, _> = text.split(',').map(|weight| weight.trim().parse()).collect();
        Weights::new(&weights.map_err(|_| Weights::INVALID)?).map(Self::Weights)
    }
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Weights(weights) => f.write_str(&weights.0.iter().map(f64::to_string).collect::<Vec<_>>().join(",")),
            _ => Self::NAMED.iter().filter(|(_, curve)| curve == self).try_for_each(|(name, _)| f.write_str(name)),
        }
    }
}
