use std::sync::Arc;

use crate::analysis::{Analysis, Options, Window};
use crate::integral::{Buffers, Integral};
use crate::kernel::{Need, PixelConverter};
use crate::softness::Softness;
use crate::source::span_before;
use crate::*;

/// A shutter that is open for less than this share of a source frame counts as one instant.
const INSTANT: f64 = 1.0 / 32.0;

/// Makes any frame of a blur or a trail, in any order and from any thread.
///
/// It holds only settings, so make a new one when they change. What has been found in the source stays in the
/// [`AnalysisCache`].
#[derive(Clone)]
pub struct Renderer {
    effect: Effect,
    plan: Plan,
    pub(crate) options: Options,
    zone: SharpZone,
    /// When a followed subject is at its point.
    zone_from: Time,
    pub(crate) cache: Arc<AnalysisCache>,
}

/// The memory that one caller of a [`Renderer`] works in. Keeping it saves time, above all for a trail, whose history
/// is here.
#[derive(Default)]
pub struct Workspace {
    pub(crate) buffers: Buffers,
    softness: Softness,
    trail: Trail,
    /// What made the trail's history, and the span and key of its last frame.
    history: Option<(Renderer, Span, u64)>,
}

impl Renderer {
    /// For a source whose frames usually come at this `rate`.
    pub fn new(effect: impl Into<Effect>, rate: FrameRate, cache: Arc<AnalysisCache>) -> Self {
        let effect = effect.into();
        let plan = effect.plan(rate);
        let (cuts, motion, repeats) = match &effect {
            Effect::Blur(settings) => (settings.cuts, settings.motion, settings.repeats),
            Effect::Trail(settings) => (settings.cuts, Motion::None, Repeats::Keep),
        };
        let options = Options { cuts, motion, repeats, quality: plan.quality(), rate };
        Self { effect, plan, options, zone: SharpZone::None, zone_from: Time::ZERO, cache }
    }

    /// Keeps a part of the frame sharp. A subject is followed from the time `from` of the source.
    pub fn with_sharp(self, zone: SharpZone, from: Time) -> Self {
        Self { zone, zone_from: from, ..self }
    }

    pub(crate) fn at_rate(&self, rate: FrameRate) -> Self {
        Self::new(self.effect.clone(), rate, self.cache.clone()).with_sharp(self.zone.clone(), self.zone_from)
    }

    /// What it does.
    pub fn effect(&self) -> &Effect {
        &self.effect
    }

    /// When its frames are shown.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// When the output frame that shows at this played time is shown, or `None` outside the clip.
    pub fn shown_at<S: Source>(&self, source: &S, time: Time) -> Result<Option<Span>, S::Error> {
        let Some(grid) = self.plan.grid() else { return source.span_at(time) };
        let (number, shown) = (time.frame(grid), grid.span(time.frame(grid)));
        // The last frame is the last whose middle is within the clip, and even the shortest clip has one.
        let witness = if number == 0 {
            source.span_at(Time::ZERO)
        } else {
            span_before(source, self.plan.map().source(shown.middle()))
        };
        Ok(witness?.map(|_| shown))
    }

    /// The source's time whose frames may give light to the output frame that is `shown` then, in samples of `depth`.
    /// A followed subject also needs the frames since it was at its point, the first time that they are passed.
    pub fn time_needed(&self, shown: Span, depth: Depth) -> Span {
        match &self.effect {
            Effect::Blur(_) => self.plan.exposure(shown).lit,
            Effect::Trail(settings) => Span { start: shown.start - settings.memory(depth.bits()), ..shown },
        }
    }

    /// The most frames to either side of [those](Self::time_needed) that it may ask for, to find cuts and motion.
    /// It is at most 8 up to 60 fps, and at most 32 at any rate.
    pub fn reach(&self) -> usize {
        self.options.reach() as usize
    }

    /// Whether any output frame may ask for the pixels of the frame that is shown during `span`, where frames are evenly
    /// timed.
    pub fn may_need(&self, span: Span) -> bool {
        let around = Time::from_ticks(self.options.reach().into(), self.options.rate);
        let near = self.plan.frames_near(Span { start: span.start - around, end: span.end + around });
        // A clip may end before its first shutter opens, and then shows its last frame.
        let is_early = self.plan.map().played(span.start) < self.plan.rate().period();
        self.plan.grid().is_none() || matches!(self.zone, SharpZone::Subject(_)) || is_early || !near.is_empty()
    }

    /// Writes the output frame that is [`shown`](Self::shown_at) then to `target`, which has the source's size and
    /// format.
    pub fn render<S: Source>(
        &self,
        source: &S,
        shown: Span,
        workspace: &mut Workspace,
        target: &mut FrameMut,
    ) -> Result<(), S::Error> {
        let analysis = self.analysis(source, (target.size(), target.format()));
        let Effect::Trail(settings) = &self.effect else {
            let mut integral = Integral::new(self.plan.exposure(shown), &mut workspace.buffers);
            let converter = self.converter(target.format(), Some(&integral.exposure));
            integral.gather(&analysis, &converter, &mut workspace.buffers)?;
            return self.finish(&analysis, integral, workspace, target.view_mut());
        };
        let earliest = self.time_needed(shown, target.format().depth).start.max(Time::ZERO);
        // Going on from a kept history starts with its last frame again, for which no time passes.
        let kept = workspace.history.take().filter(|(maker, last, key)| {
            let is_same = (&maker.effect, &maker.zone, maker.zone_from, maker.cache.id)
                == (&self.effect, &self.zone, self.zone_from, self.cache.id);
            is_same && last.end > earliest && last.start <= shown.start && *key == analysis.key(*last)
        });
        let mut time = match kept {
            Some((_, last, _)) if workspace.trail.holds(analysis.shape) => {
                if last.contains(shown.start) {
                    last.start
                } else {
                    last.end
                }
            }
            _ => {
                workspace.trail.reset();
                earliest
            }
        };
        loop {
            let span = source.span_at(time)?.ok_or(Error::NoFrame(time))?;
            self.step_trail(&analysis, settings, span, workspace, target)?;
            if span.end > shown.start {
                workspace.history = Some((self.clone(), span, analysis.key(span)));
                return Ok(());
            }
            time = span.end;
        }
    }

    pub(crate) fn analysis<'a, S>(&'a self, source: &'a S, shape: ((usize, usize), Format)) -> Analysis<'a, S> {
        Analysis { source, cache: &self.cache, options: self.options, shape }
    }

    pub(crate) fn converter(&self, format: Format, exposure: Option<&Exposure>) -> PixelConverter {
        // An instant is no sum of light, and pictures that are a little out of step mix less visibly as code values.
        let is_instant = exposure.is_some_and(|own| own.shutter.duration() < self.options.rate.period().times(INSTANT));
        let Effect::Blur(settings) = &self.effect else { unreachable!("a trail has its own converter") };
        let (finds_motion, highlights) =
            (self.options.finds_motion(), settings.highlights.at(exposure.map_or(Time::ZERO, |own| own.instant)));
        if is_instant && finds_motion {
            return PixelConverter::new(format, Need { light: Light::Encoded, rgb: true, premultiplied: true });
        }
        let need = Need { light: settings.light, rgb: finds_motion || highlights.stops() > 0.0, premultiplied: true };
        PixelConverter::new(format, need).with_highlights(highlights)
    }

    /// The zone of the frame that is shown during `span`.
    pub(crate) fn zone_of<S: Source>(&self, analysis: &Analysis<S>, span: Span) -> Result<SharpZone, S::Error> {
        let SharpZone::Subject(point) = self.zone else { return Ok(self.zone.clone()) };
        Ok(analysis.subject(point, self.zone_from, span)?.map_or(SharpZone::None, SharpZone::Subject))
    }

    /// Writes the picture of an exposure whose frames have been gathered.
    pub(crate) fn finish<S: Source>(
        &self,
        analysis: &Analysis<S>,
        integral: Integral,
        workspace: &mut Workspace,
        target: FrameMut,
    ) -> Result<(), S::Error> {
        let own = integral.own_span().ok_or(Error::NoFrame(integral.exposure.instant))?;
        workspace.softness.set(self.zone_of(analysis, own)?);
        let converter = self.converter(target.format(), Some(&integral.exposure));
        integral.finish(&self.cache, &converter, &mut workspace.softness, &mut workspace.buffers, target);
        Ok(())
    }

    /// Adds the frame that is shown during `span` to the trail's history, and writes the result.
    pub(crate) fn step_trail<S: Source>(
        &self,
        analysis: &Analysis<S>,
        settings: &ClipTrailSettings,
        span: Span,
        Workspace { trail, .. }: &mut Workspace,
        target: &mut FrameMut,
    ) -> Result<(), S::Error> {
        let (is_cut, zone) = (Window::new(analysis, span).starts_scene()?, self.zone_of(analysis, span)?);
        let frame = analysis.frame(span)?;
        if is_cut {
            trail.reset();
        }
        *trail.settings_mut() = settings.at(span.middle());
        let is_boosted = settings.highlights.values().any(|own| own.stops() > 0.0);
        trail.set_highlights(is_boosted.then(|| settings.highlights.at(span.middle())));
        trail.set_placed_zone(zone);
        // A trail fades during a pause, so the frame that lasts through one shows how the pause ends.
        let time = if self.plan.is_pause(span) { span.end - self.options.rate.period() } else { span.start };
        Ok(trail.push_into(&frame.as_frame(), time, target)?)
    }
}
