//! Every setting: its type in the document, and its description for a front end that builds controls.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::values::Value;
use crate::*;

/// What a job makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Afterimages.
    Trail,
    /// Shutter blur.
    Blur,
    /// One long exposure.
    Still,
}

impl Feature {
    /// Its word in messages and commands.
    pub fn name(self) -> &'static str {
        ["trail", "blur", "still"][self as usize]
    }
}

/// What a setting is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// How the result looks.
    Look,
    /// How the source is read.
    Source,
    /// Which part of it is made.
    Range,
    /// How the result is written.
    Output,
    /// What to do with one run. These have no place in a file.
    Run,
}

/// The control that suits a setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    /// On or off.
    Switch,
    /// One of these words.
    Words(&'static [&'static str]),
    /// A number from the first to the second.
    Number(f64, f64),
    /// The same, and it takes [`Keys`].
    Keyed(f64, f64),
    /// A [`Position`].
    Time,
    /// Text of a form that its help gives.
    Text,
    /// Any number of such texts.
    List,
    /// Any number of files.
    Files,
}

/// What a setting's numbers count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Unit {
    None,
    Share,
    Factor,
    Degrees,
    Stops,
    Seconds,
    FramesPerSecond,
}

/// One row of the table of settings.
#[derive(Clone, Copy, Debug)]
pub struct Descriptor {
    /// Its name in every front end, and its key in a settings file.
    pub name: &'static str,
    /// What it is about.
    pub group: Group,
    /// The features that it applies to.
    pub features: &'static [Feature],
    /// Its kind and range.
    pub control: Control,
    /// What its numbers count.
    pub unit: Unit,
    /// What holds unless it is set: a value, words for one that depends on the job, or nothing.
    pub default: &'static str,
    /// One line for a user.
    pub help: &'static str,
}

impl Descriptor {
    /// Its help, followed by its default if it has one.
    pub fn help_with_default(&self) -> String {
        if self.default.is_empty() {
            self.help.to_owned()
        } else {
            format!("{} [default: {}]", self.help, self.default)
        }
    }
}

const TRAIL: &[Feature] = &[Feature::Trail];
const BLUR: &[Feature] = &[Feature::Blur];
const STILL: &[Feature] = &[Feature::Still];
const TRAIL_AND_STILL: &[Feature] = &[Feature::Trail, Feature::Still];
const BLUR_AND_STILL: &[Feature] = &[Feature::Blur, Feature::Still];
const ALL: &[Feature] = &[Feature::Trail, Feature::Blur, Feature::Still];

macro_rules! settings {
    ($($variant:ident $field:ident: $type:ty = $name:literal, $group:ident, $features:expr, $control:expr, $unit:ident,
        $default:literal, $help:literal;)*) => {
        /// Names a setting.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Setting {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        /// All that a user can set. Flags, files, looks and controls fill it in, and what is `None` has its default.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Settings {
            $(#[doc = concat!("See [`Setting::", stringify!($variant), "`] and its [description](Setting::describe).")]
            pub $field: Option<$type>,)*
            /// Those that came from a look or a file, and so were not chosen for this job alone.
            pub inherited: Vec<Setting>,
            /// Whether the transfer only says how to sum, as f0e/blur's gamma does, so that the output keeps the source's tag.
            pub keeps_transfer_tag: bool,
        }

        impl Setting {
            /// In the order in which they are shown.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its row of the table.
            pub fn describe(self) -> Descriptor {
                use Control::*;
                match self {
                    $(Self::$variant => Descriptor {
                        name: $name,
                        group: Group::$group,
                        features: $features,
                        control: $control,
                        unit: Unit::$unit,
                        default: $default,
                        help: $help,
                    },)*
                }
            }
        }

        impl Settings {
            pub(super) fn read_value(&mut self, setting: Setting, text: &OsStr) -> Result<(), SettingError> {
                match setting {
                    $(Setting::$variant => {
                        let value = <$type>::read(text)?;
                        self.$field = Some(self.$field.take().into_iter().fold(value, |later, own| Value::followed_by(own, later)));
                    })*
                }
                Ok(())
            }

            /// A setting's value as text that [`Self::set`] reads back: none if it is not set, and several for a list.
            pub fn get(&self, setting: Setting) -> Vec<String> {
                match setting {
                    $(Setting::$variant => self.$field.iter().flat_map(Value::texts).collect(),)*
                }
            }

            /// Gives a setting the value that it has in `other`, or none.
            pub fn copy(&mut self, setting: Setting, other: &Self) {
                match setting {
                    $(Setting::$variant => self.$field.clone_from(&other.$field),)*
                }
            }

            /// Takes the names of files to be relative to `folder`.
            pub fn rebase(&mut self, folder: &Path) {
                $(self.$field.iter_mut().for_each(|value| value.rebase(folder));)*
            }
        }
    };
}

settings! {
    Amount amount: Keys<Amount, Position> = "amount", Look, TRAIL, Keyed(0.0, 1.0), Share, "0.9",
        "The share of the trail left after 1/60 s, below 1";
    HalfLife half_life: Position = "half-life", Look, TRAIL, Time, Seconds, "",
        "The same as a time: how long a trail takes to fade to half";
    Shutter shutter: Keys<Shutter, Position> = "shutter", Look, BLUR, Keyed(0.0, 1e6), Degrees, "180",
        "An angle (360 is a whole frame) or a time like 1/120s";
    Phase phase: Phase = "phase", Look, BLUR, Words(Phase::WORDS), None, "centre",
        "The frame's instant is the shutter's start, centre or end";
    Fps fps: Rate = "fps", Look, BLUR, Number(0.001, 1e5), FramesPerSecond, "source, but 60 from 100 fps up",
        "The output's rate, 2x, or source";
    Speed speed: Keys<Speed, Position> = "speed", Look, BLUR, Keyed(0.001, 1e6), Factor, "1",
        "Play X times as fast, or ramp with keys like 1@2s,0.25@2.5s";
    Blend blend: Blend = "blend", Look, TRAIL_AND_STILL, Words(Blend::WORDS), None, "",
        "A trail: mix (the default) or lighten. A still: mean, lighten or median";
    Alpha alpha: TrailAlpha = "alpha", Look, TRAIL, Words(TrailAlpha::WORDS), None, "keep",
        "keep each frame's alpha, or blend it for overlays";
    Comet comet: bool = "comet", Look, STILL, Switch, None, "",
        "Fade the older end of light trails";
    Curve curve: Curve = "curve", Look, BLUR_AND_STILL, Text, None, "box",
        "box, triangle, gaussian, rear-curtain, or weights like 1,2";
    Gaps gaps: Gaps = "gaps", Look, STILL, Words(Gaps::WORDS), None, "fill",
        "fill or keep the gaps between frames";
    Align align: bool = "align", Look, STILL, Switch, None, "",
        "Take out hand shake";
    Follow follow: Point = "follow", Look, STILL, Text, None, "",
        "Pan with the subject at this point of the first frame, each from 0 to 1";
    Motion motion: Motion = "motion", Look, BLUR, Words(Motion::WORDS), None, "auto",
        "Light between frames: auto, none, flow or vectors";
    Quality quality: Quality = "quality", Look, BLUR, Words(Quality::WORDS), None, "default",
        "fast, default or high";
    Sharp sharp: Sharp = "sharp", Look, ALL, Text, None, "",
        "Keep a part sharp: radial[:X,Y[,RADIUS]], subject:X,Y, or a mask picture";
    Light light: Light = "light", Look, ALL, Words(Light::WORDS), None, "linear",
        "Sum linear light, or encoded values as classic engines do";
    Highlights highlights: Keys<Highlights, Position> = "highlights", Look, ALL, Keyed(0.0, 16.0), Stops, "0",
        "Clipped lights streak as if so many stops brighter";
    Vectors vectors: PassSource = "vectors", Source, BLUR, Text, None, "",
        "A render's velocity, if not Blender's: a pass, X,Y, or FILE.exr[:X,Y]";
    Depth depth: PassSource = "depth", Source, BLUR, Text, None, "",
        "Its depth: a channel, or FILE.exr[:CHANNEL]";
    VectorScale vector_scale: VectorScale = "vector-scale", Source, BLUR, Text, Factor, "1",
        "What turns its vectors into pixels: S or X,Y";
    VectorY vector_y: YAxis = "vector-y", Source, BLUR, Words(YAxis::WORDS), None, "up",
        "Whether their y points up or down";
    Dark dark: Vec<PathBuf> = "dark", Source, STILL, Files, None, "",
        "Subtract these photos, taken with the cap on";
    Cuts cuts: Cuts = "cuts", Source, ALL, Words(Cuts::WORDS), None, "detect for blur, else ignore",
        "detect or ignore scene cuts";
    Repeats repeats: Repeats = "repeats", Source, BLUR, Words(Repeats::WORDS), None, "detect",
        "detect frames that failed to update, or keep them";
    InputFps input_fps: FrameRate = "input-fps", Source, ALL, Number(0.001, 1e5), FramesPerSecond, "its own; 24 for pictures",
        "The rate that it was shot at";
    Transfer transfer: Transfer = "transfer", Source, ALL, Text, None, "",
        "Its curve: srgb, bt1886, pq, hlg, s-log3, v-log, d-log, linear or a gamma";
    Start start: Position = "start", Range, ALL, Time, Seconds, "",
        "Start at this time, like 1.5s, 0:12, 30f or 00:00:01:06";
    End end: Position = "end", Range, ALL, Time, Seconds, "",
        "End at this time";
    At at: Position = "at", Run, &[], Time, Seconds, "the middle",
        "The moment, like 12.5s, 1:30 or 30f";
    Codec codec: String = "codec", Output, ALL, Text, None, "",
        "h264, hevc, av1, vp9, prores, dnxhr, ffv1, or any FFmpeg encoder";
    Crf crf: Crf = "crf", Output, ALL, Number(0.0, 63.0), None, "visually lossless",
        "The encoder's quality; lower is better";
    EncoderOption encoder_option: Vec<EncoderOption> = "encoder-option", Output, ALL, List, None, "",
        "An option of the encoder, like preset=slow; may be repeated";
    Overwrite overwrite: bool = "overwrite", Run, ALL, Switch, None, "",
        "Replace the output if it exists";
    SkipExisting skip_existing: bool = "skip-existing", Run, ALL, Switch, None, "",
        "Pass over an input whose output exists";
    Threads threads: Threads = "threads", Output, ALL, Number(1.0, 1024.0), None, "all cores",
        "How many threads to use";
    Quiet quiet: bool = "quiet", Output, ALL, Switch, None, "",
        "Say only errors";
}
