use std::sync::Arc;

use rayon::prelude::*;

use crate::kernel::mix::{Keep, Rule};
use crate::kernel::{Codec, Floats, Scratch, Tile};
use crate::{Error, Frame, Point, Radial, Subject, check_size};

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
pub struct Mask {
    width: usize,
    height: usize,
    values: Arc<[f32]>,
}

impl Mask {
    /// Takes one value for each pixel, row by row. Values are clamped to 0 to 1.
    pub fn new(width: usize, height: usize, values: impl IntoIterator<Item = f32>) -> Result<Self, Error> {
        check_size(width, height)?;
        let values: Arc<[f32]> =
            values.into_iter().map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 }).collect();
        if values.len() != width * height {
            return Err(Error::PlaneLength { plane: 0, expected: 4 * width * height, found: 4 * values.len() });
        }
        Ok(Self { width, height, values })
    }

    /// Bilinear, at a point in units of width and height.
    fn sample(&self, x: f32, y: f32) -> f32 {
        let neighbours = |at: f32, count: usize| {
            // Rounding leaves a mask of the frame's own size exactly as it is.
            let at = (((at * count as f32 - 0.5) * 256.0).round() / 256.0).clamp(0.0, (count - 1) as f32);
            (at as usize, (at as usize + 1).min(count - 1), at.fract())
        };
        let ((left, right, across), (top, bottom, down)) = (neighbours(x, self.width), neighbours(y, self.height));
        let lerp = |a: f32, b: f32, share: f32| a + (b - a) * share;
        let row = |y: usize| lerp(self.values[y * self.width + left], self.values[y * self.width + right], across);
        lerp(row(top), row(bottom), down)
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

/// A sharp zone worked out for frames of one size: `1 − s` for each pixel, and for each chroma sample where the
/// codec sums those as they are.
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
    pub fn prepare(&mut self, codec: &Codec, size @ (width, height): (usize, usize)) -> bool {
        let wanted = Some((size, codec.subsampling(1)));
        if self.is_none() || std::mem::replace(&mut self.made_for, wanted) == wanted {
            return false;
        }
        let (zone, channels) = (&self.zone, Self::channels(codec));
        self.values.fit(codec.frame_floats(channels, size));
        let pair_floats = codec.frame_floats(channels, (width, 2));
        self.values.par_chunks_mut(pair_floats).enumerate().for_each(|(pair, values)| {
            for tile in Tile::all(width, 2 * pair..2 * pair + 2) {
                let (pixels, chroma) = values[codec.place(channels, width, tile.y, tile)].split_at_mut(2 * tile.pitch);
                for (row, values) in pixels.chunks_mut(tile.pitch).enumerate() {
                    let y = ((tile.y + row).min(height - 1) as f32 + 0.5) / height as f32;
                    for (column, value) in values.iter_mut().enumerate() {
                        *value =
                            1.0 - zone.sharpness(((tile.x + column).min(width - 1) as f32 + 0.5) / width as f32, y);
                    }
                }
                let below = codec.subsampling(1).1 * tile.pitch;
                for (n, value) in chroma.iter_mut().enumerate() {
                    *value = [0, 1, below, below + 1].iter().map(|offset| pixels[2 * n + offset]).sum::<f32>() / 4.0;
                }
            }
        });
        true
    }

    /// Mixes one tile of `centre` into `blurred`, as far as each pixel is sharp.
    pub fn sharpen(&self, codec: &Codec, centre: &Frame, tile: Tile, blurred: &mut [f32], scratch: &mut [Scratch; 2]) {
        if self.is_none() {
            return;
        }
        let [room, spare] = scratch;
        let sharp = codec.room(tile, room);
        codec.read(centre, tile, sharp, spare);
        for channel in 0..codec.format.channels() {
            let keep = Keep::Each(Self::part(&self.values, codec, centre.width(), tile, channel));
            let part = codec.channel(channel, tile);
            Rule::Mean.apply(&mut blurred[part.clone()], &mut sharp[part], keep, codec.is_float(), false);
        }
    }

    /// The part of `values`, or of floats laid out like them, that goes with one channel of a tile.
    pub fn part<'a>(values: &'a [f32], codec: &Codec, width: usize, tile: Tile, channel: usize) -> &'a [f32] {
        let own = usize::from(codec.subsampling(channel) != (0, 0));
        &values[codec.place(Self::channels(codec), width, 0, tile)][codec.channel(own, tile)]
    }

    fn channels(codec: &Codec) -> usize {
        if codec.subsampling(1) == (0, 0) { 1 } else { 2 }
    }
}
