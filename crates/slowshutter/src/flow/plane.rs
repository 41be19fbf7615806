use fearless_simd::i32x16;

use crate::kernel::lanes::*;
use crate::simd::vectorized;

/// Values around a plane on every side, so that a patch or a vector may overhang its edge.
pub(crate) const MARGIN: usize = 16;

/// A grid of floats with a margin.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plane {
    pub width: usize,
    pub height: usize,
    pub stride: usize,
    pub values: Vec<f32>,
}

impl Plane {
    pub fn new(width: usize, height: usize) -> Self {
        let stride = width.next_multiple_of(LANES) + 2 * MARGIN;
        Self { width, height, stride, values: vec![0.0; stride * (height + 2 * MARGIN)] }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.values[..])
    }

    /// The place of a value, which may be in the margin.
    #[inline(always)]
    pub fn index(&self, x: isize, y: isize) -> usize {
        (y + MARGIN as isize) as usize * self.stride + (x + MARGIN as isize) as usize
    }

    #[inline(always)]
    pub fn at(&self, x: usize, y: usize) -> f32 {
        self.values[self.index(x as isize, y as isize)]
    }

    /// Row `y` from x = 0, with its right margin.
    #[inline(always)]
    pub fn row(&self, y: usize) -> &[f32] {
        &self.values[self.index(0, y as isize)..][..self.stride - MARGIN]
    }

    /// Its values without the margin.
    pub fn cells(&self) -> impl Iterator<Item = f32> {
        (0..self.height).flat_map(|y| self.row(y)[..self.width].iter().copied())
    }

    pub fn mean(&self) -> f32 {
        self.cells().sum::<f32>() / (self.width * self.height) as f32
    }

    /// All the rows from y = 0, each `stride` long and starting at x = 0.
    pub fn rows_mut(&mut self) -> &mut [f32] {
        let start = self.index(0, 0);
        &mut self.values[start..][..self.height * self.stride]
    }

    /// Repeats the edges into the margin.
    pub fn with_margin_filled(mut self) -> Self {
        let (width, height, stride) = (self.width, self.height, self.stride);
        for row in self.values.chunks_mut(stride).skip(MARGIN).take(height) {
            let (first, last) = (row[MARGIN], row[MARGIN + width - 1]);
            row[..MARGIN].fill(first);
            row[MARGIN + width..].fill(last);
        }
        for n in 0..MARGIN {
            self.values.copy_within(MARGIN * stride..(MARGIN + 1) * stride, n * stride);
            self.values.copy_within(
                (MARGIN + height - 1) * stride..(MARGIN + height) * stride,
                (MARGIN + height + n) * stride,
            );
        }
        self
    }

    /// Bilinear, with the edges repeated.
    #[inline(always)]
    pub fn sample(&self, x: f32, y: f32) -> f32 {
        let (x, y) = (x.max(0.0).min(self.width as f32), y.max(0.0).min(self.height as f32));
        let (left, top) = (x as i32, y as i32);
        let (across, down) = (x - left as f32, y - top as f32);
        let near = &self.values[self.index(left as isize, top as isize)..][..self.stride + 2];
        let [upper, lower] = [0, self.stride].map(|row| near[row] + (near[row + 1] - near[row]) * across);
        upper + (lower - upper) * down
    }

    /// The same for sixteen points.
    #[inline(always)]
    pub fn sample_lanes<S: Simd>(&self, x: Lanes<S>, y: Lanes<S>) -> Lanes<S> {
        let (simd, x, y) = (x.token(), x.max(0.0).min(self.width as f32), y.max(0.0).min(self.height as f32));
        let (left, top) = (x.floor(), y.floor());
        let places =
            top.to_int::<i32x16<S>>() * self.stride as i32 + left.to_int::<i32x16<S>>() + self.index(0, 0) as i32;
        let mut pairs = [[[0.0; 2]; LANES]; 2];
        for (lane, place) in places.to_array().into_iter().enumerate() {
            let near = &self.values[place as usize..][..self.stride + 2];
            pairs[0][lane] = [near[0], near[1]];
            pairs[1][lane] = [near[self.stride], near[self.stride + 1]];
        }
        let mut rows = [x; 2];
        for (row, pairs) in rows.iter_mut().zip(&pairs) {
            let (a, b) = load(simd, pairs.as_flattened(), 0).deinterleave(load(simd, pairs.as_flattened(), LANES));
            *row = (b - a).mul_add(x - left, a);
        }
        (rows[1] - rows[0]).mul_add(y - top, rows[0])
    }

    /// Half the size, through a 1 3 3 1 filter.
    pub fn halved(&self) -> Self {
        let mut half = Self::new(self.width.div_ceil(2), self.height.div_ceil(2));
        let (width, stride) = (half.width, half.stride);
        let rows = half.rows_mut();
        vectorized!(|simd| {
            let mut summed = vec![0.0; self.stride + 2 * LANES];
            for (y, row) in rows.chunks_mut(stride).enumerate() {
                let above = &self.values[self.index(-(MARGIN as isize), 2 * y as isize - 1)..];
                for x in (0..self.stride).step_by(LANES) {
                    let inner = load(simd, above, x + self.stride) + load(simd, above, x + 2 * self.stride);
                    store(
                        inner.mul_add(3.0, load(simd, above, x) + load(simd, above, x + 3 * self.stride)),
                        &mut summed,
                        x,
                    );
                }
                for x in (0..width).step_by(LANES) {
                    let at = MARGIN + 2 * x;
                    let (a, b) = load(simd, &summed, at - 1).deinterleave(load(simd, &summed, at - 1 + LANES));
                    let (c, d) = load(simd, &summed, at + 1).deinterleave(load(simd, &summed, at + 1 + LANES));
                    store((b + c).mul_add(3.0, a + d) * (1.0 / 64.0), row, x);
                }
            }
        });
        half.with_margin_filled()
    }

    /// The mean of each value's 3x3 neighbourhood. The margin must be filled.
    pub fn smoothed(&self) -> Self {
        let [smooth] = super::planes!(self, |simd, cells| [cells.around(self)]);
        smooth
    }
}
