//! The pixels that light has left or come to between two frames.

use rayon::prelude::*;

use crate::kernel::lanes::*;
use crate::kernel::{BAND_ROWS, PixelConverter, Scratch, Tile};
use crate::resample::set_lanes;
use crate::simd::vectorized;
use crate::{Frame, Light};

/// A pixel of one frame.
#[derive(Clone, Copy)]
pub(super) struct Lit {
    pub x: i32,
    pub y: i32,
    pub channels: [f32; 4],
}

impl Lit {
    pub fn place(&self) -> [f32; 2] {
        [self.x as f32, self.y as f32]
    }
}

/// For a tile: how much brighter the first frame looks than the second, and both frames' values.
fn compare<'a>(
    converter: &PixelConverter,
    light: Light,
    frames: &[Frame; 2],
    tile: Tile,
    [a, b, spare]: &'a mut [Scratch; 3],
) -> (&'a [f32], [&'a [f32]; 2]) {
    let (a, b, count) = (converter.room(tile, a), converter.room(tile, b), 2 * tile.pitch);
    converter.read(&frames[0], tile, a, spare);
    converter.read(&frames[1], tile, b, spare);
    let (steps, bends) = (spare.first(count), light == Light::Linear || converter.is_float());
    steps.fill(0.0);
    for (values, sign) in [(&*a, 1.0), (&*b, -1.0)] {
        let [red, green, blue] = [0, 1, 2].map(|n: usize| &values[n.min(converter.format.colours() - 1) * count..]);
        let steps = &mut *steps;
        vectorized!(|simd| update!(simd, step in steps, red in red, green in green, blue in blue => {
            let mean = (red + green).mul_add(0.4, blue * 0.2).max(0.0);
            if bends { mean.sqrt() } else { mean }.mul_add(sign, step)
        }));
    }
    (steps, [a, b])
}

/// The pixels that are brighter in each frame by more than noise explains, in reading order.
pub(super) fn changed(converter: &PixelConverter, light: Light, frames: &[Frame; 2]) -> [Vec<Lit>; 2] {
    let ((width, height), rooms) = (frames[0].size(), || [(); 3].map(|()| Scratch::new()));
    let (mut sample, mut scratch) = (Vec::new(), rooms());
    for tile in Tile::all(width, 0..height).step_by((height / 64) | 1) {
        sample.extend(
            compare(converter, light, frames, tile, &mut scratch).0[..tile.width].iter().map(|step| step.abs()),
        );
    }
    // Two thirds of normal noise are within one standard deviation.
    let rank = sample.len() * 2 / 3;
    let least = (4.0 * *sample.select_nth_unstable_by(rank, f32::total_cmp).1).max(0.06);
    let bands = (0..height).into_par_iter().step_by(BAND_ROWS).map_init(rooms, |rooms, top| {
        // A tile has a part of two rows, so each row of each frame gets a list.
        let mut rows: [[Vec<Lit>; BAND_ROWS]; 2] = Default::default();
        for tile in Tile::all(width, top..height.min(top + BAND_ROWS)) {
            let ((steps, values), rows) = (compare(converter, light, frames, tile, rooms), &mut rows);
            vectorized!(|simd| for (y, start) in (tile.y..height).zip([0, tile.pitch]) {
                for left in (0..tile.width).step_by(LANES) {
                    let step = load(simd, steps, start + left);
                    let lanes = set_lanes((step.abs().simd_gt(least) & step.is_finite()).to_bitmask());
                    for x in lanes.map(|lane| left + lane).take_while(|x| *x < tile.width) {
                        let (side, mut channels) = (usize::from(steps[start + x] < 0.0), [0.0; 4]);
                        for (n, channel) in channels.iter_mut().enumerate() {
                            *channel = values[side].get(n * steps.len() + start + x).copied().unwrap_or(0.0);
                        }
                        rows[side][y - top].push(Lit { x: (tile.x + x) as i32, y: y as i32, channels });
                    }
                }
            });
        }
        rows
    });
    let bands: Vec<_> = bands.collect();
    [0, 1].map(|side| bands.iter().flat_map(|rows| &rows[side]).map(Vec::as_slice).collect::<Vec<_>>().concat())
}
