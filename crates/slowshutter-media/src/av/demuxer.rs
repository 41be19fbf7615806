use std::ops::Deref;
use std::path::Path;
use std::ptr;
use std::sync::Arc;

use ffmpeg::format::context::Input;
use ffmpeg::{Packet, Rational, ffi, media};
use slowshutter::{MAX_PIXELS, check_size};

use super::mapped_y4m::MappedY4m;
use super::mapping::Watch;
use super::{Fault, Result, check, file_url, log, options};
use crate::paths::is_pipe;

/// Reads packets from a local file, or Y4M from standard input. It can open nothing else.
pub(crate) struct Demuxer {
    input: Input,
    /// A Y4M file states no length, so its size is watched.
    y4m_file: Option<Arc<Watch>>,
    mapped: Option<MappedY4m>,
    /// Where in the file the last packet ended.
    read_until: i64,
}

impl Deref for Demuxer {
    type Target = Input;

    fn deref(&self) -> &Input {
        &self.input
    }
}

impl Demuxer {
    pub fn open(path: &Path) -> Result<Self> {
        let (url, protocol) = if is_pipe(path) { (c"pipe:0".into(), "pipe") } else { (file_url(path)?, "file") };
        // Recorders pad a transport stream to a block's size, so any amount of padding is passed over.
        let resync = i32::MAX.to_string();
        let mut settings =
            options([("protocol_whitelist", protocol), ("pattern_type", "none"), ("resync_size", &*resync)]);
        // SAFETY: the strings outlive the calls, and `Input` takes over the context once it has been opened.
        let mut input = unsafe {
            let format = if is_pipe(path) { ffi::av_find_input_format(c"yuv4mpegpipe".as_ptr()) } else { ptr::null() };
            let mut context = ptr::null_mut();
            check(ffi::avformat_open_input(&mut context, url.as_ptr(), format, settings.as_mut_ptr()))?;
            Input::wrap(context)
        };
        // Probing decodes frames, so a size that the header states is checked before it.
        for video in input.streams().filter(|stream| stream.parameters().medium() == media::Type::Video).take(1) {
            let (width, height) = (video.parameters().width() as usize, video.parameters().height() as usize);
            check_size(width.max(1), height.max(1)).map_err(Fault::new)?;
        }
        let y4m_file = if Self::is_y4m(&input) && !is_pipe(path) { Watch::new(path) } else { None };
        let mapped = y4m_file.clone().and_then(|watch| MappedY4m::open(watch, &input));
        if !Self::is_y4m(&input) {
            let limit = MAX_PIXELS.to_string();
            let mut each: Vec<_> = input.streams().map(|_| options([("max_pixels", &*limit)]).into_raw()).collect();
            // SAFETY: there is one dictionary for each stream, and each is freed once, after the call.
            unsafe {
                let found = check(ffi::avformat_find_stream_info(input.as_mut_ptr(), each.as_mut_ptr()));
                each.iter_mut().for_each(|dictionary| ffi::av_dict_free(dictionary));
                found?;
            }
        }
        log::take();
        Ok(Self { input, y4m_file, mapped, read_until: i64::MAX })
    }

    pub fn is_y4m(input: &Input) -> bool {
        input.format().name() == "yuv4mpegpipe"
    }

    /// The next packet, or `None` at the end. `damage` is set if the file is broken or cut short.
    pub fn read(&mut self, damage: &mut Option<String>) -> Option<Packet> {
        if let Some(mapped) = &mut self.mapped {
            return mapped.read().unwrap_or_else(|why| {
                *damage = Some(why.to_string());
                None
            });
        }
        log::take();
        let mut packet = Packet::empty();
        let result = packet.read(&mut self.input);
        // SAFETY: the context is open. A format that reads no file of its own has no `pb`.
        let (context, position) = unsafe {
            let context = self.input.as_mut_ptr();
            (context as usize, (*context).pb.as_ref().map_or(0, |io| io.pos))
        };
        // Several demuxers report a broken file only in the log. What their parsers log is no damage.
        if let Some(line) = log::take().into_iter().find(|line| line.who == context && line.is_error) {
            damage.get_or_insert(line.text);
        }
        match result {
            Ok(()) => {
                self.read_until = packet.position() as i64 + packet.size() as i64;
                return Some(packet);
            }
            Err(ffmpeg::Error::Eof) if Self::is_y4m(&self.input) && position > self.read_until => {
                damage.get_or_insert_with(|| "it ends within a frame".to_owned());
            }
            Err(ffmpeg::Error::Eof) => {}
            Err(why) => drop(damage.get_or_insert_with(|| why.to_string())),
        }
        None
    }

    /// Goes to a key frame of `stream` at or before `timestamp`, and says whether it could.
    pub fn seek(&mut self, stream: usize, timestamp: i64) -> bool {
        if let Some(mapped) = &mut self.mapped {
            mapped.seek(timestamp);
            return true;
        }
        // SAFETY: the context is open, and has this stream.
        unsafe {
            let context = self.input.as_mut_ptr();
            (*context).pb.as_ref().is_some_and(|io| io.seekable != 0)
                && ffi::avformat_seek_file(context, stream as i32, i64::MIN, timestamp, timestamp, 0) >= 0
        }
    }

    /// What two streams must share to be played by one decoder: the codec, size, pixel format and headers.
    pub fn coding(&self, stream: usize) -> Option<(ffi::AVCodecID, [i32; 3], Vec<u8>)> {
        // SAFETY: a stream has parameters, whose extra data has the size that they state.
        unsafe {
            let own = &*(*self.stream(stream)?.as_ptr()).codecpar;
            let headers = own
                .extradata
                .as_ref()
                .map_or(&[][..], |start| std::slice::from_raw_parts(start, own.extradata_size as usize));
            Some((own.codec_id, [own.width, own.height, own.format], headers.to_vec()))
        }
    }

    /// How many frames earlier than it is shown a frame may be decoded.
    pub fn reordering(&self, stream: usize) -> i64 {
        // SAFETY: a stream has parameters.
        self.stream(stream).map_or(0, |stream| unsafe { (*(*stream.as_ptr()).codecpar).video_delay.into() })
    }

    /// The timecode of the first frame, as the file or one of its streams has it.
    pub fn timecode(&self) -> Option<String> {
        let of = |tags: ffmpeg::DictionaryRef| tags.get("timecode").map(str::to_owned);
        of(self.metadata()).or_else(|| self.streams().find_map(|stream| of(stream.metadata())))
    }

    /// Whether timestamps come from a free-running clock, which may start anywhere and may jump.
    pub fn has_loose_clock(&self) -> bool {
        self.input.format().flags().bits() & ffi::AVFMT_TS_DISCONT != 0
    }

    /// The earliest timestamp of any stream, in microseconds.
    pub fn start(&self) -> Option<i64> {
        // SAFETY: the context is open.
        Some(unsafe { (*self.input.as_ptr()).start_time }).filter(|start| *start != ffi::AV_NOPTS_VALUE)
    }

    /// The length that the file itself states, in microseconds.
    pub fn stated_duration(&self) -> Option<i64> {
        // SAFETY: the context is open.
        let method = unsafe { (*self.input.as_ptr()).duration_estimation_method };
        let is_stated = method == ffi::AVDurationEstimationMethod::STREAM && !self.is_endless();
        Some(self.input.duration()).filter(|duration| *duration > 0 && is_stated)
    }

    /// Whether the length that the file states is no length at all.
    pub fn is_endless(&self) -> bool {
        // A recorder that cannot know the length yet, as in a fragmented MP4, sets all the bits of its field.
        let is_unknown = |ticks: i64| ticks >= i32::MAX.into() && (ticks as u64 + 1).is_power_of_two();
        self.input.streams().any(|stream| is_unknown(stream.duration()))
    }

    /// Whether the container says that a stream's top field comes first, if it says that it is interlaced.
    pub fn field_order(&self, stream: usize) -> Option<bool> {
        // SAFETY: the parameters belong to an open stream.
        match unsafe { (*self.input.stream(stream)?.parameters().as_ptr()).field_order } {
            ffi::AVFieldOrder::TT | ffi::AVFieldOrder::TB => Some(true),
            ffi::AVFieldOrder::BB | ffi::AVFieldOrder::BT => Some(false),
            _ => None,
        }
    }

    /// Tells whether a Y4M file has been cut short since it was opened.
    pub fn watch(&self) -> Option<Arc<Watch>> {
        self.y4m_file.clone()
    }

    /// FFmpeg's best guess of a video stream's rate.
    pub fn frame_rate(&self, stream: usize) -> Rational {
        self.guess(stream, |context, stream| {
            // SAFETY: both are valid, and are only read.
            unsafe { ffi::av_guess_frame_rate(context, stream, ptr::null_mut()) }
        })
    }

    /// The shape of a frame's pixels, as the container or else the codec has it.
    pub fn aspect(&self, stream: usize, frame: &ffmpeg::Frame) -> Rational {
        self.guess(stream, |context, stream| {
            // SAFETY: all three are valid, and are only read.
            unsafe { ffi::av_guess_sample_aspect_ratio(context, stream, frame.as_ptr().cast_mut()) }
        })
    }

    fn guess(
        &self,
        stream: usize,
        ask: impl Fn(*mut ffi::AVFormatContext, *mut ffi::AVStream) -> ffi::AVRational,
    ) -> Rational {
        // SAFETY: this only takes the pointers.
        let pointers = self.input.stream(stream).map(|stream| unsafe { (self.input.as_ptr(), stream.as_ptr()) });
        pointers.map_or(Rational(0, 1), |(context, stream)| ask(context.cast_mut(), stream.cast_mut()).into())
    }
}
