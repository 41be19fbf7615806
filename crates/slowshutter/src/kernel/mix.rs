//! The ways in which a frame's values enter a running sum.
//!
//! A mean is kept as it goes, `sum = frame + keep · (sum − frame)`, and not divided at the end. Where nothing
//! changes, that gives back exactly what went in.

use super::lanes::*;
use crate::simd::vectorized;

/// The share of the sum that stays: one number, or one for each value.
#[derive(Clone, Copy)]
pub(crate) enum Keep<'a> {
    All(f32),
    Each(&'a [f32]),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rule {
    /// The weighted mean.
    Mean,
    /// The mean, moved at least one step of an f32 toward the frame, so that rounding cannot stall a slow fade.
    Fade,
    /// `max(frame, min(sum, keep · sum))`
    Lighten,
}

/// Far below any visible light, and far above the subnormal numbers that make arithmetic slow.
const NOTHING: f32 = 1e-24;

impl Rule {
    /// Adds `frame` to `sum`, and leaves the result in both if `echo` is set. With `guard`, a NaN or infinite value
    /// is passed over, and one that is in the sum gives way to the next finite value.
    pub fn apply(self, sum: &mut [f32], frame: &mut [f32], keep: Keep, guard: bool, echo: bool) {
        vectorized!(simd => match (self, guard) {
            (Self::Mean, false) => run(simd, Self::Mean, false, sum, frame, keep, echo),
            (Self::Fade, false) => run(simd, Self::Fade, false, sum, frame, keep, echo),
            _ => run(simd, self, guard, sum, frame, keep, echo),
        });
    }
}

#[inline(always)]
fn run<S: Simd>(simd: S, rule: Rule, guard: bool, sum: &mut [f32], frame: &mut [f32], keep: Keep, echo: bool) {
    let pairs = sum.as_chunks_mut().0.iter_mut().zip(frame.as_chunks_mut().0);
    for (n, (sum, frame)) in pairs.enumerate() {
        let keep = match keep {
            Keep::All(keep) => splat(simd, keep),
            Keep::Each(keep) => load(simd, keep, n * LANES),
        };
        let (old, new) = (Lanes::load_array_ref(simd, sum), Lanes::load_array_ref(simd, frame));
        let mut result = match rule {
            Rule::Mean => (old - new).mul_add(keep, new),
            Rule::Fade => {
                let (left, step) = ((old - new) * keep, new.abs().mul_add(f32::EPSILON, NOTHING));
                new + (left - left.max(-step).min(step))
            }
            Rule::Lighten => old.mul_add(keep, -NOTHING).max(0.0).min(old).max(new),
        };
        if guard {
            let fresh = new.is_finite();
            result = (fresh & old.is_finite() & result.is_finite()).select(result, fresh.select(new, old));
        }
        result.store_array(sum);
        if echo {
            result.store_array(frame);
        }
    }
}
