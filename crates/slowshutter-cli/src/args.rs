//! What the user typed.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Parser, Subcommand};
use slowshutter_media::slowshutter::*;
use slowshutter_media::{PassSource, Rate, Sharp};

/// Camera-true motion blur and trails for video, and long exposures without a tripod.
#[derive(Parser)]
#[command(
    name = "slowshutter",
    version,
    max_term_width = 120,
    after_help = "\
Examples:
  slowshutter sample -o sample.mp4
  slowshutter trail sample.mp4 -o trail.mp4 --sharp radial
  slowshutter blur gameplay_240fps.mp4 -o smooth.mp4 --fps 60 --shutter 180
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
  slowshutter blur drive.mp4 -o timelapse.mp4 --speed 20 --shutter 360
  slowshutter blur render.%04d.exr -o blurred.%04d.exr"
    )]
    Blur(BlurArgs),
    /// Make one long-exposure photograph from a video or many photos
    #[command(
        allow_negative_numbers = true,
        mut_arg("input", |arg| arg.index(1).help("A video, - for Y4M, or photos: files, a folder or a pattern")),
        mut_arg("output", |arg| arg.help(".jpg .png .tif .exr, or a video to show the exposure building up")),
        mut_arg("cuts", |arg| arg.hide(true)),
        after_help = "\
Examples:
  slowshutter still clip.mp4 -o photo.jpg --align
  slowshutter still night -o stars.tif --blend lighten --comet --dark darks"
    )]
    Still(StillArgs),
    /// Write a short clip to try things on
    Sample(Writing),
}

#[derive(clap::Args)]
pub struct TrailArgs {
    #[command(flatten)]
    pub common: Common,
    /// The share of the trail left after 1/60 s, below 1 [default: 0.9]
    #[arg(long, value_name = "A", help_heading = "Look")]
    pub amount: Option<Amount>,
    /// The same as a time: how long a trail takes to fade to half
    #[arg(long, value_name = "T", conflicts_with = "amount", value_parser = half_life, help_heading = "Look")]
    pub half_life: Option<Amount>,
    /// mix, or lighten for light painting [default: mix]
    #[arg(long, help_heading = "Look")]
    pub blend: Option<TrailBlend>,
    /// keep each frame's alpha, or blend it for overlays [default: keep]
    #[arg(long, help_heading = "Look")]
    pub alpha: Option<TrailAlpha>,
}

#[derive(clap::Args)]
pub struct BlurArgs {
    #[command(flatten)]
    pub common: Common,
    /// An angle, where 360 is a whole frame, or a time like 1/120s [default: 180]
    #[arg(long, help_heading = "Look")]
    pub shutter: Option<Shutter>,
    /// The output's rate, or source [default: source, but 60 from 100 fps up]
    #[arg(long, value_name = "F", value_parser = rate, help_heading = "Look")]
    pub fps: Option<Rate>,
    /// Play the source X times as fast
    #[arg(long, value_name = "X", help_heading = "Look")]
    pub speed: Option<Speed>,
    /// box, triangle, gaussian, rear-curtain, or weights like 1,2,4 [default: box]
    #[arg(long, help_heading = "Look")]
    pub curve: Option<Curve>,
    /// Light between frames: auto, none, flow or vectors [default: auto]
    #[arg(long, help_heading = "Look")]
    pub motion: Option<Motion>,
    /// fast, default or high
    #[arg(long, help_heading = "Look")]
    pub quality: Option<Quality>,
    /// The velocity: a pass, X,Y channels, or FILE.exr[:X,Y] [default: Blender's]
    #[arg(long, value_name = "PASS", value_parser = pass, help_heading = "Rendered frames")]
    pub vectors: Option<PassSource>,
    /// The depth: a channel, or FILE.exr[:CHANNEL]
    #[arg(long, value_name = "PASS", value_parser = pass, help_heading = "Rendered frames")]
    pub depth: Option<PassSource>,
    /// What turns vectors into pixels to the next frame: S or X,Y [default: 1]
    #[arg(long, value_name = "S", allow_hyphen_values = true, help_heading = "Rendered frames")]
    pub vector_scale: Option<VectorScale>,
    /// Whether their y points up or down [default: up]
    #[arg(long, value_name = "WAY", help_heading = "Rendered frames")]
    pub vector_y: Option<YAxis>,
}

#[derive(clap::Args)]
pub struct StillArgs {
    #[command(flatten)]
    pub common: Common,
    /// More photos
    #[arg(value_name = "IN", index = 2, help_heading = None)]
    pub more: Vec<PathBuf>,
    /// mean, lighten or median [default: mean; lighten for lights in the dark]
    #[arg(long, help_heading = "Look")]
    pub blend: Option<StillBlend>,
    /// Fade the older end of light trails
    #[arg(long, help_heading = "Look")]
    pub comet: bool,
    /// box, triangle, gaussian, rear-curtain, or weights like 1,2,4 [default: box]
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
}

#[derive(clap::Args)]
pub struct Common {
    /// A video, a folder of pictures, a sequence like frame%04d.png, or - for Y4M
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// Keep a part sharp: radial[:X,Y[,RADIUS]], subject:X,Y, or a mask picture
    #[arg(long, value_name = "ZONE", value_parser = OsStringValueParser::new().try_map(sharp), help_heading = "Look")]
    pub sharp: Option<Sharp>,
    /// Sum linear light, or encoded values as classic engines do [default: linear]
    #[arg(long, help_heading = "Look")]
    pub light: Option<Light>,
    /// detect or ignore scene cuts [default: detect for blur, else ignore]
    #[arg(long, help_heading = "Source")]
    pub cuts: Option<Cuts>,
    /// The rate that it was shot at [default: its own; 24 for pictures]
    #[arg(long, value_name = "F", help_heading = "Source")]
    pub input_fps: Option<FrameRate>,
    /// Its curve: srgb, bt1886, pq, hlg, s-log3, v-log, d-log, linear or a gamma
    #[arg(long, value_name = "CURVE", help_heading = "Source")]
    pub transfer: Option<Transfer>,
    /// Start at this time, like 1.5s or 0:12
    #[arg(long, value_name = "T", help_heading = "Source")]
    pub start: Option<Time>,
    /// End at this time
    #[arg(long, value_name = "T", help_heading = "Source")]
    pub end: Option<Time>,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Writing {
    /// .mp4 .mov .mkv .webm .gif .y4m, - for Y4M, or a sequence like %04d.png
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// h264, hevc, av1, vp9, prores, dnxhr, ffv1, or any FFmpeg encoder
    #[arg(long)]
    pub codec: Option<String>,
    /// The encoder's quality; lower is better [default: visually lossless]
    #[arg(long, value_name = "N", value_parser = crf)]
    pub crf: Option<f32>,
    /// An option of the encoder, like preset=slow; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = option)]
    pub encoder_option: Vec<(String, String)>,
    /// Replace the output if it exists
    #[arg(long)]
    pub overwrite: bool,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = threads)]
    pub threads: Option<NonZeroUsize>,
    /// Print only errors
    #[arg(short, long)]
    pub quiet: bool,
}

fn half_life(text: &str) -> Result<Amount, SettingError> {
    Amount::from_half_life(text.parse::<Time>()?.as_secs_f64())
}

fn rate(text: &str) -> Result<Rate, SettingError> {
    if text == "source" { Ok(Rate::Source) } else { text.parse().map(Rate::Fixed) }
}

fn sharp(text: std::ffi::OsString) -> Result<Sharp, SettingError> {
    match text.to_str() {
        Some(text) if text == "radial" || text.starts_with("radial:") => text.parse().map(Sharp::Radial),
        Some(text) if text.starts_with("subject:") => text["subject:".len()..].parse().map(Sharp::Subject),
        _ => Ok(Sharp::Mask(text.into())),
    }
}

fn pass(text: &str) -> Result<PassSource, &'static str> {
    let file_end = text.to_ascii_lowercase().rfind(".exr").map(|at| at + ".exr".len());
    let (file, names) = text.split_at(file_end.unwrap_or(0));
    let channels: Vec<_> = names.trim_start_matches(':').split_terminator(',').map(str::to_owned).collect();
    if matches!(channels.len(), 3 | 5..) || text.is_empty() {
        return Err("name a pass, or two or four channels");
    }
    Ok(PassSource { file: file_end.map(|_| file.into()), channels })
}

fn crf(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|crf| (0.0..=63.0).contains(crf)).ok_or("it must be from 0 to 63")
}

fn option(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("write it as KEY=VALUE")
}

fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= 1024).ok_or("it must be from 1 to 1024")
}
