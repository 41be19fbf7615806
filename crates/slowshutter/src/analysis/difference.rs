//! Whether a frame only shows the last picture again.

use rayon::prelude::*;

use crate::flow::Plane;
use crate::kernel::lanes::*;
use crate::kernel::{BAND_ROWS, Need, PixelConverter, Scratch, Tile};
use crate::simd::vectorized;
use crate::{Frame, Light};

/// A change in a channel, over a short run of samples, that compression does not make.
const NEW_COLOUR: f32 = 12.0 / 255.0;

/// A [`change`], in codes, below which two frames are the same whatever is around them.
const NO_CHANGE: f32 = 0.25;
/// The most that coding makes a repeat differ: in codes, and as a share of a real step nearby.
const MOST_CODING_NOISE: f32 = 3.0;
const NOISE_SHARE: f32 = 0.12;

/// The largest mean difference in brightness in any square of 4x4 cells.
pub(super) fn change(a: &Plane, b: &Plane) -> f32 {
    let (mut sums, mut most) = (vec![0.0f32; a.width.next_multiple_of(4)], 0.0f32);
    for top in (0..a.height).step_by(4) {
        sums.fill(0.0);
        for y in top..a.height.min(top + 4) {
            sums.iter_mut().zip(a.row(y).iter().zip(b.row(y))).for_each(|(sum, (a, b))| *sum += (a - b).abs());
        }
        most = sums.as_chunks::<4>().0.iter().map(|square| square.iter().sum()).fold(most, f32::max);
    }
    most / 16.0
}

/// Whether a frame's [`change`] is too slight for a new picture. `change` gives that of the frame at an offset from it,
/// of which `reach` to either side may be looked at.
///
/// A lossy encoder makes a repeat differ a little, but far less than the real steps on both sides of it.
pub(super) fn is_slight<E>(change: impl Fn(i32) -> Result<Option<f32>, E>, reach: i32) -> Result<bool, E> {
    let own = change(0)?.unwrap_or(f32::MAX);
    if !(NO_CHANGE..=MOST_CODING_NOISE).contains(&own) {
        return Ok(own < NO_CHANGE);
    }
    let mut sides = [None; 2];
    for (has_real_step, way) in sides.iter_mut().zip([-1, 1]) {
        for offset in 1..=reach {
            let Some(other) = change(way * offset)? else { break };
            if *has_real_step.insert(own <= other * NOISE_SHARE) {
                break;
            }
        }
        if *has_real_step == Some(false) {
            return Ok(false);
        }
    }
    Ok(sides.contains(&Some(true)))
}

/// Whether any part has another colour, which brightness alone may not show.
pub(super) fn is_recoloured(frames: [Frame; 2]) -> bool {
    let converter =
        PixelConverter::new(frames[0].format(), Need { light: Light::Encoded, rgb: false, premultiplied: true });
    let (width, height) = frames[0].size();
    (0..height).into_par_iter().step_by(BAND_ROWS).any(|top| {
        let [mut first, mut second, mut spare] = [(); 3].map(|()| Scratch::new());
        // A pair of rows in every four finds whatever is large enough to be seen.
        Tile::all(width, top..height.min(top + BAND_ROWS)).filter(|tile| tile.y % 4 == 0).any(|tile| {
            let (a, b) = (converter.room(tile, &mut first), converter.room(tile, &mut second));
            converter.read(&frames[0], tile, a, &mut spare);
            converter.read(&frames[1], tile, b, &mut spare);
            vectorized!(|simd| {
                let mut differs = false;
                for at in (0..a.len()).step_by(LANES) {
                    differs |= (load(simd, a, at) - load(simd, b, at)).reduce_sum().abs() > NEW_COLOUR * LANES as f32;
                }
                differs
            })
        })
    })
}
