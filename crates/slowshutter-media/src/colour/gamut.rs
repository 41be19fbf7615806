//! The primaries and white point that RGB values stand for.

use ffmpeg::color::Primaries;
use moxcms::{ColorProfile, Matrix3d, XyY, adapt_to_d50_d};

/// The CIE x and y of red, green, blue and white.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gamut(pub [[f64; 2]; 4]);

const D65: [f64; 2] = [0.3127, 0.3290];
const P3: [[f64; 2]; 3] = [[0.680, 0.320], [0.265, 0.690], [0.150, 0.060]];
/// Gamuts whose matrices differ by no more than this are one, as rounded by different files.
const ROUNDING: f64 = 0.003;

/// Those that video can name (ITU-T H.273, table 2). Of two names for one gamut, the commoner is first.
const TAGGED: [(Primaries, Gamut); 9] = [
    (Primaries::BT709, Gamut::BT709),
    (Primaries::BT2020, Gamut::BT2020),
    (Primaries::SMPTE432, Gamut([P3[0], P3[1], P3[2], D65])),
    (Primaries::SMPTE431, Gamut([P3[0], P3[1], P3[2], [0.314, 0.351]])),
    (Primaries::BT470BG, Gamut([[0.64, 0.33], [0.29, 0.60], [0.15, 0.06], D65])),
    (Primaries::SMPTE170M, Gamut([[0.63, 0.34], [0.31, 0.595], [0.155, 0.07], D65])),
    (Primaries::SMPTE240M, Gamut([[0.63, 0.34], [0.31, 0.595], [0.155, 0.07], D65])),
    (Primaries::BT470M, Gamut([[0.67, 0.33], [0.21, 0.71], [0.14, 0.08], [0.310, 0.316]])),
    (Primaries::Film, Gamut([[0.681, 0.319], [0.243, 0.692], [0.145, 0.049], [0.310, 0.316]])),
];

fn white([x, y]: [f64; 2]) -> XyY {
    XyY { x, y, yb: 1.0 }
}

impl Gamut {
    /// Also that of sRGB, and of whatever does not say.
    pub const BT709: Self = Self([[0.64, 0.33], [0.30, 0.60], [0.15, 0.06], D65]);
    pub const BT2020: Self = Self([[0.708, 0.292], [0.170, 0.797], [0.131, 0.046], D65]);

    pub fn of_tag(tag: Primaries) -> Self {
        TAGGED.iter().find(|(own, _)| *own == tag).map_or(Self::BT709, |(_, gamut)| *gamut)
    }

    pub fn tag(self) -> Option<Primaries> {
        TAGGED.iter().find(|(_, gamut)| *gamut == self).map(|(tag, _)| *tag)
    }

    /// `None` for numbers that span no colours.
    pub fn checked(self) -> Option<Self> {
        (self.volume().is_normal() && self.volume() > 1e-3).then_some(self)
    }

    /// From a profile's matrix to XYZ. A profile is adapted to D50, so its own white is lost, and D65 stands in.
    pub fn of_colorants(colorants: Matrix3d) -> Option<Self> {
        let [x, y, z] = adapt_to_d50_d(Matrix3d::IDENTITY, white(D65)).inverse().mat_mul(colorants).v;
        let [red, green, blue] = [0, 1, 2].map(|n| [x[n], y[n]].map(|part| part / (x[n] + y[n] + z[n])));
        let gamut = Self([red, green, blue, D65]).checked()?;
        Some(gamut.tag().map_or(gamut, Self::of_tag))
    }

    /// The matrix from its RGB to XYZ, adapted to D50 by Bradford's method.
    pub fn colorants(self) -> Matrix3d {
        let [red, green, blue, own] = self.0;
        let v = [red, green, blue].map(|[x, y]| [x, y, 1.0 - x - y]);
        adapt_to_d50_d(ColorProfile::rgb_to_xyz_d(Matrix3d { v }.transpose(), white(own).to_xyzd()), white(own))
    }

    /// How much of XYZ it holds.
    pub fn volume(self) -> f64 {
        self.colorants().determinant().unwrap_or(0.0).abs()
    }

    /// The matrix from its light to the same colours in `other`, or `None` if they are one.
    pub fn matrix_to(self, other: Self) -> Option<[[f32; 3]; 3]> {
        (self != other).then(|| other.colorants().inverse().mat_mul(self.colorants()).to_f32().v)
    }
}

impl PartialEq for Gamut {
    fn eq(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|gamut| gamut.colorants().v);
        a.as_flattened().iter().zip(b.as_flattened()).all(|(a, b)| (a - b).abs() <= ROUNDING)
    }
}
