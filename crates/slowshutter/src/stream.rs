use std::collections::VecDeque;
use std::sync::Arc;

use crate::analysis::{find_segments, segments_at_once};
use crate::integral::{Integral, most_held};
use crate::lookahead::{Buffered, Lookahead, Stop};
use crate::motion_compensation::{FlowSegment, SegmentRenderer};
use crate::*;

/// A blur or a trail of frames that come in order. It gives the frames that a [`Renderer`] does.
///
/// Push source frames and pull after each, until nothing is ready. After the last, call [`Self::finish`] and pull the
/// rest. Rebuilding motion and finding cuts look some frames ahead, so output comes that much later.
pub struct Stream {
    renderer: Renderer,
    has_rate: bool,
    /// The caller's time of the clip's first frame.
    origin: Option<Time>,
    /// Only the output frames of this time of the source are made.
    range: Span,
    shape: Option<((usize, usize), Format)>,
    lookahead: Lookahead,
    next_is_cut: bool,
    /// The played time from which the next output frame is looked for, once that is known.
    next: Option<Time>,
    /// Exposures that have been opened and not pulled, in order, and when each is shown.
    open: VecDeque<(Integral, Span)>,
    workspace: Workspace,
    /// Copies of borrowed frames. One that nothing else refers to is used again.
    copies: Vec<Arc<FrameBuf>>,
    result: Option<FrameBuf>,
}

/// How many exposures may wait for each segment that is found at once. In slow motion, many share one.
const MOST_WAITING: usize = 4;

impl Stream {
    /// For a whole clip.
    pub fn new(effect: impl Into<Effect>) -> Self {
        let until_told = FrameRate::new(30, 1).expect("both are above 0");
        Self {
            renderer: Renderer::new(effect, until_told, AnalysisCache::new(usize::MAX)),
            has_rate: false,
            origin: None,
            range: Span { start: Time::ZERO, end: Time::from_secs_f64(f64::MAX) },
            shape: None,
            lookahead: Lookahead::default(),
            next_is_cut: false,
            next: None,
            open: VecDeque::new(),
            workspace: Workspace::default(),
            copies: Vec::new(),
            result: None,
        }
    }

    /// Says what rate the source usually has, where its first frame may not be typical. Call it before pushing.
    pub fn set_usual_rate(&mut self, rate: FrameRate) {
        (self.renderer, self.has_rate) = (self.renderer.at_rate(rate), true);
    }

    /// Makes only the frames of a `range` of a clip that starts at 0. Call it before pushing.
    ///
    /// They are the frames that the whole clip would give, if pushing starts [early enough](Self::first_needed).
    pub fn set_range(&mut self, range: Span) {
        (self.origin, self.range) = (Some(Time::ZERO), range);
    }

    /// Changes the sharp zone from the next output frame on. A subject is followed from the next frame pushed, or from
    /// the start of the range.
    pub fn set_sharp(&mut self, zone: SharpZone) {
        let from = self.lookahead.latest().map_or(Time::ZERO, |latest| latest.end).max(self.range.start);
        self.renderer = self.renderer.clone().with_sharp(zone, from);
    }

    /// The renderer that gives the same frames.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// For a range of frames of this `depth`: a time, and how many frames before the one that shows then are needed.
    /// `start` is that of the range, or of the frame that lasts across it.
    pub fn first_needed(&self, start: Time, depth: Depth) -> (Time, usize) {
        let plan = self.renderer.plan();
        let time = match self.renderer.effect() {
            Effect::Blur(_) => plan.earliest_from(plan.map().played(start)),
            Effect::Trail(_) => self.renderer.time_needed(Span { start, end: start }, depth).start,
        };
        (time.min(start), self.renderer.reach())
    }

    /// About the most memory, in bytes, that it will hold for a source of this size, format and rate.
    pub fn bytes_needed(&self, size: (usize, usize), format: Format, rate: FrameRate) -> f64 {
        let (renderer, frame) = (self.renderer.at_rate(rate), format.frame_bytes(size.0, size.1) as f64);
        let (plan, finds_motion, around) =
            (renderer.plan(), renderer.options.finds_motion(), 2.0 * renderer.reach() as f64);
        let Effect::Blur(settings) = renderer.effect() else {
            return Trail::bytes_needed(size, format) + around * frame;
        };
        let interval = plan.rate().period();
        let open =
            settings.shutter.values().map(|shutter| shutter.open_for(interval).as_secs_f64()).fold(0.0, f64::max);
        let fastest = settings.speed.values().map(Speed::as_f64).fold(0.0, f64::max);
        let (shutters, spanned) = ((open / interval.as_secs_f64()).ceil(), open * fastest * rate.as_f64() + 1.0);
        let held = spanned.min(shutters * most_held(size, format, finds_motion) as f64);
        let sums = if held < spanned { shutters } else { 1.0 };
        let sum = (size_of::<f32>() * renderer.converter(format, None).frame_floats(format.channels(), size)) as f64;
        let motion =
            (held + around + segments_at_once(size) as f64) * (size.0 * size.1 + FlowSegment::usual_bytes(size)) as f64;
        (held + around) * frame
            + sums * sum
            + if finds_motion { motion + SegmentRenderer::bytes_needed(size) as f64 } else { 0.0 }
    }

    /// Takes the frame that is shown during `span`, which starts where the last one ended. It is copied unless it is
    /// plain that nothing will look at it.
    pub fn push(&mut self, frame: &Frame, span: impl Into<Span>) -> Result<(), Error> {
        let span = self.admit(frame, span.into())?;
        let is_needed = self.renderer.reach() > 0 || self.renderer.may_need(span);
        let copy = is_needed.then(|| {
            let spare = self.copies.iter_mut().position(|copy| Arc::get_mut(copy).is_some());
            let mut copy =
                spare.map_or_else(|| Arc::new(FrameBuf::reuse(None, frame)), |at| self.copies.swap_remove(at));
            kernel::copy(frame, Arc::make_mut(&mut copy).view_mut());
            self.copies.push(copy.clone());
            copy as Arc<dyn AsFrame>
        });
        self.buffer(span, copy)
    }

    /// Like [`Self::push`], but keeps the frame itself for as long as it is needed.
    pub fn push_shared(&mut self, frame: Arc<dyn AsFrame>, span: impl Into<Span>) -> Result<(), Error> {
        let span = self.admit(&frame.as_frame(), span.into())?;
        self.buffer(span, Some(frame))
    }

    /// Says that the next frame starts a new scene. No output frame mixes the two.
    pub fn cut(&mut self) {
        self.next_is_cut = true;
    }

    /// Says that the clip has ended, which makes the remaining frames ready.
    pub fn finish(&mut self) {
        self.lookahead.is_finished = true;
    }

    /// Whether later frames would change nothing, since all of the range has been pulled.
    pub fn is_past_range(&self) -> bool {
        self.open.is_empty() && self.next.is_some_and(|next| self.renderer.plan().map().source(next) >= self.range.end)
    }

    /// The next output frame and when it is shown, if one is ready.
    pub fn pull(&mut self) -> Option<(Frame<'_>, Span)> {
        let (size, format) = self.shape?;
        let mut result = self.result.take().or_else(|| FrameBuf::zeroed(size.0, size.1, format).ok())?;
        let shown = self.pull_into(&mut result.view_mut()).ok().flatten();
        Some(self.result.insert(result).view()).zip(shown)
    }

    /// Like [`Self::pull`], but writes to `target`, which has the source's size and format.
    pub fn pull_into(&mut self, target: &mut FrameMut) -> Result<Option<Span>, Error> {
        let Some((size, format)) = self.shape else { return Ok(None) };
        target.check_shape(size, format)?;
        let made = if let Effect::Trail(_) = self.renderer.effect() {
            self.next_of_trail(target)
        } else {
            self.next_of_blur(target)
        };
        self.release();
        let origin = self.origin.unwrap_or_default();
        match made {
            Ok(shown) => Ok(shown.map(|shown| Span { start: origin + shown.start, end: origin + shown.end })),
            Err(Stop::Waiting) => Ok(None),
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    /// Checks the next frame, and gives its span from the start of the clip.
    fn admit(&mut self, frame: &Frame, span: Span) -> Result<Span, Error> {
        let (size, format) = self.shape.unwrap_or((frame.size(), frame.format()));
        frame.check_shape(size, format)?;
        let origin = self.origin.unwrap_or(span.start);
        let own = Span { start: span.start - origin, end: span.end - origin };
        if self.lookahead.is_finished
            || own.end <= own.start
            || self.lookahead.latest().is_some_and(|last| last.end != own.start)
        {
            return Err(OutOfOrder(span).into());
        }
        if let Some(rate) = (!self.has_rate).then(|| FrameRate::of_period(span.duration()).ok()).flatten() {
            self.set_usual_rate(rate);
        }
        (self.shape, self.origin) = (Some((size, format)), Some(origin));
        let plan = self.renderer.plan();
        self.next.get_or_insert_with(|| {
            plan.grid().map_or(own.start, |grid| grid.span(plan.first_frame_from(self.range.start)).start)
        });
        Ok(own)
    }

    fn buffer(&mut self, span: Span, pixels: Option<Arc<dyn AsFrame>>) -> Result<(), Error> {
        self.lookahead.frames.push_back(Buffered { span, pixels, is_cut: std::mem::take(&mut self.next_is_cut) });
        // A subject is followed through every frame, also those that no shutter sees.
        let analysis = self.renderer.analysis(&self.lookahead, self.shape.expect("a frame has been admitted"));
        match self.renderer.zone_of(&analysis, span) {
            Err(Stop::Failed(error)) => Err(error),
            _ => Ok(()),
        }
    }

    fn next_of_trail(&mut self, target: &mut FrameMut) -> Result<Option<Span>, Stop> {
        let Effect::Trail(settings) = self.renderer.effect() else { return Ok(None) };
        let analysis = self.renderer.analysis(&self.lookahead, (target.size(), target.format()));
        while let Some(span) = self
            .next
            .filter(|next| *next < self.range.end)
            .map(|next| self.lookahead.span_at(next))
            .transpose()?
            .flatten()
        {
            self.renderer.step_trail(&analysis, settings, span, &mut self.workspace, target)?;
            self.next = Some(span.end);
            if let Some(shown) = self.renderer.plan().shown_in(span, self.range) {
                return Ok(Some(shown));
            }
        }
        Ok(None)
    }

    /// Opens the next exposure of the range, and says whether there is one.
    fn open_next(&mut self) -> Result<bool, Stop> {
        let plan = self.renderer.plan();
        while let Some(next) = self.next.filter(|next| plan.map().source(*next) < self.range.end) {
            let span = match plan.grid() {
                Some(grid) => Span { start: next, end: next + grid.period() },
                None => match self.lookahead.span_at(next)? {
                    Some(span) => span,
                    None => break,
                },
            };
            self.next = Some(span.end);
            if let Some(shown) = if plan.grid().is_some() { Some(span) } else { plan.shown_in(span, self.range) } {
                self.open.push_back((Integral::new(plan.exposure(span), &mut self.workspace.buffers), shown));
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Gathers the frames of exposure number `n` of those that are open or next, and says whether the clip has it.
    fn gather(&mut self, n: usize, shape: ((usize, usize), Format)) -> Result<bool, Stop> {
        if n == self.open.len() && !self.open_next()? {
            return Ok(false);
        }
        let (integral, shown) = &mut self.open[n];
        let (plan, end) = (self.renderer.plan(), self.lookahead.latest().filter(|_| self.lookahead.is_finished));
        if plan.grid().zip(end).is_some_and(|(grid, last)| shown.start.frame(grid) >= plan.frame_count(last.end)) {
            return Ok(false);
        }
        // A clip may end before its one shutter opens, and only its last frames are still here.
        integral.reached = end.map_or(integral.reached, |last| integral.reached.min(last.end));
        let analysis = self.renderer.analysis(&self.lookahead, shape);
        let converter = self.renderer.converter(shape.1, Some(&integral.exposure));
        integral.gather(&analysis, &converter, &mut self.workspace.buffers).map(|()| true)
    }

    /// Whether as many segments are waiting as are worth finding at once, or the first exposure lacks none.
    fn has_enough_gathered(&self, size: (usize, usize)) -> bool {
        let lacking = |(integral, _): &(Integral, Span)| {
            integral.requests().any(|request| !request.is_found(&self.renderer.cache))
        };
        if !self.open.front().is_some_and(lacking) || self.open.len() > MOST_WAITING * segments_at_once(size) {
            return true;
        }
        let requests = self.open.iter().flat_map(|(integral, _)| integral.requests());
        let mut keys: Vec<_> =
            requests.filter(|request| !request.is_found(&self.renderer.cache)).map(|request| request.key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys.len() >= segments_at_once(size)
    }

    fn next_of_blur(&mut self, target: &mut FrameMut) -> Result<Option<Span>, Stop> {
        let shape = (target.size(), target.format());
        match self.gather(0, shape) {
            Err(Stop::Waiting) => return self.gather_overlapping(shape).map(|()| None),
            Ok(true) => {}
            other => return other.map(|_| None),
        }
        let mut gathered = 1;
        while !self.has_enough_gathered(shape.0) && self.gather(gathered, shape)? {
            gathered += 1;
        }
        if self.open[0].0.requests().any(|request| !request.is_found(&self.renderer.cache)) {
            find_segments(&self.renderer.cache, self.open.iter().flat_map(|(integral, _)| integral.requests()));
        }
        let (integral, shown) = self.open.pop_front().expect("it has been gathered");
        let analysis = self.renderer.analysis(&self.lookahead, shape);
        self.renderer.finish(&analysis, integral, &mut self.workspace, target.view_mut())?;
        Ok(Some(shown))
    }

    /// Where shutters overlap and each spans many frames, sums them all as the frames come, so that few are held.
    fn gather_overlapping(&mut self, shape @ (size, format): ((usize, usize), Format)) -> Result<(), Stop> {
        let plan = self.renderer.plan();
        let (Some(grid), Some(latest), Some((_, first))) = (plan.grid(), self.lookahead.latest(), self.open.front())
        else {
            return Ok(());
        };
        let count = (plan.frames_near(latest).end() + 1 - first.start.frame(grid)).max(1) as usize;
        let held = self.lookahead.frames.len().saturating_sub(2 * self.renderer.reach());
        if held > count.saturating_mul(most_held(size, format, self.renderer.options.finds_motion())) {
            for n in 1..count {
                match self.gather(n, shape) {
                    Ok(true) | Err(Stop::Waiting) => {}
                    other => return other.map(drop),
                }
            }
        }
        Ok(())
    }

    /// Lets go of the frames, and of what was found in them, that no exposure will look at.
    fn release(&mut self) {
        let Some(next) = self.next else { return };
        let to_come =
            if let Effect::Trail(_) = self.renderer.effect() { next } else { self.renderer.plan().earliest_from(next) };
        let gathering =
            self.open.iter().filter(|(integral, _)| !integral.is_gathered()).map(|(integral, _)| integral.reached);
        let time = gathering.fold(to_come, Time::min);
        if let Some(released) = self.lookahead.release(time, self.renderer.reach().max(1)) {
            let own = self.open.iter().filter_map(|(integral, _)| integral.own_span()).map(|span| span.start).min();
            self.renderer.cache.forget_until(released, time, own.map_or(released, |own| own.min(released)));
        }
    }
}
