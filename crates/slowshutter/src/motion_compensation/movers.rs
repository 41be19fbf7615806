//! Small, thin and fast things, which coarse-to-fine search loses among the ground's detail.
//!
//! What the camera's motion explains in neither neighbour of a picture is cut out of it. The cut-outs of two pictures are
//! matched with nothing behind them.

use super::pair::{OUT_OF_FRAME, Pair, Side};
use super::paths::Beyond;
use crate::flow::{self, Plane, planes};
use crate::kernel::lanes::*;

/// They are looked for on the first level with at most so many cells, and followed down to the second finest.
const MOST_SEARCHED_CELLS: usize = 16_000;
/// The residuals, in codes, between which a cell comes to be cut out.
const UNEXPLAINED: [f32; 2] = [8.0, 24.0];
/// The shares of the cells around that are cut out too, between which it comes to be more than noise.
const NOT_ALONE: [f32; 2] = [0.1, 0.3];
/// The trusts between which its flow comes to be lost.
const LOST: [f32; 2] = [0.3, 0.1];
/// A cut-out is drawn at the first, plus the second times its brightness, so that even a black one has an outline.
const DRAWN: [f32; 2] = [100.0, 0.6];
/// A match costs its error, as a share of the cell's residual; so much if it does not lead back, and so much if it lands
/// on no cut-out. The dense flow costs its own error, and so much if that does not lead back.
const MISS_COST: f32 = 0.5;
const GROUND_COST: f32 = 0.3;
const DENSE_MISS_COST: f32 = 0.7;
/// It fails to lead back if it misses by a cell, and this share of its length.
const MISS_SHARE: f32 = 0.3;
/// By how much it may cost more than the dense flow and still be taken, since it puts the thing in front.
const HEAD_START: f32 = 0.1;
/// The costs between which it comes to be sure, for a cell of at least this matte.
const SURE: [f32; 2] = [1.0, 0.5];
const LEAST_MATTE: f32 = 0.2;

pub(super) struct Movers {
    /// For each picture, to the other.
    pub flows: [[Plane; 2]; 2],
    /// From 0 to 1, for the cells that are better off with that.
    pub sureness: [Plane; 2],
}

/// One picture's movers.
struct CutOut {
    /// From 0 to 1.
    matte: Plane,
    /// Their brightness on black, at each level up to the one that is searched.
    levels: Vec<Plane>,
    /// On that level: the part of the matte that the dense flow has lost.
    lost: Plane,
}

impl CutOut {
    /// Cells that are `covered` by an overlay are left out.
    fn new(picture: &Plane, near: &Side, beyond: Beyond, covered: Option<&Plane>, searched: usize) -> Self {
        let covered = &covered.map(Plane::smoothed);
        let [rough] = &planes!(picture, |simd, cells| {
            let own = cells.of(&near.residual);
            let residual = if let Some((far, _)) = beyond { own.min(cells.of(&far.residual)) } else { own };
            let matte =
                own.simd_lt(OUT_OF_FRAME).select(rise(residual, UNEXPLAINED[0], UNEXPLAINED[1]), splat(simd, 0.0));
            [if let Some(covered) = covered {
                cells.of(covered).simd_gt(0.0).select(splat(simd, 0.0), matte)
            } else {
                matte
            }]
        });
        let [matte, drawn, lost] = planes!(picture, |simd, cells| {
            let matte = cells.of(rough) * rise(cells.around(rough), NOT_ALONE[0], NOT_ALONE[1]);
            [
                matte,
                matte * cells.of(picture).mul_add(DRAWN[1], DRAWN[0]),
                cells.of(rough) * rise(near.check.trust(cells), LOST[0], LOST[1]),
            ]
        });
        let levels = std::iter::successors(Some(drawn), |plane| Some(plane.halved())).take(searched + 1).collect();
        Self { matte, levels, lost: (0..searched).fold(lost, |plane, _| plane.halved()) }
    }

    /// To the `other`, unless nothing is lost.
    fn flow(&self, other: &Self, near: &Side, quality: crate::Quality) -> Option<[Plane; 2]> {
        let searched = self.levels.len() - 1;
        let mut flow =
            flow::search_widely(&self.levels[searched], &other.levels[searched], &self.lost, &near.camera, searched)?;
        for level in (0..=searched).rev() {
            if level < searched {
                let [u, v] = &flow;
                flow = planes!(&self.levels[level], |simd, cells| [
                    cells.of_coarser(u, 1) * 2.0,
                    cells.of_coarser(v, 1) * 2.0
                ]);
            }
            if level > 0 || searched == 0 {
                flow = flow::refine(&self.levels[level], &other.levels[level], &flow, level, quality);
            }
        }
        Some(flow)
    }
}

impl Movers {
    /// For a pair whose pictures have these levels, and these cells `covered` by overlays.
    pub fn find(pair: &Pair, levels: [&[Plane]; 2], beyond: [Beyond; 2], covered: [Option<&Plane>; 2]) -> Option<Self> {
        let searched = levels[0].iter().position(|plane| plane.width * plane.height <= MOST_SEARCHED_CELLS)?;
        let cut_out = |end: usize| CutOut::new(&levels[end][0], &pair.sides[end], beyond[end], covered[end], searched);
        let cut_outs: [_; 2] = rayon::join(|| cut_out(0), || cut_out(1)).into();
        let flow = |end: usize| cut_outs[end].flow(&cut_outs[1 - end], &pair.sides[end], pair.quality);
        let (there, back) = rayon::join(|| flow(0), || flow(1));
        let flows = [there?, back?];
        let sureness = [[0, 1], [1, 0]].map(|ends| {
            sureness(
                &pair.sides[ends[0]],
                ends.map(|end| &levels[end][0]),
                ends.map(|end| &cut_outs[end].matte),
                ends.map(|end| &flows[end]),
            )
        });
        Some(Self { flows, sureness })
    }
}

/// Each of the pairs has a picture's own first, and then the other's.
fn sureness(
    near: &Side,
    [own, other]: [&Plane; 2],
    [matte, other_matte]: [&Plane; 2],
    [flow, back]: [&[Plane; 2]; 2],
) -> Plane {
    let sums = planes!(own, |simd, cells| {
        let (weight, motion, dense, zero) =
            (cells.of(matte), cells.of_both(flow), cells.of_both(&near.flow), splat(simd, 0.0));
        if weight.simd_gt(0.0).any_true() {
            let (seen, contrast) = (cells.of(own), cells.of(&near.residual).max(1.0));
            let error = ((cells.moved(other, motion) - seen).abs() / contrast).min(1.0);
            let dense_error = ((cells.moved(other, dense) - seen).abs() / contrast).min(1.0);
            let returned = [-cells.moved(&back[0], motion), -cells.moved(&back[1], motion)];
            let miss = (apart(motion, returned) / apart(motion, [zero; 2]).mul_add(MISS_SHARE, 1.0)).min(1.0);
            let cost = error + miss * MISS_COST + (-cells.moved(other_matte, motion) + 1.0) * GROUND_COST;
            let dense_cost = dense_error + (-cells.of(&near.check.consistency) + 1.0) * DENSE_MISS_COST;
            [cost * weight, dense_cost * weight, weight]
        } else {
            [zero; 3]
        }
    });
    let [cost, dense_cost, weight] = &sums.map(|plane| plane.halved().smoothed());
    let [sureness] = planes!(own, |simd, cells| {
        let (is_cut_out, zero) = (cells.of(matte).simd_gt(LEAST_MATTE), splat(simd, 0.0));
        if is_cut_out.any_true() {
            // With next to no weight around, a match costs 1.
            let weight = cells.of_coarser(weight, 1) + 0.01;
            let (cost, dense_cost) =
                ((cells.of_coarser(cost, 1) + 0.01) / weight, cells.of_coarser(dense_cost, 1) / weight);
            [(is_cut_out & cost.simd_lt(dense_cost + HEAD_START)).select(rise(cost, SURE[0], SURE[1]), zero)]
        } else {
            [zero]
        }
    });
    sureness
}
