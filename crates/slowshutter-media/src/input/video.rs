//! A video file or Y4M pipe, decoded by FFmpeg.

use std::path::Path;
use std::sync::Arc;

use ffmpeg::color::{Space, TransferCharacteristic};
use ffmpeg::ffi::AVPacketSideDataType as SideData;
use ffmpeg::{Rational, Stream, codec, frame, media};
use slowshutter::{FrameRate, Layout, Span, Time};

use super::clock::Clock;
use super::conform::Conform;
use super::orientation::Orientation;
use super::reader::Reader;
use super::{Damage, Event, Picture, Source, SourceFile};
use crate::av::{self, Decoded, FrameExt, Hdr};
use crate::clip::{Clip, clock, whole_rate};
use crate::colour::{self, Colour};
use crate::error::Context;
use crate::paths::is_pipe;
use crate::picture::is_picture;
use crate::{Job, Result};

pub(super) struct Video {
    clip: Clip,
    reader: Reader,
    clock: Clock,
    conform: Conform,
    declared_rate: FrameRate,
    /// The latest frame, which ends when the next one starts.
    showing: Option<(Decoded, Time)>,
    /// The container's time, in seconds, after which no packet is wanted.
    stop: Option<f64>,
    damage: Option<Damage>,
}

/// The declared and the mean rate. Some recorders declare their clock, a thousand or a million, as one of them.
fn rates(declared: Rational, mean: Rational) -> (FrameRate, FrameRate) {
    let [declared, mean] = [declared, mean].map(|rate| FrameRate::new(rate.0, rate.1).ok());
    let plausible = |rate: &FrameRate| rate.as_f64() < 1000.0;
    let rate = declared.filter(plausible).or(mean).or(declared).unwrap_or(whole_rate(25));
    (rate, mean.map_or(rate, |mean| mean.min(rate)))
}

impl Video {
    pub fn open(path: &Path, job: &Job) -> Result<Self> {
        let reader = Reader::open(path, job.thread_count())?;
        let (first, stream) = (&reader.frames[0], reader.stream());

        let in_frame = |kind| first.side_data(kind).map(|side| side.data().to_vec());
        let matrix = av::stream_side_data(&stream, SideData::DISPLAYMATRIX)
            .or_else(|| in_frame(frame::side_data::Type::DisplayMatrix));
        let orientation = Orientation::from_matrix(&matrix.unwrap_or_default());
        let mut conform = Conform::new(first, orientation, job.thread_count()).reading(path)?;
        let mut colour = Colour {
            primaries: first.color_primaries(),
            transfer: first.color_transfer_characteristic(),
            matrix: first.color_space(),
            chroma_site: first.chroma_location(),
            icc: av::stream_side_data(&stream, SideData::ICC_PROFILE)
                .or_else(|| in_frame(frame::side_data::Type::IccProfile)),
            hdr: Hdr::of(&stream, first),
        }
        .without_reserved();
        let is_of_pictures = matches!(stream.parameters().id(), codec::Id::GIF | codec::Id::APNG) || is_picture(path);
        if is_of_pictures && colour.transfer == TransferCharacteristic::Unspecified {
            colour.transfer = TransferCharacteristic::IEC61966_2_1;
        }
        if let Layout::Yuv(yuv) = conform.format.layout {
            // A missing tag stays missing, unless players would guess otherwise once the picture is upright.
            if matches!(colour.matrix, Space::Reserved | Space::RGB) {
                colour.matrix = Space::Unspecified;
            }
            if colour::matrix(colour.matrix, conform.size()) != yuv.matrix {
                colour.matrix = colour::matrix_names(yuv.matrix).0;
            }
        }
        conform.format.transfer = job.transfer.unwrap_or_else(|| colour.curve(conform.format.depth));

        let (declared_rate, mean_rate) = rates(reader.demuxer.frame_rate(reader.stream), stream.avg_frame_rate());
        let (rate, ticks) = (job.input_fps.unwrap_or(declared_rate), clock(stream.time_base()));
        let duration = match (stream.duration(), reader.demuxer.duration()) {
            (count @ 1.., _) => Some(Time::from_ticks(count, ticks)),
            (_, microseconds) => (microseconds > 0).then(|| Time::from_millis(microseconds / 1000)),
        };
        let aspect = reader.demuxer.aspect(reader.stream, first);
        let clip = Clip {
            path: path.to_owned(),
            files: if is_pipe(path) { Vec::new() } else { vec![path.to_owned()] },
            size: conform.size(),
            format: conform.format,
            colour,
            aspect: if orientation.transposed && aspect.0 > 0 { aspect.invert() } else { aspect },
            rate,
            mean_rate: job.input_fps.unwrap_or(mean_rate),
            clock: job.input_fps.unwrap_or(ticks),
            duration: duration
                .map(|time| job.input_fps.map_or(time, |fps| Time::from_ticks(time.ticks(mean_rate), fps))),
            numbers: None,
            exif: Default::default(),
        };
        let clock = Clock::new(ticks, rate, job.input_fps.is_some(), first.timestamp().unwrap_or(0));
        Ok(Self { clip, reader, clock, conform, declared_rate, showing: None, stop: None, damage: None })
    }

    /// Notes the reader's trouble as damage at the latest frame.
    fn note_damage(&mut self) {
        if let Some(why) = self.reader.trouble.take() {
            self.damage.get_or_insert(Damage { time: self.clock.end(), why });
        }
    }

    /// Whether every sound track has been read up to `stop`. One that ended early is not waited for long.
    fn is_past(&self, stop: f64) -> bool {
        let reached = |stream: Stream| self.reader.reached.get(stream.index()).is_none_or(|reached| *reached >= stop);
        let mut sound =
            self.reader.demuxer.streams().filter(|stream| stream.parameters().medium() == media::Type::Audio);
        sound.all(reached) || self.reader.reached[self.reader.stream] > stop + 10.0
    }
}

impl Source for Video {
    fn clip(&self) -> &Clip {
        &self.clip
    }

    fn file(&self) -> Option<SourceFile<'_>> {
        let origin = Time::from_ticks(self.clock.origin, clock(self.reader.stream().time_base()));
        Some(SourceFile { demuxer: &self.reader.demuxer, video: self.reader.stream, origin, rate: self.declared_rate })
    }

    fn skip_to(&mut self, time: Time) -> Result<()> {
        // Where timestamps may jump, or frames are counted, the only way to a time is from the start.
        let has_stamps = self.reader.frames.front().is_some_and(|first| first.timestamp().is_some());
        if self.reader.demuxer.has_loose_clock() || self.clip.rate != self.declared_rate || !has_stamps {
            return Ok(());
        }
        // A seek may land late, on a key frame that is shown after frames that follow it. Then go further back.
        let mut margin = Time::from_millis(200);
        while time > Time::from_millis(200) {
            let target = (time - margin).max(Time::ZERO);
            if !self.reader.seek(self.clock.origin + target.ticks(clock(self.reader.stream().time_base()))) {
                break;
            }
            let landed = self.reader.first_frame().and_then(|frame| frame.timestamp());
            if target == Time::ZERO || landed.is_some_and(|stamp| self.clock.time(stamp) <= time) {
                break;
            }
            margin = margin + margin + Time::from_millis(1000);
        }
        self.clock.restart();
        Ok(())
    }

    fn next(&mut self) -> Result<Option<Event>> {
        let picture =
            |frame, start, end| Some(Event::Picture(Picture { pixels: Arc::new(frame), span: Span { start, end } }));
        loop {
            if let Some(packet) = self.reader.packets.pop_front() {
                return Ok(Some(Event::Packet(packet)));
            } else if let Some(stop) = self.stop {
                if self.reader.has_ended || self.is_past(stop) {
                    return Ok(None);
                }
                self.reader.read(false);
            } else if let Some((next, end)) = self.conform.ready.pop_front() {
                if let Some((frame, start)) = self.showing.replace((next, end)) {
                    return Ok(picture(frame, start, end));
                }
            } else if let Some(frame) = self.reader.frames.pop_front() {
                let time = self.clock.next(frame.timestamp(), frame.ticks());
                self.conform.push(frame, time).reading(&self.clip.path)?;
            } else if !self.reader.has_ended {
                self.note_damage();
                self.reader.read(true);
            } else {
                self.note_damage();
                self.conform.flush().reading(&self.clip.path)?;
                if self.conform.ready.is_empty() {
                    return Ok(self.showing.take().and_then(|(frame, start)| picture(frame, start, self.clock.end())));
                }
            }
        }
    }

    fn stop_at(&mut self, time: Time) {
        let stretch = self.clip.rate.as_f64() / self.declared_rate.as_f64();
        self.stop = self.file().map(|file| file.origin.as_secs_f64() + time.as_secs_f64() * stretch);
    }

    fn damage(&mut self) -> Option<Damage> {
        self.damage.take()
    }
}
