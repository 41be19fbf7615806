use std::ops::Range;

use super::curves::Curve;
use super::highlights::Boost;
use super::lanes::*;
use super::mix::{Keep, Rule};
use super::yuv::YuvMatrix;
use super::{Scratch, Tile, samples};
use crate::simd::{prefetch, vectorized};
use crate::{Alpha, Format, Frame, FrameMut, Highlights, Light};

/// An alpha that is too small to divide by.
const CLEAR: f32 = 1e-12;

/// What an effect needs of the values that it sums.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Need {
    pub light: Light,
    /// Red, green and blue for every pixel, even where summing YUV planes as they are would give the same.
    pub rgb: bool,
    /// Colour multiplied by alpha.
    pub premultiplied: bool,
}

/// Reads tiles of one format as floats that can be summed, and writes them back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct PixelConverter {
    pub format: Format,
    /// Present where YUV is turned into RGB.
    matrix: Option<YuvMatrix>,
    curve: Curve,
    boost: Option<Boost>,
    premultiplies: bool,
    /// Where each channel starts among a tile's floats, in halves of the pitch.
    starts: [usize; 5],
}

impl PixelConverter {
    pub fn new(format: Format, need: Need) -> Self {
        let curve = if need.light == Light::Linear { Curve::of(format) } else { Curve::Identity };
        let premultiplies = need.premultiplied && format.alpha == Alpha::Straight;
        let rgb = need.rgb || premultiplies || !matches!(curve, Curve::Identity);
        let matrix = format.yuv().filter(|_| rgb).map(|yuv| YuvMatrix::new(yuv, format.depth));
        let mut converter = Self { format, matrix, curve, boost: None, premultiplies, starts: [0; 5] };
        for channel in 0..4 {
            let (across, down) = converter.subsampling(channel);
            converter.starts[channel + 1] =
                converter.starts[channel] + if channel < format.channels() { 4 >> (across + down) } else { 0 };
        }
        converter
    }

    /// Reads clipped light as brighter, and writes it back as it was. It must give RGB.
    pub fn with_highlights(self, highlights: Highlights) -> Self {
        let mut white = [1.0; LANES];
        self.curve.decode(&mut white);
        Self { boost: Boost::new(highlights, white[0]), ..self }
    }

    /// Turns `colours` that it has read into what `other` would have.
    pub fn reboost(&self, other: &Self, colours: &mut [f32]) {
        if self.boost != other.boost {
            self.boost.inspect(|boost| boost.undo(colours));
            other.boost.inspect(|boost| boost.apply(colours));
        }
    }

    /// Whether it turns code values into light.
    pub fn decodes(&self) -> bool {
        self.curve != Curve::Identity
    }

    /// Whether values may be NaN or infinite.
    pub fn is_float(&self) -> bool {
        self.format.depth.is_float()
    }

    /// How many times this channel's floats are halved across and down.
    pub fn subsampling(&self, channel: usize) -> (usize, usize) {
        if self.matrix.is_some() { (0, 0) } else { self.format.subsampling(channel) }
    }

    /// The floats that the first `channels` take for two rows of `pitch`.
    pub fn floats(&self, channels: usize, pitch: usize) -> usize {
        self.starts[channels] * (pitch / 2)
    }

    /// Where one channel lies among a tile's floats.
    pub fn channel(&self, channel: usize, tile: Tile) -> Range<usize> {
        self.floats(channel, tile.pitch)..self.floats(channel + 1, tile.pitch)
    }

    /// The floats that the first `channels` of a whole frame take, tile after tile.
    pub fn frame_floats(&self, channels: usize, (width, height): (usize, usize)) -> usize {
        self.floats(channels, Tile::pitch(width)) * height.div_ceil(2)
    }

    /// Where a tile lies among those, counting from row `top` of a frame of this `width`.
    pub fn place(&self, channels: usize, width: usize, top: usize, tile: Tile) -> Range<usize> {
        let start = self.floats(channels, (tile.y - top) / 2 * Tile::pitch(width) + tile.x);
        start..start + self.floats(channels, tile.pitch)
    }

    /// The part of `scratch` that a tile takes.
    pub fn room<'a>(&self, tile: Tile, scratch: &'a mut Scratch) -> &'a mut [f32] {
        scratch.first(self.floats(self.format.channels(), tile.pitch))
    }

    /// Reads a tile into `values`. Past the frame's edges, the last row and column repeat.
    pub fn read(&self, frame: &Frame, tile: Tile, values: &mut [f32], spare: &mut Scratch) {
        self.read_codes(frame, tile, values, spare);
        let (colours, alpha) = values.split_at_mut(self.floats(self.format.colours(), tile.pitch));
        self.curve.decode(colours);
        self.boost.inspect(|boost| boost.apply(colours));
        if self.premultiplies {
            vectorized!(|simd| for colour in colours.chunks_exact_mut(alpha.len()) {
                update!(simd, colour in colour, alpha in alpha => colour * alpha);
            });
        }
    }

    /// Adds a tile to a running mean, of which the share `keep` stays. At 0, what `mean` held does not matter.
    pub fn add(&self, frame: &Frame, tile: Tile, mean: &mut [f32], keep: f32, [room, spare]: &mut [Scratch; 2]) {
        let values = self.room(tile, room);
        if keep == 0.0 {
            self.read(frame, tile, mean, spare);
        } else if !self.is_float() && self.format.alpha == Alpha::None && self.boost.is_none() {
            self.read_codes(frame, tile, values, spare);
            self.curve.decode_and_add(mean, values, keep);
        } else {
            self.read(frame, tile, values, spare);
            Rule::Mean.apply(mean, values, Keep::All(keep), self.is_float(), false);
        }
    }

    fn read_codes(&self, frame: &Frame, tile: Tile, values: &mut [f32], spare: &mut Scratch) {
        let mut channels = self.split(tile, values);
        match self.matrix {
            None => self.read_samples(frame, tile, channels),
            Some(matrix) => {
                let [cb, cr] = self.chroma(tile, spare);
                let [red, green, blue, alpha] = &mut channels;
                self.read_samples(frame, tile, [red, cb, cr, alpha]);
                matrix.decode([cb, cr], [red, green, blue]);
            }
        }
    }

    /// From premultiplied colour to the format's, if that is straight. Where alpha is 0, the colour stays as it is.
    pub fn unmultiply(&self, tile: Tile, values: &mut [f32]) {
        if self.format.alpha != Alpha::Straight {
            return;
        }
        let (colours, alpha) = values.split_at_mut(self.floats(self.format.colours(), tile.pitch));
        vectorized!(|simd| for colour in colours.chunks_exact_mut(alpha.len()) {
            update!(simd, colour in colour, alpha in alpha => alpha.simd_gt(CLEAR).select(colour / alpha, colour));
        });
    }

    /// Undoes the premultiplying that [`Self::read`] did. Where alpha is 0 the colour is that of `own`, the frame
    /// that the result stands for.
    pub fn straighten(&self, own: &Frame, tile: Tile, values: &mut [f32], spare: &mut Scratch) {
        if !self.premultiplies {
            return;
        }
        let (colours, alpha) = values.split_at_mut(self.floats(self.format.colours(), tile.pitch));
        let alpha = &*alpha;
        // Floats have no rounding to hide the last bit of a division, so an unchanged pixel is taken from `own` too.
        if !self.is_float() && vectorized!(|_| alpha.iter().fold(true, |all, alpha| all & (*alpha > CLEAR))) {
            return self.unmultiply(tile, values);
        }
        let mut room = Scratch::new();
        let straight = self.room(tile, &mut room);
        Self { premultiplies: false, ..*self }.read(own, tile, straight, spare);
        let (own_colours, own_alpha) = straight.split_at(colours.len());
        vectorized!(|simd| for (colour, own) in
            colours.chunks_exact_mut(alpha.len()).zip(own_colours.chunks(alpha.len()))
        {
            update!(simd, colour in colour, alpha in alpha, own in own, own_alpha in own_alpha => {
                let unchanged = alpha.simd_eq(own_alpha) & colour.simd_eq(own * own_alpha);
                (unchanged | alpha.abs().simd_le(CLEAR)).select(own, colour / alpha)
            });
        });
    }

    /// Writes a tile from `values`, which it uses up. They have been [straightened](Self::straighten).
    pub fn write(&self, target: &mut FrameMut, tile: Tile, values: &mut [f32], spare: &mut Scratch) {
        let colours = &mut values[..self.floats(self.format.colours(), tile.pitch)];
        self.boost.inspect(|boost| boost.undo(colours));
        self.curve.encode(colours);
        let [red, green, blue, alpha] = self.split(tile, values);
        match self.matrix {
            None => self.write_samples(target, tile, [red, green, blue, alpha]),
            Some(matrix) => {
                let [cb, cr] = self.chroma(tile, spare);
                matrix.encode([cb, cr], [red, green, blue]);
                self.write_samples(target, tile, [red, cb, cr, alpha]);
            }
        }
    }

    /// Whether each plane is one channel, whose samples are summed as they are.
    pub fn is_plain(&self) -> bool {
        self.matrix.is_none()
            && matches!(self.curve, Curve::Identity)
            && self.boost.is_none()
            && !self.premultiplies
            && self.format.step() == 1
    }

    /// For one plane of a tile: its rows, its bytes within a row, and the floats that a row takes.
    #[inline(always)]
    pub fn part(&self, plane: usize, tile: Tile) -> (Range<usize>, Range<usize>, usize) {
        let (across, down) = self.format.subsampling(plane);
        let bytes = |pixels| self.format.plane_size(plane, pixels, 0).0;
        (tile.y >> down..(tile.y + 2) >> down, bytes(tile.x)..bytes(tile.x + tile.width), tile.pitch >> across)
    }

    #[inline(always)]
    fn split<'a>(&self, tile: Tile, mut values: &'a mut [f32]) -> [&'a mut [f32]; 4] {
        let mut take = |channel| values.split_off_mut(..self.channel(channel, tile).len()).unwrap_or_default();
        [take(0), take(1), take(2), take(3)]
    }

    fn chroma<'a>(&self, tile: Tile, spare: &'a mut Scratch) -> [&'a mut [f32]; 2] {
        let (across, down) = self.format.subsampling(1);
        let count = (2 * tile.pitch) >> (across + down);
        spare.first(2 * count).split_at_mut(count).into()
    }

    fn read_samples(&self, frame: &Frame, tile: Tile, mut channels: [&mut [f32]; 4]) {
        self.format.swap_to_stored_order(&mut channels);
        let step = self.format.step();
        for (plane, channels) in channels.chunks_mut(step).enumerate().take(self.format.planes()) {
            let ((rows, bytes, pitch), end) = (self.part(plane, tile), frame.plane_rows(plane).end);
            let height = rows.len();
            for y in rows {
                // The rows that come next are fetched while these are worked on.
                prefetch(&frame.row(plane, (y + height).min(end - 1))[bytes.clone()]);
                let mut rows: [&mut [f32]; 4] = Default::default();
                for (row, channel) in rows.iter_mut().zip(&mut *channels) {
                    *row = channel.split_off_mut(..pitch).unwrap_or_default();
                }
                samples::read(self.format.depth, &frame.row(plane, y.min(end - 1))[bytes.clone()], &mut rows[..step]);
            }
        }
    }

    fn write_samples(&self, target: &mut FrameMut, tile: Tile, mut channels: [&[f32]; 4]) {
        self.format.swap_to_stored_order(&mut channels);
        let step = self.format.step();
        for (plane, channels) in channels.chunks_mut(step).enumerate().take(self.format.planes()) {
            let (rows, bytes, pitch) = self.part(plane, tile);
            for y in rows.start..rows.end.min(target.plane_rows(plane).end) {
                samples::write(self.format.depth, &mut target.row_mut(plane, y)[bytes.clone()], channels);
                channels.iter_mut().for_each(|channel| *channel = &channel[pitch..]);
            }
        }
    }
}
