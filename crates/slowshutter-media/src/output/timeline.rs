use slowshutter::{Span, Time};

use crate::clip::Clip;
use crate::input::SourceFile;
use crate::timing::Timing;

/// Places pictures, and everything that goes with them, on the output file's clock.
#[derive(Clone, Copy)]
pub(super) struct Timeline {
    /// Added to played time.
    shift: Time,
    /// The container's time of the first frame, in seconds.
    origin: f64,
    /// How many times as fast the container's sound is played.
    pub speed: f64,
    /// The container's times, in seconds, between which sound and subtitles are kept.
    pub from: f64,
    pub to: f64,
}

impl Timeline {
    pub fn new(file: Option<SourceFile>, clip: &Clip, timing: Timing) -> Self {
        let origin = file.map_or(Time::ZERO, |file| file.origin);
        // A late start is kept, unless it is only where a broadcast or wall clock happened to stand.
        let start = file.and_then(|file| {
            file.demuxer.start().filter(|start| file.demuxer.has_loose_clock() || *start > 3_600_000_000)
        });
        let lead = (origin - Time::from_millis(start.unwrap_or(0) / 1000)).max(Time::ZERO);
        let shot_faster = file.map_or(1.0, |file| clip.rate.as_f64() / file.rate.as_f64());
        let (speed, origin) = (timing.speed.as_f64() * shot_faster, origin.as_secs_f64());
        let in_container = |played: Time| origin + played.as_secs_f64() * speed;
        let lead =
            if speed == 1.0 { lead } else { Time::from_millis((lead.as_secs_f64() / speed * 1000.0).ceil() as i64) };
        Self {
            shift: timing.skipped.map_or(lead, |skipped| Time::ZERO - skipped),
            origin,
            speed,
            from: timing.skipped.map_or(f64::MIN, in_container),
            to: timing.until.map_or(f64::MAX, in_container),
        }
    }

    pub fn picture(&self, shown: Span) -> Span {
        Span { start: shown.start + self.shift, end: shown.end + self.shift }
    }

    /// From the container's seconds to the output's.
    pub fn place(&self, seconds: f64) -> f64 {
        (seconds - self.origin) / self.speed + self.shift.as_secs_f64()
    }

    /// The part of a subtitle's or chapter's ticks that is kept, in the same ticks of the output.
    pub fn place_span(&self, start: i64, end: i64, tick: f64) -> Option<(i64, i64)> {
        let (start, end) = (start as f64 * tick, end as f64 * tick);
        let ticks = |seconds: f64| (self.place(seconds.clamp(self.from, self.to)).max(0.0) / tick).round() as i64;
        (end > self.from && start < self.to).then(|| (ticks(start), ticks(end)))
    }
}
