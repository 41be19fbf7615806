//! Rendered frames, blurred along their velocity pass.

mod colour_passes;
mod frame;
mod frames;
mod layers;
mod stage;
mod velocity;

use std::sync::Arc;

use slowshutter::{AsFrame, Effect, Motion, Time};

use self::layers::{Pass, Passes};
use self::stage::VectorStage;
use crate::clip::Clip;
use crate::input::Decoder;
use crate::output::{Staging, Target};
use crate::picture::Kind;
use crate::picture::openexr::read_headers;
use crate::pipeline::{Made, Pipeline, Stage};
use crate::timing::Timing;
use crate::{Error, Result, Setting, Settings, Task, message};

fn no_vectors(passes: &Passes) -> Error {
    passes.lacks("Vector pass").hint(message![
        "in Blender, tick View Layer > Passes > Vector and Z, and save as OpenEXR MultiLayer; \
         for another renderer, name the channels with ",
        Setting::Vectors
    ])
}

/// Whether a clip is to be blurred along vectors.
pub(crate) fn is_chosen(task: &Task, settings: &Settings, clip: &Clip, timing: &Timing) -> Result<bool> {
    let Effect::Blur(look) = &timing.effect else { return Ok(false) };
    let is_named = settings.vectors.is_some();
    let is_asked = is_named || look.motion == Motion::Vectors;
    let is_exr = clip.files.first().is_some_and(|file| Kind::of(file) == Some(Kind::Exr));
    if clip.numbers.is_none() || !is_exr && !is_named {
        let hint = message![
            "render EXR files that have one, or pictures and ",
            Setting::Vectors,
            " FILE; ",
            Setting::Motion,
            " flow needs neither"
        ];
        return if is_asked {
            Err(Error::reading(&clip.path, "it has no velocity pass").hint(hint))
        } else {
            Ok(false)
        };
    } else if is_named {
        return Ok(true);
    }
    let (passes, path) = (Passes::of(&clip.files[0], &read_headers(&clip.files[0])?), clip.path.display());
    let is_open = look.shutter.values().any(|shutter| shutter.open_for(clip.rate.period()) > Time::ZERO);
    if !matches!(look.motion, Motion::Auto | Motion::Vectors) {
        if passes.all.len() > 1 {
            task.say(message![
                "with ",
                Setting::Motion,
                format!(" {}, only the picture of {path} is kept", look.motion)
            ]);
        }
    } else if passes.all.iter().any(Pass::is_blenders_vectors) {
        return Ok(true);
    } else if is_asked || clip.files.len() == 1 && is_open {
        return Err(no_vectors(&passes));
    } else if passes.all.len() > 1 {
        task.say(message![
            format!("{path} has no Vector pass, so only its picture is kept; "),
            Setting::Vectors,
            " names one among ",
            passes.list()
        ]);
    }
    Ok(false)
}

/// The first frame of the range, if it has one.
pub(crate) fn first_frame(task: &Task, clip: &Clip, timing: &Timing) -> Result<Option<Arc<dyn AsFrame>>> {
    let mut stage = VectorStage::new(task, clip, timing, false)?;
    Ok(if let Some(Made::Picture(frame, _)) = task.pools.compute(|| stage.pull())? {
        Some(Arc::new(frame))
    } else {
        None
    })
}

pub(crate) fn run(task: &Task, target: &Target, decoder: &dyn Decoder, timing: &Timing) -> Result<()> {
    let clip = decoder.clip();
    let keeps_layers = matches!(target, Target::Pictures(Kind::Exr, _)) && Kind::of(&clip.files[0]) == Some(Kind::Exr);
    let mut stage = VectorStage::new(task, clip, timing, keeps_layers)?;
    let others = stage.frames.files.iter().flat_map(|files| [&files.vectors, &files.depth]).flatten();
    let staging = Staging::new(
        task,
        target,
        &Clip { files: clip.files.iter().chain(others).cloned().collect(), ..clip.clone() },
        timing,
    )?;
    let sink = target.create(task, &staging, decoder, timing)?;
    Pipeline { task, clip, timing, report: &drop }.run(None, &mut stage, Some(sink))?;
    if !stage.has_seen_motion {
        task.say(
            "the vectors are all zero, so nothing is blurred; in Blender, switch Render > Motion Blur off, \
             since Cycles leaves the Vector pass empty while it is on",
        );
    }
    staging.conclude(clip, None, task)
}
