use std::ops::Range;

use exr::meta::attribute::IntegerBounds;

/// A rectangle of pixels, in the file's own coordinates.
pub(crate) type Window = IntegerBounds;

/// The smallest window that holds both.
pub(crate) fn union(a: Window, b: Window) -> Window {
    let (start, end) = (a.position.min(b.position), a.end().max(b.end()));
    Window::new(start, ((end.0.abs_diff(start.0)) as usize, (end.1.abs_diff(start.1)) as usize))
}

/// For row `y` of `own`: the row of `other` that lies there, and the columns that they share, counted in each.
pub(crate) fn overlap(own: Window, y: usize, other: Window) -> Option<(usize, Range<usize>, Range<usize>)> {
    let row = usize::try_from(i64::from(own.position.1) + y as i64 - i64::from(other.position.1)).ok()?;
    let (start, end) = (own.position.0.max(other.position.0), own.end().0.min(other.end().0));
    let within = |window: Window| (start - window.position.0) as usize..(end - window.position.0) as usize;
    (row < other.size.1 && start < end).then(|| (row, within(own), within(other)))
}
