//! Sampling planes between their pixels.

use super::planes::Planes;
use crate::kernel::lanes::*;
use crate::resample::Groups;
use crate::simd::vectorized;

/// Sixteen places between the pixels of some [`Planes`]. Beyond the edges, the edge repeats.
pub(super) struct Places<S: Simd> {
    /// By the pixel above and to the left of each place, less the lane's number across.
    pub groups: Groups<S, 2>,
    pub fractions: [Lanes<S>; 2],
}

impl<S: Simd> Places<S> {
    #[inline(always)]
    pub fn new((width, height): (usize, usize), x: Lanes<S>, y: Lanes<S>, wanted: u64) -> Self {
        let (x, y) = (x.max(0.0).min((width - 1) as f32), y.max(0.0).min((height - 1) as f32));
        let (left, top) = (x.floor(), y.floor());
        Self { groups: Groups::new([left - ramp(x.token()), top], wanted), fractions: [x - left, y - top] }
    }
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

    /// Makes this the crispness with which a cubic may sample `picture` after each pixel.
    ///
    /// A cubic overshoots by a fourteenth of a step, which would draw a black ring around a bright light.
    pub fn find_crispness(&mut self, picture: &Self, colours: usize) {
        self.fill(picture.size, 1, &|top, rows| {
            vectorized!(|simd| for (y, row) in (top..).zip(rows) {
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
