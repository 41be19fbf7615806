//! Whether a frame only shows the last picture again.

use rayon::prelude::*;

use crate::flow::Plane;
use crate::kernel::lanes::*;
use crate::kernel::{BAND_ROWS, Codec, Need, Scratch, Tile};
use crate::simd::vectorized;
use crate::{Frame, Light};

/// A change in a channel, over a short run of samples, that compression does not make.
const NEW_COLOUR: f32 = 12.0 / 255.0;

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

/// Whether a [`change`] is that of a repeat. A lossy encoder makes a repeat differ a little, but far less than the
/// last real `step` of the same clip, if there has been one.
pub(super) fn is_slight(change: f32, step: Option<f32>) -> bool {
    step.map_or(change < 0.25, |step| change <= (step * 0.12).min(3.0))
}

/// Whether any part has another colour, which brightness alone may not show.
pub(super) fn is_recoloured(frames: [Frame; 2]) -> bool {
    let codec = Codec::new(frames[0].format(), Need { light: Light::Encoded, rgb: false, premultiplied: true });
    let (width, height) = frames[0].size();
    (0..height).into_par_iter().step_by(BAND_ROWS).any(|top| {
        let [mut first, mut second, mut spare] = [(); 3].map(|()| Scratch::new());
        // A pair of rows in every four finds whatever is large enough to be seen.
        Tile::all(width, top..height.min(top + BAND_ROWS)).filter(|tile| tile.y % 4 == 0).any(|tile| {
            let (a, b) = (codec.room(tile, &mut first), codec.room(tile, &mut second));
            codec.read(&frames[0], tile, a, &mut spare);
            codec.read(&frames[1], tile, b, &mut spare);
            vectorized!(simd => {
                let mut differs = false;
                for at in (0..a.len()).step_by(LANES) {
                    differs |= (load(simd, a, at) - load(simd, b, at)).reduce_sum().abs() > NEW_COLOUR * LANES as f32;
                }
                differs
            })
        })
    })
}
