//! The `.cfg` files of f0e/blur: lines of `name: value` under `- heading` lines.

use std::path::Path;

use super::{Setting, Settings, SettingsError};
use crate::Message;

/// Half a bell, rising.
const RISING_BELL: &str = "14,23,36,52,69,84,95,100";

/// Words in the keys that only say how that program goes about its work, or what it shows meanwhile.
const OF_METHOD: [&str; 18] = [
    "interpolat",
    "deduplicate",
    "retime",
    "timing logs",
    "sampling",
    "svp",
    "rife",
    "gimm",
    " string",
    "gpu",
    "preview",
    "filenames",
    "copy dates",
    "debug",
    "chroma",
    "notification",
    "update",
    "prioritise",
];
/// Keys that switch others on, which then speak for themselves.
const SWITCHES: [&str; 4] = ["blur", "timescale", "filters", "advanced"];

pub(super) fn has_heading(text: &str) -> bool {
    text.trim_start().starts_with("[blur v")
}

fn curve(weighting: &str) -> String {
    let reversed = |weights: &str| weights.rsplit(',').collect::<Vec<_>>().join(",");
    match weighting {
        "equal" | "vegas" => "box".into(),
        "gaussian_sym" => "gaussian".into(),
        "cosine" => "4,31,69,96,96,69,31,4".into(),
        "pyramid" | "pyramid_sym" => "triangle".into(),
        "ascending" => "1,2,3,4,5,6,7,8".into(),
        "descending" => "8,7,6,5,4,3,2,1".into(),
        "gaussian" => RISING_BELL.into(),
        "gaussian_reverse" => reversed(RISING_BELL),
        weights => weights.trim_matches(['[', ']']).into(),
    }
}

/// Each line's number, key and value, in lower case.
struct Config(Vec<(usize, String, String)>);

impl Config {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(_, own, _)| own == key).map(|(.., value)| &**value)
    }

    fn is_off(&self, switch: &str) -> bool {
        self.get(switch) == Some("false")
    }

    /// Whether a key that is not carried over changes what that program would make.
    fn changes_result(&self, key: &str, value: &str) -> bool {
        match key {
            _ if value.is_empty() || value == "false" || SWITCHES.contains(&key) => false,
            "brightness" | "saturation" | "contrast" => {
                !self.is_off("filters") && value.replace(',', ".").parse() != Ok(1.0)
            }
            "adjust timescaled audio pitch" => !self.is_off("timescale"),
            "encode preset" => value != "h264",
            "video container" => !self.is_off("advanced") && value != "mp4",
            "custom ffmpeg filters" => !self.is_off("advanced"),
            _ if key.starts_with("blur weighting ") => {
                let is_bell = self.get("blur weighting").is_some_and(|own| own.starts_with("gaussian"));
                is_bell && !self.is_off("advanced") && !self.is_off("blur")
            }
            _ if key.starts_with("bloom ") || key.starts_with("auto mask ") => false,
            _ => !OF_METHOD.iter().any(|word| key.contains(word)),
        }
    }
}

pub(super) fn read(path: &Path, text: &str) -> Result<(Settings, Vec<Message>), SettingsError> {
    let lines = (1..).zip(text.lines()).filter_map(|(n, line)| Some((n, line.split_once(':')?)));
    let config =
        Config(lines.map(|(n, (key, value))| (n, key.trim().to_lowercase(), value.trim().to_lowercase())).collect());
    let (mut settings, mut left_out, mut speed) = (Settings::default(), Vec::new(), 1.0);
    for (line, key, value) in &config.0 {
        // It writes numbers as the computer's region does.
        let decimal = value.replace(',', ".");
        let number =
            || decimal.parse::<f64>().map_err(|_| SettingsError::new(format!("{key} is not a number")).at(path, *line));
        let (setting, text) = match (&**key, &**value) {
            ("blur", "false") => (Setting::Shutter, "0".to_owned()),
            ("interpolate", "false") => (Setting::Motion, "none".to_owned()),
            ("interpolated fps", _) if config.is_off("blur") && !config.is_off("interpolate") => {
                (Setting::Fps, decimal.clone())
            }
            ("blur amount" | "blur output fps" | "blur weighting" | "blur gamma" | "preserve brightness", _)
                if config.is_off("blur") =>
            {
                continue;
            }
            ("input timescale" | "output timescale", _) if config.is_off("timescale") => continue,
            ("blur amount", _) => (Setting::Shutter, ((number()? * 360_000.0).round() / 1000.0).to_string()),
            ("blur output fps", _) => (Setting::Fps, decimal.clone()),
            ("blur weighting", _) => (Setting::Curve, curve(value)),
            ("blur gamma", _) if number()? == 1.0 => (Setting::Light, "encoded".to_owned()),
            ("blur gamma", _) => (Setting::Transfer, decimal.clone()),
            ("preserve brightness", "false") => (Setting::Light, "encoded".to_owned()),
            ("preserve brightness", _) => continue,
            ("deduplicate", _) => (Setting::Repeats, if value == "false" { "keep" } else { "detect" }.to_owned()),
            ("scene detection", _) => (Setting::Cuts, if value == "false" { "ignore" } else { "detect" }.to_owned()),
            // Some of its encoders count quality up to 100, the other way round.
            ("quality", _) if (0.0..=51.0).contains(&number()?) => (Setting::Crf, decimal.clone()),
            ("input timescale" | "output timescale", _) => {
                speed *= if key == "input timescale" { number()?.recip() } else { number()? };
                let is_last = !config.0.iter().any(|(later, key, _)| later > line && key.ends_with("put timescale"));
                if !is_last {
                    continue;
                }
                (Setting::Speed, speed.to_string())
            }
            _ => {
                left_out.extend(config.changes_result(key, value).then_some(&**key));
                continue;
            }
        };
        settings.set(setting, text).map_err(|why| why.at(path, *line))?;
    }
    if settings == Settings::default() {
        return Err(SettingsError::new(format!(
            "{} has no setting of f0e/blur, such as `blur amount: 1`",
            path.display()
        )));
    }
    settings.keeps_transfer_tag = settings.transfer.is_some();
    let note = (!left_out.is_empty())
        .then(|| format!("not carried over from {}: {}", path.display(), left_out.join(", ")).into());
    Ok((settings, note.into_iter().collect()))
}
