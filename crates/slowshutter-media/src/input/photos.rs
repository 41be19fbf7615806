//! The photographs that the user named, as they come off a memory card.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::sequence::{commonest_pictures, entries, names_pictures};
use crate::error::Context;
use crate::paths::extension;
use crate::pattern::Pattern;
use crate::picture::exif::Exif;
use crate::picture::{self, is_picture, is_whole};
use crate::{Error, Observer, Result};

pub(crate) fn is_raw(path: &Path) -> bool {
    "3fr arw cr2 cr3 crw dng iiq nef nrw orf pef raf raw rw2 rwl srw x3f".split(' ').any(|raw| raw == extension(path))
}

pub(crate) fn is_heif(path: &Path) -> bool {
    matches!(&*extension(path), "heic" | "heif" | "hif")
}

fn is_wildcard(path: &Path) -> bool {
    !path.exists() && path.to_str().is_some_and(|path| path.contains(['*', '?']))
}

/// Whether these are photographs, and not one video.
pub(crate) fn are_photos(paths: &[PathBuf]) -> bool {
    let [path] = paths else { return true };
    names_pictures(path) || is_raw(path) || is_heif(path) || is_wildcard(path)
}

fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_dir() {
        entries(path).reading(path)
    } else if is_wildcard(path) {
        let options =
            glob::MatchOptions { case_sensitive: false, require_literal_leading_dot: true, ..Default::default() };
        glob::glob_with(&path.to_string_lossy(), options).reading(path)?.map(|file| file.reading(path)).collect()
    } else if let Some(pattern) = Pattern::of(path).filter(|_| !path.exists()) {
        Ok(pattern.existing().reading(path)?.into_iter().map(|(_, file)| file).collect())
    } else {
        path.metadata().reading(path).map(|_| vec![path.to_owned()])
    }
}

/// As in `a.CR2 and 3 more`.
pub(crate) fn some_of(names: &[impl std::fmt::Display], most: usize) -> String {
    let shown = names.iter().take(most).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if names.len() > most { format!("{shown} and {} more", names.len() - most) } else { shown }
}

/// The photographs among some files, folders and patterns, in the order in which they were taken.
pub(crate) fn list(paths: &[PathBuf], observer: &dyn Observer) -> Result<Vec<PathBuf>> {
    let (mut photos, mut others) = (Vec::new(), Vec::new());
    for path in paths {
        let all = expand(path)?;
        let own: HashSet<_> =
            if path.is_dir() { commonest_pictures(all.clone()) } else { all.clone() }.into_iter().collect();
        all.into_iter().for_each(|file| {
            if own.contains(&file) && is_picture(&file) { photos.push(file) } else { others.push(file) }
        });
    }
    others.sort();
    let unread: Vec<_> =
        others.iter().filter(|file| is_raw(file) || is_heif(file)).map(|file| file.display()).collect();
    let unread = (!unread.is_empty()).then(|| format!("RAW and HEIF files are not read: {}", some_of(&unread, 3)));
    if photos.is_empty() {
        let none = if paths.len() > 1 { "several inputs must be photos" } else { "there are no such photos" };
        let error = Error::reading(paths.first().map_or(Path::new(""), |path| path), unread.as_deref().unwrap_or(none));
        return Err(error.hint("photos are JPEG, PNG, TIFF or EXR; develop RAW files to 16-bit TIFF first"));
    }
    unread.inspect(|unread| observer.say(unread));

    let inspect = |file: &PathBuf| match (picture::inspect(file)?.size, is_whole(file).reading(file)?) {
        (size, true) => Ok((size.0.max(size.1), Exif::of(file).time())),
        (_, false) => Err(Error::reading(file, "it is cut short")),
    };
    let found = photos.par_iter().map(inspect).collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    let longest = found.iter().map(|(side, _)| *side).max().unwrap_or(0);
    let is_thumbnail = |file: &PathBuf, side: usize| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        !paths.contains(file) && (side <= 512 && 3 * side <= longest || side < longest && name.contains("thumb"))
    };
    let (thumbnails, mut photos): (Vec<_>, Vec<_>) =
        photos.into_iter().zip(found).partition(|(file, (side, _))| is_thumbnail(file, *side));
    let passed = others.iter().filter(|file| is_picture(file)).chain(thumbnails.iter().map(|(file, _)| file));
    let passed: Vec<_> = passed.map(|file| file.display()).collect();
    if !passed.is_empty() {
        observer.say(format!("passed over, as thumbnails or not of the photos' kind: {}", some_of(&passed, 3)));
    }
    photos.sort_by(|a, b| natord::compare(&a.0.to_string_lossy(), &b.0.to_string_lossy()));
    if photos.iter().all(|(_, (_, time))| time.is_some()) {
        photos.sort_by(|(_, (_, a)), (_, (_, b))| a.cmp(b));
    }
    Ok(photos.into_iter().map(|(file, _)| file).collect())
}
