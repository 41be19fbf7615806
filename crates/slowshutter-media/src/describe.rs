//! What a job would do, in words.

use slowshutter::{Alpha, Chroma, Depth, Format, Layout, Motion, Range, Shutter, Speed, Transfer};

use crate::clip::Clip;
use crate::output::{Staging, Target};
use crate::timing::{Timing, nothing_in_range};
use crate::{Effect, Job, Lock, Observer, Result, Sharp, effect, input, paths, render, still};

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
        self.on_its_threads(|| self.check_and_describe(observer))
    }

    fn check_and_describe(&self, observer: &dyn Observer) -> Result<Vec<String>> {
        let target = Target::of(self)?;
        let source = if let Effect::Still(_) = self.effect {
            still::open(self, observer)?.0
        } else {
            input::open(self, observer)?
        };
        let clip = source.clip();
        let timing = Timing::new(self, clip, target.needs_even_times(), observer)?;
        if let Some(lasts) = clip.duration.filter(|lasts| *lasts <= timing.window.start) {
            return Err(nothing_in_range(clip, lasts));
        }
        let staging = Staging::new(self, &target, clip, timing)?;
        let is_photo = matches!((&self.effect, &target), (Effect::Still(_), Target::Pictures(_, None)));
        if matches!(self.effect, Effect::Still(_)) {
            self.sharp_zone()?;
        } else {
            effect::start(self, timing, clip)?;
        }
        let how = match target {
            // Y4M would write its header, which may be to a pipe.
            _ if is_photo || matches!(target, Target::Y4m) => None,
            _ => target.create(self, &staging, &*source, timing, observer)?.encoding(),
        };
        let when = match timing.fps {
            _ if is_photo => "one picture".to_owned(),
            None if !target.needs_even_times() => "at the source's times".to_owned(),
            _ => format!("at {}", fps(timing.rate)),
        };
        let range = [("from", self.start), ("to", self.end)]
            .map(|(word, time)| time.map_or(String::new(), |time| format!(" {word} {time}")));
        let written = format!("{}: {when}{}", paths::name(&self.output, "standard output"), range.concat());
        Ok(vec![
            found(clip),
            self.look(clip, observer)?,
            how.map_or(written.clone(), |how| format!("{written}, {how}")),
        ])
    }

    fn look(&self, clip: &Clip, observer: &dyn Observer) -> Result<String> {
        let mut parts = match &self.effect {
            Effect::Trail { settings, .. } => {
                vec![format!(
                    "trail: amount {:.3}, {}, {} light",
                    settings.amount.get(),
                    settings.blend,
                    settings.light
                )]
            }
            Effect::Blur { settings, .. } => {
                let unit = if let Shutter::Angle(_) = settings.shutter { "°" } else { "" };
                let motion = match settings.motion {
                    _ if render::settings(self, clip, observer)?.is_some() => "along the velocity pass",
                    Motion::None => "from the frames as they are",
                    _ => "along optical flow",
                };
                let speed = (settings.speed != Speed::NORMAL).then(|| format!("at {}x speed", settings.speed));
                let shutter = format!(
                    "blur: a {}{unit} {} shutter {motion}, {} light",
                    settings.shutter, settings.curve, settings.light
                );
                [shutter].into_iter().chain(speed).collect()
            }
            Effect::Still(still) => {
                let blend = if still.chooses_blend {
                    "mean or lighten, by the scene".to_owned()
                } else {
                    still.settings.blend.to_string()
                };
                let lock = still
                    .lock
                    .map(|lock| if lock == Lock::Ground { "aligned" } else { "following the subject" }.to_owned());
                [format!("still: {blend}, {} light", still.settings.light)].into_iter().chain(lock).collect()
            }
        };
        parts.extend(self.sharp.as_ref().map(|sharp| match sharp {
            Sharp::Radial(radial) => format!("sharp at {radial}"),
            Sharp::Subject(point) => format!("sharp on the subject at {point}"),
            Sharp::Mask(path) => format!("sharp where {} is white", path.display()),
        }));
        Ok(parts.join(", "))
    }
}
