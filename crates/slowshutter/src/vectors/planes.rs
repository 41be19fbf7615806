//! Whole pictures as floats, with a rim around them.

use rayon::prelude::*;

use crate::Frame;
use crate::kernel::lanes::*;
use crate::kernel::{BAND_ROWS, Floats, PixelConverter, Scratch, Tile};
use crate::resample::mend;

/// Columns that repeat the edge on either side, so that a vector may be loaded around any pixel.
const SIDE: usize = 2 * LANES;
/// Rows that do so above and below.
const RIM: usize = 2;

/// Some channels of a picture. Each row holds every channel in turn.
#[derive(Default)]
pub(super) struct Planes {
    pub size: (usize, usize),
    pub channels: usize,
    /// Floats from one channel of a row to the next.
    pub pitch: usize,
    pub values: Floats,
}

/// One row of [`Planes`], to be filled.
pub(super) struct Row<'a> {
    values: &'a mut [f32],
    pitch: usize,
}

impl Row<'_> {
    /// From the first pixel on, with room for whole vectors.
    #[inline(always)]
    pub fn channel(&mut self, channel: usize) -> &mut [f32] {
        &mut self.values[channel * self.pitch + SIDE..(channel + 1) * self.pitch - SIDE]
    }
}

impl Planes {
    /// Floats from one row to the next.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.channels * self.pitch
    }

    /// Where a pixel's first channel is among the values.
    #[inline(always)]
    pub fn at(&self, x: usize, y: usize) -> usize {
        (y + RIM) * self.stride() + SIDE + x
    }

    #[inline(always)]
    pub fn get(&self, channel: usize, x: usize, y: usize) -> f32 {
        self.values[self.at(x, y) + channel * self.pitch]
    }

    pub fn row(&self, channel: usize, y: usize) -> &[f32] {
        &self.values[self.at(0, y) + channel * self.pitch..][..self.size.0]
    }

    /// Takes this shape, and has `work` fill bands of rows on all threads. It is given the first row's number.
    /// Where the shape stays, so does what `work` leaves alone.
    pub fn fill(&mut self, size: (usize, usize), channels: usize, work: &(dyn Fn(usize, &mut [Row]) + Sync)) {
        let (pitch, (width, height)) = (Tile::pitch(size.0) + 2 * SIDE, size);
        (self.size, self.channels, self.pitch) = (size, channels, pitch);
        let stride = self.stride();
        self.values.fit(stride * (height + 2 * RIM));
        self.values[RIM * stride..][..height * stride].par_chunks_mut(BAND_ROWS * stride).enumerate().for_each(
            |(band, values)| {
                let mut rows: Vec<_> = values.chunks_mut(stride).map(|values| Row { values, pitch }).collect();
                work(band * BAND_ROWS, &mut rows);
                for line in values.chunks_mut(pitch) {
                    let (first, last) = (line[SIDE], line[SIDE + width - 1]);
                    line[..SIDE].fill(first);
                    line[SIDE + width..].fill(last);
                }
            },
        );
        for row in 0..RIM {
            self.values.copy_within(RIM * stride..(RIM + 1) * stride, row * stride);
            let last = RIM + height - 1;
            self.values.copy_within(last * stride..(last + 1) * stride, (last + 1 + row) * stride);
        }
    }

    /// Reads a frame through a converter that gives RGB. A NaN or infinite value becomes the one to its left.
    pub fn read(&mut self, converter: &PixelConverter, frame: &Frame) {
        self.fill(frame.size(), converter.format.channels(), &|top, rows| {
            let (mut room, mut spare) = (Scratch::new(), Scratch::new());
            for tile in Tile::all(frame.width(), top..top + rows.len()) {
                let values = converter.room(tile, &mut room);
                converter.read(frame, tile, values, &mut spare);
                for (n, line) in values.chunks_mut(tile.pitch).enumerate() {
                    if converter.is_float() {
                        mend(line);
                    }
                    if let Some(row) = rows.get_mut(tile.y - top + n % 2) {
                        row.channel(n / 2)[tile.x..][..tile.pitch].copy_from_slice(line);
                    }
                }
            }
        });
    }
}
