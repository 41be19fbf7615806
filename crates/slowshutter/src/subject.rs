use std::sync::Arc;

use crate::flow::{Flow, Plane, Pyramid};
use crate::{Frame, Point, Quality};

/// Follows the thing at a point from frame to frame.
#[derive(Clone)]
pub struct Subject {
    point: Point,
    /// The last frame, and what the subject looked like in the first.
    seen: Option<(Arc<Pyramid>, Vec<f32>)>,
}

/// Places in a square around a point, `step` apart.
fn around([x, y]: [f32; 2], reach: i32, step: f32) -> impl Iterator<Item = [f32; 2]> + Clone {
    (-reach..=reach)
        .flat_map(move |down| (-reach..=reach).map(move |across| [x + across as f32 * step, y + down as f32 * step]))
}

/// The picture around a point, with a mean of 0 and a length of 1.
fn look(plane: &Plane, centre: [f32; 2], step: f32) -> Vec<f32> {
    let values: Vec<f32> = around(centre, 6, step).map(|[x, y]| plane.sample(x - 0.5, y - 0.5)).collect();
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    let length = values.iter().map(|value| (value - mean).powi(2)).sum::<f32>().sqrt().max(1.0);
    values.into_iter().map(|value| (value - mean) / length).collect()
}

impl Subject {
    /// For the thing that is at `point` in the first frame.
    pub fn new(point: Point) -> Self {
        Self { point, seen: None }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.seen.as_ref().map_or(0, |(last, _)| last.bytes())
    }

    /// Where it is in the next frame. If it leaves, the point stays at the edge.
    pub fn follow(&mut self, frame: &Frame) -> Point {
        let next = Pyramid::new(frame, Quality::Fast);
        let (plane, scale) = (&next.levels[0], next.scale as f32);
        let size = [frame.width() as f32 / scale, frame.height() as f32 / scale];
        let (mut centre, step) =
            ([0, 1].map(|axis| self.point.get()[axis] * size[axis]), (size[0].min(size[1]) / 150.0).max(1.0));
        let flow = self.seen.take().and_then(|(last, first)| Some((Flow::new(&last, &next).ok()?, first)));
        let first = if let Some((flow, first)) = flow {
            centre = [0, 1].map(|axis| {
                let mut moves: Vec<f32> =
                    around(centre, 2, step).map(|[x, y]| flow.at(x * scale, y * scale)[axis] / scale).collect();
                centre[axis] + *moves.select_nth_unstable_by(12, f32::total_cmp).1
            });
            // Small errors add up, so while it still looks as it did at first, it is found again by that.
            let correlation =
                |place: [f32; 2]| look(plane, place, step).iter().zip(&first).map(|(a, b)| a * b).sum::<f32>();
            let best =
                around(centre, 4, 0.5).map(|place| (correlation(place), place)).max_by(|a, b| a.0.total_cmp(&b.0));
            centre = best
                .filter(|(best, _)| *best > (correlation(centre) + 0.01).max(0.7))
                .map_or(centre, |(_, place)| place);
            first
        } else {
            look(plane, centre, step)
        };
        let [x, y] = [0, 1].map(|axis| (centre[axis] / size[axis]).clamp(0.0, 1.0));
        self.point = Point::new(x, y).unwrap_or(self.point);
        self.seen = Some((Arc::new(next), first));
        self.point
    }
}
