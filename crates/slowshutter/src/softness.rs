//! A sharp zone, worked out for each pixel.

use rayon::prelude::*;

use crate::flow::Plane;
use crate::kernel::lanes::*;
use crate::kernel::mix::{Keep, Rule};
use crate::kernel::{Floats, PixelConverter, Scratch, Tile};
use crate::simd::vectorized;
use crate::{Frame, Radial, SharpZone};

/// Steps in a round zone's table, which is far quicker than a power for each pixel.
const STEPS: usize = 4096;

/// A zone in the form that is quickest to evaluate.
enum Shape<'a> {
    /// `table` has the sharpness and its slope at even steps over `distances`, the range in which the frame has any.
    Round {
        centre: [f32; 2],
        distances: [f32; 2],
        table: Vec<[f32; 2]>,
    },
    Mask(&'a Plane),
}

impl<'a> Shape<'a> {
    fn of(zone: &'a SharpZone) -> Option<Self> {
        let radial = match zone {
            SharpZone::None => return None,
            SharpZone::Mask(mask) => return Some(Self::Mask(&mask.0)),
            SharpZone::Radial(radial) => *radial,
            SharpZone::Subject(point) => Radial::around(*point),
        };
        let centre @ [x, y] = radial.centre();
        let nearest = (x - x.clamp(0.0, 1.0)).hypot(y - y.clamp(0.0, 1.0));
        let length = (radial.reach() - nearest).clamp(1e-9, std::f32::consts::SQRT_2);
        let at = |step: usize| radial.sharpness_at_distance(nearest + length * step as f32 / STEPS as f32);
        let values: Vec<_> = (0..STEPS).map(at).chain([at(STEPS + 1); 2]).collect();
        let table = values.windows(2).map(|pair| [pair[0], pair[1] - pair[0]]).collect();
        Some(Self::Round { centre, distances: [nearest, nearest + length], table })
    }

    /// The sharpness of sixteen pixels in row `y` of a frame of this size.
    #[inline(always)]
    fn sharpness<S: Simd>(&self, x: Lanes<S>, y: f32, [width, height]: [f32; 2]) -> Lanes<S> {
        let (simd, x, y) = (x.token(), x + 0.5, y + 0.5);
        match self {
            Self::Mask(mask) => {
                let down = splat(simd, y * (mask.height as f32 / height) - 0.5);
                mask.sample_lanes(x.mul_add(mask.width as f32 / width, -0.5), down)
            }
            Self::Round { centre, distances: [near, far], table } => {
                let (across, down) = (x.mul_add(width.recip(), -centre[0]), y / height - centre[1]);
                let steps = (across.mul_add(across, down * down).sqrt() - *near) * (STEPS as f32 / (far - near));
                let is_within = steps.simd_lt(STEPS as f32);
                if !is_within.any_true() {
                    return splat(simd, 0.0);
                }
                let (steps, mut found) =
                    (is_within.select(steps.max(0.0), splat(simd, STEPS as f32)), [[0.0; 2]; LANES]);
                for (found, step) in found.iter_mut().zip(whole(steps)) {
                    *found = table[step as usize];
                }
                let (value, slope) =
                    load(simd, found.as_flattened(), 0).deinterleave(load(simd, found.as_flattened(), LANES));
                steps.fract().mul_add(slope, value)
            }
        }
    }
}

/// `1 − s` for each pixel of frames of one size, and for each chroma sample where the
/// converter sums those as they are.
#[derive(Default)]
pub(crate) struct Softness {
    zone: SharpZone,
    /// The size and chroma subsampling that `values` are for.
    made_for: Option<((usize, usize), (usize, usize))>,
    pub values: Floats,
}

impl Softness {
    pub fn set(&mut self, zone: SharpZone) {
        if zone != self.zone {
            (self.zone, self.made_for) = (zone, None);
        }
    }

    pub fn is_none(&self) -> bool {
        self.zone == SharpZone::None
    }

    /// Brings `values` up to date, and says whether they changed.
    pub fn prepare(&mut self, converter: &PixelConverter, size @ (width, height): (usize, usize)) -> bool {
        let wanted = Some((size, converter.subsampling(1)));
        if std::mem::replace(&mut self.made_for, wanted) == wanted {
            return false;
        }
        let Some(shape) = &Shape::of(&self.zone) else { return false };
        let channels = Self::channels(converter);
        self.values.fit(converter.frame_floats(channels, size));
        let pair_floats = converter.frame_floats(channels, (width, 2));
        self.values.par_chunks_mut(pair_floats).enumerate().for_each(|(pair, values)| {
            for tile in Tile::all(width, 2 * pair..2 * pair + 2) {
                let (pixels, chroma) =
                    values[converter.place(channels, width, tile.y, tile)].split_at_mut(2 * tile.pitch);
                for (y, values) in (tile.y..).zip(pixels.chunks_mut(tile.pitch)) {
                    vectorized!(|simd| for x in (0..tile.pitch).step_by(LANES) {
                        let columns = (ramp(simd) + (tile.x + x) as f32).min(width as f32 - 1.0);
                        let sharpness =
                            shape.sharpness(columns, y.min(height - 1) as f32, [width as f32, height as f32]);
                        store(-sharpness + 1.0, values, x);
                    });
                }
                let below = converter.subsampling(1).1 * tile.pitch;
                for (n, value) in chroma.iter_mut().enumerate() {
                    *value = [0, 1, below, below + 1].iter().map(|offset| pixels[2 * n + offset]).sum::<f32>() / 4.0;
                }
            }
        });
        true
    }

    /// Mixes one tile of `centre` into `blurred`, as far as each pixel is sharp.
    pub fn sharpen(
        &self,
        converter: &PixelConverter,
        centre: &Frame,
        tile: Tile,
        blurred: &mut [f32],
        scratch: &mut [Scratch; 2],
    ) {
        if self.is_none() {
            return;
        }
        let [room, spare] = scratch;
        let sharp = converter.room(tile, room);
        converter.read(centre, tile, sharp, spare);
        for channel in 0..converter.format.channels() {
            let keep = Keep::Each(Self::part(&self.values, converter, centre.width(), tile, channel));
            let part = converter.channel(channel, tile);
            Rule::Mean.apply(&mut blurred[part.clone()], &mut sharp[part], keep, converter.is_float(), false);
        }
    }

    /// The part of `values`, or of floats laid out like them, that goes with one channel of a tile.
    pub fn part<'a>(
        values: &'a [f32],
        converter: &PixelConverter,
        width: usize,
        tile: Tile,
        channel: usize,
    ) -> &'a [f32] {
        let own = usize::from(converter.subsampling(channel) != (0, 0));
        &values[converter.place(Self::channels(converter), width, 0, tile)][converter.channel(own, tile)]
    }

    fn channels(converter: &PixelConverter) -> usize {
        if converter.subsampling(1) == (0, 0) { 1 } else { 2 }
    }
}
