//! The weighted median of any number of frames in fixed memory: each pass finds the next few bits of it.

use std::ops::Range;

use fearless_simd::u16x32;
use rayon::prelude::*;

use super::{Layer, cover, fill};
use crate::Depth;
use crate::kernel::lanes::*;
use crate::kernel::{BAND_ROWS, PixelConverter, Scratch, Tile};
use crate::simd::vectorized;

/// About the most memory that counts take.
const BUDGET: usize = 800_000_000;
/// The keys in one vector.
const KEYS: usize = 2 * LANES;
/// Takes an f32's exponent to a half float's.
const TO_HALF: f32 = f32::from_bits((127 - 112) << 23);

pub(super) struct Median {
    depth: Depth,
    /// The bits that are still unknown, and how many a pass finds.
    left: u32,
    each: u32,
    /// For each sample, the least key that the median can have.
    least: Vec<u16>,
    /// For each vector of samples and each threshold, the votes of the keys below it.
    below: Vec<u16>,
    /// For each pixel, all the votes.
    totals: Vec<u16>,
}

impl Median {
    pub fn new(converter: &PixelConverter, size: (usize, usize)) -> Self {
        let (samples, depth) = (converter.frame_floats(converter.format.channels(), size), converter.format.depth);
        let left = if let Depth::Bits(bits) = depth { bits.into() } else { 16u32 };
        let most = (BUDGET / 2 / samples + 1).ilog2().clamp(1, 4);
        let each = left.div_ceil(left.div_ceil(most));
        let [least, below, totals] =
            [samples, samples * ((1 << each) - 1), converter.frame_floats(1, size)].map(|count| {
                let mut zeros = vec![0; count];
                fill(&mut zeros, 0);
                zeros
            });
        Self { depth, left, each, least, below, totals }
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
        converter: &PixelConverter,
        (width, height): (usize, usize),
        start: impl Fn() -> T + Sync,
        work: impl Fn(&mut T, Tile, [&mut [u16]; 3]) + Sync,
    ) {
        let (channels, most) = (converter.format.channels(), (1 << self.each) - 1);
        let pixels = converter.frame_floats(1, (width, BAND_ROWS));
        let bands =
            self.least.par_chunks_mut(pixels * channels).zip(self.below.par_chunks_mut(pixels * channels * most));
        bands.zip(self.totals.par_chunks_mut(pixels)).enumerate().for_each(|(band, ((least, below), totals))| {
            let (top, mut state) = (band * BAND_ROWS, start());
            for tile in Tile::all(width, top..height.min(top + BAND_ROWS)) {
                let place = converter.place(channels, width, top, tile);
                let below = &mut below[place.start * most..place.end * most];
                work(&mut state, tile, [&mut least[place], below, &mut totals[converter.place(1, width, top, tile)]]);
            }
        });
    }

    pub fn count(&mut self, converter: &PixelConverter, size: (usize, usize), layers: &[Layer]) {
        let ((count, step), depth, most) = (self.thresholds(), self.depth, (1 << self.each) - 1);
        let start = || (Scratch::new(), Scratch::new(), Vec::new(), Vec::new());
        self.for_each_tile(converter, size, start, |(room, spare, keys, votes), tile, [least, below, totals]| {
            // Each vector is followed by the other layers' for the same samples.
            keys.resize(least.len() / KEYS * layers.len(), [0; KEYS]);
            votes.resize(totals.len() / KEYS * layers.len(), [0; KEYS]);
            for (n, layer) in layers.iter().enumerate() {
                let values = converter.room(tile, room);
                converter.read(&layer.frame.as_frame(), tile, values, spare);
                let shares = spare.first(totals.len());
                cover(&layer.view, size, tile, layer.weight, shares);
                let (keys, votes) =
                    (keys[n..].iter_mut().step_by(layers.len()), votes[n..].iter_mut().step_by(layers.len()));
                vectorized!(|simd| {
                    for (votes, shares) in votes.zip(shares.chunks_exact(KEYS)) {
                        *votes = low_bits([load(simd, shares, 0) + ROUNDER, load(simd, shares, LANES) + ROUNDER]);
                    }
                    for (keys, values) in keys.zip(values.chunks_exact(KEYS)) {
                        *keys = low_bits([key(depth, load(simd, values, 0)), key(depth, load(simd, values, LANES))]);
                    }
                });
            }
            let (keys, votes) = (keys.chunks(layers.len()), votes.chunks(layers.len()));
            vectorized!(|simd| {
                for (total, votes) in totals.as_chunks_mut().0.iter_mut().zip(votes.clone()) {
                    let mut sum = u16x32::load_array_ref(simd, total);
                    for votes in votes {
                        sum += u16x32::load_array_ref(simd, votes);
                    }
                    sum.store_array(total);
                }
                let counts = below.as_chunks_mut().0.chunks_mut(most).zip(least.as_chunks().0);
                for ((below, least), (keys, votes)) in counts.zip(keys.zip(votes.cycle())) {
                    let mut threshold = u16x32::load_array_ref(simd, least);
                    for below in &mut below[..count] {
                        threshold += step;
                        let mut sum = u16x32::load_array_ref(simd, below);
                        for (keys, votes) in keys.iter().zip(votes) {
                            let is_below = u16x32::load_array_ref(simd, keys).simd_lt(threshold);
                            sum += is_below.select(u16x32::load_array_ref(simd, votes), u16x32::splat(simd, 0));
                        }
                        sum.store_array(below);
                    }
                }
            });
        });
    }

    /// Raises each least key past the thresholds that have under half of the votes below them.
    pub fn narrow(&mut self, converter: &PixelConverter, size: (usize, usize)) {
        let ((count, step), most) = (self.thresholds(), (1 << self.each) - 1);
        let narrow = |(): &mut (), _, [least, below, totals]: [&mut [u16]; 3]| {
            let samples = least.chunks_mut(KEYS).zip(below.chunks_mut(KEYS * most));
            for ((least, below), totals) in samples.zip(totals.chunks(KEYS).cycle()) {
                for below in below.chunks_mut(KEYS).take(count) {
                    for ((least, below), total) in least.iter_mut().zip(below).zip(totals) {
                        *least += step * u16::from(std::mem::take(below) < total.div_ceil(2));
                    }
                }
            }
            totals.fill(0);
        };
        self.for_each_tile(converter, size, || (), narrow);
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
                Depth::Half | Depth::Float => size().copysign(f32::from(*key) - 32768.0),
            };
        }
    }
}

/// In the low 16 bits, a number in the same order as the values: the code, or for floats the nearest half float.
#[inline(always)]
fn key<S: Simd>(depth: Depth, values: Lanes<S>) -> Lanes<S> {
    if !depth.is_float() {
        return values.max(0.0).min(1.0).mul_add(depth.peak(), ROUNDER);
    }
    let size = values.abs().simd_lt(131_000.0).select(values.abs(), splat(values.token(), 131_000.0));
    let size = ((size * TO_HALF).to_bits() + 0x1000) >> 13;
    values.simd_lt(0.0).select(!size + 0x8001, size + 0x8000).bitcast()
}

/// The low 16 bits of each float.
#[inline(always)]
fn low_bits<S: Simd>([first, second]: [Lanes<S>; 2]) -> [u16; KEYS] {
    let (even, odd) = first.bitcast::<u16x32<S>>().deinterleave(second.bitcast::<u16x32<S>>());
    if cfg!(target_endian = "little") { even } else { odd }.to_array()
}
