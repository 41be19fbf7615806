//! What must be known before the exposure starts: each frame's view, the exact length, and the blend.

use slowshutter::{Aligner, Span, StillBlend, StillSettings, Survey, View};
use slowshutter_model::Lock;

use super::frames::Frames;
use crate::input::photos::some_of;
use crate::{Error, Result, Setting, Task, message};

/// Views are found during the exposure only if the frames that wait for theirs take fewer bytes than this.
const MOST_HELD_BYTES: usize = 900_000_000;

pub(super) struct Preparation {
    pub settings: StillSettings,
    pub views: Views,
    pub whole: Option<Span>,
}

/// Where the camera looks in each frame.
pub(super) enum Views {
    Unaligned,
    /// `None` for a frame that is left out.
    Found(Vec<Option<View>>),
    /// They are found during the exposure, where nothing needs them sooner. That saves decoding twice.
    Live(Box<Aligner>),
}

impl Views {
    /// That of the frame with this number, if it is known and the frame is not left out.
    pub fn get(&self, number: usize) -> Option<View> {
        if let Self::Found(views) = self { *views.get(number)? } else { Some(View::FIRST) }
    }
}

impl Preparation {
    pub fn new(task: &Task, frames: &mut Frames) -> Result<Self> {
        let (mut settings, lock, chooses_blend) =
            (task.settings.still(), task.settings.lock(), task.settings.still_blend().is_none());
        let can_read_again = frames.clip.can_be_read_again();
        if !can_read_again && (settings.needs_length() || lock.is_some()) {
            let which = message![Setting::Align, ", ", Setting::Follow, ", ", Setting::Curve, ", ", Setting::Comet];
            return Err(Error::usage(which.and(" and a median read the source twice, which a pipe cannot do"))
                .hint("save it to a file first"));
        }
        let (mut views, mut whole) = (Views::Unaligned, frames.timing.stated(&frames.clip));
        frames.passes.1 = if settings.blend == StillBlend::Median { 2 } else { 1 };
        let held = Aligner::MOST_HELD * frames.clip.format.frame_bytes(frames.clip.size.0, frames.clip.size.1);
        let is_live = lock.is_some()
            && !settings.needs_length()
            && held < MOST_HELD_BYTES
            && !(chooses_blend && is_dark(frames)?);
        if let Some(lock) = lock.filter(|_| is_live) {
            views = Views::Live(Box::new(aligner(lock)));
        } else if lock.is_some() || settings.needs_length() && frames.first_photo().is_none() {
            frames.passes.1 += 1;
            (views, whole) = look_through(task, frames)?;
        }
        if chooses_blend {
            settings.blend = if can_read_again { survey(task, &views, frames)? } else { StillBlend::Mean };
            let why = match settings.blend {
                StillBlend::Lighten => " lighten, for small lights that move in the dark",
                _ => " mean; lighten draws light trails, and median removes passers-by",
            };
            task.say(message!["chose ", Setting::Blend, why]);
        }
        Ok(Self { settings, views, whole })
    }
}

fn look_through(task: &Task, frames: &mut Frames) -> Result<(Views, Option<Span>)> {
    let (mut aligner, mut spans) = (task.settings.lock().map(aligner), Vec::new());
    frames.inspect(
        |_| true,
        |picture| {
            aligner.as_mut().map(|aligner| aligner.push(&picture.pixels.as_frame())).transpose()?;
            spans.push(picture.span);
            Ok(false)
        },
    )?;
    let views = aligner.map_or(Views::Unaligned, |aligner| Views::Found(task.pools.compute(|| aligner.finish())));
    let lost: Vec<_> = (0..spans.len()).filter(|n| views.get(*n).is_none()).map(|n| spans[n]).collect();
    name_the_lost(task, &lost, spans.len(), frames)?;
    let last = (0..spans.len()).rfind(|n| views.get(*n).is_some()).unwrap_or(0);
    Ok((views, Some(Span { start: spans[0].start, end: spans[last].end })))
}

fn aligner(lock: Lock) -> Aligner {
    if let Lock::Subject(point) = lock { Aligner::following(point) } else { Aligner::new() }
}

/// Says which of `count` frames could not be aligned.
pub(super) fn name_the_lost(task: &Task, lost: &[Span], count: usize, frames: &Frames) -> Result<()> {
    let names: Vec<_> = lost.iter().map(|span| frames.name(*span)).collect();
    if lost.len() + 1 == count && count > 1 {
        let why = "no frame can be aligned with the first: they share too little detail that stands still";
        let hint = message!["leave out ", Setting::Align, ", or begin at a clearer frame with ", Setting::Start];
        return Err(Error::reading(&frames.clip.path, why).hint(hint));
    } else if !lost.is_empty() {
        task.say(format!("left out {} of {count}, which cannot be aligned: {}", lost.len(), some_of(&names, 20)));
    }
    Ok(())
}

fn is_dark(frames: &mut Frames) -> Result<bool> {
    let mut is_dark = false;
    frames.inspect(
        |number| number == 0,
        |picture| {
            is_dark = Survey::new(&picture.pixels.as_frame()).is_dark();
            Ok(true)
        },
    )?;
    Ok(is_dark)
}

/// Looks at the first frame, and if that is dark, at some more.
fn survey(task: &Task, views: &Views, frames: &mut Frames) -> Result<StillBlend> {
    let step = Survey::step(
        frames.timing.stated(&frames.clip).map(|span| span.duration().ticks(frames.clip.mean_rate) as usize),
    );
    let (mut survey, mut number) = (None::<Survey>, 0usize);
    frames.inspect(
        move |number| number % step == 0,
        |picture| {
            match (&mut survey, views.get(number)) {
                (None, _) => survey = Some(Survey::new(&picture.pixels.as_frame())),
                (Some(survey), Some(view)) if number.is_multiple_of(step) => {
                    survey.add(&picture.pixels.as_frame(), &view)?
                }
                _ => {}
            }
            number += 1;
            Ok(!survey.as_ref().is_some_and(Survey::is_dark))
        },
    )?;
    frames.passes.1 += usize::from(survey.as_ref().is_some_and(Survey::is_dark));
    Ok(survey.map_or(StillBlend::Mean, |survey| task.pools.compute(|| survey.blend())))
}
