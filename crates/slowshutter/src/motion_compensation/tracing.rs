//! Which samples give the light of sixteen cells, and how sure that is.

use fearless_simd::u32x16;

use super::canvas::SampleList;
use super::occlusion::{CELL_BITS, is_busy};
use super::paths::{Path, Paths};
use super::streaks::Streaks;
use crate::kernel::lanes::*;

/// Added to a path's squared trust, so that one which is in doubt fades out and does not drop out.
const LEAST_WEIGHT: f32 = 0.1;
/// How much a picture's own path counts at a place that none of its cells reaches.
const UNREACHED: f32 = 0.05;
/// How much the farther picture's path still counts at the nearer one's instant.
const FAR_SHARE: f32 = 0.02;
/// A path with less than this share is left out, and two that are less than so many pixels apart are one.
const LEAST_SHARE: f32 = 0.03;
const SAME_PATH: f32 = 0.8;
/// Along one path the farther picture keeps some light, which averages out noise. This is as if they were so much further apart.
const OVERLAP: f32 = 0.16;
/// There is no overlap from this change of brightness up, in codes, since it would make a fade jump at each picture.
const FADING: f32 = 4.0;
/// Below this trust, the nearer picture gives more of a streak's light, so that a change does not spread to other frames.
const CHANGED: f32 = 0.48;
/// A streak is such from this share of a segment up.
const LONG: f32 = 0.25;
/// Below this trust, a path adds doubt.
const DOUBTED: f32 = 0.4;
/// A sample whose cell is this much covered by an overlay gives no light.
const COVERED: f32 = 0.125;
/// A share that is all but nothing, and still keeps a sum of shares above 0.
const TRACE: f32 = 1e-6;

/// Sixteen cells in a row, and what they have gathered.
struct Row<S: Simd> {
    /// Of the first, in cells.
    x: usize,
    y: usize,
    /// The top left of each, in pixels.
    corners: [Lanes<S>; 2],
    gathered: Lanes<S>,
}

impl Streaks<'_> {
    /// How far the second picture counts at a moment: by how near it is, or across a flash only if it is the nearer.
    #[inline(always)]
    fn nearness(&self, moment: f32) -> f32 {
        let t = self.light.t(moment).clamp(0.0, 1.0);
        if self.segment.is_flash { t.round() } else { t }
    }

    /// Lists the samples of sixteen cells. Each cell's weights sum to 1.
    ///
    /// It gives the sums, over the light, of how unsure their paths are, and of their motion across and down.
    #[inline(always)]
    pub(super) fn plan<S: Simd>(&self, simd: S, x: usize, y: usize, list: &mut SampleList) -> [Lanes<S>; 3] {
        let (segment, zero, one, scale) = (self.segment, splat(simd, 0.0), splat(simd, 1.0), self.segment.scale as f32);
        let mut row =
            Row { x, y, corners: [(ramp(simd) + x as f32) * scale, splat(simd, y as f32 * scale)], gathered: zero };
        let (spread, far_share, mut doubt) =
            (segment.ranges.spread(x, y), if segment.is_flash { TRACE } else { FAR_SHARE }, [zero; 3]);
        let stages = if is_busy(spread) { self.sampling.stages(spread, &self.light) } else { 1 };
        for stage in 0..stages {
            let moments = [stage as f32 / stages as f32, (stage + 1) as f32 / stages as f32];
            let middle = (moments[0] + moments[1]) / 2.0;
            let fronts =
                is_busy(spread).then(|| &self.fronts[2 * (middle * (self.fronts.len() / 2) as f32) as usize..]);
            let ((a, a_is_there), (b, b_is_there)) = (self.in_front(&row, 0, fronts), self.in_front(&row, 1, fronts));
            let in_a = a.trust.mul_add(a.trust, LEAST_WEIGHT) * a_is_there * (1.0 + far_share - self.nearness(middle));
            let in_b = b.trust.mul_add(b.trust, LEAST_WEIGHT) * b_is_there * (far_share + self.nearness(middle));
            // Where both pictures tell of one motion, or one is far more sure, a single path serves.
            let share = rise(in_b / (in_a + in_b), LEAST_SHARE, 1.0 - LEAST_SHARE);
            let is_one = a.distance(b.motion).simd_lt(SAME_PATH / scale);
            let (first, second_share) = (a.toward(&b, is_one.select(share, zero)), is_one.select(zero, share));
            // On one path, a picture counts unless the other's cell is known to be hidden in it.
            let seen = [
                is_one.select(b.shared.max(one - b_is_there).max(a.trust), one),
                is_one.select(a.shared.max(one - a_is_there).max(b.trust), a.shared),
            ];
            self.follow(&mut row, &first, moments, one - second_share, seen, list);
            if second_share.simd_gt(0.0).any_true() {
                self.follow(&mut row, &b, moments, second_share, [b.shared, one], list);
            }
            // At a picture's own instant, nothing is in doubt.
            let t = self.light.t(middle);
            let between = (4.0 * t * (1.0 - t)).abs().min(1.0).sqrt();
            let weight = (self.light.arrived(moments[1]) - self.light.arrived(moments[0])) * between * between.sqrt();
            let unsure = rise(lerp(a.trust * a_is_there, b.trust * b_is_there, share), DOUBTED, 0.0);
            doubt[0] += unsure * unsure * weight;
            for axis in 0..2 {
                doubt[1 + axis] += lerp(a.motion[axis], b.motion[axis], share) * weight;
            }
        }
        // What overlays hide in both pictures comes from the place itself.
        let (rest, nearness) = (one - row.gathered, self.nearness(0.5));
        if rest.abs().simd_gt(TRACE).any_true() {
            self.canvases[0].list(list, 0, row.corners, rest * (1.0 - nearness), None);
            self.canvases[1].list(list, 1, row.corners, rest * nearness, None);
        }
        doubt
    }

    /// The paths of the cells of picture `end` that are in front at a row's places, and how much they count.
    #[inline(always)]
    fn in_front<S: Simd>(&self, row: &Row<S>, end: usize, fronts: Option<&[Vec<u32>]>) -> (Paths<S>, Lanes<S>) {
        let (simd, paths, at) =
            (row.gathered.token(), &self.segment.paths[end][..], row.y * self.segment.pitch + row.x);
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
        (Paths::load(simd, &found), is_empty.select(splat(simd, UNREACHED), splat(simd, 1.0)))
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
        let (Self { segment, light, sampling, .. }, zero) = (self, splat(weight.token(), 0.0));
        let scale = segment.scale as f32;
        let cells = weight.simd_gt(0.0).select(paths.distance([zero; 2]), zero).reduce_max();
        let (steps, crispness) =
            (sampling.steps(cells * scale, to - from, light), sampling.cubic(cells * scale, light));
        let limits = [segment.cells.0 as f32 * scale - scale, segment.cells.1 as f32 * scale - scale];
        // A bent path may stray by half its length again.
        let (corner, reach) = ([row.x as f32, row.y as f32], 1.5 * cells);
        let area = ([corner[0] - reach, corner[1] - reach], [corner[0] + LANES as f32 + reach, corner[1] + reach]);
        let covers =
            segment.covers.each_ref().map(|cover| cover.as_ref().filter(|cover| cover.may_be_within(area.0, area.1)));
        let (changed, long) = (rise(paths.trust, CHANGED, 0.0), (light.length / LONG).min(1.0));
        let overlap = OVERLAP * (1.0 - (segment.brightening / FADING).powi(2)).max(0.0);
        let (step, mut arrived) = ((to - from) / steps, light.arrived(from));
        for n in 1..=steps as i32 {
            let moment = from + step * n as f32;
            let before = std::mem::replace(&mut arrived, light.arrived(moment));
            let (t, mut places, mut shares, mut clear) =
                (light.t(moment - step / 2.0), [[zero; 2]; 2], seen, zero + 1.0);
            // Brief light at a picture's own instant shows that picture alone.
            let overlap = overlap * (long + 6.0 * (t * (1.0 - t)).max(0.0)).min(1.0);
            // The second picture's share.
            let lean = if segment.is_flash { f32::from(t >= 0.5) } else { (t + overlap) / (1.0 + 2.0 * overlap) }
                .clamp(TRACE, 1.0 - TRACE);
            let steep = (lean.powi(3) / (lean.powi(3) + (1.0 - lean).powi(3))).clamp(TRACE, 1.0 - TRACE);
            // Where the pictures disagree, an overlap would show the farther as a ghost.
            let plain = if segment.is_flash { lean } else { t.clamp(TRACE, 1.0 - TRACE) };
            let leans = changed.mul_add(long * steep + (1.0 - long) * plain - lean, lean);
            let travelled = [paths.travelled(0, t), paths.travelled(1, t)];
            for end in 0..2 {
                // The two are sampled half a step apart, which fills the gaps in a streak, about their mean time.
                let ahead = end as f32 + (lean - end as f32) * 0.5 * step * light.length;
                for axis in 0..2 {
                    places[end][axis] =
                        paths.motion[axis].mul_sub(ahead, travelled[axis]).mul_add(scale, row.corners[axis]);
                }
                let [x, y] = places[end];
                let outside = (-x.min(y)).max((x - limits[0]).max(y - limits[1])).max(0.0);
                shares[end] *=
                    outside.mul_add(outside, 1.0).approximate_recip() * if end == 0 { -leans + 1.0 } else { leans };
            }
            if covers.iter().any(Option::is_some) {
                clear = zero;
                for ((share, [x, y]), cover) in shares.iter_mut().zip(places).zip(covers) {
                    let own = match cover {
                        Some(cover) => {
                            rise(cover.cells.sample_lanes(x * scale.recip(), y * scale.recip()), COVERED, 0.0)
                        }
                        None => zero + 1.0,
                    };
                    (*share, clear) = (*share * own.max(TRACE), clear.max(own));
                }
            }
            let part = weight * clear * (arrived - before);
            let second = part * (shares[1] / (shares[0] + shares[1]));
            self.canvases[0].list(list, 0, places[0], part - second, crispness);
            self.canvases[1].list(list, 1, places[1], second, crispness);
            row.gathered += part;
        }
    }
}
