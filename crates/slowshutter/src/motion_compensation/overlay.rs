//! A HUD, crosshair or subtitle: fine detail that stays where it is while the scene moves under it.

use rayon::prelude::*;

use super::overlay_stats::{OverlayStats, SQUARE};
use crate::flow::{Plane, Pyramid};

pub(super) struct Overlay {
    /// 1 for each cell that holds part of it.
    pub cells: Plane,
    /// The top left cells of the squares that it is in or beside, with the motion of the scene there.
    scenes: Vec<((usize, usize), [f32; 2])>,
}

impl Overlay {
    /// The overlay of two pictures with these `flows` there and back. It is also in the `others` near them.
    pub fn find(pictures: [&Pyramid; 2], others: &[&Pyramid], flows: [&[Plane; 2]; 2]) -> Option<Self> {
        let stats = &OverlayStats::new(pictures, others, flows);
        let has_overlay: Vec<_> = stats.squares().map(|square| stats.has_overlay(square)).collect();
        has_overlay.contains(&true).then_some(())?;
        let near = stats.squares().filter(|square| stats.around(*square, 1).any(|near| has_overlay[near]));
        let (scenes, covered): (Vec<_>, Vec<_>) = near
            .filter_map(|square| Some((square, stats.scene(square)?)))
            .map(|(square, motion)| ((stats.corner(square), motion), stats.covered(square, motion)))
            .unzip();

        let mut cells = Plane::new(flows[0][0].width, flows[0][0].height);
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
