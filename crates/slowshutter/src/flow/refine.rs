//! Variational refinement: the motion that best keeps brightness and its gradient, and is smooth except at edges.
//!
//! It is solved in overlapping stripes, each small enough to stay in the cache for all its iterations.

use rayon::prelude::*;

use super::Plane;
use super::plane::MARGIN;
use crate::Quality;
use crate::kernel::lanes::*;
use crate::simd::vectorized;

const STRIPE: usize = 48;
/// Rows above and below a stripe that are solved with it, and then dropped.
const OVERLAP: usize = 4;

/// How much it counts to keep brightness, to keep its gradient, and to be smooth.
const BRIGHTNESS: f32 = 8.0;
const GRADIENT: f32 = 10.0;
const SMOOTHNESS: f32 = 35.0;
/// A step in brightness of this much halves the smoothness across it.
const EDGE: f32 = 50.0;
/// A squared gradient below this is noise.
const NOISE: f32 = 6.4;
/// Rounds off the point of each error's `sqrt(error² + EPSILON)`.
const EPSILON: f32 = 0.0016;
const OVERSHOOT: f32 = 1.7;

/// What is known at sixteen pixels. Each constraint is `a·du + b·dv + c = 0`, scaled so that its error is a distance.
#[derive(Clone, Copy)]
struct Data<S: Simd> {
    /// Brightness, then its gradient across and down.
    constraints: [[Lanes<S>; 3]; 3],
    start: [Lanes<S>; 2],
    /// Lower across edges of the picture.
    stiffness: Lanes<S>,
}

/// The linear system there: the motion is `inverse · (pull + Σ link · neighbour's motion)`.
#[derive(Clone, Copy)]
struct System<S: Simd> {
    inverse: [Lanes<S>; 3],
    pull: [Lanes<S>; 2],
}

pub(crate) fn refine(from: &Plane, to: &Plane, found: &[Plane; 2], level: usize, quality: Quality) -> [Plane; 2] {
    let (outer, inner) = match quality {
        Quality::Fast => (1, 3),
        Quality::High if level == 0 => (5, 4),
        // More smoothing at coarse levels would rub out small things before a finer level could take them up.
        Quality::Default | Quality::High => (2, 3),
    };
    let [mut u, mut v] = [(); 2].map(|()| Plane::new(from.width, from.height));
    let stride = from.stride;
    let stripes = u.rows_mut().par_chunks_mut(stride * STRIPE).zip(v.rows_mut().par_chunks_mut(stride * STRIPE));
    stripes.enumerate().for_each(|(stripe, (u, v))| {
        let rows = (stripe * STRIPE).saturating_sub(OVERLAP)..from.height.min((stripe + 1) * STRIPE + OVERLAP);
        let skipped = stripe * STRIPE - rows.start;
        let solved = vectorized!(|simd| solve(simd, from, to, found, rows, outer, inner));
        for (target, solved) in [u, v].into_iter().zip(solved) {
            target.copy_from_slice(&solved[(skipped + 1) * stride + MARGIN..][..target.len()]);
        }
    });
    [u.with_margin_filled(), v.with_margin_filled()]
}

/// The places of the vectors in `height` rows of a stripe's buffer, which has one more row above and below.
#[inline(always)]
fn places(plane: &Plane, height: usize) -> Vec<(usize, usize, usize)> {
    let row = |y: usize| (0..plane.width).step_by(LANES).map(move |x| (x, y, (y + 1) * plane.stride + MARGIN + x));
    (0..height).flat_map(row).collect()
}

#[inline(always)]
fn solve<S: Simd>(
    simd: S,
    from: &Plane,
    to: &Plane,
    found: &[Plane; 2],
    rows: std::ops::Range<usize>,
    outer: usize,
    inner: usize,
) -> [Vec<f32>; 2] {
    let (stride, zero, places) = (from.stride, splat(simd, 0.0), places(from, rows.len()));
    let buffer = from.index(-(MARGIN as isize), rows.start as isize - 1)..from.index(0, rows.end as isize + 1);
    let first = &from.values[buffer.clone()];
    let [mut u, mut v] = found.each_ref().map(|plane| plane.values[buffer.clone()].to_vec());

    let mut second = vec![0.0; buffer.len()];
    for y in 0..rows.len() + 2 {
        let row = (rows.start + y).saturating_sub(1).min(from.height - 1) as f32;
        for x in (0..from.width).step_by(LANES) {
            let at = y * stride + MARGIN + x;
            store(
                to.sample_lanes(ramp(simd) + x as f32 + load(simd, &u, at), load(simd, &v, at) + row),
                &mut second,
                at,
            );
        }
        let (left, right) = (y * stride + MARGIN, y * stride + MARGIN + from.width - 1);
        (second[left - 1], second[right + 1]) = (second[left], second[right]);
    }

    let mut data = Vec::with_capacity(places.len());
    for &(x, y, at) in &places {
        let (mut mean, mut change) = ([zero; 9], [zero; 9]);
        for n in 0..9 {
            let at = at + n % 3 + n / 3 * stride - stride - 1;
            let (a, b) = (load(simd, first, at), load(simd, &second, at));
            (mean[n], change[n]) = ((a + b) * 0.5, b - a);
        }
        let (dx, dy) = ((mean[5] - mean[3]) * 0.5, (mean[7] - mean[1]) * 0.5);
        let (dxx, dyy) = (mean[4].mul_add(-2.0, mean[3] + mean[5]), mean[4].mul_add(-2.0, mean[1] + mean[7]));
        let dxy = (mean[0] + mean[8] - mean[2] - mean[6]) * 0.25;
        let start = [load(simd, &u, at), load(simd, &v, at)];
        let (to_x, to_y) = (ramp(simd) + x as f32 + start[0], start[1] + (rows.start + y) as f32);
        let inside = is_inside(to_x, to_y, (from.width, from.height));
        let mut constraints =
            [[dx, dy, change[4]], [dxx, dxy, (change[5] - change[3]) * 0.5], [dxy, dyy, (change[7] - change[1]) * 0.5]];
        for [a, b, c] in &mut constraints {
            let scale = inside.select(a.mul_add(*a, b.mul_add(*b, NOISE)).sqrt().approximate_recip(), zero);
            (*a, *b, *c) = (*a * scale, *b * scale, *c * scale);
        }
        let (own_dx, own_dy) = (
            load(simd, first, at + 1) - load(simd, first, at - 1),
            load(simd, first, at + stride) - load(simd, first, at - stride),
        );
        let stiffness =
            (own_dx.abs() + own_dy.abs()).mul_add(1.0 / (EDGE * SMOOTHNESS), 1.0 / SMOOTHNESS).approximate_recip();
        data.push(Data { constraints, start, stiffness });
    }

    // How strongly each pixel is linked to the one on its right, and to the one below. Nothing links past the edges.
    let [mut right, mut below] = [(); 2].map(|()| vec![0.0; buffer.len()]);
    let mut systems = vec![System { inverse: [zero; 3], pull: [zero; 2] }; places.len()];
    for _ in 0..outer {
        for (&(x, y, at), data) in places.iter().zip(&data) {
            let (mut roughness, columns) = (splat(simd, EPSILON), ramp(simd) + x as f32);
            for plane in [&u, &v] {
                let own = load(simd, plane, at);
                let (across, down) = (load(simd, plane, at + 1) - own, load(simd, plane, at + stride) - own);
                roughness = across.mul_add(across, down.mul_add(down, roughness));
            }
            let link = data.stiffness * roughness.sqrt().approximate_recip();
            store(columns.simd_lt(from.width as f32 - 1.0).select(link, zero), &mut right, at);
            store(if y + 1 < rows.len() { link } else { zero }, &mut below, at);
        }
        for ((&(_, _, at), data), system) in places.iter().zip(&data).zip(&mut systems) {
            let (du, dv) = (load(simd, &u, at) - data.start[0], load(simd, &v, at) - data.start[1]);
            let mut errors = [zero; 3];
            for (error, [a, b, c]) in errors.iter_mut().zip(data.constraints) {
                *error = a.mul_add(du, b.mul_add(dv, c));
            }
            let of_brightness = errors[0].mul_add(errors[0], EPSILON).sqrt().approximate_recip() * BRIGHTNESS;
            let of_gradient =
                errors[1].mul_add(errors[1], errors[2].mul_add(errors[2], EPSILON)).sqrt().approximate_recip()
                    * GRADIENT;
            // A trace of pull toward the start keeps a lone or featureless pixel where it is.
            let (mut uu, mut uv, mut vv, mut pull) = (splat(simd, 0.01), zero, splat(simd, 0.01), [zero; 2]);
            for ([a, b, c], weight) in data.constraints.into_iter().zip([of_brightness, of_gradient, of_gradient]) {
                let (wa, wb) = (a * weight, b * weight);
                (uu, uv, vv) = (wa.mul_add(a, uu), wa.mul_add(b, uv), wb.mul_add(b, vv));
                pull = [pull[0] - wa * c, pull[1] - wb * c];
            }
            let [u0, v0] = data.start;
            let pull = [uu.mul_add(u0, uv.mul_add(v0, pull[0])), uv.mul_add(u0, vv.mul_add(v0, pull[1]))];
            let links = load(simd, &right, at)
                + load(simd, &right, at - 1)
                + load(simd, &below, at)
                + load(simd, &below, at - stride);
            let (uu, vv) = (uu + links, vv + links);
            let scale = (uu * vv - uv * uv).max(1e-6).recip();
            *system = System { inverse: [vv * scale, -uv * scale, uu * scale], pull };
        }
        // Red-black over-relaxation: each sweep moves every other pixel, from neighbours that stand still.
        for sweep in 0..2 * inner {
            let mut pending = (0, zero, zero);
            for (&(_, y, at), system) in places.iter().zip(&systems) {
                let links = [
                    load(simd, &right, at - 1),
                    load(simd, &right, at),
                    load(simd, &below, at - stride),
                    load(simd, &below, at),
                ];
                let mut pull = system.pull;
                for (link, other) in links.into_iter().zip([at - 1, at + 1, at - stride, at + stride]) {
                    pull = [link.mul_add(load(simd, &u, other), pull[0]), link.mul_add(load(simd, &v, other), pull[1])];
                }
                let ([uu, uv, vv], own) = (system.inverse, [load(simd, &u, at), load(simd, &v, at)]);
                let moves = ((ramp(simd) + (y + sweep) as f32) * 0.5).fract() * (2.0 * OVERSHOOT);
                // The store waits a turn, since the next load straddles it.
                store(pending.1, &mut u, pending.0);
                store(pending.2, &mut v, pending.0);
                let solved = [uu.mul_add(pull[0], uv * pull[1]), uv.mul_add(pull[0], vv * pull[1])];
                pending =
                    (at, (solved[0] - own[0]).mul_add(moves, own[0]), (solved[1] - own[1]).mul_add(moves, own[1]));
            }
            store(pending.1, &mut u, pending.0);
            store(pending.2, &mut v, pending.0);
        }
    }
    [u, v]
}
