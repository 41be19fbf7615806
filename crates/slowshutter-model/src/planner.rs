use std::collections::VecDeque;

use crate::{BlurSettings, Exposure, OutOfOrder, Shutter, Span, Speed, Time};

/// Turns the times of source frames, as they arrive, into [`Exposure`]s.
///
/// ```
/// use slowshutter_model::{BlurSettings, FrameRate, Planner};
///
/// let source: FrameRate = "240".parse()?;
/// let mut planner = Planner::new(BlurSettings { fps: Some("60".parse()?), ..Default::default() });
/// for n in 0..4 {
///     planner.push(source.span(n))?;
/// }
/// let exposure = planner.pop().expect("the first shutter has closed");
/// assert_eq!([0, 1, 2, 3].map(|n| exposure.weight(source.span(n))), [0.0, 0.5, 0.5, 0.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Planner {
    settings: BlurSettings,
    /// Source time at which the clip starts, and from which output frames are counted.
    origin: Option<Time>,
    /// Only output frames that start within this source time are planned.
    window: Option<Span>,
    /// The output's interval, or `None` where output frames have the source's times.
    period: Option<Time>,
    /// From the start of the current scene to the end of the latest frame.
    scene: Option<Span>,
    /// Starts of the latest frames, as far back as a shutter wider than 360° may reach among uneven frames.
    recent: VecDeque<Time>,
    open: VecDeque<Exposure>,
    next_index: i64,
    finished: bool,
}

impl Planner {
    /// Plans a whole clip.
    pub fn new(settings: BlurSettings) -> Self {
        Self {
            period: settings.fps.map(|fps| fps.period()),
            settings,
            origin: None,
            window: None,
            scene: None,
            recent: VecDeque::new(),
            open: VecDeque::new(),
            next_index: 0,
            finished: false,
        }
    }

    /// Plans only the output frames that start within `window`, of a clip that starts at `origin`.
    ///
    /// They are the frames that the whole clip would give, if pushing starts early enough for the first shutter.
    pub fn for_window(settings: BlurSettings, origin: Time, window: Span) -> Self {
        Self { origin: Some(origin), window: Some(window), ..Self::new(settings) }
    }

    /// The settings that it plans for.
    pub fn settings(&self) -> &BlurSettings {
        &self.settings
    }

    /// Takes the next source frame, which must start where the last one ended.
    pub fn push(&mut self, span: Span) -> Result<(), OutOfOrder> {
        if self.finished || span.end <= span.start || self.scene.is_some_and(|scene| scene.end != span.start) {
            return Err(OutOfOrder(span));
        }
        if self.scene.is_none() {
            self.begin(span);
        }
        self.scene.get_or_insert(span).end = span.end;
        if self.period.is_none() {
            self.open_own(span);
        }
        Ok(())
    }

    /// Says that the next frame starts a new scene. No exposure gathers light from both sides.
    pub fn cut(&mut self) {
        self.open_all();
        let Some(scene) = &mut self.scene else { return };
        scene.start = scene.end;
        for exposure in &mut self.open {
            if exposure.centre() < scene.start {
                exposure.lit.end = exposure.lit.end.min(scene.start);
            } else {
                exposure.lit.start = exposure.lit.start.max(scene.start);
            }
        }
    }

    /// Says that the clip has ended, which closes every shutter.
    pub fn finish(&mut self) {
        self.finished = true;
    }

    /// The next exposure whose shutter has closed.
    pub fn pop(&mut self) -> Option<Exposure> {
        let now = self.scene?.end;
        if self.open.is_empty() {
            self.open_next();
        }
        let first = self.open.front_mut()?;
        if self.finished {
            first.lit.end = first.lit.end.min(now);
            // This makes max(1, round(duration · fps)) frames.
            if first.centre() > now && first.index > 0 {
                return None;
            }
        } else if first.lit.end > now || first.centre() >= now {
            return None;
        }
        self.open.pop_front()
    }

    /// The exposures that have opened and have not been popped, earliest first.
    pub fn open(&mut self) -> &VecDeque<Exposure> {
        self.open_all();
        &self.open
    }

    /// Whether an exposure that has not been popped may draw on the frame pushed with `span`.
    pub fn needs(&mut self, span: Span) -> bool {
        self.span_is_within_reach(span)
            || self.any_open(|_, exposure| exposure.light(span) > 0.0)
            || self.is_a_centre(span)
    }

    /// Whether that frame [may be the centre](Self::may_be_centre) of an exposure that has not been popped.
    pub fn is_a_centre(&mut self, span: Span) -> bool {
        self.any_open(|planner, exposure| planner.may_be_centre(exposure, span))
    }

    /// Whether output frames lie on a grid of their own. A shutter that is still to open then needs no earlier frame.
    pub fn is_regular(&self) -> bool {
        self.period.is_some()
    }

    /// Whether the frame pushed with `span` shows at the exposure's centre, or would stand in there if the clip ended.
    pub fn may_be_centre(&self, exposure: &Exposure, span: Span) -> bool {
        let centre = exposure.centre();
        let latest = self.scene.is_some_and(|scene| scene.end == span.end);
        span.contains(centre) || latest && (span.end == centre || span.end < centre && exposure.index == 0)
    }

    /// Whether every output frame of the window has been popped, so that later frames would change nothing.
    pub fn is_past_window(&self) -> bool {
        let next_start = match self.period {
            Some(period) => self.scene.map(|_| self.source_time(Time(period.0 * i128::from(self.next_index)))),
            None => self.scene.map(|scene| scene.end),
        };
        self.open.is_empty() && self.window.zip(next_start).is_some_and(|(window, next)| next >= window.end)
    }

    /// The source time of the first output frame, and the played time from one to the next, if that is regular.
    pub(crate) fn grid(&self) -> Option<(Time, Time)> {
        self.origin.zip(self.period)
    }

    pub(crate) fn window(&self) -> Option<Span> {
        self.window
    }

    fn begin(&mut self, first: Span) {
        let origin = *self.origin.get_or_insert(first.start);
        if self.settings.speed != Speed::NORMAL {
            self.period.get_or_insert(first.duration());
        }
        if let Some((period, window)) = self.period.zip(self.window) {
            let skipped = self.settings.speed.played(window.start - origin).0 / period.0;
            self.next_index = skipped.ceil().to_integer().max(0) as i64;
        }
    }

    fn source_time(&self, played: Time) -> Time {
        self.origin.unwrap_or_default() + self.settings.speed.source(played)
    }

    /// The exposure of the output frame shown during `shown`, counted from the origin.
    fn exposure(&self, shown: Span, light_from: Time) -> Option<Exposure> {
        if self.window.is_some_and(|window| !window.contains(self.source_time(shown.start))) {
            return None;
        }
        let half = Time(self.settings.shutter.open_for(shown.duration()).0 / 2);
        let shutter = Span::from(self.source_time(shown.middle() - half)..self.source_time(shown.middle() + half));
        let origin = self.origin.unwrap_or_default();
        Some(Exposure {
            index: self.next_index,
            shown: Span::from(origin + shown.start..origin + shown.end),
            shutter,
            lit: Span { start: shutter.start.max(light_from), ..shutter },
            curve: self.settings.curve.clone(),
        })
    }

    /// Opens the next exposure on the output's grid, if its time has come. This is done on demand, so that a frame
    /// that is held for an hour does not queue an hour of exposures.
    fn open_next(&mut self) -> bool {
        let Some((period, scene)) = self.period.zip(self.scene) else { return false };
        let start = Time(period.0 * i128::from(self.next_index));
        let next = self.exposure(Span::from(start..start + period), scene.start);
        let Some(next) = next.filter(|next| next.shutter.start <= scene.end || next.index == 0) else { return false };
        self.open.push_back(next);
        self.next_index += 1;
        true
    }

    fn any_open(&mut self, test: impl Fn(&Self, &Exposure) -> bool) -> bool {
        let mut asked = 0;
        while asked < self.open.len() || self.open_next() {
            if test(self, &self.open[asked]) {
                return true;
            }
            asked += 1;
        }
        false
    }

    fn open_all(&mut self) {
        while self.open_next() {}
    }

    /// Opens the exposure of a source frame that keeps its own time.
    fn open_own(&mut self, span: Span) {
        let mut light_from = self.scene.unwrap_or(span).start;
        if let Some(reach) = self.reach() {
            self.recent.push_back(span.start);
            if self.recent.len() > reach + 1 {
                self.recent.pop_front();
            }
            light_from = light_from.max(self.recent[0]);
            for exposure in self.open.iter_mut().filter(|exposure| exposure.index + reach as i64 <= self.next_index) {
                exposure.lit.end = exposure.lit.end.min(span.end);
            }
        }
        let origin = self.origin.unwrap_or_default();
        self.open.extend(self.exposure(Span::from(span.start - origin..span.end - origin), light_from));
        self.next_index += 1;
    }

    /// How many frames to either side an angle may reach where frames keep their own times. Without a limit, the
    /// shutter of a recording's one long frame could span any number of short ones, all to be kept in memory.
    fn reach(&self) -> Option<usize> {
        match self.settings.shutter {
            Shutter::Angle(angle) if angle.degrees() > 360.0 => Some((angle.degrees() / 360.0).ceil() as usize + 8),
            Shutter::Angle(_) => Some(0),
            Shutter::Time(_) => None,
        }
    }

    /// Whether the shutter of a frame that is still to come may reach back to `span`.
    fn span_is_within_reach(&self, span: Span) -> bool {
        let (None, Some(scene), false) = (self.period, self.scene, self.finished) else { return false };
        let earliest = match self.reach() {
            Some(reach) => self.recent.get(self.recent.len().saturating_sub(reach)).copied().unwrap_or(scene.end),
            None => scene.end - Time(self.settings.shutter.open_for(Time::ZERO).0 / 2),
        };
        span.end > earliest.max(scene.start)
    }
}
