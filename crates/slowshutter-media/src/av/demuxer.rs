use std::ops::Deref;
use std::path::Path;
use std::ptr;

use ffmpeg::format::context::Input;
use ffmpeg::{Packet, Rational, ffi, media};
use slowshutter::{MAX_PIXELS, check_size};

use super::mapped_y4m::MappedY4m;
use super::{Fault, Result, check, file_url, log, options};
use crate::paths::is_pipe;

/// Reads packets from a local file, or Y4M from standard input. It can open nothing else.
pub(crate) struct Demuxer {
    input: Input,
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
        let mut settings = options([("protocol_whitelist", protocol), ("pattern_type", "none")]);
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
        let mapped = if Self::is_y4m(&input) && !is_pipe(path) { MappedY4m::open(path, &input) } else { None };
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
        Ok(Self { input, mapped, read_until: i64::MAX })
    }

    fn is_y4m(input: &Input) -> bool {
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
        if let Some((_, why)) = log::take().into_iter().find(|(who, _)| *who == context) {
            damage.get_or_insert(why);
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
        Some(self.input.duration())
            .filter(|duration| *duration > 0 && method == ffi::AVDurationEstimationMethod::STREAM)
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
