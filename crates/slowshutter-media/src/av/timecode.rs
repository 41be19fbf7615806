use std::ffi::{CStr, c_char};

use ffmpeg::{Rational, ffi};
use slowshutter::{FrameRate, Time};

use super::c_string;

/// The timecode that comes `shift` after `start` at the rate `from`, as it is written at the rate `to`.
pub(crate) fn shifted_timecode(start: &str, shift: Time, from: FrameRate, to: FrameRate) -> Option<String> {
    let (start, (frames, seconds)) = (c_string(start.as_bytes()).ok()?, from.fraction());
    let mut text = [0 as c_char; ffi::AV_TIMECODE_STR_SIZE as usize];
    // SAFETY: the timecode is plain numbers, and the text has the room that FFmpeg asks for.
    let text = unsafe {
        let mut timecode: ffi::AVTimecode = std::mem::zeroed();
        let rate = Rational(frames, seconds).into();
        super::check(ffi::av_timecode_init_from_string(&mut timecode, rate, start.as_ptr(), std::ptr::null_mut()))
            .ok()?;
        CStr::from_ptr(ffi::av_timecode_make_string(&timecode, text.as_mut_ptr(), shift.ticks(from) as i32))
            .to_str()
            .ok()?
    };
    let (clock, frame) = text.rsplit_once([':', ';'])?;
    let (from, to) = (from.as_f64().round(), to.as_f64().round());
    let drops_frames = text.contains(';') && to % 30.0 == 0.0;
    Some(format!(
        "{clock}{}{:02}",
        if drops_frames { ';' } else { ':' },
        (frame.parse::<f64>().ok()? * to / from).floor()
    ))
}
