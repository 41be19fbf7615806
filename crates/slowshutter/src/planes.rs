//! Whole pictures as floats, for effects that move pixels, and sampling between those pixels.

use rayon::prelude::*;

use crate::Frame;
use crate::flow::ramp;
use crate::kernel::lanes::*;
use crate::kernel::{BAND_ROWS, Codec, Floats, Scratch, Tile};

/// Columns that repeat the edge on either side, so that a vector may be loaded around any pixel.
const SIDE: usize = 2 * LANES;
/// Rows that do so above and below.
const RIM: usize = 2;

/// Some channels of a picture. Each row holds every channel in turn.
#[derive(Default)]
pub(crate) struct Planes {
    pub size: (usize, usize),
    pub channels: usize,
    /// Floats from one channel of a row to the next.
    pub pitch: usize,
    pub values: Floats,
}

/// One row of [`Planes`], to be filled.
pub(crate) struct Row<'a> {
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

    /// Reads a frame through a codec that gives RGB. A NaN or infinite value becomes the one to its left.
    pub fn read(&mut self, codec: &Codec, frame: &Frame) {
        self.read_and(codec, frame, &|_, _, _| {});
    }

    /// The same, with each tile changed by `work` on the way.
    pub fn read_and(
        &mut self,
        codec: &Codec,
        frame: &Frame,
        work: &(impl Fn(Tile, &mut [f32], &mut [Scratch; 2]) + Sync),
    ) {
        self.fill(frame.size(), codec.format.channels(), &|top, rows| {
            let (mut room, mut scratch) = (Scratch::new(), [Scratch::new(), Scratch::new()]);
            for tile in Tile::all(frame.width(), top..top + rows.len()) {
                let values = codec.room(tile, &mut room);
                codec.read(frame, tile, values, &mut scratch[0]);
                work(tile, values, &mut scratch);
                for (n, line) in values.chunks_mut(tile.pitch).enumerate() {
                    if codec.is_float() {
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

/// Replaces each NaN or infinite value by the one before it.
pub(crate) fn mend(line: &mut [f32]) {
    if !line.iter().fold(true, |all, value| all & value.is_finite()) {
        line.iter_mut().fold(0.0, |before, value| {
            *value = if value.is_finite() { *value } else { before };
            *value
        });
    }
}

pub(crate) type LaneMask<S> = <Lanes<S> as SimdBase<S>>::Mask;

/// Sorts lanes into groups that have the same whole `x` and `y`.
///
/// Neighbouring pixels mostly move alike, so a few plain loads or stores do the work of a gather or a scatter.
pub(crate) struct Groups<S: Simd> {
    x: Lanes<S>,
    y: Lanes<S>,
    left: u64,
}

impl<S: Simd> Groups<S> {
    #[inline(always)]
    pub fn new(x: Lanes<S>, y: Lanes<S>, wanted: LaneMask<S>) -> Self {
        Self { x, y, left: wanted.to_bitmask() }
    }

    /// The next group's lanes, with its `x` and `y`.
    #[inline(always)]
    pub fn take(&mut self) -> Option<(LaneMask<S>, isize, isize)> {
        if self.left == 0 {
            return None;
        }
        let lane = self.left.trailing_zeros() as usize % LANES;
        let (x, y) = (self.x.as_array()[lane], self.y.as_array()[lane]);
        let same = (self.x.simd_eq(x) & self.y.simd_eq(y)).to_bitmask() & self.left;
        self.left &= !(same | 1 << lane);
        Some((LaneMask::<S>::from_bitmask(self.x.token(), same), x as isize, y as isize))
    }
}

/// Sixteen places between the pixels of some [`Planes`]. Beyond the edges, the edge repeats.
pub(crate) struct Places<S: Simd> {
    /// By the pixel above and to the left of each place, less the lane's number across.
    pub groups: Groups<S>,
    pub fractions: [Lanes<S>; 2],
}

impl<S: Simd> Places<S> {
    #[inline(always)]
    pub fn new((width, height): (usize, usize), x: Lanes<S>, y: Lanes<S>, wanted: LaneMask<S>) -> Self {
        let (x, y) = (x.max(0.0).min((width - 1) as f32), y.max(0.0).min((height - 1) as f32));
        let (left, top) = (x.floor(), y.floor());
        Self { groups: Groups::new(left - ramp(x.token()), top, wanted), fractions: [x - left, y - top] }
    }
}

/// The weights of four pixels in a line: Catmull-Rom's where `crispness` is 1, and linear ones where it is 0.
#[inline(always)]
pub(crate) fn cubic<S: Simd>(f: Lanes<S>, crispness: Lanes<S>) -> [Lanes<S>; 4] {
    let g = splat(f.token(), 1.0) - f;
    let bend = f * g * crispness * -0.5;
    let (before, after) = (bend * g, bend * f);
    [before, g - before - before + after, f - after - after + before, after]
}

impl Planes {
    /// Where the four by four pixels around a group of [`Places`] start.
    #[inline(always)]
    pub fn around(&self, x: isize, y: isize) -> usize {
        self.at(0, 0).wrapping_add_signed((y - 1) * self.stride() as isize + x - 1)
    }

    /// One channel of those pixels, weighted across and down.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, around: usize, channel: usize, [across, down]: &[[Lanes<S>; 4]; 2]) -> Lanes<S> {
        let (simd, stride) = (across[0].token(), self.stride());
        let values = &self.values[around + channel * self.pitch..][..3 * stride + LANES + 3];
        let mut sum = splat(simd, 0.0);
        for (row, weight) in down.iter().enumerate() {
            let line = &values[row * stride..][..LANES + 3];
            let left = load(simd, line, 0).mul_add(across[0], load(simd, line, 1) * across[1]);
            let right = load(simd, line, 2).mul_add(across[2], load(simd, line, 3) * across[3]);
            sum = (left + right).mul_add(*weight, sum);
        }
        sum
    }

    /// Makes this the crispness with which [`cubic`] may sample `picture` after each pixel.
    ///
    /// A cubic overshoots by a fourteenth of a step, which would draw a black ring around a bright light.
    pub fn find_crispness(&mut self, picture: &Self, colours: usize) {
        self.fill(picture.size, 1, &|top, rows| {
            crate::simd::vectorized!(simd => for (y, row) in (top..).zip(rows) {
                let row = row.channel(0);
                for x in (0..picture.size.0).step_by(LANES) {
                    let (around, mut crispness) = (picture.around(x as isize, y as isize), splat(simd, 1.0));
                    for channel in 0..colours {
                        let (mut most, mut least) = (splat(simd, 0.0), splat(simd, f32::MAX));
                        for down in 0..4 {
                            let line = &picture.values[around + channel * picture.pitch + down * picture.stride()..];
                            let inner = [load(simd, line, 1), load(simd, line, 2)];
                            most = most.max(load(simd, line, 0).max(load(simd, line, 3))).max(inner[0].max(inner[1]));
                            if down == 1 || down == 2 {
                                least = least.min(inner[0].min(inner[1]));
                            }
                        }
                        crispness = crispness.min(least.max(0.0) * 7.0 / (most - least).max(1e-20));
                    }
                    store(crispness, row, x);
                }
            });
        });
    }
}
