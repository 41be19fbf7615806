//! Dense optical flow: dense inverse search (Kroeger et al., 2016) from coarse to fine, with variational refinement
//! (Brox et al., 2004) at each level.

mod brightness;
mod plane;
mod refine;
mod search;

pub(crate) use self::brightness::Brightness;
pub(crate) use self::plane::Plane;
use crate::{Error, Frame, Quality};

/// A frame made ready for [`Flow`]: its brightness at a working size, and at each half of that.
///
/// Making one for each frame of a clip saves doing so for both of the pairs that the frame is in.
pub struct Pyramid {
    pub(crate) size: (usize, usize),
    pub(crate) quality: Quality,
    /// Pixels across a cell of the finest level.
    pub(crate) scale: usize,
    /// Finest first.
    pub(crate) levels: Vec<Plane>,
    /// Every pixel's brightness, row by row.
    pub(crate) full: Vec<u8>,
}

impl Pyramid {
    /// The working size is the largest halving of the frame with at most 0.06, 0.15 or 0.3 megapixels, for fast,
    /// default and high quality.
    pub fn new(frame: &Frame, quality: Quality) -> Self {
        // A picture's finest detail is more noise than motion.
        let mut scale = 2;
        while frame.width().div_ceil(scale) * frame.height().div_ceil(scale) > Self::most_cells(quality) {
            scale *= 2;
        }
        let (finest, full) = Brightness::new(frame.format()).shrink(frame, scale);
        let halve = |level: &Plane| (level.width.min(level.height) >= 24).then(|| level.halved());
        Self { size: frame.size(), quality, scale, levels: std::iter::successors(Some(finest), halve).collect(), full }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.full.len() + self.levels.iter().map(Plane::bytes).sum::<usize>()
    }

    pub(crate) fn most_cells(quality: Quality) -> usize {
        match quality {
            Quality::Fast => 60_000,
            Quality::Default => 150_000,
            Quality::High => 300_000,
        }
    }
}

/// Where each point of one frame is in another.
///
/// ```
/// use slowshutter::{Flow, Frame, Quality};
///
/// let waves = |shift: f32| {
///     image::GrayImage::from_fn(96, 64, |x, y| [(128.0 + 60.0 * (((x as f32 - shift) / 5.0).sin() + (y as f32 / 4.0).cos())) as u8].into())
/// };
/// let flow = Flow::between(&Frame::try_from(&waves(0.0))?, &Frame::try_from(&waves(3.0))?, Quality::Default)?;
/// let [right, down] = flow.at(48.0, 32.0);
/// assert!((right - 3.0).abs() < 0.1 && down.abs() < 0.1);
/// # Ok::<(), slowshutter::Error>(())
/// ```
pub struct Flow {
    scale: usize,
    /// Right and down, in cells.
    pub(crate) field: [Plane; 2],
}

impl Flow {
    /// From `from` to `to`, which have one size.
    pub fn between(from: &Frame, to: &Frame, quality: Quality) -> Result<Self, Error> {
        to.check_size(from.size())?;
        Self::new(&Pyramid::new(from, quality), &Pyramid::new(to, quality))
    }

    /// The same for frames that are ready, which have one size and quality.
    pub fn new(from: &Pyramid, to: &Pyramid) -> Result<Self, Error> {
        let cells = |pyramid: &Pyramid| (pyramid.levels[0].width, pyramid.levels[0].height);
        for (expected, found) in [(from.size, to.size), (cells(from), cells(to))] {
            if expected != found {
                return Err(Error::SizeMismatch { expected, found });
            }
        }
        Ok(Self::of_like(from, to))
    }

    pub(crate) fn of_like(from: &Pyramid, to: &Pyramid) -> Self {
        let mut field: Option<[Plane; 2]> = None;
        for (level, (a, b)) in from.levels.iter().zip(&to.levels).enumerate().rev() {
            let found = search::search(a, b, field.as_ref(), level, from.quality);
            field = Some(refine::refine(a, b, &found, level, from.quality));
        }
        Self { scale: from.scale, field: field.expect("a pyramid has a level") }
    }

    /// How far the point (x, y) moves right and down. All are in pixels, and a pixel's centre is at x + 0.5.
    pub fn at(&self, x: f32, y: f32) -> [f32; 2] {
        let scale = self.scale as f32;
        self.field.each_ref().map(|plane| plane.sample(x / scale - 0.5, y / scale - 0.5) * scale)
    }
}
