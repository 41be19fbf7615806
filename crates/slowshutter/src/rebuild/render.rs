//! Adds the light of part of a bridge to an exposure's mean.

use rayon::prelude::*;

use super::bridge::Bridge;
use super::canvas::{Canvas, SampleList};
use super::streaks::{Effort, Spread, Streaks};
use super::traffic::{is_busy, move_cells};
use crate::kernel::lanes::*;
use crate::kernel::mix::{Keep, Rule};
use crate::kernel::{BAND_ROWS, Codec, Scratch, Tile};
use crate::simd::vectorized;
use crate::{Exposure, Span};

/// The memory that rendering uses again for each bridge.
#[derive(Default)]
pub(crate) struct Renderer {
    canvases: [Canvas; 2],
    /// For each stage and each picture, the cell in front at each place.
    fronts: Vec<Vec<u32>>,
}

impl Renderer {
    /// About the size of its two canvases.
    pub fn bytes_needed((width, height): (usize, usize)) -> usize {
        2 * size_of::<[f32; 4]>() * width * height
    }

    /// Adds the light of `exposure` during `span` to `mean`, of which the share `keep` stays. An empty span is an
    /// instant.
    pub fn add(
        &mut self,
        bridge: &Bridge,
        exposure: &Exposure,
        span: Span,
        codec: &Codec,
        mean: &mut [f32],
        keep: f32,
    ) {
        if self.canvases[1].shows(&bridge.pictures[0]) {
            self.canvases.swap(0, 1);
        }
        for (canvas, picture) in self.canvases.iter_mut().zip(&bridge.pictures) {
            if !canvas.shows(picture) {
                canvas.paint(picture, codec, bridge.scale);
            }
        }
        let (spread, effort, widest) =
            (Spread::new(bridge, exposure, span), Effort::of(bridge.quality), bridge.survey.widest_spread());
        let stages = if is_busy(widest) { effort.stages(widest, &spread) } else { 0 };
        self.fronts.resize_with(self.fronts.len().max(2 * stages), Vec::new);
        self.fronts[..2 * stages].par_iter_mut().enumerate().for_each(|(n, front)| {
            front.resize(bridge.paths[0].len() + 1, 0);
            move_cells(bridge, n % 2, spread.t(((n / 2) as f32 + 0.5) / stages as f32), front);
        });
        let streaks = Streaks { bridge, canvases: &self.canvases, spread, effort, fronts: &self.fronts[..2 * stages] };

        let ((width, height), channels) = (bridge.pictures[0].as_frame().size(), codec.format.channels());
        let (band_rows, strip_rows) = (bridge.scale.max(BAND_ROWS), bridge.scale);
        let stride = 4 * Tile::pitch(bridge.pitch * bridge.scale);
        let bands = mean.par_chunks_mut(codec.frame_floats(channels, (width, band_rows))).enumerate();
        let memory = || (Scratch::new(), vec![0.0; stride * strip_rows], SampleList::default());
        bands.for_each_init(memory, |(room, strip, list), (band, mean)| {
            let top = band * band_rows;
            for y in (top..height.min(top + band_rows)).step_by(strip_rows) {
                streaks.draw(y, strip, stride, list);
                for tile in Tile::all(width, y..height.min(y + strip_rows)) {
                    let (mean, values) = (&mut mean[codec.place(channels, width, top, tile)], codec.room(tile, room));
                    take_tile(
                        &strip[(tile.y - y) * stride..],
                        stride,
                        tile,
                        height,
                        if keep == 0.0 { mean } else { values },
                    );
                    if keep > 0.0 {
                        Rule::Mean.apply(mean, values, Keep::All(keep), false, false);
                    }
                }
            }
        });
    }
}

/// From rows of four floats to a pixel, to a tile. Past the frame's edges, the last row and column repeat.
fn take_tile(rows: &[f32], stride: usize, tile: Tile, height: usize, values: &mut [f32]) {
    vectorized!(simd => for row in 0..2 {
        let pixels = &rows[if tile.y + row < height { row * stride } else { 0 }..];
        for x in (0..tile.pitch).step_by(LANES) {
            let at = 4 * (tile.x + x);
            let pixels = [load(simd, pixels, at), load(simd, pixels, at + 16), load(simd, pixels, at + 32), load(simd, pixels, at + 48)];
            for (channel, values) in to_channels(pixels).into_iter().zip(values.chunks_exact_mut(2 * tile.pitch)) {
                store(channel, values, row * tile.pitch + x);
            }
        }
        for values in values.chunks_exact_mut(tile.pitch).skip(row).step_by(2) {
            let last = values[tile.width - 1];
            values[tile.width..].fill(last);
        }
    });
}
