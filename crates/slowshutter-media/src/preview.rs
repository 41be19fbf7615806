//! One moment of a clip, before and after some effects.

use std::path::Path;

use image::RgbImage;
use slowshutter::{Format, Frame, FrameBuf, FrameMut, Span, Time};

use crate::clip::Clip;
use crate::effect::{self, Outlet};
use crate::input::{self, Event, Source};
use crate::output::{Adapter, Staging, Target};
use crate::timing::Timing;
use crate::{Effect, Error, ErrorKind, Job, Observer, Result, colour, contact_sheet, render};

/// Keeps the first frame that an effect gives.
struct First {
    frame: FrameBuf,
    shown: Option<FrameBuf>,
}

impl Outlet for First {
    fn blank(&mut self) -> Result<&mut FrameBuf> {
        Ok(&mut self.frame)
    }

    fn send(&mut self, _: Span) -> Result<()> {
        self.shown.get_or_insert_with(|| self.frame.clone());
        Ok(())
    }
}

impl Job {
    /// Writes a picture of the source at one moment beside each of these labelled effects, which stand in for the
    /// job's own. The moment is the middle of the clip unless `at` is given.
    pub fn preview(&self, at: Option<Time>, effects: &[(String, Effect)], observer: &dyn Observer) -> Result<()> {
        self.on_its_threads(|| self.write_preview(at, effects, observer))
    }

    fn write_preview(&self, at: Option<Time>, effects: &[(String, Effect)], observer: &dyn Observer) -> Result<()> {
        let target =
            Target::of(self).ok().filter(|target| matches!(target, Target::Pictures(_, None))).ok_or_else(|| {
                Error::writing(&self.output, "a preview is one picture").kind(ErrorKind::Usage).hint("use .png or .jpg")
            })?;
        if effects.iter().any(|(_, effect)| matches!(effect, Effect::Still(_))) {
            return Err(Error::usage("a long exposure has no one moment to preview"));
        }
        let mut source = input::open(self, observer)?;
        let clip = source.clip().clone();
        let at = at.or(clip.duration.map(|duration| duration.times(0.5))).unwrap_or_default();
        let timing = Timing::of_moment(self, &clip, at, observer)?;
        let staging = Staging::new(self, &target, &clip, timing)?;
        let jobs: Vec<_> = effects.iter().map(|(_, effect)| Self { effect: effect.clone(), ..self.clone() }).collect();
        let frames = moment(&jobs, &mut *source, at, observer)?;

        let (shown, conversion) = colour::deliver(&clip, colour::Holds::Profile);
        let mut adapter = Adapter::new(Path::new("a preview"), clip.size, conversion, Format::RGB8, observer)?;
        let mut panels = Vec::new();
        for (frame, label) in
            frames.iter().zip(std::iter::once("before").chain(effects.iter().map(|(label, _)| &**label)))
        {
            let (frame, mut panel) =
                (adapter.adapt(&frame.view())?, RgbImage::new(clip.size.0 as u32, clip.size.1 as u32));
            FrameMut::try_from(&mut panel)?.copy_from(&frame.with_transfer(Format::RGB8.transfer)?)?;
            panels.push((label, panel));
        }
        let sheet = contact_sheet::lay_out(panels, if clip.aspect.0 > 0 { clip.aspect.into() } else { 1.0 });
        let sheet = Frame::try_from(&sheet)?.with_transfer(conversion.to)?;
        let like =
            Clip { colour: shown.colour, ..Clip::even(clip.path.clone(), sheet.size(), sheet.format(), clip.rate, 1) };
        let mut sink = target.create_photo(self, &staging, &like, timing, observer)?;
        sink.picture(&sheet, timing.rate.span(0))?;
        sink.finish()?;
        staging.conclude(&clip, None, observer)
    }
}

/// The source's frame at a time, then each job's. The source is decoded once for them all.
fn moment(jobs: &[Job], source: &mut dyn Source, at: Time, observer: &dyn Observer) -> Result<Vec<FrameBuf>> {
    let (clip, mut from, mut running) = (source.clip().clone(), at, Vec::new());
    for job in jobs {
        let timing = Timing::of_moment(job, &clip, at, observer)?;
        let rendered = render::settings(job, &clip, observer)?
            .map(|settings| render::first_frame(job, settings, &clip, timing, observer));
        let first = First {
            frame: FrameBuf::zeroed(clip.size.0, clip.size.1, clip.format)?,
            shown: rendered.transpose()?.flatten(),
        };
        let started = effect::start(job, timing, &clip)?;
        from = from.min(if first.shown.is_none() { started.needs_from } else { at });
        running.push((started, first));
    }
    source.skip_to(from.max(Time::ZERO))?;
    let mut before = None;
    while before.is_none() || running.iter().any(|(_, first)| first.shown.is_none()) {
        let picture = match source.next()? {
            _ if observer.is_cancelled() => return Err(Error::cancelled()),
            Some(Event::Carried(_)) => continue,
            Some(Event::Picture(picture)) => Some(picture),
            None => None,
        };
        if let Some(picture) = picture.as_ref().filter(|picture| picture.span.contains(at)) {
            before = Some(picture.pixels.as_frame().to_buf());
        }
        for (started, first) in running.iter_mut().filter(|(_, first)| first.shown.is_none()) {
            if picture.as_ref().is_none_or(|picture| picture.span.end > started.needs_from) {
                started.effect.push(picture.clone(), first)?;
            }
        }
        if picture.is_none() {
            break;
        }
    }
    let frames: Option<Vec<_>> =
        std::iter::once(before).chain(running.into_iter().map(|(_, first)| first.shown)).collect();
    frames.ok_or_else(|| {
        if let Some(damage) = source.damage() {
            return Error::reading(&clip.path, format!("it is {damage}"));
        }
        let lasts = clip.duration.map_or(String::new(), |time| format!("; it lasts {:.2} s", time.as_secs_f64()));
        Error::reading(&clip.path, format!("--at {at} is past its end{lasts}"))
    })
}
