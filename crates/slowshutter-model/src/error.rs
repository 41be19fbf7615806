use crate::Span;

/// A value that a setting cannot have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{setting} must be {expected}")]
pub struct SettingError {
    /// The setting's name.
    pub setting: &'static str,
    /// What it may be.
    pub expected: &'static str,
}

/// A frame that does not follow the one before it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a frame from {} to {} is out of order: it must start where the last one ended, and end later", .0.start, .0.end)]
pub struct OutOfOrder(pub Span);
