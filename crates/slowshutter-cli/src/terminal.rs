//! What the user sees while a job runs, and how they stop it.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use slowshutter_media::Observer;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    quiet: bool,
    /// Draws nothing unless standard error is a terminal.
    bar: ProgressBar,
}

/// Unlike `eprintln`, this does not panic when standard error has been closed.
pub fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

impl Terminal {
    /// A job that `writes_files` is told of Ctrl-C, so that it can clear up. Any other simply ends.
    pub fn new(quiet: bool, writes_files: bool) -> Self {
        if writes_files {
            // Under `nohup` a signal is already ignored, and stays so.
            let _ = ctrlc::try_set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
        }
        let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        Self { quiet, bar: bar.with_style(style("{spinner} {msg}")) }
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}

impl Observer for Terminal {
    fn note(&self, text: &str) {
        if !self.quiet {
            self.bar.suspend(|| say(&format!("note: {text}")));
        }
    }

    fn progress(&self, done: f64, total: Option<f64>) {
        if self.bar.is_hidden() {
            return;
        }
        match total {
            Some(total) if self.bar.length().is_none() => {
                self.bar.set_length((total * 1000.0) as u64);
                self.bar.set_style(style("{wide_bar} {percent:>3}%, {eta} left"));
            }
            Some(_) => {}
            None => self.bar.set_message(format!("{done:.1} s done")),
        }
        self.bar.set_position((done * 1000.0) as u64);
    }

    fn is_cancelled(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}
