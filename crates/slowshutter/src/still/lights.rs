//! Joins the dots that a moving light leaves in frame after frame.
//!
//! What has changed between two frames is drawn along the flow. A lone lamp or a star that jumps further than its own
//! width is too small for flow, so such lights are paired one by one.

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
        found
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
    /// Whether it is a whole light that stands out in its `own` frame and is gone in the `other`. The sliver by which
    /// a large lamp has moved is not, nor is a road that it lights.
    fn is_a_light(&self, own: &Pyramid, other: &Pyramid, (width, height): (usize, usize)) -> bool {
        let at = |frame: &Pyramid, (y, x): (i32, i32)| {
            f32::from(
                frame.full[y.clamp(0, height as i32 - 1) as usize * width + x.clamp(0, width as i32 - 1) as usize],
            )
        };
        let mut places: Vec<_> = self.pixels.iter().map(|(y, x, _)| (*y, *x)).collect();
        places.sort_unstable();
        let peak =
            places.iter().fold(places[0], |best, next| if at(own, *next) > at(own, best) { *next } else { best });
        let around = places.iter().flat_map(|&(y, x)| [(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)]);
        let mut rim = around.filter(|place| {
            places.binary_search(place).is_err()
                && (0..height as i32).contains(&place.0)
                && (0..width as i32).contains(&place.1)
        });
        at(other, peak) < 0.7 * at(own, peak) && rim.all(|place| at(own, place) < 0.85 * at(own, peak))
    }

    /// From 0 for the same colour and amount of light, to 1.
    fn unlikeness(&self, other: &Self) -> f32 {
        let pairs = || self.colour.iter().zip(other.colour);
        pairs().map(|(a, b)| (a - b).abs()).sum::<f32>() / pairs().map(|(a, b)| a + b).sum::<f32>()
    }
}

/// The exposure so far.
struct Paper<'a> {
    sum: &'a mut [f32],
    /// For each column: where its first row is among the floats, and how far on its second is.
    columns: Vec<(usize, usize)>,
    pair_floats: usize,
    height: usize,
    channels: usize,
}

impl<'a> Paper<'a> {
    fn new(sum: &'a mut [f32], codec: &Codec, (width, height): (usize, usize)) -> Self {
        let channels = codec.format.channels();
        let columns = Tile::all(width, 0..2)
            .flat_map(|tile| codec.place(channels, width, 0, tile).take(tile.width).map(move |at| (at, tile.pitch)));
        Self {
            sum,
            columns: columns.collect(),
            pair_floats: codec.frame_floats(channels, (width, 2)),
            height,
            channels,
        }
    }

    /// Lightens it with a pixel all the way to `step`. The gain goes from one to the other.
    fn draw(&mut self, &(y, x, light): &Lit, step: [f32; 2], gains: [f32; 2]) {
        let count = step[0].abs().max(step[1].abs()).ceil();
        for share in (1..=count as u32).map(|n| n as f32 / count) {
            let [x, y] = [x as f32 + step[0] * share, y as f32 + step[1] * share]
                .map(|at| ((at + 1.5) as usize).wrapping_sub(1));
            let Some((start, pitch)) = self.columns.get(x).filter(|_| y < self.height) else { return };
            let (at, gain) =
                (y / 2 * self.pair_floats + start + y % 2 * pitch, gains[0] + (gains[1] - gains[0]) * share);
            for (channel, light) in light.iter().enumerate().take(self.channels) {
                let value = &mut self.sum[at + 2 * pitch * channel];
                *value = value.max(light * gain);
            }
        }
    }
}

/// One frame of a pair, with the flow to the other.
struct Side<'a> {
    pyramid: &'a Pyramid,
    flow: Flow,
}

impl Side<'_> {
    /// Where a pixel goes, if the `other` frame is as bright there and its flow leads back.
    fn step(&self, other: &Self, (width, height): (usize, usize), &(y, x, _): &Lit) -> Option<[f32; 2]> {
        let step = self.flow.at(x as f32 + 0.5, y as f32 + 0.5);
        let (to, length) = ([x as f32 + 0.5 + step[0], y as f32 + 0.5 + step[1]], distance(step, [0.0; 2]));
        if length < 1.0 || !(0.0..width as f32).contains(&to[0]) || !(0.0..height as f32).contains(&to[1]) {
            return None;
        }
        let here = f32::from(self.pyramid.full[y as usize * width + x as usize]);
        let there = f32::from(other.pyramid.full[to[1] as usize * width + to[0] as usize]);
        let returns = || distance(other.flow.at(to[0], to[1]), step.map(|step| -step)) < 1.0 + 0.15 * length;
        ((here - there).abs() < 4.0 + 0.1 * here && returns()).then_some(step)
    }
}

impl Lights {
    /// Draws into `sum` the way of each light from the last frame to this one.
    pub fn join(&mut self, layer: &Layer, codec: &Codec, light: Light, sum: &mut [f32]) {
        let (frame, pyramid) = (layer.frame.as_frame(), Pyramid::new(&layer.frame.as_frame(), Quality::Default));
        if let Some((last, before, gain)) = self.last.take() {
            let (size, changed) = (frame.size(), changed(codec, light, [&last.as_frame(), &frame]));
            if changed.iter().all(|own| !own.is_empty()) {
                let side = |pyramid, other| Side { pyramid, flow: Flow::of_like(pyramid, other) };
                let sides = rayon::join(|| side(&before, &pyramid), || side(&pyramid, &before));
                self.draw(changed, sides.into(), [gain, layer.weight], &mut Paper::new(sum, codec, size));
            }
        }
        self.last = Some((layer.frame.clone(), pyramid, layer.weight));
    }

    fn draw(&mut self, changed: [Vec<Lit>; 2], sides: [Side; 2], gains: [f32; 2], paper: &mut Paper) {
        let size @ (width, height) = (paper.columns.len(), paper.height);
        let step = |n: usize, pixel: &Lit| sides[n].step(&sides[1 - n], size, pixel);
        for (n, pixels) in changed.iter().enumerate() {
            let strokes: Vec<_> = pixels.par_iter().filter_map(|pixel| Some((pixel, step(n, pixel)?))).collect();
            strokes.into_iter().for_each(|(pixel, step)| paper.draw(pixel, step, [gains[n], gains[1 - n]]));
        }
        let ([gone, come], largest) = (changed, (width.min(height) as f32 / 8.0).max(24.0));
        let (mut gone, mut come) = rayon::join(|| spots(gone, largest), || spots(come, largest));
        let clutter: Vec<_> = gone.iter().map(|spot| spot.centre).collect();
        let is_left = |n: usize, spot: &Spot| {
            3 * spot.pixels.iter().filter(|pixel| step(n, pixel).is_some()).count() < spot.pixels.len()
        };
        gone.retain(|spot| is_left(0, spot) && spot.is_a_light(sides[0].pyramid, sides[1].pyramid, size));
        come.retain(|spot| is_left(1, spot) && spot.is_a_light(sides[1].pyramid, sides[0].pyramid, size));
        let pairs = self.pair(&gone, &come, &clutter, &sides[0].flow, size);
        self.tracks.clear();
        for (from, to) in pairs.into_iter().map(|(from, to)| (&gone[from], &come[to])) {
            let (step, middle) = ([0, 1].map(|n| to.centre[n] - from.centre[n]), (gains[0] + gains[1]) / 2.0);
            from.pixels.iter().for_each(|pixel| paper.draw(pixel, step.map(|step| step / 2.0), [gains[0], middle]));
            to.pixels.iter().for_each(|pixel| paper.draw(pixel, step.map(|step| -step / 2.0), [gains[1], middle]));
            self.tracks.push((to.centre, step));
        }
        self.tracks.sort_by(|a, b| a.0[1].total_cmp(&b.0[1]));
    }

    /// Spots that are each other's clear first choice. A wrong line is worse than a gap.
    fn pair(
        &self,
        gone: &[Spot],
        come: &[Spot],
        clutter: &[[f32; 2]],
        flow: &Flow,
        (width, height): (usize, usize),
    ) -> Vec<(usize, usize)> {
        let choices = gone.par_iter().map(|spot| {
            let ([x, y], radius) = (spot.centre, (spot.pixels.len() as f32).sqrt());
            let tracks = &self.tracks[near(&self.tracks, |track| track.0[1], y, 2.0)];
            let tracked = tracks.iter().find(|track| distance(track.0, spot.centre) < 2.0).map(|track| track.1);
            // A guess may not be off by enough to take a neighbour for the light itself.
            let reach = (width.max(height) as f32 / 6.0).min(16.0 * radius);
            let others =
                clutter[near(clutter, |other| other[1], y, 2.0 * reach)].iter().filter(|other| **other != spot.centre);
            let alone = others.map(|other| distance(*other, spot.centre) / 2.0).fold(reach, f32::min);
            let slack = |step: [f32; 2]| (2.0 + radius / 2.0 + 0.4 * distance(step, [0.0; 2])).min(alone);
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
