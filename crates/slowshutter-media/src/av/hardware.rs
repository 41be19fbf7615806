use std::ptr;

use ffmpeg::format::Pixel;
use ffmpeg::{Codec, encoder, ffi, frame};

use super::{Fault, Result, check};

/// Moves frames into the graphics card's memory, for encoders that take them nowhere else (VA-API, Vulkan).
pub(crate) struct Uploader(*mut ffi::AVBufferRef);

// SAFETY: buffer references are counted atomically, and this one is used by one thread at a time.
unsafe impl Send for Uploader {}

impl Uploader {
    /// Opens the default device for `codec`, and sets up `encoder`, which has its size, for frames of `pixel`.
    pub fn attach(encoder: &mut encoder::video::Video, codec: Codec, pixel: Pixel) -> Result<Self> {
        // SAFETY: each pointer is checked before use. The pool keeps its own reference to the device, and the encoder
        // and `Self` each keep one to the pool.
        unsafe {
            let config =
                ffi::avcodec_get_hw_config(codec.as_ptr(), 0).as_ref().ok_or(Fault::new("it names no device"))?;
            let mut device = ptr::null_mut();
            check(ffi::av_hwdevice_ctx_create(&mut device, config.device_type, ptr::null(), ptr::null_mut(), 0))?;
            let pool = Self(ffi::av_hwframe_ctx_alloc(device));
            ffi::av_buffer_unref(&mut device);
            let frames =
                &mut *pool.0.as_ref().ok_or(Fault::new("out of memory"))?.data.cast::<ffi::AVHWFramesContext>();
            (frames.format, frames.sw_format) = (config.pix_fmt, pixel.into());
            (frames.width, frames.height) = (encoder.width() as i32, encoder.height() as i32);
            check(ffi::av_hwframe_ctx_init(pool.0))?;
            encoder.set_format(config.pix_fmt.into());
            (*encoder.as_mut_ptr()).hw_frames_ctx = ffi::av_buffer_ref(pool.0);
            Ok(pool)
        }
    }

    pub fn upload(&mut self, frame: &frame::Video) -> Result<frame::Video> {
        let mut uploaded = frame::Video::empty();
        // SAFETY: the pool is initialised, and both frames are valid.
        unsafe {
            check(ffi::av_hwframe_get_buffer(self.0, uploaded.as_mut_ptr(), 0))?;
            check(ffi::av_hwframe_transfer_data(uploaded.as_mut_ptr(), frame.as_ptr(), 0))?;
            check(ffi::av_frame_copy_props(uploaded.as_mut_ptr(), frame.as_ptr()))?;
        }
        Ok(uploaded)
    }
}

impl Drop for Uploader {
    fn drop(&mut self) {
        // SAFETY: this is our reference, or null.
        unsafe { ffi::av_buffer_unref(&mut self.0) }
    }
}
