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
const FLASH: i32 = 4;
/// How many frames to either side decide whether one is a cut.
pub(super) const REACH: i32 = FLASH + 1;
/// The least [distance](Thumbnail::distance) across a cut.
const UNLIKE: f32 = 0.55;
/// How much smaller the steps on both sides of a cut are. In a whip pan, every step is large.
const STANDS_OUT: f32 = 0.25;
/// The distance below which a picture has come back after a flash.
const SAME_SCENE: f32 = 0.4;

/// The correlation above which a block has been found again.
const FOUND: f32 = 0.8;
/// A block whose variance is below this, in squared codes, has no detail to match.
const BLANK: f32 = 12.0;
/// The codes by which two blank blocks differ if they show different things.
const BLANK_DIFFERENCE: f32 = 24.0;
/// How much a block counts that is blank and alike in both, such as a letterbox bar.
const BLANK_WEIGHT: f32 = 0.35;
/// The fewest cells that a moved block, or the whole moved thumbnail, must keep inside to be compared.
const LEAST_OF_BLOCK: isize = 40;
const LEAST_OF_WHOLE: isize = 900;
/// How far, in cells, a block is looked for; and the whole picture across and down, in steps of that.
const BLOCK_REACH: isize = 2;
const PAN_REACH: [isize; 2] = [30, 12];

/// A frame's brightness, very small. Each row has room for a vector to overhang its end.
#[derive(Clone)]
pub(super) struct Thumbnail([[f32; WIDTH + BLOCK]; HEIGHT]);

impl Thumbnail {
    /// From four rows for each of its own, so most of a large frame is never read.
    pub fn of(frame: &Frame) -> Self {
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
                        let (upper, lower) =
                            brightness.read(frame, Tile { y, ..tile }, &mut scratch).split_at(tile.pitch);
                        let sums = &mut *sums;
                        vectorized!(
                            |simd| update!(simd, sum in sums, upper in upper, lower in lower => sum + upper + lower)
                        );
                    }
                    let within = |x: usize| x.clamp(tile.x, tile.x + tile.width) - tile.x;
                    for (cell, edges) in cells.iter_mut().zip(&edges) {
                        *cell +=
                            sums[within(edges.start)..within(edges.end)].iter().sum::<f32>() / (4 * edges.len()) as f32;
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
        let [a, b, aa, bb, ab] = vectorized!(|simd| {
            let mut sums = [f32x8::splat(simd, 0.0); 5];
            for x in (columns.start..columns.end).step_by(BLOCK) {
                let inside = f32x8::load_array(simd, from_fn(|n| f32::from(x + (n as isize) < columns.end)));
                for y in rows.start..rows.end {
                    let a = f32x8::from_slice(simd, &self.0[y as usize][x as usize..][..BLOCK]) * inside;
                    let b =
                        f32x8::from_slice(simd, &other.0[(y + shift[1]) as usize][(x + shift[0]) as usize..][..BLOCK])
                            * inside;
                    sums =
                        [sums[0] + a, sums[1] + b, a.mul_add(a, sums[2]), b.mul_add(b, sums[3]), a.mul_add(b, sums[4])];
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
            let Some((_, variances, means)) = self.correlation(other, block, shift, LEAST_OF_BLOCK) else { continue };
            if variances[0].max(variances[1]) < BLANK {
                let differs = (means[0] - means[1]).abs() > BLANK_DIFFERENCE;
                (lost, all) = (lost + f32::from(differs), all + if differs { 1.0 } else { BLANK_WEIGHT });
                continue;
            }
            let near = (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| [shift[0] + dx, shift[1] + dy]));
            let mut found =
                near.chain([[0, 0]]).filter_map(|shift| self.correlation(other, block, shift, LEAST_OF_BLOCK));
            (lost, all) = (lost + f32::from(!found.any(|(correlation, ..)| correlation > FOUND)), all + 1.0);
        }
        lost / all
    }

    /// From 0 for the same scene, however it has moved, to 1 for nothing in common. The search stops once it is
    /// below `enough`.
    pub fn distance(&self, other: &Self, enough: f32) -> f32 {
        let mut distance = self.unexplained(other, [0, 0], 0);
        if distance >= enough {
            distance = self.unexplained(other, [0, 0], BLOCK_REACH);
        }
        if distance < enough {
            return distance;
        }
        let whole = [0, 0, WIDTH as isize, HEIGHT as isize];
        let along = |axis: usize| (-PAN_REACH[axis]..=PAN_REACH[axis]).step_by(BLOCK_REACH as usize);
        let shifts = along(1).flat_map(|dy| along(0).map(move |dx| [dx, dy]));
        let scored = shifts.filter_map(|shift| Some((self.correlation(other, whole, shift, LEAST_OF_WHOLE)?.0, shift)));
        scored
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(distance, |(_, shift)| distance.min(self.unexplained(other, shift, BLOCK_REACH)))
    }
}

/// Whether frame 0 starts a scene. `distance` gives that between two frames near it, if both are there, and may stop
/// its search below its last argument.
pub(super) fn is_cut<E>(distance: impl Fn(i32, i32, f32) -> Result<Option<f32>, E>) -> Result<bool, E> {
    let Some(own) = distance(-1, 0, UNLIKE)?.filter(|own| *own >= UNLIKE) else { return Ok(false) };
    let usual = own - STANDS_OUT;
    for first in [-2, 0] {
        if distance(first, first + 1, usual)?.is_some_and(|beside| beside >= usual) {
            return Ok(false);
        }
    }
    let same = usual.min(SAME_SCENE);
    for (before, after) in (-REACH..0).flat_map(|before| (0..=before + REACH).map(move |after| (before, after))) {
        if distance(before, after, same)?.is_some_and(|across| across < same) {
            return Ok(false);
        }
    }
    Ok(true)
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
        self.recent.get(self.answered)?;
        let frame = |offset: i32| match self.answered.checked_add_signed(offset as isize).map(|n| self.recent.get(n)) {
            Some(None) if !self.is_finished => Err("it has not come yet"),
            found => Ok(found.flatten()),
        };
        let is_cut =
            is_cut(|a, b, enough| Ok::<_, &str>(frame(a)?.zip(frame(b)?).map(|(a, b)| a.distance(b, enough)))).ok()?;
        self.answered += 1;
        if self.answered > REACH as usize {
            self.recent.pop_front();
            self.answered -= 1;
        }
        Some(is_cut)
    }
}
