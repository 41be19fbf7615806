//! The source's other streams: each is copied, converted, or named as left out.

use std::collections::BTreeMap;

use ffmpeg::codec::Id;
use ffmpeg::format::Flags;
use ffmpeg::format::stream::Disposition;
use ffmpeg::{Packet, Rational, Stream, encoder, media};

use super::container::Container;
use super::metadata;
use super::sound::{BITS_PER_CHANNEL, SoundConverter};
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
        observer.say(format!("not carried over: {}", streams.join("; ")));
    }
}

pub(super) fn name_all_as_left_out(source: SourceFile, observer: &dyn Observer) {
    note_left_out(&others(source).map(|stream| describe(&stream)).collect::<Vec<_>>(), observer);
}

impl Tracks {
    pub fn new(timeline: Timeline) -> Self {
        Self { tracks: BTreeMap::new(), timeline }
    }

    /// Each sound stream of the source, with its stream in the output.
    pub fn sound(&self) -> impl Iterator<Item = (usize, usize)> {
        let sound = self.tracks.iter().filter(|(_, track)| !matches!(track.route, Route::Subtitles(_)));
        sound.map(|(from, track)| (*from, track.index))
    }

    /// Adds a stream to `muxer` for each that can be carried. Editing codecs go with `pcm` sound.
    pub fn add(
        &mut self,
        source: SourceFile,
        muxer: &mut Muxer,
        container: &Container,
        pcm: bool,
        observer: &dyn Observer,
    ) -> av::Result<()> {
        let mut left_out = Vec::new();
        for stream in others(source) {
            let route = match stream.parameters().medium() {
                media::Type::Audio => {
                    let keeps_lossless = !container.expects_lossy_sound || container.is_that_of(source.demuxer);
                    sound_route(&stream, muxer, container, [pcm, keeps_lossless], &self.timeline, observer).map(Some)
                }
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
            self.tracks
                .extend(route.map(|route| (stream.index(), Track { route, time_base: stream.time_base(), index })));
        }
        note_left_out(&left_out, observer);
        Ok(())
    }

    pub fn write(&mut self, mut packet: Packet, muxer: &mut Muxer) -> av::Result<()> {
        let Some(Track { route, time_base, index }) = self.tracks.get_mut(&packet.stream()) else { return Ok(()) };
        let (timeline, tick) = (&self.timeline, f64::from(*time_base));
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
                let converted = converter.as_mut().map(|converter| converter.convert(&packet));
                let Some(mut packet) = converted.transpose()?.unwrap_or(Some(packet)) else { return Ok(()) };
                let start = packet.pts().unwrap_or(0);
                let Some((start, end)) = timeline.place_span(start, start + packet.duration(), tick) else {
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
    [pcm, keeps_lossless]: [bool; 2],
    timeline: &Timeline,
    observer: &dyn Observer,
) -> av::Result<Route> {
    let id = stream.parameters().id();
    let encoder = container.sound_encoder.ok_or(Fault::new(", which .mp4 holds"))?;
    if stream.parameters().sample_rate() == 0 {
        return Err(Fault::new(", which is empty"));
    }
    let (depth, is_pcm) = (av::lossless_depth(stream), id.name().starts_with("pcm_"));
    let is_listed = container.sound.is_none_or(|ids| ids.contains(&id));
    let is_native = depth.is_some() && container.expects_lossy_sound && keeps_lossless;
    let fits = match container.muxer {
        "matroska" => muxer.holds(id) == Some(true),
        _ => is_listed || is_native && (muxer.holds(id) == Some(true) || id == Id::S302M),
    };
    if fits && !timeline.is_retimed() && !timeline.is_gapless && (!pcm || is_pcm) {
        return Ok(Route::CopySound);
    }
    let global_header = muxer.format().flags().contains(Flags::GLOBAL_HEADER);
    let open = |name, depth| {
        let converter = SoundConverter::new(stream, name, depth, timeline.clone(), global_header);
        converter.map(|own| Route::ConvertSound(Box::new(own))).map_err(|why| Fault::new(format!(": {why}")))
    };
    // What was lossless stays so. Sound that was not gets 24 bits where it must be PCM.
    let wanted = depth.filter(|_| keeps_lossless || is_listed).or(pcm.then_some(24));
    let is_float = depth.is_some() && id.name().starts_with("pcm_f");
    let lossless = wanted.and_then(|bits| open(container.lossless_encoder(bits, is_float, pcm)?, Some(bits)).ok());
    if let Some(route) = lossless {
        return Ok(route);
    } else if depth.is_some() {
        observer.say(format!(
            "lossless sound becomes {} at {} kb/s a channel, as players expect in .{}; .mov and .mkv keep it as it is",
            if encoder == "aac" { "AAC" } else { "Opus" },
            BITS_PER_CHANNEL / 1000,
            container.extensions[0]
        ));
    }
    open(encoder, None)
}

fn subtitle_route(stream: &Stream, container: &Container) -> av::Result<Route> {
    if container.subtitles.contains(&stream.parameters().id()) {
        return Ok(Route::Subtitles(None));
    }
    let codec = container.subtitles.first().filter(|id| **id != Id::DVB_SUBTITLE).and_then(|id| encoder::find(*id));
    let converter = codec.and_then(|codec| SubtitleConverter::new(stream, codec).ok());
    converter.map(|converter| Route::Subtitles(Some(converter))).ok_or(Fault::new(", which .mkv may hold"))
}
