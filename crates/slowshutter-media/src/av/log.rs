//! FFmpeg explains its errors only in its log, so the log is caught and put into ours.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int, c_void};

use ffmpeg::ffi;

#[cfg(all(target_arch = "x86_64", not(windows)))]
type Arguments = *mut ffi::__va_list_tag;
#[cfg(not(all(target_arch = "x86_64", not(windows))))]
type Arguments = ffi::va_list;

thread_local! {
    /// The first errors that FFmpeg has logged on this thread since they were last taken, and who logged each.
    static LOGGED: RefCell<Vec<(usize, String)>> = const { RefCell::new(Vec::new()) };
}

unsafe extern "C" fn catch(who: *mut c_void, level: c_int, format: *const c_char, arguments: Arguments) {
    if level > ffi::AV_LOG_ERROR {
        return;
    }
    let mut line = [0 as c_char; 256];
    // SAFETY: FFmpeg passes a format with its arguments, and the formatter ends the line with a NUL within its length.
    let line = unsafe {
        ffi::av_log_format_line2(who, level, format, arguments, line.as_mut_ptr(), line.len() as c_int, &mut 0);
        CStr::from_ptr(line.as_ptr()).to_string_lossy()
    };
    let _ = LOGGED.try_with(|logged| {
        let mut logged = logged.borrow_mut();
        if logged.len() < 8 {
            logged.push((who as usize, line.trim().trim_end_matches('.').to_owned()));
        }
    });
}

pub(crate) fn init() {
    // SAFETY: the callback is a plain function that may run on any thread.
    unsafe { ffi::av_log_set_callback(Some(catch)) }
    take();
}

pub(super) fn take() -> Vec<(usize, String)> {
    LOGGED.take()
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
}

impl From<ffmpeg::Error> for Fault {
    fn from(code: ffmpeg::Error) -> Self {
        let text = take().first().map_or_else(|| code.to_string(), |(_, reason)| format!("{reason} ({code})"));
        Self { code: Some(code), text }
    }
}
