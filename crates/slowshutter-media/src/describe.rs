//! What a job would do, in words.

use slowshutter::{Alpha, Chroma, Depth, Effect, Format, Layout, Motion, Range, Shutter, Transfer};
use slowshutter_model::{Lock, Sharp};

use crate::clip::Clip;
use crate::effect::EffectStage;
use crate::output::{Staging, Target};
use crate::timing::{Timing, nothing_in_range};
use crate::{Feature, Job, Observer, Result, Task, paths, render, still};

fn pixels(format: Format) -> String {
    let depth = if let Depth::Bits(bits) = format.depth { format!("{bits}-bit") } else { "float".to_owned() };
    let layout = match format.layout {
        Layout::Grey => "grey".to_owned(),
        Layout::Yuv(yuv) => {
            let chroma = [(Chroma::Quarter, "4:2:0"), (Chroma::Half, "4:2:2")]
                .into_iter()
                .find(|(chroma, _)| *chroma == yuv.chroma);
            let range = if yuv.range == Range::Full { "full" } else { "limited" };
            format!(
                "{} {} {range} range",
                chroma.map_or("4:4:4", |(_, name)| name),
                crate::colour::matrix_names(yuv.matrix).1
            )
        }
        _ => "RGB".to_owned(),
    };
    let curve = if let Transfer::Gamma(gamma) = format.transfer {
        format!("gamma {gamma}")
    } else {
        format.transfer.to_string()
    };
    format!("{depth} {layout}{}, {curve}", if format.alpha == Alpha::None { "" } else { " with alpha" })
}

fn fps(rate: slowshutter::FrameRate) -> String {
    format!("{} fps", (rate.as_f64() * 1000.0).round() / 1000.0)
}

fn found(clip: &Clip) -> String {
    let uneven =
        if clip.is_uneven() { format!(" (uneven, {} on average)", fps(clip.mean_rate)) } else { String::new() };
    let lasts = match (&clip.numbers, clip.duration) {
        (Some(numbers), _) => format!(", {} pictures", numbers.len()),
        (None, duration) => duration.map_or(String::new(), |time| format!(", {:.2} s", time.as_secs_f64())),
    };
    let (name, (width, height)) = (paths::name(&clip.path, "standard input"), clip.size);
    format!("{name}: {width}x{height}, {}{uneven}{lasts}, {}", fps(clip.rate), pixels(clip.format))
}

impl Job {
    /// Checks what can be checked before the first frame, and says what the source is and what would be done.
    /// Nothing is written.
    pub fn describe(&self, observer: &dyn Observer) -> Result<Vec<String>> {
        Task::perform(self, observer, describe)
    }
}

fn describe(task: &Task) -> Result<Vec<String>> {
    let (target, is_still) = (Target::of(task)?, task.feature == Feature::Still);
    let decoder = if is_still { still::open(task)?.0 } else { task.open_input()? };
    let clip = decoder.clip();
    let timing = &Timing::new(task.feature, &task.settings, clip, target.needs_even_times(), task)?;
    if let Some(lasts) = clip.duration.filter(|lasts| *lasts <= timing.range.start) {
        return Err(nothing_in_range(clip, lasts));
    }
    let (staging, zone) = (Staging::new(task, &target, clip, timing)?, task.sharp_zone()?);
    let is_photo = is_still && matches!(target, Target::Pictures(_, None));
    if !is_still {
        EffectStage::new(task, clip, timing, timing.range, zone)?;
    }
    let how = match target {
        // Y4M would write its header, which may be to a pipe.
        _ if is_photo || matches!(target, Target::Y4m) => None,
        _ => target.create(task, &staging, &*decoder, timing)?.encoding(),
    };
    let when = match timing.plan.grid() {
        _ if is_photo => "one picture".to_owned(),
        None if !target.needs_even_times() => "at the source's times".to_owned(),
        _ => format!("at {}", fps(timing.rate)),
    };
    let range = [("from", task.settings.start), ("to", task.settings.end)]
        .map(|(word, time)| time.map_or(String::new(), |time| format!(" {word} {time}")));
    let written = format!("{}: {when}{}", paths::name(&task.output, "standard output"), range.concat());
    Ok(vec![found(clip), look(task, clip, timing)?, how.map_or(written.clone(), |how| format!("{written}, {how}"))])
}

fn look(task: &Task, clip: &Clip, timing: &Timing) -> Result<String> {
    let settings = &task.settings;
    let mut parts = match &timing.effect {
        _ if task.feature == Feature::Still => {
            let blend =
                settings.still_blend().map_or("mean or lighten, by the scene".to_owned(), |blend| blend.to_string());
            let lock = settings
                .lock()
                .map(|lock| if lock == Lock::Ground { "aligned" } else { "following the subject" }.to_owned());
            [format!("still: {blend}, {} light", settings.still().light)].into_iter().chain(lock).collect()
        }
        Effect::Trail(look) => {
            let amount =
                look.amount.constant().map_or(look.amount.to_string(), |amount| format!("{:.3}", amount.get()));
            vec![format!("trail: amount {amount}, {}, {} light", look.blend, look.light)]
        }
        Effect::Blur(look) => {
            let unit = if let Some(Shutter::Angle(_)) = look.shutter.constant() { "°" } else { "" };
            let motion = match look.motion {
                _ if render::is_chosen(task, settings, clip, timing)? => "along the velocity pass",
                Motion::None => "from the frames as they are",
                _ => "along optical flow",
            };
            let speed =
                look.speed.constant().map_or(format!("at speeds {}", look.speed), |speed| format!("at {speed}x speed"));
            let shutter =
                format!("blur: a {}{unit} {} shutter {motion}, {} light", look.shutter, look.curve, look.light);
            [shutter].into_iter().chain((!timing.map().is_identity()).then_some(speed)).collect()
        }
    };
    parts.extend(settings.sharp.as_ref().map(|sharp| match sharp {
        Sharp::Radial(radial) => format!("sharp at {radial}"),
        Sharp::Subject(point) => format!("sharp on the subject at {point}"),
        Sharp::Mask(path) => format!("sharp where {} is white", path.display()),
    }));
    Ok(parts.join(", "))
}
