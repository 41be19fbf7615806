//! The frames that have been pushed to a stream and are still needed, as a [`Source`].

use std::collections::VecDeque;
use std::sync::Arc;

use crate::{AsFrame, Error, Source, Span, Time};

pub(crate) struct Buffered {
    pub span: Span,
    /// `None` where no shutter sees it.
    pub pixels: Option<Arc<dyn AsFrame>>,
    pub is_cut: bool,
}

#[derive(Default)]
pub(crate) struct Lookahead {
    pub frames: VecDeque<Buffered>,
    pub is_finished: bool,
}

/// Why a stream cannot go on.
pub(crate) enum Stop {
    /// It needs a frame that has not been pushed yet.
    Waiting,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Lookahead {
    /// How many frames end by `time`.
    fn count_until(&self, time: Time) -> usize {
        self.frames.partition_point(|frame| frame.span.end <= time)
    }

    /// The latest frame's span.
    pub fn latest(&self) -> Option<Span> {
        self.frames.back().map(|frame| frame.span)
    }

    /// Lets go of all but the last `kept` frames that end by `time`, and gives when the last one to go ended.
    pub fn release(&mut self, time: Time, kept: usize) -> Option<Time> {
        let count = self.count_until(time).saturating_sub(kept).min(self.frames.len().saturating_sub(1));
        self.frames.drain(..count).next_back().map(|frame| frame.span.end)
    }
}

impl Source for Lookahead {
    type Error = Stop;

    fn span_at(&self, time: Time) -> Result<Option<Span>, Stop> {
        match self.frames.get(self.count_until(time)) {
            None if !self.is_finished => Err(Stop::Waiting),
            frame => Ok(frame.map(|frame| frame.span).filter(|span| span.start <= time)),
        }
    }

    fn frame(&self, span: Span) -> Result<Arc<dyn AsFrame>, Stop> {
        let frame = self.frames.get(self.count_until(span.start)).and_then(|frame| frame.pixels.clone());
        Ok(frame.ok_or(Error::NoFrame(span.start))?)
    }

    fn is_marked_as_cut(&self, span: Span) -> bool {
        self.frames.get(self.count_until(span.start)).is_some_and(|frame| frame.is_cut)
    }
}
