//! Rendered frames, blurred along their velocity pass.

mod camera;
mod layers;
mod reel;
mod sheet;
mod shot;
mod velocity;

use slowshutter::{BlurSettings, Exposure, FrameBuf, Motion, Planner, Shutter, Time};

use self::camera::Camera;
use self::layers::{Pass, Passes};
use self::reel::Reel;
use crate::clip::Clip;
use crate::error::Context;
use crate::input::Source;
use crate::output::{Names, Staging, Target};
use crate::picture::Kind;
use crate::picture::openexr::read_headers;
use crate::timing::Timing;
use crate::workers::Workers;
use crate::{Effect, Error, Job, Observer, Result};

fn no_vectors(passes: &Passes) -> Error {
    passes.lacks("Vector pass").hint(
        "in Blender, tick View Layer > Passes > Vector and Z, and save as OpenEXR MultiLayer; \
         for another renderer, name the channels with --vectors",
    )
}

/// The job's settings, if it is to blur along vectors.
pub(crate) fn settings<'a>(job: &'a Job, clip: &Clip, observer: &dyn Observer) -> Result<Option<&'a BlurSettings>> {
    let Effect::Blur { settings, .. } = &job.effect else { return Ok(None) };
    let is_named = job.passes.vectors.is_some();
    let is_asked = is_named || settings.motion == Motion::Vectors;
    let may_use_vectors = matches!(settings.motion, Motion::Auto | Motion::Vectors);
    if is_named && !may_use_vectors {
        return Err(Error::usage(format!("--vectors does not go with --motion {}", settings.motion)));
    }
    let is_exr = clip.files.first().is_some_and(|file| Kind::of(file) == Some(Kind::Exr));
    if clip.numbers.is_none() || !is_exr && !is_named {
        let error = Error::reading(&clip.path, "it has no velocity pass")
            .hint("render EXR files that have one, or pictures and --vectors FILE; --motion flow needs neither");
        return if is_asked { Err(error) } else { Ok(None) };
    } else if is_named {
        return Ok(Some(settings));
    }
    let passes = Passes::of(&clip.files[0], &read_headers(&clip.files[0])?);
    let is_open = Shutter::open_for(settings.shutter, clip.rate.period()) > Time::ZERO;
    if !may_use_vectors {
        if passes.all.len() > 1 {
            observer.note(&format!(
                "with --motion {}, only the picture of {} is kept",
                settings.motion,
                clip.path.display()
            ));
        }
    } else if passes.all.iter().any(Pass::is_blenders_vectors) {
        return Ok(Some(settings));
    } else if is_asked || clip.files.len() == 1 && is_open {
        return Err(no_vectors(&passes));
    } else if passes.all.len() > 1 {
        let (path, list) = (clip.path.display(), passes.list());
        observer
            .note(&format!("{path} has no Vector pass, so only its picture is kept; --vectors names one among {list}"));
    }
    Ok(None)
}

/// The exposures of a clip, one by one.
fn exposures(settings: &BlurSettings, clip: &Clip, timing: Timing) -> impl Iterator<Item = Exposure> {
    let settings = BlurSettings { fps: timing.fps, ..settings.clone() };
    let mut planner = Planner::for_window(settings, Time::ZERO, timing.window);
    let mut spans = (0..clip.files.len() as i64).map(|n| clip.rate.span(n));
    std::iter::from_fn(move || {
        loop {
            if let Some(exposure) = planner.pop() {
                return Some(exposure);
            } else if spans.next().is_none_or(|span| planner.push(span).is_err()) {
                planner.finish();
                return planner.pop();
            }
        }
    })
}

/// The first frame of the job, if its range has one.
pub(crate) fn first_frame(
    job: &Job,
    settings: &BlurSettings,
    clip: &Clip,
    timing: Timing,
    observer: &dyn Observer,
) -> Result<Option<FrameBuf>> {
    let mut camera = Camera::new(job, settings, Reel::new(clip, &job.passes)?, clip.rate, observer)?;
    exposures(settings, clip, timing).next().map(|exposure| camera.picture(&exposure, clip.format)).transpose()
}

pub(crate) fn run(
    job: &Job,
    settings: &BlurSettings,
    target: &Target,
    source: &dyn Source,
    observer: &dyn Observer,
) -> Result<()> {
    let mut clip = source.clip().clone();
    let timing = Timing::new(job, &clip, target.needs_even_times(), observer)?;
    let reel = Reel::new(&clip, &job.passes)?;
    clip.files.extend(reel.files.iter().flat_map(|files| [&files.vectors, &files.depth]).flatten().cloned());
    let (staging, clip) = (Staging::new(job, target, &clip, timing)?, source.clip());
    let (mut layered, mut sink) = match target {
        Target::Pictures(Kind::Exr, pattern) if Kind::of(&clip.files[0]) == Some(Kind::Exr) => {
            (Some(Names::new(job, pattern.clone(), &staging, clip, timing)?), None)
        }
        _ => (None, Some(target.create(job, &staging, source, timing, observer)?)),
    };
    let mut camera = Camera::new(job, settings, reel, clip.rate, observer)?;
    let (mut saving, mut count) = (Workers::<Result<()>>::new(1), 0);
    for exposure in exposures(settings, clip, timing) {
        if let Some(sink) = &mut sink {
            sink.picture(&camera.picture(&exposure, clip.format)?.view(), exposure.shown)?;
        } else if let Some(names) = &mut layered {
            let (file, paths, output) = (camera.layers(&exposure)?, names.take(exposure.shown)?, job.output.clone());
            saving.finish_one().transpose()?;
            saving.start(move || paths.iter().try_for_each(|path| file.write(path).writing(&output)));
        }
        timing.report(exposure.shutter.middle(), clip, observer);
        count += 1;
    }
    if count == 0 {
        return Err(crate::timing::nothing_in_range(clip, clip.duration.unwrap_or_default()));
    }
    saving.finish_one().transpose()?;
    sink.map(|sink| sink.finish()).transpose()?;
    if !camera.has_seen_motion {
        observer.note(
            "the vectors are all zero, so nothing is blurred; in Blender, switch Render > Motion Blur off, \
             since Cycles leaves the Vector pass empty while it is on",
        );
    }
    staging.conclude(clip, None, observer)
}
