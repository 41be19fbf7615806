use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::ptr;

use ffmpeg::format::context::Output;
use ffmpeg::{Codec, Packet, Stream, StreamMut, codec, ffi};

use super::side_data::add_stream_side_data;
use super::{Result, c_string, check, file_url};
use crate::clip::Clip;

/// Writes packets to a local file.
pub(crate) struct Muxer {
    output: Output,
    /// For each stream, the last decoding time written.
    written: Vec<Option<i64>>,
}

impl Deref for Muxer {
    type Target = Output;

    fn deref(&self) -> &Output {
        &self.output
    }
}

impl DerefMut for Muxer {
    fn deref_mut(&mut self) -> &mut Output {
        &mut self.output
    }
}

impl Muxer {
    pub fn create(path: &Path, format: &str) -> Result<Self> {
        let (url, format) = (file_url(path)?, c_string(format.as_bytes())?);
        // SAFETY: the strings outlive the calls, and `Output` takes over the context and its file.
        unsafe {
            let mut context = ptr::null_mut();
            check(ffi::avformat_alloc_output_context2(&mut context, ptr::null(), format.as_ptr(), url.as_ptr()))?;
            let output = Output::wrap(context);
            check(ffi::avio_open(&mut (*context).pb, url.as_ptr(), ffi::AVIO_FLAG_WRITE))?;
            // Some versions write 360° metadata, or FLAC and TrueHD in MP4, only at this level.
            (*context).strict_std_compliance = ffi::FF_COMPLIANCE_EXPERIMENTAL;
            Ok(Self { output, written: Vec::new() })
        }
    }

    /// Whether the format is known to hold this codec, known not to, or cannot say.
    pub fn holds(&self, id: codec::Id) -> Option<bool> {
        // SAFETY: formats are static.
        let answer =
            unsafe { ffi::avformat_query_codec(self.output.format().as_ptr(), id.into(), ffi::FF_COMPLIANCE_NORMAL) };
        (answer >= 0).then_some(answer > 0)
    }

    /// A new stream that has the role of `like`, such as "default" or "forced". Its parameters are those of
    /// `encoder`, or else of `like`.
    pub fn add(&mut self, like: Option<&Stream>, encoder: Option<&codec::Context>) -> Result<StreamMut<'_>> {
        self.written.push(None);
        let apple = matches!(self.output.format().name(), "mp4" | "mov");
        let mut stream = self.output.add_stream(None::<Codec>)?;
        match (encoder, like) {
            (Some(encoder), _) => stream.copy_parameters_from_context(encoder),
            (None, Some(like)) => stream.set_parameters(like.parameters()),
            (None, None) => {}
        }
        // SAFETY: both streams are valid.
        unsafe {
            let raw = &mut *stream.as_mut_ptr();
            raw.disposition = like.map_or(0, |like| (*like.as_ptr()).disposition);
            let parameters = &mut *raw.codecpar;
            // Each container has its own tags. Apple's players take HEVC only under this one.
            parameters.codec_tag = match parameters.codec_id {
                ffi::AVCodecID::HEVC if apple => u32::from_le_bytes(*b"hvc1"),
                ffi::AVCodecID::PRORES | ffi::AVCodecID::EIA_608 => parameters.codec_tag,
                _ => 0,
            };
        }
        Ok(stream)
    }

    /// Stores a clip's colour profile, HDR metadata and projection with a video stream.
    pub fn describe(&mut self, stream: usize, Clip { colour, projection, .. }: &Clip) {
        use ffi::AVPacketSideDataType as Kind;
        let Some(mut stream) = self.output.stream_mut(stream) else { return };
        let all = [
            (Kind::ICC_PROFILE, &colour.icc),
            (Kind::MASTERING_DISPLAY_METADATA, &colour.hdr.mastering),
            (Kind::CONTENT_LIGHT_LEVEL, &colour.hdr.light),
            (Kind::SPHERICAL, &projection.sphere),
            (Kind::STEREO3D, &projection.stereo),
        ];
        for (kind, bytes) in all {
            bytes.iter().for_each(|bytes| add_stream_side_data(&mut stream, kind, bytes));
        }
    }

    /// Writes a packet whose times are in `time_base`. Times that rounding has made equal are moved apart.
    pub fn write(&mut self, stream: usize, mut packet: Packet, time_base: ffmpeg::Rational) -> Result<()> {
        packet.rescale_ts(time_base, self.output.stream(stream).map_or(time_base, |stream| stream.time_base()));
        let earliest = self.written[stream].map(|last| last + 1);
        packet.set_dts(packet.dts().or(packet.pts()).max(earliest));
        packet.set_pts(packet.pts().max(packet.dts()));
        self.written[stream] = packet.dts();
        packet.set_stream(stream);
        packet.set_position(-1);
        if packet.size() > 0 {
            packet.write_interleaved(&mut self.output)?;
        }
        Ok(())
    }

    /// Tells a GIF how many hundredths of a second its last frame lasts, which older versions do not take from the
    /// packet. Other formats have no such option, and pass it over.
    pub fn set_final_delay(&mut self, ticks: i64) {
        // SAFETY: the context is valid, and is a struct with options.
        unsafe {
            let context = self.output.as_mut_ptr().cast();
            ffi::av_opt_set_int(context, c"final_delay".as_ptr(), ticks.min(65_535), ffi::AV_OPT_SEARCH_CHILDREN);
        }
    }

    /// Completes and closes the file.
    pub fn finish(mut self) -> Result<()> {
        // SAFETY: the header has been written. Closing leaves `pb` null, which `Output` then passes over.
        unsafe {
            check(ffi::av_write_trailer(self.output.as_mut_ptr()))?;
            check(ffi::avio_closep(&mut (*self.output.as_mut_ptr()).pb))?;
        }
        Ok(())
    }
}
