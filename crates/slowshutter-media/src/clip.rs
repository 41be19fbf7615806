use std::path::PathBuf;
use std::sync::Arc;

use ffmpeg::Rational;
use slowshutter::{Format, FrameRate, Time};
use slowshutter_model::{Settings, Timebase, Timecode};

use crate::av::{Projection, Watch};
use crate::colour::Colour;
use crate::picture::Wanted;
use crate::picture::exif::Exif;

/// What a source's frames are like, once they are upright and in a format that the kernels take.
#[derive(Clone)]
pub(crate) struct Clip {
    /// As the user named it.
    pub path: PathBuf,
    /// Every file that it is read from.
    pub files: Vec<PathBuf>,
    pub size: (usize, usize),
    pub format: Format,
    pub colour: Colour,
    /// Whether the user named its curve.
    pub overrides_curve: bool,
    /// What a picture that is made from it says of the camera.
    pub exif: Exif,
    /// A pixel's width over its height, or 0 if unknown.
    pub aspect: Rational,
    pub projection: Projection,
    /// For a file whose only sign of being cut short is its size.
    pub watch: Option<Arc<Watch>>,
    /// The usual rate of its pictures, which for interlaced video are fields.
    pub rate: FrameRate,
    /// The rate at which frame numbers and timecode count.
    pub frame_rate: FrameRate,
    /// Whether pictures start at whole multiples of the usual period, though some may be missing.
    pub is_on_grid: bool,
    /// Lower than `rate` where frames are missing.
    pub mean_rate: FrameRate,
    /// The ticks per second of its timestamps.
    pub clock: FrameRate,
    pub duration: Option<Time>,
    /// For evenly timed pictures, each of which can be had alone.
    pub frame_count: Option<usize>,
    /// That of its first frame.
    pub timecode: Option<Timecode>,
    /// The number in each file's name, for a sequence.
    pub numbers: Option<Vec<i64>>,
}

impl Clip {
    /// Whether more than a stray frame is missing from the rate that it declares.
    pub fn is_uneven(&self) -> bool {
        self.mean_rate.as_f64() < 0.98 * self.rate.as_f64()
    }

    pub fn timebase(&self) -> Timebase {
        Timebase { rate: self.frame_rate, first: self.timecode }
    }

    /// Whether it is no pipe.
    pub fn can_be_read_again(&self) -> bool {
        self.frame_count.is_some() || self.files.first().is_some_and(|file| file.is_file())
    }

    /// What its pictures are brought to.
    pub fn wanted(&self) -> Wanted {
        Wanted { format: self.format, gamut: Some(self.colour.gamut), overrides_curve: self.overrides_curve }
    }

    /// Reads its code values through the curve that the user named, if they did.
    pub fn override_curve(&mut self, settings: &Settings) {
        if let Some(curve) = settings.transfer {
            (self.format.transfer, self.overrides_curve) = (curve, true);
            if !settings.keeps_transfer_tag {
                self.colour.set_curve(curve);
            }
        }
    }

    /// A clip of evenly timed frames with square pixels.
    pub fn even(path: PathBuf, size: (usize, usize), format: Format, rate: FrameRate, frames: usize) -> Self {
        Self {
            path,
            files: Vec::new(),
            size,
            format,
            colour: Colour::srgb(),
            overrides_curve: false,
            exif: Exif::default(),
            aspect: Rational(1, 1),
            rate,
            frame_rate: rate,
            is_on_grid: true,
            projection: Projection::default(),
            watch: None,
            mean_rate: rate,
            clock: rate,
            duration: Some(Time::from_ticks(frames as i64, rate)),
            frame_count: Some(frames),
            timecode: None,
            numbers: None,
        }
    }
}

pub(crate) fn whole_rate(frames: i32) -> FrameRate {
    FrameRate::new(frames.max(1), 1).expect("both are above 0")
}

/// The rate at which a time base ticks.
pub(crate) fn clock(time_base: Rational) -> FrameRate {
    FrameRate::new(time_base.1, time_base.0).unwrap_or(whole_rate(90_000))
}

/// The reverse of [`clock`].
pub(crate) fn time_base(clock: FrameRate) -> Rational {
    let (ticks, seconds) = clock.fraction();
    Rational(seconds, ticks)
}
