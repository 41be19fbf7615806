//! The motion that most of a picture shares, which is the camera's.

use super::{Cells, Plane};
use crate::View;
use crate::kernel::lanes::*;

/// A flow is sampled at about so many points across and down.
const SAMPLES: usize = 20;
/// The misses at which a point counts a quarter, in each round of the fit, as shares of the first round's.
const TOLERANCES: [f32; 4] = [1.0, 0.5, 0.25, 0.125];
/// The first round's, as shares of the picture's longer side and of its motion; and the least, in cells.
const WIDEST: [f32; 2] = [0.01, 0.1];
const NARROWEST: f32 = 0.2;
/// The least share of two pictures that must overlap for a shift to be tried.
const LEAST_OVERLAP: f32 = 0.3;
/// What a correlation loses as the overlap shrinks to nothing, since a small one correlates by chance.
const CHANCE: f32 = 0.3;
/// In cells. A picture that is far wider than high is still large at its coarsest.
const MOST_SHIFT: isize = 32;

/// A homography, in cells.
#[derive(Clone, Copy)]
pub(crate) struct Camera([[f32; 3]; 3]);

impl Camera {
    pub fn shift([u, v]: [f32; 2]) -> Self {
        Self([[1.0, 0.0, u], [0.0, 1.0, v], [0.0, 0.0, 1.0]])
    }

    /// The whole-cell shift at which two small pictures correlate best. It reaches further than any patch can.
    pub fn best_shift(from: &Plane, to: &Plane) -> [f32; 2] {
        let (width, height) = (from.width as isize, from.height as isize);
        let reach = |side: isize| -side.min(MOST_SHIFT)..=side.min(MOST_SHIFT);
        let details = [from, to].map(|plane| {
            let around = &plane.smoothed().smoothed();
            let [detail] = super::planes!(plane, |simd, cells| [cells.of(plane) - cells.of(around)]);
            detail
        });
        let (mut best, [from, to]) = ((f32::MIN, [0.0; 2]), &details);
        crate::simd::vectorized!(|simd| {
            for (dy, dx) in reach(height).flat_map(|dy| reach(width).map(move |dx| (dy, dx))) {
                let (columns, rows) = ((-dx).max(0)..width.min(width - dx), (-dy).max(0)..height.min(height - dy));
                let overlap = (columns.len() * rows.len()) as f32 / (width * height) as f32;
                if overlap < LEAST_OVERLAP {
                    continue;
                }
                let mut sums = [splat(simd, 0.0); 3];
                for x in columns.clone().step_by(LANES) {
                    let inside =
                        (ramp(simd) + x as f32).simd_lt(columns.end as f32).select(splat(simd, 1.0), splat(simd, 0.0));
                    for y in rows.clone() {
                        let (a, b) = (
                            load(simd, &from.values, from.index(x, y)) * inside,
                            load(simd, &to.values, to.index(x + dx, y + dy)) * inside,
                        );
                        sums = [a.mul_add(b, sums[0]), a.mul_add(a, sums[1]), b.mul_add(b, sums[2])];
                    }
                }
                let correlation =
                    sums[0].reduce_sum() / ((sums[1].reduce_sum() + 1.0) * (sums[2].reduce_sum() + 1.0)).sqrt();
                let score = correlation - CHANCE * (1.0 - overlap);
                if score > best.0 {
                    best = (score, [dx as f32, dy as f32]);
                }
            }
            best.1
        })
    }

    /// The one that most of a flow agrees with, by iteratively reweighted least squares from its median.
    pub fn fit(flow: &[Plane; 2]) -> Self {
        let size @ (width, height) = (flow[0].width, flow[0].height);
        let along = |side: usize| (0..SAMPLES.min(side)).map(move |n| (2 * n + 1) * side / (2 * SAMPLES.min(side)));
        let mut points: Vec<_> = along(height)
            .flat_map(|y| along(width).map(move |x| ([x as f32, y as f32], [flow[0].at(x, y), flow[1].at(x, y)])))
            .collect();
        let middle = points.len() / 2;
        let median =
            [0, 1].map(|axis| points.select_nth_unstable_by(middle, |a, b| a.1[axis].total_cmp(&b.1[axis])).1.1[axis]);
        let (mut camera, widest) =
            (Self::shift(median), WIDEST[0] * width.max(height) as f32 + WIDEST[1] * median[0].hypot(median[1]));
        for tolerance in TOLERANCES.map(|share| (share * widest).max(NARROWEST)) {
            let sightings = points.iter().map(|&(point @ [x, y], [u, v])| {
                let [own_u, own_v] = camera.at(x, y);
                (
                    point,
                    [x + u, y + v],
                    (1.0 + ((u - own_u).powi(2) + (v - own_v).powi(2)) / tolerance.powi(2)).powi(-2),
                )
            });
            camera = View::fit(size, sightings).map_or(camera, |view| Self(view.matrix()));
        }
        camera
    }

    /// The same on the next finer level.
    pub fn doubled(self) -> Self {
        let [[a, b, c], [d, e, f], [g, h, i]] = self.0;
        Self([[a, b, 2.0 * c], [d, e, 2.0 * f], [0.5 * g, 0.5 * h, i]])
    }

    /// The motion of a point.
    #[inline(always)]
    pub fn at(&self, x: f32, y: f32) -> [f32; 2] {
        let row = |n: usize| self.0[n][0] * x + self.0[n][1] * y + self.0[n][2];
        [row(0) / row(2) - x, row(1) / row(2) - y]
    }

    #[inline(always)]
    pub fn of<S: Simd>(&self, Cells { x, y, .. }: Cells<S>) -> [Lanes<S>; 2] {
        let [a, b, c] = self.0;
        let scale = x.mul_add(c[0], y.mul_add(c[1], c[2])).recip();
        [
            x.mul_add(a[0], y.mul_add(a[1], a[2])).mul_sub(scale, x),
            x.mul_add(b[0], y.mul_add(b[1], b[2])).mul_sub(scale, y),
        ]
    }
}
