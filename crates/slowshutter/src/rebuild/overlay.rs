//! A HUD, crosshair or subtitle: fine detail that stays where it is while the scene moves under it.

use rayon::prelude::*;

use super::census::{Census, SQUARE};
use crate::flow::{Plane, Pyramid};

pub(super) struct Overlay {
    /// 1 for each cell that holds part of it.
    pub cells: Plane,
    /// The top left cells of the squares that it is in or beside, with the motion of the scene there.
    scenes: Vec<((usize, usize), [f32; 2])>,
}

impl Overlay {
    /// The overlay of two pictures with this `flow` between them. It is also where it is in the `others` near them.
    pub fn find(pictures: [&Pyramid; 2], others: &[&Pyramid], flow: &[Plane; 2]) -> Option<Self> {
        let census = &Census::new(pictures, others, flow);
        let has_overlay: Vec<_> = census.squares().map(|square| census.has_overlay(square)).collect();
        has_overlay.contains(&true).then_some(())?;
        let near = census.squares().filter(|square| census.around(*square, 1).any(|near| has_overlay[near]));
        let (scenes, covered): (Vec<_>, Vec<_>) = near
            .filter_map(|square| Some((square, census.scene(square)?)))
            .map(|(square, motion)| ((census.corner(square), motion), census.covered(square, motion)))
            .unzip();

        let mut cells = Plane::new(flow[0].width, flow[0].height);
        for (((left, top), _), covered) in scenes.iter().zip(covered) {
            for cell in (0..covered.len()).filter(|cell| covered[*cell]) {
                let at = cells.index((left + cell % SQUARE) as isize, (top + cell / SQUARE) as isize);
                cells.values[at] = 1.0;
            }
        }
        Some(Self { cells: cells.with_margin_filled(), scenes })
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
                    if self.cells.values[at] > 0.0 || error(scene) < error([flow[0].values[at], flow[1].values[at]]) {
                        (flow[0].values[at], flow[1].values[at]) = scene.into();
                    }
                }
            }
        }
    }
}
