//! Where motion is in doubt, the best guess at a picture is a soft one.

use rayon::prelude::*;

use super::segment::FlowSegment;
use super::streaks::Streaks;
use crate::flow::{Cells, Plane, fill_planes, planes};
use crate::kernel::lanes::*;
use crate::kernel::{BAND_ROWS, PixelConverter, Tile};
use crate::simd::vectorized;

/// The softness of a path that is wholly in doubt: for an instant, and so much more for a long streak.
const OF_DOUBT: [f32; 2] = [1.1, 0.5];
/// The second differences of motion, in cells, between which a cell's softness rises from 0 to 1.
const ROUGH: [f32; 2] = [0.3, 12.0];
/// Less softness than this is none, so that what is sure stays exact.
const LEAST: f32 = 0.03;
/// At this softness a pixel is wholly replaced by the mean of its cell.
const WHOLLY: f32 = 0.5;
/// From the first to the second, that widens to three cells; and by the third, to six.
const WIDENS: [f32; 3] = [0.3, 1.6, 2.0];

/// How much to soften each cell of a part of a segment, from how unsure its paths were and their mean motion.
pub(super) fn softness(doubt: [Plane; 3], Streaks { segment, light, sampling, .. }: &Streaks) -> Plane {
    let [unsure, u, v] = &doubt.map(Plane::with_margin_filled);
    let (of_doubt, softening) = (OF_DOUBT[0] + OF_DOUBT[1] * (2.0 * light.length).min(1.0), sampling.softening);
    let [softness] = planes!(unsure, |simd, cells| {
        let mut step = splat(simd, 0.0);
        for plane in [u, v] {
            let own = cells.of(plane) * 2.0;
            step += (cells.beside(plane, -1, 0) + cells.beside(plane, 1, 0) - own).abs()
                + (cells.beside(plane, 0, -1) + cells.beside(plane, 0, 1) - own).abs();
        }
        [cells.of(unsure).mul_add(of_doubt, rise(step, ROUGH[0], ROUGH[1])) * softening]
    });
    let rough = &softness;
    let covered = &segment.covers;
    let [softness] = planes!(rough, |simd, cells| {
        let mut softness = (cells.around(rough) - LEAST).max(0.0);
        for cover in covered.iter().flatten() {
            softness = cells.around(&cover.cells).simd_gt(0.0).select(splat(simd, 0.0), softness);
        }
        [softness]
    });
    softness
}

/// The sum, over an exposure's light, of how much each cell is to be softened.
#[derive(Default)]
pub(crate) struct Doubt(Option<(Plane, usize)>);

impl Doubt {
    /// Takes a part of a segment that gave this much `light`.
    pub fn add(&mut self, softness: &Plane, segment: &FlowSegment, light: f32) {
        let (sum, _) = self.0.get_or_insert_with(|| (Plane::new(softness.width, softness.height), segment.scale));
        let (sum, softness) = (&mut sum.values[..], &softness.values[..]);
        vectorized!(|simd| update!(simd, sum in sum, own in softness => own.mul_add(light, sum)));
    }

    /// Softens the `mean` of an exposure that gathered this much `light`.
    pub fn soften(
        self,
        mean: &mut [f32],
        light: f32,
        size @ (width, height): (usize, usize),
        converter: &PixelConverter,
    ) {
        let Some((sum, scale)) = &self.0 else { return };
        let (scale, channels, gain) = (*scale, converter.format.channels(), light.recip());
        if sum.values.iter().fold(true, |is_none, softness| is_none & (*softness == 0.0)) {
            return;
        }
        let small = shrink(mean, sum, scale, size, converter);
        let [weights] = &planes!(sum, |simd, cells| [(cells.of(sum) * (gain / WHOLLY)).min(1.0)]);
        let targets: Vec<_> = small
            .iter()
            .take(channels)
            .map(|fine| {
                let coarse = &fine.halved().smoothed();
                let [target] = planes!(fine, |simd, cells| {
                    let softness = cells.of(sum) * gain;
                    let near = lerp(cells.of(fine), cells.around(fine), rise(softness, WIDENS[0], WIDENS[1]));
                    let far = rise(softness, WIDENS[1], WIDENS[2]);
                    [if far.simd_gt(0.0).any_true() { lerp(near, cells.of_coarser(coarse, 1), far) } else { near }]
                });
                target
            })
            .collect();
        let targets = &targets[..];
        mean.par_chunks_mut(converter.frame_floats(channels, (width, BAND_ROWS))).enumerate().for_each(
            |(band, mean)| {
                let top = band * BAND_ROWS;
                for tile in Tile::all(width, top..height.min(top + BAND_ROWS)) {
                    let values = &mut mean[converter.place(channels, width, top, tile)];
                    vectorized!(|simd| for x in (0..tile.width).step_by(LANES) {
                        let near = |down: isize| {
                            load(
                                simd,
                                &weights.values,
                                weights.index(((tile.x + x) / scale) as isize - 1, (tile.y / scale) as isize + down),
                            )
                        };
                        let is_near = ramp(simd).simd_lt((LANES / scale + 2) as f32);
                        if !(is_near & (near(-1) + near(0) + near(1)).simd_gt(0.0)).any_true() {
                            continue;
                        }
                        for row in 0..2 {
                            let pixels = Cells::new(simd, weights, tile.x + x, tile.y + row);
                            let weight = pixels.of_coarser(weights, scale.ilog2());
                            for (target, values) in targets.iter().zip(values.chunks_exact_mut(2 * tile.pitch)) {
                                let (at, soft) = (row * tile.pitch + x, pixels.of_coarser(target, scale.ilog2()));
                                let own = load(simd, values, at);
                                store(
                                    (weight.simd_gt(0.0) & soft.is_finite()).select(
                                        {
                                            let mixed = lerp(root(own), soft, weight);
                                            mixed * mixed.abs()
                                        },
                                        own,
                                    ),
                                    values,
                                    at,
                                );
                            }
                        }
                    });
                }
            },
        );
    }
}

/// The mean of each channel's square root over each cell. In light itself, a bright edge would swell.
fn shrink(
    mean: &[f32],
    like: &Plane,
    scale: usize,
    (width, height): (usize, usize),
    converter: &PixelConverter,
) -> [Plane; 4] {
    let channels = converter.format.channels();
    fill_planes(like, |first, mut planes| {
        let length = width.next_multiple_of(2 * LANES * scale);
        let mut sums = vec![0.0; channels * length];
        for y in 0..planes[0].len() / like.stride {
            let rows = (first + y) * scale..height.min((first + y + 1) * scale);
            sums.fill(0.0);
            for tile in Tile::all(width, rows.clone()) {
                let (values, sums) = (&mean[converter.place(channels, width, 0, tile)], &mut sums[..]);
                vectorized!(|simd| for (sums, values) in
                    sums.chunks_exact_mut(length).zip(values.chunks_exact(2 * tile.pitch))
                {
                    let (upper, lower) = values.split_at(tile.pitch);
                    update!(simd, sum in sums[tile.x..][..tile.pitch], upper in upper, lower in lower => sum + root(upper) + root(lower));
                });
            }
            for (sums, plane) in sums.chunks_exact_mut(length).zip(&mut planes) {
                crate::flow::sum_cells(
                    sums,
                    width,
                    scale,
                    rows.len().next_multiple_of(2),
                    &mut plane[y * like.stride..],
                );
            }
        }
    })
}
