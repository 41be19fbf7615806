//! The `slowshutter` command.

mod args;
mod batch;
mod manual;
mod names;
mod resolve;
mod settings;
mod terminal;
mod values;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use slowshutter_media::{Error, ErrorKind, Job, Observer, RenderPasses, is_pipe};

use crate::args::{Args, Command, Common, Progress, Writing};
use crate::terminal::{Terminal, Voice};

fn main() -> ExitCode {
    // SAFETY: no other thread has started. The AV1 encoder has no other way to be told to print only errors.
    #[allow(unsafe_code, reason = "a setting for an FFmpeg encoder")]
    unsafe {
        std::env::set_var("SVT_LOG", "1");
    }
    slowshutter_media::capture_ffmpeg_log();
    slowshutter_media::allow_mapped_files();
    let mut voice = Voice::Person;
    run(&mut voice).unwrap_or_else(|error| {
        Terminal::new(voice, String::new(), String::new()).error(&error);
        batch::status(&error)
    })
}

fn print(bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    match std::io::stdout().write_all(bytes.as_ref()) {
        Err(why) if why.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::new(ErrorKind::Failed, format!("cannot write standard output: {why}")))
        }
        _ => Ok(()),
    }
}

impl Command {
    fn common(&self) -> Option<&Common> {
        match self {
            Self::Trail(args) => Some(&args.common),
            Self::Blur(args) => Some(&args.common),
            Self::Still(args) => Some(&args.common),
            _ => None,
        }
    }

    fn voice(&self) -> Voice {
        let writing =
            if let Self::Sample(writing) = self { Some(writing) } else { self.common().map(|common| &common.writing) };
        match writing {
            Some(Writing { progress: Some(Progress::Json), .. }) => Voice::Script,
            Some(Writing { quiet: true, .. }) => Voice::ErrorsOnly,
            _ => Voice::Person,
        }
    }
}

/// Reads the command line, and then again with what its look and settings file stand for.
fn parse(voice: &mut Voice) -> Result<(Command, String), Error> {
    // On Windows, the shell leaves `*.mp4` to the program.
    let (root, mut words) = (Args::command(), wild::args_os().collect::<Vec<_>>());
    let read = |words: &[_]| {
        let matches = root.clone().get_matches_from(words);
        let command = Args::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
        let (name, own) = matches.subcommand().expect("a command is required");
        (command, root.find_subcommand(name).expect("it was matched"), own.clone())
    };
    let (command, definition, typed) = read(&words);
    *voice = command.voice();
    let (more, notes) = settings::expand(definition, &typed)?;
    words.splice(2..2, more);
    let (command, _, matches) = read(&words);
    *voice = command.voice();
    notes.iter().for_each(|note| Terminal::new(*voice, String::new(), String::new()).note(note));
    Ok((command, settings::print(definition, &matches)))
}

fn run(voice: &mut Voice) -> Result<ExitCode, Error> {
    let (command, as_file) = parse(voice)?;
    let done = |()| ExitCode::SUCCESS;
    let jobs = match &command {
        _ if command.common().is_some_and(|common| common.print_settings) => return print(as_file).map(done),
        Command::Man => return print(manual::page().map_err(Error::usage)?).map(done),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Args::command(), "slowshutter", &mut script);
            return print(script).map(done);
        }
        Command::Sample(writing) => {
            let voice = if *voice == Voice::Person { Voice::ErrorsOnly } else { *voice };
            return Ok(batch::run(&[writing.sample()], voice, false, |job, terminal| job.run(terminal)));
        }
        Command::Preview(args) => {
            let effects = args.effects()?;
            let preview = |job: &Job, terminal: &Terminal| job.preview(args.at, &effects, terminal);
            return Ok(batch::run(&[args.job(effects[0].1.clone())], *voice, args.output.is_none(), preview));
        }
        Command::Still(args) => vec![args.job()?],
        Command::Trail(args) => {
            let effect = args.look.effect(args.amount.or(args.half_life), &args.common.shared);
            args.common.jobs(names::TRAIL, &effect, &RenderPasses::default())?
        }
        Command::Blur(args) => {
            args.common.jobs(names::BLUR, &args.look.effect(args.shutter, &args.common.shared), &args.look.passes())?
        }
    };
    let common = command.common().expect("the other commands have returned");
    if common.dry_run {
        return Ok(batch::run(&jobs, *voice, false, |job, terminal| print(job.describe(terminal)?.join("\n") + "\n")));
    }
    let names_output = common.writing.output.as_ref() != Some(&jobs[0].output) && !is_pipe(&jobs[0].output);
    Ok(batch::run(&jobs, *voice, names_output, |job, terminal| job.run(terminal)))
}
