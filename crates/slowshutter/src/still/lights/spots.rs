//! Small lights among the pixels that have changed.

use std::ops::Range;

use super::changes::Lit;
use super::{brightness, distance};
use crate::Pyramid;

/// Touching pixels that are much brighter in one frame than in the other.
pub(super) struct Spot {
    /// In reading order.
    pub pixels: Vec<Lit>,
    pub centre: [f32; 2],
    colour: [f32; 3],
}

/// The spots of one frame, in order of row.
#[derive(Default)]
pub(super) struct Spots {
    /// Those that are whole lights, and that flow has not followed.
    pub lights: Vec<Spot>,
    /// The centres of all.
    pub clutter: Vec<[f32; 2]>,
}

/// The runs of neighbours in a row among some pixels in reading order, each after the first run that it is joined to.
fn runs(pixels: &[Lit]) -> Vec<(usize, Range<usize>)> {
    fn root(runs: &mut [(usize, Range<usize>)], mut n: usize) -> usize {
        while runs[n].0 != n {
            runs[n].0 = runs[runs[n].0].0;
            n = runs[n].0;
        }
        n
    }
    let (mut runs, mut above) = (Vec::<(usize, Range<usize>)>::new(), 0);
    let place = |n: usize| (pixels[n].y, pixels[n].x);
    for run in pixels.chunk_by(|a, b| (a.y, a.x + 1) == (b.y, b.x)) {
        let (own, start, Lit { x, y, .. }) = (runs.len(), runs.last().map_or(0, |last| last.1.end), run[0]);
        runs.push((own, start..start + run.len()));
        while place(runs[above].1.end - 1) < (y - 1, x - 1) {
            above += 1;
        }
        for other in above..own {
            if place(runs[other].1.start) > (y - 1, x + run.len() as i32) {
                break;
            }
            let (a, b) = (root(&mut runs, own), root(&mut runs, other));
            runs[a.max(b)].0 = a.min(b);
        }
    }
    for n in 0..runs.len() {
        runs[n].0 = runs[runs[n].0].0;
    }
    runs.sort_by_key(|run| run.0);
    runs
}

impl Spots {
    /// Groups the `pixels` that have changed in the first of two `frames`. `steps` are where flow takes them.
    pub fn among(pixels: &[Lit], steps: &[Option<[f32; 2]>], frames: [&Pyramid; 2]) -> Self {
        let (mut spots, (width, height)) = (Self::default(), frames[0].size);
        let radius = (width.min(height) as f32 / 16.0).max(12.0);
        for runs in runs(pixels).chunk_by(|a, b| a.0 == b.0) {
            let own = || runs.iter().flat_map(|run| &pixels[run.1.clone()]);
            let (mut count, mut colour, mut moments, mut total) = (0, [0.0; 3], [0.0; 2], 0.0);
            for pixel in own() {
                let mass = pixel.channels[..3].iter().sum::<f32>();
                colour = [0, 1, 2].map(|n| colour[n] + pixel.channels[n].max(0.0));
                moments = [0, 1].map(|n| moments[n] + pixel.place()[n] * mass);
                (count, total) = (count + 1, total + mass);
            }
            let centre = moments.map(|moment| moment / total);
            if count > 1 && own().all(|pixel| distance(pixel.place(), centre) < radius) {
                spots.clutter.push(centre);
                let flowing = runs.iter().flat_map(|run| &steps[run.1.clone()]).flatten().count();
                let spot = (3 * flowing < count).then(|| Spot { pixels: own().copied().collect(), centre, colour });
                spots.lights.extend(spot.filter(|spot| spot.is_a_light(frames)));
            }
        }
        spots.lights.sort_by(|a, b| a.centre[1].total_cmp(&b.centre[1]));
        spots.clutter.sort_by(|a, b| a[1].total_cmp(&b[1]));
        spots
    }
}

impl Spot {
    /// Whether it is a whole light that stands out in its `own` frame and is gone in the `other`. The sliver by which
    /// a large lamp has moved is not, nor is a road that it lights.
    fn is_a_light(&self, [own, other]: [&Pyramid; 2]) -> bool {
        let (at, (width, height)) = (|pixel: &Lit| brightness(own, pixel.x, pixel.y), own.size);
        let peak = self.pixels.iter().fold(&self.pixels[0], |best, next| if at(next) > at(best) { next } else { best });
        let is_on_rim = |x: i32, y: i32| {
            (0..width as i32).contains(&x)
                && (0..height as i32).contains(&y)
                && self.pixels.binary_search_by_key(&(y, x), |pixel| (pixel.y, pixel.x)).is_err()
        };
        let mut around =
            self.pixels.iter().flat_map(|&Lit { x, y, .. }| [(x, y - 1), (x, y + 1), (x - 1, y), (x + 1, y)]);
        brightness(other, peak.x, peak.y) < 0.7 * at(peak)
            && around.all(|(x, y)| brightness(own, x, y) < 0.85 * at(peak) || !is_on_rim(x, y))
    }

    /// From 0 for the same colour and amount of light, to 1.
    pub fn dissimilarity(&self, other: &Self) -> f32 {
        let pairs = || self.colour.iter().zip(other.colour);
        pairs().map(|(a, b)| (a - b).abs()).sum::<f32>() / pairs().map(|(a, b)| a + b).sum::<f32>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_that_touch_at_a_side_or_a_corner_are_one_group() {
        let rows = ["a.a.a..b", "a.a.a.b.", ".a.a...b", "......b.", "cc.d...."];
        let cells = (0..).zip(rows).flat_map(|(y, row)| (0..).zip(row.chars()).map(move |(x, name)| (x, y, name)));
        let (pixels, names): (Vec<_>, Vec<_>) =
            cells.filter(|cell| cell.2 != '.').map(|(x, y, name)| (Lit { x, y, channels: [1.0; 4] }, name)).unzip();
        let runs = runs(&pixels);
        let groups =
            runs.chunk_by(|a, b| a.0 == b.0).map(|runs| runs.iter().flat_map(|run| &names[run.1.clone()]).collect());
        assert_eq!(groups.collect::<Vec<String>>(), ["aaaaaaaa", "bbbb", "cc", "d"]);
    }
}
