use std::array::from_fn;
use std::collections::VecDeque;

use fearless_simd::f32x8;
use rayon::prelude::*;

use crate::Frame;
use crate::flow::Brightness;
use crate::kernel::lanes::*;
use crate::kernel::{Scratch, Tile};
use crate::simd::vectorized;

const WIDTH: usize = 64;
const HEIGHT: usize = 32;
const BLOCK: usize = 8;
/// A flash lasts at most this many frames.
const FLASH: usize = 4;
/// The least [distance](Thumbnail::distance) across a cut.
const UNLIKE: f32 = 0.55;

/// A frame's brightness, very small. Each row has room for a vector to overhang its end.
#[derive(Clone)]
struct Thumbnail([[f32; WIDTH + BLOCK]; HEIGHT]);

impl Thumbnail {
    /// From four rows for each of its own, so most of a large frame is never read.
    fn of(frame: &Frame) -> Self {
        let (mut rows, brightness, (width, height)) =
            ([[0.0; _]; HEIGHT], Brightness::new(frame.format()), frame.size());
        let edges: [_; WIDTH] = from_fn(|column| column * width / WIDTH..((column + 1) * width).div_ceil(WIDTH));
        let part_rows = (HEIGHT * 512 / width).clamp(2, HEIGHT);
        rows.par_chunks_mut(part_rows).enumerate().for_each(|(part, rows)| {
            let (mut scratch, mut room) = ([Scratch::new(), Scratch::new()], Scratch::new());
            for (row, cells) in (part * part_rows..).zip(rows) {
                for tile in Tile::all(width, 0..1) {
                    let sums = room.first(tile.pitch);
                    sums.fill(0.0);
                    for y in [1, 3].map(|quarter| ((4 * row + quarter) * height / (4 * HEIGHT)) & !1) {
                        let (upper, lower) = brightness.read(frame, Tile { y, ..tile }, &mut scratch).split_at(tile.pitch);
                        let sums = &mut *sums;
                        vectorized!(simd => update!(simd, sum in sums, upper in upper, lower in lower => sum + upper + lower));
                    }
                    let within = |x: usize| x.clamp(tile.x, tile.x + tile.width) - tile.x;
                    for (cell, edges) in cells.iter_mut().zip(&edges) {
                        *cell += sums[within(edges.start)..within(edges.end)].iter().sum::<f32>() / (4 * edges.len()) as f32;
                    }
                }
            }
        });
        Self(rows)
    }

    /// The correlation of a rectangle of `self` with the same of `other` moved by `shift`, as far as both have it,
    /// and the variance and mean of each. `None` if less than `least` of it is left.
    fn correlation(
        &self,
        other: &Self,
        [left, top, right, bottom]: [isize; 4],
        shift: [isize; 2],
        least: isize,
    ) -> Option<(f32, [f32; 2], [f32; 2])> {
        let columns = left.max(-shift[0])..right.min(WIDTH as isize - shift[0]);
        let rows = top.max(-shift[1])..bottom.min(HEIGHT as isize - shift[1]);
        let count = (columns.len() * rows.len()) as f32;
        if count < least as f32 {
            return None;
        }
        let [a, b, aa, bb, ab] = vectorized!(simd => {
            let mut sums = [f32x8::splat(simd, 0.0); 5];
            for x in (columns.start..columns.end).step_by(BLOCK) {
                let inside = f32x8::load_array(simd, from_fn(|n| f32::from(x + (n as isize) < columns.end)));
                for y in rows.start..rows.end {
                    let a = f32x8::from_slice(simd, &self.0[y as usize][x as usize..][..BLOCK]) * inside;
                    let b = f32x8::from_slice(simd, &other.0[(y + shift[1]) as usize][(x + shift[0]) as usize..][..BLOCK]) * inside;
                    sums = [sums[0] + a, sums[1] + b, a.mul_add(a, sums[2]), b.mul_add(b, sums[3]), a.mul_add(b, sums[4])];
                }
            }
            let mut means = [0.0; 5];
            for (mean, sum) in means.iter_mut().zip(sums) {
                *mean = sum.reduce_sum() / count;
            }
            means
        });
        let variances = [(aa - a * a).max(0.0), (bb - b * b).max(0.0)];
        Some(((ab - a * b) / ((variances[0] + 1.0) * (variances[1] + 1.0)).sqrt(), variances, [a, b]))
    }

    /// The share of blocks that are not found in `other` within `reach` of `shift`, at any brightness. Blocks that
    /// are blank in both, such as letterbox bars, count for less.
    fn unexplained(&self, other: &Self, shift: [isize; 2], reach: isize) -> f32 {
        let (mut lost, mut all) = (0.0, 0.0);
        for (left, top) in (0..HEIGHT)
            .step_by(BLOCK)
            .flat_map(|top| (0..WIDTH).step_by(BLOCK).map(move |left| (left as isize, top as isize)))
        {
            let block = [left, top, left + BLOCK as isize, top + BLOCK as isize];
            let Some((_, variances, means)) = self.correlation(other, block, shift, 40) else { continue };
            if variances[0].max(variances[1]) < 12.0 {
                let differs = (means[0] - means[1]).abs() > 24.0;
                (lost, all) = (lost + f32::from(differs), all + if differs { 1.0 } else { 0.35 });
                continue;
            }
            let near = (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| [shift[0] + dx, shift[1] + dy]));
            let mut found = near.chain([[0, 0]]).filter_map(|shift| self.correlation(other, block, shift, 40));
            (lost, all) = (lost + f32::from(!found.any(|(correlation, ..)| correlation > 0.8)), all + 1.0);
        }
        lost / all
    }

    /// From 0 for the same scene, however it has moved, to 1 for nothing in common. The search stops once it is
    /// below `enough`.
    fn distance(&self, other: &Self, enough: f32) -> f32 {
        let mut distance = self.unexplained(other, [0, 0], 0);
        if distance >= enough {
            distance = self.unexplained(other, [0, 0], 2);
        }
        if distance < enough {
            return distance;
        }
        let whole = [0, 0, WIDTH as isize, HEIGHT as isize];
        let shifts = (-12..=12).step_by(2).flat_map(|dy| (-30..=30).step_by(2).map(move |dx| [dx, dy]));
        let scored = shifts.filter_map(|shift| Some((self.correlation(other, whole, shift, 900)?.0, shift)));
        scored
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(distance, |(_, shift)| distance.min(self.unexplained(other, shift, 2)))
    }
}

/// Finds the frames of a clip that start a new scene.
///
/// A cut is a step to a picture that has little in common with the last, among steps that have much. So a whip pan,
/// in which every step is large, is not one; nor is a flash, after which the old picture comes back.
#[derive(Default)]
pub struct SceneCuts {
    recent: VecDeque<Thumbnail>,
    /// How many of those have been answered for.
    answered: usize,
    is_finished: bool,
}

impl SceneCuts {
    /// Takes the next frame.
    pub fn push(&mut self, frame: &Frame) {
        self.recent.push_back(Thumbnail::of(frame));
        self.is_finished = false;
    }

    /// Says that no frame follows, so that the rest are answered for.
    pub fn finish(&mut self) {
        self.is_finished = true;
    }

    /// Whether the oldest frame that has not been answered for starts a new scene. One that might is answered for
    /// four frames later.
    pub fn pop(&mut self) -> Option<bool> {
        let (n, frames) = (self.answered, &self.recent);
        let step = |n: usize, enough: f32| {
            frames.get(n.wrapping_sub(1)).zip(frames.get(n)).map_or(0.0, |(a, b)| a.distance(b, enough))
        };
        frames.get(n)?;
        let distance = step(n, UNLIKE);
        let mut is_cut = distance >= UNLIKE;
        if is_cut {
            if frames.len() <= n + FLASH && !self.is_finished {
                return None;
            }
            let usual = distance - 0.25;
            let across = (n.saturating_sub(FLASH + 1)..n)
                .flat_map(|a| (n..frames.len().min(a + FLASH + 2)).map(move |b| (a, b)));
            is_cut = step(n - 1, usual) < usual && step(n + 1, usual) < usual && { across }
                .all(|(a, b)| frames[a].distance(&frames[b], usual.min(0.4)) >= usual.min(0.4));
        }
        self.answered += 1;
        if self.answered > FLASH + 1 {
            self.recent.pop_front();
            self.answered -= 1;
        }
        Some(is_cut)
    }
}
