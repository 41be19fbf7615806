//! Which cell of each picture is where, part of the way across a segment.

use super::field::Field;
use super::paths::Paths;
use super::segment::FlowSegment;
use crate::kernel::lanes::*;
use crate::simd::vectorized;

/// A tile is one vector of cells across, and this many down.
pub(super) const TILE_ROWS: usize = 8;
/// A cell's number takes the low bits of an entry, below its priority. An entry of 0 is a place that no cell reaches.
pub(super) const CELL_BITS: u32 = 20;

/// The priority of a sure cell. With 1 added, it fits above those bits.
const MOST_PRIORITY: f32 = 4000.0;
/// The share of that which comes from moving against the rest, and the cells of such motion that earn it all.
const MOVER_SHARE: f32 = 0.2;
const FULLY_APART: f32 = 8.0;
/// Motions that are more than so many cells apart may hide each other.
const BUSY: f32 = 1.0;
/// Motion of less than this share of a tile does not reach the next one.
const SLIGHT: f32 = 0.02;

/// What a segment's motion is like, tile by tile.
pub(super) struct MotionRanges {
    columns: usize,
    /// How far, in cells, things move past each other in each tile.
    spreads: Vec<f32>,
    /// Whether the tile's cells may travel into a busy one.
    feeds_busy: Vec<bool>,
    /// The motion of most of the picture.
    commonest: [f32; 2],
}

/// Whether things that move differently meet in a tile of this spread.
pub(super) fn is_busy(spread: f32) -> bool {
    spread > BUSY
}

/// For each tile, the least and most motion across, then down.
fn ranges(fields: &[Field; 2], columns: usize) -> Vec<[f32; 4]> {
    let height = fields[0].trust.height;
    let mut ranges = vec![[0.0; 4]; columns * height.div_ceil(TILE_ROWS)];
    let all = &mut ranges[..];
    vectorized!(|simd| for (tile, range) in all.iter_mut().enumerate() {
        let (x, top) = (tile % columns * LANES, tile / columns * TILE_ROWS);
        for axis in 0..2 {
            let (mut least, mut most) = (splat(simd, f32::MAX), splat(simd, f32::MIN));
            for y in top..height.min(top + TILE_ROWS) {
                let (there, back) =
                    (load(simd, fields[0].flow[axis].row(y), x), -load(simd, fields[1].flow[axis].row(y), x));
                (least, most) = (least.min(there).min(back), most.max(there).max(back));
            }
            (range[2 * axis], range[2 * axis + 1]) = (least.reduce_min(), most.reduce_max());
        }
    });
    ranges
}

impl MotionRanges {
    pub fn new(fields: &[Field; 2]) -> Self {
        let columns = fields[0].trust.width.div_ceil(LANES);
        let ranges = ranges(fields, columns);
        let commonest = [0, 2].map(|least| {
            let mut middles: Vec<f32> = ranges.iter().map(|range| (range[least] + range[least + 1]) / 2.0).collect();
            *middles.select_nth_unstable_by(ranges.len() / 2, f32::total_cmp).1
        });
        // The tiles that a tile's paths cross.
        let crossed = |tile: usize| {
            let reach = |axis: usize, size: usize, at: usize, count: usize| {
                let far = (ranges[tile][2 * axis].abs().max(ranges[tile][2 * axis + 1].abs()) / size as f32 - SLIGHT)
                    .ceil() as usize;
                at.saturating_sub(far)..count.min(at.saturating_add(far) + 1)
            };
            let across = reach(0, LANES, tile % columns, columns);
            reach(1, TILE_ROWS, tile / columns, ranges.len() / columns)
                .flat_map(move |row| across.clone().map(move |column| row * columns + column))
        };
        let mut met = ranges.clone();
        for (tile, range) in ranges.iter().enumerate() {
            for other in crossed(tile) {
                let all = met[other];
                met[other] = [all[0].min(range[0]), all[1].max(range[1]), all[2].min(range[2]), all[3].max(range[3])];
            }
        }
        let spreads: Vec<f32> = met.iter().map(|range| (range[1] - range[0]).max(range[3] - range[2])).collect();
        let feeds_busy = (0..ranges.len()).map(|tile| crossed(tile).any(|other| is_busy(spreads[other]))).collect();
        Self { columns, spreads, feeds_busy, commonest }
    }

    /// The spread around a cell.
    #[inline(always)]
    pub fn spread(&self, x: usize, y: usize) -> f32 {
        self.spreads[y / TILE_ROWS * self.columns + x / LANES]
    }

    /// How far most of the picture moves, in cells.
    pub fn usual_length(&self) -> f32 {
        self.commonest[0].abs().max(self.commonest[1].abs())
    }

    pub fn widest_spread(&self) -> f32 {
        self.spreads.iter().copied().fold(0.0, f32::max)
    }
}

/// Moves the cells of picture `end` to where they are at `t`. Each place in `front` gets the one in front, and the
/// last gets those that have left the picture.
///
/// A path that both pictures confirm hides one that they do not. Between equals, what moves against the rest of the
/// picture is taken to be nearer.
pub(super) fn move_cells(segment: &FlowSegment, end: usize, t: f32, front: &mut [u32]) {
    let (FlowSegment { cells: (width, height), pitch, ranges, .. }, paths) = (segment, &segment.paths[end][..]);
    let (width, height, pitch) = (*width, *height, *pitch);
    front.fill(0);
    vectorized!(|simd| for y in 0..height {
        for x in (0..width).step_by(LANES).filter(|x| ranges.feeds_busy[y / TILE_ROWS * ranges.columns + x / LANES]) {
            let (paths, columns) = (Paths::load(simd, &paths[y * pitch + x..]), ramp(simd) + x as f32);
            let to_x = (paths.motion[0].mul_add(-(end as f32), paths.travelled(0, t)) + columns).round_ties_even();
            let to_y = (paths.motion[1].mul_add(-(end as f32), paths.travelled(1, t)) + y as f32).round_ties_even();
            let inside =
                to_x.min(to_y).simd_ge(0.0) & to_x.max(columns).simd_lt(width as f32) & to_y.simd_lt(height as f32);
            let places = inside.select(to_y.mul_add(pitch as f32, to_x), splat(simd, (front.len() - 1) as f32));
            let apart =
                paths.distance([splat(simd, ranges.commonest[0]), splat(simd, ranges.commonest[1])]).min(FULLY_APART);
            let priorities = whole(paths.trust.mul_add(
                apart.mul_add(MOST_PRIORITY * MOVER_SHARE / FULLY_APART, MOST_PRIORITY * (1.0 - MOVER_SHARE)),
                1.0,
            ));
            for (cell, (place, priority)) in ((y * pitch + x) as u32..).zip(whole(places).into_iter().zip(priorities)) {
                front[place as usize] = front[place as usize].max(priority << CELL_BITS | cell);
            }
        }
    });
}
