//! The `slowshutter` command.

mod args;
mod resolve;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use slowshutter_media::ErrorKind;

use crate::terminal::Terminal;

fn main() -> ExitCode {
    // SAFETY: no other thread has started. The AV1 encoder has no other way to be told to print only errors.
    #[allow(unsafe_code, reason = "a setting for an FFmpeg encoder")]
    unsafe {
        std::env::set_var("SVT_LOG", "1");
    }
    let (job, quiet) = args::Args::parse().command.resolve();
    if let Some(threads) = job.threads {
        // Where the threads cannot be had, the job says so itself.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global();
    }
    let terminal = Terminal::new(quiet, job.output.as_os_str() != "-");
    let result = job.run(&terminal);
    terminal.finish();
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error.kind == ErrorKind::ClosedPipe {
        return ExitCode::SUCCESS;
    }
    terminal::say(&format!("error: {error}"));
    error.hint.inspect(|hint| terminal::say(&format!("  {hint}")));
    ExitCode::from(if error.kind == ErrorKind::Usage { 2 } else { 1 })
}
