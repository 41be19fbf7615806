//! The weighted median of any number of frames in fixed memory: each pass finds the next few bits of it.

use std::ops::Range;

use rayon::prelude::*;

use super::{Layer, cover};
use crate::Depth;
use crate::kernel::lanes::ROUNDER;
use crate::kernel::{BAND_ROWS, Codec, Scratch, Tile};
use crate::simd::vectorized;

/// About the most memory that counts take.
const BUDGET: usize = 800_000_000;
/// Takes an f32's exponent to a half float's.
const TO_HALF: f32 = f32::from_bits((127 - 112) << 23);

pub(super) struct Median {
    depth: Depth,
    /// The bits that are still unknown, and how many a pass finds.
    left: u32,
    each: u32,
    /// For each sample, the least key that the median can have.
    least: Vec<u16>,
    /// For each tile and each threshold, the votes of the keys below it.
    below: Vec<u16>,
    /// For each pixel, all the votes.
    totals: Vec<u16>,
}

impl Median {
    pub fn new(codec: &Codec, size: (usize, usize)) -> Self {
        let (samples, depth) = (codec.frame_floats(codec.format.channels(), size), codec.format.depth);
        let left = if let Depth::Bits(bits) = depth { bits.into() } else { 16u32 };
        let most = (BUDGET / 2 / samples + 1).ilog2().clamp(1, 4);
        let each = left.div_ceil(left.div_ceil(most));
        let (below, totals) = (vec![0; samples * ((1 << each) - 1)], vec![0; codec.frame_floats(1, size)]);
        Self { depth, left, each, least: vec![0; samples], below, totals }
    }

    /// A share of the exposure in whole votes.
    pub fn votes(share: f64) -> f64 {
        (share.min(1.0) * f64::from(u16::MAX)).round()
    }

    pub fn passes(&self) -> usize {
        self.left.div_ceil(self.each) as usize
    }

    /// The number of thresholds in this pass, and the keys from one to the next.
    fn thresholds(&self) -> (usize, u16) {
        let bits = self.each.min(self.left);
        ((1 << bits) - 1, 1 << (self.left - bits))
    }

    /// Runs `work` for each tile, with its least keys, its counts and its totals.
    fn for_each_tile<T>(
        &mut self,
        codec: &Codec,
        (width, height): (usize, usize),
        start: impl Fn() -> T + Sync,
        work: impl Fn(&mut T, Tile, [&mut [u16]; 3]) + Sync,
    ) {
        let (channels, most) = (codec.format.channels(), (1 << self.each) - 1);
        let pixels = codec.frame_floats(1, (width, BAND_ROWS));
        let bands =
            self.least.par_chunks_mut(pixels * channels).zip(self.below.par_chunks_mut(pixels * channels * most));
        bands.zip(self.totals.par_chunks_mut(pixels)).enumerate().for_each(|(band, ((least, below), totals))| {
            let (top, mut state) = (band * BAND_ROWS, start());
            for tile in Tile::all(width, top..height.min(top + BAND_ROWS)) {
                let place = codec.place(channels, width, top, tile);
                let below = &mut below[place.start * most..place.end * most];
                work(&mut state, tile, [&mut least[place], below, &mut totals[codec.place(1, width, top, tile)]]);
            }
        });
    }

    pub fn count(&mut self, codec: &Codec, size: (usize, usize), layers: &[Layer]) {
        let ((count, step), depth) = (self.thresholds(), self.depth);
        let start = || (Scratch::new(), Scratch::new(), Vec::<u16>::new(), Vec::<u16>::new());
        self.for_each_tile(codec, size, start, |(room, spare, keys, votes), tile, [least, below, totals]| {
            keys.resize(least.len(), 0);
            votes.resize(totals.len(), 0);
            for layer in layers {
                let values = codec.room(tile, room);
                codec.read(&layer.frame.as_frame(), tile, values, spare);
                let shares = spare.first(totals.len());
                cover(&layer.view, size, tile, layer.weight, shares);
                let (keys, votes, least, below, totals) =
                    (&mut keys[..], &mut votes[..], &*least, &mut *below, &mut *totals);
                vectorized!(_ => {
                    for ((vote, total), share) in votes.iter_mut().zip(totals).zip(&*shares) {
                        *vote = (share + ROUNDER).to_bits() as u16;
                        *total += *vote;
                    }
                    for ((own, value), least) in keys.iter_mut().zip(&*values).zip(least) {
                        *own = key(depth, *value).saturating_sub(*least);
                    }
                    for (n, below) in (1..).zip(below.chunks_mut(keys.len()).take(count)) {
                        for (below, keys) in below.chunks_mut(votes.len()).zip(keys.chunks(votes.len())) {
                            for ((below, key), vote) in below.iter_mut().zip(keys).zip(&*votes) {
                                *below += *vote * u16::from(*key < n * step);
                            }
                        }
                    }
                });
            }
        });
    }

    /// Raises each least key past the thresholds that have under half of the votes below them.
    pub fn narrow(&mut self, codec: &Codec, size: (usize, usize)) {
        let (count, step) = self.thresholds();
        self.for_each_tile(
            codec,
            size,
            || (),
            |(), _, [least, below, totals]| {
                for below in below.chunks(least.len()).take(count) {
                    for (least, below) in least.chunks_mut(totals.len()).zip(below.chunks(totals.len())) {
                        for ((least, below), total) in least.iter_mut().zip(below).zip(&*totals) {
                            *least += step * u16::from(*below < total.div_ceil(2));
                        }
                    }
                }
                below.fill(0);
                totals.fill(0);
            },
        );
        self.left = self.left.saturating_sub(self.each);
        if self.left == 0 {
            self.below = Vec::new();
        }
    }

    pub fn read(&self, place: Range<usize>, values: &mut [f32]) {
        for (value, key) in values.iter_mut().zip(&self.least[place]) {
            let size = || f32::from_bits(u32::from(key.abs_diff(0x8000)) << 13) / TO_HALF;
            *value = match self.depth {
                Depth::Bits(_) => f32::from(*key) / self.depth.peak(),
                Depth::Float => size().copysign(f32::from(*key) - 32768.0),
            };
        }
    }
}

/// A number in the same order as the values: the code, or for floats the bits of the nearest half float.
#[inline(always)]
fn key(depth: Depth, value: f32) -> u16 {
    if depth != Depth::Float {
        return (value.clamp(0.0, 1.0) * depth.peak() + ROUNDER).to_bits() as u16;
    }
    let size = (((value.abs().min(131_000.0) * TO_HALF).to_bits() + 0x1000) >> 13) as u16;
    if value < 0.0 { 0x8000 - size } else { 0x8000 + size }
}
