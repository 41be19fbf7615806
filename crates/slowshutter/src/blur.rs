use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;

use crate::kernel::{BAND_ROWS, Codec, Floats, Need, Scratch, Tile, for_each_band};
use crate::sharp::Softness;
use crate::{
    AsFrame, BlurSettings, Error, Exposure, Format, Frame, FrameBuf, FrameMut, Planner, SharpZone, Span, Time,
};

/// Shutter blur: each output frame is the light that the source gives while its shutter is open.
///
/// Push source frames in order and pull after each, until nothing is ready. After the last, call [`Self::finish`]
/// and pull the rest.
pub struct Blur {
    planner: Planner,
    softness: Softness,
    shape: Option<((usize, usize), Format)>,
    /// The frames that an exposure may still draw on. They are summed in one pass when its shutter closes.
    held: VecDeque<Held>,
    /// Where a shutter spans too many frames to hold: the sums so far of all frames that end by `summed_until`.
    sums: Vec<Sum>,
    summed_until: Option<Time>,
    /// For each frame of the exposure in hand, its place in `held` and the share of the running mean that stays.
    steps: Vec<(usize, f32)>,
    spare_frames: Vec<FrameBuf>,
    spare_sums: Vec<Floats>,
    result: Option<FrameBuf>,
}

struct Held {
    span: Span,
    pixels: Kept,
}

enum Kept {
    Copied(FrameBuf),
    Shared(Arc<dyn AsFrame>),
}

impl Held {
    fn frame(&self) -> Frame<'_> {
        match &self.pixels {
            Kept::Copied(frame) => frame.view(),
            Kept::Shared(frame) => frame.as_frame(),
        }
    }
}

/// The running mean of one exposure.
struct Sum {
    index: i64,
    /// The start of the light that it holds, which a scene cut may move.
    lit_from: Time,
    light: f64,
    mean: Floats,
}

impl Blur {
    /// Blurs a whole clip.
    pub fn new(settings: BlurSettings) -> Self {
        Self::from_planner(Planner::new(settings))
    }

    /// Makes the frames that `planner` plans, such as a [window](Planner::for_window) of a clip.
    pub fn from_planner(planner: Planner) -> Self {
        Self {
            planner,
            softness: Softness::default(),
            shape: None,
            held: VecDeque::new(),
            sums: Vec::new(),
            summed_until: None,
            steps: Vec::new(),
            spare_frames: Vec::new(),
            spare_sums: Vec::new(),
            result: None,
        }
    }

    /// Keeps a part of the frame sharp.
    pub fn with_sharp(mut self, zone: SharpZone) -> Self {
        self.set_sharp(zone);
        self
    }

    /// Changes the sharp zone from the next output frame on.
    pub fn set_sharp(&mut self, zone: SharpZone) {
        self.softness.set(zone);
    }

    /// Takes the frame that is shown during `span`, which starts where the last one ended. It is copied only if a
    /// shutter sees it.
    pub fn push(&mut self, frame: &Frame, span: impl Into<Span>) -> Result<(), Error> {
        let span = span.into();
        if self.admit(frame, span)? {
            let mut copy = FrameBuf::reuse(self.spare_frames.pop(), frame);
            copy.copy_rows(frame);
            self.held.push_back(Held { span, pixels: Kept::Copied(copy) });
        }
        Ok(())
    }

    /// Like [`Self::push`], but keeps the frame itself for as long as it is needed.
    pub fn push_shared(&mut self, frame: Arc<dyn AsFrame>, span: impl Into<Span>) -> Result<(), Error> {
        let span = span.into();
        if self.admit(&frame.as_frame(), span)? {
            self.held.push_back(Held { span, pixels: Kept::Shared(frame) });
        }
        Ok(())
    }

    /// Says that the next frame starts a new scene. No output frame mixes the two.
    pub fn cut(&mut self) {
        self.planner.cut();
    }

    /// Says that the clip has ended, which makes the remaining frames ready.
    pub fn finish(&mut self) {
        self.planner.finish();
    }

    /// Whether later frames would change nothing, since the planner's window has been pulled.
    pub fn is_past_window(&self) -> bool {
        self.planner.is_past_window()
    }

    /// The next output frame and when it is shown, if one is ready.
    pub fn pull(&mut self) -> Option<(Frame<'_>, Span)> {
        let exposure = self.planner.pop()?;
        let mut result = FrameBuf::reuse(self.result.take(), &self.held[0].frame());
        self.expose(&exposure, result.view_mut());
        Some((self.result.insert(result).view(), exposure.shown))
    }

    /// Like [`Self::pull`], but writes to `target`, which has the source's size and format.
    pub fn pull_into(&mut self, target: &mut FrameMut) -> Result<Option<Span>, Error> {
        if let Some((size, format)) = self.shape {
            target.check_shape(size, format)?;
        }
        Ok(self.planner.pop().map(|exposure| {
            self.expose(&exposure, target.view_mut());
            exposure.shown
        }))
    }

    /// Plans for a frame, and says whether its pixels are needed.
    fn admit(&mut self, frame: &Frame, span: Span) -> Result<bool, Error> {
        let (size, format) = self.shape.unwrap_or((frame.size(), frame.format()));
        frame.check_shape(size, format)?;
        self.planner.push(span)?;
        self.shape = Some((size, format));
        self.release();
        // Holding is far quicker than adding to a sum, so hold about as many bytes as two sums would take.
        let per_shutter = (24 * size.0 * size.1 / format.frame_bytes(size.0, size.1)).clamp(2, 16);
        let crowded = self.planner.is_regular() && self.held.len() > per_shutter;
        if crowded && self.held.len() > per_shutter * self.planner.open().len() {
            self.add_held_to_sums(size, self.codec(format));
            self.summed_until = Some(span.start);
            self.release();
        }
        Ok(self.planner.needs(span))
    }

    fn codec(&self, format: Format) -> Codec {
        Codec::new(format, Need { light: self.planner.settings().light, rgb: false, premultiplied: true })
    }

    /// Lets go of the frames that nothing will draw on.
    fn release(&mut self) {
        for _ in 0..self.held.len() {
            let Some(held) = self.held.pop_front() else { break };
            let summed = self.summed_until.is_some_and(|until| held.span.end <= until);
            if if summed { self.planner.is_a_centre(held.span) } else { self.planner.needs(held.span) } {
                self.held.push_back(held);
            } else if let Kept::Copied(frame) = held.pixels {
                self.spare_frames.push(frame);
            }
        }
    }

    /// Takes the exposure's sum so far, if it has one, and lists in `steps` the frames that are still to be added.
    /// Also gives the light of all that together.
    fn prepare(&mut self, exposure: &Exposure) -> (Option<Floats>, f64) {
        let at = self.sums.iter().position(|sum| sum.index == exposure.index);
        let mut sum = at.map(|at| self.sums.swap_remove(at));
        self.spare_sums.extend(sum.take_if(|sum| sum.lit_from != exposure.lit.start).map(|stale| stale.mean));
        let mut total = sum.as_ref().map_or(0.0, |sum| sum.light);
        self.steps.clear();
        for (at, held) in self.held.iter().enumerate() {
            let light = exposure.light(held.span);
            if light > 0.0 && self.summed_until.is_none_or(|until| held.span.end > until) {
                self.steps.push((at, (total / (total + light)) as f32));
                total += light;
            }
        }
        (sum.map(|sum| sum.mean), total)
    }

    /// Adds the frames in `steps` to one tile of a running mean.
    fn add_steps(&self, codec: &Codec, tile: Tile, mean: &mut [f32], scratch: &mut [Scratch; 2]) {
        self.steps.iter().for_each(|&(at, keep)| codec.add(&self.held[at].frame(), tile, mean, keep, scratch));
    }

    fn add_held_to_sums(&mut self, size @ (width, _): (usize, usize), codec: Codec) {
        let channels = codec.format.channels();
        for n in 0..self.planner.open().len() {
            let exposure = self.planner.open()[n].clone();
            let (mean, light) = self.prepare(&exposure);
            if light == 0.0 {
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

    fn expose(&mut self, exposure: &Exposure, mut target: FrameMut) {
        let (codec, size @ (width, _)) = (self.codec(target.format()), target.size());
        let (mut sum, _) = self.prepare(exposure);
        self.softness.prepare(&codec, size);
        let centre = self.held.iter().position(|held| self.planner.may_be_centre(exposure, held.span));
        let centre = centre.expect("the planner has the centre frame kept");
        if sum.is_none() && self.steps.iter().all(|(at, _)| *at == centre) {
            target.copy_rows(&self.held[centre].frame());
            return;
        }
        let (centre, channels) = (self.held[centre].frame(), codec.format.channels());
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
