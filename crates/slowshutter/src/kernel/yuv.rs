//! YUV to RGB code values and back.
//!
//! A chroma sample is shared by the pixels that it covers, and comes back as their mean. The two steps are exact
//! inverses, so a block in which nothing changes keeps its codes, and no tile needs its neighbours.

use super::lanes::*;
use crate::simd::vectorized;
use crate::{Chroma, Depth, Range, Yuv};

/// The constants of one kind of YUV, for samples that run from 0 to 1.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct YuvMatrix {
    chroma: Chroma,
    /// The shares of red, green and blue in luma.
    shares: [f32; 3],
    black: f32,
    luma_span: f32,
    neutral: f32,
    /// Cb and Cr per unit of B − Y and R − Y.
    chroma_spans: [f32; 2],
}

impl YuvMatrix {
    pub fn new(Yuv { chroma, matrix, range }: Yuv, depth: Depth) -> Self {
        let eight_bit_code = (depth.peak() + 1.0) / 256.0 / depth.peak();
        let [black, luma_span, chroma_span] = match range {
            Range::Limited => [16.0, 219.0, 224.0].map(|codes| codes * eight_bit_code),
            Range::Full => [0.0, 1.0, 1.0],
        };
        Self {
            chroma,
            shares: [matrix.red, 1.0 - matrix.red - matrix.blue, matrix.blue],
            black,
            luma_span,
            neutral: 128.0 * eight_bit_code,
            chroma_spans: [matrix.blue, matrix.red].map(|share| chroma_span / (2.0 - 2.0 * share)),
        }
    }

    /// `rgb` holds two rows of each channel, and on entry has luma in place of red.
    pub fn decode(self, [cb, cr]: [&[f32]; 2], rgb: [&mut [f32]; 3]) {
        vectorized!(|simd| {
            let mut rgb = rgb;
            let (pitch, [red, green, blue]) = (rgb[0].len() / 2, self.shares);
            let [per_cb, per_cr] = self.chroma_spans.map(f32::recip);
            let (gain, lift) = (self.luma_span.recip(), -self.black / self.luma_span);
            for at in (0..cb.len()).step_by(LANES) {
                let b = (load(simd, cb, at) - self.neutral) * per_cb;
                let r = (load(simd, cr, at) - self.neutral) * per_cr;
                let offsets = [r + lift, b.mul_add(-blue / green, r.mul_add(-red / green, lift)), b + lift];
                if self.chroma == Chroma::Full {
                    add_luma(&mut rgb, at, gain, offsets);
                    continue;
                }
                let [r, g, b] = offsets;
                let (r, g, b) = (r.interleave(r), g.interleave(g), b.interleave(b));
                add_luma(&mut rgb, 2 * at, gain, [r.0, g.0, b.0]);
                add_luma(&mut rgb, 2 * at + LANES, gain, [r.1, g.1, b.1]);
                if self.chroma == Chroma::Quarter {
                    add_luma(&mut rgb, pitch + 2 * at, gain, [r.0, g.0, b.0]);
                    add_luma(&mut rgb, pitch + 2 * at + LANES, gain, [r.1, g.1, b.1]);
                }
            }
        });
    }

    /// The reverse of [`Self::decode`].
    pub fn encode(self, [cb, cr]: [&mut [f32]; 2], mut rgb: [&mut [f32]; 3]) {
        let pitch = rgb[0].len() / 2;
        let [cb_span, cr_span] = self.chroma_spans.map(|span| span * cb.len() as f32 / rgb[0].len() as f32);
        vectorized!(|simd| for at in (0..cb.len()).step_by(LANES) {
            let [b, r] = match self.chroma {
                Chroma::Full => self.take_luma(simd, &mut rgb, at),
                Chroma::Half => {
                    add_pairs(self.take_luma(simd, &mut rgb, 2 * at), self.take_luma(simd, &mut rgb, 2 * at + LANES))
                }
                Chroma::Quarter => add_pairs(
                    self.take_luma_twice(simd, &mut rgb, 2 * at, pitch),
                    self.take_luma_twice(simd, &mut rgb, 2 * at + LANES, pitch),
                ),
            };
            store(b.mul_add(cb_span, self.neutral), cb, at);
            store(r.mul_add(cr_span, self.neutral), cr, at);
        });
    }

    /// Puts luma in place of red, and returns B − Y and R − Y.
    #[inline(always)]
    fn take_luma<S: Simd>(self, simd: S, rgb: &mut [&mut [f32]; 3], at: usize) -> [Lanes<S>; 2] {
        let (r, g, b) = (load(simd, rgb[0], at), load(simd, rgb[1], at), load(simd, rgb[2], at));
        let luma = r.mul_add(self.shares[0], g.mul_add(self.shares[1], b * self.shares[2]));
        store(luma.mul_add(self.luma_span, self.black), rgb[0], at);
        [b - luma, r - luma]
    }

    /// The same for both rows, summed.
    #[inline(always)]
    fn take_luma_twice<S: Simd>(self, simd: S, rgb: &mut [&mut [f32]; 3], at: usize, pitch: usize) -> [Lanes<S>; 2] {
        let (upper, lower) = (self.take_luma(simd, rgb, at), self.take_luma(simd, rgb, pitch + at));
        [upper[0] + lower[0], upper[1] + lower[1]]
    }
}

#[inline(always)]
fn add_luma<S: Simd>(rgb: &mut [&mut [f32]; 3], at: usize, gain: f32, offsets: [Lanes<S>; 3]) {
    let luma = load(offsets[0].token(), rgb[0], at);
    for (channel, offset) in rgb.iter_mut().zip(offsets) {
        store(luma.mul_add(gain, offset), channel, at);
    }
}

/// Sums of neighbours, over 32 pixels.
#[inline(always)]
fn add_pairs<S: Simd>(left: [Lanes<S>; 2], right: [Lanes<S>; 2]) -> [Lanes<S>; 2] {
    let (b, r) = (left[0].deinterleave(right[0]), left[1].deinterleave(right[1]));
    [b.0 + b.1, r.0 + r.1]
}
