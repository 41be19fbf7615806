//! Rows of stored samples to floats from 0 to 1, and back. The compiler vectorizes these loops.

use super::lanes::ROUNDER;
use crate::Depth;
use crate::simd::vectorized;

trait Sample: bytemuck::Pod {
    fn get(self, scale: f32) -> f32;
    fn from(value: f32, peak: f32) -> Self;
}

/// The nearest code. Plain comparisons become one instruction each, and turn NaN into 0.
#[inline(always)]
fn code(value: f32, peak: f32) -> u32 {
    let scaled = value * peak;
    let floored = if scaled > 0.0 { scaled } else { 0.0 };
    ((if floored < peak { floored } else { peak }) + ROUNDER).to_bits()
}

impl Sample for u8 {
    #[inline(always)]
    fn get(self, scale: f32) -> f32 {
        self as f32 * scale
    }

    #[inline(always)]
    fn from(value: f32, peak: f32) -> Self {
        code(value, peak) as u8
    }
}

// Wider samples are arrays of bytes, since a caller's rows need not be aligned.
impl Sample for [u8; 2] {
    #[inline(always)]
    fn get(self, scale: f32) -> f32 {
        u16::from_ne_bytes(self) as f32 * scale
    }

    #[inline(always)]
    fn from(value: f32, peak: f32) -> Self {
        (code(value, peak) as u16).to_ne_bytes()
    }
}

impl Sample for [u8; 4] {
    #[inline(always)]
    fn get(self, _: f32) -> f32 {
        f32::from_ne_bytes(self)
    }

    #[inline(always)]
    fn from(value: f32, _: f32) -> Self {
        value.to_ne_bytes()
    }
}

/// Calls `$function` for the sample type of `$depth` and the number of channels in `$rows`.
macro_rules! for_layout {
    ($function:ident, $depth:ident, $bytes:ident, $rows:ident) => {
        match $depth.bytes() {
            1 => for_layout!(@ $function, u8, $depth, $bytes, $rows),
            2 => for_layout!(@ $function, [u8; 2], $depth, $bytes, $rows),
            _ => for_layout!(@ $function, [u8; 4], $depth, $bytes, $rows),
        }
    };
    (@ $function:ident, $sample:ty, $depth:ident, $bytes:ident, $rows:ident) => {
        match $rows {
            [a] => $function::<$sample, 1>($bytes, $depth.peak(), [a]),
            [a, b] => $function::<$sample, 2>($bytes, $depth.peak(), [a, b]),
            [a, b, c] => $function::<$sample, 3>($bytes, $depth.peak(), [a, b, c]),
            [a, b, c, d] => $function::<$sample, 4>($bytes, $depth.peak(), [a, b, c, d]),
            _ => unreachable!("a pixel has one to four channels"),
        }
    };
}

/// Deals the pixels in `bytes` out to one row for each interleaved channel. The last pixel fills what is left.
pub(super) fn read(depth: Depth, bytes: &[u8], rows: &mut [&mut [f32]]) {
    for_layout!(read_pixels, depth, bytes, rows);
}

/// The reverse of [`read`].
pub(super) fn write(depth: Depth, bytes: &mut [u8], rows: &[&[f32]]) {
    for_layout!(write_pixels, depth, bytes, rows);
}

fn read_pixels<T: Sample, const N: usize>(bytes: &[u8], peak: f32, mut rows: [&mut [f32]; N]) {
    let pixels = bytemuck::cast_slice::<u8, T>(bytes).as_chunks::<N>().0;
    let scale = peak.recip();
    vectorized!(_ => {
        let mut rows = rows.each_mut().map(|row| &mut row[..pixels.len()]);
        for (x, pixel) in pixels.iter().enumerate() {
            for (row, sample) in rows.iter_mut().zip(pixel) {
                row[x] = sample.get(scale);
            }
        }
    });
    for row in rows {
        let last = row[pixels.len() - 1];
        row[pixels.len()..].fill(last);
    }
}

fn write_pixels<T: Sample, const N: usize>(bytes: &mut [u8], peak: f32, rows: [&[f32]; N]) {
    let pixels = bytemuck::cast_slice_mut::<u8, T>(bytes).as_chunks_mut::<N>().0;
    vectorized!(_ => {
        let rows = rows.map(|row| &row[..pixels.len()]);
        for (x, pixel) in pixels.iter_mut().enumerate() {
            for (row, sample) in rows.iter().zip(pixel) {
                *sample = T::from(row[x], peak);
            }
        }
    });
}
