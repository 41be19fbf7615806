use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use slowshutter_model::Sharp;
use tempfile::TempPath;

use super::Target;
use super::sequence::Numbering;
use super::staging_folder::StagingFolder;
use crate::clip::Clip;
use crate::error::Context;
use crate::input::Damage;
use crate::paths::{folder_of, is_pipe, name};
use crate::pattern::Pattern;
use crate::timing::Timing;
use crate::{Error, ErrorKind, Job, Observer, Result, Setting, message};

/// A hidden folder beside the output, in which it is written. Dropping this removes whatever was not committed.
pub(crate) struct Staging {
    /// As the user named it.
    output: PathBuf,
    /// With links followed.
    destination: PathBuf,
    pattern: Option<Pattern>,
    overwrite: bool,
    /// `None` for a pipe, which is written as it goes.
    folder: Option<StagingFolder>,
}

fn exists(output: &Path) -> Error {
    Error::writing(output, "it already exists").hint(message!["pass ", Setting::Overwrite, " to replace it"])
}

impl Staging {
    /// Checks that the output may be written.
    pub fn new(job: &Job, target: &Target, clip: &Clip, timing: &Timing) -> Result<Self> {
        let (output, overwrite) = (&job.output, job.settings.overwrite == Some(true));
        let pattern = if let Target::Pictures(_, pattern) = target { pattern.clone() } else { None };
        let destination = output.canonicalize().unwrap_or_else(|_| output.clone());
        let mut staging = Self { output: output.clone(), destination, pattern, overwrite, folder: None };
        let special = output.metadata().ok().filter(|file| !file.is_file());
        if is_pipe(output) || matches!(target, Target::Y4m) && special.as_ref().is_some_and(|file| !file.is_dir()) {
            return Ok(staging);
        } else if special.is_some() {
            return Err(Error::writing(output, "it is not a plain file"));
        } else if !folder_of(output).is_dir() {
            return Err(Error::writing(output, format!("there is no folder {}", folder_of(output).display())));
        }

        let in_the_way = match &staging.pattern {
            None => output.symlink_metadata().map(|_| output.clone()).into_iter().collect(),
            Some(pattern) => {
                let numbers = Numbering::new(clip, timing).planned();
                let existing = pattern.existing().writing(output)?.into_iter();
                existing.filter(|(number, _)| numbers.contains(number)).map(|(_, file)| file).collect::<Vec<_>>()
            }
        };
        let mask = if let Some(Sharp::Mask(mask)) = &job.settings.sharp { Some(mask) } else { None };
        let inputs = || clip.files.iter().chain(mask);
        let input = match &in_the_way[..] {
            [file] => inputs().any(|input| same_file::is_same_file(input, file).unwrap_or(false)).then_some(file),
            [] => None,
            files => {
                let inputs: HashSet<_> = inputs().flat_map(|input| input.canonicalize()).collect();
                files.iter().find(|file| file.canonicalize().is_ok_and(|file| inputs.contains(&file)))
            }
        };
        if let Some(file) = input {
            return Err(Error::writing(file, "it is the input").hint("choose another name"));
        } else if let Some(file) = in_the_way.first().filter(|_| !overwrite) {
            // A video's stated length may be a frame off.
            let expected = timing
                .stated(clip)
                .map_or(1, |played| played.duration().ticks(timing.rate) - i64::from(clip.frame_count.is_none()));
            let is_whole = staging.pattern.is_none() || in_the_way.len() as i64 >= expected;
            let skipped = Error::new(ErrorKind::Skipped, format!("{} already exists", output.display()));
            return Err(if is_whole && job.settings.skip_existing == Some(true) { skipped } else { exists(file) });
        }
        let folder = StagingFolder::new(folder_of(&staging.destination));
        staging.folder = Some(folder.map_err(|why| why.kind()).writing(output)?);
        Ok(staging)
    }

    /// Where a single output file is written.
    pub fn file(&self) -> PathBuf {
        let name = self.destination.file_name().unwrap_or_default();
        self.folder.as_ref().map_or_else(|| self.output.clone(), |folder| folder.path().join(name))
    }

    /// Ends a job: the output gets its name, or another if the source is damaged.
    pub fn conclude(self, clip: &Clip, damage: Option<Damage>, observer: &dyn Observer) -> Result<()> {
        if observer.is_cancelled() {
            return Err(Error::cancelled());
        } else if clip.watch.as_ref().is_some_and(|watch| watch.has_shrunk()) {
            return Err(
                Error::reading(&clip.path, "it became shorter while it was read").hint("let it be written whole first")
            );
        }
        let Some(damage) = damage else { return self.commit(observer) };
        let damaged = Error::new(ErrorKind::Damaged, format!("{} is {damage}", name(&clip.path, "standard input")));
        Err(damaged.hint(format!("all that could be decoded is in {}", self.commit_as_partial()?)))
    }

    /// Gives the output its name.
    fn commit(self, observer: &dyn Observer) -> Result<()> {
        let files = self.staged()?;
        for file in &files {
            self.place(file, &self.final_name(file, ""))?;
        }
        if let Some(pattern) = self.pattern.as_ref().filter(|_| self.overwrite) {
            let others = pattern.existing().map_or(0, |all| all.len().saturating_sub(files.len()));
            if others > 0 {
                observer.say(format!("{others} earlier files also match {}", self.output.display()));
            }
        }
        Ok(())
    }

    /// Names the output `NAME.partial.EXT`, and returns that name.
    fn commit_as_partial(self) -> Result<String> {
        if self.folder.is_none() {
            return Ok(name(&self.output, "the output"));
        }
        let files = self.staged()?;
        let is_free = |mark: &String| self.overwrite || files.iter().all(|file| !self.final_name(file, mark).exists());
        let marks = std::iter::once(".partial".to_owned()).chain((2..).map(|n| format!(".partial-{n}")));
        let mark = marks.into_iter().find(is_free).unwrap_or_default();
        for file in &files {
            self.place(file, &self.final_name(file, &mark))?;
        }
        Ok(self.final_name(&self.output, &mark).display().to_string())
    }

    fn staged(&self) -> Result<Vec<PathBuf>> {
        let Some(folder) = &self.folder else { return Ok(Vec::new()) };
        folder.files().writing(&self.output)
    }

    /// Where a staged file goes, with `mark` before its extension.
    fn final_name(&self, file: &Path, mark: &str) -> PathBuf {
        let mut name = file.file_stem().unwrap_or_default().to_owned();
        name.push(mark);
        self.destination.with_file_name(name).with_added_extension(file.extension().unwrap_or_default())
    }

    fn place(&self, file: &Path, name: &Path) -> Result<()> {
        let file = TempPath::try_from_path(file).writing(name)?;
        let placed = if self.overwrite { file.persist(name) } else { file.persist_noclobber(name) };
        placed.map_err(|why| match why.error.kind() {
            io::ErrorKind::AlreadyExists => exists(name),
            _ => Error::writing(name, why.error.to_string()),
        })
    }
}
