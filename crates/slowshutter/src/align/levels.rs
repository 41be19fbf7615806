use rayon::prelude::*;

use super::View;
use crate::Frame;
use crate::flow::{Brightness, Plane};

/// A frame's brightness in cells of `scale` pixels, and at each half of that size.
pub(super) struct Levels {
    pub scale: usize,
    pub planes: Vec<Plane>,
}

impl Levels {
    pub fn new(frame: &Frame) -> Self {
        let scale =
            [1, 2].into_iter().find(|scale| frame.width() * frame.height() <= 800_000 * scale * scale).unwrap_or(4);
        let finest = Brightness::new(frame.format()).shrink(frame, scale).0;
        let halve = |level: &Plane| (level.width.min(level.height) >= 64).then(|| level.halved());
        Self { scale, planes: std::iter::successors(Some(finest), halve).collect() }
    }

    pub fn size(&self) -> (usize, usize) {
        (self.planes[0].width, self.planes[0].height)
    }

    /// A view in cells, as one in pixels.
    pub fn in_pixels(&self, view: View) -> View {
        view.rescaled(self.scale as f64, [(self.scale - 1) as f64 / 2.0; 2])
    }
}

/// The shift, in cells of the finest level, at which the coarsest ones correlate best. For jumps of up to a third.
pub(super) fn coarse_shift(first: &Levels, other: &Levels) -> [f64; 2] {
    let level = first.planes.len() - 1;
    let (a, b) = (&first.planes[level], &other.planes[level]);
    let (width, height) = (a.width as isize, a.height as isize);
    let reach = width.min(height) / 3;
    let shifts = (-reach..=reach).into_par_iter().flat_map_iter(|y| (-reach..=reach).map(move |x| (x, y)));
    let correlation = |(dx, dy): (isize, isize)| {
        let mut sums = [0.0; 3];
        for y in (-dy).max(0)..height - dy.max(0) {
            for x in (-dx).max(0)..width - dx.max(0) {
                for step in [1, a.stride] {
                    let slope = |plane: &Plane, at: usize| plane.values[at + step] - plane.values[at];
                    let (a, b) = (slope(a, a.index(x, y)), slope(b, b.index(x + dx, y + dy)));
                    sums = [sums[0] + a * b, sums[1] + a * a, sums[2] + b * b];
                }
            }
        }
        sums[0] / (sums[1] * sums[2] + 1.0).sqrt()
    };
    let best = shifts.map(|shift| (correlation(shift), shift)).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or([0.0; 2], |(_, (x, y))| [(x << level) as f64, (y << level) as f64])
}
