use rayon::prelude::*;

use super::Plane;
use crate::kernel::lanes::*;
use crate::kernel::{Need, PixelConverter, Scratch, Tile};
use crate::simd::vectorized;
use crate::{Alpha, Format, Frame, Layout, Light, Transfer};

/// Reads frames as one channel, from 0 to 255, in which equal steps look about equal.
pub(crate) struct Brightness(PixelConverter);

impl Brightness {
    pub fn new(format: Format) -> Self {
        let has_luma = matches!(format.layout, Layout::Yuv(_)) && format.alpha == Alpha::None;
        let format = if has_luma { Format { layout: Layout::Grey, ..format } } else { format };
        Self(PixelConverter::new(format, Need { light: Light::Encoded, rgb: true, premultiplied: true }))
    }

    /// A tile's two rows, each `pitch` long.
    pub fn read<'a>(&self, frame: &Frame, tile: Tile, [room, spare]: &'a mut [Scratch; 2]) -> &'a mut [f32] {
        let (format, values) = (self.0.format, self.0.room(tile, room));
        self.0.read(frame, tile, values, spare);
        let (result, rest) = values.split_at_mut(2 * tile.pitch);
        let (others, alpha) = rest.split_at((format.colours() - 1) * result.len());
        let brightness = &mut *result;
        vectorized!(|simd| {
            if let Some((green, blue)) = others.split_at_checked(brightness.len()) {
                update!(simd, red in brightness, green in green, blue in blue => red.mul_add(0.3, green.mul_add(0.5, blue * 0.2)));
            }
            if format.transfer == Transfer::Linear {
                // Leaves room for highlights, and makes NaN black.
                update!(simd, light in brightness => {
                    let light = light.simd_gt(0.0).select(light.min(1e6), splat(simd, 0.0));
                    (light / (light + 0.5)).sqrt()
                });
            }
            if !alpha.is_empty() {
                // A black thing on nothing has an outline too.
                update!(simd, code in brightness, alpha in alpha => code.mul_add(0.75, alpha * 0.25));
            }
            update!(simd, code in brightness => code.simd_gt(0.0).select(code.min(1.0) * 255.0, splat(simd, 0.0)));
        });
        result
    }

    /// The mean of each square of `scale` pixels, which is a power of two, and every pixel's own.
    pub fn shrink(&self, frame: &Frame, scale: usize) -> (Plane, Vec<u8>) {
        let (width, height) = frame.size();
        let (mut plane, mut full) =
            (Plane::new(width.div_ceil(scale), height.div_ceil(scale)), vec![0; width * height]);
        let (stride, band_rows) = (plane.stride, scale.max(16));
        let bands =
            plane.rows_mut().par_chunks_mut(stride * band_rows / scale).zip(full.par_chunks_mut(width * band_rows));
        bands.enumerate().for_each(|(band, (cells, full))| {
            let (top, mut scratch) = (band * band_rows, [Scratch::new(), Scratch::new()]);
            let mut sums = vec![0.0; width.next_multiple_of(2 * LANES * scale)];
            for (y, cells) in (top..).step_by(scale).zip(cells.chunks_mut(stride)) {
                let rows = y..height.min(y + scale);
                sums.fill(0.0);
                for tile in Tile::all(width, y & !1..rows.end) {
                    let read = self.read(frame, tile, &mut scratch).chunks(tile.pitch);
                    for (y, values) in (tile.y..).zip(read).filter(|(y, _)| rows.contains(y)) {
                        let (sums, bytes) =
                            (&mut sums[tile.x..][..tile.pitch], &mut full[(y - top) * width + tile.x..][..tile.width]);
                        vectorized!(|simd| {
                            update!(simd, sum in sums, value in values => sum + value);
                            bytes
                                .iter_mut()
                                .zip(values)
                                .for_each(|(byte, value)| *byte = (value + ROUNDER).to_bits() as u8);
                        });
                    }
                }
                sum_cells(&mut sums, width, scale, rows.len(), cells);
            }
        });
        (plane.with_margin_filled(), full)
    }
}

/// From the `sums` of `width` columns of so many `rows`, to the means of cells of `scale` columns. The sums are used up,
/// and have room for whole pairs of vectors of cells.
pub(crate) fn sum_cells(sums: &mut [f32], width: usize, scale: usize, rows: usize, cells: &mut [f32]) {
    let (last, share) = (sums[width - 1], ((rows * scale) as f32).recip());
    sums[width..].fill(last);
    vectorized!(|simd| {
        for halving in 1..=scale.ilog2() {
            for x in (0..sums.len() >> halving).step_by(LANES) {
                let (even, odd) = load(simd, sums, 2 * x).deinterleave(load(simd, sums, 2 * x + LANES));
                store(even + odd, sums, x);
            }
        }
        cells.iter_mut().zip(&sums[..width.div_ceil(scale)]).for_each(|(cell, sum)| *cell = sum * share);
    });
}
