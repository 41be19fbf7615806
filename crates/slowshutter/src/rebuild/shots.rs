//! From frames to distinct pictures, each at its instant, and the bridges between them.

use std::collections::VecDeque;
use std::sync::Arc;

use super::bridge::Bridge;
use super::pair::Pair;
use crate::flow::{Plane, Pyramid};
use crate::{AsFrame, Lookout, Motion, Point, Quality, Span, Time};

/// A frame on its way to the shutter.
pub(crate) struct Arrival {
    pub span: Span,
    /// `None` where no shutter is near.
    pub pixels: Option<Arc<dyn AsFrame>>,
    /// Whether it starts a scene.
    pub is_cut: bool,
    /// Where the subject is, if one is being followed.
    pub subject: Option<Point>,
}

/// What has been worked out, in order of time. A bridge comes before any frame that it overlaps.
pub(crate) enum Settled {
    Frame(Arrival),
    Bridge(Box<Bridge>),
}

/// A picture, which one or more frames show.
struct Shot {
    picture: Arc<dyn AsFrame>,
    pyramid: Pyramid,
    span: Span,
    /// Those that have not been handed on.
    frames: Vec<Arrival>,
    /// How many there are in all, and the length of the first.
    count: usize,
    frame_length: Time,
    /// How much it differs from the shot before.
    change: f32,
    /// To the next shot, once that is needed.
    pair: Option<Pair>,
}

/// The most frames that are held while it is unknown whether they are a pause.
const MOST_REPEATS: usize = 32;
/// How many shots to either side decide a shot's instant.
const EVENING: usize = 2;

impl Shot {
    fn is_pause(&self) -> bool {
        self.span.duration() > Lookout::PAUSE || self.count > MOST_REPEATS
    }
}

/// The largest mean difference in any square of 4x4 cells.
fn change(a: &Plane, b: &Plane) -> f32 {
    let (mut sums, mut most) = (vec![0.0f32; a.width.next_multiple_of(4)], 0.0f32);
    for top in (0..a.height).step_by(4) {
        sums.fill(0.0);
        for y in top..a.height.min(top + 4) {
            sums.iter_mut().zip(a.row(y).iter().zip(b.row(y))).for_each(|(sum, (a, b))| *sum += (a - b).abs());
        }
        most = sums.as_chunks::<4>().0.iter().map(|square| square.iter().sum()).fold(most, f32::max);
    }
    most / 16.0
}

pub(crate) struct Shots {
    motion: Motion,
    /// Chosen at the first frame, unless it has been before.
    pub quality: Option<Quality>,
    /// Shots that follow each other with no cut, pause or gap. The last may yet be repeated, or be a pause.
    run: VecDeque<Shot>,
    /// How many of them have been handed on, and whether the first of the run is among those still here.
    done: usize,
    has_first: bool,
    pub settled: VecDeque<Settled>,
}

impl Shots {
    pub fn new(motion: Motion) -> Self {
        Self { motion, quality: None, run: VecDeque::new(), done: 0, has_first: true, settled: VecDeque::new() }
    }

    pub fn push(&mut self, frame: Arrival, lookout: &Lookout) {
        let Some(picture) = frame.pixels.clone().filter(|_| lookout.rebuilds()) else {
            self.finish(lookout);
            return self.settled.push_back(Settled::Frame(frame));
        };
        if frame.is_cut {
            self.finish(lookout);
        }
        let quality = *self.quality.get_or_insert_with(|| lookout.quality(frame.span.duration()));
        let pyramid = Pyramid::new(&picture.as_frame(), quality);
        let change = self.run.back().map_or(f32::MAX, |last| change(&last.pyramid.levels[0], &pyramid.levels[0]));
        // A lossy encoder makes a repeat differ a little, but far less than a real step of the same clip does.
        let is_repeat =
            |last: &&mut Shot| change <= (last.change * 0.12).min(3.0) && (change < 0.25 || last.change < f32::MAX);
        if let Some(last) = self.run.back_mut().filter(is_repeat) {
            (last.span.end, last.count) = (frame.span.end, last.count + 1);
            last.frames.push(frame);
        } else {
            if self.run.back().is_some_and(Shot::is_pause) {
                self.finish(lookout);
            } else if let Some(last) = self.run.back_mut() {
                last.frames.iter_mut().for_each(|repeat| repeat.pixels = Some(last.picture.clone()));
            }
            let (span, frames) = (frame.span, vec![frame]);
            self.run.push_back(Shot {
                picture,
                pyramid,
                span,
                frames,
                count: 1,
                frame_length: span.duration(),
                change,
                pair: None,
            });
        }
        if let Some(mut pause) = self.run.pop_back_if(|last| last.is_pause()) {
            self.finish(lookout);
            self.settled.extend(pause.frames.drain(..).map(Settled::Frame));
            self.run.push_back(pause);
        }
        // A bridge bends toward the shot after its second, whose instant needs some more; and the last is not final.
        while self.done + 3 + EVENING < self.run.len() {
            self.settle(lookout);
        }
    }

    /// Ends the run.
    pub fn finish(&mut self, lookout: &Lookout) {
        while self.done < self.run.len() {
            self.settle(lookout);
        }
        self.run.clear();
        (self.done, self.has_first) = (0, true);
    }

    /// The middle of a shot. Among repeats, a recorder has rounded the shots' true times to its own frames, and
    /// the mean of their neighbours' times undoes that.
    fn instant(&self, n: usize) -> Time {
        let (shot, reach) = (&self.run[n], EVENING.min(n).min(self.run.len() - 1 - n));
        let near = || self.run.range(n - reach..=n + reach);
        if near().all(|shot| shot.count == 1) {
            return shot.span.middle();
        }
        let shift = near().map(|other| (other.span.middle() - shot.span.middle()).as_secs_f64()).sum::<f64>()
            / near().len() as f64;
        shot.span.middle() + shot.frame_length.times((shift / shot.frame_length.as_secs_f64()).clamp(-0.45, 0.45))
    }

    /// Hands on the next shot's bridge to the one after, and its frames.
    fn settle(&mut self, lookout: &Lookout) {
        let n = self.done;
        let bridge = (n + 1 < self.run.len()).then(|| self.bridge(n, lookout)).flatten();
        self.settled.extend(bridge.map(Box::new).map(Settled::Bridge));
        self.settled.extend(self.run[n].frames.drain(..).map(Settled::Frame));
        self.done += 1;
        if self.done > 1 + EVENING {
            self.run.pop_front();
            (self.done, self.has_first) = (self.done - 1, false);
        }
        if let Some(old) = self.done.checked_sub(2) {
            self.run[old].pair = None;
        }
    }

    fn bridge(&mut self, n: usize, lookout: &Lookout) -> Option<Bridge> {
        let between = |n: usize| Span { start: self.instant(n), end: self.instant(n + 1) };
        let own = between(n);
        // With nothing beyond it, the motion carries on to the end of the shot, so a first frame is blurred too.
        let start = if n == 0 && self.has_first { self.run[n].span.start } else { own.start };
        let span = Span { start, end: if n + 2 == self.run.len() { self.run[n + 1].span.end } else { own.end } };
        if !lookout.sees(span) || !lookout.is_near_window(span) {
            return None;
        }
        let beyond = [n.checked_sub(1), (n + 2 < self.run.len()).then_some(n + 1)].map(|other| {
            let span = other.map(between).filter(|span| lookout.sees(*span))?;
            other.zip(Some((span.duration().as_secs_f64() / own.duration().as_secs_f64()) as f32))
        });
        for n in beyond.iter().flatten().map(|(other, _)| *other).chain([n]) {
            if self.run[n].pair.is_none() {
                let others: Vec<_> =
                    [n.wrapping_sub(1), n + 2].iter().filter_map(|n| Some(&self.run.get(*n)?.pyramid)).collect();
                self.run[n].pair = Some(Pair::new(&self.run[n].pyramid, &self.run[n + 1].pyramid, &others));
            }
        }
        let side = |end: usize| {
            beyond[end].and_then(|(other, length)| Some((&self.run[other].pair.as_ref()?.sides[1 - end], length)))
        };
        let (first, second) = (&self.run[n], &self.run[n + 1]);
        let pair = first.pair.as_ref().filter(|pair| self.motion != Motion::Auto || pair.has_motion())?;
        Some(Bridge::new(
            span,
            [own.start, own.end],
            [first.picture.clone(), second.picture.clone()],
            pair,
            [side(0), side(1)],
        ))
    }
}
