//! Lines of light, drawn into the exposure.

use rayon::prelude::*;

use super::changes::Lit;
use super::near;
use crate::kernel::{BAND_ROWS, PixelConverter, Tile};

/// The rows that a thread draws on. Each that a stroke crosses looks at it again, so they are not few.
const ROWS: usize = 2 * BAND_ROWS;

/// A pixel's way.
pub(super) struct Stroke {
    pub from: Lit,
    pub step: [f32; 2],
    /// At its start and at its end.
    pub gains: [f32; 2],
}

/// Lightens `sum` with some lists of strokes, each in order of row.
pub(super) fn draw(lists: &[&[Stroke]], converter: &PixelConverter, (width, height): (usize, usize), sum: &mut [f32]) {
    let (channels, pair_floats) =
        (converter.format.channels(), converter.frame_floats(converter.format.channels(), (width, 2)));
    // For each column: where its first row is among the floats, and how far on its second is.
    let columns: Vec<_> = Tile::all(width, 0..2)
        .flat_map(|tile| converter.place(channels, width, 0, tile).take(tile.width).map(move |at| (at, tile.pitch)))
        .collect();
    let reaches: Vec<_> =
        lists.par_iter().map(|list| list.iter().map(|stroke| stroke.step[1].abs()).fold(0.0, f32::max)).collect();
    sum.par_chunks_mut(pair_floats * ROWS / 2).enumerate().with_max_len(1).for_each(|(band, sum)| {
        let (top, rows) = ((band * ROWS) as f32, ROWS.min(height - band * ROWS));
        let (middle, half) = (top + rows as f32 / 2.0, rows as f32 / 2.0 + 1.0);
        for (list, reach) in lists.iter().zip(&reaches) {
            for Stroke { from, step, gains } in &list[near(list, |own| own.from.y as f32, middle, half + reach)] {
                let [x, y] = from.place();
                if (y + step[1] / 2.0 - middle).abs() > half + step[1].abs() / 2.0 {
                    continue;
                }
                let count = step[0].abs().max(step[1].abs()).ceil();
                for share in (1..=count as i32).map(|n| n as f32 / count) {
                    let [x, y] = [x + step[0] * share, y + step[1] * share].map(|at| (at + 1.5) as i32 - 1);
                    let y = (y - top as i32) as usize;
                    let Some((start, pitch)) = columns.get(x as usize).filter(|_| y < rows) else { continue };
                    let (at, gain) =
                        (y / 2 * pair_floats + start + y % 2 * pitch, gains[0] + (gains[1] - gains[0]) * share);
                    for (channel, light) in from.channels.iter().enumerate().take(channels) {
                        let value = &mut sum[at + 2 * pitch * channel];
                        *value = value.max(light * gain);
                    }
                }
            }
        }
    });
}
