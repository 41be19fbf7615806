//! Long-exposure photographs.

mod dark;
mod frames;
mod photo;
mod preparation;
mod shake;
mod stage;

use slowshutter::{AsFrame, FrameBuf, Gaps, Lens, LongExposure, StillBlend};

use self::frames::Frames;
pub(crate) use self::frames::open;
use self::preparation::Preparation;
use self::stage::StillStage;
use crate::clip::Clip;
use crate::error::Context;
use crate::output::{Staging, Target};
use crate::picture::exif::Exif;
use crate::{Error, Result, Setting, Task, memory, message};

pub(crate) fn run(task: &Task, target: &Target) -> Result<()> {
    let (settings, builds_up) = (&task.settings, !matches!(target, Target::Pictures(_, None)));
    if builds_up && settings.still_blend() == Some(StillBlend::Median) {
        return Err(Error::usage("a median cannot be shown building up")
            .hint(message!["write a picture, or use another ", Setting::Blend]));
    }
    let mut frames = Frames::open(task)?;
    let (mut clip, zone) = (frames.clip.clone(), task.sharp_zone()?);
    let pixels = clip.size.0 * clip.size.1;
    memory::check(&clip.path, (40 * pixels + 4 * clip.format.frame_bytes(clip.size.0, clip.size.1)) as f64)?;
    let mut lens = settings.lock().map(|_| Lens::default());
    if let Some(paths) = &settings.dark {
        let (dark, files) = task.pools.compute(|| dark::mean_of(paths, &clip, task))?;
        lens = Some(Lens::default().with_dark(dark));
        clip.files.extend(files);
    }
    let staging = Staging::new(task, target, &clip, &frames.timing)?;
    let film = frames.unread.as_deref().filter(|_| builds_up);
    let mut film = film.map(|decoder| target.create(task, &staging, decoder, &frames.timing)).transpose()?;

    let Preparation { settings: look, whole, views } = Preparation::new(task, &mut frames)?;
    let gaps = settings.gaps.unwrap_or(Gaps::usual(look.blend, pixels));
    if gaps == Gaps::Keep && settings.gaps.is_none() {
        task.say(message![
            "gaps between frames this large are kept; ",
            Setting::Gaps,
            " fill closes them, with more time and memory"
        ]);
    }
    let exposure = task
        .pools
        .compute(|| LongExposure::new((clip.size, clip.format), look, gaps, whole, lens, task.pools.frames.clone()))?;
    let mut stage = StillStage::new(
        task,
        &clip,
        frames.timing.plan.clone(),
        exposure.with_sharp(zone, builds_up),
        views,
        builds_up,
    );
    let passes = stage.exposure.passes();
    frames.passes.1 = frames.passes.0 + passes;
    for _ in 0..passes {
        frames.read(|_| true, &mut stage, film.take())?;
        stage.report(&frames)?;
    }
    if !builds_up {
        task.pools.frames.clear();
        let mut photo = FrameBuf::zeroed(clip.size.0, clip.size.1, photo::deep(clip.format))?;
        let mut exposure = stage.exposure;
        let target_frame = &mut photo.view_mut();
        task.pools.compute(move || exposure.develop(target_frame))?;
        let photo = photo::with_square_pixels(photo, clip.aspect.into()).writing(&task.output)?;
        let (format, size, exif) =
            (photo.format(), photo.size(), frames.first_photo().map(Exif::of).unwrap_or_default());
        let clip = Clip { format, size, aspect: ffmpeg::Rational(1, 1), duration: None, exif, ..clip };
        target.write_photo(task, &staging, &clip, &photo.as_frame())?;
    }
    staging.conclude(&frames.clip, frames.damage, task)
}
