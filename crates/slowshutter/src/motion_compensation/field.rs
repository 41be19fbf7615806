//! A picture's motion across a segment, mended with what the pictures beyond it show.
//!
//! What the other picture hides, or has out of frame, is mostly in view in the picture on the far side. What neither
//! shows takes the believed motion around it.

use super::movers::Movers;
use super::pair::{Check, Pair, Side};
use super::paths::Beyond;
use crate::flow::{Plane, inpainted, planes};
use crate::kernel::lanes::*;

/// The trusts between which a cell comes to count in how the motion changes, and those between which it comes to keep
/// its own motion.
const SURE: [f32; 2] = [0.4, 0.9];
const BELIEVED: [f32; 2] = [0.02, 0.82];
/// The change of motion is mostly the camera's, so it is taken over wide areas.
const CHANGE_HALVINGS: u32 = 3;
/// Where this share of the cells around are known, no wider area is asked.
const ENOUGH: f32 = 0.5;
/// The far side's motion is taken if its trust is above the cell's own times the first, with the second added.
const BEYOND_HANDICAP: [f32; 2] = [1.5, 0.2];
/// The share of that trust which the cell then has. It is low, so that what hides the cell goes in front.
const HIDDEN_TRUST: f32 = 0.19;
/// The leads of the far side's trust between which a cell comes to be hidden, and how much of the other picture that
/// keeps out.
const HIDDEN: [f32; 2] = [0.1, 0.96];
const MOST_HIDDEN: f32 = 0.97;
/// A cell that only looks different is mostly still there, and a soft mix of the two is the best guess at it.
const LEAST_SHARED: f32 = 0.77;

/// For each cell of one picture.
pub(super) struct Field {
    /// To the other picture, in cells.
    pub flow: [Plane; 2],
    /// From 0 to 1: how far that can be believed.
    pub trust: Plane,
    /// From 0 to 1: whether the other picture shows the same thing.
    pub shared: Plane,
}

/// A flow that has been mended, and how far it is known from the far side or as a mover's.
struct Mended {
    flow: [Plane; 2],
    from_beyond: Plane,
    of_mover: Plane,
}

fn shrunk(planes: [Plane; 3], halvings: u32) -> [Plane; 3] {
    planes.map(|plane| (0..halvings).fold(plane, |plane, _| plane.halved()))
}

fn mend(near: &Side, beyond: Beyond, movers: Option<(&[Plane; 2], &Plane)>) -> Mended {
    let like = &near.residual;
    // How the motion changes from one pair to the next, where both are known.
    let change = &beyond.map(|(far, length)| {
        let weighted = planes!(like, |simd, cells| {
            let weight = rise(near.check.trust(cells).min(far.check.trust(cells)), SURE[0], SURE[1]);
            let ([u, v], [far_u, far_v]) = (cells.of_both(&near.flow), cells.of_both(&far.flow));
            [far_u.mul_add(length.recip(), u) * weight, far_v.mul_add(length.recip(), v) * weight, weight]
        });
        inpainted(&shrunk(weighted, CHANGE_HALVINGS), ENOUGH, [0.0; 2])
    });
    let [u, v, from_beyond, of_mover, known] = planes!(like, |simd, cells| {
        let (mut motion, trust, zero) = (cells.of_both(&near.flow), near.check.trust(cells), splat(simd, 0.0));
        let (mut from_beyond, mut of_mover) = (zero, zero);
        if let (Some((far, length)), Some(change)) = (beyond, change) {
            let is_better = far.check.trust(cells).simd_gt(trust.mul_add(BEYOND_HANDICAP[0], BEYOND_HANDICAP[1]));
            if is_better.any_true() {
                for axis in 0..2 {
                    let carried_on = cells
                        .of(&far.flow[axis])
                        .mul_add(-length.recip(), cells.of_coarser(&change[axis], CHANGE_HALVINGS));
                    motion[axis] = is_better.select(carried_on, motion[axis]);
                }
                from_beyond = is_better.select(far.check.trust(cells), zero);
            }
        }
        if let Some((flow, sureness)) = movers {
            of_mover = cells.of(sureness);
            let is_mover = of_mover.simd_gt(0.0);
            motion = [is_mover.select(cells.of(&flow[0]), motion[0]), is_mover.select(cells.of(&flow[1]), motion[1])];
            from_beyond = is_mover.select(zero, from_beyond);
        }
        [
            motion[0],
            motion[1],
            from_beyond,
            of_mover,
            rise(trust.max(from_beyond).max(of_mover), BELIEVED[0], BELIEVED[1]),
        ]
    });
    let (u, v, known) = (&u, &v, &known);
    let weighted =
        planes!(like, |simd, cells| [cells.of(u) * cells.of(known), cells.of(v) * cells.of(known), cells.of(known)]);
    let around =
        &inpainted(&shrunk(weighted, 1), ENOUGH, near.camera.at(like.width as f32 / 2.0, like.height as f32 / 2.0));
    let flow = planes!(like, |simd, cells| {
        let (motion, known) = ([cells.of(u), cells.of(v)], cells.of(known));
        if known.simd_lt(1.0).any_true() {
            [
                lerp(cells.of_coarser(&around[0], 1), motion[0], known),
                lerp(cells.of_coarser(&around[1], 1), motion[1], known),
            ]
        } else {
            motion
        }
    });
    Mended { flow, from_beyond, of_mover }
}

impl Field {
    /// For both pictures of a pair, whose levels these are, and which have these cells `covered` by overlays.
    pub fn both(pair: &Pair, levels: [&[Plane]; 2], beyond: [Beyond; 2], covered: [Option<&Plane>; 2]) -> [Self; 2] {
        let movers = Movers::find(pair, levels, beyond, covered);
        let mended = [0, 1].map(|end| {
            mend(
                &pair.sides[end],
                beyond[end],
                movers.as_ref().map(|movers| (&movers.flows[end], &movers.sureness[end])),
            )
        });
        let checks = [0, 1]
            .map(|end| Check::new(&levels[end][0], &levels[1 - end][0], &mended[end].flow, &mended[1 - end].flow));
        let mut checks = checks.iter();
        mended.map(|Mended { flow, from_beyond, of_mover }| {
            let (check, from_beyond, of_mover) =
                (checks.next().expect("each has one"), &from_beyond.smoothed(), &of_mover);
            let [trust, shared] = planes!(from_beyond, |simd, cells| {
                let (confirmed, from_beyond, of_mover) =
                    (check.trust(cells), cells.of(from_beyond), cells.of(of_mover));
                let shared =
                    (cells.of(&check.similarity) + cells.of(&check.consistency)).mul_add(0.5, LEAST_SHARED).min(1.0);
                let hidden = rise(from_beyond - confirmed, HIDDEN[0], HIDDEN[1]);
                [
                    confirmed.max(from_beyond * HIDDEN_TRUST).max(of_mover),
                    (shared * hidden.mul_add(-MOST_HIDDEN, 1.0)).max(of_mover),
                ]
            });
            Self { flow, trust, shared }
        })
    }
}
