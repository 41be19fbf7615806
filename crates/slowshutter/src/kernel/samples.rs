//! Rows of stored samples to floats from 0 to 1, and back.

use fearless_simd::u32x16;

use super::lanes::*;
use crate::Depth;
use crate::simd::vectorized;

/// A stored sample. Wider ones are arrays of bytes, since a caller's rows need not be aligned.
pub(super) trait Sample: bytemuck::Pod {
    const IS_FLOAT: bool = false;
    const IS_HALF: bool = false;
    fn to_bits(self) -> u32;
    fn from_bits(bits: u32) -> Self;
}

impl Sample for u8 {
    #[inline(always)]
    fn to_bits(self) -> u32 {
        self.into()
    }

    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        bits as u8
    }
}

impl Sample for [u8; 2] {
    #[inline(always)]
    fn to_bits(self) -> u32 {
        u16::from_ne_bytes(self).into()
    }

    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        (bits as u16).to_ne_bytes()
    }
}

/// A half float's bytes.
pub(super) type Half = [i8; 2];

impl Sample for Half {
    const IS_FLOAT: bool = true;
    const IS_HALF: bool = true;

    #[inline(always)]
    fn to_bits(self) -> u32 {
        bytemuck::cast::<_, u16>(self).into()
    }

    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        bytemuck::cast(bits as u16)
    }
}

/// The ratio of an `f32` to the half float whose exponent and fraction are its own, moved down 13 bits: 2¹¹².
const HALF_BIAS: f32 = f32::from_bits((127 + 112) << 23);
const HALF_MAX: f32 = 65504.0;

#[inline(always)]
fn from_halves<S: Simd>(bits: u32x16<S>) -> Lanes<S> {
    let size = ((bits & 0x7fff) << 13).bitcast::<Lanes<S>>() * HALF_BIAS;
    let size = size.simd_gt(HALF_MAX).select((size.to_bits() | 0x7f80_0000).bitcast::<Lanes<S>>(), size);
    (size.to_bits() | (bits & 0x8000) << 16).bitcast()
}

/// Rounds to the nearest, and a tie to the even one.
#[inline(always)]
fn to_halves<S: Simd>(values: Lanes<S>) -> u32x16<S> {
    let bits = (values.abs().min(HALF_MAX) * HALF_BIAS.recip()).to_bits();
    let rounded = (bits + 0xfff + ((bits >> 13) & 1)) >> 13;
    values.is_finite().select(rounded, (values.to_bits() >> 13) & 0x7fff) | (values.to_bits() >> 16) & 0x8000
}

impl Sample for [u8; 4] {
    const IS_FLOAT: bool = true;

    #[inline(always)]
    fn to_bits(self) -> u32 {
        u32::from_ne_bytes(self)
    }

    #[inline(always)]
    fn from_bits(bits: u32) -> Self {
        bits.to_ne_bytes()
    }
}

/// Runs `$body` with `$sample` as the type of a sample of `$depth`.
macro_rules! with_sample {
    ($depth:expr, $sample:ident => $body:expr) => {
        match $depth {
            Depth::Bits(..=8) => {
                type $sample = u8;
                $body
            }
            Depth::Half => {
                type $sample = $crate::kernel::samples::Half;
                $body
            }
            Depth::Bits(_) => {
                type $sample = [u8; 2];
                $body
            }
            Depth::Float => {
                type $sample = [u8; 4];
                $body
            }
        }
    };
}

pub(super) use with_sample;

/// Sixteen samples as floats. `scale` is 1 over the peak.
#[inline(always)]
pub(super) fn widen<S: Simd, T: Sample>(simd: S, samples: &[T; LANES], scale: f32) -> Lanes<S> {
    let mut bits = [0; LANES];
    for (bits, sample) in bits.iter_mut().zip(samples) {
        *bits = sample.to_bits();
    }
    let bits = u32x16::load_array(simd, bits);
    match (T::IS_HALF, T::IS_FLOAT) {
        (true, _) => from_halves(bits),
        (_, true) => bits.bitcast(),
        _ => bits.cast_signed().to_float::<Lanes<S>>() * scale,
    }
}

/// The nearest codes. The caller has kept integers within range.
#[inline(always)]
pub(super) fn narrow<S: Simd, T: Sample>(values: Lanes<S>, peak: f32) -> [T; LANES] {
    let bits = match (T::IS_HALF, T::IS_FLOAT) {
        (true, _) => to_halves(values),
        (_, true) => values.to_bits(),
        _ => values.mul_add(peak, ROUNDER).to_bits(),
    }
    .to_array();
    let mut samples = [T::zeroed(); LANES];
    for (sample, bits) in samples.iter_mut().zip(bits) {
        *sample = T::from_bits(bits);
    }
    samples
}

/// The last few of a row, made up to a vector's worth by repeating the last.
#[inline(always)]
pub(super) fn padded<T: Copy>(rest: &[T]) -> [T; LANES] {
    let mut all = [rest[rest.len() - 1]; LANES];
    all[..rest.len()].copy_from_slice(rest);
    all
}

macro_rules! with_channels {
    ($function:ident, $depth:ident, $bytes:ident, $rows:ident) => {
        with_sample!($depth, T => match $rows {
            [a] => $function::<T, 1>($bytes, $depth.peak(), [a]),
            [a, b] => $function::<T, 2>($bytes, $depth.peak(), [a, b]),
            [a, b, c] => $function::<T, 3>($bytes, $depth.peak(), [a, b, c]),
            [a, b, c, d] => $function::<T, 4>($bytes, $depth.peak(), [a, b, c, d]),
            _ => unreachable!("a pixel has one to four channels"),
        })
    };
}

/// Deals the pixels in `bytes` out to one row for each interleaved channel. The last pixel fills what is left.
#[inline(always)]
pub(super) fn read(depth: Depth, bytes: &[u8], rows: &mut [&mut [f32]]) {
    with_channels!(read_pixels, depth, bytes, rows);
}

/// The reverse of [`read`]. Integers are clipped.
#[inline(always)]
pub(super) fn write(depth: Depth, bytes: &mut [u8], rows: &[&[f32]]) {
    with_channels!(write_pixels, depth, bytes, rows);
}

#[inline(always)]
fn deal<S: Simd, T: Sample, const N: usize>(
    simd: S,
    pixels: &[[T; N]; LANES],
    scale: f32,
    rows: &mut [&mut [f32]; N],
    at: usize,
) {
    // The compiler finds good shuffles for other counts, but not for four.
    if let [a, b, c, d] = pixels.as_flattened().as_chunks().0 {
        let pixels = [widen(simd, a, scale), widen(simd, b, scale), widen(simd, c, scale), widen(simd, d, scale)];
        for (row, channel) in rows.iter_mut().zip(to_channels(pixels)) {
            store(channel, row, at);
        }
        return;
    }
    for (channel, row) in rows.iter_mut().enumerate() {
        let mut samples = [T::zeroed(); LANES];
        for (sample, pixel) in samples.iter_mut().zip(pixels) {
            *sample = pixel[channel];
        }
        store(widen(simd, &samples, scale), row, at);
    }
}

#[inline(always)]
fn gather<S: Simd, T: Sample, const N: usize>(simd: S, rows: [&[f32]; N], at: usize, peak: f32) -> [[T; N]; LANES] {
    let (mut pixels, mut channels) = ([[T::zeroed(); N]; LANES], [splat(simd, 0.0); N]);
    for (channel, row) in channels.iter_mut().zip(rows) {
        *channel = if T::IS_FLOAT { load(simd, row, at) } else { load(simd, row, at).max(0.0).min(1.0) };
    }
    if let [a, b, c, d] = channels[..] {
        for (samples, values) in pixels.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(to_pixels([a, b, c, d])) {
            *samples = narrow::<S, T>(values, peak);
        }
        return pixels;
    }
    for (channel, values) in channels.into_iter().enumerate() {
        for (pixel, sample) in pixels.iter_mut().zip(narrow::<S, T>(values, peak)) {
            pixel[channel] = sample;
        }
    }
    pixels
}

fn read_pixels<T: Sample, const N: usize>(bytes: &[u8], peak: f32, rows: [&mut [f32]; N]) {
    vectorized!(|simd| {
        let pixels = bytemuck::cast_slice::<u8, T>(bytes).as_chunks::<N>().0;
        let (mut rows, scale, (whole, rest)) = (rows, peak.recip(), pixels.as_chunks());
        for (n, pixels) in whole.iter().enumerate() {
            deal(simd, pixels, scale, &mut rows, n * LANES);
        }
        for at in (whole.len() * LANES..rows[0].len()).step_by(LANES) {
            let rest = if at < pixels.len() { rest } else { &pixels[pixels.len() - 1..] };
            deal(simd, &padded(rest), scale, &mut rows, at);
        }
    });
}

fn write_pixels<T: Sample, const N: usize>(bytes: &mut [u8], peak: f32, rows: [&[f32]; N]) {
    vectorized!(|simd| {
        let (whole, rest) = bytemuck::cast_slice_mut::<u8, T>(bytes).as_chunks_mut::<N>().0.as_chunks_mut();
        for (n, pixels) in whole.iter_mut().enumerate() {
            *pixels = gather(simd, rows, n * LANES, peak);
        }
        if !rest.is_empty() {
            rest.copy_from_slice(&gather(simd, rows, whole.len() * LANES, peak)[..rest.len()]);
        }
    });
}
