//! Joins the dots that a moving light leaves in frame after frame.
//!
//! What has changed between two frames is drawn along the flow. A lone lamp or a star that jumps further than its own
//! width is too small for flow, so such lights are paired one by one.

mod changes;
mod spots;
mod strokes;
mod tracks;

use std::ops::Range;

use rayon::prelude::*;

use self::changes::{Lit, changed};
use self::spots::Spots;
use self::strokes::Stroke;
use self::tracks::Tracks;
use super::Layer;
use crate::kernel::PixelConverter;
use crate::{Flow, Light, Pyramid, Quality};

/// Pairs of frames are studied side by side, up to about this many pixels in all.
const PIXELS_AT_ONCE: usize = 20_000_000;

#[derive(Default)]
pub(super) struct Lights {
    last: Option<(Layer, Pyramid)>,
    tracks: Tracks,
}

/// What happens between two frames. Each part is for the earlier frame, and then for the later.
struct Gap {
    gains: [f32; 2],
    flowing: [Vec<Stroke>; 2],
    spots: [Spots; 2],
    /// From the earlier frame to the later.
    flow: Flow,
}

fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// The places in a list, which is in order of `row`, that are within `reach` rows of `y`.
fn near<T>(list: &[T], row: impl Fn(&T) -> f32, y: f32, reach: f32) -> Range<usize> {
    list.partition_point(|own| row(own) < y - reach)..list.partition_point(|own| row(own) <= y + reach)
}

/// A pixel's brightness. Beyond the edges, they repeat.
fn brightness(frame: &Pyramid, x: i32, y: i32) -> f32 {
    let (width, height) = frame.size;
    frame.full[y.clamp(0, height as i32 - 1) as usize * width + x.clamp(0, width as i32 - 1) as usize].into()
}

/// Where a pixel of one frame goes, if the other is as bright there and its flow leads back.
fn step([own, other]: [&Pyramid; 2], [there, back]: [&Flow; 2], pixel: &Lit) -> Option<[f32; 2]> {
    let ([x, y], (width, height)) = (pixel.place().map(|at| at + 0.5), own.size);
    let step = there.at(x, y);
    let (to, length) = ([x + step[0], y + step[1]], distance(step, [0.0; 2]));
    if length < 1.0 || !(0.0..width as f32).contains(&to[0]) || !(0.0..height as f32).contains(&to[1]) {
        return None;
    }
    let (before, after) = (brightness(own, pixel.x, pixel.y), brightness(other, to[0] as i32, to[1] as i32));
    let returns = || distance(back.at(to[0], to[1]), step.map(|step| -step)) < 1.0 + 0.15 * length;
    ((before - after).abs() < 4.0 + 0.1 * before && returns()).then_some(step)
}

fn both<T: Send>(work: impl Fn(usize) -> T + Sync) -> [T; 2] {
    rayon::join(|| work(0), || work(1)).into()
}

impl Gap {
    /// `None` unless light has left one place and come to another.
    fn between(frames: &[(Layer, Pyramid)], converter: &PixelConverter, light: Light) -> Option<Self> {
        let changed = changed(converter, light, &[0, 1].map(|n| frames[n].0.frame.as_frame()));
        if changed.iter().any(Vec::is_empty) {
            return None;
        }
        let flows = both(|n| Flow::of_like(&frames[n].1, &frames[1 - n].1));
        let [(leaving, gone), (arriving, come)] = both(|n| {
            let (pixels, pyramids) = (&changed[n], [n, 1 - n].map(|n| &frames[n].1));
            let steps: Vec<_> = pixels.par_iter().map(|own| step(pyramids, [&flows[n], &flows[1 - n]], own)).collect();
            let gains = [n, 1 - n].map(|n| frames[n].0.weight);
            let strokes = pixels
                .iter()
                .zip(&steps)
                .filter_map(|(from, step)| Some(Stroke { from: *from, step: (*step)?, gains }));
            (strokes.collect(), Spots::among(pixels, &steps, pyramids))
        });
        let ([flow, _], gains) = (flows, [0, 1].map(|n| frames[n].0.weight));
        Some(Self { gains, flowing: [leaving, arriving], spots: [gone, come], flow })
    }

    /// Each of two paired spots is drawn half of the way to the other.
    fn jumps(&self, tracks: &mut Tracks, size: (usize, usize)) -> Vec<Stroke> {
        let (mut strokes, middle) = (Vec::new(), (self.gains[0] + self.gains[1]) / 2.0);
        for pair in tracks.advance(&self.spots[0], &self.spots[1], &self.flow, size) {
            for n in 0..2 {
                let step = [0, 1].map(|axis| (pair[1 - n].centre[axis] - pair[n].centre[axis]) / 2.0);
                strokes.extend(pair[n].pixels.iter().map(|&from| Stroke {
                    from,
                    step,
                    gains: [self.gains[n], middle],
                }));
            }
        }
        strokes.sort_by_key(|stroke| stroke.from.y);
        strokes
    }
}

impl Lights {
    /// Draws into `sum` the way of each light to each of these frames from the one before it.
    pub fn join(
        &mut self,
        layers: &[Layer],
        converter: &PixelConverter,
        light: Light,
        size: (usize, usize),
        sum: &mut [f32],
    ) {
        for layers in layers.chunks((PIXELS_AT_ONCE / (size.0 * size.1)).clamp(1, rayon::current_num_threads() * 2)) {
            let mut frames = Vec::from_iter(self.last.take());
            frames.par_extend(
                layers.par_iter().map(|own| (own.clone(), Pyramid::new(&own.frame.as_frame(), Quality::Default))),
            );
            let gaps: Vec<_> = frames.par_windows(2).filter_map(|pair| Gap::between(pair, converter, light)).collect();
            let jumps: Vec<_> = gaps.iter().map(|gap| gap.jumps(&mut self.tracks, size)).collect();
            let lists: Vec<_> = gaps.iter().flat_map(|gap| &gap.flowing).chain(&jumps).map(Vec::as_slice).collect();
            strokes::draw(&lists, converter, size, sum);
            self.last = frames.pop();
        }
    }
}
