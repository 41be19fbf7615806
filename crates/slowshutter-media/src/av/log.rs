//! FFmpeg explains its errors only in its log, so the log is caught and put into ours.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int, c_void};

use ffmpeg::ffi;

#[cfg(all(target_arch = "x86_64", not(windows)))]
type Arguments = *mut ffi::__va_list_tag;
#[cfg(not(all(target_arch = "x86_64", not(windows))))]
type Arguments = ffi::va_list;

thread_local! {
    /// The first things that FFmpeg has logged on this thread since they were last taken.
    static LOGGED: RefCell<Vec<Line>> = const { RefCell::new(Vec::new()) };
}

/// How many warnings are kept, and how many errors.
const MOST_LINES: usize = 4;

pub(super) struct Line {
    /// The address of the context that logged it.
    pub who: usize,
    pub is_error: bool,
    pub text: String,
}

unsafe extern "C" fn catch(who: *mut c_void, level: c_int, format: *const c_char, arguments: Arguments) {
    if level > ffi::AV_LOG_WARNING {
        return;
    }
    let mut line = [0 as c_char; 256];
    // SAFETY: FFmpeg passes a format with its arguments, and the formatter ends the line with a NUL within its length.
    let line = unsafe {
        ffi::av_log_format_line2(who, level, format, arguments, line.as_mut_ptr(), line.len() as c_int, &mut 0);
        CStr::from_ptr(line.as_ptr()).to_string_lossy()
    };
    let _ = LOGGED.try_with(|logged| {
        let (mut logged, is_error) = (logged.borrow_mut(), level <= ffi::AV_LOG_ERROR);
        if logged.iter().filter(|line| line.is_error == is_error).count() < MOST_LINES {
            logged.push(Line { who: who as usize, is_error, text: line.trim().trim_end_matches('.').to_owned() });
        }
    });
}

/// Takes over FFmpeg's log, which is one for the whole process.
///
/// FFmpeg then prints nothing, and errors give its reasons. Without this, damage that a demuxer reports only in the
/// log goes unseen, as in a live Matroska recording that was cut short.
pub fn capture_ffmpeg_log() {
    // SAFETY: the callback is a plain function that may run on any thread.
    unsafe { ffi::av_log_set_callback(Some(catch)) }
}

pub(super) fn take() -> Vec<Line> {
    LOGGED.take()
}

/// Forgets what has been logged on this thread.
pub(crate) fn clear_log() {
    take();
}

/// An FFmpeg error, with the reason from the log if there is one.
#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub(crate) struct Fault {
    pub code: Option<ffmpeg::Error>,
    text: String,
}

impl Fault {
    pub fn new(text: impl std::fmt::Display) -> Self {
        Self { code: None, text: text.to_string() }
    }

    /// With all that was logged. Encoders often give their reason as a warning, before a vague error.
    pub fn of_encoder(code: ffmpeg::Error) -> Self {
        let mut reasons: Vec<_> = take().into_iter().map(|line| line.text).collect();
        reasons.dedup();
        Self {
            code: Some(code),
            text: if reasons.is_empty() { code.to_string() } else { format!("{} ({code})", reasons.join("; ")) },
        }
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.code == Some(ffmpeg::Error::Other { errno: libc::ENOMEM })
    }
}

impl From<Fault> for crate::Message {
    fn from(fault: Fault) -> Self {
        fault.text.into()
    }
}

impl From<ffmpeg::Error> for Fault {
    fn from(code: ffmpeg::Error) -> Self {
        let reason = take().into_iter().find(|line| line.is_error);
        Self {
            code: Some(code),
            text: reason.map_or_else(|| code.to_string(), |reason| format!("{} ({code})", reason.text)),
        }
    }
}
