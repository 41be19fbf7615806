//! FFmpeg's frames as the kernels' frames, and back.

use ffmpeg::color::{Primaries, Range, Space, TransferCharacteristic};
use ffmpeg::format::Pixel;
use ffmpeg::{ffi, frame};
use slowshutter::{AsFrame, Format, Frame, Layout};

use super::{Fault, Result, check, pixel_format};

/// A decoded frame whose bytes are in a kernel format.
pub(crate) struct Decoded {
    /// Points into `_owner`'s buffers.
    view: Frame<'static>,
    _owner: frame::Video,
}

/// FFmpeg's plane for one of ours: it keeps green first.
fn av_plane(format: Format, plane: usize) -> usize {
    if format.layout == Layout::PlanarRgb { [2, 0, 1, 3][plane] } else { plane }
}

fn allocate(pixel: Pixel, width: u32, height: u32) -> Result<frame::Video> {
    let mut frame = frame::Video::empty();
    frame.set_format(pixel);
    frame.set_width(width);
    frame.set_height(height);
    // SAFETY: the frame has a format and size, and no buffer yet.
    check(unsafe { ffi::av_frame_get_buffer(frame.as_mut_ptr(), 0) })?;
    Ok(frame)
}

impl Decoded {
    /// `frame` must have the [`pixel_format`] of `format`.
    pub fn new(mut frame: frame::Video, format: Format) -> Result<Self> {
        if pixel_format(format) != Some(frame.format()) {
            return Err(Fault::new(format!("a frame came as {:?}", frame.format())));
        }
        let (width, height) = (frame.width() as usize, frame.height() as usize);
        // SAFETY: each plane has the rows of its format, `linesize` apart. The buffers are counted references that
        // nothing writes to while `_owner` has one, and `view` is only lent out for as long as `self` lives.
        let view = unsafe {
            if (*frame.as_ptr()).linesize.iter().any(|stride| *stride < 0) {
                let mut upright = allocate(frame.format(), frame.width(), frame.height())?;
                check(ffi::av_frame_copy(upright.as_mut_ptr(), frame.as_ptr()))?;
                frame = upright;
            }
            let raw = &*frame.as_ptr();
            let planes = (0..format.planes()).map(|plane| {
                let ((row, rows), plane) = (format.plane_size(plane, width, height), av_plane(format, plane));
                let stride = raw.linesize[plane] as usize;
                (std::slice::from_raw_parts(raw.data[plane], stride * rows.saturating_sub(1) + row), stride)
            });
            Frame::new(width, height, format, planes).map_err(Fault::new)?
        };
        Ok(Self { view, _owner: frame })
    }
}

impl AsFrame for Decoded {
    fn as_frame(&self) -> Frame<'_> {
        self.view
    }
}

/// A copy that FFmpeg can keep.
pub(crate) fn to_av(source: &Frame) -> Result<frame::Video> {
    let (format, (width, height)) = (source.format(), source.size());
    let pixel = pixel_format(format).ok_or_else(|| Fault::new(format!("FFmpeg has no format for {source:?}")))?;
    let mut frame = allocate(pixel, width as u32, height as u32)?;
    for plane in 0..format.planes() {
        let ((row, rows), stride) = (format.plane_size(plane, width, height), frame.stride(av_plane(format, plane)));
        for (y, bytes) in frame.data_mut(av_plane(format, plane)).chunks_mut(stride).enumerate().take(rows) {
            bytes[..row].copy_from_slice(source.row(plane, y));
        }
    }
    Ok(frame)
}

/// A frame of these interleaved samples.
pub(crate) fn sound_frame(samples: &[f32], layout: &ffmpeg::ChannelLayout, rate: u32) -> Result<frame::Audio> {
    let (mut frame, bytes) = (frame::Audio::empty(), bytemuck::cast_slice(samples));
    frame.set_format(ffmpeg::format::Sample::F32(ffmpeg::format::sample::Type::Packed));
    frame.set_ch_layout(layout.clone());
    frame.set_rate(rate);
    frame.set_samples(samples.len() / layout.channels() as usize);
    // SAFETY: the frame has a format and size, and no buffer yet.
    check(unsafe { ffi::av_frame_get_buffer(frame.as_mut_ptr(), 0) })?;
    frame.data_mut(0)[..bytes.len()].copy_from_slice(bytes);
    Ok(frame)
}

/// What the safe bindings do not tell about a frame.
pub(crate) trait FrameExt {
    /// How long it is shown, in ticks, or 0.
    fn ticks(&self) -> i64;
    /// Whether its top field comes first, if it is flagged as interlaced.
    fn field_order(&self) -> Option<bool>;
    fn set_field_order(&mut self, is_top_first: Option<bool>);
    /// Another reference to the same pixels.
    fn share(&self) -> Result<frame::Video>;
    /// Whether the decoder had to make up some of it.
    fn is_damaged(&self) -> bool;
    /// Takes the colour tags off, so that no version of the filters acts on them unasked.
    fn untag(&mut self);
}

impl FrameExt for frame::Video {
    fn ticks(&self) -> i64 {
        #[cfg(ffmpeg_6_1)]
        return raw(self).duration;
        #[cfg(not(ffmpeg_6_1))]
        return raw(self).pkt_duration;
    }

    fn field_order(&self) -> Option<bool> {
        #[cfg(ffmpeg_6_1)]
        return (raw(self).flags & ffi::AV_FRAME_FLAG_INTERLACED != 0)
            .then_some(raw(self).flags & ffi::AV_FRAME_FLAG_TOP_FIELD_FIRST != 0);
        #[cfg(not(ffmpeg_6_1))]
        return (raw(self).interlaced_frame != 0).then_some(raw(self).top_field_first != 0);
    }

    fn set_field_order(&mut self, is_top_first: Option<bool>) {
        // SAFETY: a `Video` always has its `AVFrame`.
        let raw = unsafe { &mut *self.as_mut_ptr() };
        let (interlaced, top_first) = (i32::from(is_top_first.is_some()), i32::from(is_top_first == Some(true)));
        #[cfg(ffmpeg_6_1)]
        {
            raw.flags &= !(ffi::AV_FRAME_FLAG_INTERLACED | ffi::AV_FRAME_FLAG_TOP_FIELD_FIRST);
            raw.flags |=
                (interlaced * ffi::AV_FRAME_FLAG_INTERLACED) | (top_first * ffi::AV_FRAME_FLAG_TOP_FIELD_FIRST);
        }
        // Until they were removed, filters copied these fields over the flags.
        #[cfg(not(ffmpeg_8_0))]
        {
            (raw.interlaced_frame, raw.top_field_first) = (interlaced, top_first);
        }
    }

    fn share(&self) -> Result<frame::Video> {
        let mut shared = frame::Video::empty();
        // SAFETY: both frames are valid, and the new one is empty.
        check(unsafe { ffi::av_frame_ref(shared.as_mut_ptr(), self.as_ptr()) })?;
        Ok(shared)
    }

    fn is_damaged(&self) -> bool {
        raw(self).decode_error_flags != 0
    }

    fn untag(&mut self) {
        self.set_color_space(Space::Unspecified);
        self.set_color_range(Range::Unspecified);
        self.set_color_primaries(Primaries::Unspecified);
        self.set_color_transfer_characteristic(TransferCharacteristic::Unspecified);
        // These are the same bytes as the plain formats, in full range.
        self.set_format(match self.format() {
            Pixel::YUVJ420P => Pixel::YUV420P,
            Pixel::YUVJ422P => Pixel::YUV422P,
            Pixel::YUVJ440P => Pixel::YUV440P,
            Pixel::YUVJ444P => Pixel::YUV444P,
            Pixel::YUVJ411P => Pixel::YUV411P,
            other => other,
        });
    }
}

fn raw(frame: &frame::Video) -> &ffi::AVFrame {
    // SAFETY: a `Video` always has its `AVFrame`.
    unsafe { &*frame.as_ptr() }
}
