//! One patch of the picture, drawn at instant after instant while it stays in the cache.

use super::hidden::{Filling, Guesses, Outlines};
use super::paths::{BLOCK_ROWS, Block, DEPTH, WHOLE};
use super::planes::Planes;
use super::sampling::Places;
use crate::kernel::Floats;
use crate::kernel::lanes::*;
use crate::resample::{Groups, cubic, set_lanes};
use crate::simd::vectorized;

pub(super) const WIDTH: usize = 128;
pub(super) const HEIGHT: usize = 48;
/// The floats in one channel of a patch.
pub(super) const AREA: usize = WIDTH * HEIGHT;

/// Landings are kept for one more pixel all round, with room to store a vector beyond that.
const MARGIN: usize = 2 * LANES;
const PITCH: usize = WIDTH + 2 * MARGIN;
const ROOM: usize = PITCH * (HEIGHT + 2);
const EMPTY: f32 = f32::MAX;

/// A frame, ready to be moved.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub paths: &'a Planes,
    pub outlines: &'a Outlines,
    pub passes: &'a [Planes],
    pub crispness: &'a Planes,
    /// The pass and the number of each channel that is not the same everywhere, and its place among all channels.
    pub varying: &'a [(usize, usize, usize)],
}

/// For each pixel of a patch, the nearest thing that has landed on it: how far it came across and down, and its depth.
pub(super) struct Patch {
    pub corner: [usize; 2],
    landed: Floats,
    guesses: Guesses,
}

impl Patch {
    pub fn new(corner: [usize; 2]) -> Self {
        Self { corner, landed: Floats::zeroed(3 * ROOM), guesses: Guesses::default() }
    }

    /// Adds to `change` how the scene at offset `t` differs from the frame itself, times `weight`.
    pub fn draw(&mut self, scene: Scene, blocks: &[Block], t: f32, weight: f32, change: &mut [f32]) {
        self.push(scene.paths, blocks, t);
        self.close_cracks();
        self.shade(scene, t, weight, change);
    }

    fn push(&mut self, paths: &Planes, blocks: &[Block], t: f32) {
        let [left, top] = self.corner.map(|at| at as f32 - 1.0);
        let (right, bottom) = (left + (WIDTH + 1) as f32, top + (HEIGHT + 1) as f32);
        let (shifts, depths) = self.landed.split_at_mut(2 * ROOM);
        let ((across, down), (width, height), pitch) = (shifts.split_at_mut(ROOM), paths.size, paths.pitch);
        vectorized!(|simd| {
            depths.fill(EMPTY);
            for block in blocks {
                let ([x0, x1], [y0, y1]) = (block.reach(0, [t, t]), block.reach(1, [t, t]));
                if x1 < left - 0.5 || x0 > right + 0.5 || y1 < top - 0.5 || y0 > bottom + 0.5 {
                    continue;
                }
                let own = ramp(simd) + block.x as f32;
                for y in block.y..height.min(block.y + BLOCK_ROWS) {
                    let path = &paths.values[paths.at(block.x, y)..][..WHOLE * pitch + LANES];
                    let dx = load(simd, path, 2 * pitch).mul_add(t, load(simd, path, 0)) * t;
                    let dy = load(simd, path, 3 * pitch).mul_add(t, load(simd, path, pitch)) * t;
                    let (depth, whole) = (load(simd, path, DEPTH * pitch), dx.round_ties_even());
                    let (x, y) = (own + whole, dy.round_ties_even() + y as f32);
                    let snaps = load(simd, path, WHOLE * pitch).simd_gt(0.0);
                    let (dx, dy) = (snaps.select(whole, dx), snaps.select(dy.round_ties_even(), dy));
                    let inside = x.simd_ge(left) & x.simd_le(right) & y.simd_ge(top) & y.simd_le(bottom);
                    let first = whole + (block.x as f32 - left + (MARGIN - 1) as f32);
                    let mut groups = Groups::new([first, y - top], (inside & own.simd_lt(width as f32)).to_bitmask());
                    while let Some((lanes, [x, y])) = groups.take() {
                        let at = y as usize * PITCH + x as usize;
                        let before = load(simd, depths, at);
                        let wins = lanes & depth.simd_lt(before);
                        store(wins.select(depth, before), depths, at);
                        store(wins.select(dx, load(simd, across, at)), across, at);
                        store(wins.select(dy, load(simd, down, at)), down, at);
                    }
                }
            }
        });
    }

    /// A surface that stretches or turns leaves gaps of a pixel, between pixels that were neighbours in the frame.
    fn close_cracks(&mut self) {
        let landed = &mut self.landed[..3 * ROOM];
        vectorized!(|simd| for (step, along, aside, rows) in
            [(1, 0, ROOM, 0..HEIGHT + 2), (PITCH, ROOM, 0, 1..HEIGHT + 1)]
        {
            for y in rows {
                for at in (y * PITCH + MARGIN..).step_by(LANES).take(WIDTH / LANES) {
                    let sides = [load(simd, landed, 2 * ROOM + at - step), load(simd, landed, 2 * ROOM + at + step)];
                    let (depth, own) = (sides[0].max(sides[1]), load(simd, landed, 2 * ROOM + at));
                    let behind = depth.simd_lt(own) & (depth * 0.8).simd_lt(sides[0].min(sides[1]));
                    if behind.all_false() {
                        continue;
                    }
                    let a = [load(simd, landed, along + at - step), load(simd, landed, aside + at - step)];
                    let b = [load(simd, landed, along + at + step), load(simd, landed, aside + at + step)];
                    let parted = b[0].round_ties_even() - a[0].round_ties_even();
                    let crack = behind & parted.simd_ge(1.0) & parted.simd_le(2.0) & (a[1] - b[1]).abs().simd_le(2.0);
                    if crack.any_true() {
                        store(crack.select(depth, own), landed, 2 * ROOM + at);
                        for (n, at) in [along + at, aside + at].into_iter().enumerate() {
                            store(crack.select((a[n] + b[n]) * 0.5, load(simd, landed, at)), landed, at);
                        }
                    }
                }
            }
        });
    }

    fn shade(&mut self, scene: Scene, t: f32, weight: f32, change: &mut [f32]) {
        let (Scene { paths, outlines, passes, crispness, varying }, [left, top]) = (scene, self.corner);
        let (landed, guesses, (width, height)) = (&self.landed[..3 * ROOM], &mut self.guesses, paths.size);
        vectorized!(|simd| for y in top..height.min(top + HEIGHT) {
            for x in (left..width.min(left + WIDTH)).step_by(LANES) {
                let (at, to) = ((y - top + 1) * PITCH + MARGIN + x - left, (y - top) * WIDTH + x - left);
                let (mut dx, mut dy) = (load(simd, landed, at), load(simd, landed, ROOM + at));
                let own = ramp(simd) + x as f32;
                let inside = own.simd_lt(width as f32);
                for lane in set_lanes((inside & load(simd, landed, 2 * ROOM + at).simd_eq(EMPTY)).to_bitmask()) {
                    let moved = match outlines.fill(paths, [x + lane, y], t, guesses) {
                        Filling::Moved(moved) => moved,
                        Filling::Guessed(pixels) => {
                            for &(pass, channel, place) in varying {
                                let own = passes[pass].get(channel, x + lane, y);
                                let parts = pixels.iter().map(|&(x, y, share)| {
                                    (passes[pass].get(channel, x.into(), y.into()) - own) * share
                                });
                                change[place * AREA + to + lane] += weight * parts.sum::<f32>();
                            }
                            [0.0; 2]
                        }
                    };
                    let here = ramp(simd).simd_eq(lane as f32);
                    (dx, dy) = (here.select(splat(simd, moved[0]), dx), here.select(splat(simd, moved[1]), dy));
                }
                let moves = inside & (dx.abs() + dy.abs()).simd_gt(1e-3);
                let mut places = Places::new(paths.size, own - dx, -dy + y as f32, moves.to_bitmask());
                while let Some((lanes, [from_x, from_y])) = places.groups.take() {
                    let crisp = load(simd, &crispness.values, crispness.around(from_x + 1, from_y + 1));
                    let taps = [cubic(places.fractions[0], crisp), cubic(places.fractions[1], crisp)];
                    for &(pass, channel, place) in varying {
                        let (pass, to) = (&passes[pass], place * AREA + to);
                        let moved = pass.sample(pass.around(from_x, from_y), channel, &taps);
                        let (own, sum) =
                            (load(simd, &pass.values, pass.at(x, y) + channel * pass.pitch), load(simd, change, to));
                        store(lanes.select((moved - own).mul_add(weight, sum), sum), change, to);
                    }
                }
            }
        });
    }
}
