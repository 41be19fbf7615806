//! Long-exposure photographs.

mod exposing;
mod feed;
mod frames;
mod photo;
mod plan;
mod shake;

use slowshutter::{FrameBuf, Gaps, Lens, Stack, StillBlend};

use self::exposing::{Exposing, Film};
use self::feed::Feed;
use self::frames::Frames;
pub(crate) use self::frames::open;
use self::plan::Plan;
use crate::clip::Clip;
use crate::error::Context;
use crate::output::{Staging, Target};
use crate::picture::exif::Exif;
use crate::{Error, Job, Observer, Result, Still, memory};

/// Above this many pixels, rebuilding motion takes over 2 GB, so a mean only does it when told to.
const MOST_FILLED: usize = 9_000_000;

pub(crate) fn run(job: &Job, still: &Still, target: &Target, observer: &dyn Observer) -> Result<()> {
    let builds_up = !matches!(target, Target::Pictures(_, None));
    if builds_up && still.settings.blend == StillBlend::Median {
        return Err(
            Error::usage("a median cannot be shown building up").hint("write a picture, or use another --blend")
        );
    }
    let mut frames = Frames::open(job, observer)?;
    let (mut clip, timing, zone) = (frames.clip.clone(), frames.timing, job.sharp_zone()?);
    let pixels = clip.size.0 * clip.size.1;
    memory::check(&clip.path, (40 * pixels + 4 * clip.format.frame_bytes(clip.size.0, clip.size.1)) as f64)?;
    let mut lens = still.lock.map(|_| Lens::default());
    if !still.darks.is_empty() {
        let (dark, files) = feed::dark_frame(&still.darks, &clip, observer)?;
        lens = Some(Lens::default().with_dark(dark));
        clip.files.extend(files);
    }
    let staging = Staging::new(job, target, &clip, timing)?;
    let film = match frames.unread.as_deref().filter(|_| builds_up) {
        Some(source) => Some(Film::new(target.create(job, &staging, source, timing, observer)?, &clip)?),
        None => None,
    };

    let plan = Plan::new(still, &mut frames, observer)?;
    let (blend, light) = (plan.settings.blend, plan.settings.light);
    let is_too_large = blend == StillBlend::Mean && still.gaps.is_none() && pixels > MOST_FILLED;
    if is_too_large {
        observer.note("gaps between frames this large are kept; --gaps fill closes them, with more time and memory");
    }
    let fills = still.gaps.unwrap_or_default() == Gaps::Fill && !is_too_large;
    let feed = Feed::new(&clip, lens, (fills && blend == StillBlend::Mean).then_some(light));
    let stack = Stack::new(clip.size, feed.format, blend, light)?.with_sharp(zone);
    let stack = if fills { stack.with_lights_joined() } else { stack };
    let mut exposing = Exposing::new(plan, feed, stack, film, still.lock.is_none(), job.sharp.is_some());
    exposing.expose(&mut frames, observer)?;
    if !builds_up {
        let mut photo = FrameBuf::zeroed(clip.size.0, clip.size.1, photo::deep(clip.format))?;
        exposing.develop(&mut photo.view_mut())?;
        let photo = photo::with_square_pixels(photo, clip.aspect.into()).writing(&job.output)?;
        let (format, size, exif) =
            (photo.format(), photo.size(), frames.first_photo().map(Exif::of).unwrap_or_default());
        let clip = Clip { format, size, aspect: ffmpeg::Rational(1, 1), duration: None, exif, ..clip };
        let mut sink = target.create_photo(job, &staging, &clip, timing, observer)?;
        sink.picture(&photo.view(), timing.rate.span(0))?;
        sink.finish()?;
    }
    staging.conclude(&frames.clip, frames.damage, observer)
}
