//! What can be told of files before a job is made for each.

use std::path::{Path, PathBuf};

use crate::av::{self, Demuxer};
use crate::error::Context;
use crate::input::is_picture_stream;
use crate::input::photos::{is_heif, is_raw, some_of};
use crate::paths::extension;
use crate::{Observer, Result, drop_results, is_animation, is_picture};

/// A file with one of these extensions is taken for a video unopened, so that a broken one is reported.
const VIDEO: &str = "mp4 m4v mov mkv webm avi ts mts m2ts mxf flv wmv mpg mpeg vob 3gp gif y4m";
/// FFmpeg's names for lists of other files, and for single pictures.
const NOT_VIDEO: [&str; 7] = ["concat", "hls", "dash", "imf", "image2", "ico", "tty"];

fn is_video(file: &Path) -> bool {
    let holds_video = |demuxer: Demuxer| {
        let format = demuxer.format().name().to_owned();
        !NOT_VIDEO.contains(&&*format)
            && !format.ends_with("_pipe")
            && demuxer.streams().any(|stream| is_picture_stream(&stream))
    };
    let is_photo = is_picture(file) || is_raw(file) || is_heif(file) || extension(file) == "avif";
    file.is_file()
        && (VIDEO.split(' ').any(|kind| kind == extension(file))
            || !is_photo && Demuxer::open(file).is_ok_and(holds_video))
}

fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut entries = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    entries.sort_by(|a, b| natord::compare(&a.to_string_lossy(), &b.to_string_lossy()));
    Ok(entries)
}

fn starts_with(file: &Path, prefix: &str) -> bool {
    file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

/// The videos in a folder, in natural order, whatever their extensions. Those that it passes over get a note: hidden
/// files, what was made from the others, and folders within it.
pub fn videos_in(folder: &Path, observer: &dyn Observer) -> Result<Vec<PathBuf>> {
    let all = entries(folder).reading(folder)?;
    // macOS keeps a file's attributes in one whose name starts with `._`.
    let (mut found, others): (Vec<_>, Vec<_>) =
        all.into_iter().filter(|file| !starts_with(file, "._")).partition(|file| is_video(file));
    if !found.is_empty() {
        found.extend(others.iter().filter(|file| is_animation(file)).cloned());
    }
    let (hidden, shown): (Vec<_>, Vec<_>) = found.into_iter().partition(|file| starts_with(file, "."));
    let mut videos = shown.clone();
    drop_results(&mut videos);
    let results = shown.into_iter().filter(|file| !videos.contains(file)).collect();
    let has_videos = |inner: &PathBuf| {
        !starts_with(inner, ".") && entries(inner).is_ok_and(|files| files.iter().any(|file| is_video(file)))
    };
    let folders = others.into_iter().filter(has_videos).collect();
    let passed: [(&str, Vec<PathBuf>); 3] =
        [("hidden", hidden), ("results of the others", results), ("folders of their own", folders)];
    for (why, files) in passed.iter().filter(|(_, files)| !files.is_empty()) {
        observer.say(format!(
            "passed over, as {why}: {}",
            some_of(&files.iter().map(|file| file.display()).collect::<Vec<_>>(), 5)
        ));
    }
    Ok(videos)
}

/// Whether a file has sound that was stored without loss.
pub fn has_lossless_sound(file: &Path) -> bool {
    let is_lossless = |stream: ffmpeg::Stream| {
        stream.parameters().medium() == ffmpeg::media::Type::Audio && av::lossless_depth(&stream).is_some()
    };
    file.is_file() && Demuxer::open(file).is_ok_and(|demuxer| demuxer.streams().any(is_lossless))
}
