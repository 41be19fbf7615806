//! Long exposures: many frames, seen from one viewpoint, in one picture.

mod lens;
mod lights;
mod long_exposure;
mod median;
mod survey;
mod warp;

use std::sync::Arc;

use rayon::prelude::*;

pub use self::lens::Lens;
use self::lights::Lights;
pub use self::long_exposure::LongExposure;
use self::median::Median;
pub use self::survey::Survey;
use self::warp::cover;
use crate::kernel::lanes::*;
use crate::kernel::mix::{Keep, Rule};
use crate::kernel::{BAND_ROWS, Floats, Need, PixelConverter, Scratch, Tile, for_each_band};
use crate::simd::vectorized;
use crate::softness::Softness;
use crate::{AsFrame, Error, Format, Frame, FrameMut, Highlights, Light, RunningMean, SharpZone, StillBlend, View};

/// The most memory that frames take while they wait to be summed.
const WAITING_BYTES: usize = 150_000_000;

/// A long exposure that frames are added to.
///
/// ```
/// use std::sync::Arc;
/// use slowshutter::{Format, Frame, FrameBuf, Light, Stack, StillBlend, View};
///
/// let mut stack = Stack::new((1, 1), Format::RGB8, StillBlend::Mean, Light::Linear)?;
/// for code in [0, 255] {
///     stack.add(Arc::new(Frame::packed(1, 1, Format::RGB8, &[code; 3])?.to_buf()), View::FIRST, 0.5)?;
/// }
/// let mut photo = FrameBuf::zeroed(1, 1, Format::RGB8)?;
/// stack.develop(None, &mut photo.view_mut())?;
/// assert_eq!(photo.row(0, 0), [188; 3]);
/// # Ok::<(), slowshutter::Error>(())
/// ```
///
/// Its memory does not depend on the number of frames. A median pays for that with [more passes](Self::next_pass).
pub struct Stack {
    size: (usize, usize),
    converter: PixelConverter,
    light: Light,
    highlights: Highlights,
    blend: StillBlend,
    softness: Softness,
    /// Frames are summed a few at a time, while a tile of the sum is in the cache.
    waiting: Vec<Layer>,
    sum: Floats,
    /// The weight so far: of every pixel while all frames cover it all, and then of each.
    total: RunningMean,
    totals: Floats,
    median: Option<Median>,
    lights: Option<Lights>,
}

#[derive(Clone)]
struct Layer {
    frame: Arc<dyn AsFrame>,
    view: View,
    weight: f32,
    /// The share of a mean that stays, if every frame so far covers everything.
    keep: f32,
}

impl Stack {
    /// For frames of this size and format.
    pub fn new(size: (usize, usize), format: Format, blend: StillBlend, light: Light) -> Result<Self, Error> {
        crate::check_size(size.0, size.1)?;
        format.check()?;
        // Order is the same in code values as in light.
        let light = if blend == StillBlend::Median { Light::Encoded } else { light };
        let converter = PixelConverter::new(format, Need { light, rgb: true, premultiplied: true });
        let floats = converter.frame_floats(format.channels(), size);
        let median = (blend == StillBlend::Median).then(|| Median::new(&converter, size));
        let mut sum = Floats::zeroed(if median.is_some() { 0 } else { floats });
        if blend == StillBlend::Lighten {
            fill(&mut sum, 0.0);
        }
        let (highlights, softness, waiting, total, totals) = Default::default();
        Ok(Self {
            size,
            converter,
            light,
            highlights,
            blend,
            softness,
            waiting,
            sum,
            total,
            totals,
            median,
            lights: None,
        })
    }

    /// Takes a part of the picture from the frame that [`Self::develop`] is given.
    pub fn with_sharp(mut self, zone: SharpZone) -> Self {
        self.softness.set(zone);
        self
    }

    /// Counts clipped light as brighter. That changes no median.
    pub fn with_highlights(mut self, highlights: Highlights) -> Self {
        if self.median.is_none() {
            (self.highlights, self.converter) = (highlights, self.converter.with_highlights(highlights));
        }
        self
    }

    /// With lighten, draws a line from where each small light is in one frame to where it is in the next.
    pub fn with_lights_joined(mut self) -> Self {
        self.lights = (self.blend == StillBlend::Lighten).then(Lights::default);
        self
    }

    /// Adds a frame that a [`Lens`] has brought from `view` to the first frame's. Only what it really saw counts.
    ///
    /// `weight` is from 0 to 1, as [`StillSettings::weight`](crate::StillSettings::weight) gives it. For a median,
    /// the weights of a pass sum to at most 1.
    pub fn add(&mut self, frame: Arc<dyn AsFrame>, view: View, weight: f64) -> Result<(), Error> {
        frame.as_frame().check_shape(self.size, self.converter.format)?;
        let mut weight = if weight > 0.0 { weight.min(1.0) } else { return Ok(()) };
        if view != View::FIRST && self.totals.is_empty() && self.blend == StillBlend::Mean {
            self.flush();
            self.totals.fit(self.converter.frame_floats(1, self.size));
            fill(&mut self.totals, self.total.total() as f32);
        }
        let before = self.total.total();
        let keep = self.total.add(weight).expect("the weight is from 0 to 1") as f32;
        if self.median.is_some() {
            weight = Median::votes(self.total.total()) - Median::votes(before);
        }
        self.waiting.push(Layer { frame, view, weight: weight as f32, keep });
        // A median's counts are several times as large as a sum, and so is the cost of going through them.
        let most = if self.median.is_some() { 24 } else { 8 };
        if self.waiting.len() >= most.min(WAITING_BYTES / self.converter.format.frame_bytes(self.size.0, self.size.1)) {
            self.flush();
        }
        Ok(())
    }

    /// How many times every frame must be added.
    pub fn passes(&self) -> usize {
        self.median.as_ref().map_or(1, Median::passes)
    }

    /// Ends one of those [passes](Self::passes).
    pub fn next_pass(&mut self) {
        self.flush();
        if let Some(median) = &mut self.median {
            median.narrow(&self.converter, self.size);
            self.total = RunningMean::default();
        }
    }

    /// Writes the picture so far; a median needs all its passes ended. `target` has the frames' size, transfer and
    /// channels, in any layout and depth. `sharp` is a frame for the sharp zone.
    pub fn develop(&mut self, sharp: Option<&Frame>, target: &mut FrameMut) -> Result<(), Error> {
        let (converter, size, format) = (self.converter, self.size, target.format());
        target.check_size(size)?;
        sharp.map_or(Ok(()), |sharp| sharp.check_shape(size, converter.format))?;
        if (format.colours(), format.alpha, format.transfer)
            != (converter.format.colours(), converter.format.alpha, converter.format.transfer)
        {
            return Err(Error::FormatMismatch { expected: converter.format, found: format });
        }
        self.flush();
        self.softness.prepare(&converter, size);
        let writer = PixelConverter::new(format, Need { light: self.light, rgb: true, premultiplied: false })
            .with_highlights(self.highlights);
        for_each_band(target.view_mut(), &mut [], &|mut band, _| {
            let (mut room, mut scratch) = (Scratch::new(), [Scratch::new(), Scratch::new()]);
            for tile in Tile::all(size.0, band.rows()) {
                let (values, place) =
                    (converter.room(tile, &mut room), converter.place(format.channels(), size.0, 0, tile));
                match &self.median {
                    Some(median) => median.read(place, values),
                    None => values.copy_from_slice(&self.sum[place]),
                }
                sharp.inspect(|sharp| self.softness.sharpen(&converter, sharp, tile, values, &mut scratch));
                converter.unmultiply(tile, values);
                writer.write(&mut band, tile, values, &mut scratch[0]);
            }
        });
        Ok(())
    }

    fn flush(&mut self) {
        let (converter, (width, height), layers) = (self.converter, self.size, std::mem::take(&mut self.waiting));
        if layers.is_empty() {
            return;
        } else if let Some(median) = &mut self.median {
            return median.count(&converter, self.size, &layers);
        } else if let Some(lights) = &mut self.lights {
            lights.join(&layers, &converter, self.light, self.size, &mut self.sum);
        }
        let (channels, blend, size) = (converter.format.channels(), self.blend, self.size);
        let mut totals = self.totals.chunks_mut(converter.frame_floats(1, (width, BAND_ROWS)));
        let bands: Vec<_> = self
            .sum
            .chunks_mut(converter.frame_floats(channels, (width, BAND_ROWS)))
            .map(|sum| (sum, totals.next()))
            .collect();
        bands.into_par_iter().enumerate().for_each(|(band, (sum, mut totals))| {
            let (top, mut shares, mut scratch) = (band * BAND_ROWS, Scratch::new(), [Scratch::new(), Scratch::new()]);
            for tile in Tile::all(width, top..height.min(top + BAND_ROWS)) {
                let sum = &mut sum[converter.place(channels, width, top, tile)];
                for Layer { frame, view, weight, keep } in &layers {
                    if blend == StillBlend::Mean && totals.is_none() {
                        converter.add(&frame.as_frame(), tile, sum, *keep, &mut scratch);
                        continue;
                    }
                    let ([room, spare], shares) = (&mut scratch, shares.first(2 * tile.pitch));
                    let values = converter.room(tile, room);
                    converter.read(&frame.as_frame(), tile, values, spare);
                    cover(view, size, tile, *weight, shares);
                    match &mut totals {
                        Some(totals) => {
                            average(&converter, sum, values, shares, &mut totals[converter.place(1, width, top, tile)])
                        }
                        None => lighten(sum, values, shares),
                    }
                }
            }
        });
    }
}

/// Adds a tile to a mean. Each pixel has its own weight, which is used up, and its own total so far.
fn average(converter: &PixelConverter, mean: &mut [f32], values: &mut [f32], weights: &mut [f32], totals: &mut [f32]) {
    let keeps = &mut *weights;
    vectorized!(|simd| {
        update!(simd, total in totals, weight in keeps => total + weight);
        update!(simd, weight in keeps, total in totals => (total - weight) / total.max(1e-30));
    });
    for (mean, values) in mean.chunks_mut(weights.len()).zip(values.chunks_mut(weights.len())) {
        Rule::Mean.apply(mean, values, Keep::Each(weights), converter.is_float(), false);
    }
}

/// Raises the `most` light so far to a tile's, times each pixel's gain.
fn lighten(most: &mut [f32], values: &[f32], gains: &[f32]) {
    vectorized!(|simd| for (most, values) in most.chunks_mut(gains.len()).zip(values.chunks(gains.len())) {
        update!(simd, most in most, value in values, gain in gains => value.is_finite().select(most.max(value * gain), most));
    });
}

/// Writes new memory on all threads, even with the zeros that it holds. A page that is read first is mapped twice, and
/// the second time stops every core.
fn fill<T: Copy + Send + Sync>(values: &mut [T], value: T) {
    values.par_chunks_mut(1 << 18).for_each(|part| part.fill(value));
}
