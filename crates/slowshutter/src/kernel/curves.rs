//! Transfer curves, each way, on runs of samples.

use std::f32::consts::{LN_2, LOG2_10, LOG2_E};

use super::lanes::*;
use super::mix::{self, Keep, Rule};
use crate::simd::vectorized;
use crate::{Depth, Format, Range, Transfer};

/// A transfer curve, ready to run. The quick ones are for formats whose codes are too coarse to show their error.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Curve {
    Identity,
    Gamma { gamma: f32, fine: bool },
    QuickGamma,
    Srgb { fine: bool },
    OffsetGamma(OffsetGamma),
    Pq,
    QuickPq,
    Hlg,
    Log(Log),
}

/// A camera's curve: `code = gain · log2(light + lift) + base` above `knee`, and a line through `black` below.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Log {
    gain: f32,
    lift: f32,
    base: f32,
    knee: f32,
    black: f32,
    slope: f32,
}

/// `light = ((code + offset) / (1 + offset)) ^ gamma` above the code `knee`, and `slope · code` below.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct OffsetGamma {
    gamma: f32,
    offset: f32,
    knee: f32,
    slope: f32,
}

impl OffsetGamma {
    /// The toe is the tangent that passes through black.
    fn new(gamma: f32, offset: f32) -> Self {
        let knee = offset / (gamma - 1.0);
        Self { gamma, offset, knee, slope: ((knee + offset) / (1.0 + offset)).powf(gamma) / knee }
    }

    #[inline(always)]
    fn decode<S: Simd>(self, code: Lanes<S>) -> Lanes<S> {
        let upper = pow::<S, true>((code + self.offset) * (1.0 + self.offset).recip(), self.gamma);
        code.simd_le(self.knee).select(code * self.slope, upper)
    }

    #[inline(always)]
    fn encode<S: Simd>(self, light: Lanes<S>) -> Lanes<S> {
        let upper = pow::<S, true>(light, self.gamma.recip()).mul_add(1.0 + self.offset, -self.offset);
        light.simd_le(self.knee * self.slope).select(light * self.slope.recip(), upper)
    }
}

impl Log {
    /// From the makers' form, `c · log10(a · light + b) + d`, whose unit is the full range of 10-bit codes.
    fn new(format: Format, [a, b, c, d]: [f32; 4], knee: f32, black: f32) -> Self {
        let limited = format.yuv().is_some_and(|yuv| yuv.range == Range::Limited);
        let (scale, shift) = if limited { (1023.0 / 876.0, -64.0 / 876.0) } else { (1.0, 0.0) };
        let (gain, lift) = (scale * c / LOG2_10, b / a);
        let (base, black) = (scale * (d + c * a.log10()) + shift, scale * black + shift);
        // The published slopes are rounded. This one meets the logarithm exactly, so the curve can be inverted.
        Self { gain, lift, base, knee, black, slope: (gain * (knee + lift).log2() + base - black) / knee }
    }
}

impl Curve {
    pub fn of(format: Format) -> Self {
        let fine = format.depth != Depth::Bits(8);
        let log = |terms, knee, black| Self::Log(Log::new(format, terms, knee, black));
        match format.transfer {
            Transfer::Linear => Self::Identity,
            Transfer::BT1886 if !fine => Self::QuickGamma,
            Transfer::Gamma(gamma) => Self::Gamma { gamma, fine: fine || gamma < 1.0 },
            Transfer::Srgb => Self::Srgb { fine },
            Transfer::OffsetGamma { gamma, offset } => Self::OffsetGamma(OffsetGamma::new(gamma, offset)),
            Transfer::Pq if format.depth.bits() <= 10 => Self::QuickPq,
            Transfer::Pq => Self::Pq,
            Transfer::Hlg => Self::Hlg,
            Transfer::SLog3 => log([1.0 / 0.19, 0.01 / 0.19, 261.5 / 1023.0, 420.0 / 1023.0], 0.01125, 95.0 / 1023.0),
            Transfer::VLog => log([1.0, 0.00873, 0.241514, 0.598206], 0.01, 0.125),
            Transfer::DLog => log([0.9892, 0.0108, 0.256663, 0.584555], 0.0078, 0.0929),
        }
    }

    /// Adds the light of `codes`, which it uses up, to a running mean of which the share `keep` stays.
    pub fn decode_and_add(self, mean: &mut [f32], codes: &mut [f32], keep: f32) {
        // The commonest video. The sum runs in the time that the curve spends waiting for its square roots.
        vectorized!(|simd| match self {
            Self::QuickGamma =>
                update!(simd, mean in mean, x in codes => mix::mean(mean, quick_gamma(x), splat(simd, keep))),
            Self::QuickPq =>
                update!(simd, mean in mean, x in codes => mix::mean(mean, decode_quick_pq(x), splat(simd, keep))),
            _ => {
                self.decode(codes);
                Rule::Mean.apply(mean, codes, Keep::All(keep), false, false);
            }
        });
    }

    /// Code values, 0 for black and 1 for white, to light.
    pub fn decode(self, values: &mut [f32]) {
        vectorized!(|simd| match self {
            Self::Identity => {}
            Self::QuickGamma => update!(simd, x in values => quick_gamma(x)),
            Self::Gamma { gamma, fine: false } => pow_all::<_, false>(simd, values, gamma),
            Self::Gamma { gamma, fine: true } => pow_all::<_, true>(simd, values, gamma),
            Self::Srgb { fine: false } => update!(simd, x in values => decode_srgb::<_, false>(x.abs()).copysign(x)),
            Self::Srgb { fine: true } => update!(simd, x in values => decode_srgb::<_, true>(x.abs()).copysign(x)),
            Self::OffsetGamma(curve) => update!(simd, x in values => curve.decode(x.abs()).copysign(x)),
            Self::Pq => update!(simd, x in values => decode_pq(x.abs()).copysign(x)),
            Self::QuickPq => update!(simd, x in values => decode_quick_pq(x)),
            Self::Hlg => update!(simd, x in values => decode_hlg(x.abs()).copysign(x)),
            Self::Log(log) => update!(simd, x in values => {
                let toe = (x - log.black) * log.slope.recip();
                toe.simd_lt(log.knee).select(toe, exp2::<_, true>((x - log.base) * log.gain.recip()) - log.lift)
            }),
        });
    }

    /// Light to code values.
    pub fn encode(self, values: &mut [f32]) {
        vectorized!(|simd| match self {
            Self::Identity => {}
            Self::Gamma { gamma, fine } => Self::Gamma { gamma: gamma.recip(), fine }.decode(values),
            Self::QuickGamma => pow_all::<_, false>(simd, values, 1.0 / 2.4),
            Self::Srgb { fine: false } => update!(simd, x in values => encode_srgb::<_, false>(x.abs()).copysign(x)),
            Self::Srgb { fine: true } => update!(simd, x in values => encode_srgb::<_, true>(x.abs()).copysign(x)),
            Self::OffsetGamma(curve) => update!(simd, x in values => curve.encode(x.abs()).copysign(x)),
            Self::Pq => update!(simd, x in values => encode_pq(x.abs()).copysign(x)),
            Self::QuickPq => update!(simd, x in values => encode_quick_pq(x.abs()).copysign(x)),
            Self::Hlg => update!(simd, x in values => encode_hlg(x.abs()).copysign(x)),
            Self::Log(log) => update!(simd, x in values => {
                let upper = log2::<_, true>(x + log.lift).mul_add(log.gain, log.base);
                x.simd_lt(log.knee).select(x.mul_add(log.slope, log.black), upper)
            }),
        });
    }
}

/// `x ^ 2.4`, mirrored, within 0.08 of an 8-bit code for all that 8-bit YUV can stand for (|x| < 2.3).
#[inline(always)]
fn quick_gamma<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    x * x.abs() * polynomial(x.abs().sqrt(), [0.058286816, 1.1437668, -0.25712413, 0.055709876])
}

#[inline(always)]
fn decode_srgb<S: Simd, const FINE: bool>(code: Lanes<S>) -> Lanes<S> {
    let base = code.mul_add(1.0 / 1.055, 0.055 / 1.055);
    code.simd_le(0.04045).select(code * (1.0 / 12.92), if FINE { pow::<S, true>(base, 2.4) } else { quick_gamma(base) })
}

#[inline(always)]
fn encode_srgb<S: Simd, const FINE: bool>(light: Lanes<S>) -> Lanes<S> {
    light.simd_le(0.04045 / 12.92).select(light * 12.92, pow::<S, FINE>(light, 1.0 / 2.4).mul_add(1.055, -0.055))
}

// SMPTE ST 2084: code = ((c1 + c2·y) / (1 + c3·y)) ^ m2, with y = light ^ m1. The power of 79 would magnify rounding
// past a 16-bit code, so both directions work with the ratio's distance from 1: d = (1 − c1)(1 − y) / (1 + c3·y).
const PQ_M1: f32 = 2610.0 / 16384.0;
const PQ_M2: f32 = 2523.0 / 32.0;
const PQ_ONE_LESS_C1: f32 = 1.0 - 3424.0 / 4096.0;
const PQ_C3: f32 = 2392.0 / 128.0;

#[inline(always)]
fn decode_pq<S: Simd>(code: Lanes<S>) -> Lanes<S> {
    let legal = code.min(1.0);
    let t = (log2::<S, true>(legal) * (1.0 / PQ_M2)).max(-0.5);
    let d = -t * exp2_slope::<S, true>(t);
    let y = (-d + PQ_ONE_LESS_C1).max(0.0) / d.mul_add(PQ_C3, PQ_ONE_LESS_C1);
    pow::<S, true>(y, 1.0 / PQ_M1) + (code - legal)
}

#[inline(always)]
fn encode_pq<S: Simd>(light: Lanes<S>) -> Lanes<S> {
    let legal = light.min(1.0);
    let y = pow::<S, true>(legal, PQ_M1);
    let minus_d = (y - 1.0) * PQ_ONE_LESS_C1 / y.mul_add(PQ_C3, 1.0);
    exp2::<S, true>(minus_d * log2_slope::<S, true>(minus_d) * PQ_M2) + (light - legal)
}

/// A minimax fit, mirrored, within 0.13 of a 10-bit code.
#[inline(always)]
fn decode_quick_pq<S: Simd>(code: Lanes<S>) -> Lanes<S> {
    const TERMS: [f32; 8] = [0.2562482, -0.6028026, 2.837304, -4.178293, 0.24967972, 9.117844, -11.384124, 4.704144];
    let legal = code.max(-1.0).min(1.0);
    let fit = polynomial(legal.abs().sqrt(), TERMS);
    let square = fit * fit;
    (square * legal).mul_add(square * legal.abs(), code - legal)
}

/// A minimax fit, within 0.01 of a 10-bit code.
#[inline(always)]
fn encode_quick_pq<S: Simd>(light: Lanes<S>) -> Lanes<S> {
    let legal = light.min(1.0);
    let root = legal.sqrt();
    let above = polynomial(root.sqrt(), [6.638368, 1826.2971, 1589.0881]);
    root.mul_add(above / polynomial(root.sqrt(), [1.0, 43.40356, 639.3576, 1859.444, 878.78154]), light - legal)
}

// ITU-R BT.2100.
const HLG_A: f32 = 0.178_832_77;
const HLG_B: f32 = 0.284_668_92;
const HLG_C: f32 = 0.559_910_7;

#[inline(always)]
fn decode_hlg<S: Simd>(code: Lanes<S>) -> Lanes<S> {
    let upper = (exp2::<S, true>((code - HLG_C) * (LOG2_E / HLG_A)) + HLG_B) * (1.0 / 12.0);
    code.simd_le(0.5).select(code * code * (1.0 / 3.0), upper)
}

#[inline(always)]
fn encode_hlg<S: Simd>(light: Lanes<S>) -> Lanes<S> {
    let upper = log2::<S, true>(light.mul_add(12.0, -HLG_B)).mul_add(HLG_A * LN_2, HLG_C);
    light.simd_le(1.0 / 12.0).select((light * 3.0).sqrt(), upper)
}
