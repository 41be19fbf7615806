//! The settings file: TOML whose keys are the settings' names.

use std::fmt::Write;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use super::{Control, Feature, Group, Setting, Settings, SettingsError, f0e};
use crate::{Message, message};

/// A file of any version up to this one opens.
const VERSION: u32 = 1;

fn texts(value: &DeValue) -> Option<Vec<String>> {
    Some(match value {
        DeValue::String(text) => vec![text.to_string()],
        DeValue::Integer(number) => vec![number.to_string()],
        DeValue::Float(number) => vec![number.to_string()],
        DeValue::Boolean(is_on) => vec![is_on.to_string()],
        DeValue::Datetime(time) => vec![time.to_string()],
        DeValue::Array(items) => items.iter().map(|item| texts(item.get_ref())).collect::<Option<Vec<_>>>()?.concat(),
        DeValue::Table(_) => return None,
    })
}

fn is_stored(setting: &Setting) -> bool {
    setting.describe().group != Group::Run
}

fn unknown(key: &str) -> SettingsError {
    let stored = Setting::ALL.iter().copied().filter(is_stored);
    let nearest = stored.map(|own| (strsim::damerau_levenshtein(own.name(), &key.to_lowercase()), own.name())).min();
    SettingsError::new(format!("there is no setting `{key}`")).hint(match (Setting::named(key), nearest) {
        (Some(setting), _) => message![setting, " is for one run only: give it on the command line"],
        (_, Some((..=2, name))) => format!("did you mean `{name}`?").into(),
        _ => "a file that slowshutter has saved lists them all".into(),
    })
}

/// Why a `line` is not TOML.
fn malformed(line: &str, why: &str) -> SettingsError {
    let (key, value) = line.split('#').next().unwrap_or_default().split_once('=').unwrap_or_default();
    let setting = Setting::named(&key.trim().replace('_', "-")).filter(|own| own.describe().control != Control::Text);
    match setting.and_then(|setting| setting.with_decimal_points(value.trim())) {
        Some(mended) => SettingsError::new("it has a decimal comma").hint(format!("write {mended}")),
        None => SettingsError::new(why).hint("write each line like `shutter = 180` or `curve = \"gaussian\"`"),
    }
}

impl SettingsError {
    /// Says where in a file it is. There, settings go by their plain names.
    pub(super) fn at(self, path: &Path, line: usize) -> Self {
        Self { message: format!("{} line {line}: {}", path.display(), self.message).into(), ..self }
    }
}

impl Settings {
    /// Reads the `bytes` of a settings file, or of f0e/blur's `.cfg`, with notes on what does not carry over.
    /// Files that it names are found from its `path`.
    pub fn from_file(path: &Path, bytes: &[u8]) -> Result<(Self, Vec<Message>), SettingsError> {
        let (text, name) = (encoding_rs::UTF_8.decode(bytes).0, path.to_string_lossy().to_lowercase());
        // Notepad adds `.txt` to whatever it saves.
        if name.trim_end_matches(".txt").ends_with(".cfg") || f0e::has_heading(&text) {
            return f0e::read(path, &text);
        }
        let mut settings = Self::from_toml(&text)
            .map_err(|(at, why)| why.at(path, text.bytes().take(at).filter(|byte| *byte == b'\n').count() + 1))?;
        // So that a file can be moved together with those that it names.
        settings.rebase(&path.with_file_name(""));
        Ok((settings, Vec::new()))
    }

    /// An error comes with its place in the text.
    fn from_toml(text: &str) -> Result<Self, (usize, SettingsError)> {
        let table = DeTable::parse(text).map_err(|why| {
            let at = why.span().map_or(0, |span| span.start);
            let start = text.bytes().take(at).rposition(|byte| byte == b'\n').map_or(0, |end| end + 1);
            (at, malformed(text[start..].lines().next().unwrap_or_default(), why.message()))
        })?;
        let (mut items, mut settings) = (Vec::from_iter(table.get_ref()), Self::default());
        items.sort_by_key(|(key, _)| key.span().start);
        for (key, value) in items {
            settings.take(&key.get_ref().replace('_', "-"), value.get_ref()).map_err(|why| (key.span().start, why))?;
        }
        Ok(settings)
    }

    fn take(&mut self, key: &str, value: &DeValue) -> Result<(), SettingsError> {
        let texts = texts(value)
            .ok_or_else(|| SettingsError::new(format!("a settings file has no sections, such as `{key}`")))?;
        if key == "version" {
            let is_known = texts.concat().parse().is_ok_and(|version| (1..=VERSION).contains(&version));
            return if is_known {
                Ok(())
            } else {
                Err(SettingsError::new(format!("this slowshutter reads settings up to version {VERSION}")))
            };
        }
        let setting = Setting::named(key).filter(is_stored).ok_or_else(|| unknown(key))?;
        match setting.describe().control {
            Control::List | Control::Files => texts.iter().try_for_each(|text| self.set(setting, text)),
            _ => self.set(setting, texts.join(",")),
        }
    }

    /// The text of a settings file: what is set, and as comments the other settings of these `features`.
    pub fn to_file(&self, features: &[Feature]) -> String {
        let mut text = format!("# Settings for slowshutter.\nversion = {VERSION}\n");
        let is_shown = |own: &Setting| self.is_set(*own) || features.iter().any(|feature| own.applies_to(*feature));
        for setting in Setting::ALL.iter().copied().filter(is_stored).filter(is_shown) {
            let written = |text: String| match text.parse() {
                Ok(toml::Value::Integer(_) | toml::Value::Float(_) | toml::Value::Boolean(_)) => text,
                _ => toml::Value::from(text).to_string(),
            };
            let (row, values) =
                (setting.describe(), self.get(setting).into_iter().map(written).collect::<Vec<_>>().join(", "));
            let line = match row.control {
                _ if !self.is_set(setting) => format!("# {} =", row.name),
                Control::List | Control::Files => format!("{} = [{values}]", row.name),
                _ => format!("{} = {values}", row.name),
            };
            let _ = writeln!(text, "\n# {}\n{line}", row.help_with_default());
        }
        text
    }
}
