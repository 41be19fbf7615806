use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::{AsFrame, Error, Span, Time};

/// A clip whose frames can be had in any order: a seekable reader, or a host's timeline.
///
/// Time is 0 at the first frame, and each frame starts where the last one ended. All have one size and format.
pub trait Source {
    /// Why a frame could not be had. It may also say that the caller wants to stop.
    type Error: From<Error>;

    /// When the frame that shows at `time` is shown, or `None` outside the clip.
    fn span_at(&self, time: Time) -> Result<Option<Span>, Self::Error>;

    /// The frame that is shown during a `span` that [`Self::span_at`] gave.
    fn frame(&self, span: Span) -> Result<Arc<dyn AsFrame>, Self::Error>;

    /// What that frame's analysis is cached under. It must change whenever the pixels do, and differ between sources
    /// that share a cache. The default suits one source that never changes.
    fn key(&self, span: Span) -> u64 {
        hash(span.start)
    }

    /// Whether that frame is known to start a scene, whatever it looks like.
    fn is_marked_as_cut(&self, _span: Span) -> bool {
        false
    }
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The frame that shows just before `time`.
pub(crate) fn span_before<S: Source>(source: &S, time: Time) -> Result<Option<Span>, S::Error> {
    // Two frames are never so close as the smallest unit of a `Duration`.
    source.span_at(time - std::time::Duration::from_nanos(1).into())
}
