use std::fmt;

use crate::Setting;

/// Words for a user, in which each front end spells a setting's name in its own way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Text(String),
    Setting(Setting),
}

/// Joins text, [`Setting`]s and other messages into a [`Message`].
#[macro_export]
macro_rules! message {
    ($($part:expr),+ $(,)?) => { $crate::Message::default()$(.and($part))+ };
}

impl Message {
    /// This, and then `more`.
    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// The settings that it names.
    pub fn settings(&self) -> impl Iterator<Item = Setting> {
        self.0.iter().filter_map(|part| if let Part::Setting(setting) = part { Some(*setting) } else { None })
    }

    /// Its words, with each setting as `spell` gives it: a flag, a label or a keyword.
    pub fn spelt(&self, spell: impl Fn(Setting) -> String) -> String {
        let words = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Setting(setting) => spell(*setting),
        };
        self.0.iter().map(words).collect()
    }
}

/// With settings by their plain names, as a settings file has them.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelt(|setting| format!("`{}`", setting.name())))
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Part::Setting(setting)])
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&String> for Message {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
