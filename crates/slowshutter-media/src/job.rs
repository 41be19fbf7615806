use std::path::PathBuf;

use crate::output::Target;
use crate::{Feature, Message, Result, Settings, Task, effect, still};

/// One effect on one source, written to one output.
#[derive(Clone, Debug)]
pub struct Job {
    /// Where frames come from.
    pub input: Input,
    /// A file, `-` for Y4M on standard output, or a numbered sequence. The extension picks the format.
    pub output: PathBuf,
    /// What is made. A still with a video or a sequence as output is shown building up.
    pub feature: Feature,
    /// Its look, its range, and how it is read and written.
    pub settings: Settings,
}

/// Where frames come from.
#[derive(Clone, Debug)]
pub enum Input {
    /// A video, `-` for Y4M on standard input, a picture, a numbered sequence (`%04d`), or a folder of pictures.
    Path(PathBuf),
    /// Photographs for a still: files, folders and patterns, put in the order in which they were taken.
    Photos(Vec<PathBuf>),
    /// A few seconds of lamps on a fairground wheel, drawn on the spot.
    Sample,
}

/// Watches a job. It is called from any thread.
pub trait Observer: Send + Sync {
    /// Something that the user should know: a choice that was made, or something that the output cannot hold.
    /// A job says each thing once.
    fn note(&self, _note: &Message) {}

    /// How many seconds of the source are done, and how many there are if that is known.
    fn progress(&self, _done: f64, _total: Option<f64>) {}

    /// Whether to stop, leaving nothing behind.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Hears nothing, and never stops a job.
impl Observer for () {}

impl dyn Observer + '_ {
    pub(crate) fn say(&self, note: impl Into<Message>) {
        self.note(&note.into());
    }
}

impl Job {
    /// Does the job. The output appears under its name only when it is whole.
    pub fn run(&self, observer: &dyn Observer) -> Result<()> {
        Task::perform(self, observer, |task| match self.feature {
            Feature::Still => still::run(task, &Target::of(task)?),
            Feature::Trail | Feature::Blur => effect::run(task, &Target::of(task)?),
        })
    }
}
