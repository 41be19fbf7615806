//! Where each pixel goes.

use rayon::prelude::*;

use super::Vectors;
use super::planes::Planes;
use crate::kernel::lanes::*;
use crate::resample::set_lanes;
use crate::simd::vectorized;

/// A path is `v·t + a·t²`, the parabola through the previous, present and next positions. Its channels are `v` and
/// `a`, each across and down, and then the depth.
pub(super) const DEPTH: usize = 4;
/// A last channel is 1 on an outline. A pixel there moves in whole steps, so that it is not mixed with what it passes.
pub(super) const WHOLE: usize = 5;
pub(super) type Path = [f32; 5];
/// The depth of the sky. An empty place is farther still.
pub(super) const FAR: f32 = 1e30;
/// Rows in a [`Block`], which is one vector wide.
pub(super) const BLOCK_ROWS: usize = 4;

/// Neighbours whose paths part by more than this many pixels in a frame are on different surfaces.
pub(super) const APART: f32 = 2.0;

#[inline(always)]
pub(super) fn gap(a: &Path, b: &Path) -> f32 {
    (a[0] - b[0]).abs() + (a[1] - b[1]).abs() + (a[2] - b[2]).abs() + (a[3] - b[3]).abs()
}

#[inline(always)]
pub(super) fn shift(path: &Path, t: f32) -> [f32; 2] {
    [(path[0] + path[2] * t) * t, (path[1] + path[3] * t) * t]
}

#[inline(always)]
pub(super) fn path_at(paths: &Planes, x: usize, y: usize) -> Path {
    let (values, pitch) = (&paths.values[paths.at(x, y)..], paths.pitch);
    [values[0], values[pitch], values[2 * pitch], values[3 * pitch], values[4 * pitch]]
}

/// The least and the most of each term among the paths of a few pixels.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub x: usize,
    pub y: usize,
    least: [f32; 4],
    most: [f32; 4],
}

impl Block {
    /// Bounds on where its pixels are, along one axis, between two offsets.
    #[inline(always)]
    pub fn reach(&self, axis: usize, [from, to]: [f32; 2]) -> [f32; 2] {
        let (v, a) = ([self.least[axis], self.most[axis]], [self.least[axis + 2], self.most[axis + 2]]);
        let squares = [if from * to < 0.0 { 0.0 } else { (from * from).min(to * to) }, (from * from).max(to * to)];
        let (start, length) = if axis == 0 { (self.x, LANES) } else { (self.y, BLOCK_ROWS) };
        let least = (v[0] * from).min(v[0] * to).min(v[1] * from).min(v[1] * to);
        let most = (v[0] * from).max(v[0] * to).max(v[1] * from).max(v[1] * to);
        [
            start as f32 + least + (a[0] * squares[0]).min(a[0] * squares[1]),
            (start + length - 1) as f32 + most + (a[1] * squares[0]).max(a[1] * squares[1]),
        ]
    }

    /// About the most pixels that any of it moves in a frame, up to `offset` from now.
    pub fn speed(&self, offset: f32) -> f32 {
        let largest = |term: usize| self.most[term].max(-self.least[term]);
        (largest(0) + largest(2) * offset).hypot(largest(1) + largest(3) * offset)
    }

    pub fn all(paths: &Planes) -> Vec<Self> {
        let (width, height) = paths.size;
        let rows = (0..height).into_par_iter().step_by(BLOCK_ROWS).flat_map_iter(|y| {
            let mut blocks = Vec::with_capacity(width.div_ceil(LANES));
            let row = &mut blocks;
            vectorized!(|simd| for x in (0..width).step_by(LANES) {
                let mut block = Self { x, y, least: [0.0; 4], most: [0.0; 4] };
                for term in 0..DEPTH {
                    let (mut least, mut most) = (splat(simd, f32::MAX), splat(simd, f32::MIN));
                    for y in y..height.min(y + BLOCK_ROWS) {
                        let values = load(simd, &paths.values, paths.at(x, y) + term * paths.pitch);
                        (least, most) = (least.min(values), most.max(values));
                    }
                    (block.least[term], block.most[term]) = (least.reduce_min(), most.reduce_max());
                }
                row.push(block);
            });
            blocks
        });
        rows.collect()
    }
}

/// Reads a renderer's passes as paths. A vector that is NaN or longer than the picture counts as missing.
pub(super) fn read(paths: &mut Planes, vectors: &Vectors) {
    let (width, height) = vectors.size;
    let longest = width.max(height) as f32;
    paths.fill(vectors.size, WHOLE + 1, &|top, rows| {
        let mut lines = vec![0.0; 5 * width.next_multiple_of(LANES)];
        for (y, row) in (top..).zip(rows) {
            let passes = [vectors.previous, vectors.next].map(|pass| pass.map_or([None; 2], |pass| pass.map(Some)));
            let passes = passes.as_flattened().iter().chain([&vectors.depth]);
            let pitch = lines.len() / 5;
            for (line, pass) in lines.chunks_mut(pitch).zip(passes) {
                match pass {
                    Some(pass) => pass.copy_row(y, &mut line[..width]),
                    None => line.fill(f32::NAN),
                }
            }
            let (lines, has_depth) = (&lines, vectors.depth.is_some());
            vectorized!(|simd| for x in (0..width).step_by(LANES) {
                let back = [load(simd, lines, x), load(simd, lines, pitch + x)];
                let on = [load(simd, lines, 2 * pitch + x), load(simd, lines, 3 * pitch + x)];
                let has_back = back[0].abs().simd_le(longest) & back[1].abs().simd_le(longest);
                let has_on = on[0].abs().simd_le(longest) & on[1].abs().simd_le(longest);
                let mut speed = splat(simd, 1.0);
                for axis in 0..2 {
                    let back = has_back.select(back[axis], has_on.select(-on[axis], splat(simd, 0.0)));
                    let on = has_on.select(on[axis], -back);
                    store((on - back) * 0.5, row.channel(axis), x);
                    store((on + back) * 0.5, row.channel(axis + 2), x);
                    speed += (on - back).abs();
                }
                // Some renderers count depth along −z, and some give the sky 0. Without depth, the faster is nearer.
                let depth = if has_depth { load(simd, lines, 4 * pitch + x).abs() } else { speed.recip() };
                store((depth.simd_gt(0.0) & depth.simd_lt(FAR)).select(depth, splat(simd, FAR)), row.channel(DEPTH), x);
            });
        }
    });
}

/// Gives each pixel on an outline the path of the surface that covers most of it.
///
/// An anti-aliased pass holds the mean of two surfaces' vectors there, which is the motion of neither.
pub(super) fn unmix(paths: &mut Planes) {
    let (mixed, (width, height), stride) = (&*paths, paths.size, paths.stride());
    let rows = (0..height).into_par_iter().map(|y| {
        vectorized!(|simd| {
            let mut changes = Vec::new();
            for x in (0..width).step_by(LANES) {
                let mut bend = splat(simd, 0.0);
                for term in 0..2 {
                    let at = mixed.at(x, y) + term * mixed.pitch;
                    let twice = load(simd, &mixed.values, at) * 2.0;
                    for step in [1, stride] {
                        let (before, after) =
                            (load(simd, &mixed.values, at - step), load(simd, &mixed.values, at + step));
                        bend = bend.max((before + after - twice).abs()).max((before - after).abs() * 0.125);
                    }
                }
                for lane in set_lanes(bend.simd_gt(0.5).to_bitmask()).take_while(|lane| x + lane < width) {
                    changes.push((x + lane, nearer_extreme(mixed, x + lane, y), bend.as_array()[lane] > APART));
                }
            }
            changes
        })
    });
    let changes: Vec<_> = rows.collect();
    paths.fill((width, height), WHOLE + 1, &|top, rows| {
        for (row, changes) in rows.iter_mut().zip(&changes[top..]) {
            row.channel(WHOLE).fill(0.0);
            for &(x, path, is_outline) in changes {
                for (term, value) in path.into_iter().chain([is_outline.into()]).enumerate() {
                    row.channel(term)[x] = value;
                }
            }
        }
    });
}

/// Of the two most different paths around a pixel, the one more like its own. A speck thus keeps its path.
fn nearer_extreme(paths: &Planes, x: usize, y: usize) -> Path {
    let (own, (width, height)) = (path_at(paths, x, y), paths.size);
    let around: [Path; 9] =
        std::array::from_fn(|n| path_at(paths, (x + n % 3).clamp(1, width) - 1, (y + n / 3).clamp(1, height) - 1));
    let least_like = |other: &Path| {
        let gaps = around.iter().map(|path| (gap(path, other), path));
        *gaps.fold((gap(&own, other), &own), |best, next| if next.0 > best.0 { next } else { best }).1
    };
    let other = least_like(&own);
    let extreme = least_like(&other);
    // Where three surfaces meet, the extreme may be a third one.
    if gap(&own, &extreme) + gap(&own, &other) < 1.2 * gap(&extreme, &other) { extreme } else { own }
}
