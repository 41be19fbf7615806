//! Looks and settings files. Both are lists of flags, which go on the command line ahead of the user's own.

mod f0e;
mod file;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, CommandFactory};
use slowshutter_media::{Error, ErrorKind};

pub use self::file::print;
use crate::args::Args;

pub struct Look {
    pub name: &'static str,
    /// The commands that it suits.
    commands: &'static [&'static str],
    flags: &'static [(&'static str, &'static str)],
}

pub const LOOKS: [Look; 5] = [
    Look { name: "film", commands: &["blur"], flags: &[("fps", "24"), ("shutter", "180")] },
    Look {
        name: "smooth-gameplay",
        commands: &["blur"],
        flags: &[("fps", "60"), ("shutter", "540"), ("curve", "triangle")],
    },
    Look { name: "time-lapse", commands: &["blur"], flags: &[("speed", "20"), ("shutter", "360")] },
    Look { name: "afterimage", commands: &["trail"], flags: &[("amount", "0.92"), ("sharp", "radial")] },
    Look { name: "light-painting", commands: &["trail", "still"], flags: &[("blend", "lighten"), ("half-life", "2s")] },
];

/// Flags that say what to do with one run, and so have no place in a file.
const ONLY_TYPED: [&str; 9] =
    ["output", "overwrite", "settings", "look", "print-settings", "dry-run", "at", "help", "progress"];
/// Two flags for one thing: either one replaces both.
const RIVALS: [[&str; 2]; 2] = [["amount", "half-life"], ["align", "follow"]];

/// One flag from a look or a file.
struct Entry {
    key: String,
    values: Vec<String>,
    /// Where it stands, for messages.
    place: String,
}

/// The flags of a command that a file may set.
fn storable(command: &clap::Command) -> impl Iterator<Item = (&str, &Arg)> {
    command.get_arguments().filter_map(|arg| arg.get_long().filter(|long| !ONLY_TYPED.contains(long)).zip(Some(arg)))
}

fn is_switch(arg: &Arg) -> bool {
    matches!(arg.get_action(), ArgAction::SetTrue)
}

/// Whether the value of this flag starts with a file's name.
fn is_path(key: &str, value: &str) -> bool {
    match key {
        "sharp" => matches!(crate::values::sharp(value.into()), Ok(slowshutter_media::Sharp::Mask(_))),
        "vectors" | "depth" => crate::values::pass(value).is_ok_and(|pass| pass.file.is_some()),
        _ => key == "dark",
    }
}

fn read(path: &Path, notes: &mut Vec<String>) -> Result<Vec<Entry>, Error> {
    let bytes = std::fs::read(path)
        .map_err(|why| Error::new(ErrorKind::Failed, format!("cannot read {}: {why}", path.display())))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let is_cfg = path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("cfg"));
    if is_cfg { f0e::read(path, &text, notes) } else { file::read(path, &text) }
}

impl Entry {
    /// The words for `command`, or none if the flag is another command's.
    fn words(&self, command: &clap::Command) -> Result<Option<Vec<OsString>>, Error> {
        let Self { key, values, place } = self;
        let Some((_, arg)) = storable(command).find(|(long, _)| long == key) else {
            let all = Args::command();
            let known = || all.get_subcommands().flat_map(storable).map(|(long, _)| long);
            if known().any(|long| long == key) {
                return Ok(None);
            }
            let nearest = known().map(|long| (strsim::damerau_levenshtein(long, &key.to_lowercase()), long)).min();
            return Err(Error::usage(format!("{place}: there is no setting `{key}`")).hint(match nearest {
                _ if ONLY_TYPED.contains(&&**key) => format!("give --{key} on the command line"),
                Some((..=2, long)) => format!("did you mean `{long}`?"),
                _ => format!("`slowshutter {} --print-settings` lists them", command.get_name()),
            }));
        };
        let words: Vec<OsString> = match &values[..] {
            [value] if is_switch(arg) && value == "false" => Vec::new(),
            [value] if is_switch(arg) && value == "true" => vec![format!("--{key}").into()],
            _ if matches!(arg.get_action(), ArgAction::Append) => {
                values.iter().map(|value| format!("--{key}={value}").into()).collect()
            }
            _ => vec![format!("--{key}={}", values.join(",")).into()],
        };
        let alone = [command.get_name().into(), "IN".into()].into_iter().chain(words.clone());
        command.clone().try_get_matches_from(alone).map_err(|why| {
            let why =
                std::error::Error::source(&why).map_or_else(|| "it cannot be that".to_owned(), ToString::to_string);
            Error::usage(format!("{place}: {key} = {}: {why}", values.join(", ")))
        })?;
        Ok(Some(words))
    }
}

/// The flags that `--settings` and `--look` stand for, less those that were `typed`, and notes about them.
pub fn expand(command: &clap::Command, typed: &ArgMatches) -> Result<(Vec<OsString>, Vec<String>), Error> {
    let (mut entries, mut notes, mut words, name) = (Vec::new(), Vec::new(), Vec::new(), command.get_name());
    if let Ok(Some(path)) = typed.try_get_one::<PathBuf>("settings") {
        entries = read(path, &mut notes)?;
    }
    let from_file = entries.len();
    if let Some(look) =
        LOOKS.iter().find(|look| matches!(typed.try_get_one::<String>("look"), Ok(Some(name)) if name == look.name))
    {
        if name != "preview" && !look.commands.contains(&name) {
            return Err(Error::usage(format!("--look {} is for `slowshutter {}`", look.name, look.commands[0])));
        }
        entries.extend(look.flags.iter().map(|(key, value)| Entry {
            key: (*key).into(),
            values: vec![(*value).into()],
            place: look.name.into(),
        }));
    }
    // Typed flags win over the file, and the file over the look. Encoder options add up.
    let is_typed = |arg: &Arg| typed.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine);
    let mut set: Vec<&str> = storable(command).filter(|(_, arg)| is_typed(arg)).map(|(long, _)| long).collect();
    let typed_count = set.len();
    for (n, entry) in entries.iter().enumerate() {
        let rivals = RIVALS.iter().find(|pair| pair.contains(&&*entry.key));
        let earlier = set.iter().position(|key| *key == entry.key || rivals.is_some_and(|pair| pair.contains(key)));
        match (entry.words(command)?, earlier) {
            (None, _) if n < from_file && name != "preview" => {
                notes.push(format!("{}: {} does not apply to {name}", entry.place, entry.key))
            }
            (Some(own), Some(at)) if at >= typed_count && n < from_file && !own.is_empty() => {
                return Err(Error::usage(format!("{}: {} does not go with {}", entry.place, entry.key, set[at])));
            }
            (Some(own), _) if !own.is_empty() && (earlier.is_none() || entry.key == "encoder-option") => {
                words.extend(own);
                set.push(&entry.key);
            }
            _ => {}
        }
    }
    Ok((words, notes))
}
