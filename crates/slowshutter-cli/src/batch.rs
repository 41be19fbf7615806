//! Runs jobs one after another, and sums up.

use std::process::ExitCode;

use serde_json::json;
use slowshutter_media::{Error, ErrorKind, Input, Job, is_pipe};

use crate::terminal::{self, Terminal, Voice};

pub fn status(error: &Error) -> ExitCode {
    ExitCode::from(if error.kind == ErrorKind::Usage { 2 } else { 1 })
}

/// Does `work` for each job. One that fails does not stop the rest. With `names_output`, each output's name is said.
pub fn run(
    jobs: &[Job],
    voice: Voice,
    names_output: bool,
    work: impl Fn(&Job, &Terminal) -> Result<(), Error>,
) -> ExitCode {
    // A job that writes to a pipe has nothing to clear up, and may be waiting on that pipe.
    if jobs.iter().all(|job| !is_pipe(&job.output)) {
        terminal::catch_interrupts();
    }
    let (mut done, mut skipped, mut failed) = (0, 0, Vec::new());
    for (n, job) in (1..).zip(jobs) {
        let input = if let Input::Path(path) = &job.input { path.display().to_string() } else { String::new() };
        let heading = if jobs.len() > 1 { format!("{n}/{} ", jobs.len()) } else { String::new() };
        let (terminal, output) = (Terminal::new(voice, input.clone(), heading), job.output.display().to_string());
        let result = work(job, &terminal);
        terminal.clear();
        match result {
            Ok(()) => {
                terminal.tell("done", json!({ "output": output }), names_output.then(|| format!("wrote {output}")));
                done += 1;
            }
            Err(error) if error.kind == ErrorKind::Skipped => {
                terminal.tell("skipped", json!({ "output": output }), Some(format!("skipped: {error}")));
                skipped += 1;
            }
            Err(error) if error.kind == ErrorKind::ClosedPipe => return ExitCode::SUCCESS,
            Err(error) => {
                terminal.error(&error);
                if jobs.len() == 1 {
                    return status(&error);
                }
                if error.kind == ErrorKind::Cancelled {
                    break;
                }
                failed.push(input);
            }
        }
    }
    if jobs.len() > 1 {
        let list = if failed.is_empty() { String::new() } else { format!("; failed: {}", failed.join(", ")) };
        let passed = if skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
        let summary = format!("{done} of {} done{passed}{list}", jobs.len());
        Terminal::new(voice, String::new(), String::new()).tell(
            "summary",
            json!({ "done": done, "skipped": skipped, "failed": failed }),
            Some(summary),
        );
    }
    if done + skipped == jobs.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
