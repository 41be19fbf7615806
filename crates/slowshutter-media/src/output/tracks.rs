//! The source's other streams: each is copied, converted, or named as left out.

use std::collections::BTreeMap;

use ffmpeg::codec::Id;
use ffmpeg::format::Flags;
use ffmpeg::format::stream::Disposition;
use ffmpeg::{Packet, Rational, Stream, encoder, media};

use super::container::Container;
use super::metadata;
use super::sound::SoundConverter;
use super::timeline::Timeline;
use crate::Observer;
use crate::av::{self, Fault, Muxer, SubtitleConverter};
use crate::input::SourceFile;

enum Route {
    CopySound,
    ConvertSound(Box<SoundConverter>),
    Subtitles(Option<SubtitleConverter>),
}

struct Track {
    route: Route,
    time_base: Rational,
    /// Its stream in the output.
    index: usize,
}

pub(super) struct Tracks {
    /// By the source's stream.
    tracks: BTreeMap<usize, Track>,
    timeline: Timeline,
}

/// The streams beside the picture. Timecode and chapters have tracks of their own in QuickTime, but travel as metadata.
fn others<'a>(source: SourceFile<'a>) -> impl Iterator<Item = Stream<'a>> {
    let is_metadata = move |stream: &Stream| {
        let is_chapters = stream.parameters().id() == Id::BIN_DATA && source.demuxer.nb_chapters() > 0;
        stream.parameters().medium() == media::Type::Data
            && (is_chapters || stream.metadata().get("timecode").is_some())
    };
    source.demuxer.streams().filter(move |stream| stream.index() != source.video && !is_metadata(stream))
}

fn describe(stream: &Stream) -> String {
    let kind = match stream.parameters().medium() {
        _ if stream.disposition().contains(Disposition::ATTACHED_PIC) => "cover picture",
        media::Type::Video => "video",
        media::Type::Audio => "sound",
        media::Type::Subtitle => "subtitles",
        media::Type::Attachment => "attachment",
        _ => "data",
    };
    format!("stream {} ({kind})", stream.index())
}

fn note_left_out(streams: &[String], observer: &dyn Observer) {
    if !streams.is_empty() {
        observer.note(&format!("not carried over: {}", streams.join("; ")));
    }
}

pub(super) fn name_all_as_left_out(source: SourceFile, observer: &dyn Observer) {
    note_left_out(&others(source).map(|stream| describe(&stream)).collect::<Vec<_>>(), observer);
}

impl Tracks {
    /// Adds a stream to `muxer` for each that can be carried. Editing codecs go with `pcm` sound.
    pub fn new(
        source: Option<SourceFile>,
        muxer: &mut Muxer,
        container: &Container,
        pcm: bool,
        timeline: Timeline,
        observer: &dyn Observer,
    ) -> av::Result<Self> {
        let (mut tracks, mut left_out) = (BTreeMap::new(), Vec::new());
        for stream in source.into_iter().flat_map(others) {
            let route = match stream.parameters().medium() {
                media::Type::Audio => sound_route(&stream, muxer, container, pcm, timeline).map(Some),
                media::Type::Subtitle => subtitle_route(&stream, container).map(Some),
                media::Type::Attachment if container.muxer == "matroska" => Ok(None),
                media::Type::Attachment => Err(Fault::new(", which .mkv holds")),
                _ => Err(Fault::new("")),
            };
            let route = match route {
                Ok(route) => route,
                Err(why) => {
                    left_out.push(format!("{}{why}", describe(&stream)));
                    continue;
                }
            };
            let encoder = match &route {
                Some(Route::ConvertSound(converter)) => Some(converter.encoder.as_ref()),
                Some(Route::Subtitles(Some(converter))) => Some(converter.encoder.as_ref()),
                _ => None,
            };
            let mut added = muxer.add(Some(&stream), encoder)?;
            added.set_time_base(if let Some(Route::ConvertSound(converter)) = &route {
                converter.time_base()
            } else {
                stream.time_base()
            });
            added.metadata_mut().replace_with(metadata::of_stream(&stream));
            let index = added.index();
            tracks.extend(route.map(|route| (stream.index(), Track { route, time_base: stream.time_base(), index })));
        }
        note_left_out(&left_out, observer);
        Ok(Self { tracks, timeline })
    }

    pub fn write(&mut self, mut packet: Packet, muxer: &mut Muxer) -> av::Result<()> {
        let Some(Track { route, time_base, index }) = self.tracks.get_mut(&packet.stream()) else { return Ok(()) };
        let (timeline, tick) = (self.timeline, f64::from(*time_base));
        match route {
            Route::CopySound => {
                // The packet before the first is kept too, since a decoder needs it to start cleanly.
                let start = packet.pts().map(|pts| pts as f64 * tick);
                if start.is_some_and(|start| {
                    start + 2.0 * packet.duration() as f64 * tick <= timeline.from || start >= timeline.to
                }) {
                    return Ok(());
                }
                let shift = |stamp: i64| stamp + (timeline.place(0.0) / tick).round() as i64;
                packet.set_pts(packet.pts().map(shift));
                packet.set_dts(packet.dts().map(shift));
                muxer.write(*index, packet, *time_base)
            }
            Route::ConvertSound(converter) => convert(converter, Some(&packet), *index, muxer),
            Route::Subtitles(converter) => {
                let start = packet.pts().unwrap_or(0);
                let converted = converter.as_mut().map(|converter| converter.convert(&packet));
                let placed = timeline.place_span(start, start + packet.duration(), tick);
                let Some((mut packet, (start, end))) = converted.transpose()?.unwrap_or(Some(packet)).zip(placed)
                else {
                    return Ok(());
                };
                packet.set_pts(Some(start));
                packet.set_dts(Some(start));
                packet.set_duration(end - start);
                muxer.write(*index, packet, *time_base)
            }
        }
    }

    pub fn finish(&mut self, muxer: &mut Muxer) -> av::Result<()> {
        self.tracks.values_mut().try_for_each(|track| match &mut track.route {
            Route::ConvertSound(converter) => convert(converter, None, track.index, muxer),
            _ => Ok(()),
        })
    }
}

fn convert(converter: &mut SoundConverter, packet: Option<&Packet>, index: usize, muxer: &mut Muxer) -> av::Result<()> {
    let mut encoded = Vec::new();
    converter.convert(packet, &mut encoded)?;
    encoded.into_iter().try_for_each(|packet| muxer.write(index, packet, converter.time_base()))
}

/// An error is the rest of a sentence that names the stream.
fn sound_route(
    stream: &Stream,
    muxer: &Muxer,
    container: &Container,
    pcm: bool,
    timeline: Timeline,
) -> av::Result<Route> {
    let id = stream.parameters().id();
    let encoder = container.sound_encoder.ok_or(Fault::new(", which .mp4 holds"))?;
    if stream.parameters().sample_rate() == 0 {
        return Err(Fault::new(", which is empty"));
    }
    let fits = container.sound.map_or(muxer.holds(id) == Some(true), |ids| ids.contains(&id));
    if fits && timeline.speed == 1.0 && (!pcm || id.name().starts_with("pcm_")) {
        return Ok(Route::CopySound);
    }
    let global_header = muxer.format().flags().contains(Flags::GLOBAL_HEADER);
    let converter = SoundConverter::new(stream, if pcm { "pcm_s24le" } else { encoder }, timeline, global_header);
    Ok(Route::ConvertSound(Box::new(converter.map_err(|why| Fault::new(format!(": {why}")))?)))
}

fn subtitle_route(stream: &Stream, container: &Container) -> av::Result<Route> {
    if container.subtitles.contains(&stream.parameters().id()) {
        return Ok(Route::Subtitles(None));
    }
    let codec = container.subtitles.first().filter(|id| **id != Id::DVB_SUBTITLE).and_then(|id| encoder::find(*id));
    let converter = codec.and_then(|codec| SubtitleConverter::new(stream, codec).ok());
    converter.map(|converter| Route::Subtitles(Some(converter))).ok_or(Fault::new(", which .mkv may hold"))
}
