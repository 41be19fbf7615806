//! What the user typed.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand, ValueEnum};
use slowshutter_media::slowshutter::*;
use slowshutter_media::{PassSource, Rate, Sharp};

use crate::settings::LOOKS;
use crate::values;

/// Camera-true motion blur and trails for video, and long exposures without a tripod.
#[derive(Parser)]
#[command(
    name = "slowshutter",
    version,
    max_term_width = 120,
    after_help = "\
Examples:
  slowshutter sample -o clip.mp4
  slowshutter preview clip.mp4 --shutter 180,360,720
  slowshutter blur clip.mp4 --shutter 360
  slowshutter trail clip.mp4 -o trail.mp4 --sharp radial
  slowshutter still clip.mp4 -o photo.jpg --align"
)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one for the whole run")]
pub enum Command {
    /// Leave fading afterimages behind whatever moves
    #[command(
        allow_negative_numbers = true,
        after_help = "\
Examples:
  slowshutter trail clip.mp4 -o trail.mp4 --sharp radial
  slowshutter trail night.mov -o painted.mp4 --blend lighten --half-life 2s"
    )]
    Trail(TrailArgs),
    /// Blur motion as a camera's open shutter would
    #[command(
        allow_negative_numbers = true,
        after_help = "\
Examples:
  slowshutter blur gameplay_240fps.mp4 -o smooth.mp4 --fps 60 --shutter 180
  slowshutter blur render.%04d.exr -o blurred.%04d.exr"
    )]
    Blur(BlurArgs),
    /// Make one long-exposure photograph from a video or many photos
    #[command(
        allow_negative_numbers = true,
        mut_arg("inputs", |arg| arg.help("A video, - for Y4M, or photos: files, a folder or a pattern")),
        mut_arg("output", |arg| arg.help(".jpg .png .tif .exr, or a video of the exposure building up")),
        mut_arg("cuts", |arg| arg.hide(true)),
        after_help = "\
Examples:
  slowshutter still clip.mp4 -o photo.jpg --align
  slowshutter still night -o stars.tif --blend lighten --comet --dark darks"
    )]
    Still(StillArgs),
    /// Show one moment before and after, to choose a look
    #[command(
        allow_negative_numbers = true,
        after_help = "\
Examples:
  slowshutter preview clip.mp4 --at 1.5s --shutter 90,180,360
  slowshutter preview clip.mp4 -o trails.png --amount 0.5,0.9 --sharp radial"
    )]
    Preview(PreviewArgs),
    /// Write a short clip to try things on
    #[command(mut_arg("output", |arg| arg.help("A video, - for Y4M, or a sequence [default: sample.mp4]")))]
    Sample(Writing),
    /// Print completions for a shell
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

#[derive(clap::Args)]
pub struct TrailArgs {
    /// The share of the trail left after 1/60 s, below 1 [default: 0.9]
    #[arg(long, value_name = "A", help_heading = "Look")]
    pub amount: Option<Amount>,
    /// The same as a time: how long a trail takes to fade to half
    #[arg(long, value_name = "T", conflicts_with = "amount", value_parser = values::half_life, help_heading = "Look")]
    pub half_life: Option<Amount>,
    #[command(flatten)]
    pub look: TrailLook,
    #[command(flatten)]
    pub common: Common,
}

#[derive(clap::Args)]
pub struct TrailLook {
    /// mix, or lighten for light painting [default: mix]
    #[arg(long, help_heading = "Look")]
    pub blend: Option<TrailBlend>,
    /// keep each frame's alpha, or blend it for overlays [default: keep]
    #[arg(long, help_heading = "Look")]
    pub alpha: Option<TrailAlpha>,
}

#[derive(clap::Args)]
pub struct BlurArgs {
    /// An angle (360 is a whole frame) or a time like 1/120s [default: 180]
    #[arg(long, value_name = "S", help_heading = "Look")]
    pub shutter: Option<Shutter>,
    #[command(flatten)]
    pub look: BlurLook,
    #[command(flatten)]
    pub common: Common,
}

#[derive(clap::Args)]
pub struct BlurLook {
    /// The output's rate, or source [default: source, but 60 from 100 fps up]
    #[arg(long, value_name = "F", value_parser = values::rate, help_heading = "Look")]
    pub fps: Option<Rate>,
    /// Play the source X times as fast
    #[arg(long, value_name = "X", help_heading = "Look")]
    pub speed: Option<Speed>,
    /// box (the default), triangle, gaussian, rear-curtain, or weights like 1,2
    #[arg(long, help_heading = "Look")]
    pub curve: Option<Curve>,
    /// Light between frames: auto, none, flow or vectors [default: auto]
    #[arg(long, help_heading = "Look")]
    pub motion: Option<Motion>,
    /// fast, default or high
    #[arg(long, help_heading = "Look")]
    pub quality: Option<Quality>,
    /// A render's velocity, if not Blender's: a pass, X,Y, or FILE.exr[:X,Y]
    #[arg(long, value_name = "PASS", value_parser = values::pass, help_heading = "Source")]
    pub vectors: Option<PassSource>,
    /// Its depth: a channel, or FILE.exr[:CHANNEL]
    #[arg(long, value_name = "PASS", value_parser = values::pass, help_heading = "Source")]
    pub depth: Option<PassSource>,
    /// What turns its vectors into pixels: S or X,Y [default: 1]
    #[arg(long, value_name = "S", allow_hyphen_values = true, help_heading = "Source")]
    pub vector_scale: Option<VectorScale>,
    /// Whether their y points up or down [default: up]
    #[arg(long, value_name = "WAY", help_heading = "Source")]
    pub vector_y: Option<YAxis>,
}

#[derive(clap::Args)]
pub struct StillArgs {
    /// mean, lighten or median [default: mean; lighten for lights in the dark]
    #[arg(long, help_heading = "Look")]
    pub blend: Option<StillBlend>,
    /// Fade the older end of light trails
    #[arg(long, help_heading = "Look")]
    pub comet: bool,
    /// box (the default), triangle, gaussian, rear-curtain, or weights like 1,2
    #[arg(long, help_heading = "Look")]
    pub curve: Option<Curve>,
    /// fill or keep the gaps between frames [default: fill]
    #[arg(long, help_heading = "Look")]
    pub gaps: Option<Gaps>,
    /// Take out hand shake
    #[arg(long, help_heading = "Look")]
    pub align: bool,
    /// Pan with the subject at this point of the first frame, each from 0 to 1
    #[arg(long, value_name = "X,Y", conflicts_with = "align", help_heading = "Look")]
    pub follow: Option<Point>,
    /// Subtract these photos, taken with the cap on
    #[arg(long, value_name = "FILES", num_args = 1.., help_heading = "Source")]
    pub dark: Vec<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(clap::Args)]
pub struct PreviewArgs {
    /// A video, a folder of pictures, or a sequence like frame%04d.png
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// The moment, like 12.5s or 1:30 [default: the middle]
    #[arg(long, value_name = "T", help_heading = "Source")]
    pub at: Option<Time>,
    /// Blur with each of these angles or times [default: 180]
    #[arg(long, value_name = "S,…", value_delimiter = ',', help_heading = "Look")]
    pub shutter: Vec<Shutter>,
    /// Trail with each of these amounts
    #[arg(long, value_name = "A,…", value_delimiter = ',', help_heading = "Look")]
    pub amount: Vec<Amount>,
    /// Trail with each of these half-lives
    #[arg(long, value_name = "T,…", value_delimiter = ',', help_heading = "Look")]
    pub half_life: Vec<Time>,
    #[command(flatten)]
    pub blur: BlurLook,
    #[command(flatten)]
    pub trail: TrailLook,
    #[command(flatten)]
    pub shared: Shared,
    /// A .png or .jpg [default: beside IN, under a new name]
    #[arg(short, long, value_name = "OUT", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Replace the output if it exists
    #[arg(long, help_heading = "Output")]
    pub overwrite: bool,
}

/// What every effect takes.
#[derive(clap::Args)]
pub struct Shared {
    /// Keep a part sharp: radial[:X,Y[,RADIUS]], subject:X,Y, or a mask picture
    #[arg(long, value_name = "ZONE", value_parser = OsStringValueParser::new().try_map(values::sharp), help_heading = "Look")]
    pub sharp: Option<Sharp>,
    /// Sum linear light (the default), or encoded values as classic engines do
    #[arg(long, help_heading = "Look")]
    pub light: Option<Light>,
    /// film, smooth-gameplay, time-lapse, afterimage or light-painting
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(LOOKS.map(|look| look.name)), hide_possible_values = true, help_heading = "Look")]
    pub look: Option<String>,
    /// Take flags from a .toml file, or from f0e/blur's .cfg
    #[arg(long, value_name = "FILE", help_heading = "Look")]
    pub settings: Option<PathBuf>,
    /// detect or ignore scene cuts [default: detect for blur, else ignore]
    #[arg(long, help_heading = "Source")]
    pub cuts: Option<Cuts>,
    /// The rate that it was shot at [default: its own; 24 for pictures]
    #[arg(long, value_name = "F", help_heading = "Source")]
    pub input_fps: Option<FrameRate>,
    /// Its curve: srgb, bt1886, pq, hlg, s-log3, v-log, d-log, linear or a gamma
    #[arg(long, value_name = "CURVE", help_heading = "Source")]
    pub transfer: Option<Transfer>,
}

/// What every whole job takes.
#[derive(clap::Args)]
pub struct Common {
    /// Videos, a folder of videos or of pictures, a sequence like frame%04d.png, or - for Y4M
    #[arg(value_name = "IN", required_unless_present = "print_settings", help_heading = None)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
    /// Start at this time, like 1.5s or 0:12
    #[arg(long, value_name = "T", help_heading = "Source")]
    pub start: Option<Time>,
    /// End at this time
    #[arg(long, value_name = "T", help_heading = "Source")]
    pub end: Option<Time>,
    #[command(flatten)]
    pub writing: Writing,
    /// Say what would be done, and write nothing
    #[arg(long, help_heading = "Output")]
    pub dry_run: bool,
    /// Print these settings as a file for --settings
    #[arg(long, help_heading = "Output")]
    pub print_settings: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Progress {
    Bar,
    Json,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Writing {
    /// A video, - for Y4M, %04d.png, or a folder [default: beside IN]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// h264, hevc, av1, vp9, prores, dnxhr, ffv1, or any FFmpeg encoder
    #[arg(long)]
    pub codec: Option<String>,
    /// The encoder's quality; lower is better [default: visually lossless]
    #[arg(long, value_name = "N", value_parser = values::crf)]
    pub crf: Option<f32>,
    /// An option of the encoder, like preset=slow; may be repeated
    #[arg(long, value_name = "K=V", value_parser = values::option)]
    pub encoder_option: Vec<(String, String)>,
    /// Replace the output if it exists
    #[arg(long)]
    pub overwrite: bool,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    pub threads: Option<NonZeroUsize>,
    /// bar, or json for scripts [default: bar]
    #[arg(long, value_name = "KIND", hide_possible_values = true)]
    pub progress: Option<Progress>,
    /// Print only errors
    #[arg(short, long)]
    pub quiet: bool,
}
