//! The commands and their flags. A setting's flag is made from its row of the table of settings.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use slowshutter_media::{Error, Feature, Message, Setting};
use slowshutter_model::{Control, Group, Look, Unit};

/// The settings of which a preview shows several values side by side, and the feature that each is shown with.
pub const COMPARED: [(Setting, Feature); 3] =
    [(Setting::Shutter, Feature::Blur), (Setting::Amount, Feature::Trail), (Setting::HalfLife, Feature::Trail)];

/// With each setting named by its flag.
pub fn spelt(message: &Message) -> String {
    message.spelt(|setting| format!("--{}", setting.name()))
}

fn value_name(setting: Setting) -> &'static str {
    match (setting, setting.describe().control, setting.describe().unit) {
        (Setting::Shutter | Setting::VectorScale, ..) => "S",
        (Setting::Follow, ..) => "X,Y",
        (Setting::Sharp, ..) => "ZONE",
        (Setting::Vectors | Setting::Depth, ..) => "PASS",
        (Setting::Curve | Setting::Transfer, ..) => "CURVE",
        (Setting::EncoderOption, ..) => "K=V",
        (_, Control::Files, _) => "FILES",
        (_, Control::Words(_) | Control::Text, _) => "NAME",
        (.., Unit::Share) => "A",
        (.., Unit::Factor) => "X",
        (.., Unit::Seconds) => "T",
        (.., Unit::FramesPerSecond) => "F",
        _ => "N",
    }
}

fn flag(setting: Setting) -> Arg {
    let row = setting.describe();
    let heading = match row.group {
        Group::Look => "Look",
        Group::Source | Group::Range => "Source",
        Group::Output | Group::Run => "Output",
    };
    let flag = Arg::new(row.name).long(row.name).help(row.help_with_default()).help_heading(heading);
    let with_value = flag.clone().value_name(value_name(setting)).value_parser(value_parser!(OsString));
    match row.control {
        Control::Switch => flag.action(ArgAction::SetTrue).short((setting == Setting::Quiet).then_some('q')),
        Control::List => with_value.action(ArgAction::Append),
        Control::Files => with_value.action(ArgAction::Append).num_args(1..),
        _ => with_value.allow_hyphen_values(setting == Setting::VectorScale),
    }
}

/// The flags of the settings that are wanted.
fn flags(is_wanted: impl Fn(Setting, Group) -> bool) -> impl Iterator<Item = Arg> {
    Setting::ALL.iter().copied().filter(move |setting| is_wanted(*setting, setting.describe().group)).map(flag)
}

fn path(id: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(id).value_name(value_name).value_parser(value_parser!(PathBuf)).help(help)
}

fn output(help: &'static str) -> Arg {
    path("output", "OUT", help).short('o').long("output").help_heading("Output")
}

fn progress() -> Arg {
    let flag = Arg::new("progress")
        .long("progress")
        .value_name("KIND")
        .value_parser(["bar", "json"])
        .hide_possible_values(true);
    flag.help("bar, or json for scripts [default: bar]").help_heading("Output")
}

/// What stands for many settings at once.
fn presets() -> [Arg; 2] {
    let names: Vec<_> = Look::ALL.iter().map(|look| look.name).collect();
    let look = Arg::new("look")
        .long("look")
        .value_name("NAME")
        .help(names.join(", "))
        .value_parser(names)
        .hide_possible_values(true);
    let file = path("settings", "FILE", "Take flags from a .toml file, or from f0e/blur's .cfg").long("settings");
    [look, file].map(|flag| flag.help_heading("Look"))
}

fn command(name: &'static str, about: &'static str, examples: &[&str]) -> Command {
    let examples: String = examples.iter().map(|words| format!("\n  slowshutter {words}")).collect();
    Command::new(name).about(about).allow_negative_numbers(true).after_help(format!("Examples:{examples}"))
}

fn of_feature(feature: Feature, about: &'static str, examples: &[&str]) -> Command {
    let (inputs, outputs) = match feature {
        Feature::Still => (
            "A video, - for Y4M, or photos: files, a folder or a pattern",
            ".jpg .png .tif .exr, or a video of the exposure building up",
        ),
        _ => (
            "Videos, a folder of videos or of pictures, a sequence like frame%04d.png, or - for Y4M",
            "A video, - for Y4M, %04d.png, or a folder [default: beside IN]",
        ),
    };
    let switch = |name, help| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue).help_heading("Output");
    let is_of_output = |group| matches!(group, Group::Output | Group::Run);
    command(feature.name(), about, examples)
        .arg(
            path("inputs", "IN", inputs)
                .num_args(1..)
                .action(ArgAction::Append)
                .required_unless_present("print-settings"),
        )
        .args(flags(|setting, group| setting.applies_to(feature) && !is_of_output(group)))
        .args(presets())
        .arg(output(outputs))
        .args(flags(|setting, group| setting.applies_to(feature) && is_of_output(group)))
        .arg(progress())
        .arg(switch("dry-run", "Say what would be done, and write nothing"))
        .arg(switch("print-settings", "Print these settings as a file for --settings"))
}

/// Whether a preview takes this setting.
pub fn is_previewed(setting: Setting) -> bool {
    let is_shown = setting.applies_to(Feature::Blur) || setting.applies_to(Feature::Trail);
    is_shown && matches!(setting.describe().group, Group::Look | Group::Source)
        || matches!(setting, Setting::At | Setting::Overwrite)
}

fn preview() -> Command {
    let examples = [
        "preview clip.mp4 --at 1.5s --shutter 90,180,360",
        "preview clip.mp4 -o trails.png --amount 0.5,0.9 --sharp radial",
    ];
    let list = |flag: Arg, name, help| flag.action(ArgAction::Append).value_name(name).help(help);
    command("preview", "Show one moment before and after, to choose a look", &examples)
        .arg(path("inputs", "IN", "A video, a folder of pictures, or a sequence like frame%04d.png").required(true))
        .args(flags(|setting, _| is_previewed(setting)))
        .args(presets())
        .arg(output("A .png or .jpg [default: beside IN, under a new name]"))
        .mut_arg("at", |flag| flag.help_heading("Source"))
        .mut_arg("shutter", |flag| list(flag, "S,…", "Blur with each of these angles or times [default: 180]"))
        .mut_arg("amount", |flag| list(flag, "A,…", "Trail with each of these amounts"))
        .mut_arg("half-life", |flag| list(flag, "T,…", "Trail with each of these half-lives"))
}

pub fn root() -> Command {
    let examples = [
        "sample -o clip.mp4",
        "preview clip.mp4 --shutter 180,360,720",
        "blur clip.mp4 --shutter 360",
        "trail clip.mp4 -o trail.mp4 --sharp radial",
        "still clip.mp4 -o photo.jpg --align",
    ];
    let trail = of_feature(
        Feature::Trail,
        "Leave fading afterimages behind whatever moves",
        &[
            "trail clip.mp4 -o trail.mp4 --sharp radial",
            "trail night.mov -o painted.mp4 --blend lighten --half-life 2s",
        ],
    );
    let blur = of_feature(
        Feature::Blur,
        "Blur motion as a camera's open shutter would",
        &["blur gameplay_240fps.mp4 -o smooth.mp4 --fps 60 --shutter 180", "blur render.%04d.exr -o blurred.%04d.exr"],
    );
    let still = of_feature(
        Feature::Still,
        "Make one long-exposure photograph from a video or many photos",
        &["still clip.mp4 -o photo.jpg --align", "still night -o stars.tif --blend lighten --comet --dark darks"],
    );
    let join = command(
        "join",
        "Put the parts of a split job end to end, with the source's sound",
        &["join clip.mp4 part*.mp4 -o whole.mp4"],
    )
    .arg(path("inputs", "IN", "The source that the parts were made from").required(true))
    .arg(path("parts", "PART", "The parts, which are put in order of their numbers").num_args(1..).required(true))
    .args(flags(|setting, _| matches!(setting, Setting::Speed | Setting::InputFps)))
    .args(presets())
    .arg(output("A video").required(true))
    .args(flags(|setting, _| matches!(setting, Setting::Overwrite | Setting::Quiet)))
    .arg(progress());
    let sample = Command::new("sample")
        .about("Write a short clip to try things on")
        .arg(output("A video, - for Y4M, or a sequence [default: sample.mp4]"))
        .args(flags(|setting, group| group == Group::Output || setting == Setting::Overwrite))
        .arg(progress());
    let shell = Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(clap_complete::Shell));
    command(
        "slowshutter",
        "Camera-true motion blur and trails for video, and long exposures without a tripod",
        &examples,
    )
    .version(env!("CARGO_PKG_VERSION"))
    .max_term_width(120)
    .subcommand_required(true)
    .arg_required_else_help(true)
    .subcommands([trail, blur, still.mut_arg("cuts", |flag| flag.hide(true)), preview(), join, sample])
    .subcommand(Command::new("completions").about("Print completions for a shell").arg(shell))
    .subcommand(Command::new("man").about("Print the manual page"))
}

/// Reads the command line. A flag of another command is named as that.
pub fn parse() -> Result<ArgMatches, Error> {
    // On Windows, the shell leaves `*.mp4` to the program.
    let (root, words) = (root(), wild::args_os().collect::<Vec<_>>());
    root.clone().try_get_matches_from(&words).map_err(|error| {
        let flag = error
            .get(ContextKind::InvalidArg)
            .filter(|_| error.kind() == ErrorKind::UnknownArgument)
            .map(ToString::to_string);
        let long = flag.as_deref().and_then(|flag| flag.strip_prefix("--"));
        let has_it = |command: &&Command| long.is_some() && command.get_arguments().any(|own| own.get_long() == long);
        let owners: Vec<_> = root.get_subcommands().filter(has_it).map(Command::get_name).collect();
        match (&flag, words.get(1).and_then(|name| root.find_subcommand(name))) {
            (Some(flag), Some(own)) if !owners.is_empty() => {
                Error::usage(format!("{flag} is a flag of {}, not of {}", owners.join(" and "), own.get_name()))
                    .hint(format!("did you mean `slowshutter {}`?", owners[0]))
            }
            _ => error.exit(),
        }
    })
}
