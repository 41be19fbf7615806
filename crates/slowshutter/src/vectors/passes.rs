use crate::{Error, check_size};

/// One float for each pixel, borrowed from a renderer's buffer.
#[derive(Clone, Copy, Debug)]
pub struct Channel<'a> {
    values: &'a [f32],
    step: usize,
    stride: usize,
    scale: f32,
}

impl<'a> Channel<'a> {
    /// The pixel at (x, y) is `values[y * stride + x * step]`.
    pub fn strided(values: &'a [f32], step: usize, stride: usize) -> Self {
        Self { values, step, stride, scale: 1.0 }
    }

    /// The same, times `scale`: −1 for a y that points up, or the width for an x in units of the frame.
    pub fn scaled(self, scale: f32) -> Self {
        Self { scale: self.scale * scale, ..self }
    }

    pub(super) fn copy_row(&self, y: usize, row: &mut [f32]) {
        let values = &self.values[y * self.stride..];
        match self.step {
            1 => row.iter_mut().zip(values).for_each(|(to, from)| *to = from * self.scale),
            step => row.iter_mut().enumerate().for_each(|(x, to)| *to = values[x * step] * self.scale),
        }
    }
}

/// A frame's velocity and depth passes.
///
/// A vector is in pixels to the right and down, from where a pixel is to where it is in another frame. With both the
/// previous and the next, its path is curved; with one, straight. One that is NaN or longer than the picture is
/// passed over.
#[derive(Clone, Copy, Debug)]
pub struct Vectors<'a> {
    pub(super) size: (usize, usize),
    pub(super) previous: Option<[Channel<'a>; 2]>,
    pub(super) next: Option<[Channel<'a>; 2]>,
    pub(super) depth: Option<Channel<'a>>,
}

impl<'a> Vectors<'a> {
    /// A frame of this size in which nothing moves.
    pub fn new(width: usize, height: usize) -> Self {
        Self { size: (width, height), previous: None, next: None, depth: None }
    }

    /// Sets the x and y of the way to the previous frame.
    pub fn with_previous(self, way: [Channel<'a>; 2]) -> Result<Self, Error> {
        self.check(&way).map(|()| Self { previous: Some(way), ..self })
    }

    /// Sets the x and y of the way to the next frame.
    pub fn with_next(self, way: [Channel<'a>; 2]) -> Result<Self, Error> {
        self.check(&way).map(|()| Self { next: Some(way), ..self })
    }

    /// Sets the distance from the camera, of either sign; 0 is the sky. Without it, the faster of two things is in front.
    pub fn with_depth(self, depth: Channel<'a>) -> Result<Self, Error> {
        self.check(&[depth]).map(|()| Self { depth: Some(depth), ..self })
    }

    fn check(&self, channels: &[Channel]) -> Result<(), Error> {
        let (width, height) = self.size;
        check_size(width, height)?;
        for (plane, Channel { values, step, stride, .. }) in channels.iter().enumerate() {
            let last = stride.saturating_mul(height - 1).saturating_add(step.saturating_mul(width - 1));
            if last >= values.len() {
                let expected = last.saturating_add(1).saturating_mul(4);
                return Err(Error::PlaneLength { plane, expected, found: 4 * values.len() });
            }
        }
        Ok(())
    }
}
