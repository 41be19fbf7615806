//! From the document to the look of one job, with every default filled in.

use super::{Blend, Feature, Rate, Setting, Settings, SettingsError};
use crate::*;

/// What stays in one place in a long exposure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lock {
    /// Whatever stands still.
    Ground,
    /// The thing at this point of the first frame.
    Subject(Point),
}

/// A source of at least this many frames a second is taken to be shot for blurring, and is brought to the next.
const HIGH_SPEED: f64 = 100.0;
const USUAL_OUTPUT: i32 = 60;

fn of<T>(setting: Setting, result: Result<T, SettingError>) -> Result<T, SettingsError> {
    result.map_err(|why| SettingsError::new(message![setting, format!(": {why}")]))
}

fn keys<T: Keyable + Default>(
    setting: Setting,
    keys: &Option<Keys<T, Position>>,
    timebase: Timebase,
) -> Result<Keys<T>, SettingsError> {
    of(setting, keys.as_ref().map_or_else(|| Ok(Keys::default()), |keys| keys.resolve(timebase)))
}

impl Settings {
    /// Refuses what `feature` cannot do with any source.
    pub fn check(&self, feature: Feature) -> Result<(), SettingsError> {
        match (feature, self.blend, self.motion) {
            (Feature::Trail, Some(blend @ (Blend::Mean | Blend::Median)), _) => {
                Err(SettingsError::new(message![Setting::Blend, format!(" {blend}: a trail takes mix or lighten")]))
            }
            (Feature::Still, Some(Blend::Mix), _) => {
                Err(SettingsError::new(message![Setting::Blend, " mix: a still takes mean, lighten or median"]))
            }
            (Feature::Still, ..) if self.cuts == Some(Cuts::Detect) => {
                Err(SettingsError::new(message![Setting::Cuts, ": a still does not stop at scene cuts"])
                    .hint(message!["choose the scene with ", Setting::Start, " and ", Setting::End]))
            }
            (Feature::Still, ..) if self.highlights.as_ref().is_some_and(|keys| keys.constant().is_none()) => {
                Err(SettingsError::new(message![Setting::Highlights, ": a still takes one value, and no keys"]))
            }
            (Feature::Blur, _, Some(motion @ (Motion::None | Motion::Flow))) if self.vectors.is_some() => {
                Err(SettingsError::new(message![
                    Setting::Vectors,
                    " does not go with ",
                    Setting::Motion,
                    format!(" {motion}")
                ]))
            }
            _ => Ok(()),
        }
    }

    /// The times at which the range starts and ends, where they are set.
    pub fn range(&self, timebase: Timebase) -> Result<[Option<Time>; 2], SettingsError> {
        let time =
            |setting, position: Option<Position>| of(setting, position.map(|own| own.resolve(timebase)).transpose());
        let (start, end) = (time(Setting::Start, self.start)?, time(Setting::End, self.end)?);
        match end.filter(|end| *end <= start.unwrap_or_default()) {
            Some(end) => Err(SettingsError::new(message![
                Setting::End,
                format!(" {end} must be later than the start, {}", start.unwrap_or_default())
            ])),
            None => Ok([start, end]),
        }
    }

    /// The moment to preview, where it is set.
    pub fn moment(&self, timebase: Timebase) -> Result<Option<Time>, SettingsError> {
        of(Setting::At, self.at.map(|at| at.resolve(timebase)).transpose())
    }

    /// The rate of blurred output, or `None` for the source's times. The source has this `usual` and `mean` rate.
    pub fn output_rate(&self, usual: FrameRate, mean: FrameRate) -> Result<Option<FrameRate>, SettingsError> {
        match self.fps {
            Some(Rate::Fixed(rate)) => Ok(Some(rate)),
            Some(Rate::Times(factor)) => {
                of(Setting::Fps, FrameRate::of_period(factor.played(usual.period()))).map(Some)
            }
            None if mean.as_f64() >= HIGH_SPEED => Ok(FrameRate::new(USUAL_OUTPUT, 1).ok()),
            None | Some(Rate::Source) => Ok(None),
        }
    }

    /// The look of shutter blur, at the [output's rate](Self::output_rate).
    pub fn blur(&self, timebase: Timebase, fps: Option<FrameRate>) -> Result<BlurSettings, SettingsError> {
        Ok(BlurSettings {
            shutter: keys(Setting::Shutter, &self.shutter, timebase)?,
            phase: self.phase.unwrap_or_default(),
            curve: self.curve.clone().unwrap_or_default(),
            fps,
            speed: keys(Setting::Speed, &self.speed, timebase)?,
            light: self.light.unwrap_or_default(),
            highlights: keys(Setting::Highlights, &self.highlights, timebase)?,
            motion: self.motion.unwrap_or_default(),
            quality: self.quality.unwrap_or_default(),
            cuts: self.cuts.unwrap_or_default(),
            repeats: self.repeats.unwrap_or_default(),
        })
    }

    /// The look of a trail.
    pub fn trail(&self, timebase: Timebase) -> Result<ClipTrailSettings, SettingsError> {
        // A length has no start, so it does not count from the source's timecode.
        let half_life = self
            .half_life
            .map(|own| Amount::from_half_life(own.resolve(Timebase { first: None, ..timebase })?.as_secs_f64()));
        let amount = match half_life {
            Some(amount) => of(Setting::HalfLife, amount)?.into(),
            None => keys(Setting::Amount, &self.amount, timebase)?,
        };
        Ok(ClipTrailSettings {
            amount,
            blend: if self.blend == Some(Blend::Lighten) { TrailBlend::Lighten } else { TrailBlend::Mix },
            alpha: self.alpha.unwrap_or_default(),
            light: self.light.unwrap_or_default(),
            highlights: keys(Setting::Highlights, &self.highlights, timebase)?,
            cuts: self.cuts.unwrap_or(Cuts::Ignore),
        })
    }

    /// A long exposure's blend, or `None` where it is to be chosen from the scene.
    pub fn still_blend(&self) -> Option<StillBlend> {
        match self.blend {
            Some(Blend::Lighten) => Some(StillBlend::Lighten),
            Some(Blend::Median) => Some(StillBlend::Median),
            Some(_) => Some(StillBlend::Mean),
            None => (self.comet == Some(true)).then_some(StillBlend::Lighten),
        }
    }

    /// The look of a long exposure. Its blend is the mean unless [one is set](Self::still_blend).
    pub fn still(&self) -> StillSettings {
        StillSettings {
            blend: self.still_blend().unwrap_or_default(),
            curve: self.curve.clone().unwrap_or_default(),
            comet: self.comet == Some(true),
            highlights: self.highlights.as_ref().and_then(Keys::constant).unwrap_or_default(),
            light: self.light.unwrap_or_default(),
        }
    }

    /// What a long exposure's frames are aligned on.
    pub fn lock(&self) -> Option<Lock> {
        self.follow.map(Lock::Subject).or((self.align == Some(true)).then_some(Lock::Ground))
    }
}
