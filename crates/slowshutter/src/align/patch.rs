//! Finding a small square of one frame in another, to a fraction of a pixel (Lucas and Kanade, 1981).

use crate::flow::Plane;
use crate::kernel::lanes::*;
use crate::resample::Groups;
use crate::simd::vectorized;

pub(super) const HALF: usize = LANES / 2;
type Square = [[f32; LANES]; LANES];

pub(super) struct Patch {
    /// Its top left cell on its level.
    corner: [f32; 2],
    /// Each has a mean of 0, and the values have a length of 1.
    values: Square,
    slopes: [Square; 2],
    /// The sums of the slopes' products: xx, xy and yy.
    tensor: [f32; 3],
    /// The sums of each slope times the values.
    leans: [f32; 2],
    contrast: f32,
}

pub(super) fn least_eigenvalue([xx, xy, yy]: [f32; 3]) -> f32 {
    (xx + yy - (xx - yy).hypot(2.0 * xy)) / 2.0
}

/// The square of a plane whose top left is `values[start]`, less its mean.
fn square(plane: &Plane, start: usize) -> Square {
    let mut square = [[0.0; LANES]; LANES];
    for (y, row) in square.iter_mut().enumerate() {
        row.copy_from_slice(&plane.values[start + y * plane.stride..][..LANES]);
    }
    let mean = dot(&square, &[[1.0; LANES]; LANES]) / (LANES * LANES) as f32;
    square.as_flattened_mut().iter_mut().for_each(|value| *value -= mean);
    square
}

fn dot(a: &Square, b: &Square) -> f32 {
    vectorized!(|simd| {
        let mut sum = splat(simd, 0.0);
        for (a, b) in a.iter().zip(b) {
            sum = load(simd, a, 0).mul_add(load(simd, b, 0), sum);
        }
        sum.reduce_sum()
    })
}

/// As [`Plane::sample_lanes`], but quicker for points that lie about a cell apart along a row.
#[inline(always)]
fn sample_row<S: Simd>(plane: &Plane, x: Lanes<S>, y: Lanes<S>) -> Lanes<S> {
    let (simd, x, y) = (x.token(), x.max(0.0).min(plane.width as f32), y.max(0.0).min(plane.height as f32));
    let (left, top) = (x.floor(), y.floor());
    let (mut groups, mut around) = (Groups::new([left - ramp(simd), top], (1 << LANES) - 1), [x; 4]);
    while let Some((lanes, [x, y])) = groups.take() {
        let near = &plane.values[plane.index(x, y)..][..plane.stride + LANES + 1];
        for (own, at) in around.iter_mut().zip([0, 1, plane.stride, plane.stride + 1]) {
            *own = lanes.select(load(simd, near, at), *own);
        }
    }
    let [a, b, c, d] = around;
    let (upper, lower) = ((b - a).mul_add(x - left, a), (d - c).mul_add(x - left, c));
    (lower - upper).mul_add(y - top, upper)
}

impl Patch {
    pub fn new(plane: &Plane, centre: [f32; 2]) -> Self {
        let [left, top] = centre.map(|at| at.round().max(0.0) as isize - HALF as isize);
        let start = plane.index(left, top);
        let mut values = square(plane, start);
        let contrast = dot(&values, &values).sqrt().max(1e-3);
        values.as_flattened_mut().iter_mut().for_each(|value| *value /= contrast);
        let slopes = [1, plane.stride].map(|step| {
            let (mut after, before) = (square(plane, start + step), square(plane, start - step));
            let pairs = after.as_flattened_mut().iter_mut().zip(before.as_flattened());
            pairs.for_each(|(after, before)| *after = (*after - before) / (2.0 * contrast));
            after
        });
        let tensor = [(0, 0), (0, 1), (1, 1)].map(|(a, b)| dot(&slopes[a], &slopes[b]));
        let leans = [0, 1].map(|axis| dot(&slopes[axis], &values));
        Self { corner: [left as f32, top as f32], values, slopes, tensor, leans, contrast }
    }

    /// Whether it has enough detail, in every direction, to be found again.
    pub fn is_distinct(&self) -> bool {
        let least = least_eigenvalue(self.tensor);
        least * self.contrast * self.contrast > 60.0 && least > 0.03 * (self.tensor[0] + self.tensor[2])
    }

    /// Moves `seen`, where `point` is thought to be, to where the patch fits best. Gives the correlation there.
    /// `axes` are where a step across and a step down lead.
    pub fn settle(&self, plane: &Plane, point: [f32; 2], seen: &mut [f32; 2], axes: [[f32; 2]; 2], enough: f32) -> f32 {
        let [xx, xy, yy] = self.tensor;
        vectorized!(|simd| {
            let (across, mut correlation) = (ramp(simd) + (self.corner[0] - point[0]), 0.0);
            for _ in 0..8 {
                let mut sums = [splat(simd, 0.0); 5];
                for row in 0..LANES {
                    let down = self.corner[1] - point[1] + row as f32;
                    let x = across.mul_add(axes[0][0], seen[0] + down * axes[1][0]);
                    let value = sample_row(plane, x, across.mul_add(axes[0][1], seen[1] + down * axes[1][1])) - 128.0;
                    sums[0] += value;
                    sums[1] = value.mul_add(value, sums[1]);
                    for (sum, square) in sums[2..].iter_mut().zip([&self.values, &self.slopes[0], &self.slopes[1]]) {
                        *sum = (value * load(simd, &square[row], 0)) + *sum;
                    }
                }
                let (sum, squares) = (sums[0].reduce_sum(), sums[1].reduce_sum());
                let contrast = (squares - sum * sum / (LANES * LANES) as f32).max(1.0).sqrt();
                correlation = sums[2].reduce_sum() / contrast;
                let pull = [
                    sums[3].reduce_sum() / contrast - self.leans[0] * correlation,
                    sums[4].reduce_sum() / contrast - self.leans[1] * correlation,
                ];
                let scale = (xx * yy - xy * xy + 1e-3 * (xx + yy).powi(2) + 1e-12).recip();
                let step = [(xy * pull[1] - yy * pull[0]) * scale, (xy * pull[0] - xx * pull[1]) * scale];
                let step = [step[0].clamp(-2.0, 2.0), step[1].clamp(-2.0, 2.0)];
                seen[0] += step[0] * axes[0][0] + step[1] * axes[1][0];
                seen[1] += step[0] * axes[0][1] + step[1] * axes[1][1];
                if step[0].abs() + step[1].abs() < enough {
                    break;
                }
            }
            correlation
        })
    }
}
