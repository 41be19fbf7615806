//! One typed document that holds every setting, and the rules that turn it into a job's look.

#[cfg(feature = "files")]
mod f0e;
#[cfg(feature = "files")]
mod file;
mod looks;
mod resolve;
mod table;
mod values;

use std::ffi::OsStr;

pub use self::looks::Look;
pub use self::resolve::Lock;
pub use self::table::{Control, Descriptor, Feature, Group, Setting, Settings, Unit};
pub use self::values::{Blend, Crf, EncoderOption, PassSource, Rate, Sharp, Threads};
use crate::{Message, message};

/// Two settings for one thing: either one replaces both.
const RIVALS: [[Setting; 2]; 3] = [
    [Setting::Amount, Setting::HalfLife],
    [Setting::Align, Setting::Follow],
    [Setting::Overwrite, Setting::SkipExisting],
];

/// Why some settings cannot be.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct SettingsError {
    /// What is wrong.
    pub message: Message,
    /// What to do about it.
    pub hint: Option<Message>,
}

impl SettingsError {
    fn new(message: impl Into<Message>) -> Self {
        Self { message: message.into(), hint: None }
    }

    fn hint(self, hint: impl Into<Message>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

impl Setting {
    /// Its name in every front end.
    pub fn name(self) -> &'static str {
        self.describe().name
    }

    /// The setting of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|setting| setting.name() == name)
    }

    /// Whether it changes what `feature` does.
    pub fn applies_to(self, feature: Feature) -> bool {
        self.describe().features.contains(&feature)
    }

    fn rival(self) -> Option<Self> {
        RIVALS
            .iter()
            .find(|pair| pair.contains(&self))
            .and_then(|pair| pair.iter().copied().find(|other| *other != self))
    }

    /// `text` with decimal points, if it is a value of this setting only with those in the place of its commas.
    pub fn with_decimal_points(self, text: &str) -> Option<String> {
        let is_digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
        let commas: Vec<_> = text
            .match_indices(',')
            .map(|(at, _)| at)
            .filter(|at| is_digit_at(at.wrapping_sub(1)) && is_digit_at(at + 1))
            .collect();
        // Some commas may be those of a list, so each choice of them is tried, the largest first.
        let mut choices: Vec<_> = (1..1u32 << commas.len().min(8)).collect();
        choices.sort_by_key(|choice| choice.count_zeros());
        choices.into_iter().find_map(|choice| {
            let mut mended = text.to_owned();
            let chosen = commas.iter().take(8).enumerate().filter(|(n, _)| choice >> n & 1 == 1);
            chosen.for_each(|(_, at)| mended.replace_range(*at..=*at, "."));
            Settings::default().read_value(self, mended.as_ref()).ok().map(|()| mended)
        })
    }
}

impl Settings {
    /// Sets a setting from text, as a user types it. A list gets one more item.
    pub fn set(&mut self, setting: Setting, text: impl AsRef<OsStr>) -> Result<(), SettingsError> {
        self.read_value(setting, text.as_ref()).map_err(|why| {
            let text = text.as_ref().to_string_lossy();
            match setting.with_decimal_points(&text) {
                Some(mended) => SettingsError::new(message![setting, format!(" {text}: it has a decimal comma")])
                    .hint(format!("write {mended}")),
                None => SettingsError::new(message![setting, format!(" {text}: {why}")]),
            }
        })?;
        match setting.rival().filter(|rival| self.is_set(setting) && self.is_set(*rival)) {
            Some(rival) => Err(SettingsError::new(message![setting, " does not go with ", rival])),
            None => Ok(()),
        }
    }

    /// Whether a setting has a value. A switch that is off has none.
    pub fn is_set(&self, setting: Setting) -> bool {
        self.get(setting).first().is_some_and(|text| text != "false" || setting.describe().control != Control::Switch)
    }

    /// These settings, with those of `base` where they have none. An encoder's options add up.
    pub fn or(mut self, base: &Self) -> Self {
        if let Some((own, inherited)) = self.encoder_option.as_mut().zip(base.encoder_option.clone()) {
            own.splice(..0, inherited);
        }
        self.keeps_transfer_tag |= self.transfer.is_none() && base.keeps_transfer_tag;
        for &setting in Setting::ALL {
            if base.is_set(setting)
                && self.get(setting).is_empty()
                && !setting.rival().is_some_and(|rival| self.is_set(rival))
            {
                self.copy(setting, base);
                self.inherited.push(setting);
            }
        }
        self
    }

    /// Takes out the settings that do not apply to `feature`, and returns them.
    pub fn keep_those_of(&mut self, feature: Feature) -> Vec<Setting> {
        let others: Vec<_> =
            Setting::ALL.iter().copied().filter(|own| self.is_set(*own) && !own.applies_to(feature)).collect();
        others.iter().for_each(|setting| self.copy(*setting, &Self::default()));
        others
    }
}
