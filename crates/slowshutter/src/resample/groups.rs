use fearless_simd::{i32x16, mask32x16};

use crate::kernel::lanes::*;

/// Sorts lanes into groups that have the same `N` whole coordinates.
///
/// Neighbouring pixels mostly move alike, so a few plain loads or stores do the work of a gather or a scatter.
pub(crate) struct Groups<S: Simd, const N: usize> {
    keys: [i32x16<S>; N],
    left: u64,
}

impl<S: Simd, const N: usize> Groups<S, N> {
    /// `wanted` has a bit for each lane.
    #[inline(always)]
    pub fn new(coordinates: [Lanes<S>; N], wanted: u64) -> Self {
        let mut keys = [i32x16::splat(coordinates[0].token(), 0); N];
        for (key, coordinate) in keys.iter_mut().zip(coordinates) {
            *key = coordinate.to_int();
        }
        Self { keys, left: wanted }
    }

    /// The next group's lanes and coordinates.
    #[inline(always)]
    pub fn take(&mut self) -> Option<(mask32x16<S>, [isize; N])> {
        if self.left == 0 {
            return None;
        }
        let (lane, mut same, mut coordinates) = (self.left.trailing_zeros() as usize % LANES, self.left, [0; N]);
        for (keys, coordinate) in self.keys.iter().zip(&mut coordinates) {
            let key = keys.as_array()[lane];
            same &= keys.simd_eq(key).to_bitmask();
            *coordinate = key as isize;
        }
        self.left &= !same;
        Some((mask32x16::from_bitmask(self.keys[0].token(), same), coordinates))
    }
}

/// The number of each lane whose bit is set, for the few that need work of their own.
#[inline(always)]
pub(crate) fn set_lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
