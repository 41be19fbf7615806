use rayon::prelude::*;

use super::overlay::Overlay;
use crate::Quality;
use crate::flow::{Flow, Plane, Pyramid};
use crate::kernel::lanes::*;
use crate::simd::vectorized;

/// The difference in brightness at which similarity is a half.
const HALF_ALIKE: f32 = 6.0;

/// The motion between two neighbouring pictures, as each of them sees it.
pub(crate) struct Pair {
    pub sides: [Side; 2],
    /// Pixels across a cell.
    pub scale: usize,
    pub quality: Quality,
    /// 1 for each cell that holds part of an overlay.
    pub overlay: Option<Plane>,
}

/// For each cell of one picture.
pub(crate) struct Side {
    /// To the other picture, in cells.
    pub flow: [Plane; 2],
    /// From 0 to 1: how alike the other picture looks there.
    pub similarity: Plane,
    /// From 0 to 1: whether the other picture's flow leads back. Where it does not, the cell is hidden there.
    pub consistency: Plane,
}

impl Pair {
    /// `others` are the pictures before and after.
    pub fn new(a: &Pyramid, b: &Pyramid, others: [Option<&Pyramid>; 2]) -> Self {
        let others = &Vec::from_iter(others.into_iter().flatten());
        let (mut there, mut back) = rayon::join(|| Flow::of_like(a, b).field, || Flow::of_like(b, a).field);
        let overlay = Overlay::find([a, b], others, [&there, &back]);
        let (a, b, scale, quality) = (&a.levels[0], &b.levels[0], a.scale, a.quality);
        if let Some(overlay) = &overlay {
            rayon::join(|| overlay.free(&mut there, a, b, 1.0), || overlay.free(&mut back, b, a, -1.0));
        }
        let checks = rayon::join(|| Check::new(a, b, &there, &back), || Check::new(b, a, &back, &there));
        let sides = rayon::join(|| checks.0.judge(there, scale as f32), || checks.1.judge(back, scale as f32));
        Self { sides: sides.into(), scale, quality, overlay: overlay.map(|overlay| overlay.cells) }
    }

    pub fn bytes(&self) -> usize {
        (8 + usize::from(self.overlay.is_some())) * self.sides[0].consistency.bytes()
    }

    /// How far the first picture's cells move, on average over those whose motion can be believed.
    pub fn distance(&self) -> f32 {
        let Side { flow: [u, v], similarity, consistency } = &self.sides[0];
        let cells = (0..u.height as isize).flat_map(|y| u.index(0, y)..u.index(u.width as isize, y));
        let (sum, total) = cells.fold((0.0, f32::MIN_POSITIVE), |(sum, total), at| {
            let weight = similarity.values[at] * consistency.values[at];
            (sum + weight * (u.values[at].powi(2) + v.values[at].powi(2)).sqrt(), total + weight)
        });
        sum / total
    }

    /// Whether anything is seen to move by a pixel or more.
    pub fn has_motion(&self) -> bool {
        let Side { flow: [u, v], similarity, consistency } = &self.sides[0];
        let moves = |at: &usize| {
            u.values[*at].abs().max(v.values[*at].abs()) * self.scale as f32 >= 1.0
                && similarity.values[*at] + consistency.values[*at] > 1.0
        };
        (0..u.height as isize).flat_map(|y| u.index(0, y)..u.index(u.width as isize, y)).filter(moves).nth(3).is_some()
    }
}

/// For each cell, its difference from the other picture along its flow and in place, and [`Side::consistency`].
struct Check {
    error: Plane,
    unmoved: Plane,
    consistency: Plane,
}

impl Check {
    fn new(own: &Plane, other: &Plane, flow: &[Plane; 2], back: &[Plane; 2]) -> Self {
        let [mut error, mut unmoved, mut consistency] = [(); 3].map(|()| Plane::new(own.width, own.height));
        let rows = (
            error.rows_mut().par_chunks_mut(own.stride),
            unmoved.rows_mut().par_chunks_mut(own.stride),
            consistency.rows_mut().par_chunks_mut(own.stride),
        );
        rows.into_par_iter().with_min_len(16).enumerate().for_each(|(y, (error, unmoved, consistency))| {
            vectorized!(|simd| for x in (0..own.width).step_by(LANES) {
                let (u, v, seen) =
                    (load(simd, flow[0].row(y), x), load(simd, flow[1].row(y), x), load(simd, own.row(y), x));
                let (to_x, to_y) = (ramp(simd) + x as f32 + u, v + y as f32);
                // What leaves the frame cannot be checked, so it gives way to what can.
                let inside = is_inside(to_x, to_y, (own.width, own.height));
                store(
                    inside.select((other.sample_lanes(to_x, to_y) - seen).abs(), splat(simd, 2.0 * HALF_ALIKE)),
                    error,
                    x,
                );
                store((load(simd, other.row(y), x) - seen).abs(), unmoved, x);
                let (miss_x, miss_y) = (u + back[0].sample_lanes(to_x, to_y), v + back[1].sample_lanes(to_x, to_y));
                let allowed = u.mul_add(u, v * v).mul_add(0.02, 3.0);
                store(
                    inside.select(allowed / miss_x.mul_add(miss_x, miss_y.mul_add(miss_y, allowed)), splat(simd, 0.5)),
                    consistency,
                    x,
                );
            });
        });
        let [error, unmoved] = [error, unmoved].map(|plane| plane.with_margin_filled().smoothed());
        Self { error, unmoved, consistency: consistency.with_margin_filled() }
    }

    fn judge(self, mut flow: [Plane; 2], scale: f32) -> Side {
        let Self { mut error, unmoved, consistency } = self;
        let ([u, v], errors, unmoved) =
            (flow.each_mut().map(|plane| &mut plane.values[..]), &mut error.values[..], &unmoved.values[..]);
        vectorized!(|simd| for at in (0..errors.len()).step_by(LANES) {
            // A trace of motion that explains no more than none does is noise, and would soften a still picture.
            let (across, down, error) = (load(simd, u, at), load(simd, v, at), load(simd, errors, at));
            let is_still = (across.abs() + down.abs()).simd_lt(1.0 / scale) & load(simd, unmoved, at).simd_le(error);
            store(is_still.select(splat(simd, 0.0), across), u, at);
            store(is_still.select(splat(simd, 0.0), down), v, at);
            store((error * error).mul_add(HALF_ALIKE.powi(-2), 1.0).recip(), errors, at);
        });
        Side { flow, similarity: error, consistency }
    }
}
