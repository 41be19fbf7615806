//! The settings file: TOML whose keys are the flags' names.

use std::fmt::Write;
use std::path::Path;

use clap::{ArgAction, ArgMatches};
use slowshutter_media::Error;
use toml::de::{DeTable, DeValue};

use super::{Entry, is_path, is_switch, storable};

/// A file of any version up to this one opens.
const VERSION: u32 = 1;

fn words(value: &DeValue) -> Option<Vec<String>> {
    Some(match value {
        DeValue::String(text) => vec![text.to_string()],
        DeValue::Integer(number) => vec![number.to_string()],
        DeValue::Float(number) => vec![number.to_string()],
        DeValue::Boolean(is_on) => vec![is_on.to_string()],
        DeValue::Datetime(time) => vec![time.to_string()],
        DeValue::Array(items) => items.iter().map(|item| words(item.get_ref())).collect::<Option<Vec<_>>>()?.concat(),
        DeValue::Table(_) => return None,
    })
}

pub(super) fn read(path: &Path, text: &str) -> Result<Vec<Entry>, Error> {
    let place = |at: usize| {
        format!("{} line {}", path.display(), text.bytes().take(at).filter(|byte| *byte == b'\n').count() + 1)
    };
    let table = DeTable::parse(text).map_err(|why| {
        Error::usage(format!("{}: {}", place(why.span().map_or(0, |span| span.start)), why.message()))
            .hint("write each line like `shutter = 180` or `curve = \"gaussian\"`")
    })?;
    let mut items: Vec<_> = table.get_ref().iter().collect();
    items.sort_by_key(|(key, _)| key.span().start);
    let mut entries = Vec::new();
    for (key, value) in items {
        let (place, key) = (place(key.span().start), key.get_ref().replace('_', "-"));
        let mut values = words(value.get_ref())
            .ok_or_else(|| Error::usage(format!("{place}: a settings file has no sections, such as `{key}`")))?;
        if key == "version" {
            if !values.concat().parse().is_ok_and(|version| (1..=VERSION).contains(&version)) {
                return Err(Error::usage(format!("{place}: this slowshutter reads settings up to version {VERSION}")));
            }
            continue;
        }
        // A file is named from the settings file's folder, so that the two can be moved together.
        for value in values.iter_mut().filter(|value| is_path(&key, value)) {
            *value = path.with_file_name("").join(&*value).display().to_string();
        }
        entries.push(Entry { key, values, place });
    }
    Ok(entries)
}

/// A file with the flags that are set, and the others as comments.
pub fn print(command: &clap::Command, matches: &ArgMatches) -> String {
    let mut text = format!(
        "# For `slowshutter {} --settings FILE`. Flags win over it.\nversion = {VERSION}\n",
        command.get_name()
    );
    for (key, arg) in storable(command).filter(|(_, arg)| !arg.is_hide_set()) {
        let written = |raw: &std::ffi::OsStr| {
            let raw = raw.to_string_lossy();
            let whole = std::path::absolute(&*raw).ok().filter(|_| is_path(key, &raw));
            match raw.parse::<toml::Value>() {
                Ok(toml::Value::Integer(_) | toml::Value::Float(_) | toml::Value::Boolean(_)) if whole.is_none() => {
                    raw.into_owned()
                }
                _ => toml::Value::from(whole.map_or(raw.into_owned(), |path| path.display().to_string())).to_string(),
            }
        };
        let mut values: Vec<_> = matches.get_raw(arg.get_id().as_str()).into_iter().flatten().map(written).collect();
        values.retain(|value| !is_switch(arg) || value == "true");
        let setting = match &values[..] {
            [] => format!("# {key} ="),
            [value] if !matches!(arg.get_action(), ArgAction::Append) => format!("{key} = {value}"),
            _ => format!("{key} = [{}]", values.join(", ")),
        };
        let _ = writeln!(text, "\n# {}\n{setting}", arg.get_help().unwrap_or_default());
    }
    text
}
