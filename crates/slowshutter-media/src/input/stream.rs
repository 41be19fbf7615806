use std::collections::VecDeque;
use std::path::Path;

use ffmpeg::format::stream::Disposition;
use ffmpeg::{Packet, Stream, codec, decoder, frame, media};
use slowshutter::Time;

use super::clock::Jumps;
use super::rate::Rates;
use crate::av::{self, Demuxer, Fault, FrameExt};
use crate::clip::clock;
use crate::error::Context;
use crate::paths::{extension, is_pipe};
use crate::{Error, Result, pipe};

/// Decoded frames and other streams' packets, in the file's order.
pub(super) struct StreamReader {
    pub demuxer: Demuxer,
    pub stream: usize,
    decoder: decoder::Opened,
    jumps: Jumps,
    /// What the demuxer gave while the rate was measured: each packet or the end, with its trouble.
    unread: VecDeque<(Option<Packet>, Option<String>)>,
    pub rates: Rates,
    pub frames: VecDeque<frame::Video>,
    pub packets: VecDeque<Packet>,
    /// For each stream, where its packets have reached, in seconds.
    pub reached: Vec<f64>,
    /// Errors before the first frame are only a stream that starts between key frames.
    has_begun: bool,
    pub has_ended: bool,
    pub trouble: Option<String>,
    /// A failure that is not the file's fault, and ends the reading.
    pub failure: Option<Fault>,
}

impl StreamReader {
    /// Opens the file and decodes its first frame.
    pub fn open(path: &Path, threads: usize) -> Result<Self> {
        let mut demuxer = open_demuxer(path)?;
        let stream =
            demuxer.streams().find(is_picture_stream).ok_or_else(|| Error::reading(path, "it has no video"))?;
        let (stream, decoder) = (stream.index(), av::open_decoder(&stream, threads).reading(path)?);
        let mut unread = VecDeque::new();
        let mut reader = Self {
            stream,
            decoder,
            rates: measure_rates(&mut demuxer, stream, &mut unread),
            unread,
            failure: None,
            jumps: Jumps::new(demuxer.has_loose_clock()),
            frames: VecDeque::new(),
            packets: VecDeque::new(),
            reached: vec![f64::MIN; demuxer.nb_streams() as usize],
            has_begun: false,
            has_ended: false,
            trouble: None,
            demuxer,
        };
        match (reader.first_frame().is_some(), reader.failure.take(), &*extension(path)) {
            (_, Some(why), _) => Err(Error::reading(path, why)),
            (true, ..) => Ok(reader),
            (.., "webp") => {
                Err(Error::reading(path, "this FFmpeg cannot decode an animated WebP")
                    .hint("save its frames as pictures"))
            }
            _ => Err(Error::reading(path, "no frame of its video can be decoded")),
        }
    }

    pub fn stream(&self) -> Stream<'_> {
        self.demuxer.stream(self.stream).expect("the stream was found in this file")
    }

    pub fn read(&mut self, decode: bool) {
        let (packet, mut trouble) = self.unread.pop_front().unwrap_or_else(|| read_packet(&mut self.demuxer));
        match packet {
            Some(packet) => self.take(packet, decode),
            None => {
                self.has_ended = true;
                self.decode(None);
                trouble = trouble.or_else(|| self.shortfall());
            }
        }
        self.report(trouble);
    }

    fn take(&mut self, mut packet: Packet, decode: bool) {
        let Some(stream) = self.demuxer.stream(packet.stream()) else { return };
        let (tick, medium) = (f64::from(stream.time_base()), stream.parameters().medium());
        self.jumps.mend(&mut packet, tick, !matches!(medium, media::Type::Video | media::Type::Audio));
        if let Some((reached, stamp)) = self.reached.get_mut(packet.stream()).zip(packet.pts().or(packet.dts())) {
            *reached = reached.max((stamp as f64 + packet.duration() as f64) * tick);
        }
        if packet.stream() == self.stream && decode && packet.size() > 0 {
            self.decode(Some(&packet));
        } else if matches!(medium, media::Type::Audio | media::Type::Subtitle) {
            self.packets.push_back(packet);
        }
    }

    fn decode(&mut self, packet: Option<&Packet>) {
        let sent = match packet {
            Some(packet) => self.decoder.send_packet(packet),
            None => self.decoder.send_eof(),
        };
        av::received(sent).err().into_iter().for_each(|why| self.fail(why));
        // A frame-threaded decoder reports each bad packet once; the bound is for one that never recovers.
        let mut failures = 0;
        while failures < 64 {
            let mut frame = frame::Video::empty();
            match av::received(self.decoder.receive_frame(&mut frame)) {
                Ok(false) => return,
                Ok(true) => {
                    self.report(frame.is_damaged().then_some("a frame could not be decoded whole"));
                    self.has_begun = true;
                    self.frames.push_back(frame);
                }
                Err(why) => {
                    failures += 1;
                    self.fail(why);
                }
            }
        }
    }

    fn fail(&mut self, why: Fault) {
        if why.is_out_of_memory() {
            (self.failure, self.has_ended) = (Some(why), true);
        } else {
            self.report(Some(why));
        }
    }

    fn report(&mut self, trouble: Option<impl ToString>) {
        if self.has_begun && self.trouble.is_none() {
            self.trouble = trouble.map(|why| why.to_string());
        }
    }

    /// At the end: whether the file stops well before its header says that it does.
    fn shortfall(&self) -> Option<String> {
        let stated = self.demuxer.stated_duration()? as f64 / 1e6;
        let reached = self.reached.iter().copied().fold(0.0, f64::max);
        (reached < stated * 0.99 - 1.0).then(|| format!("it should last {stated:.1} s"))
    }

    /// Reads until a frame has been decoded or the file has ended.
    pub fn first_frame(&mut self) -> Option<&frame::Video> {
        while self.frames.is_empty() && !self.has_ended {
            self.read(true);
        }
        self.frames.front()
    }

    /// The frames that are still to come. What goes with them is dropped.
    pub fn into_frames(mut self) -> impl Iterator<Item = frame::Video> {
        std::iter::from_fn(move || {
            self.first_frame()?;
            self.packets.clear();
            self.frames.pop_front()
        })
    }

    /// After a seek: the timestamps of the frames, in order, from the key frame to at least `until`. The packets are
    /// used up.
    pub fn stamps_until(&mut self, until: i64) -> Vec<i64> {
        let mut stamps = Vec::new();
        while let Some(packet) = read_packet(&mut self.demuxer).0 {
            if packet.stream() == self.stream {
                // A frame that is shown before the key frame cannot be decoded from it.
                stamps.extend(
                    packet.pts().or(packet.dts()).filter(|stamp| stamps.first().is_none_or(|first| stamp > first)),
                );
                if packet.dts().is_some_and(|stamp| stamp > until) {
                    break;
                }
            }
        }
        stamps.sort_unstable();
        stamps
    }

    pub fn seek(&mut self, timestamp: i64) -> bool {
        if !self.demuxer.seek(self.stream, timestamp) {
            return false;
        }
        self.decoder.flush();
        self.unread.clear();
        self.frames.clear();
        self.packets.clear();
        self.reached.fill(f64::MIN);
        (self.has_begun, self.has_ended, self.trouble) = (false, false, None);
        true
    }
}

fn read_packet(demuxer: &mut Demuxer) -> (Option<Packet>, Option<String>) {
    let mut trouble = None;
    (demuxer.read(&mut trouble), trouble)
}

/// Reads a few of a stream's packets into `unread`, and many more if they do not bear out its declared rate.
fn measure_rates(
    demuxer: &mut Demuxer,
    index: usize,
    unread: &mut VecDeque<(Option<Packet>, Option<String>)>,
) -> Rates {
    const MOST_BYTES: usize = 32 << 20;
    let stream = demuxer.stream(index).expect("the stream was found in this file");
    let (declared, mean, ticks) = (demuxer.frame_rate(index), stream.avg_frame_rate(), clock(stream.time_base()));
    let (mut times, mut bytes, mut has_ended) = (Vec::new(), 0, false);
    let mut measure = |count: usize| {
        while times.len() < count && bytes < MOST_BYTES && !has_ended && !Demuxer::is_y4m(demuxer) {
            let (packet, trouble) = read_packet(demuxer);
            (has_ended, bytes) = (packet.is_none(), bytes + packet.as_ref().map_or(0, Packet::size));
            let stamp = packet.as_ref().filter(|packet| packet.stream() == index).map(|own| own.pts().or(own.dts()));
            times.extend(stamp.map(|stamp| stamp.map(|stamp| Time::from_ticks(stamp, ticks))));
            unread.push_back((packet, trouble));
        }
        // Where some packets have no timestamp, the steps between the others say nothing.
        let mut known = times.iter().copied().collect::<Option<Vec<_>>>().unwrap_or_default();
        known.sort();
        Rates::new(declared, mean, &known, ticks.period(), has_ended)
    };
    Some(measure(48)).filter(|rates| rates.is_declared).unwrap_or_else(|| measure(1000))
}

pub(crate) fn is_picture_stream(stream: &Stream) -> bool {
    // FFmpeg would draw a text file as a video.
    let is_text =
        matches!(stream.parameters().id(), codec::Id::ANSI | codec::Id::BINTEXT | codec::Id::XBIN | codec::Id::IDF);
    stream.parameters().medium() == media::Type::Video
        && !stream.disposition().contains(Disposition::ATTACHED_PIC)
        && !is_text
}

pub(super) fn open_demuxer(path: &Path) -> Result<Demuxer> {
    if is_pipe(path) {
        pipe::widen(std::io::stdin());
    } else if path.metadata().map(|file| file.is_file() && file.len() == 0).reading(path)? {
        return Err(Error::reading(path, "it is empty"));
    }
    Demuxer::open(path).map_err(|fault| match fault.code {
        Some(_) if is_pipe(path) => Error::reading(path, format!("it is empty, or is not Y4M video: {fault}"))
            .hint("FFmpeg writes Y4M with `-f yuv4mpegpipe -`"),
        Some(ffmpeg::Error::InvalidData) => {
            Error::reading(path, format!("it is not a video, or is incomplete: {fault}"))
        }
        _ => Error::reading(path, fault),
    })
}
