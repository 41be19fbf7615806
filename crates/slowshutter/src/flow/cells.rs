//! Kernels that make planes from others of the same size, sixteen cells at a time.

use rayon::prelude::*;

use super::Plane;
use crate::kernel::lanes::*;

/// Rows in one thread's job.
const BAND: usize = 32;

/// Sixteen cells in a row.
#[derive(Clone, Copy)]
pub(crate) struct Cells<S: Simd> {
    pub x: Lanes<S>,
    pub y: Lanes<S>,
    /// The first one's column and row, and its place among a plane's values.
    first: (usize, usize),
    at: usize,
}

impl<S: Simd> Cells<S> {
    #[inline(always)]
    pub fn new(simd: S, like: &Plane, x: usize, y: usize) -> Self {
        Self {
            x: ramp(simd) + x as f32,
            y: splat(simd, y as f32),
            first: (x, y),
            at: like.index(x as isize, y as isize),
        }
    }

    #[inline(always)]
    pub fn of(self, plane: &Plane) -> Lanes<S> {
        load(self.x.token(), &plane.values, self.at)
    }

    #[inline(always)]
    pub fn of_both(self, planes: &[Plane; 2]) -> [Lanes<S>; 2] {
        [self.of(&planes[0]), self.of(&planes[1])]
    }

    /// The values of the cells that lie so far right and down, within the margin.
    #[inline(always)]
    pub fn beside(self, plane: &Plane, right: isize, down: isize) -> Lanes<S> {
        load(self.x.token(), &plane.values, self.at.wrapping_add_signed(down * plane.stride as isize + right))
    }

    /// The mean of each one's 3x3 neighbourhood.
    #[inline(always)]
    pub fn around(self, plane: &Plane) -> Lanes<S> {
        let mut sum = splat(self.x.token(), 0.0);
        for n in 0..9 {
            sum += self.beside(plane, n % 3 - 1, n / 3 - 1);
        }
        sum * (1.0 / 9.0)
    }

    /// The values where a motion takes them.
    #[inline(always)]
    pub fn moved(self, plane: &Plane, [u, v]: [Lanes<S>; 2]) -> Lanes<S> {
        plane.sample_lanes(self.x + u, self.y + v)
    }

    /// The values of a plane that has been halved so many times, at least once.
    #[inline(always)]
    pub fn of_coarser(self, plane: &Plane, halvings: u32) -> Lanes<S> {
        // They lie in one row, within sixteen of its values, so no gather is needed.
        let (simd, scale) = (self.x.token(), 1.0 / (1 << halvings) as f32);
        let y = ((self.first.1 as f32 + 0.5) * scale - 0.5).max(0.0);
        let x = self.x.mul_add(scale, 0.5 * scale - 0.5);
        let left = (self.first.0 >> halvings) as isize - 1;
        let at = plane.index(left, y as isize);
        let row =
            lerp(load(simd, &plane.values, at), load(simd, &plane.values, at + plane.stride), splat(simd, y.fract()));
        let (whole, columns) = (x.floor(), x.floor() - left as f32);
        lerp(pick(row, columns), pick(row, columns + 1.0), x - whole)
    }

    /// Whether a motion keeps them on a plane.
    #[inline(always)]
    pub fn stay_on(self, plane: &Plane, [u, v]: [Lanes<S>; 2]) -> fearless_simd::mask32x16<S> {
        is_inside(self.x + u, self.y + v, (plane.width, plane.height))
    }
}

/// Planes of the size of `like`. `fill` gets the number of a band's first row, and each plane's rows from there.
pub(crate) fn fill_planes<const N: usize>(like: &Plane, fill: impl Fn(usize, [&mut [f32]; N]) + Sync) -> [Plane; N] {
    let mut planes = std::array::from_fn(|_| Plane::new(like.width, like.height));
    let mut chunks = planes.each_mut().map(|plane: &mut Plane| plane.rows_mut().chunks_mut(BAND * like.stride));
    let bands: Vec<_> =
        (0..like.height.div_ceil(BAND)).map(|_| chunks.each_mut().map(|own| own.next().unwrap_or_default())).collect();
    bands
        .into_par_iter()
        .with_min_len(20_000 / (BAND * like.stride))
        .enumerate()
        .for_each(|(band, rows)| fill(band * BAND, rows));
    planes.map(Plane::with_margin_filled)
}

/// Planes of the size of `$like`, whose values for some [`Cells`] are the array that `$body` gives.
macro_rules! planes {
    ($like:expr, |$simd:ident, $cells:ident| $body:expr) => {{
        let like: &$crate::flow::Plane = $like;
        $crate::flow::fill_planes(like, |top, mut rows| {
            $crate::simd::vectorized!(|$simd| for y in 0..rows[0].len() / like.stride {
                for x in (0..like.width).step_by(LANES) {
                    let $cells = $crate::flow::Cells::new($simd, like, x, top + y);
                    let results: [Lanes<_>; _] = $body;
                    $crate::flow::store_all(results, &mut rows, y * like.stride + x);
                }
            })
        })
    }};
}

pub(crate) use planes;

#[inline(always)]
pub(crate) fn store_all<S: Simd, const N: usize>(results: [Lanes<S>; N], rows: &mut [&mut [f32]; N], at: usize) {
    for n in 0..N {
        store(results[n], rows[n], at);
    }
}

/// The mean of a field around each cell, by its weights. Where there is little weight, the mean is over a wider area.
///
/// `weighted` are its two parts times the weights, and the weights. A weight of `enough` needs nothing wider.
pub(crate) fn inpainted(weighted: &[Plane; 3], enough: f32, otherwise: [f32; 2]) -> [Plane; 2] {
    let [u, v, weights] = weighted;
    let wider = &(weights.width.max(weights.height) > 2)
        .then(|| inpainted(&weighted.each_ref().map(Plane::halved), enough, otherwise));
    planes!(weights, |simd, cells| {
        let (weight, lacking) = (cells.of(weights), (-cells.of(weights) + enough).max(1e-9));
        let around = match wider {
            Some([u, v]) if lacking.simd_gt(1e-9).any_true() => [cells.of_coarser(u, 1), cells.of_coarser(v, 1)],
            _ => [splat(simd, otherwise[0]), splat(simd, otherwise[1])],
        };
        let (lacking, own) = (if wider.is_some() { lacking } else { splat(simd, 1e-4) }, [cells.of(u), cells.of(v)]);
        [
            around[0].mul_add(lacking, own[0]) / (weight + lacking),
            around[1].mul_add(lacking, own[1]) / (weight + lacking),
        ]
    })
}
