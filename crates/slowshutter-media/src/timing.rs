use slowshutter::{FrameRate, Span, Speed, Time};

use crate::clip::{Clip, whole_rate};
use crate::{Effect, Error, Job, Observer, Rate, Result};

/// When a job's output frames are shown.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    /// The rate that the effect makes frames at, or `None` where it keeps the source's times.
    pub fps: Option<FrameRate>,
    /// The rate that the output declares.
    pub rate: FrameRate,
    pub speed: Speed,
    /// Output frames that start within this source time are made.
    pub window: Span,
    /// With `--start`: the played time at which the output begins.
    pub skipped: Option<Time>,
    /// With `--end`: the played time at which it ends.
    pub until: Option<Time>,
    /// Whether only the frame that shows at the start of the window is wanted, and soon.
    pub is_moment: bool,
}

impl Timing {
    /// `needs_even` is for outputs that cannot hold uneven times.
    pub fn new(job: &Job, clip: &Clip, needs_even: bool, observer: &dyn Observer) -> Result<Self> {
        let (fps, speed) = match &job.effect {
            Effect::Blur { settings, rate } => {
                let fps = match rate {
                    Rate::Fixed(fps) => Some(*fps),
                    Rate::Auto if clip.mean_rate >= whole_rate(100) => {
                        let from = clip.rate.as_f64();
                        observer.note(&format!("bringing {from:.0} fps to 60; --fps source keeps the rate"));
                        Some(whole_rate(60))
                    }
                    _ => (needs_even || settings.speed != Speed::NORMAL).then_some(clip.rate),
                };
                (fps, settings.speed)
            }
            Effect::Trail { .. } | Effect::Still(_) => (None, Speed::NORMAL),
        };
        let rate = fps.unwrap_or(clip.rate);
        let window =
            Span { start: job.start.unwrap_or(Time::ZERO), end: job.end.unwrap_or(Time::from_millis(1 << 50)) };
        if window.end <= window.start {
            return Err(Error::usage(format!("--end {} must be later than the start, {}", window.end, window.start)));
        }
        let on_grid = |time: Time| {
            let (played, nearest) = (speed.played(time), speed.played(time).ticks(rate));
            Time::from_ticks(nearest + i64::from(Time::from_ticks(nearest, rate) < played), rate)
        };
        Ok(Self {
            fps,
            rate,
            speed,
            window,
            skipped: job.start.map(on_grid),
            until: job.end.map(on_grid),
            is_moment: false,
        })
    }

    /// For the output frame that shows `at` a source time.
    pub fn of_moment(job: &Job, clip: &Clip, at: Time, observer: &dyn Observer) -> Result<Self> {
        let timing = Self::new(job, clip, true, observer)?;
        let slot = (timing.speed.played(at) - timing.rate.period().times(0.5)).ticks(timing.rate).max(0);
        let last =
            clip.duration.map_or(i64::MAX, |duration| timing.speed.played(duration).ticks(timing.rate).max(1) - 1);
        let shown = timing.rate.span(slot.min(last));
        let window = Span { start: timing.speed.source(shown.start), end: timing.speed.source(shown.end) };
        Ok(Self { window, is_moment: true, ..timing })
    }

    /// Tells the observer that the job has `reached` this source time.
    pub fn report(&self, reached: Time, clip: &Clip, observer: &dyn Observer) {
        let done = |time: Time| (time.min(self.window.end) - self.window.start).as_secs_f64().max(0.0);
        observer.progress(done(reached), clip.duration.map(done));
    }

    /// The source's time that is `shown`.
    pub fn in_source(&self, shown: Span) -> Span {
        Span { start: self.speed.source(shown.start), end: self.speed.source(shown.end) }
    }

    /// The numbers of the evenly timed frames that show what is `shown`: none, one or several.
    pub fn slots(&self, shown: Span) -> std::ops::Range<i64> {
        shown.start.ticks(self.rate)..shown.end.ticks(self.rate)
    }
}

pub(crate) fn nothing_in_range(clip: &Clip, lasts: Time) -> Error {
    let lasts = lasts.as_secs_f64();
    Error::reading(&clip.path, format!("no frame starts between --start and --end; it lasts {lasts:.2} s"))
}
