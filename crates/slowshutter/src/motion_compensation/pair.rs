//! The flow between two pictures, each way, and how far it can be believed.

use std::sync::Arc;

use super::flash;
use super::overlay::Overlay;
use super::paths::Beyond;
use crate::Quality;
use crate::flow::{self, Camera, Plane, Pyramid, planes};
use crate::kernel::lanes::*;

/// The difference in brightness at which similarity is a half.
const HALF_ALIKE: f32 = 6.0;
/// A slope of this many codes across two cells doubles that.
const STEEP: f32 = 50.0;
/// The squared miss, in cells, at which consistency is a half: so much, and this share of the squared motion.
const HALF_CONSISTENT: [f32; 2] = [7.7, 0.013];
/// The share of its trust that a cell keeps where the other picture's flow does not lead back.
const UNCONFIRMED: f32 = 0.27;
/// The camera's motion replaces a cell's if its error, times the first and with the second added, is the smaller.
const CAMERA_HANDICAP: [f32; 2] = [1.5, 5.0];
/// In that choice, the codes of error that no consistency counts as. The cell then has at least this consistency.
const INCONSISTENT_ERROR: f32 = 3.0;
const CAMERA_CONSISTENCY: f32 = 0.8;
/// The residual of a cell that the camera's motion takes out of the frame.
pub(super) const OUT_OF_FRAME: f32 = 255.0;
/// In a fade, a neighbouring pair has more than this share of the change.
const FADE: f32 = 0.4;
/// So many cells may seem to move where nothing does.
const STRAY_CELLS: usize = 3;

/// The motion between two neighbouring pictures, as each of them sees it.
pub(crate) struct Pair {
    pub sides: [Side; 2],
    /// Pixels across a cell.
    pub scale: usize,
    pub quality: Quality,
    /// Across a flash: which picture is the darker, and its levels made as bright as the other's.
    levelled: Option<(usize, Vec<Plane>)>,
}

/// For each cell of one picture.
pub(crate) struct Side {
    /// To the other picture, in cells.
    pub flow: [Plane; 2],
    pub check: Check,
    pub camera: Camera,
    /// The difference in brightness from the other picture along the camera's motion alone.
    pub residual: Plane,
    pub overlay: Option<Arc<Overlay>>,
    /// By how many codes the other picture is brighter on the whole.
    pub brightening: f32,
}

/// How well a flow joins two pictures.
pub(crate) struct Check {
    /// From 0 to 1: how alike the other picture looks there.
    pub similarity: Plane,
    /// From 0 to 1: whether the other picture's flow leads back. Where it does not, the cell is hidden there.
    pub consistency: Plane,
}

fn levels_of<'a>(pictures: [&'a Pyramid; 2], levelled: Option<&'a (usize, Vec<Plane>)>) -> [&'a [Plane]; 2] {
    [0, 1].map(|end| {
        &levelled.filter(|(darker, _)| *darker == end).map_or(&pictures[end].levels, |(_, levels)| levels)[..]
    })
}

impl Pair {
    /// `others` are the pictures before and after.
    pub fn new(a: &Pyramid, b: &Pyramid, others: [Option<&Pyramid>; 2]) -> Self {
        let (others, scale, quality) = (&Vec::from_iter(others.into_iter().flatten()), a.scale, a.quality);
        let (pictures, levelled) = ([a, b], flash::levelled([a, b]));
        let [a, b] = levels_of(pictures, levelled.as_ref());
        let (mut there, mut back) = rayon::join(|| flow::between(a, b, quality), || flow::between(b, a, quality));
        if let (Some(a), Some(b), None) = (&pictures[0].pixels, &pictures[1].pixels, &levelled) {
            (there, back) =
                rayon::join(|| flow::polished(there, a, b, quality), || flow::polished(back, b, a, quality));
        }
        let (overlay, a, b) = (Overlay::find(pictures, others, [&there, &back]).map(Arc::new), &a[0], &b[0]);
        if let Some(overlay) = &overlay {
            rayon::join(|| overlay.free(&mut there, a, b, 1.0), || overlay.free(&mut back, b, a, -1.0));
        }
        let side = |own, other, flow, back| Side::new(own, other, flow, back, scale, overlay.clone());
        let sides = rayon::join(|| side(a, b, &there, &back), || side(b, a, &back, &there));
        let mut sides: [Side; 2] = sides.into();
        (sides[0].brightening, sides[1].brightening) = (flash::brightening(pictures), -flash::brightening(pictures));
        Self { sides, scale, quality, levelled }
    }

    /// Whether the whole picture's brightness changes suddenly. In a fade, the change goes on `beyond` it.
    pub fn is_flash(&self, beyond: [Beyond; 2]) -> bool {
        let goes_on =
            |(near, far): (&Side, Beyond)| far.is_some_and(|(far, _)| -far.brightening / near.brightening > FADE);
        self.levelled.is_some() && !self.sides.iter().zip(beyond).any(goes_on)
    }

    /// The levels of its pictures, as they are compared.
    pub fn levels<'a>(&'a self, pictures: [&'a Pyramid; 2]) -> [&'a [Plane]; 2] {
        levels_of(pictures, self.levelled.as_ref())
    }

    pub fn bytes(&self) -> usize {
        (10 + 2 * usize::from(self.levelled.is_some())) * self.sides[0].residual.bytes()
            + self.sides[0].overlay.as_ref().map_or(0, |own| own.bytes())
    }

    /// How far the first picture's cells move, on average over those whose motion can be believed.
    pub fn distance(&self) -> f32 {
        let Side { flow: [u, v], check: Check { similarity, consistency }, .. } = &self.sides[0];
        let cells = (0..u.height as isize).flat_map(|y| u.index(0, y)..u.index(u.width as isize, y));
        let (sum, total) = cells.fold((0.0, f32::MIN_POSITIVE), |(sum, total), at| {
            let weight = similarity.values[at] * consistency.values[at];
            (sum + weight * (u.values[at].powi(2) + v.values[at].powi(2)).sqrt(), total + weight)
        });
        sum / total
    }

    /// Whether anything is seen to move by a pixel or more.
    pub fn has_motion(&self) -> bool {
        let Side { flow: [u, v], check: Check { similarity, consistency }, .. } = &self.sides[0];
        let moves = |at: &usize| {
            u.values[*at].abs().max(v.values[*at].abs()) * self.scale as f32 >= 1.0
                && similarity.values[*at] + consistency.values[*at] > 1.0
        };
        (0..u.height as isize)
            .flat_map(|y| u.index(0, y)..u.index(u.width as isize, y))
            .filter(moves)
            .nth(STRAY_CELLS)
            .is_some()
    }
}

/// For each cell, its difference from the other picture along a flow, and [`Check::consistency`].
fn compare(own: &Plane, other: &Plane, flow: &[Plane; 2], back: &[Plane; 2]) -> [Plane; 2] {
    let [error, consistency] = planes!(own, |simd, cells| {
        let motion @ [u, v] = cells.of_both(flow);
        let (miss_x, miss_y) = (u + cells.moved(&back[0], motion), v + cells.moved(&back[1], motion));
        let allowed = u.mul_add(u, v * v).mul_add(HALF_CONSISTENT[1], HALF_CONSISTENT[0]);
        // What leaves the frame cannot be checked, so it gives way to what can.
        let inside = cells.stay_on(own, motion);
        [
            inside.select(
                (cells.moved(other, motion) - cells.of(own)).abs() * leniency(cells, own),
                splat(simd, 2.0 * HALF_ALIKE),
            ),
            inside.select(allowed / miss_x.mul_add(miss_x, miss_y.mul_add(miss_y, allowed)), splat(simd, 0.5)),
        ]
    });
    [error.smoothed(), consistency]
}

/// Fine detail differs from frame to frame even along the right motion, so a difference there counts for less.
#[inline(always)]
fn leniency<S: Simd>(cells: flow::Cells<S>, own: &Plane) -> Lanes<S> {
    let slope = (cells.beside(own, 1, 0) - cells.beside(own, -1, 0)).abs()
        + (cells.beside(own, 0, 1) - cells.beside(own, 0, -1)).abs();
    slope.mul_add(STEEP.recip(), 1.0).recip()
}

#[inline(always)]
fn similarity<S: Simd>(error: Lanes<S>) -> Lanes<S> {
    (error * error).mul_add(HALF_ALIKE.powi(-2), 1.0).recip()
}

impl Check {
    pub fn new(own: &Plane, other: &Plane, flow: &[Plane; 2], back: &[Plane; 2]) -> Self {
        let [error, consistency] = compare(own, other, flow, back);
        let error = &error;
        let [similarity] = planes!(own, |simd, cells| [similarity(cells.of(error))]);
        Self { similarity, consistency }
    }

    /// From 0 to 1: how far the motion of some cells can be believed.
    #[inline(always)]
    pub fn trust<S: Simd>(&self, cells: flow::Cells<S>) -> Lanes<S> {
        cells.of(&self.similarity) * cells.of(&self.consistency).mul_add(1.0 - UNCONFIRMED, UNCONFIRMED)
    }
}

impl Side {
    fn new(
        own: &Plane,
        other: &Plane,
        flow: &[Plane; 2],
        back: &[Plane; 2],
        scale: usize,
        overlay: Option<Arc<Overlay>>,
    ) -> Self {
        let (camera, [error, consistency]) = (Camera::fit(flow), &compare(own, other, flow, back));
        let [residual, of_camera, unmoved] = planes!(own, |simd, cells| {
            let (motion, seen) = (camera.of(cells), cells.of(own));
            let (residual, leniency) = (
                cells.stay_on(own, motion).select((cells.moved(other, motion) - seen).abs(), splat(simd, OUT_OF_FRAME)),
                leniency(cells, own),
            );
            [residual, residual * leniency, (cells.of(other) - seen).abs() * leniency]
        });
        let (of_camera, unmoved) = (&of_camera.smoothed(), &unmoved.smoothed());
        let [u, v, similarity, consistency] = planes!(own, |simd, cells| {
            let (mut motion, mut error, mut consistency, common) =
                (cells.of_both(flow), cells.of(error), cells.of(consistency), camera.of(cells));
            // Beside a mover, the flow of the ground is dragged along. The camera's motion explains it better.
            let doubt = (-consistency + 1.0) * INCONSISTENT_ERROR;
            let is_ground = cells
                .of(of_camera)
                .mul_add(CAMERA_HANDICAP[0], apart(motion, common).min(1.0) * CAMERA_HANDICAP[1])
                .simd_lt(error + doubt)
                & cells.stay_on(own, motion);
            motion = [is_ground.select(common[0], motion[0]), is_ground.select(common[1], motion[1])];
            error = is_ground.select(cells.of(of_camera), error);
            consistency = is_ground.select(consistency.max(CAMERA_CONSISTENCY), consistency);
            // A trace of motion that explains no more than none does is noise, and would soften a still picture.
            let is_still = (motion[0].abs() + motion[1].abs()).simd_lt(1.0 / scale as f32)
                & cells.of(unmoved).simd_le(error + 0.01);
            let zero = splat(simd, 0.0);
            [is_still.select(zero, motion[0]), is_still.select(zero, motion[1]), similarity(error), consistency]
        });
        Self { flow: [u, v], check: Check { similarity, consistency }, camera, residual, overlay, brightening: 0.0 }
    }
}
