use rayon::prelude::*;

use super::View;
use super::levels::Levels;
use super::patch::{HALF, Patch, least_eigenvalue};
use crate::flow::Plane;
use crate::kernel::lanes::*;
use crate::simd::vectorized;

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
            corner.patches[0].is_distinct().then_some(corner)
        });
        corners.collect()
    }

    /// Looks for it from `start`, on so many of the finest levels. `view` says how it may be turned.
    pub fn find(&self, levels: &Levels, start: [f32; 2], view: &View, count: usize) -> Found {
        let ([x, y], here) = (self.point, view.at(self.point));
        let axes = [[x + 8.0, y], [x, y + 8.0]].map(|step| [0, 1].map(|n| (view.at(step)[n] - here[n]) / 8.0));
        let (mut seen, mut correlation) = (start, 0.0);
        for (level, (patch, plane)) in self.patches.iter().zip(&levels.planes).enumerate().take(count).rev() {
            let mut own = on_level(seen, level);
            correlation =
                patch.settle(plane, on_level(self.point, level), &mut own, axes, if level == 0 { 0.02 } else { 0.3 });
            if correlation > 0.5 {
                seen = own.map(|at| (at + 0.5) * (1 << level) as f32 - 0.5);
            }
        }
        let is_inside = |at: f32, end: usize| at >= HALF as f32 - 1.0 && at <= end as f32 - HALF as f32 + 1.0;
        (correlation > 0.7 && is_inside(seen[0], levels.size().0) && is_inside(seen[1], levels.size().1))
            .then_some((seen, correlation))
    }
}

fn on_level(point: [f32; 2], level: usize) -> [f32; 2] {
    point.map(|at| (at + 0.5) / (1 << level) as f32 - 0.5)
}

/// How well the middle rows of a patch here are pinned down in their worst direction (Shi and Tomasi, 1994).
fn strength(plane: &Plane, x: usize, y: usize) -> f32 {
    vectorized!(|simd| {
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
