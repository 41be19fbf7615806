use std::ops::{Add, Mul, Neg, Sub};

/// The weights of four pixels in a line, for a place that is `fraction` of the way from the second to the third.
///
/// They are Catmull-Rom's where `crispness` is 1, and linear ones where it is 0. `T` is a float or a vector of them.
#[inline(always)]
pub(crate) fn cubic<T>(fraction: T, crispness: T) -> [T; 4]
where
    T: Copy + Neg<Output = T> + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
    T: Add<f32, Output = T> + Mul<f32, Output = T>,
{
    let rest = -fraction + 1.0;
    let bend = fraction * rest * crispness * -0.5;
    let (before, after) = (bend * rest, bend * fraction);
    [before, rest - before - before + after, fraction - after - after + before, after]
}
