use std::sync::Arc;

use crate::flow::Plane;
use crate::{Error, Point, Radial, Subject, check_size};

/// The part of the frame that stays sharp.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum SharpZone {
    /// No part.
    #[default]
    None,
    /// Around a point.
    Radial(Radial),
    /// Around the thing that is at this point in the first frame, wherever it goes.
    Subject(Point),
    /// Wherever a picture is white.
    Mask(Mask),
}

/// A sharpness from 0 to 1 for each pixel of a picture, which is scaled to the frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask(pub(crate) Arc<Plane>);

impl Mask {
    /// Takes one value for each pixel, row by row. Values are clamped to 0 to 1.
    pub fn new(width: usize, height: usize, values: impl IntoIterator<Item = f32>) -> Result<Self, Error> {
        check_size(width, height)?;
        let (mut plane, mut values, mut count) = (Plane::new(width, height), values.into_iter(), 0);
        let stride = plane.stride;
        for row in plane.rows_mut().chunks_mut(stride) {
            for (own, value) in row[..width].iter_mut().zip(&mut values) {
                (*own, count) = (if value > 0.0 { value.min(1.0) } else { 0.0 }, count + 1);
            }
        }
        match count + values.count() {
            count if count == width * height => Ok(Self(Arc::new(plane.with_margin_filled()))),
            count => Err(Error::PlaneLength { plane: 0, expected: 4 * width * height, found: 4 * count }),
        }
    }

    /// Bilinear, at a point in units of width and height.
    fn sample(&self, x: f32, y: f32) -> f32 {
        // Rounding leaves a mask of the frame's own size exactly as it is.
        let place = |at: f32, count: usize| ((at * count as f32 - 0.5) * 256.0).round() / 256.0;
        self.0.sample(place(x, self.0.width), place(y, self.0.height))
    }
}

impl SharpZone {
    pub(crate) fn subject(&self) -> Option<Subject> {
        if let Self::Subject(point) = self { Some(Subject::new(*point)) } else { None }
    }

    /// The sharpness at a point, in units of width and height from the top left.
    pub fn sharpness(&self, x: f32, y: f32) -> f32 {
        match self {
            Self::None => 0.0,
            Self::Radial(radial) => radial.sharpness(x, y),
            Self::Subject(point) => Radial::around(*point).sharpness(x, y),
            Self::Mask(mask) => mask.sample(x, y),
        }
    }
}
