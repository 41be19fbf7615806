use fearless_simd::i32x16;
use rayon::prelude::*;

use super::Picture;
use crate::kernel::lanes::*;
use crate::kernel::{BAND_ROWS, Floats, PixelConverter, Scratch, Tile};
use crate::resample::cubic;
use crate::simd::{prefetch, vectorized};

/// Pixels around a canvas on every side, which repeat its edge. Right and below there is also room for a cell.
const MARGIN: usize = 8;

/// A picture's light with four floats to a pixel, so that it can be sampled anywhere with few loads.
#[derive(Default)]
pub(super) struct Canvas {
    /// The picture's number, and how it was painted.
    shows: Option<(u64, Painting)>,
    size: (usize, usize),
    /// Floats from row to row.
    stride: usize,
    values: Floats,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Painting {
    /// It gives every channel at full size.
    pub converter: PixelConverter,
    /// Pixels across a cell.
    pub cell: usize,
    /// Whether it holds the square roots of light. A cubic rings less through those, and a long streak is slower.
    pub has_roots: bool,
}

impl Canvas {
    pub fn has_roots(&self) -> bool {
        self.shows.is_some_and(|(_, painting)| painting.has_roots)
    }

    pub fn shows(&self, picture: &Picture, painting: Painting) -> bool {
        self.shows == Some((picture.1, painting))
    }

    pub fn paint(&mut self, picture: &Picture, painting @ Painting { converter, cell, has_roots }: Painting) {
        let frame = picture.0.as_frame();
        let (width, height) = frame.size();
        let stride = 4 * (Tile::pitch(width) + 2 * MARGIN + cell.next_multiple_of(4));
        (self.shows, self.size, self.stride) = (Some((picture.1, painting)), (width, height), stride);
        self.values.fit(stride * (height + 2 * MARGIN + cell));
        let bands = self.values[MARGIN * stride..][..height * stride].par_chunks_mut(BAND_ROWS * stride);
        bands.enumerate().for_each(|(band, rows)| {
            let (top, mut room, mut spare) = (band * BAND_ROWS, Scratch::new(), Scratch::new());
            for tile in Tile::all(width, top..top + rows.len() / stride) {
                let values = converter.room(tile, &mut room);
                converter.read(&frame, tile, values, &mut spare);
                let (values, rows, guard) =
                    (&*values, rows[(tile.y - top) * stride..].chunks_mut(stride), converter.is_float());
                vectorized!(|simd| for (row, start) in rows.zip([0, tile.pitch]) {
                    for x in (0..tile.pitch).step_by(LANES) {
                        let mut channels = [splat(simd, 0.0); 4];
                        for (channel, values) in channels.iter_mut().zip(values.chunks_exact(2 * tile.pitch)) {
                            let light = load(simd, values, start + x);
                            // One NaN or infinite pixel would otherwise be drawn out into a line.
                            *channel = if guard { light.is_finite().select(light, *channel) } else { light };
                            *channel = if has_roots { root(*channel) } else { *channel };
                        }
                        for (n, pixels) in to_pixels(channels).into_iter().enumerate() {
                            store(pixels, row, 4 * (MARGIN + tile.x + x) + n * LANES);
                        }
                    }
                });
            }
            for row in rows.chunks_mut(stride).map(|row| row.as_chunks_mut::<4>().0) {
                let (first, last) = (row[MARGIN], row[MARGIN + width - 1]);
                row[..MARGIN].fill(first);
                row[MARGIN + width..].fill(last);
            }
        });
        for row in (0..MARGIN).chain(MARGIN + height..2 * MARGIN + height + cell) {
            let nearest = row.clamp(MARGIN, MARGIN + height - 1);
            self.values.copy_within(nearest * stride..(nearest + 1) * stride, row * stride);
        }
    }

    pub fn pixel(&self, x: usize, y: usize) -> [f32; 4] {
        let values = &self.values[(y.min(self.size.1) + MARGIN) * self.stride + 4 * (x.min(self.size.0) + MARGIN)..];
        std::array::from_fn(|n| if self.has_roots() { values[n] * values[n].abs() } else { values[n] })
    }

    /// Adds to `list` the samples whose top left pixels are at these points: bilinear, or through a cubic of this
    /// `crispness`.
    #[inline(always)]
    pub fn list<S: Simd>(
        &self,
        list: &mut SampleList,
        canvas: usize,
        [x, y]: [Lanes<S>; 2],
        weights: Lanes<S>,
        crispness: Option<f32>,
    ) {
        let is_sharp = crispness.is_some();
        let (x, y) = (x.max(-6.0).min(self.size.0 as f32), y.max(-6.0).min(self.size.1 as f32));
        let (left, top, margin) = (x.floor(), y.floor(), (MARGIN - usize::from(is_sharp)) as f32);
        let (column, row) = ((left + margin).to_int::<i32x16<S>>(), (top + margin).to_int::<i32x16<S>>());
        let samples = list.add();
        (samples.canvas, samples.is_sharp) = (canvas, is_sharp);
        samples.places = (row * self.stride as i32 + (column << 2)).cast_unsigned().to_array();
        if let Some(crispness) = crispness {
            samples.weights = weights.to_array();
            for (shares, at) in [(&mut samples.across, x - left), (&mut samples.down, y - top)] {
                for (share, weight) in shares.iter_mut().zip(cubic(at, splat(at.token(), crispness))) {
                    *share = weight.to_array();
                }
            }
        } else {
            let lower = weights * (y - top);
            (samples.weights, samples.across[0]) = (weights.to_array(), (x - left).to_array());
            (samples.down[0], samples.down[1]) = ((weights - lower).to_array(), lower.to_array());
        }
    }

    #[inline(always)]
    pub fn sampler(&self) -> Sampler<'_> {
        Sampler { values: &self.values, stride: self.stride }
    }
}

/// What taking samples needs of a [`Canvas`].
#[derive(Clone, Copy)]
pub(super) struct Sampler<'a> {
    values: &'a [f32],
    stride: usize,
}

#[inline(always)]
fn to_light<S: Simd, V: SimdFloat<S, Element = f32>, const ROOTS: bool>(values: V) -> V {
    if ROOTS { values * values.abs() } else { values }
}

impl Sampler<'_> {
    /// Asks for the pixels a little to the right of a sample, which later cells will want.
    #[inline(always)]
    pub fn fetch_beyond(&self, samples: &Samples, lane: usize, cell: usize) {
        let at = samples.places[lane] as usize + 128;
        for row in 0..=cell {
            prefetch(bytemuck::cast_slice(
                self.values.get(at + row * self.stride..).and_then(|row| row.get(..4 * cell)).unwrap_or_default(),
            ));
        }
    }

    /// Adds one of `samples` to a square of `N` pixels that lies `within` its cell. `V` is a row of the square, and
    /// `ROOTS` says whether the canvas [has those](Painting::has_roots).
    #[inline(always)]
    pub fn add<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize, const ROOTS: bool>(
        &self,
        sums: &mut [V; N],
        samples: &Samples,
        lane: usize,
        within: (usize, usize),
    ) {
        // A stride that cannot overflow lets one check of the bounds serve for all rows.
        let (simd, stride, weight) = (sums[0].token(), self.stride as u32 as usize, samples.weights[lane]);
        if weight == 0.0 {
            return;
        }
        let at = samples.places[lane] as usize + within.1 * stride + 4 * within.0;
        if samples.is_sharp {
            let values = &self.values[at..][..(N + 2) * stride + V::LEN + 12];
            let (mut rows, mut darkest) = ([V::splat(simd, 0.0); 7], [V::splat(simd, 0.0); 7]);
            for n in 0..N + 3 {
                let values = &values[n * stride..][..V::LEN + 12];
                for (k, shares) in samples.across.iter().enumerate() {
                    rows[n] =
                        V::from_slice(simd, &values[4 * k..][..V::LEN]).mul_add(V::splat(simd, shares[lane]), rows[n]);
                }
                darkest[n] =
                    V::from_slice(simd, &values[4..][..V::LEN]).min(V::from_slice(simd, &values[8..][..V::LEN]));
            }
            for (n, sum) in sums.iter_mut().enumerate() {
                let mut light = V::splat(simd, 0.0);
                for (k, shares) in samples.down.iter().enumerate() {
                    light = rows[n + k].mul_add(V::splat(simd, shares[lane]), light);
                }
                // In linear light, a cubic's dip beside a bright edge would show as a black line.
                *sum = to_light::<S, V, ROOTS>(light.max(darkest[n + 1].min(darkest[n + 2])))
                    .mul_add(V::splat(simd, weight), *sum);
            }
            return;
        }
        let (values, across) = (&self.values[at..][..N * stride + V::LEN + 4], samples.across[0][lane]);
        let (upper, lower) = (V::splat(simd, samples.down[0][lane]), V::splat(simd, samples.down[1][lane]));
        for n in 0..=N {
            let row = &values[n * stride..][..V::LEN + 4];
            let near = to_light::<S, V, ROOTS>(V::from_slice(simd, &row[..V::LEN]));
            let row =
                (to_light::<S, V, ROOTS>(V::from_slice(simd, &row[4..])) - near).mul_add(V::splat(simd, across), near);
            if n < N {
                sums[n] = row.mul_add(upper, sums[n]);
            }
            if n > 0 {
                sums[n - 1] = row.mul_add(lower, sums[n - 1]);
            }
        }
    }
}

/// One sample for each of sixteen cells.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Samples {
    places: [u32; LANES],
    weights: [f32; LANES],
    /// A cubic's four shares on each axis. Bilinear, they are the right column's share, and each row's weight.
    across: [[f32; LANES]; 4],
    down: [[f32; LANES]; 4],
    /// Which of a segment's canvases they are in.
    pub canvas: usize,
    is_sharp: bool,
}

/// Samples that are written in place, since most use only a part of their room.
#[derive(Default)]
pub(super) struct SampleList {
    room: Vec<Samples>,
    count: usize,
}

impl SampleList {
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub fn samples(&self) -> &[Samples] {
        &self.room[..self.count]
    }

    #[inline(always)]
    fn add(&mut self) -> &mut Samples {
        self.count += 1;
        if self.count > self.room.len() {
            self.room.resize_with(2 * self.count, Samples::default);
        }
        &mut self.room[self.count - 1]
    }
}
