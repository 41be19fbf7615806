//! Finds where each 8x8 patch has gone, then gives each pixel the motion of the patches that explain it best.

use fearless_simd::f32x8;
use rayon::prelude::*;

use super::plane::MARGIN;
use super::{Camera, Plane};
use crate::Quality;
use crate::kernel::lanes::*;
use crate::simd::vectorized;

const PATCH: usize = 8;
const AREA: f32 = (PATCH * PATCH) as f32;
/// Patches overlap by half. Patch (i, j) has its top left at ((i − 1) · STEP, (j − 1) · STEP).
const STEP: usize = PATCH / 2;
/// Rows of patches that hand their motion on to each other, as one thread's job.
const STRIPE: usize = 12;

/// A patch's squared differences and gradients up to this are put down to noise.
const NOISE: f32 = AREA;

/// What a pixel that leaves the frame costs: so much, and this share of the patch's variance.
const UNSEEN: [f32; 2] = [2.0, 0.1];
/// What each pixel pays for each cell that a motion strays from the coarser level's, and the most. Faint detail then
/// follows the motion around it, even where an encoder has left it standing.
const STRAYING: f32 = 1.5;
const MOST_STRAYING: f32 = 45.0;
/// How many times better a neighbour's motion must be, and one from looking around, which may match by chance.
const NEIGHBOUR_HANDICAP: f32 = 1.05;
const CHANCE_HANDICAP: f32 = 7.7;

type Vector = [f32; 2];

/// 8x8 values: vector k has rows k and k + 4.
type Block<S> = [Lanes<S>; 4];

#[inline(always)]
fn two_rows<S: Simd>(simd: S, values: &[f32], at: usize, stride: usize) -> Lanes<S> {
    f32x8::from_slice(simd, &values[at..at + 8]).combine(f32x8::from_slice(simd, &values[at + 4 * stride..][..8]))
}

#[inline(always)]
fn block<S: Simd>(simd: S, plane: &Plane, x: isize, y: isize) -> Block<S> {
    let (values, stride) = (&plane.values[plane.index(x, y)..][..7 * plane.stride + 8], plane.stride);
    [
        two_rows(simd, values, 0, stride),
        two_rows(simd, values, stride, stride),
        two_rows(simd, values, 2 * stride, stride),
        two_rows(simd, values, 3 * stride, stride),
    ]
}

/// The block whose top left is at a point between pixels.
#[inline(always)]
fn block_between<S: Simd>(simd: S, plane: &Plane, x: f32, y: f32) -> Block<S> {
    let (x, y) = (x.max(-(PATCH as f32)).min(plane.width as f32), y.max(-(PATCH as f32)).min(plane.height as f32));
    let (left, top, stride) = (x.floor(), y.floor(), plane.stride);
    let values = &plane.values[plane.index(left as isize, top as isize)..][..8 * stride + 9];
    let mut rows = [splat(simd, 0.0); 5];
    for (n, row) in rows.iter_mut().enumerate() {
        let near = two_rows(simd, values, n * stride, stride);
        *row = (two_rows(simd, values, n * stride + 1, stride) - near).mul_add(x - left, near);
    }
    let mut block = [rows[0]; 4];
    for (n, row) in block.iter_mut().enumerate() {
        *row = (rows[n + 1] - rows[n]).mul_add(y - top, rows[n]);
    }
    block
}

#[inline(always)]
fn minus<S: Simd>(a: Block<S>, b: Block<S>) -> Block<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]]
}

#[inline(always)]
fn sum<S: Simd>(a: Block<S>) -> f32 {
    ((a[0] + a[1]) + (a[2] + a[3])).reduce_sum()
}

#[inline(always)]
fn dot<S: Simd>(a: Block<S>, b: Block<S>) -> f32 {
    (a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])).reduce_sum()
}

/// A patch of the first frame, and the best motion that has been tried for it.
struct Patch<'a, S: Simd> {
    to: &'a Plane,
    corner: Vector,
    values: Block<S>,
    motion: Vector,
    /// The coarser level's motion.
    expected: Vector,
    /// The squared difference there, less what a change of brightness explains.
    cost: f32,
    difference: Block<S>,
}

impl<'a, S: Simd> Patch<'a, S> {
    #[inline(always)]
    fn new(simd: S, from: &Plane, to: &'a Plane, (x, y): (isize, isize), motion: Vector, expected: Vector) -> Self {
        let values = block(simd, from, x, y);
        let mut patch =
            Self { to, corner: [x as f32, y as f32], values, motion, expected, cost: f32::MAX, difference: values };
        patch.attempt(motion, 1.0);
        patch
    }

    /// Takes `motion` if its cost, times `handicap`, is the lowest yet.
    #[inline(always)]
    fn attempt(&mut self, motion: Vector, handicap: f32) -> bool {
        let moved =
            block_between(self.values[0].token(), self.to, self.corner[0] + motion[0], self.corner[1] + motion[1]);
        let mut difference = minus(moved, self.values);
        let unseen = self.leave_out_unseen(motion, &mut difference);
        let strays = (motion[0] - self.expected[0]).abs() + (motion[1] - self.expected[1]).abs();
        let cost = dot(difference, difference) - sum(difference).powi(2) / AREA
            + unseen
            + AREA * (strays * STRAYING).min(MOST_STRAYING);
        let is_better = cost * handicap < self.cost;
        if is_better {
            (self.motion, self.cost, self.difference) = (motion, cost, difference);
        }
        is_better
    }

    /// Only what both frames show is compared. The rest gets the mean `difference`, which pulls in no direction, and
    /// counts as a middling match. This gives the cost of that.
    #[inline(always)]
    fn leave_out_unseen(&self, motion: Vector, difference: &mut Block<S>) -> f32 {
        let (simd, [x, y], size) = (self.values[0].token(), self.corner, (self.to.width, self.to.height));
        let is_within = |at: f32, by: f32, side: usize| {
            at + by.min(0.0) >= -0.5 && at + by.max(0.0) + PATCH as f32 <= side as f32 + 0.5
        };
        if is_within(x, motion[0], size.0) && is_within(y, motion[1], size.1) {
            return 0.0;
        }
        let (lower, zero, one) = ((ramp(simd) / PATCH as f32).floor(), splat(simd, 0.0), splat(simd, 1.0));
        let (columns, mut seen, mut own) = (lower.mul_add(-(PATCH as f32), ramp(simd)) + x, [zero; 4], zero);
        for (n, seen) in seen.iter_mut().enumerate() {
            let rows = lower.mul_add(4.0, y + n as f32);
            let is_own = is_inside(columns, rows, size);
            *seen = (is_own & is_inside(columns + motion[0], rows + motion[1], size)).select(one, zero);
            own += is_own.select(one, zero);
        }
        let mean = dot(*difference, seen) / sum(seen).max(1.0);
        for n in 0..4 {
            difference[n] = lerp(zero + mean, difference[n], seen[n]);
        }
        (own.reduce_sum() - sum(seen)) * (UNSEEN[0] + UNSEEN[1] * self.contrast() / AREA)
    }

    /// The same, unless it is as good as what the patch has.
    #[inline(always)]
    fn consider(&mut self, motion: Vector) {
        if (motion[0] - self.motion[0]).abs() + (motion[1] - self.motion[1]).abs() > 0.3 {
            self.attempt(motion, NEIGHBOUR_HANDICAP);
        }
    }

    /// Gauss-Newton steps. They use the patch's own gradient, which is what makes the search inverse.
    #[inline(always)]
    fn descend(&mut self, from: &Plane, steps: usize) {
        let (simd, x, y) = (self.values[0].token(), self.corner[0] as isize, self.corner[1] as isize);
        let gx = minus(block(simd, from, x + 1, y), block(simd, from, x - 1, y));
        let gy = minus(block(simd, from, x, y + 1), block(simd, from, x, y - 1));
        let (sx, sy, k) = (sum(gx), sum(gy), AREA.recip());
        // The floor keeps noise from moving a flat patch.
        let (xx, xy, yy) =
            (dot(gx, gx) - k * sx * sx + NOISE, dot(gx, gy) - k * sx * sy, dot(gy, gy) - k * sy * sy + NOISE);
        let scale = 2.0 / (xx * yy - xy * xy);
        for _ in 0..steps {
            let mean = k * sum(self.difference);
            let (bx, by) = (dot(gx, self.difference) - mean * sx, dot(gy, self.difference) - mean * sy);
            let step = [(yy * bx - xy * by) * scale, (xx * by - xy * bx) * scale];
            if step[0].abs() + step[1].abs() < 0.03
                || !self.attempt([self.motion[0] - step[0], self.motion[1] - step[1]], 1.0)
            {
                break;
            }
        }
    }

    #[inline(always)]
    fn contrast(&self) -> f32 {
        dot(self.values, self.values) - sum(self.values).powi(2) / AREA
    }

    /// Whether it has detail, and what it has found looks little like it.
    #[inline(always)]
    fn is_lost(&self) -> bool {
        let contrast = self.contrast();
        contrast > 16.0 * NOISE && self.cost > 0.3 * contrast + 16.0 * NOISE
    }

    /// Looks at every whole-pixel motion within `reach` of what it has. This finds small, fast things, which the
    /// coarser levels do not show.
    #[inline(always)]
    fn look_around(&mut self, reach: isize) {
        let (simd, to) = (self.values[0].token(), self.to);
        let [x, y] = [0, 1].map(|axis| (self.corner[axis] + self.motion[axis]).round() as isize);
        let inside = |at: isize, size: usize| {
            (at - reach).max(-(STEP as isize))..=(at + reach).min(size as isize - STEP as isize)
        };
        let mut best = (f32::MAX, self.motion);
        for y in inside(y, to.height) {
            for x in inside(x, to.width) {
                let difference = minus(block(simd, to, x, y), self.values);
                let cost = dot(difference, difference);
                if cost < best.0 {
                    best = (cost, [x as f32 - self.corner[0], y as f32 - self.corner[1]]);
                }
            }
        }
        self.attempt(best.1, CHANCE_HANDICAP);
    }
}

/// The motion from `from` to `to`, starting from that of the next `coarser` level, or else from the `camera`'s.
pub(super) fn search(
    from: &Plane,
    to: &Plane,
    coarser: Option<&[Plane; 2]>,
    camera: Camera,
    level: usize,
    quality: Quality,
) -> [Plane; 2] {
    const { assert!(PATCH < MARGIN) };
    let (columns, rows) = (from.width.div_ceil(STEP) + 1, from.height.div_ceil(STEP) + 1);
    let steps = if quality == Quality::Fast { 2 } else { 4 };
    // At fine levels it finds more matches by chance than things.
    let looks_around = level > 0 && from.width * from.height < 70_000;
    let mut motions = vec![[0.0; 2]; columns * rows];
    motions.par_chunks_mut(columns * STRIPE).enumerate().for_each(|(stripe, motions)| {
        vectorized!(|simd| {
            let count = motions.len();
            for backward in [false, true] {
                for n in 0..count {
                    let n = if backward { count - 1 - n } else { n };
                    let (x, y) = (
                        ((n % columns) * STEP) as isize - STEP as isize,
                        ((stripe * STRIPE + n / columns) * STEP) as isize - STEP as isize,
                    );
                    let common = camera.at(x as f32 + 3.5, y as f32 + 3.5);
                    let guess = |dx: isize, dy: isize| {
                        let (x, y) = (((x + dx) / 2 + 2).max(0) as usize, ((y + dy) / 2 + 2).max(0) as usize);
                        coarser.map_or(common, |[u, v]| [2.0 * u.at(x, y), 2.0 * v.at(x, y)])
                    };
                    let mut patch = Patch::new(
                        simd,
                        from,
                        to,
                        (x, y),
                        if backward { motions[n] } else { guess(0, 0) },
                        guess(0, 0),
                    );
                    let before = patch.motion;
                    let (beside, across) =
                        if backward { (n + 1, n + columns) } else { (n.wrapping_sub(1), n.wrapping_sub(columns)) };
                    for other in [beside, across] {
                        if other < count && (other / columns == n / columns || other == across) {
                            patch.consider(motions[other]);
                        }
                    }
                    if !backward {
                        // Near an outline, the coarser level has the right motion a little way off.
                        for (dx, dy) in [(-12, 0), (12, 0), (0, -12), (0, 12)] {
                            patch.consider(guess(dx, dy));
                        }
                        patch.consider(common);
                        patch.consider([0.0; 2]);
                    }
                    if !backward || patch.motion != before {
                        patch.descend(from, steps);
                    }
                    if !backward && looks_around && patch.is_lost() {
                        patch.look_around(6);
                        patch.descend(from, steps);
                    }
                    motions[n] = patch.motion;
                }
            }
        });
    });
    densify(from, to, &motions, columns)
}

/// Gives each pixel the mean motion of the four patches over it, weighted by how well each explains it.
fn densify(from: &Plane, to: &Plane, motions: &[Vector], columns: usize) -> [Plane; 2] {
    let [mut u, mut v] = [(); 2].map(|()| Plane::new(from.width, from.height));
    let (stride, width) = (from.stride, from.width);
    let bands =
        u.rows_mut().par_chunks_mut(stride * STEP * STRIPE).zip(v.rows_mut().par_chunks_mut(stride * STEP * STRIPE));
    bands.enumerate().for_each(|(stripe, (u, v))| {
        vectorized!(|simd| {
            // Sums of weight, and of weighted motion across and down, from one patch above the band and to its left.
            let mut sums = [(); 3].map(|()| vec![0.0; stride * STEP * (STRIPE + 2)]);
            let patch_rows = motions.chunks(columns).enumerate().skip(stripe * STRIPE).take(STRIPE + 1);
            for (top, (j, motions)) in (0..).step_by(STEP).zip(patch_rows) {
                // Neighbours overlap, and a load that straddles a fresh store is slow, so every other one comes first.
                for i in (0..columns).step_by(2).chain((1..columns).step_by(2)) {
                    let (x, y) = ((i * STEP) as isize - STEP as isize, (j * STEP) as isize - STEP as isize);
                    let patch = Patch::new(simd, from, to, (x, y), motions[i], motions[i]);
                    let floor = 1.0 + 0.2 * (patch.cost / AREA).max(0.0).sqrt();
                    for (row, difference) in patch.difference.into_iter().enumerate() {
                        let error = difference.abs() + floor;
                        let weight = (error * error).recip();
                        let at = (top + row) * stride + i * STEP;
                        for (sums, factor) in sums.iter_mut().zip([1.0, motions[i][0], motions[i][1]]) {
                            let (upper, lower) = weight.mul_add(factor, two_rows(simd, sums, at, stride)).split();
                            upper.store_slice(&mut sums[at..at + 8]);
                            lower.store_slice(&mut sums[at + 4 * stride..][..8]);
                        }
                    }
                }
            }
            for (plane, weighted) in [u, v].into_iter().zip(&sums[1..]) {
                for (y, row) in plane.chunks_mut(stride).enumerate() {
                    for x in (0..width).step_by(LANES) {
                        let at = (y + STEP) * stride + x + STEP;
                        store(load(simd, weighted, at) / load(simd, &sums[0], at).max(1e-30), row, x);
                    }
                }
            }
        });
    });
    [u.with_margin_filled(), v.with_margin_filled()]
}
