use std::collections::VecDeque;
use std::sync::Arc;

use crate::rebuild::{Arrival, Renderer, Settled, Shots};
use crate::shutter::Shutters;
use crate::{
    AsFrame, BlurSettings, Cuts, Error, Format, Frame, FrameBuf, FrameMut, FrameRate, Lookout, Planner, SceneCuts,
    SharpZone, Span, Subject, kernel,
};

/// Shutter blur: each output frame is the light that the source gives while its shutter is open.
///
/// Push source frames in order and pull after each, until nothing is ready. After the last, call [`Self::finish`]
/// and pull the rest. Rebuilding motion and finding cuts look some frames ahead, so output comes that much later.
pub struct Blur {
    lookout: Lookout,
    shape: Option<((usize, usize), Format)>,
    subject: Option<Subject>,
    /// Frames wait here until it is known whether they start a scene, then in `shots` until their motion is known.
    unjudged: VecDeque<Arrival>,
    cuts: Option<SceneCuts>,
    next_is_cut: bool,
    shots: Shots,
    is_finished: bool,
    shutters: Shutters,
    /// Copies of borrowed frames. One that nothing else refers to is used again.
    copies: Vec<Arc<FrameBuf>>,
    result: Option<FrameBuf>,
}

impl Blur {
    /// Blurs a whole clip.
    pub fn new(settings: BlurSettings) -> Self {
        Self::from_planner(Planner::new(settings))
    }

    /// Makes the frames that `planner` plans, such as a [window](Planner::for_window) of a clip.
    pub fn from_planner(planner: Planner) -> Self {
        let (lookout, settings) = (Lookout::new(&planner), planner.settings());
        Self {
            shape: None,
            subject: None,
            unjudged: VecDeque::new(),
            cuts: (settings.cuts == Cuts::Detect && lookout.is_ever_open()).then(SceneCuts::default),
            next_is_cut: false,
            shots: Shots::new(settings.motion),
            is_finished: false,
            shutters: Shutters::new(planner, lookout.rebuilds()),
            lookout,
            copies: Vec::new(),
            result: None,
        }
    }

    /// Says what rate the source usually has, where its first frame may not be typical. Call it before pushing.
    pub fn with_usual_rate(mut self, rate: FrameRate) -> Self {
        self.shots.quality.get_or_insert(self.lookout.quality(rate.period()));
        self
    }

    /// Keeps a part of the frame sharp.
    pub fn with_sharp(mut self, zone: SharpZone) -> Self {
        self.set_sharp(zone);
        self
    }

    /// Changes the sharp zone from the next output frame on. A subject is followed from the next frame pushed.
    pub fn set_sharp(&mut self, zone: SharpZone) {
        self.subject = zone.subject();
        self.shutters.softness.set(zone);
    }

    /// About the most memory, in bytes, that it will hold for a source of this size, format and rate.
    pub fn bytes_needed(&self, size: (usize, usize), format: Format, rate: FrameRate) -> f64 {
        let to_rebuild = Shots::bytes_needed(size, format) + Renderer::bytes_needed(size);
        self.shutters.bytes_needed(size, format, rate.period())
            + if self.lookout.rebuilds() { to_rebuild as f64 } else { 0.0 }
    }

    /// Takes the frame that is shown during `span`, which starts where the last one ended. It is copied only if a
    /// shutter needs it.
    pub fn push(&mut self, frame: &Frame, span: impl Into<Span>) -> Result<(), Error> {
        self.admit(frame, span.into(), |copies| {
            let spare = copies.iter_mut().position(|copy| Arc::get_mut(copy).is_some());
            let mut copy = spare.map_or_else(|| Arc::new(FrameBuf::reuse(None, frame)), |at| copies.swap_remove(at));
            kernel::copy(frame, Arc::make_mut(&mut copy).view_mut());
            copies.push(copy.clone());
            copy
        })
    }

    /// Like [`Self::push`], but keeps the frame itself for as long as it is needed.
    pub fn push_shared(&mut self, frame: Arc<dyn AsFrame>, span: impl Into<Span>) -> Result<(), Error> {
        self.admit(&frame.as_frame(), span.into(), |_| frame.clone())
    }

    /// Says that the next frame starts a new scene. No output frame mixes the two.
    pub fn cut(&mut self) {
        self.next_is_cut = true;
    }

    /// Says that the clip has ended, which makes the remaining frames ready.
    pub fn finish(&mut self) {
        self.lookout.finish();
        self.cuts.iter_mut().for_each(SceneCuts::finish);
        self.judge();
        self.shots.finish(&self.lookout);
        self.is_finished = true;
    }

    /// Whether later frames would change nothing, since the planner's window has been pulled.
    pub fn is_past_window(&self) -> bool {
        self.shutters.planner.is_past_window()
    }

    /// The next output frame and when it is shown, if one is ready.
    pub fn pull(&mut self) -> Option<(Frame<'_>, Span)> {
        let (size, format) = self.shape?;
        let mut result = self.result.take().or_else(|| FrameBuf::zeroed(size.0, size.1, format).ok())?;
        let shown = self.next_into(result.view_mut());
        Some(self.result.insert(result).view()).zip(shown)
    }

    /// Like [`Self::pull`], but writes to `target`, which has the source's size and format.
    pub fn pull_into(&mut self, target: &mut FrameMut) -> Result<Option<Span>, Error> {
        let Some((size, format)) = self.shape else { return Ok(None) };
        target.check_shape(size, format)?;
        Ok(self.next_into(target.view_mut()))
    }

    fn admit(
        &mut self,
        frame: &Frame,
        span: Span,
        keep: impl FnOnce(&mut Vec<Arc<FrameBuf>>) -> Arc<dyn AsFrame>,
    ) -> Result<(), Error> {
        let (size, format) = self.shape.unwrap_or((frame.size(), frame.format()));
        frame.check_shape(size, format)?;
        let pixels = self.lookout.push(span)?.then(|| keep(&mut self.copies));
        self.shape = Some((size, format));
        if let Some(cuts) = self.cuts.as_mut().filter(|_| pixels.is_some()) {
            cuts.push(frame);
        }
        let subject = self.subject.as_mut().map(|subject| subject.follow(frame));
        self.unjudged.push_back(Arrival { span, pixels, is_cut: std::mem::take(&mut self.next_is_cut), subject });
        self.judge();
        Ok(())
    }

    /// Hands on the frames that are known to start a scene or not.
    fn judge(&mut self) {
        while let Some(mut frame) = self.unjudged.pop_front() {
            if let Some(cuts) = self.cuts.as_mut().filter(|_| frame.pixels.is_some()) {
                let Some(is_cut) = cuts.pop() else { return self.unjudged.push_front(frame) };
                frame.is_cut |= is_cut;
            }
            self.shots.push(frame, &self.lookout);
        }
    }

    fn next_into(&mut self, target: FrameMut) -> Option<Span> {
        loop {
            if let Some(exposure) = self.shutters.planner.pop() {
                self.shutters.expose(&exposure, target);
                return Some(exposure.shown);
            }
            match self.shots.settled.pop_front() {
                Some(Settled::Bridge(bridge)) => self.shutters.take_bridge(*bridge),
                Some(Settled::Frame(frame)) => self.shutters.take_frame(frame),
                None if std::mem::take(&mut self.is_finished) => self.shutters.planner.finish(),
                None => return None,
            }
        }
    }
}
