use std::{fmt, str::FromStr};

use crate::SettingError;

/// The curve from code values to light.
///
/// Display curves are mirrored below 0 and go on above 1, so codes outside the legal range survive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transfer {
    /// Code values are light.
    Linear,
    /// IEC 61966-2-1.
    Srgb,
    /// A plain power, from 0.2 to 5.
    Gamma(f32),
    /// `((code + offset) / (1 + offset)) ^ gamma`, with a straight toe that meets it smoothly. Colour profiles have such
    /// curves: BT.709's camera curve is 2.222 and 0.099, and CIE lightness is 3 and 0.16.
    OffsetGamma {
        /// Above 1, and at most 5.
        gamma: f32,
        /// Above 0, and below `gamma − 1`.
        offset: f32,
    },
    /// SMPTE ST 2084. What lies above 1 is carried as code values.
    Pq,
    /// ITU-R BT.2100 hybrid log-gamma, as scene light.
    Hlg,
    /// Sony's S-Log3.
    SLog3,
    /// Panasonic's V-Log.
    VLog,
    /// DJI's D-Log.
    DLog,
}

impl Transfer {
    /// How standard-range video is shown.
    pub const BT1886: Self = Self::Gamma(2.4);

    const NAMED: [(&str, Self); 8] = [
        ("linear", Self::Linear),
        ("srgb", Self::Srgb),
        ("bt1886", Self::BT1886),
        ("pq", Self::Pq),
        ("hlg", Self::Hlg),
        ("s-log3", Self::SLog3),
        ("v-log", Self::VLog),
        ("d-log", Self::DLog),
    ];

    /// Whether its numbers are within their ranges.
    pub fn is_valid(self) -> bool {
        match self {
            Self::Gamma(gamma) => (0.2..=5.0).contains(&gamma),
            Self::OffsetGamma { gamma, offset } => gamma <= 5.0 && offset > 0.0 && offset < gamma - 1.0,
            _ => true,
        }
    }
}

/// Reads a curve's name or a plain gamma, such as `2.2`.
impl FromStr for Transfer {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let plain = |name: &str| name.trim().replace('-', "").to_ascii_lowercase();
        let named = Self::NAMED.into_iter().find(|(name, _)| plain(name) == plain(text)).map(|(_, transfer)| transfer);
        named.or_else(|| text.trim().parse().ok().map(Self::Gamma)).filter(|transfer| transfer.is_valid()).ok_or(
            SettingError {
                setting: "transfer",
                expected: "linear, srgb, bt1886, pq, hlg, s-log3, v-log, d-log, or a gamma from 0.2 to 5",
            },
        )
    }
}

impl fmt::Display for Transfer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gamma(gamma) => gamma.fmt(f),
            Self::OffsetGamma { gamma, offset } => write!(f, "gamma {gamma:.2} with an offset of {offset:.3}"),
            _ => Self::NAMED.iter().filter(|(_, other)| other == self).try_for_each(|(name, _)| f.write_str(name)),
        }
    }
}
