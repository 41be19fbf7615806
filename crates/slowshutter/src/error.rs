use crate::{Format, OutOfOrder, SizeError, Time};

/// Why a frame was refused. The effect that refused it is left as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    #[error(transparent)]
    Size(#[from] SizeError),
    #[error("{0:?} is not a valid format: integers have 8 to 16 bits, YUV is not float, and gamma is from 0.2 to 5")]
    Format(Format),
    #[error("the format has {expected} planes, but {found} were given")]
    PlaneCount { expected: usize, found: usize },
    #[error("expected {expected} passes, but got {found}")]
    PassCount { expected: usize, found: usize },
    #[error("plane {plane} has a stride of {stride} bytes, but a row takes {row}")]
    Stride { plane: usize, stride: usize, row: usize },
    #[error("plane {plane} has {found} bytes, but its rows take {expected}")]
    PlaneLength { plane: usize, expected: usize, found: usize },
    #[error("expected a size of {expected:?}, but got {found:?}")]
    SizeMismatch { expected: (usize, usize), found: (usize, usize) },
    #[error("expected a frame in {expected:?}, but got {found:?}")]
    FormatMismatch { expected: Format, found: Format },
    #[error(transparent)]
    OutOfOrder(#[from] OutOfOrder),
    #[error("the clip has no frame at {0}")]
    NoFrame(Time),
    #[error("a frame at {time} came after one at {previous}")]
    Backwards { time: Time, previous: Time },
}
