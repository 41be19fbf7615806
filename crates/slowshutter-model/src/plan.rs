use crate::{BlurSettings, Curve, Exposure, FrameRate, Keys, Phase, Quality, Shutter, Span, Time, TimeMap};

/// When each output frame is shown, and when its shutter is open. It keeps no state, so frames may be asked for in
/// any order. Times count from the source's first frame.
///
/// ```
/// use slowshutter_model::{BlurSettings, FrameRate, Plan};
///
/// let source: FrameRate = "240".parse()?;
/// let plan = Plan::new(&BlurSettings { fps: Some("60".parse()?), ..Default::default() }, source);
/// let exposure = plan.exposure(plan.rate().span(0));
/// assert_eq!([0, 1, 2, 3].map(|n| exposure.streak(source.span(n))), [0.0, 0.5, 0.5, 0.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plan {
    shutter: Keys<Shutter>,
    phase: Phase,
    curve: Curve,
    map: TimeMap,
    grid: Option<FrameRate>,
    usual: FrameRate,
    quality: Quality,
}

/// Where frames keep uneven times, how many usual frames further than usual an angle may reach. Without a limit, the
/// shutter of a recording's one long frame could span any number of short ones.
const EXTRA_REACH: i64 = 8;
/// Where an output frame spans so many source frames, each pair gives only a short piece of a streak, and flow of one
/// quality lower does as well.
const FRAMES_FOR_LOWER_QUALITY: f64 = 3.0;

impl Plan {
    /// A frame that lasts longer than this, and longer than is usual in its clip, lasts through a pause.
    pub const PAUSE: Time = Time(crate::number::Exact::new_raw(1, 4));

    /// For a source whose frames usually come at this rate.
    pub fn new(settings: &BlurSettings, usual: FrameRate) -> Self {
        let map = TimeMap::new(&settings.speed);
        let grid = settings.fps.or((!map.is_identity()).then_some(usual));
        let slowest = settings.speed.values().min().unwrap_or_default();
        let is_dense = slowest.source(grid.unwrap_or(usual).period()) >= usual.period().times(FRAMES_FOR_LOWER_QUALITY);
        let quality = match (settings.quality, is_dense) {
            (quality, false) => quality,
            (Quality::High, true) => Quality::Default,
            (_, true) => Quality::Fast,
        };
        Self {
            shutter: settings.shutter.clone(),
            phase: settings.phase,
            curve: settings.curve.clone(),
            map,
            grid,
            usual,
            quality,
        }
    }

    /// The rate of the output's own frames, or `None` where each source frame gives one with its own times.
    pub fn grid(&self) -> Option<FrameRate> {
        self.grid
    }

    /// The rate that the output usually has.
    pub fn rate(&self) -> FrameRate {
        self.grid.unwrap_or(self.usual)
    }

    /// The rate that the source usually has.
    pub fn source_rate(&self) -> FrameRate {
        self.usual
    }

    /// From source time to played time, and back.
    pub fn map(&self) -> &TimeMap {
        &self.map
    }

    /// The quality to find motion at. It does not depend on the shutter, so changing that throws no flow away.
    pub fn quality(&self) -> Quality {
        self.quality
    }

    /// The exposure of the output frame that is `shown` then: a span of the [grid](Self::grid), or a source frame's.
    pub fn exposure(&self, shown: Span) -> Exposure {
        let instant = self.map.source(shown.middle());
        let shutter = self.shutter.at(instant);
        let open = self.phase.around(shown.middle(), shutter.open_for(shown.duration()));
        let in_source = Span { start: self.map.source(open.start), end: self.map.source(open.end) };
        let mut lit = in_source;
        if self.grid.is_none() && shown.duration() > self.usual.period() {
            let reach = self.widest(shutter, instant);
            lit =
                Span { start: lit.start.max(reach.start.min(shown.start)), end: lit.end.min(reach.end.max(shown.end)) };
        }
        let ramp = self.map.constant().is_none().then(|| (self.map.clone(), open));
        Exposure { shown, instant, shutter: in_source, lit, curve: self.curve.clone(), ramp }
    }

    /// The most that a frame with its own times sees of the others.
    fn widest(&self, shutter: Shutter, instant: Time) -> Span {
        let usual = self.phase.around(instant, shutter.open_for(self.usual.period()));
        let extra =
            if let Shutter::Angle(_) = shutter { Time::from_ticks(EXTRA_REACH, self.usual) } else { Time::ZERO };
        Span { start: usual.start - extra, end: usual.end + extra }
    }

    /// No output frame that starts at or after this played time sees anything before the source time returned.
    pub fn earliest_from(&self, start: Time) -> Time {
        let earliest = self.shutter.values().map(|shutter| {
            let first = Span { start, end: start + self.rate().period() };
            let opens = self.phase.around(first.middle(), shutter.open_for(first.duration())).start;
            match (self.grid, shutter) {
                (Some(_), _) => opens,
                (None, Shutter::Angle(_)) if opens >= start => start,
                (None, _) => self.widest(shutter, start).start,
            }
        });
        self.map.source(earliest.min().unwrap_or(start))
    }

    /// The numbers of the frames of the grid whose shutters may be open within `span` of the source.
    pub fn frames_near(&self, span: Span) -> std::ops::RangeInclusive<i64> {
        let rate = self.rate();
        let longest = self.shutter.values().map(|shutter| shutter.open_for(rate.period())).max().unwrap_or_default();
        let (open, half) = (self.phase.around(Time::ZERO, longest), rate.period().times(0.5));
        let first = (self.map.played(span.start) - open.end - half).next_frame(rate);
        first.max(0)..=(self.map.played(span.end) - open.start - half).frame(rate)
    }

    /// The number of the first frame of the grid that starts at or after this time of the source.
    pub fn first_frame_from(&self, source: Time) -> i64 {
        self.map.played(source).next_frame(self.rate()).max(0)
    }

    /// How many frames the grid has for a source that ends at this time: its played length, rounded, and at least one.
    pub fn frame_count(&self, end: Time) -> i64 {
        self.map.played(end).ticks(self.rate()).max(1)
    }

    /// Whether a source frame lasts through a pause.
    pub fn is_pause(&self, span: Span) -> bool {
        span.duration() > Self::PAUSE.max(self.usual.period().times(1.5))
    }

    /// When a frame that keeps its own `span` is shown in a `range` of the clip, if at all.
    ///
    /// A frame belongs to the range in which it starts. One that lasts through a pause is cut at the range's edges.
    pub fn shown_in(&self, span: Span, range: Span) -> Option<Span> {
        if self.is_pause(span) { span.overlap(range) } else { range.contains(span.start).then_some(span) }
    }
}
