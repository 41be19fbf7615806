/// The longest side of a frame, in pixels.
pub const MAX_SIDE: usize = 16384;
/// The most pixels in a frame.
pub const MAX_PIXELS: usize = MAX_SIDE * MAX_SIDE;

/// A frame that is empty or too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a frame of {width}x{height} is outside the limit of 1 to {MAX_SIDE} pixels a side")]
pub struct SizeError {
    /// The width asked for.
    pub width: usize,
    /// The height asked for.
    pub height: usize,
}

/// Refuses a size that no back end takes. Call it before allocating.
pub fn check_size(width: usize, height: usize) -> Result<(), SizeError> {
    let fits = |side| (1..=MAX_SIDE).contains(&side);
    if fits(width) && fits(height) { Ok(()) } else { Err(SizeError { width, height }) }
}
