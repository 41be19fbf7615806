//! A video file around its encoded picture: the source's sound, subtitles and metadata.

use std::path::{Path, PathBuf};

use ffmpeg::codec::Id;
use ffmpeg::{Packet, Rational, codec};
use slowshutter::FrameRate;

use super::container::Container;
use super::metadata;
use super::sample_boxes::{self, SampleBox};
use super::timeline::Timeline;
use super::tracks::Tracks;
use crate::av::{self, Fault, Muxer};
use crate::clip::{Clip, time_base, whole_rate};
use crate::error::Context;
use crate::input::SourceFile;
use crate::timing::Timing;
use crate::{Error, ErrorKind, Observer, Result};

/// A timecode track counts the frames of a second in one byte.
const FASTEST_TIMECODE: f64 = 255.0;

pub(super) struct Movie<'a> {
    path: &'a Path,
    /// Where it is written meanwhile.
    file: PathBuf,
    pub container: &'static Container,
    pub muxer: Muxer,
    pub timeline: Timeline,
    /// The ticks of the picture's packets.
    pub clock: FrameRate,
    tracks: Tracks,
    /// For these tracks, to be added once the file is whole.
    boxes: Vec<(usize, SampleBox)>,
    /// Whether the source tells of stereo without the box that the muxer may add.
    drops_extended_usage: bool,
    /// The picture's latest packet, and how long before it is shown the first is decoded.
    held: Option<(Packet, i64)>,
}

/// What the picture's stream is made like.
pub(super) enum Coded<'a> {
    By(&'a codec::Context),
    As(&'a ffmpeg::Stream<'a>),
}

/// A clock on which the output's frames fall exactly, and which is fine enough to place them against sound.
fn clock_for(container: &Container, clip: &Clip, timing: &Timing) -> FrameRate {
    let (frames, own) = (i64::from(timing.rate.fraction().0), i64::from(clip.clock.fraction().0));
    let both = (1..=1_000_000 / own).map(|times| times * own).find(|ticks| ticks % frames == 0);
    let ticks = if timing.plan.grid().is_some() { frames } else { both.unwrap_or(own) };
    match container.muxer {
        "gif" => whole_rate(100),
        _ if container.needs_even_times => timing.rate,
        _ => whole_rate((ticks * (10_000 / ticks + 1)) as i32),
    }
}

impl<'a> Movie<'a> {
    /// Opens `file`, which will be named `path`, for a picture in `codec`.
    pub fn create(
        (path, file): (&'a Path, PathBuf),
        container: &'static Container,
        codec: Id,
        (source, clip): (Option<SourceFile>, &Clip),
        timing: &Timing,
    ) -> Result<Self> {
        let muxer = Muxer::create(&file, container.muxer).writing(path)?;
        if muxer.holds(codec) == Some(false) || (codec == Id::GIF) != (container.muxer == "gif") {
            let other = match codec {
                Id::PRORES | Id::DNXHD => "mov",
                Id::GIF => "gif",
                _ => "mkv",
            };
            let error = Error::writing(path, format!("it cannot hold {}", codec.name()));
            return Err(error.kind(ErrorKind::Usage).hint(format!(".{other} can")));
        }
        let (timeline, clock) = (Timeline::new(source, container, clip, timing), clock_for(container, clip, timing));
        Ok(Self {
            path,
            file,
            container,
            muxer,
            tracks: Tracks::new(timeline.clone()),
            timeline,
            clock,
            boxes: Vec::new(),
            drops_extended_usage: false,
            held: None,
        })
    }

    /// Adds the streams, and writes the header. `clip` has the colour that the picture is coded in.
    pub fn start(
        &mut self,
        coded: Coded,
        (source, clip): (Option<SourceFile>, &Clip),
        timing: &Timing,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (path, container) = (self.path, self.container);
        let picture = source.and_then(|source| source.demuxer.stream(source.video));
        let stream = match coded {
            Coded::By(encoder) => self.muxer.add(picture.as_ref(), Some(encoder)),
            Coded::As(part) => self.muxer.add(Some(part), None),
        };
        let mut stream = stream.writing(path)?;
        let pcm = matches!(stream.parameters().id(), Id::PRORES | Id::DNXHD);
        stream.set_time_base(time_base(self.clock));
        stream.set_avg_frame_rate(Rational::from(timing.rate.fraction()));
        stream.set_sample_aspect_ratio(clip.aspect);
        picture.inspect(|picture| stream.metadata_mut().replace_with(metadata::of_stream(picture)));
        self.muxer.describe(0, clip);
        if let Some(source) = source {
            self.tracks.add(source, &mut self.muxer, container, pcm, observer).writing(path)?;
            metadata::carry(source, &mut self.muxer, &self.timeline, timing).writing(path)?;
            self.find_boxes(source, clip, observer);
        }
        if !container.is_quicktime() {
            return self.muxer.write_header().map_err(Fault::from).writing(path);
        }

        let mut timecode = self.muxer.metadata().get("timecode").map(str::to_owned);
        timecode.take_if(|_| timing.rate.as_f64().round() <= FASTEST_TIMECODE);
        if timecode.is_some() {
            self.muxer.metadata_mut().unset("timecode");
            observer.say(format!(
                "above {FASTEST_TIMECODE} fps there is no timecode track, so the timecode is kept as a tag"
            ));
        }
        let has_free_form = metadata::needs_free_form(self.muxer.metadata()) || timecode.is_some();
        let flags = [
            ("+faststart", self.boxes.is_empty()),
            ("+write_colr+prefer_icc", clip.colour.icc.is_some()),
            ("+use_metadata_tags", has_free_form),
        ];
        let flags: String = flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).collect();
        let options = av::options((!flags.is_empty()).then_some(("movflags", &*flags)));
        self.muxer.write_header_with(options).map_err(Fault::from).writing(path)?;
        // The header has taken the time of creation. Free-form tags are written at the end, and would repeat it.
        self.muxer.metadata_mut().unset("creation_time");
        timecode.inspect(|timecode| self.muxer.metadata_mut().set("timecode", timecode));
        Ok(())
    }

    /// Takes the source's boxes that the muxer may leave out, and names what has no place.
    fn find_boxes(&mut self, source: SourceFile, clip: &Clip, observer: &dyn Observer) {
        let read = |name| SampleBox::read(&clip.path, source.video, name);
        let mut lost = Vec::new();
        let mut keep = |track: usize, found: Option<SampleBox>, what: &'static str| match found {
            Some(found) if self.container.is_quicktime() => self.boxes.push((track, found)),
            Some(_) => lost.push(what),
            None => {}
        };
        keep(
            0,
            read(sample_boxes::CLEAN_APERTURE).filter(|own| own.crops(clip.size)),
            "the edge that players crop off",
        );
        keep(0, read(sample_boxes::AMBIENT_VIEWING), "the light that its HDR is meant to be seen in");
        for (from, to) in self.tracks.sound() {
            keep(to, SampleBox::read(&clip.path, from, sample_boxes::SPATIAL_SOUND), "the mark of ambisonic sound");
        }
        self.drops_extended_usage = self.container.is_quicktime()
            && clip.projection.stereo.is_some()
            && read(sample_boxes::EXTENDED_USAGE).is_none();
        let projections = [
            (&clip.projection.sphere, sample_boxes::SPHERE, "the 360° projection"),
            (&clip.projection.stereo, sample_boxes::STEREO, "the stereo layout"),
        ];
        for (_, name, what) in projections.into_iter().filter(|(own, ..)| own.is_some()) {
            match (self.container.muxer, read(name)) {
                ("mp4" | "matroska" | "webm", _) => {}
                ("mov", Some(found)) => self.boxes.push((0, found)),
                _ => lost.push(what),
            }
        }
        if !lost.is_empty() {
            observer.say(format!("not carried over: {}; .mp4 keeps that", lost.join(", and ")));
        }
        if source.is_dolby_vision {
            observer.say("not carried over: Dolby Vision's per-frame metadata; the picture is its base layer, as players without Dolby Vision show it");
        }
    }

    /// Takes a packet of the picture, with times in ticks of [`Self::clock`].
    pub fn write_picture(&mut self, packet: Packet) -> Result<()> {
        let own_lead = packet.pts().zip(packet.dts()).map_or(0, |(shown, decoded)| shown - decoded);
        let lead = self.held.as_ref().map_or(own_lead, |(_, lead)| *lead);
        let Some((earlier, _)) = self.held.replace((packet, lead)) else { return Ok(()) };
        self.muxer.write(0, earlier, time_base(self.clock)).writing(self.path)
    }

    /// Takes a packet of the source's sound or subtitles.
    pub fn carry(&mut self, packet: Packet) -> Result<()> {
        self.tracks.write(packet, &mut self.muxer).writing(self.path)
    }

    /// The picture lasts until `end`, in ticks of [`Self::clock`].
    pub fn finish(mut self, end: i64) -> Result<()> {
        if let Some((mut last, lead)) = self.held.take() {
            // MP4 takes a track's length from the packet that is decoded last, which may not be the one shown last.
            let (shown, decoded) = (last.pts().unwrap_or(end), last.dts().unwrap_or(end));
            last.set_duration(last.duration().max(end - shown.max(decoded + lead)));
            self.muxer.write(0, last, time_base(self.clock)).writing(self.path)?;
        }
        self.tracks.finish(&mut self.muxer).writing(self.path)?;
        self.muxer.finish().writing(self.path)?;
        if self.drops_extended_usage {
            sample_boxes::blank(&self.file, sample_boxes::EXTENDED_USAGE).writing(self.path)?;
        }
        self.boxes.iter().try_for_each(|(track, own)| own.add_to(&self.file, *track)).writing(self.path)
    }
}
