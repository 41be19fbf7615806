use slowshutter::{BlurSettings, Effect, FrameRate, Plan, Span, Time, TimeMap};

use crate::clip::Clip;
use crate::{Error, Feature, Observer, Result, Setting, Settings, message};

/// What is done to a clip's frames, and when the results are shown.
#[derive(Clone)]
pub(crate) struct Timing {
    /// For a still, one that keeps the source's times.
    pub effect: Effect,
    pub plan: Plan,
    /// The rate that the output declares.
    pub rate: FrameRate,
    /// The output frames of this time of the source are made.
    pub range: Span,
    /// Where a start is set: the played time at which the output begins.
    pub skipped: Option<Time>,
    /// Where an end is set: the played time at which it ends.
    pub until: Option<Time>,
}

impl Timing {
    /// `needs_even` is for outputs that cannot hold uneven times.
    pub fn new(
        feature: Feature,
        settings: &Settings,
        clip: &Clip,
        needs_even: bool,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let effect = match feature {
            Feature::Blur => {
                let fps = settings.output_rate(clip.rate, clip.mean_rate)?;
                if let Some(fps) = fps.filter(|_| settings.fps.is_none()) {
                    let from = clip.rate.as_f64();
                    observer.say(message![
                        format!("bringing {from:.0} fps to {fps}; "),
                        Setting::Fps,
                        " source keeps the rate"
                    ]);
                }
                Effect::Blur(settings.blur(clip.timebase(), fps.or(needs_even.then_some(clip.rate)))?)
            }
            Feature::Trail => Effect::Trail(settings.trail(clip.timebase())?),
            Feature::Still => Effect::Blur(BlurSettings::default()),
        };
        let (plan, asked) = (effect.plan(clip.rate), settings.range(clip.timebase())?);
        let (rate, is_even) = (plan.rate(), plan.grid().is_some() || clip.is_on_grid);
        // Where frames lie on a grid, so do the range's edges, and the first frame is at the start of the file.
        let [skipped, until] = asked
            .map(|edge| edge.map(|time| if is_even { rate.span(plan.first_frame_from(time)).start } else { time }));
        let [start, end] = if plan.grid().is_some() { asked } else { [skipped, until] };
        let range = Span { start: start.unwrap_or(Time::ZERO), end: end.unwrap_or(Time::from_secs_f64(f64::MAX)) };
        Ok(Self { effect, plan, rate, range, skipped, until })
    }

    pub fn map(&self) -> &TimeMap {
        self.plan.map()
    }

    /// How many seconds of the range lie before a time of the source.
    pub fn seconds_until(&self, time: Time) -> f64 {
        (time.min(self.range.end) - self.range.start).as_secs_f64().max(0.0)
    }

    /// Tells the observer that the job has `reached` this source time.
    pub fn report(&self, reached: Time, clip: &Clip, observer: &dyn Observer) {
        observer.progress(self.seconds_until(reached), clip.duration.map(|end| self.seconds_until(end)));
    }

    /// The source's time that is `shown`.
    pub fn in_source(&self, shown: Span) -> Span {
        Span { start: self.map().source(shown.start), end: self.map().source(shown.end) }
    }

    /// The numbers of the evenly timed frames that show what is `shown`: none, one or several.
    pub fn slots(&self, shown: Span) -> std::ops::Range<i64> {
        shown.start.ticks(self.rate)..shown.end.ticks(self.rate)
    }

    /// The played time that the output covers, as far as the clip states its length.
    pub fn stated(&self, clip: &Clip) -> Option<Span> {
        let end = Time::from_ticks(self.plan.frame_count(clip.duration?), self.rate);
        Some(Span { start: self.skipped.unwrap_or_default(), end: self.until.map_or(end, |until| until.min(end)) })
    }
}

pub(crate) fn nothing_in_range(clip: &Clip, lasts: Time) -> Error {
    let lasts = format!("; it lasts {:.2} s", lasts.as_secs_f64());
    Error::reading(&clip.path, message!["no frame starts between ", Setting::Start, " and ", Setting::End, lasts])
}
