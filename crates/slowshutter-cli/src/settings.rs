//! From flags, a settings file and a look to one document of settings.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use slowshutter_media::{Error, Feature, Message, Observer, Panel, Setting, Settings};
use slowshutter_model::{Amount, Control, Look, Shutter, message};

use crate::args::{COMPARED, is_previewed};

fn values(matches: &ArgMatches, setting: Setting) -> Vec<OsString> {
    if setting.describe().control == Control::Switch {
        return Vec::from_iter(is_on(matches, setting.name()).then(|| "true".into()));
    }
    matches.try_get_many(setting.name()).ok().flatten().into_iter().flatten().cloned().collect()
}

/// Whether the command has this switch, and it was given.
pub fn is_on(matches: &ArgMatches, switch: &str) -> bool {
    matches!(matches.try_get_one(switch), Ok(Some(true)))
}

/// Sets what was typed. A bare shutter between 0 and 1 is refused, since f0e/blur's users mean a share of a frame by it.
fn set(settings: &mut Settings, setting: Setting, text: OsString) -> Result<(), Error> {
    settings.set(setting, &text)?;
    let text = text.to_string_lossy();
    let mut numbers = text.split(',').filter_map(|key| key.split('@').next()?.trim().parse::<f64>().ok());
    match numbers.find(|number| setting == Setting::Shutter && *number > 0.0 && *number < 1.0) {
        Some(share) => {
            Err(Error::usage(message![setting, format!(" {share} is in degrees, which is all but no blur")]).hint(
                format!(
                    "write {} for that share of a frame, or {share}deg if you mean it",
                    (share * 360_000.0).round() / 1000.0
                ),
            ))
        }
        None => Ok(()),
    }
}

fn typed(matches: &ArgMatches, is_taken: impl Fn(Setting) -> bool) -> Result<Settings, Error> {
    let mut settings = Settings::default();
    for setting in Setting::ALL.iter().copied().filter(|setting| is_taken(*setting)) {
        values(matches, setting).into_iter().try_for_each(|text| set(&mut settings, setting, text))?;
    }
    Ok(settings)
}

fn read_file(path: &Path) -> Result<(Settings, Vec<Message>), Error> {
    let bytes = std::fs::read(path).map_err(|why| {
        let (error, as_text) = (Error::reading(path, why.to_string()), path.with_added_extension("txt"));
        if as_text.is_file() {
            error.hint(format!("there is {}, whose .txt Windows may hide", as_text.display()))
        } else {
            error
        }
    })?;
    Ok(Settings::from_file(path, &bytes)?)
}

/// What the settings file and the look stand for, and notes on that. With a `feature`, only what applies to it.
fn inherited(matches: &ArgMatches, feature: Option<Feature>) -> Result<(Settings, Vec<Message>), Error> {
    let (mut settings, mut notes) = Default::default();
    if let Ok(Some(path)) = matches.try_get_one::<PathBuf>("settings") {
        (settings, notes) = read_file(path)?;
        for (feature, other) in feature
            .iter()
            .flat_map(|feature| settings.keep_those_of(*feature).into_iter().map(move |other| (feature, other)))
        {
            notes.push(format!("{}: {} does not apply to {}", path.display(), other.name(), feature.name()).into());
        }
    }
    if let Some(look) = matches.try_get_one::<String>("look").ok().flatten().and_then(|name| Look::named(name)) {
        if feature.is_some_and(|feature| !look.features.contains(&feature)) {
            return Err(Error::usage(format!("--look {} is for `slowshutter {}`", look.name, look.features[0].name())));
        }
        settings = settings.or(&look.settings());
    }
    feature.map(|feature| settings.keep_those_of(feature));
    Ok((settings, notes))
}

/// A command's settings, with notes on them. Flags win over the file, and the file over the look.
pub fn of_command(matches: &ArgMatches, feature: Option<Feature>) -> Result<(Settings, Vec<Message>), Error> {
    let (typed, (inherited, notes)) = (typed(matches, |_| true)?, inherited(matches, feature)?);
    let settings = typed.or(&inherited);
    feature.map_or(Ok(()), |feature| settings.check(feature))?;
    Ok((settings, notes))
}

/// A preview's own settings, and a panel for each value that it compares.
pub fn of_preview(matches: &ArgMatches, observer: &dyn Observer) -> Result<(Settings, Vec<Panel>), Error> {
    let (mut inherited, notes) = inherited(matches, None)?;
    notes.iter().for_each(|note| observer.note(note));
    let trail_is_typed =
        COMPARED.iter().any(|(setting, feature)| *feature == Feature::Trail && !values(matches, *setting).is_empty());
    for &setting in Setting::ALL {
        if !is_previewed(setting) || trail_is_typed && COMPARED.contains(&(setting, Feature::Trail)) {
            inherited.copy(setting, &Settings::default());
        }
    }
    let shared = typed(matches, |setting| COMPARED.iter().all(|(compared, _)| *compared != setting))?.or(&inherited);
    let panel = |(setting, feature): (Setting, Feature), own: Settings| Panel {
        label: format!("{} {}", setting.name(), own.get(setting).concat()),
        feature,
        settings: own.or(&shared),
    };
    let mut panels = Vec::new();
    for compared @ (setting, _) in COMPARED {
        let lists = values(matches, setting);
        for list in lists.iter().map(|list| list.to_string_lossy()) {
            for item in if list.contains('@') { vec![&*list] } else { list.split(',').collect() } {
                let mut own = Settings::default();
                // Where the whole list is one value with a decimal comma, that is the likelier mistake.
                let with_comma =
                    || setting.with_decimal_points(&list).and_then(|_| Settings::default().set(setting, &*list).err());
                set(&mut own, setting, item.into()).map_err(|error| with_comma().map_or(error, Error::from))?;
                panels.push(panel(compared, own));
            }
        }
        panels.extend((lists.is_empty() && shared.is_set(setting)).then(|| panel(compared, shared.clone())));
    }
    if panels.is_empty() {
        panels.push(match shared.blend.is_some() || shared.alpha.is_some() {
            true => panel(COMPARED[1], Settings { amount: Some(Amount::default().into()), ..Default::default() }),
            false => panel(COMPARED[0], Settings { shutter: Some(Shutter::default().into()), ..Default::default() }),
        });
    }
    Ok((shared, panels))
}
