//! Adds the light of part of a segment to an exposure's mean.

use std::sync::Arc;

use rayon::prelude::*;

use super::canvas::{Canvas, Painting, SampleList};
use super::light_curve::LightCurve;
use super::occlusion::{is_busy, move_cells};
use super::sampling::Sampling;
use super::segment::FlowSegment;
use super::soften::softness;
use super::streaks::Streaks;
use crate::flow::Plane;
use crate::kernel::lanes::*;
use crate::kernel::mix::{Keep, Rule};
use crate::kernel::{BAND_ROWS, PixelConverter, Scratch, Tile};
use crate::simd::vectorized;
use crate::{AsFrame, Exposure, Span, Time};

/// A frame, and a number that no frame with other pixels has.
pub(crate) type Picture = (Arc<dyn AsFrame>, u64);

/// The memory that rendering uses again for each segment.
#[derive(Default)]
pub(crate) struct SegmentRenderer {
    canvases: [Canvas; 2],
    /// For each stage and each picture, the cell in front at each place.
    fronts: Vec<Vec<u32>>,
}

impl SegmentRenderer {
    /// About the size of its two canvases.
    pub fn bytes_needed((width, height): (usize, usize)) -> usize {
        2 * size_of::<[f32; 4]>() * width * height
    }

    /// Adds the light of `exposure` during `span` to `mean`, of which the share `keep` stays. An empty span is an
    /// instant. The `pictures` show these `instants`. It gives how much each cell should be softened.
    pub fn add(
        &mut self,
        segment: &FlowSegment,
        pictures: &[Picture; 2],
        instants: [Time; 2],
        (exposure, span): (&Exposure, Span),
        converter: &PixelConverter,
        (mean, keep): (&mut [f32], f32),
    ) -> Plane {
        let sampling = Sampling::of(segment.quality);
        let has_roots = converter.decodes() && sampling.is_slow(segment.ranges.usual_length() * segment.scale as f32);
        let painting = Painting { converter: *converter, cell: segment.scale, has_roots };
        if self.canvases[1].shows(&pictures[0], painting) || self.canvases[0].shows(&pictures[1], painting) {
            self.canvases.swap(0, 1);
        }
        for (canvas, picture) in self.canvases.iter_mut().zip(pictures) {
            if !canvas.shows(picture, painting) {
                canvas.paint(picture, painting);
            }
        }
        let (light, widest) = (LightCurve::new(instants, exposure, span), segment.ranges.widest_spread());
        let stages = if is_busy(widest) { sampling.stages(widest, &light) } else { 0 };
        self.fronts.resize_with(self.fronts.len().max(2 * stages), Vec::new);
        self.fronts[..2 * stages].par_iter_mut().enumerate().for_each(|(n, front)| {
            front.resize(segment.paths[0].len() + 1, 0);
            move_cells(segment, n % 2, light.t(((n / 2) as f32 + 0.5) / stages as f32), front);
        });
        let streaks =
            Streaks { segment, canvases: &self.canvases, light, sampling, fronts: &self.fronts[..2 * stages] };

        let ((width, height), channels) = (pictures[0].0.as_frame().size(), converter.format.channels());
        let (band_rows, strip_rows) = (segment.scale.max(BAND_ROWS), segment.scale);
        let stride = 4 * Tile::pitch(segment.pitch * segment.scale);
        let mut doubt = [(); 3].map(|()| Plane::new(segment.cells.0, segment.cells.1));
        let cell_stride = doubt[0].stride;
        let [a, b, c] =
            doubt.each_mut().map(|plane| plane.rows_mut().par_chunks_mut(cell_stride * band_rows / strip_rows));
        let bands = (mean.par_chunks_mut(converter.frame_floats(channels, (width, band_rows))), a, b, c)
            .into_par_iter()
            .enumerate();
        let memory = || (Scratch::new(), vec![0.0; stride * strip_rows], SampleList::default());
        bands.for_each_init(memory, |(room, strip, list), (band, (mean, a, b, c))| {
            let top = band * band_rows;
            for y in (top..height.min(top + band_rows)).step_by(strip_rows) {
                let at = (y - top) / strip_rows * cell_stride;
                streaks.draw(y, strip, stride, list, [&mut a[at..], &mut b[at..], &mut c[at..]]);
                for tile in Tile::all(width, y..height.min(y + strip_rows)) {
                    let (mean, values) =
                        (&mut mean[converter.place(channels, width, top, tile)], converter.room(tile, room));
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
        softness(doubt, &streaks)
    }
}

/// From rows of four floats to a pixel, to a tile. Past the frame's edges, the last row and column repeat.
fn take_tile(rows: &[f32], stride: usize, tile: Tile, height: usize, values: &mut [f32]) {
    vectorized!(|simd| for row in 0..2 {
        let pixels = &rows[if tile.y + row < height { row * stride } else { 0 }..];
        for x in (0..tile.pitch).step_by(LANES) {
            let at = 4 * (tile.x + x);
            let pixels = [
                load(simd, pixels, at),
                load(simd, pixels, at + 16),
                load(simd, pixels, at + 32),
                load(simd, pixels, at + 48),
            ];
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
