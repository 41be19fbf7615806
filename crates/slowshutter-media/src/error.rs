use std::fmt::Display;
use std::path::Path;

use crate::paths::name;

/// Why a job did not finish.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What sort of trouble it is.
    pub kind: ErrorKind,
    /// Names the file or setting, and what is wrong with it.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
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
}

impl Error {
    /// An error without a hint.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), hint: None }
    }

    /// An error of [`ErrorKind::Usage`].
    pub fn usage(message: impl Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "interrupted; nothing was written")
    }

    pub(crate) fn reading(path: &Path, why: impl Display) -> Self {
        Self::new(ErrorKind::Failed, format!("cannot read {}: {why}", name(path, "standard input")))
    }

    pub(crate) fn writing(path: &Path, why: impl Display) -> Self {
        Self::new(ErrorKind::Failed, format!("cannot write {}: {why}", name(path, "standard output")))
    }

    /// Adds what to do about it.
    pub fn hint(self, hint: impl Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    pub(crate) fn kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }
}

impl From<slowshutter::Error> for Error {
    fn from(error: slowshutter::Error) -> Self {
        Self::new(ErrorKind::Failed, error)
    }
}

/// Names the file in another library's error.
pub(crate) trait Context<T> {
    fn reading(self, path: &Path) -> Result<T, Error>;
    fn writing(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn reading(self, path: &Path) -> Result<T, Error> {
        self.map_err(|why| Error::reading(path, why))
    }

    fn writing(self, path: &Path) -> Result<T, Error> {
        self.map_err(|why| Error::writing(path, why))
    }
}
