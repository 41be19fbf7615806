//! The `slowshutter` command.

mod allocator;
mod args;
mod batch;
mod manual;
mod names;
mod settings;
mod terminal;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use clap::ArgMatches;
use slowshutter_media::{Error, ErrorKind, Feature, Input, Job, Observer, Settings, drop_results, is_pipe};

use crate::terminal::{Terminal, Voice};

fn main() -> ExitCode {
    // SAFETY: no other thread has started. The AV1 encoder has no other way to be told to print only errors.
    #[allow(unsafe_code, reason = "a setting for an FFmpeg encoder")]
    unsafe {
        std::env::set_var("SVT_LOG", "1");
    }
    allocator::keep_freed_memory();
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

fn paths(matches: &ArgMatches, id: &str) -> Vec<PathBuf> {
    matches.try_get_many(id).ok().flatten().into_iter().flatten().cloned().collect()
}

fn run(voice: &mut Voice) -> Result<ExitCode, Error> {
    let matches = args::parse()?;
    let (name, matches) = matches.subcommand().expect("a command is required");
    let is_for_script = matches!(matches.try_get_one::<String>("progress"), Ok(Some(kind)) if kind == "json");
    allocator::IS_FOR_SCRIPT.store(is_for_script, Ordering::Relaxed);
    *voice = if is_for_script { Voice::Script } else { Voice::Person };
    let (inputs, output) = (paths(matches, "inputs"), paths(matches, "output").pop());
    let done = |()| ExitCode::SUCCESS;
    match name {
        "man" => return print(manual::page().map_err(|why| Error::usage(why.to_string()))?).map(done),
        "completions" => {
            let (shell, mut script) =
                (matches.get_one::<clap_complete::Shell>("shell").expect("it is required"), Vec::new());
            clap_complete::generate(*shell, &mut args::root(), "slowshutter", &mut script);
            return print(script).map(done);
        }
        "preview" => return preview(matches, &inputs[0], output),
        _ => {}
    }
    let feature = [Feature::Trail, Feature::Blur, Feature::Still].into_iter().find(|feature| feature.name() == name);
    let (mut settings, notes) = settings::of_command(matches, feature)?;
    if (settings.quiet == Some(true) || name == "sample") && !is_for_script {
        *voice = Voice::ErrorsOnly;
    }
    let terminal = Terminal::new(*voice, String::new(), String::new());
    notes.iter().for_each(|note| terminal.note(note));
    let jobs = match feature {
        Some(feature) if settings::is_on(matches, "print-settings") => {
            // The file may be saved anywhere.
            settings.rebase(&std::env::current_dir().unwrap_or_default());
            return print(settings.to_file(&[feature])).map(done);
        }
        Some(feature) => jobs(feature, settings, inputs, output.as_deref(), &terminal)?,
        None if name == "join" => {
            let settings = Settings { codec: None, crf: None, encoder_option: None, ..settings };
            let job = Job {
                input: Input::Path(inputs[0].clone()),
                output: output.expect("it is required"),
                feature: Feature::Blur,
                settings,
            };
            return Ok(batch::run(&[job], *voice, false, |job, terminal| job.join(&paths(matches, "parts"), terminal)));
        }
        None => {
            let (settings, output) =
                (Settings { amount: "0".parse().ok(), ..settings }, output.unwrap_or("sample.mp4".into()));
            let job = Job { input: Input::Sample, output, feature: Feature::Trail, settings };
            return Ok(batch::run(&[job], *voice, false, |job, terminal| job.run(terminal)));
        }
    };
    if settings::is_on(matches, "dry-run") {
        return Ok(batch::run(&jobs, *voice, false, |job, terminal| print(job.describe(terminal)?.join("\n") + "\n")));
    }
    let names_output = output.as_ref() != Some(&jobs[0].output) && !is_pipe(&jobs[0].output);
    Ok(batch::run(&jobs, *voice, names_output, |job, terminal| job.run(terminal)))
}

/// One job for each input, or one still of them all.
fn jobs(
    feature: Feature,
    settings: Settings,
    mut inputs: Vec<PathBuf>,
    output: Option<&Path>,
    terminal: &Terminal,
) -> Result<Vec<Job>, Error> {
    if feature == Feature::Still {
        drop_results(&mut inputs);
        let output = names::STILL.output(&inputs[0], output);
        let input = if let [one] = &inputs[..] { Input::Path(one.clone()) } else { Input::Photos(inputs) };
        return Ok(vec![Job { input, output, feature, settings }]);
    }
    let naming =
        if feature == Feature::Trail { names::TRAIL } else { names::BLUR }.for_codec(settings.codec.as_deref());
    let job = |names::Pair { input, output, may_be_anothers }| {
        let settings =
            Settings { skip_existing: settings.skip_existing.filter(|_| !may_be_anothers), ..settings.clone() };
        Job { input: Input::Path(input), output, feature, settings }
    };
    Ok(naming.pairs(&inputs, output, terminal)?.into_iter().map(job).collect())
}

fn preview(matches: &ArgMatches, input: &Path, asked: Option<PathBuf>) -> Result<ExitCode, Error> {
    let (settings, panels) =
        settings::of_preview(matches, &Terminal::new(Voice::Person, String::new(), String::new()))?;
    let output = names::PREVIEW.output(input, asked.as_deref());
    let output = if asked.is_none() && settings.overwrite.is_none() { names::unused(output) } else { output };
    let job = Job { input: Input::Path(input.to_owned()), output, feature: panels[0].feature, settings };
    Ok(batch::run(&[job], Voice::Person, asked.is_none(), |job, terminal| job.preview(&panels, terminal)))
}
