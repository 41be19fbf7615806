//! What must be known before the exposure starts: each frame's view, the exact length, and the blend.

use slowshutter::{Aligner, Span, StillBlend, StillSettings, Survey, View};

use super::frames::Frames;
use crate::input::{Event, photos::some_of};
use crate::{Error, Lock, Observer, Result, Still};

pub(super) struct Plan {
    pub settings: StillSettings,
    /// For each frame; `None` for one that is left out. Empty without alignment.
    pub views: Vec<Option<View>>,
    pub whole: Option<Span>,
    /// Finds the views during the exposure, where nothing needs them sooner. That saves decoding twice.
    pub aligner: Option<Aligner>,
}

impl Plan {
    pub fn new(still: &Still, frames: &mut Frames, observer: &dyn Observer) -> Result<Self> {
        let mut settings = still.settings.clone();
        let needs_length = !settings.is_even() || settings.blend == StillBlend::Median;
        if !frames.can_be_read_again() && (needs_length || still.lock.is_some()) {
            let why = "--align, --follow, --curve, --comet and a median read the source twice, which a pipe cannot do";
            return Err(Error::usage(why).hint("save it to a file first"));
        }
        let (mut views, mut whole) = (Vec::new(), frames.stated());
        frames.passes.1 = if settings.blend == StillBlend::Median { 2 } else { 1 };
        let held = Aligner::HEARING * frames.clip.format.frame_bytes(frames.clip.size.0, frames.clip.size.1);
        let is_live =
            still.lock.is_some() && !needs_length && held < 900_000_000 && !(still.chooses_blend && is_dark(frames)?);
        if still.lock.is_some() && !is_live || needs_length && frames.first_photo().is_none() {
            frames.passes.1 += 1;
            (views, whole) = look_through(still.lock, frames, observer)?;
        }
        if still.chooses_blend {
            settings.blend = if frames.can_be_read_again() { survey(&views, frames)? } else { StillBlend::Mean };
            observer.note(match settings.blend {
                StillBlend::Lighten => "chose --blend lighten, for small lights that move in the dark",
                _ => "chose --blend mean; lighten draws light trails, and median removes passers-by",
            });
        }
        Ok(Self { settings, views, whole, aligner: still.lock.filter(|_| is_live).map(aligner) })
    }

    pub fn view(&self, number: usize) -> Option<View> {
        view(&self.views, number)
    }
}

fn view(views: &[Option<View>], number: usize) -> Option<View> {
    if views.is_empty() { Some(View::FIRST) } else { *views.get(number)? }
}

fn look_through(
    lock: Option<Lock>,
    frames: &mut Frames,
    observer: &dyn Observer,
) -> Result<(Vec<Option<View>>, Option<Span>)> {
    let mut aligner = lock.map(aligner);
    let mut spans = Vec::new();
    frames.read(
        |_| true,
        |event| {
            if let Event::Picture(picture) = event {
                aligner.as_mut().map(|aligner| aligner.push(&picture.pixels.as_frame())).transpose()?;
                spans.push(picture.span);
            }
            Ok(true)
        },
    )?;
    let views = aligner.map_or(Vec::new(), Aligner::finish);
    let lost = spans.iter().zip(&views).filter(|(_, view)| view.is_none()).map(|(span, _)| *span);
    name_the_lost(&lost.collect::<Vec<_>>(), views.len(), frames, observer)?;
    let last = (0..spans.len()).rfind(|n| view(&views, *n).is_some()).unwrap_or(0);
    Ok((views, Some(Span { start: spans[0].start, end: spans[last].end })))
}

fn aligner(lock: Lock) -> Aligner {
    if let Lock::Subject(point) = lock { Aligner::following(point) } else { Aligner::new() }
}

/// Says which of `count` frames could not be aligned.
pub(super) fn name_the_lost(lost: &[Span], count: usize, frames: &Frames, observer: &dyn Observer) -> Result<()> {
    let names: Vec<_> = lost.iter().map(|span| frames.name(*span)).collect();
    if lost.len() + 1 == count && count > 1 {
        let why = "no frame can be aligned with the first: they share too little detail that stands still";
        return Err(
            Error::reading(&frames.clip.path, why).hint("leave out --align, or begin at a clearer frame with --start")
        );
    } else if !lost.is_empty() {
        observer.note(&format!("left out {} of {count}, which cannot be aligned: {}", lost.len(), some_of(&names, 20)));
    }
    Ok(())
}

fn is_dark(frames: &mut Frames) -> Result<bool> {
    let mut is_dark = false;
    frames.read(
        |number| number == 0,
        |event| {
            let Event::Picture(picture) = event else { return Ok(true) };
            is_dark = Survey::new(&picture.pixels.as_frame()).is_dark();
            Ok(false)
        },
    )?;
    Ok(is_dark)
}

/// Looks at the first frame, and if that is dark, at about a dozen more.
fn survey(views: &[Option<View>], frames: &mut Frames) -> Result<StillBlend> {
    let step = frames.stated().map_or(8, |span| (span.duration().ticks(frames.clip.mean_rate) as usize / 12).max(1));
    let (mut survey, mut number) = (None::<Survey>, 0usize);
    frames.read(
        move |number| number % step == 0,
        |event| {
            let Event::Picture(picture) = event else { return Ok(true) };
            match (&mut survey, view(views, number)) {
                (None, _) => survey = Some(Survey::new(&picture.pixels.as_frame())),
                (Some(survey), Some(view)) if number.is_multiple_of(step) => {
                    survey.add(&picture.pixels.as_frame(), &view)?
                }
                _ => {}
            }
            number += 1;
            Ok(survey.as_ref().is_some_and(Survey::is_dark))
        },
    )?;
    frames.passes.1 += usize::from(survey.as_ref().is_some_and(Survey::is_dark));
    Ok(survey.map_or(StillBlend::Mean, |survey| survey.blend()))
}
