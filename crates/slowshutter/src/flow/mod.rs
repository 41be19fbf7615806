//! Dense optical flow: dense inverse search (Kroeger et al., 2016) from coarse to fine, with variational refinement
//! (Brox et al., 2004) at each level.

mod brightness;
mod camera;
mod cells;
mod plane;
mod refine;
mod search;
mod wide_search;

pub(crate) use self::brightness::{Brightness, sum_cells};
pub(crate) use self::camera::Camera;
pub(crate) use self::cells::{Cells, fill_planes, inpainted, planes, store_all};
pub(crate) use self::plane::Plane;
pub(crate) use self::refine::refine;
pub(crate) use self::wide_search::search_widely;
use crate::kernel::lanes::*;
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
    /// At high quality, for a small frame: a level of single pixels.
    pub(crate) pixels: Option<Plane>,
    /// Every pixel's brightness, row by row.
    pub(crate) full: Vec<u8>,
}

impl Pyramid {
    /// The working size is the largest halving of the frame with at most 0.06, 0.15 or 0.6 megapixels, for fast,
    /// default and high quality.
    pub fn new(frame: &Frame, quality: Quality) -> Self {
        // A picture's finest detail is more noise than motion.
        let mut scale = 2;
        while frame.width().div_ceil(scale) * frame.height().div_ceil(scale) > Self::most_cells(quality) {
            scale *= 2;
        }
        let (finest, full) = Brightness::new(frame.format()).shrink(frame, scale);
        let halve = |level: &Plane| (level.width.min(level.height) >= 24).then(|| level.halved());
        let pixels = (quality == Quality::High && full.len() <= Self::most_cells(quality)).then(|| {
            let mut plane = Plane::new(frame.width(), frame.height());
            let stride = plane.stride;
            for (row, codes) in plane.rows_mut().chunks_mut(stride).zip(full.chunks(frame.width())) {
                row.iter_mut().zip(codes).for_each(|(value, code)| *value = f32::from(*code));
            }
            plane.with_margin_filled()
        });
        Self {
            pixels,
            size: frame.size(),
            quality,
            scale,
            levels: std::iter::successors(Some(finest), halve).collect(),
            full,
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.full.len() + self.levels.iter().chain(&self.pixels).map(Plane::bytes).sum::<usize>()
    }

    pub(crate) fn most_cells(quality: Quality) -> usize {
        match quality {
            Quality::Fast => 60_000,
            Quality::Default => 150_000,
            Quality::High => 600_000,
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
    field: [Plane; 2],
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
        Self { scale: from.scale, field: between(&from.levels, &to.levels, from.quality) }
    }

    /// How far the point (x, y) moves right and down. All are in pixels, and a pixel's centre is at x + 0.5.
    pub fn at(&self, x: f32, y: f32) -> [f32; 2] {
        let scale = self.scale as f32;
        self.field.each_ref().map(|plane| plane.sample(x / scale - 0.5, y / scale - 0.5) * scale)
    }
}

/// A shift of the whole picture by more than so many cells of the coarsest level is beyond the reach of a patch.
const FAR: f32 = 1.5;
/// It is taken only if it leaves less than this share of the error, less so many codes. A fence matches at many shifts.
const FAR_HANDICAP: [f32; 2] = [0.75, 0.5];

/// Through these levels, finest first, from the flow of the next `coarser` one or else from a shift.
fn descend(
    levels: std::ops::Range<usize>,
    pictures: [&[Plane]; 2],
    mut coarser: Option<[Plane; 2]>,
    shift: [f32; 2],
    quality: Quality,
) -> [Plane; 2] {
    for level in levels.rev() {
        let [from, to] = pictures.map(|levels| &levels[level]);
        let camera = coarser.as_ref().map_or(Camera::shift(shift), |flow| Camera::fit(flow).doubled());
        let found = search::search(from, to, coarser.as_ref(), camera, level, quality);
        coarser = Some(refine::refine(from, to, &found, level, quality));
    }
    coarser.expect("a pyramid has a level")
}

/// The mean difference along a flow, where that stays in the frame.
fn mean_error(from: &Plane, to: &Plane, flow: &[Plane; 2]) -> f32 {
    let [error, count] = planes!(from, |simd, cells| {
        let (motion, zero) = (cells.of_both(flow), splat(simd, 0.0));
        let inside = cells.stay_on(from, motion).select(zero + 1.0, zero);
        [(cells.moved(to, motion) - cells.of(from)).abs() * inside, inside]
    });
    error.mean() / count.mean()
}

/// The flow between two pictures' levels, in cells of the finest.
pub(crate) fn between(from: &[Plane], to: &[Plane], quality: Quality) -> [Plane; 2] {
    let (count, trial) = (from.len(), from.len().saturating_sub(2));
    let starting_at = |shift| descend(trial..count, [from, to], None, shift, quality);
    let (mut flow, shift) = (starting_at([0.0; 2]), Camera::best_shift(&from[count - 1], &to[count - 1]));
    if shift[0].abs().max(shift[1].abs()) > FAR {
        let (shifted, error) = (starting_at(shift), |flow: &[Plane; 2]| mean_error(&from[trial], &to[trial], flow));
        if error(&shifted) < FAR_HANDICAP[0] * error(&flow) - FAR_HANDICAP[1] {
            flow = shifted;
        }
    }
    descend(0..trial, [from, to], Some(flow), [0.0; 2], quality)
}

/// A flow between cells of two pixels, found once more on the pixels themselves.
pub(crate) fn polished(flow: [Plane; 2], from: &Plane, to: &Plane, quality: Quality) -> [Plane; 2] {
    let found = search::search(from, to, Some(&flow), Camera::fit(&flow).doubled(), 0, quality);
    let [u, v] = &refine::refine(from, to, &found, 0, quality).map(|plane| plane.halved());
    planes!(u, |simd, cells| [cells.of(u) * 0.5, cells.of(v) * 0.5])
}
