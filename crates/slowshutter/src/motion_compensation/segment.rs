use super::field::Field;
use super::occlusion::MotionRanges;
use super::overlay::Cover;
use super::pair::Pair;
use super::paths::{Beyond, Path, paths};
use crate::Quality;
use crate::flow::Pyramid;
use crate::kernel::lanes::*;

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
    pub(super) covers: [Option<Cover>; 2],
    /// Whether the pictures differ so in brightness that each moment takes only the nearer.
    pub(super) is_flash: bool,
    /// By how many codes the second picture is brighter on the whole.
    pub(super) brightening: f32,
}

impl FlowSegment {
    /// About the size of one between pictures of this size.
    pub fn usual_bytes((width, height): (usize, usize)) -> usize {
        2 * size_of::<Path>() * (width * height / 4).min(Pyramid::most_cells(Quality::Default))
    }

    pub fn bytes(&self) -> usize {
        2 * size_of_val(&self.paths[0][..]) + self.covers.iter().flatten().map(Cover::bytes).sum::<usize>()
    }

    /// `pictures` are those of the pair.
    pub fn new(pair: &Pair, pictures: [&Pyramid; 2], beyond: [Beyond; 2]) -> Self {
        let covers = [0, 1].map(|end| Cover::new(&pair.sides[end], beyond[end], pictures));
        let fields = &Field::both(
            pair,
            pair.levels(pictures),
            beyond,
            covers.each_ref().map(|cover| cover.as_ref().map(|own| &own.cells)),
        );
        let like = &fields[0].trust;
        let pitch = like.width.next_multiple_of(LANES);
        Self {
            scale: pair.scale,
            cells: (like.width, like.height),
            quality: pair.quality,
            pitch,
            paths: paths(fields, pair, beyond, pitch),
            ranges: MotionRanges::new(fields),
            covers,
            is_flash: pair.is_flash(beyond),
            brightening: pair.sides[0].brightening,
        }
    }
}
