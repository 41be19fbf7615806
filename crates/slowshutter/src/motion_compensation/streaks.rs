//! The shutter's integral along the paths of a segment.
//!
//! Where to sample is worked out for sixteen cells at once. A cell's pixels share its path, so each of its samples
//! is then a few whole vectors of a [`Canvas`].

use fearless_simd::{f32x8, u32x16};

use super::canvas::{Canvas, SampleList};
use super::occlusion::{CELL_BITS, is_busy};
use super::paths::{Path, Paths};
use super::segment::FlowSegment;
use crate::kernel::lanes::*;
use crate::simd::vectorized;
use crate::{Exposure, Quality, Span, Time};

/// How the light of part of an exposure is spread over a segment. A moment runs from 0 to 1 over that part, and t
/// from 0 to 1 between the segment's pictures.
pub(super) struct LightCurve {
    start: f32,
    length: f32,
    /// The share that has arrived by each of some evenly spaced moments.
    arrived: [f32; 33],
}

impl LightCurve {
    pub fn new(instants: [Time; 2], exposure: &Exposure, span: Span) -> Self {
        let interval = (instants[1] - instants[0]).as_secs_f64();
        let t = |time: Time| ((time - instants[0]).as_secs_f64() / interval) as f32;
        let arrived = std::array::from_fn(|n| exposure.share_arrived(span, n as f64 / 32.0) as f32);
        Self { start: t(span.start), length: t(span.end) - t(span.start), arrived }
    }

    #[inline(always)]
    pub fn t(&self, moment: f32) -> f32 {
        self.start + self.length * moment
    }

    #[inline(always)]
    fn arrived(&self, moment: f32) -> f32 {
        let whole = ((moment * 32.0) as i32 as usize).min(31);
        self.arrived[whole] + (self.arrived[whole + 1] - self.arrived[whole]) * (moment * 32.0 - whole as f32)
    }
}

/// How finely streaks are sampled. Counts are for a whole segment.
pub(super) struct Sampling {
    /// Pixels between samples of one picture. The other's fall between them.
    spacing: f32,
    most_steps: f32,
    /// How often it is asked again what is in front.
    most_stages: f32,
    /// Streaks shorter than this many pixels are sampled through a cubic.
    sharp_below: f32,
}

impl Sampling {
    pub fn of(quality: Quality) -> Self {
        let (spacing, most_steps, most_stages, sharp_below) = match quality {
            Quality::Fast => (3.0, 24.0, 6.0, 3.0),
            Quality::Default => (2.0, 64.0, 12.0, 5.0),
            Quality::High => (1.0, 256.0, 32.0, 16.0),
        };
        Self { spacing, most_steps, most_stages, sharp_below }
    }

    /// For things that move `apart` cells past each other.
    #[inline(always)]
    pub fn stages(&self, apart: f32, spread: &LightCurve) -> usize {
        (apart.min(self.most_stages) * spread.length).ceil().max(1.0) as usize
    }
}

/// One part of one exposure, ready to be summed.
pub(super) struct Streaks<'a> {
    pub segment: &'a FlowSegment,
    pub canvases: &'a [Canvas; 2],
    pub spread: LightCurve,
    pub sampling: Sampling,
    pub fronts: &'a [Vec<u32>],
}

/// Sixteen cells in a row, and what they have gathered.
struct Row<S: Simd> {
    /// Of the first, in cells.
    x: usize,
    y: usize,
    /// The top left of each, in pixels.
    corners: [Lanes<S>; 2],
    /// How much of the light may come along paths. The rest is a plain blend.
    confidence: Lanes<S>,
    gathered: Lanes<S>,
}

impl Streaks<'_> {
    /// Draws the rows of `strip`, which starts at row `top`.
    pub fn draw(&self, top: usize, strip: &mut [f32], stride: usize, list: &mut SampleList) {
        match self.segment.scale {
            2 => vectorized!(|simd| self.draw_cells::<_, f32x8<_>, 2>(simd, top, strip, stride, list)),
            _ => vectorized!(|simd| self.draw_cells::<_, Lanes<_>, 4>(simd, top, strip, stride, list)),
        }
    }

    /// In squares of `N` pixels, whose rows are a `V`. A larger cell is several.
    #[inline(always)]
    fn draw_cells<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize>(
        &self,
        simd: S,
        top: usize,
        strip: &mut [f32],
        stride: usize,
        list: &mut SampleList,
    ) {
        let &FlowSegment { cells: (columns, rows), scale, .. } = self.segment;
        // Known to the compiler, a cell of one square needs no loops.
        let scale = if N == 2 { N } else { scale };
        let samplers = [self.canvases[0].sampler(), self.canvases[1].sampler()];
        for (y, strip) in (top / scale..rows).zip(strip.chunks_mut(scale * stride)) {
            for x in (0..columns).step_by(LANES) {
                list.clear();
                self.plan(simd, x, y, list);
                let samples = list.samples();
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
                                samplers[samples.canvas].add(&mut sums, samples, lane, (across, down));
                            }
                            for (n, sum) in sums.into_iter().enumerate() {
                                sum.store_slice(&mut strip[(down + n) * stride + 4 * (left + across)..][..V::LEN]);
                            }
                        }
                    }
                    if self.segment.overlay.as_ref().is_some_and(|overlay| overlay.at(x + lane, y) > 0.0) {
                        self.keep_overlay(left, y * scale, strip, stride);
                    }
                }
            }
        }
    }

    /// In a cell that holds part of an overlay, puts back the pixels that are the same in both pictures.
    fn keep_overlay(&self, left: usize, top: usize, strip: &mut [f32], stride: usize) {
        let (scale, t) = (self.segment.scale, self.spread.t(0.5).clamp(0.0, 1.0));
        for (x, y) in (0..scale).flat_map(|y| (left..left + scale).map(move |x| (x, y))) {
            let [a, b] = self.canvases.each_ref().map(|canvas| canvas.pixel(x, top + y));
            let apart = a.iter().zip(b).map(|(a, b)| (a.abs().sqrt() - b.abs().sqrt()).abs()).fold(0.0, f32::max);
            let same = (2.0 - apart / 0.04).clamp(0.0, 1.0);
            for (value, (a, b)) in strip[y * stride + 4 * x..].iter_mut().zip(a.iter().zip(b)) {
                *value += (a + (b - a) * t - *value) * same;
            }
        }
    }

    /// Lists the samples of sixteen cells. Each cell's weights sum to 1.
    #[inline(always)]
    fn plan<S: Simd>(&self, simd: S, x: usize, y: usize, list: &mut SampleList) {
        let (segment, zero, scale) = (self.segment, splat(simd, 0.0), self.segment.scale as f32);
        let (columns, rows) = (ramp(simd) + x as f32, splat(simd, y as f32));
        let confidence = segment.confidence.sample_lanes(columns.mul_add(0.125, -0.44), rows.mul_add(0.125, -0.44));
        let confidence = ((confidence - 0.25) * (1.0 / 0.15)).max(0.0).min(1.0);
        let mut row = Row { x, y, corners: [columns * scale, rows * scale], confidence, gathered: zero };
        let apart = segment.ranges.spread(x, y);
        let stages = if is_busy(apart) { self.sampling.stages(apart, &self.spread) } else { 1 };
        for stage in 0..stages {
            let moments = [stage as f32 / stages as f32, (stage + 1) as f32 / stages as f32];
            let middle = (moments[0] + moments[1]) / 2.0;
            let fronts = is_busy(apart).then(|| &self.fronts[2 * (middle * (self.fronts.len() / 2) as f32) as usize..]);
            let ((a, a_is_there), (b, b_is_there)) = (self.in_front(&row, 0, fronts), self.in_front(&row, 1, fronts));
            let t = self.spread.t(middle).clamp(0.0, 1.0);
            let in_a = a.trust.mul_add(a.trust, 0.01) * a_is_there * (1.02 - t);
            let in_b = b.trust.mul_add(b.trust, 0.01) * b_is_there * (0.02 + t);
            // Where both pictures tell of one motion, or one is far more sure, a single path serves.
            let share = (in_b / (in_a + in_b)).mul_add(1.2, -0.1).max(0.0).min(1.0);
            let (is_one, one) = (a.distance(b.motion).simd_lt(1.0 / scale), splat(simd, 1.0));
            let first = a.toward(&b, is_one.select(share, zero));
            // Where neither picture has a path to believe, following one would fetch light from anywhere.
            let believed = ((a.trust * a_is_there * a_is_there).max(b.trust * b_is_there * b_is_there) * 60.0).min(1.0);
            let believed = believed * believed;
            let second_share = is_one.select(zero, share) * believed;
            self.follow(&mut row, &first, moments, believed - second_share, [one, is_one.select(one, a.shared)], list);
            if second_share.simd_gt(0.0).any_true() {
                self.follow(&mut row, &b, moments, second_share, [b.shared, one], list);
            }
        }
        let (rest, t) = (-row.gathered + 1.0, self.spread.t(0.5).clamp(0.0, 1.0));
        if rest.abs().simd_gt(1e-6).any_true() {
            self.canvases[0].list(list, 0, row.corners, rest * (1.0 - t), false);
            self.canvases[1].list(list, 1, row.corners, rest * t, false);
        }
    }

    /// The paths of the cells of picture `end` that are in front at a row's places, and how much they count.
    #[inline(always)]
    fn in_front<S: Simd>(&self, row: &Row<S>, end: usize, fronts: Option<&[Vec<u32>]>) -> (Paths<S>, Lanes<S>) {
        let (simd, paths, at) =
            (row.confidence.token(), &self.segment.paths[end][..], row.y * self.segment.pitch + row.x);
        let Some(fronts) = fronts else { return (Paths::load(simd, &paths[at..]), splat(simd, 1.0)) };
        let entries = u32x16::from_slice(simd, &fronts[end][at..at + LANES]);
        // A place that no cell reaches makes do with its own path.
        let is_empty = entries.simd_eq(0);
        let cells =
            is_empty.select(u32x16::load_array(simd, whole(ramp(simd))) + at as u32, entries & ((1 << CELL_BITS) - 1));
        let mut found = [Path::default(); LANES];
        for (found, cell) in found.iter_mut().zip(cells.to_array()) {
            *found = paths[cell as usize];
        }
        (Paths::load(simd, &found), is_empty.select(splat(simd, 0.1), splat(simd, 1.0)))
    }

    /// Lists `weight` of the light that comes along `paths` between two moments. `seen` says how far each picture
    /// shows what is on them.
    #[inline(always)]
    fn follow<S: Simd>(
        &self,
        row: &mut Row<S>,
        paths: &Paths<S>,
        [from, to]: [f32; 2],
        weight: Lanes<S>,
        seen: [Lanes<S>; 2],
        list: &mut SampleList,
    ) {
        let (Self { segment, spread, sampling, .. }, zero) = (self, splat(weight.token(), 0.0));
        let scale = segment.scale as f32;
        let length = weight.simd_gt(0.0).select(paths.distance([zero; 2]), zero).reduce_max() * scale;
        // Close to one picture, the other's samples do little to fill the gaps.
        let spacing = sampling.spacing / (4.0 * (spread.t(0.5) - 0.5).abs()).clamp(1.0, 1.5);
        let whole = (length / spacing).max(length.min(3.0)).min(sampling.most_steps);
        let steps = (whole * (to - from) * spread.length - 0.1).ceil().max(1.0);
        let (step, is_sharp) = ((to - from) / steps, length > 0.0 && length < sampling.sharp_below);
        let limits = [segment.cells.0 as f32 * scale - scale, segment.cells.1 as f32 * scale - scale];
        let (weight, mut arrived) = (weight * row.confidence, spread.arrived(from));
        for n in 1..=steps as i32 {
            let moment = from + step * n as f32;
            let before = std::mem::replace(&mut arrived, spread.arrived(moment));
            let (t, mut places, mut shares, mut clear) =
                (spread.t(moment - step / 2.0), [[zero; 2]; 2], seen, zero + 1.0);
            // The second picture's share. The farther one keeps some, which averages out noise.
            let lean = ((t + 0.1) / 1.2).clamp(0.001, 0.999);
            let travelled = [paths.travelled(0, t), paths.travelled(1, t)];
            for end in 0..2 {
                // The two are sampled half a step apart, which fills the gaps in a streak, about their mean time.
                let ahead = end as f32 + (lean - end as f32) * 0.5 * step * spread.length;
                for axis in 0..2 {
                    places[end][axis] =
                        paths.motion[axis].mul_sub(ahead, travelled[axis]).mul_add(scale, row.corners[axis]);
                }
                let [x, y] = places[end];
                let outside = (-x.min(y)).max((x - limits[0]).max(y - limits[1])).max(0.0);
                shares[end] *=
                    outside.mul_add(outside, 1.0).approximate_recip() * if end == 0 { 1.0 - lean } else { lean };
            }
            if let Some(overlay) = &segment.overlay {
                clear = zero;
                for (share, [x, y]) in shares.iter_mut().zip(places) {
                    let own = overlay.sample_lanes(x * scale.recip(), y * scale.recip()).mul_add(-8.0, 1.0).max(0.0);
                    (*share, clear) = (*share * own.max(1e-6), clear.max(own));
                }
            }
            let light = weight * clear * (arrived - before);
            let second = light * (shares[1] / (shares[0] + shares[1]));
            self.canvases[0].list(list, 0, places[0], light - second, is_sharp);
            self.canvases[1].list(list, 1, places[1], second, is_sharp);
            row.gathered += light;
        }
    }
}
