//! From frames to distinct pictures, each at its instant, and the bridges between them.

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;

use super::bridge::Bridge;
use super::pair::Pair;
use super::repeats;
use crate::flow::Pyramid;
use crate::{AsFrame, Format, Lookout, Motion, Point, Quality, Span, Time};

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
    change: Option<f32>,
    /// To the next shot, once that is needed.
    pair: Option<Pair>,
}

/// The most frames that are held while it is unknown whether they are a pause.
const MOST_REPEATS: usize = 32;
/// How many shots to either side decide a shot's instant.
const EVENING: usize = 2;

/// How many bridges are built at once, between frames of this size. The motion of one is found in too few stripes to
/// keep many threads busy. Large frames take most of their time in rendering, and would only fill memory.
fn batch((width, height): (usize, usize)) -> usize {
    rayon::current_num_threads().min((32 << 20) / (width * height)).clamp(1, 16)
}

/// Where a bridge goes, from shot `first` to the next.
struct Site {
    first: usize,
    span: Span,
    instants: [Time; 2],
    /// The first shots of the pairs before and after it that count, and their lengths over its own.
    beyond: [Option<(usize, f32)>; 2],
}

impl Shot {
    fn is_pause(&self) -> bool {
        self.span.duration() > Lookout::PAUSE || self.count > MOST_REPEATS
    }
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

    /// About the most bytes that it holds.
    pub fn bytes_needed(size @ (width, height): (usize, usize), format: Format) -> usize {
        let shot = format.frame_bytes(width, height) + width * height;
        (4 + 2 * EVENING) * shot + batch(size) * (shot + 2 * Bridge::bytes(size))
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
        let change = self.run.back().map(|last| repeats::change(&last.pyramid.levels[0], &pyramid.levels[0]));
        let is_repeat = |last: &&mut Shot| {
            change.is_some_and(|change| repeats::is_slight(change, last.change))
                && !repeats::is_recoloured([last.picture.as_frame(), picture.as_frame()])
        };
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
        let ready = self.run.len().saturating_sub(self.done + 3 + EVENING);
        if ready >= self.batch() {
            self.settle(ready, lookout);
        }
    }

    /// Ends the run.
    pub fn finish(&mut self, lookout: &Lookout) {
        while self.done < self.run.len() {
            self.settle(self.batch().min(self.run.len() - self.done), lookout);
        }
        self.run.clear();
        (self.done, self.has_first) = (0, true);
    }

    fn batch(&self) -> usize {
        self.run.front().map_or(1, |shot| batch(shot.pyramid.size))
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

    /// Hands on the next `count` shots: for each, its bridge to the one after, and then its frames.
    fn settle(&mut self, count: usize, lookout: &Lookout) {
        let shots = self.done..self.done + count;
        let sites: Vec<_> = shots.clone().map(|n| self.site(n, lookout)).collect();
        self.find_motion(&sites);
        let bridges: Vec<_> = sites.par_iter().map(|site| self.bridge(site.as_ref()?).map(Box::new)).collect();
        for (n, bridge) in shots.zip(bridges) {
            self.settled.extend(bridge.map(Settled::Bridge));
            self.settled.extend(self.run[n].frames.drain(..).map(Settled::Frame));
        }
        self.done += count;
        self.run.range_mut(..self.done - 1).for_each(|shot| shot.pair = None);
        while self.done > 1 + EVENING {
            self.run.pop_front();
            (self.done, self.has_first) = (self.done - 1, false);
        }
    }

    /// `None` if no shutter would see a bridge from this shot.
    fn site(&self, n: usize, lookout: &Lookout) -> Option<Site> {
        let next = self.run.get(n + 1)?;
        let between = |n: usize| Span { start: self.instant(n), end: self.instant(n + 1) };
        let own = between(n);
        // With nothing beyond it, the motion carries on to the end of the shot, so a first frame is blurred too.
        let start = if n == 0 && self.has_first { self.run[n].span.start } else { own.start };
        let span = Span { start, end: if n + 2 == self.run.len() { next.span.end } else { own.end } };
        let beyond = [n.checked_sub(1), (n + 2 < self.run.len()).then_some(n + 1)].map(|other| {
            let span = other.map(between).filter(|span| lookout.sees(*span))?;
            other.zip(Some((span.duration().as_secs_f64() / own.duration().as_secs_f64()) as f32))
        });
        let is_seen = lookout.sees(span) && lookout.is_near_window(span);
        is_seen.then_some(Site { first: n, span, instants: [own.start, own.end], beyond })
    }

    /// Makes the pairs that `sites` need.
    fn find_motion(&mut self, sites: &[Option<Site>]) {
        let needs = |site: &Site, n: usize| site.first == n || site.beyond.iter().flatten().any(|other| other.0 == n);
        let missing: Vec<_> = (0..self.run.len())
            .filter(|n| self.run[*n].pair.is_none() && sites.iter().flatten().any(|site| needs(site, *n)))
            .collect();
        let pair = |&n: &usize| {
            let others: Vec<_> =
                [n.wrapping_sub(1), n + 2].iter().filter_map(|n| Some(&self.run.get(*n)?.pyramid)).collect();
            Pair::new(&self.run[n].pyramid, &self.run[n + 1].pyramid, &others)
        };
        let pairs: Vec<_> = missing.par_iter().map(pair).collect();
        missing.into_iter().zip(pairs).for_each(|(n, pair)| self.run[n].pair = Some(pair));
    }

    fn bridge(&self, site: &Site) -> Option<Bridge> {
        let beyond = [0, 1].map(|end| {
            site.beyond[end].and_then(|(other, length)| Some((&self.run[other].pair.as_ref()?.sides[1 - end], length)))
        });
        let pair =
            self.run[site.first].pair.as_ref().filter(|pair| self.motion != Motion::Auto || pair.has_motion())?;
        let pictures = [0, 1].map(|end| self.run[site.first + end].picture.clone());
        Some(Bridge::new(site.span, site.instants, pictures, pair, beyond))
    }
}
