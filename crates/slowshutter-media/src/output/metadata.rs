//! Tags, chapters and timecode.

use ffmpeg::{Dictionary, DictionaryRef, Stream};

use super::timeline::Timeline;
use crate::av::{self, Muxer};
use crate::input::SourceFile;
use crate::timing::Timing;

/// Tags that describe the old file's encoding, which would be untrue of the new one.
const STALE: [&str; 12] = [
    "major_brand",
    "minor_version",
    "compatible_brands",
    "encoder",
    "vendor_id",
    "alpha_mode",
    "rotate",
    "timecode",
    "duration",
    "bps",
    "number_of_",
    "_statistics_",
];

/// Tags that MP4 has a place of its own for.
const QUICKTIME: [&str; 12] = [
    "title",
    "artist",
    "album",
    "album_artist",
    "composer",
    "comment",
    "description",
    "date",
    "genre",
    "copyright",
    "location",
    "creation_time",
];

fn current(tags: DictionaryRef) -> Dictionary {
    let mut current = tags.to_owned();
    for (key, _) in tags.iter().filter(|(key, _)| STALE.iter().any(|stale| key.to_lowercase().starts_with(stale))) {
        current.unset(key);
    }
    // A file that has the time in two places gives both.
    if let Some((first, _)) = tags.get("creation_time").and_then(|time| time.split_once(';')) {
        current.set("creation_time", first);
    }
    current
}

pub(super) fn of_stream(stream: &Stream) -> Dictionary {
    current(stream.metadata())
}

/// Copies the file's own tags and chapters, and the timecode of its first output frame.
pub(super) fn carry(source: SourceFile, muxer: &mut Muxer, timeline: &Timeline, timing: &Timing) -> av::Result<()> {
    let mut tags = current(source.demuxer.metadata());
    let skipped = timing.map().source(timing.skipped.unwrap_or_default());
    if let Some(timecode) =
        source.demuxer.timecode().and_then(|start| av::shifted_timecode(&start, skipped, source.rate, timing.rate))
    {
        tags.set("timecode", timecode);
    }
    muxer.metadata_mut().replace_with(tags);
    for chapter in source.demuxer.chapters() {
        if let Some((start, end)) = timeline.place_span(chapter.start(), chapter.end(), chapter.time_base().into()) {
            let mut added = muxer.add_chapter(chapter.id(), chapter.time_base(), start, end.max(start), "")?;
            added.metadata_mut().replace_with(chapter.metadata().to_owned());
        }
    }
    Ok(())
}

/// Whether MP4 needs its free-form tags to hold them all.
pub(super) fn needs_free_form(tags: DictionaryRef) -> bool {
    tags.iter()
        .any(|(key, _)| key != "timecode" && !QUICKTIME.iter().any(|known| key.to_lowercase().starts_with(known)))
}
