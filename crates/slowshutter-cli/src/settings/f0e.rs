//! The `.cfg` files of f0e/blur: lines of `name: value` under `- heading` lines.

use std::path::Path;

use slowshutter_media::Error;

use super::Entry;

/// Half a bell, rising.
const RISING_BELL: &str = "14,23,36,52,69,84,95,100";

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

pub(super) fn read(path: &Path, text: &str, notes: &mut Vec<String>) -> Result<Vec<Entry>, Error> {
    let lines = (1..).zip(text.lines()).filter_map(|(n, line)| Some((n, line.split_once(':')?)));
    let lines: Vec<_> = lines
        .map(|(n, (key, value))| (format!("{} line {n}", path.display()), key.trim().to_lowercase(), value.trim()))
        .collect();
    let is_off =
        |switch: &str| lines.iter().any(|(_, key, value)| key == switch && value.eq_ignore_ascii_case("false"));
    let (mut entries, mut left_out, mut speed) = (Vec::new(), Vec::new(), None);
    for (place, key, value) in &lines {
        // It writes numbers as the computer's region does.
        let number = || {
            value.replace(',', ".").parse::<f64>().map_err(|_| Error::usage(format!("{place}: {key} is not a number")))
        };
        let flag = match &**key {
            "blur" if is_off("blur") => Some(("shutter", "0".to_owned())),
            "interpolate" if is_off("interpolate") => Some(("motion", "none".to_owned())),
            "blur" | "interpolate" | "timescale" => None,
            "blur amount" | "blur output fps" | "blur weighting" | "blur gamma" if is_off("blur") => None,
            "input timescale" | "output timescale" if is_off("timescale") => None,
            "blur amount" => Some(("shutter", ((number()? * 360_000.0).round() / 1000.0).to_string())),
            "blur output fps" => Some(("fps", number()?.to_string())),
            "blur weighting" => Some(("curve", curve(&value.to_lowercase()))),
            "blur gamma" if number()? == 1.0 => Some(("light", "encoded".to_owned())),
            "blur gamma" => Some(("transfer", number()?.to_string())),
            "input timescale" | "output timescale" => {
                let factor = if key == "input timescale" { number()?.recip() } else { number()? };
                speed = Some((place, speed.map_or(1.0, |(_, speed)| speed) * factor));
                None
            }
            _ => {
                left_out.push(&**key);
                None
            }
        };
        entries.extend(flag.map(|(key, value)| Entry { key: key.into(), values: vec![value], place: place.clone() }));
    }
    entries.extend(speed.map(|(place, speed)| Entry {
        key: "speed".into(),
        values: vec![speed.to_string()],
        place: place.clone(),
    }));
    if entries.is_empty() {
        return Err(Error::usage(format!("{} has no setting of f0e/blur, such as `blur amount: 1`", path.display())));
    } else if !left_out.is_empty() {
        notes.push(format!("not carried over from {}: {}", path.display(), left_out.join(", ")));
    }
    Ok(entries)
}
