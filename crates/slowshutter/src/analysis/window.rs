//! The frames around one, and the facts about them. Each is fetched or worked out only when it is asked for.

use std::cell::Cell;
use std::sync::Arc;

use super::cuts::{self, Thumbnail};
use super::motion::{PairRequest, SegmentRequest};
use super::timing::{self, Evidence, Interval, Step};
use super::{AnalysisCache, difference};
use crate::source::{hash, span_before};
use crate::{AsFrame, Cuts, Format, FrameRate, Motion, Plan, Pyramid, Quality, Repeats, Source, Span};

/// How many frames to either side a window has: the least, up to the rate that follows, and the most.
const REACH: i32 = 8;
const RATE_OF_LEAST_REACH: f64 = 60.0;
const MOST_REACH: i32 = 32;

/// What is looked for.
#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub cuts: Cuts,
    pub motion: Motion,
    pub repeats: Repeats,
    pub quality: Quality,
    /// The source's usual rate.
    pub rate: FrameRate,
}

impl Options {
    /// Frames further apart than a pause are separate pictures, and nothing is rebuilt between them.
    pub fn finds_motion(self) -> bool {
        self.motion != Motion::None && self.rate.period() <= Plan::PAUSE
    }

    /// How many frames to either side of one may decide what is found in it.
    pub fn reach(self) -> i32 {
        match (self.finds_motion(), self.cuts) {
            (true, _) => {
                ((f64::from(REACH) * self.rate.as_f64() / RATE_OF_LEAST_REACH) as i32).clamp(REACH, MOST_REACH)
            }
            (false, Cuts::Detect) => cuts::REACH,
            (false, Cuts::Ignore) => 0,
        }
    }
}

/// A source whose frames must have this size and format, and where its analysis is kept.
pub(crate) struct Analysis<'a, S> {
    pub source: &'a S,
    pub cache: &'a AnalysisCache,
    pub options: Options,
    pub shape: ((usize, usize), Format),
}

impl<S: Source> Analysis<'_, S> {
    pub fn frame(&self, span: Span) -> Result<Arc<dyn AsFrame>, S::Error> {
        let frame = self.source.frame(span)?;
        frame.as_frame().check_shape(self.shape.0, self.shape.1)?;
        Ok(frame)
    }

    /// What a frame is cached under. A host may ask for the same frames at another size.
    pub fn key(&self, span: Span) -> u64 {
        hash((self.source.key(span), self.shape.0))
    }
}

/// What is known of one frame of a window.
#[derive(Default)]
struct Slot {
    /// Its span and key. The inner `None` is outside the clip.
    place: Cell<Option<Option<(Span, u64)>>>,
    step: Cell<Option<Step>>,
}

/// Frames are numbered from the one in the middle.
pub(crate) struct Window<'a, S> {
    analysis: &'a Analysis<'a, S>,
    reach: i32,
    slots: [Slot; 2 * MOST_REACH as usize + 1],
}

impl<'a, S: Source> Window<'a, S> {
    /// Around the frame that is shown during `span`.
    pub fn new(analysis: &'a Analysis<'a, S>, span: Span) -> Self {
        let window =
            Self { analysis, reach: analysis.options.reach(), slots: std::array::from_fn(|_| Slot::default()) };
        window.slot(0).place.set(Some(Some((span, analysis.key(span)))));
        window
    }

    fn slot(&self, n: i32) -> &Slot {
        &self.slots[(n + MOST_REACH) as usize]
    }

    /// A frame's span and key, or `None` outside the window or the clip.
    fn place(&self, n: i32) -> Result<Option<(Span, u64)>, S::Error> {
        if n.abs() > self.reach {
            return Ok(None);
        } else if let Some(known) = self.slot(n).place.get() {
            return Ok(known);
        }
        let span = match self.place(n - n.signum())? {
            Some((nearer, _)) if n < 0 => span_before(self.analysis.source, nearer.start)?,
            Some((nearer, _)) => self.analysis.source.span_at(nearer.end)?,
            None => None,
        };
        let place = span.map(|span| (span, self.analysis.key(span)));
        self.slot(n).place.set(Some(place));
        Ok(place)
    }

    /// For a frame that has been seen to be there.
    fn known(&self, n: i32) -> (Span, u64) {
        self.slot(n).place.get().flatten().expect("the frame has been placed")
    }

    /// Whether the frame in the middle starts a scene.
    pub fn starts_scene(&self) -> Result<bool, S::Error> {
        self.is_cut(0)
    }

    fn is_cut(&self, n: i32) -> Result<bool, S::Error> {
        let is_marked = self.analysis.source.is_marked_as_cut(self.known(n).0);
        let distance = |a: i32, b: i32, enough: f32| {
            let Some((first, second)) = self.place(n + a)?.zip(self.place(n + b)?) else { return Ok(None) };
            let key = hash(("distance", first.1, second.1, enough.to_bits()));
            let measure = || Ok(self.thumbnail(first)?.distance(&*self.thumbnail(second)?, enough));
            self.analysis.cache.get_or::<_, S::Error>(key, second.0.end, measure).map(Some)
        };
        Ok(is_marked || self.analysis.options.cuts == Cuts::Detect && cuts::is_cut(distance)?)
    }

    fn thumbnail(&self, (span, key): (Span, u64)) -> Result<Arc<Thumbnail>, S::Error> {
        let Analysis { cache, .. } = self.analysis;
        let shrink = || Ok(cache.share_thumbnail(Thumbnail::of(&self.analysis.frame(span)?.as_frame())));
        cache.get_or(hash(("thumbnail", key)), span.end, shrink)
    }

    fn pyramid(&self, n: i32) -> Result<Arc<Pyramid>, S::Error> {
        let ((span, key), quality) = (self.known(n), self.analysis.options.quality);
        let build = || Ok(Arc::new(Pyramid::new(&self.analysis.frame(span)?.as_frame(), quality)));
        self.analysis.cache.get_or(hash(("pyramid", key, quality)), span.end, build)
    }

    /// How much frame `n` differs from the one before, if both are there.
    fn change(&self, n: i32) -> Result<Option<f32>, S::Error> {
        let Some((before, own)) = self.place(n - 1)?.zip(self.place(n)?) else { return Ok(None) };
        let key = hash(("change", before.1, own.1, self.analysis.options.quality));
        let measure = || Ok(difference::change(&self.pyramid(n - 1)?.levels[0], &self.pyramid(n)?.levels[0]));
        self.analysis.cache.get_or(key, own.0.end, measure).map(Some)
    }

    fn shows_same_picture(&self, n: i32) -> Result<bool, S::Error> {
        let ((before, first_key), (own, key)) = (self.known(n - 1), self.known(n));
        let compare = || {
            let frames = [self.analysis.frame(before)?, self.analysis.frame(own)?];
            Ok::<_, S::Error>(difference::is_recoloured([frames[0].as_frame(), frames[1].as_frame()]))
        };
        Ok(difference::is_slight(|offset| self.change(n + offset), self.reach - 2)?
            && !self.analysis.cache.get_or(hash(("recoloured", first_key, key)), own.end, compare)?)
    }

    /// What is needed to find the motion from frame `n − 1` to frame `n`.
    fn pair(&self, n: i32) -> Result<PairRequest, S::Error> {
        let others = timing::pictures_beside(self, n)?;
        let keys = (self.known(n - 1).1, self.known(n).1, others.map(|other| other.map(|n| self.known(n).1)));
        let [before, after] = others.map(|other| other.map(|n| self.pyramid(n)).transpose());
        Ok(PairRequest {
            key: hash(("pair", keys, self.analysis.options.quality)),
            time: self.known(n).0.end,
            pyramids: [self.pyramid(n - 1)?, self.pyramid(n)?],
            others: [before?, after?],
        })
    }

    /// The parts of the middle frame's time in which motion is rebuilt, in order.
    pub fn intervals(&self) -> Result<[Option<Interval>; 2], S::Error> {
        let options = self.analysis.options;
        if options.finds_motion() { timing::intervals(self, options) } else { Ok([None, None]) }
    }

    /// What is needed to rebuild the motion in one of those.
    pub fn segment(&self, interval: &Interval) -> Result<SegmentRequest, S::Error> {
        let [before, after] =
            interval.beyond.map(|own| own.map(|(n, length)| self.pair(n).map(|pair| (pair, length))).transpose());
        let [first, second] = [interval.step - 1, interval.step].map(|n| {
            let (span, key) = self.known(n);
            self.analysis.frame(span).map(|frame| (frame, hash((key, self.analysis.cache.id))))
        });
        let needs_motion = self.analysis.options.motion != Motion::Flow;
        Ok(SegmentRequest::new(
            interval.instants,
            [first?, second?],
            self.pair(interval.step)?,
            [before?, after?],
            needs_motion,
        ))
    }
}

impl<S: Source> Evidence for Window<'_, S> {
    type Error = S::Error;

    fn span(&self, n: i32) -> Span {
        self.known(n).0
    }

    fn step(&self, n: i32) -> Result<Step, S::Error> {
        if n <= -self.reach || n > self.reach {
            return Ok(Step::Unknown);
        } else if let Some(known) = self.slot(n).step.get() {
            return Ok(known);
        }
        let step = match self.place(n - 1)?.and(self.place(n)?) {
            Some(_) if self.is_cut(n)? => Step::Edge,
            Some(_) if self.shows_same_picture(n)? => Step::Same,
            Some(_) => Step::New,
            None => Step::Edge,
        };
        self.slot(n).step.set(Some(step));
        Ok(step)
    }

    fn distance(&self, n: i32) -> Result<f32, S::Error> {
        Ok(self.pair(n)?.find(self.analysis.cache).distance())
    }
}
