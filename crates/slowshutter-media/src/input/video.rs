//! A video file or Y4M pipe, decoded by FFmpeg.

use std::path::Path;
use std::sync::Arc;

use ffmpeg::color::{Space, TransferCharacteristic};
use ffmpeg::ffi::AVPacketSideDataType as SideData;
use ffmpeg::{Stream, codec, frame, media};
use slowshutter::{FrameRate, Layout, Span, Time, Transfer};

use super::clock::Clock;
use super::conform::Conform;
use super::interlace::{self, Scan};
use super::orientation::Orientation;
use super::rate::Rates;
use super::stream::StreamReader;
use super::{Carried, Damage, Decoder, Event, Lead, Picture, SourceFile};
use crate::av::{self, Decoded, FrameExt, Hdr, Projection};
use crate::clip::{Clip, clock};
use crate::colour::{self, Colour, Meaning};
use crate::error::Context;
use crate::paths::is_pipe;
use crate::picture::is_picture;
use crate::{Error, Result, Settings};

pub(super) struct Video {
    clip: Clip,
    reader: StreamReader,
    clock: Clock,
    conform: Conform,
    /// Of its frames, whatever it was shot at.
    declared_rate: FrameRate,
    /// For frames that only the container says are interlaced.
    field_order: Option<bool>,
    is_dolby_vision: bool,
    /// The latest frame, which ends when the next one starts.
    showing: Option<(Arc<Decoded>, Time)>,
    /// The container's time, in seconds, after which no packet is wanted.
    stop: Option<f64>,
    damage: Option<Damage>,
    /// Whether the next picture is the first, since nothing has been taken.
    is_unread: bool,
    has_stamps: bool,
}

/// Frames that are looked at in a pipe, which are all held meanwhile.
const MOST_SURVEYED_IN_PIPE: usize = 12;

/// Whether the video is really interlaced.
fn scan(reader: &mut StreamReader, path: &Path, threads: usize) -> Result<Scan> {
    let Some(order) = reader.frames[0].field_order().or(reader.demuxer.field_order(reader.stream)) else {
        return Ok(Scan::Progressive);
    };
    if !is_pipe(path) && path.is_file() {
        return interlace::survey(StreamReader::open(path, threads)?.into_frames(), interlace::MOST_SURVEYED, order)
            .reading(path);
    }
    while reader.frames.len() < MOST_SURVEYED_IN_PIPE && !reader.has_ended {
        reader.read(true);
    }
    interlace::survey(reader.frames.iter().flat_map(FrameExt::share), MOST_SURVEYED_IN_PIPE, order).reading(path)
}

/// The rates of an interlaced video's frames. Where each field is a packet, the timestamps are those of fields.
fn rates_of_frames(reader: &mut StreamReader) -> Rates {
    while reader.frames.len() < 4 && !reader.has_ended {
        reader.read(true);
    }
    let (stamps, rates) = (reader.frames.iter().flat_map(|frame| frame.timestamp()).collect::<Vec<_>>(), reader.rates);
    let step = stamps.windows(2).map(|pair| pair[1] - pair[0]).min();
    let periods = step.map(|step| Time::from_ticks(step, clock(reader.stream().time_base())).ticks(rates.usual));
    let halved = scaled(rates.usual, 1, 2);
    if periods == Some(2) { Rates { usual: halved, mean: rates.mean.min(halved), ..rates } } else { rates }
}

fn scaled(rate: FrameRate, above: i32, below: i32) -> FrameRate {
    let (frames, seconds) = rate.fraction();
    FrameRate::new(frames.saturating_mul(above), seconds.saturating_mul(below)).unwrap_or(rate)
}

fn colour_of(stream: &Stream, first: &frame::Video, path: &Path, conform: &mut Conform) -> Colour {
    let mut colour = Colour {
        matrix: first.color_space(),
        chroma_site: first.chroma_location(),
        hdr: Hdr::of(stream, first),
        ..Colour::tagged(first.color_primaries(), first.color_transfer_characteristic())
    };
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
    conform.format.transfer = colour.curve(conform.format.depth);
    let icc = av::stream_side_data(stream, SideData::ICC_PROFILE)
        .or_else(|| first.side_data(frame::side_data::Type::IccProfile).map(|side| side.data().to_vec()));
    match icc.as_deref().map(Meaning::of) {
        _ if matches!(conform.format.transfer, Transfer::Pq | Transfer::Hlg) => {}
        Some(Meaning::Simple(gamut, curve)) => {
            conform.format.transfer = curve;
            colour.set_profile(gamut, curve, icc);
        }
        _ => colour.icc = icc,
    }
    colour
}

impl Video {
    pub fn open(path: &Path, settings: &Settings, threads: usize) -> Result<Self> {
        let mut reader = StreamReader::open(path, threads)?;
        let dolby_vision = av::dolby_vision_has_base(&reader.stream(), &reader.frames[0]);
        if dolby_vision == Some(false) {
            let why = "it is Dolby Vision profile 5, or like it: only Dolby's own processing can show its colours";
            return Err(Error::reading(path, why).hint("export it as HDR10 or HLG first"));
        }
        let scan = scan(&mut reader, path, threads)?;
        let is_flagged = reader.frames[0].field_order().is_some();
        let rates = if is_flagged { rates_of_frames(&mut reader) } else { reader.rates };
        let field_order =
            reader.demuxer.field_order(reader.stream).filter(|_| !is_flagged && scan != Scan::Progressive);
        let (first, stream) = (&reader.frames[0], reader.stream());
        let (frame_rate, ticks) = (settings.input_fps.unwrap_or(rates.usual), clock(stream.time_base()));
        let of_pictures = |rate: FrameRate| scaled(rate, if scan == Scan::Progressive { 1 } else { 2 }, 1);

        let in_frame = |kind| first.side_data(kind).map(|side| side.data().to_vec());
        let matrix = av::stream_side_data(&stream, SideData::DISPLAYMATRIX)
            .or_else(|| in_frame(frame::side_data::Type::DisplayMatrix));
        let orientation = Orientation::from_matrix(&matrix.unwrap_or_default());
        let mut conform = Conform::new(first, orientation, scan, frame_rate.period(), threads).reading(path)?;
        let colour = colour_of(&stream, first, path, &mut conform);
        let duration = match (stream.duration(), reader.demuxer.duration()) {
            _ if reader.demuxer.is_endless() => None,
            (count @ 1.., _) => Some(Time::from_ticks(count, ticks)),
            (_, microseconds) => (microseconds > 0).then(|| Time::from_millis(microseconds / 1000)),
        };
        let aspect = reader.demuxer.aspect(reader.stream, first);
        let mut clip = Clip {
            path: path.to_owned(),
            files: if is_pipe(path) { Vec::new() } else { vec![path.to_owned()] },
            size: conform.size(),
            format: conform.format,
            colour,
            aspect: if orientation.transposed && aspect.0 > 0 { aspect.invert() } else { aspect },
            overrides_curve: false,
            projection: Projection::of(&stream, first),
            watch: reader.demuxer.watch(),
            rate: of_pictures(frame_rate),
            frame_rate,
            mean_rate: of_pictures(settings.input_fps.unwrap_or(rates.mean)),
            is_on_grid: rates.is_on_grid || settings.input_fps.is_some(),
            clock: settings.input_fps.map_or(ticks, of_pictures),
            duration: duration
                .map(|time| settings.input_fps.map_or(time, |fps| Time::from_ticks(time.ticks(rates.mean), fps))),
            frame_count: None,
            timecode: reader.demuxer.timecode().and_then(|text| text.parse().ok()),
            numbers: None,
            exif: Default::default(),
        };
        clip.override_curve(settings);
        conform.format.transfer = clip.format.transfer;
        let clock = Clock::new(ticks, frame_rate, settings.input_fps.is_some(), first.timestamp().unwrap_or(0));
        Ok(Self {
            is_unread: true,
            has_stamps: first.timestamp().is_some(),
            clip,
            reader,
            clock,
            conform,
            declared_rate: rates.usual,
            field_order,
            is_dolby_vision: dolby_vision.is_some(),
            showing: None,
            stop: None,
            damage: None,
        })
    }

    /// The container's seconds in one of the source's, which differ if it was shot at another rate than it says.
    fn stretch(&self) -> f64 {
        self.clip.frame_rate.as_f64() / self.declared_rate.as_f64()
    }

    /// Goes to a key frame at or before a time, and says whether it could.
    fn seek_to(&mut self, time: Time) -> bool {
        self.reader.seek(self.clock.origin + time.ticks(clock(self.reader.stream().time_base())))
    }

    /// After a seek: the latest time at which decoding may start, if the packets from here on hold all that is needed
    /// for `time`. They are read, but not decoded.
    fn latest_start(&mut self, time: Time, lead: Lead) -> Option<Time> {
        let until = self.clock.origin + time.ticks(clock(self.reader.stream().time_base())) + 1;
        let starts: Vec<_> = self.reader.stamps_until(until).into_iter().map(|stamp| self.clock.time(stamp)).collect();
        let showing = |time: Time| starts.partition_point(|start| *start <= time).checked_sub(1);
        let (time, before) = lead(starts[showing(time)?]);
        // A field is made from the frame before its own too.
        Some(starts[showing(time)?.checked_sub(before + usize::from(self.clip.rate != self.clip.frame_rate))?])
    }

    /// Notes the reader's trouble as damage at the latest frame.
    fn note_damage(&mut self) {
        if let Some(why) = self.reader.trouble.take() {
            self.damage.get_or_insert(Damage { time: self.clock.end(), why });
        }
    }

    /// Whether the picture and every sound track have been read up to `stop`. One that ended early is not waited for long.
    fn is_past(&self, stop: f64) -> bool {
        let reached = |stream: Stream| self.reader.reached.get(stream.index()).is_none_or(|reached| *reached >= stop);
        let mut sound =
            self.reader.demuxer.streams().filter(|stream| stream.parameters().medium() == media::Type::Audio);
        sound.all(reached) && reached(self.reader.stream()) || self.reader.reached[self.reader.stream] > stop + 10.0
    }
}

impl Decoder for Video {
    fn clip(&self) -> &Clip {
        &self.clip
    }

    fn file(&self) -> Option<SourceFile<'_>> {
        let origin = Time::from_ticks(self.clock.origin, clock(self.reader.stream().time_base()));
        Some(SourceFile {
            demuxer: &self.reader.demuxer,
            video: self.reader.stream,
            origin,
            rate: self.declared_rate,
            is_dolby_vision: self.is_dolby_vision,
        })
    }

    fn seek(&mut self, time: Time, lead: Lead) -> Result<bool> {
        // Where timestamps may jump, or frames are counted, the only way to a time is from the start.
        if self.reader.demuxer.has_loose_clock() || self.clip.frame_rate != self.declared_rate || !self.has_stamps {
            return Ok(false);
        }
        let (needed, before) = lead(time);
        // Sound lies a little before its picture in a file.
        let mut margin = Time::from_millis(200) + Time::from_ticks(before as i64, self.clip.rate);
        // A seek may land late, and frames may be fewer than usual. Then it goes further back.
        loop {
            let target = (needed - margin).max(Time::ZERO);
            if target == Time::ZERO && self.is_unread || !self.seek_to(target) {
                return Ok(self.is_unread);
            }
            self.is_unread = false;
            let latest =
                if target > Time::ZERO { self.latest_start(time, lead).filter(|_| self.seek_to(target)) } else { None };
            let landed =
                latest.and_then(|_| self.reader.first_frame()?.timestamp()).map(|stamp| self.clock.time(stamp));
            if target == Time::ZERO || landed.is_some() && landed <= latest {
                break;
            }
            margin = margin + margin + Time::from_millis(1000);
        }
        self.conform.flush().reading(&self.clip.path)?;
        self.conform.ready.clear();
        self.showing = None;
        self.clock.restart();
        Ok(true)
    }

    fn next(&mut self) -> Result<Option<Event>> {
        let picture =
            |pixels: Arc<Decoded>, start, end| Some(Event::Picture(Picture { pixels, span: Span { start, end } }));
        self.is_unread = false;
        loop {
            if let Some(why) = self.reader.failure.take() {
                return Err(Error::reading(&self.clip.path, why));
            } else if let Some(packet) = self.reader.packets.pop_front() {
                return Ok(Some(Event::Carried(Carried::Packet(packet))));
            } else if let Some(stop) = self.stop {
                if self.reader.has_ended || self.is_past(stop) {
                    return Ok(None);
                }
                self.reader.read(false);
            } else if let Some((next, end)) = self.conform.ready.pop_front() {
                if let Some((frame, start)) = self.showing.replace((next, end)) {
                    return Ok(picture(frame, start, end));
                }
            } else if let Some(mut frame) = self.reader.frames.pop_front() {
                let time = self.clock.next(frame.timestamp(), frame.ticks());
                let captions = frame.side_data(frame::side_data::Type::A53CC).map(|side| side.data().to_vec());
                frame.set_field_order(frame.field_order().or(self.field_order));
                self.conform.push(frame, time).reading(&self.clip.path)?;
                if let Some(captions) = captions {
                    return Ok(Some(Event::Carried(Carried::Captions(time, captions))));
                }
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
        self.stop = self.file().map(|file| file.origin.as_secs_f64() + time.as_secs_f64() * self.stretch());
    }

    fn read_until(&self) -> Option<Time> {
        let seconds = self.reader.reached[self.reader.stream] - self.file()?.origin.as_secs_f64();
        (seconds > 0.0).then(|| Time::from_secs_f64(seconds / self.stretch()))
    }

    fn damage(&mut self) -> Option<Damage> {
        self.damage.take()
    }
}
