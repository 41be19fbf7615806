//! Finding a small square of one frame in another, to a fraction of a pixel (Lucas and Kanade, 1981).

use rayon::prelude::*;

use super::View;
use crate::Frame;
use crate::flow::{Brightness, Plane, ramp};
use crate::kernel::lanes::*;
use crate::simd::vectorized;

const HALF: usize = LANES / 2;
type Square = [[f32; LANES]; LANES];

/// A frame's brightness in cells of `scale` pixels, and at each half of that size.
pub(super) struct Levels {
    pub scale: usize,
    pub planes: Vec<Plane>,
}

impl Levels {
    pub fn new(frame: &Frame) -> Self {
        let scale =
            [1, 2].into_iter().find(|scale| frame.width() * frame.height() <= 800_000 * scale * scale).unwrap_or(4);
        let finest = Brightness::new(frame.format()).shrink(frame, scale).0;
        let halve = |level: &Plane| (level.width.min(level.height) >= 64).then(|| level.halved());
        Self { scale, planes: std::iter::successors(Some(finest), halve).collect() }
    }

    pub fn size(&self) -> (usize, usize) {
        (self.planes[0].width, self.planes[0].height)
    }

    /// A view in cells, as one in pixels.
    pub fn in_pixels(&self, view: View) -> View {
        view.rescaled(self.scale as f64, [(self.scale - 1) as f64 / 2.0; 2])
    }
}

struct Patch {
    /// Its top left cell on its level.
    corner: [f32; 2],
    /// Each has a mean of 0, and the values have a length of 1.
    values: Square,
    slopes: [Square; 2],
    /// The sums of the slopes' products: xx, xy and yy.
    tensor: [f32; 3],
    contrast: f32,
}

fn least_eigenvalue([xx, xy, yy]: [f32; 3]) -> f32 {
    (xx + yy - (xx - yy).hypot(2.0 * xy)) / 2.0
}

impl Patch {
    fn new(plane: &Plane, centre: [f32; 2]) -> Self {
        let [left, top] = centre.map(|at| at.round().max(0.0) as isize - HALF as isize);
        let square = |value: &dyn Fn(usize) -> f32| {
            let square: Square = std::array::from_fn(|y| {
                std::array::from_fn(|x| value(plane.index(left + x as isize, top + y as isize)))
            });
            let mean = square.as_flattened().iter().sum::<f32>() / (LANES * LANES) as f32;
            square.map(|row| row.map(|value| value - mean))
        };
        let dot =
            |a: &Square, b: &Square| a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| a * b).sum::<f32>();
        let values = square(&|at| plane.values[at]);
        let contrast = dot(&values, &values).sqrt().max(1e-3);
        let slopes = [1, plane.stride]
            .map(|step| square(&|at| (plane.values[at + step] - plane.values[at - step]) / (2.0 * contrast)));
        let tensor = [(0, 0), (0, 1), (1, 1)].map(|(a, b)| dot(&slopes[a], &slopes[b]));
        let values = values.map(|row| row.map(|value| value / contrast));
        Self { corner: [left as f32, top as f32], values, slopes, tensor, contrast }
    }

    /// Moves `seen`, where `point` is thought to be, to where the patch fits best. Gives the correlation there.
    /// `axes` are where a step across and a step down lead.
    fn settle(&self, plane: &Plane, point: [f32; 2], seen: &mut [f32; 2], axes: [[f32; 2]; 2], enough: f32) -> f32 {
        let [xx, xy, yy] = self.tensor;
        vectorized!(simd => {
            let (across, mut likeness) = (ramp(simd) + (self.corner[0] - point[0]), 0.0);
            for _ in 0..8 {
                let mut sums = [splat(simd, 0.0); 5];
                for row in 0..LANES {
                    let down = self.corner[1] - point[1] + row as f32;
                    let x = across.mul_add(axes[0][0], seen[0] + down * axes[1][0]);
                    let value = plane.sample_lanes(x, across.mul_add(axes[0][1], seen[1] + down * axes[1][1])) - 128.0;
                    sums[0] += value;
                    sums[1] = value.mul_add(value, sums[1]);
                    for (sum, square) in sums[2..].iter_mut().zip([&self.values, &self.slopes[0], &self.slopes[1]]) {
                        *sum = (value * load(simd, &square[row], 0)) + *sum;
                    }
                }
                let (sum, squares) = (sums[0].reduce_sum(), sums[1].reduce_sum());
                let contrast = (squares - sum * sum / (LANES * LANES) as f32).max(1.0).sqrt();
                likeness = sums[2].reduce_sum() / contrast;
                let mut pull = [sums[3].reduce_sum() / contrast, sums[4].reduce_sum() / contrast];
                for (pull, slopes) in pull.iter_mut().zip(&self.slopes) {
                    let mut own = splat(simd, 0.0);
                    for (slopes, values) in slopes.iter().zip(&self.values) {
                        own = load(simd, slopes, 0).mul_add(load(simd, values, 0), own);
                    }
                    *pull -= own.reduce_sum() * likeness;
                }
                let scale = (xx * yy - xy * xy + 1e-3 * (xx + yy).powi(2) + 1e-12).recip();
                let step = [(xy * pull[1] - yy * pull[0]) * scale, (xy * pull[0] - xx * pull[1]) * scale];
                let step = [step[0].clamp(-2.0, 2.0), step[1].clamp(-2.0, 2.0)];
                seen[0] += step[0] * axes[0][0] + step[1] * axes[1][0];
                seen[1] += step[0] * axes[0][1] + step[1] * axes[1][1];
                if step[0].abs() + step[1].abs() < enough {
                    break;
                }
            }
            likeness
        })
    }
}

/// A point that can be told from its surroundings, and how it looks on each level.
pub(super) struct Corner {
    pub point: [f32; 2],
    patches: Vec<Patch>,
}

/// Where a corner was found, and how alike it looks there, up to 1.
pub(super) type Found = Option<([f32; 2], f32)>;

impl Corner {
    /// The best corner in each square of `side` cells within an area, given as its columns and rows.
    pub fn all(levels: &Levels, area: [std::ops::Range<usize>; 2], side: usize) -> Vec<Self> {
        let (plane, (width, height)) = (&levels.planes[0], levels.size());
        let [across, down] = [(0, width), (1, height)]
            .map(|(n, end)| area[n].start.max(HALF)..area[n].end.min(end.saturating_sub(HALF)));
        let squares: Vec<_> =
            down.clone().step_by(side).flat_map(|y| across.clone().step_by(side).map(move |x| (x, y))).collect();
        let corners = squares.into_par_iter().filter_map(|(left, top)| {
            let columns = (left..across.end.min(left + side)).step_by(4);
            let places = (top..down.end.min(top + side)).step_by(4).flat_map(|y| columns.clone().map(move |x| (x, y)));
            let (_, x, y) = places.map(|(x, y)| (strength(plane, x, y), x, y)).max_by(|a, b| a.0.total_cmp(&b.0))?;
            let point = [x as f32, y as f32];
            let patches =
                levels.planes.iter().enumerate().map(|(level, plane)| Patch::new(plane, on_level(point, level)));
            let corner = Self { point, patches: patches.collect() };
            let Patch { tensor, contrast, .. } = corner.patches[0];
            let least = least_eigenvalue(tensor);
            (least * contrast * contrast > 60.0 && least > 0.03 * (tensor[0] + tensor[2])).then_some(corner)
        });
        corners.collect()
    }

    /// Looks for it from `start`, on so many of the finest levels. `view` says how it may be turned.
    pub fn find(&self, levels: &Levels, start: [f32; 2], view: &View, count: usize) -> Found {
        let ([x, y], here) = (self.point, view.at(self.point));
        let axes = [[x + 8.0, y], [x, y + 8.0]].map(|step| [0, 1].map(|n| (view.at(step)[n] - here[n]) / 8.0));
        let (mut seen, mut likeness) = (start, 0.0);
        for (level, (patch, plane)) in self.patches.iter().zip(&levels.planes).enumerate().take(count).rev() {
            let mut own = on_level(seen, level);
            likeness =
                patch.settle(plane, on_level(self.point, level), &mut own, axes, if level == 0 { 0.02 } else { 0.3 });
            if likeness > 0.5 {
                seen = own.map(|at| (at + 0.5) * (1 << level) as f32 - 0.5);
            }
        }
        let is_inside = |at: f32, end: usize| at >= HALF as f32 - 1.0 && at <= end as f32 - HALF as f32 + 1.0;
        (likeness > 0.7 && is_inside(seen[0], levels.size().0) && is_inside(seen[1], levels.size().1))
            .then_some((seen, likeness))
    }
}

fn on_level(point: [f32; 2], level: usize) -> [f32; 2] {
    point.map(|at| (at + 0.5) / (1 << level) as f32 - 0.5)
}

/// How well the middle rows of a patch here are pinned down in their worst direction (Shi and Tomasi, 1994).
fn strength(plane: &Plane, x: usize, y: usize) -> f32 {
    vectorized!(simd => {
        let mut sums = [splat(simd, 0.0); 3];
        for y in y - HALF / 2..y + HALF / 2 {
            let (values, at) = (&plane.values[..], plane.index((x - HALF) as isize, y as isize));
            let across = load(simd, values, at + 1) - load(simd, values, at - 1);
            let down = load(simd, values, at + plane.stride) - load(simd, values, at - plane.stride);
            sums = [across.mul_add(across, sums[0]), across.mul_add(down, sums[1]), down.mul_add(down, sums[2])];
        }
        least_eigenvalue([sums[0].reduce_sum(), sums[1].reduce_sum(), sums[2].reduce_sum()])
    })
}

/// The shift, in cells of the finest level, at which the coarsest ones correlate best. For jumps of up to a third.
pub(super) fn coarse_shift(first: &Levels, other: &Levels) -> [f64; 2] {
    let level = first.planes.len() - 1;
    let (a, b) = (&first.planes[level], &other.planes[level]);
    let (width, height) = (a.width as isize, a.height as isize);
    let reach = width.min(height) / 3;
    let shifts = (-reach..=reach).into_par_iter().flat_map_iter(|y| (-reach..=reach).map(move |x| (x, y)));
    let likeness = |(dx, dy): (isize, isize)| {
        let mut sums = [0.0; 3];
        for y in (-dy).max(0)..height - dy.max(0) {
            for x in (-dx).max(0)..width - dx.max(0) {
                for step in [1, a.stride] {
                    let slope = |plane: &Plane, at: usize| plane.values[at + step] - plane.values[at];
                    let (a, b) = (slope(a, a.index(x, y)), slope(b, b.index(x + dx, y + dy)));
                    sums = [sums[0] + a * b, sums[1] + a * a, sums[2] + b * b];
                }
            }
        }
        sums[0] / (sums[1] * sums[2] + 1.0).sqrt()
    };
    let best = shifts.map(|shift| (likeness(shift), shift)).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or([0.0; 2], |(_, (x, y))| [(x << level) as f64, (y << level) as f64])
}
