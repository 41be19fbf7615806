//! The shutter's integral along the paths of a segment.
//!
//! Where to sample is worked out for sixteen cells at once. A cell's pixels share its path, so each of its samples
//! is then a few whole vectors of a [`Canvas`].

use fearless_simd::f32x8;

use super::canvas::{Canvas, SampleList};
use super::light_curve::LightCurve;
use super::sampling::Sampling;
use super::segment::FlowSegment;
use crate::flow::store_all;
use crate::kernel::lanes::*;
use crate::simd::vectorized;

/// One part of one exposure, ready to be summed.
pub(super) struct Streaks<'a> {
    pub segment: &'a FlowSegment,
    pub canvases: &'a [Canvas; 2],
    pub light: LightCurve,
    pub sampling: Sampling,
    pub fronts: &'a [Vec<u32>],
}

impl Streaks<'_> {
    /// Draws the rows of `strip`, which starts at row `top` and is one row of cells, and writes their `doubt`.
    pub fn draw(&self, top: usize, strip: &mut [f32], stride: usize, list: &mut SampleList, doubt: [&mut [f32]; 3]) {
        match (self.segment.scale, self.canvases[0].has_roots()) {
            (2, true) => {
                vectorized!(|simd| self.draw_cells::<_, f32x8<_>, 2, true>(simd, top, strip, stride, list, doubt))
            }
            (2, false) => {
                vectorized!(|simd| self.draw_cells::<_, f32x8<_>, 2, false>(simd, top, strip, stride, list, doubt))
            }
            (_, true) => {
                vectorized!(|simd| self.draw_cells::<_, Lanes<_>, 4, true>(simd, top, strip, stride, list, doubt))
            }
            (_, false) => {
                vectorized!(|simd| self.draw_cells::<_, Lanes<_>, 4, false>(simd, top, strip, stride, list, doubt))
            }
        }
    }

    /// In squares of `N` pixels, whose rows are a `V`. A larger cell is several.
    #[inline(always)]
    fn draw_cells<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize, const ROOTS: bool>(
        &self,
        simd: S,
        top: usize,
        strip: &mut [f32],
        stride: usize,
        list: &mut SampleList,
        mut doubt: [&mut [f32]; 3],
    ) {
        let &FlowSegment { cells: (columns, rows), scale, .. } = self.segment;
        // Known to the compiler, a cell of one square needs no loops.
        let scale = if N == 2 { N } else { scale };
        let samplers = [self.canvases[0].sampler(), self.canvases[1].sampler()];
        for (y, strip) in (top / scale..rows).zip(strip.chunks_mut(scale * stride)) {
            for x in (0..columns).step_by(LANES) {
                list.clear();
                store_all(self.plan(simd, x, y, list), &mut doubt, x);
                let samples = list.samples();
                let has_overlay = self.segment.covers.iter().flatten().any(|cover| cover.is_near(simd, x, y));
                for lane in 0..LANES.min(columns - x) {
                    let left = (x + lane) * scale;
                    if N == 4 {
                        for samples in samples[..2].iter().chain(&samples[samples.len() - 2..]) {
                            samplers[samples.canvas].fetch_beyond(samples, lane, scale);
                        }
                    }
                    for down in (0..scale).step_by(N) {
                        for across in (0..scale).step_by(N) {
                            let mut sums = [V::splat(simd, 0.0); N];
                            for samples in samples {
                                samplers[samples.canvas].add::<S, V, N, ROOTS>(
                                    &mut sums,
                                    samples,
                                    lane,
                                    (across, down),
                                );
                            }
                            for (n, sum) in sums.into_iter().enumerate() {
                                sum.store_slice(&mut strip[(down + n) * stride + 4 * (left + across)..][..V::LEN]);
                            }
                        }
                    }
                    if has_overlay {
                        self.keep_overlay((x + lane, y), strip, stride);
                    }
                }
            }
        }
    }

    /// Puts back the pixels of a cell that belong to an overlay. One that changes does so half way between the pictures.
    fn keep_overlay(&self, cell: (usize, usize), strip: &mut [f32], stride: usize) {
        if !self.segment.covers.iter().flatten().any(|cover| cover.touches(cell)) {
            return;
        }
        let (scale, first) = (self.segment.scale, self.light.before_half_way());
        for (x, y) in (0..scale).flat_map(|y| (cell.0 * scale..(cell.0 + 1) * scale).map(move |x| (x, y))) {
            let (pixel, values) = ((x, cell.1 * scale + y), &mut strip[y * stride + 4 * x..][..4]);
            let streak = [values[0], values[1], values[2], values[3]];
            for ((cover, canvas), share) in self.segment.covers.iter().zip(self.canvases).zip([first, 1.0 - first]) {
                if cover.as_ref().is_some_and(|cover| cover.holds(cell, pixel)) {
                    values
                        .iter_mut()
                        .zip(canvas.pixel(pixel.0, pixel.1))
                        .zip(streak)
                        .for_each(|((value, own), streak)| *value += (own - streak) * share);
                }
            }
        }
    }
}
