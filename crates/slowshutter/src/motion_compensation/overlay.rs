//! A HUD, crosshair or subtitle: fine detail that stays where it is while the scene moves under it.

use std::sync::Arc;

use rayon::prelude::*;

use super::overlay_stats::{EXACT, OverlayStats, SQUARE};
use super::pair::Side;
use super::paths::Beyond;
use crate::flow::{Plane, Pyramid, planes};
use crate::kernel::lanes::*;

/// An overlay from the far side of a picture has gone in the other where their similarity is below this.
const GONE: f32 = 0.75;
/// That is its mean over an area of so many halvings, of which at least this share is overlay.
const AREA_HALVINGS: u32 = 3;
const LEAST_AREA: f32 = 0.008;
/// A camera that moves by fewer cells than this counts as still.
const LEAST_CAMERA_MOTION: f32 = 0.5;

/// A flow that is within so many cells of the scene's has not been held back.
const HELD_BACK: f32 = 0.5;
/// Cells across a block.
const BLOCK: usize = 8;

/// What two pictures have in common.
pub(crate) struct Overlay {
    /// 1 for each cell that holds part of it.
    pub cells: Plane,
    /// For each pixel near it, whether it is the same in both.
    is_still: Vec<bool>,
    width: usize,
    /// Whether the motion that most of the picture has is surely the camera's.
    knows_camera: bool,
    /// The top left cells of the squares that it is in or beside, with the motion of the scene there.
    scenes: Vec<((usize, usize), [f32; 2])>,
}

/// The overlay of one picture of a segment: what it has in common with the other, or with the one on its far side.
pub(super) struct Cover {
    /// 1 for each cell that holds part of it.
    pub cells: Plane,
    /// Whether each square block of those has any, row by row.
    blocks: Vec<bool>,
    /// Each overlay, with a value above 0 for the cells in and beside which it counts.
    parts: Vec<(Arc<Overlay>, Plane)>,
}

impl Cover {
    pub fn new(near: &Side, beyond: Beyond, pictures: [&Pyramid; 2]) -> Option<Self> {
        let mut parts = Vec::from_iter(near.overlay.as_ref().map(|own| (own.clone(), own.cells.clone())));
        if let Some((far, camera)) =
            beyond.and_then(|(far, _)| Some((far.overlay.as_ref().filter(|own| own.knows_camera)?, &far.camera)))
        {
            // Where motion explains it, it was only a thing that kept pace with the camera.
            let (covered, own) = (&far.cells, near.overlay.as_ref().map(|own| &own.cells));
            let sums = planes!(covered, |simd, cells| {
                let weight =
                    if let Some(own) = own { (cells.of(covered) - cells.of(own)).max(0.0) } else { cells.of(covered) };
                [cells.of(&near.check.similarity) * weight, weight]
            });
            let [similarity, weight] =
                &sums.map(|plane| (0..AREA_HALVINGS).fold(plane, |plane, _| plane.halved()).smoothed());
            let [mut cells] = planes!(covered, |simd, cells| {
                let zero = splat(simd, 0.0);
                // Under a still camera it was only the ground, which something has now covered.
                let own =
                    apart(camera.of(cells), [zero; 2]).simd_gt(LEAST_CAMERA_MOTION).select(cells.of(covered), zero);
                match own.simd_gt(0.0).any_true() {
                    true => [cells
                        .of_coarser(similarity, AREA_HALVINGS)
                        .simd_lt((cells.of_coarser(weight, AREA_HALVINGS) - LEAST_AREA) * GONE)
                        .select(own, zero)],
                    false => [zero],
                }
            });
            // One that is hard to tell from the scene for a moment must not blink.
            far.mark_what_stays(pictures, &mut cells);
            parts.extend(cells.values.iter().any(|cell| *cell > 0.0).then(|| (far.clone(), cells)));
        }
        let (first, last) = (&parts.first()?.1, &parts.last()?.1);
        let [cells] = planes!(first, |simd, cells| [cells.of(first).max(cells.of(last))]);
        let (columns, rows) = (cells.width.div_ceil(BLOCK), cells.height.div_ceil(BLOCK));
        let has_any = |n: usize| {
            (0..BLOCK).any(|y| cells.row(n / columns * BLOCK + y)[n % columns * BLOCK..][..BLOCK] != [0.0; BLOCK])
        };
        Some(Self {
            blocks: (0..columns * rows).map(has_any).collect(),
            cells,
            parts: parts.into_iter().map(|(overlay, cells)| (overlay, cells.smoothed())).collect(),
        })
    }

    pub fn bytes(&self) -> usize {
        self.cells.bytes() + self.parts.iter().map(|(overlay, cells)| overlay.bytes() + cells.bytes()).sum::<usize>()
    }

    /// Whether it [touches](Self::touches) any of sixteen cells in a row.
    #[inline(always)]
    pub fn is_near<S: Simd>(&self, simd: S, x: usize, y: usize) -> bool {
        let mut is_near = false;
        for (_, cells) in &self.parts {
            is_near |= load(simd, cells.row(y), x).simd_gt(0.0).any_true();
        }
        is_near
    }

    /// Whether it may lie in a rectangle of cells, from the first corner to the second.
    #[inline(always)]
    pub fn may_be_within(&self, [left, top]: [f32; 2], [right, bottom]: [f32; 2]) -> bool {
        let blocks = |from: f32, to: f32, count: usize| {
            ((from - 1.0) as usize / BLOCK).min(count - 1)..=((to + 1.0) as usize / BLOCK).min(count - 1)
        };
        let columns = self.cells.width.div_ceil(BLOCK);
        blocks(top, bottom, self.blocks.len() / columns)
            .any(|row| self.blocks[row * columns..][blocks(left, right, columns)].contains(&true))
    }

    /// Whether a cell may have pixels that it [holds](Self::holds).
    pub fn touches(&self, (x, y): (usize, usize)) -> bool {
        self.parts.iter().any(|(_, cells)| cells.at(x, y) > 0.0)
    }

    /// Whether a pixel of this cell belongs to it.
    pub fn holds(&self, cell: (usize, usize), (x, y): (usize, usize)) -> bool {
        let is_in = |overlay: &Overlay| x < overlay.width && overlay.is_still.get(y * overlay.width + x) == Some(&true);
        self.parts.iter().any(|(overlay, cells)| cells.at(cell.0, cell.1) > 0.0 && is_in(overlay))
    }
}

impl Overlay {
    /// The overlay of two pictures with these `flows` there and back. It is also in the `others` near them.
    pub fn find(pictures: [&Pyramid; 2], others: &[&Pyramid], flows: [&[Plane; 2]; 2]) -> Option<Self> {
        let stats = &OverlayStats::new(pictures, others, flows);
        let evidence: Vec<_> = stats.squares().map(|square| stats.evidence(square)).collect();
        let has_overlay: Vec<_> = stats.squares().map(|square| stats.has_overlay(square, &evidence)).collect();
        has_overlay.contains(&true).then_some(())?;
        let near = stats.squares().filter(|square| stats.around(*square, 1).any(|near| has_overlay[near]));
        let (scenes, covered): (Vec<_>, Vec<_>) = near
            .filter_map(|square| Some((square, stats.scene(square)?)))
            .map(|(square, motion)| ((stats.corner(square), motion), stats.covered(square, motion)))
            .unzip();

        let mut cells = Plane::new(flows[0][0].width, flows[0][0].height);
        let ((width, height), scale) = (pictures[0].size, pictures[0].scale);
        let mut is_still = vec![false; width * height];
        for [covered, still] in covered {
            covered.iter().chain(&still).for_each(|pixel| is_still[*pixel] = true);
            for pixel in covered {
                let at = cells.index((pixel % width / scale) as isize, (pixel / width / scale) as isize);
                cells.values[at] += 2.0 / scale as f32;
            }
        }
        // One pixel alone in a large cell is chance.
        cells.values.iter_mut().for_each(|cell| *cell = f32::from(*cell >= 1.0));
        // So is one cell alone.
        let rough = &cells;
        let [cells] = planes!(rough, |simd, cells| [cells
            .around(rough)
            .simd_gt(1.5 / 9.0)
            .select(cells.of(rough), splat(simd, 0.0))]);
        Some(Self { cells, is_still, width, knows_camera: stats.camera.is_some(), scenes })
    }

    pub fn bytes(&self) -> usize {
        self.cells.bytes() + self.is_still.len()
    }

    /// Sets to 1 those of its `cells` whose pixels are the same in two other pictures too.
    fn mark_what_stays(&self, [a, b]: [&Pyramid; 2], cells: &mut Plane) {
        let squares = self
            .scenes
            .iter()
            .map(|((left, top), _)| (*left..cells.width.min(left + SQUARE), *top..cells.height.min(top + SQUARE)));
        let covered: Vec<_> = squares
            .flat_map(|(columns, rows)| rows.flat_map(move |y| columns.clone().map(move |x| (x, y))))
            .filter(|(x, y)| self.cells.at(*x, *y) > 0.0)
            .collect();
        for (x, y) in covered {
            let rows = y * a.scale..a.size.1.min((y + 1) * a.scale);
            let mut pixels =
                rows.flat_map(|y| y * self.width + x * a.scale..y * self.width + self.width.min((x + 1) * a.scale));
            if pixels.all(|at| !self.is_still[at] || a.full[at].abs_diff(b.full[at]) <= EXACT) {
                let at = cells.index(x as isize, y as isize);
                cells.values[at] = 1.0;
            }
        }
    }

    /// Gives the scene's motion to the cells whose `flow` the overlay has held back. `sign` is −1 for the flow from
    /// the second picture to the first.
    pub fn free(&self, flow: &mut [Plane; 2], own: &Plane, other: &Plane, sign: f32) {
        for &((left, top), motion) in &self.scenes {
            for y in top..own.height.min(top + SQUARE) {
                for x in left..own.width.min(left + SQUARE) {
                    let (at, scene) = (own.index(x as isize, y as isize), motion.map(|cells| cells * sign));
                    // The mean error of the cells around that are clear of the overlay at both ends of a motion.
                    let error = |[dx, dy]: [f32; 2]| {
                        let near = [(0.0, 0.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
                            .map(|(across, down)| (x as f32 + across, y as f32 + down));
                        let clear = near
                            .into_iter()
                            .filter(|(x, y)| self.cells.sample(*x, *y) + self.cells.sample(x + dx, y + dy) < 0.1);
                        let (sum, count) = clear.fold((0.0, 0.0), |(sum, count), (x, y)| {
                            (sum + (own.sample(x, y) - other.sample(x + dx, y + dy)).abs(), count + 1.0)
                        });
                        (sum + 0.3) / (count + 0.1)
                    };
                    let found = [flow[0].values[at], flow[1].values[at]];
                    let differs = (found[0] - scene[0]).abs().max((found[1] - scene[1]).abs()) > HELD_BACK;
                    if self.cells.values[at] > 0.0 || differs && error(scene) < error(found) {
                        (flow[0].values[at], flow[1].values[at]) = scene.into();
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Alpha, Format, Frame, Layout, Quality};

    #[test]
    fn motion_that_does_not_lead_back_shows_up_no_overlay() {
        let picture = |shift: usize| {
            let waves = |x: usize, y: usize| 100.0 + 50.0 * ((x + shift) as f32 / 5.0 + y as f32 / 9.0).sin();
            let code = |x, y| if x / 4 == 20 && y / 32 == 1 { 255 } else { waves(x, y) as u8 };
            let codes: Vec<_> = (0..160 * 96).map(|n| code(n % 160, n / 160)).collect();
            let grey = Format { layout: Layout::Grey, alpha: Alpha::None, ..Format::RGB8 };
            Pyramid::new(&Frame::packed(160, 96, grey, &codes).unwrap(), Quality::Default)
        };
        let flow = |across: f32| {
            let mut planes = [Plane::new(80, 48), Plane::new(80, 48)];
            planes[0].values.fill(across);
            planes
        };
        let find = |back| Overlay::find([&picture(12), &picture(0)], &[], [&flow(6.0), &flow(back)]);
        assert_eq!(find(-6.0).unwrap().cells.at(40, 24), 1.0);
        assert!(find(0.0).is_none());
    }
}
