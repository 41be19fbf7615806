use crate::{Motion, OutOfOrder, Planner, Quality, Span, Time};

/// Says ahead of a [`Planner`] which frames matter, so that the others cost no pixel work.
#[derive(Clone, Debug)]
pub struct Lookout(Planner);

impl Lookout {
    /// A gap or a run of repeated frames that is longer than this is a pause, and nothing is rebuilt across it.
    pub const PAUSE: Time = Time(crate::number::Exact::new_raw(1, 4));
    /// How far back the frames reach that decide how motion is rebuilt at some time.
    pub const CONTEXT: Time = Time(crate::number::Exact::new_raw(5, 4));

    /// For a planner that has had no frame yet.
    pub fn new(planner: &Planner) -> Self {
        Self(planner.clone())
    }

    /// Takes the next frame's span, and says whether its pixels are needed.
    pub fn push(&mut self, span: Span) -> Result<bool, OutOfOrder> {
        self.0.push(span)?;
        let near = Span { start: span.start - Self::PAUSE, end: span.end + Self::PAUSE };
        let is_needed = self.0.needs(span) || self.rebuilds() && self.sees(near) || self.is_before_window(span);
        while self.0.pop().is_some() {}
        Ok(is_needed)
    }

    /// Says that the clip has ended.
    pub fn finish(&mut self) {
        self.0.finish();
    }

    /// Whether the light between frames is rebuilt from their motion.
    pub fn rebuilds(&self) -> bool {
        self.0.settings().motion != Motion::None && self.is_ever_open()
    }

    /// The quality to rebuild at, for frames of this usual length. Where a shutter spans three or more, each pair
    /// gives only a short piece of a streak, and one step lower does as well.
    pub fn quality(&self, frame: Time) -> Quality {
        let settings = self.0.settings();
        let open = settings.speed.source(settings.shutter.open_for(settings.fps.map_or(frame, |fps| fps.period())));
        match (settings.quality, open >= frame.times(3.0)) {
            (quality, false) => quality,
            (Quality::High, true) => Quality::Default,
            (_, true) => Quality::Fast,
        }
    }

    /// Whether the shutter opens at all.
    pub fn is_ever_open(&self) -> bool {
        self.0.settings().shutter.open_for(Self::PAUSE) > Time::ZERO
    }

    /// Whether a shutter of the whole clip is open at some time in `span`.
    pub fn sees(&self, span: Span) -> bool {
        let Some((origin, period)) = self.0.grid() else { return true };
        let settings = self.0.settings();
        let (period, open) =
            (settings.speed.source(period).0, settings.speed.source(settings.shutter.open_for(period)).0);
        // Shutter k closes at (k + ½) · period + open / 2.
        let first_closing_after = (((span.start - origin).0 - (period + open) / 2) / period).floor() + 1;
        first_closing_after * period + (period - open) / 2 < (span.end - origin).0
    }

    /// Whether a shutter of the planner's window may be open at some time in `span`.
    pub fn is_near_window(&self, span: Span) -> bool {
        let (Some(window), settings) = (self.0.window(), self.0.settings()) else { return true };
        let interval = self.0.grid().map_or(Self::PAUSE, |(_, period)| period);
        span.end + settings.speed.source(settings.shutter.open_for(interval)) > window.start
    }

    /// Frames that lead up to a window are judged for cuts as they would be in the whole clip.
    fn is_before_window(&self, span: Span) -> bool {
        self.0.window().is_some_and(|window| span.start < window.start || span.end > window.end)
            && self.is_ever_open()
            && self.sees(span)
    }
}
