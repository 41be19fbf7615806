//! What changes and what stays between two pictures, square by square: the evidence for an overlay.

use std::ops::Range;

use rayon::prelude::*;

use crate::flow::{Plane, Pyramid};
use crate::kernel::lanes::*;
use crate::simd::vectorized;

/// Pixels that differ by no more than this are the same, given what compression does to them.
const SAME: u8 = 8;
/// And by at least this, clearly not.
const UNLIKE: u8 = 28;
/// Cells across a square of the picture that is judged as one.
pub(super) const SQUARE: usize = 8;

/// Squares are numbered row by row.
pub(super) struct OverlayStats<'a> {
    pictures: [&'a Pyramid; 2],
    /// The pictures before and after.
    others: &'a [&'a Pyramid],
    columns: usize,
    /// Pixels across a square.
    side: usize,
    counts: Vec<Count>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    /// Whether it has edges that are the same in both pictures.
    has_still_edges: bool,
    /// The flow at its middle, if it changes, the flow explains most of that, and the other picture's flow leads back.
    /// In a dissolve or a flash, the flow explains little, or has found something of the same colour far away.
    motion: Option<[f32; 2]>,
}

/// For each column of some rows, how many pixels change, and how many stay the same on an edge in both pictures.
fn changes_and_edges(pictures: [&Pyramid; 2], rows: Range<usize>) -> [Vec<u16>; 2] {
    let (width, height) = pictures[0].size;
    let [mut changed, mut edges] = [(); 2].map(|()| vec![0u16; width]);
    for y in rows {
        let (beside, below) = (2.min(width), (y + 2).min(height - 1) * width);
        let [own, other] =
            pictures.map(|picture| (&picture.full[y * width..][..width], &picture.full[below..][..width]));
        let (changed, edges) = (&mut changed[..], &mut edges[..]);
        vectorized!(|_| {
            let pixels =
                own.0.iter().zip(&own.0[beside..]).zip(own.1).zip(other.0.iter().zip(&other.0[beside..]).zip(other.1));
            for ((changed, edges), (((a, a_right), a_below), ((b, b_right), b_below))) in
                changed.iter_mut().zip(edges).zip(pixels)
            {
                let edge =
                    a.abs_diff(*a_right).min(b.abs_diff(*b_right)).max(a.abs_diff(*a_below).min(b.abs_diff(*b_below)));
                *changed += u16::from(a.abs_diff(*b) > SAME / 2);
                *edges += u16::from((a.abs_diff(*b) <= SAME / 2) & (edge >= UNLIKE));
            }
        });
    }
    [changed, edges]
}

/// For each column of cells, over every other row of a row of squares: how much the pictures differ along `flow`,
/// and in place.
fn differences([a, b]: [&Plane; 2], flow: &[Plane; 2], row: usize) -> [Vec<f32>; 2] {
    let mut sums = [(); 2].map(|()| vec![0.0; a.width.next_multiple_of(LANES)]);
    let [moved, unmoved] = sums.each_mut().map(|sums| &mut sums[..]);
    vectorized!(|simd| for y in (row * SQUARE..a.height.min((row + 1) * SQUARE)).step_by(2) {
        for x in (0..a.width).step_by(LANES) {
            let (own, to_x) = (load(simd, a.row(y), x), load(simd, flow[0].row(y), x) + ramp(simd) + x as f32);
            let there = b.sample_lanes(to_x, load(simd, flow[1].row(y), x) + y as f32);
            store(load(simd, moved, x) + (there - own).abs(), moved, x);
            store(load(simd, unmoved, x) + (load(simd, b.row(y), x) - own).abs(), unmoved, x);
        }
    });
    sums
}

impl<'a> OverlayStats<'a> {
    pub fn new(pictures: [&'a Pyramid; 2], others: &'a [&'a Pyramid], [flow, back]: [&[Plane; 2]; 2]) -> Self {
        let (planes, side) = (pictures.map(|picture| &picture.levels[0]), SQUARE * pictures[0].scale);
        let (width, height) = (planes[0].width, planes[0].height);
        let columns = width.div_ceil(SQUARE);
        let mut counts = vec![Count::default(); columns * height.div_ceil(SQUARE)];
        counts.par_chunks_mut(columns).with_min_len(4).enumerate().for_each(|(row, counts)| {
            let pixels = changes_and_edges(pictures, row * side..pictures[0].size.1.min((row + 1) * side));
            let cells = differences(planes, flow, row);
            for (column, count) in counts.iter_mut().enumerate() {
                let [changed, edges] = pixels
                    .each_ref()
                    .map(|sums| sums[column * side..].iter().take(side).map(|n| usize::from(*n)).sum::<usize>());
                let [moved, unmoved] =
                    cells.each_ref().map(|sums| sums[column * SQUARE..][..SQUARE].iter().sum::<f32>());
                let moves = changed as f32 > 0.3 * (side * side) as f32
                    && moved < (0.7 * unmoved).min(f32::from(SAME) * (SQUARE * SQUARE / 2) as f32);
                let (x, y) =
                    ((column * SQUARE + SQUARE / 2).min(width - 1), (row * SQUARE + SQUARE / 2).min(height - 1));
                let motion @ [dx, dy] = flow.each_ref().map(|plane| plane.at(x, y));
                let [back_x, back_y] = back.each_ref().map(|plane| plane.sample(x as f32 + dx, y as f32 + dy));
                let leads_back = (dx + back_x).hypot(dy + back_y) < 2.0 + 0.3 * dx.hypot(dy);
                let motion = (moves && leads_back).then_some(motion);
                *count = Count { has_still_edges: edges >= side / 4, motion };
            }
        });
        Self { pictures, others, columns, side, counts }
    }

    pub fn squares(&self) -> impl IndexedParallelIterator<Item = usize> {
        (0..self.counts.len()).into_par_iter().with_min_len(128)
    }

    /// A square's top left cell.
    pub fn corner(&self, square: usize) -> (usize, usize) {
        (square % self.columns * SQUARE, square / self.columns * SQUARE)
    }

    /// The squares within `reach` of one.
    pub fn around(&self, square: usize, reach: usize) -> impl Iterator<Item = usize> {
        let near = move |at: usize, count: usize| at.saturating_sub(reach)..count.min(at + reach + 1);
        near(square / self.columns, self.counts.len() / self.columns).flat_map(move |row| {
            near(square % self.columns, self.columns).map(move |column| row * self.columns + column)
        })
    }

    /// The scene's motion, where there is enough to show an overlay up. It is the median of the squares nearby, since
    /// an overlay holds back that of its own.
    pub fn scene(&self, square: usize) -> Option<[f32; 2]> {
        let (mut motions, mut moving, mut all) = ([[0.0; 25]; 2], 0, 0.0);
        for near in self.around(square, 2) {
            all += 1.0;
            if let Some(motion) = self.counts[near].motion {
                [motions[0][moving], motions[1][moving]] = motion;
                moving += 1;
            }
        }
        (moving as f32 >= 0.45 * all).then_some(())?;
        let motion = motions.map(|mut all| *all[..moving].select_nth_unstable_by(moving / 2, f32::total_cmp).1);
        (motion[0].abs().max(motion[1].abs()) * self.pictures[0].scale as f32 >= 1.5).then_some(motion)
    }

    /// Calls `found` for each pixel of a square that is the same in all the pictures: with its cell in the square,
    /// how much it wobbles, and how much the scene's `motion` would have changed it each way.
    fn still_pixels(&self, square: usize, motion: [f32; 2], mut found: impl FnMut(usize, u8, [u8; 2])) {
        let ([a, b], (left, top)) = (self.pictures, self.corner(square));
        let ((width, height), [dx, dy]) = (a.size, motion.map(|cells| (cells * a.scale as f32).round() as isize));
        let (left, top) = (left * a.scale, top * a.scale);
        for y in top..height.min(top + self.side) {
            let moved = |x: usize, sign: isize| {
                y.saturating_add_signed(sign * dy).min(height - 1) * width
                    + x.saturating_add_signed(sign * dx).min(width - 1)
            };
            let pixels = a.full[y * width + left..].iter().zip(&b.full[y * width + left..]);
            for (x, (own, other)) in (left..width.min(left + self.side)).zip(pixels) {
                if own.abs_diff(*other) > SAME {
                    continue;
                }
                let wobbles = self.others.iter().map(|picture| picture.full[y * width + x].abs_diff(*own));
                let wobble = wobbles.fold(own.abs_diff(*other), u8::max);
                if wobble <= SAME {
                    let cell = (y - top) / a.scale * SQUARE + (x - left) / a.scale;
                    found(cell, wobble, [b.full[moved(x, 1)], a.full[moved(x, -1)]].map(|scene| own.abs_diff(scene)));
                }
            }
        }
    }

    /// Whether it has still edges, and more pixels that defy the scene's motion than chance explains.
    pub fn has_overlay(&self, square: usize) -> bool {
        let mut count = 0;
        if let Some(motion) = self.counts[square].has_still_edges.then(|| self.scene(square)).flatten() {
            self.still_pixels(square, motion, |_, _, [after, before]| {
                count += usize::from(after.min(before) >= UNLIKE)
            });
        }
        count >= self.side
    }

    /// Which of a square's cells have pixels that stay the same although the scene's `motion` would change them.
    pub fn covered(&self, square: usize, motion: [f32; 2]) -> [bool; SQUARE * SQUARE] {
        let mut hits = [0; SQUARE * SQUARE];
        self.still_pixels(square, motion, |cell, wobble, [after, before]| {
            hits[cell] += usize::from(after.max(before) >= SAME + 4 * wobble);
        });
        hits.map(|hits| hits >= self.pictures[0].scale / 2)
    }
}
