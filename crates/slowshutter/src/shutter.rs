//! The shutters that are open, and the light that they have still to sum.

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;

use crate::kernel::{BAND_ROWS, Codec, Floats, Need, Scratch, Tile, copy, for_each_band};
use crate::rebuild::{Arrival, Bridge, Renderer};
use crate::softness::Softness;
use crate::{AsFrame, Exposure, Format, FrameMut, Planner, Point, RunningMean, SharpZone, Span, Time};

pub(crate) struct Shutters {
    pub planner: Planner,
    pub softness: Softness,
    rebuilds: bool,
    /// What an exposure may still draw on. Frames are summed in one pass when its shutter closes.
    held: VecDeque<Held>,
    bridges: VecDeque<Bridge>,
    /// Where a shutter spans too many frames to hold: the sums of all light before `summed_until`.
    sums: Vec<Sum>,
    summed_until: Option<Time>,
    /// For each frame of the exposure in hand, its place in `held` and the share of the running mean that stays.
    steps: Vec<(usize, f32)>,
    spare_sums: Vec<Floats>,
    renderer: Renderer,
}

struct Held {
    span: Span,
    /// The part of that which no bridge stands in for.
    own: Span,
    pixels: Arc<dyn AsFrame>,
    subject: Option<Point>,
}

/// The running mean of one exposure.
struct Sum {
    index: i64,
    /// The start of the light that it holds, which a scene cut may move.
    lit_from: Time,
    light: RunningMean,
    mean: Floats,
}

/// The share of the mean that stays when `light` is added.
fn keep(total: &mut RunningMean, light: f64) -> f32 {
    total.add(light).expect("an exposure's light is from 0 to 1") as f32
}

impl Shutters {
    pub fn new(planner: Planner, rebuilds: bool) -> Self {
        Self {
            planner,
            softness: Softness::default(),
            rebuilds,
            held: VecDeque::new(),
            bridges: VecDeque::new(),
            sums: Vec::new(),
            summed_until: None,
            steps: Vec::new(),
            spare_sums: Vec::new(),
            renderer: Renderer::default(),
        }
    }

    pub fn take_bridge(&mut self, bridge: Bridge) {
        self.bridges.push_back(bridge);
    }

    pub fn take_frame(&mut self, Arrival { span, pixels, is_cut, subject }: Arrival) {
        if is_cut {
            self.planner.cut();
        }
        self.planner.push(span).expect("the lookout took the same span");
        self.release(span.start);
        let Some(pixels) = pixels.filter(|_| self.planner.needs(span)) else { return };
        let (size, format) = (pixels.as_frame().size(), pixels.as_frame().format());
        let per_shutter = self.most_held(size, format);
        let crowded = self.planner.is_regular() && self.held.len() > per_shutter;
        if crowded && self.held.len() > per_shutter * self.planner.open().len() {
            self.add_held_to_sums(size, self.codec(format), span.start);
            self.summed_until = Some(span.start);
            self.release(span.start);
        }
        let mut own = span;
        for bridge in self.bridges.iter().filter(|bridge| bridge.span.start < span.end && span.start < bridge.span.end)
        {
            if bridge.span.start <= own.start { own.start = bridge.span.end } else { own.end = bridge.span.start }
        }
        self.held.push_back(Held { span, own, pixels, subject });
    }

    /// How many frames are held for each open shutter. Holding is far quicker than adding to a sum, so it is about as
    /// many bytes as two sums would take.
    fn most_held(&self, (width, height): (usize, usize), format: Format) -> usize {
        (24 * width * height / format.frame_bytes(width, height)).clamp(2, if self.rebuilds { 8 } else { 16 })
    }

    /// About the most bytes that it holds, for source frames of this usual `length`.
    pub fn bytes_needed(&self, size: (usize, usize), format: Format, length: Time) -> f64 {
        let settings = self.planner.settings();
        let interval = settings.fps.map_or(length, |fps| fps.period());
        let open = settings.shutter.open_for(interval);
        let shutters = (open.as_secs_f64() / interval.as_secs_f64()).ceil();
        let spanned = settings.speed.source(open).as_secs_f64() / length.as_secs_f64() + 1.0;
        let held = spanned.min(shutters * self.most_held(size, format) as f64);
        let sums = if held < spanned { shutters } else { f64::from(self.rebuilds) };
        let frame = format.frame_bytes(size.0, size.1) + if self.rebuilds { Bridge::bytes(size) } else { 0 };
        held * frame as f64 + sums * (4 * self.codec(format).frame_floats(format.channels(), size)) as f64
    }

    fn codec(&self, format: Format) -> Codec {
        Codec::new(format, Need { light: self.planner.settings().light, rgb: self.rebuilds, premultiplied: true })
    }

    /// Lets go of what nothing will draw on, up to `now`.
    fn release(&mut self, now: Time) {
        let (planner, summed) =
            (&mut self.planner, |span: Span| self.summed_until.is_some_and(|until| span.end <= until));
        self.held
            .retain(|held| if summed(held.span) { planner.is_a_centre(held.span) } else { planner.needs(held.span) });
        self.bridges.retain(|bridge| !summed(bridge.span) && (bridge.span.end > now || planner.needs(bridge.span)));
    }

    /// The exposure's sum so far, if it has one, with its bridges added up to `until`. The frames that are still to
    /// be added are listed in `steps`, and counted in the light.
    fn prepare(
        &mut self,
        exposure: &Exposure,
        size: (usize, usize),
        codec: &Codec,
        until: Time,
    ) -> (Option<Floats>, RunningMean) {
        let at = self.sums.iter().position(|sum| sum.index == exposure.index);
        let mut sum = at.map(|at| self.sums.swap_remove(at));
        self.spare_sums.extend(sum.take_if(|sum| sum.lit_from != exposure.lit.start).map(|stale| stale.mean));
        let (mut total, mut mean) = (sum.as_ref().map(|sum| sum.light).unwrap_or_default(), sum.map(|sum| sum.mean));
        let (from, until) = (
            self.summed_until.map_or(exposure.lit.start, |time| time.max(exposure.lit.start)),
            until.min(exposure.lit.end),
        );

        for bridge in &self.bridges {
            let span = Span { start: bridge.span.start.max(from), end: bridge.span.end.min(until) };
            let flash = if span.start < span.end && span.end == exposure.lit.end { exposure.flash() } else { 0.0 };
            for (span, light) in [(span, exposure.streak(span)), (Span { start: span.end, ..span }, flash)] {
                if light > 0.0 {
                    let mean = mean.get_or_insert_with(|| self.spare_sums.pop().unwrap_or_default());
                    mean.fit(codec.frame_floats(codec.format.channels(), size));
                    self.renderer.add(bridge, exposure, span, codec, mean, keep(&mut total, light));
                }
            }
        }
        self.steps.clear();
        for (at, held) in
            self.held.iter().enumerate().filter(|(_, held)| held.span.end > from && held.own.start < held.own.end)
        {
            let light = exposure.light(held.own);
            if light > 0.0 {
                self.steps.push((at, keep(&mut total, light)));
            }
        }
        (mean, total)
    }

    /// Adds the frames in `steps` to one tile of a running mean.
    fn add_steps(&self, codec: &Codec, tile: Tile, mean: &mut [f32], scratch: &mut [Scratch; 2]) {
        self.steps
            .iter()
            .for_each(|&(at, keep)| codec.add(&self.held[at].pixels.as_frame(), tile, mean, keep, scratch));
    }

    fn add_held_to_sums(&mut self, size @ (width, _): (usize, usize), codec: Codec, until: Time) {
        let channels = codec.format.channels();
        for n in 0..self.planner.open().len() {
            let exposure = self.planner.open()[n].clone();
            let (mean, light) = self.prepare(&exposure, size, &codec, until);
            if light.total() == 0.0 {
                continue;
            }
            let mut mean = mean.or_else(|| self.spare_sums.pop()).unwrap_or_default();
            mean.fit(codec.frame_floats(channels, size));
            let bands = mean.par_chunks_mut(codec.frame_floats(channels, (width, BAND_ROWS)));
            bands.enumerate().for_each(|(band, mean)| {
                let (top, mut scratch) = (band * BAND_ROWS, [Scratch::new(), Scratch::new()]);
                for tile in Tile::all(width, top..size.1.min(top + BAND_ROWS)) {
                    self.add_steps(&codec, tile, &mut mean[codec.place(channels, width, top, tile)], &mut scratch);
                }
            });
            self.sums.push(Sum { index: exposure.index, lit_from: exposure.lit.start, light, mean });
        }
    }

    pub fn expose(&mut self, exposure: &Exposure, target: FrameMut) {
        let (codec, size @ (width, _)) = (self.codec(target.format()), target.size());
        let (mut sum, _) = self.prepare(exposure, size, &codec, exposure.lit.end);
        let centre = self.held.iter().position(|held| self.planner.may_be_centre(exposure, held.span));
        let centre = centre.expect("the planner has the centre frame kept");
        if sum.is_none() && self.steps.iter().all(|(at, _)| *at == centre) {
            return copy(&self.held[centre].pixels.as_frame(), target);
        }
        if let Some(point) = self.held[centre].subject {
            self.softness.set(SharpZone::Subject(point));
        }
        self.softness.prepare(&codec, size);
        let (centre, channels) = (self.held[centre].pixels.as_frame(), codec.format.channels());
        for_each_band(target, sum.as_deref_mut().unwrap_or_default(), &|mut band, sum| {
            let (mut room, mut scratch) = (Scratch::new(), [Scratch::new(), Scratch::new()]);
            for tile in Tile::all(width, band.rows()) {
                let mean = match sum {
                    [] => codec.room(tile, &mut room),
                    _ => &mut sum[codec.place(channels, width, band.rows().start, tile)],
                };
                self.add_steps(&codec, tile, mean, &mut scratch);
                self.softness.sharpen(&codec, &centre, tile, mean, &mut scratch);
                codec.straighten(&centre, tile, mean, &mut scratch[0]);
                codec.write(&mut band, tile, mean, &mut scratch[0]);
            }
        });
        self.spare_sums.extend(sum);
    }
}
