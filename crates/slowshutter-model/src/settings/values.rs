//! The values of the settings that have no type elsewhere, and how every value is read and written.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fmt, str::FromStr};

use crate::keyword::keywords;
use crate::*;

/// What the document needs of a setting's type.
pub(super) trait Value: Clone {
    fn read(text: &OsStr) -> Result<Self, SettingError>;

    /// Its text, or that of each item of a list.
    fn texts(&self) -> Vec<String>;

    /// What it is when it is set again.
    fn followed_by(self, later: Self) -> Self {
        later
    }

    /// Names its files from `folder`.
    fn rebase(&mut self, _folder: &Path) {}
}

macro_rules! as_text {
    ($($type:ty),*) => {$(
        impl Value for $type {
            fn read(text: &OsStr) -> Result<Self, SettingError> {
                text.to_string_lossy().parse()
            }

            fn texts(&self) -> Vec<String> {
                vec![self.to_string()]
            }
        }
    )*};
}

as_text!(
    Keys<Amount, Position>, Keys<Shutter, Position>,     Keys<Speed, Position>,
    Keys<Highlights, Position>, Position, Blend, TrailAlpha, Phase, Rate, Curve,
    Motion, Quality, Repeats, VectorScale, YAxis, Gaps, Point, Light, Cuts, FrameRate, Transfer, Crf, Threads, EncoderOption
);

impl Value for bool {
    fn read(text: &OsStr) -> Result<Self, SettingError> {
        text.to_string_lossy()
            .trim()
            .to_lowercase()
            .parse()
            .map_err(|_| SettingError { setting: "a switch", expected: "true or false" })
    }

    fn texts(&self) -> Vec<String> {
        vec![self.to_string()]
    }
}

impl Value for String {
    fn read(text: &OsStr) -> Result<Self, SettingError> {
        Ok(text.to_string_lossy().into_owned())
    }

    fn texts(&self) -> Vec<String> {
        vec![self.clone()]
    }
}

impl Value for PathBuf {
    fn read(text: &OsStr) -> Result<Self, SettingError> {
        Ok(text.into())
    }

    fn texts(&self) -> Vec<String> {
        vec![self.display().to_string()]
    }

    fn rebase(&mut self, folder: &Path) {
        *self = folder.join(&self);
    }
}

impl<T: Value> Value for Vec<T> {
    fn read(text: &OsStr) -> Result<Self, SettingError> {
        Ok(vec![T::read(text)?])
    }

    fn texts(&self) -> Vec<String> {
        self.iter().flat_map(T::texts).collect()
    }

    fn followed_by(self, later: Self) -> Self {
        [self, later].concat()
    }

    fn rebase(&mut self, folder: &Path) {
        self.iter_mut().for_each(|item| item.rebase(folder));
    }
}

keywords! {
    /// How frames add up. A trail takes the first two, and a still the last three.
    Blend, "blend" {
        /// See [`TrailBlend::Mix`].
        Mix = "mix",
        /// The most light at each pixel.
        Lighten = "lighten",
        /// See [`StillBlend::Mean`].
        Mean = "mean",
        /// See [`StillBlend::Median`].
        Median = "median",
    }
}

/// The frame rate of blurred output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rate {
    /// The source's own timestamps.
    Source,
    /// This one.
    Fixed(FrameRate),
    /// So many times the source's.
    Times(Speed),
}

/// Reads `source`, a frame rate, or a factor like `2x`.
impl FromStr for Rate {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        match text.trim() {
            text if text.eq_ignore_ascii_case("source") => Ok(Self::Source),
            text => text
                .parse()
                .map(Self::Fixed)
                .or_else(|why| if text.ends_with('x') { text.parse().map(Self::Times) } else { Err(why) }),
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source => f.write_str("source"),
            Self::Fixed(rate) => rate.fmt(f),
            Self::Times(factor) => write!(f, "{factor}x"),
        }
    }
}

/// The part of the frame that stays sharp, as the viewer sees it.
#[derive(Clone, Debug, PartialEq)]
pub enum Sharp {
    /// Around a point.
    Radial(Radial),
    /// Around the thing that is at this point in the first frame, wherever it goes.
    Subject(Point),
    /// Wherever this picture is white.
    Mask(PathBuf),
}

impl Value for Sharp {
    fn read(text: &OsStr) -> Result<Self, SettingError> {
        match text.to_str().map(|text| (text, text.split_once(':').unwrap_or((text, "")))) {
            Some((text, ("radial", _))) => text.parse().map(Self::Radial),
            Some((_, ("subject", point))) => point.parse().map(Self::Subject),
            _ => Ok(Self::Mask(text.into())),
        }
    }

    fn texts(&self) -> Vec<String> {
        match self {
            Self::Radial(radial) => vec![radial.to_string()],
            Self::Subject(point) => vec![format!("subject:{point}")],
            Self::Mask(path) => path.texts(),
        }
    }

    fn rebase(&mut self, folder: &Path) {
        if let Self::Mask(path) = self {
            path.rebase(folder);
        }
    }
}

/// Some channels of an EXR file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PassSource {
    /// Another file or numbered sequence than the input.
    pub file: Option<PathBuf>,
    /// A pass's name, or each channel's. Without any, they are looked for.
    pub channels: Vec<String>,
}

impl Value for PassSource {
    fn read(text: &OsStr) -> Result<Self, SettingError> {
        let text = text.to_string_lossy();
        let file_end = text.to_ascii_lowercase().rfind(".exr").map(|at| at + ".exr".len());
        let (file, names) = text.split_at(file_end.unwrap_or(0));
        let channels: Vec<_> = names.trim_start_matches(':').split_terminator(',').map(str::to_owned).collect();
        if matches!(channels.len(), 3 | 5..) || text.is_empty() {
            return Err(SettingError { setting: "a pass", expected: "its name, or those of two or four channels" });
        }
        Ok(Self { file: file_end.map(|_| file.into()), channels })
    }

    fn texts(&self) -> Vec<String> {
        let channels = Some(self.channels.join(",")).filter(|names| !names.is_empty());
        vec![self.file.iter().flat_map(Value::texts).chain(channels).collect::<Vec<_>>().join(":")]
    }

    fn rebase(&mut self, folder: &Path) {
        self.file.iter_mut().for_each(|file| file.rebase(folder));
    }
}

/// Defines a number that is within a range.
macro_rules! bounded {
    ($(#[$meta:meta])* $name:ident($type:ty), $setting:literal, $least:literal to $most:literal) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name($type);

        impl $name {
            /// The number itself.
            pub fn get(self) -> $type {
                self.0
            }
        }

        impl FromStr for $name {
            type Err = SettingError;

            fn from_str(text: &str) -> Result<Self, SettingError> {
                let number = text.trim().parse().ok().filter(|number| ($least as $type..=$most as $type).contains(number));
                number.map(Self).ok_or(SettingError { setting: $setting, expected: concat!("from ", $least, " to ", $most) })
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

bounded! {
    /// An encoder's quality, on the scale of x264's constant rate factor. Lower is better.
    Crf(f32), "the quality", 0 to 63
}

bounded! {
    /// A number of threads.
    Threads(usize), "the number of threads", 1 to 1024
}

/// One of an encoder's own options.
#[derive(Clone, Debug, PartialEq)]
pub struct EncoderOption {
    /// Its name.
    pub key: String,
    /// What it is set to.
    pub value: String,
}

impl FromStr for EncoderOption {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let (key, value) =
            text.split_once('=').ok_or(SettingError { setting: "an option", expected: "written as KEY=VALUE" })?;
        Ok(Self { key: key.to_owned(), value: value.to_owned() })
    }
}

impl fmt::Display for EncoderOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}
