use super::occlusion::MotionRanges;
use super::pair::Pair;
use super::paths::{Beyond, Path, paths};
use crate::Quality;
use crate::flow::{Plane, Pyramid};
use crate::kernel::lanes::*;
use crate::simd::vectorized;

/// How one picture turns into the next.
pub(crate) struct FlowSegment {
    /// Pixels across a cell, cells across and down, and paths from row to row.
    pub(super) scale: usize,
    pub(super) cells: (usize, usize),
    pub(super) pitch: usize,
    pub(super) quality: Quality,
    /// For each picture, the path of each cell.
    pub(super) paths: [Vec<Path>; 2],
    pub(super) ranges: MotionRanges,
    /// How well the motion explains the pictures around each eighth cell, from 0 to 1.
    pub(super) confidence: Plane,
    /// 1 for each cell that holds part of an overlay.
    pub(super) overlay: Option<Plane>,
}

impl FlowSegment {
    /// About the size of one between pictures of this size.
    pub fn usual_bytes((width, height): (usize, usize)) -> usize {
        2 * size_of::<Path>() * (width * height / 4).min(Pyramid::most_cells(Quality::Default))
    }

    pub fn bytes(&self) -> usize {
        2 * size_of_val(&self.paths[0][..]) + self.confidence.bytes() + self.overlay.as_ref().map_or(0, Plane::bytes)
    }

    pub fn new(pair: &Pair, beyond: [Beyond; 2]) -> Self {
        let [first, second] = &pair.sides;
        let (cells, mut confidence) = ((first.consistency.width, first.consistency.height), first.consistency.clone());
        let (values, pitch) = (&mut confidence.values[..], cells.0.next_multiple_of(LANES));
        // Where one picture hides something, the other still has its motion.
        vectorized!(
            |simd| update!(simd, consistency in values, similarity in first.similarity.values, other_consistency in second.consistency.values, other_similarity in second.similarity.values => {
                (consistency + similarity).max(other_consistency + other_similarity) * 0.5
            })
        );
        Self {
            scale: pair.scale,
            cells,
            quality: pair.quality,
            pitch,
            paths: paths(pair, beyond, pitch),
            ranges: MotionRanges::new(pair),
            confidence: confidence.with_margin_filled().halved().halved().halved().smoothed(),
            overlay: pair.overlay.clone(),
        }
    }
}
