//! Sixteen floats at a time, and the powers and logarithms that curves are made of.

pub(crate) use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};

pub(crate) const LANES: usize = 16;
pub(crate) type Lanes<S> = f32x16<S>;

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Lanes<S> {
    Lanes::splat(simd, value)
}

/// 0, 1, 2 and so on.
#[inline(always)]
pub(crate) fn ramp<S: Simd>(simd: S) -> Lanes<S> {
    Lanes::load_array(simd, std::array::from_fn(|lane| lane as f32))
}

/// The sixteen values from `at`.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> Lanes<S> {
    Lanes::from_slice(simd, &values[at..at + LANES])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(lanes: Lanes<S>, values: &mut [f32], at: usize) {
    lanes.store_slice(&mut values[at..at + LANES]);
}

/// Sets each vector of `$values` to `$result`, in which `$own` is that vector and each `$name` the one at the same
/// place in `$source`. Lengths are multiples of [`LANES`]. A macro, since a closure might not be inlined.
macro_rules! update {
    ($simd:ident, $own:pat in $values:expr $(, $name:ident in $source:expr)* => $result:expr) => {{
        let chunks = $values.as_chunks_mut::<{ $crate::kernel::lanes::LANES }>().0;
        $(let $name = &$source.as_chunks::<{ $crate::kernel::lanes::LANES }>().0[..chunks.len()];)*
        for (_n, chunk) in chunks.iter_mut().enumerate() {
            let $own = $crate::kernel::lanes::Lanes::load_array_ref($simd, chunk);
            $(let $name = $crate::kernel::lanes::Lanes::load_array_ref($simd, &$name[_n]);)*
            $result.store_array(chunk);
        }
    }};
}

pub(crate) use update;

/// Added to a float below 2²², this rounds it to an integer and leaves that integer in the low bits.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
pub(crate) fn polynomial<S: Simd, const N: usize>(x: Lanes<S>, terms: [f32; N]) -> Lanes<S> {
    let mut sum = splat(x.token(), terms[N - 1]);
    for n in (0..N - 1).rev() {
        sum = sum.mul_add(x, terms[n]);
    }
    sum
}

// The polynomials are minimax fits. `FINE` is good to an f32's last bits; without it, the error is 1e-4, a
// fortieth of an 8-bit code.

/// `log2(1 + f) / f`, for `1 + f` from √½ to √2.
#[inline(always)]
pub(crate) fn log2_slope<S: Simd, const FINE: bool>(f: Lanes<S>) -> Lanes<S> {
    use std::f32::consts::LOG2_E;
    if FINE {
        polynomial(
            f,
            [LOG2_E, -0.7213472, 0.48091027, -0.36071628, 0.28793904, -0.23867548, 0.21521266, -0.20893547, 0.12926511],
        )
    } else {
        polynomial(f, [1.4417604, -0.7249044, 0.51751465, -0.32963395])
    }
}

/// `(2^r − 1) / r`, for `r` from −½ to ½.
#[inline(always)]
pub(crate) fn exp2_slope<S: Simd, const FINE: bool>(r: Lanes<S>) -> Lanes<S> {
    if FINE {
        polynomial(r, [std::f32::consts::LN_2, 0.2402265, 0.05550357, 0.009618031, 0.0013390871, 0.00015469738])
    } else {
        polynomial(r, [0.69328296, 0.24221113, 0.055008743])
    }
}

/// For `x ≥ 0`. Zero gives −127.
#[inline(always)]
pub(crate) fn log2<S: Simd, const FINE: bool>(x: Lanes<S>) -> Lanes<S> {
    const ROOT_HALF: i32 = std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32;
    let bits = x.bitcast::<i32x16<S>>() - ROOT_HALF;
    let f = ((bits & 0x7f_ffff) + ROOT_HALF).bitcast::<Lanes<S>>() - 1.0;
    f.mul_add(log2_slope::<S, FINE>(f), (bits >> 23).to_float::<Lanes<S>>())
}

/// For `y < 127`. The result is never below 2⁻¹⁰⁰, which keeps slow subnormal numbers out of later sums.
#[inline(always)]
pub(crate) fn exp2<S: Simd, const FINE: bool>(y: Lanes<S>) -> Lanes<S> {
    let y = y.max(-100.0);
    let whole = y + ROUNDER;
    let r = y - (whole - ROUNDER);
    let power = r.mul_add(exp2_slope::<S, FINE>(r), 1.0);
    (power.bitcast::<i32x16<S>>() + (whole.bitcast::<i32x16<S>>() << 23)).bitcast()
}

/// For `x ≥ 0`.
#[inline(always)]
pub(crate) fn pow<S: Simd, const FINE: bool>(x: Lanes<S>, power: f32) -> Lanes<S> {
    exp2::<S, FINE>(log2::<S, FINE>(x) * power)
}

/// Raises the magnitudes of `values` to a power. Logarithms are taken some vectors ahead of their exponentials, since
/// one long chain of steps would leave most of the processor idle.
#[inline(always)]
pub(crate) fn pow_all<S: Simd, const FINE: bool>(simd: S, values: &mut [f32], power: f32) {
    let mut logs = [0.0; 16 * LANES];
    for values in values.chunks_mut(logs.len()) {
        let logs = &mut logs[..values.len()];
        update!(simd, _ in logs, x in values => log2::<S, FINE>(x.abs()) * power);
        update!(simd, x in values, log in logs => exp2::<S, FINE>(log).copysign(x));
    }
}

/// The square root of each magnitude, with its sign.
#[inline(always)]
pub(crate) fn root<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    x.abs().sqrt().copysign(x)
}

/// 0 up to `from`, 1 from `to`, and a straight line between.
#[inline(always)]
pub(crate) fn rise<S: Simd>(x: Lanes<S>, from: f32, to: f32) -> Lanes<S> {
    ((x - from) * (to - from).recip()).max(0.0).min(1.0)
}

/// `share` of the way from `a` to `b`.
#[inline(always)]
pub(crate) fn lerp<S: Simd>(a: Lanes<S>, b: Lanes<S>, share: Lanes<S>) -> Lanes<S> {
    (b - a).mul_add(share, a)
}

/// How far two vectors are apart, on the axis where that is further.
#[inline(always)]
pub(crate) fn apart<S: Simd>(a: [Lanes<S>; 2], b: [Lanes<S>; 2]) -> Lanes<S> {
    (a[0] - b[0]).abs().max((a[1] - b[1]).abs())
}

/// The lanes of `values` that have these numbers.
#[inline(always)]
pub(crate) fn pick<S: Simd>(values: Lanes<S>, numbers: Lanes<S>) -> Lanes<S> {
    let bytes = numbers.to_int::<i32x16<S>>() * 0x0404_0404 + 0x0302_0100;
    values.swizzle_dyn(bytes.bitcast::<fearless_simd::u8x64<S>>())
}

/// The whole parts of values that are not negative.
#[inline(always)]
pub(crate) fn whole<S: Simd>(values: Lanes<S>) -> [u32; LANES] {
    values.to_int::<i32x16<S>>().cast_unsigned().to_array()
}

/// Four channels of sixteen pixels, to sixteen pixels of four channels.
#[inline(always)]
pub(crate) fn to_pixels<S: Simd>([a, b, c, d]: [Lanes<S>; 4]) -> [Lanes<S>; 4] {
    let (ac, bd) = (a.interleave(c), b.interleave(d));
    let (low, high) = (ac.0.interleave(bd.0), ac.1.interleave(bd.1));
    [low.0, low.1, high.0, high.1]
}

/// The reverse of [`to_pixels`].
#[inline(always)]
pub(crate) fn to_channels<S: Simd>([a, b, c, d]: [Lanes<S>; 4]) -> [Lanes<S>; 4] {
    let (low, high) = (a.deinterleave(b), c.deinterleave(d));
    let (ac, bd) = (low.0.deinterleave(high.0), low.1.deinterleave(high.1));
    [ac.0, bd.0, ac.1, bd.1]
}

/// Whether points lie on a picture of this size, in which a pixel's centre is a whole number.
#[inline(always)]
pub(crate) fn is_inside<S: Simd>(x: Lanes<S>, y: Lanes<S>, (width, height): (usize, usize)) -> mask32x16<S> {
    x.simd_ge(-0.5) & y.simd_ge(-0.5) & x.simd_le(width as f32 - 0.5) & y.simd_le(height as f32 - 0.5)
}
