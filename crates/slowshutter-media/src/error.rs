use std::fmt::Display;
use std::path::Path;

use slowshutter_model::SettingsError;

use crate::paths::name;
use crate::{Message, message};

/// Why a job did not finish.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What sort of trouble it is.
    pub kind: ErrorKind,
    /// Names the file or setting, and what is wrong with it.
    pub message: Message,
    /// What to do about it.
    pub hint: Option<Message>,
}

/// The sorts of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The job asks for something that cannot be.
    Usage,
    /// A file could not be read or written.
    Failed,
    /// The source is damaged. What could be decoded has been written under another name.
    Damaged,
    /// The observer stopped the job.
    Cancelled,
    /// The program that read the output has gone.
    ClosedPipe,
    /// The output is there already, and the job was told to pass over such.
    Skipped,
}

impl Error {
    /// An error without a hint.
    pub fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self { kind, message: message.into(), hint: None }
    }

    /// An error of [`ErrorKind::Usage`].
    pub fn usage(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "interrupted; nothing was written")
    }

    /// An error that names the file which could not be read.
    pub fn reading(path: &Path, why: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Failed, message![format!("cannot read {}: ", name(path, "standard input")), why])
    }

    pub(crate) fn writing(path: &Path, why: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Failed, message![format!("cannot write {}: ", name(path, "standard output")), why])
    }

    /// Adds what to do about it.
    pub fn hint(self, hint: impl Into<Message>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub(crate) fn kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}

impl From<slowshutter::Error> for Error {
    fn from(error: slowshutter::Error) -> Self {
        Self::new(ErrorKind::Failed, error.to_string())
    }
}

impl From<SettingsError> for Error {
    fn from(SettingsError { message, hint }: SettingsError) -> Self {
        Self { kind: ErrorKind::Usage, message, hint }
    }
}

/// Names the file in another library's error.
pub(crate) trait Context<T> {
    fn reading(self, path: &Path) -> Result<T, Error>;
    fn writing(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn reading(self, path: &Path) -> Result<T, Error> {
        self.map_err(|why| Error::reading(path, why.to_string()))
    }

    fn writing(self, path: &Path) -> Result<T, Error> {
        self.map_err(|why| Error::writing(path, why.to_string()))
    }
}
