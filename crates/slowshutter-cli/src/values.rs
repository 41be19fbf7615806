//! Reads the values that the model has no type for.

use std::num::NonZeroUsize;

use slowshutter_media::slowshutter::{Amount, SettingError, Time};
use slowshutter_media::{PassSource, Rate, Sharp};

pub fn half_life(text: &str) -> Result<Amount, SettingError> {
    Amount::from_half_life(text.parse::<Time>()?.as_secs_f64())
}

pub fn rate(text: &str) -> Result<Rate, SettingError> {
    if text == "source" { Ok(Rate::Source) } else { text.parse().map(Rate::Fixed) }
}

pub fn sharp(text: std::ffi::OsString) -> Result<Sharp, SettingError> {
    match text.to_str() {
        Some(text) if text == "radial" || text.starts_with("radial:") => text.parse().map(Sharp::Radial),
        Some(text) if text == "subject" || text.starts_with("subject:") => {
            text.split_once(':').unwrap_or_default().1.parse().map(Sharp::Subject)
        }
        _ => Ok(Sharp::Mask(text.into())),
    }
}

pub fn pass(text: &str) -> Result<PassSource, &'static str> {
    let file_end = text.to_ascii_lowercase().rfind(".exr").map(|at| at + ".exr".len());
    let (file, names) = text.split_at(file_end.unwrap_or(0));
    let channels: Vec<_> = names.trim_start_matches(':').split_terminator(',').map(str::to_owned).collect();
    if matches!(channels.len(), 3 | 5..) || text.is_empty() {
        return Err("name a pass, or two or four channels");
    }
    Ok(PassSource { file: file_end.map(|_| file.into()), channels })
}

pub fn crf(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|crf| (0.0..=63.0).contains(crf)).ok_or("it must be from 0 to 63")
}

pub fn option(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("write it as KEY=VALUE")
}

pub fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= 1024).ok_or("it must be from 1 to 1024")
}
