//! From a clip's frames to those that are stacked: darkened, aligned, weighed, and with the gaps between them filled.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::*;

/// A whole long exposure: a [`Lens`], the filling of gaps, and a [`Stack`].
///
/// Push each frame, and call [`Self::add_next`] until it gives `None`. After the last, call [`Self::finish`] and do so
/// again. All that is repeated for each of its [passes](Self::passes).
pub struct LongExposure {
    settings: StillSettings,
    /// The time that the frames cover.
    whole: Option<Span>,
    size: (usize, usize),
    /// Of the frames that are stacked.
    format: Format,
    lens: Option<Lens>,
    /// Opens the shutter for all of each frame's time, along the flow.
    gap_filler: Option<Blur>,
    stack: Stack,
    /// Frames that have been pushed and not added.
    pending: VecDeque<(Arc<dyn AsFrame>, Span, View)>,
    pushed: i64,
    is_pass_ending: bool,
    /// Shows where the next frame saw nothing, so that flow finds no motion along its edges.
    last: Option<Arc<dyn AsFrame>>,
    /// The sharp part is from the last frame that starts by this time.
    sharp_until: Option<Time>,
    sharp: Option<Arc<dyn AsFrame>>,
    pool: FramePool,
}

/// Frames play to the gap filler evenly at this rate, since it would take a slow time-lapse for pauses.
const FILLED_RATE: i32 = 24;

impl LongExposure {
    /// For frames of this size and format, which together cover the `whole` time. Only a median, a curve and a comet
    /// need that to be known. With a `lens`, frames are darkened and brought to the first one's view.
    pub fn new(
        (size, format): ((usize, usize), Format),
        settings: StillSettings,
        gaps: Gaps,
        whole: Option<Span>,
        lens: Option<Lens>,
        pool: FramePool,
    ) -> Result<Self, Error> {
        let format = if lens.is_some() { Lens::format_for(format) } else { format };
        let stack = Stack::new(size, format, settings.blend, settings.light)?.with_highlights(settings.highlights);
        let gap_filler = (gaps == Gaps::Fill && settings.blend == StillBlend::Mean).then(|| {
            let shutter = Shutter::Angle(Angle::from_degrees(360.0).expect("it is an angle")).into();
            Blur::new(BlurSettings {
                shutter,
                light: settings.light,
                highlights: settings.highlights.into(),
                quality: Quality::Fast,
                ..Default::default()
            })
        });
        Ok(Self {
            stack: if gaps == Gaps::Fill { stack.with_lights_joined() } else { stack },
            settings,
            whole,
            size,
            format,
            lens,
            gap_filler,
            pending: VecDeque::new(),
            pushed: 0,
            is_pass_ending: false,
            last: None,
            sharp_until: None,
            sharp: None,
            pool,
        })
    }

    /// Takes a part of the picture from the frame in the middle, or from the latest if it is shown building up.
    pub fn with_sharp(self, zone: SharpZone, builds_up: bool) -> Self {
        let until = if builds_up { Time::from_secs_f64(f64::MAX) } else { self.whole.map_or(Time::ZERO, Span::middle) };
        Self { sharp_until: (zone != SharpZone::None).then_some(until), stack: self.stack.with_sharp(zone), ..self }
    }

    /// How many times it needs the frames.
    pub fn passes(&self) -> usize {
        self.stack.passes()
    }

    /// Takes a frame that lasts through a pause. It stands still, except for the `usual` time of a frame at each end.
    pub fn push_pause(&mut self, frame: Arc<dyn AsFrame>, span: Span, view: View, usual: Time) -> Result<(), Error> {
        let edge = usual.min(span.duration().times(0.25));
        let times = [span.start, span.start + edge, span.end - edge, span.end];
        times.windows(2).try_for_each(|part| self.push(frame.clone(), Span { start: part[0], end: part[1] }, view))
    }

    /// Takes the frame that is shown during `span`, and has this `view`.
    pub fn push(&mut self, mut frame: Arc<dyn AsFrame>, span: Span, view: View) -> Result<(), Error> {
        if let Some(lens) = &mut self.lens {
            let (under, mut seen) =
                (self.last.as_ref().map(|last| last.as_frame()), self.pool.take(self.size, self.format)?);
            lens.apply(&frame.as_frame(), &view, under.as_ref(), &mut seen.view_mut())?;
            frame = Arc::new(seen);
        }
        if let Some(filler) = &mut self.gap_filler {
            filler
                .push_shared(frame.clone(), FrameRate::new(FILLED_RATE, 1).expect("it is a rate").span(self.pushed))?;
            self.last = Some(frame.clone());
        }
        if self.sharp_until.is_some_and(|until| self.sharp.is_none() || span.start <= until) {
            self.sharp = Some(frame.clone());
        }
        self.pushed += 1;
        self.pending.push_back((frame, span, view));
        Ok(())
    }

    /// Says that a pass has had its last frame.
    pub fn finish(&mut self) {
        self.gap_filler.iter_mut().for_each(|filler| filler.finish());
        self.is_pass_ending = true;
    }

    /// Adds the next frame that is ready to the picture, and gives its span.
    pub fn add_next(&mut self) -> Result<Option<Span>, Error> {
        let Some((mut frame, span, view)) = self.pending.front().cloned() else {
            if std::mem::take(&mut self.is_pass_ending) {
                (self.gap_filler, self.last) = (None, None);
                self.stack.next_pass();
            }
            return Ok(None);
        };
        if let Some(filler) = &mut self.gap_filler {
            let mut filled = self.pool.take(self.size, self.format)?;
            let Some(_) = filler.pull_into(&mut filled.view_mut())? else { return Ok(None) };
            frame = Arc::new(filled);
        }
        self.pending.pop_front();
        // A stated length may fall short, so it is used only where it must be.
        let endless = Span { start: Time::ZERO, end: Time::from_millis(1 << 32) };
        let whole = self.whole.filter(|_| self.settings.needs_length()).unwrap_or(endless);
        self.stack.add(frame, view, self.settings.weight(span, whole))?;
        Ok(Some(span))
    }

    /// Writes the picture so far to `target`, which may have any format.
    pub fn develop(&mut self, target: &mut FrameMut) -> Result<(), Error> {
        self.stack.develop(self.sharp.as_ref().map(|sharp| sharp.as_frame()).as_ref(), target)
    }
}
