use slowshutter::{Span, Time, TimeMap};

use super::container::Container;
use crate::clip::Clip;
use crate::input::SourceFile;
use crate::timing::Timing;

/// Places pictures, and everything that goes with them, on the output file's clock.
#[derive(Clone)]
pub(super) struct Timeline {
    /// Added to played time.
    shift: Time,
    /// The container's time of the first frame, in seconds.
    origin: f64,
    /// The container's seconds in one of the source's, which differ if it was shot at another rate than it says.
    stretch: f64,
    map: TimeMap,
    /// The container's times, in seconds, between which sound and subtitles are kept.
    pub from: f64,
    pub to: f64,
    /// Whether the output cannot say that a stream starts late or has a gap.
    pub is_gapless: bool,
}

impl Timeline {
    pub fn new(file: Option<SourceFile>, container: &Container, clip: &Clip, timing: &Timing) -> Self {
        let (origin, is_gapless) = (file.map_or(Time::ZERO, |file| file.origin), container.needs_even_times);
        // A late start is kept, unless it is only where a broadcast or wall clock happened to stand.
        let start = file.and_then(|file| {
            let is_dropped =
                |start: &i64| file.demuxer.has_loose_clock() || *start > 3_600_000_000 || is_gapless && *start > 0;
            file.demuxer.start().filter(is_dropped)
        });
        let stretch = file.map_or(1.0, |file| clip.frame_rate.as_f64() / file.rate.as_f64());
        let mut timeline = Self {
            shift: Time::ZERO,
            origin: origin.as_secs_f64(),
            stretch,
            map: timing.map().clone(),
            from: f64::MIN,
            to: f64::MAX,
            is_gapless,
        };
        let mut lead = (origin - Time::from_millis(start.unwrap_or(0) / 1000)).max(Time::ZERO);
        if timeline.is_retimed() {
            lead = Time::from_millis((-timeline.place(timeline.origin - lead.as_secs_f64()) * 1000.0).ceil() as i64);
        }
        if is_gapless {
            lead = Time::from_ticks(lead.ticks(timing.rate), timing.rate);
        }
        let in_container = |played: Time| timeline.source_of(played.as_secs_f64());
        (timeline.from, timeline.to) =
            (timing.skipped.map_or(f64::MIN, in_container), timing.until.map_or(f64::MAX, in_container));
        timeline.shift = timing.skipped.map_or(lead, |skipped| Time::ZERO - skipped);
        timeline
    }

    /// Whether sound plays at another pace than in the container.
    pub fn is_retimed(&self) -> bool {
        self.map.constant().is_none_or(|speed| speed.as_f64() * self.stretch != 1.0)
    }

    pub fn picture(&self, shown: Span) -> Span {
        Span { start: shown.start + self.shift, end: shown.end + self.shift }
    }

    /// The played time at which the file starts.
    pub fn played_at_start(&self) -> Time {
        Time::ZERO - self.shift
    }

    /// From the container's seconds to the output's.
    pub fn place(&self, seconds: f64) -> f64 {
        (self.map.played(Time::from_secs_f64((seconds - self.origin) / self.stretch)) + self.shift).as_secs_f64()
    }

    /// The reverse of [`Self::place`].
    pub fn source_of(&self, seconds: f64) -> f64 {
        self.map.source(Time::from_secs_f64(seconds) - self.shift).as_secs_f64() * self.stretch + self.origin
    }

    /// The part of a subtitle's or chapter's ticks that is kept, in the same ticks of the output.
    pub fn place_span(&self, start: i64, end: i64, tick: f64) -> Option<(i64, i64)> {
        let (start, end) = (start as f64 * tick, end as f64 * tick);
        let ticks = |seconds: f64| (self.place(seconds.clamp(self.from, self.to)).max(0.0) / tick).round() as i64;
        (end > self.from && start < self.to).then(|| (ticks(start), ticks(end)))
    }
}
