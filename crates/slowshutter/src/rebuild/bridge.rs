use std::sync::Arc;

use super::pair::Pair;
use super::paths::{Beyond, Path, paths};
use super::traffic::Survey;
use crate::flow::{Plane, Pyramid};
use crate::kernel::lanes::*;
use crate::simd::vectorized;
use crate::{AsFrame, Quality, Span, Time};

/// Two neighbouring pictures, and how one turns into the other.
pub(crate) struct Bridge {
    /// The time for which it stands in for real frames. At the end of a scene, that goes past an instant.
    pub span: Span,
    /// The instants of its pictures.
    pub(super) instants: [Time; 2],
    pub(super) pictures: [Arc<dyn AsFrame>; 2],
    /// Pixels across a cell, cells across and down, and paths from row to row.
    pub(super) scale: usize,
    pub(super) cells: (usize, usize),
    pub(super) pitch: usize,
    pub(super) quality: Quality,
    /// For each picture, the path of each cell.
    pub(super) paths: [Vec<Path>; 2],
    pub(super) survey: Survey,
    /// How well the motion explains the pictures around each eighth cell, from 0 to 1.
    pub(super) credit: Plane,
    /// 1 for each cell that holds part of an overlay.
    pub(super) overlay: Option<Plane>,
}

impl Bridge {
    /// About the size of one between pictures of this size.
    pub fn bytes((width, height): (usize, usize)) -> usize {
        2 * size_of::<Path>() * (width * height / 4).min(Pyramid::most_cells(Quality::Default))
    }

    pub(super) fn new(
        span: Span,
        instants: [Time; 2],
        pictures: [Arc<dyn AsFrame>; 2],
        pair: &Pair,
        beyond: [Beyond; 2],
    ) -> Self {
        let [first, second] = &pair.sides;
        let (cells, mut credit) = ((first.returns.width, first.returns.height), first.returns.clone());
        let (values, pitch) = (&mut credit.values[..], cells.0.next_multiple_of(LANES));
        // Where one picture hides something, the other still has its motion.
        vectorized!(simd => update!(simd, returns in values, likeness in first.likeness.values, other_returns in second.returns.values, other_likeness in second.likeness.values => {
            (returns + likeness).max(other_returns + other_likeness) * 0.5
        }));
        Self {
            span,
            instants,
            pictures,
            scale: pair.scale,
            cells,
            quality: pair.quality,
            pitch,
            paths: paths(pair, beyond, pitch),
            survey: Survey::new(pair),
            credit: credit.with_margin_filled().halved().halved().halved().smoothed(),
            overlay: pair.overlay.clone(),
        }
    }
}
