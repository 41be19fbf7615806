//! One moment of a clip, before and after some effects.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use image::RgbImage;
use slowshutter::{AsFrame, Format, Frame, FrameMut, Plan, SharpZone, Span, Time};

use crate::clip::Clip;
use crate::effect::EffectStage;
use crate::input::{Decoder, Picture};
use crate::output::{Adapter, Staging, Target};
use crate::pipeline::{Made, Pipeline, Stage};
use crate::timing::Timing;
use crate::{
    Error, ErrorKind, Feature, Job, Observer, Result, Setting, Settings, Task, colour, contact_sheet, message, render,
};

/// More would be too small to judge.
const MOST_PANELS: usize = 15;

/// One effect to show in a preview.
#[derive(Clone, Debug)]
pub struct Panel {
    /// Written above it.
    pub label: String,
    /// A trail or a blur.
    pub feature: Feature,
    /// Its look.
    pub settings: Settings,
}

/// Makes one panel's frame.
struct Maker<'a> {
    /// `None` once its frame is known.
    stage: Option<EffectStage<'a>>,
    /// Pictures that end by this time change nothing.
    needs_from: Time,
    /// A subject on a trail, which is where the user sees it at the moment itself.
    late_zone: Option<SharpZone>,
    frame: Option<Arc<dyn AsFrame>>,
}

/// Keeps the source's frame at a time, and each panel's. The source is decoded once for them all.
struct Moment<'a> {
    at: Time,
    before: Option<Arc<dyn AsFrame>>,
    makers: Vec<Maker<'a>>,
}

impl Job {
    /// Writes a picture of the source at one moment beside each of these panels, which stand in for the job's own
    /// feature and look. The moment is the middle of the clip unless it is set.
    pub fn preview(&self, panels: &[Panel], observer: &dyn Observer) -> Result<()> {
        Task::perform(self, observer, |task| write(task, panels))
    }
}

fn write(task: &Task, panels: &[Panel]) -> Result<()> {
    let target =
        Target::of(task).ok().filter(|target| matches!(target, Target::Pictures(_, None))).ok_or_else(|| {
            Error::writing(&task.output, "a preview is one picture").kind(ErrorKind::Usage).hint("use .png or .jpg")
        })?;
    if panels.iter().any(|panel| panel.feature == Feature::Still) {
        return Err(Error::usage("a long exposure has no one moment to preview"));
    } else if panels.len() > MOST_PANELS {
        return Err(Error::usage(format!("a preview shows at most {MOST_PANELS} values")));
    }
    let decoder = task.open_input()?;
    let clip = decoder.clip().clone();
    let timing = Timing::new(Feature::Still, &Settings::default(), &clip, true, task)?;
    let staging = Staging::new(task, &target, &clip, &timing)?;
    let frames = Moment::new(task, &clip, panels)?.frames(task, decoder, &timing)?;

    let (shown, conversion) = colour::deliver(&clip, colour::Holds::Profile);
    let mut adapter = Adapter::new(task, Path::new("a preview"), clip.size, conversion, Format::RGB8)?;
    let mut pictures = Vec::new();
    for (frame, label) in frames.iter().zip(std::iter::once("before").chain(panels.iter().map(|panel| &*panel.label))) {
        let (frame, mut picture) =
            (adapter.adapt(&frame.as_frame())?, RgbImage::new(clip.size.0 as u32, clip.size.1 as u32));
        task.pools
            .compute(|| FrameMut::try_from(&mut picture)?.copy_from(&frame.with_transfer(Format::RGB8.transfer)?))?;
        pictures.push((label, picture));
    }
    let sheet = contact_sheet::lay_out(pictures, if clip.aspect.0 > 0 { clip.aspect.into() } else { 1.0 });
    let sheet = Frame::try_from(&sheet)?.with_transfer(conversion.to)?;
    let like =
        Clip { colour: shown.colour, ..Clip::even(clip.path.clone(), sheet.size(), sheet.format(), clip.rate, 1) };
    target.write_photo(task, &staging, &like, &sheet)?;
    staging.conclude(&clip, None, task)
}

/// A range of the source whose last output frame is the one that shows `at` a time.
fn range_ending_at(at: Time, plan: &Plan, clip: &Clip) -> Span {
    let instant = Time::from(Duration::from_micros(1));
    let Some(grid) = plan.grid() else {
        return Span { start: at - Plan::PAUSE - clip.rate.period().times(2.0), end: at + instant };
    };
    let last = clip.duration.map_or(i64::MAX, |duration| plan.frame_count(duration) - 1);
    let start = plan.map().source(grid.span(plan.map().played(at).frame(grid).min(last)).start);
    // A ramp's times are rounded.
    Span { start: if plan.map().constant().is_some() { start } else { start - instant }, end: start + instant }
}

impl<'a> Moment<'a> {
    fn new(task: &Task, clip: &'a Clip, panels: &[Panel]) -> Result<Self> {
        let at = task
            .settings
            .moment(clip.timebase())?
            .or(clip.duration.map(|duration| duration.times(0.5)))
            .unwrap_or_default();
        let zone = task.sharp_zone()?;
        let maker = |Panel { feature, settings, .. }: &Panel| {
            settings.check(*feature)?;
            let timing = Timing::new(*feature, settings, clip, true, task)?;
            let timing = Timing { range: range_ending_at(at, &timing.plan, clip), ..timing };
            if render::is_chosen(task, settings, clip, &timing)? {
                return Ok(Maker {
                    stage: None,
                    needs_from: at,
                    late_zone: None,
                    frame: render::first_frame(task, clip, &timing)?,
                });
            }
            let late_zone =
                Some(zone.clone()).filter(|zone| matches!(zone, SharpZone::Subject(_)) && *feature == Feature::Trail);
            let stage = EffectStage::new(
                task,
                clip,
                &timing,
                timing.range,
                if late_zone.is_some() { SharpZone::None } else { zone.clone() },
            )?;
            let (time, before) = stage.stream.first_needed(timing.range.start, clip.format.depth);
            Ok(Maker {
                stage: Some(stage),
                needs_from: time - Time::from_ticks(before as i64 + 1, clip.rate),
                late_zone,
                frame: None,
            })
        };
        Ok(Self { at, before: None, makers: panels.iter().map(maker).collect::<Result<_>>()? })
    }

    fn frames(mut self, task: &Task, mut decoder: Box<dyn Decoder>, timing: &Timing) -> Result<Vec<Arc<dyn AsFrame>>> {
        let (clip, at) = (&decoder.clip().clone(), self.at);
        let from = self.makers.iter().map(|maker| maker.needs_from).fold(at, Time::min);
        decoder.seek(at, &|_| (from, 0))?;
        let ending = Pipeline { task, clip, timing, report: &drop }.run(Some(decoder), &mut self, None)?;
        let frames: Option<Vec<_>> =
            std::iter::once(self.before).chain(self.makers.into_iter().map(|maker| maker.frame)).collect();
        frames.ok_or_else(|| {
            if let Some(damage) = ending.damage {
                return Error::reading(&clip.path, format!("it is {damage}"));
            }
            let lasts = clip.duration.map_or(String::new(), |time| format!("; it lasts {:.2} s", time.as_secs_f64()));
            Error::reading(&clip.path, message![Setting::At, format!(" {at} is past its end{lasts}")])
        })
    }
}

impl Stage for Moment<'_> {
    fn push(&mut self, picture: Option<Picture>) -> Result<()> {
        let own = picture.as_ref().filter(|picture| picture.span.contains(self.at));
        self.before = self.before.take().or(own.map(|picture| picture.pixels.clone()));
        for Maker { stage, needs_from, late_zone, frame } in &mut self.makers {
            let is_needed = picture.as_ref().is_none_or(|picture| picture.span.end > *needs_from);
            let Some(running) = stage.as_mut().filter(|_| is_needed) else { continue };
            late_zone.take_if(|_| own.is_some()).into_iter().for_each(|zone| running.stream.set_sharp(zone));
            running.push(picture.clone())?;
            while let Some(Made::Picture(made, _)) = running.pull()? {
                *frame = Some(Arc::new(made));
            }
            stage.take_if(|stage| stage.is_done());
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.before.is_some() && self.makers.iter().all(|maker| maker.stage.is_none())
    }
}
