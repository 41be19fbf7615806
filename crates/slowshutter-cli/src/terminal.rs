//! What the user sees while a job runs, and how they stop it.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use slowshutter_media::{Error, Message, Observer};

use crate::args::spelt;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// How much is said, and to whom.
#[derive(Clone, Copy, PartialEq)]
pub enum Voice {
    Person,
    ErrorsOnly,
    /// One JSON object to a line.
    Script,
}

/// Speaks for one job, on standard error.
pub struct Terminal {
    voice: Voice,
    input: String,
    /// Draws nothing unless standard error is a terminal.
    bar: ProgressBar,
    reported: Mutex<Option<Instant>>,
}

/// Unlike `eprintln`, this does not panic when standard error has been closed.
fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

/// A job under `nohup` does, and must outlive its terminal.
#[cfg(unix)]
#[allow(unsafe_code, reason = "only the C library tells what a signal does")]
fn ignores_hang_up() -> bool {
    // SAFETY: with no new action, the call only fills in the old one, which is plain data.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// From now on Ctrl-C, or closing the terminal, asks the job to stop, so that it can clear up.
pub fn catch_interrupts() {
    let mut signals = signal_hook::consts::TERM_SIGNALS.to_vec();

    #[cfg(unix)]
    signals.extend((!ignores_hang_up()).then_some(signal_hook::consts::SIGHUP));
    for signal in signals {
        // Where a signal cannot be caught, it ends the program as it always would.
        let _ = signal_hook::flag::register(signal, INTERRUPTED.clone());
    }
}

impl Terminal {
    /// `heading` is shown beside the bar.
    pub fn new(voice: Voice, input: String, heading: String) -> Self {
        let bar = if voice == Voice::Person { ProgressBar::no_length() } else { ProgressBar::hidden() };
        let bar = bar.with_style(style("{prefix}{spinner} {msg}")).with_prefix(heading);
        Self { voice, input, bar, reported: Mutex::default() }
    }

    /// Says `words` to a person, or the `event` with its `fields` to a script.
    pub fn tell(&self, event: &str, mut fields: Value, words: Option<String>) {
        if self.voice == Voice::Script {
            fields["event"] = event.into();
            if !self.input.is_empty() {
                fields["input"] = self.input.clone().into();
            }
            say(&fields.to_string());
        } else if let Some(words) = words.filter(|_| self.voice == Voice::Person || event == "error") {
            self.bar.suspend(|| say(&words));
        }
    }

    pub fn error(&self, error: &Error) {
        let (message, hint) = (spelt(&error.message), error.hint.as_ref().map(spelt));
        let words = format!("error: {message}{}", hint.as_ref().map_or(String::new(), |hint| format!("\n  {hint}")));
        self.tell("error", json!({ "message": message, "hint": hint }), Some(words));
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Observer for Terminal {
    fn note(&self, note: &Message) {
        let text = spelt(note);
        self.tell("note", json!({ "message": text }), Some(format!("note: {text}")));
    }

    fn progress(&self, done: f64, total: Option<f64>) {
        if self.voice == Voice::Script {
            if let Some(mut last) = self
                .reported
                .lock()
                .ok()
                .filter(|last| last.is_none_or(|last| last.elapsed() > Duration::from_millis(250)))
            {
                *last = Some(Instant::now());
                self.tell("progress", json!({ "done": done, "total": total }), None);
            }
        } else if !self.bar.is_hidden() {
            match total {
                Some(total) if self.bar.length().is_none() => {
                    self.bar.set_length((total * 1000.0) as u64);
                    self.bar.set_style(style("{prefix}{wide_bar} {percent:>3}%, {eta} left"));
                }
                Some(_) => {}
                None => self.bar.set_message(format!("{done:.1} s done")),
            }
            self.bar.set_position((done * 1000.0) as u64);
        }
    }

    fn is_cancelled(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}
