//! The ways in which a frame's values enter a running sum.
//!
//! A mean is kept as it goes, `sum = frame + keep · (sum − frame)`, and not divided at the end. Where nothing
//! changes, that gives back exactly what went in.

use super::lanes::*;
use super::samples::{Sample, narrow, padded, widen, with_sample};
use super::{PixelConverter, Tile};
use crate::simd::{prefetch, vectorized};
use crate::{Depth, Frame, FrameMut};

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

#[inline(always)]
pub(crate) fn mean<S: Simd>(old: Lanes<S>, new: Lanes<S>, keep: Lanes<S>) -> Lanes<S> {
    (old - new).mul_add(keep, new)
}

impl Rule {
    /// Adds `frame` to `sum`, and leaves the result in both if `echo` is set. With `guard`, a NaN or infinite value
    /// is passed over, and one that is in the sum gives way to the next finite value.
    pub fn apply(self, sum: &mut [f32], frame: &mut [f32], keep: Keep, guard: bool, echo: bool) {
        vectorized!(|simd| match (self, keep, guard, echo) {
            (Self::Mean, Keep::All(_), false, false) => Self::Mean.run(simd, sum, frame, keep, false, false),
            (Self::Fade, _, false, true) => Self::Fade.run(simd, sum, frame, keep, false, true),
            _ => self.run(simd, sum, frame, keep, guard, echo),
        });
    }

    /// Adds a tile of `source` to `sum`, and stores the result in `target`, all in one pass. It is for a converter that
    /// [is plain](PixelConverter::is_plain), and takes half the time of reading, adding and writing.
    pub fn apply_in_one_pass<'k>(
        self,
        converter: &PixelConverter,
        tile: Tile,
        sum: &mut [f32],
        source: &Frame,
        target: &mut FrameMut,
        keep: impl Fn(usize) -> Keep<'k>,
    ) {
        let (converter, source, depth) = (*converter, *source, converter.format.depth);
        with_sample!(depth, T => vectorized!(|simd| for plane in 0..converter.format.planes() {
            let ((rows, bytes, pitch), end) = (converter.part(plane, tile), target.plane_rows(plane).end);
            let (sum, keep) = (&mut sum[converter.channel(plane, tile)], keep(plane));
            for (y, at) in (rows.start..rows.end.min(end)).zip([0, pitch]) {
                let next = (y + rows.len()).min(end - 1);
                prefetch(&source.row(plane, next)[bytes.clone()]);
                let (from, to) = (&source.row(plane, y)[bytes.clone()], &mut target.row_mut(plane, y)[bytes.clone()]);
                match (self, keep) {
                    (Self::Fade, Keep::All(_)) => Self::Fade.run_on_samples::<_, T>(simd, depth, &mut sum[at..], from, to, keep),
                    _ => self.run_on_samples::<_, T>(simd, depth, &mut sum[at..], from, to, keep.from(at)),
                }
            }
        }));
    }

    #[inline(always)]
    fn run<S: Simd>(self, simd: S, sum: &mut [f32], frame: &mut [f32], keep: Keep, guard: bool, echo: bool) {
        for (n, (sum, frame)) in sum.as_chunks_mut().0.iter_mut().zip(frame.as_chunks_mut().0).enumerate() {
            let result = self.step(sum, Lanes::load_array_ref(simd, frame), keep.lanes(simd, n), guard);
            if echo {
                result.store_array(frame);
            }
        }
    }

    #[inline(always)]
    fn run_on_samples<S: Simd, T: Sample>(
        self,
        simd: S,
        depth: Depth,
        sum: &mut [f32],
        source: &[u8],
        target: &mut [u8],
        keep: Keep,
    ) {
        let (peak, scale, sum) = (depth.peak(), depth.peak().recip(), sum.as_chunks_mut().0);
        let (source, source_rest) = bytemuck::cast_slice::<u8, T>(source).as_chunks();
        let (target, target_rest) = bytemuck::cast_slice_mut::<u8, T>(target).as_chunks_mut();
        for (n, ((sum, source), target)) in sum.iter_mut().zip(source).zip(target).enumerate() {
            *target = narrow(self.step(sum, widen(simd, source, scale), keep.lanes(simd, n), T::IS_FLOAT), peak);
        }
        if !source_rest.is_empty() {
            let (n, new) = (source.len(), widen(simd, &padded(source_rest), scale));
            let result = narrow::<S, T>(self.step(&mut sum[n], new, keep.lanes(simd, n), T::IS_FLOAT), peak);
            target_rest.copy_from_slice(&result[..source_rest.len()]);
        }
    }

    #[inline(always)]
    fn step<S: Simd>(self, sum: &mut [f32; LANES], new: Lanes<S>, keep: Lanes<S>, guard: bool) -> Lanes<S> {
        let old = Lanes::load_array_ref(new.token(), sum);
        let mut result = match self {
            Self::Mean => mean(old, new, keep),
            Self::Fade => {
                let (left, least) = ((old - new) * keep, new.abs().mul_add(f32::EPSILON, NOTHING));
                new + (left.abs() - least).max(0.0).copysign(left)
            }
            Self::Lighten => old.mul_add(keep, -NOTHING).max(0.0).min(old).max(new),
        };
        if guard {
            let fresh = new.is_finite();
            result = (fresh & old.is_finite() & result.is_finite()).select(result, fresh.select(new, old));
        }
        result.store_array(sum);
        result
    }
}

impl Keep<'_> {
    #[inline(always)]
    fn lanes<S: Simd>(self, simd: S, n: usize) -> Lanes<S> {
        match self {
            Self::All(keep) => splat(simd, keep),
            Self::Each(keep) => load(simd, keep, n * LANES),
        }
    }

    /// For the values from `start` on.
    fn from(self, start: usize) -> Self {
        if let Self::Each(keep) = self { Self::Each(&keep[start..]) } else { self }
    }
}
