//! A HUD, crosshair or subtitle: fine detail that stays where it is while the scene moves under it.

use rayon::prelude::*;

use crate::flow::{Plane, Pyramid};
use crate::simd::vectorized;

/// Pixels that differ by no more than this are the same, given what compression does to them.
const SAME: u8 = 8;
/// And by at least this, clearly not.
const UNLIKE: u8 = 28;
/// Cells across a square of the picture that is judged as one.
const SQUARE: usize = 8;

pub(super) struct Overlay {
    /// 1 for each cell that holds part of it.
    pub cells: Plane,
    /// The squares that it is in or beside, with the motion of the scene there.
    scenes: Vec<((usize, usize), [f32; 2])>,
}

/// For each square, how many pixels change, and how many stay the same on an edge in both pictures.
fn census([a, b]: [&Pyramid; 2], (width, height): (usize, usize), columns: usize) -> Vec<[u32; 2]> {
    let side = SQUARE * a.scale;
    let mut counts = vec![[0; 2]; columns * height.div_ceil(side)];
    counts.par_chunks_mut(columns).enumerate().for_each(|(row, counts)| {
        let (mut changed, mut edges) = (vec![0u16; width], vec![0u16; width]);
        for y in row * side..height.min((row + 1) * side) {
            let (beside, below) = (2.min(width), (y + 2).min(height - 1) * width);
            let [own, other] = [a, b].map(|picture| (&picture.full[y * width..][..width], &picture.full[below..][..width]));
            let (changed, edges) = (&mut changed[..], &mut edges[..]);
            vectorized!(_ => {
                let pixels = own.0.iter().zip(&own.0[beside..]).zip(own.1).zip(other.0.iter().zip(&other.0[beside..]).zip(other.1));
                for ((changed, edges), (((a, a_right), a_below), ((b, b_right), b_below))) in changed.iter_mut().zip(edges).zip(pixels) {
                    let edge = a.abs_diff(*a_right).min(b.abs_diff(*b_right)).max(a.abs_diff(*a_below).min(b.abs_diff(*b_below)));
                    *changed += u16::from(a.abs_diff(*b) > SAME / 2);
                    *edges += u16::from((a.abs_diff(*b) <= SAME / 2) & (edge >= UNLIKE));
                }
            });
        }
        for (counts, (changed, edges)) in counts.iter_mut().zip(changed.chunks(side).zip(edges.chunks(side))) {
            *counts = [changed, edges].map(|columns| columns.iter().copied().map(u32::from).sum());
        }
    });
    counts
}

impl Overlay {
    /// The overlay of two pictures with this `flow` between them. It is also where it is in the `others` near them.
    pub fn find(pictures @ [a, b]: [&Pyramid; 2], others: &[&Pyramid], flow: &[Plane; 2]) -> Option<Self> {
        let ((width, height), scale, cells) = (a.size, a.scale, &a.levels[0]);
        let (columns, rows, side) = (cells.width.div_ceil(SQUARE), cells.height.div_ceil(SQUARE), SQUARE * scale);
        let counts = census(pictures, a.size, columns);
        let around = |(column, row): (usize, usize), reach: usize| {
            let across = column.saturating_sub(reach)..columns.min(column + reach + 1);
            (row.saturating_sub(reach)..rows.min(row + reach + 1))
                .flat_map(move |row| across.clone().map(move |column| (column, row)))
        };
        let count = |(column, row): (usize, usize), kind: usize| counts[row * columns + column][kind] as usize;
        // A square moves if it changes, and the flow explains most of that. In a dissolve or a flash it does not.
        let is_explained = |(column, row): (usize, usize)| {
            let (mut moved, mut unmoved) = (0.0, 0.0);
            for y in (row * SQUARE..cells.height).step_by(2).take(SQUARE / 2) {
                for x in (column * SQUARE..cells.width).step_by(2).take(SQUARE / 2) {
                    moved += (b.levels[0].sample(x as f32 + flow[0].at(x, y), y as f32 + flow[1].at(x, y))
                        - cells.at(x, y))
                    .abs();
                    unmoved += (b.levels[0].at(x, y) - cells.at(x, y)).abs();
                }
            }
            moved < (0.7 * unmoved).min(f32::from(SAME) * (SQUARE * SQUARE / 4) as f32)
        };
        let all_squares = (0..rows * columns).map(|square| (square % columns, square / columns));
        let moves: Vec<bool> = all_squares
            .map(|square| count(square, 0) as f32 > 0.3 * (side * side) as f32 && is_explained(square))
            .collect();

        // The scene's motion is the median of the changing squares nearby. An overlay holds back that of its own.
        let scene = |square: (usize, usize)| {
            around(square, 1).find(|near| count(*near, 1) >= side / 4)?;
            let moving: Vec<_> = around(square, 2).filter(|(column, row)| moves[row * columns + column]).collect();
            let middle = |(column, row): (usize, usize), axis: usize| {
                flow[axis].at(
                    (column * SQUARE + SQUARE / 2).min(cells.width - 1),
                    (row * SQUARE + SQUARE / 2).min(cells.height - 1),
                )
            };
            (moving.len() as f32 >= 0.45 * around(square, 2).count() as f32).then_some(())?;
            let motion = [0, 1].map(|axis| {
                let mut all: Vec<f32> = moving.iter().map(|near| middle(*near, axis)).collect();
                *all.select_nth_unstable_by(moving.len() / 2, f32::total_cmp).1
            });
            (motion[0].abs().max(motion[1].abs()) * scale as f32 >= 1.5).then_some(motion)
        };
        // Which of a square's cells have pixels that stay the same although the scene's motion would change them,
        // and whether that is beyond chance.
        let covered = |(column, row): (usize, usize), motion: [f32; 2]| {
            let [dx, dy] = motion.map(|cells| (cells * scale as f32).round() as isize);
            let (left, right) = (column * side, width.min((column + 1) * side));
            let (mut likely, mut certain) = ([0usize; SQUARE * SQUARE], 0);
            for y in row * side..height.min((row + 1) * side) {
                let moved = |x: usize, sign: isize| {
                    y.saturating_add_signed(sign * dy).min(height - 1) * width
                        + x.saturating_add_signed(sign * dx).min(width - 1)
                };
                for (x, (own, other)) in
                    (left..right).zip(a.full[y * width + left..].iter().zip(&b.full[y * width + left..]))
                {
                    if own.abs_diff(*other) > SAME {
                        continue;
                    }
                    let wobble = others
                        .iter()
                        .map(|picture| picture.full[y * width + x].abs_diff(*own))
                        .fold(own.abs_diff(*other), u8::max);
                    let [after, before] = [b.full[moved(x, 1)], a.full[moved(x, -1)]].map(|scene| own.abs_diff(scene));
                    certain += usize::from(wobble <= SAME && after.min(before) >= UNLIKE);
                    likely[(y % side) / scale * SQUARE + (x - left) / scale] +=
                        usize::from(wobble <= SAME && after.max(before) >= SAME + 4 * wobble);
                }
            }
            (likely.map(|hits| hits >= scale.div_ceil(2)), certain >= side)
        };
        let squares =
            (0..rows * columns).into_par_iter().with_min_len(64).map(|square| (square % columns, square / columns));
        let found: Vec<_> = squares
            .filter_map(|square| scene(square).map(|motion| (square, motion, covered(square, motion))))
            .collect();

        let (mut marks, mut is_certain) = (Plane::new(cells.width, cells.height), vec![false; rows * columns]);
        found.iter().for_each(|((column, row), _, covered)| is_certain[row * columns + column] = covered.1);
        let mut scenes = Vec::new();
        for (square @ (column, row), motion, (covered, _)) in found {
            if around(square, 1).any(|(column, row)| is_certain[row * columns + column]) {
                scenes.push((square, motion));
                for cell in (0..covered.len()).filter(|cell| covered[*cell]) {
                    let at = marks
                        .index((column * SQUARE + cell % SQUARE) as isize, (row * SQUARE + cell / SQUARE) as isize);
                    marks.values[at] = 1.0;
                }
            }
        }
        (!scenes.is_empty()).then(|| Self { cells: marks.with_margin_filled(), scenes })
    }

    /// Gives the scene's motion to the cells whose `flow` the overlay has held back. `sign` is −1 for the flow from
    /// the second picture to the first.
    pub fn free(&self, flow: &mut [Plane; 2], own: &Plane, other: &Plane, sign: f32) {
        for &((column, row), motion) in &self.scenes {
            for y in row * SQUARE..own.height.min((row + 1) * SQUARE) {
                for x in column * SQUARE..own.width.min((column + 1) * SQUARE) {
                    let (at, scene) = (own.index(x as isize, y as isize), motion.map(|cells| cells * sign));
                    // The mean error of the cells around that are clear of the overlay at both ends of a motion.
                    let error = |[dx, dy]: [f32; 2]| {
                        let near = [(0.0, 0.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
                            .map(|(across, down)| (x as f32 + across, y as f32 + down));
                        let clear = near
                            .into_iter()
                            .filter(|(x, y)| self.cells.sample(*x, *y) + self.cells.sample(x + dx, y + dy) < 0.1);
                        let (sum, count) = clear.fold((0.0, 0.0), |(sum, count), (x, y)| {
                            (sum + (own.sample(x, y) - other.sample(x + dx, y + dy)).abs(), count + 1.0)
                        });
                        (sum + 0.3) / (count + 0.1)
                    };
                    if self.cells.values[at] > 0.0 || error(scene) < error([flow[0].values[at], flow[1].values[at]]) {
                        (flow[0].values[at], flow[1].values[at]) = scene.into();
                    }
                }
            }
        }
    }
}
