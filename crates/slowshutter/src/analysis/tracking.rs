//! A followed subject's path. It is tracked once, and each frame's point is kept.

use std::sync::Arc;

use super::Analysis;
use crate::source::hash;
use crate::{Point, Source, Span, Subject, Time};

impl<S: Source> Analysis<'_, S> {
    /// Where the thing that is at `point` at the time `from` is in the frame shown during `span`, unless that is over
    /// by then.
    pub fn subject(&self, point: Point, from: Time, span: Span) -> Result<Option<Point>, S::Error> {
        if span.end <= from {
            return Ok(None);
        }
        let path = hash(("subject", point.get().map(f32::to_bits), from));
        let key = |span: Span| hash((path, self.key(span)));
        if let Some(found) = self.cache.get(key(span)) {
            return Ok(Some(found));
        }
        // The tracker is of use only if the frame that it has reached is still the same.
        let is_of_use =
            |own: &Arc<(Subject, Span)>| own.1.end <= span.start && self.cache.get::<Point>(key(own.1)).is_some();
        let (mut subject, mut time) = self
            .cache
            .get(path)
            .filter(is_of_use)
            .map_or((Subject::new(point), from), |own| (own.0.clone(), own.1.end));
        while let Some(next) = self.source.span_at(time)? {
            let found = self.cache.put(key(next), next.end, subject.follow(&self.frame(next)?.as_frame()));
            if next.end >= span.end {
                self.cache.put(path, next.end, Arc::new((subject, next)));
                return Ok(Some(found));
            }
            time = next.end;
        }
        Ok(None)
    }
}
