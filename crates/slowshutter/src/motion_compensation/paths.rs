//! The path of each cell of a picture across a segment.

use rayon::prelude::*;

use super::field::Field;
use super::pair::{Pair, Side};
use crate::flow::Cells;
use crate::kernel::lanes::*;
use crate::simd::vectorized;

/// The share of a parabola's bend that is taken, since a part of any bend is noise in the flow.
const BEND: f32 = 0.85;
/// A bend comes to be sure between these consistencies, where both pairs have at least this similarity.
const CONSISTENT: [f32; 2] = [0.15, 0.92];
const ALIKE: f32 = 0.25;

/// One cell's [`Paths`], in the order of its fields.
pub(super) type Path = [f32; 8];

/// The paths of sixteen cells, from the first picture (t = 0) to the second (t = 1), in cells across and down.
#[derive(Clone, Copy)]
pub(super) struct Paths<S: Simd> {
    pub motion: [Lanes<S>; 2],
    /// How much faster than its mean each leaves, and how much slower it arrives.
    early: [Lanes<S>; 2],
    late: [Lanes<S>; 2],
    /// From 0 to 1: how far the path can be believed.
    pub trust: Lanes<S>,
    /// From 0 to 1: whether the other picture shows the same thing.
    pub shared: Lanes<S>,
}

impl<S: Simd> Paths<S> {
    #[inline(always)]
    pub fn load(simd: S, paths: &[Path]) -> Self {
        let floats = paths[..LANES].as_flattened();
        let mut halves = [[splat(simd, 0.0); 4]; 2];
        for (n, half) in halves.iter_mut().enumerate() {
            let at = 4 * LANES * n;
            *half = to_channels([
                load(simd, floats, at),
                load(simd, floats, at + 16),
                load(simd, floats, at + 32),
                load(simd, floats, at + 48),
            ]);
        }
        let [a, b] = halves;
        let (first, second, third, fourth) =
            (a[0].deinterleave(b[0]), a[1].deinterleave(b[1]), a[2].deinterleave(b[2]), a[3].deinterleave(b[3]));
        Self {
            motion: [first.0, second.0],
            early: [third.0, fourth.0],
            late: [first.1, second.1],
            trust: third.1,
            shared: fourth.1,
        }
    }

    #[inline(always)]
    fn store(self, paths: &mut [Path]) {
        let Self { motion, early, late, trust, shared } = self;
        let pairs = [
            motion[0].interleave(late[0]),
            motion[1].interleave(late[1]),
            early[0].interleave(trust),
            early[1].interleave(shared),
        ];
        let halves = [
            to_pixels([pairs[0].0, pairs[1].0, pairs[2].0, pairs[3].0]),
            to_pixels([pairs[0].1, pairs[1].1, pairs[2].1, pairs[3].1]),
        ];
        for (n, lanes) in halves.as_flattened().iter().enumerate() {
            store(*lanes, paths.as_flattened_mut(), n * LANES);
        }
    }

    /// How far each has come at `t` along an axis, on a cubic Hermite curve. Outside 0 to 1 it goes straight on.
    #[inline(always)]
    pub fn travelled(&self, axis: usize, t: f32) -> Lanes<S> {
        let bow = (t * (1.0 - t)).max(0.0);
        self.motion[axis].mul_add(t, self.early[axis].mul_add(bow - bow * t, self.late[axis] * (bow * t)))
    }

    /// How far the motion is from another, on the axis where that is further.
    #[inline(always)]
    pub fn distance(&self, other: [Lanes<S>; 2]) -> Lanes<S> {
        (self.motion[0] - other[0]).abs().max((self.motion[1] - other[1]).abs())
    }

    /// `share` of the way to `other`.
    #[inline(always)]
    pub fn toward(mut self, other: &Self, share: Lanes<S>) -> Self {
        for (own, other) in
            [(&mut self.motion, other.motion), (&mut self.early, other.early), (&mut self.late, other.late)]
        {
            *own = [(other[0] - own[0]).mul_add(share, own[0]), (other[1] - own[1]).mul_add(share, own[1])];
        }
        self
    }
}

/// The pair beyond one of a segment's pictures, as that picture sees it, and its length over the segment's.
pub(crate) type Beyond<'a> = Option<(&'a Side, f32)>;

/// How the paths bend at one picture, and how sure that is. The parabola through three pictures gives the speed at
/// the middle one.
fn bends(near: &Side, beyond: Beyond, pitch: usize) -> Vec<[f32; 4]> {
    let mut bends = vec![[0.0; 4]; pitch * near.check.consistency.height];
    let Some((far, length)) = beyond else { return bends };
    bends.par_chunks_mut(pitch).with_min_len(16).enumerate().for_each(|(y, row)| {
        vectorized!(|simd| for x in (0..pitch).step_by(LANES) {
            let (at, mut bend) = (near.check.consistency.index(x as isize, y as isize), [splat(simd, 0.0); 4]);
            let most = (load(simd, &near.flow[0].values, at).abs() + load(simd, &near.flow[1].values, at).abs()) + 1.0;
            for (axis, bend) in bend[..2].iter_mut().enumerate() {
                let (near, far) = (load(simd, &near.flow[axis].values, at), load(simd, &far.flow[axis].values, at));
                // However wild the motion beyond is, a path strays by no more than a part of its own length.
                *bend = (far.mul_add(length.recip(), near) * (-BEND / (1.0 + length))).max(-most).min(most);
            }
            let cells = Cells::new(simd, &near.residual, x, y);
            let both = cells.of(&near.check.consistency)
                * cells.of(&far.check.consistency)
                * rise(cells.of(&near.check.similarity), 0.0, ALIKE);
            bend[2] = rise(both, CONSISTENT[0], CONSISTENT[1]).min(rise(cells.of(&far.check.similarity), 0.0, ALIKE));
            for (n, cells) in to_pixels(bend).into_iter().enumerate() {
                store(cells, row.as_flattened_mut(), 4 * x + n * LANES);
            }
        });
    });
    bends
}

#[inline(always)]
fn bends_at<S: Simd>(bends: &[[f32; 4]], places: Lanes<S>) -> [Lanes<S>; 4] {
    let (simd, mut found) = (places.token(), [[0.0; 4]; LANES]);
    for (found, place) in found.iter_mut().zip(whole(places)) {
        *found = bends[place as usize];
    }
    let floats = found.as_flattened();
    to_channels([load(simd, floats, 0), load(simd, floats, 16), load(simd, floats, 32), load(simd, floats, 48)])
}

/// Where one end of a path is in doubt, the other's bend serves for both.
#[inline(always)]
fn either<S: Simd>([x, y, sure, _]: [Lanes<S>; 4], other: [Lanes<S>; 4]) -> [Lanes<S>; 2] {
    let rest = other[2] - other[2] * sure;
    [x.mul_add(sure, other[0] * rest), y.mul_add(sure, other[1] * rest)]
}

/// The paths of both pictures' cells, `pitch` to a row. They bend to join those `beyond`.
pub(super) fn paths(fields: &[Field; 2], pair: &Pair, beyond: [Beyond; 2], pitch: usize) -> [Vec<Path>; 2] {
    let (width, height) = (fields[0].trust.width as f32, fields[0].trust.height);
    let bends = &[0, 1].map(|end| bends(&pair.sides[end], beyond[end], pitch));
    [0, 1].map(|end| {
        let (side, mut paths) = (&fields[end], vec![Path::default(); pitch * height]);
        paths.par_chunks_mut(pitch).with_min_len(16).enumerate().for_each(|(y, row)| {
            vectorized!(|simd| for x in (0..pitch).step_by(LANES) {
                let (u, v, columns) =
                    (load(simd, side.flow[0].row(y), x), load(simd, side.flow[1].row(y), x), ramp(simd) + x as f32);
                let (to_x, to_y) =
                    ((columns + u).max(0.0).min(width - 1.0), (v + y as f32).max(0.0).min(height as f32 - 1.0));
                let own = bends_at(&bends[end], columns + (y * pitch) as f32);
                let other =
                    bends_at(&bends[1 - end], to_y.round_ties_even().mul_add(pitch as f32, to_x.round_ties_even()));
                let (here, there) = (either(own, other), either(other, own));
                let (motion, early, late) = if end == 0 { ([u, v], here, there) } else { ([-u, -v], there, here) };
                let (trust, shared) = (load(simd, side.trust.row(y), x), load(simd, side.shared.row(y), x));
                Paths { motion, early, late, trust, shared }.store(&mut row[x..]);
            });
        });
        paths
    })
}
