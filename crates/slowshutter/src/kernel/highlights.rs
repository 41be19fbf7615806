//! The gain that [`Highlights`] gives to light near white, and its inverse.

use super::lanes::*;
use crate::Highlights;
use crate::simd::vectorized;

/// Halvings that find a value to a float's last bits.
const BISECTIONS: usize = 22;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Boost {
    stops: f32,
    /// Where the gain starts, and where it is whole.
    knee: f32,
    white: f32,
}

impl Boost {
    /// `None` where it would do nothing.
    pub fn new(highlights: Highlights, white: f32) -> Option<Self> {
        (highlights.stops() > 0.0).then_some(Self { stops: highlights.stops(), knee: Highlights::KNEE * white, white })
    }

    #[inline(always)]
    fn of<S: Simd>(self, light: Lanes<S>) -> Lanes<S> {
        let x = rise(light, self.knee, self.white);
        light.simd_gt(self.knee).select(light * exp2::<S, true>(x * x * x.mul_add(-2.0, 3.0) * self.stops), light)
    }

    #[inline(always)]
    fn inverse<S: Simd>(self, boosted: Lanes<S>) -> Lanes<S> {
        let top = self.of(splat(boosted.token(), self.white));
        let (mut light, is_between) =
            (boosted * (self.white / top.to_array()[0]), boosted.simd_gt(self.knee) & boosted.simd_lt(top));
        if is_between.any_true() {
            let (mut low, mut step) = (splat(boosted.token(), self.knee), self.white - self.knee);
            for _ in 0..BISECTIONS {
                step *= 0.5;
                low = self.of(low + step).simd_le(boosted).select(low + step, low);
            }
            light = is_between.select(low, light);
        }
        boosted.simd_gt(self.knee).select(light, boosted)
    }

    pub fn apply(self, values: &mut [f32]) {
        vectorized!(|simd| update!(simd, light in values => self.of(light)));
    }

    pub fn undo(self, values: &mut [f32]) {
        vectorized!(|simd| update!(simd, boosted in values => self.inverse(boosted)));
    }
}
