//! Block matching over a wide area, for a few things on an empty ground.

use rayon::prelude::*;

use super::{Camera, Plane, inpainted, planes};
use crate::kernel::lanes::*;
use crate::simd::vectorized;

const PATCH: usize = 8;
/// Each patch stands for the square of so many cells in its middle.
const STEP: usize = 4;
/// How far, in cells, a patch is looked for around where the camera would take it.
const REACH: isize = 20;
/// A square is looked for if so many of its cells are lost. Only so many squares are, those with the most.
const LEAST_LOST: f32 = 0.5;
const MOST_PATCHES: usize = 200;
/// Costs are shares of a patch's energy. The full reach costs this much, so that a rod moves the shortest way.
const REACH_COST: f32 = 0.4;
/// A match that costs this much counts for nothing.
const USELESS: f32 = 0.9;
/// Matches within so many squares bear each other out, by a half if they are this squared distance apart.
const NEIGHBOURHOOD: usize = 2;
const HALF_AGREEING: f32 = 8.0;
/// Wherever the matches nearby have this much weight, they alone give the motion.
const ENOUGH: f32 = 0.01;

struct Match {
    square: (usize, usize),
    motion: [f32; 2],
    weight: f32,
}

/// The whole-cell motion of least cost for the patch with this top left corner, and that cost.
fn best_match(own: &Plane, other: &Plane, (x, y): (isize, isize), expected: [isize; 2]) -> ([f32; 2], f32) {
    let within =
        |at: isize, side: usize| (at - REACH).max(-(STEP as isize))..=(at + REACH).min(side as isize - STEP as isize);
    let values: [f32; PATCH * PATCH] =
        std::array::from_fn(|n| own.values[own.index(x + (n % PATCH) as isize, y + (n / PATCH) as isize)]);
    let energy = values.iter().map(|value| value * value + 1.0).sum::<f32>();
    vectorized!(|simd| {
        let (mut best, across) = (([0.0; 2], f32::MAX), within(x + expected[0], other.width));
        for top in within(y + expected[1], other.height) {
            for left in across.clone().step_by(LANES) {
                let mut sums = [splat(simd, 0.0); 2];
                for row in 0..PATCH {
                    let seen = &other.values[other.index(left, top + row as isize)..][..PATCH + LANES];
                    for n in 0..PATCH {
                        let difference = load(simd, seen, n) - values[row * PATCH + n];
                        sums[n % 2] = difference.mul_add(difference, sums[n % 2]);
                    }
                }
                let (dx, dy) = (ramp(simd) + (left - x - expected[0]) as f32, (top - y - expected[1]) as f32);
                let cost = (sums[0] + sums[1])
                    .mul_add(energy.recip(), dx.mul_add(dx, dy * dy) * (REACH_COST / (REACH * REACH) as f32));
                let cost = (ramp(simd) + left as f32).simd_le(*across.end() as f32).select(cost, splat(simd, f32::MAX));
                let least = cost.reduce_min();
                if least < best.1 {
                    let lane = cost.to_array().iter().position(|cost| *cost == least).unwrap_or(0);
                    best = ([(left + lane as isize - x) as f32, (top - y) as f32], least);
                }
            }
        }
        best
    })
}

impl Match {
    /// Its weight, less as its neighbours among `all` disagree.
    fn support(&self, all: &[Self]) -> f32 {
        let is_near = |other: &&Self| {
            self.square.0.abs_diff(other.square.0).max(self.square.1.abs_diff(other.square.1)) <= NEIGHBOURHOOD
        };
        let (agreeing, total) = all.iter().filter(is_near).fold((0.0, f32::EPSILON), |(agreeing, total), other| {
            let apart = (self.motion[0] - other.motion[0]).powi(2) + (self.motion[1] - other.motion[1]).powi(2);
            (agreeing + other.weight / (1.0 + apart / HALF_AGREEING), total + other.weight)
        });
        self.weight * (agreeing / total).powi(3)
    }
}

/// Looks everywhere nearby for each patch that holds something `lost`, and spreads what is found. `None` if none does.
///
/// The planes have been halved so many times from those that the `camera` is for.
pub(crate) fn search_widely(
    own: &Plane,
    other: &Plane,
    lost: &Plane,
    camera: &Camera,
    halvings: usize,
) -> Option<[Plane; 2]> {
    let (columns, rows, scale) = (own.width.div_ceil(STEP), own.height.div_ceil(STEP), (1 << halvings) as f32);
    let lost_in =
        |(column, row)| (0..STEP * STEP).map(|n| lost.at(column * STEP + n % STEP, row * STEP + n / STEP)).sum::<f32>();
    let squares = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
    let mut wanted: Vec<_> =
        squares.map(|square| (square, lost_in(square))).filter(|(_, lost)| *lost > LEAST_LOST).collect();
    wanted.sort_by(|a, b| b.1.total_cmp(&a.1));
    wanted.truncate(MOST_PATCHES);
    wanted.first()?;
    let find = |&(square, _): &((usize, usize), f32)| {
        let [x, y] = [square.0, square.1].map(|n| (n * STEP + STEP / 2) as isize);
        let expected = camera.at(x as f32 * scale, y as f32 * scale).map(|cells| (cells / scale).round() as isize);
        let (motion, cost) = best_match(own, other, (x - PATCH as isize / 2, y - PATCH as isize / 2), expected);
        Match { square, motion, weight: (1.0 - cost / USELESS).max(0.0).powi(2) }
    };
    let found: Vec<_> = wanted.par_iter().with_min_len(8).map(find).collect();
    let mut weighted = [(); 3].map(|()| Plane::new(columns, rows));
    for own in &found {
        let (at, weight) = (weighted[0].index(own.square.0 as isize, own.square.1 as isize), own.support(&found));
        weighted
            .iter_mut()
            .zip([own.motion[0], own.motion[1], 1.0])
            .for_each(|(plane, value)| plane.values[at] = value * weight);
    }
    let [u, v] = &inpainted(&weighted.map(|plane| plane.with_margin_filled().smoothed()), ENOUGH, [0.0; 2]);
    Some(planes!(own, |simd, cells| [cells.of_coarser(u, STEP.ilog2()), cells.of_coarser(v, STEP.ilog2())]))
}
