//! Joins the dots that a moving light leaves in frame after frame.
//!
//! A lamp that jumps further than its own width is too small for flow alone. So the lights that have gone from one
//! frame are paired with those that have come in the next, and flow is one of the guesses at where each went.

use std::sync::Arc;

use rayon::prelude::*;

use super::Layer;
use crate::kernel::{Codec, Scratch, Tile};
use crate::{AsFrame, Flow, Frame, Light, Pyramid, Quality};

/// A pixel's row, its column, and its channels.
type Lit = (i32, i32, [f32; 4]);

/// Touching pixels that are much brighter in one frame than in the other.
struct Spot {
    pixels: Vec<Lit>,
    centre: [f32; 2],
    colour: [f32; 3],
}

#[derive(Default)]
pub(super) struct Lights {
    last: Option<(Arc<dyn AsFrame>, Pyramid, f32)>,
    /// Where each light that was paired last time arrived, and by what step. In order of row.
    tracks: Vec<([f32; 2], [f32; 2])>,
}

fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// The places in a list, which is in order of `row`, that are within `reach` rows of `y`.
fn near<T>(list: &[T], row: impl Fn(&T) -> f32, y: f32, reach: f32) -> std::ops::Range<usize> {
    list.partition_point(|own| row(own) < y - reach)..list.partition_point(|own| row(own) <= y + reach)
}

/// Gives `work` each row of a tile: how much brighter the first frame looks than the second, and both as light.
fn compare(
    codec: &Codec,
    light: Light,
    frames: [&Frame; 2],
    tile: Tile,
    rooms: &mut [Scratch; 3],
    mut work: impl FnMut(&[f32], [&[f32]; 2]),
) {
    let [a, b, spare] = rooms;
    let (a, b, count) = (codec.room(tile, a), codec.room(tile, b), 2 * tile.pitch);
    codec.read(frames[0], tile, a, spare);
    codec.read(frames[1], tile, b, spare);
    let (steps, colours) = (spare.first(count), codec.format.colours());
    let bends = light == Light::Linear || codec.is_float();
    steps.fill(0.0);
    for (values, sign) in [(&*a, 1.0), (&*b, -1.0)] {
        let [red, green, blue] = [0, 1, 2].map(|n: usize| &values[n.min(colours - 1) * count..][..count]);
        for (((step, red), green), blue) in steps.iter_mut().zip(red).zip(green).zip(blue) {
            let mean = (0.4 * (red + green) + 0.2 * blue).max(0.0);
            *step += sign * if bends { mean.sqrt() } else { mean };
        }
    }
    work(steps, [a, b]);
}

/// The pixels that are brighter in each frame by more than noise explains, in reading order.
fn changed(codec: &Codec, light: Light, frames: [&Frame; 2]) -> [Vec<Lit>; 2] {
    let ((width, height), rooms) = (frames[0].size(), || [(); 3].map(|()| Scratch::new()));
    let (mut sample, mut scratch) = (Vec::new(), rooms());
    for tile in Tile::all(width, 0..height).step_by((height / 64) | 1) {
        compare(codec, light, frames, tile, &mut scratch, |steps, _| {
            sample.extend(steps[..tile.width].iter().map(|step| step.abs()))
        });
    }
    // Two thirds of normal noise are within one standard deviation.
    let rank = sample.len() * 2 / 3;
    let least = (4.0 * *sample.select_nth_unstable_by(rank, f32::total_cmp).1).max(0.06);
    let tiles: Vec<_> = Tile::all(width, 0..height).collect();
    let found = tiles.into_par_iter().map_init(rooms, |rooms, tile| {
        let mut found = [Vec::new(), Vec::new()];
        compare(codec, light, frames, tile, rooms, |steps, values| {
            for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.abs() > least && step.is_finite()) {
                let (side, x, y) = (usize::from(*step < 0.0), at % tile.pitch, tile.y + at / tile.pitch);
                if x < tile.width && y < height {
                    let channels =
                        std::array::from_fn(|n| values[side].get(n * steps.len() + at).copied().unwrap_or(0.0));
                    found[side].push((y as i32, (tile.x + x) as i32, channels));
                }
            }
        });
        // Where most of a tile changes, it is not small lights that move.
        found.map(|own| if own.len() > tile.width.max(256) / 2 { Vec::new() } else { own })
    });
    let found: Vec<_> = found.collect();
    [0, 1].map(|side| {
        let mut all: Vec<Lit> = found.iter().flat_map(|own| &own[side]).copied().collect();
        all.par_sort_unstable_by_key(|(y, x, _)| (*y, *x));
        all
    })
}

/// Groups pixels into spots of at most `largest` pixels across, in order of row.
fn spots(pixels: Vec<Lit>, largest: f32) -> Vec<Spot> {
    let (mut spots, mut is_taken) = (Vec::new(), vec![false; pixels.len()]);
    for first in 0..pixels.len() {
        if std::mem::replace(&mut is_taken[first], true) {
            continue;
        }
        let (mut own, mut done) = (vec![pixels[first]], 0);
        while let Some(&(y, x, _)) = own.get(done) {
            for y in y - 1..=y + 1 {
                let start = pixels.partition_point(|other| (other.0, other.1) < (y, x - 1));
                let touching = (start..pixels.len()).take_while(|n| (pixels[*n].0, pixels[*n].1) <= (y, x + 1));
                own.extend(touching.filter(|n| !std::mem::replace(&mut is_taken[*n], true)).map(|n| pixels[n]));
            }
            done += 1;
        }
        let sum = |of: &dyn Fn(&Lit) -> f32| own.iter().map(of).sum::<f32>();
        let (colour, mass) =
            ([0, 1, 2].map(|n| sum(&|pixel| pixel.2[n].max(0.0))), |pixel: &Lit| pixel.2[..3].iter().sum::<f32>());
        let centre = [sum(&|pixel| pixel.1 as f32 * mass(pixel)), sum(&|pixel| pixel.0 as f32 * mass(pixel))]
            .map(|own| own / sum(&mass));
        if own.len() > 1 && own.iter().all(|(y, x, _)| distance([*x as f32, *y as f32], centre) < largest / 2.0) {
            spots.push(Spot { pixels: own, centre, colour });
        }
    }
    spots.sort_by(|a, b| a.centre[1].total_cmp(&b.centre[1]));
    spots
}

impl Spot {
    /// From 0 for the same colour and amount of light, to 1.
    fn unlikeness(&self, other: &Self) -> f32 {
        let pairs = || self.colour.iter().zip(other.colour);
        pairs().map(|(a, b)| (a - b).abs()).sum::<f32>() / pairs().map(|(a, b)| a + b).sum::<f32>()
    }

    /// Lightens `sum` with the spot at every pixel of the way to `step`. The gain goes from one to the other.
    fn draw(&self, step: [f32; 2], gains: [f32; 2], codec: &Codec, (width, height): (usize, usize), sum: &mut [f32]) {
        let (count, channels) = (step[0].abs().max(step[1].abs()).ceil(), codec.format.channels());
        let tiles: Vec<_> = Tile::all(width, 0..2).collect();
        for share in (1..=count as u32).map(|n| n as f32 / count) {
            let ([dx, dy], gain) =
                (step.map(|step| (step * share).round() as i32), gains[0] + (gains[1] - gains[0]) * share);
            for (x, y, light) in self.pixels.iter().map(|(y, x, light)| ((x + dx) as usize, (y + dy) as usize, light)) {
                if x < width && y < height {
                    let tile = Tile { y: y & !1, ..tiles[x / tiles[0].width] };
                    let values =
                        sum[codec.place(channels, width, 0, tile)][y % 2 * tile.pitch + x - tile.x..].iter_mut();
                    values
                        .step_by(2 * tile.pitch)
                        .zip(light)
                        .for_each(|(value, light)| *value = value.max(light * gain));
                }
            }
        }
    }
}

impl Lights {
    /// Draws into `sum` the way of each light from the last frame to this one.
    pub fn join(&mut self, layer: &Layer, codec: &Codec, light: Light, sum: &mut [f32]) {
        let (frame, pyramid) = (layer.frame.as_frame(), Pyramid::new(&layer.frame.as_frame(), Quality::Fast));
        if let Some((last, before, gain)) = self.last.take() {
            let size @ (width, height) = frame.size();
            let [gone, come] = changed(codec, light, [&last.as_frame(), &frame])
                .map(|own| spots(own, (width.min(height) as f32 / 8.0).max(24.0)));
            let pairs = if gone.is_empty() {
                Vec::new()
            } else {
                self.pair(&gone, &come, &Flow::of_like(&before, &pyramid), size)
            };
            self.tracks.clear();
            for (from, to) in pairs.into_iter().map(|(from, to)| (&gone[from], &come[to])) {
                let (step, middle) = ([0, 1].map(|n| to.centre[n] - from.centre[n]), (gain + layer.weight) / 2.0);
                from.draw(step.map(|step| step / 2.0), [gain, middle], codec, size, sum);
                to.draw(step.map(|step| -step / 2.0), [layer.weight, middle], codec, size, sum);
                self.tracks.push((to.centre, step));
            }
            self.tracks.sort_by(|a, b| a.0[1].total_cmp(&b.0[1]));
        }
        self.last = Some((layer.frame.clone(), pyramid, layer.weight));
    }

    /// Spots that are each other's clear first choice. A wrong line is worse than a gap.
    fn pair(&self, gone: &[Spot], come: &[Spot], flow: &Flow, (width, height): (usize, usize)) -> Vec<(usize, usize)> {
        let spacing = ((width * height) as f32 / come.len() as f32).sqrt();
        let choices = gone.par_iter().map(|spot| {
            let ([x, y], radius) = (spot.centre, (spot.pixels.len() as f32).sqrt());
            let tracks = &self.tracks[near(&self.tracks, |track| track.0[1], y, 2.0)];
            let tracked = tracks.iter().find(|track| distance(track.0, spot.centre) < 2.0).map(|track| track.1);
            // With nothing to go by, a light is only paired with one that is nearer than lights lie to each other.
            let alone = (spacing / 4.0).min(width.max(height) as f32 / 6.0).min(16.0 * radius);
            let slack = |step: [f32; 2]| 2.0 + radius / 2.0 + 0.4 * distance(step, [0.0; 2]);
            let flowed = Some(flow.at(x + 0.5, y + 0.5)).filter(|step| distance(*step, [0.0; 2]) > 1.0);
            let guesses = [
                tracked.map(|step| (step, slack(step), 0.0)),
                flowed.map(|step| (step, slack(step), 0.3)),
                Some(([0.0; 2], alone, 0.6)),
            ];
            let mut costs = Vec::new();
            for (step, slack, doubt) in guesses.into_iter().flatten() {
                for n in near(come, |other| other.centre[1], y + step[1], slack) {
                    let (miss, unlikeness) =
                        (distance(come[n].centre, [x + step[0], y + step[1]]) / slack, spot.unlikeness(&come[n]));
                    costs.extend((miss < 1.0 && unlikeness < 0.5).then_some((doubt + miss + unlikeness, n)));
                }
            }
            costs.sort_by(|a, b| a.0.total_cmp(&b.0));
            costs.first().copied().filter(|best| costs.iter().all(|other| other.1 == best.1 || other.0 > best.0 + 0.1))
        });
        let mut suitors = vec![None::<(f32, usize)>; come.len()];
        for (from, (cost, to)) in
            choices.collect::<Vec<_>>().into_iter().enumerate().filter_map(|(n, own)| Some((n, own?)))
        {
            suitors[to] = suitors[to].filter(|best| best.0 <= cost).or(Some((cost, from)));
        }
        suitors.into_iter().enumerate().filter_map(|(to, own)| Some((own?.1, to))).collect()
    }
}
