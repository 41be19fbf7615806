//! Opening decoders and choosing for encoders.

use ffmpeg::codec::Context;
use ffmpeg::format::{Pixel, Sample};
use ffmpeg::packet::Ref;
use ffmpeg::{Codec, Packet, Rescale, Stream, decoder, encoder, ffi};
use slowshutter::MAX_PIXELS;

use super::{Fault, Result, check, log, options};

/// True if something came, and false if the codec or filter wants more input or has ended.
pub(crate) fn received(result: std::result::Result<(), ffmpeg::Error>) -> Result<bool> {
    match result {
        Ok(()) => Ok(true),
        Err(ffmpeg::Error::Eof | ffmpeg::Error::Other { errno: libc::EAGAIN }) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

pub(crate) fn open_decoder(stream: &Stream, threads: usize) -> Result<decoder::Opened> {
    let id = stream.parameters().id();
    // Only libvpx decodes the alpha that WebM keeps beside the picture.
    let with_alpha = stream.metadata().get("alpha_mode").is_some_and(|mode| mode == "1");
    let libvpx = decoder::find_by_name(if id == ffmpeg::codec::Id::VP8 { "libvpx" } else { "libvpx-vp9" });
    let codec = libvpx.filter(|libvpx| with_alpha && libvpx.id() == id).or_else(|| decoder::find(id));
    let codec = codec.ok_or_else(|| Fault::new(format!("this FFmpeg has no decoder for {}", id.name())))?;
    let mut context = Context::from_parameters(stream.parameters())?;
    // SAFETY: the context is valid and not yet open.
    unsafe { (*context.as_mut_ptr()).pkt_timebase = stream.time_base().into() }
    // Each decoding thread holds a frame, and FFmpeg advises no more than sixteen.
    let (threads, limit) = (if threads > 1 { (threads + 1).min(16) } else { 1 }.to_string(), MAX_PIXELS.to_string());
    log::take();
    Ok(context.decoder().open_as_with(codec, options([("threads", &*threads), ("max_pixels", &*limit)]))?)
}

/// What an encoder lists as supported. Empty where it takes anything.
macro_rules! listed {
    ($codec:expr, $old:ident, $new:ident) => {
        $codec.map_or(Vec::new(), |codec| {
            #[cfg(ffmpeg_7_1)]
            if let ffmpeg::codec::config::Supported::Specific(list) = codec.$new() {
                return list.collect();
            }
            #[cfg(not(ffmpeg_7_1))]
            if let Some(list) = codec.$old() {
                return list.collect();
            }
            Vec::new()
        })
    };
}

pub(crate) fn pixel_formats(encoder: Codec) -> Vec<Pixel> {
    listed!(encoder.video(), formats, supported_formats)
}

pub(crate) fn sample_formats(encoder: Codec) -> Vec<Sample> {
    listed!(encoder.audio(), formats, supported_formats)
}

pub(crate) fn sample_rates(encoder: Codec) -> Vec<i32> {
    listed!(encoder.audio(), rates, supported_rates)
}

/// The bits in a sample of a sound stream, if it was stored without loss.
pub(crate) fn lossless_depth(stream: &Stream) -> Option<u32> {
    const DTS_HD_MASTER_AUDIO: std::ops::Range<i32> = 60..63;
    // SAFETY: the parameters belong to an open stream, and descriptors are static.
    let (own, descriptor) = unsafe {
        let own = &*stream.parameters().as_ptr();
        (own, ffi::avcodec_descriptor_get(own.codec_id).as_ref()?)
    };
    let is_lossless = match own.codec_id {
        ffi::AVCodecID::DTS => DTS_HD_MASTER_AUDIO.contains(&own.profile),
        _ => descriptor.props & ffi::AV_CODEC_PROP_LOSSLESS != 0,
    };
    let decoded = 8 * Sample::from(ffi::AVSampleFormat(own.format)).bytes() as u32;
    is_lossless.then_some(if own.bits_per_raw_sample > 0 { own.bits_per_raw_sample as u32 } else { decoded })
}

/// Of `choices`, the one that loses least of `wanted`.
pub(crate) fn best_pixel_format(choices: &[Pixel], wanted: Pixel, has_alpha: bool) -> Pixel {
    let list: Vec<ffi::AVPixelFormat> = choices.iter().chain([&Pixel::None]).map(|pixel| (*pixel).into()).collect();
    // SAFETY: the list ends with `NONE`, and the loss may be null.
    unsafe {
        ffi::avcodec_find_best_pix_fmt_of_list(list.as_ptr(), wanted.into(), has_alpha.into(), std::ptr::null_mut())
    }
    .into()
}

/// Rewrites text subtitles in another codec.
pub(crate) struct SubtitleConverter {
    decoder: decoder::Subtitle,
    pub encoder: encoder::subtitle::Encoder,
    time_base: ffmpeg::Rational,
}

impl SubtitleConverter {
    pub fn new(stream: &Stream, codec: Codec) -> Result<Self> {
        let decoder = open_decoder(stream, 1)?.subtitle()?;
        let mut encoder = Context::new_with_codec(codec).encoder();
        encoder.set_time_base(stream.time_base());
        // SAFETY: both contexts are valid. The encoder gets its own copy of the styles, with the NUL that ends them.
        unsafe {
            let (from, to) = (&*decoder.as_ptr(), &mut *encoder.as_mut_ptr());
            if from.subtitle_header.is_null() {
                return Err(Fault::new("they are not text"));
            }
            to.subtitle_header =
                ffi::av_memdup(from.subtitle_header.cast(), from.subtitle_header_size as usize + 1).cast();
            to.subtitle_header_size = from.subtitle_header_size;
        }
        Ok(Self { decoder, encoder: encoder.subtitle()?.open_as(codec)?, time_base: stream.time_base() })
    }

    /// The same words with the same times, or `None` for a packet that shows nothing.
    pub fn convert(&mut self, packet: &Packet) -> Result<Option<Packet>> {
        let (mut subtitle, mut got, mut bytes) = (ffmpeg::Subtitle::new(), 0, vec![0; 1 << 16]);
        // SAFETY: both contexts are open, the buffer's length is given, and the subtitle is freed once.
        let (length, shown) = unsafe {
            let subtitle = subtitle.as_mut_ptr();
            check(ffi::avcodec_decode_subtitle2(
                self.decoder.as_mut_ptr(),
                subtitle,
                &mut got,
                packet.as_ptr().cast_mut(),
            ))?;
            if got == 0 || (*subtitle).num_rects == 0 {
                return Ok(None);
            }
            let length = ffi::avcodec_encode_subtitle(
                self.encoder.as_mut_ptr(),
                bytes.as_mut_ptr(),
                bytes.len() as i32,
                subtitle,
            );
            let shown = ((*subtitle).pts, i64::from((*subtitle).end_display_time));
            ffi::avsubtitle_free(subtitle);
            (check(length)?, shown)
        };
        let mut converted = Packet::copy(&bytes[..length as usize]);
        converted.set_pts(packet.pts());
        converted.set_duration(packet.duration());
        // A caption's packet only erases it, and the decoder knows since when it has been shown.
        if self.decoder.id() == ffmpeg::codec::Id::EIA_608 {
            converted.set_pts(Some(shown.0.rescale((1, 1_000_000), self.time_base)));
            converted.set_duration(shown.1.rescale((1, 1000), self.time_base));
        }
        Ok((length > 0).then_some(converted))
    }
}
